// An open table file. Opening checks the schema and that every array lies inside the file. What the arrays hold is
// checked where it is used, at one comparison each, so that opening costs little more than the checksum.
#ifndef GAMEWIRE_CONFIG_READER_H
#define GAMEWIRE_CONFIG_READER_H

#include "config/format.h"
#include <stdatomic.h>

typedef struct gwi_column {
    gwi_file_column file;
    const unsigned char *labels;
    const unsigned char *spellings; // a string for each row, or NULL
} gwi_column;

// One load of eight bytes reads an integer of any width and sign: (bytes - lowest) & mask is its value - lowest.
typedef struct gwi_integer_cell {
    size_t offset;
    uint64_t lowest, mask;
} gwi_integer_cell;

typedef struct gwi_index {
    gwi_file_index file;
    gwi_hash hash;
    const unsigned char *order, *groups; // NULL where the file has none
    uint32_t group_count;
    uint32_t integer_count; // its columns, if they are one or two integers that cannot be empty; or else 0
    gwi_integer_cell integers[2];
} gwi_index;

struct gw_table {
    gwi_table_head head;
    const gw_config *config;
    const char *name;
    gwi_column *columns;
    gwi_index *indexes;
    uint32_t depth;   // 0 unless it is an inner table
    bool is_numbered; // while gwi_config_renumber runs
};

// A view is a second config over the same file, whose tables, columns and indexes are numbered for another schema.
struct gw_config {
    atomic_size_t owners;
    gw_allocator allocator;
    size_t own_size; // of this struct and the arrays after it
    gwi_file_header header;
    const unsigned char *file;
    void *copy; // `file`, if it is ours to free
    const char *names;
    uint32_t table_count; // without the inner tables, which come last
    gw_table **tables;    // in the order of the file; each follows the places of its cells
    const gw_table **numbered, **inner;
    gwi_index *indexes;
    gwi_grouping *groupings;
    gwi_column *columns;
    gw_config *_Atomic shown; // whose numbers lookups give: itself or a view, settled by the first use
    gw_config *_Atomic next;  // it owns the rest of this list: its views
    uint64_t numbered_for;    // the hash of the schema whose numbers come first in it, or 0
};

// Checks the schema of `file`, whose header and checksum have passed, and makes the config that reads it.
gw_status gwi_config_load(const unsigned char *file, const gw_allocator *allocator, gw_config **result,
                          gw_error *error);
// The same for an outline, which is a file that may end after its names. Its tables have no rows.
gw_status gwi_config_load_outline(const unsigned char *outline, size_t size, const gw_allocator *allocator,
                                  gw_config **result, gw_error *error);

// Refuses a file in which nested values share rows, or lie outside their inner table.
gw_status gwi_check_trees(const gw_config *config, gw_error *error);

// Gives a config that no one else has seen the numbers of `known`, or says why a program that has those cannot read it.
gw_status gwi_config_renumber(gw_config *config, const gw_config *known, gw_error *error);
// The config or the view whose numbers its lookups give.
const gw_config *gwi_config_shown(const gw_config *config);
// The table of that name, which this does not count as a use.
gw_table *gwi_config_table(const gw_config *config, const char *name);

// Whether the file still has this header, which holds its checksum.
bool gwi_file_has_header(const char *path, const gwi_file_header *known);

// Finds the number of an enum's label.
bool gwi_label_number(const gw_table *table, int column, const char *label, int64_t *number);
// Finds the row that a key in a column of references names.
gw_status gwi_follow(const gw_table *table, int column, const gw_value *key, const gw_row **target);

GWI_INLINE int64_t gwi_load_whole(gw_type type, const void *base, size_t offset)
{
    switch (type) {
    case GW_TYPE_BOOL:
        return gwi_load_uint8(base, offset) != 0;
    case GW_TYPE_INT8:
        return gwi_load_int8(base, offset);
    case GW_TYPE_UINT8:
        return gwi_load_uint8(base, offset);
    case GW_TYPE_INT16:
        return gwi_load_int16(base, offset);
    case GW_TYPE_UINT16:
        return gwi_load_uint16(base, offset);
    case GW_TYPE_UINT32:
        return gwi_load_uint32(base, offset);
    case GW_TYPE_INT32:
    case GW_TYPE_ENUM:
    case GW_TYPE_DATE:
        return gwi_load_int32(base, offset);
    default:
        return gwi_load_int64(base, offset);
    }
}

// An enum comes without its label.
GWI_INLINE gw_value gwi_load_value(const gw_table *table, gw_type type, const void *base, size_t offset)
{
    gw_value value = {.type = type};
    if (type == GW_TYPE_STRING)
        value.text = gwi_load_string(table, base, offset);
    else if (gwi_is_real(type))
        value.real = type == GW_TYPE_FLOAT ? (double)gwi_load_float(base, offset) : gwi_load_double(base, offset);
    else
        value.integer = gwi_load_whole(type, base, offset);
    return value;
}

// `order` is that of an index, or NULL.
GWI_INLINE const gw_row *gwi_row_at(const gw_table *table, const void *order, uint32_t position)
{
    return gwi_row_numbered(table, order ? gwi_load_uint32(order, (size_t)position * 4) : position);
}

#endif
