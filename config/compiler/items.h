// The values inside a cell, read in the light of the rest of its column.
#ifndef GAMEWIRE_CONFIG_ITEMS_H
#define GAMEWIRE_CONFIG_ITEMS_H

#include "config/compiler/draft.h"

#define GWI_UNCACHED                                                                                    \
    "the formula has no cached value; open the workbook, recalculate all of it (Ctrl+Alt+F9 in Excel, " \
    "Data > Calculate > Recalculate Hard in LibreOffice) and save it"

typedef struct gwi_item {
    gw_text text;
    gwi_cell_kind kind;
    uint32_t node; // of a cell that is a list, the first; of an item from gwi_next_item, its own or 0
} gwi_item;

typedef struct gwi_items {
    gwi_item rest;
    const char *separators; // "" if the cell is one item
    bool is_quoted;         // as in ["a", "b"]
    const gwi_sheet *sheet;
} gwi_items;

GWI_INLINE gwi_item gwi_item_at(const gwi_draft *table, const gwi_draft_column *column, uint32_t row)
{
    gwi_cell cell = gwi_draft_cell(table, column, row);
    return (gwi_item){gwi_cell_text(table->sheet, cell), cell.kind, cell.offset};
}

// An empty cell has no items, and one that is not a list has one.
gwi_items gwi_items_of(const gwi_draft *table, gwi_draft_column *column, gwi_item cell);
// Whether the cell starts like ["a", "b"], but has an escape or is not that throughout.
bool gwi_is_broken_quoted_list(gw_text text);
bool gwi_next_item(gwi_items *items, gwi_item *item);

// Whether it is an error from a spreadsheet, such as #REF!, which a CSV file has as text.
bool gwi_is_error_item(gwi_item item);

typedef enum gwi_reading {
    GWI_UNREADABLE,
    GWI_READ,
    GWI_AMBIGUOUS,
} gwi_reading;

const gwi_habits *gwi_habits_of(const gwi_draft *table, gwi_draft_column *column);
gwi_reading gwi_read_number(const gwi_draft *table, gwi_draft_column *column, gwi_item item, gwi_number *number);

// Most fractions are like 12.5, with few digits and one reading. Three after the point may be thousands.
GWI_INLINE bool gwi_read_plain_fraction(const gwi_draft *table, gwi_item item, double *real)
{
    gw_text text = item.text;
    size_t first = text.size && *text.data == '-', point = 0;
    if (text.size < first + 3 || text.size > 16 || (text.data[first] == '0' && text.data[first + 1] != '.'))
        return false;
    int64_t digits = 0, scale = 1;
    for (size_t i = first; i < text.size; i++) {
        if (text.data[i] == '.' && !point && i > first) {
            point = i;
        } else if (gwi_is_digit(text.data[i])) {
            digits = digits * 10 + (text.data[i] - '0');
            scale *= point ? 10 : 1;
        } else {
            return false;
        }
    }
    *real = (double)(first ? -digits : digits) / (double)scale; // both are exact, so this rounds correctly
    return scale != 1 && (item.kind == GWI_CELL_NUMBER || (scale != 1000 && table->settings.decimal != ','));
}

// False if it is no date or time. The moment stays ambiguous if nothing settles it.
bool gwi_read_moment(const gwi_draft *table, gwi_draft_column *column, gwi_item item, gwi_moment *moment);

#endif
