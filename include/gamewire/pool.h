/** Object pools, pools by name, and their warm-up. One thread at a time may use a pool, or a set of named pools. */
#ifndef GAMEWIRE_POOL_H
#define GAMEWIRE_POOL_H

#include <gamewire/base.h>
#include <gamewire/buffer.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- One pool ---- */

/** Objects of one size that never move. Each is made once, is live or idle by turns, and is destroyed at last.
 *
 *  They lie in slabs of up to 256 objects or 64 KiB. A plain pool takes its `initial_count` as one block instead, which
 *  is freed only whole, and has 21 bytes of bookkeeping for each object. One with `max_idle`, `recycle_oldest`, an
 *  order of reuse, rest, expiry or unloading has 37, and its acquire and release are not inline. Nor are those of a
 *  pool that has used gw_pool_release_after, or of any pool if the program defines GAMEWIRE_NO_INLINE. An installed
 *  shared library's packages define that, so that a program runs with later versions.
 *
 *  AddressSanitizer reports a use of an idle object. On Linux only the game need be built with it. */
typedef struct gw_pool gw_pool;

/** Names one object for as long as it is acquired, and nothing after that: a slot that has had two billion handles or
 *  more is retired. Another pool's handle is refused too, barring a rare match. 0 never names an object. */
typedef uint64_t gw_handle;

/** The asset that a pool's objects are made from, held from before the first is made until the last is destroyed.
 *  gw_assets_source fills one in. Both functions get the pool's own copy of this struct. */
typedef struct gw_pool_source {
    /** Sets `asset` and returns GW_OK. Unless it must `wait`, it may return GW_PENDING to be asked again later. */
    gw_status (*load)(struct gw_pool_source *source, bool wait, gw_error *error);
    /** Undoes a load that succeeded or is pending. May be NULL. */
    void (*unload)(struct gw_pool_source *source);
    const char *key; /**< copied */
    void *user;
    void *asset;
    void *state; /**< for the two functions to use */
} gw_pool_source;

typedef struct gw_pool_desc {
    size_t object_size; /**< Required. */
    size_t alignment;   /**< A power of two. 0: as malloc, or up to 64 if that divides `object_size` */

    size_t initial_count;  /**< Objects made at once, which trimming and expiry leave. 0: none */
    size_t max_count;      /**< The most objects, live and idle together. 0: 2^30 */
    size_t max_idle;       /**< An object released beyond this many idle ones is destroyed. 0: no limit */
    bool recycle_oldest;   /**< At `max_count`, release the oldest live object and hand it out. 0: refuse */
    bool reuse_oldest;     /**< Hand out the object that has been idle longest. 0: the one released last */
    bool reuse_next_frame; /**< A released object is neither reused nor destroyed until the next gw_pool_update.
                                `recycle_oldest` still hands a live one straight over. 0: reused at once */

    const void *template_object; /**< Copied now, and over each object before `on_acquire`. 0: none */
    size_t template_size;        /**< The leading bytes that it covers. Required with `on_create`. 0: all */

    /* `on_acquire` and `on_release` may acquire and release other objects of this pool. The other hooks may use
     * only other pools: on their own, an acquire, a release or a fill fails, and a clear, a shrink or an update does
     * nothing. No hook may destroy its pool. */
    /** Gets zeroed bytes, and the source's asset. gw_error_set can give the cause of a failure. */
    gw_status (*on_create)(void *object, void *asset, void *user, gw_error *error);
    void (*on_acquire)(void *object, void *user);
    void (*on_release)(void *object, void *user); /**< The object's handle is stale already. */
    void (*on_destroy)(void *object, void *user);
    void *user;

    /* These take effect in gw_pool_update. Age leaves `initial_count` objects, and `min_idle` idle ones. A pool that
     * has unloaded, or let go of its asset, does not refill until it is used again. */
    uint32_t expire_after_ms;     /**< Destroy an object that has been idle this long. 0: never */
    uint32_t expire_after_frames; /**< The same in updates. 0: never */
    bool (*should_expire)(const void *object, void *user); /**< Asked of idle objects in turn. 0: none */
    size_t min_idle;                                       /**< Refill to this many idle objects. 0: no refill */
    size_t refill_per_frame;                               /**< The most that one update makes. 0: 4 */
    uint32_t unload_after_ms; /**< After this long with nothing live, expire every object and the asset. 0: never */
    size_t expire_per_frame;  /**< The most that expire in one update, which asks 16 times as many. 0: 64 */

    gw_pool_source source;  /**< 0: none */
    gw_allocator allocator; /**< 0: malloc and free */
} gw_pool_desc;

/** gw_pool_create(const gw_pool_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_pool_create(...) gw_pool_create_sized(sizeof(gw_pool_desc), __VA_ARGS__)
GW_API gw_pool *gw_pool_create_sized(size_t desc_size, const gw_pool_desc *desc, gw_error *error);
/** Releases the live objects and destroys them all. A named pool belongs to its set, and is only cleared.
 *  Takes NULL. */
GW_API void gw_pool_destroy(gw_pool *pool);

/** An idle object, as it was when released, or else a new one. NULL at `max_count`, or if none can be made. */
GW_API void *gw_pool_acquire(gw_pool *pool);
/** The same, and says why it failed. A NULL pool is such a failure. */
GW_API void *gw_pool_try_acquire(gw_pool *pool, gw_error *error);
/** GW_ERROR_STALE if the object is free already. GW_ERROR_ARGUMENT for NULL, a pointer into an object or one that is
 *  not this pool's, which is never read. Once the object has a new owner, a second release frees that owner's. */
GW_API gw_status gw_pool_release(gw_pool *pool, void *object);
/** The object stays live until updates have covered the delay. Releasing it sooner, or calling this again, cancels
 *  that. Fails as gw_pool_release does, or for memory: the first call allocates 8 KiB, and the first for
 *  each slab may allocate 32 bytes for each of its objects. All that fall due in one update are released in it. */
GW_API gw_status gw_pool_release_after(gw_pool *pool, void *object, uint32_t delay_ms);
/** To spread this over frames, release what gw_pool_next gives, and keep the cursor. */
GW_API void gw_pool_release_all(gw_pool *pool);

/** The handle of a live object, or 0. */
GW_API gw_handle gw_pool_handle(gw_pool *pool, const void *object);
/** The object, or NULL once it has been released, even if its slot has a new owner. */
GW_API void *gw_pool_get(const gw_pool *pool, gw_handle handle);
/** GW_ERROR_STALE where gw_pool_get would give NULL. */
GW_API gw_status gw_pool_release_handle(gw_pool *pool, gw_handle handle);

/** The next live object, or NULL after the last. Start with `*cursor` at 0. Any object may be released meanwhile;
 *  one acquired meanwhile may or may not be visited. */
GW_API void *gw_pool_next(const gw_pool *pool, size_t *cursor);

/** Ends a frame that took `elapsed_us` of game time: delayed releases, rest, expiry, refill and unloading. Once no
 *  object waits for its turn to expire, it frees empty slabs, 256 KiB at a time. The index of a large pool, about a
 *  hundredth of its peak, stays until a shrink, a trim or a clear. */
GW_API void gw_pool_update(gw_pool *pool, uint32_t elapsed_us);

/* These four do all their work at once. A warm-up and expiry do it over several frames. */

/** Makes idle objects until there are `count`, live and idle together. GW_ERROR_FULL if a limit stops it. */
GW_API gw_status gw_pool_fill(gw_pool *pool, size_t count, gw_error *error);
/** Destroys idle objects until `count` objects are left, and frees the memory that then holds none. */
GW_API void gw_pool_shrink(gw_pool *pool, size_t count);
/** Shrinks to `initial_count`. */
GW_API void gw_pool_trim(gw_pool *pool);
/** Releases and destroys every object, and lets go of the source's asset. The pool can be used again. */
GW_API void gw_pool_clear(gw_pool *pool);

/** A miss is an acquire that found no idle object. `bytes` counts the slabs. */
GW_API void gw_pool_get_stats_sized(size_t stats_size, const gw_pool *pool, gw_pool_stats *stats);
static inline gw_pool_stats gw_pool_get_stats(const gw_pool *pool)
{
    gw_pool_stats stats;
    gw_pool_get_stats_sized(sizeof stats, pool, &stats);
    return stats;
}
/** Starts `peak` and `misses` again, as for a new scene. */
GW_API void gw_pool_reset_stats(gw_pool *pool);

/* ---- Named pools ---- */

typedef struct gw_pools gw_pools;

typedef struct gw_pools_desc {
    gw_allocator allocator; /**< Also for each pool that names none. 0: malloc and free */
} gw_pools_desc;

/** gw_pools_create(const gw_pools_desc *desc, gw_error *error) returns NULL on failure. `desc` may be NULL. */
#define gw_pools_create(...) gw_pools_create_sized(sizeof(gw_pools_desc), __VA_ARGS__)
GW_API gw_pools *gw_pools_create_sized(size_t desc_size, const gw_pools_desc *desc, gw_error *error);
/** Destroys its pools too. Takes NULL. */
GW_API void gw_pools_destroy(gw_pools *pools);

/** gw_pools_add(gw_pools *pools, const char *name, const gw_pool_desc *desc, gw_error *error) makes a pool that lasts
 *  as long as the set. NULL on failure, as for a name that is empty or taken. */
#define gw_pools_add(...) gw_pools_add_sized(sizeof(gw_pool_desc), __VA_ARGS__)
GW_API gw_pool *gw_pools_add_sized(size_t desc_size, gw_pools *pools, const char *name, const gw_pool_desc *desc,
                                   gw_error *error);
/** NULL if there is none. */
GW_API gw_pool *gw_pools_find(const gw_pools *pools, const char *name);
/** Acquires from the pool of that name. */
GW_API void *gw_pools_spawn(gw_pools *pools, const char *name, gw_error *error);
/** The pools in the order they were added, and NULL past the end. */
GW_API gw_pool *gw_pools_at(const gw_pools *pools, size_t position);
/** "" for a pool that is in no set. */
GW_API const char *gw_pool_name(const gw_pool *pool);

/** gw_pool_clear for one pool; GW_ERROR_NOT_FOUND if there is none. */
GW_API gw_status gw_pools_clear(gw_pools *pools, const char *name);
GW_API void gw_pools_clear_all(gw_pools *pools);
/** gw_pool_update for each. */
GW_API void gw_pools_update(gw_pools *pools, uint32_t elapsed_us);
/** Lists the pools as CSV, which `gamewire warmup` reads, with the columns name, live, idle, peak, misses,
 *  object_bytes and create_ns. Writes and returns as snprintf does. */
GW_API size_t gw_pools_report(const gw_pools *pools, char *text, size_t size);

/* ---- Warm-up ---- */

/** Fills named pools a little in each frame. <gamewire/warmup_table.h> reads the counts from a config table. */
typedef struct gw_warmup gw_warmup;

enum {
    GW_WARMUP_BUDGET_US = 2000,
};

typedef struct gw_warmup_desc {
    gw_pools *pools;            /**< Required. It must outlive the warm-up. */
    uint32_t objects_per_frame; /**< The most that a step makes. 0: no limit */
    uint32_t budget_us;         /**< A step stops after this. 0: 2000, or no limit with `objects_per_frame` */
} gw_warmup_desc;

typedef struct gw_warmup_progress {
    size_t done, total;          /**< objects */
    float fraction;              /**< from 0 to 1, for a loading bar */
    const char *name, *category; /**< of the first pool that is not warm yet, or "" */
} gw_warmup_progress;

/** gw_warmup_create(const gw_warmup_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_warmup_create(...) gw_warmup_create_sized(sizeof(gw_warmup_desc), __VA_ARGS__)
GW_API gw_warmup *gw_warmup_create_sized(size_t desc_size, const gw_warmup_desc *desc, gw_error *error);
/** The objects that it made stay in their pools. Takes NULL. */
GW_API void gw_warmup_destroy(gw_warmup *warmup);

/** Asks for `count` objects in a pool, or as many as its limits allow. Of two counts for one pool the larger holds.
 *  `category` is copied, and may be NULL. */
GW_API gw_status gw_warmup_add(gw_warmup *warmup, const char *name, size_t count, const char *category,
                               gw_error *error);
/** Does one frame's share, and at least one object. GW_PENDING while there is more, and GW_OK when every pool is warm.
 *  After an error the next step goes on without the pool that failed. A pool with a source waits for
 *  gw_assets_update. */
GW_API gw_status gw_warmup_step(gw_warmup *warmup, gw_error *error);
GW_API void gw_warmup_get_progress_sized(size_t progress_size, const gw_warmup *warmup, gw_warmup_progress *progress);
static inline gw_warmup_progress gw_warmup_get_progress(const gw_warmup *warmup)
{
    gw_warmup_progress progress;
    gw_warmup_get_progress_sized(sizeof progress, warmup, &progress);
    return progress;
}
/** Stops, and shrinks each pool to the size it had before: for a load that is given up, or a scene that is left.
 *  Later steps return GW_ERROR_CANCELLED. */
GW_API void gw_warmup_cancel(gw_warmup *warmup);

#ifdef __cplusplus
}
#endif

#include <gamewire/pool_inline.h>

#endif
