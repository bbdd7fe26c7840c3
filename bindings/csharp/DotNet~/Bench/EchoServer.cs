using System;
using System.Diagnostics;
using System.Linq;

namespace Gamewire.Bench
{
    // `gamewire serve`, which sends each packet back.
    internal sealed class EchoServer : IDisposable
    {
        private readonly Process server;
        private readonly string url;

        public EchoServer(string tool, string options = "")
        {
            server = Process.Start(
                new ProcessStartInfo(tool, $"serve {options}") { UseShellExecute = false, RedirectStandardOutput = true });
            url = server.StandardOutput.ReadLine().Split(' ').Last();
        }

        public static void PollUntil(Client client, Func<bool> condition)
        {
            while (!condition())
            {
                Program.Require(client.Wait(TimeSpan.FromSeconds(10)));
                client.Poll();
            }
        }

        public Client Connect(Layout? layout = null)
        {
            var options = new ClientOptions { SendQueueBytes = 64 << 20 };
            options.Layout = layout ?? options.Layout;
            var client = new Client(options);
            client.Connect(url);
            PollUntil(client, () => client.IsConnected);
            return client;
        }

        public void Dispose()
        {
            server.Kill();
            server.Dispose();
        }
    }
}
