// The table from addresses to blocks. A window's first place is its own number, so slabs that lie together never
// collide. The inline path looks only there. A table that fills up is replaced by one that is built a step at a time.
#include "pool/internal.h"

#define PLACE_BYTES (sizeof(gwi_pool_window) + sizeof(uintptr_t))

enum {
    PLACES_PER_STEP = 1024,
    SLABS_PER_STEP = 64,
    WINDOWS_PER_SLAB = 3, // at most
    SPARSEST = 32,        // places for each window
    MAX_SPARSE_PLACES = 32768,
};

// An unused place leads to a block with no slots.
static const gwi_pool_block no_block[2];
#define NO_OBJECTS ((uintptr_t)&no_block[1])
#define UNUSED_PLACE ((gwi_pool_window){{NO_OBJECTS, NO_OBJECTS}})

static void enter_window(window_table *table, uintptr_t number, uintptr_t objects)
{
    size_t place = find_window(table, number), first = number & (table->capacity - 1);
    if (table->numbers[place] == NO_WINDOW && table->windows[first].objects[0] == NO_OBJECTS)
        place = first; // even if a window that has gone left its number there
    table->taken += table->numbers[place] == NO_WINDOW;
    table->numbers[place] = number;
    uintptr_t *known = table->windows[place].objects;
    if (known[0] == NO_OBJECTS) {
        table->live++;
        table->displaced += place != first;
        known[0] = objects;
    }
    if (known[0] != objects || known[1] == NO_OBJECTS)
        known[1] = objects;
}

// The place keeps its number, since a search for another window may pass through it.
static void leave_window(window_table *table, uintptr_t number, uintptr_t objects)
{
    size_t place = find_window(table, number);
    gwi_pool_window *window = &table->windows[place];
    if (window->objects[0] != objects && window->objects[1] != objects)
        return;
    window->objects[0] = window->objects[1] = window->objects[window->objects[0] == objects];
    if (window->objects[0] == objects) {
        *window = UNUSED_PLACE;
        table->live--;
        table->displaced -= place != (number & (table->capacity - 1));
    }
}

typedef void window_change(window_table *table, uintptr_t number, uintptr_t objects);

static void change_windows(const gw_pool *pool, window_table *table, size_t slab, window_change *change)
{
    uintptr_t start = (uintptr_t)slot_object(pool, slab << pool->slab_shift);
    uintptr_t last = (start + slab_bytes(pool) - 1) >> pool->window_shift;
    for (uintptr_t number = start >> pool->window_shift; number <= last; number++)
        change(table, number, (uintptr_t)(pool->slabs[slab].block + 1));
}

static void change_both_tables(gw_pool *pool, size_t slab, window_change *change)
{
    change_windows(pool, &pool->table, slab, change);
    if (slab < pool->entered_slabs)
        change_windows(pool, &pool->next_table, slab, change);
}

void gwi_lookup_remove(gw_pool *pool, size_t slab)
{
    change_both_tables(pool, slab, leave_window);
}

// Frees the table in use, and puts the next in its place.
static void switch_tables(gw_pool *pool)
{
    gwi_release(&pool->desc.allocator, pool->table.windows, pool->table.capacity * PLACE_BYTES);
    pool->table = pool->next_table;
    pool->next_table = (window_table){0};
    pool->cleared_places = pool->entered_slabs = 0;
    pool->head.windows = (const char *)pool->table.windows; // the inline path is closed while there is none
    pool->head.window_mask = (pool->table.capacity - 1) * sizeof(gwi_pool_window);
}

static size_t fitting_capacity(const gw_pool *pool)
{
    size_t capacity = 16;
    while (capacity < (pool->table.live + WINDOWS_PER_SLAB) * 4)
        capacity *= 2;
    return capacity;
}

static bool begin_table(gw_pool *pool, size_t capacity)
{
    gwi_pool_window *windows = gwi_allocate(&pool->desc.allocator, capacity * PLACE_BYTES);
    if (windows)
        pool->next_table = (window_table){windows, (uintptr_t *)(windows + capacity), capacity};
    return windows;
}

static void build_step(gw_pool *pool)
{
    window_table *next = &pool->next_table;
    for (int i = 0; i < PLACES_PER_STEP && pool->cleared_places < next->capacity; i++) {
        next->windows[pool->cleared_places] = UNUSED_PLACE;
        next->numbers[pool->cleared_places++] = NO_WINDOW;
    }
    if (pool->cleared_places < next->capacity)
        return;
    for (int entered = 0; entered < SLABS_PER_STEP && pool->entered_slabs < pool->slab_count; pool->entered_slabs++) {
        if (pool->slabs[pool->entered_slabs].block) {
            change_windows(pool, next, pool->entered_slabs, enter_window);
            entered++;
        }
    }
    if (pool->entered_slabs >= pool->slab_count)
        switch_tables(pool);
}

// The next table is begun when this one is a third full, and its steps outrun the slabs that are added meanwhile.
bool gwi_lookup_make_room(gw_pool *pool)
{
    bool crowded = (pool->table.taken + WINDOWS_PER_SLAB) * 3 > pool->table.capacity;
    if (crowded && !pool->next_table.capacity && !begin_table(pool, fitting_capacity(pool)))
        return false;
    if (pool->next_table.capacity)
        build_step(pool);
    return true;
}

// Slabs that a worn heap has scattered do collide, and each of their releases then costs several times as much. So the
// table is made sparser until few do.
static bool begin_sparser_table(gw_pool *pool)
{
    const window_table *table = &pool->table;
    return !pool->next_table.capacity && table->displaced * SPARSEST > table->live &&
           table->capacity < GWI_MIN(table->live * SPARSEST, MAX_SPARSE_PLACES) &&
           begin_table(pool, table->capacity * 2);
}

void gwi_lookup_add(gw_pool *pool, size_t slab)
{
    change_both_tables(pool, slab, enter_window);
    while (begin_sparser_table(pool))
        build_step(pool);
}

static void finish_table(gw_pool *pool)
{
    while (pool->next_table.capacity)
        build_step(pool);
}

void gwi_lookup_shrink(gw_pool *pool)
{
    finish_table(pool);
    if (fitting_capacity(pool) * 4 <= pool->table.capacity && begin_table(pool, fitting_capacity(pool)))
        finish_table(pool);
    while (begin_sparser_table(pool))
        finish_table(pool);
}

void gwi_lookup_drop(gw_pool *pool)
{
    switch_tables(pool);
    switch_tables(pool);
}
