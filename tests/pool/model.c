// Random lives of a pool, checked against a plain model of it.
#include "tests/pool/census.h"

#include "pool/internal.h"

enum {
    MOST = 1500,
};

typedef struct model {
    gw_pool *pool;
    gw_pool_desc desc;
    void *live[MOST]; // oldest first
    gw_handle handles[MOST], stale[64];
    void *idle[2 * MOST]; // longest idle first
    size_t live_count, idle_count, resting, peak;
    uint64_t seed;
} model;

static void forget_live(model *it, size_t i)
{
    it->stale[random_below(&it->seed, GWI_COUNT(it->stale))] = it->handles[i];
    it->live_count--;
    memmove(it->live + i, it->live + i + 1, (it->live_count - i) * sizeof(void *));
    memmove(it->handles + i, it->handles + i + 1, (it->live_count - i) * sizeof(gw_handle));
}

static void acquire_one(model *it)
{
    gw_pool_stats before = gw_pool_get_stats(it->pool);
    void *object = it->live_count % 2 ? gwi_pool_acquire_inline(it->pool) : gw_pool_acquire(it->pool);
    if (before.idle > it->resting) {
        size_t i = it->desc.reuse_oldest ? 0 : it->idle_count - it->resting - 1;
        // Objects that rested together come back in no promised order.
        if (!it->desc.reuse_next_frame) {
            assert_ptr_equal(object, it->idle[i]);
            memmove(it->idle + i, it->idle + i + 1, (--it->idle_count - i) * sizeof(void *));
        }
        for (size_t k = 1; k <= it->resting; k++)
            assert_ptr_not_equal(object, it->idle[it->idle_count - k]);
    } else if (it->desc.max_count && before.live + before.idle == it->desc.max_count) {
        assert_ptr_equal(object, it->desc.recycle_oldest && it->live_count ? it->live[0] : NULL);
        if (!object)
            return;
        forget_live(it, 0);
    }
    assert_non_null(object);
    it->handles[it->live_count] = gw_pool_handle(it->pool, object);
    it->live[it->live_count++] = object;
    it->peak = GWI_MAX(it->peak, it->live_count);
}

static void release_one(model *it)
{
    size_t i = random_below(&it->seed, 2) ? it->live_count - 1 : random_below(&it->seed, it->live_count);
    size_t idle = gw_pool_get_stats(it->pool).idle;
    void *object = it->live[i];
    assert_ptr_equal(gw_pool_get(it->pool, it->handles[i]), object);
    assert_ok(i % 4 ? gwi_pool_release_inline(it->pool, object) : gw_pool_release_handle(it->pool, it->handles[i]));
    assert_status(gwi_pool_release_inline(it->pool, object), GW_ERROR_STALE);
    forget_live(it, i);
    bool kept = it->desc.reuse_next_frame || !it->desc.max_idle || idle < it->desc.max_idle;
    assert_int_equal(gw_pool_get_stats(it->pool).idle, idle + kept);
    if (kept)
        it->idle[it->idle_count++] = object;
    it->resting += it->desc.reuse_next_frame;
}

static void step(model *it, size_t growth)
{
    size_t choice = random_below(&it->seed, 1000);
    if (choice == 0) {
        gw_pool_shrink(it->pool, 0);
        assert_int_equal(gw_pool_get_stats(it->pool).idle, it->resting);
        it->idle_count = it->resting ? it->idle_count : 0;
    } else if (choice < 20) {
        gw_pool_update(it->pool, 1000);
        assert_true(!it->desc.max_idle || gw_pool_get_stats(it->pool).idle <= it->desc.max_idle);
        it->idle_count = it->desc.reuse_next_frame ? 0 : it->idle_count;
        it->resting = 0;
    } else if (choice < growth && it->live_count < MOST) {
        acquire_one(it);
    } else if (it->live_count) {
        release_one(it);
    }
    assert_null(gw_pool_get(it->pool, it->stale[choice % GWI_COUNT(it->stale)]));
    assert_int_equal(gw_pool_get_stats(it->pool).live, it->live_count);
    assert_int_equal(gw_pool_get_stats(it->pool).peak, it->peak);
}

TEST(every_mix_of_settings_agrees_with_the_model)
{
    static const size_t sizes[] = {12, 48, 1000, 5000};
    static model it;
    for (unsigned mix = 0; mix < 128; mix++) {
        test_heap heap = {0};
        census counts = {0};
        gw_pool_desc desc = {.object_size = sizes[mix >> 5],
                             .max_count = mix & 3 ? 300 : 0,
                             .recycle_oldest = (mix & 3) == 2,
                             .max_idle = (mix & 3) == 3 ? 20 : 0,
                             .reuse_oldest = mix & 4,
                             .reuse_next_frame = mix & 8,
                             .allocator = test_allocator(&heap)};
        it = (model){.desc = mix & 16 ? counted(&counts, desc) : desc, .seed = mix};
        it.pool = gw_pool_create(&it.desc, NULL);
        for (int i = 0; i < 12000; i++)
            step(&it, i / 2000 % 2 ? 250 : 750);
        gw_pool_destroy(it.pool);
        assert_true(heap.live_bytes == 0 && counts.created == counts.destroyed && counts.acquired == counts.released);
    }
}

TEST(a_pool_sized_at_once_agrees_with_the_model_as_it_outgrows_that_and_shrinks)
{
    static model it;
    for (size_t initial = 1; initial < 2000; initial += 299) {
        test_heap heap = {0};
        it = (model){.desc = {.object_size = 48, .initial_count = initial, .allocator = test_allocator(&heap)},
                     .seed = initial};
        it.pool = gw_pool_create(&it.desc, NULL);
        char *object = gwi_pool_acquire_inline(it.pool);
        for (int inside = 1; inside < 48; inside++)
            assert_true(gwi_pool_release_inline(it.pool, object + inside) == GW_ERROR_ARGUMENT);
        assert_ok(gwi_pool_release_inline(it.pool, object));
        gw_pool_clear(it.pool);
        gw_pool_reset_stats(it.pool);
        for (int i = 0; i < 20000; i++)
            step(&it, i / 2500 % 2 ? 200 : 800);
        gw_pool_destroy(it.pool);
        assert_int_equal(heap.live_bytes, 0);
    }
}

TEST(an_address_in_a_slab_that_was_freed_is_refused)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 40000}, NULL);
    void *objects[5];
    for (size_t i = 0; i < 5; i++)
        objects[i] = gwi_pool_acquire_inline(pool);
    for (size_t i = 2; i < 5; i++)
        assert_ok(gwi_pool_release_inline(pool, objects[i]));
    gw_pool_shrink(pool, 0);
    assert_int_equal(pool->segment->written, 0); // the entries that an inline release trusts
    for (size_t i = 2; i < 5; i++)
        assert_status(gwi_pool_release_inline(pool, objects[i]), GW_ERROR_ARGUMENT);
    gw_pool_destroy(pool);
}

TEST(a_slot_that_runs_out_of_generations_is_retired_so_no_handle_repeats)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .initial_count = 1}, NULL);
    *generation_of(pool, 0) = UINT32_MAX - 2;
    void *worn = NULL;
    for (gw_handle generation = UINT32_MAX - 1; generation <= UINT32_MAX; generation++) {
        worn = gwi_pool_acquire_inline(pool);
        assert_int_equal(gw_pool_handle(pool, worn), generation << 32);
        assert_ptr_equal(gw_pool_get(pool, gw_pool_handle(pool, worn)), worn);
        assert_ok(gwi_pool_release_inline(pool, worn));
        assert_null(gw_pool_get(pool, generation << 32));
    }
    assert_status(gwi_pool_release_inline(pool, worn), GW_ERROR_STALE);
    gw_pool_clear(pool);
    assert_ptr_not_equal(gwi_pool_acquire_inline(pool), worn);
    gw_pool_destroy(pool);
}

TEST(one_worn_slot_does_not_age_the_slots_that_come_after_a_clear)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .initial_count = 1}, NULL);
    *generation_of(pool, 0) = UINT32_MAX - 2;
    gw_pool_clear(pool);
    for (int i = 0; i < 5000; i++)
        assert_ok(gw_pool_release_handle(pool, gw_pool_handle(pool, gw_pool_acquire(pool))));
    assert_int_equal(gw_pool_get_stats(pool).misses, 1);
    gw_pool_destroy(pool);
}

TEST(growing_moves_neither_the_phases_nor_the_idle_stack)
{
    test_heap heap = {0};
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .allocator = test_allocator(&heap)}, NULL);
    char *first = gw_pool_acquire(pool);
    const uint8_t *phase = phase_of(pool, 0);
    const gwi_pool_entry *entries = pool->bottom;
    assert_ok(gw_pool_fill(pool, 100000, NULL));
    for (int i = 1; i < 100000; i++)
        assert_non_null(gw_pool_acquire(pool));
    assert_true(phase_of(pool, 0) == phase && pool->bottom == entries);
    gw_pool_release_all(pool);
    assert_counts(pool, 0, 100000);
    gw_pool_shrink(pool, 1);
    assert_ptr_equal(gw_pool_acquire(pool), first);
    gw_pool_destroy(pool);
    assert_int_equal(heap.live_bytes, 0);
}

// Slabs go while the next table of addresses is half built.
TEST(every_object_is_found_while_a_large_pool_grows_and_expires_by_turns)
{
    static void *objects[1000];
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 33000, .max_idle = 1}, NULL);
    uint64_t seed = 1;
    for (size_t count = 1; count < GWI_COUNT(objects); count++) {
        objects[count] = gw_pool_acquire(pool);
        size_t first = 1 + random_below(&seed, count);
        for (size_t i = first; i < GWI_MIN(first + 3, count); i++)
            assert_ok(gwi_pool_release_inline(pool, objects[i]));
        gw_pool_update(pool, 0);
        for (size_t i = first; i < GWI_MIN(first + 3, count); i++)
            assert_non_null(objects[i] = gw_pool_acquire(pool));
    }
    for (size_t i = 1; i < GWI_COUNT(objects); i++)
        assert_ptr_equal(gw_pool_get(pool, gw_pool_handle(pool, objects[i])), objects[i]);
    gw_pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_mix_of_settings_agrees_with_the_model),
        cmocka_unit_test(a_pool_sized_at_once_agrees_with_the_model_as_it_outgrows_that_and_shrinks),
        cmocka_unit_test(an_address_in_a_slab_that_was_freed_is_refused),
        cmocka_unit_test(a_slot_that_runs_out_of_generations_is_retired_so_no_handle_repeats),
        cmocka_unit_test(one_worn_slot_does_not_age_the_slots_that_come_after_a_clear),
        cmocka_unit_test(growing_moves_neither_the_phases_nor_the_idle_stack),
        cmocka_unit_test(every_object_is_found_while_a_large_pool_grows_and_expires_by_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
