// Columns with names such as drops[0].id are the parts of one, whose type is made of theirs.
#include "config/compiler/titles.h"

gwi_title *gwi_make_title(gwi_build *build, gwi_title_kind kind, uint32_t source)
{
    gwi_title *title = gwi_take(build, 1, sizeof *title);
    if (title)
        *title = (gwi_title){kind, source};
    return title;
}

gwi_title *gwi_add_title(gwi_build *build, gwi_title *whole, gwi_title *part)
{
    return whole && part && GWI_PUSH(build, &whole->parts, part) ? part : NULL;
}

gw_text gwi_field_name(gw_text name)
{
    return gwi_text_take_until(&name, ".[");
}

// Takes [3] or [], which other brackets in a name are not.
static gwi_title_kind take_brackets(const gwi_draft *table, gw_text *path, int64_t *position)
{
    gw_text rest = *path;
    if (!gwi_skip(&rest, "["))
        return GWI_TITLE_UNKNOWN;
    gw_text number = gwi_text_take_until(&rest, "]");
    if (!gwi_skip(&rest, "]") || (rest.size && !gwi_is_one_of(*rest.data, ".[")) ||
        (number.size ? !gwi_scan_plain_integer(number, position) || *position < 0 : !table->settings.is_continued))
        return GWI_TITLE_UNKNOWN;
    *path = rest;
    return number.size ? GWI_TITLE_ITEMS : GWI_TITLE_ROWS;
}

static bool starts_with_brackets(const gwi_draft *table, gw_text path)
{
    return take_brackets(table, &path, &(int64_t){0}) != GWI_TITLE_UNKNOWN;
}

// How much of the name is that of the column that it is a part of; or all of it.
static size_t size_of_whole(gwi_compiler *compiler, const gwi_draft *table, const char *name)
{
    gw_text text = gwi_text(name);
    if (table->has_field_types)
        return gwi_field_name(text).size;
    for (size_t size = 1; size < text.size; size++) {
        if (name[size] == '[' && starts_with_brackets(table, gwi_text_after(text, size)))
            return gwi_schema_gives_type(compiler, table, name) ? text.size : size;
        if (name[size] == '.' && compiler->schema &&
            gwi_schema_keeps_whole(compiler, table, gwi_keep(compiler->build, (gw_text){name, size})))
            return size;
    }
    return text.size;
}

// Items lie in the order of their numbers.
static gwi_title *part_for(gwi_build *build, gwi_title *whole, gw_text name, int64_t position, uint32_t source)
{
    GWI_EACH (gwi_title *, part, whole->parts)
        if ((*part)->position == position && gwi_text_is(name, (*part)->name))
            return *part;
    gwi_title *added = gwi_add_title(build, whole, gwi_make_title(build, GWI_TITLE_UNKNOWN, source));
    if (!added)
        return NULL;
    added->name = gwi_keep(build, name);
    added->position = position;
    gwi_title **at = &whole->parts.items[whole->parts.count - 1];
    for (; at > whole->parts.items && at[-1]->position > position; at--)
        at[0] = at[-1];
    return *at = added;
}

// This and type_of return NULL, or why the columns cannot be one.
static const char *add_cell(gwi_build *build, const gwi_draft *table, gwi_title *title, gw_text path,
                            const gwi_draft_column *column)
{
    for (int depth = 0; path.size && title; depth++) {
        int64_t position = 0;
        gwi_title_kind kind = take_brackets(table, &path, &position);
        gw_text name = {path.data + 1, 0};
        if (kind == GWI_TITLE_UNKNOWN) {
            kind = GWI_TITLE_MEMBERS;
            for (path = gwi_text_after(path, 1); path.size && *path.data != '.' && !starts_with_brackets(table, path);
                 name.size++)
                path = gwi_text_after(path, 1);
        }
        if (depth == GWI_MAX_DEPTH)
            return "they nest deeper than the limit";
        if (title->kind && title->kind != kind)
            break;
        title->kind = kind;
        title = part_for(build, title, name, position, column->source);
    }
    if (!title || title->kind || column->repeats.count)
        return "two of them name the same value, or take it for different things";
    title->kind = GWI_TITLE_CELL;
    title->column = column;
    return NULL;
}

typedef GWI_ARRAY(const gwi_title *) titles;

static const char *type_of_cells(const gwi_draft *table, titles alike, gwi_type_spec *spec)
{
    const gwi_draft_column *typed = alike.items[0]->column;
    for (size_t i = 1; i < alike.count && !table->has_field_types; i++) {
        const gwi_draft_column *column = alike.items[i]->column;
        if (column->spec.server != typed->spec.server || !gwi_types_agree(column->type_text, typed->type_text))
            return "the items have different types or groups";
        typed = typed->type_text ? typed : column;
    }
    *spec = typed->spec;
    spec->separators = spec->separators ? spec->separators : typed->separators;
    return NULL;
}

// Other numbers, such as years, would be lost in a list.
static bool counts_up(const gwi_title *title)
{
    int64_t first = title->parts.items[0]->position;
    return first <= 1 &&
           title->parts.items[title->parts.count - 1]->position == first + (int64_t)title->parts.count - 1;
}

// The type of the values that these titles make: of drops[0].id and drops[1].id, say, or of drops[0] and drops[1].
// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static const char *type_of(gwi_build *build, const gwi_draft *table, titles alike, gwi_type_spec *spec)
{
    if (alike.count == 0 || build->out_of_memory)
        return "";
    gwi_title_kind kind = alike.items[0]->kind;
    titles parts = {0};
    GWI_EACH (const gwi_title *, title, alike) {
        if ((*title)->kind != kind)
            return "the items have different shapes";
        if (kind == GWI_TITLE_ITEMS && !counts_up(*title))
            return "their numbers do not count up from 0 or 1";
        GWI_EACH (gwi_title *, part, (*title)->parts)
            (void)GWI_PUSH(build, &parts, *part);
    }
    if (kind == GWI_TITLE_CELL)
        return type_of_cells(table, alike, spec);
    *spec = (gwi_type_spec){GW_TYPE_STRUCT};
    const char *problem = kind == GWI_TITLE_MEMBERS ? NULL : type_of(build, table, parts, spec);
    if (kind != GWI_TITLE_MEMBERS && !problem)
        spec->is_gathered = spec->is_implied = gwi_make_list(build, spec);
    for (size_t first = 0; kind == GWI_TITLE_MEMBERS && first < parts.count && !problem; first++) {
        const char *name = parts.items[first] ? parts.items[first]->name : NULL;
        titles same = {0};
        for (size_t i = first; name && i < parts.count; i++)
            if (parts.items[i] && gwi_compare_names(parts.items[i]->name, name) == 0 &&
                GWI_PUSH(build, &same, parts.items[i]))
                parts.items[i] = NULL;
        gwi_type_spec member = {0};
        if (name && (problem = type_of(build, table, same, &member)) == NULL)
            gwi_add_member(build, spec, name, &member);
    }
    return problem;
}

typedef struct group {
    gwi_draft_column whole;
    const char *problem;
} group;

typedef struct grouping {
    GWI_ARRAY(group) groups;
    gwi_names numbers;
    size_t *of_columns; // each one's group plus one, or 0
} grouping;

static bool join_group(gwi_compiler *compiler, const gwi_draft *table, size_t position, grouping *all)
{
    gwi_build *build = compiler->build;
    const gwi_draft_column *column = &table->columns.items[position];
    gw_text name = gwi_text(column->name), whole = {name.data, size_of_whole(compiler, table, name.data)};
    if (whole.size == name.size)
        return true;
    size_t number = GWI_MIN(gwi_number_named(&all->numbers, whole), all->groups.count);
    if (number == all->groups.count) {
        group added = {*column, gwi_find_column(table, whole) ? "a column has that name already" : NULL};
        added.whole.declaration.column_name = added.whole.name = gwi_keep(build, whole);
        added.whole.title = gwi_make_title(build, GWI_TITLE_UNKNOWN, column->source);
        if (!GWI_PUSH(build, &all->groups, added) || !gwi_add_name(build, &all->numbers, added.whole.name, number))
            return false;
    }
    group *joined = &all->groups.items[number];
    joined->whole.is_faulty |= column->is_faulty;
    if (!joined->problem)
        joined->problem = add_cell(build, table, joined->whole.title, gwi_text_after(name, whole.size), column);
    all->of_columns[position] = number + 1;
    return !build->out_of_memory;
}

// Names that only look like the parts of a list stay as they are, unless someone has given the whole a type.
static bool settle_group(gwi_compiler *compiler, const gwi_draft *table, group *settled)
{
    gwi_draft_column *whole = &settled->whole;
    bool is_for_server = whole->spec.server && table->has_field_types; // Luban's row of groups is for the whole field
    bool is_in_schema = gwi_schema_gives_type(compiler, table, whole->name);
    const gwi_title *title = whole->title;
    if (!settled->problem)
        settled->problem = type_of(compiler->build, table, (titles){&title, 1, 1}, &whole->spec);
    if (settled->problem && (is_in_schema || table->has_field_types))
        return gwi_error(compiler->build, whole->declaration, "these columns cannot be one, since %s",
                         settled->problem);
    if (settled->problem)
        gwi_note(compiler->build, whole->declaration, "these stay columns of their own, since %s", settled->problem);
    whole->spec.server |= is_for_server;
    if (table->has_field_types && whole->type_text && !is_in_schema)
        gwi_declare(compiler, table, whole, gwi_text(whole->type_text), whole->declaration);
    return true;
}

bool gwi_group_columns(gwi_compiler *compiler, gwi_draft *table)
{
    gwi_build *build = compiler->build;
    if (table->sheet->has_records)
        return true;
    grouping all = {.of_columns = gwi_take(build, table->columns.count, sizeof(size_t))};
    for (size_t i = 0; i < table->columns.count; i++)
        if (!all.of_columns || !join_group(compiler, table, i, &all))
            return false;
    GWI_EACH (group, settled, all.groups)
        if (!settle_group(compiler, table, settled))
            return false;
    for (size_t i = 0; i < table->columns.count && all.groups.count; i++) {
        const group *joined = all.of_columns[i] ? &all.groups.items[all.of_columns[i] - 1] : NULL;
        gwi_draft_column *column = &table->columns.items[i];
        if (joined && !joined->problem && joined->whole.source == column->source)
            *column = joined->whole;
        else if (joined && !joined->problem)
            column->name = NULL;
    }
    if (all.groups.count)
        gwi_drop_columns(build, table, false);
    return !build->out_of_memory;
}
