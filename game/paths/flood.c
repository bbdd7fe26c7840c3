#include "game/paths/flood.h"

#define WEST_EDGE UINT64_C(0x0101010101010101)
#define EAST_EDGE (WEST_EDGE << 7)

enum {
    SWEPT_PER_SPILL = 8
};

void gwi_flood_reset(flood *water, const gw_grid *grid)
{
    *water = (flood){.tiles = water->tiles, .generation = water->generation + 1, .openings = grid->openings};
}

GWI_INLINE void pour(flood *water, const gw_grid *grid, int32_t index, uint64_t bits)
{
    bits &= grid->tiles[index] & ~flood_bits(water, index);
    if (!bits)
        return;
    flood_tile *tile = &water->tiles[index];
    if (tile->generation != water->generation)
        *tile = (flood_tile){.generation = water->generation};
    tile->reached |= bits;
    if (tile->next)
        return;
    if (water->first)
        water->tiles[water->last].next = index;
    else
        water->first = index;
    water->last = tile->next = index;
}

void gwi_flood_add(flood *water, const gw_grid *grid, gw_point at)
{
    pour(water, grid, grid_tile(grid, at), tile_bit(at));
}

GWI_INLINE uint64_t widened(uint64_t bits)
{
    return bits | (bits << 1 & ~WEST_EDGE) | (bits >> 1 & ~EAST_EDGE) | bits << 8 | bits >> 8;
}

GWI_INLINE void overflow(flood *water, const gw_grid *grid, int32_t index, uint64_t bits)
{
    pour(water, grid, index + 1, (bits & EAST_EDGE) >> 7);
    pour(water, grid, index - 1, (bits & WEST_EDGE) << 7);
    pour(water, grid, index + grid->tile_stride, bits >> 56);
    pour(water, grid, index - grid->tile_stride, bits << 56);
}

void gwi_flood_catch_up(flood *water, const gw_grid *grid)
{
    // More cells have opened than the grid remembers, so the whole shore is tried.
    if (!flood_can_catch_up(water, grid)) {
        water->openings = grid->openings;
        water->unswept = grid->tile_count;
    }
    for (; water->openings < grid->openings; water->openings++) {
        gw_point at = grid->opened[water->openings % OPENINGS_KEPT];
        for (unsigned direction = 0; direction < DIRECTIONS; direction += 2)
            if (flood_covers(water, grid, point_moved(at, direction, 1)))
                gwi_flood_add(water, grid, at);
    }
}

static uint64_t fill_tile(uint64_t bits, uint64_t open)
{
    if (open == UINT64_MAX)
        return open;
    for (uint64_t before = 0; bits != before;) {
        before = bits;
        bits |= (bits << 1 & (open & ~WEST_EDGE)) | (bits >> 1 & (open & ~EAST_EDGE));
        bits |= (bits << 8 | bits >> 8) & open;
    }
    return bits;
}

static void sweep(flood *water, const gw_grid *grid)
{
    for (int i = 0; i < SWEPT_PER_SPILL && water->unswept; i++) {
        int32_t index = --water->unswept;
        uint64_t bits = flood_bits(water, index);
        if (!bits)
            continue;
        pour(water, grid, index, widened(bits));
        overflow(water, grid, index, bits);
    }
}

int32_t gwi_flood_spill(flood *water, const gw_grid *grid)
{
    int32_t index = water->first;
    if (!index) {
        sweep(water, grid);
        return 0;
    }
    flood_tile *tile = &water->tiles[index];
    water->first = tile->next == index ? 0 : tile->next;
    water->visits++;
    tile->next = 0;
    tile->reached = fill_tile(tile->reached, grid->tiles[index]);
    overflow(water, grid, index, tile->reached);
    return index;
}
