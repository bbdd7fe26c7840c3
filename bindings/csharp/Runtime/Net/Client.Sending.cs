#nullable enable
using System;
using static Gamewire.Native;

namespace Gamewire
{
    public sealed unsafe partial class Client
    {
        private enum Lane { Plain, Login, Latest }

        /// <summary>Queues a copy of one packet, or queues nothing and says why: <see cref="Status.Full"/>, which
        /// <see cref="Writable"/> follows; <see cref="Status.TooLarge"/>; or <see cref="Status.NotConnected"/>, also
        /// once the client is disposed.</summary>
        public Status TrySend(uint command, ReadOnlySpan<byte> body = default)
        {
            fixed (byte* bytes = &Start(body))
                return disposed ? Status.NotConnected : handle.Send(command, bytes, (nuint)body.Length);
        }

        /// <summary>The same, with values for the layout's other fields.</summary>
        public Status TrySend(uint command, ReadOnlySpan<byte> body, ReadOnlySpan<Field> fields) =>
            TryQueue(Lane.Plain, 0, command, body, fields);

        /// <summary>Like <see cref="SendLatest"/>, but it returns why it failed, as between two connections.</summary>
        public Status TrySendLatest(ulong key, uint command, ReadOnlySpan<byte> body,
            ReadOnlySpan<Field> fields = default) => TryQueue(Lane.Latest, key, command, body, fields);

        /// <summary>Queues a copy of one packet, with values for the layout's other fields, or throws.</summary>
        public void Send(uint command, ReadOnlySpan<byte> body = default, ReadOnlySpan<Field> fields = default)
        {
            if (!fields.IsEmpty || TrySend(command, body) != Status.Ok) // the slower call explains a failure
                Queue(Lane.Plain, 0, command, body, fields);
        }

        /// <summary>Like <see cref="Send"/>, but it replaces an unsent packet that has the same key.</summary>
        public void SendLatest(ulong key, uint command, ReadOnlySpan<byte> body, ReadOnlySpan<Field> fields =
            default) =>
            Queue(Lane.Latest, key, command, body, fields);

        /// <summary>Like <see cref="Send"/>, but it goes ahead of the packets that wait for the login.</summary>
        public void SendLogin(uint command, ReadOnlySpan<byte> body = default, ReadOnlySpan<Field> fields = default) =>
            Queue(Lane.Login, 0, command, body, fields);

        /// <summary>Ends this connection's login step, and lets the waiting packets go.</summary>
        public void FinishLogin()
        {
            lock (gameThread)
                gw_client_finish_login(Handle);
        }

        /// <summary>The same, when the server has taken up the old session: requests with
        /// <see cref="RequestOptions.Resend"/> go again, ahead of other packets.</summary>
        public void FinishResumedLogin()
        {
            lock (gameThread)
                GamewireException.Check(gw_client_finish_resumed_login(Handle), "resumed login");
        }

        /// <summary>Sets one of the game's own fields for every later packet, on later connections too.</summary>
        public void SetField(Field field)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_field native = field.ToNative(scratch);
            gw_error error;
            Check(gw_client_set_field(Handle, &native, &error), &error);
        }

        /// <summary>Without an I/O thread, writes what is queued now and not at the next poll.</summary>
        public void Flush()
        {
            lock (gameThread)
                gw_client_flush(Handle);
        }

        private void Queue(Lane lane, ulong key, uint command, ReadOnlySpan<byte> body, ReadOnlySpan<Field> fields)
        {
            gw_error error;
            Check(Queue(lane, key, command, body, fields, &error), &error);
        }

        private Status TryQueue(Lane lane, ulong key, uint command, ReadOnlySpan<byte> body, ReadOnlySpan<Field> fields)
        {
            try
            {
                return disposed ? Status.NotConnected : Queue(lane, key, command, body, fields, null);
            }
            catch (ObjectDisposedException)
            {
                return Status.NotConnected;
            }
        }

        private Status Queue(Lane lane, ulong key, uint command, ReadOnlySpan<byte> body, ReadOnlySpan<Field> fields,
            gw_error* error)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            fixed (byte* bytes = &Start(body))
            {
                var packet = new gw_outgoing
                {
                    command = command,
                    body = bytes,
                    size = (nuint)body.Length,
                    fields = Field.ToNative(fields, scratch),
                    field_count = (nuint)fields.Length,
                };
                nuint size = (nuint)sizeof(gw_outgoing);
                return lane switch
                {
                    Lane.Latest => gw_client_send_latest_sized(size, Handle, key, &packet, error),
                    Lane.Login => gw_client_send_login_sized(size, Handle, &packet, error),
                    _ => gw_client_send_packet_sized(size, Handle, &packet, error),
                };
            }
        }
    }
}
