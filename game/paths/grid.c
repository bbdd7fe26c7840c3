// Making a grid, and keeping its jumps right as cells change.
#include "game/paths/grid.h"

#include "base/error.h"
#include "base/memory.h"

static unsigned direction_bit(unsigned direction)
{
    return 1u << direction % DIRECTIONS;
}

static unsigned legal_moves(gw_moves moves, unsigned around)
{
    unsigned before = around << 1, after = around >> 1 | around << 7;
    unsigned diagonals = moves == GW_MOVES_EIGHT ? before & after : moves == GW_MOVES_CUT_CORNERS ? before | after : 0;
    return around & (STRAIGHTS | (diagonals & DIAGONALS));
}

// Of the paths that cost the same, only the one that moves diagonally first (with four moves: horizontally first) is
// followed. It turns another way only where a blocked cell kept it from doing so earlier.
static unsigned turns_to_side(gw_moves moves, unsigned last, unsigned side, unsigned around)
{
    unsigned slight = direction_bit(last + side), square = direction_bit(last + 2 * side);
    bool blocked_behind = !(around & direction_bit(last + 3 * side));
    if (moves == GW_MOVES_FOUR)
        return last == EAST || last == WEST || blocked_behind ? square : 0;
    if (last % 2)
        return moves == GW_MOVES_CUT_CORNERS && blocked_behind ? slight | square : slight;
    if (moves == GW_MOVES_CUT_CORNERS)
        return around & square ? 0 : slight;
    return blocked_behind ? slight | square : 0;
}

static void make_rules(gw_grid *grid)
{
    gw_moves moves = grid->desc.moves;
    for (unsigned around = 0; around < 256; around++) {
        grid->legal[around] = (uint8_t)legal_moves(moves, around);
        for (unsigned last = 0; last < DIRECTIONS; last++) {
            unsigned turns = turns_to_side(moves, last, 1, around) | turns_to_side(moves, last, DIRECTIONS - 1, around);
            grid->turns[last][around] = (uint8_t)((direction_bit(last) | turns) & grid->legal[around]);
        }
    }
}

// A blocked cell has no neighbours, so that it has no moves.
static void look_around(gw_grid *grid, gw_point at)
{
    grid_cell *cell = &grid->cells[grid_index(grid, at)];
    unsigned around = 0, different = 0;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++) {
        uint8_t cost = cell[grid->offsets[direction]].cost;
        around |= (unsigned)(cost != 0) << direction;
        different |= (unsigned)(cost != cell->cost) << direction;
    }
    // Rows may touch in memory.
    if (at.x == 0)
        around &= ~(7u << (WEST - 1));
    if (at.x == grid->desc.width - 1)
        around &= 0x1fu << SOUTH;
    cell->around = cell->cost ? (uint8_t)around : 0;
    cell->mixed = cell->around & different;
    cell->live = (uint8_t)((cell->live & STRAIGHTS) | (grid->legal[cell->around] & DIAGONALS));
}

// Derives a cell's jump from that of the next cell, and tells whether it changed.
GWI_INLINE bool measure_jump(const gw_grid *grid, grid_cell *cell, unsigned direction)
{
    unsigned ahead = 1u << direction, distance = 0, live = 0;
    if (cell->around & ahead) {
        const grid_cell *next = cell + grid->offsets[direction];
        bool stops = next->mixed || grid->turns[direction][next->around] & ~ahead;
        distance = stops ? 1 : GWI_MIN(next->jumps[direction / 2] + 1u, MAX_JUMP);
        live = stops || distance == MAX_JUMP ? ahead : next->live & ahead;
    }
    bool changed = distance != cell->jumps[direction / 2] || live != (cell->live & ahead);
    cell->jumps[direction / 2] = (uint8_t)distance;
    cell->live = (uint8_t)((cell->live & ~ahead) | live);
    return changed;
}

// The quick way to do the same for the cells behind one, where neither it nor they have new neighbours.
GWI_INLINE void extend_jump(const gw_grid *grid, grid_cell *cell, unsigned direction)
{
    ptrdiff_t offset = grid->offsets[direction];
    unsigned ahead = 1u << direction, behind = direction_bit(direction + DIRECTIONS / 2);
    unsigned distance = cell->jumps[direction / 2], live = cell->live & ahead;
    while (cell->around & behind) {
        cell -= offset;
        unsigned old = cell->jumps[direction / 2];
        if (++distance >= MAX_JUMP) {
            distance = MAX_JUMP;
            live = ahead;
        }
        if (old == 1 || (old == MAX_JUMP && distance == MAX_JUMP))
            return;
        cell->jumps[direction / 2] = (uint8_t)distance;
        cell->live = (uint8_t)((cell->live & ~ahead) | live);
    }
}

// Mends the jumps that cross the 3 by 3 cells around a change, from the far side backwards.
GWI_INLINE void mend_jumps(gw_grid *grid, gw_point centre, unsigned direction)
{
    for (int32_t lane = -1; lane <= 1; lane++) {
        gw_point middle = point_moved(centre, (direction + 2) % DIRECTIONS, lane);
        for (int32_t along = 1; along >= -2; along--) {
            gw_point at = point_moved(middle, direction, along);
            if (!grid_contains(grid, at))
                continue;
            grid_cell *cell = &grid->cells[grid_index(grid, at)];
            if (measure_jump(grid, cell, direction) && along == -2)
                extend_jump(grid, cell, direction);
        }
    }
}

static void find_cost_range(gw_grid *grid)
{
    grid->cheapest = 1;
    grid->dearest = UINT8_MAX;
    while (grid->dearest > 1 && !grid->cells_by_cost[grid->dearest])
        grid->dearest--;
    while (grid->cheapest < grid->dearest && !grid->cells_by_cost[grid->cheapest])
        grid->cheapest++;
}

static void store_cost(gw_grid *grid, gw_point at, uint8_t cost)
{
    uint64_t *tile = &grid->tiles[grid_tile(grid, at)];
    *tile = cost ? *tile | tile_bit(at) : *tile & ~tile_bit(at);
    grid->cells[grid_index(grid, at)].cost = cost;
    grid->cells_by_cost[cost]++;
}

static void fill(gw_grid *grid, const uint8_t *costs)
{
    int32_t width = grid->desc.width, height = grid->desc.height, end = height << grid->shift;
    for (gw_point at = {0, 0}; at.y < height; at.y++)
        for (at.x = 0; at.x < width; at.x++)
            store_cost(grid, at, costs ? *costs++ : 1);
    for (gw_point at = {0, 0}; at.y < height; at.y++)
        for (at.x = 0; at.x < width; at.x++)
            look_around(grid, at);
    for (int32_t i = 0; i < end; i++) {
        measure_jump(grid, &grid->cells[i], WEST);
        measure_jump(grid, &grid->cells[i], NORTH);
        measure_jump(grid, &grid->cells[end - 1 - i], EAST);
        measure_jump(grid, &grid->cells[end - 1 - i], SOUTH);
    }
    find_cost_range(grid);
}

static unsigned row_shift(int32_t width)
{
    unsigned shift = 0;
    while (INT64_C(1) << shift < width)
        shift++;
    return shift;
}

static gw_status check_desc(const gw_grid_desc *desc, gw_error *error)
{
    int width = desc->width, height = desc->height;
    if (width < 1 || height < 1)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "a grid of %d by %d has no cells; set width and height", width,
                        height);
    if (GWI_MAX(width, height) > GW_GRID_MAX_SIDE || height << row_shift(width) > GW_GRID_MAX_CELLS)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE,
                        "a grid of %d by %d is over the limit of %d a side, or of %d cells with the width rounded up "
                        "to a power of two",
                        width, height, GW_GRID_MAX_SIDE, GW_GRID_MAX_CELLS);
    if ((unsigned)desc->moves > GW_MOVES_CUT_CORNERS)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "moves is %d, which is not a gw_moves", (int)desc->moves);
    return GW_OK;
}

gw_grid *gw_grid_create_sized(size_t desc_size, const gw_grid_desc *desc, gw_error *error)
{
    gw_grid_desc ours;
    if (gwi_desc_copy(&ours, sizeof ours, desc, desc_size, error) || check_desc(&ours, error))
        return NULL;
    unsigned shift = row_shift(ours.width);
    int32_t stride = 1 << shift, cell_count = (ours.height + 2) * stride + 2;
    int32_t tile_stride = (ours.width + 7) / 8 + 1, tile_count = tile_stride * ((ours.height + 7) / 8 + 2);
    size_t bytes = sizeof(gw_grid) + (size_t)tile_count * sizeof(uint64_t) + (size_t)cell_count * sizeof(grid_cell);
    gw_grid *grid = gwi_create(&ours.allocator, bytes, error);
    if (!grid)
        return NULL;
    grid->desc = ours;
    grid->bytes = bytes;
    grid->shift = shift;
    grid->tile_stride = tile_stride;
    grid->tile_count = tile_count;
    grid->tiles = (uint64_t *)(grid + 1);
    grid->cells = (grid_cell *)(grid->tiles + tile_count) + stride + 1;
    for (unsigned direction = 0; direction < DIRECTIONS; direction++)
        grid->offsets[direction] = direction_steps[direction].y * stride + direction_steps[direction].x;
    make_rules(grid);
    fill(grid, ours.costs);
    return grid;
}

void gw_grid_destroy(gw_grid *grid)
{
    if (grid)
        gwi_release(&grid->desc.allocator, grid, grid->bytes);
}

uint8_t gw_grid_cost(const gw_grid *grid, gw_point cell)
{
    return grid_contains(grid, cell) ? grid->cells[grid_index(grid, cell)].cost : 0;
}

gw_status gw_grid_set(gw_grid *grid, gw_point cell, uint8_t cost)
{
    if (!grid_contains(grid, cell))
        return GW_ERROR_ARGUMENT;
    uint8_t old = gw_grid_cost(grid, cell);
    if (cost == old)
        return GW_OK;
    grid->changed[grid->changes++ % CHANGES_KEPT] = grid_index(grid, cell);
    if (!old)
        grid->opened[grid->openings++ % OPENINGS_KEPT] = cell;
    store_cost(grid, cell, cost);
    if ((--grid->cells_by_cost[old] == 0 && old) || (grid->cells_by_cost[cost] == 1 && cost))
        find_cost_range(grid);
    for (gw_point at = {0, cell.y - 1}; at.y <= cell.y + 1; at.y++)
        for (at.x = cell.x - 1; at.x <= cell.x + 1; at.x++)
            if (grid_contains(grid, at))
                look_around(grid, at);
    mend_jumps(grid, cell, EAST);
    mend_jumps(grid, cell, SOUTH);
    mend_jumps(grid, cell, WEST);
    mend_jumps(grid, cell, NORTH);
    return GW_OK;
}
