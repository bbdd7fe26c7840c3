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
        private const int DefaultMessageBytes = 64 << 20;
        private static readonly gw_parse AcceptThunk = AcceptAnyBody;

        private readonly Action<LogLevel, string>? log;
        private readonly int maxMessageBytes;
        private bool isReplaying;

        // What C needs to pair a reply by its command, and to tell it from another. It is under the lock of `requests`.
        private readonly Dictionary<(uint, string), IntPtr> replyTypes = new();

        /// <summary>A body did not parse, so its handler was not called or its call failed. The connection goes
        /// on.</summary>
        /// <remarks>The log gets a warning too. Protobuf refuses a body that nests more than 100 deep.</remarks>
        public event Action<BadMessage>? BadMessage;

        /// <summary>Sets the handler of a message, which is parsed inside the poll. With <paramref name="reuse"/>, it
        /// gets the same object each time, and so must copy what it keeps.</summary>
        /// <remarks>A reused protobuf message drops unknown fields, as any message in an envelope does. In a replay, a body
        /// that was blanked arrives as an empty message.</remarks>
        public void On<T>(Incoming<T> type, Action<T> handler, bool reuse = false)
        {
            BodyParser<T> parse = type.Parser(reuse);
            _ = handler ?? throw new ArgumentNullException(nameof(handler));
            On(type.Command, body =>
            {
                if (TryParse(type, parse, body, out T message) == null)
                    handler(message);
            });
        }

        /// <summary>The same, for a handler that also needs the frame's fields or the whole envelope.</summary>
        public void On<T>(Incoming<T> type, MessageHandler<T> handler, bool reuse = false)
        {
            BodyParser<T> parse = type.Parser(reuse);
            _ = handler ?? throw new ArgumentNullException(nameof(handler));
            OnPacket(type.Command, packet =>
            {
                if (TryParse(type, parse, packet.Body, out T message) == null)
                    handler(message, packet);
            });
        }

        /// <summary>Queues a message, which can be changed again at once, or throws.</summary>
        public void Send<T>(Outgoing<T> type, T message, ReadOnlySpan<Field> fields = default)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            Send(type.Command, type.Write(message, scratch), fields);
        }

        /// <summary>Queues a message, or says why it did not.</summary>
        public Status TrySend<T>(Outgoing<T> type, T message)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            return TrySend(type.Command, type.Write(message, scratch));
        }

        /// <summary>Queues a message in place of an unsent packet that has the same key, or throws.</summary>
        public void SendLatest<T>(ulong key, Outgoing<T> type, T message, ReadOnlySpan<Field> fields = default)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            SendLatest(key, type.Command, type.Write(message, scratch), fields);
        }

        /// <summary>Queues a message ahead of the packets that wait for the login, or throws.</summary>
        public void SendLogin<T>(Outgoing<T> type, T message, ReadOnlySpan<Field> fields = default)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            SendLogin(type.Command, type.Write(message, scratch), fields);
        }

        /// <summary>Sends a request and parses its reply. Where neither an id nor a number pairs them, that is the next
        /// packet of the reply's command. The task ends as other requests do. A reply that has another command or does
        /// not parse fails it, and is in <see cref="RequestException.Reply"/>.</summary>
        /// <remarks>The status is <see cref="Status.Rejected"/> for the first, and <see cref="Status.Corrupt"/> for the
        /// second.</remarks>
        public Task<TReply> Call<TRequest, TReply>(Exchange<TRequest, TReply> exchange, TRequest request,
            RequestOptions? options = null, CancellationToken cancellation = default)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            var call = new ParsingRequest<TReply>(exchange.Reply);
            Begin(call, exchange.Request.Command, exchange.Request.Write(request, scratch), options, cancellation);
            return call.Task;
        }

        private BadMessage? TryParse<T>(Incoming<T> type, BodyParser<T> parse, ReadOnlySpan<byte> body, out T message)
        {
            BadMessage bad;
            try
            {
                message = Parse(type, parse, body);
                return null;
            }
            catch (Exception failure)
            {
                (message, bad) = (default!, new BadMessage(type, body.Length, failure));
            }
            Report(bad);
            return bad;
        }

        private T Parse<T>(Incoming<T> type, BodyParser<T> parse, ReadOnlySpan<byte> body)
        {
            if (body.Length > maxMessageBytes)
                throw new GamewireException(Status.TooLarge, $"MaxMessageBytes is {maxMessageBytes}");
            try
            {
                return parse(body);
            }
            catch (Exception) when (isReplaying && IsBlank(body))
            {
                return type.CreateEmpty(); // a replay has zeros for a body that was blanked
            }
        }

        private static bool IsBlank(ReadOnlySpan<byte> body) =>
            body.IsEmpty || (Start(body) == 0 && body[1..].SequenceEqual(body[..^1]));

        private void Report(BadMessage bad)
        {
            Guard(() => log?.Invoke(LogLevel.Warning, bad.ToString()));
            Guard(() => BadMessage?.Invoke(bad));

            void Guard(Action listener)
            {
                try
                {
                    listener();
                }
                catch (Exception failure)
                {
                    failures.Enqueue(failure); // and not in place of the call's own
                }
            }
        }

        private gw_message_type* ToNative(MessageType type)
        {
            if (!replyTypes.TryGetValue((type.Command, type.Name), out IntPtr kept))
            {
                bool isHeld = false; // so that Dispose does not free the memory as it is made
                try
                {
                    Handle.DangerousAddRef(ref isHeld);
                    var native = new gw_message_type
                    {
                        name = handle.Keep(type.Name),
                        command = type.Command,
                        parse = Marshal.GetFunctionPointerForDelegate(AcceptThunk),
                    };
                    kept = (IntPtr)handle.Keep<gw_message_type>(new[] { native });
                    replyTypes.Add((type.Command, type.Name), kept);
                }
                finally
                {
                    if (isHeld)
                        handle.DangerousRelease();
                }
            }
            return (gw_message_type*)kept;
        }

        // The real parse makes managed objects, and waits for the game's thread.
        [MonoPInvokeCallback(typeof(gw_parse))]
        private static void* AcceptAnyBody(gw_message_type* type, byte* body, nuint size, gw_arena* arena) => type;

        private sealed class ParsingRequest<T> : TaskRequest<T>
        {
            private readonly Incoming<T> type;

            public ParsingRequest(Incoming<T> type) => ReplyType = this.type = type;

            protected override T Read(gw_reply* reply) =>
                Client.TryParse(type, type.Parser(false), new Packet(reply->packet).Body, out T message) is { } bad
                    ? throw Failure(bad.Status, bad.ToString(), reply)
                    : message;
        }
    }
}
