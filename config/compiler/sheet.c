#include "config/compiler/sheet.h"

#include <stdlib.h>

gwi_sheet *gwi_add_sheet(gwi_source *source, const char *name)
{
    if (source->sheet_count++ == GWI_MAX_SHEETS) {
        gwi_error(source->build, (gwi_place){.file = source->path}, "the file is over the limit of %d tables",
                  GWI_MAX_SHEETS);
        return NULL;
    }
    gwi_sheet *sheet = gwi_take(source->build, 1, sizeof *sheet);
    if (!sheet)
        return NULL;
    *sheet = (gwi_sheet){source, .name = name};
    if (!GWI_ROOM(source->build, &sheet->rows, 1)) // so that even an empty sheet's rows have an address
        return NULL;
    *(source->last_sheet ? &source->last_sheet->next : &source->sheets) = sheet;
    return source->last_sheet = sheet;
}

const char *gwi_free_sheet_name(const gwi_source *source, const char *name)
{
    for (const gwi_sheet *sheet = source->sheets; sheet && !source->build->out_of_memory;) {
        bool is_taken = sheet->name && gwi_compare_names(sheet->name, name) == 0;
        name = is_taken ? gwi_join(source->build, name, "_", "") : name;
        sheet = is_taken ? source->sheets : sheet->next;
    }
    return name;
}

gwi_place gwi_place_of(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column)
{
    if (sheet->parts) {
        const gwi_sheet_part *part = &sheet->parts[row ? row->part : 0];
        column = column && column <= part->column_count ? part->columns[column - 1] : 0;
        sheet = part->sheet;
    }
    gwi_place place = {sheet->source->path, sheet->source->is_workbook ? sheet->name : NULL,
                       .line = row ? row->line : 0, .row = row ? row->number : 0, .column = column};
    if (sheet->is_transposed && row) {
        place.row = GWI_MAX(column, 1);
        place.column = row->number;
    }
    return place;
}

bool gwi_count_reuse(gwi_source *source, gwi_place place, gwi_cell cell)
{
    source->reused_bytes += cell.size;
    return source->reused_bytes <= GWI_MAX_FILE_BYTES ||
           gwi_error(source->build, place, "the file's cells are over the limit of 2 GiB");
}

bool gwi_count_fill(gwi_source *source, gwi_place place, gwi_cell cell)
{
    source->filled_bytes += cell.size;
    if (source->filled_bytes > (32 << 20) + UINT64_C(100) * source->cell_count)
        return gwi_error(source->build, place,
                         "the text that merged or empty cells repeat is over the limit of 32 MiB and 100 bytes a cell; "
                         "move it to a table of its own, and refer to that");
    return gwi_count_reuse(source, place, cell);
}

bool gwi_check_cell_count(const gwi_sheet *sheet, const gwi_sheet_row *row, uint64_t count)
{
    const gwi_source *source = sheet->source;
    if (count > GWI_MAX_CELLS)
        return gwi_error(source->build, gwi_place_of(sheet, row, 0), "the file is over the limit of %d cells",
                         GWI_MAX_CELLS);
    if (count > GWI_FREE_CELLS + 100 * (uint64_t)(source->cell_count - source->gap_count))
        return gwi_error(source->build, gwi_place_of(sheet, row, 0),
                         "the table is over the limit of 99 empty cells in 100; split it into narrower ones");
    return true;
}

bool gwi_put_cell_slowly(gwi_sheet *sheet, gwi_sheet_row *row, size_t column, gwi_cell cell)
{
    gwi_source *source = sheet->source;
    if (column >= GWI_MAX_COLUMNS)
        return gwi_error(source->build, gwi_place_of(sheet, row, 0), "the row is over the limit of %d columns",
                         GWI_MAX_COLUMNS);
    if (column >= row->cell_count) {
        size_t added = column + 1 - row->cell_count;
        source->cell_count += added;
        source->gap_count += added - 1;
        if (!gwi_check_cell_count(sheet, row, source->cell_count) || !GWI_ROOM(source->build, &sheet->cells, added))
            return false;
        while (row->cell_count <= column) {
            sheet->cells.items[sheet->cells.count++] = (gwi_cell){0};
            row->cell_count++;
        }
    }
    sheet->cells.items[row->first_cell + column] = cell;
    return true;
}

bool gwi_end_row(gwi_sheet *sheet, gwi_sheet_row row)
{
    if (gwi_first_filled(sheet, &row) < row.cell_count)
        return GWI_PUSH(sheet->source->build, &sheet->rows, row);
    sheet->cells.count = row.first_cell;
    return true;
}

typedef struct gwi_field {
    uint32_t column, order;
    gwi_cell cell;
} field;

void gwi_record_begin(gwi_record *record, gwi_sheet *sheet, uint32_t line)
{
    sheet->has_records = true;
    record->sheet = sheet;
    record->row = (gwi_sheet_row){(uint32_t)sheet->cells.count, .line = line};
    record->place = gwi_place_of(sheet, &record->row, 0);
    record->fields.count = 0;
}

// Adds the column if it is new. SIZE_MAX after an error.
static size_t column_named(gwi_record *record, gw_text name)
{
    gwi_sheet *sheet = record->sheet;
    gwi_build *build = sheet->source->build;
    size_t column = gwi_number_named(&sheet->name_numbers, name);
    if (column != SIZE_MAX || !gwi_check_name_size(build, record->place, name))
        return column;
    column = sheet->names.count;
    bool added =
        column < GWI_MAX_COLUMNS
            ? GWI_PUSH(build, &sheet->names, gwi_keep(build, name)) &&
                  gwi_add_name(build, &sheet->name_numbers, sheet->names.items[column], column)
            : gwi_error(build, record->place,
                        "the table is over the limit of %d columns; if a value's shape varies, give it the type "
                        "any in the schema",
                        GWI_MAX_COLUMNS);
    return added ? column : SIZE_MAX;
}

bool gwi_record_add_cell(gwi_record *record, gw_text name, gwi_cell cell)
{
    const gwi_sheet *sheet = record->sheet;
    gwi_build *build = sheet->source->build;
    // Rows tend to name their values in one order.
    size_t column = record->fields.count ? record->last_column + 1 : 0;
    const char *next = column < sheet->names.count && name.size ? sheet->names.items[column] : NULL;
    if (!next || strncmp(next, name.data, name.size) != 0 || next[name.size])
        column = column_named(record, name);
    if (column == SIZE_MAX)
        return false;
    if (record->fields.count == GWI_MAX_CELL_BYTES)
        return gwi_error(build, record->place, "the row is over the limit of %d values", GWI_MAX_CELL_BYTES);
    record->last_column = column;
    return GWI_PUSH(build, &record->fields, (field){(uint32_t)column, (uint32_t)record->fields.count, cell});
}

bool gwi_record_add(gwi_record *record, gw_text name, gwi_cell_kind kind, gw_text value)
{
    gwi_cell cell;
    return gwi_store_text(record->sheet->source, record->place, kind, value, &cell) &&
           gwi_record_add_cell(record, name, cell);
}

static int compare_fields(const void *left, const void *right)
{
    const field *a = left, *b = right;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

// Makes one cell of the fields of one column.
static bool store_fields(gwi_record *record, const field *fields, size_t count)
{
    gwi_source *source = record->sheet->source;
    size_t start = source->open_nodes.count;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (!GWI_PUSH(source->build, &source->open_nodes, (gwi_node){fields[i].cell, {record->row.line}}))
            return false;
    gwi_cell cell = fields->cell;
    return (count == 1 || gwi_close_repeats(source, start, &cell)) &&
           gwi_put_cell(record->sheet, &record->row, fields->column, cell);
}

bool gwi_record_end(gwi_record *record)
{
    field *fields = record->fields.items;
    size_t count = record->fields.count, sorted = 1;
    while (sorted < count && fields[sorted - 1].column <= fields[sorted].column)
        sorted++;
    if (sorted < count)
        qsort(fields, count, sizeof *fields, compare_fields);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && fields[end].column == fields[first].column)
            end++;
        if (!store_fields(record, fields + first, end - first))
            return false;
    }
    return gwi_end_row(record->sheet, record->row);
}

// Whether any of its cells is an object, or a list of objects or lists.
static bool holds_objects(const gwi_sheet *sheet, uint32_t column)
{
    GWI_EACH (const gwi_sheet_row, row, sheet->rows) {
        gwi_cell cell = gwi_cell_at(sheet, row, column);
        if (cell.kind == GWI_CELL_OBJECT)
            return true;
        GWI_EACH_NODE (node, sheet->source, cell)
            if (gwi_has_parts(sheet->source->nodes.items[node].cell))
                return true;
    }
    return false;
}

gw_text gwi_next_split_member(const gwi_sheet *sheet, const gwi_names *columns, const char *name, bool *is_checked)
{
    for (const char *dot = name; (dot = strchr(dot, '.')) != NULL; dot++) {
        gw_text path = {name, (size_t)(dot - name)};
        size_t column = gwi_number_named(columns, path);
        if (column == SIZE_MAX || is_checked[column])
            continue;
        is_checked[column] = true;
        if (holds_objects(sheet, (uint32_t)column))
            return path;
    }
    return (gw_text){0};
}
