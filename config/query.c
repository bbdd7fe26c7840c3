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
    return table ? table->row_count : 0;
}

const gw_row *gw_table_row(const gw_table *table, uint32_t position)
{
    return table ? gwi_row(table, position) : NULL;
}

const gw_row *gw_rows_at(const gw_rows *rows, uint32_t position)
{
    return position < rows->count ? gwi_row_at(rows->table, rows->order, rows->first + position) : NULL;
}

GWI_INLINE gw_status adapt_value(const gw_table *table, int column, const gw_value *given, gw_value *value)
{
    gw_type type = table->head.places[column].type;
    *value = (gw_value){given->type == GW_TYPE_NULL ? GW_TYPE_NULL : type, given->integer, 0, given->text};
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
    if ((uint32_t)index >= table->index_count)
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
    const gwi_cell_place *place = &ask->table->head.places[ask->index->file.columns[part]];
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
    for (uint32_t high = ask->table->row_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_row(ask, gwi_row_at(ask->table, ask->index->order, middle), ask->count) < past_equals)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GWI_INLINE gw_rows rows_between(const query *ask, uint32_t first, uint32_t end)
{
    return (gw_rows){first < end && end <= ask->table->row_count ? end - first : 0, first, ask->index->order,
                     ask->table};
}

GWI_INLINE gw_rows select_rows(const query *ask)
{
    const gwi_index *index = ask->index;
    if (ask->count == 0 || ask->count < index->file.column_count)
        return rows_between(ask, bisect(ask, false), bisect(ask, true));
    uint32_t found = gwi_hash_find(&index->hash, gwi_hash_key(index->hash.seed, ask->key, ask->count));
    gw_rows rows = {!index->groups && found < ask->table->row_count, found, NULL, ask->table};
    if (index->groups && found < index->group_count)
        rows = rows_between(ask, gwi_load_uint32(index->groups, (size_t)found * 4),
                            gwi_load_uint32(index->groups, (size_t)found * 4 + 4));
    if (compare_row(ask, gw_rows_at(&rows, 0), ask->count) != 0)
        rows.count = 0;
    return rows;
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
    const gwi_cell_place *place = &table->head.places[column];
    int64_t number;
    if (place->type != GW_TYPE_STRING)
        return gwi_label_number(table, column, key, &number) ? gwi_table_find(table, number) : NULL;
    const gwi_hash *hash = &table->indexes[GW_KEY_INDEX].hash;
    const gw_row *row = gwi_row(table, gwi_hash_find(hash, gwi_hash_bytes(hash->seed, key, strlen(key))));
    return row && strcmp(gwi_load_string(table, row, place->offset), key) == 0 ? row : NULL;
}

gw_status gw_table_select(const gw_table *table, int index, const gw_value *key, size_t count, gw_rows *rows)
{
    query ask;
    gw_status status = prepare(&ask, table, index, key, count);
    *rows = status == GW_OK ? select_rows(&ask) : (gw_rows){0};
    return status;
}

gw_status gw_table_select_one(const gw_table *table, int index, const gw_value *key, size_t count, const gw_row **row)
{
    gw_rows rows;
    gw_status status = gw_table_select(table, index, key, count, &rows);
    *row = gw_rows_at(&rows, 0);
    return status == GW_OK && !*row ? GW_ERROR_NO_ROW : status;
}

gw_status gw_table_range(const gw_table *table, int index, const gw_value *low, const gw_value *high, size_t count,
                         gw_rows *rows)
{
    query from, to;
    gw_status status = prepare(&from, table, index, low, low ? count : 0);
    if (status == GW_OK)
        status = prepare(&to, table, index, high, high ? count : 0);
    *rows = status == GW_OK ? rows_between(&from, bisect(&from, false), bisect(&to, true)) : (gw_rows){0};
    return status;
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
    if (position >= table->row_count || ask.key[last].type == GW_TYPE_NULL)
        return GW_ERROR_NO_ROW;
    const gw_row *neighbour = gwi_row_at(table, ask.index->order, position);
    ask.key[last] = key_cell(&ask, neighbour, last);
    if (ask.key[last].type == GW_TYPE_NULL || compare_row(&ask, neighbour, last) != 0)
        return GW_ERROR_NO_ROW;
    return gw_table_select_one(table, index, ask.key, count, row);
}
