// Reading a path, which a search holds as hops from its end back to its start.
#include "game/paths/search.h"

#include "base/error.h"

typedef struct path_hop {
    int32_t from;
    unsigned direction;
    int32_t distance;
} path_hop;

static path_hop hop_into(const gw_search *search, int32_t index)
{
    unsigned direction = search->arrivals[index] % DIRECTIONS;
    int32_t distance = search->arrivals[index] / DIRECTIONS;
    return (path_hop){index - search->grid->offsets[direction] * distance, direction, distance};
}

bool gwi_path_check(gw_search *search)
{
    const gw_grid *grid = search->grid;
    int32_t start = grid_index(grid, search->desc.start), index = grid_index(grid, search->target);
    search->cost = 0;
    while (index != start) {
        path_hop hop = hop_into(search, index);
        while (index != hop.from) {
            search->cost += grid->cells[index].cost * move_length(hop.direction);
            index -= grid->offsets[hop.direction];
            if (!(grid->legal[grid->cells[index].around] >> hop.direction & 1))
                return false;
        }
    }
    return grid->cells[start].cost != 0;
}

size_t gwi_path_count(const gw_search *search)
{
    int32_t start = grid_index(search->grid, search->desc.start);
    size_t count = 1;
    for (path_hop hop = {.from = grid_index(search->grid, search->target)}; hop.from != start;
         count += (size_t)hop.distance)
        hop = hop_into(search, hop.from);
    return count;
}

void gw_search_result_sized(size_t result_size, const gw_search *search, gw_path_result *result)
{
    uint64_t whole = search->cost / STRAIGHT, part = search->cost % STRAIGHT;
    gw_path_result found = {(double)whole + (double)part / (double)STRAIGHT, search->count, search->target,
                            !search->disturbed};
    gwi_desc_copy(result, result_size, search->phase == PHASE_FOUND ? &found : NULL, sizeof found, NULL);
}

size_t gw_search_path(const gw_search *search, gw_point *path, size_t capacity)
{
    if (search->phase != PHASE_FOUND || !capacity)
        return 0;
    const gw_grid *grid = search->grid;
    size_t count = search->count;
    size_t position = count - 1;
    for (int32_t index = grid_index(grid, search->target); position;) {
        path_hop hop = hop_into(search, index);
        for (; index != hop.from; index -= grid->offsets[hop.direction], position--)
            if (position < capacity)
                path[position] = grid_point(grid, index);
    }
    path[0] = search->desc.start;
    return GWI_MIN(count, capacity);
}
