// Writes down what a build inferred and what its options said, so that the schema alone gives the same tables.
#include "config/compiler/draft.h"

#include <jansson.h>

// Takes the value over, and replaces a member of that name in any letter case.
static void put(gwi_build *build, json_t *object, const char *name, json_t *value)
{
    json_t *old = gwi_member_named(object, name);
    for (void *at = json_object_iter(object); at && old; at = json_object_iter_next(object, at))
        if (json_object_iter_value(at) == old && gwi_compare_names(json_object_iter_key(at), name) == 0)
            name = json_object_iter_key(at);
    build->out_of_memory |= json_object_set_new_nocheck(object, name, value) != 0;
}

static void put_text(gwi_build *build, json_t *object, const char *name, const char *text)
{
    if (text)
        put(build, object, name, json_string_nocheck(text));
}

static json_t *object_in(gwi_build *build, json_t *object, const char *name)
{
    if (!gwi_member_named(object, name))
        put(build, object, name, json_object());
    return gwi_member_named(object, name);
}

// These are needed before the file's tables are known, so they go under its own name.
static void put_file_settings(gwi_build *build, json_t *tables, const gwi_source *source)
{
    const gwi_settings *settings = &source->settings;
    if (source->is_workbook || !(settings->encoding || settings->row_element || settings->separator))
        return;
    json_t *entry = object_in(build, tables, source->merged_name ? source->merged_name : source->stem);
    put_text(build, entry, "encoding", settings->encoding);
    put_text(build, entry, "row", settings->row_element);
    put_text(build, entry, "separator", settings->separator ? (char[]){settings->separator, '\0'} : NULL);
}

static json_t *continued_columns(gwi_build *build, const gwi_draft *table)
{
    json_t *names = json_array();
    GWI_EACH (const gwi_draft_column, column, table->columns)
        if (column->is_continued)
            build->out_of_memory |= json_array_append_new(names, json_string_nocheck(column->name)) != 0;
    return names;
}

static void put_description(gwi_build *build, json_t *entry, const gwi_draft *table)
{
    const gwi_settings *settings = &table->settings;
    static const char *const empties[] = {NULL, "error", "zero", "null", "above"};
    if (!gwi_member_named(entry, "header_row"))
        put_text(build, entry, "header", settings->header);
    put_text(build, entry, "comment", settings->comment);
    put_text(build, entry, "empty", empties[settings->empty]);
    if (settings->is_continued)
        put(build, entry, "continued", continued_columns(build, table));
    if (settings->is_vertical)
        put(build, entry, "vertical", json_true());
}

static void put_indexes(gwi_build *build, json_t *entry, const gwi_draft *table)
{
    put_text(build, entry, "key", table->indexes.items[GW_KEY_INDEX].name);
    for (size_t i = 0; i < build->desc.index_count; i++) {
        const char *columns = gwi_option_for(table, build->desc.indexes[i]);
        json_t *indexes = gwi_member_named(entry, "indexes");
        if (columns && json_is_array(indexes))
            build->out_of_memory |= json_array_append_new(indexes, json_string_nocheck(columns)) != 0;
        else if (columns)
            put_text(build, object_in(build, entry, "indexes"), columns, columns);
    }
}

// NOLINTBEGIN(misc-no-recursion): no deeper than GWI_MAX_DEPTH
// Only the shape: what else the schema says of a member stays under that member's own path.
static void add_inferred_type(gwi_build *build, const gwi_draft_column *column, gwi_chars *out)
{
    const gwi_type_spec *spec = &column->spec;
    bool is_struct = spec->type == GW_TYPE_STRUCT, is_wrapper = spec->type == GW_TYPE_LIST;
    const char *opening = is_struct ? "{" : is_wrapper ? "(" : gw_type_name(spec->type);
    gwi_append(build, out, opening, strlen(opening));
    for (size_t i = 0; (is_struct || is_wrapper) && i < column->inner->columns.count; i++) {
        const gwi_draft_column *member = &column->inner->columns.items[i];
        if (is_struct)
            gwi_add_member_name(build, out, member->name, i == 0);
        add_inferred_type(build, member, out);
    }
    // Its items come one by one, so a comma in one is text.
    const char *ends[] = {is_struct    ? "}"
                          : is_wrapper ? ")"
                                       : "",
                          spec->is_list ? "[]" : "", spec->nullable ? "?" : "",
                          spec->is_list && spec->type == GW_TYPE_STRING ? "#sep=none" : ""};
    for (size_t i = 0; i < GWI_COUNT(ends); i++)
        gwi_append(build, out, ends[i], strlen(ends[i]));
}

// Whether all of its type comes from its cells. A reference follows its key instead.
static bool is_wholly_inferred(const gwi_draft_column *column)
{
    if (!column->inner)
        return column->is_inferred && !column->spec.reference;
    bool inferred = !column->spec.declared;
    GWI_EACH (const gwi_draft_column, member, column->inner->columns)
        inferred = inferred && (column->spec.type == GW_TYPE_ANY || (is_wholly_inferred(member) && !member->options));
    return inferred;
}

// A type that the sheet has stays there, where its designer can change it.
static void put_types(gwi_build *build, json_t *entry, const gwi_draft *table)
{
    GWI_EACH (const gwi_draft_column, column, table->columns) {
        gwi_chars type = {0};
        if (is_wholly_inferred(column)) {
            add_inferred_type(build, column, &type);
            if (GWI_PUSH(build, &type, '\0'))
                put_text(build, object_in(build, entry, "columns"), gwi_path_of(build, table, column->name),
                         gwi_join(build, type.items, "", column->options ? column->options : ""));
        } else if (column->inner && column->spec.type != GW_TYPE_ANY) {
            put_types(build, entry, column->inner);
        }
    }
}
// NOLINTEND(misc-no-recursion)

static void put_table(gwi_build *build, json_t *entry, const gwi_draft *table)
{
    const gwi_settings *settings = &table->settings;
    if (!table->sheet->has_records)
        put_description(build, entry, table);
    put_text(build, entry, "decimal", settings->decimal ? (char[]){settings->decimal, '\0'} : NULL);
    if (settings->date_order)
        put_text(build, entry, "dates", settings->date_order == GWI_DAY_FIRST ? "dmy" : "mdy");
    put_indexes(build, entry, table);
    put_types(build, entry, table);
}

static void put_merger(gwi_build *build, json_t *entry, const char *pattern)
{
    json_t *known = gwi_member_named(entry, "merge");
    if (!json_is_array(known))
        put(build, entry, "merge", known ? json_pack("[O]", known) : json_array());
    build->out_of_memory |= json_array_append_new(gwi_member_named(entry, "merge"), json_string_nocheck(pattern)) != 0;
}

static int append_json(const char *bytes, size_t size, void *user)
{
    void **context = user;
    return gwi_append(context[0], context[1], bytes, size) ? 0 : -1;
}

void gwi_report_schema(const gwi_compiler *compiler)
{
    gwi_build *build = compiler->build;
    json_t *schema = compiler->schema ? json_deep_copy(compiler->schema) : json_object();
    json_t *tables = object_in(build, schema, "tables");
    GWI_EACH (const gwi_draft, table, compiler->tables) {
        put_file_settings(build, tables, table->sheet->source);
        put_table(build, object_in(build, tables, table->name), table);
    }
    for (size_t i = 0; i < build->desc.merge_count; i++) // the options' mergers come first
        put_merger(build, object_in(build, tables, compiler->mergers.items[i].table),
                   compiler->mergers.items[i].pattern);
    gwi_chars text = {0};
    bool written = !build->out_of_memory &&
                   json_dump_callback(schema, append_json, (void *[]){build, &text}, JSON_INDENT(2)) == 0 &&
                   gwi_append(build, &text, "\n", 2);
    json_decref(schema);
    if (written)
        build->desc.on_schema(text.items, build->desc.user);
    else
        gwi_error(build, (gwi_place){0}, "the schema cannot be written, since a file's name or an option is not UTF-8");
}
