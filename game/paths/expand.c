// A*. It jumps across cells that cost what their neighbours do, and moves a cell at a time elsewhere.
#include "game/paths/search.h"

#include <stdlib.h>

enum {
    DIRECT_HOP = 16, // cells in a unit of work
    MAX_RUN = 32,    // hops that one visit may follow
    RUN_BUCKETS = 8, // how far a run may get ahead of the queue
};

// The first move of the shortest way across open ground.
static unsigned heading(const gw_grid *grid, gw_point from, gw_point to)
{
    static const uint8_t by_signs[3][3] = {{5, NORTH, 7}, {WEST, EAST, EAST}, {3, SOUTH, 1}};
    int x = (to.x > from.x) - (to.x < from.x), y = (to.y > from.y) - (to.y < from.y);
    return by_signs[x && grid->desc.moves == GW_MOVES_FOUR ? 1 : y + 1][x + 1];
}

// If every cell on that way is of the cheapest kind, no path can beat it.
gw_status gwi_search_walk_direct(gw_search *search, int64_t *work)
{
    const gw_grid *grid = search->grid;
    for (; *work > 0; --*work) {
        gw_point at = search->walker;
        int32_t across = abs(search->target.x - at.x), down = abs(search->target.y - at.y);
        if (!across && !down)
            return GW_OK;
        unsigned direction = heading(grid, at, search->target);
        int32_t distance = direction % 2 ? GWI_MIN(across, down) : across ? across : down;
        distance = GWI_MIN(distance, DIRECT_HOP);
        int32_t index = grid_index(grid, at), offset = grid->offsets[direction];
        for (int32_t i = 0; i < distance; i++, index += offset)
            if (!(grid_moves_from(grid, index) >> direction & 1) || grid->cells[index + offset].cost != grid->cheapest)
                return GW_ERROR_NOT_FOUND;
        search->arrivals[index] = (uint16_t)((unsigned)distance * DIRECTIONS + direction);
        search->cost += (unsigned)distance * move_length(direction) * grid->cheapest;
        search->walker = point_moved(at, direction, distance);
    }
    return GW_PENDING;
}

GWI_INLINE uint64_t cost_to(const gw_search *search, int32_t index)
{
    return search->nodes[index].label - search->base;
}

GWI_INLINE uint64_t guess_rest(const gw_search *search, gw_point at)
{
    uint32_t across = (uint32_t)abs(at.x - search->target.x), down = (uint32_t)abs(at.y - search->target.y);
    uint32_t diagonals = GWI_MIN(across, down);
    return (across + down - 2 * diagonals) * search->straight_guess + diagonals * search->diagonal_guess;
}

GWI_INLINE void label(gw_search *search, int32_t index, uint64_t cost, unsigned arrival)
{
    search_node *node = &search->nodes[index];
    if (node->label >= search->base)
        queue_remove(search->nodes, index);
    *node = (search_node){search->base + cost, NO_NODE, NO_NODE};
    search->arrivals[index] = (uint16_t)arrival;
    search->highest_cost = GWI_MAX(search->highest_cost, cost);
}

// Cache misses on the rows above and below are most of what a visit costs.
GWI_INLINE void prefetch_visit(const gw_search *search, int32_t index)
{
    int32_t row = search->grid->offsets[SOUTH];
    for (int32_t down = -1; down <= 1; down++) {
        GWI_PREFETCH(search->nodes + index + down * row);
        GWI_PREFETCH(search->grid->cells + index + down * row);
    }
}

GWI_INLINE void enqueue(gw_search *search, int32_t index, uint64_t cost)
{
    prefetch_visit(search, index);
    queue_push(&search->queue, search->nodes, index, cost + guess_rest(search, grid_point(search->grid, index)));
}

void gwi_search_seed(gw_search *search)
{
    const gw_grid *grid = search->grid;
    search->base += search->highest_cost + 1;
    search->highest_cost = 0;
    search->straight_guess = grid->cheapest * STRAIGHT;
    search->diagonal_guess = grid->cheapest * (grid->desc.moves == GW_MOVES_FOUR ? 2 * STRAIGHT : DIAGONAL);

    // Wider buckets would visit more cells twice; narrower ones would send more jumps beyond the ring.
    node_queue *queue = &search->queue;
    uint64_t width = GWI_MAX(search->straight_guess / 2, grid->dearest * STRAIGHT / 256);
    queue_empty(queue, search->nodes);
    for (queue->shift = 20; width >> (queue->shift + 1);)
        queue->shift++;
    queue->current = guess_rest(search, search->desc.start) >> queue->shift;

    int32_t start = grid_index(grid, search->desc.start);
    label(search, start, 0, 0);
    enqueue(search, start, 0);
}

// Which neighbours gain is hard to predict, so they are compared without a branch. `turn` is 2 to skip diagonals.
GWI_INLINE void visit_neighbours(gw_search *search, int32_t index, uint64_t cost, unsigned turn)
{
    const gw_grid *grid = search->grid;
    const grid_cell *cell = &grid->cells[index];
    uint64_t costs[DIRECTIONS];
    unsigned cheaper = 0;
    for (unsigned direction = 0; direction < DIRECTIONS; direction += turn) {
        ptrdiff_t offset =
            direction_steps[direction].y * (ptrdiff_t)grid->offsets[SOUTH] + direction_steps[direction].x;
        costs[direction] = cost + cell[offset].cost * move_length(direction);
        cheaper |= (unsigned)(costs[direction] < (search->nodes + index)[offset].label - search->base) << direction;
    }
    for (cheaper &= grid->legal[cell->around]; cheaper; cheaper &= cheaper - 1) {
        unsigned direction = lowest_bit(cheaper);
        int32_t next = index + grid->offsets[direction];
        label(search, next, costs[direction], DIRECTIONS + direction);
        enqueue(search, next, costs[direction]);
    }
}

// Labels the cell where a hop ends, and returns it; or NO_NODE, if a way there that is as cheap is known.
GWI_INLINE int32_t hop(gw_search *search, int32_t from, uint64_t *cost, unsigned direction, unsigned distance)
{
    int32_t to = from + search->grid->offsets[direction] * (int32_t)distance;
    *cost += move_length(direction) * distance * search->grid->cells[from].cost;
    if (*cost >= cost_to(search, to))
        return NO_NODE;
    label(search, to, *cost, distance * DIRECTIONS + direction);
    return to;
}

GWI_INLINE int32_t jump(gw_search *search, int32_t from, uint64_t *cost, unsigned direction)
{
    unsigned distance = search->grid->cells[from].jumps[direction / 2];
    return hop(search, from, cost, direction, direction % 2 ? 1 : distance);
}

// Jumps know nothing of the target, and would pass over it.
static void hop_to_target(gw_search *search, int32_t from, uint64_t cost)
{
    gw_point at = grid_point(search->grid, from);
    unsigned direction = heading(search->grid, at, search->target);
    unsigned distance = (unsigned)(abs(search->target.x - at.x) + abs(search->target.y - at.y));
    if (distance <= search->grid->cells[from].jumps[direction / 2])
        hop(search, from, &cost, direction, distance);
}

// The move to follow at once, without the queue, if any: a sweep that sends out jumps to its sides, or a corridor.
GWI_INLINE unsigned move_to_follow(const gw_grid *grid, unsigned moves, unsigned last)
{
    unsigned first = moves & ~(moves - 1);
    if (moves == first)
        return first;
    unsigned sweeps = grid->desc.moves == GW_MOVES_FOUR ? 1u << EAST | 1u << WEST : DIAGONALS;
    return moves & sweeps ? moves & sweeps & 1u << last : first;
}

// Takes every jump from a cell, and returns the work done.
GWI_INLINE int visit_jumps(gw_search *search, int32_t index, uint64_t cost)
{
    const gw_grid *grid = search->grid;
    unsigned arrival = search->arrivals[index], last = arrival % DIRECTIONS;
    const grid_cell *cell = &grid->cells[index];
    unsigned moves = cell->live & (arrival ? grid->turns[last][cell->around] : UINT8_MAX);
    uint64_t horizon = (search->queue.current + RUN_BUCKETS) << search->queue.shift;
    for (int hops = 1;; hops++) {
        gw_point at = grid_point(grid, index);
        if (GWI_UNLIKELY(at.x == search->target.x || at.y == search->target.y))
            hop_to_target(search, index, cost);
        unsigned onward = move_to_follow(grid, moves, last);
        for (moves ^= onward; moves; moves &= moves - 1) {
            uint64_t side_cost = cost;
            int32_t side = jump(search, index, &side_cost, lowest_bit(moves));
            if (side != NO_NODE)
                enqueue(search, side, side_cost);
        }
        if (!onward)
            return hops;
        last = lowest_bit(onward);
        if ((index = jump(search, index, &cost, last)) == NO_NODE)
            return hops;
        cell = &grid->cells[index];
        moves = cell->live & grid->turns[last][cell->around];
        bool forks = moves & (moves - 1);
        if (cell->mixed || hops == MAX_RUN ||
            (forks && cost + guess_rest(search, grid_point(grid, index)) >= horizon)) {
            enqueue(search, index, cost);
            return hops;
        }
    }
}

gw_status gwi_search_expand(gw_search *search, int64_t *work)
{
    const gw_grid *grid = search->grid;
    node_queue *queue = &search->queue;
    int32_t target = grid_index(grid, search->target);
    int64_t left = *work;
    gw_status status = GW_PENDING;
    for (; left > 0; left--) {
        int32_t index = queue_pop(queue, search->nodes);
        uint64_t best = cost_to(search, target);
        if (index == NO_NODE || queue->current << queue->shift >= best) {
            search->cost = best;
            status = best < COST_LIMIT ? GW_OK : GW_ERROR_NOT_FOUND;
            break;
        }
        prefetch_visit(search, search->nodes[bucket_head(queue->current)].next);
        uint64_t cost = cost_to(search, index), estimate = cost + guess_rest(search, grid_point(grid, index));
        if (estimate >= best)
            continue;
        if (estimate >> queue->shift > queue->current)
            queue_push(queue, search->nodes, index, estimate);
        else if (!grid->cells[index].mixed)
            left -= visit_jumps(search, index, cost) - 1;
        else if (grid->desc.moves == GW_MOVES_FOUR)
            visit_neighbours(search, index, cost, 2);
        else
            visit_neighbours(search, index, cost, 1);
    }
    *work = left;
    return status;
}
