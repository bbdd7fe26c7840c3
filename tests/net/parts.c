// The client's containers, against plain arrays.
#include "base/map.h"
#include "base/timers.h"
#include "tests/support/support.h"

enum {
    KEYS = 200,
    STEPS = 20000
};

static void compare_map_with_array(size_t keys)
{
    gwi_map map = {.allocator = &(gw_allocator){0}, .item_size = sizeof(gwi_slot)};
    bool *present = calloc(keys, sizeof *present);
    uint64_t count = 0, sum = 0;
    for (uint64_t step = 0, seed = 3; step < STEPS; step++) {
        size_t index = random_below(&seed, keys);
        uint64_t key = (uint64_t)index * index * index << 20;
        void *item = gwi_map_find(&map, key);
        assert_int_equal(item != NULL, present[index]);
        if (item)
            gwi_map_remove(&map, item);
        else
            assert_non_null(gwi_map_add(&map, key));
        present[index] = !item;
        count = item ? count - 1 : count + 1;
        sum ^= key;
        assert_int_equal(map.count, count);
    }
    assert_int_equal(map.parts != NULL, keys > KEYS);
    const gwi_slot *slot;
    GWI_MAP_EACH (slot, &map) {
        count--;
        sum ^= slot->key;
    }
    assert_int_equal(count | sum, 0);
    gwi_map_clear(&map);
    free(present);
}

TEST(the_map_agrees_with_an_array_also_once_it_has_split)
{
    compare_map_with_array(KEYS);
    compare_map_with_array(10000);
}

TEST(timers_come_due_in_order_however_they_were_moved)
{
    gwi_timers heap = {0};
    gwi_timer timers[KEYS] = {0};
    for (uint64_t step = 0, seed = 4; step < STEPS; step++) {
        uint64_t deadline = step % 5 ? random_below(&seed, 1000) : GWI_NEVER, earliest = GWI_NEVER;
        gwi_timer_set(&heap, &timers[random_below(&seed, KEYS)], deadline);
        for (size_t i = 0; i < KEYS; i++)
            earliest = timers[i].is_set ? GWI_MIN(earliest, timers[i].deadline) : earliest;
        assert_int_equal(gwi_timers_deadline(&heap), earliest);
        assert_int_equal(gwi_timers_take_due(&heap, 100) != NULL, earliest <= 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_agrees_with_an_array_also_once_it_has_split),
        cmocka_unit_test(timers_come_due_in_order_however_they_were_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
