// A source as its parser leaves it: rows of cells that point into one text.
#ifndef GAMEWIRE_CONFIG_SHEET_H
#define GAMEWIRE_CONFIG_SHEET_H

#include "config/compiler/build.h"

typedef enum gwi_cell_kind {
    GWI_CELL_EMPTY,
    GWI_CELL_UNTYPED, // from CSV or XML, where everything is text
    GWI_CELL_TEXT,    // from a format that tells text from numbers
    GWI_CELL_NUMBER,
    GWI_CELL_BOOL,
    GWI_CELL_MOMENT,   // in ISO 8601
    GWI_CELL_ERROR,    // such as #REF!
    GWI_CELL_UNCACHED, // a formula with no result
    GWI_CELL_LIST,     // these two have no text, and their `offset` is their first node, or 0
    GWI_CELL_OBJECT,
} gwi_cell_kind;

typedef struct gwi_cell {
    uint32_t offset;
    uint32_t size : 22, kind : 4;
    uint32_t repeats : 1;  // a list that nobody wrote as one: its items are the XML elements of one name
    uint32_t grouped : 1;  // a number that the spreadsheet shows with thousands marks
    uint32_t decimals : 4; // ...or with at least so many decimals
} gwi_cell;

// Where a value stands in its sheet, as in gwi_sheet_row. The column counts from 1, and is 0 in XML and JSON.
typedef struct gwi_spot {
    uint32_t line, number, column;
} gwi_spot;

// An item of a list or a member of an object. The others follow it among the source's nodes.
typedef struct gwi_node {
    gwi_cell cell;
    gwi_spot spot;
    uint32_t name : 31; // a member's, in the source's text, where a NUL ends it
    uint32_t is_last : 1;
} gwi_node;

typedef struct gwi_sheet_row {
    uint32_t first_cell;
    uint16_t cell_count;
    uint16_t part;         // which sheet it came from, if several were merged
    uint32_t line, number; // in a text file and in a spreadsheet; 0 where there is none
} gwi_sheet_row;

#define GWI_EMPTY_WORDS "error|zero|null|above"
typedef enum gwi_empty {
    GWI_EMPTY_ERROR = 1,
    GWI_EMPTY_ZERO,
    GWI_EMPTY_NULL,
    GWI_EMPTY_ABOVE, // and zero where nothing stands above
} gwi_empty;

static inline bool gwi_means_zero(gwi_empty empty)
{
    return empty == GWI_EMPTY_ZERO || empty == GWI_EMPTY_ABOVE;
}

// How to read a source. Zero means that the source itself must make it clear.
typedef struct gwi_settings {
    const char *encoding, *row_element, *header, *comment;
    gwi_empty empty;
    char separator, decimal;
    unsigned date_order;
    uint32_t header_row;
    bool no_type_row, has_short_rows, has_total_rows, is_continued, is_vertical;
    struct json_t *continued_columns; // their names, if the schema has fixed which are lists
} gwi_settings;

typedef struct gwi_merge {
    uint32_t row, column; // of its first cell, from 1
    uint32_t last_row, last_column;
} gwi_merge;

typedef struct gwi_sheet_part {
    const struct gwi_sheet *sheet;
    const uint32_t *columns; // for each of the merged sheet's, its own from 1; or 0
    uint32_t column_count;
} gwi_sheet_part;

typedef struct gwi_sheet {
    struct gwi_source *source;
    const char *name; // a worksheet, an XML element or a JSON member; or NULL
    GWI_ARRAY(gwi_cell) cells;
    GWI_ARRAY(gwi_sheet_row) rows; // none is blank
    GWI_ARRAY(gwi_merge) merges;
    // XML and JSON name each value, so they have no header rows.
    bool has_records;
    GWI_ARRAY(const char *) names; // NULL for a column that only repeats another
    gwi_names name_numbers;
    gwi_names whole_names; // the values that make no dotted columns, such as those with a nested type in the schema
    bool knows_whole_names;
    const gwi_sheet_part *parts; // if it is several sheets merged
    bool is_aside;               // values that stand beside a file's tables, and so do not change what those are named
    bool has_loose_values; // its column "value" holds members of an object that have nothing to do with each other
    bool is_transposed;
    bool is_keyless; // it is one record, so its first column is no key
    struct gwi_sheet *next;
} gwi_sheet;

typedef struct gwi_source {
    gwi_build *build;
    const char *path, *stem;
    gwi_settings settings;
    struct gwi_compiler *compiler;
    const char *merged_name; // of the table that the whole file is a part of, or NULL
    gwi_chars text;          // what the cells point into
    GWI_ARRAY(gwi_node) nodes, open_nodes;
    bool is_workbook, is_json;
    char separator;     // of a CSV file
    uint32_t open_line; // where a CSV file's last row starts, if no line break ends it
    gwi_sheet *sheets, *last_sheet;
    size_t sheet_count, cell_count;
    size_t gap_count; // the cells that the file skips, which take memory all the same
    uint64_t reused_bytes, filled_bytes;
} gwi_source;

// Each parser takes the file's bytes, and returns false once it has reported an error or run out of memory.
bool gwi_read_csv(gwi_source *source, gwi_chars *bytes);
bool gwi_read_xlsx(gwi_source *source, gwi_chars *bytes);
bool gwi_read_xml(gwi_source *source, gwi_chars *bytes);
bool gwi_read_json(gwi_source *source, gwi_chars *bytes);
bool gwi_read_json_lines(gwi_source *source, gwi_chars *bytes);

// Whether the first two lines of a file, not yet decoded, have the same number of tabs or of the given separator.
bool gwi_starts_like_table(gw_text bytes, const gwi_settings *settings);

// Turns bytes into UTF-8 that has no NUL but one after its end. A byte-order mark overrules `encoding`.
bool gwi_decode(gwi_build *build, const char *path, const char *encoding, gwi_chars *bytes);

gwi_sheet *gwi_add_sheet(gwi_source *source, const char *name);
// `name`, with as many underscores as keep it apart from the sheets so far.
const char *gwi_free_sheet_name(const gwi_source *source, const char *name);
// Swaps rows and columns, leaving out the rows that start with `comment`.
bool gwi_transpose(gwi_sheet *sheet, const char *comment);
gwi_place gwi_place_of(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column); // from 1, or 0 for none
// Counts one more use of a cell's text against the limit, since each costs time, though not memory.
bool gwi_count_reuse(gwi_source *source, gwi_place place, gwi_cell cell);
// The same for a cell that is filled down from another. A list takes memory again each time.
bool gwi_count_fill(gwi_source *source, gwi_place place, gwi_cell cell);
bool gwi_put_cell_slowly(gwi_sheet *sheet, gwi_sheet_row *row, size_t column, gwi_cell cell);
// Checks the limits on the cells of a file or a table, gaps included.
bool gwi_check_cell_count(const gwi_sheet *sheet, const gwi_sheet_row *row, uint64_t count);
// Keeps the row, whose cells are the sheet's last, unless it is blank.
bool gwi_end_row(gwi_sheet *sheet, gwi_sheet_row row);

// Makes a cell of the source's text from `offset` on. Returns NULL, or the limit that it is over.
GWI_INLINE const char *gwi_make_cell(const gwi_source *source, gwi_cell_kind kind, size_t offset, gwi_cell *cell)
{
    size_t size = source->text.count - offset;
    *cell = (gwi_cell){(uint32_t)offset, size & (2 * GWI_MAX_CELL_BYTES - 1), .kind = kind & 15};
    if (size > GWI_MAX_CELL_BYTES)
        return "a cell is over the limit of 1 MiB";
    return source->text.count > GWI_MAX_FILE_BYTES ? "the file's cells are over the limit of 2 GiB" : NULL;
}

// Puts a cell in the row that is being read, which grows with empty cells as far as it must.
GWI_INLINE bool gwi_put_cell(gwi_sheet *sheet, gwi_sheet_row *row, size_t column, gwi_cell cell)
{
    if (column != row->cell_count || column == GWI_MAX_COLUMNS || sheet->cells.count == sheet->cells.capacity ||
        sheet->source->cell_count >= GWI_MAX_CELLS)
        return gwi_put_cell_slowly(sheet, row, column, cell);
    sheet->cells.items[sheet->cells.count++] = cell;
    sheet->source->cell_count++;
    row->cell_count++;
    return true;
}

// schema.c: whether a value in XML or JSON stays one column, whatever it holds.
bool gwi_is_kept_whole(gwi_sheet *sheet, gw_text name);
// Whether --key or the schema makes this column the key of the merged table that the sheet is a part of.
bool gwi_is_named_as_key(gwi_sheet *sheet, const char *column);
// json.c: false if the text is not JSON, or after an error.
bool gwi_read_json_cell(gwi_sheet *sheet, gwi_node *node);

// tree.c: lists and objects. Push their parts on the source's `open_nodes`, and then close those from `start` on.
bool gwi_store_text(gwi_source *source, gwi_place place, gwi_cell_kind kind, gw_text text, gwi_cell *cell);
bool gwi_check_name_size(gwi_build *build, gwi_place place, gw_text name);
bool gwi_name_node(gwi_source *source, gwi_place place, gw_text name, gwi_node *node);
bool gwi_close_nodes(gwi_source *source, size_t start, gwi_cell_kind kind, gwi_cell *cell);
bool gwi_close_repeats(gwi_source *source, size_t start, gwi_cell *cell);

GWI_INLINE bool gwi_has_parts(gwi_cell cell)
{
    return (gwi_cell_kind)cell.kind >= GWI_CELL_LIST;
}

GWI_INLINE uint32_t gwi_next_node(const gwi_source *source, uint32_t node)
{
    return source->nodes.items[node].is_last ? 0 : node + 1;
}

// By number, since the nodes may move while more are made.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `node`
#define GWI_EACH_NODE(node, source, cell) \
    for (uint32_t node = gwi_has_parts(cell) ? (cell).offset : 0; node; node = gwi_next_node(source, node))
// NOLINTEND(bugprone-macro-parentheses)

GWI_INLINE gw_text gwi_node_name(const gwi_source *source, gwi_node node)
{
    return gwi_text(source->text.items + node.name);
}

GWI_INLINE bool gwi_is_xml(const gwi_sheet *sheet)
{
    return sheet->has_records && !sheet->source->is_json;
}

// Without the @ that keeps an XML attribute apart from an element of its name.
GWI_INLINE gw_text gwi_plain_name(const gwi_sheet *sheet, gwi_node node)
{
    gw_text name = gwi_node_name(sheet->source, node);
    return gwi_text_after(name, gwi_is_xml(sheet) && *name.data == '@');
}

GWI_INLINE gwi_cell gwi_cell_at(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column)
{
    return column < row->cell_count ? sheet->cells.items[row->first_cell + column] : (gwi_cell){0};
}

// Whether it holds the values around an XML file's rows. Nobody wrote those as a table, so they should not fail a
// build.
GWI_INLINE bool gwi_is_outer(const gwi_sheet *sheet)
{
    return sheet->is_aside && sheet->is_keyless;
}

GWI_INLINE bool gwi_is_typed(gwi_cell cell)
{
    return (gwi_cell_kind)cell.kind > GWI_CELL_TEXT;
}

GWI_INLINE gw_text gwi_cell_text(const gwi_sheet *sheet, gwi_cell cell)
{
    return (gw_text){cell.size ? sheet->source->text.items + cell.offset : "", cell.size};
}

GWI_INLINE gw_text gwi_text_at(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column)
{
    return gwi_trim(gwi_cell_text(sheet, gwi_cell_at(sheet, row, column)));
}

GWI_INLINE bool gwi_is_blank(const gwi_sheet *sheet, gwi_cell cell)
{
    return !gwi_is_typed(cell) && gwi_trim(gwi_cell_text(sheet, cell)).size == 0;
}

GWI_INLINE bool gwi_is_filled(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column)
{
    return !gwi_is_blank(sheet, gwi_cell_at(sheet, row, column));
}

GWI_INLINE uint32_t gwi_first_filled(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    uint32_t column = 0;
    while (column < row->cell_count && !gwi_is_filled(sheet, row, column))
        column++;
    return column;
}

// No row starts with a mark that is NULL or "".
GWI_INLINE bool gwi_row_starts_with(const gwi_sheet *sheet, const gwi_sheet_row *row, const char *mark)
{
    return mark && *mark && gwi_starts_with(gwi_text_at(sheet, row, gwi_first_filled(sheet, row)), mark);
}

// Whether a name in XML or JSON may be a slip for another.
bool gwi_is_slip(const char *name, const char *meant);

// Gathers the named values of one row of XML or JSON. A name that repeats makes a list.
typedef struct gwi_record {
    gwi_sheet *sheet;
    gwi_sheet_row row;
    gwi_place place;
    GWI_ARRAY(struct gwi_field) fields;
    size_t last_column;
} gwi_record;

void gwi_record_begin(gwi_record *record, gwi_sheet *sheet, uint32_t line);
bool gwi_record_add_cell(gwi_record *record, gw_text name, gwi_cell cell);
bool gwi_record_add(gwi_record *record, gw_text name, gwi_cell_kind kind, gw_text value);
bool gwi_record_end(gwi_record *record);

// The next start of a dotted name, as drop is of drop.item, that is itself a column of objects; or no text at all.
// Each column is looked at once, which `is_checked` records.
gw_text gwi_next_split_member(const gwi_sheet *sheet, const gwi_names *columns, const char *name, bool *is_checked);

#endif
