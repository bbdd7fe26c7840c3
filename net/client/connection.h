// The life of a connection, as a state machine. It makes no system call and reads no clock: its host gives it a
// transport and the time, and it gives back packets, news and its next deadline.
#ifndef GAMEWIRE_NET_CLIENT_CONNECTION_H
#define GAMEWIRE_NET_CLIENT_CONNECTION_H

#include "base/system.h"
#include "base/thread.h"
#include "net/client/inbox.h"
#include "net/client/map.h"
#include "net/client/outbox.h"
#include "net/io/transport.h"
#include <gamewire/net.h>

enum {
    GWI_BARRIER_LIMIT = 16
};

// How firmly the game wants the connection to end. It only ever rises.
typedef enum gwi_ending {
    GWI_STAY,
    GWI_HALF_CLOSE,
    GWI_CLOSE,
    GWI_ABORT,
} gwi_ending;

// Events that wait for the game thread. They need no memory, so none can be lost.
enum {
    GWI_NEWS_CONNECTED = 1,
    GWI_NEWS_WRITABLE = 2,
    GWI_NEWS_CLOSED = 4,
};

typedef struct gwi_barriers {
    size_t count;
    uint32_t commands[GWI_BARRIER_LIMIT];
} gwi_barriers;

typedef struct gwi_sent_count {
    gwi_slot slot;
    uint64_t packets, bytes;
} gwi_sent_count;

// What the game and the I/O side tell each other, under the mutex.
typedef struct gwi_shared {
    gwi_mutex mutex;
    bool woken;     // the I/O side will look here again without being told
    bool running;   // an attempt, until the I/O side ends it
    bool accepting; // sends
    gwi_records records;
    size_t queued_bytes, queued_packets; // until they are written
    size_t refused_bytes;                // the largest send that is waiting for room
    gw_layout *send_layout;              // a reference: what the next send will be encoded with
    gwi_map sent_counts;

    bool start;
    gwi_ending ending;
    uint64_t end_by;           // 0 until the I/O side has seen `ending`
    gw_layout *receive_layout; // a reference that the decoder has yet to take
    gwi_barriers barriers;
    bool barrier_passed;

    uint64_t bytes_sent, packets_sent;
    char address[GWI_ADDRESS_TEXT];
} gwi_shared;

typedef enum gwi_state {
    GWI_AT_REST, // the game thread may then touch everything
    GWI_OPENING,
    GWI_OPEN,
} gwi_state;

// What the I/O side knows of the current attempt.
typedef struct gwi_attempt {
    gwi_state state;
    gwi_transport *transport;
    gwi_ending ending;
    uint64_t open_by, end_by, shrink_at;
    bool write_ended, write_failed, read_ended;
    bool undecoded, at_barrier;
    size_t needed; // for the frame that has begun
    gwi_barriers barriers;
} gwi_attempt;

typedef struct gwi_connection gwi_connection;

// Makes the transport for an attempt, or fills the report and gives NULL.
typedef gwi_transport *gwi_dial(gwi_connection *connection, gwi_report *report);

struct gwi_connection {
    const gw_client_desc *desc; // with its defaults filled in, and its layout as `custom_layout`
    gw_buffer_pool *blocks;
    gwi_dial *dial;
    gwi_shared shared;

    GWI_CACHE_GAP(before_io_side);
    gwi_attempt attempt;
    gwi_report report;
    gw_encoder *encoder;
    gw_decoder *decoder;
    gwi_records taken;
    gwi_batch batch;
    uint64_t now, unix_ms;
    bool has_news; // for the host to pass on
    gw_close_reason reason;
    size_t unsent;
    _Atomic uint64_t bytes_received, packets_received;
    atomic_uint news;
    gwi_inbox inbox;
};

gw_status gwi_connection_open(gwi_connection *connection, const gw_client_desc *desc, gw_buffer_pool *blocks,
                              gwi_dial *dial, gw_error *error);
// Also undoes an open that failed.
void gwi_connection_close(gwi_connection *connection);

// ---- The I/O side ----

// Does one bounded piece of work, and returns whether there is more to do at once.
bool gwi_connection_step(gwi_connection *connection, uint64_t now, uint64_t unix_ms);
uint64_t gwi_connection_deadline(const gwi_connection *connection);

// Between connection.c, send.c and receive.c. The steps return whether there is more to do at once.
void gwi_connection_announce(gwi_connection *connection, unsigned news);
// Ends the attempt with the error that is in the report.
void gwi_connection_end(gwi_connection *connection, gw_close_reason reason);
bool gwi_send_step(gwi_connection *connection);
// Empties a list. A field that it sets keeps its value for later connections.
void gwi_send_drop(gwi_connection *connection, gwi_records *records);
// Shuts and empties the send queue, and returns how many packets were in it.
size_t gwi_send_abandon(gwi_connection *connection);
bool gwi_receive_step(gwi_connection *connection);

// ---- The game's side ----

static inline gwi_shared *gwi_shared_lock(gwi_connection *connection)
{
    gwi_lock(&connection->shared.mutex);
    return &connection->shared;
}

// Unlocks after a change, and returns whether the I/O side must be woken to see it.
static inline bool gwi_shared_post(gwi_shared *shared)
{
    bool must_wake = !shared->woken;
    shared->woken = true;
    gwi_unlock(&shared->mutex);
    return must_wake;
}

#endif
