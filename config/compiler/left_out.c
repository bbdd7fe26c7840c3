// Accounts for the filled cells of a sheet. Each is in the table, or the user said to leave it out, or it is named
// here.
#include "config/compiler/header.h"
#include "config/compiler/items.h"

enum {
    MAX_MARKED_ROWS = 10 // to warn of, since a table of colours may have thousands
};

bool gwi_is_comment(const gwi_header *head, const gwi_sheet_row *row)
{
    gw_text first = gwi_text_at(head->sheet, row, head->margin);
    return (first.size && *first.data == '#' && gwi_starts_with(first, head->row_mark)) ||
           gwi_row_starts_with(head->sheet, row, head->table->settings.comment);
}

// Taken for a title, it would let the server's columns into the players' file.
static void refuse_groups(const gwi_header *head, const gwi_sheet_row *row)
{
    const char *words = head->table->settings.header, *own = words;
    for (uint32_t number = head->sheet->rows.items->number; number < row->number && strchr(own, ' '); number++)
        own = strchr(own, ' ') + 1;
    gwi_error(head->build, gwi_place_of(head->sheet, row, 0),
              "this row looks like marks for the client and the server; give --header \"%.*sgroups%s\", or if it is "
              "not, --header %s",
              (int)(own - words), words, own + strcspn(own, " "), GWI_QUOTE(words));
}

// Such as ,,2 where only the server's columns have a mark.
static bool marks_only_the_server(const gwi_header *head, const gwi_sheet_row *row)
{
    for (uint32_t column = 0; column < row->cell_count; column++)
        if (gwi_is_filled(head->sheet, row, column) && !gwi_text_is(gwi_text_at(head->sheet, row, column), "2"))
            return false;
    return gwi_first_filled(head->sheet, row) > head->margin;
}

void gwi_account_for_header(const gwi_header *head)
{
    if (head->is_described)
        return;
    for (const gwi_sheet_row *row = head->sheet->rows.items; row < head->data; row++) {
        if (row == head->names || row == head->types || row == head->groups || gwi_is_subtitle(head, row) ||
            gwi_is_comment(head, row) || row->number < head->table->settings.header_row)
            continue;
        uint32_t column = gwi_first_filled(head->sheet, row);
        if (!head->groups && (gwi_holds_groups(head->sheet, row) || marks_only_the_server(head, row)))
            refuse_groups(head, row);
        else
            gwi_note(head->build, gwi_place_of(head->sheet, row, column + 1),
                     "the row of %s is taken for %s and left out; --header %s says so",
                     gwi_quote(gwi_text_at(head->sheet, row, column)).text,
                     row < head->names ? "a title" : "descriptions", GWI_QUOTE(head->table->settings.header));
    }
}

static void check_marks(gwi_header *head, const gwi_sheet_row *row)
{
    static const char *const marks[] = {"#", "//", "--", ";"};
    uint32_t column = gwi_first_filled(head->sheet, row);
    gw_text text = gwi_text_at(head->sheet, row, column);
    if (text.size == 0 || (*text.data != '#' && *text.data != '/' && *text.data != '-' && *text.data != ';'))
        return;
    const char *given = head->table->settings.comment;
    if ((given && !*given) || gwi_is_error_item((gwi_item){text, GWI_CELL_UNTYPED}))
        return;
    for (size_t i = 0; i < GWI_COUNT(marks); i++)
        if (gwi_starts_with(text, marks[i]) && head->marked_rows++ < MAX_MARKED_ROWS)
            gwi_warn(head->build, gwi_place_of(head->sheet, row, column + 1),
                     "the row starts with %s and is kept; --comment=\"%s\" leaves such rows out, and --comment=\"\" "
                     "says that they are data",
                     marks[i], marks[i]);
}

// In CSV, cells past the last name usually mean a separator in a text, which has shifted the cells after it.
static void check_unnamed_cells(gwi_header *head, const gwi_sheet_row *row, bool is_data)
{
    const gwi_sheet *sheet = head->sheet;
    bool has_holes = head->table->columns.count < head->names->cell_count;
    for (uint32_t column = has_holes ? 0 : head->names->cell_count; column < row->cell_count; column++) {
        if (!gwi_is_filled(sheet, row, column) || gwi_text_at(sheet, head->names, column).size)
            continue;
        gwi_place place = gwi_place_of(sheet, row, column + 1);
        gw_text text = gwi_text_at(sheet, row, column);
        if (is_data && column >= head->names->cell_count && !sheet->source->is_workbook && !sheet->is_transposed) {
            gwi_error(head->build, place,
                      "%s is past the last column; put a text that holds the separator in quotes, or name the column "
                      "(as #note, to leave it out)",
                      gwi_quote(text).text);
            return;
        }
        // In the other layouts, no name is how the user says to leave a column out.
        if (!head->is_reported[column] && head->table->style == GWI_PLAIN)
            gwi_warn(head->build, place,
                     "a column without a name is left out, from %s on; name it #note to say that this is meant, or "
                     "keep it with --header \"%s letters\"",
                     gwi_quote(text).text, head->table->settings.header);
        head->is_reported[column] = true;
    }
}

static bool fills_a_column(const gwi_header *head, const gwi_sheet_row *row)
{
    GWI_EACH (const gwi_draft_column, column, head->table->columns) {
        if (gwi_is_filled(head->sheet, row, column->source))
            return true;
        GWI_EACH (const uint32_t, source, column->repeats)
            if (gwi_is_filled(head->sheet, row, *source))
                return true;
    }
    return false;
}

bool gwi_account_for_row(gwi_header *head, const gwi_sheet_row *row)
{
    if (gwi_is_comment(head, row))
        return false;
    bool is_data = fills_a_column(head, row);
    if (is_data && gwi_refuse_total(head, row))
        return false;
    if (is_data)
        check_marks(head, row);
    check_unnamed_cells(head, row, is_data);
    return is_data;
}

// Turned over, a title is a field with no values.
void gwi_check_vertical_titles(const gwi_header *head)
{
    const gwi_draft *table = head->table;
    GWI_EACH (const gwi_draft_column, column, table->columns) {
        uint32_t row = 0;
        while (row < table->row_count && !gwi_is_filled(table->sheet, &table->rows[row], column->source))
            row++;
        if (row && row == table->row_count && !column->type_text &&
            !gwi_schema_gives_type(head->compiler, table, column->name))
            gwi_warn(head->build, column->declaration,
                     "this is taken for a field, though it has no value; if it is a title, start it with ##");
    }
}

// # also means "number of", as in #walk, and a program that wrote JSON may not mean it as a mark at all.
void gwi_account_for_marked_column(gwi_build *build, const gwi_draft *table, gw_text name, uint32_t source,
                                   gwi_place place)
{
    const gwi_sheet *sheet = table->sheet;
    if (table->style != GWI_PLAIN || gwi_starts_with(name, "##") || gwi_starts_with(name, "#note") ||
        gwi_starts_with(name, "#comment") || (name.size < 2 && !sheet->has_records))
        return;
    bool has_any = false;
    for (const gwi_sheet_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (!gwi_is_filled(sheet, row, source))
            continue;
        if (!sheet->has_records && !gwi_is_value(sheet, row, source))
            return;
        has_any = true;
    }
    bool is_first = source == 0 && !sheet->has_records && !gwi_find_column(table, gwi_text("id"));
    if (has_any)
        gwi_warn(build, place,
                 "the column %s is left out, though it looks like data; give it a type in the schema to keep it, or "
                 "the type ignore%s",
                 gwi_quote(name).text,
                 is_first ? gwi_join(build, "; if the # marks the whole row, give --header \"", table->settings.header,
                                     " letters\"")
                          : "");
}
