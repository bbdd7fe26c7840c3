#ifndef GAMEWIRE_GAME_PATHS_SEARCH_H
#define GAMEWIRE_GAME_PATHS_SEARCH_H

#include "game/paths/flood.h"
#include "game/paths/queue.h"

// Costs are whole numbers of these. Their ratio is a convergent of the square root of 2, so two paths compare as their
// true costs do unless their diagonals' costs differ by STRAIGHT or more; the error is then under 1 part in 10^17.
#define STRAIGHT UINT64_C(543339720)
#define DIAGONAL UINT64_C(768398401)
// More than any estimate: a path through every cell, and from there across the grid.
#define COST_LIMIT ((GW_GRID_MAX_CELLS + UINT64_C(4) * GW_GRID_MAX_SIDE) * UINT8_MAX * DIAGONAL)
_Static_assert(COST_LIMIT / DIAGONAL / UINT8_MAX > GW_GRID_MAX_CELLS, "the dearest path fits 64 bits");

typedef enum search_phase {
    PHASE_IDLE,
    PHASE_STARTING,
    PHASE_DIRECT,    // trying the way that ignores obstacles
    PHASE_SEARCHING, // A*, in turns with floods from both ends that may prove it hopeless
    PHASE_SURVEYING, // flooding all that the start can reach
    PHASE_CHOOSING,  // the nearest cell
    PHASE_COUNTING,  // the path's cells
    PHASE_CHECKING,  // a path that was found while cells changed
    PHASE_MENDING,   // a cut in that path
    PHASE_FOUND,
    PHASE_NO_PATH,
    PHASE_START_BLOCKED,
} search_phase;

enum {
    FROM_START,
    FROM_TARGET,
    REMEMBERED,
    FLOODS
};

// Looks for the cell closest to the goal, in squares of tiles that double in size.
typedef struct nearest_scan {
    int32_t radius;
    gw_point low, high, tile;
    uint64_t best_rank;
    gw_point best;
} nearest_scan;

// A walk along the path from its end, and then a detour round the cut that is nearest to its start.
typedef struct path_trace {
    int32_t at;
    uint64_t mark; // the label of the cells that have been checked
    unsigned cuts;
    int32_t cut, cut_position; // the cell that cannot be entered, and how far it is from the end
    int32_t last;              // of the detour's queue, which starts at `at`
} path_trace;

struct gw_search {
    const gw_grid *grid;
    size_t bytes;
    search_node *nodes;
    uint16_t *arrivals; // for each cell, the hop that led there: distance * DIRECTIONS + direction

    gw_path_desc desc;
    search_phase phase;
    gw_point target; // the goal, or the cell that stands in for it
    uint64_t cost;
    size_t count; // of the path's cells

    uint64_t changes;        // the grid's count at the last step
    unsigned restarts, cuts; // for changed cells; for paths that they had cut
    unsigned fewest_cuts;    // that a check has found
    unsigned setbacks;       // times since then that changes undid its work
    bool disturbed;          // cells changed, and it went on

    // Each query's labels lie above all earlier ones, which less `base` wrap to more than any cost. So none is cleared.
    uint64_t base, highest_cost;
    int32_t nodes_cleared; // when `base` at last runs out
    node_queue queue;
    uint64_t straight_guess, diagonal_guess; // the least that a move towards the target can cost
    gw_point walker;                         // in PHASE_DIRECT
    bool exhausted;

    flood floods[FLOODS];
    bool floods_met;
    int64_t turn; // the work that A* may still do; below 0, the work that the floods have done since
    int64_t flood_turn, first_flood_turn;

    nearest_scan scan;
    bool guessed_nearest;
    path_trace trace;
};

GWI_INLINE uint64_t move_length(unsigned direction)
{
    return direction % 2 ? DIAGONAL : STRAIGHT;
}

// Each of these does a bounded piece of work for each unit that it takes from `work`, and goes on while any is left.

// expand.c. Both return GW_OK with `cost` set, GW_PENDING or GW_ERROR_NOT_FOUND.
gw_status gwi_search_walk_direct(gw_search *search, int64_t *work);
void gwi_search_seed(gw_search *search);
gw_status gwi_search_expand(gw_search *search, int64_t *work);

// nearest.c
void gwi_nearest_begin(gw_search *search);
// True once `scan.best` is the answer.
bool gwi_nearest_scan(gw_search *search, int64_t *work);

// path.c. True once `count` is known. If the search is disturbed, it leaves in each cell's `previous` the move into it.
bool gwi_path_count(gw_search *search, int64_t *work);

// mend.c
void gwi_check_begin(gw_search *search);
// GW_OK with `cost` and `count` set, GW_PENDING, or GW_ERROR_NOT_FOUND if the path has been cut.
gw_status gwi_check_path(gw_search *search, int64_t *work);
// Looks again at the cells that have changed since the last step. False if there are too many.
bool gwi_check_catch_up(gw_search *search);
void gwi_detour_begin(gw_search *search);
// GW_OK once the path goes round its first cut, GW_PENDING or GW_ERROR_NOT_FOUND.
gw_status gwi_detour_find(gw_search *search, int64_t *work);

#endif
