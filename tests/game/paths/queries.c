#include "tests/support/support.h"

#include "game/paths/search.h"
#include <math.h>

static test_heap heap;
static gw_grid *grid;
static gw_search *search;
static gw_error error;

static void make_grid(int32_t width, int32_t height, gw_moves moves, uint8_t (*cost)(int x, int y))
{
    uint8_t *costs = cost ? malloc((size_t)width * (size_t)height) : NULL;
    for (int i = 0; costs && i < width * height; i++)
        costs[i] = cost(i % width, i / width);
    grid = gw_grid_create(&(gw_grid_desc){width, height, costs, moves, test_allocator(&heap)}, NULL);
    free(costs);
    assert_non_null(grid);
    assert_non_null(search = gw_search_create(grid, NULL));
}

static int destroy_grid(void **state)
{
    (void)state;
    gw_search_destroy(search);
    gw_grid_destroy(grid);
    search = NULL;
    grid = NULL;
    return heap.live_bytes != 0;
}

static gw_status find(gw_point start, gw_point goal)
{
    return gw_search_find(search, &(gw_path_desc){start, goal}, &error);
}

// Returns how many steps of `work` the query takes.
static int count_steps(gw_path_desc query, uint32_t work, gw_status expected, void (*between)(int step))
{
    assert_ok(gw_search_begin(search, &query, NULL));
    for (int steps = 1;; steps++) {
        gw_status status = gw_search_step_work(search, work, NULL);
        if (status != GW_PENDING) {
            assert_status(status, expected);
            return steps;
        }
        assert_true(steps < 1000000);
        if (between)
            between(steps);
    }
}

static uint8_t two_rough_halves(int x, int y)
{
    return (uint8_t)(x == 128 ? 0 : 1 + (x * 7 + y * 13) % 5);
}

static uint8_t dear_serpentine(int x, int y)
{
    return y % 2 == 0 || x == (y % 4 == 1 ? 1023 : 0) ? UINT8_MAX : 0;
}

TEST(a_bad_grid_is_refused_before_any_allocation)
{
    const struct {
        gw_grid_desc desc;
        gw_status status;
        const char *message;
    } cases[] = {
        {{0, 5}, GW_ERROR_ARGUMENT, "0 by 5 has no cells"},
        {{5, -1}, GW_ERROR_ARGUMENT, "5 by -1 has no cells"},
        {{INT32_MAX, INT32_MAX}, GW_ERROR_TOO_LARGE, "32768 a side"},
        {{8193, 4097}, GW_ERROR_TOO_LARGE, "power of two"},
        {{5, 5, .moves = (gw_moves)3}, GW_ERROR_ARGUMENT, "moves is 3"},
    };
    heap.allocations = 0;
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        gw_grid_desc desc = cases[i].desc;
        desc.allocator = test_allocator(&heap);
        assert_null(gw_grid_create(&desc, &error));
        assert_status(error.status, cases[i].status);
        assert_contains(error.message, cases[i].message);
    }
    assert_null(gw_grid_create(NULL, NULL));
    assert_int_equal(heap.allocations, 0);
}

TEST(only_creating_allocates_and_it_may_fail)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    size_t allocations = heap.allocations;
    assert_ok(gw_grid_set(grid, (gw_point){128, 200}, 1));
    assert_ok(find((gw_point){0, 0}, (gw_point){255, 0}));
    assert_int_equal(heap.allocations, allocations);

    heap.fail_at = allocations + 1;
    assert_null(gw_search_create(grid, &error));
    assert_status(error.status, GW_ERROR_MEMORY);
    heap.fail_at = allocations + 2;
    assert_null(gw_grid_create(&(gw_grid_desc){5, 5, .allocator = test_allocator(&heap)}, NULL));
}

TEST(an_end_that_is_outside_or_blocked_is_named_and_leaves_no_path)
{
    make_grid(5, 3, GW_MOVES_EIGHT, NULL);
    gw_point open = {0, 0}, wall = {2, 1}, padding = {5, 0};
    assert_status(gw_search_step(search, 0, &error), GW_ERROR_STATE);
    assert_ok(gw_grid_set(grid, wall, 0));
    assert_status(gw_grid_set(grid, padding, 1), GW_ERROR_ARGUMENT);
    assert_int_equal(gw_grid_cost(grid, (gw_point){INT32_MIN, INT32_MAX}), 0);
    assert_false(gw_grid_line_is_clear(grid, open, (gw_point){INT32_MIN, 0}, 0));

    assert_ok(find(open, open));
    assert_int_equal(gw_search_result(search).count, 1);
    assert_status(find(open, padding), GW_ERROR_ARGUMENT);
    assert_string_equal(error.message, "the goal (5, 0) is outside the grid of 5 by 3");
    assert_int_equal(gw_search_result(search).count, 0);
    assert_status(find((gw_point){0, -1}, open), GW_ERROR_ARGUMENT);
    assert_contains(error.message, "the start (0, -1)");
    assert_status(find(wall, open), GW_ERROR_UNREACHABLE);
    assert_string_equal(error.message, "the start (2, 1) is blocked");
    assert_status(find(open, wall), GW_ERROR_UNREACHABLE);
    assert_string_equal(error.message, "the goal (2, 1) is blocked");
}

TEST(a_short_buffer_gets_the_start_of_the_path)
{
    make_grid(40, 1, GW_MOVES_EIGHT, NULL);
    assert_ok(find((gw_point){39, 0}, (gw_point){0, 0}));
    gw_point path[4] = {[3] = {-7, -7}}, expected[] = {{39, 0}, {38, 0}, {37, 0}, {-7, -7}};
    assert_int_equal(gw_search_path(search, path, 3), 3);
    assert_int_equal(gw_search_result(search).count, 40);
    assert_memory_equal(path, expected, sizeof path);
}

TEST(a_click_on_a_wall_leads_to_its_near_side)
{
    make_grid(9, 9, GW_MOVES_EIGHT, NULL);
    for (int y = 1; y < 9; y++)
        assert_ok(gw_grid_set(grid, (gw_point){4, y}, 0));
    for (int x = 0; x <= 8; x += 8) {
        assert_ok(gw_search_find(search, &(gw_path_desc){{x, 6}, {4, 6}, .nearest = true}, NULL));
        assert_int_equal(gw_search_result(search).end.x, x ? 5 : 3);
    }
}

TEST(open_ground_straightens_to_one_line_and_a_wall_adds_its_corner)
{
    make_grid(100, 100, GW_MOVES_FOUR, NULL);
    gw_point path[300];
    assert_ok(find((gw_point){0, 0}, (gw_point){99, 37}));
    assert_int_equal(gw_grid_straighten(grid, path, gw_search_path(search, path, 300), 0), 2);
    for (int y = 0; y < 60; y++)
        assert_ok(gw_grid_set(grid, (gw_point){50, y}, 0));
    assert_ok(find((gw_point){0, 0}, (gw_point){99, 37}));
    assert_in_range(gw_grid_straighten(grid, path, gw_search_path(search, path, 300), 0), 3, 4);
    assert_int_equal(gw_grid_straighten(grid, NULL, 0, 0), 0);
}

TEST(an_unreachable_goal_takes_less_than_a_search_and_then_next_to_nothing)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    gw_path_desc across = {{0, 0}, {255, 255}};
    assert_true(count_steps(across, 100, GW_ERROR_UNREACHABLE, NULL) < 128 * 256 / 100 / 4);
    for (int i = 1; i < 3000; i++) {
        assert_ok(gw_grid_set(grid, (gw_point){5 + i % 100, 9}, 0));
        assert_int_equal(count_steps(across, 100, GW_ERROR_UNREACHABLE, NULL), 1);
        assert_ok(gw_grid_set(grid, (gw_point){5 + i % 100, 9}, 1));
    }
    assert_ok(gw_grid_set(grid, (gw_point){128, 77}, 1));
    assert_ok(find(across.start, across.goal));
}

static void flicker_a_cell(int step)
{
    assert_ok(gw_grid_set(grid, (gw_point){120, 3}, step % 2 != 0));
}

TEST(a_search_ends_although_cells_change_before_every_step)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    gw_path_desc query = {{0, 0}, {127, 255}};
    int calm = count_steps(query, 100, GW_OK, NULL);
    assert_true(count_steps(query, 100, GW_OK, flicker_a_cell) < calm + 10);
    assert_false(gw_search_result(search).optimal);
    count_steps((gw_path_desc){{0, 0}, {255, 255}}, 100, GW_ERROR_UNREACHABLE, flicker_a_cell);
}

// Before each step the only gap in the wall moves, so every path that took more than a step has been cut.
static void move_the_gap(int step)
{
    assert_ok(gw_grid_set(grid, (gw_point){128, (step - 1) % 256}, 0));
    assert_ok(gw_grid_set(grid, (gw_point){128, step % 256}, 1));
}

TEST(a_search_ends_although_each_path_is_cut_before_it_is_done)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    assert_ok(gw_grid_set(grid, (gw_point){128, 0}, 1));
    gw_path_desc query = {{120, 0}, {255, 255}};
    int calm = count_steps(query, 1000, GW_OK, NULL);
    assert_true(count_steps(query, 1000, GW_OK, move_the_gap) < 10 * calm);
}

static int steps_spent_mending;

static gw_point place_of(uint32_t unit)
{
    uint32_t hash = unit * 2654435761U;
    return (gw_point){2 + (int32_t)(hash >> 8) % 1020, (int32_t)(hash >> 29)};
}

// Two of two hundred units move before each step.
static void move_a_crowd(int step)
{
    for (uint32_t unit = 2 * (uint32_t)step; unit < 2 * (uint32_t)step + 2; unit++) {
        assert_ok(gw_grid_set(grid, place_of(unit - 200), 1));
        assert_ok(gw_grid_set(grid, place_of(unit), 0));
    }
    steps_spent_mending += search->phase == PHASE_CHECKING && search->cuts > 2;
}

TEST(in_a_crowd_a_cut_path_is_mended_within_the_budget)
{
    make_grid(1024, 8, GW_MOVES_EIGHT, NULL);
    count_steps((gw_path_desc){{0, 0}, {1023, 7}}, 100, GW_OK, move_a_crowd);
    assert_true(steps_spent_mending > 0);
    assert_in_range(search->setbacks, 0, 64);
}

TEST(after_a_reset_a_query_takes_as_many_steps_as_on_a_new_search)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    gw_path_desc query = {{0, 0}, {255, 255}};
    int first = count_steps(query, 100, GW_ERROR_UNREACHABLE, NULL);
    assert_true(count_steps(query, 100, GW_ERROR_UNREACHABLE, NULL) < first);
    gw_search_reset(search);
    assert_int_equal(count_steps(query, 100, GW_ERROR_UNREACHABLE, NULL), first);
    assert_null(gw_search_create(NULL, &error));
    assert_status(gw_search_find(NULL, &query, &error), GW_ERROR_ARGUMENT);
}

static void open_the_door_in_a_crowd_of_changes(int step)
{
    flicker_a_cell(step);
    if (step == 12)
        assert_ok(gw_grid_set(grid, (gw_point){128, 0}, 1));
    for (int i = 0; step <= 12 && i < 3 * OPENINGS_KEPT; i++)
        flicker_a_cell(i);
}

TEST(a_door_that_opens_among_thousands_of_changes_is_not_missed)
{
    make_grid(256, 256, GW_MOVES_EIGHT, two_rough_halves);
    count_steps((gw_path_desc){{127, 0}, {129, 0}}, 100, GW_OK, open_the_door_in_a_crowd_of_changes);
}

TEST(a_step_is_bounded_where_jumps_are_long)
{
    make_grid(GW_GRID_MAX_SIDE, 2, GW_MOVES_EIGHT, NULL);
    gw_path_desc query = {{0, 0}, {GW_GRID_MAX_SIDE - 1, 0}};
    assert_true(count_steps(query, 10, GW_OK, NULL) > 100);
    assert_ok(gw_grid_set(grid, (gw_point){1, 0}, 0));
    assert_true(count_steps(query, 10, GW_OK, NULL) > 5);
    assert_ok(gw_search_begin(search, &query, NULL));
    while (gw_search_step(search, 1, NULL) == GW_PENDING)
        continue;
    assert_true(fabs(gw_search_result(search).cost - (GW_GRID_MAX_SIDE - 1 + sqrt(2))) < 1e-9);
}

TEST(the_dearest_paths_stay_exact_while_labels_run_out_and_start_again)
{
    make_grid(1024, 1023, GW_MOVES_EIGHT, dear_serpentine);
    int wraps = 0;
    for (int i = 0; i < 76; i++) {
        uint64_t base = search->base;
        gw_point top = {0, 0}, bottom = {0, 1022};
        count_steps((gw_path_desc){i % 2 ? top : bottom, i % 2 ? bottom : top}, 1000, GW_OK, NULL);
        assert_true(gw_search_result(search).cost == 255.0 * (512 * 1023 + 1022));
        wraps += search->base < base;
    }
    assert_int_equal(wraps, 1);
}

// Pell's numbers: 1 and 1, 2 and 3, 5 and 7...
TEST(the_closest_sums_of_straights_and_of_diagonals_compare_as_their_true_lengths)
{
    for (uint64_t diagonals = 1, straights = 1; diagonals < STRAIGHT;) {
        bool diagonals_are_longer = 2 * diagonals * diagonals > straights * straights;
        assert_true(diagonals * DIAGONAL != straights * STRAIGHT);
        assert_int_equal(diagonals * DIAGONAL > straights * STRAIGHT, diagonals_are_longer);
        diagonals += straights;
        straights = 2 * diagonals - straights;
    }
}

int main(void)
{
#define GRID_TEST(name) cmocka_unit_test_teardown(name, destroy_grid)
    const struct CMUnitTest tests[] = {
        GRID_TEST(a_bad_grid_is_refused_before_any_allocation),
        GRID_TEST(only_creating_allocates_and_it_may_fail),
        GRID_TEST(an_end_that_is_outside_or_blocked_is_named_and_leaves_no_path),
        GRID_TEST(a_short_buffer_gets_the_start_of_the_path),
        GRID_TEST(a_click_on_a_wall_leads_to_its_near_side),
        GRID_TEST(open_ground_straightens_to_one_line_and_a_wall_adds_its_corner),
        GRID_TEST(an_unreachable_goal_takes_less_than_a_search_and_then_next_to_nothing),
        GRID_TEST(a_search_ends_although_cells_change_before_every_step),
        GRID_TEST(a_search_ends_although_each_path_is_cut_before_it_is_done),
        GRID_TEST(in_a_crowd_a_cut_path_is_mended_within_the_budget),
        GRID_TEST(after_a_reset_a_query_takes_as_many_steps_as_on_a_new_search),
        GRID_TEST(a_door_that_opens_among_thousands_of_changes_is_not_missed),
        GRID_TEST(a_step_is_bounded_where_jumps_are_long),
        GRID_TEST(the_dearest_paths_stay_exact_while_labels_run_out_and_start_again),
        cmocka_unit_test(the_closest_sums_of_straights_and_of_diagonals_compare_as_their_true_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
