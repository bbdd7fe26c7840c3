#include "tables.h"
#include "config/format.h"
#include "convert.h"

#include <gamewire/config.h>

#include <stdlib.h>
#include <string.h>

/* ---- GamewireTable, whose rows a script gets as Dictionaries ---- */

// An open file, whose config reads the bytes where they lie.
typedef struct file {
    gw_config *config;
    gd_variant bytes;
} file;

static void close_file(file *open)
{
    gw_config_close(open->config);
    gd_free(&open->bytes);
}

enum {
    MAX_MEMBER_NAMES = 64
};

typedef struct table {
    gd_object object;
    file file;
    const gw_table *table; // NULL if a script made the object
    gd_variant columns;    // their numbers, by name
    // The Strings that all rows share as keys: the columns', and then those of the members of structs.
    struct name {
        const char *text;
        gd_variant string;
    } * names;
    size_t column_count, name_count;
} table;

static gd_variant scalar_of(const gw_value *value)
{
    switch (value->type) {
    case GW_TYPE_NULL:
        return GD_NIL;
    case GW_TYPE_BOOL:
        return gd_bool(value->integer);
    case GW_TYPE_FLOAT:
    case GW_TYPE_DOUBLE:
        return gd_float(value->real);
    case GW_TYPE_ENUM:
    case GW_TYPE_STRING:
        return gd_string(value->text);
    default:
        return gd_int(value->integer);
    }
}

static void put_part(const table *self, const gd_variant *parts, const gw_value *key, gd_variant value)
{
    for (size_t i = self->column_count; i < self->name_count; i++) {
        if (self->names[i].text == key->text) {
            gd_put_shared(parts, &self->names[i].string, value);
            return;
        }
    }
    gd_put(parts, scalar_of(key), value);
}

// NOLINTNEXTLINE(misc-no-recursion): the library bounds a value's depth
static gd_variant value_of(const table *self, const gw_node *node)
{
    gw_type type = node->value.type;
    if (type != GW_TYPE_LIST && type != GW_TYPE_STRUCT && type != GW_TYPE_MAP)
        return scalar_of(&node->value);
    gd_variant parts = type == GW_TYPE_LIST ? gd_array(node->count) : gd_empty(GD_TYPE_DICTIONARY);
    gw_node part;
    for (uint32_t i = 0; gw_node_at(node, i, &part) == GW_OK; i++) {
        if (type == GW_TYPE_LIST)
            gd_set_at(&parts, i, value_of(self, &part));
        else
            put_part(self, &parts, &part.key, value_of(self, &part));
    }
    return parts;
}

static gd_variant cell_of(const table *self, const gw_row *row, int column)
{
    gw_node node;
    return gw_table_node(self->table, row, column, &node) == GW_OK ? value_of(self, &node) : GD_NIL;
}

// Empty if there is no row.
static gd_variant row_of(const table *self, const gw_row *row)
{
    gd_variant cells = gd_empty(GD_TYPE_DICTIONARY);
    for (size_t column = 0; row && column < self->column_count; column++)
        gd_put_shared(&cells, &self->names[column].string, cell_of(self, row, (int)column));
    return cells;
}

static gd_variant rows_of(const table *self, const gw_rows *rows)
{
    gd_variant array = gd_array(rows->count);
    for (uint32_t i = 0; i < rows->count; i++)
        gd_set_at(&array, i, row_of(self, gw_rows_at(rows, i)));
    return array;
}

static const gw_table *table_of(gd_call *call)
{
    const gw_table *source = ((table *)call->self)->table;
    if (!source)
        GD_FAIL(call, GW_ERROR_NO_TABLE, "a table comes from GamewireTables.get_table, not from new()");
    return source;
}

typedef struct key {
    gw_value parts[GW_MAX_INDEX_COLUMNS];
    size_t count;
} key;

// Godot reads every number in JSON as a float. An integer fits a column of floats too, so the column does not matter.
static gw_value number_key(double number)
{
    bool is_exact = number > -0x1p53 && number < 0x1p53; // a larger one may have been rounded to another row's key
    return is_exact && number == (double)(int64_t)number ? gw_key_int((int64_t)number) : gw_key_float(number);
}

static gw_value part_of(gd_call *call, const gd_variant *value)
{
    gd_type type = godot.variant_get_type(value);
    if (type == GD_TYPE_INT)
        return gw_key_int(gd_int_of(value));
    if (type == GD_TYPE_BOOL)
        return (gw_value){GW_TYPE_BOOL, gd_bool_of(value)};
    if (type == GD_TYPE_FLOAT)
        return number_key(gd_float_of(value));
    if (type == GD_TYPE_STRING || type == GD_TYPE_STRING_NAME)
        return gw_key_string(gd_text(call, value));
    if (type)
        GD_FAIL(call, GW_ERROR_TYPE, "a key cannot be of type %s", gd_type_name(call, type));
    return gw_key_string(NULL);
}

// From one value, or from an Array with one for each column.
static key key_of(gd_call *call, const gd_variant *value)
{
    if (godot.variant_get_type(value) != GD_TYPE_ARRAY)
        return (key){{part_of(call, value)}, 1};
    key result = {.count = gd_size(value)};
    if (result.count > GW_MAX_INDEX_COLUMNS)
        GD_FAIL(call, GW_ERROR_ARGUMENT, "a key has at most %d values", GW_MAX_INDEX_COLUMNS);
    for (size_t i = 0; i < result.count && !gd_failed(call); i++) {
        gd_variant part = gd_at(value, i);
        result.parts[i] = part_of(call, &part);
        gd_free(&part);
    }
    return result;
}

// The index that the first argument names.
static int index_of(gd_call *call, const gw_table *source)
{
    const char *name = gd_text(call, call->arguments[0]);
    int index = *name ? gw_table_index(source, name) : GW_KEY_INDEX;
    if (index < 0)
        GD_FAIL(call, GW_ERROR_NO_INDEX, "the table %s has no index \"%s\"", gw_table_name(source), name);
    return index;
}

// Fails the call if one of the key's values does not suit its column.
static void check_values(gd_call *call, const gw_table *source, int index, const key *wanted)
{
    gw_index_info info;
    gw_column_info column;
    if (gw_table_index_info(source, index, &info))
        return;
    for (size_t i = 0; i < wanted->count && i < (size_t)info.column_count && !gd_failed(call); i++) {
        gw_status status = gw_table_select(source, index, wanted->parts, i + 1, &(gw_rows){0});
        if (!status || status == GW_ERROR_NO_ROW || gw_table_column_info(source, info.columns[i], &column))
            continue;
        const char *text = gd_literal(call, scalar_of(&wanted->parts[i]));
        if (status == GW_ERROR_NOT_FOUND)
            GD_FAIL(call, status, "the column \"%s\" of the table %s has no label %s", column.name,
                    gw_table_name(source), text);
        else
            GD_FAIL(call, status, "the key %s does not fit the column \"%s\" of the table %s, whose type is %s", text,
                    column.name, gw_table_name(source), gwi_type_name(column.type));
    }
}

// A missing row is an answer, and any other failure of a query is a mistake in its key.
static void check_query(gd_call *call, const gw_table *source, int index, const key *wanted, gw_status status)
{
    gw_index_info info;
    gw_column_info first;
    if (status == GW_OK || status == GW_ERROR_NO_ROW || gw_table_index_info(source, index, &info))
        return;
    check_values(call, source, index, wanted);
    if (info.column_count && gw_table_column_info(source, info.columns[0], &first) == GW_OK)
        GD_FAIL(call, status,
                "the key does not fit the table %s, which is searched by %d column(s), from \"%s\" on: %s",
                gw_table_name(source), info.column_count, first.name, gw_status_text(status));
    else
        GD_FAIL(call, status, "the table %s has no key", gw_table_name(source));
}

static const gw_row *find_row(gd_call *call, const gw_table *source)
{
    // A hit on a key of one integer needs no look at the schema.
    bool is_integer = godot.variant_get_type(call->arguments[0]) == GD_TYPE_INT;
    const gw_row *row = is_integer ? gw_table_find(source, gd_int_of(call->arguments[0])) : NULL;
    if (row)
        return row;
    key wanted = key_of(call, call->arguments[0]);
    gw_index_info info;
    if (!gd_failed(call) && gw_table_index_info(source, GW_KEY_INDEX, &info) == GW_OK)
        check_query(call, source, GW_KEY_INDEX, &wanted,
                    wanted.count != (size_t)info.column_count
                        ? GW_ERROR_ARGUMENT
                        : gw_table_select_one(source, GW_KEY_INDEX, wanted.parts, wanted.count, &row));
    return row;
}

static gd_variant find(gd_call *call)
{
    return row_of(call->self, find_row(call, table_of(call)));
}

static gd_variant has(gd_call *call)
{
    return gd_bool(find_row(call, table_of(call)));
}

// The column that the second argument names, in any letter case.
static int column_of(gd_call *call)
{
    const table *self = call->self;
    gd_variant number;
    uint8_t is_known;
    godot.variant_get_keyed(&self->columns, call->arguments[1], &number, &is_known);
    if (is_known)
        return (int)gd_int_of(&number);
    const char *name = gd_text(call, call->arguments[1]);
    int column = gw_table_column(self->table, name);
    if (column < 0)
        GD_FAIL(call, GW_ERROR_NO_COLUMN, "the table %s has no column \"%s\"", gw_table_name(self->table), name);
    return column;
}

static gd_variant get_value(gd_call *call)
{
    const gw_row *row = find_row(call, table_of(call));
    return gd_failed(call) ? GD_NIL : cell_of(call->self, row, column_of(call));
}

static gd_variant size(gd_call *call)
{
    return gd_int(gw_table_row_count(table_of(call)));
}

static gd_variant get_row(gd_call *call)
{
    const gw_table *source = table_of(call);
    uint32_t position = gd_uint32(call, "the position", call->arguments[0]);
    if (position >= gw_table_row_count(source))
        GD_FAIL(call, GW_ERROR_NO_ROW, "the table %s has no row at position %lu", gw_table_name(source),
                (unsigned long)position);
    return row_of(call->self, gd_failed(call) ? NULL : gw_table_row(source, position));
}

static gd_variant select_rows(gd_call *call)
{
    const gw_table *source = table_of(call);
    int index = index_of(call, source);
    key wanted = key_of(call, call->arguments[1]);
    gw_rows rows = {0};
    if (!gd_failed(call))
        check_query(call, source, index, &wanted, gw_table_select(source, index, wanted.parts, wanted.count, &rows));
    return rows_of(call->self, &rows);
}

static gd_variant select_range(gd_call *call)
{
    const gw_table *source = table_of(call);
    int index = index_of(call, source);
    key low = key_of(call, call->arguments[1]), high = key_of(call, call->arguments[2]);
    bool has_low = godot.variant_get_type(call->arguments[1]), has_high = godot.variant_get_type(call->arguments[2]);
    if (has_low && has_high && low.count != high.count)
        GD_FAIL(call, GW_ERROR_ARGUMENT, "the two ends of a range must have as many values");
    gw_rows rows = {0};
    gw_status status = gd_failed(call)
                           ? GW_OK
                           : gw_table_range(source, index, has_low ? low.parts : NULL, has_high ? high.parts : NULL,
                                            has_low ? low.count : high.count, &rows);
    if (status)
        check_values(call, source, index, &low);
    check_query(call, source, index, &high, status);
    return rows_of(call->self, &rows);
}

static gd_variant nearest(gd_call *call, gw_nearest side)
{
    const gw_table *source = table_of(call);
    int index = index_of(call, source);
    key wanted = key_of(call, call->arguments[1]);
    const gw_row *row = NULL;
    if (!gd_failed(call))
        check_query(call, source, index, &wanted,
                    gw_table_nearest(source, index, wanted.parts, wanted.count, side, &row));
    return row_of(call->self, row);
}

static gd_variant at_or_below(gd_call *call)
{
    return nearest(call, GW_AT_OR_BELOW);
}

static gd_variant at_or_above(gd_call *call)
{
    return nearest(call, GW_AT_OR_ABOVE);
}

static gd_variant get_rows(gd_call *call)
{
    const gw_table *source = table_of(call);
    gd_variant array = gd_array(gw_table_row_count(source));
    for (uint32_t i = 0; i < gw_table_row_count(source); i++)
        gd_set_at(&array, i, row_of(call->self, gw_table_row(source, i)));
    return array;
}

// NOLINTNEXTLINE(misc-no-recursion): the library bounds a schema's depth
static void add_names(table *self, const gw_table *source)
{
    size_t room = self->column_count + MAX_MEMBER_NAMES;
    gw_column_info info;
    for (int i = 0; self->name_count < room && gw_table_column_info(source, i, &info) == GW_OK; i++)
        self->names[self->name_count++] = (struct name){info.name, gd_string(info.name)};
    for (int i = 0; self->name_count < room && gw_table_column_info(source, i, &info) == GW_OK; i++)
        if (info.type >= GW_TYPE_STRUCT && info.type != GW_TYPE_ANY)
            add_names(self, info.target);
}

// Nil if there is no memory.
static gd_variant new_table(const file *open, const gw_table *source)
{
    gd_variant reference;
    size_t count = (size_t)gw_table_column_count(source);
    table *self = gd_new(&gd_table_class, &reference);
    if (!self || !(self->names = malloc((count + MAX_MEMBER_NAMES) * sizeof *self->names))) {
        gd_free(&reference);
        return reference;
    }
    self->file = (file){gw_config_retain(open->config), gd_copy(&open->bytes)};
    self->table = source;
    self->column_count = count;
    add_names(self, source);
    self->columns = gd_empty(GD_TYPE_DICTIONARY);
    for (size_t i = 0; i < count; i++)
        gd_put_shared(&self->columns, &self->names[i].string, gd_int((int64_t)i));
    return reference;
}

static void destroy_table(void *object)
{
    table *self = object;
    for (size_t i = 0; i < self->name_count; i++)
        gd_free(&self->names[i].string);
    free(self->names);
    gd_free(&self->columns);
    close_file(&self->file);
}

static const gd_method table_methods[] = {
    {"find", find, {.kind = GD_DICTIONARY}, {{"key", GD_ANY}}},
    {"has", has, {.kind = GD_BOOL}, {{"key", GD_ANY}}},
    {"get_value", get_value, {.kind = GD_ANY}, {{"key", GD_ANY}, {"column", GD_TEXT}}},
    {"size", size, {.kind = GD_UINT32}},
    {"get_row", get_row, {.kind = GD_DICTIONARY}, {{"position", GD_UINT32}}},
    {"get_rows", get_rows, {.kind = GD_ARRAY}},
    {"select", select_rows, {.kind = GD_ARRAY}, {{"index", GD_TEXT}, {"key", GD_ANY}}},
    {"select_range", select_range, {.kind = GD_ARRAY}, {{"index", GD_TEXT}, {"low", GD_ANY}, {"high", GD_ANY}}},
    {"at_or_below", at_or_below, {.kind = GD_DICTIONARY}, {{"index", GD_TEXT}, {"key", GD_ANY}}},
    {"at_or_above", at_or_above, {.kind = GD_DICTIONARY}, {{"index", GD_TEXT}, {"key", GD_ANY}}},
    {0},
};

const gd_class gd_table_class = {"GamewireTable", "RefCounted", sizeof(table), .methods = table_methods,
                                 .destroy = destroy_table};

/* ---- GamewireTables, one file ---- */

typedef struct tables {
    gd_object object;
    file file;
} tables;

// After a failure the old tables stay.
static void open_bytes(gd_call *call, tables *self, const gd_variant *bytes)
{
    gw_config_desc desc = {0};
    desc.bytes = gd_bytes_of(bytes, &desc.size);
    if (!desc.bytes)
        GD_FAIL(call, GW_ERROR_TRUNCATED, "there are no bytes to read tables from");
    gw_config *config = gd_failed(call) ? NULL : gw_config_create(&desc, &call->error);
    if (config) {
        close_file(&self->file);
        // Another array over the same storage, which Godot copies if the script writes to its own.
        self->file = (file){config, gd_wrap(GD_TYPE_PACKED_BYTE_ARRAY, gd_unwrap(GD_TYPE_PACKED_BYTE_ARRAY, bytes))};
    }
}

static gd_variant load_from_buffer(gd_call *call)
{
    open_bytes(call, call->self, call->arguments[0]);
    return GD_NIL;
}

static gd_variant get_table(gd_call *call)
{
    const file *open = &((tables *)call->self)->file;
    const char *name = gd_text(call, call->arguments[0]);
    const gw_table *source = gw_config_table(open->config, name);
    gd_variant reference = source ? new_table(open, source) : GD_NIL;
    if (!godot.variant_get_type(&reference))
        GD_FAIL(call, GW_ERROR_NO_TABLE, source ? "there is no memory for the table %s" : "there is no table \"%s\"",
                name);
    return reference;
}

static gd_variant get_table_names(gd_call *call)
{
    const gw_config *config = ((tables *)call->self)->file.config;
    gd_variant names = gd_empty(GD_TYPE_PACKED_STRING_ARRAY);
    for (int i = 0; i < gw_config_table_count(config); i++)
        gd_append(&names, gd_string(gw_table_name(gw_config_table_at(config, i))));
    return names;
}

static void destroy_tables(void *self)
{
    close_file(&((tables *)self)->file);
}

static const gd_method tables_methods[] = {
    {"get_table", get_table, {.kind = GD_OBJECT, .text = "GamewireTable"}, {{"name", GD_TEXT}}},
    {"get_table_names", get_table_names, {.kind = GD_TEXTS}},
    {"load_from_buffer", load_from_buffer, {.kind = GD_ERROR}, {{"bytes", GD_BYTES}}},
    {"get_error_message", gd_get_error_message, {.kind = GD_TEXT}},
    {0},
};

const gd_class gd_tables_class = {"GamewireTables", "Resource", sizeof(tables), .methods = tables_methods,
                                  .destroy = destroy_tables};

/* ---- The loader of .gwt files ---- */

static gd_variant get_extensions(gd_call *call)
{
    (void)call;
    gd_variant extensions = gd_empty(GD_TYPE_PACKED_STRING_ARRAY);
    gd_append(&extensions, gd_string("gwt"));
    return extensions;
}

static gd_variant handles_type(gd_call *call)
{
    const char *type = gd_text(call, call->arguments[0]);
    return gd_bool(strcmp(type, gd_tables_class.name) == 0 || strcmp(type, gd_tables_class.parent) == 0);
}

static gd_variant get_resource_type(gd_call *call)
{
    const char *extension = strrchr(gd_text(call, call->arguments[0]), '.');
    return gd_string(extension && strcmp(extension, ".gwt") == 0 ? gd_tables_class.name : "");
}

static gd_variant load(gd_call *call)
{
    gd_variant reference = GD_NIL, bytes = gd_read_file(call, gd_text(call, call->arguments[0]));
    tables *made = gd_failed(call) ? NULL : gd_new(&gd_tables_class, &reference);
    if (made)
        open_bytes(call, made, &bytes);
    if (!made || !made->file.config)
        gd_assign(&reference, gd_error(made || gd_failed(call) ? call->error.status : GW_ERROR_MEMORY));
    gd_free(&bytes);
    return reference;
}

static const gd_method loader_methods[] = {
    {"_get_recognized_extensions", get_extensions, {.kind = GD_TEXTS}},
    {"_handles_type", handles_type, {.kind = GD_BOOL}, {{"type", GD_NAME}}},
    {"_get_resource_type", get_resource_type, {.kind = GD_TEXT}, {{"path", GD_TEXT}}},
    {"_load", load, {.kind = GD_ANY}, {{"path", GD_TEXT}}},
    {0},
};

const gd_class gd_tables_loader_class = {"GamewireTablesLoader", "ResourceFormatLoader", sizeof(gd_object),
                                         .methods = loader_methods};
