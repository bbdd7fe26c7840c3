// A client has three parts: the game thread's, the I/O side's, and the mailbox between them.
#ifndef GAMEWIRE_NET_CLIENT_CLIENT_H
#define GAMEWIRE_NET_CLIENT_CLIENT_H

#include "net/client/loop.h"
#include "net/client/mailbox.h"
#include "net/transport/stack.h"
#include "net/transport/tcp.h"

#define GWI_CACHE_GAP(name) char name[64]

// A server that sprays commands must not grow our tables without end. Handlers are not limited.
enum {
    GWI_COUNTED_COMMAND_LIMIT = 1 << 16
};

typedef struct gwi_route {
    gwi_slot slot;
    uint64_t packets; // apart from `bytes`, or GCC adds the two in one slow vector step
    gw_packet_handler *handler;
    void *user;
    uint64_t bytes;
    bool reported; // as unhandled
} gwi_route;

// By the events that the game has dispatched.
typedef enum gwi_phase {
    GWI_UNCONNECTED,
    GWI_CONNECTING,
    GWI_CONNECTED,
    GWI_IN_CLOSED_HANDLER,
} gwi_phase;

// Why no packet handler may run.
enum {
    GWI_PAUSED = 1,
    GWI_CLOSING = 2,
    GWI_DESTROYED = 4,
};

// The current poll's.
typedef struct gwi_budget {
    uint64_t until;
    uint64_t asked_at, safe_ticks; // for so many ticks after that one, `until` cannot have come
    bool counts;                   // a handler has run
} gwi_budget;

// When the game was last woken, and how many bytes had passed by then.
typedef struct gwi_wakeup {
    uint64_t at, sent;
    size_t received;
    bool is_owed;
} gwi_wakeup;

// The traffic since the start of a short span of time.
typedef struct gwi_upload {
    uint64_t until, sent, received;
    bool gathers; // until the span ends
} gwi_upload;

typedef struct gwi_fallbacks {
    gw_writer urls; // one after another
    size_t count;
    char *owner;    // pooled: the URL that they stand in for
    bool has_owner; // until then, they go to the next attempt
    bool are_new;   // no target has them yet
} gwi_fallbacks;

// Its strings are pooled buffers.
struct gw_client {
    gw_client_desc desc;
    gw_loop *loop;
    char *protocols, *proxy;
    struct gwi_debug *debug; // or NULL

    // The game thread's
    GWI_CACHE_GAP(before_game);
    gwi_phase phase;
    unsigned halts;
    bool is_polling, is_writable, is_at_barrier, is_preparing, is_replaying;
    gwi_attention attention;
    gwi_budget budget;
    gwi_link events;
    const gwi_event *delivering; // whose packet or reply is in its handler
    gw_message message;          // that is in its handler, if it has a value
    gwi_link spent_arenas;
    size_t spent_bytes; // in arenas, since the I/O side was last woken to release them
    gwi_totals dispatched;
    size_t acknowledged_bytes;
    gwi_map routes;
    gwi_route fallback;
    gw_batch_handler *on_batch;
    void *batch_user;
    gw_batch batch;
    uint64_t heartbeat_command, unhandled;
    char address[GWI_ADDRESS_TEXT];
    gwi_target *next_target; // of a connect that waits for the last attempt's closed event
    gwi_ending next_ending;
    gwi_fallbacks fallbacks;
    bool sends_pings, cannot_ping; // by the heartbeat, and by the URLs of the last connect or retry

    GWI_CACHE_GAP(before_mailbox);
    gwi_mailbox mailbox;

    // The I/O side's
    GWI_CACHE_GAP(before_host);
    gwi_connection connection;
    gwi_task task;
    gwi_wakeup wakeup;
    gwi_upload upload;
    gwi_tcp tcp;
    gwi_tls_session *tls_session;
    char *headers;
    char *location; // of the last redirect
    gwi_link ready; // these two under the loop's mutex
    bool is_detached;
};

static inline gwi_mailbox *gwi_client_lock(gw_client *client)
{
    gwi_lock(&client->mailbox.mutex);
    return &client->mailbox;
}

// With `changed`, the I/O side will look at the mailbox.
static inline void gwi_client_unlock(gw_client *client, bool changed)
{
    gwi_mailbox *mailbox = &client->mailbox;
    bool must_wake = changed && !mailbox->wake_is_pending;
    mailbox->wake_is_pending |= changed;
    gwi_unlock(&mailbox->mutex);
    if (must_wake)
        gwi_task_wake(&client->task);
}

static inline void gwi_client_command(gw_client *client, unsigned commands)
{
    gwi_client_lock(client)->commands.pending |= commands;
    gwi_client_unlock(client, true);
}

#define GWI_FAIL_NOT_CONNECTED(error) \
    GWI_FAIL(error, GW_ERROR_NOT_CONNECTED, "there is no connection, or it is closing")

#define GWI_FAIL_CANNOT_PING(error) \
    GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "a heartbeat with websocket_ping needs ws:// or wss://, in the fallbacks too")

// What is left of the batch in hand may no longer be what a poll would deliver.
static inline void gwi_client_cut_batch(gw_client *client)
{
    client->batch.count = 0;
}

void gwi_client_free(gw_client *client);
// Makes the client's task run its connection, over sockets.
void gwi_client_host(gw_client *client);
gw_status gwi_target_create(gw_client *client, const char *url, bool is_retry, gwi_target **made, gw_error *error);
// The game's TLS settings, or else the system's, which the first call loads. Either side may call it.
gw_tls *gwi_client_tls(gw_client *client, gw_error *error);
void gwi_client_end(gw_client *client, gwi_ending ending);
// Dispatches the closed event, and starts the attempt that follows it, if any.
void gwi_client_dispatch_closed(gw_client *client, gw_client_event *event);
void gwi_client_emit(gw_client *client, const gw_client_event *event);
void gwi_client_deliver_typed_reply(gw_client *client, gwi_request *request, gw_reply_handler *handler);
void gwi_client_remove_handler(gw_client *client, gwi_route *route);
// A poll without its I/O. It frees a client that a handler destroyed.
gw_poll_result gwi_client_dispatch(gw_client *client, uint64_t until);
bool gwi_client_has_work(void *client);

#endif
