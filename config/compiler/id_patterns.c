// Indexes for ids that follow a pattern, as designers' do, which are quicker and smaller than the perfect hash.
// Evenly spaced ids need only their spacing. Others are cut into pages, within each of which the id and the row number
// rise together, and one multiplication gives each page a slot. Ids in runs need few slots, which stay in the cache.
// Where gaps or the order of the rows break the runs, a page is a single id.
#include "config/compiler/draft.h"

enum {
    SLOTS_PER_ROW = 3, // at most: beyond that, the perfect hash is as fast, since it is smaller
    MAX_SEEDS = 200,   // for each number of slots
};

typedef struct page {
    uint64_t first_id;
    uint32_t base; // the row number minus the id
} page;

typedef struct builder {
    gwi_hash hash;
    uint32_t page_count;
    page *pages;
    uint32_t *slots;
    uint8_t *taken; // by the attempt with this number
} builder;

static uint64_t id_at(const gwi_draft_index *index, uint32_t position)
{
    return index->columns[0]->values[gwi_row_in_order(index, position)];
}

static bool index_by_spacing(gwi_draft_index *index, uint32_t rows)
{
    uint64_t spacing = rows > 1 ? id_at(index, 1) - id_at(index, 0) : 1;
    bool is_even = !index->order && spacing <= GWI_MAX_SPACING;
    for (uint32_t i = 2; i < rows && is_even; i++)
        is_even = id_at(index, i) - id_at(index, i - 1) == spacing;
    if (is_even)
        index->hash = (gwi_hash){.seed = spacing, .slots = (const unsigned char *)"", .first_id = id_at(index, 0)};
    return is_even;
}

// Makes the pages as wide as they can be with one base for each.
static void cut_pages(builder *build, const gwi_draft_index *index, uint32_t rows)
{
    uint64_t mask = UINT64_C(1) << 63;
    page *pages = build->pages;
    for (uint32_t i = 0; i < rows; i++) {
        pages[i] = (page){id_at(index, i), gwi_row_in_order(index, i) - (uint32_t)id_at(index, i)};
        while (i && pages[i].base != pages[i - 1].base && !((pages[i].first_id ^ pages[i - 1].first_id) & mask))
            mask |= mask >> 1;
    }
    build->hash.page_mask = mask;
    for (uint32_t i = 0; i < rows; i++)
        if (i == 0 || (pages[i].first_id & mask) != pages[build->page_count - 1].first_id)
            pages[build->page_count++] = (page){pages[i].first_id & mask, pages[i].base};
}

// Two pages may share a slot if they have the same base.
static bool place_pages(builder *build, uint8_t attempt)
{
    // Neighbours seldom clash, so leaps find a clash sooner. This prime is above any count, and so reaches each page.
    uint32_t leap = 2654435761U % build->page_count;
    for (uint32_t left = build->page_count, at = 0; left; left--) {
        size_t slot = (size_t)(build->pages[at].first_id * build->hash.seed >> build->hash.bucket_shift);
        if (build->taken[slot] == attempt && build->slots[slot] != build->pages[at].base)
            return false;
        build->taken[slot] = attempt;
        build->slots[slot] = build->pages[at].base;
        at += leap - (at + leap < build->page_count ? 0 : build->page_count);
    }
    return true;
}

static bool find_seed(builder *build)
{
    // This one keeps the pages in their order, which always suits ids that have few gaps.
    uint64_t in_order = (UINT64_C(1) << build->hash.bucket_shift) / (~build->hash.page_mask + 1);
    memset(build->taken, 0, build->hash.slot_count);
    for (unsigned attempt = 1; attempt <= MAX_SEEDS; attempt++) {
        build->hash.seed = attempt == 1 && in_order ? in_order : gwi_mix(attempt) | 1;
        if (place_pages(build, (uint8_t)attempt))
            return true;
    }
    return false;
}

static bool index_by_pages(gwi_build *memory, gwi_draft_index *index, uint32_t rows)
{
    size_t most_slots = (size_t)rows * SLOTS_PER_ROW;
    builder build = {{.bucket_shift = 63, .slot_count = 2},
                     .pages = gwi_take(memory, rows, sizeof *build.pages),
                     .slots = gwi_take(memory, most_slots, sizeof *build.slots),
                     .taken = gwi_take(memory, most_slots, 1)};
    if (memory->out_of_memory)
        return false;
    cut_pages(&build, index, rows);
    // What a failed attempt leaves in a free slot does no harm, since a lookup compares the row's id.
    while (build.hash.slot_count <= most_slots && (build.hash.slot_count < build.page_count || !find_seed(&build))) {
        build.hash.slot_count *= 2;
        build.hash.bucket_shift--;
    }
    gwi_drop(memory, build.pages);
    gwi_drop(memory, build.taken);
    if (build.hash.slot_count > most_slots) {
        gwi_drop(memory, build.slots);
        return false;
    }
    index->hash = build.hash;
    index->hash.slots = (const unsigned char *)build.slots;
    return true;
}

bool gwi_index_by_pattern(gwi_build *build, const gwi_draft *table, gwi_draft_index *index)
{
    const gwi_draft_column *column = index->columns[0];
    uint32_t rows = table->row_count;
    if (index->column_count != 1 || !gwi_is_whole(column->spec.type) || column->has_gaps || rows == 0 ||
        gwi_keys_repeat(table, index) || id_at(index, rows - 1) - id_at(index, 0) >= UINT32_MAX)
        return false;
    // A lookup by pages compares four bytes of the row.
    return index_by_spacing(index, rows) ||
           (gwi_type_size(column->spec.type) >= 4 && index_by_pages(build, index, rows));
}
