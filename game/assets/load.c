// A load's life: started with its dependencies, read, created, and unloaded some time after its last reference.
// NOLINTBEGIN(misc-no-recursion): dependencies are no deeper than GWI_MAX_NEED_DEPTH
#include "game/assets/loader.h"

#include <limits.h>
#include <string.h>

bool gwi_job_reserve(loader *from, job *owner, size_t edges)
{
    owner->edges = edges <= 1 ? &owner->only_edge : gwi_allocate(&from->desc.allocator, edges * sizeof(edge));
    owner->edge_capacity = edges;
    return owner->edges;
}

void gwi_job_wait_for(job *owner, load *target)
{
    edge *added = &owner->edges[owner->edge_count++];
    *added = (edge){.target = target, .owner = owner};
    if (!is_settled(target)) {
        gwi_list_append(&target->waiters, &added->waiting);
        owner->pending++;
    }
}

static void count_down(loader *from, job *owner)
{
    if (--owner->pending == 0)
        gwi_list_append(&from->ready, &owner->ready);
}

void gwi_job_detach(job *owner)
{
    gwi_list_remove(&owner->ready);
    for (size_t i = 0; i < owner->edge_count; i++)
        gwi_list_remove(&owner->edges[i].waiting);
}

void gwi_job_end(loader *from, job *owner)
{
    for (size_t i = 0; i < owner->edge_count; i++)
        gwi_load_drop(from, owner->edges[i].target);
    if (owner->edge_capacity > 1)
        gwi_release(&from->desc.allocator, owner->edges, owner->edge_capacity * sizeof(edge));
}

static void unload(loader *from, load *asset)
{
    asset->name->load = NULL;
    gwi_list_remove(&asset->cooling);
    gwi_job_detach(&asset->job);
    from->stats.loading -= !is_settled(asset);
    if (asset->phase == LOAD_READY) {
        from->stats.loaded--;
        from->stats.bytes -= asset->contents.size;
    }
    from->hooks_running++;
    if (asset->asset.object && from->desc.on_destroy)
        from->desc.on_destroy(&asset->asset, from->desc.user);
    from->hooks_running--;
    gwi_package_give_up_read(asset->entry, &asset->extraction);
    gwi_discard(from, &asset->contents);
    gwi_job_end(from, &asset->job);
    gw_pool_release(from->loads, asset);
}

// A dependency that nobody held of its own is due already, so it goes with the asset that needed it.
void gwi_load_drop(loader *from, load *asset)
{
    if (--asset->references)
        return;
    if (asset->phase == LOAD_READY)
        gwi_list_append(asset->unload_us > from->now_us ? &from->cooling : from->cooling.next, &asset->cooling);
    else if (gwi_reader_withdraw(from, asset))
        unload(from, asset);
}

bool gwi_load_expire(loader *from, uint64_t now_us)
{
    load *first = gwi_list_empty(&from->cooling) ? NULL : GWI_OWNER(from->cooling.next, load, cooling);
    if (!first || first->unload_us > now_us)
        return false;
    unload(from, first);
    return true;
}

// Puts the chain in front of a message, for as long as the cause still fits behind it.
static void blame(const load *asset, gw_error *error)
{
    if (error && strlen(error->message) + strlen(asset->asset.key) < sizeof error->message / 2)
        gw_error_set(error, error->status, "%s needs: %s", asset->asset.key, error->message);
}

static load *start(loader *from, asset_name *name, unsigned depth, gw_error *error);

static bool start_needs(loader *from, load *asset, unsigned depth, gw_error *error)
{
    if (!gwi_job_reserve(from, &asset->job, asset->entry->needs.count))
        return !GWI_FAIL_MEMORY(error);
    for (const gwi_word *need = asset->entry->needs.first; need; need = need->next) {
        asset_name *name = find_name(from, need->text);
        load *target = name ? start(from, name, depth + 1, error) : NULL;
        if (!name)
            gwi_catalog_refuse_key(from, need->text, error);
        if (!target) {
            blame(asset, error);
            return false;
        }
        gwi_job_wait_for(&asset->job, target);
        asset->height = GWI_MAX(asset->height, target->height + 1);
    }
    return true;
}

static load *start(loader *from, asset_name *name, unsigned depth, gw_error *error)
{
    load *asset = name->load;
    if (asset && asset->phase == LOAD_STARTING) {
        gw_error_set(error, GW_ERROR_CYCLE, "%s depends on itself", name->text);
        return NULL;
    }
    if (depth + (asset ? asset->height : 0) > GWI_MAX_NEED_DEPTH) {
        gw_error_set(error, GW_ERROR_TOO_LARGE, "dependencies go over %d deep at %s", GWI_MAX_NEED_DEPTH, name->text);
        return NULL;
    }
    if (asset) {
        gwi_list_remove(&asset->cooling);
        asset->references++;
        return asset;
    }
    asset = gw_pool_try_acquire(from->loads, error);
    if (!asset)
        return NULL;
    *asset = (load){.asset.key = name->text,
                    .references = 1,
                    .holds.scope = &from->root,
                    .job.pending = 1,
                    .name = name,
                    .entry = name->entry,
                    .serial = ++from->serial,
                    .priority = INT_MIN};
    gwi_list_init(&asset->waiters);
    name->load = asset;
    from->stats.loading++;
    if (!start_needs(from, asset, depth, error)) {
        unload(from, asset);
        return NULL;
    }
    asset->phase = LOAD_WAITING;
    return asset;
}

load *gwi_load_start(loader *from, asset_name *name, gw_error *error)
{
    return start(from, name, 0, error);
}

void gwi_load_collected(loader *from, load *asset)
{
    if (asset->references)
        count_down(from, &asset->job);
    else
        unload(from, asset);
}

void gwi_load_run_hook(const loader *from, load *asset, gw_status (*hook)(gw_asset *, void *, gw_error *))
{
    if (!hook)
        return;
    gw_error reason = {0};
    gw_status status = hook(&asset->asset, from->desc.user, &reason);
    if (status)
        gw_error_set(&asset->error, status == GW_PENDING ? GW_ERROR_STATE : status, "%s: %s failed: %s",
                     asset->name->text, hook == from->desc.on_decode ? "on_decode" : "on_create",
                     gwi_hook_cause(status, &reason));
}

void gwi_load_finish(loader *from, load *asset)
{
    gwi_list_remove(&asset->job.ready);
    for (size_t i = 0; i < asset->job.edge_count && !asset->error.status; i++) {
        if (asset->job.edges[i].target->phase == LOAD_FAILED) {
            asset->error = asset->job.edges[i].target->error;
            blame(asset, &asset->error);
        }
    }
    asset->references++; // the hook may cancel every request for it
    asset->phase = LOAD_CREATING;
    from->hooks_running++;
    if (!asset->error.status)
        gwi_load_run_hook(from, asset, from->desc.on_create);
    from->hooks_running--;
    if (asset->asset.drop_bytes) {
        gwi_discard(from, &asset->contents);
        asset->asset.bytes = NULL;
        asset->asset.size = 0;
    }
    asset->phase = asset->error.status ? LOAD_FAILED : LOAD_READY;
    from->stats.loading--;
    if (asset->phase == LOAD_READY) {
        from->stats.loaded++;
        from->stats.bytes += asset->contents.size;
    }
    for (gwi_link *link; (link = gwi_list_take(&asset->waiters));)
        count_down(from, GWI_OWNER(link, edge, waiting)->owner);
    gwi_load_drop(from, asset);
}

gw_status gwi_load_force(loader *from, load *asset, gw_error *error)
{
    for (size_t i = 0; i < asset->job.edge_count && asset->phase == LOAD_WAITING; i++) {
        load *target = asset->job.edges[i].target;
        gw_status status = gwi_load_force(from, target, error);
        if (!is_settled(target))
            return status;
    }
    if (asset->phase == LOAD_CREATING)
        return GWI_FAIL(error, GW_ERROR_CYCLE, "the on_create of %s waits for that same asset", asset->name->text);
    if (asset->phase == LOAD_WAITING) {
        gwi_reader_finish(from, asset);
        gwi_load_finish(from, asset);
        gwi_discard_finish(from); // a game that only blocks may never update
    }
    if (error && asset->error.status)
        *error = asset->error;
    return asset->error.status;
}
// NOLINTEND(misc-no-recursion)
