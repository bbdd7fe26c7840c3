// A client: a connection, the task that hosts it on a loop, and what the game thread keeps for dispatch.
#ifndef GAMEWIRE_NET_CLIENT_CLIENT_H
#define GAMEWIRE_NET_CLIENT_CLIENT_H

#include "net/client/connection.h"
#include "net/io/tcp.h"

// A server that sprays commands must not grow our tables without end. Handlers are not limited.
enum {
    GWI_COUNTED_COMMAND_LIMIT = 1 << 16
};

struct gw_loop {
    gw_loop_desc desc;
    gwi_reactor reactor;
    gw_buffer_pool *blocks, *in_packets, *out_packets;
    gwi_task trimmer;
    atomic_size_t references;
    bool polling;     // inside gw_loop_poll
    bool just_waited; // threadless: a wait has read the sockets, so the next poll need not

    gwi_mutex mutex; // guards what follows, and each client's `ready` and `detached`
    gwi_condition changed;
    gwi_link ready; // clients that may have something to dispatch
    size_t waiters;
};

typedef struct gwi_route {
    gwi_slot slot;
    uint64_t packets; // apart from `bytes`, or GCC adds the two in one slow vector step
    gw_packet_handler *handler;
    void *user;
    uint64_t bytes;
    bool reported; // as unhandled
} gwi_route;

struct gw_client {
    gw_client_desc desc;
    gw_loop *loop;
    char *url; // the I/O side reads it during an attempt

    // The game thread's.
    char *next_url; // an attempt that waits for the last one's closed event
    gwi_ending next_ending;
    gwi_map routes;
    gwi_route fallback;
    uint64_t unhandled;
    bool active; // from a connect to the dispatch of its closed event
    bool connected, closing, paused, polling, destroyed;

    GWI_CACHE_GAP(before_connection);
    gwi_connection connection;
    gwi_task task;
    gwi_tcp tcp;
    gwi_link ready;
    bool detached;
};

// ---- loop.c ----

void gwi_loop_retain(gw_loop *loop);
// The I/O side says that a client has news, or that it is done with the client for good.
void gwi_loop_notify(gw_loop *loop, gw_client *client, bool detached);
void gwi_loop_forget(gw_loop *loop, gw_client *client);
// On the I/O side: buffers have been used, so some may have to be given back later.
void gwi_loop_trim_later(gw_loop *loop, uint64_t now);
// Sleeps, or without a thread does the I/O, until `is_met`, which runs under the loop's mutex.
bool gwi_loop_wait(gw_loop *loop, uint64_t deadline, bool (*is_met)(void *subject), void *subject);
uint64_t gwi_loop_deadline(const gw_loop *loop, uint32_t amount, uint64_t unit);
// Without a thread, the I/O before and after dispatch. Each returns whether some was left for lack of time.
bool gwi_loop_read(gw_loop *loop, uint64_t until);
bool gwi_loop_write(gw_loop *loop, uint64_t until);

// ---- client.c ----

// Wakes the I/O side if gwi_shared_post said so.
static inline void gwi_client_post(gw_client *client)
{
    if (gwi_shared_post(&client->connection.shared))
        gwi_task_wake(&client->task);
}

// The closed event is about to be dispatched.
void gwi_client_attempt_ended(gw_client *client);
void gwi_client_free(gw_client *client);

// ---- dispatch.c ----

// A poll without its I/O. It frees a client that a handler destroyed.
gw_poll_result gwi_client_dispatch(gw_client *client, uint64_t until);
bool gwi_client_has_work(void *client);

#endif
