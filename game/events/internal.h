#ifndef GAMEWIRE_GAME_EVENTS_INTERNAL_H
#define GAMEWIRE_GAME_EVENTS_INTERNAL_H

#include "base/error.h"
#include "base/list.h"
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
    MAX_DEPTH = 128,
    PAGE_BUCKETS = 512,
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
// description. With a reserved id it is the group of a source or an owner. With `continues` it is only a further part
// of another topic's calls.
typedef struct topic {
    gw_event_id id;
    const void *object;
    call *calls;
    size_t call_count;
    size_t size;
    const char *type;
    gwi_link parts;     // a ring of the topic and those that continue it, so that no array of calls is long
    size_t with_source; // listeners of the event that name a source
    gw_event_id serial; // the id of their topics, which a later event with this one's id does not share
    size_t size_users, type_users;
    size_t capacity, removed;
    listener *members;
    size_t member_count;
    struct topic *next_in_bucket, *next_untidy;
    bool untidy, continues;
    bool ended;     // an event that is out of the table, so that its members count as removed
    bool is_listed; // among the bus's `ended`
    call first_call;
    char name[NAME_BYTES]; // of an event, for messages
} topic;

// Linear hashing: the table grows by splitting one bucket at a time, and its pages never move.
typedef struct topic_table {
    topic ***pages;
    size_t mask, bucket_count, topic_count, page_capacity;
} topic_table;

typedef struct post_queue {
    struct post_block *first, *last;
    size_t size; // of the records that have not been delivered
} post_queue;

struct gw_events {
    topic_table table;
    unsigned depth;
    topic *untidy; // topics that lost listeners, to be tidied when no emit is under way
    topic *ended;  // events whose members wait to be freed, linked by `next_in_bucket`
    gw_event_id serial;
    gw_pool *topics, *listeners;
    gw_events_desc desc;
    const topic *emitting[MAX_DEPTH];

    post_queue delivering;
    size_t delivered; // of its first block
    bool dispatching;
    gwi_mutex mutex; // guards the rest
    post_queue posted;
    struct post_block *spare;
    size_t spare_count;
};

GWI_INLINE topic **bucket_of(const topic_table *table, gw_event_id id, const void *object)
{
    size_t index = (size_t)((id + (uintptr_t)object * 0x9e37) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;
    index &= index < table->bucket_count ? SIZE_MAX : table->mask >> 1;
    return &table->pages[index / PAGE_BUCKETS][index % PAGE_BUCKETS];
}

GWI_INLINE topic *find_topic(const gw_events *events, gw_event_id id, const void *object)
{
    topic *found = *bucket_of(&events->table, id, object);
    while (found && GWI_UNLIKELY(found->id != id || found->object != object))
        found = found->next_in_bucket;
    return found;
}

// table.c
// Makes room for one more topic. The table can be searched once this has succeeded.
bool gwi_topics_make_room(topic_table *table, const gw_allocator *allocator);
void gwi_topics_add(topic_table *table, topic *entry);
void gwi_topics_remove(topic_table *table, const topic *entry);
void gwi_topics_free(topic_table *table, const gw_allocator *allocator);

// post.c
void gwi_posts_free(gw_events *events);

// events.c
// Frees some of the listeners that gw_events_off_event has left.
void gwi_events_reclaim(gw_events *events);
// Says why an emit was refused.
void gwi_events_explain(const gw_events *events, gw_status status, gw_event_id id, size_t size, const char *type,
                        gw_error *error);

#endif
