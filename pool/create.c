// A pool's settings, and its own beginning and end.
#include "pool/internal.h"

#include <stdatomic.h>
#include <string.h>

static gw_status check_settings(const gw_pool_desc *desc, gw_error *error)
{
    const gw_status bad = GW_ERROR_ARGUMENT;
    size_t kept = GWI_MAX(desc->initial_count, desc->min_idle);
    const char *kept_name = kept == desc->initial_count ? "initial_count" : "min_idle";
    if (desc->object_size == 0 || desc->object_size > SIZE_MAX / 4)
        return GWI_FAIL(error, bad, "object_size is %zu; set it to sizeof the object", desc->object_size);
    if (desc->alignment & (desc->alignment - 1) || desc->alignment > SIZE_MAX / 4)
        return GWI_FAIL(error, bad, "alignment is %zu, which is not a usable power of two", desc->alignment);
    if (kept > SLOT_LIMIT)
        return GWI_FAIL(error, bad, "%s is %zu, over the limit of %zu", kept_name, kept, SLOT_LIMIT);
    if (desc->max_count && kept > desc->max_count)
        return GWI_FAIL(error, bad, "%s is %zu, over the max_count of %zu", kept_name, kept, desc->max_count);
    if (desc->max_idle && kept > desc->max_idle)
        return GWI_FAIL(error, bad, "%s is %zu, over the max_idle of %zu", kept_name, kept, desc->max_idle);
    if (desc->recycle_oldest && !desc->max_count)
        return GWI_FAIL(error, bad, "recycle_oldest needs a max_count");
    if (desc->template_size > desc->object_size)
        return GWI_FAIL(error, bad, "template_size is %zu, over the object_size of %zu", desc->template_size,
                        desc->object_size);
    if (desc->template_object && desc->on_create && !desc->template_size)
        return GWI_FAIL(error, bad,
                        "the template would overwrite what on_create made; set template_size to the leading bytes "
                        "that it should restore");
    return GW_OK;
}

static bool needs_order(const gw_pool_desc *desc)
{
    return desc->recycle_oldest || desc->expire_after_ms || desc->expire_after_frames || desc->max_idle ||
           desc->reuse_oldest || desc->reuse_next_frame || desc->should_expire || desc->unload_after_ms;
}

static void fill_defaults(gw_pool_desc *desc)
{
    size_t natural = GWI_MIN(desc->object_size & (0 - desc->object_size), 64);
    if (!desc->alignment)
        desc->alignment = GWI_MAX(natural, desc->object_size > 8 ? 16 : 8);
    desc->max_count = desc->max_count ? GWI_MIN(desc->max_count, SLOT_LIMIT) : SLOT_LIMIT;
    GWI_DEFAULT(desc->max_idle, SIZE_MAX);
    GWI_DEFAULT(desc->refill_per_frame, 4);
    GWI_DEFAULT(desc->expire_per_frame, 64);
    desc->template_size = !desc->template_object ? 0 : desc->template_size ? desc->template_size : desc->object_size;
}

// The template and the source's key lie behind the pool.
static size_t pool_bytes(const gw_pool_desc *desc)
{
    return sizeof(gw_pool) + desc->template_size + (desc->source.key ? strlen(desc->source.key) + 1 : 0);
}

// Pools start far apart in their generations, so that one refuses another's handles.
static uint32_t next_first_generation(void)
{
    static atomic_uint pools_made;
    return (uint32_t)(atomic_fetch_add(&pools_made, 1) * UINT32_C(0x9e3779b9)) >> 2;
}

gw_pool *gw_pool_create_sized(size_t desc_size, const gw_pool_desc *desc, gw_error *error)
{
    gw_pool_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error) || check_settings(&settings, error))
        return NULL;
    bool keeps_order = needs_order(&settings);
    fill_defaults(&settings);
    gw_pool *pool = gwi_create(&settings.allocator, pool_bytes(&settings), error);
    if (!pool)
        return NULL;
    char *behind = (char *)(pool + 1);
    if (settings.template_object)
        settings.template_object = memcpy(behind, settings.template_object, settings.template_size);
    if (settings.source.key)
        settings.source.key =
            memcpy(behind + settings.template_size, settings.source.key, strlen(settings.source.key) + 1);
    *pool = (gw_pool){.desc = settings,
                      .keeps_order = keeps_order,
                      .managed = keeps_order || GWI_UNDER_ASAN,
                      .first_generation = next_first_generation(),
                      .idle = {NO_SLOT, NO_SLOT},
                      .live = {NO_SLOT, NO_SLOT},
                      .first_resting = NO_SLOT,
                      .next_to_ask = NO_SLOT,
                      .source_status = GW_ERROR_STATE};
    gwi_slabs_init(pool);
    set_paths(pool);
    if (gw_pool_fill(pool, settings.initial_count, error)) {
        gw_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void gw_pool_destroy(gw_pool *pool)
{
    if (!pool)
        return;
    if (pool->desc.on_release || pool->desc.on_destroy || pool->desc.source.load || pool->name)
        gw_pool_clear(pool);
    if (pool->name)
        return;
    gwi_slabs_free(pool);
    gwi_release(&pool->desc.allocator, pool, pool_bytes(&pool->desc));
}
