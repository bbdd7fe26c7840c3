/** Pooled buffers, which the network client runs on. Any thread may call these functions. */
#ifndef GAMEWIRE_BUFFER_H
#define GAMEWIRE_BUFFER_H

#include <gamewire/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_pool_stats {
    size_t live;   /**< acquired and not yet released */
    size_t idle;   /**< ready to be acquired */
    size_t peak;   /**< the most that were live at once */
    size_t misses; /**< acquires that had to allocate */
    size_t bytes;  /**< held for live and idle together */
} gw_pool_stats;

typedef struct gw_buffer_pool gw_buffer_pool;

typedef struct gw_buffer_pool_desc {
    size_t keep_bytes;      /**< Idle bytes that trimming leaves, in the smallest buffers. 0: none */
    gw_allocator allocator; /**< 0: malloc and free */
} gw_buffer_pool_desc;

/** gw_buffer_pool_create(const gw_buffer_pool_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_buffer_pool_create(...) gw_buffer_pool_create_sized(sizeof(gw_buffer_pool_desc), __VA_ARGS__)
GW_API gw_buffer_pool *gw_buffer_pool_create_sized(size_t desc_size, const gw_buffer_pool_desc *desc, gw_error *error);
/** Live buffers stay valid, and the last one to be released frees the pool. Takes NULL. */
GW_API void gw_buffer_pool_destroy(gw_buffer_pool *pool);

/** At least `size` bytes, aligned as malloc aligns, or NULL. */
GW_API void *gw_buffer_acquire(gw_buffer_pool *pool, size_t size);
/** How many bytes the buffer really has: `size` rounded up by less than half. */
GW_API size_t gw_buffer_capacity(const void *buffer);
/** Gives a buffer back to its pool, once. A second release is ignored while the buffer is idle; after it has been
 *  reused or trimmed, that is undefined, as with free. Takes NULL. */
GW_API void gw_buffer_release(void *buffer);

/** Frees the buffers that have been idle ever since the trim before, so call it at a steady pace.
 *  Returns whether a later trim could free more of those now idle. */
GW_API bool gw_buffer_pool_trim(gw_buffer_pool *pool);
GW_API void gw_buffer_pool_get_stats_sized(size_t stats_size, gw_buffer_pool *pool, gw_pool_stats *stats);
static inline gw_pool_stats gw_buffer_pool_get_stats(gw_buffer_pool *pool)
{
    gw_pool_stats stats;
    gw_buffer_pool_get_stats_sized(sizeof stats, pool, &stats);
    return stats;
}

#ifdef __cplusplus
}
#endif
#endif
