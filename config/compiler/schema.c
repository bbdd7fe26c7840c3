// What the schema file and the options say about the tables.
#include "config/compiler/draft.h"
#include "config/compiler/json_text.h"

#include <jansson.h>

static gwi_place in_schema(const gwi_compiler *compiler)
{
    return (gwi_place){.file = compiler->schema_path};
}

json_t *gwi_member_named(json_t *object, const char *name)
{
    json_t *exact = json_object_get(object, name);
    for (void *at = json_object_iter(object); at && !exact; at = json_object_iter_next(object, at))
        if (gwi_compare_names(json_object_iter_key(at), name) == 0)
            return json_object_iter_value(at);
    return exact;
}

static json_t *table_entry(const gwi_compiler *compiler, const char *name)
{
    return gwi_member_named(gwi_member_named(compiler->schema, "tables"), name);
}

// ---- Settings ----

typedef struct setting_texts {
    const char *encoding, *separator, *decimal, *dates, *row_element;
    uint32_t header_row;
    const char *header, *comment, *empty;
} setting_texts;

static bool parse_settings(gwi_build *build, gwi_place place, setting_texts given, gwi_settings *settings)
{
    bool is_tab = given.separator && gwi_word_number(gwi_text(given.separator), "tab|\\t") >= 0;
    int order = given.dates ? gwi_word_number(gwi_text(given.dates), "dmy|mdy") : 0;
    if (given.separator && !is_tab && (strlen(given.separator) != 1 || gwi_is_one_of(*given.separator, "\"\r\n")))
        return gwi_error(build, place, "the separator is one character or \"tab\", not %s", GWI_QUOTE(given.separator));
    if (given.decimal && gwi_word_number(gwi_text(given.decimal), ".|,") < 0)
        return gwi_error(build, place, "the decimal mark is \".\" or \",\", not %s", GWI_QUOTE(given.decimal));
    if (order < 0)
        return gwi_error(build, place, "dates are dmy or mdy, not %s", GWI_QUOTE(given.dates));
    if (given.header && !gwi_is_header_description(given.header))
        return gwi_error(
            build, place,
            "a header is a word for each top row, as in \"skip names groups types skip\", with names for each "
            "level of titles or letters if no row has names, and groups and types at most once; not %s",
            GWI_QUOTE(given.header));
    if (given.header && given.header_row)
        return gwi_error(build, place, "the header and the header row both say where the names are; give one");
    int empty = given.empty ? gwi_word_number(gwi_text(given.empty), GWI_EMPTY_WORDS) : 0;
    if (empty < 0)
        return gwi_error(build, place, "an empty cell is error, zero, null or above, not %s", GWI_QUOTE(given.empty));
    if (given.empty)
        settings->empty = (gwi_empty)(GWI_EMPTY_ERROR + empty);
    if (given.header || given.header_row) {
        settings->header = given.header;
        settings->header_row = given.header_row;
    }
    if (given.separator)
        settings->separator = (char)(is_tab ? '\t' : *given.separator);
    if (given.decimal)
        settings->decimal = *given.decimal;
    if (given.dates)
        settings->date_order = order ? GWI_MONTH_FIRST : GWI_DAY_FIRST;
    settings->encoding = given.encoding ? given.encoding : settings->encoding;
    settings->row_element = given.row_element ? given.row_element : settings->row_element;
    settings->comment = given.comment ? given.comment : settings->comment;
    return true;
}

bool gwi_read_options(gwi_compiler *compiler)
{
    const gw_compile_desc *desc = &compiler->build->desc;
    setting_texts given = {desc->encoding,   desc->separator, desc->decimal, desc->dates, desc->row_element,
                           desc->header_row, desc->header,    desc->comment, desc->empty};
    for (size_t i = 0; i < desc->merge_count; i++) {
        gw_text pattern = gwi_text(desc->merges[i]), table = gwi_trim(gwi_text_take(&pattern, '='));
        if (table.size == 0 || pattern.size == 0)
            return gwi_error(compiler->build, (gwi_place){0}, "a merge is like monsters=monsters/*.xml, not %s",
                             GWI_QUOTE(desc->merges[i]));
        gwi_add_merger(compiler, table, pattern.data);
    }
    compiler->defaults.is_continued = desc->continued;
    compiler->defaults.is_vertical = desc->vertical;
    return parse_settings(compiler->build, (gwi_place){0}, given, &compiler->defaults);
}

static void read_switch(json_t *entry, const char *name, bool *setting)
{
    if (gwi_member_named(entry, name))
        *setting = json_is_true(gwi_member_named(entry, name));
}

static bool read_settings(gwi_compiler *compiler, json_t *entry, gwi_settings *settings)
{
    setting_texts given = {
        json_string_value(gwi_member_named(entry, "encoding")),
        json_string_value(gwi_member_named(entry, "separator")),
        json_string_value(gwi_member_named(entry, "decimal")),
        json_string_value(gwi_member_named(entry, "dates")),
        json_string_value(gwi_member_named(entry, "row")),
        (uint32_t)json_integer_value(gwi_member_named(entry, "header_row")),
        json_string_value(gwi_member_named(entry, "header")),
        json_string_value(gwi_member_named(entry, "comment")),
        json_string_value(gwi_member_named(entry, "empty")),
    };
    settings->no_type_row |= json_is_false(gwi_member_named(entry, "type_row"));
    read_switch(entry, "short_rows", &settings->has_short_rows);
    read_switch(entry, "total_rows", &settings->has_total_rows);
    json_t *continued = gwi_member_named(entry, "continued");
    if (continued) {
        settings->is_continued = !json_is_false(continued);
        settings->continued_columns = json_is_array(continued) ? continued : NULL;
    }
    read_switch(entry, "vertical", &settings->is_vertical);
    return parse_settings(compiler->build, in_schema(compiler), given, settings);
}

bool gwi_apply_settings(gwi_compiler *compiler, const char *name, gwi_settings *settings)
{
    json_t *entry = table_entry(compiler, name);
    read_settings(compiler, entry, settings);
    return entry != NULL;
}

// ---- Reading the file ----

static bool holds_only_strings(json_t *value)
{
    bool holds = json_is_object(value) || json_is_array(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        holds &= json_is_string(json_array_get(value, i));
    GWI_EACH_MEMBER (at, value)
        holds &= json_is_string(json_object_iter_value(at));
    return holds;
}

// Returns NULL, or what the setting must be.
static const char *check_setting(gw_text name, json_t *value)
{
    if (gwi_word_number(name, "encoding|separator|decimal|dates|row|header|comment|empty") >= 0)
        return json_is_string(value) ? NULL : "must be a string";
    if (gwi_text_is(name, "key"))
        return json_is_string(value) ? NULL : "must be a string such as \"id\" or \"class+level\"";
    if (gwi_text_is(name, "columns"))
        return json_is_object(value) && holds_only_strings(value) ? NULL : "must be like {\"price\": \"int\"}";
    if (gwi_text_is(name, "merge"))
        return json_is_string(value) || (json_is_array(value) && holds_only_strings(value))
                   ? NULL
                   : "must be like \"monsters/*.xml\", or a list of such patterns";
    if (gwi_word_number(name, "indexes|unique") >= 0)
        return holds_only_strings(value) ? NULL : "must be like [\"kind\"] or {\"by_kind\": \"kind+level\"}";
    if (gwi_text_is(name, "header_row"))
        return json_integer_value(value) > 0 && json_integer_value(value) < INT32_MAX ? NULL : "must be a row's number";
    if (gwi_text_is(name, "continued"))
        return json_is_boolean(value) || (json_is_array(value) && holds_only_strings(value))
                   ? NULL
                   : "must be true or false, or name the lists, as in [\"cost\", \"hp\"]";
    if (gwi_word_number(name, "type_row|short_rows|total_rows|vertical") >= 0)
        return json_is_boolean(value) ? NULL : "must be true or false";
    return "is not one of key, columns, indexes, unique, merge, encoding, separator, decimal, dates, row, header_row, "
           "header, comment, empty, continued, vertical, type_row, short_rows and total_rows";
}

static void check_table_entry(gwi_compiler *compiler, const char *name, json_t *entry)
{
    if (!json_is_object(entry))
        gwi_error(compiler->build, in_schema(compiler), "table %s must be an object in { }", GWI_QUOTE(name));
    GWI_EACH_MEMBER (at, entry) {
        const char *problem = check_setting(gwi_text(json_object_iter_key(at)), json_object_iter_value(at));
        if (problem)
            gwi_error(compiler->build, in_schema(compiler), "table %s: %s %s", GWI_QUOTE(name),
                      GWI_QUOTE(json_object_iter_key(at)), problem);
    }
    read_settings(compiler, entry, &(gwi_settings){0});
    json_t *patterns = gwi_member_named(entry, "merge");
    for (size_t i = 0; i < GWI_MAX(json_array_size(patterns), 1); i++) {
        const char *pattern = json_string_value(json_is_array(patterns) ? json_array_get(patterns, i) : patterns);
        if (pattern)
            gwi_add_merger(compiler, gwi_text(name), pattern);
    }
}

bool gwi_read_schema(gwi_compiler *compiler, const char *path, gwi_chars *bytes)
{
    gwi_build *build = compiler->build;
    size_t errors_before = build->error_count;
    compiler->schema_path = path;
    if (bytes->count > 16 * (size_t)GWI_MAX_CELL_BYTES)
        return gwi_error(build, in_schema(compiler), "the schema is over the limit of 16 MiB");
    if (!gwi_decode(build, path, NULL, bytes))
        return false;
    json_error_t error;
    compiler->schema = json_loadb(bytes->items, bytes->count, JSON_REJECT_DUPLICATES, &error);
    if (!json_is_object(compiler->schema))
        return gwi_error(build, (gwi_place){path, .line = (uint32_t)GWI_MAX(error.line, 0)},
                         "the schema is not a JSON object%s%s", compiler->schema ? "" : ": ",
                         compiler->schema ? "" : gwi_json_problem((gw_text){bytes->items, bytes->count}, &error));
    GWI_EACH_MEMBER (part, compiler->schema) {
        json_t *entries = json_object_iter_value(part);
        int kind = gwi_word_number(gwi_text(json_object_iter_key(part)), "tables|enums|types");
        if (strcmp(json_object_iter_key(part), "$schema") == 0) // for editors
            continue;
        if (kind < 0 || !json_is_object(entries))
            return gwi_error(build, in_schema(compiler),
                             "%s: a schema has the objects \"tables\", \"enums\" and \"types\" only",
                             GWI_QUOTE(json_object_iter_key(part)));
        GWI_EACH_MEMBER (at, entries)
            (kind == 2 ? gwi_read_named_type
             : kind    ? gwi_read_enum
                       : check_table_entry)(compiler, json_object_iter_key(at), json_object_iter_value(at));
    }
    gwi_check_named_types(compiler);
    return build->error_count == errors_before;
}

void gwi_close_schema(gwi_compiler *compiler)
{
    json_decref(compiler->schema);
}

// ---- Applying it ----

bool gwi_schema_gives_type(const gwi_compiler *compiler, const gwi_draft *table, const char *column)
{
    json_t *columns = gwi_member_named(table_entry(compiler, table->name), "columns");
    const char *type = json_string_value(gwi_member_named(columns, column));
    return type && !gwi_starts_with(gwi_trim(gwi_text(type)), "#");
}

static bool keeps_whole(const gwi_compiler *compiler, const char *type)
{
    gwi_type_spec spec = {0};
    gwi_parse_type(compiler->build, &compiler->types, gwi_text(type ? type : ""), &spec, NULL);
    return gwi_is_nested(spec.type) || spec.ignored;
}

bool gwi_schema_keeps_whole(const gwi_compiler *compiler, const gwi_draft *table, const char *column)
{
    json_t *columns = gwi_member_named(table_entry(compiler, table->name), "columns");
    return keeps_whole(compiler, json_string_value(gwi_member_named(columns, column)));
}

// The table's name depends on what else the file turns out to hold, so each that it may get is tried.
static void find_whole_names(gwi_sheet *sheet)
{
    const gwi_source *source = sheet->source;
    const char *stem = source->merged_name ? source->merged_name : source->stem;
    const char *dotted = gwi_join(source->build, stem, ".", sheet->name ? sheet->name : "other");
    const char *tables[] = {stem, dotted, gwi_merged_name(source->compiler, dotted)};
    for (size_t i = 0; i < GWI_COUNT(tables) && tables[i]; i++) {
        json_t *columns = gwi_member_named(table_entry(source->compiler, tables[i]), "columns");
        GWI_EACH_MEMBER (at, columns)
            if (gwi_number_named(&sheet->whole_names, gwi_text(json_object_iter_key(at))) == SIZE_MAX &&
                keeps_whole(source->compiler, json_string_value(json_object_iter_value(at))))
                gwi_add_name(source->build, &sheet->whole_names, json_object_iter_key(at), 0);
    }
    sheet->knows_whole_names = true;
}

bool gwi_is_kept_whole(gwi_sheet *sheet, gw_text name)
{
    if (!sheet->knows_whole_names)
        find_whole_names(sheet);
    return gwi_number_named(&sheet->whole_names, name) != SIZE_MAX;
}

// Whether the name goes on from that of a nested column, as drops.id does from drops.
static bool names_a_member(const gwi_draft *table, gw_text name)
{
    for (size_t size = 1; size < name.size && !gwi_find_column(table, name); size++) {
        const gwi_draft_column *column =
            name.data[size] == '.' ? gwi_find_column(table, (gw_text){name.data, size}) : NULL;
        if (column && (gwi_is_nested(column->spec.type) || column->title))
            return true;
        for (uint32_t row = 0; column && row < table->row_count; row++)
            if (gwi_has_parts(gwi_draft_cell(table, column, row)))
                return true;
    }
    return false;
}

void gwi_check_member_types(gwi_compiler *compiler)
{
    GWI_EACH (const gwi_draft, table, compiler->tables)
        GWI_EACH (const gwi_member_type, member, table->member_types)
            if (!member->is_used && !compiler->build->error_count)
                gwi_error(compiler->build, in_schema(compiler), "table %s has no column or member %s", table->name,
                          GWI_QUOTE(member->path));
}

static bool hides_column(const gwi_compiler *compiler, const char *type)
{
    gwi_type_spec spec = {0};
    gwi_parse_type(compiler->build, &compiler->types, gwi_text(type), &spec, NULL);
    return spec.server || spec.ignored;
}

static void declare_column(gwi_compiler *compiler, gwi_draft *table, const char *path, const char *type)
{
    gwi_build *build = compiler->build;
    gw_text name = gwi_text(path);
    if (names_a_member(table, name)) {
        (void)GWI_PUSH(build, &table->member_types, (gwi_member_type){path, type, false});
        return;
    }
    // XML and JSON may leave a value out of every row. A misspelt "#server" must not pass for that.
    bool may_be_absent = table->sheet->has_records && (!table->row_count || !hides_column(compiler, type));
    if (!gwi_find_column(table, name) && may_be_absent && table->columns.count < GWI_MAX_COLUMNS &&
        gwi_add_column(build, table, name, GWI_MAX_COLUMNS, in_schema(compiler)) && table->row_count)
        gwi_warn(build, in_schema(compiler), "no row of table %s has %s", table->name, gwi_quote(name).text);
    gwi_draft_column *column = gwi_find_column(table, name);
    if (column)
        gwi_declare(compiler, table, column, gwi_text(type), in_schema(compiler));
    else
        gwi_error(build, in_schema(compiler), "table %s has no column %s", table->name, gwi_quote(name).text);
}

static void declare_columns(gwi_compiler *compiler, gwi_draft *table, json_t *columns)
{
    GWI_EACH_MEMBER (at, columns)
        declare_column(compiler, table, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    gwi_drop_columns(compiler->build, table, true);
    // One of a file's several arrays may well be empty.
    table->sheet->is_keyless |= table->columns.count == 0;
    if (table->columns.count == 0 && (table->row_count || !table->sheet->name || !table->sheet->source->is_json ||
                                      table->sheet->source->sheet_count == 1))
        table->is_faulty = !gwi_error(compiler->build, gwi_place_of(table->sheet, NULL, 0), "the table has no columns");
}

static void mark_continued(gwi_compiler *compiler, const gwi_draft *table)
{
    for (size_t i = 0; i < json_array_size(table->settings.continued_columns); i++) {
        const char *name = json_string_value(json_array_get(table->settings.continued_columns, i));
        gwi_draft_column *column = gwi_find_column(table, gwi_text(name));
        if (column && !column->is_key)
            column->is_continued = true;
        else
            gwi_error(compiler->build, in_schema(compiler), "table %s cannot continue %s, which is %s", table->name,
                      GWI_QUOTE(name), column ? "its key" : "none of its columns");
    }
}

static void add_indexes(gwi_compiler *compiler, gwi_draft *table, json_t *indexes, bool unique)
{
    for (size_t i = 0; i < json_array_size(indexes); i++)
        gwi_add_index(compiler->build, table, NULL, gwi_text(json_string_value(json_array_get(indexes, i))), unique,
                      in_schema(compiler));
    GWI_EACH_MEMBER (at, indexes)
        gwi_add_index(compiler->build, table, json_object_iter_key(at),
                      gwi_text(json_string_value(json_object_iter_value(at))), unique, in_schema(compiler));
}

const char *gwi_option_for(const gwi_draft *table, const char *option)
{
    const char *equals = strchr(option, '=');
    if (!equals)
        return gwi_is_outer(table->sheet) ? NULL : option;
    return gwi_text_is((gw_text){option, (size_t)(equals - option)}, table->name) ? equals + 1 : NULL;
}

// NULL if neither an option nor the schema names one. An option for this table overrides one for all.
static const char *named_key(const gwi_compiler *compiler, const gwi_draft *table, gwi_place *place)
{
    const gw_compile_desc *desc = &compiler->build->desc;
    const char *key = json_string_value(gwi_member_named(table_entry(compiler, table->name), "key"));
    *place = in_schema(compiler);
    for (int names_table = 0; names_table < 2; names_table++) {
        for (size_t i = 0; i < desc->key_count; i++) {
            if ((strchr(desc->keys[i], '=') != NULL) == names_table && gwi_option_for(table, desc->keys[i])) {
                key = gwi_option_for(table, desc->keys[i]);
                *place = gwi_place_of(table->sheet, NULL, 0);
            }
        }
    }
    return key;
}

bool gwi_is_named_as_key(gwi_sheet *sheet, const char *column)
{
    const char *key =
        named_key(sheet->source->compiler, &(gwi_draft){sheet->source->merged_name, sheet}, &(gwi_place){0});
    return key && gwi_compare_names(key, column) == 0;
}

static void apply_to_table(gwi_compiler *compiler, gwi_draft *table)
{
    const gw_compile_desc *desc = &compiler->build->desc;
    json_t *entry = table_entry(compiler, table->name);
    table->is_faulty = !gwi_group_columns(compiler, table);
    if (!table->is_faulty)
        declare_columns(compiler, table, gwi_member_named(entry, "columns"));
    gwi_place place;
    const char *key = named_key(compiler, table, &place);
    if (!table->is_faulty)
        gwi_add_key(compiler->build, table, key ? gwi_text(key) : (gw_text){0}, place);
    if (table->is_faulty)
        return;
    mark_continued(compiler, table);
    add_indexes(compiler, table, gwi_member_named(entry, "indexes"), false);
    add_indexes(compiler, table, gwi_member_named(entry, "unique"), true);
    for (size_t i = 0; i < desc->index_count; i++)
        if (gwi_option_for(table, desc->indexes[i]))
            gwi_add_index(compiler->build, table, NULL, gwi_text(gwi_option_for(table, desc->indexes[i])), false,
                          gwi_place_of(table->sheet, NULL, 0));
}

// A name that matches nothing is a slip, and whatever it says would silently not apply.
static void check_table_name(gwi_compiler *compiler, gw_text name, bool may_name_file, gwi_place place)
{
    const char *example = NULL;
    GWI_EACH (const gwi_draft, table, compiler->tables)
        if (gwi_text_is(name, table->sheet->source->stem))
            example = table->name;
    if (!gwi_find_table(compiler, name) && !gwi_is_unread(compiler, name) && !(example && may_name_file))
        gwi_error(compiler->build, place, "there is no table %s among the sources%s%s", gwi_quote(name).text,
                  example ? "; that file has several, such as " : "", example ? example : "");
}

static void check_options(gwi_compiler *compiler, const char *const *options, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strchr(options[i], '='))
            check_table_name(compiler, (gw_text){options[i], strcspn(options[i], "=")}, false, (gwi_place){0});
}

void gwi_apply_schema(gwi_compiler *compiler)
{
    const gw_compile_desc *desc = &compiler->build->desc;
    json_t *entries = gwi_member_named(compiler->schema, "tables");
    GWI_EACH_MEMBER (at, entries) {
        json_t *entry = json_object_iter_value(at);
        bool has_only_settings = !gwi_member_named(entry, "key") && !gwi_member_named(entry, "columns") &&
                                 !gwi_member_named(entry, "indexes") && !gwi_member_named(entry, "unique");
        check_table_name(compiler, gwi_text(json_object_iter_key(at)), has_only_settings, in_schema(compiler));
    }
    check_options(compiler, desc->keys, desc->key_count);
    check_options(compiler, desc->indexes, desc->index_count);
    GWI_EACH (gwi_draft, table, compiler->tables)
        if (!table->is_faulty)
            apply_to_table(compiler, table);
}
