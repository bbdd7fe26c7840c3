#include "base/map.h"

#include "base/memory.h"
#include <string.h>

enum {
    FIRST_BITS = 3,
    PART_COUNT = 1 << GWI_MAP_PART_BITS,
    MOST_IN_ONE_PIECE = 1024,
};

static gwi_slot *free_slot(const gwi_map *map, uint64_t key)
{
    size_t i = gwi_map_home(map, key);
    while (gwi_map_at(map, i)->used)
        i = (i + 1) & (map->capacity - 1);
    return gwi_map_at(map, i);
}

static bool grow(gwi_map *map)
{
    gwi_map grown = *map;
    grown.capacity = map->capacity ? map->capacity * 2 : 1 << FIRST_BITS;
    grown.shift = map->capacity ? map->shift - 1 : 64 - FIRST_BITS;
    grown.items = gwi_allocate_zeroed(map->allocator, grown.capacity * map->item_size);
    if (!grown.items)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (gwi_map_at(map, i)->used)
            memcpy(free_slot(&grown, gwi_map_at(map, i)->key), gwi_map_at(map, i), map->item_size);
    gwi_map_clear(map);
    *map = grown;
    return true;
}

static gwi_slot *insert(gwi_map *map, uint64_t key)
{
    gwi_map *part = map->parts ? gwi_map_part(map, key) : map;
    if (part->count >= part->capacity / 2 && !grow(part))
        return NULL;
    gwi_slot *slot = free_slot(part, key);
    *slot = (gwi_slot){key, true};
    part->count++;
    map->count += part != map;
    return slot;
}

static bool split(gwi_map *map)
{
    gwi_map empty = {map->allocator, map->item_size}, parted = empty;
    if (!(parted.parts = gwi_allocate(map->allocator, PART_COUNT * sizeof *map)))
        return false;
    for (size_t i = 0; i < PART_COUNT; i++)
        parted.parts[i] = empty;
    const gwi_slot *item;
    GWI_MAP_EACH (item, map) {
        gwi_slot *moved = insert(&parted, item->key);
        if (!moved) {
            gwi_map_clear(&parted);
            return false;
        }
        memcpy(moved, item, map->item_size);
    }
    gwi_map_clear(map);
    *map = parted;
    return true;
}

void *gwi_map_add(gwi_map *map, uint64_t key)
{
    gwi_slot *slot = gwi_map_find(map, key);
    if (slot || (!map->parts && map->count == MOST_IN_ONE_PIECE && !split(map)))
        return slot;
    return insert(map, key);
}

void gwi_map_remove(gwi_map *map, void *item)
{
    if (map->parts) {
        map->count--;
        map = gwi_map_part(map, ((gwi_slot *)item)->key);
    }
    size_t mask = map->capacity - 1, gap = (size_t)((char *)item - map->items) / map->item_size;
    // Later items of the run move back into the gap, unless that would put them before their home.
    for (size_t i = (gap + 1) & mask; gwi_map_at(map, i)->used; i = (i + 1) & mask) {
        if (((i - gwi_map_home(map, gwi_map_at(map, i)->key)) & mask) >= ((i - gap) & mask)) {
            memcpy(gwi_map_at(map, gap), gwi_map_at(map, i), map->item_size);
            gap = i;
        }
    }
    memset(gwi_map_at(map, gap), 0, map->item_size);
    map->count--;
}

void gwi_map_clear(gwi_map *map)
{
    for (size_t i = 0; map->parts && i < PART_COUNT; i++)
        gwi_release(map->allocator, map->parts[i].items, map->parts[i].capacity * map->item_size);
    gwi_release(map->allocator, map->parts, PART_COUNT * sizeof *map);
    gwi_release(map->allocator, map->items, map->capacity * map->item_size);
    *map = (gwi_map){.allocator = map->allocator, .item_size = map->item_size};
}

void *gwi_map_seek(const gwi_map *map, gwi_map_cursor *cursor)
{
    for (; cursor->part < (map->parts ? PART_COUNT : 1); cursor->part++, cursor->index = 0)
        for (const gwi_map *part = map->parts ? &map->parts[cursor->part] : map; cursor->index < part->capacity;
             cursor->index++)
            if (gwi_map_at(part, cursor->index)->used)
                return gwi_map_at(part, cursor->index);
    return NULL;
}

bool gwi_ring_add(gwi_map *map, uint64_t key, gwi_link *link)
{
    gwi_ring *ring = gwi_map_add(map, key);
    if (ring && ring->first)
        gwi_list_append(ring->first, link);
    else if (ring)
        gwi_list_init(ring->first = link);
    return ring;
}

void gwi_ring_remove(gwi_map *map, uint64_t key, gwi_link *link)
{
    gwi_ring *ring = link->next ? gwi_map_find(map, key) : NULL;
    if (ring && link->next == link)
        gwi_map_remove(map, ring);
    else if (ring && ring->first == link)
        ring->first = link->next;
    gwi_list_remove(link);
}
