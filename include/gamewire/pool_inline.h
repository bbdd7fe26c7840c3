/* Private to <gamewire/pool.h>: the common case of an acquire and a release, compiled into the caller, since a call
 * would cost as much as the work. A program that defines GAMEWIRE_NO_INLINE depends on none of these layouts. */
#ifndef GAMEWIRE_POOL_INLINE_H
#define GAMEWIRE_POOL_INLINE_H

#include <gamewire/pool.h>

/* A slot's state is a generation above two bits of phase. A handle is a live state above the slot's number. */
enum {
    GWI_POOL_IDLE,
    GWI_POOL_LIVE,
    GWI_POOL_BLANK, /* no object */
    GWI_POOL_HELD,  /* in its release hook, resting for the frame, or out of generations */
    GWI_POOL_PHASE = 3,
    GWI_POOL_GENERATION = 4,
};

typedef struct gwi_pool_entry {
    void *object;
    uint32_t *state;
} gwi_pool_entry;

/* A stretch of addresses no longer than a slab, so at most two slabs reach into it. */
typedef struct gwi_pool_window {
    uintptr_t start[2];
    uint32_t *states[2];
} gwi_pool_window;

/* The first member of a pool. A pool with more to do closes these paths with `floor` and `state_mask`. */
typedef struct gwi_pool_head {
    gwi_pool_entry *top;      /* past the last idle object; what lies there is a true pair, often the last taken */
    uintptr_t floor;          /* an acquire with `top` at or below this takes the full path */
    gwi_pool_window *windows; /* a hash table that finds a slot from an address without reading there */
    uintptr_t run_start, run_bytes, run_slots; /* while every slab lies in one run, an address needs no table */
    uint32_t *states;
    uintptr_t window_mask, stride_inverse, slab_slots;
    uint32_t state_mask; /* a release whose next state has one of these bits takes the full path */
    uint8_t window_shift, stride_shift;
} gwi_pool_head;

#if defined(__GNUC__)
#define GWI_POOL_RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define GWI_POOL_RARELY(condition) (condition)
#endif

/* An exact division by the stride. Any remainder makes the quotient huge. */
static inline uintptr_t gwi_pool_index(const gwi_pool_head *head, uintptr_t offset)
{
    uintptr_t product = offset * head->stride_inverse;
    unsigned shift = head->stride_shift;
    return product >> shift | product << ((0 - shift) & (sizeof product * 8 - 1));
}

/* False unless one of the window's slabs has a slot that starts at `address`. */
static inline bool gwi_pool_find_state(const gwi_pool_head *head, const gwi_pool_window *window, uintptr_t address,
                                       uint32_t **state)
{
    size_t side = address >= window->start[1];
    uintptr_t index = gwi_pool_index(head, address - window->start[side]);
    if (GWI_POOL_RARELY(index >= head->slab_slots))
        return false;
    *state = window->states[side] + index;
    return true;
}

static inline void *gwi_pool_acquire_inline(gw_pool *pool)
{
    gwi_pool_head *head = (gwi_pool_head *)(void *)pool;
    if (GWI_POOL_RARELY((uintptr_t)head->top <= head->floor))
        return gw_pool_try_acquire(pool, NULL);
    const gwi_pool_entry *taken = --head->top;
    *taken->state += GWI_POOL_LIVE - GWI_POOL_IDLE;
    return taken->object;
}

static inline gw_status gwi_pool_release_inline(gw_pool *pool, void *object)
{
    gwi_pool_head *head = (gwi_pool_head *)(void *)pool;
    gwi_pool_entry *top = head->top;
    uintptr_t address = (uintptr_t)object, offset = address - head->run_start;
    uint32_t *state;
    if (offset < head->run_bytes) {
        uintptr_t index = gwi_pool_index(head, offset);
        if (GWI_POOL_RARELY(index >= head->run_slots))
            return gw_pool_release(pool, object);
        state = head->states + index;
    } else if (top->object == object) {
        state = top->state;
    } else if (!gwi_pool_find_state(head, head->windows + (address >> head->window_shift & head->window_mask), address,
                                    &state)) {
        return gw_pool_release(pool, object);
    }
    uint32_t next = *state + GWI_POOL_GENERATION - GWI_POOL_LIVE + GWI_POOL_IDLE;
    if (GWI_POOL_RARELY(next & head->state_mask))
        return gw_pool_release(pool, object);
    *state = next;
    *(void *volatile *)&top->object = object; /* merged into one wide store, these two are slow to read back */
    top->state = state;
    head->top = top + 1;
    return GW_OK;
}

#ifndef GAMEWIRE_NO_INLINE
#define gw_pool_acquire(pool) gwi_pool_acquire_inline(pool)
#define gw_pool_release(pool, object) gwi_pool_release_inline(pool, object)
#endif

#endif
