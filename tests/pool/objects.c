#include "tests/support/support.h"
#include <gamewire/pool.h>

TEST(a_released_object_and_its_handle_are_stale_even_with_a_new_owner)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 24, .initial_count = 4}, NULL);
    void *first = gw_pool_acquire(pool);
    gw_handle handle = gw_pool_handle(pool, first);
    assert_ptr_equal(gw_pool_get(pool, handle), first);
    assert_ok(gw_pool_release(pool, first));
    assert_status(gw_pool_release(pool, first), GW_ERROR_STALE);
    assert_int_equal(gw_pool_handle(pool, first), 0);
    assert_ptr_equal(gw_pool_acquire(pool), first);
    assert_null(gw_pool_get(pool, handle));
    assert_status(gw_pool_release_handle(pool, handle), GW_ERROR_STALE);
    assert_ok(gw_pool_release_handle(pool, gw_pool_handle(pool, first)));
    assert_null(gw_pool_get(pool, 0));
    gw_pool_destroy(pool);
}

TEST(a_pointer_that_is_not_an_object_of_the_pool_is_refused)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 24}, NULL);
    char *object = gw_pool_acquire(pool), other[24];
    assert_status(gw_pool_release(pool, other), GW_ERROR_ARGUMENT);
    assert_status(gw_pool_release(pool, object + 8), GW_ERROR_ARGUMENT);
    assert_status(gw_pool_release(pool, NULL), GW_ERROR_ARGUMENT);
    gw_pool_destroy(pool);
}

TEST(a_missing_object_size_is_named)
{
    gw_error error;
    assert_null(gw_pool_create(&(gw_pool_desc){0}, &error));
    assert_contains(error.message, "object_size");
}

TEST(a_trim_frees_a_burst_and_old_handles_stay_stale)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 64, .initial_count = 8}, NULL);
    static gw_handle handles[1000];
    for (size_t i = 0; i < 1000; i++)
        handles[i] = gw_pool_handle(pool, memset(gw_pool_acquire(pool), (int)i, 64));
    for (size_t i = 0; i < 1000; i++) {
        assert_int_equal(*(uint8_t *)gw_pool_get(pool, handles[i]), i % 256);
        assert_ok(gw_pool_release_handle(pool, handles[i]));
    }
    gw_pool_trim(pool);
    gw_pool_stats stats = gw_pool_get_stats(pool);
    assert_true(stats.live == 0 && stats.idle == 8 && stats.peak == 1000 && stats.bytes == 8 * 64);
    for (size_t i = 0; i < 1000; i++)
        assert_non_null(gw_pool_acquire(pool));
    for (size_t i = 0; i < 1000; i++)
        assert_null(gw_pool_get(pool, handles[i]));
    gw_pool_destroy(pool);
}

TEST(each_allocation_may_fail)
{
    for (size_t failing = 1, failed = 1; failed; failing++) {
        test_heap heap = {.fail_at = failing};
        gw_pool *pool = gw_pool_create(
            &(gw_pool_desc){.object_size = 8, .initial_count = 2, .allocator = test_allocator(&heap)}, NULL);
        size_t acquired = 0;
        for (int i = 0; pool && i < 100; i++)
            acquired += gw_pool_acquire(pool) != NULL;
        assert_true(!pool || acquired >= 99);
        gw_pool_destroy(pool);
        assert_int_equal(heap.live_bytes, 0);
        failed = heap.allocations >= failing;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_object_and_its_handle_are_stale_even_with_a_new_owner),
        cmocka_unit_test(a_pointer_that_is_not_an_object_of_the_pool_is_refused),
        cmocka_unit_test(a_missing_object_size_is_named),
        cmocka_unit_test(a_trim_frees_a_burst_and_old_handles_stay_stale),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
