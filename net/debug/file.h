// Capture files: pcapng in which each connection is a made-up TCP stream, and what TCP cannot say is in comments.
// pcapng.h describes the format.
#ifndef GAMEWIRE_NET_DEBUG_FILE_H
#define GAMEWIRE_NET_DEBUG_FILE_H

#include "net/core/transport.h"
#include <gamewire/net.h>

enum {
    GWI_CAPTURE_VERSION = 2,
    GWI_CAPTURE_LIMIT = 1 << 30,
    GWI_HAS_SPLITTER = 1,
    GWI_HAS_TRANSFORM = 2,
    GWI_WAS_TAPPED = 4, // seen from outside, where heartbeats look like any other send
    GWI_MOVES = 8,      // from a closed handler, the game connected to another server
    GWI_HAS_STREAM_HOOK = 16,
    GWI_DECODES_BODIES = 32,
};

typedef enum gwi_happening {
    GWI_DIALED,    // `text` is the layout and `detail` those flags; in format 1, `number` seeds the jitter of retries
    GWI_OPENED,    // `text` is the address and any subprotocol; `number` is 1 if TLS resumed
    GWI_RECEIVED,  // stored packets. Format 1 has frames, and `number` is 1 for one blanked frame.
    GWI_SENT,      // one packet: command `number`, gwi_kept_fields in `detail`. Format 1: a frame, its body's CRC-32.
    GWI_BLANKED,   // the same, with a body of zeros
    GWI_HEARTBEAT, // the same, but the game did not send it itself
    GWI_SEND_LAYOUT,
    GWI_RECEIVE_LAYOUT,
    GWI_TIMED_OUT, // `number` counts the connection's requests from 1
    GWI_CANCELLED,
    GWI_GAP,      // the flight recorder has left out what came between
    GWI_CLOSED,   // see gwi_ending_note; `number` is 1 if the game had things to dispatch, `detail` if the server ended
                  // it
    GWI_COUNTERS, // the first that format 1 lacks; `number` is the last request number so far
    GWI_FORGOTTEN, // a late reply is no longer awaited; `number` is its key, and `detail` a gwi_pair_by
    GWI_PLANNED,   // `number` is the wait in ms, `detail` the count of retries, and `text` the address
    GWI_PREPARED,  // the game has called gw_client_dial
    GWI_ENDING,    // the game has ended it while a request waits; `number` is a gwi_ending
    GWI_REFUSED,   // just before the close: `number` is Retry-After in ms, and `detail` 1 if no retry can help
    GWI_UNDECODED, // what the server sent from a wrong or unfinished frame on, stored as a packet's body
    GWI_HAPPENINGS,
} gwi_happening;

typedef struct gwi_moment {
    gwi_happening what;
    uint32_t connection; // counted from 0
    uint64_t unix_ns, number;
    uint32_t detail;
    uint16_t port; // the server's; only read
    gw_text text, bytes;
} gwi_moment;

// The made-up TCP stream of one connection.
typedef struct gwi_flow {
    uint32_t connection, sent, received;
    uint16_t port;
} gwi_flow;

void gwi_capture_write_head(gw_writer *out);
void gwi_capture_write(gw_writer *out, gwi_flow *flow, const gwi_moment *moment);

// How a connection ended, to and from the text of its last moment.
typedef struct gwi_ending_note {
    gw_close_reason reason;
    size_t unsent;
    gwi_report report;
} gwi_ending_note;

gw_text gwi_ending_note_write(const gwi_ending_note *note, char *buffer, size_t capacity);
void gwi_ending_note_read(gwi_ending_note *note, gw_text text);

// A whole capture in memory. Its moments are grouped by connection, and in order within each.
typedef struct gwi_capture {
    gw_writer file, list;
    const gwi_moment *moments, *end;
    unsigned version;
    bool was_cut, has_faults; // the second: a converted connection held something other than frames
} gwi_capture;

// Reads the bytes that are in `file`, as far as the last whole record. GW_ERROR_SYNTAX means that gamewire did not
// write them. Release the capture whether or not these fail.
gw_status gwi_capture_parse(gwi_capture *capture, gw_error *error);
gw_status gwi_capture_load(gwi_capture *capture, const char *path, gw_buffer_pool *pool, gw_error *error);
void gwi_capture_release(gwi_capture *capture);

#endif
