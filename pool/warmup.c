// Filling named pools over several frames.
#include "pool/internal.h"

typedef struct warm_target {
    gw_pool *pool;
    const char *category;
    size_t before, count; // the pool's objects before the warm-up, and after it
    size_t reached;       // never goes back, whatever the game does to the pool meanwhile
} warm_target;

struct gw_warmup {
    gw_warmup_desc desc;
    gw_allocator allocator;
    gwi_name_map by_name;
    warm_target **targets;
    size_t count, capacity;
    bool stepping, cancelled;
};

typedef struct step_budget {
    size_t objects;
    uint64_t deadline_ns;
} step_budget;

gw_warmup *gw_warmup_create_sized(size_t desc_size, const gw_warmup_desc *desc, gw_error *error)
{
    gw_warmup_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    if (!settings.pools) {
        gw_error_set(error, GW_ERROR_ARGUMENT, "a warm-up needs `pools`");
        return NULL;
    }
    if (!settings.budget_us && !settings.objects_per_frame)
        settings.budget_us = GW_WARMUP_BUDGET_US;
    gw_warmup *warmup = gwi_create(&settings.pools->allocator, sizeof *warmup, error);
    if (warmup)
        *warmup = (gw_warmup){.desc = settings, .allocator = settings.pools->allocator};
    return warmup;
}

static void free_target(gw_warmup *warmup, warm_target *target)
{
    if (target)
        gwi_name_free(&warmup->allocator, target->category);
    gwi_release(&warmup->allocator, target, sizeof *target);
}

void gw_warmup_destroy(gw_warmup *warmup)
{
    if (!warmup)
        return;
    for (size_t i = 0; i < warmup->count; i++)
        free_target(warmup, warmup->targets[i]);
    gwi_name_map_free(&warmup->by_name, &warmup->allocator);
    gwi_release(&warmup->allocator, warmup->targets, warmup->capacity * sizeof(warm_target *));
    gwi_release(&warmup->allocator, warmup, sizeof *warmup);
}

static warm_target *add_target(gw_warmup *warmup, gw_pool *pool, const char *category)
{
    const gw_allocator *allocator = &warmup->allocator;
    warm_target **targets =
        gwi_grow(allocator, warmup->targets, sizeof(warm_target *), &warmup->capacity, warmup->count + 1);
    if (!targets)
        return NULL;
    warmup->targets = targets;
    warm_target *target = gwi_allocate(allocator, sizeof *target);
    if (!target)
        return NULL;
    *target = (warm_target){pool, gwi_name_copy(allocator, category), pool->objects, pool->objects, pool->objects};
    if (target->category && gwi_name_map_add(&warmup->by_name, allocator, pool->name, target))
        return targets[warmup->count++] = target;
    free_target(warmup, target);
    return NULL;
}

gw_status gw_warmup_add(gw_warmup *warmup, const char *name, size_t count, const char *category, gw_error *error)
{
    gw_pool *pool = gw_pools_find(warmup->desc.pools, name);
    if (!pool)
        return GWI_FAIL(error, GW_ERROR_NOT_FOUND, "there is no pool named \"%s\" to warm up", name ? name : "");
    warm_target *target = gwi_name_map_get(&warmup->by_name, name);
    if (!target)
        target = add_target(warmup, pool, category ? category : "");
    if (!target)
        return GWI_FAIL_MEMORY(error);
    target->count = GWI_MAX(target->count, GWI_MIN(count, pool->desc.max_count));
    return GW_OK;
}

// GW_PENDING if the budget ran out or the pool's asset is still loading.
static gw_status warm(const gw_warmup *warmup, warm_target *target, step_budget *budget, gw_error *error)
{
    gw_status status = GW_OK;
    while (status == GW_OK && target->pool->objects < target->count) {
        if (!budget->objects || warmup->cancelled)
            status = GW_PENDING;
        else if ((status = gwi_pool_make_idle(target->pool, false, error)) == GW_OK)
            budget->objects = gw_clock_ns() < budget->deadline_ns ? budget->objects - 1 : 0;
    }
    target->reached = status == GW_PENDING ? GWI_MAX(target->reached, target->pool->objects) : target->count;
    return status == GW_ERROR_FULL && idle_count(target->pool) >= target->pool->desc.max_idle ? GW_OK : status;
}

static gw_status warm_all(const gw_warmup *warmup, gw_error *error)
{
    const gw_warmup_desc *desc = &warmup->desc;
    step_budget budget = {desc->objects_per_frame ? desc->objects_per_frame : SIZE_MAX,
                          desc->budget_us ? gw_clock_ns() + desc->budget_us * UINT64_C(1000) : GWI_NEVER};
    gw_status result = GW_OK;
    for (size_t i = 0; i < warmup->count; i++) {
        warm_target *target = warmup->targets[i];
        gw_error reason;
        gw_status status = target->reached < target->count ? warm(warmup, target, &budget, &reason) : GW_OK;
        if (status == GW_PENDING)
            result = GW_PENDING;
        else if (status)
            return GWI_FAIL(error, status, "pool \"%s\": %s", target->pool->name, reason.message);
    }
    return result;
}

static void shrink_back(const gw_warmup *warmup)
{
    for (size_t i = 0; i < warmup->count; i++)
        gw_pool_shrink(warmup->targets[i]->pool, warmup->targets[i]->before);
}

gw_status gw_warmup_step(gw_warmup *warmup, gw_error *error)
{
    if (!warmup->cancelled) {
        warmup->stepping = true;
        gw_status status = warm_all(warmup, error);
        warmup->stepping = false;
        if (!warmup->cancelled)
            return status;
        shrink_back(warmup); // a hook cancelled it, and could not shrink its own pool
    }
    return GWI_FAIL(error, GW_ERROR_CANCELLED, "the warm-up was cancelled");
}

void gw_warmup_get_progress_sized(size_t progress_size, const gw_warmup *warmup, gw_warmup_progress *out)
{
    gw_warmup_progress progress = {.name = "", .category = ""};
    for (size_t i = warmup->count; i-- > 0;) {
        const warm_target *target = warmup->targets[i];
        progress.total += target->count - target->before;
        progress.done += target->reached - target->before;
        if (target->reached < target->count) {
            progress.name = target->pool->name;
            progress.category = target->category;
        }
    }
    progress.fraction = progress.total ? (float)progress.done / (float)progress.total : 1;
    gwi_desc_copy(out, progress_size, &progress, sizeof progress, NULL);
}

void gw_warmup_cancel(gw_warmup *warmup)
{
    if (!warmup->cancelled && !warmup->stepping)
        shrink_back(warmup);
    warmup->cancelled = true;
}
