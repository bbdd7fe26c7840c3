// One table from several files or sheets. Their rows move to one sheet, which remembers where each came from.
#include "config/compiler/draft.h"
#include "config/compiler/json_text.h"

void gwi_add_merger(gwi_compiler *compiler, gw_text table, const char *pattern)
{
    (void)GWI_PUSH(compiler->build, &compiler->mergers, (gwi_merger){gwi_keep(compiler->build, table), pattern, false});
}

static char plain(char c)
{
    return (char)(c == '\\' ? '/' : gwi_lower(c));
}

// Whether the pattern fits the whole name, or a folder that starts it.
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name && (*pattern || plain(*name) != '/')) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (plain(*pattern) == plain(*name)) {
            pattern++, name++;
            if (!*pattern && plain(name[-1]) == '/')
                return true;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

// A pattern may start at any folder of a path, so it means the same wherever the command runs.
const char *gwi_merged_name(gwi_compiler *compiler, const char *name)
{
    GWI_EACH (gwi_merger, merger, compiler->mergers) {
        for (const char *start = name; *start; start++) {
            if ((start == name || plain(start[-1]) == '/') && matches(merger->pattern, start)) {
                merger->is_used = true;
                return merger->table;
            }
        }
    }
    return NULL;
}

typedef struct combiner {
    gwi_build *build;
    gwi_draft whole;
    const gwi_source *last_source; // whose text and nodes start at these in the whole's
    uint32_t text_start, node_start;
    uint32_t width;
} combiner;

// Cells are read in the light of their table, so its parts must agree in what decides that.
static bool check_alike(gwi_build *build, const gwi_draft *first, const gwi_draft *part)
{
    const gwi_source *a = first->sheet->source, *b = part->sheet->source;
    const gwi_settings *ours = &first->settings, *theirs = &part->settings;
    const char *difference =
        first->sheet->has_records != part->sheet->has_records || a->is_json != b->is_json ? "the kind of file"
        : first->style != part->style || first->has_field_types != part->has_field_types  ? "the layout of the header"
        : (a->separator == ';') != (b->separator == ';') && !ours->decimal
            ? "the separator, and so perhaps in the decimal mark; give --decimal"
        : ours->decimal != theirs->decimal || ours->date_order != theirs->date_order || ours->empty != theirs->empty
            ? "the settings for decimals, dates or empty cells"
            : NULL;
    return !difference ||
           gwi_error(build, gwi_place_of(part->sheet, NULL, 0), "this and %s are parts of table %s, but differ in %s",
                     a->path, first->name, difference);
}

// Notes in `positions` where each of the part's cells goes.
static bool match_column(combiner *join, const gwi_draft_column *column, uint32_t *positions)
{
    gwi_draft_column *known = gwi_find_column(&join->whole, gwi_text(column->name));
    if (!known) {
        if (!gwi_add_column(join->build, &join->whole, gwi_text(column->name), join->width++, column->declaration))
            return false;
        known = &join->whole.columns.items[join->whole.columns.count - 1];
    }
    size_t symbol = gwi_differing_symbol(known->name, gwi_text(column->name));
    if (symbol > 2 && join->whole.sheet->source->is_json)
        return gwi_error(join->build, column->declaration,
                         "%s has %s, and names match in any letter case; to keep both, give %s the type any",
                         known->declaration.file, GWI_QUOTE(known->name),
                         gwi_quote((gw_text){known->name, symbol - 2}).text);
    if (!gwi_types_agree(known->type_text, column->type_text))
        return gwi_error(join->build, column->declaration, "the type is %s here, but %s in %s",
                         GWI_QUOTE(column->type_text), GWI_QUOTE(known->type_text), known->declaration.file);
    bool is_for_server = known->spec.server || column->spec.server;
    if (!known->type_text) {
        gwi_draft_column typed = *column;
        typed.source = known->source;
        memcpy(&typed.repeats, &known->repeats, sizeof typed.repeats);
        *known = typed;
    }
    known->spec.server = is_for_server;
    positions[column->source] = known->source;
    for (size_t i = 0; i < column->repeats.count; i++) {
        if (i == known->repeats.count && !GWI_PUSH(join->build, &known->repeats, join->width++))
            return false;
        positions[column->repeats.items[i]] = known->repeats.items[i];
    }
    return join->width <= GWI_MAX_COLUMNS ||
           gwi_error(join->build, column->declaration, "the table is over the limit of %d columns", GWI_MAX_COLUMNS);
}

static gwi_cell moved(const combiner *join, gwi_cell cell)
{
    cell.offset += !gwi_has_parts(cell) ? join->text_start : cell.offset ? join->node_start : 0;
    return cell;
}

static bool take_source(combiner *join, const gwi_source *part)
{
    gwi_source *whole = join->whole.sheet->source;
    if (part == join->last_source)
        return true;
    if (whole->text.count + part->text.count > GWI_MAX_FILE_BYTES ||
        whole->nodes.count + part->nodes.count > GWI_MAX_CELLS)
        return gwi_error(join->build, (gwi_place){.file = part->path},
                         "table %s is over the limit of 2 GiB of text, or of %d nested values", join->whole.name,
                         GWI_MAX_CELLS);
    join->last_source = part;
    join->text_start = (uint32_t)whole->text.count;
    join->node_start = (uint32_t)whole->nodes.count;
    whole->is_workbook |= part->is_workbook;
    whole->cell_count += part->nodes.count;
    if (!gwi_append(join->build, &whole->text, part->text.items, part->text.count) ||
        !GWI_ROOM(join->build, &whole->nodes, part->nodes.count))
        return false;
    GWI_EACH (const gwi_node, node, part->nodes) {
        gwi_node *copy = &whole->nodes.items[whole->nodes.count++];
        *copy = *node;
        copy->cell = moved(join, node->cell);
        copy->name = (node->name + join->text_start) & INT32_MAX;
    }
    return true;
}

static bool take_part(combiner *join, const gwi_draft *part, uint16_t number, gwi_sheet_part *origin)
{
    uint32_t positions[GWI_MAX_COLUMNS], width = 0;
    memset(positions, 0xff, sizeof positions);
    GWI_EACH (const gwi_draft_column, column, part->columns) {
        if (!match_column(join, column, positions))
            return false;
        width = GWI_MAX(
            width, 1 + (column->repeats.count ? column->repeats.items[column->repeats.count - 1] : column->source));
    }
    uint32_t *columns = gwi_take(join->build, join->width, sizeof *columns);
    if (!columns || !take_source(join, part->sheet->source))
        return false;
    *origin = (gwi_sheet_part){part->sheet, columns, join->width};
    for (uint32_t i = 0; i < width; i++)
        if (positions[i] != UINT32_MAX)
            columns[positions[i]] = i + 1;
    gwi_sheet *sheet = join->whole.sheet;
    for (uint32_t position = 0; position < part->row_count; position++) {
        const gwi_sheet_row *row = &part->rows[position];
        gwi_sheet_row copy = {(uint32_t)sheet->cells.count, 0, number, row->line, row->number};
        for (uint32_t i = 0; i < join->width; i++)
            if (columns[i] &&
                !gwi_put_cell(sheet, &copy, i, moved(join, gwi_cell_at(part->sheet, row, columns[i] - 1))))
                return false;
        if (!GWI_PUSH(join->build, &sheet->rows, copy))
            return false;
    }
    gwi_drop(join->build, part->sheet->cells.items);
    return true;
}

// A slip in a name would make two columns, each empty in the other's rows. XML and JSON have a check of their own.
static void warn_of_missing_columns(gwi_build *build, const gwi_draft *whole, const gwi_draft *part)
{
    GWI_EACH (const gwi_draft_column, column, whole->columns)
        if (!part->sheet->has_records && !gwi_find_column(part, gwi_text(column->name)))
            gwi_warn(build, gwi_place_of(part->sheet, NULL, 0),
                     "this part of table %s lacks the column %s, which %s has", whole->name, GWI_QUOTE(column->name),
                     column->declaration.file);
}

// Each JSON file settles for itself which objects stay whole, so two may put one member in different columns.
// JSON repeats no column, so a column's number is also its place in the sheet.
static bool check_split_members(gwi_build *build, const gwi_draft *whole)
{
    bool is_checked[GWI_MAX_COLUMNS] = {0};
    GWI_EACH (const gwi_draft_column, part, whole->columns) {
        gw_text path = gwi_next_split_member(whole->sheet, &whole->column_numbers, part->name, is_checked);
        const gwi_draft_column *member = path.data ? gwi_find_column(whole, path) : NULL;
        if (member)
            return gwi_error(build, part->declaration, "%s is one nested value in %s; give it the type any",
                             GWI_QUOTE(member->name), member->declaration.file);
    }
    return true;
}

static gwi_draft combine(gwi_build *build, const gwi_draft *parts, size_t count)
{
    gwi_draft faulty = *parts;
    faulty.is_faulty = true;
    if (count > UINT16_MAX) {
        gwi_error(build, (gwi_place){0}, "table %s is over the limit of %d parts", parts->name, UINT16_MAX);
        return faulty;
    }
    gwi_source *source = gwi_take(build, 1, sizeof *source);
    gwi_sheet_part *origins = gwi_take(build, count, sizeof *origins);
    if (!source || !origins)
        return faulty;
    const gwi_source *first = parts->sheet->source;
    *source = (gwi_source){build,
                           first->path,
                           first->stem,
                           first->settings,
                           .merged_name = first->merged_name,
                           .is_json = first->is_json,
                           .separator = first->separator};
    combiner join = {build,
                     {parts->name, gwi_add_sheet(source, NULL), parts->settings, parts->style, parts->has_field_types}};
    if (!join.whole.sheet)
        return faulty;
    join.whole.sheet->has_records = parts->sheet->has_records;
    join.whole.sheet->is_aside = parts->sheet->is_aside;
    join.whole.sheet->is_keyless = gwi_is_outer(parts->sheet);
    join.whole.sheet->parts = origins;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].is_faulty || !check_alike(build, parts, &parts[i]) ||
            !take_part(&join, &parts[i], (uint16_t)i, &origins[i]))
            return faulty;
        join.whole.settings.is_continued |= parts[i].settings.is_continued;
        if (parts[i].settings.header && strcmp(parts[i].settings.header, parts->settings.header) != 0)
            join.whole.settings.header = NULL; // so that a schema does not state it for all
    }
    if (first->is_json && !check_split_members(build, &join.whole))
        return faulty;
    for (size_t i = 0; i < count; i++)
        warn_of_missing_columns(build, &join.whole, &parts[i]);
    join.whole.rows = join.whole.sheet->rows.items;
    join.whole.row_count = (uint32_t)join.whole.sheet->rows.count;
    return join.whole;
}

void gwi_combine_tables(gwi_compiler *compiler)
{
    GWI_EACH (const gwi_merger, merger, compiler->mergers)
        if (!merger->is_used && !compiler->unread.count)
            gwi_error(compiler->build, (gwi_place){0}, "no file or table matches %s, to merge into table %s",
                      GWI_QUOTE(merger->pattern), merger->table);
    gwi_draft *tables = compiler->tables.items;
    size_t kept = 0;
    for (size_t first = 0, end = 1; first < compiler->tables.count; first = end++) {
        while (end < compiler->tables.count && tables[first].is_part && tables[end].is_part &&
               gwi_compare_names(tables[first].name, tables[end].name) == 0)
            end++;
        gwi_draft whole = end - first > 1 ? combine(compiler->build, tables + first, end - first) : tables[first];
        tables[kept++] = whole;
    }
    compiler->tables.count = kept;
}
