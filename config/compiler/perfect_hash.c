// Gives each key of an index a slot of its own, so that a lookup never probes. Keys fall into buckets of one or two
// on average. From the fullest bucket down, each tries pilots until one sends all its keys to free slots.
#include "config/compiler/draft.h"

enum {
    MAX_BUCKET = 24,
    MAX_SEEDS = 64,
};

typedef struct member {
    uint64_t spread;
    uint32_t number; // of its group, or of its row if no key repeats
} member;

typedef struct builder {
    const gwi_draft *table;
    const gwi_draft_index *index;
    gwi_hash hash;
    uint32_t key_count, bucket_count;
    uint64_t *spreads;  // by key
    member *members;    // by bucket
    uint32_t *ends;     // of each bucket in `members`, after a leading 0
    uint32_t *sequence; // buckets, fullest first
    uint64_t *taken;    // a bit for each slot
    uint16_t *pilots;
    uint32_t *slots;
} builder;

static uint32_t first_row(const builder *build, uint32_t key)
{
    const gwi_draft_index *index = build->index;
    return gwi_keys_repeat(build->table, index) ? gwi_row_in_order(index, index->groups.items[key]) : key;
}

static uint64_t spread_of(const builder *build, uint32_t row)
{
    gw_value key[GW_MAX_INDEX_COLUMNS];
    for (size_t i = 0; i < build->index->column_count; i++) {
        const gwi_draft_column *column = build->index->columns[i];
        key[i] = column->states[row] == GWI_FILLED ? gwi_value_of(column, column->values[row]) : (gw_value){0};
        if (column->states[row] == GWI_FAULTY) // the build fails, but references to the other rows are still checked
            return gwi_mix(row + build->hash.seed);
    }
    return gwi_hash_key(build->hash.seed, key, build->index->column_count) * build->hash.seed;
}

static bool fill_buckets(builder *build)
{
    uint32_t *ends = build->ends, shift = build->hash.bucket_shift, by_size[MAX_BUCKET + 2] = {0};
    memset(ends, 0, ((size_t)build->bucket_count + 2) * sizeof *ends);
    for (uint32_t key = 0; key < build->key_count; key++)
        build->spreads[key] = spread_of(build, first_row(build, key));
    for (uint32_t key = 0; key < build->key_count; key++) // apart, so that the cache misses overlap
        if (++ends[(build->spreads[key] >> shift) + 2] > MAX_BUCKET)
            return false;
    for (uint32_t bucket = 0; bucket < build->bucket_count; bucket++) {
        by_size[MAX_BUCKET - ends[bucket + 2] + 1]++;
        ends[bucket + 2] += ends[bucket + 1];
    }
    for (uint32_t key = 0; key < build->key_count; key++)
        build->members[ends[(build->spreads[key] >> shift) + 1]++] = (member){build->spreads[key], key};
    for (int i = 1; i <= MAX_BUCKET; i++)
        by_size[i] += by_size[i - 1];
    for (uint32_t bucket = 0; bucket < build->bucket_count; bucket++)
        build->sequence[by_size[MAX_BUCKET - (ends[bucket + 1] - ends[bucket])]++] = bucket;
    return true;
}

static bool try_pilot(builder *build, const member *keys, uint32_t count, uint32_t pilot)
{
    size_t slots[MAX_BUCKET];
    uint64_t clash = 0;
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = gwi_hash_slot(keys[i].spread, pilot, build->hash.slot_count);
        clash |= build->taken[slots[i] / 64] >> slots[i] % 64 & 1;
        for (uint32_t before = 0; before < i; before++)
            clash |= slots[before] == slots[i];
    }

    for (uint32_t i = 0; i < count && !clash; i++) {
        build->taken[slots[i] / 64] |= UINT64_C(1) << slots[i] % 64;
        build->slots[slots[i]] = keys[i].number;
    }
    return !clash;
}

static bool place_buckets(builder *build)
{
    // A free slot names row 0, whose key then fails the comparison that every lookup makes anyway.
    memset(build->slots, 0, build->hash.slot_count * sizeof *build->slots);
    memset(build->taken, 0, (build->hash.slot_count / 64 + 1) * sizeof *build->taken);
    for (uint32_t i = 0; i < build->bucket_count; i++) {
        uint32_t bucket = build->sequence[i], first = build->ends[bucket], pilot = 0;
        while (!try_pilot(build, build->members + first, build->ends[bucket + 1] - first, pilot))
            if (++pilot > UINT16_MAX)
                return false;
        build->pilots[bucket] = (uint16_t)pilot;
    }
    return true;
}

bool gwi_build_hash(gwi_build *memory, const gwi_draft *table, gwi_draft_index *index)
{
    uint32_t keys = (uint32_t)index->groups.count - 1;
    builder build = {table, index, {.bucket_shift = 63, .slot_count = keys + keys / 4 + 1}, keys, .bucket_count = 2};
    for (; 2 * build.bucket_count < keys; build.bucket_count *= 2)
        build.hash.bucket_shift--;
    build.spreads = gwi_take(memory, keys, sizeof *build.spreads);
    build.members = gwi_take(memory, keys, sizeof *build.members);
    build.ends = gwi_take(memory, (size_t)build.bucket_count + 2, sizeof *build.ends);
    build.sequence = gwi_take(memory, build.bucket_count, sizeof *build.sequence);
    build.taken = gwi_take(memory, build.hash.slot_count / 64 + 1, sizeof *build.taken);
    build.pilots = gwi_take(memory, build.bucket_count, sizeof *build.pilots);
    build.slots = gwi_take(memory, build.hash.slot_count, sizeof *build.slots);
    if (memory->out_of_memory)
        return false;
    bool placed = false;
    for (uint64_t attempt = 1; attempt <= MAX_SEEDS && !placed; attempt++) {
        build.hash.seed = gwi_mix(attempt) | 1;
        placed = fill_buckets(&build) && place_buckets(&build);
    }
    void *scratch[] = {build.spreads, build.members, build.ends, build.sequence, build.taken};
    for (size_t i = 0; i < GWI_COUNT(scratch); i++)
        gwi_drop(memory, scratch[i]);
    if (!placed)
        return gwi_error(memory, gwi_place_of(table->sheet, NULL, 0), "no hash tells the keys of %s apart",
                         index->name);
    index->hash = build.hash;
    index->hash.pilots = (const unsigned char *)build.pilots;
    index->hash.slots = (const unsigned char *)build.slots;
    return true;
}
