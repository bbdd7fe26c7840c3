// The stack of a plain pool's idle objects. It grows by segments, so nothing on it is ever moved.
#include "pool/idle.h"

enum {
    ENTRIES_AT_ONCE = 64,
};

static const uint8_t no_phase = PHASE_BLANK; // never written

static size_t segment_bytes(size_t capacity)
{
    return sizeof(stack_segment) + (GWI_POOL_LOOK_AHEAD + capacity) * sizeof(gwi_pool_entry);
}

static gwi_pool_entry *bottom_of(stack_segment *segment)
{
    return segment->entries + GWI_POOL_LOOK_AHEAD;
}

static void enter_segment(gw_pool *pool, stack_segment *segment, size_t count)
{
    pool->segment = segment;
    pool->bottom = bottom_of(segment);
    pool->head.top = pool->bottom + count;
    set_paths(pool);
}

static stack_segment *highest_segment(const gw_pool *pool)
{
    stack_segment *segment = pool->segment;
    while (segment && segment->above)
        segment = segment->above;
    return segment;
}

// Each new segment doubles the room. Its pages stay untouched until that many objects are idle.
bool gwi_stack_make_room(gw_pool *pool)
{
    if (pool->keeps_order || pool->objects < pool->stack_capacity)
        return true;
    size_t capacity = GWI_MAX(GWI_MAX(pool->stack_capacity, pool->desc.initial_count), pool->slab_slots);
    stack_segment *added =
        capacity > SIZE_MAX / 32 ? NULL : gwi_allocate(&pool->desc.allocator, segment_bytes(capacity));
    if (!added)
        return false;
    *added = (stack_segment){.below = highest_segment(pool), .capacity = capacity};
    for (int i = 0; i < GWI_POOL_LOOK_AHEAD; i++)
        added->entries[i] = (gwi_pool_entry){pool, NULL}; // to prefetch NULL would walk the page tables each time
    pool->stack_capacity += capacity;
    if (added->below)
        added->below->above = added;
    else
        enter_segment(pool, added, 0);
    return true;
}

// A release reads the entry at the top. Writing them all at once would stall a large pool on its page faults.
static void raise_ceiling(gw_pool *pool)
{
    if (pool->head.top == pool->bottom + pool->segment->capacity) {
        pool->idle_elsewhere += pool->segment->capacity;
        enter_segment(pool, pool->segment->above, 0);
    }
    stack_segment *segment = pool->segment;
    for (int i = 0; i < ENTRIES_AT_ONCE && segment->written < segment->capacity; i++)
        pool->bottom[segment->written++] = (gwi_pool_entry){NULL, (uint8_t *)&no_phase};
    set_paths(pool);
}

void gwi_stack_push(gw_pool *pool, void *object, uint8_t *phase)
{
    if (GWI_UNLIKELY(pool->head.top == pool->bottom + pool->segment->written))
        raise_ceiling(pool);
    gwi_pool_push(&pool->head, pool->head.top, object, phase);
}

gwi_pool_entry gwi_stack_pop(gw_pool *pool)
{
    if (pool->head.top == pool->bottom) {
        pool->idle_elsewhere -= pool->segment->below->capacity;
        enter_segment(pool, pool->segment->below, pool->segment->below->capacity);
    }
    return *--pool->head.top;
}

// Frees segments from the highest down, while the rest have room for `count` objects.
static void free_segments(gw_pool *pool, size_t count)
{
    for (stack_segment *gone = highest_segment(pool), *below; gone && pool->stack_capacity - gone->capacity >= count;
         gone = below) {
        below = gone->below;
        *(below ? &below->above : &pool->segment) = NULL;
        pool->stack_capacity -= gone->capacity;
        gwi_release(&pool->desc.allocator, gone, segment_bytes(gone->capacity));
    }
    if (!pool->segment)
        pool->head.top = pool->bottom = NULL;
    set_paths(pool);
}

// The objects that are left are pushed again, over the entries that have been read.
void gwi_stack_sweep(gw_pool *pool)
{
    stack_segment *from = pool->segment;
    if (!from)
        return;
    size_t count = idle_count(pool);
    while (from->below)
        from = from->below;
    pool->idle_elsewhere = 0;
    enter_segment(pool, from, 0);
    for (size_t i = 0; count; count--, i++) {
        if (i == from->capacity) {
            from = from->above;
            i = 0;
        }
        gwi_pool_entry entry = bottom_of(from)[i];
        if (*entry.phase != PHASE_BLANK)
            gwi_stack_push(pool, entry.object, entry.phase);
    }
    free_segments(pool, pool->objects);
}

void gwi_stack_forget_above_top(gw_pool *pool)
{
    for (stack_segment *segment = pool->segment; segment; segment = segment->above)
        segment->written = segment == pool->segment ? (size_t)(pool->head.top - pool->bottom) : 0;
    set_paths(pool);
}

void gwi_stack_free(gw_pool *pool)
{
    free_segments(pool, 0);
}
