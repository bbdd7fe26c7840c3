using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

namespace Gamewire.Bench
{
    // Bench "COMMAND THAT RUNS BENCH" GAMEWIRE [receive] [send] [tables] [lists] [ciphers] [scale]
    internal static class Program
    {
        private const int Rounds = 9;
        private const int WarmUpMilliseconds = 500; // until .NET has optimised the code

        private static long handled;

        public static void Main(string[] arguments)
        {
            if (arguments[0] == "serve")
            {
                Server.Run();
                return;
            }
            bool Wanted(string part) => arguments.Length == 2 || arguments.Contains(part);
            string[] self = arguments[0].Split(' ', 2);
            using Process server = Process.Start(new ProcessStartInfo(self[0], $"{self[1]} serve")
            {
                UseShellExecute = false,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
            });
            int port = Number(server.StandardOutput.ReadLine());
            Func<IContender> gamewire = () => new GamewireContender(port, Handle, Timeout.InfiniteTimeSpan);
            TimeSpan budget = TimeSpan.FromMilliseconds(2);
            Func<IContender> socket = () => new SocketContender(port, Handle, false);
            foreach (int size in Wanted("receive") ? new[] { 32, 256, 4096 } : Array.Empty<int>())
            {
                Race($"Receive {size} B", Job(server.StandardInput, "flood", size),
                    ("Socket, queue of packets", socket),
                    ("gamewire", gamewire),
                    ("gamewire, 2 ms budget", () => new GamewireContender(port, Handle, budget)),
                    ("Socket, 2 ms budget", () => new SocketContender(port, Handle, false, budget)),
                    ("Socket, queue of reads", () => new SocketContender(port, Handle, true)));
            }
            foreach (int size in Wanted("send") ? new[] { 32, 256, 4096 } : Array.Empty<int>())
                Race($"Send {size} B", Job(server.StandardInput, "sink", size), ("Socket", socket),
                    ("gamewire", gamewire));
            server.StandardInput.Close();
            foreach (int rows in Wanted("tables") ? new[] { 2000, 200_000 } : Array.Empty<int>())
                Lookups.Run(arguments[1], rows);
            foreach (int length in Wanted("lists") ? new[] { 4, 1000 } : Array.Empty<int>())
                Lists.Run(arguments[1], length);
            foreach (int size in Wanted("ciphers") ? new[] { 32, 16384 } : Array.Empty<int>())
                Ciphers.Run(arguments[1], size);
            if (Wanted("scale"))
                Scale.Run(arguments[1]);
        }

        public static int Number(string text) => int.Parse(text, CultureInfo.InvariantCulture);

        public static void Require(bool condition)
        {
            if (!condition)
                throw new InvalidOperationException("The benchmark got a wrong result.");
        }

        // Prints the medians of each, after warming up. They take turns, so that noise falls on all.
        public static void Race<T>(string title, Func<T, Cost> measure, params (string Name, T Entry)[] field)
        {
            Cost[] Round() => field.Select(one => measure(one.Entry)).ToArray();
            for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < WarmUpMilliseconds;)
                Round();
            Cost[][] rounds = Enumerable.Range(0, Rounds).Select(_ => Round()).ToArray();
            double Median(Func<Cost[], double> of) => rounds.Select(of).OrderBy(ns => ns).ElementAt(Rounds / 2);
            Console.WriteLine($"{title,-32}{"wall ns",9}{"rate",7}{"CPU ns",9}{"rate",7}");
            for (int i = 0; i < field.Length; i++)
            {
                double wall = Median(round => round[i].Wall), cpu = Median(round => round[i].Cpu);
                Console.WriteLine($"  {field[i].Name,-30}{wall,9:F1}{Median(round => round[0].Wall) / wall,7:F2}" +
                    $"{cpu,9:F1}{Median(round => round[0].Cpu) / cpu,7:F2}");
            }
        }

        private static void Handle(ReadOnlySpan<byte> body) => handled += MemoryMarshal.GetReference(body);

        private static Func<Func<IContender>, Cost> Job(TextWriter server, string job, int size) => connect =>
        {
            int count = Math.Min(3_000_000, (200 << 20) / size);
            server.WriteLine($"{job} {size} {count}");
            using IContender client = connect();
            var body = new byte[job == "flood" ? 0 : size];
            (int toSend, int toGet) = job == "flood" ? (1, count) : (count, 1);
            handled = 0;
            Cost start = Cost.Now();
            for (int i = 0; i < toSend; i++)
                client.Send(body);
            while (handled < toGet)
                client.Poll();
            Require(handled == toGet);
            return start.Since(count);
        };
    }
}
