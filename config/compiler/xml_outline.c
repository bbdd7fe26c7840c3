// Which elements of an XML document are rows, and which are nested values.
#include "config/compiler/xml.h"

enum {
    MAX_PATHS = 16384
};

node *gwi_enter_element(reader *xml, const char *name)
{
    gwi_source *source = xml->markup.source;
    uint32_t parent = xml->stack[xml->markup.depth - 1].node;
    // Elements tend to come in the order in which they first came.
    uint32_t at = xml->stack[xml->markup.depth].node + 1;
    if (at >= xml->nodes.count || xml->nodes.items[at].parent != parent || strcmp(xml->nodes.items[at].name, name) != 0)
        at = (uint32_t)gwi_number_named(&xml->nodes.items[parent].children, gwi_text(name));
    if (at == UINT32_MAX) {
        at = (uint32_t)xml->nodes.count;
        if (at == MAX_PATHS)
            gwi_error(source->build, (gwi_place){source->path, .line = gwi_markup_line(&xml->markup)},
                      "the file is over the limit of %d kinds of element", MAX_PATHS);
        node added = {gwi_keep(source->build, gwi_text(name)), parent,
                      .next_sibling = xml->nodes.items[parent].first_child, .line = gwi_markup_line(&xml->markup)};
        if (at == MAX_PATHS || !GWI_PUSH(source->build, &xml->nodes, added) ||
            !gwi_add_name(source->build, &xml->nodes.items[parent].children, added.name, at))
            return NULL;
        xml->nodes.items[parent].first_child = at;
    }
    xml->stack[xml->markup.depth] =
        (open_element){at, ++xml->serial, xml->path.count, xml->inherited.count, source->open_nodes.count};
    return &xml->nodes.items[at];
}

bool gwi_outline_element(gwi_markup *markup, const char *name, const char **attributes)
{
    reader *xml = markup->user;
    uint32_t previous = xml->stack[markup->depth].node;
    node *element = gwi_enter_element(xml, name);
    if (!element)
        return false;
    size_t parent = xml->stack[markup->depth - 1].serial, count = 0;
    open_element *open = &xml->stack[markup->depth];
    open->follows_twin = parent && element->last_parent == parent;
    if (open->follows_twin) {
        element->repeats = true;
        element->is_interleaved |= previous != open->node;
    }
    element->last_parent = parent;
    element->count++;
    xml->nodes.items[element->parent].has_id |= gwi_compare_names(name, "id") == 0;
    for (; *attributes; attributes += 2) {
        count += is_data_attribute(*attributes);
        element->has_id |= gwi_compare_names(*attributes, "id") == 0;
        element->has_name |= gwi_compare_names(*attributes, "name") == 0;
        element->has_text |= !is_data_attribute(*attributes) && strcmp(*attributes, "xsi:nil") == 0; // so it is no flag
        if (is_data_attribute(*attributes) || is_subclass(*attributes))
            open->shape += gwi_hash_bytes(0, *attributes, strlen(*attributes));
    }
    element->most_attributes = GWI_MAX(element->most_attributes, count);
    return true;
}

bool gwi_outline_text(gwi_markup *markup, const char *name, gw_text text)
{
    reader *xml = markup->user;
    open_element *open = &xml->stack[markup->depth];
    node *element = &xml->nodes.items[open->node];
    (void)name;
    bool has_text = gwi_trim(text).size > 0;
    element->has_text |= has_text;
    open->shape += open->shape && has_text;
    element->is_uneven |= open->follows_twin && element->shape != open->shape;
    element->shape = open->shape;
    open[-1].shape += gwi_mix(open->shape + open->node);
    return true;
}

// As in a file for each monster: the root has values, and no run of records stands directly in it. A merged file's
// named root keeps even those, as nothing else would say whose they are.
static bool is_whole_file_row(const reader *xml, const node *root)
{
    size_t values = root->most_attributes + root->leaf_children + root->plain_records;
    if (xml->markup.source->merged_name && (root->has_id || root->has_name))
        return true;
    for (uint32_t at = root->first_child; at; at = xml->nodes.items[at].next_sibling)
        if (xml->nodes.items[at].repeats && is_record(&xml->nodes.items[at]))
            return false;
    if (xml->markup.source->merged_name)
        return root->leaf_children;
    bool has_runs_of_parts = false; // rather than only of rows, which have ids
    for (const node *element = root; element < xml->nodes.items + xml->nodes.count; element++)
        has_runs_of_parts |= element->repeats && is_record(element) && !element->has_id;
    return (root->has_id || root->has_name) && values > 2 && root->plain_records && has_runs_of_parts;
}

// A row is the outermost element that has values of its own. One with a run of other records inside needs an id, or
// several values; those records may be the rows instead, which `is_open` says.
static bool looks_like_row(const reader *xml, const node *element, bool *is_open)
{
    size_t values = element->most_attributes + element->leaf_children;
    if (element->parent == 0 && is_whole_file_row(xml, element)) {
        *is_open = !xml->markup.source->merged_name;
        return true;
    }
    if (element->repeated_record) {
        // A lone element with a wrapped list among its values is as much a record as two of them would be.
        bool is_lone_record =
            element->parent && &xml->nodes.items[xml->nodes.items[element->repeated_record].parent] != element;
        // With no value to hand down, each of its parts would be a row of another table, with nothing to join them.
        bool has_parts =
            element->repeats && element->plain_records && !element->most_attributes && !element->has_text_children;
        return *is_open = has_parts || ((element->repeats || is_lone_record) && (element->has_id || values > 1));
    }
    if (values == 0 && element->first_child && !xml->nodes.items[element->first_child].next_sibling)
        return false; // it only wraps another
    if (element->parent == 0 && element->first_child && !element->has_id)
        return element->leaf_children && !is_record(&xml->nodes.items[element->first_child]);
    return element->repeats ? is_record(element)
                            : element->has_id || element->leaf_children || (values && !element->first_child);
}

// Records that repeat in a row give a list for each of their values, so long as those lists line up. The shape of
// merged files must not depend on what one of them happens to hold.
static bool is_nested(const reader *xml, const node *element)
{
    const node *root = &xml->nodes.items[1];
    bool is_free = root->is_row && !xml->markup.source->settings.row_element;
    return element->is_inside_row && is_record(element) &&
           (xml->markup.source->merged_name ||
            (element->repeats && (element->is_uneven || element->has_repeats_inside || is_free)));
}

static void note_reading(const reader *xml, const node *element, bool is_open)
{
    const gwi_source *source = xml->markup.source;
    gwi_place place = {source->path, .line = element->line};
    const char *inner = xml->nodes.items[element->repeated_record].name;
    if (is_open)
        gwi_note(source->build, place, "<%s> is taken for a row, with the <%s> nested in it; --row chooses",
                 element->name, inner);
    else if (element->has_id && *inner && !element->is_row && !element->is_inside_row && !source->settings.row_element)
        gwi_note(source->build, place, "<%s> is taken for a wrapper of rows; if it is a row itself, give --row %s",
                 element->name, element->name);
    if (element->is_interleaved && element->is_inside_row)
        gwi_note(source->build, place, "the <%s> make one list, which does not say what stood between them",
                 element->name);
}

static void find_rows(reader *xml)
{
    gwi_source *source = xml->markup.source;
    node *nodes = xml->nodes.items;
    for (size_t i = xml->nodes.count - 1; i > 0; i--) { // children come after their parents
        node *parent = &nodes[nodes[i].parent];
        parent->leaf_children += !is_record(&nodes[i]);
        parent->has_text_children |= !is_record(&nodes[i]) && nodes[i].has_text;
        parent->plain_records += is_record(&nodes[i]) && !nodes[i].repeats && !nodes[i].repeated_record;
        parent->has_repeats_inside |= nodes[i].repeats || nodes[i].has_repeats_inside;
        if (nodes[i].repeated_record || (nodes[i].repeats && is_record(&nodes[i])))
            parent->repeated_record = nodes[i].repeats ? (uint32_t)i : nodes[i].repeated_record;
    }
    const char *chosen = source->settings.row_element;
    for (node *element = nodes + 1; element < nodes + xml->nodes.count; element++) {
        bool is_open = false;
        element->is_inside_row = nodes[element->parent].is_row || nodes[element->parent].is_inside_row;
        if (!element->is_inside_row)
            element->is_row =
                chosen ? gwi_compare_names(element->name, chosen) == 0 : looks_like_row(xml, element, &is_open);
        element->is_many = element->repeats || nodes[element->parent].is_many;
        element->row_count = element->is_row ? element->count : nodes[element->parent].row_count;
        element->is_nested = is_nested(xml, element);
        note_reading(xml, element, is_open);
    }
}

// A slip in a row's own name would make a table of that one row, or under --row leave it out.
static bool check_row_names(const reader *xml)
{
    const node *nodes = xml->nodes.items;
    for (const node *row = nodes + 1; row < nodes + xml->nodes.count; row++) {
        if (!row->is_row || !row->repeats)
            continue;
        for (uint32_t at = nodes[row->parent].first_child; at; at = nodes[at].next_sibling)
            if (!nodes[at].repeats && is_record(&nodes[at]) && nodes[at].has_id == row->has_id &&
                !nodes[at].repeated_record && gwi_is_slip(nodes[at].name, row->name))
                return gwi_error(xml->markup.source->build,
                                 (gwi_place){xml->markup.source->path, .line = nodes[at].line},
                                 "the other rows are <%s>, not <%s>; correct it, or give it a name less alike",
                                 row->name, nodes[at].name);
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_DEPTH
const char *gwi_element_path(const reader *xml, node *element)
{
    gwi_source *source = xml->markup.source;
    if (element->path || !element->parent)
        return element->path ? element->path : "";
    const char *above = gwi_element_path(xml, &xml->nodes.items[element->parent]);
    if (above && strlen(above) + strlen(element->name) < GWI_MAX_NAME_BYTES)
        element->path = gwi_join(source->build, above, *above ? "." : "", element->name);
    else if (above)
        gwi_error(source->build, (gwi_place){source->path, .line = element->line},
                  "the path to an element is over the limit of %d bytes", GWI_MAX_NAME_BYTES);
    return element->path;
}

// Where the rows of one table stand in different elements, each says in which.
static bool note_parents(const reader *xml)
{
    node *nodes = xml->nodes.items, *end = nodes + xml->nodes.count;
    for (node *row = nodes + 1; row < end; row++) {
        const node *other = nodes + 1;
        while (row->sheet && other < end && (other == row || other->sheet != row->sheet))
            other++;
        if (row->sheet && other < end && (row->parent_path = gwi_element_path(xml, &nodes[row->parent])) == NULL)
            return false;
    }
    return true;
}

// Nothing shows whether a file of lone sections is one record or several, so the user should know which it became.
static void note_sections(const reader *xml)
{
    const gwi_source *source = xml->markup.source;
    const node *root = &xml->nodes.items[1];
    bool has_section = false;
    for (const node *row = root; row < xml->nodes.items + xml->nodes.count; row++) {
        if (row->is_row && row->parent == 1 && row->repeats)
            return;
        has_section |= row->is_row && row->parent == 1 && !row->has_id;
    }
    if (has_section && source->sheet_count > 1 && !source->settings.row_element)
        gwi_note(source->build, (gwi_place){source->path, .line = root->line},
                 "the parts of <%s> are taken for tables; to read the whole file as one row, give --row %s", root->name,
                 root->name);
}

// Rows with one name share a table. Beside real tables, a lone element without an id holds settings or a remark.
static bool make_sheets(reader *xml)
{
    gwi_source *source = xml->markup.source;
    node *nodes = xml->nodes.items, *end = nodes + xml->nodes.count;
    for (int round = 0; round < 2; round++) {
        bool has_tables = source->sheets != NULL;
        for (node *row = nodes + 1; row < end; row++) {
            if (!row->is_row || row->sheet || (round == 0 && !row->repeats && !row->has_id))
                continue;
            for (gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next)
                if (gwi_compare_names(sheet->name, row->name) == 0)
                    row->sheet = sheet;
            if (!row->sheet) {
                row->sheet = gwi_add_sheet(source, row->name);
                if (!row->sheet)
                    return false;
                row->sheet->is_aside = has_tables;
            }
            for (node *above = row; above != nodes; above = &nodes[above->parent])
                nodes[above->parent].is_above_row = true;
        }
    }
    const char *chosen = source->settings.row_element;
    if (source->sheets)
        return note_parents(xml);
    if (chosen && xml->nodes.count > 2)
        return gwi_error(source->build, (gwi_place){.file = source->path}, "there is no element <%s>", chosen);
    gwi_sheet *empty = gwi_add_sheet(source, NULL);
    return empty && (empty->has_records = true);
}

bool gwi_choose_rows(reader *xml)
{
    find_rows(xml);
    if (!check_row_names(xml) || !make_sheets(xml))
        return false;
    note_sections(xml);
    return true;
}
