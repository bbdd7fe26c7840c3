// Inside an object pool. Objects are numbered by slot, and lie in slabs of equal size. A slab is one allocation, a
// block, except that the slabs for `initial_count` may share the first. All bookkeeping is kept outside the objects, so
// a release touches no cold memory, and none that is kept for each slot ever moves, so growing copies nothing.
#ifndef GAMEWIRE_POOL_INTERNAL_H
#define GAMEWIRE_POOL_INTERNAL_H

#include "base/error.h"
#include "base/name_map.h"
#include "base/system.h"
#include "pool/poison.h"
#include <gamewire/pool.h>

#undef gw_pool_acquire
#undef gw_pool_release

#define NO_WINDOW UINTPTR_MAX
#define NO_SLOT UINT32_MAX
#define SLOT_LIMIT ((size_t)1 << 30)

// A slot's generation goes up when a life is first given a handle, so an acquire and a release touch only its phase.
// A handle is the generation above the slot's number.
enum {
    PHASE_NAMED = 2, // live, with a handle. Without GWI_POOL_LIVE as well, in the slot's last generation.
    PHASE_BLANK = 4, // no object
    PHASE_HELD = 8,  // in a hook, or out of generations
    PHASE_ANY_LIVE = GWI_POOL_LIVE | PHASE_NAMED,
};

typedef struct slot_notes {
    uint64_t time_us; // idle: since when; live: when to release it, or GWI_NEVER
    union {
        uint32_t frame; // idle: since when
        uint32_t spoke; // with a delayed release: its list in the wheel
    };
    uint32_t older, newer;  // its neighbours in the idle list, or in the live one
    uint32_t before, after; // and in the wheel
} slot_notes;

typedef struct slot_list {
    uint32_t oldest, newest;
} slot_list;

typedef struct pool_slab {
    gwi_pool_block *block; // NULL until a slot needs it
    slot_notes *notes;     // with `keeps_order`, or once one of its objects has had a delayed release
    uint32_t used;         // slots that are not blank
    uint32_t generation;   // without a block: the last that any of its slots has had
} pool_slab;

// The three names of an object, so that each is worked out once.
typedef struct pool_place {
    void *object;
    uint8_t *phase;
    uint32_t slot;
} pool_place;

// A part of the idle stack. Those below the current one are full.
typedef struct stack_segment {
    struct stack_segment *below, *above;
    size_t capacity;
    size_t written; // later entries may hold anything
    gwi_pool_entry entries[];
} stack_segment;

typedef struct window_table {
    gwi_pool_window *windows;
    uintptr_t *numbers; // which window each place is for
    size_t capacity;
    size_t taken, live; // places that have a number, and those of them that still lead to a block
    size_t displaced;   // windows that found their first place in use
} window_table;

struct gw_pool {
    gwi_pool_head head;
    uintptr_t hooked_floor, hooked_ceiling; // like the head's, for a quick path that runs the template and the hooks

    // The idle objects are on a stack, or with `keeps_order` in a list.
    stack_segment *segment;
    gwi_pool_entry *bottom; // of that segment
    size_t stack_capacity;
    size_t idle_elsewhere;  // in the segments below, or in the list
    slot_list idle, live;   // the second only with `recycle_oldest`
    uint32_t first_resting; // it and those newer in the list wait for the next update
    uint32_t next_to_ask;   // where `should_expire` goes on
    size_t resting;

    pool_slab *slabs;
    size_t slab_count, slab_capacity;
    size_t stride, slab_slots;
    size_t first_block_slabs;
    uint8_t slab_shift, window_shift;
    size_t first_blank; // no slot below it is blank

    window_table table;
    window_table next_table; // takes over once it has been built, a step at a time
    size_t cleared_places, entered_slabs;

    struct wheel_spoke *wheel; // once an object has had a delayed release

    size_t objects, peak, misses, blocks, bytes;
    uint32_t first_generation, frame;
    uint64_t now_us, last_used_us;
    uint64_t create_ns, create_count;
    gw_status source_status; // GW_OK, GW_PENDING, or GW_ERROR_STATE while not loaded
    bool has_empty_slab;
    bool keeps_order; // its settings give it an order, a limit or a clock to keep
    bool managed;     // for that or another reason it takes no quick path
    bool asleep;      // it has unloaded, or its source failed, so it does not refill until it is used
    bool locked;      // by a hook that must not use the pool
    const char *name;
    gw_pool_desc desc; // with the defaults filled in
};

struct gw_pools {
    gw_allocator allocator;
    gwi_name_map by_name;
    gw_pool **list;
    size_t count, capacity;
};

static inline size_t slot_count(const gw_pool *pool)
{
    return pool->slab_count << pool->slab_shift;
}

static inline size_t slab_bytes(const gw_pool *pool)
{
    return pool->slab_slots * pool->stride;
}

static inline pool_slab *slab_of(const gw_pool *pool, size_t slot)
{
    return &pool->slabs[slot >> pool->slab_shift];
}

static inline size_t next_slab_start(const gw_pool *pool, size_t slot)
{
    return (slot | (pool->slab_slots - 1)) + 1;
}

// These need the slot's slab to have a block.
static inline slot_notes *notes_of(const gw_pool *pool, size_t slot)
{
    return slab_of(pool, slot)->notes + (slot & (pool->slab_slots - 1));
}

static inline uint8_t *phase_of(const gw_pool *pool, size_t slot)
{
    gwi_pool_block *block = slab_of(pool, slot)->block;
    return gwi_pool_phase((uintptr_t)(block + 1), slot - block->first_slot);
}

static inline uint32_t *generation_of(const gw_pool *pool, size_t slot)
{
    const gwi_pool_block *block = slab_of(pool, slot)->block;
    return block->generations + (slot - block->first_slot);
}

static inline void *slot_object(const gw_pool *pool, size_t slot)
{
    gwi_pool_block *block = slab_of(pool, slot)->block;
    return (char *)(block + 1) + (slot - block->first_slot) * pool->stride;
}

GWI_INLINE pool_place place_of(const gw_pool *pool, uint32_t slot)
{
    return (pool_place){slot_object(pool, slot), phase_of(pool, slot), slot};
}

static inline size_t idle_count(const gw_pool *pool)
{
    return pool->idle_elsewhere + ((uintptr_t)pool->head.top - (uintptr_t)pool->bottom) / sizeof(gwi_pool_entry);
}

static inline size_t live_count(const gw_pool *pool)
{
    return pool->objects - idle_count(pool);
}

// Opens or closes the quick paths. The acquire that would set a new peak always takes the full one.
static inline void set_paths(gw_pool *pool)
{
    size_t never_used = pool->objects - GWI_MIN(pool->peak + pool->idle_elsewhere, pool->objects);
    bool open = pool->segment && !pool->managed && !pool->locked;
    pool->hooked_floor = open ? (uintptr_t)pool->bottom + never_used * sizeof(gwi_pool_entry) : UINTPTR_MAX;
    pool->hooked_ceiling = open ? (uintptr_t)(pool->bottom + pool->segment->written) : 0;
    pool->head.floor = pool->desc.on_acquire || pool->desc.template_object ? UINTPTR_MAX : pool->hooked_floor;
    pool->head.ceiling = pool->desc.on_release ? 0 : pool->hooked_ceiling;
    pool->head.only_ceiling = pool->head.only_objects ? pool->head.ceiling : 0;
}

static inline void set_locked(gw_pool *pool, bool locked)
{
    pool->locked = locked;
    set_paths(pool);
}

// slabs.c: memory and slots
void gwi_slabs_init(gw_pool *pool);
void gwi_slabs_free(gw_pool *pool);
bool gwi_slabs_give_notes(const gw_pool *pool, pool_slab *slab);
// A blank slot with memory behind it, now held; or NO_SLOT.
uint32_t gwi_slabs_take(gw_pool *pool);
void gwi_slabs_give_back(gw_pool *pool, uint32_t slot);
// The first live slot from this one on, or NO_SLOT.
uint32_t gwi_slabs_next_live(const gw_pool *pool, size_t slot);
// Frees as many empty slabs as a frame has time for.
void gwi_slabs_free_some(gw_pool *pool);
// Frees them all, and shrinks the tables.
void gwi_slabs_trim(gw_pool *pool);

// lookup.c: from addresses to slots
// The place of this window in the table, or the unused one where it belongs.
static inline size_t find_window(const window_table *table, uintptr_t number)
{
    size_t mask = table->capacity - 1, place = number & mask;
    while (GWI_UNLIKELY(table->numbers[place] != number && table->numbers[place] != NO_WINDOW))
        place = (place + (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> 32 | 1)) & mask;
    return place;
}

// False unless one of the pool's slots starts at this address. A foreign pointer is never read.
GWI_INLINE bool find_object(const gw_pool *pool, const void *object, pool_place *found)
{
    if (!pool->table.capacity)
        return false;
    uintptr_t address = (uintptr_t)object;
    size_t place = find_window(&pool->table, address >> pool->window_shift);
    uintptr_t offset = gwi_pool_offset(&pool->table.windows[place], address);
    uintptr_t index = gwi_pool_index(&pool->head, offset);
    const gwi_pool_block *block = gwi_pool_block_at(address - offset);
    if (index >= block->slots)
        return false;
    *found = (pool_place){(void *)object, gwi_pool_phase(address - offset, index), block->first_slot + (uint32_t)index};
    return true;
}

// Room for one more slab.
bool gwi_lookup_make_room(gw_pool *pool);
void gwi_lookup_add(gw_pool *pool, size_t slab);
void gwi_lookup_remove(gw_pool *pool, size_t slab);
void gwi_lookup_shrink(gw_pool *pool);
void gwi_lookup_drop(gw_pool *pool);

// delay.c: delayed releases
// For a live object, in a pool that has a wheel.
void gwi_delay_cancel(const gw_pool *pool, uint32_t slot);
// Call it once the pool's time has advanced by `elapsed_us`.
void gwi_delay_release_due(gw_pool *pool, uint32_t elapsed_us);
void gwi_delay_free(gw_pool *pool);

// pool.c: an object's life
// Makes one idle object. Unless it may `wait`, it returns GW_PENDING while the source loads.
gw_status gwi_pool_make_idle(gw_pool *pool, bool wait, gw_error *error);
// Destroys an object that is not live. The caller takes it from among the idle ones.
void gwi_pool_unmake(gw_pool *pool, uint32_t slot);
gw_status gwi_pool_release_slot(gw_pool *pool, uint32_t slot);

#endif
