#nullable enable
using System;
using static Gamewire.Native;

namespace Gamewire
{
    /// <summary>A connection to a game server. Handlers, events and the ends of requests run inside <c>Poll</c>.
    /// Sends, requests and <see cref="Dispose"/> never wait for the polling thread; other calls from other threads take
    /// turns with it, and with <see cref="Wait"/>, which lets them in every 20 ms.</summary>
    /// <remarks>A client that is never disposed is closed when it is collected, when the process exits or when its domain
    /// unloads, and its tasks then never end.</remarks>
    public sealed unsafe partial class Client : IDisposable
    {
        private readonly ClientHandle handle;
        private readonly ClientLoop? loop;
        private readonly object gameThread; // held through each call that C allows on one thread at a time
        private readonly Failures failures;
        private volatile bool disposed;

        /// <summary>Makes a client for a layout, with default settings.</summary>
        public Client(Layout layout) : this(new ClientOptions { Layout = layout }) { }

        /// <summary>Makes a client, or throws a <see cref="GamewireException"/> that names the bad setting.</summary>
        public Client(ClientOptions? options = null)
        {
            options ??= new ClientOptions();
            loop = options.Loop;
            (handle, gameThread) = (new ClientHandle(loop), loop?.GameThread ?? new object());
            (failures, prepareRetry) = (handle.Failures, options.PrepareRetry);
            log = options.Log;
            maxMessageBytes = (int)Units.Size(options.MaxMessageBytes, nameof(options.MaxMessageBytes));
            maxMessageBytes = maxMessageBytes > 0 ? maxMessageBytes : DefaultMessageBytes;
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_client_desc desc = options.ToNative(scratch);
            desc.on_event = EventPointer;
            try
            {
                handle.Keep(new ClientHooks(options, failures, &desc));
                desc.names = CommandName.ToNative(options.Names, handle);
                desc.custom_layout = options.Layout.Create(handle);
                desc.tls = options.Tls == null ? null : options.Tls.Create(scratch);
                lock (gameThread)
                {
                    desc.loop = loop == null ? null : loop.Pointer;
                    gw_error error;
                    gw_client* client = gw_client_create_sized((nuint)sizeof(gw_client_desc), &desc, &error);
                    handle.Adopt(client != null ? client : throw Failure(&error));
                    gw_client_on_batch(handle, BatchPointer, null);
                    loop?.Add(client, this);
                }
            }
            finally
            {
                if (handle.IsInvalid)
                    handle.ForgetAll();
                gw_layout_release(desc.custom_layout);
                gw_tls_release(desc.tls);
            }
        }

        /// <summary>Whether <see cref="Dispose"/> was called.</summary>
        public bool IsDisposed => disposed;

        /// <summary>Whether the connected event came last, and not the closed one.</summary>
        public bool IsConnected
        {
            get
            {
                lock (gameThread)
                    return !disposed && gw_client_is_connected(handle) != 0;
            }
        }

        private ClientHandle Handle => disposed ? throw new ObjectDisposedException(nameof(Client)) : handle;

        /// <summary>Starts an attempt, to "host:port" or a tcp, tls, ws, wss or replay URL. Packets can be sent at
        /// once. <see cref="Closed"/> ends every attempt that started.</summary>
        public void Connect(string url)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_error error;
            url ??= "";
            lock (gameThread)
            {
                Check(gw_client_connect(Handle, scratch.Text(url), &error), &error);
                isReplaying |= url.StartsWith("replay://", StringComparison.Ordinal);
            }
        }

        /// <summary>Sends what is queued and then closes. No packet handler runs after it.</summary>
        public void Close()
        {
            lock (gameThread)
                gw_client_close(Handle);
        }

        /// <summary>Closes with a WebSocket close code, and a reason of up to 123 bytes.</summary>
        public void Close(ushort code, string? reason = null)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            lock (gameThread)
                GamewireException.Check(gw_client_close_with(Handle, code, scratch.Text(reason)),
                    "close code or reason");
        }

        /// <summary>Drops what is queued and resets the connection.</summary>
        public void Abort()
        {
            lock (gameThread)
                gw_client_abort(Handle);
        }

        /// <summary>Tells the server that no more will come. Its packets are dispatched until it closes.</summary>
        public void HalfClose() => gw_client_half_close(Handle);

        /// <summary>Sends what it can within 50 ms and cancels the requests that wait. No handler starts after it.
        /// A handler may call it, and so may any thread.</summary>
        /// <remarks>The native client goes when the last call on it returns. After that, <c>TrySend</c> gives
        /// <see cref="Status.NotConnected"/> and most other calls throw <see cref="ObjectDisposedException"/>. A
        /// client that is disposed during its loop's poll closes its socket as that poll ends.</remarks>
        public void Dispose()
        {
            disposed = true;
            handle.Dispose(); // if a call is using the client, it is destroyed as the last such call returns
            CancelRequests();
            StopPreparing();
        }
    }
}
