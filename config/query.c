// Finding rows. A whole key goes through the index's hash; a range or a part of a key bisects its order.
#define GAMEWIRE_NO_INLINE
#include "config/reader.h"

#include <float.h>
#include <math.h>

typedef struct query {
    const gw_table *table;
    const gwi_index *index;
    size_t count;
    gw_value key[GW_MAX_INDEX_COLUMNS]; // each has its column's type, or is null
} query;

uint32_t gw_table_row_count(const gw_table *table)
{
    return table ? table->head.row_count : 0;
}

const gw_row *gw_table_row(const gw_table *table, uint32_t position)
{
    return table ? gwi_row_numbered(table, position) : NULL;
}

const gw_row *gw_rows_at(const gw_rows *rows, uint32_t position)
{
    return gwi_rows_at(rows, position);
}

GWI_INLINE gw_status adapt_value(const gw_table *table, int column, const gw_value *given, gw_value *value)
{
    gw_type type = gwi_place_in(table, column)->type;
    *value = (gw_value){given->type == GW_TYPE_NULL ? GW_TYPE_NULL : type, given->integer, 0,
                        given->text ? given->text : ""};
    if (given->type == GW_TYPE_NULL || (gwi_is_whole(type) && gwi_is_whole(given->type)))
        return GW_OK;
    if (given->type == GW_TYPE_STRING && !given->text)
        return GW_ERROR_ARGUMENT;
    if (given->type == GW_TYPE_STRING && type == GW_TYPE_ENUM)
        return gwi_label_number(table, column, given->text, &value->integer) ? GW_OK : GW_ERROR_NOT_FOUND;
    if (!gwi_is_real(type) || !(gwi_is_real(given->type) || gwi_is_integer(given->type)))
        return given->type == type ? GW_OK : GW_ERROR_TYPE;
    value->real = gwi_is_real(given->type) ? given->real : (double)given->integer;
    // So that 0.1 finds the cell where someone typed 0.1.
    if (type == GW_TYPE_FLOAT && value->real >= -FLT_MAX && value->real <= FLT_MAX)
        value->real = (double)(float)value->real;
    return isnan(value->real) ? GW_ERROR_ARGUMENT : GW_OK;
}

GWI_INLINE gw_status prepare(query *ask, const gw_table *table, int index, const gw_value *key, size_t count)
{
    if (!table)
        return GW_ERROR_NO_TABLE;
    if ((uint32_t)index >= table->head.index_count)
        return GW_ERROR_NO_INDEX;
    ask->table = table;
    ask->index = &table->indexes[index];
    ask->count = count;
    if (count > ask->index->file.column_count || (count && !key))
        return GW_ERROR_ARGUMENT;
    gw_status status = GW_OK;
    for (size_t i = 0; i < count && status == GW_OK; i++)
        status = adapt_value(table, ask->index->file.columns[i], &key[i], &ask->key[i]);
    return status;
}

GWI_INLINE gw_value key_cell(const query *ask, const gw_row *row, size_t part)
{
    const gwi_cell_place *place = gwi_place_in(ask->table, ask->index->file.columns[part]);
    if (!row || gwi_is_null(place, row))
        return (gw_value){.type = GW_TYPE_NULL};
    return gwi_load_value(ask->table, place->type, row, place->offset);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

GWI_INLINE int compare_values(gw_value a, const gw_value *b)
{
    if (a.type == GW_TYPE_NULL || b->type == GW_TYPE_NULL)
        return COMPARE(a.type, b->type);
    if (a.type == GW_TYPE_STRING)
        return strcmp(a.text, b->text);
    if (a.type == GW_TYPE_UINT64)
        return COMPARE((uint64_t)a.integer, (uint64_t)b->integer);
    return gwi_is_real(a.type) ? COMPARE(a.real, b->real) : COMPARE(a.integer, b->integer);
}

GWI_INLINE int compare_row(const query *ask, const gw_row *row, size_t parts)
{
    int order = 0;
    for (size_t i = 0; i < parts && order == 0; i++)
        order = compare_values(key_cell(ask, row, i), &ask->key[i]);
    return order;
}

// The position of the first row that is not below the key; with `past_equals`, of the first that is above it.
static uint32_t bisect(const query *ask, bool past_equals)
{
    uint32_t low = 0;
    for (uint32_t high = ask->table->head.row_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_row(ask, gwi_row_at(ask->table, ask->index->order, middle), ask->count) < past_equals)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GWI_INLINE gw_rows rows_between(const gw_table *table, const gwi_index *index, uint32_t first, uint32_t end)
{
    return (gw_rows){first < end && end <= table->head.row_count ? end - first : 0, first, index->order, table};
}

// The rows in this hash's slot, which may have another key.
GWI_INLINE gw_rows rows_by_hash(const gw_table *table, const gwi_index *index, uint64_t hash)
{
    uint32_t found = gwi_hash_find(&index->hash, hash);
    if (!index->groups || found >= index->group_count)
        return (gw_rows){!index->groups && found < table->head.row_count, found, NULL, table};
    return rows_between(table, index, gwi_load_uint32(index->groups, (size_t)found * 4),
                        gwi_load_uint32(index->groups, (size_t)found * 4 + 4));
}

// Most keys are whole, and one or two integers that need no adapting. False for any other.
GWI_INLINE bool select_by_integers(const gw_table *table, int number, const gw_value *key, size_t count, gw_rows *rows,
                                   const gw_row **first)
{
    if (GWI_UNLIKELY(!table || (uint32_t)number >= table->head.index_count || !key))
        return false;
    const gwi_index *index = &table->indexes[number];
    if (GWI_UNLIKELY(count != index->integer_count || !gwi_is_whole(key[0].type) || !gwi_is_whole(key[count - 1].type)))
        return false;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = gwi_hash_before(index->hash.seed, hash, i) + (uint64_t)key[i].integer;
    gw_rows found = rows_by_hash(table, index, hash);
    const gw_row *row = gwi_rows_at(&found, 0);
    for (size_t i = 0; i < count && row; i++) {
        const gwi_integer_cell *cell = &index->integers[i];
        if (GWI_UNLIKELY(((gwi_load_uint64(row, cell->offset) - cell->lowest) & cell->mask) !=
                         (uint64_t)key[i].integer - cell->lowest))
            row = NULL;
    }
    *rows = (gw_rows){row ? found.count : 0, found.first, found.order, table};
    *first = row;
    return true;
}

// With the count a constant, the loops unroll.
#define SELECT_BY_INTEGERS(table, index, key, count, ...)                 \
    ((count) == 2 ? select_by_integers(table, index, key, 2, __VA_ARGS__) \
                  : (count) == 1 && select_by_integers(table, index, key, 1, __VA_ARGS__))

GWI_APART static gw_status select_by_any(const gw_table *table, int index, const gw_value *key, size_t count,
                                         gw_rows *rows)
{
    query ask;
    gw_status status = prepare(&ask, table, index, key, count);
    if (status != GW_OK) {
        *rows = (gw_rows){0};
    } else if (count == 0 || count < ask.index->file.column_count) {
        *rows = rows_between(table, ask.index, bisect(&ask, false), bisect(&ask, true));
    } else {
        *rows = rows_by_hash(table, ask.index, gwi_hash_key(ask.index->hash.seed, ask.key, count));
        if (compare_row(&ask, gwi_rows_at(rows, 0), count) != 0)
            rows->count = 0;
    }
    return status;
}

const gw_row *gw_table_find(const gw_table *table, int64_t key)
{
    return gwi_table_find(table, key);
}

const gw_row *gw_table_find_string(const gw_table *table, const char *key)
{
    if (!table || !key || table->indexes->file.column_count != 1)
        return NULL;
    int column = table->indexes->file.columns[0];
    const gwi_cell_place *place = gwi_place_in(table, column);
    int64_t number;
    if (place->type != GW_TYPE_STRING)
        return gwi_label_number(table, column, key, &number) ? gwi_table_find(table, number) : NULL;
    const gwi_hash *hash = &table->indexes[GW_KEY_INDEX].hash;
    const gw_row *row = gwi_row_numbered(table, gwi_hash_find(hash, gwi_hash_bytes(hash->seed, key, strlen(key))));
    return row && strcmp(gwi_load_string(table, row, place->offset), key) == 0 ? row : NULL;
}

gw_status gw_table_select(const gw_table *table, int index, const gw_value *key, size_t count, gw_rows *rows)
{
    const gw_row *first;
    return SELECT_BY_INTEGERS(table, index, key, count, rows, &first) ? GW_OK
                                                                      : select_by_any(table, index, key, count, rows);
}

GWI_APART static gw_status select_one_by_any(const gw_table *table, int index, const gw_value *key, size_t count,
                                             const gw_row **row)
{
    gw_rows rows;
    gw_status status = select_by_any(table, index, key, count, &rows);
    *row = gwi_rows_at(&rows, 0);
    return status == GW_OK && !*row ? GW_ERROR_NO_ROW : status;
}

gw_status gw_table_select_one(const gw_table *table, int index, const gw_value *key, size_t count, const gw_row **row)
{
    gw_rows unused;
    if (SELECT_BY_INTEGERS(table, index, key, count, &unused, row))
        return *row ? GW_OK : GW_ERROR_NO_ROW;
    return select_one_by_any(table, index, key, count, row);
}

gw_status gw_table_range(const gw_table *table, int index, const gw_value *low, const gw_value *high, size_t count,
                         gw_rows *rows)
{
    *rows = (gw_rows){0};
    count = low || high ? count : 0;
    query from, to;
    gw_status status = prepare(&from, table, index, low ? low : high, count);
    if (status == GW_OK)
        status = prepare(&to, table, index, high ? high : low, count);
    if (status != GW_OK)
        return status;
    // An open end frees only the key's last value, and an empty cell is not below anything.
    bool skips_empty = count && !low && to.key[count - 1].type != GW_TYPE_NULL;
    if (skips_empty)
        from.key[count - 1].type = GW_TYPE_NULL;
    to.count -= count && !high;
    *rows = rows_between(table, from.index, bisect(&from, skips_empty), bisect(&to, true));
    return GW_OK;
}

gw_status gw_table_nearest(const gw_table *table, int index, const gw_value *key, size_t count, gw_nearest side,
                           const gw_row **row)
{
    *row = NULL;
    query ask;
    gw_status status = count ? prepare(&ask, table, index, key, count) : GW_ERROR_ARGUMENT;
    if (status != GW_OK)
        return status;
    size_t last = count - 1;
    uint32_t position = side == GW_AT_OR_BELOW ? bisect(&ask, true) - 1 : bisect(&ask, false);
    if (position >= table->head.row_count || ask.key[last].type == GW_TYPE_NULL)
        return GW_ERROR_NO_ROW;
    const gw_row *neighbour = gwi_row_at(table, ask.index->order, position);
    ask.key[last] = key_cell(&ask, neighbour, last);
    if (ask.key[last].type == GW_TYPE_NULL || compare_row(&ask, neighbour, last) != 0)
        return GW_ERROR_NO_ROW;
    return gw_table_select_one(table, index, ask.key, count, row);
}
