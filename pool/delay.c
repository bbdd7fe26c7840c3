// Delayed releases. They wait on a timing wheel, so an update looks at few objects besides those that are due.
#include "pool/internal.h"

enum {
    TICK_SHIFT = 14, // microseconds to ticks of about a frame
    SPOKES = 512,    // a longer delay than 8 s is passed over once in each turn
    DUE = SPOKES,    // one more list, of the objects that this update releases
};

typedef struct wheel_spoke {
    uint64_t earliest_us; // none of its objects is due before this
    uint32_t first;
} wheel_spoke;

#define WHEEL_BYTES ((SPOKES + 1) * sizeof(wheel_spoke))

static void put_on_spoke(const gw_pool *pool, uint32_t slot, uint32_t number)
{
    wheel_spoke *spoke = &pool->wheel[number];
    slot_notes *notes = notes_of(pool, slot);
    notes->spoke = number;
    notes->before = NO_SLOT;
    notes->after = spoke->first;
    if (spoke->first != NO_SLOT)
        notes_of(pool, spoke->first)->before = slot;
    spoke->first = slot;
    spoke->earliest_us = GWI_MIN(spoke->earliest_us, notes->time_us);
}

static void take_off_spoke(const gw_pool *pool, const slot_notes *notes)
{
    *(notes->before == NO_SLOT ? &pool->wheel[notes->spoke].first : &notes_of(pool, notes->before)->after) =
        notes->after;
    if (notes->after != NO_SLOT)
        notes_of(pool, notes->after)->before = notes->before;
}

void gwi_delay_cancel(const gw_pool *pool, uint32_t slot)
{
    slot_notes *notes = slab_of(pool, slot)->notes ? notes_of(pool, slot) : NULL;
    if (!notes || notes->time_us == GWI_NEVER)
        return;
    take_off_spoke(pool, notes);
    notes->time_us = GWI_NEVER;
}

static bool need_wheel(gw_pool *pool)
{
    if (pool->wheel)
        return true;
    pool->wheel = gwi_allocate(&pool->desc.allocator, WHEEL_BYTES);
    for (size_t i = 0; pool->wheel && i <= SPOKES; i++)
        pool->wheel[i] = (wheel_spoke){GWI_NEVER, NO_SLOT};
    return pool->wheel != NULL;
}

gw_status gw_pool_release_after(gw_pool *pool, void *object, uint32_t delay_ms)
{
    pool_place place;
    if (!find_object(pool, object, &place))
        return GW_ERROR_ARGUMENT;
    if (!(*place.phase & PHASE_ANY_LIVE))
        return GW_ERROR_STALE;
    if (!need_wheel(pool) || !gwi_slabs_give_notes(pool, slab_of(pool, place.slot)))
        return GW_ERROR_MEMORY;
    pool->managed = true;
    set_paths(pool);
    gwi_delay_cancel(pool, place.slot);
    uint64_t due_us = notes_of(pool, place.slot)->time_us = pool->now_us + delay_ms * UINT64_C(1000);
    put_on_spoke(pool, place.slot, (due_us >> TICK_SHIFT) % SPOKES);
    return GW_OK;
}

static void gather_due(const gw_pool *pool, wheel_spoke *spoke)
{
    if (spoke->earliest_us > pool->now_us)
        return;
    spoke->earliest_us = GWI_NEVER;
    for (uint32_t slot = spoke->first, after; slot != NO_SLOT; slot = after) {
        const slot_notes *notes = notes_of(pool, slot);
        after = notes->after;
        if (notes->time_us > pool->now_us) {
            spoke->earliest_us = GWI_MIN(spoke->earliest_us, notes->time_us);
        } else {
            take_off_spoke(pool, notes);
            put_on_spoke(pool, slot, DUE);
        }
    }
}

// Gathering comes first, since a release hook may release other objects or delay them again.
void gwi_delay_release_due(gw_pool *pool, uint32_t elapsed_us)
{
    if (!pool->wheel)
        return;
    uint64_t last = pool->now_us >> TICK_SHIFT;
    uint64_t ticks = GWI_MIN(last - ((pool->now_us - elapsed_us) >> TICK_SHIFT) + 1, SPOKES);
    for (uint64_t back = 0; back < ticks; back++)
        gather_due(pool, &pool->wheel[(last - back) % SPOKES]);
    while (pool->wheel[DUE].first != NO_SLOT)
        gwi_pool_release_slot(pool, pool->wheel[DUE].first);
}

void gwi_delay_free(gw_pool *pool)
{
    gwi_release(&pool->desc.allocator, pool->wheel, WHEEL_BYTES);
    pool->wheel = NULL;
}
