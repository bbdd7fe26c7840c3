// Sorts a table's rows by an index, groups those with one key, and reports keys that must not repeat.
#include "config/compiler/draft.h"

#include <stdio.h>

enum {
    FEW_ENTRIES = 48
};

typedef struct entry {
    uint64_t key;
    uint32_t row;
} entry;

// Rows that are equal so far. Step 0 of a column compares states, and each later step eight bytes of the values.
typedef struct run {
    uint32_t first, count, part, step;
} run;

typedef struct sorter {
    gwi_build *build;
    gwi_draft_index *index;
    entry *entries, *spare;
    uint8_t *starts_group;
    GWI_ARRAY(run) runs;
} sorter;

static void insertion_sort(entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        entry moved = entries[i];
        size_t at = i;
        for (; at && entries[at - 1].key > moved.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

// Stable, a byte at a time, and only by the bytes in which the keys differ.
static void sort_entries(entry *entries, entry *spare, size_t count)
{
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= entries[i].key ^ entries[0].key;
        sorted &= entries[i - 1].key <= entries[i].key;
    }
    if (sorted || count <= FEW_ENTRIES) {
        insertion_sort(entries, sorted ? 0 : count);
        return;
    }
    entry *from = entries, *to = spare;
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        uint32_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].key >> shift & 255) + 1]++;
        for (size_t byte = 1; byte < 256; byte++)
            starts[byte] += starts[byte - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[from[i].key >> shift & 255]++] = from[i];
        entry *filled = to;
        to = from;
        from = filled;
    }
    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}

GWI_INLINE uint64_t key_of(const gwi_draft_column *column, uint32_t row, uint32_t step)
{
    if (step == 0)
        return column->states[row];
    if (column->spec.type != GW_TYPE_STRING)
        return gwi_sortable(column->spec.type, column->values[row]);
    const char *text = gwi_value_of(column, column->values[row]).text + (size_t)(step - 1) * 8;
    uint64_t key = 0;
    for (int i = 0; i < 8 && text[i]; i++)
        key |= (uint64_t)(unsigned char)text[i] << (56 - 8 * i);
    return key;
}

static bool add_run(sorter *sort, run next)
{
    sort->starts_group[next.first] = true;
    if (next.count < 2 || next.part == sort->index->column_count)
        return true;
    next.step += next.step == 0 && !sort->index->columns[next.part]->has_gaps;
    return GWI_PUSH(sort->build, &sort->runs, next);
}

static bool sort_run(sorter *sort, run whole)
{
    const gwi_draft_column *column = sort->index->columns[whole.part];
    entry *entries = sort->entries + whole.first;
    for (uint32_t i = 0; i < whole.count; i++)
        entries[i].key = key_of(column, entries[i].row, whole.step);
    sort_entries(entries, sort->spare, whole.count);
    for (uint32_t first = 0, end = 0; first < whole.count; first = end) {
        uint64_t key = entries[first].key;
        while (end < whole.count && entries[end].key == key)
            end++;
        bool goes_on = whole.step == 0 ? key == GWI_FILLED : column->spec.type == GW_TYPE_STRING && (key & 255);
        if (!add_run(sort,
                     (run){whole.first + first, end - first, whole.part + !goes_on, goes_on ? whole.step + 1 : 0}))
            return false;
    }
    return true;
}

static bool sort_rows(sorter *sort, uint32_t count)
{
    gwi_draft_index *index = sort->index;
    for (uint32_t row = 0; row < count; row++)
        sort->entries[row].row = row;
    bool sorted = add_run(sort, (run){.count = count}), moved = false;
    while (sorted && sort->runs.count)
        sorted = sort_run(sort, sort->runs.items[--sort->runs.count]);
    sort->starts_group[count] = true;
    for (uint32_t i = 0; sorted && i <= count; i++) {
        sorted = !sort->starts_group[i] || GWI_PUSH(sort->build, &index->groups, i);
        moved |= i < count && sort->entries[i].row != i;
    }
    if (moved)
        index->order = gwi_take(sort->build, count, sizeof *index->order);
    for (uint32_t i = 0; index->order && i < count; i++)
        index->order[i] = sort->entries[i].row;
    return sorted && moved == (index->order != NULL);
}

static void report_repeat(gwi_build *build, const gwi_draft *table, const gwi_draft_index *index, uint32_t first,
                          uint32_t row, bool advise)
{
    char key[GW_MAX_INDEX_COLUMNS * (sizeof(gwi_quoted) + 3)] = "";
    size_t shown = table->owner != NULL; // a map's index starts with a column of our own
    for (size_t i = shown, size = 0; i < index->column_count; i++, size = strlen(key)) {
        if (index->columns[i]->states[row] != GWI_FILLED)
            return;
        snprintf(key + size, sizeof key - size, "%s%s", i > shown ? " + " : "",
                 gwi_quote(gwi_cell_text(table->sheet, gwi_draft_cell(table, index->columns[i], row))).text);
    }
    gwi_place place = gwi_cell_place_of(table, index->columns[shown], row);
    gwi_place original = gwi_cell_place_of(table, index->columns[shown], first);
    bool is_key = index == table->indexes.items;
    char where[512];
    if (table->owner)
        snprintf(where, sizeof where, "an earlier entry of the map");
    else if (table->rows[first].part != table->rows[row].part)
        snprintf(where, sizeof where, "%.300s%s%.100s, %s %u", original.file, original.sheet ? ", sheet " : "",
                 original.sheet ? original.sheet : "", original.line ? "line" : "row",
                 (unsigned)(original.line ? original.line : original.row));
    else if (original.line && original.line == place.line) // XML or JSON in one line
        snprintf(where, sizeof where, "this is row %u, and row %u", (unsigned)row + 1, (unsigned)first + 1);
    else
        snprintf(where, sizeof where, "%s %u", original.line ? "line" : "row",
                 (unsigned)(original.line ? original.line : table->rows[first].number));
    if (index->is_guess)
        gwi_warn(build, place, "%s is no key, since %s has it too, so the table has none; --key names one, or says so",
                 key, where);
    else
        gwi_error(build, place, "%s is a duplicate %s: %s has it too%s", key, is_key ? "key" : "in a unique index",
                  where,
                  is_key && advise && !table->owner ? "; if the key is another column, or several, name them as in "
                                                      "--key A+B, and if there is none, give --key ''"
                                                    : "");
}

static void report_repeats(gwi_build *build, const gwi_draft *table, const gwi_draft_index *index)
{
    const uint32_t *groups = index->groups.items;
    size_t errors_before = build->error_count;
    for (size_t group = 0; group + 1 < index->groups.count; group++)
        for (uint32_t at = groups[group] + 1; at < groups[group + 1]; at++) {
            report_repeat(build, table, index, gwi_row_in_order(index, groups[group]), gwi_row_in_order(index, at),
                          build->error_count == errors_before);
            if (index->is_guess)
                return;
        }
}

// Where few numbers are missing between the keys, an empty group for each lets a lookup find its group without a hash.
static void add_empty_groups(gwi_build *build, const gwi_draft *table, gwi_draft_index *index)
{
    const gwi_draft_column *column = index->columns[0];
    uint32_t *starts = index->groups.items, keys = (uint32_t)index->groups.count - 1;
    if (index->column_count != 1 || !gwi_is_whole(column->spec.type) || keys < 2 || build->error_count)
        return;
    uint32_t empty = column->states[gwi_row_in_order(index, 0)] == GWI_NULL;
    uint64_t low = column->values[gwi_row_in_order(index, starts[empty])];
    uint64_t span = column->values[gwi_row_in_order(index, starts[keys - 1])] - low;
    if (span > 4 * (uint64_t)keys || span + empty + 2 > table->row_count) // so that it stays clear that keys repeat
        return;
    uint32_t *groups = gwi_take(build, (size_t)span + empty + 2, sizeof *groups), count = empty;
    if (!groups)
        return;
    for (uint32_t key = empty; key < keys; key++) {
        uint32_t last = empty + (uint32_t)(column->values[gwi_row_in_order(index, starts[key])] - low);
        while (count <= last)
            groups[count++] = starts[key];
        starts[key] = last; // from here on, the group's new number
    }
    groups[count++] = table->row_count;
    uint32_t *slots = (uint32_t *)index->hash.slots;
    for (uint32_t i = 0; i < index->hash.slot_count; i++)
        slots[i] = starts[slots[i]];
    gwi_drop(build, starts);
    index->groups.items = groups;
    index->groups.count = index->groups.capacity = count;
}

// NOLINTNEXTLINE(misc-no-recursion): once, for a key with no columns
void gwi_build_index(gwi_build *build, const gwi_draft *table, gwi_draft_index *index)
{
    for (size_t i = 0; i < index->column_count; i++) {
        const gwi_draft_column *column = index->columns[i];
        bool has_parts = column->spec.is_list || gwi_is_nested(column->spec.type);
        if (has_parts && !column->is_faulty)
            gwi_error(build, column->declaration, "a list or a nested value cannot be a key or part of an index");
        if (has_parts || column->is_faulty)
            return;
    }
    uint32_t count = index->column_count ? table->row_count : 0;
    sorter sort = {build, index, gwi_take(build, 2 * (size_t)count, sizeof(entry)),
                   .starts_group = gwi_take(build, (size_t)count + 1, 1)};
    sort.spare = sort.entries ? sort.entries + count : NULL;
    bool sorted = sort.entries && sort.starts_group && sort_rows(&sort, count);
    gwi_drop(build, sort.entries);
    gwi_drop(build, sort.starts_group);
    gwi_drop(build, sort.runs.items);
    if (sorted && index->unique)
        report_repeats(build, table, index);
    if (sorted && index->is_guess && gwi_keys_repeat(table, index)) {
        *index = (gwi_draft_index){"", .unique = true};
        gwi_build_index(build, table, index);
    } else if (sorted && !gwi_index_by_pattern(build, table, index) && gwi_build_hash(build, table, index) &&
               !index->unique) {
        add_empty_groups(build, table, index);
    }
}
