// The loader's and its scopes' beginning and end, and the frame's update.
#include "game/assets/loader.h"

#include "base/system.h"

static void free_loader(loader *from)
{
    gwi_catalog_free(from);
    gw_pool_destroy(from->loads);
    gw_pool_destroy(from->requests);
    gw_pool_destroy(from->holds);
    gw_pool_destroy(from->pool_holds);
    gwi_condition_destroy(&from->has_work);
    gwi_condition_destroy(&from->has_read);
    gwi_mutex_destroy(&from->mutex);
    gwi_release(&from->desc.allocator, from->queued.loads, from->queued.capacity * sizeof(load *));
    gwi_release(&from->desc.allocator, from->done.loads, from->done.capacity * sizeof(load *));
    gwi_release(&from->desc.allocator, from, sizeof *from);
}

static gw_pool *pool_of(const loader *from, size_t size)
{
    return gw_pool_create(&(gw_pool_desc){.object_size = size, .allocator = from->desc.allocator}, NULL);
}

gw_assets *gw_assets_create_sized(size_t desc_size, const gw_assets_desc *desc, gw_error *error)
{
    gw_assets_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    if (settings.max_concurrent > MAX_WORKERS) {
        gw_error_set(error, GW_ERROR_ARGUMENT, "max_concurrent is over the limit of %d", MAX_WORKERS);
        return NULL;
    }
    GWI_DEFAULT(settings.max_concurrent, 3);
    GWI_DEFAULT(settings.release_delay_ms, 1000);
    GWI_DEFAULT(settings.max_asset_bytes, GWI_MAX_ASSET_BYTES);
    loader *from = gwi_create(&settings.allocator, sizeof *from, error);
    if (!from)
        return NULL;
    from->root = (gw_assets){.loader = from, .name = "the loader"};
    from->desc = settings;
    gwi_list_init(&from->scopes);
    gwi_list_init(&from->ready);
    gwi_list_init(&from->cooling);
    gwi_mutex_init(&from->mutex);
    gwi_condition_init(&from->has_work);
    gwi_condition_init(&from->has_read);
    from->loads = pool_of(from, sizeof(load));
    from->requests = pool_of(from, sizeof(request));
    from->holds = pool_of(from, sizeof(scope_hold));
    from->pool_holds = pool_of(from, sizeof(pool_hold));
    if (from->loads && from->requests && from->holds && from->pool_holds)
        return &from->root;
    free_loader(from);
    (void)GWI_FAIL_MEMORY(error);
    return NULL;
}

gw_assets *gw_assets_open_scope(gw_assets *assets, const char *name, gw_error *error)
{
    loader *from = assets->loader;
    if (check_open(&from->root, error))
        return NULL;
    gw_assets *scope = gwi_allocate(&from->desc.allocator, sizeof *scope);
    const char *copy = gwi_name_copy(&from->desc.allocator, name ? name : "a scope");
    if (!scope || !copy) {
        gwi_release(&from->desc.allocator, scope, sizeof *scope);
        gwi_name_free(&from->desc.allocator, copy);
        (void)GWI_FAIL_MEMORY(error);
        return NULL;
    }
    *scope = (gw_assets){.loader = from, .name = copy, .opened = from->serial};
    gwi_list_append(&from->scopes, &scope->link);
    return scope;
}

static size_t close_scope(gw_assets *scope)
{
    const gw_allocator *allocator = &scope->loader->desc.allocator;
    scope->closing = true;
    gwi_list_remove(&scope->link);
    gwi_request_cancel_all(scope);
    size_t leaks = gwi_unhold_all(scope);
    gwi_name_free(allocator, scope->name);
    gwi_release(allocator, scope, sizeof *scope);
    return leaks;
}

size_t gw_assets_destroy(gw_assets *assets)
{
    if (!assets || is_closing(assets)) // as when a callback that this cancels gives up the same scene
        return 0;
    loader *from = assets->loader;
    if (assets != &from->root)
        return close_scope(assets);
    if (from->hooks_running) {
        gwi_log(&from->desc.log, GW_LOG_WARNING, "the loader cannot be destroyed from a hook or a callback, and stays");
        return 0;
    }
    assets->closing = true;
    gwi_reader_stop(from);
    gwi_request_cancel_all(assets);
    for (gwi_link *link; (link = gwi_list_take(&from->scopes));) {
        gw_assets *scope = GWI_OWNER(link, gw_assets, link);
        scope->opened = UINT64_MAX; // each leak is reported once, below
        close_scope(scope);
    }
    size_t leaks = gwi_unhold_all(assets);
    gwi_unhold_pools(from);
    for (load *asset; (asset = gwi_reader_collect(from, GWI_NEVER));)
        gwi_load_collected(from, asset);
    gw_assets_trim(assets);
    free_loader(from);
    return leaks;
}

// A request that a callback makes waits for the next update, or one callback could keep this one going for ever.
static bool finish_one(loader *from)
{
    if (gwi_list_empty(&from->ready))
        return false;
    job *next = GWI_OWNER(from->ready.next, job, ready);
    if (!next->is_request)
        gwi_load_finish(from, GWI_OWNER(next, load, job));
    else if (GWI_OWNER(next, request, job)->update < from->update)
        gwi_request_finish(from, GWI_OWNER(next, request, job), NULL);
    else
        return false;
    return true;
}

static bool collect_one(loader *from, uint64_t deadline)
{
    load *asset = gwi_reader_collect(from, deadline);
    if (asset)
        gwi_load_collected(from, asset);
    return asset;
}

gw_status gw_assets_update(gw_assets *assets, uint32_t elapsed_us, uint32_t budget_us)
{
    loader *from = assets->loader;
    uint64_t deadline = gwi_budget_deadline(budget_us);
    from->now_us += elapsed_us;
    from->update++;
    // Loading and unloading take turns, so that neither can starve the other. Both discard bytes by the whole asset, so
    // they wait when the steps that free them fall behind.
    for (bool worked = true; worked;) {
        worked = gwi_discard_step(from);
        if (!gwi_discard_is_behind(from)) {
            worked |= finish_one(from) || collect_one(from, deadline);
            worked |= gwi_load_expire(from, from->now_us);
        }
        worked &= !gwi_has_passed(deadline);
    }
    return from->stats.loading || !gwi_list_empty(&from->ready) ? GW_PENDING : GW_OK;
}

void gw_assets_trim(gw_assets *assets)
{
    while (gwi_load_expire(assets->loader, GWI_NEVER)) {
    }
    gwi_discard_finish(assets->loader);
    gw_pool_shrink(assets->loader->loads, assets->loader->ready_loads);
}

void gw_assets_get_stats_sized(size_t stats_size, const gw_assets *assets, gw_assets_stats *out)
{
    gw_assets_stats stats = assets->loader->stats;
    stats.requests = gw_pool_get_stats(assets->loader->requests).live;
    gwi_desc_copy(out, stats_size, &stats, sizeof stats, NULL);
}
