#ifndef GAMEWIRE_GAME_EVENTS_INTERNAL_H
#define GAMEWIRE_GAME_EVENTS_INTERNAL_H

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include <gamewire/events.h>
#include <gamewire/pool.h>

// A listener is in one group of each kind, so that a whole group can be removed without a search.
enum {
    BY_EVENT,
    BY_SOURCE,
    BY_OWNER,
    GROUP_KINDS,
};

enum {
    NAME_BYTES = 40,
};

typedef void listener_function(const gw_event *event, void *user);

typedef struct listener {
    struct topic *channel;
    size_t position; // in the channel's `calls`
    struct {
        struct topic *group;
        struct listener *next, **link;
    } in[GROUP_KINDS];
    gw_events *events;
    listener_function *call;
    void *user;
    bool expects_size, expects_type;
} listener;

typedef struct call {
    listener_function *function;
    void *user;
    listener *listener; // NULL once removed
} call;

// What is known about an event and a source. With no source it is also the event's group, and holds its payload's
// description. With a reserved id it is the group of a source or an owner.
typedef struct topic {
    gw_event_id id;
    const void *object;
    call *calls;
    size_t call_count;
    size_t size;
    const char *type;
    size_t with_source; // listeners of the event that name a source
    size_t size_users, type_users;
    size_t capacity, removed;
    listener *members;
    struct topic *next_in_bucket, *next_untidy;
    bool untidy;
    call first_call;
    char name[NAME_BYTES]; // of an event, for messages
} topic;

typedef struct post_queue {
    char *bytes;
    size_t size, capacity;
} post_queue;

struct gw_events {
    topic **buckets;
    size_t topic_count, bucket_count;
    unsigned hash_shift, depth;
    topic *untidy; // topics that lost listeners, to be tidied when no emit is under way
    gw_pool *topics, *listeners;
    gw_events_desc desc;

    post_queue delivering;
    size_t delivered;
    bool dispatching;
    gwi_mutex mutex; // guards `posted`
    post_queue posted;
};

// Says why an emit was refused.
void gwi_events_explain(const gw_events *events, gw_status status, gw_event_id id, size_t size, const char *type,
                        gw_error *error);

#endif
