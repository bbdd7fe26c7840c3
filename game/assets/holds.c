// Who holds a loaded asset: the loader itself, scopes, and pools.
#include "game/assets/loader.h"

static scope_hold *find_hold(load *asset, const gw_assets *scope)
{
    scope_hold *hold = &asset->holds;
    while (hold && hold->scope != scope)
        hold = hold->next;
    return hold;
}

gw_status gwi_hold(gw_assets *scope, load *asset, hold_kind kind, gw_error *error)
{
    scope_hold *hold = find_hold(asset, scope);
    if (GWI_UNLIKELY(!hold)) {
        hold = gw_pool_acquire(scope->loader->holds);
        if (!hold)
            return GWI_FAIL_MEMORY(error);
        *hold = (scope_hold){.scope = scope, .next = asset->holds.next};
        asset->holds.next = hold;
    }
    hold->count++;
    hold->counts[kind]++;
    asset->references++;
    gwi_list_remove(&asset->cooling);
    return GW_OK;
}

static void let_go(loader *from, load *asset)
{
    asset->unload_us = from->now_us + from->desc.release_delay_ms * UINT64_C(1000);
    gwi_load_drop(from, asset);
}

gw_status gwi_unhold(gw_assets *scope, load *asset, hold_kind kind)
{
    scope_hold *hold = asset ? find_hold(asset, scope) : NULL;
    if (!hold || !(kind == BY_LABEL ? hold->counts[kind] : hold->count))
        return GW_ERROR_STATE;
    while (!hold->counts[kind]) // a name may release what was loaded another way
        kind = (hold_kind)((kind + 1) % HOLD_KINDS);
    hold->counts[kind]--;
    hold->count--;
    if (!hold->count && hold != &asset->holds) {
        scope_hold *before = &asset->holds;
        while (before->next != hold)
            before = before->next;
        before->next = hold->next;
        gw_pool_release(scope->loader->holds, hold);
    }
    let_go(scope->loader, asset);
    return GW_OK;
}

bool gwi_is_held_by_alias(const loader *from, const load *asset)
{
    for (const scope_hold *hold = &asset->holds; hold; hold = hold->next)
        if (hold->counts[BY_ALIAS])
            return true;
    size_t cursor = 0;
    for (const request *asked; (asked = gw_pool_next(from->requests, &cursor));)
        if (asked->kind == BY_ALIAS && asked->job.edges[0].target == asset)
            return true;
    return false;
}

size_t gwi_unhold_all(gw_assets *scope)
{
    loader *from = scope->loader;
    size_t leaks = 0, cursor = 0;
    for (load *asset; (asset = gw_pool_next(from->loads, &cursor));) {
        if (asset->serial > scope->opened && (asset->holds.count || asset->pool_holds)) {
            leaks++;
            gwi_log(&from->desc.log, GW_LOG_WARNING, "leak at the end of %s: %s is still held by %s", scope->name,
                    asset->name->text, asset->pool_holds ? "a pool" : "a load outside any scope");
        }
        while (gwi_unhold(scope, asset, BY_KEY) == GW_OK) {
        }
    }
    return leaks;
}

GWI_COLD static const gw_asset *load_now(gw_assets *assets, const char *key, asset_name *name, gw_error *error)
{
    if (!name) {
        gwi_catalog_refuse_key(assets->loader, key, error);
        return NULL;
    }
    if (check_open(assets, error))
        return NULL;
    loader *from = assets->loader;
    load *asset = gwi_load_start(from, name, error);
    if (!asset)
        return NULL;
    bool held =
        gwi_load_force(from, asset, error) == GW_OK && gwi_hold(assets, asset, kind_of_name(name, key), error) == GW_OK;
    gwi_load_drop(from, asset);
    return held ? &asset->asset : NULL;
}

const gw_asset *gw_assets_load(gw_assets *assets, const char *key, gw_error *error)
{
    asset_name *name = find_name(assets->loader, key);
    if (!name || !name->load || name->load->phase != LOAD_READY || is_closing(assets))
        return load_now(assets, key, name, error);
    return gwi_hold(assets, name->load, kind_of_name(name, key), error) ? NULL : &name->load->asset;
}

const gw_asset *gw_assets_get(const gw_assets *assets, const char *key)
{
    const asset_name *name = find_name(assets->loader, key);
    return name && name->load && name->load->phase == LOAD_READY ? &name->load->asset : NULL;
}

gw_status gw_assets_release(gw_assets *assets, const char *key)
{
    asset_name *name = find_name(assets->loader, key);
    return name ? gwi_unhold(assets, name->load, kind_of_name(name, key)) : GW_ERROR_NOT_FOUND;
}

// A patch may have changed the label since the load, so the entry that an asset was loaded from counts too.
gw_status gw_assets_release_label(gw_assets *assets, const char *label)
{
    const asset_label *found = gwi_name_map_get(&assets->loader->labels, label);
    if (!found)
        return GW_ERROR_NOT_FOUND;
    uint64_t visit = ++assets->loader->visit;
    gw_status status = GW_ERROR_STATE;
    for (const label_member *member = found->first; member; member = member->next) {
        load *asset = member->name->load;
        if (!asset || asset->visit == visit || (member->entry != asset->entry && member->entry != member->name->entry))
            continue;
        asset->visit = visit;
        status = gwi_unhold(assets, asset, BY_LABEL) ? status : GW_OK;
    }
    return status;
}

static void unload_for_pool(gw_pool_source *source)
{
    loader *from = source->user;
    load *asset = ((pool_hold *)source->state)->asset;
    gw_pool_release(from->pool_holds, source->state);
    source->state = NULL;
    asset->pool_holds--;
    let_go(from, asset);
}

static gw_status start_for_pool(loader *from, gw_pool_source *source, gw_error *error)
{
    asset_name *name = find_name(from, source->key);
    if (!name)
        return gwi_catalog_refuse_key(from, source->key, error);
    gw_error reason;
    pool_hold *hold = check_open(&from->root, &reason) ? NULL : gw_pool_try_acquire(from->pool_holds, &reason);
    load *asset = hold ? gwi_load_start(from, name, &reason) : NULL;
    if (!asset) {
        gw_pool_release(from->pool_holds, hold);
        return GWI_FAIL(error, reason.status, "%s", reason.message);
    }
    *hold = (pool_hold){source, asset};
    source->state = hold;
    asset->pool_holds++;
    return GW_OK;
}

static gw_status load_for_pool(gw_pool_source *source, bool wait, gw_error *error)
{
    loader *from = source->user;
    gw_status status = source->state ? GW_OK : start_for_pool(from, source, error);
    if (!source->state)
        return status;
    load *asset = ((pool_hold *)source->state)->asset;
    if (!wait && !is_settled(asset)) {
        gwi_reader_schedule(from, asset, 0);
        gwi_reader_wake(from);
        return GW_PENDING;
    }
    status = gwi_load_force(from, asset, error);
    source->asset = status ? NULL : &asset->asset;
    if (status)
        unload_for_pool(source);
    return status;
}

static gw_status refuse_pool(gw_pool_source *source, bool wait, gw_error *error)
{
    (void)wait;
    return GWI_FAIL(error, GW_ERROR_STATE, "the loader of %s was destroyed before this pool", source->key);
}

void gwi_unhold_pools(loader *from)
{
    size_t cursor = 0;
    for (const pool_hold *hold; (hold = gw_pool_next(from->pool_holds, &cursor));) {
        gw_pool_source *source = hold->source;
        unload_for_pool(source);
        *source = (gw_pool_source){.load = refuse_pool, .key = source->key};
    }
}

gw_pool_source gw_assets_source(gw_assets *assets, const char *key)
{
    return (gw_pool_source){.load = load_for_pool, .unload = unload_for_pool, .key = key, .user = assets->loader};
}
