// Any cell as a tree of lists, structs and maps, whatever inner tables hold it.
#define GAMEWIRE_NO_INLINE
#include "config/reader.h"

// A node's `table` and `column` are those of the cell that it is, or is an item of. Its parts start at `first`: a row
// of that column's inner table, or for a plain list a byte among the file's lists.

static gw_type type_of(const gw_node *node)
{
    return node->table->columns[node->column].file.type;
}

static const gw_table *inner_of(const gw_node *node)
{
    return node->table->head.inner[node->column];
}

static const unsigned char *lists_of(const gw_table *table)
{
    return table->config->file + table->config->header.sections[GWI_LISTS].offset;
}

// The one struct of a choice that is not null.
static gw_rows chosen_members(const gw_table *choice, const gw_row *row)
{
    gw_rows chosen = {0};
    for (int column = 1; column < gw_table_column_count(choice) && chosen.count == 0; column++)
        gw_table_rows(choice, row, column, &chosen);
    return chosen.count ? chosen : (gw_rows){0};
}

static gw_status read_any(gw_node *node, const gw_row *row)
{
    const gw_table *any = inner_of(node);
    int64_t type, bits;
    if (gw_table_int(any, row, GWI_ANY_TYPE, &type) != GW_OK || gw_table_int(any, row, GWI_ANY_BITS, &bits) != GW_OK ||
        node->depth++ > GWI_MAX_DEPTH)
        return GW_ERROR_CORRUPT;
    node->value = (gw_value){.type = (gw_type)type};
    if (type == GW_TYPE_LIST || type == GW_TYPE_STRUCT) {
        node->first = gwi_load_uint32(&bits, 0);
        node->count = gwi_load_uint32(&bits, 4);
        return GW_OK;
    }
    if (type == GW_TYPE_BOOL || type == GW_TYPE_INT64 || type == GW_TYPE_DOUBLE || type == GW_TYPE_STRING)
        node->value = gwi_load_value(any, (gw_type)type, &bits, 0);
    else if (type != GW_TYPE_NULL)
        return GW_ERROR_CORRUPT;
    return GW_OK;
}

// Makes the node the struct, the choice or the tree that one row of its inner table holds.
static gw_status read_row(gw_node *node, uint32_t number)
{
    const gw_table *inner = inner_of(node);
    const gw_row *row = gw_table_row(inner, number);
    node->value = (gw_value){.type = GW_TYPE_STRUCT};
    node->first = number;
    node->count = 0;
    if (!row)
        return GW_ERROR_CORRUPT;
    if (type_of(node) == GW_TYPE_ANY)
        return read_any(node, row);
    node->count = type_of(node) == GW_TYPE_CHOICE
                      ? 1 + (uint32_t)gw_table_column_count(chosen_members(inner, row).table)
                      : inner->head.column_count;
    return GW_OK;
}

gw_status gw_table_node(const gw_table *table, const gw_row *row, int column, gw_node *node)
{
    if (!table)
        return GW_ERROR_NO_TABLE;
    gw_node cell = {.column = column, .table = table};
    gw_status status = gw_table_value(table, row, column, &cell.value);
    if (status == GW_ERROR_TYPE && inner_of(&cell)) {
        gw_rows rows;
        status = gw_table_rows(table, row, column, &rows);
        cell.value.type = type_of(&cell) == GW_TYPE_MAP ? GW_TYPE_MAP : GW_TYPE_LIST;
        cell.first = rows.first;
        cell.count = rows.count;
        if (status == GW_OK && cell.value.type == GW_TYPE_LIST && !table->columns[column].file.is_list)
            status = read_row(&cell, rows.first);
    } else if (status == GW_ERROR_TYPE) {
        gw_list list = {.items = lists_of(table)};
        status = gw_table_list(table, row, column, &list);
        cell.value.type = GW_TYPE_LIST;
        cell.first = (uint32_t)((const unsigned char *)list.items - lists_of(table));
        cell.count = list.count;
    }
    if (status == GW_ERROR_NULL)
        cell = (gw_node){.column = column, .table = table};
    else if (status != GW_OK)
        return status;
    cell.key = gw_key_string(table->config->names + table->columns[column].file.name);
    *node = cell;
    return GW_OK;
}

static gw_status read_member(const gw_node *node, uint32_t position, gw_node *part)
{
    const gw_table *inner = inner_of(node);
    const gw_row *row = gw_table_row(inner, node->first);
    if (type_of(node) != GW_TYPE_CHOICE || position == 0)
        return gw_table_node(inner, row, (int)position, part);
    gw_rows chosen = chosen_members(inner, row);
    return gw_table_node(chosen.table, gw_rows_at(&chosen, 0), (int)position - 1, part);
}

static gw_status read_entry(const gw_table *map, const gw_row *row, gw_node *part)
{
    gw_value key;
    gw_status status = gw_table_value(map, row, GWI_MAP_KEY, &key);
    if (status == GW_OK)
        status = gw_table_node(map, row, GWI_MAP_VALUE, part);
    if (status == GW_OK)
        part->key = key;
    return status;
}

static gw_status read_item(const gw_node *node, uint32_t position, gw_node *item)
{
    const gw_table *inner = inner_of(node);
    *item = (gw_node){.depth = node->depth, .column = node->column, .table = node->table};
    gw_list plain = {node->count, node->column, node->table, inner ? NULL : lists_of(node->table) + node->first};
    gw_status status = !inner ? gw_list_value(&plain, position, &item->value)
                       : type_of(node) == GW_TYPE_LIST
                           ? gw_table_node(inner, gw_table_row(inner, node->first + position), 0, item)
                           : read_row(item, node->first + position);
    item->key = gw_key_int(position);
    if (status != GW_OK || node->value.type == GW_TYPE_LIST)
        return status;
    item->key = gw_key_string(""); // a member of `any`
    return gw_table_string(inner, gw_table_row(inner, node->first + position), GWI_ANY_NAME, &item->key.text);
}

gw_status gw_node_at(const gw_node *node, uint32_t position, gw_node *part)
{
    if (position >= node->count)
        return GW_ERROR_NOT_FOUND;
    if (node->value.type == GW_TYPE_MAP)
        return read_entry(inner_of(node), gw_table_row(inner_of(node), node->first + position), part);
    if (node->value.type == GW_TYPE_STRUCT && type_of(node) != GW_TYPE_ANY)
        return read_member(node, position, part);
    gw_node item;
    gw_status status = read_item(node, position, &item);
    if (status == GW_OK)
        *part = item;
    return status;
}

// In `any`, two names may differ in nothing but letter case.
static gw_status find_member(const gw_node *node, const char *name, gw_node *part)
{
    gw_node member;
    uint32_t found = node->count;
    for (uint32_t i = 0; gw_node_at(node, i, &member) == GW_OK; i++) {
        if (!member.key.text || gwi_compare_names(member.key.text, name) != 0)
            continue;
        found = i;
        if (strcmp(member.key.text, name) == 0)
            break;
    }
    return gw_node_at(node, found, part);
}

gw_status gw_node_find(const gw_node *node, gw_value key, gw_node *part)
{
    if (node->value.type == GW_TYPE_STRUCT && key.text)
        return find_member(node, key.text, part);
    if (node->value.type != GW_TYPE_MAP)
        return GW_ERROR_TYPE;
    const gw_row *row;
    gw_status status =
        gw_table_select_one(inner_of(node), GW_KEY_INDEX, (gw_value[]){gw_key_int(node->first), key}, 2, &row);
    if (status == GW_ERROR_NO_ROW || node->count == 0) // an empty map starts where the next one does
        return GW_ERROR_NOT_FOUND;
    return status == GW_OK ? read_entry(inner_of(node), row, part) : status;
}

gw_status gw_node_follow(const gw_node *node, const gw_table **table, const gw_row **row)
{
    if (node->value.type == GW_TYPE_NULL || gwi_is_nested(node->value.type))
        return node->value.type == GW_TYPE_NULL ? GW_ERROR_NULL : GW_ERROR_TYPE;
    gw_status status = gwi_follow(node->table, node->column, &node->value, row);
    if (status == GW_OK)
        *table = node->table->config->tables[node->table->columns[node->column].file.target - 1];
    return status;
}
