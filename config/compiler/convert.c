// Turns each cell of a column into a value of its type, and reports those that are none.
#include "config/compiler/items.h"

#include <float.h>
#include <stdio.h>

typedef struct converter {
    gwi_build *build;
    const gwi_draft *table;
    gwi_draft_column *column;
    const gwi_type_spec *spec;
    uint32_t row;       // DECLARATION while reading the default and the range
    uint64_t low, high; // sortable, and both included
    uint64_t fallback;
    uint32_t node;     // of the item being read, or 0
    bool has_reported; // what is said once for a column
} converter;

#define DECLARATION UINT32_MAX

static gwi_place here(const converter *convert)
{
    const gwi_draft_column *column = convert->column;
    if (convert->row == DECLARATION)
        return column->declaration;
    if (!convert->node)
        return gwi_cell_place_of(convert->table, column, convert->row);
    return gwi_part_place_of(convert->table, column, convert->row,
                             convert->table->sheet->source->nodes.items[convert->node].spot);
}

GWI_COLD static bool refuse(const converter *convert, gw_text text, const char *problem, const char *detail)
{
    return gwi_error(convert->build, here(convert), "%s %s%s", gwi_quote(text).text, problem, detail);
}

static bool convert_label(const converter *convert, gw_text text, uint64_t *word)
{
    const gwi_enum *enumeration = &convert->spec->enumeration;
    const gwi_label *labels = enumeration->labels.items, *found = gwi_label_named(enumeration, text);
    int64_t number;
    if (!found && gwi_scan_plain_integer(text, &number))
        found = gwi_label_numbered(enumeration, number);
    if (found) {
        *word = (uint64_t)(int64_t)found->number;
        return true;
    }
    size_t count = enumeration->labels.count;
    char choices[400] = "";
    for (size_t i = 0, size = 0; i < count && size < 300; i++, size = strlen(choices))
        snprintf(choices + size, sizeof choices - size, "%s%.60s%s", i ? ", " : "", labels[i].name,
                 i + 1 < count && size + strlen(labels[i].name) >= 298 ? " and more" : "");
    if (!convert->spec->is_list && memchr(text.data, '|', text.size))
        return refuse(convert, text,
                      "is several labels, but an enum holds one; use flags in place of enum, or end the type in [] for "
                      "a list of ",
                      choices);
    return refuse(convert, text, "is not one of ", choices);
}

static bool convert_flags(const converter *convert, gw_text text, uint64_t *word)
{
    uint64_t known = 0;
    GWI_EACH (const gwi_label, label, convert->spec->enumeration.labels)
        known |= (uint64_t)(int64_t)label->number;
    for (*word = 0; text.size; text = gwi_text_after(text, text.size > 0)) {
        gw_text label =
            gwi_trim(gwi_text_take_until(&text, convert->spec->separators ? convert->spec->separators : "|,;+"));
        int64_t number = 0;
        uint64_t bits = 0;
        if (gwi_scan_plain_integer(label, &number) && !((uint64_t)number & ~known))
            bits = (uint64_t)number;
        else if (label.size && !convert_label(convert, label, &bits))
            return false;
        *word |= bits;
    }
    return true;
}

// A spreadsheet keeps 15 digits of what was typed, and puts zeros for the rest. An amount such as 25e15 is meant.
static bool has_lost_digits(const converter *convert, gwi_item item)
{
    gwi_number number;
    if (item.kind != GWI_CELL_NUMBER || !convert->table->sheet->source->is_workbook ||
        !gwi_scan_number(item.text, '.', &number) || number.count + number.exponent <= DBL_DIG)
        return false;
    if (convert->spec->type != GW_TYPE_STRING)
        return gwi_is_integer(convert->spec->type) && number.count > DBL_DIG - 4 && number.count <= DBL_DIG;
    number.negative = false;
    return number.count > 1 && (number.count <= DBL_DIG || gwi_number_real(&number) > (double)GWI_EXACT_DOUBLE);
}

// A workbook stores 2.3 as 2.2999999999999998, and may show it as 2.30.
static gw_text text_as_shown(const converter *convert, gwi_item item, char buffer[GW_VALUE_TEXT_BYTES])
{
    gwi_number number;
    if (item.kind != GWI_CELL_NUMBER || !convert->table->sheet->source->is_workbook ||
        !gwi_scan_number(item.text, '.', &number))
        return item.text;
    gwi_cell cell = convert->node ? convert->table->sheet->source->nodes.items[convert->node].cell
                                  : gwi_draft_cell(convert->table, convert->column, convert->row);
    size_t decimals = cell.decimals;
    if (number.exponent >= 0 && !decimals)
        return item.text;
    gwi_format_real(gwi_number_real(&number), false, buffer);
    size_t size = strlen(buffer), end = strchr(buffer, 'e') ? 0 : strcspn(buffer, ".") + 1 + decimals;
    while (size < end)
        buffer[size++] = '0';
    return (gw_text){buffer, size};
}

static bool convert_string(const converter *convert, gwi_item item, uint64_t *word)
{
    char shown[GW_VALUE_TEXT_BYTES];
    if (item.kind == GWI_CELL_NUMBER && has_lost_digits(convert, item))
        return refuse(convert, item.text, GWI_LOST_DIGITS, "");
    item.text = text_as_shown(convert, item, shown);
    if (convert->table->style == GWI_LUBAN && convert->spec->declared && gwi_text_is(item.text, "\"\""))
        item.text.size = 0;
    if (convert->column->is_key && gwi_trim(item.text).size != item.text.size)
        gwi_warn(convert->build, here(convert), "the key %s starts or ends with a space, which a lookup must match",
                 gwi_quote(item.text).text);
    *word = gwi_intern(convert->build, convert->column->strings, item.text);
    return true;
}

// Returns NULL, or what is wrong.
static const char *read_value(const converter *convert, gwi_item item, gw_value *value)
{
    gw_type type = convert->spec->type;
    gwi_number number;
    gwi_moment moment;
    if (type == GW_TYPE_BOOL || convert->row == DECLARATION)
        return gwi_scan_value(item.text, type, value);
    if (gwi_is_moment(type))
        return gwi_moment_value(gwi_read_moment(convert->table, convert->column, item, &moment) ? &moment : NULL, type,
                                value);
    if (item.kind == GWI_CELL_MOMENT)
        return "is a date or a time, not a number; the spreadsheet may have changed what was typed";
    gwi_reading reading = gwi_read_number(convert->table, convert->column, item, &number);
    if (reading == GWI_AMBIGUOUS)
        return "is ambiguous: the mark may separate thousands or decimals; write the number without it, or give "
               "--decimal . or --decimal ,";
    if (reading == GWI_READ && convert->spec->is_list && item.kind == GWI_CELL_UNTYPED && !convert->spec->is_gathered &&
        convert->spec->declared && !convert->spec->separators) {
        if (number.group == ' ')
            return "is ambiguous: the space may separate items or thousands; write the number without it, or end the "
                   "type in #sep=space";
        if (number.mark == ',' && !convert->table->settings.decimal && convert->table->sheet->source->separator != ';')
            return "is ambiguous: it may be a pair, which a type such as float[][] reads, or have a decimal comma; for "
                   "that, give "
                   "--decimal ,";
    }
    if (reading == GWI_UNREADABLE)
        return gwi_is_real(type) ? "is not a number" : "is not a whole number";
    // =100*1.1 shows as 110, and is stored as 110.00000000000001.
    if (gwi_is_integer(type) && item.kind == GWI_CELL_NUMBER && convert->table->sheet->source->is_workbook &&
        number.exponent < 0 && number.count > 15 && number.count + number.exponent < 15)
        number = gwi_number_as_shown(&number);
    return gwi_number_value(&number, type, value);
}

// For a cell that is no number, though it should be one.
GWI_COLD static const char *advice_for(const converter *convert, gw_text text)
{
    if (text.size == 0)
        return "";
    if (convert->column->is_key && !convert->table->owner && !gwi_is_digit(*text.data) && *text.data != '-')
        return "; start a row that is not data with ##, or leave it out with --header or --comment";
    gw_text rest = text;
    while (rest.size && gwi_is_digit(*rest.data))
        rest = gwi_text_after(rest, 1);
    bool has_mark = rest.size > 1 && rest.size < text.size && gwi_is_digit(text.data[text.size - 1]) &&
                    !gwi_is_one_of(*rest.data, ".,");
    return has_mark && convert->spec->is_list && !convert->spec->separators
               ? "; if that mark separates values, end the type in #sep= and the mark of each level"
               : "";
}

GWI_INLINE bool convert_item(converter *convert, gwi_item item, uint64_t *word)
{
    gw_type type = convert->spec->type;
    int64_t integer;
    double real;
    if (gwi_are_flags(convert->spec))
        return convert_flags(convert, item.text, word);
    if (item.text.size > DBL_DIG && gwi_is_integer(type) && has_lost_digits(convert, item))
        return refuse(convert, item.text, GWI_LOST_DIGITS, "");
    if (gwi_is_integer(type) && gwi_scan_plain_integer(item.text, &integer) &&
        gwi_type_holds(type, integer < 0, (uint64_t)(integer < 0 ? -integer : integer))) {
        *word = (uint64_t)integer;
    } else if (gwi_is_real(type) && gwi_read_plain_fraction(convert->table, item, &real)) {
        *word = gwi_real_bits(type == GW_TYPE_FLOAT ? (double)(float)real : real);
    } else if (gwi_is_error_item(item)) {
        return refuse(convert, item.text, "is a formula's error, not a value", "");
    } else if (type == GW_TYPE_STRING) {
        if (!convert_string(convert, item, word))
            return false;
    } else if (type == GW_TYPE_ENUM) {
        if (!convert_label(convert, gwi_trim(item.text), word))
            return false;
    } else {
        gw_value value;
        const char *problem = read_value(convert, (gwi_item){gwi_trim(item.text), item.kind}, &value);
        if (problem)
            return refuse(convert, item.text, problem, advice_for(convert, gwi_trim(item.text)));
        *word = gwi_is_real(type) ? gwi_real_bits(value.real) : (uint64_t)value.integer;
    }
    if (convert->spec->range && (gwi_sortable(type, *word) < convert->low || gwi_sortable(type, *word) > convert->high))
        return refuse(convert, item.text, "is outside the range ", convert->spec->range);
    return true;
}

// Whether it is like 1,000: no list of numbers has a zero in front of an item.
static bool has_thousands_comma(gw_text text)
{
    gwi_number number;
    for (size_t i = 0; i + 1 < text.size; i++)
        if (text.data[i] == ',' && text.data[i + 1] == '0')
            return gwi_scan_number(gwi_trim(text), '.', &number);
    return false;
}

// Returns NULL, or why the cell may be a number rather than a list.
static const char *doubt_list(const converter *convert, gw_text text, const gwi_items *items)
{
    const gwi_draft *table = convert->table;
    gw_type type = convert->spec->type;
    gwi_cell stored = gwi_draft_cell(table, convert->column, convert->row);
    if (stored.grouped && text.size > 3)
        return "is one number shown with commas, which the spreadsheet may have made of a list; format the cell as "
               "text and type it again";
    if (type == GW_TYPE_STRING && !convert->spec->separators && stored.kind != GWI_CELL_LIST &&
        gwi_is_broken_quoted_list(gwi_trim(text)))
        return "has an escape or a stray quote; write the items without quotes, with | between them";
    if (*items->separators != ',' || convert->spec->separators)
        return NULL;
    if (gwi_is_real(type) && table->sheet->source->separator == ';' && !table->settings.decimal)
        return "is ambiguous: a comma may separate items or decimals; give --decimal";
    if ((gwi_is_real(type) || gwi_is_integer(type)) && has_thousands_comma(items->rest.text))
        return "is ambiguous: the comma may separate items or thousands; put ; between items, and nothing in a number";
    return NULL;
}

static bool is_luban_null(const converter *convert, gwi_item cell)
{
    return convert->table->style == GWI_LUBAN && convert->spec->declared && convert->spec->nullable &&
           gwi_text_is(gwi_trim(cell.text), "null");
}

static bool can_be_zero(const converter *convert)
{
    const gwi_type_spec *spec = convert->spec;
    uint64_t zero = gwi_sortable(spec->type, 0);
    return spec->type != GW_TYPE_DATE && spec->type != GW_TYPE_DATETIME && zero >= convert->low &&
           zero <= convert->high && (spec->type != GW_TYPE_ENUM || gwi_label_numbered(&spec->enumeration, 0));
}

static bool is_plain_text(const gwi_type_spec *spec)
{
    return spec->type == GW_TYPE_STRING && !spec->reference;
}

static const char *empty_key_problem(const gwi_draft *table)
{
    if (table->owner || (table->settings.is_continued && !table->sheet->has_records))
        return "the key is empty";
    return table->sheet->has_records ? "the key is empty; fill it, or name another with --key, or none with --key ''"
                                     : "the key is empty; if the row goes on with the record above, give --continued, "
                                       "and if not, name another key with --key, or none with --key ''";
}

// The word 0 is also an empty list or string. `is_item`: it is an item of a plain list, and so cannot be null.
static gwi_state convert_empty(const converter *convert, bool is_item, uint64_t *word)
{
    const gwi_type_spec *spec = convert->spec;
    bool has_fallback = spec->fallback && is_item == spec->is_gathered;
    *word = has_fallback ? convert->fallback : 0;
    if (has_fallback || (spec->nullable && !is_item))
        return has_fallback ? GWI_FILLED : GWI_NULL;
    bool means_zero = gwi_means_zero(convert->table->settings.empty);
    if (!convert->column->is_key && !spec->required &&
        ((spec->is_list && !is_item) || is_plain_text(spec) || gwi_are_flags(spec) ||
         (means_zero && can_be_zero(convert))))
        return GWI_FILLED;
    if (spec->reference && !spec->zero_refers_to_nothing && !convert->column->is_key && !spec->required) {
        gwi_error(convert->build, here(convert), "the cell is empty; %s",
                  gwi_empty_reference_advice(convert->build, convert->column, is_item));
        return GWI_FAULTY;
    }
    gwi_error(convert->build, here(convert), "%s",
              convert->column->is_key ? empty_key_problem(convert->table)
              : spec->required        ? "the cell is empty, but the column is required"
              : means_zero ? "the cell is empty, and the column has no zero; fill it, or give its type a default or a ?"
              : is_item    ? "the cell is empty, but it is an item of a list; fill it, give a default, as in "
                             "int=0, or give --empty zero, null or above"
                        : "the cell is empty; fill it, end the column's type in ?, give it a default, as in int=0, or "
                          "give --empty zero or --empty null");
    return GWI_FAULTY;
}

GWI_COLD static bool refuse_kind(const converter *convert, gwi_cell_kind kind)
{
    if (kind == GWI_CELL_UNCACHED)
        return gwi_error(convert->build, here(convert), GWI_UNCACHED);
    return gwi_error(convert->build, here(convert), "the row has %s here, but the column's type wants one %s",
                     kind == GWI_CELL_LIST ? "a list" : "an object", gw_type_name(convert->spec->type));
}

// A full-width comma may separate items, or be part of a sentence.
static void check_wide_marks(converter *convert, gw_text text)
{
    static const char *const marks[] = {"\xef\xbc\x8c", "\xef\xbc\x9b", "\xef\xbd\x9c", "\xe3\x80\x81"};
    for (size_t at = 0; at + 3 < text.size && !convert->has_reported; at++) {
        for (size_t i = 0; i < GWI_COUNT(marks) && (signed char)text.data[at] < 0; i++) {
            if (memcmp(text.data + at, marks[i], 3) != 0)
                continue;
            convert->has_reported = true;
            gwi_warn(convert->build, here(convert),
                     "%s is one item; end the type in #sep=%s if that mark separates items, and in #sep=| if not",
                     gwi_quote(text).text, marks[i]);
        }
    }
}

// The quotes of "a,b" may be around the list, around one item, or part of two.
static void check_split_quotes(converter *convert, gw_text cell, gw_text item)
{
    if (convert->has_reported || item.size == 0 || *item.data != '"' || memchr(item.data + 1, '"', item.size - 1))
        return;
    convert->has_reported = true;
    gwi_warn(convert->build, here(convert),
             "%s is split inside its quotes, which stay in the items; take them off, or write the list as in "
             "[\"a,b\", \"c\"], or if that is meant, end the type in #sep= and the mark",
             gwi_quote(cell).text);
}

// As in ["fire", "ice"].
static bool convert_listed_flags(converter *convert, uint32_t first, uint64_t *word)
{
    gwi_items items = {{.kind = GWI_CELL_LIST, .node = first}, .sheet = convert->table->sheet};
    uint64_t bits = 0;
    *word = 0;
    for (gwi_item item; gwi_next_item(&items, &item); *word |= bits)
        if (item.kind >= GWI_CELL_UNCACHED ? !refuse_kind(convert, item.kind)
                                           : !convert_flags(convert, item.text, &bits))
            return false;
    return true;
}

static bool convert_list(converter *convert, gwi_item cell, uint64_t *word)
{
    gwi_draft_column *column = convert->column;
    const gwi_type_spec *spec = convert->spec;
    gwi_items items = gwi_items_of(convert->table, column, cell);
    const char *doubt = convert->row == DECLARATION || !spec->declared ? NULL : doubt_list(convert, cell.text, &items);
    if (doubt)
        return refuse(convert, cell.text, doubt, "");
    bool guesses_marks = spec->type == GW_TYPE_STRING && spec->declared && !spec->separators &&
                         cell.kind != GWI_CELL_LIST && !items.is_quoted;
    if (guesses_marks && !*items.separators)
        check_wide_marks(convert, cell.text);
    size_t first = column->items.count;
    bool good = true;
    for (gwi_item item; gwi_next_item(&items, &item);) {
        uint64_t converted = 0;
        convert->node = item.node;
        if (guesses_marks && items.rest.kind != GWI_CELL_EMPTY)
            check_split_quotes(convert, cell.text, item.text);
        if (item.kind == GWI_CELL_LIST && gwi_are_flags(spec))
            good &= convert_listed_flags(convert, items.sheet->source->nodes.items[item.node].cell.offset, &converted);
        else if (item.kind >= GWI_CELL_UNCACHED)
            good = refuse_kind(convert, item.kind);
        else if (item.kind == GWI_CELL_EMPTY || (spec->is_gathered && gwi_trim(item.text).size == 0))
            good &= convert_empty(convert, true, &converted) == GWI_FILLED;
        else
            good &= convert_item(convert, item, &converted);
        if (!GWI_PUSH(convert->build, &column->items, converted))
            return false;
    }
    convert->node = 0;
    *word = column->items.count > first ? (uint64_t)first << 32 | (column->items.count - first) : 0;
    return good;
}

GWI_INLINE gwi_state convert_cell(converter *convert, gwi_item cell, uint64_t *word)
{
    const gwi_type_spec *spec = convert->spec;
    bool keeps_blanks = spec->type == GW_TYPE_STRING && !spec->is_list && !spec->required && !convert->column->is_key;
    if (cell.kind == GWI_CELL_EMPTY ||
        (cell.kind < GWI_CELL_UNCACHED && !keeps_blanks && gwi_trim(cell.text).size == 0) ||
        is_luban_null(convert, cell))
        return convert_empty(convert, false, word);
    bool is_listed = cell.kind == GWI_CELL_LIST;
    bool good = spec->is_list && (is_listed || cell.kind < GWI_CELL_UNCACHED) ? convert_list(convert, cell, word)
                : cell.kind < GWI_CELL_UNCACHED                               ? convert_item(convert, cell, word)
                : is_listed && gwi_are_flags(spec) ? convert_listed_flags(convert, cell.node, word)
                                                   : refuse_kind(convert, cell.kind);
    return good ? GWI_FILLED : GWI_FAULTY;
}

static bool read_bound(converter *convert, gw_text text, int step, uint64_t *bound)
{
    converter unbounded = *convert;
    unbounded.low = 0;
    unbounded.high = UINT64_MAX;
    uint64_t word = 0;
    if (gwi_trim(text).size == 0)
        return true;
    if (!convert_item(&unbounded, (gwi_item){gwi_trim(text), GWI_CELL_UNTYPED}, &word))
        return false;
    uint64_t sortable = gwi_sortable(convert->spec->type, word);
    *bound = sortable + (uint64_t)step;
    return (step < 0 ? *bound < sortable : *bound >= sortable) || refuse(convert, text, "leaves the range empty", "");
}

// [1,10], [1,10) and [1,]: a round bracket leaves its end out.
static bool read_range(converter *convert)
{
    gw_text range = gwi_text(convert->spec->range);
    if (convert->spec->type == GW_TYPE_STRING)
        return refuse(convert, range, "is a range, which text cannot have", "");
    if (range.size < 3 || !gwi_is_one_of(range.data[0], "[(") || !gwi_is_one_of(range.data[range.size - 1], "])") ||
        !strchr(range.data, ','))
        return refuse(convert, range, "is not a range such as [1,10], [0,1) or [1,]", "");
    gw_text high = {range.data + 1, range.size - 2}, low = gwi_text_take_until(&high, ",");
    return read_bound(convert, low, range.data[0] == '(', &convert->low) &&
           read_bound(convert, gwi_text_after(high, 1), -(range.data[range.size - 1] == ')'), &convert->high);
}

static bool read_declaration(converter *convert)
{
    gwi_type_spec *spec = &convert->column->spec;
    spec->nullable |= convert->table->settings.empty == GWI_EMPTY_NULL && spec->declared && !spec->fallback &&
                      !spec->is_list && !is_plain_text(spec);
    spec->nullable &= !convert->column->is_key && !spec->required;
    if (spec->range && !read_range(convert))
        return false;
    if (!spec->fallback)
        return true;
    gwi_item fallback = {gwi_text(spec->fallback), GWI_CELL_UNTYPED};
    return spec->is_list && !convert->spec->is_gathered ? convert_list(convert, fallback, &convert->fallback)
                                                        : convert_item(convert, fallback, &convert->fallback);
}

static uint32_t spelling_of(const converter *convert, gwi_item cell)
{
    char shown[GW_VALUE_TEXT_BYTES];
    gw_text text = gwi_trim(text_as_shown(convert, cell, shown));
    if (text.size == 0 && convert->spec->fallback)
        text = gwi_text(convert->spec->fallback);
    return gwi_intern(convert->build, convert->column->strings, text);
}

// Row by row, as the cells lie in memory and as a person goes through the errors.
void gwi_convert_cells(gwi_build *build, const gwi_draft *table)
{
    GWI_ARRAY(converter) converters = {0};
    GWI_EACH (gwi_draft_column, column, table->columns) {
        if (gwi_is_nested(column->spec.type))
            continue;
        converter convert = {build, table, column, &column->spec, DECLARATION, .high = UINT64_MAX};
        column->is_faulty = column->is_faulty || !read_declaration(&convert);
        if (column->is_converted)
            memset(column->states, GWI_FILLED, table->row_count);
        else if (!column->is_faulty && !GWI_PUSH(build, &converters, convert))
            return;
    }
    for (uint32_t row = 0; row < table->row_count && !build->out_of_memory; row++) {
        if (row % 65536 == 0)
            gwi_progress(build, "checking", table->name, row, table->row_count);
        GWI_EACH (converter, convert, converters) {
            gwi_draft_column *column = convert->column;
            convert->row = row;
            if (column->spec.type == GW_TYPE_STRING && row + 8 < table->row_count)
                gwi_expect_string(column->strings, gwi_item_at(table, column, row + 8).text);
            gwi_state state = convert_cell(convert, gwi_item_at(table, column, row), &column->values[row]);
            if (column->spellings)
                column->spellings[row] = spelling_of(convert, gwi_item_at(table, column, row));
            column->states[row] = (uint8_t)state;
            column->has_gaps |= state != GWI_FILLED;
        }
    }
    gwi_drop(build, converters.items);
}
