// Typed rows for C#: one class, with a type for each table, row, struct and enum inside it. Names in PascalCase are
// never keywords, and the library's types are spelled from the root, so that no table's name can hide one.
#include "tools/table_gen.h"

#include "config/format.h"
#include <inttypes.h>
#include <stdlib.h>

#define LIBRARY "global::Gamewire.Tables."
// Mono inlines only the shortest methods by itself.
#define INLINED "[Compiler::MethodImpl(Compiler::MethodImplOptions.AggressiveInlining)] "

typedef struct column_names {
    const char *property, *type; // the type is that of a single value, and NULL for a nested one
} column_names;

// An inner table has no property and no class. That of a list or a map has no row either.
typedef struct table_names {
    const char *property, *type, *row;
    column_names *columns;
} table_names;

typedef struct source {
    table_generator *gen;
    gw_writer *out;
    const char *outer;
    table_names *tables; // by row type

    // The table being written.
    const gw_table *table;
    const table_names *names;
} source;

// A cell or an item is read as its `plain` bytes if it has such a type, and otherwise through the Value method `as`.
static const struct {
    const char *type, *plain, *as;
} cs_types[GW_TYPE_ANY + 1] = {
    [GW_TYPE_BOOL] = {"bool", "byte", "Bool"},
    [GW_TYPE_INT8] = {"sbyte", "sbyte", "Int64"},
    [GW_TYPE_UINT8] = {"byte", "byte", "Int64"},
    [GW_TYPE_INT16] = {"short", "short", "Int64"},
    [GW_TYPE_UINT16] = {"ushort", "ushort", "Int64"},
    [GW_TYPE_INT32] = {"int", "int", "Int64"},
    [GW_TYPE_UINT32] = {"uint", "uint", "Int64"},
    [GW_TYPE_INT64] = {"long", "long", "Int64"},
    [GW_TYPE_UINT64] = {"ulong", "ulong", "UInt64"},
    [GW_TYPE_ENUM] = {NULL, "int", "Int64"},
    [GW_TYPE_DATE] = {"global::System.DateTime", NULL, "DateTime"},
    [GW_TYPE_TIME] = {"global::System.TimeSpan", NULL, "TimeSpan"},
    [GW_TYPE_DATETIME] = {"global::System.DateTime", NULL, "DateTime"},
    [GW_TYPE_FLOAT] = {"float", "float", "Double"},
    [GW_TYPE_DOUBLE] = {"double", "double", "Double"},
    [GW_TYPE_STRING] = {"string", NULL, "String"},
};

static source of_row_type(const source *code, int position)
{
    source other = *code;
    other.table = code->gen->row_types[position].table;
    other.names = &code->tables[position];
    return other;
}

static source of_target(const source *code, int column)
{
    return of_row_type(code, table_target(code->gen, code->table, column));
}

// A member may not be named as its type is, nor as what that inherits.
static void open_scope(table_generator *gen, const char *scope, const char *type)
{
    const char *taken[] = {type,      "Equals",   "Finalize",        "GetHashCode",
                           "GetType", "ToString", "MemberwiseClone", "ReferenceEquals"};
    for (size_t i = 0; i < GWI_COUNT(taken); i++)
        table_reserve(gen, scope, taken[i]);
}

// Shows the source's own name in the editor. Only plain ASCII is written as it is, since C# ends a line at U+2028 too.
static void add_summary(const source *code, const char *indent, const char *what, const char *name)
{
    gwi_write_format(code->out, "%s/// <summary>%s <c>", indent, what);
    for (const char *c = name; *c; c++) {
        unsigned point = table_code_point(&c);
        bool is_xml = point >= ' ' && (point < 0xd800 || point >= 0xe000) && point != 0xfffe && point != 0xffff;
        if (point >= ' ' && point < 0x7f && !strchr("<>&", *c))
            gwi_write_format(code->out, "%c", *c);
        else
            gwi_write_format(code->out, "&#x%x;", is_xml ? point : 0xfffd);
    }
    gwi_write_text(code->out, "</c>.</summary>\n");
}

static bool has_enum(const gw_column_info *info)
{
    return info->type == GW_TYPE_ENUM || info->label_count;
}

static const char *define_enum(const source *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char **type = table_enum_type(code->gen, info.enum_name);
    if (*type)
        return *type;
    *type = *info.enum_name ? table_member(code->gen, code->outer, info.enum_name, "", "")
                            : table_member(code->gen, code->outer, gw_table_name(code->table), info.name, "");
    gwi_write_format(code->out, "\n%s    public enum %s\n    {\n",
                     info.type == GW_TYPE_ENUM ? "" : "    [global::System.Flags]\n", *type);
    gw_value label;
    for (uint32_t i = 0; gw_table_label(code->table, column, i, &label) == GW_OK; i++) {
        add_summary(code, "        ", "The label", label.text);
        const char *name = table_member(code->gen, *type, label.text, "", "");
        const char *alias = table_native_member(code->gen, *type, label.text);
        gwi_write_format(code->out, "        %s = %" PRId64 ",\n", name, label.integer);
        if (alias)
            gwi_write_format(code->out, "        %s = %s,\n", alias, name);
    }
    gwi_write_text(code->out, "    }\n");
    return *type;
}

// What makes a value of this type a part of a key.
static const char *key_cast(gw_type type)
{
    return strcmp(cs_types[type].as, "Int64") == 0 ? "(long)" : "";
}

// NOLINTBEGIN(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static void add_type(const source *code, int column);

// Writes what stands between the angle brackets of a nested list or a map.
static void add_part_types(const source *inner, gw_type holder)
{
    if (inner->names->row)
        gwi_write_text(inner->out, inner->names->row);
    else
        add_type(inner, 0);
    if (holder == GW_TYPE_MAP) {
        gwi_write_text(inner->out, ", ");
        add_type(inner, GWI_MAP_VALUE);
    }
}

static void add_type(const source *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *list = gwi_is_nested(info.type) ? LIBRARY "Rows<" : LIBRARY "Cells<";
    if (info.type == GW_TYPE_ANY) {
        gwi_write_text(code->out, LIBRARY "Node");
        return;
    }
    gwi_write_text(code->out, info.type == GW_TYPE_MAP ? LIBRARY "Map<" : info.is_list ? list : "");
    if (gwi_is_nested(info.type)) {
        source inner = of_target(code, column);
        add_part_types(&inner, info.type);
    } else {
        gwi_write_text(code->out, code->names->columns[column].type);
    }
    gwi_write_format(code->out, "%s%s", info.is_list || info.type == GW_TYPE_MAP ? ">" : "", info.nullable ? "?" : "");
}

static void add_read(const source *code, int column);

static void add_nested_read(const source *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    source inner = of_target(code, column);
    if (inner.names->row && !info.is_list) {
        gwi_write_format(code->out, "new %s(row.GetStruct(%d))", inner.names->row, column);
        return;
    }
    gwi_write_text(code->out, info.type == GW_TYPE_MAP ? "row.GetMap<" : "row.GetRows<");
    add_part_types(&inner, info.type);
    gwi_write_format(code->out, ">(%d, ", column);
    if (info.type == GW_TYPE_MAP) {
        gwi_write_format(code->out, "static key => %skey, static row => new(",
                         key_cast(table_column(inner.table, GWI_MAP_KEY).type));
        add_read(&inner, GWI_MAP_KEY);
        gwi_write_text(code->out, ", ");
        add_read(&inner, GWI_MAP_VALUE);
        gwi_write_text(code->out, ")");
    } else if (info.type == GW_TYPE_LIST) {
        gwi_write_text(code->out, "static row => ");
        add_read(&inner, 0);
    } else {
        gwi_write_text(code->out, "static row => new(row)");
    }
    gwi_write_text(code->out, ")");
}

// Writes the expression that reads a cell of `row`.
static void add_read(const source *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *type = code->names->columns[column].type;
    const char *plain = cs_types[info.type].plain, *as = cs_types[info.type].as;
    if (info.nullable && info.type != GW_TYPE_ANY) // a Node has its own way to be empty
        gwi_write_format(code->out, "row.IsNull(%d) ? null : ", column);
    if (info.type == GW_TYPE_ANY)
        gwi_write_format(code->out, "row.GetNode(%d)", column);
    else if (gwi_is_nested(info.type))
        add_nested_read(code, column);
    else if (info.is_list && plain)
        gwi_write_format(code->out, "row.ReadList<%s>(%d)", type, column);
    else if (info.is_list)
        gwi_write_format(code->out, "row.GetList(%d, static item => (%s)item.As%s())", column, type, as);
    else if (has_enum(&info))
        gwi_write_format(code->out, "(%s)row.Read<int>(%d)", type, column);
    else if (plain)
        gwi_write_format(code->out, "row.Read<%s>(%d)%s", plain, column, info.type == GW_TYPE_BOOL ? " != 0" : "");
    else if (info.type == GW_TYPE_STRING)
        gwi_write_format(code->out, "row.ReadString(%d)", column);
    else
        gwi_write_format(code->out, "row[%d].As%s()", column, as);
}
// NOLINTEND(misc-no-recursion)

static void start_property(const source *code, int column, const char *name)
{
    gwi_write_text(code->out, "        public ");
    add_type(code, column);
    gwi_write_format(code->out, " %s ", name);
}

static void add_property(const source *code, int column)
{
    const char *name = table_column(code->table, column).name, *property = code->names->columns[column].property;
    const char *alias = table_native_member(code->gen, code->names->row, name);
    gwi_write_text(code->out, "\n");
    add_summary(code, "        ", code->names->type ? "The column" : "The member", name);
    start_property(code, column, property);
    gwi_write_text(code->out, "{ " INLINED "get => ");
    add_read(code, column);
    gwi_write_text(code->out, "; }\n");
    if (alias) {
        start_property(code, column, alias);
        gwi_write_format(code->out, "=> %s;\n", property);
    }
}

static void add_follow(const source *code, int column)
{
    gw_column_info info = table_column(code->table, column);
    const char *target = of_target(code, column).names->row;
    gwi_write_format(code->out, "        public %s? %s(%s) => row.Follow(%d%s) is { } found ? new %s(found) : null;\n",
                     target, table_member(code->gen, code->names->row, "follow", info.name, ""),
                     info.is_list ? "int position" : "", column, info.is_list ? ", position" : "", target);
}

static void add_row(const source *code)
{
    const char *row = code->names->row;
    gwi_write_format(code->out,
                     "\n    public readonly struct %s\n    {\n        private readonly " LIBRARY "Row row;\n\n"
                     "        internal %s(" LIBRARY "Row row) => this.row = row;\n\n"
                     "        public static implicit operator " LIBRARY "Row(%s typed) => typed.row;\n",
                     row, row, row);
    for (int column = 0; column < gw_table_column_count(code->table); column++) {
        add_property(code, column);
        gw_column_info info = table_column(code->table, column);
        if (info.target && !gwi_is_nested(info.type))
            add_follow(code, column);
    }
    gwi_write_text(code->out, "    }\n");
}

typedef enum key_form {
    PARAMETERS,
    ARGUMENTS,
    VALUES
} key_form;

// A parameter is its property's name in camel case, which can be a keyword but for the @.
static void add_key(const source *code, const gw_index_info *index, key_form form)
{
    for (int i = 0; i < index->column_count; i++) {
        gw_type type = table_column(code->table, index->columns[i]).type;
        const column_names *column = &code->names->columns[index->columns[i]];
        gwi_write_text(code->out, i ? ", " : "");
        if (form == PARAMETERS)
            gwi_write_format(code->out, "%s ", column->type);
        if (form == VALUES)
            gwi_write_text(code->out, key_cast(type));
        gwi_write_format(code->out, "@%c%s", gwi_lower(*column->property), column->property + 1);
    }
}

// Writes `before`, the key and `after`.
static void add_around_key(const source *code, const char *before, const gw_index_info *index, key_form form,
                           const char *after)
{
    gwi_write_text(code->out, before);
    add_key(code, index, form);
    gwi_write_text(code->out, after);
}

// Whether Table has lookups for this very kind of key: one string, one integer or two.
static bool has_direct_lookup(const source *code, const gw_index_info *key)
{
    gw_column_info first = table_column(code->table, key->columns[0]);
    if (key->column_count == 2)
        return *key_cast(first.type) && *key_cast(table_column(code->table, key->columns[1]).type);
    return key->column_count == 1 && (first.type == GW_TYPE_STRING || *key_cast(first.type));
}

static void add_unique_key_lookups(const source *code, const gw_index_info *key)
{
    const char *row = code->names->row;
    bool is_direct = has_direct_lookup(code, key);
    gwi_write_format(code->out, "        " INLINED "public %s? Find", row);
    add_around_key(code, "(", key, PARAMETERS, ") => ");
    if (is_direct) {
        add_around_key(code, "Untyped.TryGet(", key, VALUES, ", out var Found)");
        gwi_write_format(code->out, " ? new %s(Found) : null;\n", row);
    } else {
        add_around_key(code, "ByKey.Find(new(", key, VALUES, "));\n");
    }
    gwi_write_format(code->out, "        " INLINED "public %s Get", row);
    add_around_key(code, "(", key, PARAMETERS, ") => new(Untyped.Get(");
    add_around_key(code, is_direct ? "" : "new " LIBRARY "Key(", key, VALUES, is_direct ? "));\n" : ")));\n");
}

static void add_lookup(const source *code, int number)
{
    gw_index_info index = table_index(code->table, number);
    const char *row = code->names->row, *by = "ByKey", *name = index.unique ? "Find" : "Select";
    if (number == GW_KEY_INDEX && index.unique) {
        add_unique_key_lookups(code, &index);
        return;
    }
    if (number != GW_KEY_INDEX) {
        by = table_member(code->gen, code->names->type, "by", index.name, "");
        gwi_write_text(code->out, "\n");
        add_summary(code, "        ", "The index", index.name);
        gwi_write_format(code->out, "        public " LIBRARY "TableIndex<%s> %s => GetIndex(%d);\n", row, by, number);
    }
    gwi_write_format(code->out, "        public %s%s%s %s%s", index.unique ? "" : LIBRARY "Rows<", row,
                     index.unique ? "?" : ">", name, number == GW_KEY_INDEX ? "" : by);
    add_around_key(code, "(", &index, PARAMETERS, ") => ");
    gwi_write_format(code->out, "%s.%s", by, name);
    add_around_key(code, "(new(", &index, VALUES, "));\n");
}

// Also writes the enums.
static column_names *name_columns(const source *code, int count)
{
    const char *row = code->names->row;
    column_names *columns = table_resize(NULL, (size_t)count + 1, sizeof *columns);
    if (row)
        open_scope(code->gen, row, row);
    for (int i = 0; i < count; i++) {
        gw_column_info info = table_column(code->table, i);
        columns[i].property = row ? table_member(code->gen, row, info.name, "", "") : NULL;
        columns[i].type = has_enum(&info) ? define_enum(code, i) : cs_types[info.type].type;
    }
    return columns;
}

static void add_table(const source *code)
{
    const table_names *names = code->names;
    gwi_write_format(code->out,
                     "\n    public sealed class %s : " LIBRARY "Table<%s>\n    {\n"
                     "        internal %s(" LIBRARY "Table table) : base(table, static row => new %s(row)) { }\n\n",
                     names->type, names->row, names->type, names->row);
    table_reserve(code->gen, names->type, "ByKey");
    table_reserve(code->gen, names->type, names->type);
    // A method is named as its index's property is, after Find or Select. Neither may make the class's own name.
    for (const char *const *verb = (const char *const[]){"Find", "Select", NULL}; *verb; verb++)
        if (strncmp(names->type, *verb, strlen(*verb)) == 0)
            table_reserve(code->gen, names->type, names->type + strlen(*verb));
    for (int index = 0; index < gw_table_index_count(code->table); index++)
        if (table_index(code->table, index).column_count)
            add_lookup(code, index);
    gwi_write_text(code->out, "    }\n");
}

static void add_outline(const source *code)
{
    size_t size;
    unsigned char *outline = table_outline(code->gen, &size);
    gwi_write_text(code->out, "    private static readonly ulong[] outline =\n    {");
    for (size_t at = 0; at < size; at += 8)
        gwi_write_format(code->out, "%s0x%" PRIx64 ",", at % 40 ? " " : "\n        ", gwi_load_uint64(outline, at));
    gwi_write_text(code->out, "\n    };\n\n    /// <summary>For LiveConfig.</summary>\n"
                              "    public static global::System.ReadOnlySpan<ulong> SchemaOutline => outline;\n\n");
    free(outline);
}

static void add_opening(const source *code, int count)
{
    gwi_write_text(code->out, "// <auto-generated>Written by `gamewire table gen`. Do not edit it.</auto-generated>\n"
                              "#nullable enable\n#pragma warning disable CS1591\n\n"
                              "using Compiler = global::System.Runtime.CompilerServices;\n\n");
    if (code->gen->csharp_namespace)
        gwi_write_format(code->out, "namespace %s\n{\n\n", code->gen->csharp_namespace);
    gwi_write_format(code->out, "public sealed class %s\n{\n    public const ulong SchemaHash = 0x%016" PRIx64 ";\n\n",
                     code->outer, gw_config_schema_hash(code->gen->config));
    add_outline(code);
    gwi_write_format(
        code->out,
        "    /// <summary>Throws if the config lacks something that this reads. It may have more.</summary>\n"
        "    public %s(" LIBRARY "Config config)\n    {\n        var tables = config.Bind(outline);\n",
        code->outer);
    for (int i = 0; i < count; i++)
        gwi_write_format(code->out, "        %s = new %s(tables[%d]);\n", code->tables[i].property,
                         code->tables[i].type, i);
    gwi_write_text(code->out, "    }\n");
    for (int i = 0; i < count; i++) {
        const table_names *names = &code->tables[i];
        const char *name = code->gen->row_types[i].name, *alias = table_native_member(code->gen, code->outer, name);
        gwi_write_text(code->out, "\n");
        add_summary(code, "    ", "The table", name);
        gwi_write_format(code->out, "    public %s %s { get; }\n", names->type, names->property);
        if (alias)
            gwi_write_format(code->out, "    public %s %s => %s;\n", names->type, alias, names->property);
    }
}

static void name_tables(const source *code, int count)
{
    table_generator *gen = code->gen;
    open_scope(gen, code->outer, code->outer);
    table_reserve(gen, code->outer, "SchemaHash");
    table_reserve(gen, code->outer, "SchemaOutline");
    for (int i = 0; i < gen->row_type_count; i++)
        code->tables[i] =
            (table_names){i < count ? table_member(gen, code->outer, gen->row_types[i].name, "", "") : NULL};
    for (int i = 0; i < gen->row_type_count; i++) {
        const table_row_type *type = &gen->row_types[i];
        if (i < count)
            code->tables[i].type = table_member(gen, code->outer, type->name, "table", "");
        if (type->holder != GW_TYPE_LIST && type->holder != GW_TYPE_MAP)
            code->tables[i].row = table_member(gen, code->outer, type->name, i < count ? "row" : "", "");
    }
}

void table_generate_csharp(table_generator *gen)
{
    int count = gw_config_table_count(gen->config);
    source code = {gen, &gen->code, table_member(gen, "", gen->prefix, "tables", ""),
                   table_resize(NULL, (size_t)gen->row_type_count, sizeof *code.tables)};
    name_tables(&code, count);
    add_opening(&code, count);
    for (int i = 0; i < gen->row_type_count; i++) {
        code = of_row_type(&code, i);
        code.tables[i].columns = name_columns(&code, gen->row_types[i].column_count);
    }
    for (int i = 0; i < gen->row_type_count; i++) {
        code = of_row_type(&code, i);
        if (code.names->row)
            add_row(&code);
        if (code.names->type)
            add_table(&code);
    }
    gwi_write_text(code.out, gen->csharp_namespace ? "}\n\n}\n" : "}\n");
    for (int i = 0; i < gen->row_type_count; i++)
        free(code.tables[i].columns);
    free(code.tables);
}
