// A workbook keeps a merged range's value in its first cell, but a person sees it in all of them.
#include "config/compiler/header.h"

typedef struct filler {
    const gwi_header *head;
    gwi_sheet_row *rows, *end;
    uint64_t cells_left; // only ranges that overlap can cover more than the table
} filler;

static gwi_sheet_row *first_row_from(const filler *fill, uint32_t number)
{
    gwi_sheet_row *low = fill->rows;
    for (gwi_sheet_row *high = fill->end; low < high;) {
        gwi_sheet_row *middle = low + (high - low) / 2;
        if (middle->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Only the sheet's last cells can grow, so the row moves there.
static bool widen(gwi_sheet *sheet, gwi_sheet_row *row, uint32_t width)
{
    if (!GWI_ROOM(sheet->source->build, &sheet->cells, row->cell_count))
        return false;
    memcpy(sheet->cells.items + sheet->cells.count, sheet->cells.items + row->first_cell,
           row->cell_count * sizeof(gwi_cell));
    row->first_cell = (uint32_t)sheet->cells.count;
    sheet->cells.count += row->cell_count;
    return gwi_put_cell(sheet, row, width - 1, (gwi_cell){0});
}

// Returns how many of the table's columns the range covers, up to two, and the position of the last.
static int count_columns(const gwi_header *head, const gwi_merge *merge, uint32_t *column)
{
    int count = 0;
    uint32_t end = GWI_MIN(merge->last_column, head->names->cell_count);
    for (uint32_t i = merge->column - 1; i < end && count < 2; i++)
        if (!gwi_is_ignored_name(gwi_text_at(head->sheet, head->names, i)))
            count++, *column = i;
    return count;
}

// False if the ranges after it should be left alone.
static bool fill_range(filler *fill, const gwi_merge *merge)
{
    const gwi_header *head = fill->head;
    gwi_sheet_row *first = first_row_from(fill, merge->row);
    uint32_t column = 0;
    int columns = count_columns(head, merge, &column);
    if (columns == 0 || merge->row <= head->names->number || first == fill->end || first->number > merge->last_row)
        return true;
    gwi_place place = gwi_place_of(head->sheet, &(gwi_sheet_row){.number = merge->row}, merge->column);
    if (first->number != merge->row)
        return gwi_error(head->build, place, "merged cells start in a row that is not data; unmerge them");
    gwi_cell value = gwi_cell_at(head->sheet, first, merge->column - 1);
    if ((columns > 1 || column != merge->column - 1) && value.kind != GWI_CELL_EMPTY)
        return gwi_error(head->build, place,
                         "cells are merged across columns, so the value may be for one or for all; unmerge them, or "
                         "start a row that is not data with ##");
    for (gwi_sheet_row *row = first; row < fill->end && row->number <= merge->last_row; row++) {
        if (fill->cells_left-- == 0)
            return gwi_error(head->build, place, "the workbook is damaged: its merged cells overlap");
        if (column >= row->cell_count && !widen(head->sheet, row, head->names->cell_count))
            return false;
        if (!gwi_put_cell(head->sheet, row, column, value) || !gwi_count_fill(head->sheet->source, place, value))
            return false;
    }
    return true;
}

// Whether the range makes the names take two rows, of which one would pass for data or for a title.
static bool splits_names(const gwi_header *head, const gwi_merge *merge, const gwi_sheet_row *data)
{
    uint32_t names = head->names->number, column;
    if (merge->row > names || merge->last_row < names)
        return false;
    if (merge->row < names)
        return gwi_text_at(head->sheet, data, merge->column - 1).size > 0;
    return count_columns(head, merge, &column) &&
           (merge->last_row >= data->number ||
            (merge->last_column > merge->column && gwi_text_at(head->sheet, data, merge->column).size));
}

bool gwi_fill_merges(const gwi_header *head, gwi_sheet_row *rows)
{
    const gwi_draft *table = head->table;
    GWI_EACH (const gwi_merge, merge, head->sheet->merges)
        if (table->style == GWI_PLAIN && table->row_count && !head->subtitle_count && splits_names(head, merge, rows))
            return gwi_error(head->build,
                             gwi_place_of(head->sheet, &(gwi_sheet_row){.number = merge->row}, merge->column),
                             "the header has merged cells; for titles of two levels, give --header \"names names\", "
                             "and otherwise unmerge them");
    filler fill = {head, rows, rows + table->row_count,
                   GWI_MIN((uint64_t)table->row_count * head->names->cell_count, GWI_MAX_CELLS)};
    GWI_EACH (const gwi_merge, merge, head->sheet->merges)
        if (!fill_range(&fill, merge))
            break;
    return true;
}
