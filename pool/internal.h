// Inside an object pool. Objects lie in slabs of equal size and are numbered by slot. All bookkeeping is kept apart
// from them, so a release touches no cold memory and a stray write corrupts no list.
#ifndef GAMEWIRE_POOL_INTERNAL_H
#define GAMEWIRE_POOL_INTERNAL_H

#include "base/error.h"
#include "base/name_map.h"
#include "base/system.h"
#include "pool/poison.h"
#include <gamewire/pool.h>

#undef gw_pool_acquire
#undef gw_pool_release

#define WORN_OUT (UINT32_C(1) << 31) // no state gets this far
#define LAST_LIVE_STATE (WORN_OUT - GWI_POOL_GENERATION + GWI_POOL_LIVE)
#define NO_WINDOW UINTPTR_MAX
#define SLAB_SLOTS 256
#define NO_SLOT UINT32_MAX
#define SLOT_LIMIT ((size_t)1 << 30)

typedef struct pool_slab {
    char *memory, *objects; // NULL until a slot needs them
    uint32_t used;          // slots that are not blank
} pool_slab;

typedef struct slot_notes {
    uint64_t time_us;      // idle: since when; live: when to release it, or GWI_NEVER
    uint32_t frame;        // idle: since when
    uint32_t older, newer; // live: its neighbours by age, with `recycle_oldest`
} slot_notes;

struct gw_pool {
    gwi_pool_head head;
    gwi_pool_entry *idle;   // room for the idle objects, and the start of the allocation that holds every array
    gwi_pool_entry *bottom; // the one idle longest; the last `resting` ones before `head.top` are held
    uint8_t slab_shift;
    pool_slab *slabs;
    char *run; // one allocation for the first `run_slabs` slabs, or NULL
    size_t run_slabs, run_users;
    uintptr_t *window_numbers; // which window each of `head.windows` is, or NO_WINDOW
    slot_notes *notes;
    size_t stride, slot_count, slot_capacity, window_count, window_capacity;
    size_t first_blank; // no slot below it is blank
    size_t resting;
    size_t objects, peak, misses, slabs_in_memory;
    uint32_t oldest, newest, first_state, frame;
    uint64_t now_us, next_release_us, last_used_us;
    uint64_t create_ns, create_count;
    gw_status source_status; // GW_OK, GW_PENDING, or GW_ERROR_STATE while not loaded
    bool keeps_notes, has_empty_slab;
    bool asleep; // it has unloaded, or its source failed, so it does not refill until it is used
    bool locked; // by a hook that must not use the pool
    const char *name;
    gw_pool_desc desc; // with the defaults filled in
};

struct gw_pools {
    gw_allocator allocator;
    gwi_name_map by_name;
    gw_pool **list;
    size_t count, capacity;
};

static inline uint32_t slot_phase(const gw_pool *pool, size_t slot)
{
    return pool->head.states[slot] & GWI_POOL_PHASE;
}

static inline void slot_set_phase(gw_pool *pool, size_t slot, uint32_t phase)
{
    pool->head.states[slot] = (pool->head.states[slot] & ~(uint32_t)GWI_POOL_PHASE) | phase;
}

static inline void *slot_object(const gw_pool *pool, size_t slot)
{
    return pool->slabs[slot >> pool->slab_shift].objects + (slot & (pool->head.slab_slots - 1)) * pool->stride;
}

static inline uint32_t entry_slot(const gw_pool *pool, gwi_pool_entry entry)
{
    return (uint32_t)(entry.state - pool->head.states);
}

static inline size_t idle_count(const gw_pool *pool)
{
    return (size_t)(pool->head.top - pool->bottom);
}

// Taking from the front moves the idle objects along their array, which has room to make moving them back rare.
static inline size_t idle_capacity(const gw_pool *pool, size_t slots)
{
    return pool->desc.reuse_oldest ? 2 * slots : slots;
}

// Sends the acquire that would set a new peak down the full path. Call it when `objects`, `peak` or `bottom` change.
static inline void set_fast_floor(gw_pool *pool)
{
    size_t never_used = pool->objects - GWI_MIN(pool->peak, pool->objects);
    pool->head.floor = pool->keeps_notes ? UINTPTR_MAX : (uintptr_t)(pool->bottom + never_used);
}

// slabs.c: memory and slots
void gwi_slabs_init(gw_pool *pool);
void gwi_slabs_free(gw_pool *pool);
bool gwi_slabs_keep_notes(gw_pool *pool);
// A blank slot with memory behind it, now held; or NO_SLOT.
uint32_t gwi_slabs_take(gw_pool *pool);
void gwi_slabs_give_back(gw_pool *pool, uint32_t slot);
void gwi_slabs_free_empty(gw_pool *pool);
size_t gwi_slabs_in_memory(const gw_pool *pool);
size_t gwi_slabs_bytes(const gw_pool *pool);

// lookup.c: from addresses to slots
// The slot whose object starts at this address, or NO_SLOT. A foreign pointer is never read.
uint32_t gwi_lookup_find(const gw_pool *pool, const void *object);
// Room for one more slab.
bool gwi_lookup_make_room(gw_pool *pool);
void gwi_lookup_add(gw_pool *pool, size_t slab);
// For when the states have moved, and for when slabs have gone.
void gwi_lookup_rebuild(gw_pool *pool);
void gwi_lookup_shrink(gw_pool *pool);
void gwi_lookup_drop(gw_pool *pool);

// pool.c: an object's life
// Makes one idle object. Unless it may `wait`, it returns GW_PENDING while the source loads.
gw_status gwi_pool_make_idle(gw_pool *pool, bool wait, gw_error *error);
// Destroys an object that is not live. The caller takes it off the idle list.
void gwi_pool_unmake(gw_pool *pool, uint32_t slot);
gw_status gwi_pool_release_slot(gw_pool *pool, uint32_t slot);

#endif
