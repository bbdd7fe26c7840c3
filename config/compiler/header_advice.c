// Top rows in an order that only the user can confirm. This tells each by its cells, and says which --header to give.
#include "config/compiler/header.h"

enum {
    MAX_ROWS = 6
};

static bool is_type(const gwi_header *head, gw_text text)
{
    return gwi_is_sure_type(head, text) || gwi_word_number(text, "number|long|double|json") >= 0;
}

// Columns may be named str and int, or after the schema's types, but hardly the first one and most of the others.
static bool holds_types(const gwi_header *head, const gwi_sheet_row *row)
{
    const gwi_sheet *sheet = head->sheet;
    gw_text first = gwi_text_at(sheet, row, gwi_first_filled(sheet, row));
    uint32_t types = gwi_skip(&first, "#"); // which marks the whole row
    if (gwi_word_number(first, "int|int32|int32_t|int64|int64_t|uint|uint32|uint32_t|long|number|string") < 0)
        return false;
    for (uint32_t column = 0; column < row->cell_count; column++)
        types += is_type(head, gwi_text_at(sheet, row, column));
    return types > 1 && 2 * types > gwi_shape_of(sheet, row).filled;
}

static bool holds_letters(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    for (uint32_t column = 0; column < row->cell_count; column++)
        if (gwi_text_at(sheet, row, column).size > 1)
            return false;
    gwi_row_shape shape = gwi_shape_of(sheet, row);
    return shape.filled && !shape.has_values;
}

// Whether a column has a digit other than 0 in this row, and below it only words, two or more. 1|2 is no word.
static bool has_digit_above_words(const gwi_header *head, const gwi_sheet_row *row)
{
    for (uint32_t column = 0; column < row->cell_count; column++) {
        int words = 0;
        bool has_digits = gwi_word_number(gwi_text_at(head->sheet, row, column), "1|2|3") < 0;
        for (const gwi_sheet_row *below = row + 1; below < head->end && !has_digits; below++) {
            gw_text text = gwi_text_at(head->sheet, below, column);
            has_digits = gwi_is_value(head->sheet, below, column) || (text.size && gwi_is_digit(*text.data));
            words += text.size > 0;
        }
        if (words > 1 && !has_digits)
            return true;
    }
    return false;
}

// Whether its digits have a 2, for the server, and do not just number the columns.
static bool has_server_digit(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    bool has_server = false, counts_up = true;
    for (uint32_t column = 0, last = 0; column < row->cell_count; column++) {
        if (!gwi_is_filled(sheet, row, column))
            continue;
        uint32_t digit = (uint32_t)*gwi_text_at(sheet, row, column).data;
        has_server |= digit == '2';
        counts_up &= !last || digit == last + 1;
        last = digit;
    }
    return has_server && !counts_up;
}

// Digits are marks if more of the header follows them, or if they cannot be the first row of the data that does.
static bool holds_digit_groups(const gwi_header *head, const gwi_sheet_row *row)
{
    const gwi_sheet *sheet = head->sheet;
    if (row + 1 == head->end || !gwi_holds_digits(sheet, row))
        return false;
    gwi_row_shape next = gwi_shape_of(sheet, row + 1);
    if (row == head->data || (!next.has_values && (next.has_id || holds_types(head, row + 1))))
        return !next.has_values && has_server_digit(sheet, row);
    uint32_t key = gwi_first_filled(sheet, row);
    gw_text following = gwi_text_at(sheet, row + 1, key);
    bool counts_on = following.size == 1 && *following.data == *gwi_text_at(sheet, row, key).data + 1;
    return !counts_on &&
           (has_digit_above_words(head, row) || (!next.has_values && gwi_count_prose(sheet, row + 1) == next.filled));
}

// A and S are grades too, as they are when the next row also has only single letters.
static bool holds_groups(const gwi_header *head, const gwi_sheet_row *row)
{
    const gwi_sheet *sheet = head->sheet;
    bool is_grades =
        row > head->data && row + 1 < head->end && holds_letters(sheet, row) && holds_letters(sheet, row + 1);
    return (!is_grades && gwi_holds_groups(sheet, row) && gwi_shape_of(sheet, row).filled > 1) ||
           holds_digit_groups(head, row);
}

// Above keys that are all numbers, a row of words is no data.
static bool has_numbers_as_keys(const gwi_header *head, const gwi_sheet_row *data)
{
    uint32_t key = data < head->end ? gwi_first_filled(head->sheet, data) : 0;
    const gwi_sheet_row *row = data;
    while (row < head->end && (gwi_is_value(head->sheet, row, key) || !gwi_is_filled(head->sheet, row, key)))
        row++;
    return row == head->end && row > data;
}

// The names are meant for code, so they have less prose than descriptions, and fill more cells than a title.
static bool names_better(const gwi_sheet *sheet, const gwi_sheet_row *row, const gwi_sheet_row *names)
{
    uint32_t filled = gwi_shape_of(sheet, row).filled, known = gwi_shape_of(sheet, names).filled;
    return filled > known ||
           (2 * filled > known && gwi_count_prose(sheet, row) + known - filled < gwi_count_prose(sheet, names));
}

// The header reaches as far as its groups or types. Rows of ids or descriptions carry it further.
static void choose_names(gwi_header *sorted, const gwi_sheet_row *top, size_t count, bool is_above_values)
{
    const gwi_sheet *sheet = sorted->sheet;
    bool has_names = false;
    for (const gwi_sheet_row *row = top; row < top + count; row++) {
        gwi_row_shape shape = gwi_shape_of(sheet, row);
        bool is_descriptions = is_above_values && gwi_count_prose(sheet, row) == shape.filled;
        if (row >= sorted->data && has_names && !shape.has_id && !is_descriptions)
            return;
        if (row == sorted->groups || row == sorted->types || (shape.has_values && !shape.has_id))
            continue;
        if (!has_names || names_better(sheet, row, sorted->names))
            sorted->names = row;
        has_names = true;
        sorted->data = GWI_MAX(sorted->data, row + 1);
    }
}

// A header has no values, but for its marks, and a row such as defaults that stands above the types.
static bool may_be_header(const gwi_header *head, const gwi_sheet_row *row)
{
    return !gwi_shape_of(head->sheet, row).has_values || holds_digit_groups(head, row) ||
           (row > head->data && head->end - row > 2 && holds_types(head, row + 1) && !holds_types(head, row - 1));
}

gwi_header gwi_sort_top_rows(const gwi_header *head)
{
    const gwi_sheet *sheet = head->sheet;
    const gwi_sheet_row *top = head->data;
    gwi_header sorted = *head;
    size_t count = 0, most = (size_t)(head->end - top);
    while (count < GWI_MIN(most, MAX_ROWS) && may_be_header(head, &top[count]))
        count++;
    if (count < 2 || head->table->settings.header_row || head->table->settings.no_type_row)
        return sorted;
    bool is_above_values = count < most && gwi_shape_of(sheet, &top[count]).has_values;
    bool has_groups = false, has_types = false;
    for (const gwi_sheet_row *row = top; row < top + count; row++) {
        if (!has_groups && holds_groups(head, row)) {
            has_groups = true;
            sorted.groups = row;
            sorted.data = row + 1;
        } else if (!has_types && (is_above_values || has_groups) && holds_types(head, row)) {
            has_types = true;
            sorted.types = row;
            sorted.data = row + 1;
        }
    }
    if (has_numbers_as_keys(head, top + count))
        sorted.data = top + count;
    choose_names(&sorted, top, count, is_above_values);
    return sorted;
}

bool gwi_advise_header(const gwi_header *sorted, const gwi_sheet_row *row, const char *holds)
{
    bool is_marked = sorted->types && gwi_starts_with(gwi_text_at(sorted->sheet, sorted->types, 0), "#") &&
                     gwi_has_marked_key(sorted);
    return gwi_describe_header(sorted) &&
           gwi_error(
               sorted->build, gwi_place_of(sorted->sheet, row, 0),
               "this row looks like %s; give --header %s, or else your own word for each top row", holds,
               GWI_QUOTE(gwi_join(sorted->build, sorted->table->settings.header, is_marked ? " letters" : "", "")));
}
