// Everything that the game and the I/O side share, under one lock. Around each step of the core, the I/O side fetches
// the game's commands from here and posts the core's events.
#ifndef GAMEWIRE_NET_CLIENT_MAILBOX_H
#define GAMEWIRE_NET_CLIENT_MAILBOX_H

#include "base/thread.h"
#include "net/client/pending.h"
#include "net/core/connection.h"

typedef enum gwi_gate {
    GWI_NO_ATTEMPT,
    GWI_REFUSING, // packets, as the attempt waits to retry, is closing or has broken
    GWI_ACCEPTING,
} gwi_gate;

typedef struct gwi_sent_count {
    gwi_slot slot;
    uint64_t packets, bytes;
} gwi_sent_count;

// A queued item that a later call may still replace.
typedef struct gwi_replaceable {
    gwi_slot slot;
    gwi_item *item;
    size_t epoch;
} gwi_replaceable;

typedef struct gwi_mailbox {
    gwi_mutex mutex;

    // From the game
    bool wake_is_pending;
    size_t gather_bytes; // the I/O side will look again soon, so fewer bytes of packets than this need not wake it
    gwi_gate gate;
    gwi_queue packets, login; // the second goes first, and alone while logging in
    gw_layout *send_layout;   // a reference: what the next send will be encoded with
    gwi_map sent_counts;
    gwi_totals dequeued;
    size_t refused_bytes; // the largest send that is waiting for room
    gwi_controls controls;
    gwi_commands commands;
    gwi_map latest, fields; // by key, and by the field's place in the layout
    size_t sends, settings; // how many have been queued, as the epochs of fields and of latest packets
    bool sends_text;        // unless a packet says otherwise
    size_t settings_in_a_row;
    gwi_pending pending;
    uint64_t heartbeat_reply; // the command of heartbeats that cannot be told from replies, or UINT64_MAX
    uint64_t suspended_at;    // the I/O side may not run at all until the resume, so the game notes the time
    char *headers;            // pooled, until the I/O side takes them
    gwi_map types;            // that have changed
    bool is_paused;

    // To the game
    gwi_link events;
    gwi_totals emitted;
    gwi_counters counters;
    bool is_writable, waits_for_room;
    atomic_bool has_mail; // so that an idle poll takes no lock
} gwi_mailbox;

void gwi_mailbox_init(gwi_mailbox *mailbox, const gw_client_desc *desc);
// With the I/O side at rest. The core is left to free what was queued.
void gwi_mailbox_free(gwi_mailbox *mailbox, gwi_connection *connection);

// The I/O side, before a step. `polls` counts the game's polls, and `headers` are replaced if there are new ones.
void gwi_mailbox_fetch(gwi_mailbox *mailbox, gwi_connection *connection, uint64_t now, size_t polls, char **headers);

enum {
    GWI_POSTED_MAIL = 1,
    GWI_POSTED_URGENT_MAIL = 2, // anything but packets
    GWI_HAS_COMMANDS = 4,       // for another step
};

// After a step. Without `with_events`, those stay in the core for now. `gathers` promises another step soon.
unsigned gwi_mailbox_post(gwi_mailbox *mailbox, gwi_connection *connection, bool with_events, bool gathers);

// With the lock held. The places of fields differ from layout to layout.
void gwi_mailbox_set_send_layout(gwi_mailbox *mailbox, gw_layout *layout);

// Waiting for half the queue keeps the I/O side from being woken for every packet.
static inline bool gwi_mailbox_has_made_room(const gwi_mailbox *mailbox, const gw_client_desc *desc)
{
    return mailbox->waits_for_room &&
           mailbox->emitted.bytes - mailbox->controls.dispatched.bytes <= desc->receive_queue_bytes / 2;
}

#endif
