// Reads the rows of an XML document, and the values around them.
#include "config/compiler/xml.h"

#include <stdio.h>
#include <stdlib.h>

static ptrdiff_t read_document(gwi_markup *markup, void *buffer, size_t size)
{
    reader *xml = markup->user;
    size = GWI_MIN(size, xml->unread.size);
    memcpy(buffer, xml->unread.data, size);
    xml->unread = gwi_text_after(xml->unread, size);
    gwi_progress(markup->source->build, xml->is_outlined ? "reading" : "outlining", markup->source->path,
                 xml->document.size - xml->unread.size, xml->document.size);
    return (ptrdiff_t)size;
}

// A flag such as <stackable/> never holds anything, and only some rows or nested values have it.
static gw_text text_of(const reader *xml, const node *element, gw_text text)
{
    size_t holders = xml->nested_depth ? xml->nodes.items[element->parent].count : element->row_count;
    bool is_flag = !element->has_text && !element->repeats && element->count < holders;
    if (!xml->markup.source->merged_name)
        return is_flag ? gwi_text("true") : text;
    // Other files may have elements in it, so tags on lines of their own hold nothing.
    return gwi_trim(text).size || xml->stack[xml->markup.depth].line == gwi_markup_line(&xml->markup) ? text
                                                                                                      : gwi_text("");
}

static bool extend_path(reader *xml, const char *name)
{
    gwi_build *build = xml->markup.source->build;
    return (xml->path.count == 0 || GWI_PUSH(build, &xml->path, '.')) &&
           gwi_append(build, &xml->path, name, strlen(name));
}

// Only all of the merged files could tell an empty element from a flag, so it stays apart from one that is absent.
static gwi_cell_kind kind_of(const reader *xml, gw_text value)
{
    return value.size || xml->markup.source->merged_name ? GWI_CELL_UNTYPED : GWI_CELL_EMPTY;
}

// Values of one name make a list, which is only meant where an element repeats.
static void warn_of_namesakes(reader *xml)
{
    node *element = &xml->nodes.items[xml->stack[xml->markup.depth].node];
    for (const node *above = element; !above->is_row; above = &xml->nodes.items[above->parent])
        if (above->repeats)
            return;
    if (!element->has_namesake)
        gwi_warn(xml->markup.source->build, xml->record.place,
                 "two different values are named %s, and so make one list; rename one of them",
                 gwi_quote((gw_text){xml->path.items, xml->path.count}).text);
    element->has_namesake = true;
}

// Adds the value that the path names, to the row or else to what the rows of this group inherit.
static bool add_value(reader *xml, gw_text value)
{
    gwi_build *build = xml->markup.source->build;
    gw_text name = {xml->path.items, xml->path.count};
    if (xml->record.sheet) {
        if (!gwi_record_add(&xml->record, name, kind_of(xml, value), value))
            return false;
        if (xml->last_rows[xml->record.last_column] == xml->row_serial)
            warn_of_namesakes(xml);
        xml->last_rows[xml->record.last_column] = xml->row_serial;
        return true;
    }
    return gwi_append(build, &xml->inherited, name.data, name.size) && GWI_PUSH(build, &xml->inherited, '\0') &&
           gwi_append(build, &xml->inherited, value.data, value.size) && GWI_PUSH(build, &xml->inherited, '\0');
}

static bool add_named_value(reader *xml, const char *group, const char *name, gw_text value)
{
    size_t size = xml->path.count;
    bool added = (!group || extend_path(xml, group)) && extend_path(xml, name) && add_value(xml, value);
    xml->path.count = size;
    return added;
}

static bool is_group(const node *element)
{
    return element->is_above_row && element->is_many;
}

static bool leave_out(reader *xml, node *element, const char *what)
{
    if (!element->is_reported)
        gwi_warn(xml->markup.source->build,
                 (gwi_place){xml->markup.source->path, .line = gwi_markup_line(&xml->markup)}, "<%s> has %s",
                 element->name, what);
    element->is_reported = true;
    return true;
}

static bool leave_out_values(reader *xml, node *element, const char *what)
{
    gwi_build *build = xml->markup.source->build;
    return element->is_reported ||
           leave_out(xml, element,
                     gwi_join(build, what, "; --row chooses the rows, and all is kept in one row with --row ",
                              xml->nodes.items[1].name));
}

// Values around the rows make a table of one row, named after the root. `attribute` is NULL for the element's text.
static bool add_outer_value(reader *xml, node *element, const char *attribute, gw_text value)
{
    gwi_source *source = xml->markup.source;
    if (gwi_trim(value).size == 0)
        return true;
    if (is_record(element) ? element->is_many : xml->nodes.items[element->parent].is_many)
        return leave_out_values(xml, element, "values that are in no row and so are left out");
    if (!xml->outer.sheet) {
        gwi_sheet *sheet = gwi_add_sheet(source, gwi_free_sheet_name(source, xml->nodes.items[1].name));
        if (!sheet)
            return false;
        sheet->is_aside = sheet->is_keyless = true;
        gwi_record_begin(&xml->outer, sheet, gwi_markup_line(&xml->markup));
    }
    const char *name = gwi_element_path(xml, element);
    if (!name)
        return false;
    if (attribute || !*name)
        name = gwi_join(source->build, name, *name ? "." : "", attribute ? attribute : "value");
    return gwi_record_add(&xml->outer, gwi_text(name), GWI_CELL_UNTYPED, value);
}

static bool refuse(const gwi_markup *markup, const char *name, const char *problem)
{
    return gwi_error(markup->source->build, (gwi_place){markup->source->path, .line = gwi_markup_line(markup)},
                     "<%s> %s", name, problem);
}

// Games' own loaders pass over text between elements, so people write remarks there: <item id="7"/> -- a sword
static bool pass_over_remarks(reader *xml, node *element, gw_text text)
{
    for (text = gwi_trim(text); text.size; text = gwi_trim(text)) {
        if (!gwi_skip(&text, "--") && !gwi_skip(&text, "//"))
            return refuse(&xml->markup, element->name,
                          "mixes text with elements; to keep markup as text, put it in CDATA");
        gwi_text_take_until(&text, "\n");
    }
    return leave_out(xml, element, "remarks among its elements, which are left out; put them in <!-- -->");
}

// ---- Nested values ----

// Until its object closes, a member's `spot.number` is the outline's node, by which those that repeat come together.
static bool push_member(reader *xml, const char *name, uint32_t outlined, gwi_cell cell)
{
    gwi_source *source = xml->markup.source;
    gwi_node member = {cell, {gwi_markup_line(&xml->markup), outlined}};
    return gwi_name_node(source, (gwi_place){source->path, .line = member.spot.line}, gwi_text(name), &member) &&
           GWI_PUSH(source->build, &source->open_nodes, member);
}

static bool push_text(reader *xml, const char *name, uint32_t outlined, gw_text text)
{
    gwi_source *source = xml->markup.source;
    gwi_cell cell;
    return gwi_store_text(source, (gwi_place){source->path, .line = gwi_markup_line(&xml->markup)}, kind_of(xml, text),
                          text, &cell) &&
           push_member(xml, name, outlined, cell);
}

static int compare_members(const void *left, const void *right)
{
    const gwi_node *a = left, *b = right;
    if (a->spot.number != b->spot.number)
        return a->spot.number < b->spot.number ? -1 : 1;
    return (int)(a->name > b->name) - (int)(a->name < b->name); // the names were stored in order
}

static bool close_object(reader *xml, size_t start, gwi_cell *cell)
{
    gwi_source *source = xml->markup.source;
    size_t end = source->open_nodes.count, kept = start;
    if (end > start)
        qsort(source->open_nodes.items + start, end - start, sizeof(gwi_node), compare_members);
    for (size_t at = start; at < end;) {
        gwi_node member = source->open_nodes.items[at];
        bool is_list = xml->nodes.items[member.spot.number].repeats;
        do {
            gwi_node item = source->open_nodes.items[at++];
            item.spot.number = 0;
            if (is_list && !GWI_PUSH(source->build, &source->open_nodes, item))
                return false;
        } while (is_list && at < end && source->open_nodes.items[at].spot.number == member.spot.number);
        if (is_list && !gwi_close_repeats(source, end, &member.cell))
            return false;
        member.spot.number = 0;
        source->open_nodes.items[kept++] = member;
    }
    source->open_nodes.count = kept;
    return gwi_close_nodes(source, start, GWI_CELL_OBJECT, cell);
}

static bool close_nested(reader *xml, open_element open, gw_text text)
{
    const node *element = &xml->nodes.items[open.node];
    if (!is_record(element))
        return push_text(xml, element->name, open.node, text_of(xml, element, text));
    gwi_cell cell;
    if ((gwi_trim(text).size && !push_text(xml, "value", 0, text)) || !close_object(xml, open.first_part, &cell))
        return false;
    if (xml->markup.depth > xml->nested_depth)
        return push_member(xml, element->name, open.node, cell);
    xml->nested_depth = 0;
    return gwi_record_add_cell(&xml->record, (gw_text){xml->path.items, xml->path.count}, cell);
}

// ---- Rows ----

static bool is_name_of_nested_child(const reader *xml, const node *element, const char *name)
{
    size_t child = element->first_child ? gwi_number_named(&element->children, gwi_text(name)) : SIZE_MAX;
    return child != SIZE_MAX && xml->nodes.items[child].is_nested;
}

// Rows inherit the values of their group. If it has none, only its position shows which of them belong together.
static bool is_numbered(const node *group)
{
    return group->is_above_row && group->repeats && !group->most_attributes && !group->leaf_children &&
           group->has_repeats_inside;
}

static bool number_group(reader *xml, node *group)
{
    char buffer[GW_VALUE_TEXT_BYTES];
    gw_value position = gw_key_int(group->position++);
    return add_named_value(xml, group->name, "position", gwi_text(gw_value_format(&position, buffer)));
}

// Whether nothing else says which of the merged files this row is. Names may repeat, so the user can ask for this too.
static bool goes_by_its_file(const node *root)
{
    bool has_name = root->has_name || gwi_number_named(&root->children, gwi_text("name")) != SIZE_MAX;
    return !root->has_id && (!has_name || gwi_is_named_as_key(root->sheet, "id"));
}

static bool open_in_table(gwi_markup *markup, const char *name, const char **attributes)
{
    reader *xml = markup->user;
    node *element = gwi_enter_element(xml, name);
    if (!element || (xml->record.sheet && !extend_path(xml, name)))
        return false;
    if (markup->source->merged_name)
        xml->stack[markup->depth].line = gwi_markup_line(markup);
    if (markup->text_before.size && !xml->record.sheet)
        leave_out(xml, &xml->nodes.items[element->parent], "text among its elements, which is left out");
    else if (markup->text_before.size &&
             !pass_over_remarks(xml, &xml->nodes.items[element->parent], markup->text_before))
        return false;
    if (element->sheet) {
        gwi_record_begin(&xml->record, element->sheet, gwi_markup_line(markup));
        xml->row_serial = xml->serial;
    }
    if (element->sheet && markup->depth == 1 && markup->source->merged_name && goes_by_its_file(element) &&
        !add_named_value(xml, NULL, "id", gwi_text(markup->source->stem)))
        return false;
    if (element->is_inside_row && is_record(element) && !xml->nested_depth &&
        (element->is_nested || gwi_is_kept_whole(xml->record.sheet, (gw_text){xml->path.items, xml->path.count})))
        xml->nested_depth = markup->depth;
    if (is_numbered(element) && !number_group(xml, element))
        return false;
    for (; *attributes; attributes += 2) {
        bool is_tag = xml->record.sheet && is_record(element) && is_subclass(*attributes);
        if (!is_tag && !is_data_attribute(*attributes))
            continue;
        char marked[GWI_MAX_NAME_BYTES + 3];
        const char *attribute = is_tag ? *attributes : gwi_local_name(*attributes);
        if (xml->nested_depth || is_name_of_nested_child(xml, element, attribute)) {
            snprintf(marked, sizeof marked, "@%s", attribute);
            attribute = marked;
        }
        gw_text value = gwi_text(attributes[1]);
        if (!(xml->nested_depth ? push_text(xml, attribute, 0, value)
              : xml->record.sheet || is_group(element)
                  ? add_named_value(xml, xml->record.sheet ? NULL : name, attribute, value)
                  : add_outer_value(xml, element, attribute, value)))
            return false;
    }
    return true;
}

static bool end_row(reader *xml, const node *row, gw_text text)
{
    if (gwi_trim(text).size && !add_named_value(xml, NULL, "value", text))
        return false;
    if (row->parent_path && !add_named_value(xml, row->name, "parent", gwi_text(row->parent_path)))
        return false;
    for (size_t at = 0; at < xml->inherited.count;) {
        gw_text name = gwi_text(xml->inherited.items + at), value = gwi_text(name.data + name.size + 1);
        if (!gwi_record_add(&xml->record, name, kind_of(xml, value), value))
            return false;
        at += name.size + value.size + 2;
    }
    bool ended = gwi_record_end(&xml->record);
    xml->record.sheet = NULL;
    return ended;
}

static bool close_in_table(gwi_markup *markup, const char *name, gw_text text)
{
    reader *xml = markup->user;
    open_element open = xml->stack[markup->depth];
    node *element = &xml->nodes.items[open.node], *parent = &xml->nodes.items[element->parent];
    bool has_children = open.serial != xml->serial, has_text = gwi_trim(text).size > 0, done = true;
    if (has_children && has_text && xml->record.sheet) {
        if (!pass_over_remarks(xml, element, text))
            return false;
        text.size = has_text = false;
    }
    if (xml->inherited.count > open.inherited_size && xml->row_serial < open.serial && !is_numbered(element))
        leave_out_values(xml, element, "no rows here, so its values are left out");
    xml->inherited.count = open.inherited_size;
    if (xml->nested_depth)
        done = close_nested(xml, open, text);
    else if (element->sheet)
        done = end_row(xml, element, text);
    else if (xml->record.sheet && (has_text || !is_record(element)))
        done = add_value(xml, text_of(xml, element, text));
    else if (!xml->record.sheet && is_group(parent) && !is_record(element))
        done =
            xml->row_serial > xml->stack[markup->depth - 1].serial
                ? refuse(
                      markup, name,
                      gwi_join(markup->source->build,
                               "comes after rows of its group, which would lack it; move it before them, or give --row",
                               " ", parent->name))
                : add_named_value(xml, parent->name, name, text);
    else if (!xml->record.sheet)
        done = add_outer_value(xml, element, NULL, text);
    xml->path.count = open.path_size;
    return done;
}

static const char *declared_encoding(gwi_build *build, gw_text text)
{
    if (!gwi_starts_with(text, "<?xml "))
        return NULL;
    for (text = gwi_text_take_until(&text, ">"); text.size; text = gwi_text_after(text, 1)) {
        if (!gwi_skip(&text, "encoding"))
            continue;
        gwi_text_take_until(&text, "\"'");
        text = gwi_text_after(text, text.size > 0);
        // If the declaration can be read as ASCII, it is wrong to say UTF-16, as .NET's StringWriter does.
        return gwi_starts_with(text, "utf-16") ? NULL : gwi_keep(build, gwi_text_take_until(&text, "\"'"));
    }
    return NULL;
}

static bool run_pass(reader *xml, gwi_markup pass)
{
    xml->markup = pass;
    xml->markup.read = read_document;
    xml->markup.user = xml;
    xml->unread = xml->document;
    return gwi_parse_markup(&xml->markup, "UTF-8");
}

bool gwi_read_xml(gwi_source *source, gwi_chars *bytes)
{
    const char *encoding = declared_encoding(source->build, (gw_text){bytes->items, bytes->count});
    reader xml = {.serial = 0};
    if (encoding && source->settings.encoding && gwi_compare_names(encoding, source->settings.encoding) != 0)
        gwi_warn(source->build, (gwi_place){source->path, .line = 1},
                 "the file declares the encoding %s, which overrules %s; if that is wrong, change this line",
                 GWI_QUOTE(encoding), GWI_QUOTE(source->settings.encoding));
    if (!gwi_decode(source->build, source->path, encoding ? encoding : source->settings.encoding, bytes) ||
        !GWI_PUSH(source->build, &xml.nodes, (node){.name = ""}))
        return false;
    xml.document = (gw_text){bytes->items, bytes->count};
    xml.is_outlined = run_pass(&xml, (gwi_markup){source, .open = gwi_outline_element, .close = gwi_outline_text});
    return xml.is_outlined && gwi_choose_rows(&xml) &&
           run_pass(&xml, (gwi_markup){source, .open = open_in_table, .close = close_in_table}) &&
           (!xml.outer.sheet || gwi_record_end(&xml.outer));
}
