/** The client. docs/client.md and docs/staying-connected.md teach the usual case, and these comments have the rest.
 *
 *  The game thread is whichever one thread polls the client. Other threads may call only the functions that say so, and
 *  those calls must have returned before the client is destroyed. Handlers run inside gw_client_poll with no lock held,
 *  and may call anything but a poll or a wait. No call blocks on the network.
 *
 *  GW_FOREVER turns a timeout off. A timeout counts only while an answer could be heard, so not while the receive queue
 *  is full, at a barrier or while suspended. None is judged until all that came in time has been read, so a threadless
 *  game that stalls loses nothing. */
#ifndef GAMEWIRE_NET_H
#define GAMEWIRE_NET_H

#include <gamewire/frame.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_client gw_client;
typedef struct gw_loop gw_loop;
typedef struct gw_tls gw_tls;
typedef struct gw_message_type gw_message_type; /**< See message.h. */

/** Stands for command 0 in the settings where 0 means a default. */
#define GW_COMMAND_ZERO (UINT64_C(1) << 32)

typedef enum gw_client_event_type {
    GW_CLIENT_CONNECTED = 1,
    GW_CLIENT_CLOSED,         /**< Ends every attempt once, after its packets, unless the client is destroyed. */
    GW_CLIENT_WRITABLE,       /**< A send gave GW_ERROR_FULL, and the queue is half empty again. */
    GW_CLIENT_UNHANDLED,      /**< The first packet of a command that has no handler and no fallback. */
    GW_CLIENT_RECONNECTING,   /**< Follows a closed event that had `will_reconnect`, and begins the next attempt. */
    GW_CLIENT_REPLAY_DIFFERS, /**< A send or a retry is not as recorded. The replay goes on; it reports up to 100. */
    GW_CLIENT_CAPTURE_FAILED, /**< Once: recording has stopped, as on a full disk. The connection goes on. */
    GW_CLIENT_SEND_FAILED,    /**< A packet did not fit its fields even when deflated. The connection goes on. */
    GW_CLIENT_PREPARE,        /**< With `prepares_retries`: the wait is over; call gw_client_dial when ready. */
    GW_CLIENT_BAD_MESSAGE,    /**< A body did not parse as its type. The connection goes on. */
} gw_client_event_type;

typedef enum gw_close_reason {
    /** The game called close or abort. The status is GW_OK, or GW_ERROR_TIMEOUT if not all was sent in time. */
    GW_CLOSE_LOCAL = 1,
    /** The server closed after a whole frame, with or without TLS's own goodbye. The status is GW_OK, unless a
     *  WebSocket close code says otherwise. */
    GW_CLOSE_BY_SERVER,
    /** The attempt never got as far as GW_CLIENT_CONNECTED. The usual statuses are GW_ERROR_REFUSED,
     *  GW_ERROR_UNREACHABLE, GW_ERROR_TIMEOUT, GW_ERROR_CERTIFICATE, and GW_ERROR_TLS for any other fault of TLS.
     *  GW_ERROR_RESOLVE means that the name has no address, which some systems also say while they are offline.
     *  GW_ERROR_RESOLVE_AGAIN means that the resolver got no answer, so the network may be down. */
    GW_CLOSE_CONNECT_FAILED,
    /** The network or the machine failed, or a packet could not be encoded. The usual statuses are GW_ERROR_RESET,
     *  GW_ERROR_TIMEOUT, GW_ERROR_MEMORY and the error of a hook. */
    GW_CLOSE_LOST,
    /** A frame was wrong (GW_ERROR_CORRUPT), too large (GW_ERROR_TOO_LARGE) or unfinished (GW_ERROR_TRUNCATED). */
    GW_CLOSE_PROTOCOL,
} gw_close_reason;

/** A comment that starts with the names of events says which of them set that field. */
typedef struct gw_client_event {
    gw_client_event_type type;
    gw_error error;         /**< The message always says what happened. The status is GW_OK unless something failed. */
    char address[80];       /**< the server's, such as "[::1]:4000"; "" if the name did not resolve */
    gw_close_reason reason; /**< closed */
    int os_error;           /**< closed: the system's error number, getaddrinfo's for a lookup, or 0 */
    size_t unsent;          /**< closed: packets that were queued and not wholly handed to the system */
    uint32_t command;       /**< unhandled, send failed, bad message, replay differs */
    bool will_reconnect;    /**< closed: unless the handler closes or connects */
    uint32_t attempt;       /**< reconnecting, connected: retries since the last good connection, counting this one */
    uint32_t delay_ms;      /**< reconnecting: until it starts */
    bool tls_resumed;       /**< connected */
    char websocket_protocol[64]; /**< connected: the subprotocol that the server chose, or "" */
    uint16_t websocket_code; /**< closed: the server's close code, or the HTTP status that refused the upgrade, or 0 */
    bool is_hand_over;       /**< closed: the game has already connected to another host or port */
    uint32_t retry_after_ms; /**< closed: how long the server asked us to stay away, or 0 */
} gw_client_event;

/** The packet or event is valid until the handler returns. */
typedef void gw_packet_handler(gw_client *client, const gw_packet *packet, void *user);
typedef void gw_event_handler(gw_client *client, const gw_client_event *event, void *user);

/** Either name may be NULL. */
typedef struct gw_command_name {
    uint32_t command;
    const char *sent, *received;
} gw_command_name;

/** Zero means the default in every field. The descriptor is read only during gw_client_create. Its functions that run
 *  on the I/O thread must not call into the client. */
typedef struct gw_client_desc {
    const char *layout;         /**< A preset or a list of fields. NULL: "gamewire" */
    gw_event_handler *on_event; /**< NULL: events are dropped */
    void *user;                 /**< for on_event */
    gw_layout *custom_layout;   /**< In place of `layout`, for keys and hooks. The client keeps a reference. */
    bool threadless;            /**< Polls and waits do the I/O. false: a thread of the client's own does */
    gw_loop *loop;              /**< Share this loop, and its choice of thread. NULL: a loop of the client's own */
    size_t max_body_bytes;      /**< In each direction, also after inflating. 0: 16 MiB; at most 1 GiB */
    /** Each packet counts with up to 40 bytes of bookkeeping, and any one packet fits an empty queue. 0: 4 MiB */
    size_t send_queue_bytes;
    /** Reading stops while this much is undispatched. A length field reserves nothing: memory follows the bytes that
     *  really come. 0: 4 MiB */
    size_t receive_queue_bytes;
    uint32_t connect_timeout_ms; /**< For the name lookup and everything up to GW_CLIENT_CONNECTED. 0: 10 s */
    uint32_t close_timeout_ms;   /**< How long gw_client_close may take. 0: 3 s */
    gw_allocator allocator;      /**< 0: malloc and free. On a shared loop, buffers come from the loop's. */
    gw_log log;                  /**< Gets each event's message, on the game thread. */

    /** How soon TCP itself gives up on a dead peer. On Linux, a server that reads nothing for this long while the
     *  client has more to send counts as dead too. 0: 30 s */
    uint32_t keepalive_timeout_ms;
    bool has_login; /**< On each connection, packets wait until gw_client_finish_login. */
    /** A login that takes longer ends the connection. Only time in which the game polls or waits counts, and not while
     *  dispatch is paused. 0: 30 s */
    uint32_t login_timeout_ms;
    /** For requests that have an `id`: the one that a packet answers, or 0. It runs on the I/O thread, with `user`. */
    uint64_t (*read_reply_id)(const gw_packet *packet, void *user);

    /** Try again after a failed attempt or a lost connection. A retry starts only once the game has dispatched the
     *  closed event, and looks the name up anew. The count of retries starts again after a connection that finished its
     *  login or, with no login step, lasted 5 s. The wait starts again only after one that lasted 5 s. A server that
     *  answers with Retry-After, in seconds or as a date, is left alone for that long, up to ten minutes.
     *
     *  Retrying stops after the game's own close, abort or half-close, also from the closed handler; a kick; a
     *  certificate that either side refuses; WebSocket close code 1008; HTTP 401 or 403; a redirect that cannot be
     *  followed; and a proxy that refuses the login. The closed handler may still change the headers or the URL and
     *  connect again. */
    bool reconnect;
    uint32_t reconnect_delay_ms;      /**< The first wait, which doubles; jitter takes off up to half. 0: 500 */
    uint32_t reconnect_max_delay_ms;  /**< 0: 30 s */
    uint32_t reconnect_max_attempts;  /**< Retries in a row. 0: no limit */
    const char *const *fallback_urls; /**< For the first address; see gw_client_set_fallbacks. */
    uint64_t kick_command;            /**< A connection on which this came is not tried again. 0: none */

    /** The client keeps its own reference. NULL means the system's trust store, which takes tens of milliseconds to
     *  read. The I/O thread reads it once, for the first secure attempt, while the loop's other clients and
     *  gw_client_destroy wait. A threadless client reads it inside gw_client_connect. To choose the moment, pass what
     *  gw_tls_create(NULL, error) gave. */
    gw_tls *tls;
    const char *websocket_protocols; /**< Subprotocols to offer, such as "v2, v1". Copied. */
    bool websocket_text;             /**< Send text messages, whose frames must then be UTF-8. false: binary */

    /** Record every connection there, up to 1 GiB. The first connect creates the file, and an older one becomes
     *  FILE.prev; a replay leaves both alone. A packet is held back from the game until it is written, for at most 20
     *  ms. A threadless client holds nothing back, so a crash can lose its last 20 ms. What waits for the disk comes
     *  from malloc, and the capture fails once that is 64 MiB. NULL: none */
    const char *capture_file;
    /** Keep this much of the latest traffic, up to 32 MiB, for gw_client_save_capture. The connection's first second or
     *  its login step is kept too, up to 256 KiB. A packet over 24 MiB leaves a gap. 0: none */
    uint32_t flight_recorder_ms;
    /** Their bodies and checksums are recorded as zeros, in both directions; the command, the request and the size
     *  stay. Bytes that were never decoded are recorded only if nothing is blanked and no cipher or stream hook is on.
     *  Their error replays either way. Copied. */
    const uint32_t *blanked_commands;
    size_t blanked_command_count;

    /** Offer permessage-deflate, which a browser decides by itself. Any window size is accepted, with or without
     *  context takeover. Messages under 32 bytes go as they are, and the statistics count uncompressed bytes. */
    bool websocket_deflate;
    /** socks5://[USER:PASSWORD@]HOST:PORT, or the same with http://. Percent-encode an '@' or a ':' in the login. The
     *  proxy looks the server's name up. If it refuses, the attempt fails with its address and its reason, and never
     *  with the password. Copied. NULL: none */
    const char *proxy;
    /** Whether a packet may be a reply, where the server makes requests too. It runs on the I/O thread, with `user`.
     *  NULL: any may */
    bool (*is_reply)(const gw_packet *packet, void *user);
    /** Each retry gives GW_CLIENT_PREPARE and waits for gw_client_dial, so that the game can change the URL, the
     *  headers or the fallbacks. HTTP 401 is then retried, since the next token may be good. */
    bool prepares_retries;

    /** Header fields that are recorded as zeros, ended by NULL. One that shapes or routes the frame is refused, and a
     *  name that the first layout lacks is logged. Copied. */
    const char *const *blanked_fields;
    /** Whether a packet's body is recorded as zeros. It runs on the I/O thread, with `user`. NULL: no others are */
    bool (*is_blanked)(const gw_packet *packet, bool is_sent, void *user);
    const uint32_t *varying_commands; /**< A replay lets their bodies and fields differ, as with a nonce. Copied. */
    size_t varying_command_count;
    bool records_login; /**< Record the bodies that the login step sends. false: they are blanked */

    const gw_command_name *names; /**< For the client's own messages. They must outlive the client. */
    size_t name_count;
    size_t max_message_bytes; /**< What one parsed message may take. 0: 64 MiB */
} gw_client_desc;

/** gw_client_create(const gw_client_desc *desc, gw_error *error) returns NULL on failure. The caller ends the client
 *  with gw_client_destroy. */
#define gw_client_create(...) gw_client_create_sized(sizeof(gw_client_desc), __VA_ARGS__)
GW_API gw_client *gw_client_create_sized(size_t desc_size, const gw_client_desc *desc, gw_error *error);
/** Sends what it can within 50 ms, and returns how many packets it could not. No handler runs after it, and no other
 *  thread may be using the client. Takes NULL. */
GW_API size_t gw_client_destroy(gw_client *client);

/* ---- Connecting and closing ---- */

/** Starts an attempt, to a tcp://, tls://, ws://, wss:// or replay:// URL, or to "host:port". The URL is copied. An
 *  error means that nothing was started, and no closed event will follow. After a close or an abort it may be called at
 *  once; the attempt then starts when the old closed event is dispatched, and sends fail until then.
 *
 *  The system's resolver looks the name up on another thread. Up to 32 of its addresses are tried 250 ms apart, with
 *  IPv6 and IPv4 in turn, and the first to answer wins. Sockets are close-on-exec, with Nagle off.
 *
 *  White space around a URL and a #fragment are dropped. Spaces and letters outside ASCII in its path or query are
 *  percent-encoded. In its user name and password, write '/', '?', '#' and '%' as %2F, %3F, %23 and %25. Give a host
 *  name outside ASCII in its xn-- form.
 *
 *  A WebSocket follows up to five redirects, all within `connect_timeout_ms`. A Location may be relative, and http://
 *  and https:// stand for ws:// and wss://. Another scheme, host or port gets none of the game's headers, the URL's
 *  password, the client certificate or `server_name`, while the CA, the pins and the subprotocols still apply. A
 *  redirect that cannot be followed, such as one from TLS to plain, fails with GW_ERROR_REJECTED.
 *
 *  With `reconnect`, the game's own connects back off too. The first of these cases that fits applies.
 *  - A connect to another host or port, from a connection that opened, is a hand-over. It skips the wait and resets
 *    nothing. It does wait if it goes back to a server that the client has just left.
 *  - A connect to the same server, after closing a connection that lasted 5 s, starts at once.
 *  - A connect from the closed handler, or straight after a close, takes the retry's place: it waits, counts and gives
 *    GW_CLIENT_RECONNECTING. Once `reconnect_max_attempts` are used up, the closed handler gets GW_ERROR_STATE for the
 *    last address and its fallbacks. Another address starts a new count, and the waits go on growing.
 *  - A later connect, as from a "Retry" button, starts a new count. For the same server, it first waits for what is
 *    left of the wait. */
GW_API gw_status gw_client_connect(gw_client *client, const char *url, gw_error *error);
/** Sets other URLs that retries try in turn with the address of the open connection, or else with that of the next
 *  attempt. They stay with that address, so a connect to another host or port goes without them. If the address is
 *  encrypted, they must be too. NULL ends the list, which is copied. */
GW_API gw_status gw_client_set_fallbacks(gw_client *client, const char *const *urls, gw_error *error);
/** Answers GW_CLIENT_PREPARE, in its handler or in any later frame. The retry dials `url`, or with NULL the address
 *  that was due. A URL with the host and port of the address or of a fallback takes that one's turn. If
 *  `connect_timeout_ms` passes first, the attempt fails and this gives GW_ERROR_STATE. */
GW_API gw_status gw_client_dial(gw_client *client, const char *url, gw_error *error);
/** The other answer: the attempt fails with this cause, which may be NULL, and the back-off goes on. */
GW_API gw_status gw_client_skip_retry(gw_client *client, const char *cause);
/** Sends what is queued, half-closes and reads to the end. After it only the handlers of requests run, and then the
 *  closed event. If bytes are still in the system's buffer at `close_timeout_ms`, that event has GW_ERROR_TIMEOUT and
 *  an `unsent` of at least 1. */
GW_API void gw_client_close(gw_client *client);
/** Like close, but drops what is queued and resets the connection. */
GW_API void gw_client_abort(gw_client *client);
/** Sends what is queued and then tells the server that no more will come. Its packets are dispatched until it closes.
 *  Many proxies end the tunnel at a half-close, and most WebSocket servers answer nothing after the close frame that
 *  this sends, so wait for replies first. Any thread may call this. */
GW_API void gw_client_half_close(gw_client *client);
/** Whether the last of the connected and closed events to be dispatched was the connected one. */
GW_API bool gw_client_is_connected(const gw_client *client);

/** A name lookup and a write to a capture file cannot be interrupted, so gw_client_destroy leaves them running. This
 *  waits for them, as a plug-in must before it unloads, and returns whether all have ended. A program that exits waits
 *  up to 2 s for such a write by itself, except on Windows, where it calls this. Any thread may call this. */
GW_API bool gw_net_wait_for_lookups(uint32_t timeout_ms);

/* ---- Sending. Any thread may call these. They never block, never call back, and keep each thread's order. ---- */

/** Queues one packet, also while connecting. The body is copied. On an error nothing is queued. GW_ERROR_FULL means
 *  that the queue is at its limit, and GW_CLIENT_WRITABLE will follow. GW_ERROR_NOT_CONNECTED means that there is no
 *  attempt, or that it is closing or lost. GW_ERROR_TOO_LARGE means that the command or the body does not fit; a body
 *  that will be deflated is judged later, by GW_CLIENT_SEND_FAILED.
 *
 *  It goes out at once, except in a bulk upload: while the game sends 8 KiB a millisecond and the server is silent,
 *  packets are gathered for about a millisecond. A request never waits for that.
 *
 *  A packet counts as sent once the system has all its bytes, which does not prove that the server read it. */
GW_API gw_status gw_client_send(gw_client *client, uint32_t command, const void *body, size_t size);
GW_API gw_status gw_client_send_packet_sized(size_t packet_size, gw_client *client, const gw_outgoing *packet,
                                             gw_error *error);
/** The same, with values for the layout's other fields, and with a message on failure. */
static inline gw_status gw_client_send_packet(gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    return gw_client_send_packet_sized(sizeof(gw_outgoing), client, packet, error);
}
/** An empty pooled body to write into. End it with gw_client_send_writer or gw_writer_release, and
 *  do not write to it once the client is destroyed. */
GW_API gw_writer gw_client_writer(gw_client *client);
/** Sends the body, or gives the writer's error if a write failed. It always releases the writer. To keep the body, as
 *  for another try after GW_ERROR_FULL, give its `data` and `size` to gw_client_send instead. */
GW_API gw_status gw_client_send_writer(gw_client *client, uint32_t command, gw_writer *writer);
/** Sets one of the game's own fields for every packet sent after this, on later connections too. Setting it again
 *  before the next packet takes no more room in the queue. */
GW_API gw_status gw_client_set_field(gw_client *client, const gw_field *field, gw_error *error);

GW_API gw_status gw_client_send_latest_sized(size_t packet_size, gw_client *client, uint64_t key,
                                             const gw_outgoing *packet, gw_error *error);
/** Like gw_client_send_packet, but an unsent packet with the same `key` is dropped, and this one takes its place in the
 *  queue. Other sends are never replaced. From its first use the client keeps the system's send buffer short, so that
 *  stale packets wait where they can still be replaced. */
static inline gw_status gw_client_send_latest(gw_client *client, uint64_t key, const gw_outgoing *packet,
                                              gw_error *error)
{
    return gw_client_send_latest_sized(sizeof(gw_outgoing), client, key, packet, error);
}
GW_API gw_status gw_client_send_login_sized(size_t packet_size, gw_client *client, const gw_outgoing *packet,
                                            gw_error *error);
/** Like gw_client_send_packet, but during the login step it goes ahead of the packets that wait for the login. */
static inline gw_status gw_client_send_login(gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    return gw_client_send_login_sized(sizeof(gw_outgoing), client, packet, error);
}

/* ---- The end of the login step, for the game thread ---- */

/** Ends the login step of the connection whose connected event was the last. */
GW_API void gw_client_finish_login(gw_client *client);
/** The same, when the server has taken up the old session: requests with `resend` go again, ahead of other packets. */
GW_API gw_status gw_client_finish_resumed_login(gw_client *client);

/* ---- Requests. Any thread may call these. ---- */

typedef struct gw_reply {
    /** GW_OK, or why there is no reply: GW_ERROR_TIMEOUT; GW_ERROR_CANCELLED, also if it was superseded;
     *  GW_ERROR_NOT_CONNECTED if the connection ended; GW_ERROR_FULL if every value of a narrow `request` field still
     *  waits for its reply; or GW_ERROR_TOO_LARGE if the body did not fit even when deflated. */
    gw_status status;
    const gw_packet *packet; /**< NULL if no reply came */
    bool was_sent;   /**< On failure, false: the server never saw it and never will. true: the outcome is unknown. */
    uint64_t handle; /**< as gw_client_request gave it */
    uint64_t sent_ns, arrived_ns; /**< on gw_clock_ns, taken by the I/O side */
    const char *message;          /**< Names the cause of a failure, such as what ended the connection. */
    /** With a `reply_type`, the parsed reply. If the packet has another command or does not parse, this is NULL, the
     *  status is GW_ERROR_REJECTED or says why it did not, and `packet` is still set. */
    const void *value;
} gw_reply;

/** The reply, with its packet and message, is valid until the handler returns. */
typedef void gw_reply_handler(gw_client *client, const gw_reply *reply, void *user);

/** The reply is recognised by the first of these that applies: `id`, `reply_command`, the layout's `request` field, or
 *  the request's own command. Request numbers go on across connections, since some servers keep their replies.
 *
 *  A reply that comes up to 60 s after its request's timeout never completes another request. It goes to its command's
 *  ordinary handler, as does the reply to a cancelled request. For a request with no timeout, the 60 s count from its
 *  cancellation.
 *
 *  Only their order tells two replies with one command or id apart. So while one request waits for a command or an id,
 *  another for the same gives GW_ERROR_EXISTS, unless both are `pipelined`. While one that failed is still owed its
 *  reply, the next waits unsent, unless it is `pipelined` or `may_be_skipped`, and other packets pass it. It goes out
 *  when the late reply comes or the 60 s are over. If its own timeout comes first, it fails as never sent. */
typedef struct gw_request_desc {
    uint32_t command;
    const void *body;
    size_t size;
    /** Runs exactly once, in a poll, in order with other packets and before the closed event, unless the client is
     *  destroyed first. A reply that arrived in time wins however late it is dispatched, even after gw_client_close. */
    gw_reply_handler *on_reply;
    void *user;
    uint32_t timeout_ms;    /**< 0: 10 s */
    uint64_t reply_command; /**< The next packet of this command is the reply. */
    uint64_t id;            /**< What the client's read_reply_id gives for the reply; best new each time. */
    uint64_t kind;          /**< For the next two, and for gw_client_is_waiting. 0: the command */
    bool exclusive;         /**< GW_ERROR_EXISTS while another of its kind waits. */
    bool supersedes;        /**< Cancels those of its kind that wait. */
    bool login;             /**< Send it as gw_client_send_login does. */
    /** The server answers every such request, in order, so several may wait. If it skips one after all, each gets the
     *  reply to the next. */
    bool pipelined;
    bool may_be_skipped; /**< A reply that has not come by the timeout never will, so do not wait for a late one. */
    const gw_field *fields;
    size_t field_count;
    /** The request outlasts a lost connection that will be retried, and so may complete after that connection's closed
     *  event. If the next login is finished as resumed, it goes again with the same number or id, and the server must
     *  answer it without doing it twice. It fails instead after gw_client_finish_login, once no retry follows, or at
     *  its timeout, which runs on while there is no connection. Needs `has_login` and `reconnect`. */
    bool resend;
    const gw_message_type *type; /**< With `value`, in place of `command`, `body` and `size`. */
    const void *value;
    /** The reply is parsed as this. Where neither an id nor a number pairs it, it is the next packet of this type. */
    const gw_message_type *reply_type;
} gw_request_desc;

/** gw_client_request(client, const gw_request_desc *desc, uint64_t *handle, gw_error *error) copies the body and the
 *  fields. It fails as a send does, or with GW_ERROR_EXISTS, and then `on_reply` never runs. `handle`, which may be
 *  NULL, is for cancelling. */
#define gw_client_request(...) gw_client_request_sized(sizeof(gw_request_desc), __VA_ARGS__)
GW_API gw_status gw_client_request_sized(size_t desc_size, gw_client *client, const gw_request_desc *desc,
                                         uint64_t *handle, gw_error *error);
/** Its handler then gets GW_ERROR_CANCELLED. GW_ERROR_STALE if its outcome is settled already. */
GW_API gw_status gw_client_cancel(gw_client *client, uint64_t handle);
#define GW_ANY_KIND UINT64_MAX
/** Whether a request of this kind is neither cancelled nor has had its handler run. */
GW_API bool gw_client_is_waiting(gw_client *client, uint64_t kind);

/* ---- Staying connected ---- */

typedef struct gw_heartbeat_desc {
    uint32_t command; /**< What we send. */
    const void *body; /**< Copied; up to 1,024 bytes */
    size_t size;
    /** The first goes one interval after connecting, and none before the first packet of a login step. 0: 5 s.
     *  GW_FOREVER: only listen */
    uint32_t interval_ms;
    /** This much silence ends the connection with GW_ERROR_TIMEOUT. Any byte from the server counts. During the login
     *  step, only that step's own timeout runs. 0: three intervals */
    uint32_t timeout_ms;
    uint64_t server_command; /**< What the server's heartbeats have. 0: the same command */
    const void *server_body; /**< What their bodies start with. Copied. NULL: anything; with no command field, `body` */
    size_t server_size;
    bool answer; /**< The server sends first, and we send one for each of its own. */
    bool echo;   /**< Answer, and with the server's own body in place of `body`. */
    /** Send WebSocket pings in place of packets, with a `body` of up to 125 bytes. They go out also during a login, at
     *  a barrier and while heartbeats are held. Other transports and the browser give GW_ERROR_UNSUPPORTED, here or
     *  from gw_client_connect. */
    bool websocket_ping;
} gw_heartbeat_desc;

/** gw_client_set_heartbeat(client, const gw_heartbeat_desc *desc, gw_error *error) holds from now on, for later
 *  connections too. NULL stops heartbeats. The server's heartbeats are still dispatched, but need no handler.
 *
 *  A heartbeat overtakes queued packets, and has room even in a full queue. One under the wrong key would end the
 *  connection, so it waits whenever the key may have changed: while decoding waits at a barrier, until a new layout has
 *  taken effect and, if a barrier is set, from the first login packet until a barrier is released or the login ends. */
#define gw_client_set_heartbeat(...) gw_client_set_heartbeat_sized(sizeof(gw_heartbeat_desc), __VA_ARGS__)
GW_API gw_status gw_client_set_heartbeat_sized(size_t desc_size, gw_client *client, const gw_heartbeat_desc *desc,
                                               gw_error *error);

/** While it holds, and at most until the connection ends, no heartbeat goes out. It is for a change of key that the
 *  game starts itself. WebSocket's own pings and pongs still go. */
GW_API void gw_client_hold_heartbeats(gw_client *client, bool holds);

/** The app goes to the background. Every timeout stops counting, that of a close too, and no retry starts. Any thread
 *  may call this and the next two. */
GW_API void gw_client_suspend(gw_client *client);
/** The app is back. An attempt that waits starts now, and an open connection is probed with a heartbeat and with
 *  TCP. */
GW_API void gw_client_resume(gw_client *client);
/** Probes or starts as resume does, and an attempt that is still connecting dials again. */
GW_API void gw_client_network_changed(gw_client *client);

/** An estimate of the server's clock, from the quickest of the last eight timed replies. It takes up a correction by
 *  running a tenth fast or slow, so it does not turn back. It jumps only when a reply disagrees with it by more than
 * both round trips, as after the device has slept. Start it zeroed, and use it from one thread at a time. The fields
 * are private. */
typedef struct gw_server_clock {
    size_t count;
    int64_t offsets_us[8];
    uint32_t round_trips_us[8];
    int64_t slew_from_us;
    uint64_t slew_began_us;
    uint64_t reserved[8];
} gw_server_clock;

/** Adds the time that a successful reply carried. */
GW_API void gw_server_clock_add(gw_server_clock *clock, const gw_reply *reply, uint64_t server_ms);
/** The server's time when gw_clock_ns is `now_ns`, or 0 before the first reply. */
GW_API uint64_t gw_server_clock_ms(const gw_server_clock *clock, uint64_t now_ns);

/* ---- TLS and WebSocket, which need a build with OpenSSL ---- */

/** Each certificate or key is PEM, from a file or from NUL-terminated text. */
typedef struct gw_tls_desc {
    const char *ca_file, *ca_pem; /**< Trust only these. Both NULL: the system's trust store */
    /** Up to 16 public keys, one of which the verified chain must have. Each is a base64 SHA-256, with or without
     *  "sha256/" before it. NULL ends the list. */
    const char *const *pins;
    const char *server_name;                        /**< For SNI and the name check. NULL: the URL's host */
    const char *certificate_file, *certificate_pem; /**< Our own, with its chain. */
    const char *key_file, *key_pem; /**< Its private key, not encrypted. Both NULL: it is beside the certificate */
    gw_allocator allocator;         /**< 0: malloc and free. OpenSSL uses its own. */
} gw_tls_desc;

/** gw_tls_create(const gw_tls_desc *desc, gw_error *error) reads the files now, and returns NULL on failure. Any number
 *  of clients and threads can share the result. */
#define gw_tls_create(...) gw_tls_create_sized(sizeof(gw_tls_desc), __VA_ARGS__)
GW_API gw_tls *gw_tls_create_sized(size_t desc_size, const gw_tls_desc *desc, gw_error *error);
/** Clients keep their own references, so the caller may release it at once. Any thread may call this. Takes NULL. */
GW_API void gw_tls_release(gw_tls *tls);

/** Replaces the extra header lines of later WebSocket handshakes, such as "Authorization: Bearer x". NULL ends the
 *  list, which is copied. A User-Agent, Host or Authorization line takes the place of the client's, whose agent is
 *  gamewire/VERSION. Host does not change the name that TLS checks; `server_name` does. A header, URL or subprotocol
 *  that could add a line to the handshake is refused. */
GW_API gw_status gw_client_set_headers(gw_client *client, const char *const *lines, gw_error *error);
/** gw_client_close, with another WebSocket close code than 1000 and a reason of up to 123 bytes, which may be NULL. */
GW_API gw_status gw_client_close_with(gw_client *client, uint16_t code, const char *reason);

/* ---- Debugging ----
 *
 * Connecting to replay://FILE reads the whole file, of up to 1 GiB, in that call. No decoding hook runs, and sends
 * still go through the game's layout. Each later attempt, to any address, plays the next recorded connection with its
 * count, its wait and its hand-over. No retry follows the last one; further attempts fail, from the second on after
 * `reconnect_delay_ms`.
 *
 * GW_CLIENT_REPLAY_DIFFERS reports a send that is missing, extra or different, a close that comes before a recorded
 * send, and another answer to GW_CLIENT_PREPARE. Heartbeats, counters, times and what was blanked are not compared. A
 * close that the game does not repeat is played 2 s late. After a gap in a flight recording, the connection plays by
 * the clock. */

/** Writes what the flight recorder holds as a capture. Any thread may call this. It waits for the disk, takes a lock,
 *  and needs as much memory again as the recorder holds, so it is not for signal handlers. */
GW_API gw_status gw_client_save_capture(gw_client *client, const char *path, gw_error *error);
/** In "replay://FILE?step", plays the next thing that the game would notice. */
GW_API void gw_client_step_replay(gw_client *client);

/** With a preset, 0 means the preset's value. Without, it means none of that trouble. */
typedef struct gw_network_desc {
    const char *preset; /**< wifi, 4g, 3g, 2g, bad-wifi or train */
    uint32_t delay_ms;  /**< each way */
    uint32_t jitter_ms; /**< The delay varies by this much, up and down. Bytes keep their order. */
    uint32_t down_bytes_per_second, up_bytes_per_second;
    double loss_percent;          /**< of segments; each loss stalls the stream for 200 ms and a round trip */
    uint32_t disconnect_after_ms; /**< Each connection is reset after a half to one and a half times this. */
    uint64_t seed;                /**< The same one brings the same luck at the same places in the stream. */
} gw_network_desc;

/** gw_client_set_network(client, const gw_network_desc *desc, gw_error *error) simulates a bad network from now on,
 * also under an open connection. NULL makes it good again. */
#define gw_client_set_network(...) gw_client_set_network_sized(sizeof(gw_network_desc), __VA_ARGS__)
GW_API gw_status gw_client_set_network_sized(size_t desc_size, gw_client *client, const gw_network_desc *desc,
                                             gw_error *error);

/** Resets an open connection, which then ends as a lost one does and is retried. A replay ignores it. */
GW_API void gw_client_simulate_disconnect(gw_client *client);

/* ---- Dispatch ---- */

/** Sets the handler for a command, which may be any 32-bit number. `user` is borrowed. GW_ERROR_EXISTS if the command
 *  has a handler already. */
GW_API gw_status gw_client_on(gw_client *client, uint32_t command, gw_packet_handler *handler, void *user);
/** GW_ERROR_NOT_FOUND if it has none. */
GW_API gw_status gw_client_off(gw_client *client, uint32_t command);
/** Sets the handler for commands that have none. NULL removes it. */
GW_API void gw_client_on_fallback(gw_client *client, gw_packet_handler *handler, void *user);

typedef enum gw_poll_result {
    GW_POLL_NESTED = -1, /**< An error: it was called inside a handler, and did nothing. */
    GW_POLL_DONE,        /**< Nothing is waiting, or only paused packets. */
    GW_POLL_MORE,        /**< Another poll would dispatch more. */
    GW_POLL_DESTROYED,   /**< A handler destroyed the client. Do not use it again. */
} gw_poll_result;

#define GW_POLL_ALL GW_FOREVER

/** Runs handlers for what had arrived when it began: at least one, and no more once `budget_us` is spent. With an I/O
 *  thread, an idle poll makes no system call. */
GW_API gw_poll_result gw_client_poll(gw_client *client, uint32_t budget_us);
/** Sleeps until a poll has something to dispatch or the time is up, and returns whether it has. */
GW_API bool gw_client_wait(gw_client *client, uint32_t timeout_ms);
/** Without an I/O thread, writes what is queued now instead of at the next poll. With one, does nothing. */
GW_API void gw_client_flush(gw_client *client);
/** For a handler: whether the poll's budget has time left. It costs less than reading the clock. */
GW_API bool gw_client_has_time(gw_client *client);
/** For a handler, as when the scene changes: the poll returns after it, as if the budget were spent. The next poll goes
 *  on as usual. */
GW_API void gw_client_end_poll(gw_client *client);
/** Holds packets back from the next one on, with the replies and the closed event behind them. Nothing is lost. The
 *  pause lasts until gw_client_resume_dispatch, across connections too. */
GW_API void gw_client_pause_dispatch(gw_client *client);
GW_API void gw_client_resume_dispatch(gw_client *client);

/** Copies a handler's packet into a pooled one, or gives NULL without memory. The copy may go to another thread and may
 *  outlive the client. End it with gw_packet_release. */
GW_API const gw_packet *gw_client_retain(gw_client *client, const gw_packet *packet);
/** Ends a retained packet. Any thread may call this. Takes NULL. */
GW_API void gw_packet_release(const gw_packet *retained);

/* ---- Batches, for bindings, where a callback from C is slow ---- */

/** A call that a poll would make. */
typedef struct gw_delivery {
    gw_packet packet;
    gw_packet_handler *handler;
    void *user;
} gw_delivery;

typedef struct gw_batch {
    const gw_delivery *deliveries;
    size_t count;    /**< Drops to 0 at a pause, a close, a destroy or a change of handlers, so read it anew. */
    size_t taken;    /**< Starts at 0. Add 1 for each delivery that you make; the rest come again. */
    bool has_budget; /**< If not, gw_client_has_time need not be asked. */
} gw_batch;

/** Makes the deliveries in order, while `taken` is below `count` and gw_client_has_time. If it takes none, the first
 *  goes to its own handler. */
typedef void gw_batch_handler(gw_client *client, gw_batch *batch, void *user);

/** From now on, runs of up to 64 packets that have handlers go to `handler` in one call. NULL ends this. A batch ends
 *  at a reply, an event, an unhandled command or a barrier, whose packet still goes to its own handler. While `handler`
 *  runs, the counts by command include the whole batch. */
GW_API void gw_client_on_batch(gw_client *client, gw_batch_handler *handler, void *user);

/* ---- Changing the layout between two frames ---- */

/** Decoding waits after each packet of this command until its handler has returned. A handler that needs longer can
 *  pause dispatch, and the barrier then holds until the game resumes. Up to 16 commands can be barriers. */
GW_API gw_status gw_client_set_barrier(gw_client *client, uint32_t command, bool is_barrier);
/** For the rest of this connection, packets sent after this and frames not yet decoded use `layout`. The client keeps
 *  its own reference. Call it from a barrier's handler, in a pause that such a handler began, or while the server waits
 *  for us, which the client cannot check. In the handler of any other packet or reply, or in any other pause, it gives
 *  GW_ERROR_STATE. It gives GW_ERROR_FULL after 1,000 changes in a row that have not gone out. */
GW_API gw_status gw_client_set_layout(gw_client *client, gw_layout *layout, gw_error *error);

/* ---- Statistics, over the client's life ---- */

typedef struct gw_client_stats {
    uint64_t bytes_sent, bytes_received;     /**< whole frames, as on the wire */
    uint64_t packets_sent, packets_received; /**< handed to the system; decoded */
    uint64_t packets_unhandled;
    size_t send_queue_bytes, send_queue_packets;
    size_t receive_queue_bytes, receive_queue_packets;
    /** Smoothed over the heartbeats that we sent first on this connection, as TCP smooths them; 0 before the first.
     *  They are taken when the answer arrives, which a threadless client sees only when it polls. */
    uint32_t round_trip_us, jitter_us;
    gw_pool_stats blocks, in_packets, out_packets; /**< the loop's pools */
} gw_client_stats;

typedef struct gw_command_stats {
    uint64_t packets_sent, bytes_sent;         /**< queued; bodies only */
    uint64_t packets_received, bytes_received; /**< dispatched; bodies only */
} gw_command_stats;

GW_API void gw_client_get_stats_sized(size_t stats_size, gw_client *client, gw_client_stats *stats);
static inline gw_client_stats gw_client_get_stats(gw_client *client)
{
    gw_client_stats stats;
    gw_client_get_stats_sized(sizeof stats, client, &stats);
    return stats;
}
GW_API void gw_client_get_command_stats_sized(size_t stats_size, gw_client *client, uint32_t command,
                                              gw_command_stats *stats);
/** Gives zeros for a command that was never seen. The client counts up to 65,536 commands. */
static inline gw_command_stats gw_client_get_command_stats(gw_client *client, uint32_t command)
{
    gw_command_stats stats;
    gw_client_get_command_stats_sized(sizeof stats, client, command, &stats);
    return stats;
}
/** Writes up to `capacity` of the commands sent or received so far, in no order, and returns how many there are. */
GW_API size_t gw_client_list_commands(gw_client *client, uint32_t *commands, size_t capacity);

/* ---- A loop that many clients share ---- */

typedef struct gw_loop_desc {
    bool threadless;        /**< One thread then polls all its clients, and that does the I/O. */
    gw_allocator allocator; /**< 0: malloc and free */
} gw_loop_desc;

/** gw_loop_create(const gw_loop_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_loop_create(...) gw_loop_create_sized(sizeof(gw_loop_desc), __VA_ARGS__)
GW_API gw_loop *gw_loop_create_sized(size_t desc_size, const gw_loop_desc *desc, gw_error *error);
/** The loop lives on until its last client is destroyed. Takes NULL. */
GW_API void gw_loop_destroy(gw_loop *loop);
/** Polls each client that has something, at no cost for the others. The caller is then the game thread of them all. */
GW_API gw_poll_result gw_loop_poll(gw_loop *loop, uint32_t budget_us);
/** Sleeps until one of its clients has something to dispatch or the time is up, and returns whether one has. */
GW_API bool gw_loop_wait(gw_loop *loop, uint32_t timeout_ms);

/* ---- Where platforms differ ----
 *
 * On Windows, `os_error` is Winsock's number, and `unsent` counts only what gamewire still held. On macOS and iOS, a
 * close that times out also counts what was sent and not acknowledged. On all three, gw_client_send_latest limits the
 * socket's send buffer to 16 KiB, which includes the bytes in flight.
 *
 * In a browser:
 * - `os_error` is 0, `tls_resumed` is false, and `address` is the URL's host and port. A server that breaks the
 *   WebSocket protocol looks like a reset.
 * - `keepalive_timeout_ms` has no effect. gw_client_set_headers and gw_tls_create give GW_ERROR_UNSUPPORTED. If the
 *   game offers subprotocols, the server must choose one.
 * - The browser is given messages while it holds under 256 KiB, and the rest wait in the send queue. A message over
 *   `max_body_bytes` is refused only once the browser has all of it.
 * - A close code other than 1000 and 3000 to 4999 goes out as 1000, with its reason. After an abort the browser sends
 *   what it holds, and a close frame with no code. A destroy gives it the whole send queue of an open connection, which
 *   it sends while the page lives.
 * - After a long frame, each timeout waits at least 40 ms and three turns of the event loop for what arrived
 *   meanwhile. */

#ifdef __cplusplus
}
#endif
#endif
