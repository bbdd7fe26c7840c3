// A query's life: its phases, its budget, and what it does when cells change under it.
#include "game/paths/search.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/system.h"
#include <limits.h>
#include <string.h>

enum {
    // A* and the floods take turns. Most goals can be reached, so the floods' turns start short. They grow as a search
    // goes on, and start longer after a goal that took long to give up.
    SEARCH_TURN = 256,
    FLOOD_TURN_GROWTH = 4,
    MAX_FLOOD_TURN = 1024,

    WORTH_REMEMBERING = 16, // tiles
    MAX_RESTARTS = 2,       // for changed cells; with no limit, a busy grid would starve the search
    MAX_SETBACKS = 64,      // then the grid changes faster than the budget can follow, and the search would never end
    CLEARED_PER_WORK = 16,
    WORK_PER_CLOCK = 128,
};

static size_t cell_count(const gw_grid *grid)
{
    return (size_t)grid->desc.height << grid->shift;
}

// Nodes go on before and after the grid's, for the neighbours of its edge and for the queue's heads.
static size_t node_margin(const gw_grid *grid)
{
    return GWI_MAX((size_t)grid->offsets[SOUTH], BUCKETS) + 1;
}

static void lay_out(gw_search *zeroed, const gw_grid *grid, size_t bytes)
{
    zeroed->grid = grid;
    zeroed->bytes = bytes;
    flood_tile *next = (flood_tile *)(zeroed + 1);
    for (int i = 0; i < FLOODS; i++, next += grid->tile_count)
        zeroed->floods[i].tiles = next;
    zeroed->nodes = (search_node *)next + node_margin(grid);
    zeroed->arrivals = (uint16_t *)(zeroed->nodes + cell_count(grid) + grid->offsets[SOUTH] + 1);
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++)
        zeroed->nodes[bucket_head(bucket)].next = NO_NODE;
}

gw_search *gw_search_create(const gw_grid *grid, gw_error *error)
{
    if (!grid) {
        gw_error_set(error, GW_ERROR_ARGUMENT, "the grid is NULL");
        return NULL;
    }
    size_t nodes = node_margin(grid) + cell_count(grid) + (size_t)grid->offsets[SOUTH] + 1;
    size_t bytes = sizeof(gw_search) + FLOODS * (size_t)grid->tile_count * sizeof(flood_tile) +
                   nodes * sizeof(search_node) + cell_count(grid) * sizeof(uint16_t);
    gw_search *search = gwi_create(&grid->desc.allocator, bytes, error);
    if (search)
        lay_out(search, grid, bytes);
    return search;
}

void gw_search_reset(gw_search *search)
{
    const gw_grid *grid = search->grid;
    size_t bytes = search->bytes;
    lay_out(memset(search, 0, bytes), grid, bytes);
}

void gw_search_destroy(gw_search *search)
{
    if (search)
        gwi_release(&search->grid->desc.allocator, search, search->bytes);
}

static void swap_with_remembered(gw_search *search, int side)
{
    flood remembered = search->floods[REMEMBERED];
    search->floods[REMEMBERED] = search->floods[side];
    search->floods[side] = remembered;
}

static void update_floods(gw_search *search)
{
    for (int side = FROM_START; side <= FROM_TARGET; side++) {
        gwi_flood_catch_up(&search->floods[side], search->grid);
        gwi_flood_add(&search->floods[side], search->grid, side == FROM_START ? search->desc.start : search->target);
    }
    search->floods_met |= flood_covers(&search->floods[FROM_START], search->grid, search->target) ||
                          flood_covers(&search->floods[FROM_TARGET], search->grid, search->desc.start);
}

// The last large region that proved sealed is kept. If it holds just one end of this query, its flood goes on from
// where it stopped, which takes no work unless cells beside it have opened.
static void start_floods(gw_search *search)
{
    const gw_grid *grid = search->grid;
    for (int side = FROM_START; side <= FROM_TARGET; side++) {
        flood *water = &search->floods[side];
        if (flood_is_sealed(water) && water->visits >= WORTH_REMEMBERING && !search->floods_met)
            swap_with_remembered(search, side);
        gwi_flood_reset(water, grid);
    }
    const flood *region = &search->floods[REMEMBERED];
    bool has_start = flood_covers(region, grid, search->desc.start);
    if (has_start != flood_covers(region, grid, search->target) && flood_can_catch_up(region, grid)) {
        swap_with_remembered(search, has_start ? FROM_START : FROM_TARGET);
        gwi_flood_reset(&search->floods[REMEMBERED], grid);
    }
    search->floods_met = false;
    update_floods(search);
}

static bool is_cut_off(const gw_search *search)
{
    return !search->floods_met &&
           (flood_is_sealed(&search->floods[FROM_START]) || flood_is_sealed(&search->floods[FROM_TARGET]));
}

static void spill_floods(gw_search *search)
{
    flood *floods = search->floods;
    for (int side = FROM_START; side <= FROM_TARGET; side++) {
        int32_t tile = gwi_flood_spill(&floods[side], search->grid);
        search->floods_met |= (flood_bits(&floods[FROM_START], tile) & flood_bits(&floods[FROM_TARGET], tile)) != 0;
    }
}

static void restart(gw_search *search)
{
    search->phase = PHASE_STARTING;
    search->target = search->desc.goal;
    search->disturbed = search->guessed_nearest = false;
}

// Labels run out once the costs of all queries add up to about 10^10.
static bool make_room_for_labels(gw_search *search, int64_t *work)
{
    if (search->base + search->highest_cost < UINT64_MAX - COST_LIMIT)
        return true;
    int32_t cells = search->grid->desc.height << search->grid->shift;
    for (; *work > 0 && search->nodes_cleared < cells; --*work) {
        int32_t count = GWI_MIN(CLEARED_PER_WORK, cells - search->nodes_cleared);
        memset(search->nodes + search->nodes_cleared, 0, (size_t)count * sizeof(search_node));
        search->nodes_cleared += count;
    }
    if (search->nodes_cleared < cells)
        return false;
    search->base = search->highest_cost = 0;
    search->nodes_cleared = 0;
    return true;
}

static void start(gw_search *search, int64_t *work)
{
    if (!make_room_for_labels(search, work))
        return;
    search->walker = search->desc.start;
    search->cost = 0;
    search->phase = gw_grid_cost(search->grid, search->desc.start) ? PHASE_DIRECT : PHASE_START_BLOCKED;
}

static void arrive(gw_search *search)
{
    search->trace.at = grid_index(search->grid, search->target);
    search->count = 1;
    search->phase = PHASE_COUNTING;
}

static void begin_check(gw_search *search)
{
    gwi_check_begin(search);
    search->phase = PHASE_CHECKING;
}

static void count_path(gw_search *search, int64_t *work)
{
    if (!gwi_path_count(search, work))
        return;
    if (search->disturbed)
        begin_check(search);
    else
        search->phase = PHASE_FOUND;
}

// A new search gives a better path than a detour does, but on a busy grid that one would be cut too.
static void check_path(gw_search *search, int64_t *work)
{
    gw_status status = gwi_check_path(search, work);
    if (status == GW_PENDING)
        return;
    if (status == GW_OK) {
        search->phase = PHASE_FOUND;
    } else if (search->cuts++ < MAX_RESTARTS || search->setbacks > MAX_SETBACKS) {
        restart(search);
    } else {
        search->setbacks = search->trace.cuts < search->fewest_cuts ? 0 : search->setbacks + 1;
        search->fewest_cuts = GWI_MIN(search->fewest_cuts, search->trace.cuts);
        gwi_detour_begin(search);
        search->phase = PHASE_MENDING;
    }
}

static void mend_path(gw_search *search, int64_t *work)
{
    gw_status status = gwi_detour_find(search, work);
    if (status == GW_OK)
        begin_check(search);
    else if (status != GW_PENDING)
        restart(search);
}

static void walk_direct(gw_search *search, int64_t *work)
{
    gw_status status = gwi_search_walk_direct(search, work);
    if (status == GW_OK) {
        arrive(search);
    } else if (status != GW_PENDING) {
        gwi_search_seed(search);
        start_floods(search);
        search->exhausted = false;
        search->turn = SEARCH_TURN;
        search->flood_turn = search->first_flood_turn /= 2;
        search->phase = PHASE_SEARCHING;
    }
}

static void choose_nearest(gw_search *search)
{
    gwi_nearest_begin(search);
    search->guessed_nearest = true;
    search->phase = PHASE_CHOOSING;
}

// The closest cell that is not known to be cut off can usually be reached, so it is tried before a full survey.
static void give_up_target(gw_search *search)
{
    if (!search->desc.nearest)
        search->phase = PHASE_NO_PATH;
    else if (search->guessed_nearest)
        search->phase = PHASE_SURVEYING;
    else
        choose_nearest(search);
}

static void take_turn(gw_search *search, int64_t *work)
{
    if (is_cut_off(search)) {
        search->first_flood_turn = GWI_MIN(search->flood_turn * 8, MAX_FLOOD_TURN);
        give_up_target(search);
    } else if (search->exhausted && search->floods_met) {
        restart(search); // one of the two saw cells that have changed since
    } else if (search->exhausted || (!search->floods_met && search->turn <= 0)) {
        spill_floods(search);
        *work -= 2;
        search->turn -= 2;
        if (search->turn <= -search->flood_turn) {
            search->turn = SEARCH_TURN;
            search->flood_turn = GWI_MIN(search->flood_turn + FLOOD_TURN_GROWTH, MAX_FLOOD_TURN);
        }
    } else {
        int64_t granted = search->floods_met ? *work : GWI_MIN(*work, search->turn), left = granted;
        gw_status status = gwi_search_expand(search, &left);
        *work -= granted - left;
        search->turn = GWI_MAX(search->turn - (granted - left), 0);
        search->exhausted = status == GW_ERROR_NOT_FOUND;
        if (status == GW_OK)
            arrive(search);
    }
}

static void survey(gw_search *search, int64_t *work)
{
    flood *water = &search->floods[FROM_START];
    for (; *work > 0 && !flood_is_sealed(water); --*work)
        gwi_flood_spill(water, search->grid);
    if (flood_is_sealed(water))
        choose_nearest(search);
}

static void advance(gw_search *search, int64_t *work)
{
    if (search->phase == PHASE_STARTING) {
        start(search, work);
    } else if (search->phase == PHASE_DIRECT) {
        walk_direct(search, work);
    } else if (search->phase == PHASE_SEARCHING) {
        take_turn(search, work);
    } else if (search->phase == PHASE_SURVEYING) {
        survey(search, work);
    } else if (search->phase == PHASE_COUNTING) {
        count_path(search, work);
    } else if (search->phase == PHASE_CHECKING) {
        check_path(search, work);
    } else if (search->phase == PHASE_MENDING) {
        mend_path(search, work);
    } else if (gwi_nearest_scan(search, work)) {
        search->target = search->scan.best;
        search->phase = PHASE_STARTING;
    }
}

static void carry_on(gw_search *search)
{
    if (search->phase == PHASE_SEARCHING) {
        search->setbacks += search->exhausted && !flood_can_catch_up(&search->floods[FROM_START], search->grid);
        update_floods(search);
    } else if (search->phase == PHASE_COUNTING && !search->disturbed) {
        arrive(search);
    } else if (search->phase == PHASE_CHECKING && !gwi_check_catch_up(search)) {
        search->setbacks++;
        begin_check(search);
    }
    search->disturbed = true;
}

static void notice_changes(gw_search *search)
{
    if (search->restarts < MAX_RESTARTS || !gw_grid_cost(search->grid, search->desc.start)) {
        search->restarts++;
        restart(search);
    } else {
        carry_on(search);
    }
    search->changes = search->grid->changes;
}

static gw_status outcome(const gw_search *search, gw_error *error)
{
    gw_point from = search->desc.start, to = search->desc.goal;
    switch (search->phase) {
    case PHASE_IDLE:
        return GWI_FAIL(error, GW_ERROR_STATE, "the search has no query; call gw_search_begin first");
    case PHASE_FOUND:
        return GW_OK;
    case PHASE_START_BLOCKED:
        return GWI_FAIL(error, GW_ERROR_UNREACHABLE, "the start (%d, %d) is blocked", from.x, from.y);
    case PHASE_NO_PATH:
        return GWI_FAIL(error, GW_ERROR_UNREACHABLE, "the goal (%d, %d) is %s", to.x, to.y,
                        gw_grid_cost(search->grid, to) ? "cut off from the start" : "blocked");
    default:
        return GW_PENDING;
    }
}

static bool is_running(const gw_search *search)
{
    return search->phase > PHASE_IDLE && search->phase < PHASE_FOUND;
}

gw_status gw_search_step_work(gw_search *search, uint32_t work, gw_error *error)
{
    if (is_running(search) && search->changes != search->grid->changes)
        notice_changes(search);
    for (int64_t left = work == GW_FOREVER ? INT64_MAX : GWI_MAX(work, 1); left > 0 && is_running(search);) {
        advance(search, &left);
        left = search->setbacks > MAX_SETBACKS ? INT64_MAX : left;
    }
    return outcome(search, error);
}

gw_status gw_search_step(gw_search *search, uint32_t budget_us, gw_error *error)
{
    if (budget_us == GW_FOREVER)
        return gw_search_step_work(search, GW_FOREVER, error);
    uint64_t deadline = gwi_budget_deadline(budget_us);
    gw_status status;
    do
        status = gw_search_step_work(search, WORK_PER_CLOCK, error);
    while (status == GW_PENDING && !gwi_has_passed(deadline));
    return status;
}

static gw_status check_end(const gw_grid *grid, const char *name, gw_point at, gw_error *error)
{
    if (grid_contains(grid, at))
        return GW_OK;
    return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the %s (%d, %d) is outside the grid of %d by %d", name, at.x, at.y,
                    grid->desc.width, grid->desc.height);
}

gw_status gw_search_begin_sized(size_t desc_size, gw_search *search, const gw_path_desc *desc, gw_error *error)
{
    if (!search)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the search is NULL");
    search->phase = PHASE_IDLE;
    gw_status status = gwi_desc_copy(&search->desc, sizeof search->desc, desc, desc_size, error);
    if (!status)
        status = check_end(search->grid, "start", search->desc.start, error);
    if (!status)
        status = check_end(search->grid, "goal", search->desc.goal, error);
    if (status)
        return status;
    search->changes = search->grid->changes;
    search->restarts = search->cuts = search->setbacks = 0;
    search->fewest_cuts = UINT_MAX;
    restart(search);
    return GW_OK;
}

gw_status gw_search_find_sized(size_t desc_size, gw_search *search, const gw_path_desc *desc, gw_error *error)
{
    gw_status status = gw_search_begin_sized(desc_size, search, desc, error);
    return status ? status : gw_search_step_work(search, GW_FOREVER, error);
}
