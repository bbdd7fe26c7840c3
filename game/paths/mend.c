// Checks a path that was found while cells changed, and leads it round those that now block it.
// A* has finished with the nodes. Here `previous` is the move into a cell, plus DIRECTIONS times the cost that was
// counted for it, and `next` is its distance from the path's end, or its link in the detour's queue.
#include "game/paths/search.h"

enum {
    CHECKED_PER_WORK = 4
};

static unsigned move_into(const gw_search *search, int32_t index)
{
    return (unsigned)search->nodes[index].previous % DIRECTIONS;
}

static int32_t cell_before(const gw_search *search, int32_t index)
{
    return index - search->grid->offsets[move_into(search, index)];
}

void gwi_check_begin(gw_search *search)
{
    search->highest_cost += 2; // makes two labels that no cell has: the mark, and above it the detour's
    search->trace = (path_trace){grid_index(search->grid, search->target), search->base + search->highest_cost - 1};
    search->cost = 0;
    search->count = 1;
}

static void check_move(gw_search *search, int32_t index)
{
    path_trace *trace = &search->trace;
    search_node *node = &search->nodes[index];
    unsigned direction = move_into(search, index), cost = search->grid->cells[index].cost;
    search->cost += ((uint64_t)cost - (unsigned)node->previous / DIRECTIONS) * move_length(direction);
    node->previous = (int32_t)(cost * DIRECTIONS + direction);
    if (grid_moves_from(search->grid, cell_before(search, index)) >> direction & 1)
        return;
    if (!trace->cuts++ || node->next > trace->cut_position) {
        trace->cut = index;
        trace->cut_position = node->next;
    }
}

gw_status gwi_check_path(gw_search *search, int64_t *work)
{
    path_trace *trace = &search->trace;
    for (int32_t start = grid_index(search->grid, search->desc.start); trace->at != start;) {
        if (*work <= 0)
            return GW_PENDING;
        unsigned direction = move_into(search, trace->at);
        search->nodes[trace->at] = (search_node){trace->mark, (int32_t)search->count, (int32_t)direction};
        search->arrivals[trace->at] = (uint16_t)(DIRECTIONS + direction);
        check_move(search, trace->at);
        trace->at = cell_before(search, trace->at);
        *work -= ++search->count % CHECKED_PER_WORK == 0;
    }
    return trace->cuts ? GW_ERROR_NOT_FOUND : GW_OK;
}

bool gwi_check_catch_up(gw_search *search)
{
    const gw_grid *grid = search->grid;
    if (grid->changes - search->changes > CHANGES_KEPT)
        return false;
    // A cell also bears on the diagonal moves past its corners, which end beside it.
    const int32_t offsets[] = {0, 1, -1, grid->offsets[SOUTH], grid->offsets[NORTH]};
    for (uint64_t change = search->changes; change < grid->changes; change++)
        for (size_t i = 0; i < GWI_COUNT(offsets); i++) {
            int32_t index = grid->changed[change % CHANGES_KEPT] + offsets[i];
            if (search->nodes[index].label == search->trace.mark)
                check_move(search, index);
        }
    return true;
}

void gwi_detour_begin(gw_search *search)
{
    path_trace *trace = &search->trace;
    trace->at = trace->last = cell_before(search, trace->cut);
    search->nodes[trace->at].label = trace->mark + 1;
    search->nodes[trace->at].next = NO_NODE;
}

// Breadth first, to any cell of the path beyond the cut. Those before the cut keep their moves, so no loop can form.
gw_status gwi_detour_find(gw_search *search, int64_t *work)
{
    path_trace *trace = &search->trace;
    for (; trace->at != NO_NODE && *work > 0; trace->at = search->nodes[trace->at].next, --*work)
        for (unsigned moves = grid_moves_from(search->grid, trace->at); moves; moves &= moves - 1) {
            int32_t index = trace->at + search->grid->offsets[lowest_bit(moves)];
            search_node *node = &search->nodes[index];
            if (node->label > trace->mark)
                continue;
            bool is_on_path = node->label == trace->mark, rejoins = is_on_path && node->next <= trace->cut_position;
            if (rejoins || !is_on_path)
                node->previous = (int32_t)lowest_bit(moves);
            if (rejoins)
                return GW_OK;
            *node = (search_node){trace->mark + 1, NO_NODE, node->previous};
            trace->last = search->nodes[trace->last].next = index;
        }
    return trace->at == NO_NODE ? GW_ERROR_NOT_FOUND : GW_PENDING;
}
