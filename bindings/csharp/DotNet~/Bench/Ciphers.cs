using System;

namespace Gamewire.Bench
{
    // A packet there and back, through `gamewire serve`. The CPU time is the client's alone.
    internal static class Ciphers
    {
        public static void Run(string tool, int size)
        {
            byte[] key = new byte[16], body = new byte[size];
            string hex = new('0', key.Length * 2);
            int count = Math.Min(20_000, (16 << 20) / size);
            Program.Race($"A cipher, {size} B", words =>
            {
                var layout = new Layout($"length:u32be command:u16be body {words}");
                string keys = "";
                if (words != "")
                {
                    bool hasIv = !words.Contains("gcm");
                    layout.SendCipher = layout.ReceiveCipher = new CipherKey(key, hasIv ? key : null);
                    keys = $"--cipher-key {hex}" + (hasIv ? $" --cipher-iv {hex}" : "");
                }
                using var server = new EchoServer(tool, $"--layout \"{layout.Text}\" {keys}");
                using Client client = server.Connect(layout);
                int heard = 0;
                client.On(1, echo => heard += echo.Length == size ? 1 : 0);
                Cost start = Cost.Now();
                for (int i = 0; i < count; i++)
                    client.Send(1, body);
                EchoServer.PollUntil(client, () => heard == count);
                return start.Since(count);
            }, ("none", ""), ("aes-ctr(stream)", "cipher=aes-ctr(stream)"), ("aes-gcm(body)", "cipher=aes-gcm(body)"));
        }
    }
}
