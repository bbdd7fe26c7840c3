using System;
using System.Linq;
using System.Threading;
using Google.Protobuf;
using msg;
using Realm;
using Realm.Common;

namespace Gamewire.Bench
{
    // Speed GAMEWIRE: the game thread's time for a typed message, beside Google.Protobuf called by hand.
    internal static class Speed
    {
        private const int Count = 1000;

        private static long sum;

        public static void Main(string[] arguments)
        {
            using var server = new EchoServer(arguments[0]);
            uint command = Messages.Sent.Mail.Command;
            foreach (int gifts in new[] { 2, 115 })
            {
                var mail = new Mail { Subject = "a gift" };
                mail.Gifts.Add(Enumerable.Range(1000, gifts).Select(id => new Item { Id = (uint)id, Name = "gold ring", Rarity = Rarity.Rare }));
                byte[] buffer = new byte[mail.CalculateSize()];
                Program.Race<Action<Client>>($"Send a message, {buffer.Length} B", send =>
                {
                    using Client client = server.Connect();
                    Cost start = Cost.Now();
                    for (int i = 0; i < Count; i++)
                        send(client);
                    return start.Since(Count);
                }, ("by hand", client =>
                {
                    Span<byte> body = buffer.AsSpan(0, mail.CalculateSize());
                    mail.WriteTo(body);
                    client.Send(command, body);
                }
                ), ("typed", client => client.Send(mail)));
                Program.Race<Action<Client>>($"Receive a message, {buffer.Length} B", listen =>
                {
                    using Client client = server.Connect();
                    listen(client);
                    for (int i = 0; i < Count; i++)
                        client.Send(mail);
                    while (client.GetStats().ReceiveQueuePackets < Count)
                        Thread.Sleep(1);
                    sum = 0;
                    Cost start = Cost.Now();
                    client.Poll();
                    Program.Require(sum == Count * gifts);
                    return start.Since(Count);
                }, ("by hand", client => client.On(command, body => Read(Mail.Parser.ParseFrom(body)))),
                    ("typed", client => client.On<Mail>(Read)),
                    ("typed, reused", client => client.On<Mail>(Read, reuse: true)));
            }
        }

        private static void Read(Mail mail) => sum += mail.Gifts.Count;
    }
}
