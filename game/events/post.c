// Events from other threads. Posters fill one queue while the game's thread delivers the other.
#include "game/events/internal.h"

#include "base/system.h"
#include <string.h>

typedef struct posted_event {
    gw_event_id id;
    const void *source;
    const char *type;
    size_t size;
} posted_event;

// A queue is a list of these, so that it grows without moving what it holds.
typedef struct post_block {
    struct post_block *next;
    size_t size, capacity; // of the records, which begin at RECORDS_OFFSET
} post_block;

enum {
    PAYLOAD_OFFSET = 32,
    RECORDS_OFFSET = 32,
    ALIGNMENT = 16,
    BLOCK_BYTES = 64 * 1024, // a larger record has a block of its own, which is not kept
    KEPT_BLOCKS = 16,        // more are freed once frames use few of them
};
_Static_assert(sizeof(posted_event) <= PAYLOAD_OFFSET, "the payload follows the header");
_Static_assert(sizeof(post_block) <= RECORDS_OFFSET, "the records follow the header");

static size_t record_bytes(size_t payload_size)
{
    return PAYLOAD_OFFSET + (payload_size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void free_block(gw_events *events, post_block *block)
{
    if (block)
        gwi_release(&events->desc.allocator, block, RECORDS_OFFSET + block->capacity);
}

static post_block *take_spare(gw_events *events)
{
    post_block *block = events->spare;
    events->spare = block->next;
    events->spare_count--;
    return block;
}

static bool add_block(gw_events *events, size_t capacity)
{
    post_queue *queue = &events->posted;
    post_block *block = events->spare && capacity == BLOCK_BYTES
                            ? take_spare(events)
                            : gwi_allocate(&events->desc.allocator, RECORDS_OFFSET + capacity);
    if (!block)
        return false;
    *block = (post_block){.capacity = capacity};
    *(queue->last ? &queue->last->next : &queue->first) = block;
    queue->last = block;
    return true;
}

static gw_status append(gw_events *events, posted_event header, const void *payload)
{
    post_queue *queue = &events->posted;
    size_t room = events->desc.max_posted_bytes - queue->size, bytes = record_bytes(header.size);
    if (header.size > GWI_MIN(room, SIZE_MAX / 2) || bytes > room)
        return GW_ERROR_FULL;
    if ((!queue->last || queue->last->capacity - queue->last->size < bytes) &&
        !add_block(events, GWI_MAX(bytes, BLOCK_BYTES)))
        return GW_ERROR_MEMORY;
    char *record = (char *)queue->last + RECORDS_OFFSET + queue->last->size;
    memcpy(record, &header, sizeof header);
    if (header.size)
        memcpy(record + PAYLOAD_OFFSET, payload, header.size);
    queue->last->size += bytes;
    queue->size += bytes;
    return GW_OK;
}

gw_status gw_events_post(gw_events *events, gw_event_id id, const void *source, const void *payload, size_t size,
                         const char *type)
{
    if (size && !payload)
        return GW_ERROR_PAYLOAD;
    gwi_lock(&events->mutex);
    gw_status status = append(events, (posted_event){id, source, type, size}, payload);
    gwi_unlock(&events->mutex);
    return status;
}

static void take_posted(gw_events *events)
{
    gwi_lock(&events->mutex);
    events->delivering = events->posted;
    events->posted = (post_queue){0};
    gwi_unlock(&events->mutex);
}

static void end_block(gw_events *events)
{
    post_block *block = events->delivering.first;
    events->delivering.first = block->next;
    events->delivered = 0;
    if (block->capacity > BLOCK_BYTES) {
        free_block(events, block);
        return;
    }
    gwi_lock(&events->mutex);
    block->next = events->spare;
    events->spare = block;
    events->spare_count++;
    gwi_unlock(&events->mutex);
}

static gw_status deliver_next(gw_events *events, gw_error *error)
{
    const char *record = (char *)events->delivering.first + RECORDS_OFFSET + events->delivered;
    posted_event next;
    memcpy(&next, record, sizeof next);
    const void *payload = next.size ? record + PAYLOAD_OFFSET : NULL;
    gw_status status = gw_events_emit(events, next.id, next.source, payload, next.size, next.type);
    if (status)
        gwi_events_explain(events, status, next.id, next.size, next.type, error);
    events->delivering.size -= record_bytes(next.size);
    events->delivered += record_bytes(next.size);
    if (events->delivered == events->delivering.first->size)
        end_block(events);
    return status;
}

// Returns how many bytes wait, and frees a block if that is far less than the spare ones could hold.
static size_t begin_dispatch(gw_events *events)
{
    gwi_lock(&events->mutex);
    size_t due = events->delivering.size + events->posted.size;
    bool has_surplus = events->spare_count > KEPT_BLOCKS + due / (BLOCK_BYTES / 8);
    post_block *surplus = has_surplus ? take_spare(events) : NULL;
    gwi_unlock(&events->mutex);
    free_block(events, surplus);
    return due;
}

gw_status gw_events_dispatch(gw_events *events, uint32_t budget_us, gw_error *error)
{
    if (events->dispatching)
        return GWI_FAIL(error, GW_ERROR_STATE, "gw_events_dispatch was called from a listener that it called");
    events->dispatching = true;
    uint64_t deadline = gwi_budget_deadline(budget_us);
    if (events->ended)
        gwi_events_reclaim(events);
    size_t due = begin_dispatch(events);
    gw_status failure = GW_OK;
    while (due) {
        if (!events->delivering.size)
            take_posted(events);
        size_t before = events->delivering.size;
        gw_status status = deliver_next(events, failure ? NULL : error);
        failure = failure ? failure : status;
        due -= before - events->delivering.size;
        if (gwi_has_passed(deadline))
            break;
    }
    events->dispatching = false;
    return failure ? failure : due ? GW_PENDING : GW_OK;
}

void gwi_posts_free(gw_events *events)
{
    post_block *lists[] = {events->spare, events->posted.first, events->delivering.first};
    for (size_t i = 0; i < GWI_COUNT(lists); i++) {
        for (post_block *block; (block = lists[i]);) {
            lists[i] = block->next;
            free_block(events, block);
        }
    }
}
