// Inside the asset loader. Everything belongs to the game's thread, except what is marked as under the mutex.
#ifndef GAMEWIRE_GAME_ASSETS_LOADER_H
#define GAMEWIRE_GAME_ASSETS_LOADER_H

#include "base/list.h"
#include "base/thread.h"
#include "game/assets/package.h"
#include <gamewire/assets.h>
#include <string.h>

enum {
    MAX_WORKERS = 64,
    MAX_READY_LOADS = 2048,
};

// A key or an alias. One with neither `entry` nor `target` was left by a mount that failed.
typedef struct asset_name {
    struct load *load;
    struct asset_name *target;
    const gwi_entry *entry;
    bool has_alias;
    char text[];
} asset_name;

// A label lists every entry that ever had it. Those that a later mount replaced no longer count.
typedef struct label_member {
    asset_name *name;
    const gwi_entry *entry;
    struct label_member *next;
} label_member;

typedef struct asset_label {
    label_member *first, *last;
    size_t count;
} asset_label;

// A job's reference to a load, and its place among those who wait for that.
typedef struct edge {
    struct load *target;
    struct job *owner;
    gwi_link waiting;
} edge;

// What a load and a request share: each waits for other loads, and then finishes on the game's thread.
typedef struct job {
    edge *edges;
    size_t edge_count, edge_capacity, pending;
    gwi_link ready;
    bool is_request;
    edge only_edge;
} job;

// How an asset was named when it was loaded.
typedef enum hold_kind {
    BY_KEY,
    BY_ALIAS,
    BY_LABEL,
    HOLD_KINDS,
} hold_kind;

typedef struct scope_hold {
    gw_assets *scope;
    size_t count, counts[HOLD_KINDS];
    struct scope_hold *next;
} scope_hold;

typedef struct pool_hold {
    gw_pool_source *source;
    struct load *asset;
} pool_hold;

typedef enum load_phase {
    LOAD_STARTING, // its dependencies are being started
    LOAD_WAITING,
    LOAD_CREATING,
    LOAD_READY,
    LOAD_FAILED,
} load_phase;

typedef enum read_phase {
    READ_UNSCHEDULED,
    READ_QUEUED,
    READ_RUNNING,
    READ_DONE,
    READ_COLLECTED,
} read_phase;

typedef struct load {
    gw_asset asset; // this, `contents`, `extraction` and `error` belong to the reader while it runs
    load_phase phase;
    size_t references; // every hold, edge and pin
    scope_hold holds;  // the loader's own, and then those of scopes
    gwi_link cooling;
    uint64_t unload_us;

    size_t pool_holds;
    job job; // its own read counts as pending too
    gwi_link waiters;
    asset_name *name;
    const gwi_entry *entry;
    uint64_t serial, visit;
    unsigned height; // the longest chain of dependencies below it
    gwi_contents contents;
    gwi_extraction extraction;

    read_phase read; // this and the next two are under the mutex
    int priority;
    size_t position; // in `queued` or `done`
    gw_error error;
} load;

// Loads by priority, with room for every name.
typedef struct load_heap {
    load **loads;
    size_t count, capacity;
} load_heap;

typedef struct request {
    job job;
    gw_assets *scope;
    gw_asset_request_desc desc;
    uint64_t update; // the one during or after which it was made
    hold_kind kind;
} request;

struct gw_assets {
    struct loader *loader;
    const char *name;
    uint64_t opened; // as a load's serial
    gwi_link link;
    bool closing;
};

typedef struct loader {
    gw_assets root;
    gwi_name_map names, labels;
    gw_assets_desc desc;
    gwi_package *packages;
    gw_pool *loads, *requests, *holds, *pool_holds;
    gwi_link scopes, ready, cooling;
    uint64_t now_us, serial, visit, update;
    gw_assets_stats stats;
    size_t ready_loads; // kept idle in `loads`, so that a request for the largest label takes no fresh memory
    struct discarded *discarded;
    unsigned hooks_running; // on the game's thread, with callbacks

    gwi_mutex mutex; // guards the rest
    gwi_condition has_work, has_read;
    load_heap queued, done; // creating is often slower than reading, so priority counts in both
    gwi_thread workers[MAX_WORKERS];
    size_t worker_count, running, done_bytes;
    bool stopping;
} loader;

static inline bool is_settled(const load *asset)
{
    return asset->phase >= LOAD_READY;
}

static inline bool is_closing(const gw_assets *assets)
{
    return assets->closing || assets->loader->root.closing;
}

static inline gw_status check_open(const gw_assets *assets, gw_error *error)
{
    return is_closing(assets) ? GWI_FAIL(error, GW_ERROR_STATE, "%s is being destroyed", assets->name) : GW_OK;
}

// The key itself, or the one that an alias stands for. NULL if there is neither.
static inline asset_name *find_name(const loader *from, const char *key)
{
    asset_name *name = gwi_name_map_get(&from->names, key);
    return !name || name->entry ? name : name->target;
}

static inline hold_kind kind_of_name(const asset_name *found, const char *asked)
{
    return found && found->has_alias && strcmp(found->text, asked) != 0 ? BY_ALIAS : BY_KEY;
}

// catalog.c
gw_status gwi_catalog_refuse_key(const loader *from, const char *key, gw_error *error);
void gwi_catalog_free(loader *from);

// reader.c: the queue and its threads
// Makes room for a load of each name.
bool gwi_reader_reserve(loader *from);
// Queues a load and what it needs, or raises their priority. The threads notice at the next wake.
void gwi_reader_schedule(loader *from, load *asset, int priority);
void gwi_reader_wake(loader *from);
// Reads on this thread, or waits for the thread that has begun.
void gwi_reader_finish(loader *from, load *asset);
// A load whose read is done, or NULL. With no thread to do it, this reads the next one until the deadline.
load *gwi_reader_collect(loader *from, uint64_t deadline);
// False if a thread has the load, and will hand it to gwi_reader_collect.
bool gwi_reader_withdraw(loader *from, load *asset);
void gwi_reader_stop(loader *from);

// load.c: the graph of loads
// A new reference to the name's load, which is begun but not scheduled if there is none. NULL on failure.
load *gwi_load_start(loader *from, asset_name *name, gw_error *error);
// Makes the load ready or failed now, and returns its result.
gw_status gwi_load_force(loader *from, load *asset, gw_error *error);
void gwi_load_collected(loader *from, load *asset);
void gwi_load_finish(loader *from, load *asset);
// Runs on_decode or on_create, if there is one, and records its failure.
void gwi_load_run_hook(const loader *from, load *asset, gw_status (*hook)(gw_asset *, void *, gw_error *));
// After the last reference a loaded asset stays for the delay, and any other goes at once.
void gwi_load_drop(loader *from, load *asset);
// Unloads one asset whose time has come by `now_us`. False if there is none.
bool gwi_load_expire(loader *from, uint64_t now_us);
bool gwi_job_reserve(loader *from, job *owner, size_t edges);
// Takes over a reference.
void gwi_job_wait_for(job *owner, load *target);
// Takes the job off every list.
void gwi_job_detach(job *owner);
// Drops the references of a job that is detached.
void gwi_job_end(loader *from, job *owner);

// discard.c
// Takes the bytes, to free now or in later steps.
void gwi_discard(loader *from, gwi_contents *contents);
// False if there was nothing to do.
bool gwi_discard_step(loader *from);
// Whether more than one asset's bytes wait to be freed.
bool gwi_discard_is_behind(const loader *from);
void gwi_discard_finish(loader *from);
// pages.c: the memory stays allocated, and loses its contents.
void gwi_discard_pages(void *pages, size_t size);

// holds.c
gw_status gwi_hold(gw_assets *scope, load *asset, hold_kind kind, gw_error *error);
gw_status gwi_unhold(gw_assets *scope, load *asset, hold_kind kind);
// Whether a hold or a request names the asset by an alias.
bool gwi_is_held_by_alias(const loader *from, const load *asset);
// Releases all that a scope holds, and returns its leaks.
size_t gwi_unhold_all(gw_assets *scope);
// Takes the assets from the pools that outlive the loader.
void gwi_unhold_pools(loader *from);

// request.c
gw_status gwi_request_finish(loader *from, request *asked, gw_error *error);
void gwi_request_cancel_all(gw_assets *scope);

#endif
