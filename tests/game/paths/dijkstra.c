// Random grids, against a plain Dijkstra that shares no code with the library. PATHS_ROUNDS sets how many.
#include "tests/support/support.h"

#include <gamewire/paths.h>
#include <math.h>

enum {
    MAX_CELLS = 6400,
    SEARCHES = 3
};

static uint64_t seed;
static struct {
    gw_grid_desc desc;
    uint8_t costs[MAX_CELLS], ground;
    int cells, blocked_percent, other_percent, cost_limit;
    gw_grid *grid;
    gw_search *searches[SEARCHES];
} world;
static double distances[MAX_CELLS];
static gw_point path[MAX_CELLS];

static int below(int limit)
{
    return (int)random_below(&seed, (size_t)limit);
}

static int index_of(gw_point at)
{
    return at.y * world.desc.width + at.x;
}

static gw_point point_of(int index)
{
    return (gw_point){index % world.desc.width, index / world.desc.width};
}

static int cost_at(int x, int y)
{
    bool inside = x >= 0 && y >= 0 && x < world.desc.width && y < world.desc.height;
    return inside ? world.costs[index_of((gw_point){x, y})] : 0;
}

static double move_cost(gw_point from, gw_point to)
{
    int across = abs(to.x - from.x), down = abs(to.y - from.y), cost = cost_at(to.x, to.y);
    if (!cost || GWI_MAX(across, down) != 1)
        return INFINITY;
    if (!across || !down)
        return cost;
    int open_sides = !!cost_at(from.x, to.y) + !!cost_at(to.x, from.y);
    int needed = world.desc.moves == GW_MOVES_FOUR ? 3 : world.desc.moves == GW_MOVES_EIGHT ? 2 : 1;
    return open_sides >= needed ? cost * sqrt(2) : INFINITY;
}

static void run_dijkstra(gw_point start)
{
    static int frontier[MAX_CELLS];
    for (int i = 0; i < world.cells; i++)
        distances[i] = INFINITY;
    int count = cost_at(start.x, start.y) != 0;
    frontier[0] = index_of(start);
    distances[frontier[0]] = count ? 0 : INFINITY;
    while (count) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = distances[frontier[i]] < distances[frontier[best]] ? i : best;
        gw_point from = point_of(frontier[best]);
        frontier[best] = frontier[--count];
        for (int i = 0; i < 9; i++) {
            gw_point to = {from.x + i % 3 - 1, from.y + i / 3 - 1};
            double distance = distances[index_of(from)] + move_cost(from, to);
            if (isinf(distance) || distance >= distances[index_of(to)])
                continue;
            if (isinf(distances[index_of(to)]))
                frontier[count++] = index_of(to);
            distances[index_of(to)] = distance;
        }
    }
}

static uint8_t random_cost(void)
{
    if (below(100) < world.blocked_percent)
        return 0;
    return below(100) < world.other_percent ? (uint8_t)(1 + below(world.cost_limit)) : world.ground;
}

static gw_point random_cell(void)
{
    return point_of(below(world.cells));
}

// Single cells, or else walls and patches.
static void change_cells(int count)
{
    for (int i = 0; i < count; i++) {
        gw_point corner = random_cell();
        int shape = below(12), width = shape == 0 ? 400 : shape == 2 ? 9 : 1, height = shape == 1 ? 400 : width % 400;
        uint8_t cost = shape < 2 && below(3) ? 0 : random_cost();
        corner = (gw_point){shape == 0 ? 0 : corner.x, shape == 1 ? 0 : corner.y};
        for (int y = corner.y; y < GWI_MIN(corner.y + GWI_MAX(height, 1), world.desc.height); y++) {
            for (int x = corner.x; x < GWI_MIN(corner.x + width, world.desc.width); x++) {
                world.costs[index_of((gw_point){x, y})] = cost;
                assert_ok(gw_grid_set(world.grid, (gw_point){x, y}, cost));
            }
        }
    }
}

static void make_world(void)
{
    static const int blocked[] = {0, 1, 5, 15, 30, 42}, other[] = {0, 0, 0, 1, 10, 100}, limits[] = {2, 9, 255};
    int length = below(4) ? 1 + below(70) : below(2) ? 1 << below(9) : 130 + below(270);
    int breadth = 1 + below(GWI_MIN(70, MAX_CELLS / length));
    bool upright = below(2);
    world.desc =
        (gw_grid_desc){upright ? breadth : length, upright ? length : breadth, world.costs, (gw_moves)below(3)};
    world.cells = length * breadth;
    world.blocked_percent = blocked[below(6)];
    world.other_percent = other[below(6)];
    world.cost_limit = limits[below(3)];
    world.ground = (uint8_t)(1 + below(world.cost_limit));
    for (int i = 0; i < world.cells; i++)
        world.costs[i] = random_cost();
    assert_non_null(world.grid = gw_grid_create(&world.desc, NULL));
    for (int i = 0; i < SEARCHES; i++)
        assert_non_null(world.searches[i] = gw_search_create(world.grid, NULL));
}

static void in_many_worlds(void (*check)(void))
{
    const char *setting = getenv("PATHS_ROUNDS");
    for (long round = 0, rounds = setting ? strtol(setting, NULL, 10) : 200; round < rounds; round++) {
        seed = (uint64_t)round;
        make_world();
        for (int i = 0; i < 12; i++) {
            check();
            change_cells(below(2) * below(6));
        }
        for (int i = 0; i < SEARCHES; i++)
            gw_search_destroy(world.searches[i]);
        gw_grid_destroy(world.grid);
    }
}

static gw_path_desc random_query(void)
{
    gw_point start = random_cell(), goal = random_cell();
    return (gw_path_desc){start, goal, below(2)};
}

static int distance_squared(gw_point a, gw_point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static void check_answer(const gw_search *search, gw_path_desc query, gw_status status)
{
    run_dijkstra(query.start);
    bool has_path = !isinf(distances[index_of(query.nearest ? query.start : query.goal)]);
    assert_status(status, has_path ? GW_OK : GW_ERROR_UNREACHABLE);
    size_t count = gw_search_path(search, path, MAX_CELLS);
    assert_int_equal(count > 0, has_path);
    if (!count)
        return;
    gw_path_result result = gw_search_result(search);
    assert_int_equal(index_of(path[0]), index_of(query.start));
    assert_int_equal(index_of(path[count - 1]), index_of(result.end));
    assert_true(query.nearest || index_of(result.end) == index_of(query.goal));
    double walked = 0;
    for (size_t i = 1; i < count; i++)
        walked += move_cost(path[i - 1], path[i]);
    assert_true(fabs(walked - result.cost) < 1e-7);
    if (!result.optimal)
        return;
    assert_true(fabs(distances[index_of(result.end)] - result.cost) < 1e-7);
    for (int i = 0; i < world.cells; i++)
        assert_true(isinf(distances[i]) ||
                    distance_squared(point_of(i), query.goal) >= distance_squared(result.end, query.goal));
}

static void check_at_once(void)
{
    gw_search *search = world.searches[0];
    gw_path_desc query = random_query();
    gw_status status = gw_search_find(search, &query, NULL);
    check_answer(search, query, status);
    assert_true(status || gw_search_result(search).optimal);
}

TEST(a_query_agrees_with_dijkstra_as_cells_change)
{
    in_many_worlds(check_at_once);
}

static void check_in_steps(void)
{
    gw_path_desc queries[SEARCHES];
    bool done[SEARCHES] = {false};
    for (int i = 0; i < SEARCHES; i++) {
        queries[i] = random_query();
        assert_ok(gw_search_begin(world.searches[i], &queries[i], NULL));
    }
    int budget = 1 + below(1 << below(8)), changes_left = below(2) ? below(3) : 60, changes = 0;
    for (int left = SEARCHES; left;) {
        for (int i = 0; i < SEARCHES; i++) {
            gw_status status = done[i] ? GW_PENDING : gw_search_step_work(world.searches[i], (uint32_t)budget, NULL);
            if (status == GW_PENDING)
                continue;
            check_answer(world.searches[i], queries[i], status);
            assert_true(status || changes > 2 || gw_search_result(world.searches[i]).optimal);
            done[i] = true;
            left--;
        }
        if (changes < changes_left && below(2)) {
            change_cells(1);
            changes++;
        }
    }
}

TEST(searches_in_flight_answer_for_the_grid_as_it_is_when_they_end)
{
    in_many_worlds(check_in_steps);
}

// Cells trade places, so the world stays as open as it began. Those at the query's ends stay.
static void shuffle_cells(int count, gw_path_desc query)
{
    for (int i = 0; i < count; i++) {
        int a = below(world.cells), b = below(world.cells), start = index_of(query.start), goal = index_of(query.goal);
        if (a == start || a == goal || b == start || b == goal)
            continue;
        uint8_t cost = world.costs[a];
        assert_ok(gw_grid_set(world.grid, point_of(a), world.costs[a] = world.costs[b]));
        assert_ok(gw_grid_set(world.grid, point_of(b), world.costs[b] = cost));
    }
}

static void check_in_a_crowd(void)
{
    gw_search *search = world.searches[0];
    gw_path_desc query = random_query();
    assert_ok(gw_search_begin(search, &query, NULL));
    int budget = 1 + below(40), moves = 1 + below(1 + world.cells / 50);
    gw_status status;
    while ((status = gw_search_step_work(search, (uint32_t)budget, NULL)) == GW_PENDING)
        shuffle_cells(below(200) ? moves : 4000, query);
    check_answer(search, query, status);
}

TEST(a_path_that_is_mended_in_a_crowd_can_be_walked_at_its_cost)
{
    in_many_worlds(check_in_a_crowd);
}

static void check_budget_is_invisible(void)
{
    static gw_point stepped[MAX_CELLS];
    gw_path_desc query = random_query();
    gw_status expected = gw_search_find(world.searches[0], &query, NULL), status;
    assert_ok(gw_search_begin(world.searches[1], &query, NULL));
    while ((status = gw_search_step_work(world.searches[1], (uint32_t)(1 + below(20)), NULL)) == GW_PENDING)
        continue;
    assert_status(status, expected);
    size_t count = gw_search_path(world.searches[0], path, MAX_CELLS);
    assert_int_equal(gw_search_path(world.searches[1], stepped, MAX_CELLS), count);
    assert_memory_equal(path, stepped, count * sizeof *path);
}

TEST(the_budget_does_not_change_the_path)
{
    in_many_worlds(check_budget_is_invisible);
}

// The share of a line that lies in a cell: 0 if it touches a corner, and negative if it misses.
static double share_in_cell(gw_point from, gw_point to, int x, int y)
{
    double enter = 0, leave = 1, offsets[] = {x - from.x, y - from.y}, spans[] = {to.x - from.x, to.y - from.y};
    for (int axis = 0; axis < 2; axis++) {
        double low = (offsets[axis] - 0.5) / spans[axis], high = (offsets[axis] + 0.5) / spans[axis];
        enter = fmax(enter, fmin(low, high));
        leave = fmin(leave, fmax(low, high));
    }
    return leave - enter;
}

// The cost along a line, by its length in each cell; infinite if it touches a blocked one.
static double line_cost(gw_point from, gw_point to)
{
    double total = 0;
    for (int y = GWI_MIN(from.y, to.y); y <= GWI_MAX(from.y, to.y); y++) {
        for (int x = GWI_MIN(from.x, to.x); x <= GWI_MAX(from.x, to.x); x++) {
            double share = share_in_cell(from, to, x, y);
            if (share >= 0 && !cost_at(x, y))
                return INFINITY;
            total += fmax(share, 0) * cost_at(x, y);
        }
    }
    return total * sqrt(distance_squared(from, to));
}

// How near a line comes to the corner of a blocked cell.
static double clearance(gw_point from, gw_point to)
{
    double nearest = INFINITY, dx = to.x - from.x, dy = to.y - from.y;
    for (int y = GWI_MIN(from.y, to.y); y <= GWI_MAX(from.y, to.y); y++) {
        for (int x = GWI_MIN(from.x, to.x); x <= GWI_MAX(from.x, to.x); x++) {
            for (int corner = 0; corner < 4 && !cost_at(x, y); corner++) {
                double cx = x - from.x + (corner & 1) - 0.5, cy = y - from.y + (corner >> 1) - 0.5;
                double share = fmax(0, fmin(1, (cx * dx + cy * dy) / fmax(dx * dx + dy * dy, 1)));
                nearest = fmin(nearest, hypot(cx - share * dx, cy - share * dy));
            }
        }
    }
    return nearest;
}

static void check_lines(void)
{
    static gw_point waypoints[MAX_CELLS];
    gw_path_desc query = random_query();
    float radius = (float)below(4) * 0.1601F;
    assert_int_equal(gw_grid_line_is_clear(world.grid, query.start, query.goal, radius),
                     !isinf(line_cost(query.start, query.goal)) && clearance(query.start, query.goal) >= radius);
    if (gw_search_find(world.searches[0], &query, NULL))
        return;
    size_t count = gw_search_path(world.searches[0], path, MAX_CELLS), at = 0;
    memcpy(waypoints, path, sizeof path);
    size_t kept = gw_grid_straighten(world.grid, waypoints, count, radius);
    assert_int_equal(index_of(waypoints[0]), index_of(query.start));
    for (size_t i = 1; i < kept; i++) {
        size_t first = at;
        double replaced = 0;
        for (; index_of(path[at]) != index_of(waypoints[i]); at++) {
            assert_true(at + 1 < count);
            gw_point a = path[at], b = path[at + 1];
            replaced += (cost_at(a.x, a.y) + cost_at(b.x, b.y)) * sqrt(distance_squared(a, b)) / 2;
        }
        assert_true(at == first + 1 || line_cost(waypoints[i - 1], waypoints[i]) < replaced + 1e-7);
        assert_true(at == first + 1 || clearance(waypoints[i - 1], waypoints[i]) >= radius);
    }
    assert_int_equal(at, count - 1);
}

TEST(a_straightened_path_touches_no_blocked_cell_and_costs_no_more)
{
    in_many_worlds(check_lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_agrees_with_dijkstra_as_cells_change),
        cmocka_unit_test(searches_in_flight_answer_for_the_grid_as_it_is_when_they_end),
        cmocka_unit_test(a_path_that_is_mended_in_a_crowd_can_be_walked_at_its_cost),
        cmocka_unit_test(the_budget_does_not_change_the_path),
        cmocka_unit_test(a_straightened_path_touches_no_blocked_cell_and_costs_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
