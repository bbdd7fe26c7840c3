// What happens to many objects at once: the frame's update, filling and shrinking.
#include "pool/idle.h"

enum {
    ASKS_PER_EXPIRY = 16, // an update asks `should_expire` this many times `expire_per_frame`
};

// Without a hook or a limit, nothing but the stack changes, so the slab's objects go straight onto it. Returns the
// first slot that this has not dealt with.
static size_t stack_live_objects(gw_pool *pool, size_t slot)
{
    size_t end = next_slab_start(pool, slot), stride = pool->stride;
    char *object = slot_object(pool, slot);
    for (uint8_t *phase = phase_of(pool, slot); slot < end; slot++, phase--, object += stride) {
        if (*phase == PHASE_NAMED || (uintptr_t)pool->head.top >= pool->head.ceiling)
            break;
        if (*phase & GWI_POOL_LIVE)
            gwi_pool_push(&pool->head, pool->head.top, object, phase);
    }
    return slot;
}

void gw_pool_release_all(gw_pool *pool)
{
    for (size_t slot = 0; (slot = gwi_slabs_next_live(pool, slot)) != NO_SLOT;) {
        size_t reached = stack_live_objects(pool, slot);
        if (reached == slot)
            gwi_pool_release_slot(pool, (uint32_t)reached++);
        slot = reached;
    }
}

static void end_rest(gw_pool *pool)
{
    pool->resting = 0;
    pool->first_resting = NO_SLOT;
}

static void destroy_idle(gw_pool *pool, uint32_t slot)
{
    if (pool->keeps_order)
        unlink_idle(pool, slot);
    gwi_pool_unmake(pool, slot);
}

static bool is_too_old(const gw_pool *pool, uint32_t slot)
{
    const gw_pool_desc *desc = &pool->desc;
    const slot_notes *notes = notes_of(pool, slot);
    return (desc->expire_after_ms && pool->now_us - notes->time_us >= desc->expire_after_ms * UINT64_C(1000)) ||
           (desc->expire_after_frames && pool->frame - notes->frame >= desc->expire_after_frames);
}

static bool is_unwanted(gw_pool *pool, const void *object)
{
    GWI_SHOW(object, pool->desc.object_size);
    set_locked(pool, true);
    bool unwanted = pool->desc.should_expire(object, pool->desc.user);
    set_locked(pool, false);
    GWI_HIDE(object, pool->stride);
    return unwanted;
}

// Age never takes a pool below the sizes that it was asked to keep. Disuse does.
static bool is_oldest_due(const gw_pool *pool, bool unused)
{
    bool spare = idle_count(pool) > pool->desc.min_idle && pool->objects > pool->desc.initial_count;
    return idle_count(pool) > pool->resting && (unused || (spare && is_too_old(pool, pool->idle.oldest)));
}

// A long idle list is gone through over several updates.
static void expire_unwanted(gw_pool *pool, size_t expired)
{
    size_t most = pool->desc.expire_per_frame;
    if ((idle_count(pool) - pool->resting) / ASKS_PER_EXPIRY < most || pool->next_to_ask == NO_SLOT)
        pool->next_to_ask = pool->idle.oldest;
    for (size_t asked = 0; pool->next_to_ask != pool->first_resting && expired < most && asked / ASKS_PER_EXPIRY < most;
         asked++) {
        uint32_t slot = pool->next_to_ask;
        pool->next_to_ask = notes_of(pool, slot)->newer;
        if (is_unwanted(pool, slot_object(pool, slot))) {
            destroy_idle(pool, slot);
            expired++;
        }
    }
    if (pool->next_to_ask == pool->first_resting)
        pool->next_to_ask = NO_SLOT;
}

// Returns whether more are due than one update may take.
static bool expire(gw_pool *pool, bool unused)
{
    size_t expired = 0;
    for (; idle_count(pool) > GWI_MAX(pool->desc.max_idle, pool->resting) ||
           (expired < pool->desc.expire_per_frame && is_oldest_due(pool, unused));
         expired++)
        destroy_idle(pool, pool->idle.oldest);
    if (pool->desc.should_expire)
        expire_unwanted(pool, expired);
    return is_oldest_due(pool, unused);
}

static bool is_unused(const gw_pool *pool)
{
    return pool->desc.unload_after_ms && !live_count(pool) &&
           pool->now_us - pool->last_used_us >= pool->desc.unload_after_ms * UINT64_C(1000);
}

static void refill(gw_pool *pool)
{
    if (pool->asleep)
        return;
    uint64_t last_used_us = pool->last_used_us; // refilling is not a use
    for (size_t made = 0; made < pool->desc.refill_per_frame && idle_count(pool) < pool->desc.min_idle; made++)
        if (gwi_pool_make_idle(pool, false, NULL))
            break;
    pool->last_used_us = last_used_us;
}

static void unload(gw_pool *pool)
{
    gw_pool_source *source = &pool->desc.source;
    bool loaded = pool->source_status != GW_ERROR_STATE;
    pool->asleep = pool->desc.unload_after_ms || source->load;
    pool->source_status = GW_ERROR_STATE;
    if (loaded && source->unload)
        source->unload(source);
    source->asset = NULL;
}

void gw_pool_update(gw_pool *pool, uint32_t elapsed_us)
{
    if (pool->locked)
        return;
    pool->now_us += elapsed_us;
    pool->frame++;
    end_rest(pool);
    gwi_delay_release_due(pool, elapsed_us); // these belong to the new frame, and rest through it
    bool unused = is_unused(pool);
    bool has_backlog = pool->keeps_order && expire(pool, unused);
    if (!has_backlog) // a burst empties the oldest slabs first, and they are best freed last
        gwi_slabs_free_some(pool);
    if (!unused)
        refill(pool);
    if (!pool->objects && (unused || pool->source_status == GW_OK))
        unload(pool);
}

gw_status gw_pool_fill(gw_pool *pool, size_t count, gw_error *error)
{
    gw_status status = GW_OK;
    while (status == GW_OK && pool->objects < count)
        status = gwi_pool_make_idle(pool, true, error);
    return status;
}

static void set_resting_phases(const gw_pool *pool, uint8_t phase)
{
    for (uint32_t slot = pool->first_resting; slot != NO_SLOT; slot = notes_of(pool, slot)->newer)
        *phase_of(pool, slot) = phase;
}

void gw_pool_shrink(gw_pool *pool, size_t count)
{
    if (pool->locked)
        return;
    set_resting_phases(pool, PHASE_HELD);
    for (size_t slot = slot_count(pool); slot-- > 0 && pool->objects > count;)
        if (slab_of(pool, slot)->block && *phase_of(pool, slot) == GWI_POOL_IDLE)
            destroy_idle(pool, (uint32_t)slot);
    set_resting_phases(pool, GWI_POOL_IDLE);
    gwi_stack_sweep(pool);
    gwi_slabs_trim(pool);
    if (!pool->objects)
        unload(pool);
}

void gw_pool_trim(gw_pool *pool)
{
    gw_pool_shrink(pool, pool->desc.initial_count);
}

void gw_pool_clear(gw_pool *pool)
{
    if (pool->locked)
        return;
    // Release hooks may acquire. A few rounds end any sane chain of that.
    for (int round = 0; round < 64 && live_count(pool); round++)
        gw_pool_release_all(pool);
    end_rest(pool);
    gw_pool_shrink(pool, 0);
}

void gw_pool_get_stats_sized(size_t stats_size, const gw_pool *pool, gw_pool_stats *stats)
{
    gw_pool_stats ours = {live_count(pool), idle_count(pool), pool->peak, pool->misses, pool->bytes};
    gwi_desc_copy(stats, stats_size, &ours, sizeof ours, NULL);
}

void gw_pool_reset_stats(gw_pool *pool)
{
    pool->peak = live_count(pool);
    pool->misses = 0;
    set_paths(pool);
}
