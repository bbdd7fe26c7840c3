#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using static Gamewire.Native;

namespace Gamewire
{
    // The runtime counts the calls that are using a handle, and releases it only after the last.
    internal abstract class NativeHandle : SafeHandle
    {
        protected NativeHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

    internal sealed unsafe class ClientHandle : NativeHandle
    {
        private static readonly ConditionalWeakTable<ClientHandle, object?> Open = new();
        private static readonly bool CanFenceAllThreads = Environment.Version.Major >= 5; // Unity's runtimes say 4

        // The first hooks are the client's, and those after `lasting` belong to the layouts of this connection.
        private readonly List<Hooks> hooks = new();
        private readonly List<IntPtr> blocks = new();
        private readonly ClientLoop? loop;
        private int lasting;
        private int senders; // negative once the client is being destroyed
        private int firstSender; // the id of the thread that sent first, which is not counted in `senders`
        private int firstIsSending;

        // An I/O thread must not outlive the code that it calls, which Unity's editor unloads at each compile.
        static ClientHandle()
        {
            AppDomain.CurrentDomain.DomainUnload += DisposeAll;
            AppDomain.CurrentDomain.ProcessExit += DisposeAll;
        }

        public ClientHandle(ClientLoop? loop)
        {
            (this.loop, Failures) = (loop, new Failures(loop?.Failures));
            States = new HookStates(Failures);
        }

        public Failures Failures { get; }

        public HookStates States { get; }

        public long Address => (long)handle;

        public void Adopt(gw_client* client)
        {
            SetHandle((IntPtr)client);
            lasting = hooks.Count;
            Open.Add(this, null);
        }

        // The runtime's marshalling of a handle costs as much as a small send, and so do two atomic instructions. So
        // the usual sender only raises a flag, and Destroy pays for the fence that makes it visible.
        public Status Send(uint command, void* body, nuint size)
        {
            if (firstSender != Environment.CurrentManagedThreadId)
                return SendCounted(command, body, size);
            try
            {
                if (CanFenceAllThreads)
                    Volatile.Write(ref firstIsSending, 1);
                else
                    Interlocked.Exchange(ref firstIsSending, 1);
                return Volatile.Read(ref senders) >= 0 ? gw_client_send((gw_client*)handle, command, body, size)
                    : Status.NotConnected;
            }
            finally
            {
                Volatile.Write(ref firstIsSending, 0);
            }
        }

        public T Keep<T>(T added) where T : Hooks
        {
            hooks.Add(added);
            return added;
        }

        // Memory that C may point to for as long as the client lives.
        public T* Keep<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            var block = (T*)Marshal.AllocHGlobal(checked(items.Length * sizeof(T) + 1));
            blocks.Add((IntPtr)block);
            items.CopyTo(new Span<T>(block, items.Length));
            return block;
        }

        public byte* Keep(string? text) => text == null ? null : Keep<byte>(Encoding.UTF8.GetBytes(text + '\0'));

        public void ForgetConnectionHooks()
        {
            for (int i = lasting; i < hooks.Count; i++)
                hooks[i].Free();
            hooks.RemoveRange(lasting, hooks.Count - lasting);
            States.EndConnection();
        }

        // Once C has let go, or never took hold.
        public void ForgetAll()
        {
            lasting = 0;
            ForgetConnectionHooks();
            States.EndAll();
            blocks.ForEach(Marshal.FreeHGlobal);
            blocks.Clear();
        }

        public void Destroy()
        {
            Interlocked.Add(ref senders, int.MinValue);
            if (CanFenceAllThreads)
                Interlocked.MemoryBarrierProcessWide();
            SpinWait.SpinUntil(() => Volatile.Read(ref senders) == int.MinValue && Volatile.Read(ref firstIsSending) == 0);
            _ = gw_client_destroy((gw_client*)handle);
            ForgetAll();
        }

        protected override bool ReleaseHandle()
        {
            if (loop == null)
                Destroy();
            else
                loop.Retire(this);
            return true;
        }

        private Status SendCounted(uint command, void* body, nuint size)
        {
            if (firstSender == 0)
                Interlocked.CompareExchange(ref firstSender, Environment.CurrentManagedThreadId, 0);
            bool open = Interlocked.Increment(ref senders) > 0;
            try
            {
                return open ? gw_client_send((gw_client*)handle, command, body, size) : Status.NotConnected;
            }
            finally
            {
                Interlocked.Decrement(ref senders);
            }
        }

        private static void DisposeAll(object? sender, EventArgs arguments)
        {
            foreach (KeyValuePair<ClientHandle, object?> client in Open)
                client.Key.Dispose();
        }
    }

    internal sealed unsafe class LoopHandle : NativeHandle
    {
        public LoopHandle(gw_loop* loop) => SetHandle((IntPtr)loop);

        protected override bool ReleaseHandle()
        {
            gw_loop_destroy((gw_loop*)handle);
            return true;
        }
    }

    internal sealed unsafe class ConfigHandle : NativeHandle
    {
        private readonly long size;

        public ConfigHandle(gw_config* config)
        {
            SetHandle((IntPtr)config);
            nuint bytes;
            gw_config_bytes(config, &bytes);
            GC.AddMemoryPressure(size = (long)bytes);
        }

        protected override bool ReleaseHandle()
        {
            gw_config_close((gw_config*)handle);
            GC.RemoveMemoryPressure(size);
            return true;
        }
    }

    internal sealed unsafe class LiveConfigHandle : NativeHandle
    {
        public LiveConfigHandle(gw_live_config* live) => SetHandle((IntPtr)live);

        protected override bool ReleaseHandle()
        {
            gw_live_config_destroy((gw_live_config*)handle);
            return true;
        }
    }
}
