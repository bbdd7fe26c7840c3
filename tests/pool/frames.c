// What gw_pool_update does.
#include "tests/pool/census.h"

enum {
    FRAME_US = 10000,
};

static void run_frames(gw_pool *pool, int frames)
{
    while (frames--)
        gw_pool_update(pool, FRAME_US);
}

TEST(an_object_released_in_this_frame_rests_until_the_next)
{
    census counts = {0};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.reuse_next_frame = true, .max_count = 2});
    thing *first = gw_pool_acquire(pool);
    assert_ok(gw_pool_release(pool, first));
    gw_pool_trim(pool);
    assert_ptr_not_equal(gw_pool_acquire(pool), first);
    assert_null(gw_pool_acquire(pool));
    run_frames(pool, 1);
    assert_ptr_equal(gw_pool_acquire(pool), first);
    gw_pool_destroy(pool);
}

TEST(a_delayed_release_comes_on_time_and_never_hits_the_next_owner)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8}, NULL);
    void *soon = gw_pool_acquire(pool), *reused = gw_pool_acquire(pool), *put_off = gw_pool_acquire(pool);
    assert_ok(gw_pool_release_after(pool, soon, 30));
    assert_ok(gw_pool_release_after(pool, reused, 30));
    assert_ok(gw_pool_release_after(pool, put_off, 10));
    assert_ok(gw_pool_release_after(pool, put_off, 50));
    assert_ok(gw_pool_release(pool, reused));
    assert_status(gw_pool_release_after(pool, reused, 1), GW_ERROR_STALE);
    assert_ptr_equal(gw_pool_acquire(pool), reused);
    run_frames(pool, 2);
    assert_counts(pool, 3, 0);
    run_frames(pool, 1);
    assert_true(!gw_pool_handle(pool, soon) && gw_pool_handle(pool, put_off));
    run_frames(pool, 2);
    assert_counts(pool, 1, 2);
    assert_true(gw_pool_handle(pool, reused));
    gw_pool_destroy(pool);
}

TEST(idle_objects_expire_by_time_or_frames_while_others_are_live)
{
    const gw_pool_desc descs[] = {{.expire_after_ms = 50, .initial_count = 2},
                                  {.expire_after_frames = 5, .initial_count = 2}};
    for (size_t i = 0; i < GWI_COUNT(descs); i++) {
        census counts = {0};
        gw_pool *pool = counted_pool(&counts, descs[i]);
        thing *objects[4];
        for (size_t k = 0; k < 4; k++)
            objects[k] = gw_pool_acquire(pool);
        assert_ok(gw_pool_release(pool, objects[0]));
        run_frames(pool, 2);
        assert_ok(gw_pool_release(pool, objects[1]));
        assert_ok(gw_pool_release(pool, objects[2]));
        run_frames(pool, 2);
        assert_counts(pool, 1, 3);
        run_frames(pool, 1);
        assert_counts(pool, 1, 2);
        run_frames(pool, 100);
        assert_counts(pool, 1, 1);
        gw_pool_destroy(pool);
    }
}

static bool always(const void *object, void *user)
{
    (void)object, (void)user;
    return true;
}

TEST(a_burst_expires_over_several_frames_whatever_the_cause)
{
    const gw_pool_desc descs[] = {{.expire_after_frames = 1},
                                  {.should_expire = always},
                                  {.unload_after_ms = 1},
                                  {.expire_after_ms = 1, .expire_per_frame = 300}};
    for (size_t i = 0; i < GWI_COUNT(descs); i++) {
        census counts = {0};
        gw_pool *pool = counted_pool(&counts, descs[i]);
        assert_ok(gw_pool_fill(pool, 1024, NULL));
        run_frames(pool, 2);
        assert_int_equal(counts.destroyed, descs[i].expire_per_frame ? 600 : 128);
        assert_ok(gw_pool_fill(pool, 1024, NULL));
        run_frames(pool, 16);
        assert_counts(pool, 0, 0);
        assert_int_equal(gw_pool_get_stats(pool).bytes, 0);
        gw_pool_destroy(pool);
    }
}

static bool is_even(const void *object, void *user)
{
    (void)user;
    return ((const thing *)object)->serial % 2 == 0;
}

TEST(a_condition_expires_only_idle_objects)
{
    census counts = {0};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.initial_count = 6, .should_expire = is_even});
    assert_int_equal(((thing *)gw_pool_acquire(pool))->serial, 6);
    run_frames(pool, 1);
    assert_counts(pool, 1, 3);
    assert_int_equal(((thing *)gw_pool_acquire(pool))->serial, 5);
    gw_pool_destroy(pool);
}

TEST(a_pool_refills_a_few_objects_in_each_frame)
{
    census counts = {0};
    gw_pool *pool =
        counted_pool(&counts, (gw_pool_desc){.min_idle = 5, .refill_per_frame = 2, .expire_after_frames = 1});
    for (size_t frame = 1; frame < 6; frame++) {
        run_frames(pool, 1);
        assert_counts(pool, 0, GWI_MIN(2 * frame, 5));
    }
    assert_int_equal(counts.created, 5);
    gw_pool_destroy(pool);
}

static gw_status count_load(gw_pool_source *source, bool wait, gw_error *error)
{
    (void)error;
    assert_true(wait);
    assert_string_equal(source->key, "spark");
    ++*(int *)source->user;
    return GW_OK;
}

static void count_unload(gw_pool_source *source)
{
    --*(int *)source->user;
}

TEST(a_pool_that_stays_idle_unloads_and_loads_again_when_used)
{
    census counts = {0};
    int loaded = 0;
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.initial_count = 3,
                                                         .min_idle = 1,
                                                         .unload_after_ms = 100,
                                                         .source = {count_load, count_unload, "spark", &loaded}});
    run_frames(pool, 9);
    assert_ok(gw_pool_release(pool, gw_pool_acquire(pool)));
    run_frames(pool, 9);
    assert_int_equal(loaded, 1);
    run_frames(pool, 5);
    assert_true(loaded == 0 && counts.destroyed == 3 && gw_pool_get_stats(pool).bytes == 0);
    assert_non_null(gw_pool_acquire(pool));
    run_frames(pool, 100);
    assert_int_equal(loaded, 1);
    assert_counts(pool, 1, 1);
    gw_pool_destroy(pool);
    assert_int_equal(loaded, 0);
}

static gw_status load_at_second_try(gw_pool_source *source, bool wait, gw_error *error)
{
    (void)wait, (void)error;
    return ++*(int *)source->user == 1 ? GW_PENDING : GW_OK;
}

static gw_status never_load(gw_pool_source *source, bool wait, gw_error *error)
{
    (void)wait, (void)error;
    ++*(int *)source->user;
    return GW_ERROR_NOT_FOUND;
}

TEST(a_new_pool_refills_behind_its_source_but_not_once_cleared_or_refused)
{
    int tries = 0;
    gw_pool_desc desc = {.object_size = 8, .min_idle = 3, .source = {.load = load_at_second_try, .user = &tries}};
    gw_pool *pool = gw_pool_create(&desc, NULL);
    run_frames(pool, 2);
    assert_counts(pool, 0, 3);
    gw_pool_clear(pool);
    run_frames(pool, 2);
    assert_counts(pool, 0, 0);
    gw_pool_destroy(pool);

    tries = 0;
    desc.source.load = never_load;
    pool = gw_pool_create(&desc, NULL);
    run_frames(pool, 5);
    assert_int_equal(tries, 1);
    gw_pool_destroy(pool);
}

TEST(a_pool_lets_go_of_its_asset_when_its_last_object_expires)
{
    int loaded = 0;
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8,
                                                   .expire_after_frames = 2,
                                                   .source = {count_load, count_unload, "spark", &loaded}},
                                   NULL);
    assert_ok(gw_pool_release(pool, gw_pool_acquire(pool)));
    run_frames(pool, 1);
    assert_int_equal(loaded, 1);
    run_frames(pool, 1);
    assert_int_equal(loaded, 0);
    gw_pool_destroy(pool);
}

TEST(filling_stops_at_max_idle_and_leaves_a_resting_object_at_rest)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .reuse_next_frame = true, .max_idle = 3}, NULL);
    void *resting = gw_pool_acquire(pool);
    assert_ok(gw_pool_release(pool, resting));
    assert_status(gw_pool_fill(pool, 4, NULL), GW_ERROR_FULL);
    assert_counts(pool, 0, 3);
    for (int i = 0; i < 3; i++)
        assert_ptr_not_equal(gw_pool_acquire(pool), resting);
    run_frames(pool, 1);
    assert_ptr_equal(gw_pool_acquire(pool), resting);
    gw_pool_destroy(pool);
}

typedef struct meddler {
    gw_pool *pool;
    void *live;
    int calls;
} meddler;

static bool meddle(const void *object, void *user)
{
    (void)object;
    meddler *with = user;
    with->calls++;
    assert_status(gw_pool_release(with->pool, with->live), GW_ERROR_STATE);
    assert_status(gw_pool_fill(with->pool, 9, NULL), GW_ERROR_STATE);
    gw_pool_update(with->pool, FRAME_US);
    gw_pool_trim(with->pool);
    gw_pool_clear(with->pool);
    return false;
}

TEST(an_expiry_condition_cannot_change_its_own_pool)
{
    meddler with = {0};
    with.pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .should_expire = meddle, .user = &with}, NULL);
    assert_ok(gw_pool_fill(with.pool, 3, NULL));
    with.live = gw_pool_acquire(with.pool);
    run_frames(with.pool, 1);
    assert_int_equal(with.calls, 2);
    assert_counts(with.pool, 1, 2);
    gw_pool_destroy(with.pool);
}

static int asked;

static bool ask_if_rare(const void *object, void *user)
{
    (void)user;
    asked++;
    return ((const thing *)object)->serial % 100 == 0;
}

TEST(a_long_idle_list_is_asked_in_turns_and_keeps_its_order)
{
    census counts = {0};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.should_expire = ask_if_rare, .reuse_oldest = true});
    assert_ok(gw_pool_fill(pool, 5000, NULL));
    for (int frame = 1; frame <= 5; frame++) {
        run_frames(pool, 1);
        assert_int_equal(asked, GWI_MIN(frame * 1024, 5000));
        assert_int_equal(counts.destroyed, asked / 100);
    }
    run_frames(pool, 1);
    assert_int_equal(asked, 5000 + 1024);
    for (int serial = 1; serial < 5000; serial++)
        if (serial % 100)
            assert_int_equal(((thing *)gw_pool_acquire(pool))->serial, serial);
    gw_pool_destroy(pool);
}

TEST(a_delayed_release_allocates_for_one_slab_and_comes_on_time_in_each)
{
    static void *objects[5000];
    test_heap heap = {0};
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .allocator = test_allocator(&heap)}, NULL);
    for (size_t i = 0; i < GWI_COUNT(objects); i++)
        objects[i] = gw_pool_acquire(pool);
    size_t before = heap.allocations;
    assert_ok(gw_pool_release_after(pool, objects[1], GW_FOREVER));
    assert_int_equal(heap.allocations, before + 2); // and the wheel
    for (uint32_t i = 1; i <= 40; i++)
        assert_ok(gw_pool_release_after(pool, objects[i * 1237 % 5000], i * FRAME_US / 1000));
    for (size_t i = 1; i <= 40; i++) {
        run_frames(pool, 1);
        assert_false(gw_pool_handle(pool, objects[i * 1237 % 5000]));
        assert_counts(pool, 5000 - i, i);
    }
    gw_pool_destroy(pool);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(the_slabs_of_a_burst_are_freed_after_it_and_a_few_in_each_frame)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 1024, .expire_after_frames = 1}, NULL);
    assert_ok(gw_pool_fill(pool, 1024, NULL));
    run_frames(pool, 15);
    assert_int_equal(gw_pool_get_stats(pool).bytes, 1 << 20);
    for (size_t left = 4; left-- > 0;) {
        run_frames(pool, 1);
        assert_counts(pool, 0, 0);
        assert_int_equal(gw_pool_get_stats(pool).bytes, left << 18);
    }
    gw_pool_destroy(pool);
}

// The delays and the frames both reach past a turn of the wheel.
TEST(each_of_many_delayed_releases_comes_in_the_first_update_that_covers_it)
{
    static gw_handle handles[600];
    static uint64_t due_us[600];
    for (uint64_t mix = 0; mix < 2; mix++) {
        gw_pool *pool =
            gw_pool_create(&(gw_pool_desc){.object_size = 8, .max_count = 600, .recycle_oldest = mix}, NULL);
        uint64_t seed = mix, now_us = 0;
        memset(handles, 0, sizeof handles);
        for (int frame = 0; frame < 3000; frame++) {
            for (int change = 0; change < 10; change++) {
                size_t i = random_below(&seed, GWI_COUNT(handles));
                if (random_below(&seed, 2))
                    gw_pool_release_handle(pool, handles[i]);
                if (!gw_pool_get(pool, handles[i]))
                    handles[i] = gw_pool_handle(pool, gw_pool_acquire(pool));
                uint32_t delay_ms = (uint32_t)random_below(&seed, change % 2 ? 40 : 20000);
                assert_ok(gw_pool_release_after(pool, gw_pool_get(pool, handles[i]), delay_ms));
                due_us[i] = now_us + delay_ms * UINT64_C(1000);
            }
            uint32_t elapsed_us = (uint32_t)random_below(&seed, frame % 100 ? 30000 : 15000000) / 1000 * 1000;
            gw_pool_update(pool, elapsed_us);
            now_us += elapsed_us;
            for (size_t i = 0; i < GWI_COUNT(handles); i++)
                assert_true(!handles[i] || !gw_pool_get(pool, handles[i]) == (due_us[i] <= now_us));
        }
        gw_pool_destroy(pool);
    }
}

static void spawn_with_no_delay(void *object, void *pool)
{
    (void)object;
    if (*(gw_pool **)pool)
        assert_ok(gw_pool_release_after(*(gw_pool **)pool, gw_pool_acquire(*(gw_pool **)pool), 0));
}

TEST(a_delay_that_a_release_hook_sets_waits_for_the_next_update)
{
    gw_pool *hooked = NULL;
    gw_pool *pool = hooked =
        gw_pool_create(&(gw_pool_desc){.object_size = 8, .on_release = spawn_with_no_delay, .user = &hooked}, NULL);
    void *first = gw_pool_acquire(pool);
    assert_ok(gw_pool_release_after(pool, first, 0));
    gw_pool_update(pool, 0);
    assert_false(gw_pool_handle(pool, first));
    gw_pool_update(pool, 0);
    assert_true(gw_pool_handle(pool, first));
    hooked = NULL;
    gw_pool_destroy(pool);
}

TEST(a_clear_leaves_nothing_whichever_allocation_failed_before_it)
{
    for (size_t failing = 1; failing <= 4; failing++) {
        test_heap heap = {0};
        gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .allocator = test_allocator(&heap)}, NULL);
        size_t empty = heap.live_bytes;
        heap.fail_at = heap.allocations + failing;
        assert_null(gw_pool_acquire(pool));
        gw_pool_clear(pool);
        assert_int_equal(heap.live_bytes, empty);
        gw_pool_destroy(pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_released_in_this_frame_rests_until_the_next),
        cmocka_unit_test(a_delayed_release_comes_on_time_and_never_hits_the_next_owner),
        cmocka_unit_test(idle_objects_expire_by_time_or_frames_while_others_are_live),
        cmocka_unit_test(a_burst_expires_over_several_frames_whatever_the_cause),
        cmocka_unit_test(a_condition_expires_only_idle_objects),
        cmocka_unit_test(a_pool_refills_a_few_objects_in_each_frame),
        cmocka_unit_test(a_pool_that_stays_idle_unloads_and_loads_again_when_used),
        cmocka_unit_test(a_new_pool_refills_behind_its_source_but_not_once_cleared_or_refused),
        cmocka_unit_test(a_pool_lets_go_of_its_asset_when_its_last_object_expires),
        cmocka_unit_test(filling_stops_at_max_idle_and_leaves_a_resting_object_at_rest),
        cmocka_unit_test(an_expiry_condition_cannot_change_its_own_pool),
        cmocka_unit_test(a_long_idle_list_is_asked_in_turns_and_keeps_its_order),
        cmocka_unit_test(a_delayed_release_allocates_for_one_slab_and_comes_on_time_in_each),
        cmocka_unit_test(the_slabs_of_a_burst_are_freed_after_it_and_a_few_in_each_frame),
        cmocka_unit_test(each_of_many_delayed_releases_comes_in_the_first_update_that_covers_it),
        cmocka_unit_test(a_delay_that_a_release_hook_sets_waits_for_the_next_update),
        cmocka_unit_test(a_clear_leaves_nothing_whichever_allocation_failed_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
