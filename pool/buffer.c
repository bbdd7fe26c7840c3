#include <gamewire/buffer.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"

// Sizes run 64, 96, 128, 192, ... up to 1.5 GiB.
enum {
    SHELF_COUNT = 50
};

typedef union header {
    struct {
        gw_buffer_pool *pool;
        union header *next;
        size_t shelf;
        bool is_idle;
    };
    char aligned[32];
} header;

typedef struct shelf {
    header *idle;
    uint32_t count;
    uint32_t unused; // the lowest count since the last trim
} shelf;

struct gw_buffer_pool {
    gw_buffer_pool_desc desc;
    gwi_mutex mutex;
    gw_pool_stats stats;
    bool destroyed;
    shelf shelves[SHELF_COUNT];
};

static size_t shelf_capacity(size_t index)
{
    return (size_t)(index % 2 ? 96 : 64) << index / 2;
}

static void free_buffers(const gw_allocator *allocator, header *buffer)
{
    while (buffer) {
        header *next = buffer->next;
        GWI_UNPOISON(buffer + 1, shelf_capacity(buffer->shelf));
        gwi_release(allocator, buffer, sizeof *buffer + shelf_capacity(buffer->shelf));
        buffer = next;
    }
}

// Moves idle buffers to a list that the caller frees once the lock is gone.
static void take_idle(gw_buffer_pool *pool, size_t index, size_t count, header **list)
{
    shelf *from = &pool->shelves[index];
    for (; count; count--) {
        header *buffer = from->idle;
        from->idle = buffer->next;
        from->count--;
        buffer->next = *list;
        *list = buffer;
        pool->stats.idle--;
        pool->stats.bytes -= shelf_capacity(index);
    }
}

static void free_pool(gw_buffer_pool *pool)
{
    for (size_t i = 0; i < SHELF_COUNT; i++)
        free_buffers(&pool->desc.allocator, pool->shelves[i].idle);
    gwi_mutex_destroy(&pool->mutex);
    gwi_release(&pool->desc.allocator, pool, sizeof *pool);
}

gw_buffer_pool *gw_buffer_pool_create_sized(size_t desc_size, const gw_buffer_pool_desc *desc, gw_error *error)
{
    gw_buffer_pool_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    gw_buffer_pool *pool = gwi_create(&settings.allocator, sizeof *pool, error);
    if (!pool)
        return NULL;
    pool->desc = settings;
    gwi_mutex_init(&pool->mutex);
    return pool;
}

void gw_buffer_pool_destroy(gw_buffer_pool *pool)
{
    if (!pool)
        return;
    gw_allocator allocator = pool->desc.allocator;
    header *idle = NULL;
    gwi_lock(&pool->mutex);
    for (size_t i = 0; i < SHELF_COUNT; i++)
        take_idle(pool, i, pool->shelves[i].count, &idle);
    pool->destroyed = true;
    bool last = pool->stats.live == 0;
    gwi_unlock(&pool->mutex);
    free_buffers(&allocator, idle);
    if (last)
        free_pool(pool);
}

static void count_live(gw_buffer_pool *pool)
{
    pool->stats.live++;
    pool->stats.peak = GWI_MAX(pool->stats.peak, pool->stats.live);
}

GWI_COLD static void *allocate_buffer(gw_buffer_pool *pool, size_t index)
{
    header *buffer = gwi_allocate(&pool->desc.allocator, sizeof *buffer + shelf_capacity(index));
    if (!buffer)
        return NULL;
    *buffer = (header){.pool = pool, .shelf = index};
    gwi_lock(&pool->mutex);
    count_live(pool);
    pool->stats.misses++;
    pool->stats.bytes += shelf_capacity(index);
    gwi_unlock(&pool->mutex);
    return buffer + 1;
}

void *gw_buffer_acquire(gw_buffer_pool *pool, size_t size)
{
    if (size > shelf_capacity(SHELF_COUNT - 1))
        return NULL;
    size_t index = 0;
    while (shelf_capacity(index + 1) < size)
        index += 2;
    index += shelf_capacity(index) < size;

    shelf *from = &pool->shelves[index];
    gwi_lock(&pool->mutex);
    header *buffer = from->idle;
    if (buffer) {
        from->idle = buffer->next;
        from->count--;
        buffer->is_idle = false;
        from->unused = GWI_MIN(from->unused, from->count);
        pool->stats.idle--;
        count_live(pool);
    }
    gwi_unlock(&pool->mutex);
    if (!buffer)
        return allocate_buffer(pool, index);
    GWI_UNPOISON(buffer + 1, shelf_capacity(index));
    return buffer + 1;
}

size_t gw_buffer_capacity(const void *buffer)
{
    return shelf_capacity(((const header *)buffer - 1)->shelf);
}

void gw_buffer_release(void *buffer)
{
    if (!buffer)
        return;
    header *released = (header *)buffer - 1;
    gw_buffer_pool *pool = released->pool;
    shelf *to = &pool->shelves[released->shelf];
    if (released->is_idle) // a second release would give it to two owners
        return;
    released->is_idle = true;
    GWI_POISON(buffer, shelf_capacity(released->shelf));
    gwi_lock(&pool->mutex);
    released->next = to->idle;
    to->idle = released;
    to->count++;
    pool->stats.idle++;
    bool last = --pool->stats.live == 0 && pool->destroyed;
    gwi_unlock(&pool->mutex);
    if (last)
        free_pool(pool);
}

bool gw_buffer_pool_trim(gw_buffer_pool *pool)
{
    header *unused = NULL;
    size_t allowance = pool->desc.keep_bytes;
    bool more = false;
    gwi_lock(&pool->mutex);
    for (size_t i = 0; i < SHELF_COUNT; i++) {
        shelf *from = &pool->shelves[i];
        size_t kept = GWI_MIN(from->count, allowance / shelf_capacity(i));
        allowance -= kept * shelf_capacity(i);
        take_idle(pool, i, GWI_MIN(from->unused, from->count - kept), &unused);
        from->unused = from->count;
        more |= from->count > kept;
    }
    gwi_unlock(&pool->mutex);
    free_buffers(&pool->desc.allocator, unused);
    return more;
}

void gw_buffer_pool_get_stats_sized(size_t stats_size, gw_buffer_pool *pool, gw_pool_stats *stats)
{
    gwi_lock(&pool->mutex);
    gwi_desc_copy(stats, stats_size, &pool->stats, sizeof pool->stats, NULL);
    gwi_unlock(&pool->mutex);
}
