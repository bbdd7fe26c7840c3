// Tells the names and the types from a title above them and from the data below.
#include "config/compiler/header.h"

bool gwi_is_value(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column)
{
    gw_text text = gwi_text_at(sheet, row, column);
    gwi_number number;
    gwi_moment moment;
    return gwi_is_typed(gwi_cell_at(sheet, row, column)) || gwi_scan_number(text, '.', &number) ||
           gwi_scan_number(text, ',', &number) || gwi_scan_moment(text, &moment);
}

gwi_row_shape gwi_shape_of(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    gwi_row_shape shape = {0};
    for (uint32_t column = 0; column < row->cell_count; column++) {
        shape.filled += gwi_text_at(sheet, row, column).size > 0;
        shape.id_column = shape.has_id ? shape.id_column : column;
        shape.has_id |= gwi_text_is(gwi_text_at(sheet, row, column), "id");
        shape.has_values = shape.has_values || gwi_is_value(sheet, row, column);
    }
    return shape;
}

bool gwi_is_sure_type(const gwi_header *head, gw_text text)
{
    gwi_type_spec spec = {0};
    return text.size && gwi_word_number(text, "text|time|date|number|single|short|long|double|ignore|any|json") < 0 &&
           gwi_parse_type(head->build, &head->compiler->types, text, &spec, NULL) != GW_ERROR_NOT_FOUND &&
           spec.declared;
}

static bool is_misspelt_type(gw_text text)
{
    static const char *const names[] = {"int", "float", "double", "bool", "string"};
    char word[8] = "";
    if (text.size >= sizeof word)
        return false;
    memcpy(word, text.data, text.size);
    for (size_t i = 0; i < GWI_COUNT(names); i++)
        if (gwi_is_misspelling(word, names[i]))
            return true;
    return false;
}

// Most of its cells must be types, so that a misspelt one is an error rather than a row of data.
static bool is_type_row(const gwi_header *head, const gwi_sheet_row *names, const gwi_sheet_row *row)
{
    int balance = 0;
    for (uint32_t column = 0; row < head->end && column < names->cell_count; column++) {
        gw_text text = gwi_text_at(head->sheet, row, column);
        if (text.size == 0 || gwi_is_ignored_name(gwi_text_at(head->sheet, names, column)))
            continue;
        if (gwi_is_value(head->sheet, row, column))
            return false;
        gwi_type_spec spec = {0};
        gw_status status = gwi_parse_type(head->build, &head->compiler->types, text, &spec, NULL);
        bool is_above_value = row + 1 < head->end && gwi_is_value(head->sheet, row + 1, column);
        if (gwi_word_number(text, "int|float") >= 0 && is_above_value)
            balance += 2 * GWI_MAX_COLUMNS; // above a number, this settles it
        else if (status == GW_ERROR_NOT_FOUND || gwi_word_number(text, "any|json") >= 0 ||
                 (status != GW_OK && !spec.declared))
            balance += is_misspelt_type(text) ? is_above_value : -2;
        else // "int" and "string" are hardly ever data, unlike "date" or "text"
            balance += gwi_is_integer(spec.type) || gwi_text_is(text, "string") ? 3 : 2;
    }
    return balance > 0 && !head->table->settings.no_type_row;
}

static bool has_values_below(const gwi_header *head, const gwi_sheet_row *row, const gwi_sheet_row *end,
                             uint32_t column)
{
    const gwi_sheet_row *below = row + 1;
    while (below < end && gwi_is_value(head->sheet, below, column))
        below++;
    return below == end && below > row + 1;
}

// Whether a row is more likely the names than the rows above it, the widest of which fills `widest` cells.
static bool outranks_rows_above(const gwi_header *head, const gwi_sheet_row *row, const gwi_sheet_row *end,
                                uint32_t widest)
{
    gwi_row_shape shape = gwi_shape_of(head->sheet, row);
    if (shape.has_id && shape.filled >= widest && has_values_below(head, row, end, shape.id_column))
        return true;
    if (shape.has_values || shape.filled < widest)
        return false;
    if (shape.filled == widest) {
        bool follows_gap = row->number > row[-1].number + 1;
        return shape.has_id &&
               (is_type_row(head, row, row + 1) || (follows_gap && gwi_shape_of(head->sheet, row - 1).has_values));
    }
    if (shape.has_id || is_type_row(head, row, row + 1))
        return true;
    for (uint32_t column = 0; column < row->cell_count && row + 2 < end; column++) // a word above a column of numbers
        if (gwi_text_at(head->sheet, row, column).size && has_values_below(head, row, end, column))
            return true;
    ptrdiff_t wider = 0;
    for (const gwi_sheet_row *below = row + 1; below < end; below++)
        wider += gwi_shape_of(head->sheet, below).filled > widest;
    bool stands_apart = widest == 1 || row->number > row[-1].number + 1 || 2 * widest <= shape.filled;
    return stands_apart && 2 * wider > end - row - 1 - (widest == 1);
}

static bool find_names(gwi_header *head)
{
    const gwi_sheet_row *first = head->data, *end = first + GWI_MIN(head->end - first, GWI_HEADER_ROWS);
    uint32_t given = head->table->settings.header_row, widest = 0;
    for (head->names = first; given && head->names < head->end; head->names++)
        if (head->names->number == given)
            return true;
    if (given)
        return gwi_error(head->build, gwi_place_of(head->sheet, NULL, 0), "the header row, %u, is empty",
                         (unsigned)given);
    for (const gwi_sheet_row *row = first; row < end; row++) {
        gwi_row_shape shape = gwi_shape_of(head->sheet, row);
        if (row > first && outranks_rows_above(head, row, end, widest))
            head->names = row;
        if (head->names == row && (shape.has_id || is_type_row(head, row, row + 1)))
            break;
        widest = GWI_MAX(widest, shape.filled);
    }
    const gwi_sheet_row *above = head->names - (head->names > first);
    if (above < head->names && gwi_shape_of(head->sheet, above).filled > 1 && is_type_row(head, head->names, above) &&
        !is_type_row(head, head->names, head->names + 1))
        return gwi_error(head->build, gwi_place_of(head->sheet, above, 0),
                         "the row of types must be below the row of names, unless you give --header \"types names\"; "
                         "if this is a title, start it with ##");
    head->has_large_title =
        head->names - first > 1 || (head->names > first && gwi_shape_of(head->sheet, first).filled > 1);
    return true;
}

// A table of translations may well start with the row "text, Text".
static bool check_types(const gwi_header *head)
{
    const gwi_sheet_row *types = head->types;
    if (!types || types + 1 == head->end || gwi_shape_of(head->sheet, types + 1).has_values)
        return true;
    for (uint32_t column = 0; column < types->cell_count; column++) {
        gw_text text = gwi_text_at(head->sheet, types, column);
        if (gwi_starts_with(text, "#") || gwi_is_sure_type(head, text))
            return true;
    }
    return gwi_error(head->build, gwi_place_of(head->sheet, types, 0),
                     "this row may be types or data; give --header \"names types\" or --header names");
}

#define MARKED_KEY "%s would leave out what looks like the key; keep it with --header \"%s letters\", or name it #note"

bool gwi_has_marked_key(const gwi_header *head)
{
    gw_text name = gwi_text_at(head->sheet, head->names, 0);
    return name.size && gwi_is_ignored_name(name) && !gwi_starts_with(name, "##") && !gwi_starts_with(name, "#note") &&
           !gwi_starts_with(name, "#comment") && !gwi_shape_of(head->sheet, head->names).has_id &&
           !gwi_schema_gives_type(head->compiler, head->table, gwi_keep(head->build, name));
}

// Many files put a # before the whole row of names, and do not mean to leave out the first column.
static bool check_first_mark(const gwi_header *head, gw_text name, gwi_place place)
{
    if (head->has_letters || head->is_numbered || head->data == head->end || !gwi_has_marked_key(head))
        return true;
    if (gwi_shape_of(head->sheet, head->names).filled == 1)
        return gwi_error(head->build, place, "%s names no column; if it is a comment, give --comment=\"#\"",
                         gwi_quote(name).text);
    if (gwi_is_value(head->sheet, head->data, 0)) // under another name, numbers have a warning of their own
        return gwi_word_number(name, "#|#id|# id") < 0 ||
               gwi_error(head->build, place, MARKED_KEY, gwi_quote(name).text, head->table->settings.header);
    const gwi_sheet_row *row = head->data;
    while (row < head->end && gwi_is_filled(head->sheet, row, 0))
        row++;
    if (row == head->end)
        gwi_warn(head->build, place, MARKED_KEY, gwi_quote(name).text, head->table->settings.header);
    return true;
}

bool gwi_check_first_name(const gwi_header *head)
{
    gw_text name = gwi_text_at(head->sheet, head->names, 0);
    gwi_place place = gwi_place_of(head->sheet, head->names, 1);
    if (gwi_shape_of(head->sheet, head->names).filled > 1 && !head->table->settings.header_row && !head->is_described &&
        gwi_is_value(head->sheet, head->names, 0))
        return gwi_error(head->build, place,
                         "%s looks like data; if no row names the columns, give --header letters, and if one does, "
                         "its number, as in --header-row %u",
                         gwi_quote(name).text, (unsigned)head->names->number);
    return check_first_mark(head, name, place);
}

// Whether it has a space or a letter outside ASCII, as a description has and a name in code has not.
static bool is_prose(gw_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((signed char)text.data[i] <= ' ')
            return true;
    return false;
}

uint32_t gwi_count_prose(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    uint32_t count = 0;
    for (uint32_t column = 0; column < row->cell_count; column++)
        count += is_prose(gwi_text_at(sheet, row, column));
    return count;
}

static void find_types(gwi_header *head)
{
    const gwi_sheet *sheet = head->sheet;
    const gwi_sheet_row *next = head->names + 1;
    if (is_type_row(head, head->names, next)) {
        head->types = next;
    } else if (head->end - next > 2 && !gwi_shape_of(sheet, next).has_values &&
               gwi_shape_of(sheet, head->names).has_id && is_type_row(head, head->names, next + 1) &&
               gwi_shape_of(sheet, next + 2).has_values) {
        head->types = next + 1; // and one of the two rows above it has descriptions
        if (!head->table->settings.header_row && gwi_shape_of(sheet, next).has_id &&
            gwi_count_prose(sheet, next) < gwi_count_prose(sheet, head->names))
            head->names = next;
    }
    head->data = head->types ? head->types + 1 : next;
}

// The key's own name again, or prose in every cell above keys that are none.
static bool starts_with_descriptions(const gwi_header *head, uint32_t key)
{
    uint32_t filled = gwi_shape_of(head->sheet, head->data).filled;
    gw_text first = gwi_text_at(head->sheet, head->data, key);
    if (filled > 1 && first.size && !gwi_shape_of(head->sheet, head->data).has_values &&
        gwi_text_is(first, gwi_keep(head->build, gwi_text_at(head->sheet, head->names, key))))
        return true;
    const gwi_sheet_row *below = head->data + 1;
    while (below < head->end && !is_prose(gwi_text_at(head->sheet, below, key)))
        below++;
    return filled > 1 && below == head->end && below > head->data + 1 &&
           gwi_count_prose(head->sheet, head->data) + gwi_text_is(first, "id") == filled;
}

// Marks that leave nothing to the server, or digits that start with "both" where the keys do not count from 3.
static bool may_start_with_groups(const gwi_header *head, uint32_t key)
{
    const gwi_sheet *sheet = head->sheet;
    gw_text mark = gwi_text_at(sheet, head->data, key);
    if (gwi_text_is(mark, "3"))
        return head->data + 1 < head->end && gwi_holds_digits(sheet, head->data) &&
               gwi_word_number(gwi_text_at(sheet, head->data + 1, key), "2|3|4") < 0;
    for (uint32_t column = 0; column < head->data->cell_count; column++)
        if (gwi_group_of(gwi_text_at(sheet, head->data, column)) == GWI_NO_GROUP)
            return false;
    return gwi_word_number(mark, "cs|sc|c/s") >= 0 && gwi_shape_of(sheet, head->data).filled > 1;
}

// Whether the names have numbers and words just where the row below has them.
static bool has_shape_of_data(const gwi_header *head)
{
    for (uint32_t column = 0; column < head->names->cell_count; column++)
        if (gwi_is_filled(head->sheet, head->names, column) && gwi_is_filled(head->sheet, head->data, column) &&
            gwi_is_value(head->sheet, head->names, column) != gwi_is_value(head->sheet, head->data, column))
            return false;
    return true;
}

// Whether a name comes twice more in its own column, as a kind or a category would.
static bool repeats_a_name(const gwi_header *head)
{
    for (uint32_t column = 0; column < head->names->cell_count; column++) {
        const char *name = gwi_keep(head->build, gwi_text_at(head->sheet, head->names, column));
        int count = 0;
        for (const gwi_sheet_row *row = head->data; *name && row < head->end; row++)
            count += gwi_text_is(gwi_text_at(head->sheet, row, column), name);
        if (count > 1)
            return true;
    }
    return false;
}

// The names may go down the sheet, or there may be none.
static void check_names(const gwi_header *head, gwi_row_shape names, uint32_t key)
{
    const gwi_sheet *sheet = head->sheet;
    bool has_types_beside = gwi_is_sure_type(head, gwi_text_at(sheet, head->names, key + 1)) &&
                            gwi_is_sure_type(head, gwi_text_at(sheet, head->data, key + 1));
    if (!sheet->is_transposed && (has_types_beside || (names.filled == 2 && gwi_is_value(sheet, head->names, key + 1))))
        gwi_warn(head->build, gwi_place_of(sheet, head->names, key + 2),
                 "this is taken for a column's name; if the names go down the sheet, give --vertical, if there are "
                 "none, --header letters, and otherwise --header %s",
                 GWI_QUOTE(head->table->settings.header));
    else if (!head->table->settings.header_row && !names.has_id && !gwi_is_value(sheet, head->names, 0) &&
             has_shape_of_data(head) && (names.has_values || repeats_a_name(head)))
        gwi_warn(head->build, gwi_place_of(sheet, head->names, 0),
                 "this row is taken for the column names, though it looks like the next; if no row names the columns, "
                 "give --header letters, and if this one does, --header %s",
                 GWI_QUOTE(head->table->settings.header));
}

// The first row of data may be more of the header, or show that the sheet is vertical.
static bool check_first_row(const gwi_header *head)
{
    const gwi_sheet *sheet = head->sheet;
    if (head->has_large_title)
        gwi_warn(head->build, gwi_place_of(sheet, head->names, 0),
                 "this row is taken for the column names, and those above for a title; to say so, give --header %s, or "
                 "else your own word for each top row",
                 GWI_QUOTE(head->table->settings.header));
    if (head->data == head->end)
        return true;
    gwi_row_shape names = gwi_shape_of(sheet, head->names);
    uint32_t key = names.has_id ? names.id_column : gwi_first_filled(sheet, head->names);
    gwi_place place = gwi_place_of(sheet, head->data, key + 1);
    if (!head->types && !head->table->settings.no_type_row && !gwi_shape_of(sheet, head->data).has_values &&
        gwi_word_number(gwi_text_at(sheet, head->data, key), "string|int|int32|int64|uint") >= 0)
        return gwi_error(head->build, place,
                         "this row starts like types, but most of them are unknown; give --header \"names types\", or "
                         "if it is data, --header names");
    if (starts_with_descriptions(head, key))
        gwi_warn(head->build, place,
                 "this row looks like descriptions, and is kept; to leave it out, give --header \"%s skip\", and to "
                 "keep it, the same without that skip",
                 head->table->settings.header);
    if (may_start_with_groups(head, key))
        gwi_warn(head->build, place,
                 "this row may be marks for the client and the server, and is kept; if it is, give --header \"%s "
                 "groups\", and if it is data, the same without groups",
                 head->table->settings.header);
    if (!head->types)
        check_names(head, names, key);
    return true;
}

// The usual order is names, types and data. The user must confirm any other.
static bool choose_rows(gwi_header *head)
{
    const gwi_header sorted = gwi_sort_top_rows(head);
    if (sorted.names && sorted.groups)
        return gwi_advise_header(
            &sorted, sorted.groups,
            gwi_holds_digits(head->sheet, sorted.groups)
                ? "marks (groups reads 1 as the client, 2 as the server, 3 as both and 0 as neither)"
                : "marks for the client and the server");
    if (sorted.names && sorted.types && sorted.types < sorted.names)
        return gwi_advise_header(&sorted, sorted.types, "types, but is above the names");
    if (!find_names(head))
        return false;
    find_types(head);
    if (sorted.names && sorted.types && sorted.types >= head->data)
        return gwi_advise_header(&sorted, sorted.types, "types");
    return !sorted.names || sorted.names < head->data || gwi_advise_header(&sorted, sorted.names, "the columns' names");
}

// It looks at the top rows without the comments, which may stand above the header or inside it.
bool gwi_guess_plain_header(gwi_header *head)
{
    gwi_sheet_row top[2 * GWI_HEADER_ROWS] = {{0}};
    gwi_header guess = *head;
    size_t count = 0;
    uint32_t given = head->table->settings.header_row;
    for (const gwi_sheet_row *row = head->sheet->rows.items; row < head->end && count < GWI_COUNT(top); row++)
        if (row->number == given || (row->number > given && !gwi_is_comment(head, row)))
            top[count++] = *row;
    if (count == 0 && !given)
        return gwi_error(head->build, gwi_place_of(head->sheet, NULL, 0), "every row is a comment");
    guess.data = top;
    guess.end = top + count;
    return choose_rows(&guess) && check_types(&guess) && gwi_describe_header(&guess) && check_first_row(&guess);
}

// ---- StarForce: rows that start with # give a title, the names, the types and descriptions ----

bool gwi_find_starforce_header(gwi_header *head)
{
    for (const gwi_sheet_row *row = head->sheet->rows.items; row + 1 < head->end; row++) {
        if (!gwi_starts_with(gwi_text_at(head->sheet, row + 1, 0), "#") ||
            !gwi_text_is(gwi_text_at(head->sheet, row, 0), "#"))
            return false;
        if (is_type_row(head, row, row + 1)) {
            head->table->style = GWI_STARFORCE;
            head->row_mark = "#";
            head->names = row;
            head->types = row + 1;
            head->data = row + 2;
            return true;
        }
    }
    return false;
}

// ---- SaintCoinach, which exports Final Fantasy XIV: the columns' numbers, names, perhaps offsets, and types ----

bool gwi_find_numbered_header(gwi_header *head)
{
    const gwi_sheet *sheet = head->sheet;
    const gwi_sheet_row *numbers = sheet->rows.items;
    if (sheet->rows.count < 3 || !gwi_text_is(gwi_text_at(sheet, numbers, 0), "key") ||
        !gwi_text_is(gwi_text_at(sheet, numbers, 1), "0") || !gwi_text_is(gwi_text_at(sheet, numbers + 1, 0), "#"))
        return false;
    const gwi_sheet_row *types = numbers + 2 + gwi_text_is(gwi_text_at(sheet, numbers + 2, 0), "offset");
    if (types == head->end || !gwi_text_is(gwi_text_at(sheet, types, 0), "int32"))
        return false;
    head->is_numbered = true;
    head->names = numbers + 1;
    head->types = types;
    head->data = types + 1;
    return true;
}
