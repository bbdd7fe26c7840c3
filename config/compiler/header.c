// A table's columns and its rows of data, from the header rows of any layout.
#include "config/compiler/header.h"

gwi_draft_column *gwi_find_column(const gwi_draft *table, gw_text name)
{
    size_t number = gwi_number_named(&table->column_numbers, name);
    return number == SIZE_MAX ? NULL : &table->columns.items[number];
}

bool gwi_add_column(gwi_build *build, gwi_draft *table, gw_text name, uint32_t source, gwi_place place)
{
    if (gwi_number_named(&table->column_numbers, name) != SIZE_MAX)
        return gwi_error(build, place, "two columns are named %s", gwi_quote(name).text);
    place.column_name = gwi_keep(build, name);
    return GWI_PUSH(build, &table->columns, (gwi_draft_column){place.column_name, source, .declaration = place}) &&
           gwi_add_name(build, &table->column_numbers, place.column_name, table->columns.count - 1);
}

void gwi_drop_columns(gwi_build *build, gwi_draft *table, bool ignored_too)
{
    size_t kept = 0;
    table->column_numbers = (gwi_names){0};
    GWI_EACH (const gwi_draft_column, column, table->columns)
        if (column->name && !(column->spec.ignored && ignored_too) &&
            gwi_add_name(build, &table->column_numbers, column->name, kept))
            table->columns.items[kept++] = *column;
    table->columns.count = kept;
}

void gwi_declare(gwi_compiler *compiler, const gwi_draft *table, gwi_draft_column *column, gw_text type,
                 gwi_place place)
{
    gw_error error;
    place.column_name = column->name;
    column->declaration = place;
    if (gwi_starts_with(gwi_trim(type), "#"))
        column->options = gwi_join(compiler->build, column->options ? column->options : "", "",
                                   gwi_keep(compiler->build, gwi_trim(type)));
    gw_status status = gwi_parse_type(compiler->build, &compiler->types, type, &column->spec, &error);
    if (status == GW_OK)
        return;
    column->is_faulty = true;
    const char *advice = "", *untyped = gwi_header_without_types(compiler->build, table->settings.header);
    if (status == GW_ERROR_NOT_FOUND && table->style == GWI_LUBAN)
        advice = "; define Luban's beans and enums under \"types\" in the schema";
    else if (status == GW_ERROR_NOT_FOUND && table->style == GWI_PLAIN && place.row)
        advice = "; say what the word means under \"types\" in the schema, or if this row is data, give --header names";
    if (untyped && table->style == GWI_PLAIN && place.row)
        gwi_error(compiler->build, place, "type %s: %s%s; to have the types inferred, give --header %s",
                  gwi_quote(type).text, error.message, advice, GWI_QUOTE(untyped));
    else
        gwi_error(compiler->build, place, "type %s: %s%s", gwi_quote(type).text, error.message, advice);
}

// The schema may replace a type because we cannot read it, but marks such as #server must still count.
static void keep_roles(const gwi_header *head, gwi_draft_column *column, gw_text type)
{
    for (gwi_text_take_until(&type, "#&"); type.size; gwi_text_take_until(&type, "#&")) {
        gwi_parse_type(head->build, &head->compiler->types, type, &column->spec, NULL);
        type = gwi_text_after(type, 1);
    }
}

// Whether the separator has cut a type such as enum(a, b) in two, and so moved the types after it.
static bool has_cut_type(const gwi_header *head)
{
    for (uint32_t i = 0; head->types && head->names && head->sheet->source->separator && !head->sheet->is_transposed &&
                         i + 1 < head->types->cell_count;
         i++) {
        gw_text type = gwi_text_at(head->sheet, head->types, i), rest = type;
        gwi_text_take_until(&rest, "([");
        bool opens = rest.size > 0;
        gwi_text_take_until(&rest, ")]");
        if (opens && rest.size == 0 && head->types->cell_count > head->names->cell_count)
            return !gwi_error(head->build, gwi_place_of(head->sheet, head->types, i + 1),
                              "the type %s ends at a separator; put the whole of it in quotes", gwi_quote(type).text);
    }
    return false;
}

// Takes the type off a name such as price:int.
static gw_text take_name(gw_text *cell)
{
    return gwi_trim(gwi_text_take(cell, ':'));
}

static bool has_typed_names(const gwi_header *head)
{
    for (uint32_t i = 0; !head->types && i < head->names->cell_count; i++) {
        gw_text type = gwi_text_at(head->sheet, head->names, i);
        if (!gwi_is_ignored_name(take_name(&type)) && gwi_is_sure_type(head, gwi_trim(type)))
            return true;
    }
    return false;
}

// A word that we do not know must not take a column out of the file. Luban's projects name their own groups.
static gwi_group group_of(const gwi_header *head, uint32_t column)
{
    gw_text marks = head->groups ? gwi_text_at(head->sheet, head->groups, column) : gwi_text("");
    if (head->table->style == GWI_LUBAN)
        return gwi_is_server_group(marks) ? GWI_FOR_SERVER : GWI_FOR_CLIENT;
    gwi_group group = gwi_group_of(marks);
    if (gwi_text_is(marks, "0") && column == gwi_first_filled(head->sheet, head->groups))
        gwi_error(head->build, gwi_place_of(head->sheet, head->groups, column + 1),
                  "0 would leave out the first column; if that is meant, write none, and if 0 means both ends here, "
                  "write 3, or call this row skip in --header");
    else if (group == GWI_NO_GROUP)
        gwi_error(
            head->build, gwi_place_of(head->sheet, head->groups, column + 1),
            "%s is not one of the groups c, s, cs and none; if this row holds no groups, call it skip in --header",
            gwi_quote(marks).text);
    return group;
}

static bool is_same_text(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t a, uint32_t b)
{
    if (!row)
        return true;
    gw_text first = gwi_text_at(sheet, row, a), second = gwi_text_at(sheet, row, b);
    return first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}

// A name that comes twice may be a slip. With the same type twice, it is a list.
static bool add_repeat(const gwi_header *head, gwi_draft_column *column, uint32_t source, gw_text name, bool has_type)
{
    const gwi_sheet *sheet = head->sheet;
    if (has_type && is_same_text(sheet, head->names, column->source, source) &&
        is_same_text(sheet, head->types, column->source, source) &&
        is_same_text(sheet, head->groups, column->source, source))
        return GWI_PUSH(head->build, &column->repeats, source);
    return gwi_error(head->build, gwi_place_of(sheet, head->names, source + 1),
                     "two columns are named %s; rename one, or keep them apart with --header \"%s letters\", or to "
                     "make a list of them, give both the same name and type, here or in the schema",
                     gwi_quote(name).text, head->table->settings.header);
}

// Luban has the type of a whole field under its first column, and gwi_group_columns reads it.
static bool is_luban_part(const gwi_header *head, gw_text name)
{
    return head->table->has_field_types && gwi_field_name(name).size < name.size;
}

static bool can_be_declared(const gwi_header *head, gw_text text)
{
    return gwi_parse_type(head->build, &head->compiler->types, text, &(gwi_type_spec){0}, NULL) == GW_OK;
}

// SaintCoinach's other types are tables, icons and bits. Its keys may be 7.1, and its int64 is four numbers.
static gw_text type_at(const gwi_header *head, uint32_t column)
{
    gw_text type = gwi_text_at(head->sheet, head->types, column);
    if (column == 0 && head->has_letters && gwi_starts_with(type, "#") && !can_be_declared(head, type) &&
        can_be_declared(head, gwi_text_after(type, 1)))
        return gwi_text_after(type, 1); // the # marks the whole row, and starts no option
    bool is_ours = !head->is_numbered || gwi_text_is(type, "single") ||
                   (column && !gwi_text_is(type, "int64") && gwi_is_sure_type(head, type));
    return is_ours ? type : gwi_text("");
}

static bool add_column(const gwi_header *head, uint32_t source)
{
    gwi_draft *table = head->table;
    gw_text name = gwi_text_at(head->sheet, head->names, source), type = gwi_text("");
    if (head->types) {
        type = type_at(head, source);
    } else if (head->has_typed_names) {
        type = name;
        name = take_name(&type);
    }
    bool is_in_schema = name.size && head->compiler->schema &&
                        gwi_schema_gives_type(head->compiler, table, gwi_keep(head->build, name));
    gwi_group group = gwi_is_ignored_name(name) && !is_in_schema ? GWI_FOR_NOBODY : group_of(head, source);
    if (group == GWI_FOR_NOBODY)
        return true;
    size_t twin = gwi_number_named(&table->column_numbers, name);
    if (twin != SIZE_MAX)
        return add_repeat(head, &table->columns.items[twin], source, name, type.size || is_in_schema);
    if (!gwi_add_column(head->build, table, name, source, gwi_place_of(head->sheet, head->names, source + 1)))
        return false;
    gwi_draft_column *column = &table->columns.items[table->columns.count - 1];
    column->spec.server = group == GWI_FOR_SERVER;
    column->spec.key = head->is_numbered && source == 0;
    column->type_text = type.size ? gwi_keep(head->build, type) : NULL;
    column->separators = head->separators ? head->separators[source] : NULL;
    if (is_in_schema || is_luban_part(head, name))
        keep_roles(head, column, type);
    else if (type.size)
        gwi_declare(head->compiler, table, column, type,
                    gwi_place_of(head->sheet, head->types ? head->types : head->names, source + 1));
    return true;
}

static bool add_columns(gwi_header *head)
{
    bool added = true;
    head->table->has_field_types = head->table->style == GWI_LUBAN && head->names == &head->joined_titles;
    head->has_typed_names = has_typed_names(head);
    for (uint32_t i = head->table->style != GWI_PLAIN; i < head->names->cell_count; i++)
        added &= add_column(head, i);
    return added;
}

static bool keep_data_rows(gwi_header *head)
{
    gwi_draft *table = head->table;
    gwi_sheet_row *kept = head->sheet->rows.items + (head->data - head->sheet->rows.items);
    table->rows = kept;
    for (const gwi_sheet_row *row = head->data; row < head->end; row++)
        if (gwi_account_for_row(head, row))
            kept[table->row_count++] = *row;
    for (uint32_t i = 0; i < head->names->cell_count; i++) {
        gw_text name = gwi_text_at(head->sheet, head->names, i);
        if (gwi_is_ignored_name(name) && !gwi_find_column(table, name))
            gwi_account_for_marked_column(head->build, table, name, i, gwi_place_of(head->sheet, head->names, i + 1));
    }
    head->sheet->is_keyless = head->sheet->is_transposed && table->row_count == 1;
    if (head->sheet->is_transposed && table->style == GWI_PLAIN)
        gwi_check_vertical_titles(head);
    gwi_check_short_rows(head);
    return gwi_fill_merges(head, kept);
}

static bool read_records(gwi_compiler *compiler, gwi_draft *table)
{
    gwi_sheet *sheet = table->sheet;
    gwi_place place = gwi_place_of(sheet, NULL, 0);
    table->rows = sheet->rows.items;
    table->row_count = (uint32_t)sheet->rows.count;
    for (uint32_t i = 0; i < sheet->names.count; i++) {
        const char *name = sheet->names.items[i];
        if (!name)
            continue;
        if (gwi_is_ignored_name(gwi_text(name)) && !gwi_schema_gives_type(compiler, table, name))
            gwi_account_for_marked_column(compiler->build, table, gwi_text(name), i, place);
        else if (!gwi_add_column(compiler->build, table, gwi_text(name), i, place))
            return false;
    }
    return true;
}

// The table may start further right than column A.
static uint32_t margin_of(const gwi_sheet *sheet)
{
    uint32_t margin = UINT32_MAX;
    for (size_t i = 0; i < GWI_MIN(sheet->rows.count, GWI_HEADER_ROWS); i++)
        margin = GWI_MIN(margin, gwi_first_filled(sheet, &sheet->rows.items[i]));
    return margin;
}

// Each built-in layout says of a sheet what the user has not.
static bool describe(gwi_header *head)
{
    const gwi_sheet_row *luban = gwi_find_luban_header(head->sheet);
    if (luban)
        return gwi_read_luban_header(head, luban) && gwi_describe_header(head);
    if (gwi_find_starforce_header(head) || gwi_find_numbered_header(head))
        return gwi_describe_header(head);
    head->margin = margin_of(head->sheet);
    return head->is_described || gwi_guess_plain_header(head);
}

bool gwi_read_header(gwi_compiler *compiler, gwi_draft *table)
{
    gwi_sheet *sheet = table->sheet;
    gwi_settings *settings = &table->settings;
    if (sheet->has_records)
        return read_records(compiler, table);
    bool is_luban_vertical = gwi_is_luban_vertical(sheet);
    settings->is_vertical |= is_luban_vertical;
    if (settings->is_vertical && !gwi_transpose(sheet, is_luban_vertical ? NULL : settings->comment))
        return false;
    gwi_header head = {compiler,
                       compiler->build,
                       table,
                       sheet,
                       .end = sheet->rows.items + sheet->rows.count,
                       .row_mark = "##",
                       .is_described = settings->header != NULL};
    if (!describe(&head) || !gwi_follow_description(&head) ||
        (table->style == GWI_PLAIN && head.names && !gwi_check_first_name(&head)) || has_cut_type(&head))
        return false;
    gwi_account_for_header(&head);
    if (!gwi_join_titles(&head) || !gwi_complete_names(&head) || !add_columns(&head))
        return false;
    return keep_data_rows(&head);
}
