// Listeners, and emitting to them.
#include "game/events/internal.h"

#include "base/name_map.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SOURCE_GROUP (UINT64_C(2) << 32)
#define OWNER_GROUP (UINT64_C(3) << 32)
#define FIRST_SERIAL (UINT64_C(4) << 32)
#define NAMED_EVENT (UINT64_C(1) << 63)

enum {
    MAX_CALLS = 1024, // in one part of a topic
    RECLAIMED_AT_ONCE = 64,
};

gw_event_id gw_event_named(const char *name)
{
    return gwi_name_hash(name ? name : "") | NAMED_EVENT;
}

static void mark_untidy(gw_events *events, topic *entry)
{
    if (entry->untidy)
        return;
    entry->untidy = true;
    entry->next_untidy = events->untidy;
    events->untidy = entry;
}

// A new topic starts untidy, so that it goes again if no listener joins it.
static topic *new_topic(gw_events *events, gw_event_id id, const void *object)
{
    topic *entry = gw_pool_acquire(events->topics);
    if (!entry)
        return NULL;
    *entry =
        (topic){.id = id, .object = object, .calls = &entry->first_call, .capacity = 1, .serial = events->serial++};
    mark_untidy(events, entry);
    return entry;
}

static topic *need_topic(gw_events *events, gw_event_id id, const void *object)
{
    topic *entry = find_topic(events, id, object);
    if (!entry && gwi_topics_make_room(&events->table, &events->desc.allocator) &&
        (entry = new_topic(events, id, object))) {
        gwi_list_init(&entry->parts);
        gwi_topics_add(&events->table, entry);
    }
    return entry;
}

GWI_INLINE topic *part_at(gwi_link *link)
{
    return GWI_OWNER(link, topic, parts);
}

static void free_calls(gw_events *events, topic *entry)
{
    if (entry->calls != &entry->first_call)
        gwi_release(&events->desc.allocator, entry->calls, entry->capacity * sizeof(call));
}

static void drop_topic(gw_events *events, topic *entry)
{
    if (entry->continues) {
        mark_untidy(events, part_at(entry->parts.previous)); // the first part may have waited only for this one
        gwi_list_remove(&entry->parts);
    } else if (!entry->ended) {
        gwi_topics_remove(&events->table, entry);
    }
    free_calls(events, entry);
    gw_pool_release(events->topics, entry);
}

static void close_gaps(topic *channel)
{
    size_t kept = 0;
    for (size_t i = 0; i < channel->call_count; i++) {
        if (channel->calls[i].listener) {
            channel->calls[i].listener->position = kept;
            channel->calls[kept++] = channel->calls[i];
        }
    }
    channel->call_count = kept;
    channel->removed = 0;
}

GWI_COLD static void tidy(gw_events *events)
{
    while (events->untidy && !events->depth) {
        topic *entry = events->untidy;
        events->untidy = entry->next_untidy;
        entry->untidy = false;
        if (entry->removed * 4 > entry->call_count)
            close_gaps(entry);
        bool is_needed = entry->call_count || entry->members || entry->is_listed;
        if (!is_needed && (entry->continues || gwi_list_empty(&entry->parts)))
            drop_topic(events, entry);
    }
}

gw_events *gw_events_create_sized(size_t desc_size, const gw_events_desc *desc, gw_error *error)
{
    gw_events_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    gw_events *events = gwi_create(&settings.allocator, sizeof *events, error);
    if (!events)
        return NULL;
    GWI_DEFAULT(settings.max_posted_bytes, 64 << 20);
    events->desc = settings;
    events->serial = FIRST_SERIAL;
    gwi_mutex_init(&events->mutex);
    gw_pool_desc topics = {.object_size = sizeof(topic), .allocator = settings.allocator};
    gw_pool_desc listeners = {.object_size = sizeof(listener), .allocator = settings.allocator};
    events->topics = gw_pool_create(&topics, NULL);
    events->listeners = gw_pool_create(&listeners, NULL);
    if (events->topics && events->listeners && gwi_topics_make_room(&events->table, &settings.allocator))
        return events;
    gw_events_destroy(events);
    (void)GWI_FAIL_MEMORY(error);
    return NULL;
}

void gw_events_destroy(gw_events *events)
{
    if (!events)
        return;
    const gw_allocator *allocator = &events->desc.allocator;
    size_t cursor = 0;
    for (topic *each; events->topics && (each = gw_pool_next(events->topics, &cursor));)
        free_calls(events, each);
    gw_pool_destroy(events->topics);
    gw_pool_destroy(events->listeners);
    gwi_mutex_destroy(&events->mutex);
    gwi_posts_free(events);
    gwi_topics_free(&events->table, allocator);
    gwi_release(allocator, events, sizeof *events);
}

static void ignore(const gw_event *event, void *user)
{
    (void)event;
    (void)user;
}

static void remove_listener(gw_events *events, listener *gone)
{
    topic *event = gone->in[BY_EVENT].group;
    event->with_source -= gone->in[BY_SOURCE].group != NULL;
    if (gone->expects_size && --event->size_users == 0)
        event->size = 0;
    if (gone->expects_type && --event->type_users == 0)
        event->type = NULL;
    for (int kind = 0; kind < GROUP_KINDS; kind++) {
        if (!gone->in[kind].group)
            continue;
        *gone->in[kind].link = gone->in[kind].next;
        if (gone->in[kind].next)
            gone->in[kind].next->in[kind].link = gone->in[kind].link;
        gone->in[kind].group->member_count--;
        mark_untidy(events, gone->in[kind].group);
    }
    gone->channel->calls[gone->position] = (call){.function = ignore};
    gone->channel->removed++;
    mark_untidy(events, gone->channel);
    gw_pool_release(events->listeners, gone);
}

static void call_once(const gw_event *event, void *user)
{
    listener copy = *(listener *)user;
    remove_listener(copy.events, user);
    copy.call(event, copy.user);
}

// The channel's last part, with room for one more call. NULL if out of memory.
static topic *make_room_for_call(gw_events *events, topic *channel)
{
    topic *last = part_at(channel->parts.previous);
    if (last->call_count < last->capacity)
        return last;
    if (last->capacity == MAX_CALLS) {
        if ((last = new_topic(events, 0, NULL))) {
            last->continues = true;
            gwi_list_append(&channel->parts, &last->parts);
        }
        return last;
    }
    call *calls = gwi_allocate(&events->desc.allocator, 4 * last->capacity * sizeof *calls);
    if (!calls)
        return NULL;
    memcpy(calls, last->calls, last->call_count * sizeof *calls);
    free_calls(events, last);
    last->calls = calls;
    last->capacity *= 4;
    return last;
}

static void join_group(listener *member, int kind, topic *group)
{
    member->in[kind].group = group;
    if (!group)
        return;
    member->in[kind].next = group->members;
    member->in[kind].link = &group->members;
    if (group->members)
        group->members->in[kind].link = &member->in[kind].next;
    group->members = member;
    group->member_count++;
}

// NULL if out of memory.
static listener *add_listener(gw_events *events, const gw_listener_desc *desc)
{
    topic *event = need_topic(events, desc->id, NULL);
    topic *channel = event && desc->source ? need_topic(events, event->serial, desc->source) : event;
    topic *source = desc->source ? need_topic(events, SOURCE_GROUP, desc->source) : NULL;
    topic *owner = desc->owner ? need_topic(events, OWNER_GROUP, desc->owner) : NULL;
    if (!channel || (desc->source && !source) || (desc->owner && !owner) ||
        !(channel = make_room_for_call(events, channel)))
        return NULL;
    listener *added = gw_pool_acquire(events->listeners);
    if (!added)
        return NULL;
    *added = (listener){.channel = channel,
                        .position = channel->call_count++,
                        .events = events,
                        .call = desc->call,
                        .user = desc->user,
                        .expects_size = desc->size,
                        .expects_type = desc->type};
    channel->calls[added->position] =
        desc->once ? (call){call_once, added, added} : (call){desc->call, desc->user, added};
    join_group(added, BY_EVENT, event);
    join_group(added, BY_SOURCE, source);
    join_group(added, BY_OWNER, owner);
    event->with_source += source != NULL;
    if (desc->name && !*event->name)
        snprintf(event->name, sizeof event->name, "%s", desc->name);
    if (desc->size && event->size_users++ == 0)
        event->size = desc->size;
    if (desc->type && event->type_users++ == 0)
        event->type = desc->type;
    return added;
}

GWI_INLINE bool is_other_type(const topic *event, const char *type)
{
    return GWI_UNLIKELY(type != event->type) && type && event->type && strcmp(type, event->type) != 0;
}

static const char *name_of(const topic *event, char number[NAME_BYTES])
{
    snprintf(number, NAME_BYTES, "%" PRIu64, event->id);
    return *event->name ? event->name : number;
}

void gwi_events_explain(const gw_events *events, gw_status status, gw_event_id id, size_t size, const char *type,
                        gw_error *error)
{
    const topic *event = find_topic(events, id, NULL);
    char number[NAME_BYTES];
    if (status != GW_ERROR_PAYLOAD)
        gw_error_set(error, status, "event %s was skipped: %s", name_of(event, number), gw_status_text(status));
    else
        gw_error_set(error, status,
                     "event %s, posted with %s of %zu bytes, was skipped: its listeners expect %s of %zu",
                     name_of(event, number), type ? type : "a payload", size, event->type ? event->type : "a payload",
                     event->size);
}

static gw_status check_listener(const gw_events *events, const gw_listener_desc *desc, gw_error *error)
{
    if (!desc->call)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "a listener needs a function to `call`");
    if (desc->name && !*desc->name)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "an event's name must not be empty");
    if (desc->id >= SOURCE_GROUP && desc->id < NAMED_EVENT)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "an event's id must be below 2^32, or come from gw_event_named");
    if (desc->id >> 32 == 1 && desc->type && strcmp(desc->type, "gw_packet") != 0)
        return GWI_FAIL(error, GW_ERROR_PAYLOAD, "the payload of a command's event is a gw_packet, not %s", desc->type);
    const topic *event = find_topic(events, desc->id, NULL);
    char number[NAME_BYTES];
    if (event && ((desc->size && event->size && desc->size != event->size) || is_other_type(event, desc->type)))
        return GWI_FAIL(error, GW_ERROR_PAYLOAD,
                        "the listener expects %s of %zu bytes, but the other listeners of event %s expect %s of %zu",
                        desc->type ? desc->type : "a payload", desc->size, name_of(event, number),
                        event->type ? event->type : "a payload", event->size);
    return GW_OK;
}

static bool has_ended(const listener *member)
{
    return member->in[BY_EVENT].group->ended;
}

void gwi_events_reclaim(gw_events *events)
{
    for (int i = 0; i < RECLAIMED_AT_ONCE && events->ended; i++) {
        topic *event = events->ended;
        if (event->members)
            remove_listener(events, event->members);
        if (!event->members) {
            events->ended = event->next_in_bucket;
            event->is_listed = false;
            mark_untidy(events, event);
        }
    }
    tidy(events);
}

gw_listener gw_events_on_sized(size_t desc_size, gw_events *events, const gw_listener_desc *desc, gw_error *error)
{
    gw_listener_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return 0;
    settings.id = settings.name ? gw_event_named(settings.name) : settings.id;
    GWI_DEFAULT(settings.owner, settings.user);
    if (check_listener(events, &settings, error))
        return 0;
    listener *added = add_listener(events, &settings);
    gwi_events_reclaim(events);
    if (!added)
        (void)GWI_FAIL_MEMORY(error);
    return gw_pool_handle(events->listeners, added);
}

gw_status gw_events_off(gw_events *events, gw_listener handle)
{
    listener *gone = gw_pool_get(events->listeners, handle);
    if (!gone || has_ended(gone))
        return GW_ERROR_STALE;
    remove_listener(events, gone);
    tidy(events);
    return GW_OK;
}

static size_t remove_group(gw_events *events, topic *group)
{
    size_t count = 0;
    while (group && group->members) {
        count += !has_ended(group->members);
        remove_listener(events, group->members);
    }
    tidy(events);
    return count;
}

size_t gw_events_off_owner(gw_events *events, const void *owner)
{
    return remove_group(events, find_topic(events, OWNER_GROUP, owner));
}

size_t gw_events_off_source(gw_events *events, const void *source)
{
    return remove_group(events, find_topic(events, SOURCE_GROUP, source));
}

static bool is_being_emitted(const gw_events *events, const topic *event)
{
    for (unsigned i = 0; i < events->depth; i++)
        if (events->emitting[i] == event)
            return true;
    return false;
}

// Out of the table, the event reaches nobody, so its listeners can be freed a few at a time. Only an emit that is under
// way still has their calls in hand.
size_t gw_events_off_event(gw_events *events, gw_event_id id)
{
    topic *event = find_topic(events, id, NULL);
    if (!event || is_being_emitted(events, event))
        return remove_group(events, event);
    size_t count = event->member_count;
    gwi_topics_remove(&events->table, event);
    event->ended = event->is_listed = true;
    event->next_in_bucket = events->ended;
    events->ended = event;
    gwi_events_reclaim(events);
    return count;
}

// A listener may add others, which moves `calls`. Taken branches are the whole cost here, hence four at a time.
GWI_INLINE void call_each(const topic *channel, size_t count, const gw_event *event)
{
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        channel->calls[i].function(event, channel->calls[i].user);
        channel->calls[i + 1].function(event, channel->calls[i + 1].user);
        channel->calls[i + 2].function(event, channel->calls[i + 2].user);
        channel->calls[i + 3].function(event, channel->calls[i + 3].user);
    }
    for (; i < count; i++)
        channel->calls[i].function(event, channel->calls[i].user);
}

// Where a channel's calls end as an emit begins. Listeners that come later are not called.
typedef struct call_range {
    const topic *last;
    size_t count; // in that part
} call_range;

GWI_INLINE call_range range_of(const topic *channel)
{
    const topic *last = part_at(channel->parts.previous);
    return (call_range){last, last->call_count};
}

GWI_APART static void call_parts_before(const topic *channel, const topic *last, const gw_event *event)
{
    for (; channel != last; channel = part_at(channel->parts.next))
        call_each(channel, channel->call_count, event);
}

GWI_INLINE void call_channel(const topic *channel, call_range range, const gw_event *event)
{
    if (GWI_UNLIKELY(channel != range.last))
        call_parts_before(channel, range.last, event);
    call_each(range.last, range.count, event);
}

gw_status gw_events_emit(gw_events *events, gw_event_id id, const void *source, const void *payload, size_t size,
                         const char *type)
{
    gw_event event = {id, source, payload, size};
    const topic *all = find_topic(events, id, NULL);
    if (GWI_UNLIKELY(!all))
        return GW_OK;
    if (GWI_UNLIKELY(size != all->size || !payload) && all->size)
        return GW_ERROR_PAYLOAD;
    if (is_other_type(all, type))
        return GW_ERROR_PAYLOAD;
    if (GWI_UNLIKELY(events->depth == MAX_DEPTH))
        return GW_ERROR_CYCLE;
    events->emitting[events->depth++] = all;
    call_range general = range_of(all);
    const topic *own = all->with_source && event.source ? find_topic(events, all->serial, event.source) : NULL;
    if (own)
        call_channel(own, range_of(own), &event);
    call_channel(all, general, &event);
    events->depth--;
    if (GWI_UNLIKELY(events->untidy))
        tidy(events);
    return GW_OK;
}
