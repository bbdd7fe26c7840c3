/** Cheapest paths on a grid. Searches only read their grid, so any number may run on it at once, each on one thread at
 *  a time. No other call on the grid or its searches may overlap gw_grid_set. Only the create calls allocate. */
#ifndef GAMEWIRE_PATHS_H
#define GAMEWIRE_PATHS_H

#include <gamewire/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_grid gw_grid;
typedef struct gw_search gw_search;

typedef struct gw_point {
    int32_t x, y;
} gw_point;

/** A move costs what the cell that it enters costs, times the square root of 2 if it is diagonal. Costs add up as
 *  64-bit integers, which cannot overflow, with an error under 1 part in 10^17. */
typedef enum gw_moves {
    GW_MOVES_EIGHT,       /**< A diagonal needs both cells beside it open. */
    GW_MOVES_FOUR,        /**< No diagonals */
    GW_MOVES_CUT_CORNERS, /**< A diagonal needs one of the cells beside it open. */
} gw_moves;

#define GW_GRID_MAX_SIDE 32768
/** The limit on the height times the width, with the width rounded up to a power of two. */
#define GW_GRID_MAX_CELLS (8192 * 8192)

typedef struct gw_grid_desc {
    int32_t width, height;  /**< Required */
    const uint8_t *costs;   /**< Row after row; a cost of 0 blocks. It is copied. 0: every cell costs 1 */
    gw_moves moves;         /**< 0: GW_MOVES_EIGHT */
    gw_allocator allocator; /**< Also for the grid's searches. 0: malloc and free */
} gw_grid_desc;

/** gw_grid_create(const gw_grid_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_grid_create(...) gw_grid_create_sized(sizeof(gw_grid_desc), __VA_ARGS__)
GW_API gw_grid *gw_grid_create_sized(size_t desc_size, const gw_grid_desc *desc, gw_error *error);
/** Destroy its searches first. Takes NULL. */
GW_API void gw_grid_destroy(gw_grid *grid);

/** 0 for a cell that is blocked or outside. */
GW_API uint8_t gw_grid_cost(const gw_grid *grid, gw_point cell);
/** Also between the steps of a search. GW_ERROR_ARGUMENT for a cell outside. */
GW_API gw_status gw_grid_set(gw_grid *grid, gw_point cell, uint8_t cost);

/** Whether the line between two cells' centres touches only open cells, corners included, and keeps `radius` from the
 *  blocked ones. That is in cells, and is clamped to 0..0.5. */
GW_API bool gw_grid_line_is_clear(const gw_grid *grid, gw_point from, gw_point to, float radius);
/** Turns a path from gw_search_path, or a part of one, into waypoints, in place, and returns how many there are. A line
 *  replaces cells only if it is clear, and touches no cell that costs more than the cheapest of them. The result may
 *  not be the shortest way at any angle. A single move that cuts a corner stays, though it is no clear line. */
GW_API size_t gw_grid_straighten(const gw_grid *grid, gw_point *path, size_t count, float radius);

/** The working memory for one query at a time, 19 bytes a cell and 64 KiB: keep it and use it again. NULL on
 *  failure. */
GW_API gw_search *gw_search_create(const gw_grid *grid, gw_error *error);
/** Takes NULL. */
GW_API void gw_search_destroy(gw_search *search);
/** Makes it as new, clearing all its memory. What a search has learnt changes how many steps a query takes, so in a
 *  lockstep game every machine does this when one of them joins or loads. */
GW_API void gw_search_reset(gw_search *search);

typedef struct gw_path_desc {
    gw_point start, goal;
    /** If the goal is blocked or cut off, go to the reachable cell that is closest to it in a straight line. Of two,
     *  the one nearer the start wins. */
    bool nearest;
} gw_path_desc;

/** gw_search_find(gw_search *search, const gw_path_desc *desc, gw_error *error) answers a query at once.
 *  GW_ERROR_UNREACHABLE if there is no path or the start is blocked; GW_ERROR_ARGUMENT if an end is outside. */
#define gw_search_find(...) gw_search_find_sized(sizeof(gw_path_desc), __VA_ARGS__)
GW_API gw_status gw_search_find_sized(size_t desc_size, gw_search *search, const gw_path_desc *desc, gw_error *error);

/** gw_search_begin(gw_search *search, const gw_path_desc *desc, gw_error *error) sets up a query to spread over frames,
 *  and drops the one before. GW_ERROR_ARGUMENT if an end is outside. */
#define gw_search_begin(...) gw_search_begin_sized(sizeof(gw_path_desc), __VA_ARGS__)
GW_API gw_status gw_search_begin_sized(size_t desc_size, gw_search *search, const gw_path_desc *desc, gw_error *error);
/** Works for about `budget_us`, which may be GW_FOREVER. Returns GW_PENDING, and in the end what gw_search_find would.
 *  GW_ERROR_STATE if no query was begun. Later steps repeat the answer, so begin again after a change.
 *
 *  The first two steps that find changed cells start the query again. After that it goes on, checks the path that it
 *  finds, and starts again if that has been cut. From the third cut on, it leads the path round what blocks it. So that
 *  every query ends, one whose work the changes undo 64 times in a row finishes in one step. */
GW_API gw_status gw_search_step(gw_search *search, uint32_t budget_us, gw_error *error);
/** The same with a budget that is alike on every machine, for lockstep games. A unit of `work` is about
 *  one visit to a cell. */
GW_API gw_status gw_search_step_work(gw_search *search, uint32_t work, gw_error *error);

typedef struct gw_path_result {
    double cost;  /**< The path's length, if every cell costs 1 */
    size_t count; /**< Its cells, with the start and the end */
    gw_point end; /**< The goal, unless `nearest` chose another cell */
    bool optimal; /**< False only if cells kept changing between steps. The path could still be walked at the last. */
} gw_path_result;

/* These describe the path that was found, until the next query begins. Without one they return zeros. */

GW_API void gw_search_result_sized(size_t result_size, const gw_search *search, gw_path_result *result);
static inline gw_path_result gw_search_result(const gw_search *search)
{
    gw_path_result result;
    gw_search_result_sized(sizeof result, search, &result);
    return result;
}
/** Writes the path's cells from its start, up to `capacity` of them, and returns how many it wrote. */
GW_API size_t gw_search_path(const gw_search *search, gw_point *path, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
