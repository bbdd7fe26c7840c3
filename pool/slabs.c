// A pool's memory: slabs, and the blocks that hold them.
#include "pool/idle.h"

#include <string.h>

#define WORN_GENERATION (UINT32_MAX / 4 * 3)

enum {
    SLAB_SLOTS = 256,
    SLAB_BYTES = 64 * 1024,
    MAX_BLOCK_BYTES = 256 << 20,
    FREED_BYTES_PER_FRAME = 256 << 10,
    SMALL_POOL_SLABS = 16,
    SLABS_AHEAD = 8,
    CACHE_LINE_BYTES = 64,
};

static uint8_t floor_log2(size_t value)
{
    uint8_t bits = 0;
    while (value >>= 1)
        bits++;
    return bits;
}

void gwi_slabs_init(gw_pool *pool)
{
    size_t alignment = GWI_MAX(pool->desc.alignment, 8); // AddressSanitizer tracks eight bytes at a time
    pool->desc.alignment = alignment;
    pool->stride = (pool->desc.object_size + alignment - 1) & ~(alignment - 1);
    size_t slots = GWI_MIN(GWI_MIN(SLAB_BYTES / pool->stride, SLAB_SLOTS), pool->desc.max_count * 2 - 1);
    pool->slab_shift = floor_log2(slots);
    pool->slab_slots = (size_t)1 << pool->slab_shift;
    // A window may outspan a tiny slab: the head of a block keeps any third block out of it.
    pool->window_shift = floor_log2(GWI_MAX(slab_bytes(pool), sizeof(gwi_pool_window)));
    pool->head.window_shift = (uint8_t)(pool->window_shift - floor_log2(sizeof(gwi_pool_window)));
    // In one block, objects a multiple of 256 bytes apart would crowd into few cache sets. Separate ones stagger them.
    if (!pool->keeps_order && pool->stride % 256 && pool->desc.initial_count <= MAX_BLOCK_BYTES / pool->stride)
        pool->first_block_slabs = (pool->desc.initial_count + pool->slab_slots - 1) >> pool->slab_shift;

    // Newton's method inverts the stride's odd part, doubling the correct bits in each round.
    pool->head.stride_shift = floor_log2(pool->stride & (0 - pool->stride));
    uintptr_t odd = pool->stride >> pool->head.stride_shift;
    pool->head.stride_inverse = odd;
    for (int round = 0; round < 5; round++)
        pool->head.stride_inverse *= 2 - odd * pool->head.stride_inverse;
}

// A block holds the generations, the phases, its head and the objects.
static size_t bytes_before_objects(size_t slots)
{
    return slots * (sizeof(uint32_t) + 1) + sizeof(gwi_pool_block);
}

static size_t block_bytes(const gw_pool *pool, size_t slots)
{
    return bytes_before_objects(slots) + pool->desc.alignment - 1 + slots * pool->stride;
}

static gwi_pool_block *allocate_block(gw_pool *pool, size_t first_slab)
{
    size_t slots = (first_slab ? 1 : GWI_MAX(pool->first_block_slabs, 1)) << pool->slab_shift;
    char *memory = gwi_allocate(&pool->desc.allocator, block_bytes(pool, slots));
    if (!memory)
        return NULL;
    char *objects = memory + bytes_before_objects(slots);
    objects += (0 - (uintptr_t)objects) & (pool->desc.alignment - 1);
    gwi_pool_block *block = (gwi_pool_block *)(void *)objects - 1;
    *block = (gwi_pool_block){.generations = (uint32_t *)(void *)memory,
                              .first_slot = (uint32_t)(first_slab << pool->slab_shift),
                              .capacity = (uint32_t)slots};
    GWI_HIDE(block->guard, sizeof block->guard);
    pool->blocks++;
    pool->bytes += slots * pool->stride;
    return block;
}

// With other blocks too, asking first whether an object is in this one would be a branch that no CPU can predict.
static void publish_only_block(gw_pool *pool)
{
    bool alone = pool->blocks == 1 && pool->slabs[0].block;
    pool->head.only_objects = alone ? (uintptr_t)(pool->slabs[0].block + 1) : 0;
    set_paths(pool);
}

static bool allocate_slab(gw_pool *pool, size_t number)
{
    if (!gwi_lookup_make_room(pool))
        return false;
    pool_slab *slab = &pool->slabs[number];
    size_t first = number << pool->slab_shift;
    gwi_pool_block *shared = pool->slabs[0].block;
    bool follows = shared && shared->slots == first && first < shared->capacity;
    slab->block = follows ? shared : allocate_block(pool, number);
    if (!slab->block)
        return false;
    slab->block->slots += pool->slab_slots;
    for (size_t slot = first; slot < first + pool->slab_slots; slot++) {
        *generation_of(pool, slot) = slab->generation;
        *phase_of(pool, slot) = PHASE_BLANK;
    }
    GWI_HIDE(slot_object(pool, first), slab_bytes(pool));
    gwi_lookup_add(pool, number);
    publish_only_block(pool);
    return true;
}

static bool add_slab(gw_pool *pool)
{
    size_t needed = GWI_MAX(pool->slab_count + 1, pool->first_block_slabs);
    pool_slab *slabs = slot_count(pool) >= SLOT_LIMIT
                           ? NULL
                           : gwi_grow(&pool->desc.allocator, pool->slabs, sizeof *slabs, &pool->slab_capacity, needed);
    if (!slabs)
        return false;
    pool->slabs = slabs;
    slabs[pool->slab_count++] = (pool_slab){.generation = pool->first_generation};
    return true;
}

bool gwi_slabs_give_notes(const gw_pool *pool, pool_slab *slab)
{
    if (slab->notes)
        return true;
    slab->notes = gwi_allocate(&pool->desc.allocator, pool->slab_slots * sizeof(slot_notes));
    for (size_t i = 0; slab->notes && i < pool->slab_slots; i++)
        slab->notes[i] = (slot_notes){.time_us = GWI_NEVER};
    return slab->notes != NULL;
}

// The lowest slot goes first, which keeps the objects close and lets the high slabs empty.
uint32_t gwi_slabs_take(gw_pool *pool)
{
    size_t slot = pool->first_blank;
    while (slot < slot_count(pool)) {
        if (slab_of(pool, slot)->used == pool->slab_slots)
            slot = next_slab_start(pool, slot);
        else if (slab_of(pool, slot)->block && *phase_of(pool, slot) != PHASE_BLANK)
            slot++;
        else
            break;
    }
    pool->first_blank = slot;
    if (slot == slot_count(pool) && !add_slab(pool))
        return NO_SLOT;
    pool_slab *slab = slab_of(pool, slot);
    if (!slab->block && !allocate_slab(pool, slot >> pool->slab_shift))
        return NO_SLOT;
    if (pool->keeps_order && !gwi_slabs_give_notes(pool, slab)) {
        pool->has_empty_slab = true;
        return NO_SLOT;
    }
    slab->used++;
    slab->block->used++;
    *phase_of(pool, slot) = PHASE_HELD;
    return (uint32_t)slot;
}

void gwi_slabs_give_back(gw_pool *pool, uint32_t slot)
{
    pool_slab *slab = slab_of(pool, slot);
    *phase_of(pool, slot) = PHASE_BLANK;
    pool->first_blank = GWI_MIN(pool->first_blank, slot);
    slab->used--;
    pool->has_empty_slab |= --slab->block->used == 0;
}

// The slab's phases, from its last slot to its first.
static const uint8_t *phases_of_slab(const gw_pool *pool, size_t number)
{
    return phase_of(pool, ((number + 1) << pool->slab_shift) - 1);
}

// Each slab's phases are on another page, so a search for live objects waits for memory unless it asks ahead.
static bool may_have_live(const gw_pool *pool, size_t number)
{
    size_t ahead = number + SLABS_AHEAD;
    if (ahead < pool->slab_count && pool->slabs[ahead].block)
        for (size_t i = 0; i <= pool->slab_slots; i += CACHE_LINE_BYTES)
            GWI_PREFETCH(phases_of_slab(pool, ahead) + i);
    const uint8_t *phases = phases_of_slab(pool, number);
    uint64_t all = 0, eight;
    for (size_t i = 0; i + sizeof eight <= pool->slab_slots; i += sizeof eight) {
        memcpy(&eight, phases + i, sizeof eight);
        all |= eight;
    }
    return pool->slab_slots < sizeof eight || all & UINT64_MAX / UINT8_MAX * PHASE_ANY_LIVE;
}

uint32_t gwi_slabs_next_live(const gw_pool *pool, size_t slot)
{
    for (size_t end; slot < slot_count(pool) && live_count(pool); slot = end) {
        end = next_slab_start(pool, slot);
        if (!slab_of(pool, slot)->block ||
            (end - slot == pool->slab_slots && !may_have_live(pool, slot >> pool->slab_shift)))
            continue;
        for (const uint8_t *phase = phase_of(pool, slot); slot < end; slot++, phase--)
            if (*phase & PHASE_ANY_LIVE)
                return (uint32_t)slot;
    }
    return NO_SLOT;
}

// Its slots come back at a generation that none of them has had, so their old handles stay stale. If that would leave
// them little life, the slab counts as full for ever, and its numbers are not used again.
static void free_slab(gw_pool *pool, size_t number)
{
    pool_slab *slab = &pool->slabs[number];
    gwi_pool_block *block = slab->block;
    size_t first = number << pool->slab_shift;
    uint32_t generation = 0;
    const uint32_t *generations = generation_of(pool, first);
    for (size_t i = 0; i < pool->slab_slots; i++)
        generation = GWI_MAX(generation, generations[i]);
    gwi_lookup_remove(pool, number);
    GWI_SHOW(slot_object(pool, first), slab_bytes(pool));
    gwi_release(&pool->desc.allocator, slab->notes, pool->slab_slots * sizeof(slot_notes));
    *slab =
        (pool_slab){.generation = generation, .used = generation > WORN_GENERATION ? (uint32_t)pool->slab_slots : 0};
    if (first > block->first_slot)
        return;
    pool->blocks--;
    pool->bytes -= block->capacity * pool->stride;
    GWI_SHOW(block->guard, sizeof block->guard);
    gwi_release(&pool->desc.allocator, block->generations, block_bytes(pool, block->capacity));
}

// New slabs start at the generation of those that are forgotten here, which must leave them half their life.
static void forget_high_slabs(gw_pool *pool)
{
    for (; pool->slab_count; pool->slab_count--) {
        const pool_slab *last = &pool->slabs[pool->slab_count - 1];
        if (last->block || last->generation > UINT32_MAX / 2)
            break;
        pool->first_generation = GWI_MAX(pool->first_generation, last->generation);
    }
    pool->first_blank = GWI_MIN(pool->first_blank, slot_count(pool));
}

// The newest go first, as a heap shrinks from its top: in the other order, the last would make malloc give all their
// pages back to the system in one call. A slab's own count is asked first, since each block's is on another page.
static void free_empty_blocks(gw_pool *pool, size_t most)
{
    size_t end = pool->blocks - GWI_MIN(most, pool->blocks);
    for (size_t i = pool->slab_count; pool->blocks > end && i-- > 0;)
        if (!pool->slabs[i].used && pool->slabs[i].block && !pool->slabs[i].block->used)
            free_slab(pool, i);
    pool->has_empty_slab = pool->blocks && pool->blocks == end;
    forget_high_slabs(pool);
    gwi_stack_forget_above_top(pool);
    publish_only_block(pool);
}

static void drop_tables(gw_pool *pool)
{
    gwi_stack_free(pool);
    gwi_lookup_drop(pool);
    gwi_delay_free(pool);
    gwi_release(&pool->desc.allocator, pool->slabs, pool->slab_capacity * sizeof(pool_slab));
    pool->slabs = NULL;
    pool->slab_capacity = 0;
}

// A large pool's two tables, about a hundredth of its peak, wait for a trim. They may be all that lies above the freed
// slabs in malloc's heap, so freeing them could be that one long call.
void gwi_slabs_free_some(gw_pool *pool)
{
    if (!pool->has_empty_slab)
        return;
    free_empty_blocks(pool, GWI_MAX(FREED_BYTES_PER_FRAME / slab_bytes(pool), 1));
    if (!pool->slab_count && pool->slab_capacity <= SMALL_POOL_SLABS)
        drop_tables(pool);
}

void gwi_slabs_trim(gw_pool *pool)
{
    free_empty_blocks(pool, SIZE_MAX);
    if (!pool->slab_count) {
        drop_tables(pool);
        return;
    }
    gwi_lookup_shrink(pool);
    size_t bytes = pool->slab_count * sizeof(pool_slab);
    bool roomy =
        pool->slab_capacity > GWI_MAX(pool->slab_count * 4, GWI_MAX(pool->first_block_slabs, SMALL_POOL_SLABS));
    pool_slab *slabs = roomy ? gwi_allocate(&pool->desc.allocator, bytes) : NULL;
    if (!slabs)
        return;
    memcpy(slabs, pool->slabs, bytes);
    gwi_release(&pool->desc.allocator, pool->slabs, pool->slab_capacity * sizeof(pool_slab));
    pool->slabs = slabs;
    pool->slab_capacity = pool->slab_count;
}

void gwi_slabs_free(gw_pool *pool)
{
    for (size_t i = pool->slab_count; i-- > 0;)
        if (pool->slabs[i].block)
            free_slab(pool, i);
    drop_tables(pool);
}
