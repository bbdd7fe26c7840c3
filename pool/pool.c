// An object's life: made, acquired, released, destroyed.
#include "pool/idle.h"

#include <string.h>

static gw_status load_source(gw_pool *pool, bool wait, gw_error *error)
{
    gw_pool_source *source = &pool->desc.source;
    if (!source->load || pool->source_status == GW_OK)
        return GW_OK;
    gw_error reason = {.message = "the pool's source did not load"};
    set_locked(pool, true);
    gw_status status = source->load(source, wait, &reason);
    set_locked(pool, false);
    pool->source_status = status == GW_OK || status == GW_PENDING ? status : GW_ERROR_STATE;
    pool->asleep = pool->source_status == GW_ERROR_STATE;
    return status == GW_OK ? GW_OK : GWI_FAIL(error, status, "%s", reason.message);
}

static gw_status run_create_hook(gw_pool *pool, void *object, gw_error *error)
{
    gw_error reason;
    *reason.message = 0;
    uint64_t start = gw_clock_ns();
    set_locked(pool, true);
    gw_status status = pool->desc.on_create(object, pool->desc.source.asset, pool->desc.user, &reason);
    set_locked(pool, false);
    pool->create_ns += gw_clock_ns() - start;
    pool->create_count++;
    if (!status)
        return GW_OK;
    return GWI_FAIL(error, status == GW_PENDING ? GW_ERROR_STATE : status, "on_create failed: %s",
                    gwi_hook_cause(status, &reason));
}

// The new object's slot is held.
static gw_status make(gw_pool *pool, bool wait, uint32_t *slot, gw_error *error)
{
    if (pool->objects >= pool->desc.max_count)
        return GWI_FAIL(error, GW_ERROR_FULL, "the pool has its max_count of %zu objects", pool->desc.max_count);
    pool->last_used_us = pool->now_us;
    gw_status status = load_source(pool, wait, error);
    if (status)
        return status;
    *slot = gwi_stack_make_room(pool) ? gwi_slabs_take(pool) : NO_SLOT;
    if (*slot == NO_SLOT)
        return GWI_FAIL(error, GW_ERROR_MEMORY, "out of memory after %zu objects of %zu bytes", pool->objects,
                        pool->desc.object_size);
    void *object = slot_object(pool, *slot);
    GWI_SHOW(object, pool->desc.object_size);
    memset(object, 0, pool->desc.object_size); // which also takes the page fault now
    status = pool->desc.on_create ? run_create_hook(pool, object, error) : GW_OK;
    if (status) {
        GWI_HIDE(object, pool->stride);
        gwi_slabs_give_back(pool, *slot);
        return status;
    }
    pool->objects++;
    pool->asleep = false;
    set_paths(pool);
    return GW_OK;
}

static void run_destroy_hook(gw_pool *pool, uint32_t slot)
{
    void *object = slot_object(pool, slot);
    if (pool->desc.on_destroy) {
        GWI_SHOW(object, pool->desc.object_size);
        set_locked(pool, true);
        pool->desc.on_destroy(object, pool->desc.user);
        set_locked(pool, false);
    }
    GWI_HIDE(object, pool->stride);
    pool->objects--;
    set_paths(pool);
}

void gwi_pool_unmake(gw_pool *pool, uint32_t slot)
{
    run_destroy_hook(pool, slot);
    gwi_slabs_give_back(pool, slot);
}

gw_status gwi_pool_make_idle(gw_pool *pool, bool wait, gw_error *error)
{
    if (pool->locked)
        return GWI_FAIL(error, GW_ERROR_STATE, "this hook must not use its own pool");
    if (idle_count(pool) >= pool->desc.max_idle)
        return GWI_FAIL(error, GW_ERROR_FULL, "the pool has its max_idle of %zu objects", pool->desc.max_idle);
    uint32_t slot;
    gw_status status = make(pool, wait, &slot, error);
    if (status == GW_OK)
        push_idle(pool, place_of(pool, slot), false);
    return status;
}

GWI_INLINE void *switch_on(const gw_pool *pool, void *object)
{
    if (pool->desc.template_object)
        memcpy(object, pool->desc.template_object, pool->desc.template_size);
    if (pool->desc.on_acquire)
        pool->desc.on_acquire(object, pool->desc.user);
    return object;
}

GWI_INLINE void *begin_life(gw_pool *pool, pool_place place)
{
    *place.phase = GWI_POOL_LIVE;
    if (live_count(pool) > pool->peak) {
        pool->peak++;
        set_paths(pool);
    }
    if (slab_of(pool, place.slot)->notes)
        notes_of(pool, place.slot)->time_us = GWI_NEVER;
    if (pool->desc.recycle_oldest)
        list_insert(pool, &pool->live, place.slot, NO_SLOT);
    GWI_SHOW(place.object, pool->desc.object_size);
    return switch_on(pool, place.object);
}

// Leaves the slot held. False if it has used its last generation: then it stays so, and its object is destroyed.
GWI_INLINE bool end_life(gw_pool *pool, pool_place place)
{
    bool worn_out = *place.phase == PHASE_NAMED;
    *place.phase = PHASE_HELD;
    pool->last_used_us = pool->now_us;
    if (pool->wheel)
        gwi_delay_cancel(pool, place.slot);
    if (pool->desc.recycle_oldest)
        list_remove(pool, &pool->live, place.slot);
    if (pool->desc.on_release)
        pool->desc.on_release(place.object, pool->desc.user);
    if (GWI_UNLIKELY(worn_out))
        run_destroy_hook(pool, place.slot);
    return !worn_out;
}

GWI_APART static void *acquire_after_miss(gw_pool *pool, gw_error *error)
{
    pool->misses++;
    uint32_t slot = pool->live.oldest;
    bool recycled = pool->objects >= pool->desc.max_count && slot != NO_SLOT && end_life(pool, place_of(pool, slot));
    return recycled || make(pool, true, &slot, error) == GW_OK ? begin_life(pool, place_of(pool, slot)) : NULL;
}

GWI_APART static void *acquire(gw_pool *pool, gw_error *error)
{
    if (GWI_UNLIKELY(!pool || pool->locked)) {
        gw_error_set(error, pool ? GW_ERROR_STATE : GW_ERROR_ARGUMENT,
                     pool ? "this hook must not use its own pool" : "the pool is NULL");
        return NULL;
    }
    if (GWI_UNLIKELY(idle_count(pool) == pool->resting))
        return acquire_after_miss(pool, error);
    return begin_life(pool, pop_idle(pool));
}

void *gw_pool_try_acquire(gw_pool *pool, gw_error *error)
{
    if (pool && (uintptr_t)pool->head.top > pool->hooked_floor)
        return switch_on(pool, gwi_pool_pop(&pool->head));
    return acquire(pool, error);
}

void *gw_pool_acquire(gw_pool *pool)
{
    return gwi_pool_acquire_inline(pool);
}

GWI_INLINE gw_status release_in_full(gw_pool *pool, pool_place place)
{
    if (!(*place.phase & PHASE_ANY_LIVE))
        return GW_ERROR_STALE;
    if (pool->locked)
        return GW_ERROR_STATE;
    if (!end_life(pool, place))
        return GW_OK;
    if (idle_count(pool) < pool->desc.max_idle || pool->desc.reuse_next_frame)
        push_idle(pool, place, pool->desc.reuse_next_frame);
    else
        gwi_pool_unmake(pool, place.slot);
    return GW_OK;
}

gw_status gwi_pool_release_slot(gw_pool *pool, uint32_t slot)
{
    return release_in_full(pool, place_of(pool, slot));
}

GWI_APART static gw_status find_and_release(gw_pool *pool, const void *object)
{
    pool_place place;
    return find_object(pool, object, &place) ? release_in_full(pool, place) : GW_ERROR_ARGUMENT;
}

static bool may_push(const gw_pool *pool)
{
    return (uintptr_t)pool->head.top < pool->hooked_ceiling;
}

// For a pool that may push, and a phase that is live.
GWI_INLINE gw_status release_quickly(gw_pool *pool, void *object, uint8_t *phase)
{
    if (pool->desc.on_release) {
        *phase = PHASE_HELD;
        pool->desc.on_release(object, pool->desc.user);
    }
    if (GWI_UNLIKELY(!may_push(pool))) // the hook has closed the quick path
        gwi_stack_push(pool, object, phase);
    else
        gwi_pool_push(&pool->head, pool->head.top, object, phase);
    return GW_OK;
}

gw_status gw_pool_release(gw_pool *pool, void *object)
{
    const gwi_pool_head *head = &pool->head;
    uintptr_t address = (uintptr_t)object;
    uint8_t *phase;
    bool found = may_push(pool) && (head->only_objects ? gwi_pool_find_phase(head, head->only_objects,
                                                                             address - head->only_objects, &phase)
                                                       : gwi_pool_look_up(head, address, &phase));
    return found && *phase & GWI_POOL_LIVE ? release_quickly(pool, object, phase) : find_and_release(pool, object);
}

gw_handle gw_pool_handle(gw_pool *pool, const void *object)
{
    pool_place place;
    if (!find_object(pool, object, &place) || !(*place.phase & PHASE_ANY_LIVE))
        return 0;
    uint32_t *generation = generation_of(pool, place.slot);
    if (*place.phase == GWI_POOL_LIVE)
        *place.phase = ++*generation == UINT32_MAX ? PHASE_NAMED : PHASE_ANY_LIVE;
    return (gw_handle)*generation << 32 | place.slot;
}

void *gw_pool_get(const gw_pool *pool, gw_handle handle)
{
    uint32_t slot = (uint32_t)handle;
    if (slot >= slot_count(pool) || !slab_of(pool, slot)->block || !(*phase_of(pool, slot) & PHASE_NAMED) ||
        *generation_of(pool, slot) != handle >> 32)
        return NULL;
    return slot_object(pool, slot);
}

gw_status gw_pool_release_handle(gw_pool *pool, gw_handle handle)
{
    void *object = gw_pool_get(pool, handle);
    if (!object)
        return GW_ERROR_STALE;
    uint8_t *phase = phase_of(pool, (uint32_t)handle);
    return may_push(pool) && *phase & GWI_POOL_LIVE ? release_quickly(pool, object, phase)
                                                    : gwi_pool_release_slot(pool, (uint32_t)handle);
}

GWI_APART static void *next_in_later_slabs(const gw_pool *pool, size_t slot, size_t *cursor)
{
    slot = gwi_slabs_next_live(pool, slot);
    if (slot == NO_SLOT)
        return NULL;
    *cursor = slot + 1;
    return slot_object(pool, slot);
}

void *gw_pool_next(const gw_pool *pool, size_t *cursor)
{
    size_t slot = *cursor, end = next_slab_start(pool, slot);
    if (slot < slot_count(pool) && slab_of(pool, slot)->block) {
        for (const uint8_t *phase = phase_of(pool, slot); slot < end; slot++, phase--) {
            if (*phase & PHASE_ANY_LIVE) {
                void *object = slot_object(pool, slot);
                *cursor = slot + 1;
                return object;
            }
        }
    }
    return next_in_later_slabs(pool, slot, cursor);
}
