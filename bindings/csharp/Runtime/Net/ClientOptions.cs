#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using static Gamewire.Native;
using static Gamewire.Units;

namespace Gamewire
{
    /// <summary>A client's settings, which it reads once. Zero means the default.</summary>
    public sealed class ClientOptions
    {
        /// <summary>The server's format.</summary>
        public Layout Layout { get; set; } = "gamewire";

        /// <summary>Polls and waits do the I/O, in place of a thread of the client's own.</summary>
        public bool Threadless { get; set; }

        /// <summary>Share this loop, and its choice of thread. Null: a loop of the client's own.</summary>
        public ClientLoop? Loop { get; set; }

        /// <summary>In each direction, also after inflating. 0: 16 MiB; at most 1 GiB.</summary>
        public int MaxBodyBytes { get; set; }

        /// <summary>The largest body that a typed handler or call parses. 0: 64 MiB.</summary>
        /// <remarks>A larger one is a bad message, with <see cref="Status.TooLarge"/>. Unlike in C, this counts the
        /// body's bytes, and the objects made from it can take many times as much.</remarks>
        public int MaxMessageBytes { get; set; }

        /// <summary>0: 4 MiB. Any one packet fits an empty queue.</summary>
        public int SendQueueBytes { get; set; }

        /// <summary>0: 4 MiB. Reading stops while this much is undispatched.</summary>
        public int ReceiveQueueBytes { get; set; }

        /// <summary>For the name lookup and everything up to the connected event. 0: 10 s.</summary>
        public TimeSpan ConnectTimeout { get; set; }

        /// <summary>How long a close may take. 0: 3 s.</summary>
        public TimeSpan CloseTimeout { get; set; }

        /// <summary>How soon TCP itself gives up on a dead peer. 0: 30 s.</summary>
        public TimeSpan KeepaliveTimeout { get; set; }

        /// <summary>On each connection, packets wait until <see cref="Client.FinishLogin"/>.</summary>
        public bool HasLogin { get; set; }

        /// <summary>0: 30 s.</summary>
        public TimeSpan LoginTimeout { get; set; }

        /// <summary>The <see cref="RequestOptions.Id"/> that a packet answers, or 0. It runs on the I/O
        /// thread.</summary>
        /// <remarks>If it throws, the packet is no reply.</remarks>
        public PacketReader<ulong>? ReadReplyId { get; set; }

        /// <summary>Whether a packet may be a reply, where the server makes requests too. It runs on the I/O thread.
        /// Null: any may.</summary>
        /// <remarks>If it throws, the packet is no reply.</remarks>
        public PacketReader<bool>? IsReply { get; set; }

        /// <summary>Try again after a failed attempt or a lost connection.</summary>
        public bool Reconnect { get; set; }

        /// <summary>The first wait, which doubles; jitter takes off up to half. 0: 500 ms.</summary>
        public TimeSpan ReconnectDelay { get; set; }

        /// <summary>0: 30 s.</summary>
        public TimeSpan ReconnectMaxDelay { get; set; }

        /// <summary>0: no limit.</summary>
        public int ReconnectMaxAttempts { get; set; }

        /// <summary>Tried in turn when reconnecting.</summary>
        public IReadOnlyList<string>? FallbackUrls { get; set; }

        /// <summary>Starts inside a poll when a retry is due, and gives the URL to dial, or null for the one that was
        /// due. An exception fails the attempt. The token is cancelled when the attempt ends, as at
        /// <see cref="ConnectTimeout"/>.</summary>
        /// <remarks>A bad URL fails the attempt too, and the back-off goes on. An answer that comes after the
        /// cancellation is ignored.</remarks>
        public Func<CancellationToken, Task<string?>>? PrepareRetry { get; set; }

        /// <summary>socks5://[USER:PASSWORD@]HOST:PORT, or the same with http://.</summary>
        public string? Proxy { get; set; }

        /// <summary>A connection on which this came is not tried again.</summary>
        public uint? KickCommand { get; set; }

        /// <summary>For tls:// and wss://. Null: the system's trust store.</summary>
        public TlsOptions? Tls { get; set; }

        /// <summary>Subprotocols to offer, such as "v2, v1".</summary>
        public string? WebSocketProtocols { get; set; }

        /// <summary>Send text messages, whose frames must then be UTF-8.</summary>
        public bool WebSocketText { get; set; }

        /// <summary>Offer permessage-deflate.</summary>
        public bool WebSocketDeflate { get; set; }

        /// <summary>The names of commands, for the client's own messages.</summary>
        public IReadOnlyList<CommandName>? Names { get; set; }

        /// <summary>Gets a line for each thing that the client does. It must not call the client.</summary>
        public Action<LogLevel, string>? Log { get; set; }

        /// <summary>Record every connection there. An older file becomes FILE.prev.</summary>
        public string? CaptureFile { get; set; }

        /// <summary>Keep this much of the latest traffic for <see cref="Client.SaveCapture"/>.</summary>
        public TimeSpan FlightRecorder { get; set; }

        /// <summary>Their bodies are recorded as zeros, in both directions.</summary>
        public uint[]? BlankedCommands { get; set; }

        /// <summary>Header fields that are recorded as zeros.</summary>
        public IReadOnlyList<string>? BlankedFields { get; set; }

        /// <summary>Whether a packet's body is recorded as zeros, as it also is if this throws. It runs on the I/O
        /// thread.</summary>
        public PacketFilter? IsBlanked { get; set; }

        /// <summary>A replay expects their bodies to differ, as with a nonce.</summary>
        public uint[]? VaryingCommands { get; set; }

        /// <summary>Record the bodies that the login step sends, which are otherwise blanked.</summary>
        public bool RecordsLogin { get; set; }

        internal unsafe gw_client_desc ToNative(Scratch scratch) => new()
        {
            threadless = Flag(Threadless),
            max_body_bytes = Size(MaxBodyBytes, nameof(MaxBodyBytes)),
            send_queue_bytes = Size(SendQueueBytes, nameof(SendQueueBytes)),
            receive_queue_bytes = Size(ReceiveQueueBytes, nameof(ReceiveQueueBytes)),
            connect_timeout_ms = Milliseconds(ConnectTimeout, nameof(ConnectTimeout)),
            close_timeout_ms = Milliseconds(CloseTimeout, nameof(CloseTimeout)),
            keepalive_timeout_ms = Milliseconds(KeepaliveTimeout, nameof(KeepaliveTimeout)),
            has_login = Flag(HasLogin),
            login_timeout_ms = Milliseconds(LoginTimeout, nameof(LoginTimeout)),
            reconnect = Flag(Reconnect),
            reconnect_delay_ms = Milliseconds(ReconnectDelay, nameof(ReconnectDelay)),
            reconnect_max_delay_ms = Milliseconds(ReconnectMaxDelay, nameof(ReconnectMaxDelay)),
            reconnect_max_attempts = Size(ReconnectMaxAttempts, nameof(ReconnectMaxAttempts)),
            fallback_urls = scratch.Texts(FallbackUrls),
            kick_command = Command(KickCommand),
            websocket_protocols = scratch.Text(WebSocketProtocols),
            websocket_text = Flag(WebSocketText),
            websocket_deflate = Flag(WebSocketDeflate),
            proxy = scratch.Text(Proxy),
            prepares_retries = Flag(PrepareRetry != null),
            name_count = (nuint)(Names?.Count ?? 0),
            capture_file = scratch.Text(CaptureFile),
            flight_recorder_ms = Milliseconds(FlightRecorder, nameof(FlightRecorder)),
            blanked_commands = scratch.Copy(BlankedCommands),
            blanked_command_count = (nuint)(BlankedCommands?.Length ?? 0),
            blanked_fields = scratch.Texts(BlankedFields),
            varying_commands = scratch.Copy(VaryingCommands),
            varying_command_count = (nuint)(VaryingCommands?.Length ?? 0),
            records_login = Flag(RecordsLogin),
        };
    }

    /// <summary>What a command is called in each direction.</summary>
    public readonly struct CommandName
    {
        private readonly uint command;
        private readonly string? sent, received;

        /// <summary>For a command that has one name.</summary>
        public CommandName(uint command, string name) : this(command, name, name) { }

        /// <summary>Either name may be null.</summary>
        public CommandName(uint command, string? sent, string? received) =>
            (this.command, this.sent, this.received) = (command, sent, received);

        internal static unsafe gw_command_name* ToNative(IReadOnlyList<CommandName>? names, ClientHandle owner)
        {
            var all = new gw_command_name[names?.Count ?? 0];
            for (int i = 0; i < all.Length; i++)
            {
                all[i].command = names![i].command;
                all[i].sent = owner.Keep(names[i].sent);
                all[i].received = owner.Keep(names[i].received);
            }
            return owner.Keep<gw_command_name>(all);
        }
    }

    /// <summary>Whom to trust, and who we are. Each certificate or key is PEM, from a file or from text.</summary>
    public sealed class TlsOptions
    {
        /// <summary>Trust only the certificates in this file.</summary>
        public string? CaFile { get; set; }

        /// <summary>Trust only the certificates in this text.</summary>
        public string? CaPem { get; set; }

        /// <summary>Base64 SHA-256 of public keys, one of which the chain must have.</summary>
        public IReadOnlyList<string>? Pins { get; set; }

        /// <summary>For SNI and the name check. Null: the URL's host.</summary>
        public string? ServerName { get; set; }

        /// <summary>Our own certificate, with its chain.</summary>
        public string? CertificateFile { get; set; }

        /// <summary>The same as text.</summary>
        public string? CertificatePem { get; set; }

        /// <summary>Its private key, not encrypted. Null: it is beside the certificate.</summary>
        public string? KeyFile { get; set; }

        /// <summary>The same as text.</summary>
        public string? KeyPem { get; set; }

        // The caller releases it.
        internal unsafe gw_tls* Create(Scratch scratch)
        {
            var desc = new gw_tls_desc
            {
                ca_file = scratch.Text(CaFile),
                ca_pem = scratch.Text(CaPem),
                pins = scratch.Texts(Pins),
                server_name = scratch.Text(ServerName),
                certificate_file = scratch.Text(CertificateFile),
                certificate_pem = scratch.Text(CertificatePem),
                key_file = scratch.Text(KeyFile),
                key_pem = scratch.Text(KeyPem),
            };
            gw_error error;
            gw_tls* tls = gw_tls_create_sized((nuint)sizeof(gw_tls_desc), &desc, &error);
            return tls != null ? tls : throw Failure(&error);
        }
    }

    /// <summary>For <see cref="Client.SetHeartbeat"/>.</summary>
    public sealed class Heartbeat
    {
        /// <summary>What we send.</summary>
        public uint Command { get; set; }

        /// <summary>Up to 1,024 bytes.</summary>
        public byte[]? Body { get; set; }

        /// <summary>0: 5 s.</summary>
        public TimeSpan Interval { get; set; }

        /// <summary>Of silence from the server, which ends the connection. 0: three intervals.</summary>
        public TimeSpan Timeout { get; set; }

        /// <summary>What the server's heartbeats have. Null: the same command.</summary>
        public uint? ServerCommand { get; set; }

        /// <summary>What their bodies start with. Null: anything; with no command field, our body.</summary>
        public byte[]? ServerBody { get; set; }

        /// <summary>The server sends first, and we send one for each of its own.</summary>
        public bool Answer { get; set; }

        /// <summary>When answering, send its body back.</summary>
        public bool Echo { get; set; }

        /// <summary>Send WebSocket pings in place of packets, with a body of up to 125 bytes.</summary>
        public bool WebSocketPing { get; set; }

        internal unsafe gw_heartbeat_desc ToNative(Scratch scratch) => new()
        {
            command = Command,
            body = scratch.Copy(Body),
            size = (nuint)(Body?.Length ?? 0),
            interval_ms = Milliseconds(Interval, nameof(Interval)),
            timeout_ms = Milliseconds(Timeout, nameof(Timeout)),
            server_command = Units.Command(ServerCommand),
            server_body = scratch.Copy(ServerBody),
            server_size = (nuint)(ServerBody?.Length ?? 0),
            answer = Flag(Answer),
            echo = Flag(Echo),
            websocket_ping = Flag(WebSocketPing),
        };
    }

    /// <summary>For <see cref="Client.SimulateNetwork"/>. Zero means the preset's value, or else no trouble.</summary>
    public sealed class BadNetwork
    {
        /// <summary>wifi, 4g, 3g, 2g, bad-wifi or train.</summary>
        public string? Preset { get; set; }

        /// <summary>Each way.</summary>
        public TimeSpan Delay { get; set; }

        /// <summary>The delay varies by this much, up and down.</summary>
        public TimeSpan Jitter { get; set; }

        /// <summary>From the server.</summary>
        public int DownBytesPerSecond { get; set; }

        /// <summary>To the server.</summary>
        public int UpBytesPerSecond { get; set; }

        /// <summary>Of segments; each loss stalls the stream as a retransmission would.</summary>
        public double LossPercent { get; set; }

        /// <summary>Each connection is reset after a half to one and a half times this.</summary>
        public TimeSpan DisconnectAfter { get; set; }

        /// <summary>The same seed gives the same trouble.</summary>
        public ulong Seed { get; set; }

        internal unsafe gw_network_desc ToNative(Scratch scratch) => new()
        {
            preset = scratch.Text(Preset),
            delay_ms = Milliseconds(Delay, nameof(Delay)),
            jitter_ms = Milliseconds(Jitter, nameof(Jitter)),
            down_bytes_per_second = Size(DownBytesPerSecond, nameof(DownBytesPerSecond)),
            up_bytes_per_second = Size(UpBytesPerSecond, nameof(UpBytesPerSecond)),
            loss_percent = LossPercent,
            disconnect_after_ms = Milliseconds(DisconnectAfter, nameof(DisconnectAfter)),
            seed = Seed,
        };
    }
}
