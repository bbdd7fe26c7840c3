// Values whose parts have a cell each: across in several columns, or down in rows that go on with a record.
#include "config/compiler/items.h"
#include "config/compiler/titles.h"

typedef struct gatherer {
    gwi_build *build;
    const gwi_draft *table;
    gwi_source *source;
    const gwi_sheet_row *first, *end; // the rows of the value
    const gwi_sheet_row *top;         // the first that an empty cell may repeat; NULL if it repeats none
    bool is_repeat;
} gatherer;

static bool continues(const gwi_draft *table, const gwi_sheet_row *row)
{
    const gwi_draft_index *key = &table->indexes.items[GW_KEY_INDEX];
    for (size_t i = 0; i < key->column_count; i++)
        if (gwi_is_filled(table->sheet, row, key->columns[i]->source))
            return false;
    return table->settings.is_continued;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than GWI_MAX_DEPTH
// Whether the row fills a cell of the title's own, which is one outside the lists that go down its rows.
static bool fills(const gwi_sheet *sheet, const gwi_title *title, const gwi_sheet_row *row)
{
    bool filled = title->kind == GWI_TITLE_CELL && gwi_is_filled(sheet, row, title->source);
    GWI_EACH (gwi_title *, part, title->parts)
        filled = filled || (title->kind != GWI_TITLE_ROWS && fills(sheet, *part, row));
    return filled;
}

static bool goes_down(const gwi_title *title)
{
    bool found = title->kind == GWI_TITLE_ROWS;
    GWI_EACH (gwi_title *, part, title->parts)
        found = found || goes_down(*part);
    return found;
}

// A value repeats as a whole, or a list could never be shorter than the one above. Only a level's members each do.
static gatherer look_above(gatherer from, gwi_title *title)
{
    if (title->is_level || goes_down(title))
        return from;
    if (fills(from.table->sheet, title, from.first))
        title->above = from.first;
    else if ((from.is_repeat = title->above && title->above >= from.top))
        from.first = title->above;
    from.top = NULL;
    return from;
}

static bool gather(gatherer from, gwi_title *title, gwi_node *node, bool *is_filled);

static bool push_part(gatherer from, gwi_title *title, bool is_member, bool *is_filled)
{
    if (is_member && !title->blank.name &&
        !gwi_name_node(from.source, gwi_place_of(from.table->sheet, from.first, 0), gwi_text(title->name),
                       &title->blank))
        return false;
    gwi_node part = title->blank;
    return gather(from, title, &part, is_filled) && GWI_PUSH(from.build, &from.source->open_nodes, part);
}

// Spare columns make no items, and neither does a struct with no values.
static bool push_parts(gatherer from, const gwi_title *title, bool *is_filled)
{
    size_t kept = from.source->open_nodes.count;
    GWI_EACH (gwi_title *, part, title->parts) {
        bool is_member = title->kind == GWI_TITLE_MEMBERS, is_part_filled;
        if (!push_part(from, *part, is_member, &is_part_filled))
            return false;
        *is_filled |= is_part_filled;
        from.source->open_nodes.count -= !is_member && !is_part_filled && (*part)->kind == GWI_TITLE_MEMBERS;
        kept = is_member || is_part_filled ? from.source->open_nodes.count : kept;
    }
    from.source->open_nodes.count = kept;
    return true;
}

// An item starts in each row that has a value of its own. Where lists are to line up, every row makes one.
static bool push_rows(gatherer from, const gwi_title *title, bool *is_filled)
{
    gwi_title *part = title->parts.items[0];
    part->is_level = part->kind == GWI_TITLE_MEMBERS;
    for (gatherer item = from; item.first < from.end; item.first = item.end) {
        for (item.end = item.first + 1;
             item.end < from.end && !title->lines_up && !fills(from.table->sheet, part, item.end);)
            item.end++;
        bool is_part_filled;
        if (!push_part(item, part, false, &is_part_filled))
            return false;
        *is_filled |= is_part_filled;
        from.source->open_nodes.count -= !is_part_filled && !title->lines_up;
    }
    return true;
}

static bool gather(gatherer from, gwi_title *title, gwi_node *node, bool *is_filled)
{
    const gwi_sheet *sheet = from.table->sheet;
    from = from.top ? look_above(from, title) : from;
    node->spot = (gwi_spot){from.first->line, from.first->number, title->source + 1};
    if (title->kind == GWI_TITLE_CELL) {
        node->cell = gwi_cell_at(sheet, from.first, title->source);
        *is_filled = !gwi_is_blank(sheet, node->cell);
        return !from.is_repeat ||
               gwi_count_fill(from.source, gwi_place_of(sheet, from.first, title->source + 1), node->cell);
    }
    size_t start = from.source->open_nodes.count;
    *is_filled = false;
    if (!(title->kind == GWI_TITLE_ROWS ? push_rows : push_parts)(from, title, is_filled))
        return false;
    if (*is_filled || title->has_defaults)
        return gwi_close_nodes(from.source, start, title->kind == GWI_TITLE_MEMBERS ? GWI_CELL_OBJECT : GWI_CELL_LIST,
                               &node->cell);
    from.source->open_nodes.count = start;
    node->cell = (gwi_cell){.kind = title->kind == GWI_TITLE_MEMBERS ? GWI_CELL_EMPTY : GWI_CELL_LIST};
    return true;
}
// NOLINTEND(misc-no-recursion)

// Whether any of the cells that are items has several items itself.
static bool has_lists_in_cells(const gwi_draft *table, gwi_draft_column *column)
{
    for (const gwi_sheet_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t i = 0; i <= column->repeats.count; i++) {
            gwi_cell cell = gwi_cell_at(table->sheet, row, i ? column->repeats.items[i - 1] : column->source);
            gwi_item item = {gwi_cell_text(table->sheet, cell), cell.kind, 0};
            gwi_items items = gwi_items_of(table, column, item);
            if (gwi_next_item(&items, &item) && gwi_next_item(&items, &item)) // NOLINT(misc-redundant-expression)
                return true;
        }
    }
    return false;
}

// The type may be that of a cell, or say already that the cells make a list.
static bool gather_as_list(gwi_build *build, const gwi_draft *table, gwi_draft_column *column, bool holds_lists)
{
    gwi_type_spec *spec = &column->spec;
    bool is_list = spec->is_list || spec->type == GW_TYPE_MAP;
    if (is_list && holds_lists)
        is_list = spec->type == GW_TYPE_LIST && !spec->is_implied;
    else if (is_list && !gwi_is_nested(spec->type))
        is_list = !has_lists_in_cells(table, column);
    if (!is_list && !gwi_make_list(build, spec))
        return false;
    spec->is_implied |= !is_list;
    return spec->is_gathered = true;
}

static bool title_repeats(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    column->title = gwi_make_title(build, column->repeats.count ? GWI_TITLE_ITEMS : GWI_TITLE_CELL, column->source);
    for (size_t i = 0; column->repeats.count && i <= column->repeats.count; i++)
        if (!gwi_add_title(build, column->title,
                           gwi_make_title(build, GWI_TITLE_CELL, i ? column->repeats.items[i - 1] : column->source)))
            return false;
    return column->title && (!column->repeats.count || gather_as_list(build, table, column, false));
}

// How the cells of one row make the column's value.
static bool gather_across(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    gwi_type_spec *spec = &column->spec;
    if (!column->title) {
        spec->separators = spec->separators ? spec->separators : column->separators;
        return title_repeats(build, table, column);
    }
    if (column->title->kind == GWI_TITLE_MEMBERS || spec->is_gathered)
        return true;
    spec->is_gathered = gwi_is_nested(spec->type);
    return spec->is_gathered || gather_as_list(build, table, column, false);
}

// A column that a continued row fills is a list, unless its name or the schema says what goes down.
static bool find_continued(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    uint32_t row = 0;
    while (row < table->row_count &&
           !(continues(table, &table->rows[row]) && fills(table->sheet, column->title, &table->rows[row])))
        row++;
    if (goes_down(column->title))
        column->is_continued = false;
    if (row == table->row_count || column->is_continued)
        return true;
    if (goes_down(column->title) || table->settings.continued_columns)
        return gwi_error(build, gwi_cell_place_of(table, column, row),
                         "the row goes on with the record above, but fills a cell that is in no list %s",
                         goes_down(column->title) ? "marked with []" : "that the schema names under \"continued\"");
    return column->is_continued = true;
}

// Makes the value a list with an item for each row.
static bool gather_down(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    gwi_title *cells = column->title;
    column->title = gwi_make_title(build, GWI_TITLE_ROWS, column->source);
    if (!gwi_add_title(build, column->title, cells))
        return false;
    column->title->lines_up = cells->kind != GWI_TITLE_MEMBERS;
    column->title->has_defaults =
        column->title->lines_up && (column->spec.fallback || gwi_means_zero(table->settings.empty));
    return gather_as_list(build, table, column, cells->kind == GWI_TITLE_ITEMS);
}

// It may be a level that changes nothing, and then the levels after it would move up.
static void check_gaps(gatherer from)
{
    for (const gwi_sheet_row *row = from.first + 1; row < from.end; row++)
        if (row->number > row[-1].number + 1)
            gwi_note(from.build, gwi_place_of(from.table->sheet, row, 0),
                     "this goes on with the record above; the blank rows or comments between them make no items");
}

// For a table in which no row goes on with a record: that may be because nobody chose its key.
static void doubt_key(gwi_build *build, const gwi_draft *table)
{
    const gwi_draft_index *key = &table->indexes.items[GW_KEY_INDEX];
    bool is_implied = table->style == GWI_LUBAN && !build->desc.continued; // by a title such as *name
    if (!table->settings.is_continued || is_implied || table->row_count < 2 || key->is_named ||
        key->columns[0]->spec.key)
        return;
    GWI_EACH (const gwi_draft_column, column, table->columns) {
        uint32_t row = 0;
        while (row < table->row_count && gwi_is_filled(table->sheet, &table->rows[row], column->source))
            row++;
        if (row == 0 || row == table->row_count || column->title->kind != GWI_TITLE_CELL || column->spec.is_list)
            continue;
        gwi_warn(build, gwi_cell_place_of(table, column, row),
                 "no row goes on with a record, since the key %s is never empty; if this row should, give "
                 "--key \"%s=%s\", and if not, --key \"%s=%s\"",
                 GWI_QUOTE(key->name), table->name, column->name, table->name, key->name);
        return;
    }
}

static bool make_record(gatherer from, gwi_sheet_row *record)
{
    gwi_sheet *sheet = from.table->sheet;
    if (continues(from.table, from.first) && from.table->row_count > 1)
        return gwi_error(from.build, gwi_place_of(sheet, from.first, 0),
                         "the key is empty, and there is no record above for the row to go on with");
    *record = *from.first;
    record->first_cell = (uint32_t)sheet->cells.count;
    record->cell_count = 0;
    GWI_EACH (const gwi_draft_column, column, from.table->columns) {
        gwi_node value;
        if (!gather(from, column->title, &value, &(bool){false}) ||
            !gwi_put_cell(sheet, record, column->source, value.cell))
            return false;
    }
    return true;
}

// Each of such a sheet's empty cells would get an error of its own, and bury the one that matters.
static bool refuse_levels(gwi_build *build, const gwi_draft *table)
{
    const gwi_draft_index *key = &table->indexes.items[GW_KEY_INDEX];
    if (key->column_count != 1 || key->columns[0]->spec.fallback)
        return false;
    uint32_t count = 0, first = 0;
    for (uint32_t row = table->row_count; row-- > 0;)
        if ((gwi_cell_kind)gwi_draft_cell(table, key->columns[0], row).kind == GWI_CELL_EMPTY)
            count++, first = row;
    return first > 0 && count > 2 && count >= table->row_count / 4 &&
           !gwi_error(build, gwi_cell_place_of(table, key->columns[0], first),
                      "the key is empty in %u rows; if such a row goes on with the record above, give --continued, "
                      "with --empty above, zero or null for what its empty cells mean, and if not, name another key "
                      "with --key, or none with --key ''",
                      (unsigned)count);
}

bool gwi_gather_records(gwi_build *build, gwi_draft *table)
{
    if (!table->sheet->has_records && !table->settings.is_continued && refuse_levels(build, table))
        return false;
    bool repeats_above = table->settings.empty == GWI_EMPTY_ABOVE;
    bool has_parts = table->settings.is_continued || table->has_field_types || repeats_above;
    GWI_EACH (const gwi_draft_column, column, table->columns)
        has_parts |= column->title || column->repeats.count;
    if (table->sheet->has_records || !has_parts)
        return true;
    if (table->settings.is_continued && table->indexes.items[GW_KEY_INDEX].column_count == 0 && table->row_count > 1)
        return gwi_error(build, gwi_place_of(table->sheet, NULL, 0),
                         "--continued needs a key, to tell where a record starts; name it with --key");
    GWI_EACH (gwi_draft_column, column, table->columns)
        if (!gather_across(build, table, column) ||
            (table->settings.is_continued && !find_continued(build, table, column)) ||
            (column->is_continued && !gather_down(build, table, column)))
            return false;
    gwi_sheet_row *records = gwi_take(build, table->row_count, sizeof *records);
    const gwi_sheet_row *end = table->rows + table->row_count;
    uint32_t count = 0;
    for (gatherer from = {build, table, table->sheet->source, table->rows}; records && from.first < end;
         from.first = from.end) {
        for (from.end = from.first + 1;
             from.end < end && from.end->part == from.first->part && continues(table, from.end);)
            from.end++;
        if (repeats_above && (table->settings.is_continued || !from.top || from.top->part != from.first->part))
            from.top = from.first;
        check_gaps(from);
        if (!make_record(from, &records[count++]))
            return false;
    }
    if (count == table->row_count)
        doubt_key(build, table);
    table->rows = records;
    table->row_count = count;
    return records != NULL;
}
