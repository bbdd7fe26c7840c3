// The cells of a worksheet, and the strings that they share.
#include "config/compiler/scalar.h"
#include "config/compiler/workbook.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reader {
    gwi_workbook *book;
    gwi_sheet *sheet;
    gwi_sheet_row row;
    uint32_t column;   // of the open cell, from 1
    size_t text_start; // of the open cell or shared string, in the source's text
    int type;          // a position in CELL_TYPES
    gwi_number_format format;
    bool has_formula, has_value, has_inline_text, in_phonetic_run;
} reader;

#define CELL_TYPES "s|str|inlineStr|b|e|d"
enum {
    TYPE_NUMBER = -1,
    TYPE_SHARED,
    TYPE_FORMULA_TEXT,
    TYPE_INLINE,
    TYPE_BOOL,
    TYPE_ERROR,
    TYPE_DATE
};

static gwi_place here(const reader *cells)
{
    return cells->sheet ? gwi_place_of(cells->sheet, &cells->row, cells->column)
                        : (gwi_place){.file = cells->book->source->path};
}

GWI_INLINE bool make_cell(const reader *cells, gwi_cell_kind kind, gwi_cell *cell)
{
    gwi_source *source = cells->book->source;
    const char *problem = gwi_make_cell(source, kind, cells->text_start, cell);
    return !problem || gwi_error(source->build, here(cells), "%s", problem);
}

// The UTF-16 unit of an escape such as _x000D_ at the start of `text`, or -1.
static long escaped_unit(gw_text text)
{
    if (text.size < 7 || text.data[0] != '_' || text.data[1] != 'x' || text.data[6] != '_')
        return -1;
    char digits[5] = "";
    memcpy(digits, text.data + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static bool add_character(gwi_source *source, long code)
{
    static const unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t extra = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4];
    for (size_t i = extra; i; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[extra] | (unsigned)code);
    return gwi_append(source->build, &source->text, bytes, extra + 1);
}

// A workbook escapes what XML cannot hold, and a "_" before an "x". Some writers escape more.
static bool add_text(reader *cells, gw_text text)
{
    gwi_source *source = cells->book->source;
    for (size_t i = 0; i + 7 <= text.size;) {
        long code = escaped_unit(gwi_text_after(text, i));
        long low = code >= 0xd800 && code < 0xdc00 ? escaped_unit(gwi_text_after(text, i + 7)) : 0;
        bool is_pair = low >= 0xdc00 && low < 0xe000;
        if (code < 0 || (code >= 0xd800 && code < 0xe000 && !is_pair)) {
            i++;
            continue;
        }
        if (code == 0)
            return gwi_error(source->build, here(cells), "the text %s has a NUL", gwi_quote(text).text);
        if (!gwi_append(source->build, &source->text, text.data, i) ||
            !add_character(source, is_pair ? 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00) : code))
            return false;
        text = gwi_text_after(text, i + (is_pair ? 14 : 7));
        i = 0;
    }
    gwi_cell within_limits;
    return gwi_append(source->build, &source->text, text.data, text.size) &&
           make_cell(cells, GWI_CELL_TEXT, &within_limits);
}

// Rich text is a run of <t> elements. Those in <rPh> only say how to pronounce it.
static bool close_in_text(reader *cells, const char *name, gw_text text)
{
    if (strcmp(name, "rPh") == 0)
        cells->in_phonetic_run = false;
    return strcmp(name, "t") != 0 || cells->in_phonetic_run || add_text(cells, text);
}

static bool end_text(reader *cells, gwi_cell_kind kind, gwi_cell *cell)
{
    gwi_source *source = cells->book->source;
    bool is_empty = source->text.count == cells->text_start && kind != GWI_CELL_UNCACHED;
    return make_cell(cells, is_empty ? GWI_CELL_EMPTY : kind, cell);
}

static bool open_in_strings(gwi_markup *markup, const char *name, const char **attributes)
{
    reader *cells = markup->user;
    (void)attributes;
    if (markup->depth == 2)
        cells->text_start = markup->source->text.count;
    cells->in_phonetic_run |= strcmp(name, "rPh") == 0;
    return true;
}

static bool close_in_strings(gwi_markup *markup, const char *name, gw_text text)
{
    reader *cells = markup->user;
    gwi_cell cell;
    if (strcmp(name, "si") != 0)
        return close_in_text(cells, name, text);
    return end_text(cells, GWI_CELL_TEXT, &cell) && GWI_PUSH(markup->source->build, &cells->book->strings, cell);
}

bool gwi_read_shared_strings(gwi_workbook *book, const char *path)
{
    reader cells = {.book = book};
    return gwi_read_part(book, path, (gwi_markup){.open = open_in_strings, .close = close_in_strings, .user = &cells});
}

static bool replace_text(reader *cells, const char *text, gwi_cell_kind kind, gwi_cell *cell)
{
    cells->book->source->text.count = cells->text_start;
    return add_text(cells, gwi_text(text)) && end_text(cells, kind, cell);
}

static bool end_plain_number(reader *cells, gw_text text, gwi_cell *cell)
{
    int64_t integer;
    // A 7 that shows as 007 keeps its zeros, for a column of text.
    if (text.size < cells->format.digits && !cells->format.decimals && gwi_scan_plain_integer(text, &integer) &&
        integer >= 0) {
        char padded[GW_VALUE_TEXT_BYTES];
        snprintf(padded, sizeof padded, "%0*" PRId64, cells->format.digits & 31, integer);
        return replace_text(cells, padded, GWI_CELL_NUMBER, cell);
    }
    bool ended = end_text(cells, GWI_CELL_NUMBER, cell);
    cell->grouped = cells->format.style == GWI_STYLE_GROUPED;
    cell->decimals = cells->format.decimals & 15U;
    return ended;
}

// A date is a count of days. In the 1900 system day 60 is a 29 February that never was.
static bool end_number(reader *cells, gw_text text, gwi_cell *cell)
{
    gwi_number number;
    double days =
        cells->format.style >= GWI_STYLE_DATE && gwi_scan_number(text, '.', &number) ? gwi_number_real(&number) : -1;
    double year_10000 = cells->book->counts_from_1904 ? 2957004 : 2958466;
    if (days < 0 || days >= year_10000)
        return end_plain_number(cells, text, cell);
    int64_t whole = (int64_t)days, ms = (int64_t)((days - (double)whole) * (double)GWI_DAY_MS * 2 + 1) / 2;
    ms += whole * GWI_DAY_MS;
    gw_type type = GW_TYPE_TIME;
    // A sum of times that passes midnight is no day in 1900.
    if (cells->format.style == GWI_STYLE_CLOCK && whole <= 366)
        ms %= GWI_DAY_MS;
    if (cells->format.style != GWI_STYLE_DURATION && ms >= GWI_DAY_MS) {
        ms -= (cells->book->counts_from_1904 ? 24107 : whole < 60 ? 25568 : 25569) * GWI_DAY_MS;
        type = ms % GWI_DAY_MS ? GW_TYPE_DATETIME : GW_TYPE_DATE;
    }
    char iso[GW_VALUE_TEXT_BYTES];
    gwi_format_moment(type, type == GW_TYPE_DATE ? ms / GWI_DAY_MS : ms, iso);
    return replace_text(cells, iso, GWI_CELL_MOMENT, cell);
}

static bool scan_ms(gw_text text, double unit_ms, int64_t *ms)
{
    gwi_number number;
    double amount = gwi_scan_number(text, '.', &number) ? gwi_number_real(&number) : -1;
    if (amount < 0 || amount > 1e9)
        return false;
    *ms += (int64_t)(amount * unit_ms * 2 + 1) / 2;
    return true;
}

// Such as PT0H11M0.000S, after its P.
static bool scan_duration(gw_text text, int64_t *ms)
{
    static const char *const units[] = {"D", "H", "M", "S"};
    static const double unit_ms[] = {86400000, 3600000, 60000, 1000};
    for (size_t i = 0; i < GWI_COUNT(units); i++) {
        if (i == 1 && !gwi_skip(&text, "T"))
            break;
        gw_text rest = text, amount = gwi_text_take_until(&rest, "DTHMS");
        if (gwi_skip(&rest, units[i]) && scan_ms(amount, unit_ms[i], ms))
            text = rest;
    }
    return text.size == 0;
}

// The Strict format has ISO 8601 in place of a count of days, with all of that count's rounding error.
static bool end_iso_moment(reader *cells, gw_text text, gwi_cell *cell)
{
    gwi_moment moment = {0};
    gw_text fraction = text, whole = gwi_text_take_until(&fraction, ".");
    fraction.size -= fraction.size && fraction.data[fraction.size - 1] == 'Z';
    bool is_read = gwi_skip(&text, "P")
                       ? scan_duration(text, &moment.ms)
                       : fraction.size && gwi_scan_moment(whole, &moment) && scan_ms(fraction, 1000, &moment.ms);
    if (!is_read)
        return end_text(cells, GWI_CELL_MOMENT, cell);
    char iso[GW_VALUE_TEXT_BYTES];
    gwi_format_moment(moment.has_date ? GW_TYPE_DATETIME : GW_TYPE_TIME, moment.ms, iso);
    return replace_text(cells, iso, GWI_CELL_MOMENT, cell);
}

static bool end_cell(reader *cells, gwi_cell *cell)
{
    gwi_source *source = cells->book->source;
    size_t size = source->text.count - cells->text_start;
    gw_text text = {size ? source->text.items + cells->text_start : "", size};
    bool is_text = cells->type == TYPE_FORMULA_TEXT || cells->type == TYPE_INLINE;
    bool is_stand_in = cells->book->is_uncalculated && gwi_text_is(text, "0");
    if (cells->has_formula && (is_stand_in || (size == 0 && !(is_text && cells->has_value))))
        return replace_text(cells, "", GWI_CELL_UNCACHED, cell);
    if (size == 0 || is_text)
        return end_text(cells, GWI_CELL_TEXT, cell);
    if (cells->type == TYPE_NUMBER)
        return end_number(cells, text, cell);
    if (cells->type == TYPE_BOOL)
        return replace_text(cells, gwi_word_number(text, "0|false") < 0 ? "TRUE" : "FALSE", GWI_CELL_BOOL, cell);
    if (cells->type != TYPE_SHARED)
        return cells->type == TYPE_ERROR ? end_text(cells, GWI_CELL_ERROR, cell) : end_iso_moment(cells, text, cell);
    int64_t number;
    if (!gwi_scan_plain_integer(gwi_trim(text), &number) || (uint64_t)number >= cells->book->strings.count)
        return gwi_error(source->build, here(cells), "the workbook is damaged: it has no string %s",
                         gwi_quote(text).text);
    source->text.count = cells->text_start;
    *cell = cells->book->strings.items[number];
    return gwi_count_reuse(source, here(cells), *cell);
}

// Reads the letters of a reference such as "D17", and leaves the rest.
static uint32_t read_column(const char **reference)
{
    uint32_t column = 0;
    for (; **reference >= 'A' && **reference <= 'Z' && column < 1 << 20; ++*reference)
        column = column * 26 + (uint32_t)(**reference - 'A' + 1);
    return column;
}

static void begin_cell(reader *cells, const char **attributes)
{
    *cells = (reader){cells->book,        cells->sheet, cells->row, cells->column + 1, cells->book->source->text.count,
                      .type = TYPE_NUMBER};
    for (; *attributes; attributes += 2) {
        const char *value = attributes[1];
        if (strcmp(*attributes, "r") == 0) {
            uint32_t column = read_column(&value);
            cells->column = column ? column : cells->column;
        } else if (strcmp(*attributes, "t") == 0) {
            cells->type = gwi_word_number(gwi_text(value), CELL_TYPES);
        } else if (strcmp(*attributes, "s") == 0) {
            size_t format = strtoul(value, NULL, 10);
            if (format < cells->book->styles.count)
                cells->format = cells->book->styles.items[format];
        }
    }
}

static bool note_merge(reader *cells, const char *range)
{
    char *end;
    gwi_merge merge = {.column = read_column(&range)};
    merge.row = (uint32_t)strtoul(range, &end, 10);
    range = end + (*end == ':');
    merge.last_column = read_column(&range);
    merge.last_row = (uint32_t)strtoul(range, NULL, 10);
    return GWI_PUSH(cells->book->source->build, &cells->sheet->merges, merge);
}

// Depths: 1 worksheet, 2 sheetData, 3 row, 4 c, 5 v or f or is.
static bool open_in_sheet(gwi_markup *markup, const char *name, const char **attributes)
{
    reader *cells = markup->user;
    if (markup->depth == 4 && strcmp(name, "c") == 0) {
        begin_cell(cells, attributes);
    } else if (markup->depth == 3) {
        uint32_t number = (uint32_t)strtoul(gwi_attribute(attributes, "r"), NULL, 10);
        bool is_row = strcmp(name, "row") == 0;
        cells->row =
            (gwi_sheet_row){(uint32_t)cells->sheet->cells.count,
                            .number = is_row && number > cells->row.number ? number : cells->row.number + is_row};
        cells->column = 0;
        return strcmp(name, "mergeCell") != 0 || note_merge(cells, gwi_attribute(attributes, "ref"));
    } else if (markup->depth > 4) {
        cells->has_formula |= strcmp(name, "f") == 0;
        if (strcmp(name, "is") == 0) { // some writers repeat it in <v>
            markup->source->text.count = cells->text_start;
            cells->has_inline_text = true;
            cells->type = TYPE_INLINE;
        }
        cells->has_value |= cells->has_inline_text || strcmp(name, "v") == 0;
        cells->in_phonetic_run |= strcmp(name, "rPh") == 0;
    }
    return true;
}

static bool close_in_sheet(gwi_markup *markup, const char *name, gw_text text)
{
    reader *cells = markup->user;
    gwi_cell cell = {0};
    if (markup->depth == 4 && strcmp(name, "c") == 0)
        return end_cell(cells, &cell) &&
               (cell.kind == GWI_CELL_EMPTY || gwi_put_cell(cells->sheet, &cells->row, cells->column - 1, cell));
    if (markup->depth == 3)
        return gwi_end_row(cells->sheet, cells->row);
    if (markup->depth == 5 && strcmp(name, "v") == 0)
        return cells->has_inline_text || add_text(cells, text);
    return markup->depth <= 5 || close_in_text(cells, name, text);
}

bool gwi_read_worksheet(gwi_workbook *book, const char *path, gwi_sheet *sheet)
{
    reader cells = {book, sheet, .text_start = book->source->text.count};
    return gwi_read_part(book, path, (gwi_markup){.open = open_in_sheet, .close = close_in_sheet, .user = &cells});
}
