/* Private to <gamewire/pool.h>: the common case of an acquire and a release, compiled into the caller, since a call
 * would cost as much as the work. A program that defines GAMEWIRE_NO_INLINE depends on none of these layouts. */
#ifndef GAMEWIRE_POOL_INLINE_H
#define GAMEWIRE_POOL_INLINE_H

#include <gamewire/pool.h>

enum {
    GWI_POOL_IDLE, /* two of a slot's phases */
    GWI_POOL_LIVE,
    GWI_POOL_LOOK_AHEAD = 16, /* an acquire starts to fetch the object that is this many further down */
};

typedef struct gwi_pool_entry {
    void *object;
    uint8_t *phase;
} gwi_pool_entry;

/* Lies just before the objects of one allocation. Their phases run downwards from just before it. */
typedef struct gwi_pool_block {
    uint32_t *generations; /* at the start of the allocation */
    uint32_t first_slot, capacity, used;
    uintptr_t slots; /* those that have a phase so far */
    char guard[16];  /* where AddressSanitizer catches a write before the first object */
} gwi_pool_block;

/* A stretch of addresses no longer than a slab, so at most two blocks reach into it. */
typedef struct gwi_pool_window {
    uintptr_t objects[2]; /* where theirs begin */
} gwi_pool_window;

/* The first member of a pool. A pool with more to do closes these paths with `floor` and the ceilings. */
typedef struct gwi_pool_head {
    gwi_pool_entry *top;    /* past the last idle object; what lies there is a true pair, often the last taken */
    uintptr_t floor;        /* an acquire with `top` at or below this takes the full path */
    uintptr_t ceiling;      /* and so does a release with `top` at or above this */
    uintptr_t only_ceiling; /* the same while the pool is one block, so that an address needs no table; or 0 */
    uintptr_t only_objects; /* where that block's objects begin */
    const char *windows;    /* a hash table that finds a block from an address without reading there */
    uintptr_t window_mask;  /* this and `window_shift` give an offset in bytes */
    uintptr_t stride_inverse;
    uint8_t window_shift, stride_shift;
} gwi_pool_head;

#if defined(__GNUC__)
#define GWI_POOL_RARELY(condition) __builtin_expect(!!(condition), 0)
#define GWI_POOL_PREFETCH(address) __builtin_prefetch(address, 1)
#else
#define GWI_POOL_RARELY(condition) (condition)
#define GWI_POOL_PREFETCH(address) ((void)0)
#endif

static inline gwi_pool_block *gwi_pool_block_at(uintptr_t objects)
{
    return (gwi_pool_block *)objects - 1; /* NOLINT(performance-no-int-to-ptr) */
}

static inline uint8_t *gwi_pool_phase(uintptr_t objects, uintptr_t index)
{
    return (uint8_t *)(objects - index) - (sizeof(gwi_pool_block) + 1); /* NOLINT(performance-no-int-to-ptr) */
}

/* An exact division by the stride. Any remainder makes the quotient huge. */
static inline uintptr_t gwi_pool_index(const gwi_pool_head *head, uintptr_t offset)
{
    uintptr_t product = offset * head->stride_inverse;
    unsigned shift = head->stride_shift;
    return product >> shift | product << ((0 - shift) & (sizeof product * 8 - 1));
}

/* From the nearer of the window's blocks that begin at or below the address. The other offset wraps around. */
static inline uintptr_t gwi_pool_offset(const gwi_pool_window *window, uintptr_t address)
{
    uintptr_t first = address - window->objects[0], second = address - window->objects[1];
    return first < second ? first : second;
}

/* False unless an object starts at this offset into the block whose objects begin there. */
static inline bool gwi_pool_find_phase(const gwi_pool_head *head, uintptr_t objects, uintptr_t offset, uint8_t **phase)
{
    uintptr_t index = gwi_pool_index(head, offset);
    if (GWI_POOL_RARELY(index >= gwi_pool_block_at(objects)->slots))
        return false;
    *phase = gwi_pool_phase(objects, index);
    return true;
}

/* This looks only in the window's first place in the table. */
static inline bool gwi_pool_look_up(const gwi_pool_head *head, uintptr_t address, uint8_t **phase)
{
    const void *window = head->windows + (address >> head->window_shift & head->window_mask);
    uintptr_t offset = gwi_pool_offset((const gwi_pool_window *)window, address);
    return gwi_pool_find_phase(head, address - offset, offset, phase);
}

static inline void *gwi_pool_pop(gwi_pool_head *head)
{
    const gwi_pool_entry *taken = --head->top;
    void *object = taken->object;
    GWI_POOL_PREFETCH(taken[-GWI_POOL_LOOK_AHEAD].object);
    *taken->phase = GWI_POOL_LIVE;
    return object;
}

static inline void gwi_pool_push(gwi_pool_head *head, gwi_pool_entry *top, void *object, uint8_t *phase)
{
    *phase = GWI_POOL_IDLE;
    *(void *volatile *)&top->object = object; /* merged into one wide store, these two are slow to read back */
    top->phase = phase;
    head->top = top + 1;
}

static inline void *gwi_pool_acquire_inline(gw_pool *pool)
{
    gwi_pool_head *head = (gwi_pool_head *)(void *)pool;
    return GWI_POOL_RARELY((uintptr_t)head->top <= head->floor) ? gw_pool_try_acquire(pool, NULL) : gwi_pool_pop(head);
}

static inline gw_status gwi_pool_release_inline(gw_pool *pool, void *object)
{
    gwi_pool_head *head = (gwi_pool_head *)(void *)pool;
    gwi_pool_entry *top = head->top;
    uintptr_t address = (uintptr_t)object;
    uint8_t *phase;
    if ((uintptr_t)top < head->only_ceiling) {
        if (!gwi_pool_find_phase(head, head->only_objects, address - head->only_objects, &phase))
            return gw_pool_release(pool, object);
    } else {
        if (GWI_POOL_RARELY((uintptr_t)top >= head->ceiling))
            return gw_pool_release(pool, object);
        if (top->object == object)
            phase = top->phase;
        else if (!gwi_pool_look_up(head, address, &phase))
            return gw_pool_release(pool, object);
    }
    if (GWI_POOL_RARELY(!(*phase & GWI_POOL_LIVE)))
        return gw_pool_release(pool, object);
    gwi_pool_push(head, top, object, phase);
    return GW_OK;
}

#ifndef GAMEWIRE_NO_INLINE
#define gw_pool_acquire(pool) gwi_pool_acquire_inline(pool)
#define gw_pool_release(pool, object) gwi_pool_release_inline(pool, object)
#endif

#endif
