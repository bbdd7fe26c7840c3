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

bool gwi_path_count(gw_search *search, int64_t *work)
{
    int32_t start = grid_index(search->grid, search->desc.start), index = search->trace.at;
    int64_t left = *work;
    for (; index != start && left > 0; left--) {
        path_hop hop = hop_into(search, index);
        search->count += (size_t)hop.distance;
        // Where such a path crosses itself, the earlier move is written last, which drops the loop.
        for (; search->disturbed && index != hop.from; index -= search->grid->offsets[hop.direction], left--)
            search->nodes[index].previous = (int32_t)hop.direction;
        index = hop.from;
    }
    *work = left;
    search->trace.at = index;
    return index == start;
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
