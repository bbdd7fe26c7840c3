// Chooses a type for a column that has none: the narrowest that keeps every value as it was meant.
#include "config/compiler/items.h"

#include <float.h>

typedef enum look {
    LOOKS_BOOL,
    LOOKS_WHOLE,
    LOOKS_REAL,
    LOOKS_DATE,
    LOOKS_DATETIME,
    LOOKS_TIME,
    LOOKS_DOUBTFUL, // 1,5 or 101,102,103: a number or a list
    LOOKS_CODE,     // 007, or more digits than any number keeps
    LOOKS_TEXT,
    LOOK_COUNT,
} look;

typedef struct survey {
    const gwi_draft *table;
    gwi_draft_column *column;
    size_t counts[LOOK_COUNT], total, typed_text;
    uint32_t first_rows[LOOK_COUNT];
    uint32_t plain_integers;
    bool has_empty, has_blank, has_list, has_json_number;
    gw_text padded;      // a workbook's number that shows as 007
    uint64_t largest[2]; // among the whole numbers: above zero, and below
} survey;

static look note_whole(survey *seen, bool negative, uint64_t magnitude)
{
    seen->largest[negative] = GWI_MAX(seen->largest[negative], magnitude);
    return LOOKS_WHOLE;
}

static bool has_trusted_marks(const survey *seen, const gwi_number *number)
{
    if ((number->mark != ',' && !number->group) || number->group == '~' || seen->table->settings.decimal)
        return true;
    // Spreadsheets save semicolons where the comma is the decimal mark.
    return (!number->group && seen->table->sheet->source->separator == ';') ||
           gwi_habits_of(seen->table, seen->column)->groups_with_fraction;
}

static bool names_a_version(const char *name)
{
    size_t size = strlen(name), start = size - GWI_MIN(size, strlen("version"));
    bool starts_word = start == 0 || (name[start] == 'V' && name[start + 1] == 'e') ||
                       gwi_is_one_of(name[start - 1], " _-."); // not "conversion"
    return gwi_compare_names(name + start, "version") == 0 && starts_word;
}

static look look_of_number(survey *seen, gwi_item item, const gwi_number *number)
{
    uint64_t magnitude;
    if (number->is_unusual && item.kind != GWI_CELL_NUMBER)
        return LOOKS_CODE;
    if (number->is_unusual)
        seen->padded = item.text;
    if (!has_trusted_marks(seen, number))
        return LOOKS_DOUBTFUL;
    bool is_bare = !number->mark && !number->has_exponent, is_whole = gwi_number_magnitude(number, &magnitude);
    // A key such as 1.23457E+17 is an id that a spreadsheet has rounded, which converting reports.
    if (is_whole && (is_bare || (seen->column->is_key && (!number->has_exponent || magnitude > GWI_EXACT_DOUBLE ||
                                                          gwi_looks_rounded(number, magnitude)))))
        return note_whole(seen, number->negative, magnitude);
    // As keys, 1.10 and 1.1 differ, and 12E4 is a code.
    if (seen->column->is_key && item.kind != GWI_CELL_NUMBER && !is_bare &&
        (number->has_exponent || item.text.data[item.text.size - 1] == '0'))
        return LOOKS_CODE;
    return item.kind == GWI_CELL_NUMBER || (!is_bare && gwi_number_fits_double(number)) ? LOOKS_REAL : LOOKS_CODE;
}

static look look_of(survey *seen, gwi_item item)
{
    gwi_number number;
    gwi_moment moment;
    seen->has_json_number |= item.kind == GWI_CELL_NUMBER && seen->table->sheet->has_records;
    if (!seen->column->is_key && gwi_read_plain_fraction(seen->table, item, &(double){0}))
        return LOOKS_REAL;
    if (gwi_text_is(item.text, "true") || gwi_text_is(item.text, "false"))
        return LOOKS_BOOL;
    gwi_reading reading = gwi_read_number(seen->table, seen->column, item, &number);
    if (reading == GWI_AMBIGUOUS && gwi_is_outer(seen->table->sheet))
        return LOOKS_CODE;
    if (reading != GWI_UNREADABLE) // converting reports an ambiguous one
        return reading == GWI_AMBIGUOUS ? LOOKS_REAL : look_of_number(seen, item, &number);
    if (!gwi_read_moment(seen->table, seen->column, item, &moment) || moment.is_unusual)
        return LOOKS_TEXT;
    if (gwi_is_ambiguous(&moment) && gwi_is_outer(seen->table->sheet))
        return LOOKS_CODE;
    if (moment.is_implausible && !moment.has_time && item.kind != GWI_CELL_MOMENT)
        return LOOKS_TEXT;
    if (!moment.has_date) // typed as text, 12:30 may as well be an id and a count
        return item.kind == GWI_CELL_MOMENT ? LOOKS_TIME : LOOKS_TEXT;
    return moment.has_time ? LOOKS_DATETIME : LOOKS_DATE;
}

// Once text has the majority, the type is settled and no warning is due.
static bool is_surely_text(const survey *seen)
{
    return seen->counts[LOOKS_TEXT] > 16 && seen->counts[LOOKS_TEXT] > seen->total / 2;
}

// JSON says what is text, but has to put an integer in quotes if it is too large for a long.
static bool is_json_text(const survey *seen, gwi_item item)
{
    gwi_number number;
    uint64_t magnitude;
    return item.kind == GWI_CELL_TEXT && seen->table->sheet->source->is_json &&
           !(gwi_is_digit(*item.text.data) && gwi_scan_number(item.text, '.', &number) &&
             gwi_number_magnitude(&number, &magnitude) && magnitude > INT64_MAX);
}

static void survey_item(survey *seen, uint32_t row, gwi_item item)
{
    item.text = gwi_trim(item.text);
    if (item.text.size == 0 || (*item.text.data == '#' && gwi_is_error_item(item)))
        return;
    look found = is_surely_text(seen) || is_json_text(seen, item) ? LOOKS_TEXT : look_of(seen, item);
    if (seen->counts[found]++ == 0)
        seen->first_rows[found] = row;
    seen->total++;
    seen->typed_text += item.kind == GWI_CELL_TEXT;
}

static bool all_fit(const survey *seen, gw_type type)
{
    return gwi_type_holds(type, false, seen->largest[0]) && gwi_type_holds(type, true, seen->largest[1]);
}

static gw_type choose_type(const survey *seen)
{
    const size_t *counts = seen->counts;
    if (seen->typed_text == seen->total)
        return GW_TYPE_STRING;
    if (counts[LOOKS_WHOLE] == seen->total) {
        static const gw_type widths[] = {GW_TYPE_INT32, GW_TYPE_INT64, GW_TYPE_UINT64};
        for (size_t i = 0; i < GWI_COUNT(widths); i++)
            if (all_fit(seen, widths[i]))
                return widths[i];
    }
    if (counts[LOOKS_WHOLE] + counts[LOOKS_REAL] == seen->total) {
        bool is_exact = GWI_MAX(seen->largest[0], seen->largest[1]) <= GWI_EXACT_DOUBLE;
        bool is_version = !seen->has_json_number && names_a_version(seen->column->name); // 1.10 comes after 1.9
        return is_exact && !is_version ? GW_TYPE_DOUBLE : GW_TYPE_STRING;
    }
    if (counts[LOOKS_DATE] + counts[LOOKS_DATETIME] == seen->total)
        return counts[LOOKS_DATETIME] ? GW_TYPE_DATETIME : GW_TYPE_DATE;
    if (counts[LOOKS_TIME] == seen->total)
        return GW_TYPE_TIME;
    return counts[LOOKS_BOOL] == seen->total ? GW_TYPE_BOOL : GW_TYPE_STRING;
}

// One slip turns a column of numbers into text, and the game would only find out when it reads one.
static void warn_of_text(gwi_build *build, const survey *seen)
{
    size_t texts = seen->counts[LOOKS_TEXT];
    look cause = texts ? LOOKS_TEXT : LOOKS_DOUBTFUL;
    if (seen->counts[cause] == 0 || 2 * texts > seen->total - seen->counts[LOOKS_CODE] ||
        (texts && seen->typed_text == seen->total))
        return;
    gwi_item cell = gwi_item_at(seen->table, seen->column, seen->first_rows[cause]);
    gwi_place place = gwi_cell_place_of(seen->table, seen->column, seen->first_rows[cause]);
    gwi_warn(build, place, "%s %s", cell.kind == GWI_CELL_LIST ? "an item" : gwi_quote(cell.text).text,
             texts ? "makes this column text, unlike its other cells; correct it, or give the column a type"
                   : "may be a number or a list, so this column is text; give it a type, or give --decimal");
}

// Returns whether the column has JSON's values of two kinds, which only the type any keeps apart.
static bool warn_of_json_kinds(gwi_build *build, const survey *seen)
{
    static const char *const kinds[] = {
        [GWI_CELL_TEXT] = "a string", [GWI_CELL_NUMBER] = "a number", [GWI_CELL_BOOL] = "true or false"};
    gwi_cell_kind first = GWI_CELL_EMPTY;
    const gwi_sheet *sheet = seen->table->sheet;
    for (uint32_t row = 0; row < seen->table->row_count && sheet->source->is_json && !sheet->is_aside; row++) {
        gwi_item cell = gwi_item_at(seen->table, seen->column, row);
        if (cell.kind < GWI_CELL_TEXT || cell.kind > GWI_CELL_BOOL || cell.text.size == 0)
            continue;
        if (first && cell.kind != first) {
            gwi_warn(build, gwi_cell_place_of(seen->table, seen->column, row),
                     "%s is %s, and an earlier row has %s, which makes this column text; correct it, or give the "
                     "column a type, such as any",
                     gwi_quote(cell.text).text, kinds[cell.kind], kinds[first]);
            return true;
        }
        first = cell.kind;
    }
    return false;
}

static void warn_of_stored_text(gwi_build *build, const survey *seen)
{
    const size_t *counts = seen->counts;
    bool numbers = counts[LOOKS_WHOLE] + counts[LOOKS_REAL] == seen->total;
    if (seen->table->sheet->source->is_workbook && seen->total && seen->typed_text == seen->total &&
        (numbers || counts[LOOKS_DATE] + counts[LOOKS_DATETIME] == seen->total))
        gwi_warn(build, seen->column->declaration,
                 "the %s in this column are stored as text, and stay text; give it a type",
                 numbers ? "numbers" : "dates");
}

// Taken for data, a row such as "Total", or a second header, would turn every key into text.
static bool refuse_stray_row(gwi_build *build, const survey *seen)
{
    size_t texts = seen->counts[LOOKS_TEXT];
    uint32_t row = seen->first_rows[LOOKS_TEXT];
    if (!seen->column->is_key || seen->has_list || seen->total < 3 || texts == 0 || texts > 1 + seen->total / 10 ||
        seen->counts[LOOKS_WHOLE] != seen->total - texts || seen->table->sheet->has_records)
        return false;
    // A first column that is the key only for want of an id may well mix words and numbers.
    if (gwi_compare_names(seen->column->name, "id") != 0 && row != seen->table->row_count - 1)
        return false;
    return !gwi_error(
        build, gwi_cell_place_of(seen->table, seen->column, row),
        "%s is no number, unlike the other keys; start a row that is not data with ## or give --comment, or give the "
        "column the type string",
        gwi_quote(gwi_item_at(seen->table, seen->column, row).text).text);
}

static void survey_cell(survey *seen, uint32_t row, gwi_item cell)
{
    if (cell.kind == GWI_CELL_LIST || seen->column->spec.is_list) {
        seen->has_list = true;
        gwi_items items = gwi_items_of(seen->table, seen->column, cell);
        for (gwi_item item; gwi_next_item(&items, &item);)
            survey_item(seen, row, item);
    } else {
        seen->has_empty |= cell.kind == GWI_CELL_EMPTY;
        seen->has_blank |= gwi_trim(cell.text).size == 0;
        survey_item(seen, row, cell);
    }
}

// Most cells are plain integers, which this converts as it goes, or else more of a column's text.
static void survey_rows(survey *seen, uint32_t row, uint32_t end)
{
    const gwi_sheet *sheet = seen->table->sheet;
    const gwi_sheet_row *rows = seen->table->rows;
    uint64_t *values = seen->column->values;
    uint32_t source = seen->column->source, integers = 0, texts = 0;
    bool is_list = seen->column->spec.is_list, is_text = !is_list && is_surely_text(seen);
    int64_t least = 0, most = 0, integer;
    for (; row < end; row++) {
        gwi_cell cell = gwi_cell_at(sheet, &rows[row], source);
        gwi_item item = {gwi_cell_text(sheet, cell), cell.kind, cell.offset};
        if (is_list || item.kind == GWI_CELL_TEXT || !gwi_scan_plain_integer(item.text, &integer)) {
            if (is_text && item.text.size)
                texts++;
            else
                survey_cell(seen, row, item);
            continue;
        }
        seen->plain_integers += item.text.size <= DBL_DIG || item.kind != GWI_CELL_NUMBER; // or it may be rounded
        least = GWI_MIN(least, integer);
        most = GWI_MAX(most, integer);
        values[row] = (uint64_t)integer;
        integers++;
    }
    note_whole(seen, true, (uint64_t)-least);
    seen->counts[note_whole(seen, false, (uint64_t)most)] += integers;
    seen->counts[LOOKS_TEXT] += texts;
    seen->total += integers + texts;
}

static void conclude(gwi_build *build, const survey *seen)
{
    gwi_draft_column *column = seen->column;
    gwi_type_spec *spec = &column->spec;
    spec->type = choose_type(seen);
    if (spec->type == GW_TYPE_STRING && !spec->reference && !refuse_stray_row(build, seen) &&
        !warn_of_json_kinds(build, seen)) {
        warn_of_text(build, seen);
        warn_of_stored_text(build, seen);
    }
    if (spec->type != GW_TYPE_STRING && seen->padded.size && !spec->reference)
        gwi_warn(build, column->declaration,
                 "%s is a number that only shows its zeros; give the column the type string to keep them, or else %s",
                 gwi_quote(seen->padded).text, gw_type_name(spec->type));
    // Whatever its cells are today: a game that reads 1.10 as text must go on working when that becomes 1.11.
    if (spec->type == GW_TYPE_DOUBLE && !seen->has_list && !spec->reference)
        column->spellings = gwi_take(build, seen->table->row_count, sizeof *column->spellings);
    column->is_inferred = true;
    column->is_converted =
        seen->total && seen->plain_integers == seen->table->row_count && !spec->range && !spec->reference;
    if (spec->declared)
        return;
    spec->is_list |= seen->has_list;
    spec->nullable = !spec->fallback && (seen->has_empty || (seen->has_blank && spec->type != GW_TYPE_STRING));
}

// A few rows at a time, whose cells lie together in memory.
void gwi_infer_types(gwi_build *build, const gwi_draft *table)
{
    GWI_ARRAY(survey) surveys = {0};
    GWI_EACH (gwi_draft_column, column, table->columns)
        if (!column->spec.type && !column->is_faulty &&
            !GWI_PUSH(build, &surveys, (survey){.table = table, .column = column}))
            return;
    const uint32_t step = 16;
    for (uint32_t row = 0; row < table->row_count && surveys.count; row += step)
        GWI_EACH (survey, seen, surveys)
            survey_rows(seen, row, GWI_MIN(row + step, table->row_count));
    GWI_EACH (const survey, seen, surveys)
        conclude(build, seen);
    gwi_drop(build, surveys.items);
}
