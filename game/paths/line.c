// Lines of sight, and straightening paths with them.
#include "game/paths/grid.h"

#include <stdlib.h>

static bool is_passable(const grid_cell *cell, uint8_t dearest)
{
    return cell->cost && cell->cost <= dearest;
}

// A wall that a line does not touch is nearest to it at a corner, and within half a cell that corner belongs to a cell
// which the line crosses. `at` is such a cell and `end` the line's end, both from its start.
static bool clears_corners(const grid_cell *cell, gw_point at, gw_point end, double radius)
{
    double length_squared = (double)end.x * end.x + (double)end.y * end.y;
    for (unsigned corner = 1; corner < DIRECTIONS && radius > 0; corner += 2) {
        unsigned beside = 1U << (corner - 1) | 1U << corner | 1U << (corner + 1) % DIRECTIONS;
        double x = at.x + direction_steps[corner].x / 2.0, y = at.y + direction_steps[corner].y / 2.0;
        double along = x * end.x + y * end.y, aside = x * end.y - y * end.x;
        if ((cell->around & beside) != beside && along > 0 && along < length_squared &&
            aside * aside < radius * radius * length_squared)
            return false;
    }
    return true;
}

static bool line_is_passable(const gw_grid *grid, gw_point from, gw_point to, float radius, uint8_t dearest)
{
    if (!grid_contains(grid, from) || !grid_contains(grid, to))
        return false;
    gw_point at = {0, 0}, end = {to.x - from.x, to.y - from.y};
    int32_t across = abs(end.x), down = abs(end.y);
    unsigned sideways = end.x > 0 ? EAST : WEST, upright = end.y > 0 ? SOUTH : NORTH;
    const grid_cell *cell = &grid->cells[grid_index(grid, from)];
    // `lead` is positive if the line leaves the cell by its side, and 0 if by its corner.
    for (int32_t lead = across - down; at.x != end.x || at.y != end.y;) {
        if (!is_passable(cell, dearest) || (lead == 0 && !is_passable(cell + grid->offsets[sideways], dearest)) ||
            (cell->around != (STRAIGHTS | DIAGONALS) && !clears_corners(cell, at, end, GWI_MIN(radius, 0.5))))
            return false;
        unsigned direction = lead > 0 ? sideways : upright;
        cell += grid->offsets[direction];
        at = point_moved(at, direction, 1);
        lead += lead > 0 ? -2 * down : 2 * across;
    }
    return is_passable(cell, dearest);
}

bool gw_grid_line_is_clear(const gw_grid *grid, gw_point from, gw_point to, float radius)
{
    return line_is_passable(grid, from, to, radius, UINT8_MAX);
}

static bool can_skip_to(const gw_grid *grid, const gw_point *path, size_t last, float radius)
{
    uint8_t cheapest = UINT8_MAX;
    for (size_t i = 0; i <= last && cheapest > grid->cheapest; i++) {
        uint8_t cost = gw_grid_cost(grid, path[i]);
        cheapest = GWI_MIN(cheapest, cost);
    }
    return line_is_passable(grid, path[0], path[last], radius, cheapest);
}

// Doubles its reach and then bisects: trying every cell would take time by the square of a straight stretch.
static size_t next_waypoint(const gw_grid *grid, const gw_point *path, size_t count, float radius)
{
    size_t good = 1, bad = count;
    while (good + 1 < bad) {
        size_t tried = bad == count ? GWI_MIN(good * 2, count - 1) : good + (bad - good) / 2;
        if (can_skip_to(grid, path, tried, radius))
            good = tried;
        else
            bad = tried;
    }
    return good;
}

size_t gw_grid_straighten(const gw_grid *grid, gw_point *path, size_t count, float radius)
{
    size_t kept = count ? 1 : 0;
    for (size_t at = 0; at + 1 < count;) {
        at += next_waypoint(grid, path + at, count - at, radius);
        path[kept++] = path[at];
    }
    return kept;
}
