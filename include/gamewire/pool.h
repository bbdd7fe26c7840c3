/** Pools: objects of one size for one thread, and buffers of any size for many. */
#ifndef GAMEWIRE_POOL_H
#define GAMEWIRE_POOL_H

#include <gamewire/base.h>
#include <gamewire/buffer.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Objects that never move. One thread at a time may use a pool. */
typedef struct gw_pool gw_pool;

/** Names one object for as long as it is acquired, and nothing after that. 0 never names an object. */
typedef uint64_t gw_handle;

typedef struct gw_pool_desc {
    size_t object_size;     /**< Required. Objects are aligned as malloc would align them. */
    size_t initial_count;   /**< Objects to make room for at once. 0: none until the first acquire. */
    gw_allocator allocator; /**< 0: malloc and free */
} gw_pool_desc;

/** gw_pool_create(const gw_pool_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_pool_create(...) gw_pool_create_sized(sizeof(gw_pool_desc), __VA_ARGS__)
GW_API gw_pool *gw_pool_create_sized(size_t desc_size, const gw_pool_desc *desc, gw_error *error);
/** Frees every object, live or not. Takes NULL. */
GW_API void gw_pool_destroy(gw_pool *pool);

/** An object whose bytes are not set. The pool grows if it must; NULL if it cannot. */
GW_API void *gw_pool_acquire(gw_pool *pool);
/** GW_ERROR_STALE if the object is free already, GW_ERROR_ARGUMENT if it is not this pool's. */
GW_API gw_status gw_pool_release(gw_pool *pool, void *object);

/** The handle of a live object, or 0. */
GW_API gw_handle gw_pool_handle(const gw_pool *pool, const void *object);
/** The object, or NULL once it has been released, even if its slot has a new owner. */
GW_API void *gw_pool_get(const gw_pool *pool, gw_handle handle);
/** GW_ERROR_STALE where gw_pool_get would give NULL. */
GW_API gw_status gw_pool_release_handle(gw_pool *pool, gw_handle handle);

/** Frees what the pool grew by, as far as no live object is in it. */
GW_API void gw_pool_trim(gw_pool *pool);
GW_API gw_pool_stats gw_pool_get_stats(const gw_pool *pool);

#ifdef __cplusplus
}
#endif
#endif
