#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using static Gamewire.Native;

namespace Gamewire
{
    /// <summary>One I/O thread and one set of buffer pools for many clients, which join it through
    /// <see cref="ClientOptions.Loop"/>. It keeps them until they are disposed, and their calls take turns.</summary>
    public sealed unsafe class ClientLoop : IDisposable
    {
        private readonly LoopHandle handle;
        private readonly Dictionary<long, Client> clients = new(); // by address, until they are destroyed
        private readonly ConcurrentQueue<ClientHandle> retired = new();
        private bool isPolling;
        private volatile bool disposed;

        /// <summary>With <paramref name="threadless"/>, polls and waits do the I/O, in place of a thread.</summary>
        public ClientLoop(bool threadless = false)
        {
            var desc = new gw_loop_desc { threadless = Flag(threadless) };
            gw_error error;
            gw_loop* loop = gw_loop_create_sized((nuint)sizeof(gw_loop_desc), &desc, &error);
            handle = new LoopHandle(loop != null ? loop : throw Failure(&error));
        }

        internal object GameThread { get; } = new(); // the lock of all its clients too

        internal Failures Failures { get; } = new();

        // Valid under that lock, without which the loop cannot be disposed.
        internal gw_loop* Pointer => (gw_loop*)Handle.DangerousGetHandle();

        private LoopHandle Handle => disposed ? throw new ObjectDisposedException(nameof(ClientLoop)) : handle;

        /// <summary>Polls each client that has something, at no cost for the others, and returns whether more came
        /// meanwhile.</summary>
        public bool Poll() => Poll(Timeout.InfiniteTimeSpan);

        /// <summary>The same, with one budget for them all.</summary>
        public bool Poll(TimeSpan budget)
        {
            gw_poll_result result;
            lock (GameThread)
            {
                if (isPolling)
                    throw new InvalidOperationException("A handler cannot poll its own loop.");
                try
                {
                    isPolling = true;
                    using (new Polling(this))
                        result = gw_loop_poll(Handle, Units.Budget(budget));
                }
                finally
                {
                    isPolling = false;
                }
            }
            DestroyRetired();
            Failures.Report();
            return result == gw_poll_result.GW_POLL_MORE && !disposed;
        }

        /// <summary>Sleeps until a poll has something to do or the time is up, and returns whether it has.</summary>
        public bool Wait(TimeSpan timeout) => disposed ? throw new ObjectDisposedException(nameof(ClientLoop)) :
            Waiting.InSteps(this, static (self, ms) => gw_loop_wait(self.Handle, ms) != 0, timeout, GameThread, this);

        /// <summary>Disposes its clients too. A handler may call it, and another thread waits for the poll.</summary>
        public void Dispose()
        {
            lock (GameThread)
            {
                disposed = true;
                foreach (Client client in new List<Client>(clients.Values))
                    client.Dispose();
                DestroyRetired();
                handle.Dispose();
            }
        }

        internal void Add(gw_client* native, Client client) => clients.Add((long)native, client);

        internal Client Find(gw_client* native) => clients[(long)native];

        // The loop's poll can reach any client, so one that is disposed meanwhile is destroyed only after it.
        internal void Retire(ClientHandle client)
        {
            retired.Enqueue(client);
            DestroyRetired();
        }

        // Never waits for the lock, since the caller may hold one that a handler needs.
        internal void DestroyRetired()
        {
            if (retired.IsEmpty || !Monitor.TryEnter(GameThread))
                return;
            try
            {
                while (!isPolling && retired.TryDequeue(out ClientHandle? client))
                {
                    clients.Remove(client.Address);
                    client.Destroy();
                }
            }
            finally
            {
                Monitor.Exit(GameThread);
            }
        }
    }
}
