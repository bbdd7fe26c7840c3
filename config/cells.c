// Reading cells, lists and the rows of nested cells.
#define GAMEWIRE_NO_INLINE
#include "config/reader.h"

GWI_INLINE gw_status check_cell(const gw_table *table, const gw_row *row, int column)
{
    if (!table)
        return GW_ERROR_NO_TABLE;
    if ((uint32_t)column >= table->head.column_count)
        return GW_ERROR_NO_COLUMN;
    return gwi_table_holds(table, row) ? GW_OK : GW_ERROR_NO_ROW;
}

#define TYPES(first, last) ((2U << (last)) - (1U << (first)))
#define TYPE(type) TYPES(type, type)

// Reads a filled cell that has one of `types`.
GWI_INLINE gw_status read_cell(const gw_table *table, const gw_row *row, int column, uint32_t types, gw_value *value)
{
    gw_status status = check_cell(table, row, column);
    if (status != GW_OK)
        return status;
    const gwi_cell_place *place = gwi_place_in(table, column);
    if (!(types >> place->type & 1))
        return GW_ERROR_TYPE;
    if (gwi_is_null(place, row))
        return GW_ERROR_NULL;
    *value = gwi_load_value(table, place->type, row, place->offset);
    return GW_OK;
}

static gw_status add_label(const gw_table *table, int column, gw_value *value)
{
    gw_value label;
    // Labels usually count up from the first.
    bool found = gw_table_label(table, column, 0, &label) == GW_OK &&
                 gw_table_label(table, column, (uint32_t)(value->integer - label.integer), &label) == GW_OK;
    for (uint32_t i = 0; !found || label.integer != value->integer; i++) {
        found = gw_table_label(table, column, i, &label) == GW_OK;
        if (!found)
            return GW_ERROR_CORRUPT;
    }
    value->text = label.text;
    return GW_OK;
}

GWI_APART static gw_status read_any_integer(const gw_table *table, const gw_row *row, int column, int64_t *value)
{
    gw_value cell;
    gw_status status = read_cell(table, row, column, TYPES(GW_TYPE_INT8, GW_TYPE_DATETIME), &cell);
    if (status != GW_OK)
        return status;
    if (cell.type == GW_TYPE_UINT64 && cell.integer < 0)
        return GW_ERROR_TOO_LARGE;
    *value = cell.integer;
    return GW_OK;
}

gw_status gw_table_int(const gw_table *table, const gw_row *row, int column, int64_t *value)
{
    uint32_t offset = gwi_plain_offset(table, row, column, GW_TYPE_INT32);
    if (GWI_UNLIKELY(offset >= GWI_PLAIN_OFFSETS))
        return read_any_integer(table, row, column, value);
    *value = gwi_load_int32(row, offset);
    return GW_OK;
}

gw_status gw_table_float(const gw_table *table, const gw_row *row, int column, double *value)
{
    const int64_t exact = INT64_C(1) << 53;
    const uint32_t types = TYPES(GW_TYPE_INT8, GW_TYPE_UINT64) | TYPES(GW_TYPE_FLOAT, GW_TYPE_DOUBLE);
    gw_value cell;
    gw_status status = read_cell(table, row, column, types, &cell);
    if (status != GW_OK)
        return status;
    if (cell.integer > exact || cell.integer < (cell.type == GW_TYPE_UINT64 ? 0 : -exact))
        return GW_ERROR_TOO_LARGE;
    *value = gwi_is_real(cell.type) ? cell.real : (double)cell.integer;
    return GW_OK;
}

gw_status gw_table_bool(const gw_table *table, const gw_row *row, int column, bool *value)
{
    gw_value cell;
    gw_status status = read_cell(table, row, column, TYPE(GW_TYPE_BOOL), &cell);
    if (status == GW_OK)
        *value = cell.integer;
    return status;
}

static gw_status read_spelling(const gw_table *table, const gw_row *row, int column, gw_value *value)
{
    const unsigned char *spellings = table->columns[column].spellings;
    gw_status status = spellings ? read_cell(table, row, column, TYPE(GW_TYPE_DOUBLE), value) : GW_ERROR_TYPE;
    size_t position = (size_t)((const unsigned char *)row - table->head.rows) / table->head.row_size;
    if (status == GW_OK)
        value->text = gwi_load_string(table, spellings, position * 4);
    return status;
}

gw_status gw_table_string(const gw_table *table, const gw_row *row, int column, const char **value)
{
    gw_value cell;
    gw_status status = read_cell(table, row, column, TYPE(GW_TYPE_STRING) | TYPE(GW_TYPE_ENUM), &cell);
    if (status == GW_OK && cell.type == GW_TYPE_ENUM)
        status = add_label(table, column, &cell);
    else if (status == GW_ERROR_TYPE)
        status = read_spelling(table, row, column, &cell);
    if (status == GW_OK)
        *value = cell.text;
    return status;
}

gw_status gw_table_value(const gw_table *table, const gw_row *row, int column, gw_value *value)
{
    gw_value cell = {.type = GW_TYPE_NULL};
    gw_status status = read_cell(table, row, column, TYPES(GW_TYPE_BOOL, GW_TYPE_STRING), &cell);
    if (cell.type == GW_TYPE_ENUM)
        status = add_label(table, column, &cell);
    if (status != GW_OK && status != GW_ERROR_NULL)
        return status;
    *value = cell;
    return GW_OK;
}

gw_status gwi_follow(const gw_table *table, int column, const gw_value *key, const gw_row **target)
{
    uint32_t number = table->columns[column].file.target;
    if (number == 0 || table->head.inner[column])
        return GW_ERROR_TYPE;
    const gw_table *other = table->config->tables[number - 1];
    const gw_row *row = gwi_is_whole(key->type) ? gwi_table_find(other, key->integer) : NULL;
    gw_status status = row ? GW_OK : gw_table_select_one(other, GW_KEY_INDEX, key, 1, &row);
    if (status == GW_OK)
        *target = row;
    return status;
}

gw_status gw_table_follow(const gw_table *table, const gw_row *row, int column, const gw_row **target)
{
    gw_value key;
    gw_status status = read_cell(table, row, column, TYPES(GW_TYPE_BOOL, GW_TYPE_STRING), &key);
    return status == GW_OK ? gwi_follow(table, column, &key, target) : status;
}

gw_status gw_table_list(const gw_table *table, const gw_row *row, int column, gw_list *list)
{
    gw_status status = check_cell(table, row, column);
    if (status != GW_OK)
        return status;
    const gwi_file_column *file = &table->columns[column].file;
    if (!file->is_list || gwi_is_nested(file->type))
        return GW_ERROR_TYPE;
    if (gwi_is_null(gwi_place_in(table, column), row))
        return GW_ERROR_NULL;
    gwi_span lists = table->config->header.sections[GWI_LISTS];
    uint32_t offset = gwi_load_uint32(row, file->offset), count = gwi_load_uint32(row, file->offset + 4);
    uint32_t item_size = gwi_type_size(file->type);
    if ((offset & (item_size - 1)) || offset + (uint64_t)count * item_size > lists.size)
        return GW_ERROR_CORRUPT;
    *list = (gw_list){count, column, table, table->config->file + lists.offset + offset};
    return GW_OK;
}

gw_status gw_list_value(const gw_list *list, uint32_t position, gw_value *value)
{
    if (position >= list->count)
        return GW_ERROR_NOT_FOUND;
    gw_type type = list->table->columns[list->column].file.type;
    gw_value item = gwi_load_value(list->table, type, list->items, (size_t)position * gwi_type_size(type));
    gw_status status = type == GW_TYPE_ENUM ? add_label(list->table, list->column, &item) : GW_OK;
    if (status == GW_OK)
        *value = item;
    return status;
}

gw_status gw_list_follow(const gw_list *list, uint32_t position, const gw_row **target)
{
    gw_value key;
    gw_status status = gw_list_value(list, position, &key);
    return status == GW_OK ? gwi_follow(list->table, list->column, &key, target) : status;
}

gw_status gw_table_rows(const gw_table *table, const gw_row *row, int column, gw_rows *rows)
{
    *rows = (gw_rows){0};
    gw_status status = check_cell(table, row, column);
    if (status != GW_OK)
        return status;
    if (!table->head.inner[column])
        return GW_ERROR_TYPE;
    *rows = gwi_inner_rows(table, row, column);
    return gwi_is_null(gwi_place_in(table, column), row) ? GW_ERROR_NULL : GW_OK;
}
