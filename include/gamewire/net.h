/** The client. "The game thread" is whichever one thread polls it; only functions that say so may be called from
 *  others. Handlers run inside gw_client_poll, with no lock held, and may call anything but a poll or a wait. */
#ifndef GAMEWIRE_NET_H
#define GAMEWIRE_NET_H

#include <gamewire/frame.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_client gw_client;
typedef struct gw_loop gw_loop;

typedef enum gw_client_event_type {
    GW_CLIENT_CONNECTED = 1,
    GW_CLIENT_CLOSED,    /**< Ends every attempt, exactly once, after its packets. */
    GW_CLIENT_WRITABLE,  /**< A send gave GW_ERROR_FULL, and now there is room. */
    GW_CLIENT_UNHANDLED, /**< The first packet of a command that has no handler and no fallback. */
} gw_client_event_type;

typedef enum gw_close_reason {
    GW_CLOSE_LOCAL = 1,      /**< The game called close or abort. */
    GW_CLOSE_BY_SERVER,      /**< The server closed, after a whole frame. */
    GW_CLOSE_CONNECT_FAILED, /**< The attempt never got as far as GW_CLIENT_CONNECTED. */
    GW_CLOSE_LOST,           /**< A reset, a timeout or another fault of the network or the machine. */
    GW_CLOSE_PROTOCOL,       /**< A frame was wrong, too large or unfinished. */
} gw_close_reason;

typedef struct gw_client_event {
    gw_client_event_type type;
    gw_error error;         /**< The message always says what happened. The status is GW_OK unless something failed. */
    char address[80];       /**< the server's, such as "[::1]:4000"; "" if the name did not resolve */
    gw_close_reason reason; /**< closed */
    int os_error;           /**< closed: the system's error number, or 0 */
    size_t unsent;          /**< closed: packets that were queued and not wholly handed to the system */
    uint32_t command;       /**< unhandled */
} gw_client_event;

/** The packet or event is valid until the handler returns. */
typedef void gw_packet_handler(gw_client *client, const gw_packet *packet, void *user);
typedef void gw_event_handler(gw_client *client, const gw_client_event *event, void *user);

typedef struct gw_client_desc {
    const char *layout;          /**< A preset or a list of fields. NULL: "gamewire" */
    gw_event_handler *on_event;  /**< NULL: events are dropped */
    void *user;                  /**< for on_event */
    gw_layout *custom_layout;    /**< In place of `layout`, for a key, a transform, a splitter or a checksum. */
    bool threadless;             /**< Polls and waits do the I/O. false: a thread of the client's own does */
    gw_loop *loop;               /**< Share this loop, and its choice of thread. NULL: a loop of the client's own */
    size_t max_body_bytes;       /**< In each direction, also after inflating. 0: 16 MiB; at most 1 GiB */
    size_t send_queue_bytes;     /**< 0: 4 MiB. Any one packet fits an empty queue. */
    size_t receive_queue_bytes;  /**< 0: 4 MiB. Reading stops while this much is undispatched. */
    uint32_t connect_timeout_ms; /**< For the name lookup and everything up to GW_CLIENT_CONNECTED. 0: 10 s */
    uint32_t close_timeout_ms;   /**< How long gw_client_close may take. 0: 3 s */
    gw_allocator allocator;      /**< 0: malloc and free. On a shared loop, buffers come from the loop's. */
    gw_log log;                  /**< Gets each event's message, on the game thread. */
} gw_client_desc;

/** gw_client_create(const gw_client_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_client_create(...) gw_client_create_sized(sizeof(gw_client_desc), __VA_ARGS__)
GW_API gw_client *gw_client_create_sized(size_t desc_size, const gw_client_desc *desc, gw_error *error);
/** Sends what it can within 50 ms, and returns how many packets it could not. No handler runs after it, and no other
 *  thread may be using the client. Takes NULL. */
GW_API size_t gw_client_destroy(gw_client *client);

/* ---- Connecting and closing ---- */

/** Starts an attempt, to "tcp://host:port", "host:port" or "[::1]:port". An error means that none was started.
 *  After close or abort it may be called at once, and starts when the old closed event is dispatched. */
GW_API gw_status gw_client_connect(gw_client *client, const char *url, gw_error *error);
/** Sends what is queued, half-closes and reads to the end. No packet handler runs after it; the closed event follows.
 */
GW_API void gw_client_close(gw_client *client);
/** Like close, but drops what is queued and resets the connection. */
GW_API void gw_client_abort(gw_client *client);
/** Sends what is queued and then tells the server that no more will come. Its packets are dispatched until it closes.
 *  Any thread may call this. */
GW_API void gw_client_half_close(gw_client *client);
/** Whether the last of the connected and closed events to be dispatched was the connected one. */
GW_API bool gw_client_is_connected(const gw_client *client);

/** For a plug-in about to unload: waits for the name lookups that destroyed clients left running, and returns whether
 *  all have ended. Any thread may call this. */
GW_API bool gw_net_wait_for_lookups(uint32_t timeout_ms);

/* ---- Sending. Any thread may call these. They never block, never call back, and keep each thread's order. ---- */

/** Queues one packet, also while connecting. The body is copied. On an error nothing is queued: GW_ERROR_FULL, which
 *  GW_CLIENT_WRITABLE follows; GW_ERROR_NOT_CONNECTED; GW_ERROR_TOO_LARGE if the command or the body does not fit. */
GW_API gw_status gw_client_send(gw_client *client, uint32_t command, const void *body, size_t size);
/** The same, with values for the layout's other fields, and with a message on failure. */
GW_API gw_status gw_client_send_packet(gw_client *client, const gw_outgoing *packet, gw_error *error);
/** An empty pooled body to write into. End it with gw_client_send_writer or gw_writer_release. */
GW_API gw_writer gw_client_writer(gw_client *client);
/** Sends the body, or gives the writer's error if a write failed. Either way it releases the writer. */
GW_API gw_status gw_client_send_writer(gw_client *client, uint32_t command, gw_writer *writer);
/** Sets one of the game's own fields for every packet sent after this, on later connections too. */
GW_API gw_status gw_client_set_field(gw_client *client, const gw_field *field, gw_error *error);

/* ---- Dispatch ---- */

/** GW_ERROR_EXISTS if the command has a handler already. */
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

#define GW_POLL_ALL UINT32_MAX
#define GW_WAIT_FOREVER UINT32_MAX

/** Runs handlers for what had arrived when it began: at least one, and no more once `budget_us` is spent. */
GW_API gw_poll_result gw_client_poll(gw_client *client, uint32_t budget_us);
/** Sleeps until a poll has something to dispatch or the time is up, and returns whether it has. */
GW_API bool gw_client_wait(gw_client *client, uint32_t timeout_ms);
/** Without an I/O thread, writes what is queued now instead of at the next poll. With one, does nothing. */
GW_API void gw_client_flush(gw_client *client);
/** Holds packets back from the next one on, and the closed event behind them. Nothing is lost. */
GW_API void gw_client_pause_dispatch(gw_client *client);
GW_API void gw_client_resume_dispatch(gw_client *client);

/** Copies a handler's packet into a pooled one, or gives NULL. The copy may outlive the client. */
GW_API const gw_packet *gw_client_retain(gw_client *client, const gw_packet *packet);
/** Ends a retained packet. Any thread may call this. Takes NULL. */
GW_API void gw_packet_release(const gw_packet *retained);

/* ---- Changing the layout between two frames ---- */

/** Decoding waits after each packet of this command until its handler has returned. Up to 16 commands. */
GW_API gw_status gw_client_set_barrier(gw_client *client, uint32_t command, bool is_barrier);
/** For the rest of this connection: packets sent after this, and frames not yet decoded, use `layout`. Call it from a
 *  barrier's handler, or while the server is waiting for us. The client keeps its own reference. */
GW_API gw_status gw_client_set_layout(gw_client *client, gw_layout *layout, gw_error *error);

/* ---- Statistics, over the client's life ---- */

typedef struct gw_client_stats {
    uint64_t bytes_sent, bytes_received;     /**< whole frames, as on the wire */
    uint64_t packets_sent, packets_received; /**< handed to the system; decoded */
    uint64_t packets_unhandled;
    size_t send_queue_bytes, send_queue_packets;
    size_t receive_queue_bytes, receive_queue_packets;
    gw_pool_stats blocks, in_packets, out_packets; /**< the loop's pools */
} gw_client_stats;

typedef struct gw_command_stats {
    uint64_t packets_sent, bytes_sent;         /**< queued; bodies only */
    uint64_t packets_received, bytes_received; /**< dispatched; bodies only */
} gw_command_stats;

GW_API gw_client_stats gw_client_get_stats(gw_client *client);
GW_API gw_command_stats gw_client_get_command_stats(gw_client *client, uint32_t command);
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

#ifdef __cplusplus
}
#endif
#endif
