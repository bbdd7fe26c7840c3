// Whether a column is nested, and how: the plainest shape that keeps every value.
#include "config/compiler/items.h"
#include "config/compiler/json_text.h"

#define KIND(kind) (1U << (kind))

enum {
    EMPTY = KIND(GWI_CELL_EMPTY),
    LISTS = KIND(GWI_CELL_LIST),
    OBJECTS = KIND(GWI_CELL_OBJECT),
    MANY_MEMBERS = 64, // past which names that few objects share are taken for data
};

typedef struct survey {
    gwi_build *build;
    const gwi_draft *table;
    gwi_draft_column *column;
    const gwi_source *source;
    unsigned cells, items; // the kinds of each
    bool has_words;        // among the items
} survey;

static unsigned kind_of(const gwi_sheet *sheet, gwi_cell cell)
{
    return !sheet->source->is_json && gwi_is_blank(sheet, cell) ? EMPTY : KIND(cell.kind);
}

static void look_at_cells(survey *seen)
{
    const gwi_sheet *sheet = seen->table->sheet;
    for (uint32_t row = 0; row < seen->table->row_count; row++) {
        gwi_cell cell = gwi_draft_cell(seen->table, seen->column, row);
        seen->cells |= kind_of(sheet, cell);
        if (cell.kind != GWI_CELL_LIST)
            continue;
        GWI_EACH_NODE (node, seen->source, cell) {
            gwi_cell item = seen->source->nodes.items[node].cell;
            gw_text text = gwi_trim(gwi_cell_text(sheet, item));
            seen->items |= kind_of(sheet, item);
            seen->has_words |= !seen->has_words && text.size && !gwi_is_digit(*text.data) && *text.data != '-' &&
                               gwi_word_number(text, "true|false") < 0;
        }
    }
}

static bool is_mixed(unsigned kinds)
{
    kinds &= ~(unsigned)EMPTY;
    return (kinds & (kinds - 1)) != 0;
}

// JSON says what each value is. At the top, a value beside lists of its kind is one item, and unlike values are text.
static bool needs_any(const survey *seen)
{
    unsigned lone = seen->cells & ~(unsigned)(LISTS | EMPTY);
    if (!seen->source->is_json)
        return false;
    if (seen->table->owner || seen->table->sheet->has_loose_values || (seen->cells & OBJECTS))
        return is_mixed(seen->cells) || is_mixed(seen->items);
    return (seen->cells & LISTS) && is_mixed(lone | seen->items);
}

typedef struct member_survey {
    gwi_names numbers;
    uint32_t last_object[GWI_MAX_COLUMNS]; // which had each member last, from 1
    uint32_t objects;
    uint64_t values;
} member_survey;

// False if it cannot be a struct's: its name is there twice, is a symbol in both letter cases, could not be written in
// a type, or is one too many.
static bool note_member(const survey *seen, member_survey *members, gw_text name)
{
    gwi_type_spec *spec = &seen->column->spec;
    size_t number = GWI_MIN(gwi_number_named(&members->numbers, name), spec->members.count);
    if (number == spec->members.count) {
        const char *kept = gwi_keep(seen->build, name);
        if (number + 1 == GWI_MAX_COLUMNS || strchr(kept, '"') ||
            !gwi_add_name(seen->build, &members->numbers, kept, number) ||
            !gwi_add_member(seen->build, spec, kept, &(gwi_type_spec){0}))
            return false;
    }
    bool is_new = members->last_object[number] != members->objects;
    members->last_object[number] = members->objects;
    members->values++;
    return is_new &&
           (name.size > 1 || !seen->source->is_json || !gwi_differing_symbol(spec->members.items[number].name, name));
}

// In XML, an element with only text stands for one whose value that is.
static bool note_object(const survey *seen, member_survey *members, gwi_cell object)
{
    members->objects++;
    if (!gwi_has_parts(object))
        return gwi_is_blank(seen->table->sheet, object) || note_member(seen, members, gwi_text("value"));
    GWI_EACH_NODE (node, seen->source, object)
        if (!note_member(seen, members, gwi_node_name(seen->source, seen->source->nodes.items[node])))
            return false;
    return true;
}

static bool find_members(const survey *seen)
{
    member_survey members = {0};
    bool fits = true;
    for (uint32_t row = 0; row < seen->table->row_count && fits; row++) {
        gwi_cell cell = gwi_draft_cell(seen->table, seen->column, row);
        if (cell.kind != GWI_CELL_LIST)
            fits = note_object(seen, &members, cell);
        else
            GWI_EACH_NODE (node, seen->source, cell)
                fits = fits && note_object(seen, &members, seen->source->nodes.items[node].cell);
    }
    GWI_EACH (gwi_member, member,
              seen->column->spec.members) // an attribute needs its @ only beside an element of its name
        member->name += gwi_is_xml(seen->table->sheet) && *member->name == '@' &&
                        gwi_number_named(&members.numbers, gwi_text(member->name + 1)) == SIZE_MAX;
    gwi_drop(seen->build, members.numbers.slots);
    size_t count = members.numbers.count;
    return fits && count && (count <= MANY_MEMBERS || (uint64_t)count * members.objects <= 16 * members.values);
}

// Whether a list's empty items are null, rather than "", 0, a default or an error.
static bool has_null_items(const survey *seen)
{
    const gwi_type_spec *spec = &seen->column->spec;
    gwi_empty empty = seen->table->settings.empty;
    if (spec->fallback || gwi_means_zero(empty))
        return false;
    if (spec->declared)
        return spec->is_gathered && empty == GWI_EMPTY_NULL && (spec->type != GW_TYPE_STRING || spec->reference);
    return (seen->items & EMPTY) &&
           (seen->source->is_json || (!seen->has_words && seen->items != EMPTY && !empty) || empty == GWI_EMPTY_NULL);
}

static void wrap_items(const survey *seen)
{
    gwi_type_spec *spec = &seen->column->spec, item = *spec;
    item.is_list = item.is_gathered = false;
    item.nullable = item.declared;
    gwi_wrap_items(seen->build, spec, item);
}

// An enum whose labels are bits has one reading of fire|ice.
static void look_for_flags(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    gwi_enum *enumeration = &column->spec.enumeration;
    if (column->spec.is_list || enumeration->name || !gwi_are_bits(enumeration) || gwi_label_numbered(enumeration, 0))
        return;
    for (uint32_t row = 0; row < table->row_count; row++) {
        gw_text text = gwi_item_at(table, column, row).text;
        if (memchr(text.data, '|', text.size)) {
            gwi_warn(build, gwi_cell_place_of(table, column, row),
                     "%s joins labels, so the column is read as flags; write flags in place of enum to say so",
                     gwi_quote(text).text);
            column->spec.type = GW_TYPE_INT32;
            return;
        }
    }
}

static void choose_shape(const survey *seen)
{
    gwi_type_spec *spec = &seen->column->spec;
    unsigned objects = (seen->cells | seen->items) & OBJECTS;
    bool has_gaps = (seen->items & EMPTY) && seen->source->is_json;
    if (needs_any(seen))
        spec->type = GW_TYPE_ANY;
    else if ((seen->items & LISTS) || (objects ? has_gaps : has_null_items(seen)))
        wrap_items(seen);
    else if (objects)
        spec->type = find_members(seen) ? GW_TYPE_STRUCT : GW_TYPE_ANY;
    if (spec->type == GW_TYPE_STRUCT)
        spec->is_list |= (seen->cells & LISTS) != 0;
}

// A struct would take an element's repeats for its members. One that repeats only elsewhere is a single value here.
static void refuse_repeats(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    const gwi_type_spec *spec = &column->spec;
    if (spec->is_list || spec->type == GW_TYPE_MAP || spec->type == GW_TYPE_ANY || gwi_are_flags(spec))
        return;
    for (uint32_t row = 0; row < table->row_count; row++) {
        gwi_cell cell = gwi_draft_cell(table, column, row);
        if (!cell.repeats)
            continue;
        const gwi_node *first = &table->sheet->source->nodes.items[cell.offset];
        if (first->is_last)
            table->sheet->cells.items[table->rows[row].first_cell + column->source] = first->cell;
        else
            column->is_faulty =
                !gwi_error(build, gwi_part_place_of(table, column, row, first[1].spot),
                           "%s repeats, so its type needs [] to make it a list", GWI_QUOTE(column->name));
    }
}

void gwi_infer_shape(gwi_build *build, const gwi_draft *table, gwi_draft_column *column)
{
    gwi_type_spec *spec = &column->spec;
    survey seen = {build, table, column, table->sheet->source};
    if (spec->type == GW_TYPE_ENUM)
        look_for_flags(build, table, column);
    if (spec->declared && gwi_is_xml(table->sheet))
        refuse_repeats(build, table, column);
    if (spec->declared && !gwi_is_nested(spec->type) && has_null_items(&seen))
        wrap_items(&seen);
    if (spec->declared || (seen.source->nodes.count == 0 && !spec->type && !table->sheet->has_loose_values))
        return;
    look_at_cells(&seen);
    if (!spec->type)
        choose_shape(&seen);
    if (gwi_is_nested(spec->type))
        spec->nullable = (seen.cells & EMPTY) && spec->type != GW_TYPE_ANY && !spec->required;
}
