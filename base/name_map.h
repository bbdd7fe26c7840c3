// A hash map from names to pointers. It only grows, and it borrows the names.
#ifndef GAMEWIRE_BASE_NAME_MAP_H
#define GAMEWIRE_BASE_NAME_MAP_H

#include <gamewire/base.h>

typedef struct gwi_name_entry {
    const char *name;
    void *value; // NULL in an empty entry
    uint64_t hash;
} gwi_name_entry;

typedef struct gwi_name_map {
    gwi_name_entry *entries;
    size_t count, capacity;
} gwi_name_map;

uint64_t gwi_name_hash(const char *name);
// NULL if there is none. Takes a NULL name.
void *gwi_name_map_get(const gwi_name_map *map, const char *name);
// Adds a name that is not there yet. False if out of memory.
bool gwi_name_map_add(gwi_name_map *map, const gw_allocator *allocator, const char *name, void *value);
void gwi_name_map_free(gwi_name_map *map, const gw_allocator *allocator);

// A copy, or NULL if out of memory.
char *gwi_name_copy(const gw_allocator *allocator, const char *name);
// Takes NULL.
void gwi_name_free(const gw_allocator *allocator, const char *name);

#endif
