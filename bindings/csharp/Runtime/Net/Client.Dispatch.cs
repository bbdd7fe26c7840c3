#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Gamewire.Native;

namespace Gamewire
{
    public sealed unsafe partial class Client
    {
        private const int FallbackSlot = 0;

        // C keeps only the pointers, so these fields keep the delegates.
        private static readonly gw_packet_handler PacketThunk = OnNativePacket;
        private static readonly gw_batch_handler BatchThunk = OnNativeBatch;
        private static readonly gw_event_handler EventThunk = OnNativeEvent;
        private static readonly IntPtr PacketPointer = Marshal.GetFunctionPointerForDelegate(PacketThunk);
        private static readonly IntPtr BatchPointer = Marshal.GetFunctionPointerForDelegate(BatchThunk);
        private static readonly IntPtr EventPointer = Marshal.GetFunctionPointerForDelegate(EventThunk);

        // A handler's `user` is its slot in `routes`.
        private readonly Dictionary<uint, int> slots = new();
        private Route[] routes = new Route[16];

        private struct Route
        {
            public BodyHandler? TakeBody;
            public PacketHandler? TakePacket;
        }

        /// <summary>The connection is open.</summary>
        public event Action<ClientEvent>? Connected;

        /// <summary>Ends every attempt, exactly once, after its packets.</summary>
        public event Action<ClientEvent>? Closed;

        /// <summary>Follows a closed event that had <see cref="ClientEvent.WillReconnect"/>.</summary>
        public event Action<ClientEvent>? Reconnecting;

        /// <summary>A send found the queue full, and now there is room.</summary>
        public event Action<ClientEvent>? Writable;

        /// <summary>The first packet of a command that has no handler and no fallback.</summary>
        public event Action<ClientEvent>? Unhandled;

        /// <summary>In a replay, a send is not as recorded. Up to 100 are reported.</summary>
        public event Action<ClientEvent>? ReplayDiffers;

        /// <summary>Once: recording has stopped, as on a full disk.</summary>
        public event Action<ClientEvent>? CaptureFailed;

        /// <summary>A packet did not fit its fields even when deflated. The connection goes on.</summary>
        public event Action<ClientEvent>? SendFailed;

        /// <summary>Gets what handlers threw, as the poll ends. With no subscriber, the poll throws it.</summary>
        /// <remarks>Several are thrown as one <see cref="AggregateException"/>. The next poll also reports what a
        /// hook threw on the I/O thread. On a shared loop, any poll reports for all its clients, each to its own
        /// event.</remarks>
        public event Action<Exception>? HandlerFailed
        {
            add => failures.Reported += value;
            remove => failures.Reported -= value;
        }

        /// <summary>Sets the handler for a command's bodies. A second one for the same command is an error.</summary>
        public void On(uint command, BodyHandler handler) =>
            AddRoute(command, new Route { TakeBody = handler ?? throw new ArgumentNullException(nameof(handler)) });

        /// <summary>Like <see cref="On"/>, for a handler that also needs the command or the other fields.</summary>
        public void OnPacket(uint command, PacketHandler handler) =>
            AddRoute(command, new Route { TakePacket = handler ?? throw new ArgumentNullException(nameof(handler)) });

        /// <summary>Removes a command's handler, and returns whether it had one.</summary>
        public bool Off(uint command)
        {
            lock (gameThread)
            {
                if (disposed || gw_client_off(handle, command) != Status.Ok)
                    return false;
                routes[slots[command]] = default;
                return true;
            }
        }

        /// <summary>Sets the handler for commands that have none. Null removes it.</summary>
        public void OnFallback(PacketHandler? handler)
        {
            lock (gameThread)
            {
                gw_client_on_fallback(Handle, handler == null ? default : PacketPointer, (void*)FallbackSlot);
                routes[FallbackSlot].TakePacket = handler;
            }
        }

        /// <summary>Runs the handlers for all that has arrived, and returns whether more came meanwhile.</summary>
        public bool Poll() => Dispatch(GW_POLL_ALL);

        /// <summary>Runs at least one handler, starts none once the budget is spent, and returns whether more is
        /// waiting.</summary>
        public bool Poll(TimeSpan budget) => Dispatch(Units.Budget(budget));

        /// <summary>Sleeps until a poll has something to do or the time is up, and returns whether it has.
        /// Do not call it on WebGL.</summary>
        public bool Wait(TimeSpan timeout) => disposed ? throw new ObjectDisposedException(nameof(Client)) :
            Waiting.InSteps(this, static (self, ms) => gw_client_wait(self.Handle, ms) != 0, timeout, gameThread, loop);

        /// <summary>Holds back packets from the next one on, and the replies and the closed event behind
        /// them.</summary>
        public void PauseDispatch()
        {
            lock (gameThread)
                gw_client_pause_dispatch(Handle);
        }

        /// <summary>Ends a pause. Nothing was lost.</summary>
        public void ResumeDispatch()
        {
            lock (gameThread)
                gw_client_resume_dispatch(Handle);
        }

        private void AddRoute(uint command, Route route)
        {
            lock (gameThread)
            {
                if (!slots.TryGetValue(command, out int slot))
                    slots.Add(command, slot = slots.Count + 1);
                if (slot == routes.Length)
                    Array.Resize(ref routes, slot * 2);
                Status status = gw_client_on(Handle, command, PacketPointer, (void*)slot);
                routes[slot] = status == Status.Ok ? route
                    : throw GamewireException.About(status, $"handler of {command}");
            }
        }

        private bool Dispatch(uint budget)
        {
            gw_poll_result result;
            lock (gameThread)
            {
                using (new Polling(this))
                    result = gw_client_poll(Handle, budget);
            }
            if (result == gw_poll_result.GW_POLL_NESTED)
                throw new InvalidOperationException("A handler cannot poll its own client.");
            loop?.DestroyRetired();
            failures.Report();
            return result == gw_poll_result.GW_POLL_MORE && !disposed;
        }

        [MonoPInvokeCallback(typeof(gw_packet_handler))]
        private static void OnNativePacket(gw_client* native, gw_packet* packet, void* user)
        {
            var delivery = new gw_delivery { packet = *packet, user = user };
            var batch = new gw_batch { deliveries = &delivery, count = 1 };
            OnNativeBatch(native, &batch, null);
        }

        [MonoPInvokeCallback(typeof(gw_batch_handler))]
        private static void OnNativeBatch(gw_client* native, gw_batch* batch, void* user)
        {
            Client client = Polling.Find(native);
            try
            {
                client.Deliver(native, batch);
            }
            catch (Exception failure)
            {
                client.failures.Enqueue(failure); // the rest of the batch comes again
            }
        }

        [MonoPInvokeCallback(typeof(gw_event_handler))]
        private static void OnNativeEvent(gw_client* native, gw_client_event* happened, void* user)
        {
            Client client = Polling.Find(native);
            try
            {
                client.Raise(happened);
            }
            catch (Exception failure)
            {
                client.failures.Enqueue(failure);
            }
        }

        private void Deliver(gw_client* native, gw_batch* batch)
        {
            do
            {
                gw_delivery* next = batch->deliveries + batch->taken++;
                if (disposed)
                    continue;
                ref Route route = ref routes[(int)next->user];
                if (route.TakeBody is { } takeBody)
                    takeBody(new ReadOnlySpan<byte>(next->packet.body, (int)next->packet.size));
                else
                    route.TakePacket!(new Packet(&next->packet));
            } while (batch->taken < batch->count && (batch->has_budget == 0 || gw_client_has_time(native) != 0));
        }

        private void Raise(gw_client_event* happened)
        {
            if (happened->type == gw_client_event_type.GW_CLIENT_CLOSED)
            {
                handle.ForgetConnectionHooks();
                ending = Message(&happened->error);
                StopPreparing();
            }
            else if (happened->type == gw_client_event_type.GW_CLIENT_PREPARE && !disposed)
            {
                _ = PrepareRetry();
            }
            else if (happened->type == gw_client_event_type.GW_CLIENT_CONNECTED)
            {
                ending = null;
            }
            Action<ClientEvent>? handlers = happened->type switch
            {
                gw_client_event_type.GW_CLIENT_CONNECTED => Connected,
                gw_client_event_type.GW_CLIENT_CLOSED => Closed,
                gw_client_event_type.GW_CLIENT_RECONNECTING => Reconnecting,
                gw_client_event_type.GW_CLIENT_WRITABLE => Writable,
                gw_client_event_type.GW_CLIENT_UNHANDLED => Unhandled,
                gw_client_event_type.GW_CLIENT_REPLAY_DIFFERS => ReplayDiffers,
                gw_client_event_type.GW_CLIENT_CAPTURE_FAILED => CaptureFailed,
                gw_client_event_type.GW_CLIENT_SEND_FAILED => SendFailed,
                _ => null,
            };
            if (!disposed)
                handlers?.Invoke(new ClientEvent(happened));
        }
    }
}
