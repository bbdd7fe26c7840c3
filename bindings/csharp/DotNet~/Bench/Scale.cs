using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using static Gamewire.Bench.EchoServer;

namespace Gamewire.Bench
{
    // Each job at one size and at ten times that, against `gamewire serve`. The cost of a unit should not grow.
    internal static class Scale
    {
        private const int Packets = 50_000;

        public static void Run(string tool)
        {
            using var server = new EchoServer(tool);
            void Race(string title, int size, Func<Client, int, Cost> job) => Program.Race(title, count =>
            {
                using Client client = server.Connect();
                return job(client, count);
            }, ($"{size}", size), ($"{size * 10}", size * 10));
            Race("A request, of so many", 1000, Request);
            Race("Adding a handler", 100, (client, count) => AddHandlers(client, count, _ => { }));
            Race("A packet, among handlers", 100, Dispatch);
            Race("A KiB of a body, echoed", 1638, Echo);
            Race("A send, in a burst", 10_000, Send);
        }

        private static Cost Request(Client client, int count)
        {
            byte[] body = new byte[32];
            Cost start = Cost.Now();
            Task<Reply>[] replies = Enumerable.Range(0, count).Select(_ => client.RequestAsync(1, body)).ToArray();
            PollUntil(client, () => replies[^1].IsCompleted);
            Program.Require(replies.All(reply => reply.Result.Body.Length == body.Length));
            return start.Since(count);
        }

        private static Cost AddHandlers(Client client, int count, BodyHandler handler)
        {
            Cost start = Cost.Now();
            for (uint command = 0; command < count; command++)
                client.On(command, handler);
            return start.Since(count);
        }

        // Only the poll is timed.
        private static Cost Dispatch(Client client, int count)
        {
            int handled = 0;
            AddHandlers(client, count, _ => handled++);
            var random = new Random(1);
            for (int i = 0; i < Packets; i++)
                client.Send((uint)random.Next(count));
            while (client.GetStats().ReceiveQueuePackets < Packets)
                Thread.Sleep(1);
            Cost start = Cost.Now();
            PollUntil(client, () => handled == Packets);
            return start.Since(Packets);
        }

        private static Cost Echo(Client client, int kibibytes)
        {
            byte[] body = new byte[kibibytes << 10];
            Cost start = Cost.Now();
            Task<Reply> reply = client.RequestAsync(1, body);
            PollUntil(client, () => reply.IsCompleted);
            Program.Require(reply.Result.Body.Length == body.Length);
            return start.Since(kibibytes);
        }

        private static Cost Send(Client client, int count)
        {
            byte[] body = new byte[32];
            Cost start = Cost.Now();
            for (int i = 0; i < count; i++)
                client.Send(1, body);
            return start.Since(count);
        }
    }
}
