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
    if (gwi_word_number(first, "int|int32|int64|uint|uint32|long|number|string") < 0)
        return false;
    uint32_t types = 0;
    for (uint32_t column = 0; column < row->cell_count; column++)
        types += is_type(head, gwi_text_at(sheet, row, column));
    return types > 1 && 2 * types > gwi_shape_of(sheet, row).filled;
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

gwi_header gwi_sort_top_rows(const gwi_header *head)
{
    const gwi_sheet *sheet = head->sheet;
    const gwi_sheet_row *top = head->data, *end = top;
    gwi_header sorted = *head;
    while (end < head->end && end < top + MAX_ROWS && !gwi_shape_of(sheet, end).has_values)
        end++;
    if (end - top < 2 || head->table->settings.header_row || head->table->settings.no_type_row)
        return sorted;
    bool is_above_values = end < head->end && gwi_shape_of(sheet, end).has_values;
    for (const gwi_sheet_row *row = top; row < end; row++) {
        if (!sorted.groups && gwi_holds_groups(sheet, row) && gwi_shape_of(sheet, row).filled > 1)
            sorted.groups = row;
        else if (!sorted.types && (is_above_values || sorted.groups) && holds_types(head, row))
            sorted.types = row;
        else
            continue;
        sorted.data = row + 1;
    }
    if (has_numbers_as_keys(head, end))
        sorted.data = end;
    for (const gwi_sheet_row *row = top; row < end; row++) {
        bool is_all_prose = gwi_count_prose(sheet, row) == gwi_shape_of(sheet, row).filled;
        if (row == sorted.groups || row == sorted.types)
            continue;
        if (row >= sorted.data && sorted.names && !gwi_shape_of(sheet, row).has_id &&
            !(is_all_prose && is_above_values))
            break;
        if (!sorted.names || names_better(sheet, row, sorted.names))
            sorted.names = row;
        sorted.data = GWI_MAX(sorted.data, row + 1);
    }
    return sorted;
}

bool gwi_advise_header(const gwi_header *sorted, const gwi_sheet_row *row, const char *holds)
{
    return gwi_describe_header(sorted) &&
           gwi_error(sorted->build, gwi_place_of(sorted->sheet, row, 0),
                     "this row looks like %s; give --header %s, or else your own word for each top row", holds,
                     GWI_QUOTE(sorted->table->settings.header));
}
