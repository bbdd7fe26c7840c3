// Floods find what is connected to a cell, 64 cells at a time. No diagonal squeezes between two blocked cells, so four
// directions connect the same cells as eight.
#ifndef GAMEWIRE_GAME_PATHS_FLOOD_H
#define GAMEWIRE_GAME_PATHS_FLOOD_H

#include "game/paths/grid.h"

typedef struct flood_tile {
    uint64_t reached;
    uint64_t generation; // of the flood that last wrote here; too wide to wrap
    int32_t next;        // in the queue, where the last links to itself; 0 outside it
} flood_tile;

typedef struct flood {
    flood_tile *tiles;
    uint64_t generation, visits;
    uint64_t openings;   // how many of the grid's it has seen
    int32_t first, last; // tiles that have yet to spill; 0: none
    int32_t unswept;     // the tiles below this may lie beside openings that it has missed
} flood;

void gwi_flood_reset(flood *water, const gw_grid *grid);
// Does nothing to a blocked cell.
void gwi_flood_add(flood *water, const gw_grid *grid, gw_point at);
// Lets it into the cells beside it that have opened. Cells that were blocked may have split it, which it cannot tell.
void gwi_flood_catch_up(flood *water, const gw_grid *grid);
// Fills the next tile in the queue, and returns that tile. With none there it sweeps a few, and returns 0.
int32_t gwi_flood_spill(flood *water, const gw_grid *grid);

GWI_INLINE uint64_t flood_bits(const flood *water, int32_t tile)
{
    return water->tiles[tile].generation == water->generation ? water->tiles[tile].reached : 0;
}

GWI_INLINE bool flood_covers(const flood *water, const gw_grid *grid, gw_point at)
{
    return grid_contains(grid, at) && flood_bits(water, grid_tile(grid, at)) & tile_bit(at);
}

GWI_INLINE bool flood_can_catch_up(const flood *water, const gw_grid *grid)
{
    return grid->openings - water->openings <= OPENINGS_KEPT;
}

// No path leads out of a sealed flood, or into it.
GWI_INLINE bool flood_is_sealed(const flood *water)
{
    return !water->first && !water->unswept;
}

#endif
