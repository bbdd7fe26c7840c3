#include "tests/pool/census.h"

#include "base/memory.h"
#include <stdlib.h>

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

TEST(a_bad_setting_is_named)
{
    static const thing first = {0};
    const struct {
        gw_pool_desc desc;
        const char *named;
    } cases[] = {
        {{0}, "object_size"},
        {{.object_size = 8, .alignment = 24}, "alignment"},
        {{.object_size = 8, .initial_count = 5, .max_count = 4}, "max_count"},
        {{.object_size = 8, .initial_count = SIZE_MAX}, "initial_count"},
        {{.object_size = 8, .min_idle = 5, .max_idle = 4}, "min_idle"},
        {{.object_size = 8, .recycle_oldest = true}, "recycle_oldest"},
        {{.object_size = 8, .template_object = &first, .template_size = 9}, "template_size"},
        {{.object_size = 8, .template_object = &first, .on_create = count_create}, "template_size"},
    };
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        gw_error error;
        assert_null(gw_pool_create(&cases[i].desc, &error));
        assert_contains(error.message, cases[i].named);
    }
}

TEST(one_pool_refuses_the_objects_and_handles_of_another)
{
    gw_pool_desc desc = {.object_size = 64};
    gw_pool *one = gw_pool_create(&desc, NULL), *other = gw_pool_create(&desc, NULL);
    void *object = gw_pool_acquire(one);
    assert_status(gw_pool_release(other, object), GW_ERROR_ARGUMENT);
    assert_non_null(gw_pool_acquire(other));
    assert_status(gw_pool_release(other, object), GW_ERROR_ARGUMENT);
    assert_null(gw_pool_get(other, gw_pool_handle(one, object)));
    gw_pool_destroy(one);
    gw_pool_destroy(other);
}

TEST(every_size_and_alignment_is_honoured_and_only_an_objects_start_is_accepted)
{
    static const size_t sizes[] = {1, 12, 24, 64, 200, 1000, 70000}, alignments[] = {0, 1, 32, 4096};
    for (size_t i = 0; i < GWI_COUNT(sizes) * GWI_COUNT(alignments); i++) {
        size_t size = sizes[i / GWI_COUNT(alignments)], alignment = alignments[i % GWI_COUNT(alignments)];
        gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = size, .alignment = alignment}, NULL);
        char *objects[300];
        for (size_t k = 0; k < GWI_COUNT(objects); k++) {
            objects[k] = memset(gw_pool_acquire(pool), (int)(k % 100), size);
            assert_int_equal((uintptr_t)objects[k] % (alignment    ? alignment
                                                      : size == 64 ? 64U
                                                      : size > 8   ? 16U
                                                                   : 8U),
                             0);
        }
        for (size_t k = 0; k < GWI_COUNT(objects); k++) {
            assert_true(objects[k][0] == (char)(k % 100) && objects[k][size - 1] == (char)(k % 100));
            for (size_t inside = 1; inside < size; inside += 1 + inside / 4)
                assert_status(gw_pool_release(pool, objects[k] + inside), GW_ERROR_ARGUMENT);
            assert_ok(gw_pool_release(pool, objects[k]));
        }
        gw_pool_destroy(pool);
    }
}

TEST(hooks_run_in_order_and_a_destroyed_pool_ends_every_life)
{
    census counts = {0};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.initial_count = 2});
    assert_int_equal(counts.created, 2);
    assert_ok(gw_pool_release(pool, gw_pool_acquire(pool)));
    for (int i = 0; i < 3; i++)
        assert_non_null(gw_pool_acquire(pool));
    assert_int_equal(gw_pool_get_stats(pool).misses, 1);
    gw_pool_destroy(pool);
    assert_true(counts.created == 3 && counts.acquired == 4 && counts.released == 4 && counts.destroyed == 3);
}

TEST(a_failed_create_is_reported_and_destroys_nothing_twice)
{
    census counts = {.fail_at = 3};
    gw_pool_desc desc = counted(&counts, (gw_pool_desc){.initial_count = 5});
    gw_error error;
    assert_null(gw_pool_create(&desc, &error));
    assert_status(error.status, GW_ERROR_SYSTEM);
    assert_string_equal(error.message, "on_create failed: the census is full");
    assert_true(counts.created == 2 && counts.destroyed == 2);
}

TEST(a_template_restores_its_bytes_and_spares_what_create_made)
{
    census counts = {0};
    thing first = {.value = 7};
    gw_pool *pool =
        counted_pool(&counts, (gw_pool_desc){.template_object = &first, .template_size = offsetof(thing, serial)});
    first.value = 8;
    thing *object = gw_pool_acquire(pool);
    object->value = 100;
    assert_ok(gw_pool_release(pool, object));
    assert_ptr_equal(gw_pool_acquire(pool), object);
    assert_true(object->value == 7 && object->serial == 1);
    gw_pool_destroy(pool);
}

TEST(a_full_pool_refuses_or_recycles_its_oldest)
{
    census counts = {0};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){.max_count = 1});
    gw_error error;
    assert_non_null(gw_pool_acquire(pool));
    assert_null(gw_pool_try_acquire(pool, &error));
    assert_status(error.status, GW_ERROR_FULL);
    gw_pool_destroy(pool);

    pool = counted_pool(&counts, (gw_pool_desc){.max_count = 2, .recycle_oldest = true});
    thing *first = gw_pool_acquire(pool), *second = gw_pool_acquire(pool);
    gw_handle handle = gw_pool_handle(pool, first);
    assert_ptr_equal(gw_pool_acquire(pool), first);
    assert_null(gw_pool_get(pool, handle));
    assert_ptr_equal(gw_pool_acquire(pool), second);
    gw_pool_destroy(pool);
}

TEST(iteration_visits_each_live_object_while_they_are_released)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = sizeof(int)}, NULL);
    for (int i = 1; i <= 1000; i++)
        *(int *)gw_pool_acquire(pool) = i;
    for (int round = 0, expected = 500500; round < 2; round++, expected = 250500) {
        int sum = 0;
        size_t cursor = 0;
        for (int *each; (each = gw_pool_next(pool, &cursor));) {
            sum += *each;
            if (*each % 2)
                assert_ok(gw_pool_release(pool, each));
        }
        assert_int_equal(sum, expected);
    }
    gw_pool_release_all(pool);
    assert_counts(pool, 0, 1000);
    gw_pool_destroy(pool);
}

typedef struct chain {
    gw_pool *pool;
    struct chain *child;
} chain;

static void release_child(void *object, void *user)
{
    (void)user;
    chain *link = object;
    assert_status(gw_pool_release(link->pool, link), GW_ERROR_STALE);
    if (link->child)
        gw_pool_release(link->pool, link->child);
}

static void misuse_own_pool(void *object, void *user)
{
    (void)user;
    assert_null(gw_pool_acquire(((chain *)object)->pool));
}

TEST(a_release_hook_may_release_others_but_a_destroy_hook_is_refused)
{
    gw_pool *pool = gw_pool_create(
        &(gw_pool_desc){.object_size = sizeof(chain), .on_release = release_child, .on_destroy = misuse_own_pool},
        NULL);
    chain *head = NULL;
    for (int i = 0; i < 300; i++) {
        chain *link = gw_pool_acquire(pool);
        *link = (chain){pool, head};
        head = link;
    }
    assert_ok(gw_pool_release(pool, head));
    assert_counts(pool, 0, 300);
    gw_pool_destroy(pool);
}

static void burst_on_release(void *object, void *user)
{
    (void)user;
    chain *link = object;
    for (int i = 0; link->pool && i < 5000; i++)
        assert_non_null(gw_pool_acquire(link->pool));
    link->pool = NULL;
}

TEST(a_release_hook_may_grow_its_pool)
{
    gw_pool *pool = gw_pool_create(
        &(gw_pool_desc){.object_size = sizeof(chain), .initial_count = 200, .on_release = burst_on_release}, NULL);
    chain *first = gw_pool_acquire(pool);
    first->pool = pool;
    assert_ok(gw_pool_release(pool, first));
    assert_status(gw_pool_release(pool, first), GW_ERROR_STALE);
    assert_counts(pool, 5000, 1);
    assert_ptr_equal(gw_pool_acquire(pool), first);
    gw_pool_destroy(pool);
}

static gw_status meddle_on_create(void *object, void *asset, void *user, gw_error *error)
{
    (void)object, (void)asset, (void)error;
    const chain *with = user;
    if (with->pool) {
        assert_null(gw_pool_acquire(with->pool));
        assert_status(gw_pool_release(with->pool, with->child), GW_ERROR_STATE);
    }
    return GW_OK;
}

TEST(a_create_hook_is_refused_on_the_inline_paths_too)
{
    chain with = {0};
    gw_pool *pool = gw_pool_create(
        &(gw_pool_desc){
            .object_size = sizeof(chain), .initial_count = 200, .on_create = meddle_on_create, .user = &with},
        NULL);
    with = (chain){pool, gw_pool_acquire(pool)};
    assert_ok(gw_pool_release(pool, gw_pool_acquire(pool)));
    assert_ok(gw_pool_fill(pool, 201, NULL));
    assert_counts(pool, 1, 200);
    gw_pool_destroy(pool);
}

TEST(a_cleared_pool_gives_back_its_bookkeeping_too)
{
    test_heap heap = {0};
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 64, .allocator = test_allocator(&heap)}, NULL);
    size_t empty = heap.live_bytes;
    gw_handle first = gw_pool_handle(pool, gw_pool_acquire(pool));
    assert_ok(gw_pool_fill(pool, 100000, NULL));
    gw_pool_trim(pool);
    assert_true(heap.live_bytes < 40000);
    assert_non_null(gw_pool_get(pool, first));
    gw_pool_clear(pool);
    assert_int_equal(heap.live_bytes, empty);
    assert_non_null(gw_pool_acquire(pool));
    assert_null(gw_pool_get(pool, first));
    gw_pool_destroy(pool);
}

TEST(the_sanitizer_sees_a_released_object)
{
#if defined(__SANITIZE_ADDRESS__) || defined(GWI_ASAN)
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 20}, NULL);
    char *object = gw_pool_acquire(pool);
    assert_null(__asan_region_is_poisoned(object, 20));
    assert_true(__asan_address_is_poisoned(object + 20));
    assert_ok(gw_pool_release(pool, object));
    assert_true(__asan_address_is_poisoned(object) && __asan_address_is_poisoned(object + 19));
    gw_pool_destroy(pool);
#else
    skip();
#endif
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
    assert_true(stats.live == 0 && stats.idle == 8 && stats.peak == 1000 && stats.bytes == 256 * 64);
    for (size_t i = 0; i < 1000; i++)
        assert_non_null(gw_pool_acquire(pool));
    for (size_t i = 0; i < 1000; i++)
        assert_null(gw_pool_get(pool, handles[i]));
    gw_pool_destroy(pool);
}

TEST(each_allocation_may_fail)
{
    for (size_t round = 0, failed = 1; failed; round++) {
        size_t failing = round / 2 + 1;
        test_heap heap = {.fail_at = failing};
        gw_pool *pool = gw_pool_create(
            &(gw_pool_desc){
                .object_size = 8, .initial_count = 2, .expire_after_ms = round % 2, .allocator = test_allocator(&heap)},
            NULL);
        size_t acquired = 0;
        for (int i = 0; pool && i < 1000; i++)
            acquired += gw_pool_acquire(pool) != NULL;
        assert_true(!pool || acquired >= 999);
        gw_pool_destroy(pool);
        assert_int_equal(heap.live_bytes, 0);
        failed = heap.allocations >= failing || round % 2 == 0;
    }
}

TEST(a_create_that_keeps_failing_takes_no_more_memory)
{
    census counts = {.fail_at = 2};
    gw_pool *pool = counted_pool(&counts, (gw_pool_desc){0});
    assert_non_null(gw_pool_acquire(pool));
    size_t bytes = gw_pool_get_stats(pool).bytes;
    for (size_t i = 0; i <= bytes / sizeof(thing); i++)
        assert_null(gw_pool_acquire(pool));
    assert_int_equal(gw_pool_get_stats(pool).bytes, bytes);
    gw_pool_destroy(pool);
}

// Hands out pieces of one arena far apart and in no order, as a worn heap does.
typedef struct scatterer {
    char *arena;
    bool taken[512];
    uint64_t seed;
} scatterer;

enum {
    PIECE_BYTES = 16384,
};

static void *allocate_scattered(size_t size, void *user)
{
    scatterer *heap = user;
    if (size > PIECE_BYTES)
        return malloc(size);
    size_t piece = random_below(&heap->seed, GWI_COUNT(heap->taken));
    while (heap->taken[piece])
        piece = (piece + 1) % GWI_COUNT(heap->taken);
    heap->taken[piece] = true;
    return heap->arena + piece * PIECE_BYTES;
}

static void release_scattered(void *memory, size_t size, void *user)
{
    scatterer *heap = user;
    if (size > PIECE_BYTES)
        free(memory);
    else
        heap->taken[((char *)memory - heap->arena) / PIECE_BYTES] = false;
}

TEST(objects_are_found_in_scattered_slabs_while_those_come_and_go)
{
    static scatterer heap;
    static void *objects[300 * 256];
    heap.arena = malloc(GWI_COUNT(heap.taken) * PIECE_BYTES);
    gw_pool *pool = gw_pool_create(
        &(gw_pool_desc){.object_size = 48, .allocator = {allocate_scattered, release_scattered, &heap}}, NULL);
    for (size_t count = 256; count <= GWI_COUNT(objects); count += 23 * 256) {
        for (size_t i = 0; i < count; i++)
            objects[i] = objects[i] ? objects[i] : gw_pool_acquire(pool);
        size_t kept = 0, cursor = 0;
        for (size_t i = 0; i < count; i++) {
            assert_ptr_equal(gw_pool_get(pool, gw_pool_handle(pool, objects[i])), objects[i]);
            if (i / 256 % 3 == count / 256 % 3 && i % 256 == 200) {
                kept++;
                continue;
            }
            assert_ok(gw_pool_release(pool, objects[i]));
            assert_status(gw_pool_release(pool, objects[i]), GW_ERROR_STALE);
            objects[i] = NULL;
        }
        gw_pool_trim(pool);
        assert_counts(pool, kept, 0);
        while (gw_pool_next(pool, &cursor))
            kept--;
        assert_int_equal(kept, 0);
    }
    gw_pool_destroy(pool);
    free(heap.arena);
}

TEST(the_inline_path_finds_nearly_every_object_in_scattered_slabs)
{
    static scatterer heap;
    static void *objects[30 * 256];
    heap.arena = malloc(GWI_COUNT(heap.taken) * PIECE_BYTES);
    size_t missed = 0, rounds = 10;
    for (size_t round = 0; round < rounds; round++) {
        gw_pool *pool = gw_pool_create(
            &(gw_pool_desc){.object_size = 48, .allocator = {allocate_scattered, release_scattered, &heap}}, NULL);
        for (size_t i = 0; i < GWI_COUNT(objects); i++)
            objects[i] = gw_pool_acquire(pool);
        for (size_t i = 0; i < GWI_COUNT(objects); i++)
            missed += !gwi_pool_look_up((const gwi_pool_head *)pool, (uintptr_t)objects[i], &(uint8_t *){NULL});
        gw_pool_destroy(pool);
    }
    assert_in_range(missed, 0, rounds * GWI_COUNT(objects) / 30);
    free(heap.arena);
}

TEST(stats_fit_a_caller_built_with_an_older_or_newer_header)
{
    gw_pool *pool = gw_pool_create(&(gw_pool_desc){.object_size = 8, .initial_count = 3}, NULL);
    struct {
        gw_pool_stats known;
        size_t later;
    } newer = {.known.peak = 7, .later = 7};
    gw_pool_get_stats_sized(offsetof(gw_pool_stats, peak), pool, &newer.known);
    assert_true(newer.known.idle == 3 && newer.known.peak == 7);
    gw_pool_get_stats_sized(sizeof newer, pool, &newer.known);
    assert_true(newer.known.peak == 0 && newer.later == 0);
    gw_pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_object_and_its_handle_are_stale_even_with_a_new_owner),
        cmocka_unit_test(a_pointer_that_is_not_an_object_of_the_pool_is_refused),
        cmocka_unit_test(a_bad_setting_is_named),
        cmocka_unit_test(one_pool_refuses_the_objects_and_handles_of_another),
        cmocka_unit_test(every_size_and_alignment_is_honoured_and_only_an_objects_start_is_accepted),
        cmocka_unit_test(hooks_run_in_order_and_a_destroyed_pool_ends_every_life),
        cmocka_unit_test(a_failed_create_is_reported_and_destroys_nothing_twice),
        cmocka_unit_test(a_template_restores_its_bytes_and_spares_what_create_made),
        cmocka_unit_test(a_full_pool_refuses_or_recycles_its_oldest),
        cmocka_unit_test(iteration_visits_each_live_object_while_they_are_released),
        cmocka_unit_test(a_release_hook_may_release_others_but_a_destroy_hook_is_refused),
        cmocka_unit_test(a_release_hook_may_grow_its_pool),
        cmocka_unit_test(a_create_hook_is_refused_on_the_inline_paths_too),
        cmocka_unit_test(a_cleared_pool_gives_back_its_bookkeeping_too),
        cmocka_unit_test(the_sanitizer_sees_a_released_object),
        cmocka_unit_test(a_trim_frees_a_burst_and_old_handles_stay_stale),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_create_that_keeps_failing_takes_no_more_memory),
        cmocka_unit_test(objects_are_found_in_scattered_slabs_while_those_come_and_go),
        cmocka_unit_test(the_inline_path_finds_nearly_every_object_in_scattered_slabs),
        cmocka_unit_test(stats_fit_a_caller_built_with_an_older_or_newer_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
