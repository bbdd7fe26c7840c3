#include "base/name_map.h"

#include "base/memory.h"
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t gwi_name_hash(const char *name)
{
    size_t length = strlen(name);
    uint64_t hash = mix(0, length), word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)name[i];
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, name + i, sizeof word);
            hash = mix(mix(hash, word), 0);
        }
        memcpy(&word, name + length - sizeof word, sizeof word);
    }
    return mix(mix(hash, word), 0);
}

void *gwi_name_map_get(const gwi_name_map *map, const char *name)
{
    if (!map->count || !name)
        return NULL;
    uint64_t hash = gwi_name_hash(name);
    for (size_t i = (size_t)hash;; i++) {
        const gwi_name_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry->value;
    }
}

static void place(gwi_name_map *map, gwi_name_entry entry)
{
    size_t i = (size_t)entry.hash;
    while (map->entries[i & (map->capacity - 1)].value)
        i++;
    map->entries[i & (map->capacity - 1)] = entry;
    map->count++;
}

bool gwi_name_map_add(gwi_name_map *map, const gw_allocator *allocator, const char *name, void *value)
{
    if (map->count >= map->capacity / 2) {
        gwi_name_map grown = {.capacity = map->capacity ? map->capacity * 2 : 16};
        grown.entries = gwi_allocate_zeroed(allocator, grown.capacity * sizeof *grown.entries);
        if (!grown.entries)
            return false;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->entries[i].value)
                place(&grown, map->entries[i]);
        gwi_name_map_free(map, allocator);
        *map = grown;
    }
    place(map, (gwi_name_entry){name, value, gwi_name_hash(name)});
    return true;
}

void gwi_name_map_free(gwi_name_map *map, const gw_allocator *allocator)
{
    gwi_release(allocator, map->entries, map->capacity * sizeof *map->entries);
    *map = (gwi_name_map){0};
}

char *gwi_name_copy(const gw_allocator *allocator, const char *name)
{
    size_t size = strlen(name) + 1;
    char *copy = gwi_allocate(allocator, size);
    return copy ? memcpy(copy, name, size) : NULL;
}

void gwi_name_free(const gw_allocator *allocator, const char *name)
{
    if (name)
        gwi_release(allocator, (char *)name, strlen(name) + 1);
}
