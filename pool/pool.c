#include <gamewire/pool.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    CHUNK_LIMIT = 32,
    SLOT_LIMIT = INT32_MAX,
};

// Each chunk doubles the pool. One that has been trimmed keeps its slot numbers and has no objects.
typedef struct chunk {
    char *objects;
    uint32_t first_slot, count;
} chunk;

// Kept apart from the objects, so that a release touches no cold memory and a stray write corrupts no list.
typedef struct idle_slot {
    void *object;
    uint32_t slot;
} idle_slot;

struct gw_pool {
    gw_pool_desc desc;
    size_t stride;
    gw_pool_stats stats;
    idle_slot *idle;
    uint32_t *generations; // odd while the slot is live
    size_t idle_capacity, generation_capacity;
    uint32_t slot_count, chunk_count;
    chunk chunks[CHUNK_LIMIT];
};

static bool add_chunk(gw_pool *pool)
{
    size_t count = pool->slot_count ? pool->slot_count : pool->desc.initial_count;
    count = count ? count : GWI_MAX(4096 / pool->stride, 1);
    if (pool->chunk_count == CHUNK_LIMIT || count > SLOT_LIMIT - pool->slot_count || count > SIZE_MAX / pool->stride)
        return false;
    size_t total = pool->slot_count + count;
    uint32_t *generations =
        gwi_grow(&pool->desc.allocator, pool->generations, sizeof *generations, &pool->generation_capacity, total);
    if (!generations)
        return false;
    pool->generations = generations;
    idle_slot *idle = gwi_grow(&pool->desc.allocator, pool->idle, sizeof *idle, &pool->idle_capacity, total);
    if (!idle)
        return false;
    pool->idle = idle;
    pool->chunks[pool->chunk_count++] = (chunk){.first_slot = pool->slot_count, .count = (uint32_t)count};
    while (pool->slot_count < total)
        generations[pool->slot_count++] = 0;
    return true;
}

GWI_COLD static bool grow(gw_pool *pool)
{
    chunk *empty = pool->chunks;
    while (empty < pool->chunks + pool->chunk_count && empty->objects)
        empty++;
    if (empty == pool->chunks + pool->chunk_count && !add_chunk(pool))
        return false;
    size_t bytes = empty->count * pool->stride;
    empty->objects = gwi_allocate(&pool->desc.allocator, bytes);
    if (!empty->objects)
        return false;
    GWI_POISON(empty->objects, bytes);
    pool->stats.bytes += bytes;
    for (uint32_t i = empty->count; i-- > 0;)
        pool->idle[pool->stats.idle++] = (idle_slot){empty->objects + i * pool->stride, empty->first_slot + i};
    return true;
}

static void free_objects(gw_pool *pool, chunk *from)
{
    if (!from->objects)
        return;
    size_t bytes = from->count * pool->stride;
    GWI_UNPOISON(from->objects, bytes);
    gwi_release(&pool->desc.allocator, from->objects, bytes);
    from->objects = NULL;
    pool->stats.bytes -= bytes;
}

gw_pool *gw_pool_create_sized(size_t desc_size, const gw_pool_desc *desc, gw_error *error)
{
    gw_pool_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    if (settings.object_size == 0 || settings.object_size > SIZE_MAX / 2) {
        gwi_error_set(error, GW_ERROR_ARGUMENT, "object_size is %zu; set it to sizeof the object",
                      settings.object_size);
        return NULL;
    }
    gw_pool *pool = gwi_create(&settings.allocator, sizeof *pool, error);
    if (!pool)
        return NULL;
    pool->desc = settings;
    size_t alignment = settings.object_size > 8 ? 16 : 8;
    pool->stride = (settings.object_size + alignment - 1) / alignment * alignment;
    if (settings.initial_count && !grow(pool)) {
        gwi_error_set(error, GW_ERROR_MEMORY, "out of memory for %zu objects of %zu bytes", settings.initial_count,
                      settings.object_size);
        gw_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void gw_pool_destroy(gw_pool *pool)
{
    if (!pool)
        return;
    for (uint32_t i = 0; i < pool->chunk_count; i++)
        free_objects(pool, &pool->chunks[i]);
    gwi_release(&pool->desc.allocator, pool->idle, pool->idle_capacity * sizeof *pool->idle);
    gwi_release(&pool->desc.allocator, pool->generations, pool->generation_capacity * sizeof *pool->generations);
    gwi_release(&pool->desc.allocator, pool, sizeof *pool);
}

void *gw_pool_acquire(gw_pool *pool)
{
    if (GWI_UNLIKELY(pool->stats.idle == 0)) {
        pool->stats.misses++;
        if (!grow(pool))
            return NULL;
    }
    idle_slot taken = pool->idle[--pool->stats.idle];
    pool->generations[taken.slot]++;
    pool->stats.live++;
    pool->stats.peak = GWI_MAX(pool->stats.peak, pool->stats.live);
    GWI_UNPOISON(taken.object, pool->desc.object_size);
    return taken.object;
}

// Goes by the address alone, so a foreign pointer is never read.
static bool find_slot(const gw_pool *pool, const void *object, uint32_t *slot)
{
    for (uint32_t i = pool->chunk_count; i-- > 0;) {
        const chunk *in = &pool->chunks[i];
        size_t offset = (uintptr_t)object - (uintptr_t)in->objects;
        if (in->objects && offset < in->count * pool->stride) {
            *slot = in->first_slot + (uint32_t)(offset / pool->stride);
            return offset % pool->stride == 0;
        }
    }
    return false;
}

gw_status gw_pool_release(gw_pool *pool, void *object)
{
    uint32_t slot;
    if (!find_slot(pool, object, &slot))
        return GW_ERROR_ARGUMENT;
    if (pool->generations[slot] % 2 == 0)
        return GW_ERROR_STALE;
    pool->generations[slot]++;
    pool->idle[pool->stats.idle++] = (idle_slot){object, slot};
    pool->stats.live--;
    GWI_POISON(object, pool->stride);
    return GW_OK;
}

gw_handle gw_pool_handle(const gw_pool *pool, const void *object)
{
    uint32_t slot;
    if (!find_slot(pool, object, &slot) || pool->generations[slot] % 2 == 0)
        return 0;
    return (gw_handle)pool->generations[slot] << 32 | slot;
}

static const chunk *chunk_of(const gw_pool *pool, uint32_t slot)
{
    const chunk *in = &pool->chunks[pool->chunk_count - 1];
    while (slot < in->first_slot)
        in--;
    return in;
}

void *gw_pool_get(const gw_pool *pool, gw_handle handle)
{
    uint32_t slot = (uint32_t)handle, generation = (uint32_t)(handle >> 32);
    if (slot >= pool->slot_count || generation % 2 == 0 || pool->generations[slot] != generation)
        return NULL;
    const chunk *in = chunk_of(pool, slot);
    return in->objects + (slot - in->first_slot) * pool->stride;
}

gw_status gw_pool_release_handle(gw_pool *pool, gw_handle handle)
{
    void *object = gw_pool_get(pool, handle);
    return object ? gw_pool_release(pool, object) : GW_ERROR_STALE;
}

void gw_pool_trim(gw_pool *pool)
{
    for (uint32_t i = pool->desc.initial_count ? 1 : 0; i < pool->chunk_count; i++) {
        chunk *in = &pool->chunks[i];
        uint32_t live = 0;
        for (uint32_t k = 0; k < in->count; k++)
            live |= pool->generations[in->first_slot + k] % 2;
        if (!live)
            free_objects(pool, in);
    }
    size_t kept = 0;
    for (size_t i = 0; i < pool->stats.idle; i++)
        if (chunk_of(pool, pool->idle[i].slot)->objects)
            pool->idle[kept++] = pool->idle[i];
    pool->stats.idle = kept;
}

gw_pool_stats gw_pool_get_stats(const gw_pool *pool)
{
    return pool->stats;
}
