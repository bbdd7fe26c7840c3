// XML sources. A first pass outlines the document, to see which elements are rows; a second reads them.
#ifndef GAMEWIRE_CONFIG_XML_H
#define GAMEWIRE_CONFIG_XML_H

#include "config/compiler/markup.h"

// Stands for all the elements that one path of names leads to. Node 0 is the document.
typedef struct node {
    const char *name;
    uint32_t parent, first_child, next_sibling;
    uint32_t line; // of the first
    gwi_names children;
    size_t last_parent; // which element held it last, to see it repeat
    size_t most_attributes;
    size_t count, row_count; // of these elements, and of the rows that may hold them
    bool repeats, has_id, has_name, has_text;
    bool is_many;                          // it repeats, or an element around it does
    bool is_reported, is_interleaved;      // the second: another element stands between two of these
    uint32_t leaf_children, plain_records; // the second: children that stand alone and hold no run
    uint32_t repeated_record;              // one below it, or 0
    bool is_row, is_inside_row, is_above_row;
    gwi_sheet *sheet;
    const char *path;        // once gwi_element_path has made it
    const char *parent_path; // of a row, if its table has rows in other places too
    uint64_t shape;          // a hash of the names of the last one's values
    bool is_uneven;          // two in one parent have different values
    bool has_repeats_inside, has_text_children, has_namesake, is_nested;
    uint32_t position; // of the next, if they are groups that have no values
} node;

typedef struct open_element {
    uint32_t node;
    size_t serial, path_size, inherited_size;
    size_t first_part; // among the source's open nodes
    uint64_t shape;
    bool follows_twin;
    uint32_t line; // in a merged file
} open_element;

typedef struct reader {
    gwi_markup markup;
    gw_text document, unread;
    GWI_ARRAY(node) nodes;
    open_element stack[GWI_MAX_DEPTH + 1];
    size_t serial, row_serial;
    int nested_depth; // of the open element that is one nested value, or 0
    bool is_outlined;
    gwi_record record;
    size_t last_rows[GWI_MAX_COLUMNS]; // the serial of the row that last had a value in each column
    gwi_record outer;                  // the values that are in no row and no group
    gwi_chars path;                    // from the row down to the open element, as in "stats.attack"
    gwi_chars inherited; // the values of the groups around the row: a name, a NUL, a value and a NUL for each
} reader;

static inline bool is_data_attribute(const char *name)
{
    return *name != 'x' ||
           (strncmp(name, "xmlns", 5) != 0 && strncmp(name, "xsi:", 4) != 0 && strcmp(name, "xml:space") != 0);
}

static inline bool is_subclass(const char *attribute)
{
    return *attribute == 'x' && strcmp(attribute, "xsi:type") == 0;
}

// An element with values in it, rather than one that is a value.
static inline bool is_record(const node *element)
{
    return element->most_attributes || element->first_child;
}

// xml_outline.c
node *gwi_enter_element(reader *xml, const char *name);
bool gwi_outline_element(gwi_markup *markup, const char *name, const char **attributes);
bool gwi_outline_text(gwi_markup *markup, const char *name, gw_text text);
// Once the document is outlined: chooses the rows, and gives each its sheet.
bool gwi_choose_rows(reader *xml);
// The names from below the root down to the element, as in "shop.weapons"; or NULL after an error.
const char *gwi_element_path(const reader *xml, node *element);

#endif
