// CSV and TSV. The cells stay where they are in the text.
#include "config/compiler/sheet.h"

enum {
    SAMPLE_LINES = 40
};

typedef struct parser {
    gwi_sheet *sheet;
    char *text, *at;
    char separator;
    bool is_spaced;  // the file is typed as "id, name", so the space after a separator is not text
    bool is_aligned; // its columns are lined up with spaces, which are not text either
    bool is_literal; // its quotes are text
    bool stops[256];
    uint32_t line;
} parser;

// Counts the separators outside quotes in one line, and those that a space follows. Returns the next line.
static const char *count_separators(const char *at, char separator, size_t *count, size_t *spaced)
{
    *count = *spaced = 0;
    for (bool starts_cell = true; *at && *at != '\n' && *at != '\r'; at++) {
        while (starts_cell && *at == '"' && strchr(at + 1, '"'))
            at = strchr(at + 1, '"') + 1;
        if (!*at || *at == '\n' || *at == '\r')
            break;
        *count += *at == separator;
        *spaced += *at == separator && at[1] == ' ';
        starts_cell = *at == ',' || *at == ';' || *at == '\t' || (starts_cell && *at == ' ');
    }
    return at + strspn(at, "\r\n");
}

// How many of the first lines make a table with this separator: those that agree on their number of cells, or a run
// of them in which none is longer than the first, as short rows follow their header.
static size_t count_agreeing_lines(const char *text, char separator, bool *is_spaced)
{
    size_t counts[SAMPLE_LINES], lines = 0, best = 0, header = 0;
    *is_spaced = true;
    for (; *text && lines < SAMPLE_LINES; lines++) {
        size_t spaced, agreeing = 0;
        text = count_separators(text, separator, &counts[lines], &spaced);
        *is_spaced &= spaced + 1 >= counts[lines] && (spaced || counts[lines] != 1);
        for (size_t i = 0; counts[lines] && i <= lines; i++)
            agreeing += counts[i] == counts[lines];
        if (counts[lines] == 0 || counts[lines] > counts[header])
            header = lines;
        best = GWI_MAX(best, GWI_MAX(agreeing, counts[lines] ? lines + 1 - header : 0));
    }
    return best;
}

static bool pads_first_line(const char *text, char separator)
{
    size_t size = strcspn(text, "\"\r\n");
    for (size_t i = 0; i + 2 < size && separator != ' '; i++)
        if (text[i + 1] == ' ' &&
            ((text[i] == separator && text[i + 2] == ' ') || (text[i] == ' ' && text[i + 2] == separator)))
            return true;
    return false;
}

static void choose_separator(parser *csv, const gwi_source *source)
{
    char given = source->settings.separator;
    if (gwi_starts_with((gw_text){csv->at, source->text.count}, "sep=") && csv->at[4] &&
        gwi_is_one_of(csv->at[5], "\r\n")) {
        given = csv->at[4]; // Excel's own hint
        csv->at += 5;
    }
    const char *ending = strrchr(source->path, '.');
    // The ending decides, unless the file has no tab and its first line has another separator.
    if (!given && ending && gwi_word_number(gwi_text(ending), ".tsv|.tab") >= 0 &&
        (strchr(csv->at, '\t') || !gwi_is_one_of(csv->at[strcspn(csv->at, ",;\r\n")], ",;")))
        given = '\t';
    // On a tie the later mark wins, being rarer in cells. Lists have bars, so the first line must have one too.
    bool starts_with_bars = csv->at[strcspn(csv->at, "|\r\n")] == '|';
    const char only[] = {given, '\0'}, *candidates = given ? only : starts_with_bars ? "|,;\t" : ",;\t";
    csv->separator = *candidates;
    for (size_t best = 1; *candidates; candidates++) {
        bool is_spaced = false;
        size_t agreeing = strchr(csv->at, *candidates) ? count_agreeing_lines(csv->at, *candidates, &is_spaced) : 0;
        if (agreeing >= best) {
            best = agreeing;
            csv->separator = *candidates;
            csv->is_spaced = is_spaced;
        }
    }
    csv->is_aligned = pads_first_line(csv->at, csv->separator);
}

// Undoubles the quotes in place, and returns the end of the cell's text; or NULL and what is wrong.
static char *read_quoted(parser *csv, const char **problem)
{
    char *out = csv->at, *in = csv->at + 1;
    for (; *in != '"' || *++in == '"'; *out++ = *in++) {
        *problem = "a quote opens this cell and never closes";
        if (!*in)
            return NULL;
        csv->line += *in == '\n' || (*in == '\r' && in[1] != '\n');
    }
    csv->at = csv->separator == ' ' ? in : in + strspn(in, " ");
    *problem = "text follows the quote that closes this cell; inside quotes, write a quote twice";
    return csv->stops[(unsigned char)*csv->at] ? out : NULL;
}

// Many programs that write tabs quote nothing. A cell such as "Run!" he said can only be one of theirs, while a quote
// that is written twice shows one of the others.
static bool quotes_nothing(const char *text)
{
    bool has_speech = false;
    for (const char *quote = strchr(text, '"'); quote; quote = strchr(quote + 1, '"')) {
        const char *end = quote + 1 + strcspn(quote + 1, "\"\t\r\n");
        if (quote[1] == '"')
            return false;
        if (*end == '"' && (quote == text || strchr("\t\r\n", quote[-1])))
            has_speech |= !strchr("\t\r\n", end[1 + strspn(end + 1, " ")]);
    }
    return has_speech;
}

// Whether a quoted cell has words, and would make whole rows without its quotes, each starting with a number. Blank
// lines and comments may stand between them.
static bool looks_like_rows(const parser *csv, const gwi_sheet_row *row, const char *at, const char *end)
{
    const gwi_sheet *sheet = csv->sheet;
    size_t cells = row->cell_count + 1,
           width = sheet->rows.count ? sheet->rows.items[sheet->rows.count - 1].cell_count : 0;
    bool has_lines = false, has_words = false;
    for (; at < end; at++) {
        has_words |= (unsigned char)*at >= 'A';
        cells += *at == csv->separator;
        if (*at != '\n')
            continue;
        while (at + 1 < end && strchr("\n#", at[1]))
            at += 1 + strcspn(at + 1, "\n");
        if (at >= end)
            return false;
        size_t digits = strspn(at + 1, "0123456789");
        if (cells != width || !digits || at + 1 + digits >= end || at[1 + digits] != csv->separator)
            return false;
        has_lines = true;
        cells = 1;
    }
    return has_lines && has_words && cells <= width;
}

static bool read_row(parser *csv, gwi_sheet_row *row)
{
    gwi_sheet *sheet = csv->sheet;
    gwi_source *source = sheet->source;
    for (;; csv->at++) {
        if (*csv->at == ' ')
            csv->at += csv->is_aligned ? strspn(csv->at, " ") : (size_t)(csv->is_spaced && row->cell_count);
        const char *start = csv->at, *end = start, *problem = NULL;
        if (*start == '"' && !csv->is_literal) {
            end = read_quoted(csv, &problem);
            if (end && csv->line != row->line && !source->settings.separator && looks_like_rows(csv, row, start, end))
                return gwi_error(source->build, gwi_place_of(sheet, row, row->cell_count + 1),
                                 "this cell's quote takes in lines that look like rows; close it or remove it, or if "
                                 "they are its text, give --separator");
        } else {
            while (!csv->stops[(unsigned char)*end])
                end++;
            csv->at += end - start;
            while (csv->is_aligned && end > start && end[-1] == ' ')
                end--;
        }
        if (!end || end - start > GWI_MAX_CELL_BYTES)
            return gwi_error(source->build, gwi_place_of(sheet, row, row->cell_count + 1), "%s",
                             end ? "the cell is over the limit of 1 MiB" : problem);
        gwi_cell cell = {(uint32_t)(start - csv->text), (uint32_t)(end - start) & (2 * GWI_MAX_CELL_BYTES - 1),
                         .kind = end > start ? GWI_CELL_UNTYPED : GWI_CELL_EMPTY};
        if (!gwi_put_cell(sheet, row, row->cell_count, cell))
            return false;
        if (*csv->at != csv->separator)
            return true;
    }
}

// Once the first rows show how dense the file is, one allocation saves copying the cells as they grow.
static bool reserve_rest(const parser *csv, size_t size)
{
    gwi_sheet *sheet = csv->sheet;
    double times = 1.1 * (double)size / (double)(csv->at - csv->text);
    size_t cells = (size_t)GWI_MIN(times * (double)sheet->cells.count, (double)size / 4);
    return GWI_ROOM(sheet->source->build, &sheet->cells, GWI_MIN(cells, GWI_MAX_CELLS / 4));
}

bool gwi_read_csv(gwi_source *source, gwi_chars *bytes)
{
    if (gwi_starts_with((gw_text){bytes->items, bytes->count}, "PK\x03\x04"))
        return gwi_error(source->build, (gwi_place){.file = source->path},
                         "this is a zip file, not text; if it is a workbook, end its name in .xlsx");
    if (!gwi_decode(source->build, source->path, source->settings.encoding, bytes))
        return false;
    source->text = *bytes;
    *bytes = (gwi_chars){0};
    parser csv = {gwi_add_sheet(source, NULL), source->text.items, source->text.items, .line = 1};
    if (!csv.sheet)
        return false;
    choose_separator(&csv, source);
    source->separator = csv.separator;
    csv.is_literal = csv.separator == '\t' && quotes_nothing(csv.at);
    csv.stops['\0'] = csv.stops['\n'] = csv.stops['\r'] = csv.stops[(unsigned char)csv.separator] = true;
    for (uint32_t number = 1; *csv.at; number++, csv.line++) {
        gwi_sheet_row row = {(uint32_t)csv.sheet->cells.count, .line = csv.line, .number = number};
        if (!read_row(&csv, &row) || !gwi_end_row(csv.sheet, row) ||
            (number == 1000 && !reserve_rest(&csv, source->text.count)))
            return false;
        source->open_line = *csv.at ? 0 : row.line;
        csv.at += *csv.at == '\r';
        csv.at += *csv.at == '\n';
        if (number % 65536 == 0)
            gwi_progress(source->build, "reading", source->path, (size_t)(csv.at - csv.text), source->text.count);
    }
    return true;
}
