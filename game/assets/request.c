// Loads that do not block.
#include "game/assets/loader.h"

// The request's handle is stale before any hook or callback can run.
static gw_status end_request(loader *from, request *asked, const gw_error *failure, gw_error *error)
{
    gwi_job_detach(&asked->job);
    request ended = *asked;
    if (ended.job.edges == &asked->job.only_edge)
        ended.job.edges = &ended.job.only_edge;
    gw_pool_release(from->requests, asked);
    const gw_asset *asset = failure || ended.kind == BY_LABEL ? NULL : &ended.job.edges[0].target->asset;
    gwi_job_end(from, &ended.job);
    from->hooks_running++;
    if (ended.desc.on_done)
        ended.desc.on_done(asset, failure, ended.desc.user);
    else if (failure && !error && failure->status != GW_ERROR_CANCELLED)
        gwi_log(&from->desc.log, GW_LOG_WARNING, "not loaded: %s", failure->message);
    from->hooks_running--;
    if (failure && error)
        *error = *failure;
    return failure ? failure->status : GW_OK;
}

gw_status gwi_request_finish(loader *from, request *asked, gw_error *error)
{
    const edge *edges = asked->job.edges;
    gw_error failure;
    for (size_t i = 0; i < asked->job.edge_count; i++) {
        if (edges[i].target->phase == LOAD_FAILED) {
            failure = edges[i].target->error;
            return end_request(from, asked, &failure, error);
        }
    }
    for (size_t held = 0; held < asked->job.edge_count; held++) {
        if (gwi_hold(asked->scope, edges[held].target, asked->kind, &failure)) {
            while (held)
                gwi_unhold(asked->scope, edges[--held].target, asked->kind);
            return end_request(from, asked, &failure, error);
        }
    }
    return end_request(from, asked, NULL, error);
}

static bool is_current(const label_member *member)
{
    return member->name->entry == member->entry;
}

static bool start_members(loader *from, request *asked, const char *text, asset_name *found, gw_error *error)
{
    label_member only = {.name = found, .entry = found ? found->entry : NULL};
    const asset_label *label = asked->kind == BY_LABEL ? gwi_name_map_get(&from->labels, text) : NULL;
    const label_member *first = label ? label->first : only.name ? &only : NULL;
    size_t count = 0;
    for (const label_member *member = first; member; member = member->next)
        count += is_current(member);
    if (!count && asked->kind == BY_LABEL)
        return !GWI_FAIL(error, GW_ERROR_NOT_FOUND, "no asset has the label \"%s\"", text ? text : "");
    if (!count)
        return !gwi_catalog_refuse_key(from, text, error);
    if (!gwi_job_reserve(from, &asked->job, count))
        return !GWI_FAIL_MEMORY(error);
    for (const label_member *member = first; member; member = member->next) {
        if (!is_current(member))
            continue;
        load *asset = gwi_load_start(from, member->name, error);
        if (!asset)
            return false;
        gwi_job_wait_for(&asked->job, asset);
    }
    return true;
}

gw_asset_request gw_assets_request_sized(size_t desc_size, bool is_label, gw_assets *assets, const char *name,
                                         const gw_asset_request_desc *desc, gw_error *error)
{
    loader *from = assets->loader;
    gw_asset_request_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error) || check_open(assets, error))
        return 0;
    request *asked = gw_pool_try_acquire(from->requests, error);
    if (!asked)
        return 0;
    asset_name *found = is_label ? NULL : find_name(from, name);
    hold_kind kind = is_label ? BY_LABEL : kind_of_name(found, name);
    *asked = (request){.job.is_request = true, .scope = assets, .update = from->update, .kind = kind};
    if (!start_members(from, asked, name, found, error)) {
        end_request(from, asked, &(gw_error){GW_ERROR_CANCELLED, ""}, NULL);
        return 0;
    }
    asked->desc = settings;
    if (!asked->job.pending) {
        gwi_list_append(&from->ready, &asked->job.ready);
    } else {
        for (size_t i = 0; i < asked->job.edge_count; i++)
            gwi_reader_schedule(from, asked->job.edges[i].target, settings.priority);
        gwi_reader_wake(from);
    }
    return gw_pool_handle(from->requests, asked);
}

gw_status gw_assets_wait(gw_assets *assets, gw_asset_request handle, gw_error *error)
{
    loader *from = assets->loader;
    // A hook may end the request at any step.
    for (size_t i = 0;; i++) {
        request *asked = gw_pool_get(from->requests, handle);
        if (!asked)
            return GWI_FAIL(error, GW_ERROR_STALE, "the request has ended");
        if (i == asked->job.edge_count)
            return gwi_request_finish(from, asked, error);
        load *asset = asked->job.edges[i].target;
        asset->references++;
        gw_status status = gwi_load_force(from, asset, error);
        bool settled = is_settled(asset);
        gwi_load_drop(from, asset);
        if (!settled)
            return status;
    }
}

gw_status gw_assets_load_label(gw_assets *assets, const char *label, gw_error *error)
{
    gw_error reason;
    gw_asset_request handle = gw_assets_request_label(assets, label, NULL, &reason);
    if (handle && gw_assets_wait(assets, handle, &reason) == GW_OK)
        return GW_OK;
    gw_assets_cancel(assets, handle);
    return GWI_FAIL(error, reason.status, "%s", reason.message);
}

static void cancel(loader *from, request *asked)
{
    static const gw_error cancelled = {GW_ERROR_CANCELLED, "the request was cancelled"};
    end_request(from, asked, &cancelled, NULL);
}

gw_status gw_assets_cancel(gw_assets *assets, gw_asset_request handle)
{
    request *asked = gw_pool_get(assets->loader->requests, handle);
    if (asked)
        cancel(assets->loader, asked);
    return asked ? GW_OK : GW_ERROR_STALE;
}

void gwi_request_cancel_all(gw_assets *scope)
{
    size_t cursor = 0;
    for (request *asked; (asked = gw_pool_next(scope->loader->requests, &cursor));)
        if (asked->scope == scope)
            cancel(scope->loader, asked);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_NEED_DEPTH
static void weigh(const job *owner, uint64_t visit, double *done, double *total)
{
    for (size_t i = 0; i < owner->edge_count; i++) {
        load *asset = owner->edges[i].target;
        if (asset->visit == visit)
            continue;
        asset->visit = visit;
        double weight = (double)asset->entry->size + 1;
        *total += weight;
        *done += is_settled(asset) ? weight : 0;
        weigh(&asset->job, visit, done, total);
    }
}

float gw_assets_progress(gw_assets *assets, gw_asset_request handle)
{
    const request *asked = gw_pool_get(assets->loader->requests, handle);
    if (!asked)
        return 1;
    double done = 0, total = 0;
    weigh(&asked->job, ++assets->loader->visit, &done, &total);
    return (float)GWI_MIN(done / total, 0.999);
}
