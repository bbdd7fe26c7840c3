// Titles of several levels, Luban's fields over several columns or rows, and columns with no name of their own. They
// come down to one row of names.
#include "config/compiler/header.h"

#include <stdio.h>

typedef struct joiner {
    gwi_header *head;
    const gwi_sheet_row *levels[GWI_MAX_LEVELS];
    uint32_t level_count, width;
    bool is_luban;
    gwi_chars name;
} joiner;

bool gwi_is_subtitle(const gwi_header *head, const gwi_sheet_row *row)
{
    for (uint32_t i = 0; i < head->subtitle_count; i++)
        if (row == head->subtitles[i])
            return true;
    return false;
}

static gw_text title_at(const joiner *join, uint32_t level, uint32_t column)
{
    return gwi_text_at(join->head->sheet, join->levels[level], column);
}

static bool has_subtitle(const joiner *join, uint32_t level, uint32_t column)
{
    while (++level < join->level_count)
        if (title_at(join, level, column).size)
            return true;
    return false;
}

// Where a title's columns end: with its merged range, or else with the subtitles that have no title of their own.
static uint32_t end_of(const joiner *join, uint32_t level, uint32_t column, uint32_t limit)
{
    GWI_EACH (const gwi_merge, merge, join->head->sheet->merges)
        if (merge->row == join->levels[level]->number && merge->column == column + 1 &&
            merge->last_column > merge->column)
            return GWI_MIN(merge->last_column, limit);
    uint32_t end = column + 1;
    while (end < limit && title_at(join, level, end).size == 0 && has_subtitle(join, level, end))
        end++;
    return end;
}

static bool add(joiner *join, const char *before, gw_text text, const char *after)
{
    gwi_build *build = join->head->build;
    return gwi_append(build, &join->name, before, strlen(before)) &&
           gwi_append(build, &join->name, text.data, text.size) && gwi_append(build, &join->name, after, strlen(after));
}

// A subtitle that is a number is an item. Luban's *name is a list with an item in each row.
static bool add_step(joiner *join, gw_text title, uint32_t column)
{
    int64_t number;
    if (join->name.count && gwi_scan_plain_integer(title, &number) && number >= 0)
        return add(join, "[", title, "]");
    bool has_rows = join->is_luban && gwi_skip(&title, "*");
    gw_text name = gwi_trim(gwi_text_take_until(&title, join->is_luban ? "#" : ""));
    if (gwi_skip(&title, "#sep="))
        join->head->separators[column] = gwi_keep(join->head->build, title);
    join->head->table->settings.is_continued |= has_rows;
    return add(join, join->name.count ? "." : "", name, has_rows ? "[]" : "");
}

static bool put_name(joiner *join, uint32_t column, gw_text name)
{
    gwi_header *head = join->head;
    gwi_cell cell;
    return gwi_store_text(head->sheet->source, gwi_place_of(head->sheet, head->names, column + 1), GWI_CELL_TEXT, name,
                          &cell) &&
           gwi_put_cell(head->sheet, &head->joined_titles, column, cell);
}

// Luban reads the columns under a title with no subtitles in their order.
static bool name_positions(joiner *join, uint32_t first, uint32_t end)
{
    size_t size = join->name.count;
    for (uint32_t column = first; column < (join->is_luban ? end : first + 1); column++) {
        char position[16] = "";
        if (join->is_luban && end - first > 1)
            snprintf(position, sizeof position, "[%u]", (unsigned)(column - first));
        if (!add(join, position, gwi_text(""), "") ||
            !put_name(join, column, (gw_text){join->name.items, join->name.count}))
            return false;
        join->name.count = size;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_LEVELS
static bool name_columns(joiner *join, uint32_t level, uint32_t first, uint32_t limit)
{
    size_t size = join->name.count;
    bool named = true;
    for (uint32_t column = first, end; column < limit && named; column = end, join->name.count = size) {
        gw_text title = title_at(join, level, column);
        end = title.size ? end_of(join, level, column, limit) : column + 1;
        bool has_subtitles = false;
        for (uint32_t i = column; i < end; i++)
            has_subtitles |= has_subtitle(join, level, i);
        if (title.size && gwi_is_ignored_name(title))
            for (uint32_t i = column; i < end && named; i++)
                named = put_name(join, i, gwi_text("##"));
        else if (title.size || has_subtitles)
            named = (!title.size || add_step(join, title, column)) &&
                    (has_subtitles ? name_columns(join, level + 1, column, end) : name_positions(join, column, end));
    }
    return named;
}

static bool has_luban_fields(const joiner *join)
{
    for (uint32_t column = 1; join->is_luban && column < join->width; column++) {
        gw_text title = title_at(join, 0, column);
        if (!gwi_is_ignored_name(title) && (*title.data == '*' || memchr(title.data, '#', title.size) ||
                                            end_of(join, 0, column, GWI_MAX_COLUMNS) > column + 1))
            return true;
    }
    return false;
}

bool gwi_join_titles(gwi_header *head)
{
    if (!head->names)
        return true;
    joiner join = {head, {head->names}, 1, head->names->cell_count, head->table->style == GWI_LUBAN};
    for (uint32_t i = 0; i < head->subtitle_count; i++) {
        join.levels[join.level_count++] = head->subtitles[i];
        join.width = GWI_MAX(join.width, head->subtitles[i]->cell_count);
    }
    if (join.level_count == 1 && !has_luban_fields(&join))
        return true;
    head->joined_titles =
        (gwi_sheet_row){(uint32_t)head->sheet->cells.count, .line = head->names->line, .number = head->names->number};
    head->separators = gwi_take(head->build, GWI_MAX_COLUMNS, sizeof *head->separators);
    if (!head->separators || !name_columns(&join, 0, head->table->style != GWI_PLAIN, GWI_MAX_COLUMNS))
        return false;
    head->names = &head->joined_titles;
    return true;
}

// As far as any name, type or value reaches. In CSV, a cell past the row of names stays an error.
static uint32_t width_of(const gwi_header *head, const gwi_sheet_row *names)
{
    bool is_bounded = names->cell_count && head->sheet->source->separator && !head->sheet->is_transposed;
    uint32_t width = names->cell_count;
    while (width && !gwi_is_filled(head->sheet, names, width - 1) &&
           !(head->types && gwi_is_filled(head->sheet, head->types, width - 1)))
        width--;
    for (const gwi_sheet_row *row = head->data; row < head->end; row++)
        for (uint32_t end = is_bounded ? names->cell_count : row->cell_count; end > width; end--)
            if (gwi_is_filled(head->sheet, row, end - 1) && !gwi_is_comment(head, row))
                width = end;
    return width;
}

static bool add_label(joiner *join, uint32_t column)
{
    char label[16];
    if (join->head->is_numbered)
        snprintf(label, sizeof label, "%u", (unsigned)column - 1);
    else
        gwi_column_letters(column + 1, label);
    return add(join, join->name.count ? "_" : "", gwi_text(label), "");
}

static bool needs_label(const joiner *join, const gwi_names *owners, uint32_t column)
{
    if (!join->name.count)
        return true;
    size_t owner = gwi_number_named(owners, (gw_text){join->name.items, join->name.count});
    return owner != SIZE_MAX && owner != column;
}

// Without its # if that would leave out the key. SaintCoinach's key has no other name, and may stand beside an Id.
static const char *name_at(const gwi_header *head, uint32_t column)
{
    gw_text name = head->names ? gwi_text_at(head->sheet, head->names, column) : gwi_text("");
    if (column == 0 && head->is_numbered)
        return gwi_shape_of(head->sheet, head->names).has_id ? "row_id" : "id";
    if (column || !head->names || !gwi_has_marked_key(head))
        return gwi_keep(head->build, name);
    name = gwi_trim(gwi_text_after(name, 1));
    return name.size ? gwi_keep(head->build, name) : "id";
}

bool gwi_complete_names(gwi_header *head)
{
    if (!head->has_letters && !head->is_numbered)
        return true;
    const gwi_sheet_row names = head->names ? *head->names : (gwi_sheet_row){0};
    uint32_t width = width_of(head, &names);
    const char *given[GWI_MAX_COLUMNS];
    gwi_names owners = {0}; // the first column that has each name
    for (uint32_t column = 0; column < width; column++) {
        const char *name = given[column] = name_at(head, column);
        if (gwi_number_named(&owners, gwi_text(name)) == SIZE_MAX && !gwi_add_name(head->build, &owners, name, column))
            return false;
    }
    head->joined_titles =
        (gwi_sheet_row){(uint32_t)head->sheet->cells.count, .line = names.line, .number = names.number};
    head->names = &head->joined_titles;
    joiner join = {head};
    for (uint32_t column = 0; column < width; column++, join.name.count = 0) {
        if (!add(&join, given[column], gwi_text(""), ""))
            return false;
        while (needs_label(&join, &owners, column))
            if (!add_label(&join, column))
                return false;
        if (!put_name(&join, column, (gw_text){join.name.items, join.name.count}))
            return false;
    }
    return true;
}
