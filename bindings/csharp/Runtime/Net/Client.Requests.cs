#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;
using static Gamewire.Native;

namespace Gamewire
{
    public sealed unsafe partial class Client
    {
        private static readonly gw_reply_handler ReplyThunk = OnNativeReply;
        private static readonly IntPtr ReplyPointer = Marshal.GetFunctionPointerForDelegate(ReplyThunk);

        // By `user`, and under its own lock. Whoever takes a request out of it completes that request.
        private readonly Dictionary<uint, PendingRequest> requests = new();
        private uint lastRequest;
        private volatile string? ending; // how the last attempt ended, until another connects

        /// <summary>Sends a request. The task ends inside a poll: with the reply, with a
        /// <see cref="RequestException"/>, or as cancelled, by the token or by a superseding request.
        /// <see cref="Dispose"/> cancels it too, on the thread that disposes.</summary>
        /// <remarks>A reply that had arrived wins over a cancellation, and the server may have seen a cancelled
        /// request.</remarks>
        public Task<Reply> RequestAsync(uint command, ReadOnlySpan<byte> body = default, RequestOptions? options = null,
            CancellationToken cancellation = default)
        {
            var request = new CopyingRequest();
            Begin(request, command, body, options, cancellation);
            return request.Task;
        }

        /// <summary>The same, but <paramref name="read"/> makes the result from the reply where it lies. What it throws
        /// fails the task.</summary>
        public Task<T> RequestAsync<T>(uint command, ReadOnlySpan<byte> body, PacketReader<T> read,
            RequestOptions? options = null, CancellationToken cancellation = default)
        {
            var request = new ReadingRequest<T>(read ?? throw new ArgumentNullException(nameof(read)));
            Begin(request, command, body, options, cancellation);
            return request.Task;
        }

        /// <summary>The same with no garbage, unless it fails. Await the result exactly once.</summary>
        /// <remarks>A cancellation token may make an object, and so does each call of the async method around this. Up to
        /// 1,024 ended requests are kept for reuse, for each type of result and for callbacks.</remarks>
        public ValueTask<T> RequestValueAsync<T>(uint command, ReadOnlySpan<byte> body, PacketReader<T> read,
            RequestOptions? options = null, CancellationToken cancellation = default)
        {
            var request = ValueRequest<T>.Take(read ?? throw new ArgumentNullException(nameof(read)));
            Begin(request, command, body, options, cancellation);
            return request.Task;
        }

        /// <summary>Sends a request with no garbage, or throws a <see cref="RequestException"/>. The handler gets its
        /// outcome and <paramref name="state"/> exactly once, inside a poll, unless the client is disposed
        /// first.</summary>
        public void Request(uint command, ReadOnlySpan<byte> body, ReplyHandler handler, object? state = null,
            RequestOptions? options = null, CancellationToken cancellation = default)
        {
            gw_error error;
            Status status = TryBegin(handler, state, command, body, options, &error, cancellation);
            if (status == Status.Cancelled)
                throw new OperationCanceledException(cancellation);
            if (status != Status.Ok)
                throw Refusal(&error);
        }

        /// <summary>Like <see cref="Request"/>, but it returns why it failed, and then the handler never
        /// runs.</summary>
        public Status TryRequest(uint command, ReadOnlySpan<byte> body, ReplyHandler handler, object? state = null,
            RequestOptions? options = null, CancellationToken cancellation = default)
        {
            try
            {
                return TryBegin(handler, state, command, body, options, null, cancellation);
            }
            catch (ObjectDisposedException)
            {
                return Status.NotConnected;
            }
        }

        /// <summary>Whether a request waits: of this <see cref="RequestOptions.Kind"/>, or of any.</summary>
        public bool IsWaiting(ulong? kind = null) => gw_client_is_waiting(Handle, kind ?? GW_ANY_KIND) != 0;

        private void Begin<T>(AwaitedRequest<T> request, uint command, ReadOnlySpan<byte> body, RequestOptions? options,
            CancellationToken cancellation)
        {
            gw_error error;
            Status status = TryBegin(request, command, body, options, &error, cancellation);
            if (status == Status.Cancelled)
                request.Cancel();
            else if (status != Status.Ok)
                request.Fail(Refusal(&error));
        }

        private Status TryBegin(ReplyHandler handler, object? state, uint command, ReadOnlySpan<byte> body,
            RequestOptions? options, gw_error* error, CancellationToken cancellation)
        {
            var request = CallbackRequest.Take(handler ?? throw new ArgumentNullException(nameof(handler)), state);
            Status status = TryBegin(request, command, body, options, error, cancellation);
            if (status != Status.Ok)
                request.Recycle();
            return status;
        }

        private Status TryBegin(PendingRequest request, uint command, ReadOnlySpan<byte> body, RequestOptions? options,
            gw_error* error, CancellationToken cancellation)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_request_desc desc = options?.ToNative(scratch) ?? default;
            (request.Client, request.Command, request.Token) = (this, command, cancellation);
            if (cancellation.IsCancellationRequested)
                return Status.Cancelled;
            desc.command = command;
            desc.size = (nuint)body.Length;
            desc.on_reply = ReplyPointer;
            ulong started;
            lock (requests) // so that neither its reply nor Dispose finds it half made
            {
                do
                    desc.user = (void*)++lastRequest;
                while (requests.ContainsKey(lastRequest));
                desc.reply_type = request.ReplyType is { } type ? ToNative(type) : null;
                fixed (byte* bytes = &Start(body))
                {
                    desc.body = bytes;
                    Status status =
                        gw_client_request_sized((nuint)sizeof(gw_request_desc), Handle, &desc, &started, error);
                    if (status != Status.Ok)
                        return status;
                }
                requests.Add(lastRequest, request);
                request.Started(started);
            }
            return Status.Ok;
        }

        private RequestException Refusal(gw_error* error)
        {
            string cause = error->status == Status.NotConnected && ending is { } last ? $": {last}" : "";
            return new RequestException(error->status, Message(error) + cause, false);
        }

        private void CancelRequests()
        {
            List<PendingRequest> waiting;
            lock (requests)
            {
                waiting = new List<PendingRequest>(requests.Values);
                requests.Clear();
            }
            foreach (PendingRequest request in waiting)
                request.Complete(null);
        }

        [MonoPInvokeCallback(typeof(gw_reply_handler))]
        private static void OnNativeReply(gw_client* native, gw_reply* reply, void* user)
        {
            Client client = Polling.Find(native);
            try
            {
                PendingRequest? request;
                lock (client.requests)
                    client.requests.Remove((uint)user, out request);
                request?.Complete(client.disposed ? null : reply);
            }
            catch (Exception failure)
            {
                client.failures.Enqueue(failure);
            }
        }
    }
}
