// The send queue. A send only copies its packet in. Frames are made when their turn comes, so whatever depends on order
// is applied in wire order, and off the game thread.
#ifndef GAMEWIRE_NET_CORE_QUEUE_H
#define GAMEWIRE_NET_CORE_QUEUE_H

#include "net/frame/codec.h"

enum {
    GWI_WRITE_BYTES = 256 << 10 // as much of the queue as goes into one write
};

typedef enum gwi_item_kind {
    GWI_ITEM_PACKET,  // with `number` for the request field
    GWI_ITEM_REQUEST, // a packet that holds `request`
    GWI_ITEM_LATEST,  // the place of `latest`, which is a pooled packet or NULL; its body is the key
    GWI_ITEM_FIELD,   // only a patch
    GWI_ITEM_LAYOUT,  // holds `layout`
    GWI_ITEM_RESEND,  // the place of the requests that outlasted their connection
} gwi_item_kind;

// Its patch and its body follow it.
typedef struct gwi_item {
    union {
        uint64_t number;
        struct gwi_request *request;
        struct gwi_item *latest;
        gw_layout *layout;
    };
    uint32_t size, command;
    uint16_t patch_size;
    uint8_t kind;
    bool is_login;
} gwi_item;

typedef struct gwi_chunk {
    struct gwi_chunk *next;
    uint8_t *read, *written, *end;
} gwi_chunk;

// Items in order, packed into pooled chunks. They never move.
typedef struct gwi_queue {
    gwi_chunk *first, *last;
    size_t bytes;
} gwi_queue;

static inline size_t gwi_item_size(const gwi_item *item)
{
    return (sizeof *item + item->patch_size + item->size + 7) & ~(size_t)7;
}

GWI_INLINE gwi_item *gwi_item_write(void *to, const gwi_item *item, const void *patch, const void *body)
{
    uint8_t *rest = (uint8_t *)to + sizeof *item;
    *(gwi_item *)to = *item;
    if (patch && item->patch_size)
        memcpy(rest, patch, item->patch_size);
    if (body)
        memcpy(rest + item->patch_size, body, item->size);
    return to;
}

static inline gwi_draft gwi_item_draft(const gwi_item *item)
{
    const uint8_t *patch = (const uint8_t *)(item + 1);
    return (gwi_draft){patch + item->patch_size,
                       patch,
                       item->size,
                       item->patch_size,
                       item->number,
                       item->command,
                       false,
                       item->is_login};
}

// Adds a chunk that has room for `size`, or gives NULL.
gwi_chunk *gwi_queue_grow(gwi_queue *queue, gw_buffer_pool *pool, size_t size);
void gwi_queue_drop_chunk(gwi_queue *queue);
// Moves whole chunks from the front of `from` to the back of `to`, until at least `bytes` have moved.
void gwi_queue_move(gwi_queue *to, gwi_queue *from, size_t bytes);

// NULL without memory.
GWI_INLINE gwi_item *gwi_queue_add(gwi_queue *queue, gw_buffer_pool *pool, const gwi_item *item, const void *patch,
                                   const void *body)
{
    size_t size = gwi_item_size(item);
    gwi_chunk *chunk = queue->last;
    if (GWI_UNLIKELY(!chunk || size > (size_t)(chunk->end - chunk->written)))
        chunk = gwi_queue_grow(queue, pool, size);
    if (!chunk)
        return NULL;
    // The I/O side read this memory last, and the sender's unlock would wait for each line to come back.
    for (size_t ahead = 0; ahead < GWI_MIN(size, GWI_PREFETCH_BYTES); ahead += 64)
        GWI_PREFETCH_TO_WRITE(chunk->written + GWI_PREFETCH_BYTES + ahead);
    gwi_item *added = gwi_item_write(chunk->written, item, patch, body);
    chunk->written += size;
    queue->bytes += size;
    return added;
}

// NULL if there is none.
static inline gwi_item *gwi_queue_first(const gwi_queue *queue)
{
    return queue->first ? (gwi_item *)(void *)queue->first->read : NULL;
}

// `size` is that item's.
static inline void gwi_queue_remove_first(gwi_queue *queue, size_t size)
{
    gwi_chunk *chunk = queue->first;
    chunk->read += size;
    queue->bytes -= size;
    GWI_PREFETCH(chunk->read + GWI_PREFETCH_BYTES);
    if (chunk->read == chunk->written)
        gwi_queue_drop_chunk(queue);
}

#endif
