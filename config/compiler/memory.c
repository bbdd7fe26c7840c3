#include "base/memory.h"
#include "config/compiler/build.h"
#include "config/compiler/platform.h"

typedef struct gwi_allocation {
    _Alignas(2 * sizeof(void *)) struct gwi_allocation *next;
    struct gwi_allocation **link; // what points here
    size_t size;
} allocation;

static void *allocate(gwi_build *build, size_t count, size_t item_size)
{
    size_t size = sizeof(allocation) + count * item_size;
    allocation *block = count > SIZE_MAX / 2 / item_size ? NULL : gwi_allocate_pages(&build->desc.allocator, size);
    if (!block) {
        build->out_of_memory = true;
        return NULL;
    }
    *block = (allocation){build->allocations, &build->allocations, size};
    if (block->next)
        block->next->link = &block->next;
    build->allocations = block;
    return block + 1;
}

void *gwi_take(gwi_build *build, size_t count, size_t item_size)
{
    void *memory = allocate(build, count, item_size);
    return memory ? memset(memory, 0, count * item_size) : NULL;
}

void gwi_drop(gwi_build *build, void *memory)
{
    if (!memory)
        return;
    allocation *block = (allocation *)memory - 1;
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    gwi_release(&build->desc.allocator, block, block->size);
}

void gwi_drop_all(gwi_build *build)
{
    while (build->allocations)
        gwi_drop(build, build->allocations + 1);
}

const char *gwi_keep(gwi_build *build, gw_text text)
{
    char *copy = gwi_take(build, text.size + 1, 1);
    return copy && text.size ? memcpy(copy, text.data, text.size) : "";
}

const char *gwi_join(gwi_build *build, const char *first, const char *between, const char *second)
{
    gwi_chars joined = {0};
    size_t sizes[] = {strlen(first), strlen(between), strlen(second) + 1};
    bool made = GWI_ROOM(build, &joined, sizes[0] + sizes[1] + sizes[2]) &&
                gwi_append(build, &joined, first, sizes[0]) && gwi_append(build, &joined, between, sizes[1]) &&
                gwi_append(build, &joined, second, sizes[2]);
    return made ? joined.items : "";
}

bool gwi_enlarge(gwi_build *build, void *array, size_t item_size, size_t more)
{
    gwi_chars old; // every array has this layout
    memcpy(&old, array, sizeof old);
    size_t capacity = GWI_MAX(old.count + more, old.capacity * 2);
    gwi_chars grown = {allocate(build, capacity, item_size), old.count, capacity};
    if (!grown.items)
        return false;
    if (old.items)
        memcpy(grown.items, old.items, old.count * item_size);
    gwi_drop(build, old.items);
    memcpy(array, &grown, sizeof grown);
    return true;
}

typedef struct gwi_string_slot {
    uint32_t hash, offset; // offset 0 marks a free slot
} string_slot;

static bool double_slots(gwi_build *build, gwi_strings *strings)
{
    size_t count = GWI_MAX(64, strings->slot_count * 2);
    string_slot *slots = gwi_take(build, count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < strings->slot_count; i++) {
        string_slot slot = strings->slots[i];
        size_t at = slot.hash & (count - 1);
        while (slot.offset && slots[at].offset)
            at = (at + 1) & (count - 1);
        if (slot.offset)
            slots[at] = slot;
    }
    gwi_drop(build, strings->slots);
    strings->slots = slots;
    strings->slot_count = count;
    return true;
}

void gwi_expect_string(const gwi_strings *strings, gw_text text)
{
    if (strings->slot_count > 1 << 15)
        GWI_PREFETCH(&strings->slots[gwi_hash_bytes(0, text.data, text.size) & (strings->slot_count - 1)]);
}

uint32_t gwi_intern(gwi_build *build, gwi_strings *strings, gw_text text)
{
    gwi_chars *all = &strings->text;
    // Past the limit the file is refused as it is written, so the offsets no longer matter.
    if ((all->count == 0 && !GWI_PUSH(build, all, '\0')) || text.size == 0 || all->count > GWI_MAX_FILE_BYTES ||
        (strings->count * 2 >= strings->slot_count && !double_slots(build, strings)))
        return 0;
    uint32_t hash = (uint32_t)gwi_hash_bytes(0, text.data, text.size);
    size_t mask = strings->slot_count - 1, at = hash & mask;
    for (; strings->slots[at].offset; at = (at + 1) & mask) {
        const char *known = all->items + strings->slots[at].offset;
        if (strings->slots[at].hash == hash && strncmp(known, text.data, text.size) == 0 && !known[text.size])
            return strings->slots[at].offset;
    }
    uint32_t offset = (uint32_t)all->count;
    if (!GWI_ROOM(build, all, text.size + 1))
        return 0;
    memcpy(all->items + offset, text.data, text.size);
    all->items[offset + text.size] = '\0';
    all->count += text.size + 1;
    strings->slots[at] = (string_slot){hash, offset};
    strings->count++;
    return offset;
}
