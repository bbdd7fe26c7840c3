// A hash map from integers to items of one size, each of which starts with a gwi_slot. Adding or removing moves items.
#ifndef GAMEWIRE_BASE_MAP_H
#define GAMEWIRE_BASE_MAP_H

#include "base/compiler.h"
#include "base/list.h"
#include <gamewire/base.h>

typedef struct gwi_slot {
    uint64_t key;
    bool used;
} gwi_slot;

typedef struct gwi_map {
    const gw_allocator *allocator;
    size_t item_size;
    char *items;
    size_t capacity, count;
    unsigned shift;
    struct gwi_map *parts; // hold the items of a large map, and grow one at a time, so that no call moves them all
} gwi_map;

enum {
    GWI_MAP_PART_BITS = 7
};

static inline gwi_map *gwi_map_part(const gwi_map *map, uint64_t key)
{
    return &map->parts[key * UINT64_C(0xc2b2ae3d27d4eb4f) >> (64 - GWI_MAP_PART_BITS)];
}

static inline gwi_slot *gwi_map_at(const gwi_map *map, size_t index)
{
    return (gwi_slot *)(void *)(map->items + index * map->item_size);
}

static inline size_t gwi_map_home(const gwi_map *map, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> map->shift);
}

static inline void *gwi_map_find(const gwi_map *map, uint64_t key)
{
    if (GWI_UNLIKELY(map->parts))
        map = gwi_map_part(map, key);
    if (!map->count)
        return NULL;
    for (size_t i = gwi_map_home(map, key);; i = (i + 1) & (map->capacity - 1)) {
        gwi_slot *slot = gwi_map_at(map, i);
        if (!slot->used)
            return NULL;
        if (slot->key == key)
            return slot;
    }
}

// The key's item, which is zeroed if it is new. NULL without memory.
void *gwi_map_add(gwi_map *map, uint64_t key);
void gwi_map_remove(gwi_map *map, void *item);
// Leaves an empty map that holds no memory.
void gwi_map_clear(gwi_map *map);

typedef struct gwi_map_cursor {
    size_t part, index;
} gwi_map_cursor;

// Moves a cursor, which starts zeroed, to the first item at or after it. Gives that item, or NULL at the end.
void *gwi_map_seek(const gwi_map *map, gwi_map_cursor *cursor);

#define GWI_MAP_EACH(item, map) for (gwi_map_cursor at = {0}; ((item) = gwi_map_seek(map, &at)); at.index++)

// An item that keeps many things under one key, in order: a ring of links with no head of its own, since items move.
typedef struct gwi_ring {
    gwi_slot slot;
    gwi_link *first;
} gwi_ring;

// False without memory.
bool gwi_ring_add(gwi_map *map, uint64_t key, gwi_link *link);
// Does nothing if the link is in no ring.
void gwi_ring_remove(gwi_map *map, uint64_t key, gwi_link *link);

static inline gwi_link *gwi_ring_first(const gwi_map *map, uint64_t key)
{
    const gwi_ring *ring = gwi_map_find(map, key);
    return ring ? ring->first : NULL;
}

#endif
