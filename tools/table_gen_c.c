// The typed C header. Binding gives each column its number, so a getter only loads the cell's offset and the cell.
#include "tools/table_gen.h"

#include "config/format.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct header {
    table_generator *gen;
    gw_writer *out;
    const char *prefix, *tables_type;
    const char **row_types; // as in the generator

    // The table being written.
    int position;
    const gw_table *table;
    const char *row_type;
    const char **cell_types; // by column
} header;

static const struct {
    const char *type, *loader, *unit;
} c_types[GW_TYPE_ANY + 1] = {
    [GW_TYPE_BOOL] = {"bool ", "uint8", ""},
    [GW_TYPE_INT8] = {"int8_t ", "int8", ""},
    [GW_TYPE_UINT8] = {"uint8_t ", "uint8", ""},
    [GW_TYPE_INT16] = {"int16_t ", "int16", ""},
    [GW_TYPE_UINT16] = {"uint16_t ", "uint16", ""},
    [GW_TYPE_INT32] = {"int32_t ", "int32", ""},
    [GW_TYPE_UINT32] = {"uint32_t ", "uint32", ""},
    [GW_TYPE_INT64] = {"int64_t ", "int64", ""},
    [GW_TYPE_UINT64] = {"uint64_t ", "uint64", ""},
    [GW_TYPE_ENUM] = {NULL, "int32", ""},
    [GW_TYPE_DATE] = {"int32_t ", "int32", "/* Days since 1970. */\n"},
    [GW_TYPE_TIME] = {"int64_t ", "int64", "/* Milliseconds. */\n"},
    [GW_TYPE_DATETIME] = {"int64_t ", "int64", "/* Milliseconds since 1970. */\n"},
    [GW_TYPE_FLOAT] = {"float ", "float", ""},
    [GW_TYPE_DOUBLE] = {"double ", "double", ""},
    [GW_TYPE_STRING] = {"const char *", NULL, ""},
};

static bool is_inner(const header *code)
{
    return code->gen->row_types[code->position].holder != GW_TYPE_NULL;
}

static const char *member(const header *code, const char *verb, const char *name)
{
    return table_identifier(code->gen, false, code->row_type, verb, name);
}

// Writes the C type of a column's values, ready for a name to follow.
static void add_type(const header *code, int column)
{
    gw_type type = table_column(code->table, column).type;
    if (type == GW_TYPE_ENUM)
        gwi_write_format(code->out, "%s ", code->cell_types[column]);
    else
        gwi_write_text(code->out, c_types[type].type);
}

static const char *define_enum(header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char **noted = table_enum_type(code->gen, info.enum_name);
    if (*noted)
        return *noted;
    const char *type = *info.enum_name ? table_identifier(code->gen, false, code->prefix, info.enum_name, "")
                                       : member(code, info.name, "");
    *noted = type;
    gwi_write_format(code->out, "typedef enum %s GWI_ANY_INT32 {\n", type);
    gw_value label;
    for (uint32_t i = 0; gw_table_label(code->table, column, i, &label) == GW_OK; i++)
        gwi_write_format(code->out, "    %s = %" PRId64 ",\n", table_identifier(code->gen, true, type, label.text, ""),
                         label.integer);
    gwi_write_format(code->out, "} %s;\n\n", type);
    return type;
}

static void add_numbers(const header *code)
{
    gwi_write_text(code->out, "/* For the calls in gamewire/config.h. */\nenum {\n");
    if (!is_inner(code))
        gwi_write_format(code->out, "    %s = %d,\n", table_identifier(code->gen, true, code->row_type, "table", ""),
                         code->position);
    for (int i = 0; i < gw_table_column_count(code->table); i++)
        gwi_write_format(code->out, "    %s = %d,\n",
                         table_identifier(code->gen, true, code->row_type, "column", table_column(code->table, i).name),
                         i);
    for (int i = 1; i < gw_table_index_count(code->table); i++)
        gwi_write_format(code->out, "    %s = %d,\n",
                         table_identifier(code->gen, true, code->row_type, "index", table_index(code->table, i).name),
                         i);
    gwi_write_text(code->out, "};\n\n");
}

static void add_iteration(const header *code)
{
    const char *row = code->row_type;
    gwi_write_format(
        code->out,
        "static inline uint32_t %s(const %s *tables)\n{\n    return gw_table_row_count(tables->table[%d]);\n}\n\n",
        member(code, "count", ""), code->tables_type, code->position);
    gwi_write_format(
        code->out,
        "static inline %s %s(const %s *tables, uint32_t position)\n{\n"
        "    %s found = {tables->table[%d], gw_table_row(tables->table[%d], position)};\n    return found;\n}\n\n",
        row, member(code, "at", ""), code->tables_type, row, code->position, code->position);
}

static void add_row_of_rows(const header *code)
{
    const char *row = code->row_type;
    gwi_write_format(code->out,
                     "static inline %s %s(const gw_rows *rows, uint32_t position)\n{\n"
                     "    %s found = {rows->table, gw_rows_at(rows, position)};\n    return found;\n}\n\n",
                     row, member(code, "in", ""), row);
}

static const char *key_maker(gw_type type)
{
    return type == GW_TYPE_STRING ? "string(" : gwi_is_real(type) ? "float((double)" : "int((int64_t)";
}

static void add_key_array(const header *code, const gw_index_info *info)
{
    gwi_write_text(code->out, "    const gw_value key[] = {");
    for (int i = 0; i < info->column_count; i++)
        gwi_write_format(code->out, "%sgw_key_%skey%d)", i ? ", " : "",
                         key_maker(table_column(code->table, info->columns[i]).type), i + 1);
    gwi_write_text(code->out, "};\n");
}

static void add_lookup(const header *code, int index)
{
    gw_index_info info = table_index(code->table, index);
    const char *name = member(code, info.unique ? "find" : "select", index == GW_KEY_INDEX ? "" : info.name);
    gwi_write_format(code->out, "GWI_LOOKUP %s %s(const %s *tables", info.unique ? code->row_type : "gw_rows", name,
                     code->tables_type);
    for (int i = 0; i < info.column_count; i++) {
        gwi_write_text(code->out, ", ");
        add_type(code, info.columns[i]);
        gwi_write_format(code->out, "key%d", i + 1);
    }
    gwi_write_format(code->out, ")\n{\n    const gw_table *table = tables->table[%d];\n", code->position);
    gw_type first = table_column(code->table, info.columns[0]).type;
    if (index == GW_KEY_INDEX && info.column_count == 1 && (first < GW_TYPE_FLOAT || first == GW_TYPE_STRING)) {
        gwi_write_format(code->out, "    %s found = {table, %skey1)};\n", code->row_type,
                         first == GW_TYPE_STRING ? "gw_table_find_string(table, " : "gw_table_find(table, (int64_t)");
    } else {
        add_key_array(code, &info);
        gwi_write_format(code->out, "    %s found%s;\n    gw_table_select%s(table, %d, key, %d, &found%s);\n",
                         info.unique ? code->row_type : "gw_rows", info.unique ? " = {table, NULL}" : "",
                         info.unique ? "_one" : "", index, info.column_count, info.unique ? ".row" : "");
    }
    gwi_write_text(code->out, "    return found;\n}\n\n");
}

static void add_load(const header *code, int column, const char *base, const char *offset)
{
    gw_column_info info = table_column(code->table, column);
    if (info.type == GW_TYPE_ENUM)
        gwi_write_format(code->out, "(%s)", code->cell_types[column]);
    if (info.type != GW_TYPE_STRING)
        gwi_write_format(code->out, "gwi_load_%s(%s, %s)%s;\n", c_types[info.type].loader, base, offset,
                         info.type == GW_TYPE_BOOL ? " != 0" : "");
    else if (info.is_list)
        gwi_write_text(code->out, "gwi_item_string(&list, position);\n");
    else
        gwi_write_format(code->out, "gwi_cell_string(of.table, of.row, %d, %s);\n", column, offset);
}

// An inferred double has its text too. Its table has a row, or there would have been nothing to infer from.
static void add_text_getter(const header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *text;
    gw_status status = gw_table_string(code->table, gw_table_row(code->table, 0), column, &text);
    if (info.type == GW_TYPE_DOUBLE && (status == GW_OK || status == GW_ERROR_NULL))
        gwi_write_format(code->out,
                         "/* As it was typed, such as 1.10; NULL if empty. */\nstatic inline const char *%s(%s of)\n{\n"
                         "    const char *text = NULL;\n    assert(of.row && \"the lookup found no row\");\n"
                         "    gw_table_string(of.table, of.row, %d, &text);\n    return text;\n}\n\n",
                         member(code, "text", info.name), code->row_type, column);
}

static void add_getter(const header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    char offset[48];
    snprintf(offset, sizeof offset, "gwi_place_in(of.table, %d)->offset", column);
    bool returns_value = !info.nullable || info.type == GW_TYPE_STRING;
    gwi_write_format(code->out, "%sstatic inline %s", c_types[info.type].unit, returns_value ? "" : "bool ");
    if (returns_value)
        add_type(code, column);
    gwi_write_format(code->out, "%s(%s of%s", member(code, "get", info.name), code->row_type,
                     returns_value ? "" : ", ");
    if (!returns_value)
        add_type(code, column);
    gwi_write_text(code->out, returns_value ? ")\n{\n" : "*value)\n{\n");
    gwi_write_text(code->out, "    assert(of.row && \"the lookup found no row\");\n");
    if (info.nullable)
        gwi_write_format(code->out, "    if (gwi_is_null(gwi_place_in(of.table, %d), of.row))\n        return %s;\n",
                         column, returns_value ? "NULL" : "false");
    gwi_write_text(code->out, returns_value ? "    return " : "    *value = ");
    add_load(code, column, "of.row", offset);
    gwi_write_text(code->out, returns_value ? "}\n\n" : "    return true;\n}\n\n");
}

// Returns the name of the function that gives the list.
static const char *add_list_getters(const header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *list = member(code, "list", info.name);
    gwi_write_format(code->out,
                     "static inline gw_list %s(%s of)\n{\n    gw_list list = {0, 0, NULL, NULL};\n"
                     "    gw_table_list(of.table, of.row, %d, &list);\n    return list;\n}\n\n",
                     list, code->row_type, column);
    gwi_write_format(code->out, "%sstatic inline bool %s(%s of, uint32_t position, ", c_types[info.type].unit,
                     member(code, "get", info.name), code->row_type);
    add_type(code, column);
    gwi_write_format(
        code->out,
        "*value)\n{\n    gw_list list = %s(of);\n    if (position >= list.count)\n        return false;\n    *value = ",
        list);
    char offset[32];
    snprintf(offset, sizeof offset, "(size_t)position * %" PRIu32, gwi_type_size(info.type));
    add_load(code, column, "list.items", offset);
    gwi_write_text(code->out, "    return true;\n}\n\n");
    return list;
}

static void add_follow(const header *code, int column, const char *list)
{
    gw_column_info info = table_column(code->table, column);
    int target = table_target(code->gen, code->table, column);
    // The target comes from the row's own config, since a row may outlive a reload.
    gwi_write_format(
        code->out,
        "static inline %s %s(%s of%s)\n{\n    %s found = {NULL, NULL};\n    gw_column_info info;\n"
        "    if (gw_table_column_info(of.table, %d, &info) == GW_OK)\n        found.table = info.target;\n",
        code->row_types[target], member(code, "follow", info.name), code->row_type, list ? ", uint32_t position" : "",
        code->row_types[target], column);
    if (list)
        gwi_write_format(code->out, "    gw_list list = %s(of);\n    gw_list_follow(&list, position, &found.row);\n",
                         list);
    else
        gwi_write_format(code->out, "    gw_table_follow(of.table, of.row, %d, &found.row);\n", column);
    gwi_write_text(code->out, "    return found;\n}\n\n");
}

static void add_node_getter(const header *code, int column)
{
    gwi_write_format(code->out,
                     "static inline gw_node %s(%s of)\n{\n    gw_node node;\n    memset(&node, 0, sizeof node);\n"
                     "    gw_table_node(of.table, of.row, %d, &node);\n    return node;\n}\n\n",
                     member(code, "get", table_column(code->table, column).name), code->row_type, column);
}

static void add_map_lookup(const header *code, int column, const char *entry, const char *list)
{
    gw_column_info info = table_column(code->table, column);
    gw_type key = table_column(info.target, GWI_MAP_KEY).type;
    gwi_write_format(code->out,
                     "static inline %s %s(%s of, %skey)\n{\n    gw_rows rows = %s(of);\n"
                     "    const gw_value whole[] = {gw_key_int(rows.first), gw_key_%skey)};\n"
                     "    %s found = {rows.table, NULL};\n    if (rows.count)\n"
                     "        gw_table_select_one(rows.table, GW_KEY_INDEX, whole, 2, &found.row);\n"
                     "    return found;\n}\n\n",
                     entry, member(code, "entry", info.name), code->row_type,
                     c_types[key == GW_TYPE_ENUM ? GW_TYPE_INT32 : key].type, list, key_maker(key), entry);
}

static void add_nested_getters(const header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *inner = code->row_types[table_target(code->gen, code->table, column)];
    const char *list = info.is_list || info.type == GW_TYPE_MAP ? member(code, "list", info.name) : NULL;
    char rows[128];
    snprintf(
        rows, sizeof rows,
        "    assert(of.row && \"the lookup found no row\");\n    gw_rows rows = gwi_cell_rows(of.table, of.row, %d);\n",
        column);
    if (list)
        gwi_write_format(code->out, "static inline gw_rows %s(%s of)\n{\n%s    return rows;\n}\n\n", list,
                         code->row_type, rows);
    gwi_write_format(code->out,
                     "static inline %s %s(%s of%s)\n{\n%s    %s found = {rows.table, gw_rows_at(&rows, %s)};\n"
                     "    return found;\n}\n\n",
                     inner, member(code, "get", info.name), code->row_type, list ? ", uint32_t position" : "", rows,
                     inner, list ? "position" : "0");
    if (info.type == GW_TYPE_MAP)
        add_map_lookup(code, column, inner, list);
}

static void add_column(const header *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    if (gwi_is_nested(info.type)) {
        (info.type == GW_TYPE_ANY ? add_node_getter : add_nested_getters)(code, column);
        return;
    }
    const char *list = info.is_list ? add_list_getters(code, column) : NULL;
    if (!list)
        add_getter(code, column);
    add_text_getter(code, column);
    if (info.target)
        add_follow(code, column, list);
}

static void add_table(header *code)
{
    int columns = code->gen->row_types[code->position].column_count;
    code->table = code->gen->row_types[code->position].table;
    code->row_type = code->row_types[code->position];
    gwi_write_format(code->out, "/* ---- %s ---- */\n\n", code->row_type);
    add_numbers(code);
    if (!is_inner(code))
        add_iteration(code);
    add_row_of_rows(code);
    code->cell_types = table_resize(code->cell_types, (size_t)columns, sizeof *code->cell_types);
    for (int column = 0; column < columns; column++)
        code->cell_types[column] = table_column(code->table, column).label_count ? define_enum(code, column) : NULL;
    for (int index = 0; index < gw_table_index_count(code->table) && !is_inner(code); index++)
        if (table_index(code->table, index).column_count)
            add_lookup(code, index);
    for (int column = 0; column < columns; column++)
        add_column(code, column);
}

static const char *add_outline(const header *code)
{
    size_t size;
    unsigned char *outline = table_outline(code->gen, &size);
    const char *name = table_identifier(code->gen, false, code->prefix, "schema_outline", "");
    gwi_write_format(code->out, "/* For gw_live_config_desc. */\nstatic const uint64_t %s[] = {", name);
    for (size_t at = 0; at < size; at += 8)
        gwi_write_format(code->out, "%s0x%" PRIx64 "u,", at % 40 ? " " : "\n    ", gwi_load_uint64(outline, at));
    gwi_write_text(code->out, "\n};\n\n");
    free(outline);
    return name;
}

static void add_opening(header *code, int count)
{
    table_generator *gen = code->gen;
    const char *guard = table_identifier(gen, true, code->prefix, "generated_h", "");
    const char *hash = table_identifier(gen, true, code->prefix, "schema_hash", "");
    gwi_write_format(
        code->out,
        "/* Written by `gamewire table gen`. Do not edit it.\n *\n"
        " * A lookup that finds nothing gives a result whose `row` is NULL; check that before you read from it.\n"
        " * A getter that returns bool and takes `value` returns false for an empty cell, or past the end of a list.\n"
        " * An empty cell of a nullable string is NULL. */\n"
        "#ifndef %s\n#define %s\n\n#include <assert.h>\n#include <gamewire/config.h>\n\n#define %s "
        "UINT64_C(0x%016" PRIx64 ")\n\n",
        guard, guard, hash, gw_config_schema_hash(gen->config));
    gwi_write_format(code->out, "typedef struct %s {\n    const gw_table *table[%d];\n} %s;\n\n", code->tables_type,
                     count, code->tables_type);
    const char *outline = add_outline(code);
    gwi_write_format(
        code->out,
        "/* Fails with GW_ERROR_SCHEMA if `config` lacks something that this header reads. It may have more. */\n"
        "static inline gw_status %s(%s *tables, const gw_config *config, gw_error *error)\n{\n",
        table_identifier(gen, false, code->prefix, "bind", ""), code->tables_type);
    gwi_write_format(code->out,
                     "    gw_error unused;\n    error = error ? error : &unused;\n"
                     "    const gw_config *bound = gw_config_bind(config, %s, sizeof %s, error);\n"
                     "    for (int i = 0; i < %d; i++)\n        tables->table[i] = gw_config_table_at(bound, i);\n"
                     "    return bound ? GW_OK : error->status;\n}\n\n",
                     outline, outline, count);
}

void table_generate_c(table_generator *gen)
{
    int count = gw_config_table_count(gen->config);
    header code = {gen, &gen->code, .prefix = table_identifier(gen, false, gen->prefix, "", "")};
    code.tables_type = table_identifier(gen, false, code.prefix, "tables", "");
    code.row_types = table_resize(NULL, (size_t)gen->row_type_count, sizeof *code.row_types);
    add_opening(&code, count);
    for (int i = 0; i < gen->row_type_count; i++) {
        const char *type = table_identifier(gen, false, code.prefix, gen->row_types[i].name, "");
        gwi_write_format(code.out, "typedef struct %s {\n    const gw_table *table;\n    const gw_row *row;\n} %s;\n\n",
                         type, type);
        code.row_types[i] = type;
    }
    for (; code.position < gen->row_type_count; code.position++)
        add_table(&code);
    gwi_write_text(code.out, "#endif\n");
    free(code.row_types);
    free(code.cell_types);
}
