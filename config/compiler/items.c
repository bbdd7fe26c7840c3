#include "config/compiler/items.h"

// The first of these that a cell has separates its items, so the items may hold the others.
static const char *const list_marks[] = {"|", ";", ",", "\n"};

static size_t find_list_mark(gw_text text, size_t first)
{
    while (first < GWI_COUNT(list_marks) && !memchr(text.data, *list_marks[first], text.size))
        first++;
    return first;
}

// Beside "1,5;2,5", the cell "3,5" is one item: a mark inside the items of one cell separates none in another.
static size_t count_list_marks(const gwi_draft *table, gwi_draft_column *column)
{
    if (column->list_marks)
        return column->list_marks;
    column->list_marks = GWI_COUNT(list_marks);
    for (uint32_t row = 0; row < table->row_count; row++) {
        gwi_item cell = gwi_item_at(table, column, row);
        gw_text text = gwi_trim(cell.text);
        size_t inner = find_list_mark(text, find_list_mark(text, 0) + 1);
        if (cell.kind <= GWI_CELL_TEXT && inner < column->list_marks)
            column->list_marks = inner;
    }
    return column->list_marks;
}

static bool is_bracketed(gw_text text)
{
    return text.size >= 2 && text.data[0] == '[' && text.data[text.size - 1] == ']';
}

static gw_text inside_brackets(gw_text text)
{
    return gwi_trim((gw_text){text.data + 1, text.size - 2});
}

// As people write "2,2", to keep a spreadsheet from making one number of it.
static bool is_in_quotes(gw_text text)
{
    return text.size >= 2 && *text.data == '"' &&
           memchr(text.data + 1, '"', text.size - 1) == &text.data[text.size - 1];
}

static bool starts_with_quote(gw_text text)
{
    return text.size && gwi_is_one_of(*text.data, "\"'");
}

// Takes an item in quotes, and the comma after it.
static bool take_quoted(gw_text *rest, gw_text *item)
{
    const char *end = starts_with_quote(*rest) ? memchr(rest->data + 1, *rest->data, rest->size - 1) : NULL;
    *item = *rest;
    if (!end)
        return false;
    *item = (gw_text){rest->data + 1, (size_t)(end - rest->data - 1)};
    *rest = gwi_trim(gwi_text_after(*rest, item->size + 2));
    bool is_whole = rest->size == 0 || gwi_skip(rest, ",");
    *rest = gwi_trim(*rest);
    return is_whole && !memchr(item->data, '\\', item->size);
}

bool gwi_is_broken_quoted_list(gw_text text)
{
    if (!is_bracketed(text) || !starts_with_quote(inside_brackets(text)))
        return false;
    for (gw_text rest = inside_brackets(text), item; rest.size;)
        if (!take_quoted(&rest, &item))
            return true;
    return false;
}

// [] and [fire, ice] are lists, but [Boss] and [b]old[/b] are text.
static bool is_list_of_text(gw_text inside)
{
    return inside.size == 0 || starts_with_quote(inside) ||
           (memchr(inside.data, ',', inside.size) && !memchr(inside.data, ']', inside.size));
}

gwi_items gwi_items_of(const gwi_draft *table, gwi_draft_column *column, gwi_item cell)
{
    const gwi_type_spec *spec = &column->spec;
    if (!spec->declared || !spec->is_list || cell.kind > GWI_CELL_TEXT)
        return (gwi_items){cell, .separators = "", .sheet = table->sheet};
    gw_text text = gwi_trim(cell.text);
    bool is_text = spec->type == GW_TYPE_STRING;
    bool has_brackets =
        is_bracketed(text) && (!is_text || (!spec->separators && is_list_of_text(inside_brackets(text))));
    if (has_brackets || (!is_text && is_in_quotes(text)))
        text = inside_brackets(text);
    gwi_items items = {{text, text.size ? GWI_CELL_UNTYPED : GWI_CELL_EMPTY},
                       spec->separators,
                       is_text && has_brackets && starts_with_quote(text)};
    if (items.separators && !*items.separators && is_text && text.size)
        items.rest = cell;
    if (items.separators)
        return items;
    size_t mark = find_list_mark(text, 0);
    if (mark < GWI_COUNT(list_marks) && *list_marks[mark] == ',' && gwi_is_real(spec->type) &&
        table->settings.decimal == ',')
        mark = find_list_mark(text, mark + 1);
    items.separators = mark < GWI_COUNT(list_marks) && mark < count_list_marks(table, column) ? list_marks[mark] : "";
    return items;
}

// The size of the separator that starts the text, or 0. It may be any character, so its first byte does not settle it.
GWI_INLINE size_t separator_size(gw_text text, const char *separators)
{
    for (const char *mark = separators; *mark; mark++) {
        if (*mark != *text.data || (*mark & 0xc0) == 0x80)
            continue;
        size_t size = 1;
        while (size < text.size && (mark[size] & 0xc0) == 0x80 && mark[size] == text.data[size])
            size++;
        if ((mark[size] & 0xc0) != 0x80)
            return size;
    }
    return 0;
}

static gw_text take_item(gw_text *rest, const char *separators)
{
    gw_text item = {rest->data, 0};
    size_t size = 0;
    while (item.size < rest->size && (size = separator_size(gwi_text_after(*rest, item.size), separators)) == 0)
        item.size++;
    *rest = gwi_text_after(*rest, item.size + size);
    return gwi_trim(item);
}

bool gwi_next_item(gwi_items *items, gwi_item *item)
{
    gw_text *rest = &items->rest.text;
    uint32_t node = items->rest.node;
    if (items->rest.kind == GWI_CELL_EMPTY || (items->rest.kind == GWI_CELL_LIST && !node))
        return false;
    if (items->rest.kind == GWI_CELL_LIST) {
        gwi_cell cell = items->sheet->source->nodes.items[node].cell;
        *item = (gwi_item){gwi_cell_text(items->sheet, cell), cell.kind, node};
        items->rest.node = gwi_next_node(items->sheet->source, node);
        return true;
    }
    *item = (gwi_item){items->rest.text, items->rest.kind, 0};
    bool has_more = *items->separators;
    if (items->is_quoted)
        has_more = take_quoted(rest, &item->text);
    else if (has_more)
        item->text = take_item(rest, items->separators);
    if (!has_more || rest->size == 0)
        items->rest.kind = GWI_CELL_EMPTY;
    return true;
}

bool gwi_is_error_item(gwi_item item)
{
    static const char errors[] =
        "#REF!|#N/A|#DIV/0!|#VALUE!|#NAME?|#NUM!|#NULL!|#SPILL!|#CALC!|#ERROR!|#BEZUG!|#WERT!|#NV";
    return item.kind == GWI_CELL_ERROR || (item.kind == GWI_CELL_UNTYPED && item.text.size && *item.text.data == '#' &&
                                           gwi_word_number(gwi_trim(item.text), errors) >= 0);
}

static void note_habits(gwi_habits *habits, gw_text text)
{
    gwi_number with_point, with_comma;
    gwi_moment moment;
    bool point_reads = gwi_scan_number(text, '.', &with_point), comma_reads = gwi_scan_number(text, ',', &with_comma);
    if (point_reads != comma_reads) {
        const gwi_number *number = point_reads ? &with_point : &with_comma;
        habits->decimal[number->mark == ','] |= number->mark != '\0';
        habits->groups[number->group == ','] |= number->group == ',' || number->group == '.';
        habits->groups_with_fraction |= number->mark && number->group;
    } else if (!point_reads && gwi_scan_moment(text, &moment) && moment.orders != (GWI_DAY_FIRST | GWI_MONTH_FIRST)) {
        habits->date_orders |= moment.orders;
    }
}

const gwi_habits *gwi_habits_of(const gwi_draft *table, gwi_draft_column *column)
{
    for (uint32_t row = 0; !column->habits.known && row < table->row_count; row++) {
        gwi_items items = gwi_items_of(table, column, gwi_item_at(table, column, row));
        for (gwi_item item; gwi_next_item(&items, &item);)
            if (item.kind <= GWI_CELL_TEXT)
                note_habits(&column->habits, gwi_trim(item.text));
    }
    column->habits.known = true;
    return &column->habits;
}

// Whether a point is the decimal mark, in a column whose own cells do not say.
static bool point_is_usual(const gwi_draft *table, const gwi_draft_column *column)
{
    const gwi_source *source = table->sheet->source;
    // A workbook would have made a number of it.
    if (gwi_is_integer(column->spec.type) || source->separator == ';' || source->is_workbook)
        return false;
    if (source->separator != '\t' || (column->spec.type && !column->is_inferred))
        return true;
    GWI_EACH (gwi_draft_column, other, table->columns) // spreadsheets save tabs in every language
        if (gwi_habits_of(table, other)->decimal[0])
            return true;
    return false;
}

// Whether a number's point has room for three digits after it, and so may separate thousands.
static bool may_group(gw_text text)
{
    return text.size > 4 && text.data[text.size - 2] != '.' && text.data[text.size - 3] != '.';
}

gwi_reading gwi_read_number(const gwi_draft *table, gwi_draft_column *column, gwi_item item, gwi_number *number)
{
    gw_text text = gwi_trim(item.text);
    char given = (char)(item.kind > GWI_CELL_TEXT ? '.' : table->settings.decimal);
    if (given)
        return gwi_scan_number(text, given, number) ? GWI_READ : GWI_UNREADABLE;
    if (!gwi_scan_number(text, '.', number))
        return gwi_scan_number(text, ',', number) ? GWI_READ : GWI_UNREADABLE;
    gwi_number with_comma;
    if ((!number->mark && number->group != ',') || (number->mark && !may_group(text)) ||
        !gwi_scan_number(text, ',', &with_comma))
        return GWI_READ;

    // It is like 1,234 or 1.234.
    const gwi_habits *habits = gwi_habits_of(table, column);
    bool is_comma = !number->mark, is_decimal = habits->decimal[is_comma];
    if (is_decimal == habits->groups[is_comma])
        return !is_comma && !is_decimal && !habits->decimal[1] && point_is_usual(table, column) ? GWI_READ
                                                                                                : GWI_AMBIGUOUS;
    if (is_decimal == is_comma)
        *number = with_comma;
    return GWI_READ;
}

bool gwi_read_moment(const gwi_draft *table, gwi_draft_column *column, gwi_item item, gwi_moment *moment)
{
    unsigned order = table->settings.date_order;
    if (!gwi_scan_moment(gwi_trim(item.text), moment) || (order && moment->orders && !(moment->orders & order)))
        return false;
    if (!gwi_is_ambiguous(moment))
        return true;
    order = order ? order : gwi_habits_of(table, column)->date_orders;
    if (order == GWI_MONTH_FIRST)
        moment->ms = moment->month_first_ms;
    if (order == GWI_DAY_FIRST || order == GWI_MONTH_FIRST)
        moment->orders = order;
    return true;
}
