// The grid as searches see it: cells that know their jumps, and tiles of 8 by 8 bits for floods.
#ifndef GAMEWIRE_GAME_PATHS_GRID_H
#define GAMEWIRE_GAME_PATHS_GRID_H

#include "base/compiler.h"
#include <gamewire/paths.h>

// Directions go round in eighths, so the odd ones are diagonal. A set of them is a byte.
enum {
    EAST = 0,
    SOUTH = 2,
    WEST = 4,
    NORTH = 6,
    DIRECTIONS = 8,
    STRAIGHTS = 0x55,
    DIAGONALS = 0xaa
};
static const gw_point direction_steps[DIRECTIONS] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                                     {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

enum {
    MAX_JUMP = 63, // bounds how far the change of a cell reaches
    OPENINGS_KEPT = 1024,
    CHANGES_KEPT = 1024,
};

typedef struct grid_cell {
    uint8_t cost;
    uint8_t around;   // the directions of its open neighbours
    bool mixed;       // one of them has another cost, so no move from here can be ruled out
    uint8_t live;     // the legal moves, less the jumps that end at a wall with no turn on the way
    uint8_t jumps[4]; // for each straight direction, the distance to the next turn or wall
} grid_cell;

struct gw_grid {
    gw_grid_desc desc;
    size_t bytes;
    grid_cell *cells; // a margin of a row and a cell at each end lets any neighbour be read
    unsigned shift;   // a cell's index is (y << shift) + x
    int32_t offsets[DIRECTIONS];
    uint8_t legal[256];             // by `around`
    uint8_t turns[DIRECTIONS][256]; // by the last move and `around`: the moves that a cheapest path may need next

    uint64_t *tiles; // open cells; empty tiles surround them
    int32_t tile_stride, tile_count;

    uint32_t cells_by_cost[256];
    uint8_t cheapest, dearest;

    uint64_t changes, openings;
    gw_point opened[OPENINGS_KEPT]; // a ring of the latest openings
    int32_t changed[CHANGES_KEPT];  // and of the latest changes, by index
};

// A bit for each direction.
GWI_INLINE unsigned grid_moves_from(const gw_grid *grid, int32_t index)
{
    return grid->legal[grid->cells[index].around];
}

GWI_INLINE bool grid_contains(const gw_grid *grid, gw_point at)
{
    return (uint32_t)at.x < (uint32_t)grid->desc.width && (uint32_t)at.y < (uint32_t)grid->desc.height;
}

GWI_INLINE int32_t grid_index(const gw_grid *grid, gw_point at)
{
    return (at.y << grid->shift) + at.x;
}

GWI_INLINE gw_point grid_point(const gw_grid *grid, int32_t index)
{
    return (gw_point){index & (grid->offsets[SOUTH] - 1), index >> grid->shift};
}

GWI_INLINE int32_t grid_tile(const gw_grid *grid, gw_point at)
{
    return ((at.y >> 3) + 1) * grid->tile_stride + (at.x >> 3);
}

GWI_INLINE uint64_t tile_bit(gw_point at)
{
    return UINT64_C(1) << ((at.y & 7) * 8 + (at.x & 7));
}

GWI_INLINE gw_point point_moved(gw_point from, unsigned direction, int32_t distance)
{
    return (gw_point){from.x + direction_steps[direction].x * distance,
                      from.y + direction_steps[direction].y * distance};
}

// `bits` is not 0.
GWI_INLINE unsigned lowest_bit(uint64_t bits)
{
#if defined(__GNUC__)
    return (unsigned)__builtin_ctzll(bits);
#else
    // Counts the bits below it, in parallel.
    bits = ~bits & (bits - 1);
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return (unsigned)(((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >> 56);
#endif
}

#endif
