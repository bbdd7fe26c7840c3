#nullable enable
using System;
using static Gamewire.Native;

namespace Gamewire
{
    /// <summary>A reply is recognised by <see cref="Id"/> if that is set, or else by <see cref="ReplyCommand"/>, or
    /// else by the layout's <c>request</c> field, or else by the request's own command.</summary>
    public sealed class RequestOptions
    {
        /// <summary>0: 10 s.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>The next packet of this command is the reply.</summary>
        public uint? ReplyCommand { get; set; }

        /// <summary>What <see cref="ClientOptions.ReadReplyId"/> gives for the reply.</summary>
        public ulong Id { get; set; }

        /// <summary>For the next two, and for <see cref="Client.IsWaiting"/>. 0: the command.</summary>
        public ulong Kind { get; set; }

        /// <summary>Fail with <see cref="Status.Exists"/> while another of its kind waits.</summary>
        public bool Exclusive { get; set; }

        /// <summary>Cancel those of its kind that wait.</summary>
        public bool Supersedes { get; set; }

        /// <summary>Send it as <see cref="Client.SendLogin"/> does.</summary>
        public bool Login { get; set; }

        /// <summary>The server answers every such request, in order, so several may wait for one command or id.
        /// Otherwise a second fails with <see cref="Status.Exists"/>.</summary>
        public bool Pipelined { get; set; }

        /// <summary>A reply that has not come by the timeout never will, so do not wait for a late one.</summary>
        public bool MayBeSkipped { get; set; }

        /// <summary>Outlast a lost connection, and go again after <see cref="Client.FinishResumedLogin"/>. The server
        /// must then answer it without doing it twice.</summary>
        public bool Resend { get; set; }

        /// <summary>For this packet only.</summary>
        public Field[]? Fields { get; set; }

        internal unsafe gw_request_desc ToNative(Scratch scratch) => new()
        {
            timeout_ms = Units.Milliseconds(Timeout, nameof(Timeout)),
            reply_command = Units.Command(ReplyCommand),
            id = Id,
            kind = Kind,
            exclusive = Flag(Exclusive),
            supersedes = Flag(Supersedes),
            login = Flag(Login),
            pipelined = Flag(Pipelined),
            may_be_skipped = Flag(MayBeSkipped),
            resend = Flag(Resend),
            fields = Field.ToNative(Fields, scratch),
            field_count = (nuint)(Fields?.Length ?? 0),
        };
    }

    /// <summary>Takes a request's outcome, which is valid until it returns, and the state that it was made
    /// with.</summary>
    public delegate void ReplyHandler(RequestResult result, object? state);

    /// <summary>How a request ended. It borrows the client's buffer; copy what must last.</summary>
    public readonly unsafe ref struct RequestResult
    {
        private readonly gw_reply* reply;

        internal RequestResult(gw_reply* reply) => this.reply = reply;

        /// <summary>Ok for a reply. Otherwise mostly Timeout, Cancelled or NotConnected.</summary>
        public Status Status => reply->status;

        /// <summary>The reply. If there is none, this throws a <see cref="RequestException"/> with the cause.</summary>
        public Packet Packet => reply->packet != null ? new(reply->packet) : throw Failure();

        /// <summary>False: the server never saw it and never will.</summary>
        public bool WasSent => reply->was_sent != 0 || reply->packet != null;

        /// <summary>The cause of a failure, as a new string.</summary>
        public string Message => Wording.Translate(Text(reply->message));

        /// <summary>As the I/O side saw it, so a slow frame does not add to it. It throws without a reply.</summary>
        public TimeSpan RoundTrip => Reply.Between(Times);

        internal gw_reply Times => reply->packet == null ? throw Failure()
            : new() { handle = reply->handle, sent_ns = reply->sent_ns, arrived_ns = reply->arrived_ns };

        private RequestException Failure() => new(Status, Message, WasSent);
    }

    /// <summary>The answer to a request. It can be kept.</summary>
    public sealed class Reply
    {
        internal unsafe Reply(gw_reply* reply)
        {
            var packet = new Packet(reply->packet);
            Command = packet.Command;
            Body = packet.Body.ToArray();
            Times = new RequestResult(reply).Times;
        }

        /// <summary>The reply's command.</summary>
        public uint Command { get; }

        /// <summary>A copy of its body.</summary>
        public byte[] Body { get; }

        /// <summary>As the I/O side saw it, so a slow frame does not add to it.</summary>
        public TimeSpan RoundTrip => Between(Times);

        internal gw_reply Times { get; }

        internal static TimeSpan Between(gw_reply times) => new((long)(times.arrived_ns - times.sent_ns) / 100);
    }

    /// <summary>A request was refused, timed out, lost its connection or got the wrong reply.</summary>
    public sealed class RequestException : GamewireException
    {
        internal RequestException(Status status, string message, bool wasSent) : base(status, message) =>
            WasSent = wasSent;

        /// <summary>False: the server never saw it and never will. True: the outcome is unknown.</summary>
        public bool WasSent { get; }

        /// <summary>For a typed call, the answer that had another command or did not parse. Otherwise null.</summary>
        public Reply? Reply { get; internal set; }
    }

    /// <summary>An estimate of the server's clock, from the quickest of the last eight timed replies.</summary>
    public sealed unsafe class ServerClock
    {
        private gw_server_clock clock;

        /// <summary>The server's time now, or 0 before the first reply.</summary>
        public long Milliseconds
        {
            get
            {
                gw_server_clock copy = clock;
                return (long)gw_server_clock_ms(&copy, gw_clock_ns());
            }
        }

        /// <summary>Adds the time that a reply carried.</summary>
        public void Add(Reply reply, long serverMilliseconds) => Add(reply.Times, serverMilliseconds);

        /// <summary>The same, inside a <see cref="ReplyHandler"/>.</summary>
        public void Add(RequestResult result, long serverMilliseconds) => Add(result.Times, serverMilliseconds);

        private void Add(gw_reply times, long serverMilliseconds)
        {
            fixed (gw_server_clock* pinned = &clock)
                gw_server_clock_add(pinned, &times, (ulong)serverMilliseconds);
        }
    }
}
