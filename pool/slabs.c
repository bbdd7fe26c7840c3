// A pool's memory: slabs, and the arrays that describe their slots.
#include "pool/internal.h"

#include <string.h>

enum {
    SLAB_BYTES = 64 * 1024,
    MAX_RUN_BYTES = 256 << 20,
};

// These let a pool with no memory take the inline paths like any other. They are never written.
static const uint32_t no_state = GWI_POOL_BLANK;
static const gwi_pool_entry no_entry = {NULL, (uint32_t *)&no_state};

static uint8_t floor_log2(size_t value)
{
    uint8_t bits = 0;
    while (value >>= 1)
        bits++;
    return bits;
}

size_t gwi_slabs_bytes(const gw_pool *pool)
{
    return pool->head.slab_slots * pool->stride;
}

size_t gwi_slabs_in_memory(const gw_pool *pool)
{
    return pool->slabs_in_memory + (pool->run ? pool->run_slabs - pool->run_users : 0);
}

static size_t allocation_bytes(const gw_pool *pool, size_t slabs)
{
    return slabs * gwi_slabs_bytes(pool) + pool->desc.alignment - 1;
}

static char *first_aligned(const gw_pool *pool, char *memory)
{
    return memory + ((0 - (uintptr_t)memory) & (pool->desc.alignment - 1));
}

// With slabs elsewhere too, asking first whether an object is in the run would be a branch that no CPU can predict.
static void publish_run(gw_pool *pool)
{
    bool alone = pool->run && pool->run_users == pool->slabs_in_memory;
    pool->head.run_start = alone ? (uintptr_t)first_aligned(pool, pool->run) : 0;
    pool->head.run_slots = alone ? GWI_MIN(pool->slot_count, pool->run_slabs << pool->slab_shift) : 0;
    pool->head.run_bytes = pool->head.run_slots * pool->stride;
}

// The arrays share one allocation, in the order idle, slabs, notes, states.
static size_t array_bytes(const gw_pool *pool, size_t slots, bool notes)
{
    return (idle_capacity(pool, slots) + 1) * sizeof(gwi_pool_entry) + (slots >> pool->slab_shift) * sizeof(pool_slab) +
           slots * (sizeof(uint32_t) + (notes ? sizeof(slot_notes) : 0));
}

static void drop_arrays(gw_pool *pool)
{
    gwi_lookup_drop(pool);
    gwi_release(&pool->desc.allocator, pool->idle, array_bytes(pool, pool->slot_capacity, pool->keeps_notes));
    pool->idle = NULL;
    pool->bottom = pool->head.top = (gwi_pool_entry *)&no_entry;
    pool->slot_count = pool->slot_capacity = pool->first_blank = 0;
    set_fast_floor(pool);
}

void gwi_slabs_init(gw_pool *pool)
{
    size_t alignment = GWI_MAX(pool->desc.alignment, 8); // AddressSanitizer tracks eight bytes at a time
    pool->desc.alignment = alignment;
    pool->stride = (pool->desc.object_size + alignment - 1) & ~(alignment - 1);
    size_t slots = GWI_MIN(GWI_MIN(SLAB_BYTES / pool->stride, SLAB_SLOTS), pool->desc.max_count * 2 - 1);
    pool->slab_shift = floor_log2(slots);
    pool->head.slab_slots = (uintptr_t)1 << pool->slab_shift;
    pool->head.window_shift = floor_log2(gwi_slabs_bytes(pool));
    // In one run, objects a multiple of 256 bytes apart would crowd into few cache sets. Separate slabs stagger them.
    if (!pool->keeps_notes && pool->stride % 256 && pool->desc.initial_count <= MAX_RUN_BYTES / pool->stride)
        pool->run_slabs = (pool->desc.initial_count + pool->head.slab_slots - 1) >> pool->slab_shift;

    // Newton's method inverts the stride's odd part, doubling the correct bits in each round.
    pool->head.stride_shift = floor_log2(pool->stride & (0 - pool->stride));
    uintptr_t odd = pool->stride >> pool->head.stride_shift;
    pool->head.stride_inverse = odd;
    for (int round = 0; round < 5; round++)
        pool->head.stride_inverse *= 2 - odd * pool->head.stride_inverse;
    drop_arrays(pool);
}

static bool move_arrays(gw_pool *pool, size_t slots, bool with_notes)
{
    gwi_pool_entry *idle =
        slots > SIZE_MAX / 128 ? NULL : gwi_allocate(&pool->desc.allocator, array_bytes(pool, slots, with_notes));
    if (!idle)
        return false;
    pool_slab *slabs = (pool_slab *)(idle + idle_capacity(pool, slots) + 1);
    slot_notes *notes = (slot_notes *)(slabs + (slots >> pool->slab_shift));
    uint32_t *states = (uint32_t *)(notes + (with_notes ? slots : 0));
    size_t count = idle_count(pool);
    for (size_t i = 0; i <= idle_capacity(pool, slots); i++)
        idle[i] =
            i < count ? (gwi_pool_entry){pool->bottom[i].object, states + entry_slot(pool, pool->bottom[i])} : no_entry;
    if (pool->idle) {
        memcpy(slabs, pool->slabs, (pool->slot_count >> pool->slab_shift) * sizeof *slabs);
        memcpy(notes, pool->notes, pool->keeps_notes ? pool->slot_count * sizeof *notes : 0);
        memcpy(states, pool->head.states, pool->slot_count * sizeof *states);
    }
    gwi_release(&pool->desc.allocator, pool->idle, array_bytes(pool, pool->slot_capacity, pool->keeps_notes));
    pool->idle = pool->bottom = idle;
    pool->head.top = idle + count;
    pool->slabs = slabs;
    pool->notes = notes;
    pool->head.states = states;
    pool->slot_capacity = slots;
    gwi_lookup_rebuild(pool);
    set_fast_floor(pool);
    return true;
}

bool gwi_slabs_keep_notes(gw_pool *pool)
{
    if (pool->keeps_notes)
        return true;
    if (pool->slot_capacity && !move_arrays(pool, pool->slot_capacity, true))
        return false;
    for (size_t slot = 0; slot < pool->slot_count; slot++)
        pool->notes[slot] = (slot_notes){.time_us = GWI_NEVER};
    pool->keeps_notes = true;
    pool->head.state_mask = UINT32_MAX;
    set_fast_floor(pool);
    return true;
}

static bool add_slab(gw_pool *pool)
{
    if (pool->slot_count == pool->slot_capacity) {
        size_t slots = GWI_MAX(pool->slot_count * 2, pool->desc.initial_count);
        slots = (GWI_MAX(slots, 1) + pool->head.slab_slots - 1) >> pool->slab_shift << pool->slab_shift;
        if (pool->slot_count >= SLOT_LIMIT || !move_arrays(pool, slots, pool->keeps_notes))
            return false;
    }
    pool->slabs[pool->slot_count >> pool->slab_shift] = (pool_slab){0};
    for (uint32_t i = 0; i < pool->head.slab_slots; i++)
        pool->head.states[pool->slot_count++] = pool->first_state | GWI_POOL_BLANK;
    return true;
}

static bool allocate_slab(gw_pool *pool, pool_slab *slab)
{
    if (!gwi_lookup_make_room(pool))
        return false;
    size_t number = (size_t)(slab - pool->slabs);
    bool in_run = number < pool->run_slabs;
    if (in_run && !pool->run)
        pool->run = gwi_allocate(&pool->desc.allocator, allocation_bytes(pool, pool->run_slabs));
    slab->memory = in_run ? pool->run : gwi_allocate(&pool->desc.allocator, allocation_bytes(pool, 1));
    if (!slab->memory)
        return false;
    slab->objects = first_aligned(pool, slab->memory) + (in_run ? number * gwi_slabs_bytes(pool) : 0);
    GWI_HIDE(slab->objects, gwi_slabs_bytes(pool));
    gwi_lookup_add(pool, number);
    pool->slabs_in_memory++;
    pool->run_users += in_run;
    publish_run(pool);
    return true;
}

// The lowest slot goes first, which keeps the objects close and lets the high slabs empty.
uint32_t gwi_slabs_take(gw_pool *pool)
{
    size_t slot = pool->first_blank;
    while (slot < pool->slot_count && slot_phase(pool, slot) != GWI_POOL_BLANK) {
        bool full = pool->slabs[slot >> pool->slab_shift].used == pool->head.slab_slots;
        slot = (full ? slot | (pool->head.slab_slots - 1) : slot) + 1;
    }
    pool->first_blank = slot;
    if (slot == pool->slot_count && !add_slab(pool))
        return NO_SLOT;
    pool_slab *slab = &pool->slabs[slot >> pool->slab_shift];
    if (!slab->memory && !allocate_slab(pool, slab))
        return NO_SLOT;
    slab->used++;
    slot_set_phase(pool, slot, GWI_POOL_HELD);
    return (uint32_t)slot;
}

void gwi_slabs_give_back(gw_pool *pool, uint32_t slot)
{
    slot_set_phase(pool, slot, GWI_POOL_BLANK);
    pool->first_blank = GWI_MIN(pool->first_blank, slot);
    pool->has_empty_slab |= --pool->slabs[slot >> pool->slab_shift].used == 0;
}

static void free_slabs(gw_pool *pool, bool even_if_used)
{
    for (size_t i = 0; i < pool->slot_count >> pool->slab_shift; i++) {
        pool_slab *slab = &pool->slabs[i];
        if (slab->memory && (even_if_used || !slab->used)) {
            GWI_SHOW(slab->objects, gwi_slabs_bytes(pool));
            if (i >= pool->run_slabs) {
                gwi_release(&pool->desc.allocator, slab->memory, allocation_bytes(pool, 1));
            } else if (--pool->run_users == 0) {
                gwi_release(&pool->desc.allocator, pool->run, allocation_bytes(pool, pool->run_slabs));
                pool->run = NULL;
            }
            *slab = (pool_slab){0};
            pool->slabs_in_memory--;
        }
    }
}

// Forgets the slots above the last slab in memory. They come back at a generation that none of them has had, so
// their old handles stay stale. That must leave new slots half their life, or each would be retired in turn.
static void forget_high_slots(gw_pool *pool)
{
    size_t kept = pool->slot_count;
    while (kept && !pool->slabs[(kept - 1) >> pool->slab_shift].memory)
        kept -= pool->head.slab_slots;
    if (kept > pool->slot_capacity / 4)
        return;
    uint32_t first_state = pool->first_state;
    for (size_t slot = kept; slot < pool->slot_count; slot++)
        first_state = GWI_MAX(first_state, pool->head.states[slot] & ~(uint32_t)GWI_POOL_PHASE);
    if (first_state > WORN_OUT / 2)
        return;
    pool->first_state = first_state;
    pool->slot_count = kept;
    pool->first_blank = GWI_MIN(pool->first_blank, kept);
    if (!kept)
        drop_arrays(pool);
    else
        (void)move_arrays(pool, kept, pool->keeps_notes); // without memory, the larger arrays stay
}

void gwi_slabs_free_empty(gw_pool *pool)
{
    if (!pool->has_empty_slab)
        return;
    pool->has_empty_slab = false;
    free_slabs(pool, false);
    gwi_lookup_shrink(pool);
    // No entry may lead from a freed address to a slot.
    for (gwi_pool_entry *entry = pool->head.top; entry <= pool->idle + idle_capacity(pool, pool->slot_capacity);
         entry++)
        *entry = no_entry;
    forget_high_slots(pool);
    publish_run(pool);
}

void gwi_slabs_free(gw_pool *pool)
{
    free_slabs(pool, true);
    drop_arrays(pool);
}
