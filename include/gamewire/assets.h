/** Assets by key or by label, from bundles and loose folders. One thread, the game's, makes every call.
 *
 *  A key has 1 to 1,024 bytes, and its letter case counts. It has no control character, backslash or colon, and no part
 *  between its slashes is empty or starts with a dot, so none can name anything outside its root. */
#ifndef GAMEWIRE_ASSETS_H
#define GAMEWIRE_ASSETS_H

#include <gamewire/base.h>
#include <gamewire/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The loader, or a scope of it. Every function takes either. A load is held by the one that it was made through. */
typedef struct gw_assets gw_assets;

/** Valid while it is held. */
typedef struct gw_asset {
    const char *key;
    const void *bytes; /**< aligned as malloc aligns, with a NUL behind them */
    size_t size;
    void *object;    /**< the game's own, set by a hook */
    bool drop_bytes; /**< a hook sets this to have `bytes` freed once `on_create` has run */
} gw_asset;

typedef struct gw_assets_desc {
    /** Runs first, usually on a loading thread and beside other decodes. It must not call the loader. */
    gw_status (*on_decode)(gw_asset *asset, void *user, gw_error *error);
    /** Runs on the game's thread, once every dependency is loaded. It may call the loader, and reach
     *  those with gw_assets_get. */
    gw_status (*on_create)(gw_asset *asset, void *user, gw_error *error);
    /** Runs on the game's thread for each asset with an `object`, even one whose load then failed or was cancelled. */
    void (*on_destroy)(gw_asset *asset, void *user);
    void *user;

    /** Loading threads, at most 64. They start when needed, and pause while 64 MiB waits for an update. 0: 3 */
    uint32_t max_concurrent;
    bool threadless;           /**< Start no thread: gw_assets_update reads and decodes, within its budget. */
    uint32_t release_delay_ms; /**< How long an asset stays after its last release. 0: 1000 */
    size_t max_asset_bytes;    /**< 0: 1 GiB */
    gw_log log;                /**< Hears of leaks, refused mounts, and failed requests that have no `on_done`. */
    gw_allocator allocator;    /**< Loading threads call it too. libzip and the inflater do not. 0: malloc and free */
} gw_assets_desc;

/** gw_assets_create(const gw_assets_desc *desc, gw_error *error) returns NULL on failure. `desc` may be NULL. */
#define gw_assets_create(...) gw_assets_create_sized(sizeof(gw_assets_desc), __VA_ARGS__)
GW_API gw_assets *gw_assets_create_sized(size_t desc_size, const gw_assets_desc *desc, gw_error *error);
/** A scope for one scene, with the loader's mounts and cache. `name` is copied, for the log. NULL on failure. */
GW_API gw_assets *gw_assets_open_scope(gw_assets *assets, const char *name, gw_error *error);
/** For a scope: cancels its requests and releases all it holds. Its leaks are the assets first loaded while it was
 *  open that the loader itself, or a pool, still holds. A callback may do this, but not a hook.
 *  For the loader: closes its scopes and frees everything. Its leaks are the assets that were still held. From a hook
 *  or a callback it only logs a warning. A pool that outlives it loses its asset, and may then only be destroyed.
 *  Returns the number of leaks, and logs each. Takes NULL. */
GW_API size_t gw_assets_destroy(gw_assets *assets);

/** Adds the keys of a bundle or a loose folder, over any of the same name; what is held stays as it is until it is
 *  unloaded. A patch, or a bundle that replaces a key, is read and checked whole. GW_ERROR_STATE for a patch whose base
 *  is not mounted. After a failure nothing has changed. A folder's files are read at each cold load, and its new files
 *  are found when it is mounted again. */
GW_API gw_status gw_assets_mount(gw_assets *assets, const char *path, gw_error *error);
/** The same for a bundle in memory, which must stay unchanged until the loader is destroyed. */
GW_API gw_status gw_assets_mount_memory(gw_assets *assets, const void *bytes, size_t size, gw_error *error);
/** Makes `alias` another name for `key`. Pointing it elsewhere is GW_ERROR_STATE until its loads are released. */
GW_API gw_status gw_assets_alias(gw_assets *assets, const char *alias, const char *key, gw_error *error);
GW_API bool gw_assets_has(const gw_assets *assets, const char *key);

/* ---- Blocking. Each load that succeeds needs one release, or the end of its scope. ---- */

/** Loads the asset and what it needs, on this thread, unless that is done or under way. NULL on failure. */
GW_API const gw_asset *gw_assets_load(gw_assets *assets, const char *key, gw_error *error);
/** Loads every asset with the label, or none. */
GW_API gw_status gw_assets_load_label(gw_assets *assets, const char *label, gw_error *error);
/** The asset if it is loaded, or else NULL. This takes no hold. */
GW_API const gw_asset *gw_assets_get(const gw_assets *assets, const char *key);
/** GW_ERROR_NOT_FOUND for an unknown key, GW_ERROR_STATE if `assets` does not hold it. */
GW_API gw_status gw_assets_release(gw_assets *assets, const char *key);
/** The same. It leaves the holds that were made by key. */
GW_API gw_status gw_assets_release_label(gw_assets *assets, const char *label);

/* ---- Not blocking ---- */

/** Names a request until it has ended. Never 0. */
typedef uint64_t gw_asset_request;

typedef struct gw_asset_request_desc {
    int priority; /**< Higher goes first, and equals go in order. */
    /** Called once, from gw_assets_update, _wait, _cancel or _destroy, and never by the request itself. With a NULL
     *  `error` the load is held as a blocking one is. `asset` is NULL for a label. It may call the loader. */
    void (*on_done)(const gw_asset *asset, const gw_error *error, void *user);
    void *user;
} gw_asset_request_desc;

/** gw_assets_request(gw_assets *assets, const char *key, const gw_asset_request_desc *desc, gw_error *error), and the
 *  same for a label. They return 0, and call nothing, for an unknown key or dependency, a cycle or a lack of memory.
 *  `desc` may be NULL. A request joins any load of the same key that is under way. Its time grows with the number of
 *  assets, so split a label of many thousand that is requested during play. */
#define gw_assets_request(...) gw_assets_request_sized(sizeof(gw_asset_request_desc), false, __VA_ARGS__)
#define gw_assets_request_label(...) gw_assets_request_sized(sizeof(gw_asset_request_desc), true, __VA_ARGS__)
GW_API gw_asset_request gw_assets_request_sized(size_t desc_size, bool is_label, gw_assets *assets, const char *name,
                                                const gw_asset_request_desc *desc, gw_error *error);
/** From 0 to 1, by bytes and with dependencies. It is 1 only once the request has ended. */
GW_API float gw_assets_progress(gw_assets *assets, gw_asset_request handle);
/** Blocks until the request ends, and returns its result. GW_ERROR_STALE if it had ended already. */
GW_API gw_status gw_assets_wait(gw_assets *assets, gw_asset_request handle, gw_error *error);
/** Ends the request with GW_ERROR_CANCELLED. Others for the same asset go on. GW_ERROR_STALE if it had ended. */
GW_API gw_status gw_assets_cancel(gw_assets *assets, gw_asset_request handle);

/** Call it once a frame. Runs hooks and callbacks and unloads what is due, for `budget_us` (or GW_FOREVER) but at least
 *  one step. GW_PENDING while anything is still loading. With malloc, a large asset's memory goes back in steps too.
 *
 *  A threadless update reads in slices of 16 KiB, and a more urgent request can pass between two. A hook is never
 *  interrupted, and a loose file that is rewritten between two slices is read again in one go. */
GW_API gw_status gw_assets_update(gw_assets *assets, uint32_t elapsed_us, uint32_t budget_us);
/** Unloads what is not held now, without the delay and all at once. */
GW_API void gw_assets_trim(gw_assets *assets);

/** For gw_pool_desc's `source`: the pool's `on_create` then gets the `const gw_asset *` of this key. */
GW_API gw_pool_source gw_assets_source(gw_assets *assets, const char *key);

typedef struct gw_assets_stats {
    size_t loaded;   /**< assets, held or waiting out the delay */
    size_t bytes;    /**< that those keep */
    size_t loading;  /**< assets on their way */
    size_t requests; /**< that have not ended */
    size_t reads;    /**< ever finished: a load from the cache, or one that joins another, adds none */
} gw_assets_stats;

GW_API void gw_assets_get_stats_sized(size_t stats_size, const gw_assets *assets, gw_assets_stats *stats);
static inline gw_assets_stats gw_assets_get_stats(const gw_assets *assets)
{
    gw_assets_stats stats;
    gw_assets_get_stats_sized(sizeof stats, assets, &stats);
    return stats;
}

#ifdef __cplusplus
}
#endif
#endif
