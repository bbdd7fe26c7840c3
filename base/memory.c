#include "base/memory.h"

#include "base/error.h"
#include <stdlib.h>
#include <string.h>

void *gwi_allocate(const gw_allocator *allocator, size_t size)
{
    return allocator->allocate ? allocator->allocate(size, allocator->user) : malloc(size);
}

void *gwi_allocate_zeroed(const gw_allocator *allocator, size_t size)
{
    void *memory = gwi_allocate(allocator, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *gwi_create(const gw_allocator *allocator, size_t size, gw_error *error)
{
    void *memory = gwi_allocate_zeroed(allocator, size);
    if (!memory)
        (void)GWI_FAIL_MEMORY(error);
    return memory;
}

void gwi_release(const gw_allocator *allocator, void *memory, size_t size)
{
    if (!allocator->allocate)
        free(memory);
    else if (memory && allocator->release)
        allocator->release(memory, size, allocator->user);
}

void *gwi_grow(const gw_allocator *allocator, void *items, size_t item_size, size_t *capacity, size_t needed)
{
    if (items && needed <= *capacity)
        return items;
    size_t count = GWI_MAX(GWI_MAX(needed, 8), *capacity * 2);
    void *grown = count > SIZE_MAX / 2 / item_size ? NULL : gwi_allocate(allocator, count * item_size);
    if (!grown)
        return NULL;
    if (items)
        memcpy(grown, items, *capacity * item_size);
    gwi_release(allocator, items, *capacity * item_size);
    *capacity = count;
    return grown;
}
