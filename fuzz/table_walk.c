#include "fuzz/table_walk.h"

#include <stdio.h>

static void read_value(gw_status status, const gw_value *value, bool sound)
{
    char buffer[GW_VALUE_TEXT_BYTES];
    REQUIRE(status == GW_OK || !sound);
    if (status == GW_OK)
        REQUIRE(strlen(gw_value_format(value, buffer)) > 0 || value->text);
}

// A forged file may share one plain list among many cells, so this stops after so many values.
// NOLINTNEXTLINE(misc-no-recursion): the reader limits the depth
static void read_node(const gw_node *node, int *left, bool sound)
{
    const gw_table *table;
    const gw_row *row;
    gw_node part, found;
    gw_node_follow(node, &table, &row);
    if (node->value.type < GW_TYPE_STRUCT)
        read_value(GW_OK, &node->value, sound);
    for (uint32_t i = 0; i < node->count && --*left > 0; i++) {
        gw_status status = gw_node_at(node, i, &part);
        REQUIRE(status == GW_OK || !sound);
        if (status != GW_OK)
            continue;
        if (node->value.type != GW_TYPE_LIST && node->count < 100)
            REQUIRE(gw_node_find(node, part.key, &found) == GW_OK || !sound);
        read_node(&part, left, sound);
    }
}

static void read_cell(const gw_table *table, const gw_row *row, int column, bool sound)
{
    gw_value value;
    gw_list list;
    const gw_row *target;
    const char *text;
    gw_table_int(table, row, column, &value.integer);
    gw_table_float(table, row, column, &value.real);
    gw_table_string(table, row, column, &text);
    gw_table_follow(table, row, column, &target);
    gw_rows inner;
    if (gw_table_rows(table, row, column, &inner) == GW_OK && inner.count)
        REQUIRE(gw_rows_at(&inner, inner.count - 1) == gw_table_row(inner.table, inner.first + inner.count - 1));
    if (gw_table_list(table, row, column, &list) == GW_OK)
        gw_list_follow(&list, 0, &target);
    gw_node node;
    gw_status status = gw_table_node(table, row, column, &node);
    REQUIRE(status == GW_OK || !sound);
    if (status == GW_OK)
        read_node(&node, &(int){200}, sound);
}

static void find_again(const gw_table *table, const gw_row *row, int index, bool sound)
{
    gw_index_info info;
    REQUIRE(gw_table_index_info(table, index, &info) == GW_OK);
    gw_value key[GW_MAX_INDEX_COLUMNS] = {{.type = GW_TYPE_NULL}};
    size_t count = (size_t)info.column_count;
    for (size_t i = 0; i < count; i++)
        gw_table_value(table, row, info.columns[i], &key[i]);
    if (count == 1 && key->type >= GW_TYPE_BOOL && key->type <= GW_TYPE_DATETIME)
        *key = gw_key_int(key->integer); // which the inline code takes
    gw_rows hashed, bisected;
    const gw_row *nearest,
        *found = key->text ? gw_table_find_string(table, key->text) : gw_table_find(table, key->integer);
    gw_table_select(table, index, key, count, &hashed);
    gw_table_range(table, index, key, key, count, &bisected);
    gw_table_nearest(table, index, key, count, GW_AT_OR_BELOW, &nearest);
    bool listed = false;
    for (uint32_t i = 0; i < hashed.count && !listed; i++)
        listed = gw_rows_at(&hashed, i) == row;
    REQUIRE(!sound || (listed && hashed.count == bisected.count && gw_rows_at(&hashed, 0) == gw_rows_at(&bisected, 0)));
    if (index == GW_KEY_INDEX && count == 1 && key->type != GW_TYPE_FLOAT && key->type != GW_TYPE_DOUBLE)
        REQUIRE(!sound || found == row);
    if (found)
        read_cell(table, found, gw_table_column_count(table) - 1, sound);
}

// A number near a key is a key too, or else is not found.
static void find_neighbours(const gw_table *table, const gw_row *row, bool sound)
{
    gw_index_info info;
    gw_value cell;
    REQUIRE(gw_table_index_info(table, GW_KEY_INDEX, &info) == GW_OK);
    if (info.column_count != 1 || gw_table_value(table, row, info.columns[0], &cell) != GW_OK ||
        cell.type < GW_TYPE_INT8 || cell.type > GW_TYPE_DATETIME)
        return;
    for (int bit = 0; bit < 64; bit += 1 + bit / 8) {
        gw_value key = gw_key_int((int64_t)((uint64_t)cell.integer + (UINT64_C(1) << bit)));
        const gw_row *found = gw_table_find(table, key.integer);
        gw_rows bisected;
        gw_table_range(table, GW_KEY_INDEX, &key, &key, 1, &bisected);
        REQUIRE(!sound || found == gw_rows_at(&bisected, 0));
        REQUIRE(!found || gw_table_value(table, found, info.columns[0], &(gw_value){0}) != GW_ERROR_NO_ROW);
    }
}

// The file as an outline, and under the outline of another.
static void bind_both_ways(const gw_config *config)
{
    static const char sheet[] = "id,name,kind\nint,string#unique,enum(weapon|armor=5)#index\n";
    gw_config *other =
        gw_config_compile(&(gw_compile_desc){&(gw_table_source){"items.csv", sheet, sizeof sheet - 1}, 1}, NULL);
    size_t size;
    const void *outline = gw_config_bytes(other, &size);
    gw_config_bind(config, outline, size, NULL);
    outline = gw_config_bytes(config, &size);
    gw_config_bind(other, outline, size, NULL);
    gw_config_close(other);
}

void walk_tables(gw_config *config, bool sound)
{
    if (config)
        bind_both_ways(config);
    for (int i = 0; i < gw_config_table_count(config); i++) {
        const gw_table *table = gw_config_table_at(config, i);
        REQUIRE(gw_config_table(config, gw_table_name(table)) == table || !sound);
        for (uint32_t position = 0; position < gw_table_row_count(table) && position < 50; position++) {
            for (int column = 0; column < gw_table_column_count(table); column++)
                read_cell(table, gw_table_row(table, position), column, sound);
            for (int index = 0; index < gw_table_index_count(table); index++)
                find_again(table, gw_table_row(table, position), index, sound);
            find_neighbours(table, gw_table_row(table, position), sound);
        }
    }
    gw_config_close(config);
}

static void read_schema(const char *json, void *user)
{
    (void)user;
    REQUIRE(json[0] == '{' && json[strlen(json) - 1] == '\n');
}

void compile_and_walk(const char *name, const void *bytes, size_t size, gw_compile_desc desc)
{
    // The two sides of a \x1c are the parts of one table.
    const char *all = size ? bytes : "", *mark = strstr(name, "xlsx") ? NULL : memchr(all, 0x1c, size);
    char second[16];
    snprintf(second, sizeof second, "u%s", name);
    size_t first_size = mark ? (size_t)(mark - all) : size;
    desc.sources =
        (gw_table_source[]){{name, all, first_size}, {second, mark ? mark + 1 : "", size - first_size - !!mark}};
    desc.source_count = mark ? 2 : 1;
    desc.merges = (const char *[]){"t=*"};
    desc.merge_count = mark != NULL;
    desc.on_schema = read_schema;
    gw_error error;
    gw_config *config = gw_config_compile(&desc, &error);
    REQUIRE(config || error.status == GW_ERROR_DATA);
    walk_tables(config, true);
}
