#include "bench/stalls/stalls.h"

#include <gamewire/pool.h>

enum {
    OBJECT_BYTES = 64,
    MILLION = 1000000,
};

static void *objects[MILLION];

static gw_pool *filled_pool(gw_pool_desc desc, size_t count)
{
    desc.object_size = OBJECT_BYTES;
    gw_pool *pool = gw_pool_create(&desc, &failure);
    CHECK(pool && !gw_pool_fill(pool, count, &failure));
    return pool;
}

static void grow_and_release(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pool *pool = filled_pool((gw_pool_desc){0}, 0);
    for (size_t i = 0; i < count; i++)
        TIME(CHECK((objects[i] = gw_pool_acquire(pool))));
    gw_handle handle;
    TIME(handle = gw_pool_handle(pool, objects[0]));
    TIME(CHECK(gw_pool_get(pool, handle)));
    TIME(CHECK(!gw_pool_release_handle(pool, handle)));
    for (size_t i = 1; i < count - 1; i++)
        TIME(CHECK(!gw_pool_release(pool, objects[i])));
    TIME(CHECK(gw_pool_next(pool, &(size_t){0})));
    TIME(CHECK(gw_pool_try_acquire(pool, &failure)));
    TIME(gw_pool_update(pool, FRAME_US));
    TIME(gw_pool_get_stats(pool));
    TIME(gw_pool_reset_stats(pool));
    TIME(gw_pool_release_all(pool));
    for (size_t i = 0; i < count + count / 10; i++) // grows again, with every table in use
        TIME(CHECK(gw_pool_acquire(pool)));
    gw_pool_destroy(pool);
}

// The floor is the caller's own loop, which it can spread over frames.
static void release_all(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pool *pool = filled_pool((gw_pool_desc){0}, count);
    for (size_t i = 0; i < count; i++)
        objects[i] = gw_pool_acquire(pool);
    uint64_t floor_ns = cpu_ns();
    for (size_t i = 0; i < count; i++)
        CHECK(!gw_pool_release(pool, objects[i]));
    floor_ns = cpu_ns() - floor_ns;
    for (size_t i = 0; i < count; i++)
        CHECK(gw_pool_acquire(pool));
    TIME_BEYOND(floor_ns, gw_pool_release_all(pool));
    gw_pool_destroy(pool);
}

static void reuse_in_order(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pool *pool = filled_pool((gw_pool_desc){.reuse_oldest = true, .reuse_next_frame = true}, count);
    for (size_t i = 0; i < count + count / 10; i++) {
        void *object;
        TIME(CHECK((object = gw_pool_acquire(pool))));
        TIME(CHECK(!gw_pool_release(pool, object)));
        if (i % 500 == 0)
            TIME(gw_pool_update(pool, FRAME_US));
    }
    gw_pool_destroy(pool);
}

// These make or destroy as many objects as they are told to. A warm-up and expiry do the same a little at a time.
static void resize(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pools *pools = gw_pools_create(NULL, &failure);
    gw_pool *pool = pools ? gw_pools_add(pools, "bullet", &(gw_pool_desc){OBJECT_BYTES}, &failure) : NULL;
    CHECK(pool);
    TIME(CHECK(!gw_pool_fill(pool, count, &failure)));
    TIME(gw_pool_shrink(pool, count / 2));
    TIME(gw_pool_trim(pool));
    CHECK(!gw_pool_fill(pool, count, &failure));
    TIME(gw_pool_clear(pool));
    CHECK(!gw_pool_fill(pool, count, &failure));
    TIME(CHECK(!gw_pools_clear(pools, "bullet")));
    CHECK(!gw_pool_fill(pool, count, &failure));
    TIME(gw_pools_clear_all(pools));
    gw_warmup *warmup = gw_warmup_create(&(gw_warmup_desc){pools}, &failure);
    CHECK(warmup && !gw_warmup_add(warmup, "bullet", count, NULL, &failure) && !gw_pool_fill(pool, count, &failure));
    TIME(gw_warmup_cancel(warmup));
    gw_warmup_destroy(warmup);
    gw_pools_destroy(pools);
}

static void release_later(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pool *pool = filled_pool((gw_pool_desc){0}, count);
    for (size_t i = 0; i < count; i++)
        objects[i] = gw_pool_acquire(pool);
    for (size_t i = 0; i < count && i < 30000; i++)
        TIME(CHECK(!gw_pool_release_after(pool, objects[i * 7919 % count], (uint32_t)(i % 1000))));
    for (int frame = 0; frame < 70; frame++)
        TIME(gw_pool_update(pool, FRAME_US));
    gw_pool_destroy(pool);
}

static bool is_unlucky(const void *object, void *user)
{
    (void)user;
    return (uintptr_t)object / OBJECT_BYTES % 1009 == 0;
}

static void expire(const char *scene, gw_pool_desc desc, size_t count, size_t frames)
{
    set_scene(scene);
    gw_pool *pool = filled_pool(desc, count);
    while (frames--)
        TIME(gw_pool_update(pool, FRAME_US));
    gw_pool_destroy(pool);
}

static void warm_up(const char *scene, size_t count)
{
    set_scene(scene);
    gw_pools *pools = gw_pools_create(NULL, &failure);
    CHECK(pools && gw_pools_add(pools, "bullet", &(gw_pool_desc){.object_size = OBJECT_BYTES}, &failure));
    gw_warmup *warmup = gw_warmup_create(&(gw_warmup_desc){pools, .budget_us = BUDGET_US}, &failure);
    CHECK(warmup);
    TIME(CHECK(!gw_warmup_add(warmup, "bullet", count, NULL, &failure)));
    for (gw_status status = GW_PENDING; status; CHECK(!status || status == GW_PENDING)) {
        TIME_BUDGETED(status = gw_warmup_step(warmup, &failure));
        TIME(gw_warmup_get_progress(warmup));
    }
    TIME(CHECK(gw_pools_find(pools, "bullet")));
    TIME(CHECK(gw_pools_spawn(pools, "bullet", &failure)));
    TIME(gw_pools_update(pools, FRAME_US));
    gw_pool *first;
    char report[256];
    TIME(CHECK((first = gw_pools_at(pools, 0))));
    TIME(CHECK(*gw_pool_name(first)));
    TIME(CHECK(gw_pools_report(pools, report, sizeof report)));
    gw_warmup_destroy(warmup);
    gw_pools_destroy(pools);
}

static void use_buffers(const char *scene, size_t size)
{
    set_scene(scene);
    gw_buffer_pool *pool = gw_buffer_pool_create(&(gw_buffer_pool_desc){0}, &failure);
    CHECK(pool);
    for (size_t i = 0; i < 100; i++)
        TIME(CHECK((objects[i] = gw_buffer_acquire(pool, size))));
    TIME(CHECK(gw_buffer_capacity(objects[0]) >= size));
    TIME(CHECK(gw_buffer_pool_get_stats(pool).live));
    for (size_t i = 0; i < 100; i++)
        TIME(gw_buffer_release(objects[i]));
    for (bool more = true; more;)
        TIME(more = gw_buffer_pool_trim(pool));
    gw_buffer_pool_destroy(pool);
}

void run_pool(void)
{
    gw_pool_desc by_age = {.expire_after_ms = 100}, by_condition = {.should_expire = is_unlucky};
    use_buffers("100 buffers of 64 B", 64);
    use_buffers("100 buffers of 64 KiB", 64 << 10);
    grow_and_release("growing to 1,000", 1000);
    grow_and_release("growing to a million", MILLION);
    release_all("1,000 live", 1000);
    release_all("a million live", MILLION);
    resize("1,000 objects", 1000);
    reuse_in_order("a million, oldest first", MILLION);
    release_later("delayed releases among 1,000", 1000);
    release_later("500 due a frame, among a million", MILLION);
    expire("1,000 expire by age", by_age, 1000, 100);
    expire("a million expire by age", by_age, MILLION, 16500);
    expire("1,000 under should_expire", by_condition, 1000, 100);
    expire("a million under should_expire", by_condition, MILLION, 1000);
    warm_up("warming 1,000", 1000);
    warm_up("warming a million", MILLION);
}
