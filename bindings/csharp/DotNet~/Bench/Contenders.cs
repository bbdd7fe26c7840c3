using System;
using System.Buffers.Binary;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Gamewire.Bench
{
    // A client of "length:u32be command:u16be body", driven from the game thread.
    internal interface IContender : IDisposable
    {
        void Send(ReadOnlySpan<byte> body);

        // Sleeps until something has arrived, and handles it.
        void Poll();
    }

    internal sealed class GamewireContender : IContender
    {
        private readonly Client client = new("length:u32be command:u16be body");
        private readonly TimeSpan budget;

        public GamewireContender(int port, BodyHandler handler, TimeSpan budget)
        {
            this.budget = budget;
            for (uint command = 0; command < Server.Commands; command++)
                client.On(command, handler);
            client.Connect($"127.0.0.1:{port}");
        }

        public void Send(ReadOnlySpan<byte> body)
        {
            for (Status status; (status = client.TrySend(0, body)) != Status.Ok; Poll())
                Program.Require(status == Status.Full);
        }

        public void Poll()
        {
            client.Wait(Timeout.InfiniteTimeSpan);
            client.Poll(budget);
        }

        public void Dispose() => client.Dispose();
    }

    // A reader thread fills pooled 256 KiB blocks and queues slices of them, so no packet is copied or allocated. It
    // wakes the game once a read. A writer thread sends all that the game has appended since its last write.
    internal sealed class SocketContender : IContender
    {
        private const int Header = Server.Header, BlockBytes = 256 << 10, QueueBytes = 4 << 20;

        private readonly Socket socket =
            new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        private readonly BodyHandler[] handlers = new BodyHandler[Server.Commands];
        private readonly ConcurrentQueue<Slice> queue = new();
        private readonly BlockingCollection<byte[]> blocks = new();
        private readonly ManualResetEventSlim arrived = new(false, 0);
        private readonly Thread reader, writer;
        private readonly bool queuesWholeReads;
        private readonly long budgetTicks;
        private readonly object sending = new();
        private byte[] outgoing = new byte[QueueBytes];
        private int outgoingSize;
        private bool closing;

        // Whole frames. With a size of 0, the block is finished with.
        private readonly struct Slice
        {
            public readonly byte[] Block;
            public readonly int Start, Size;

            public Slice(byte[] block, int start, int size) => (Block, Start, Size) = (block, start, size);
        }

        public SocketContender(int port, BodyHandler handler, bool queuesWholeReads, TimeSpan budget = default)
        {
            budgetTicks = (long)(budget.TotalSeconds * Stopwatch.Frequency);
            this.queuesWholeReads = queuesWholeReads;
            Array.Fill(handlers, handler);
            for (int i = 0; i < QueueBytes / BlockBytes; i++)
                blocks.Add(new byte[BlockBytes]);
            socket.Connect(IPAddress.Loopback, port);
            (reader = new Thread(Read)).Start();
            (writer = new Thread(Write)).Start();
        }

        public void Send(ReadOnlySpan<byte> body)
        {
            lock (sending)
            {
                while (outgoingSize + Header + body.Length > QueueBytes)
                    Monitor.Wait(sending);
                if (outgoingSize == 0)
                    Monitor.Pulse(sending);
                outgoingSize += Server.WriteFrame(outgoing.AsSpan(outgoingSize), 0, body);
            }
        }

        public void Poll()
        {
            arrived.Wait();
            arrived.Reset();
            long until = Stopwatch.GetTimestamp() + budgetTicks;
            while (queue.TryDequeue(out Slice slice))
            {
                if (slice.Size == 0)
                    blocks.Add(slice.Block);
                for (ReadOnlySpan<byte> frames = new(slice.Block, slice.Start, slice.Size); !frames.IsEmpty;)
                {
                    int size = FrameSize(frames);
                    handlers[BinaryPrimitives.ReadUInt16BigEndian(frames[4..])](frames[Header..size]);
                    frames = frames[size..];
                }
                if (budgetTicks > 0 && Stopwatch.GetTimestamp() >= until)
                {
                    arrived.Set();
                    return;
                }
            }
        }

        public void Dispose()
        {
            lock (sending)
            {
                closing = true;
                Monitor.Pulse(sending);
            }
            writer.Join();
            reader.Join(); // the server closes after each job
            socket.Dispose();
        }

        private static int FrameSize(ReadOnlySpan<byte> frame) => 4 + BinaryPrimitives.ReadInt32BigEndian(frame);

        private void Read()
        {
            byte[] block = blocks.Take();
            for (int filled = 0, at =
                0, got; (got = socket.Receive(block, filled, BlockBytes - filled, SocketFlags.None)) > 0;)
            {
                filled += got;
                int start = at;
                for (int size; filled - at >= Header && (size = FrameSize(block.AsSpan(at))) <= filled - at; at += size)
                {
                    Program.Require(size >= Header);
                    if (!queuesWholeReads)
                        queue.Enqueue(new Slice(block, at, size));
                }
                if (queuesWholeReads && at > start)
                    queue.Enqueue(new Slice(block, start, at - start));
                if (filled > BlockBytes / 2)
                {
                    byte[] next = blocks.Take();
                    Buffer.BlockCopy(block, at, next, 0, filled - at);
                    queue.Enqueue(new Slice(block, 0, 0));
                    (block, filled, at) = (next, filled - at, 0);
                }
                arrived.Set();
            }
        }

        private void Write()
        {
            for (var taken = new byte[QueueBytes]; ;)
            {
                int size;
                lock (sending)
                {
                    while (outgoingSize == 0 && !closing)
                        Monitor.Wait(sending);
                    if (closing)
                        return;
                    (taken, outgoing, size, outgoingSize) = (outgoing, taken, outgoingSize, 0);
                    Monitor.Pulse(sending);
                }
                socket.Send(taken, size, SocketFlags.None);
            }
        }
    }
}
