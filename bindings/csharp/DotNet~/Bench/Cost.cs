using System.Runtime.InteropServices;

namespace Gamewire.Bench
{
    // Nanoseconds on the wall, and of all this process's threads. Process's own CPU time is too coarse.
    internal readonly struct Cost
    {
        private const int Monotonic = 1, ProcessTime = 2, ThreadTime = 3;

        public readonly double Wall, Cpu;

        private Cost(double wall, double cpu) => (Wall, Cpu) = (wall, cpu);

        public static Cost Now() => new(Read(Monotonic), Read(ProcessTime));

        public Cost Since(int count) => new((Read(Monotonic) - Wall) / count, (Read(ProcessTime) - Cpu) / count);

        public static double ThreadMicroseconds() => Read(ThreadTime) / 1000;

        [DllImport("libc")]
        private static extern unsafe int clock_gettime(int clock, long* time);

        private static unsafe double Read(int clock)
        {
            long* time = stackalloc long[2];
            Program.Require(clock_gettime(clock, time) == 0);
            return time[0] * 1e9 + time[1];
        }
    }
}
