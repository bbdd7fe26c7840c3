// Tables on their way from sheets to the file, and the stages that take them there.
#ifndef GAMEWIRE_CONFIG_DRAFT_H
#define GAMEWIRE_CONFIG_DRAFT_H

#include "config/compiler/scalar.h"
#include "config/compiler/sheet.h"
#include "config/compiler/type.h"

// In this order in an index.
typedef enum gwi_state {
    GWI_NULL,
    GWI_FILLED,
    GWI_FAULTY, // reported already, so later checks pass over it
} gwi_state;

// How the unambiguous cells of a column are written, which decides the ambiguous ones.
typedef struct gwi_habits {
    bool known;
    bool decimal[2], groups[2]; // for a point, and for a comma
    bool groups_with_fraction;
    unsigned date_orders;
} gwi_habits;

typedef struct gwi_draft_column {
    const char *name;
    uint32_t source;       // its position in the sheet's rows
    gwi_place declaration; // where its type was given, or else its name
    gwi_type_spec spec;
    const char *options;         // what was said of it without a type, such as "#index"; or NULL
    GWI_ARRAY(uint32_t) repeats; // the positions of the later columns with its name
    const char *type_text;       // as the sheet has it, or NULL
    const char *separators;      // that Luban's title gives, whatever the type
    struct gwi_title *title;     // how the sheet's cells make its value, if it has several
    bool is_faulty, is_key, is_inferred;
    bool is_continued; // it has an item for each row of a record
    bool is_converted; // inference met only plain integers, and kept them
    gwi_habits habits;
    size_t list_marks;                // how many of the usual marks may separate its items; 0 until it is known
    struct gwi_draft *target, *inner; // the table that it refers to, and the one that holds its nested values

    // For each row: an integer, the bits of a double, a string's offset, or the first item or inner row << 32 | their
    // count.
    uint64_t *values;
    uint8_t *states;
    bool has_gaps; // some state is not GWI_FILLED
    GWI_ARRAY(uint64_t) items;
    uint32_t *spellings;  // each row's text, for an inferred double; or NULL
    gwi_strings *strings; // the file's, unless the column stays out of it

    gwi_file_column file;
    uint16_t position; // among the columns in the file
} gwi_draft_column;

typedef struct gwi_draft_index {
    const char *name;
    bool unique;
    bool is_guess; // a key that the table does without if it repeats
    bool is_named; // a key that an option or the schema gives
    size_t column_count;
    gwi_draft_column *columns[GW_MAX_INDEX_COLUMNS];

    uint32_t *order;            // NULL if the rows are in order
    GWI_ARRAY(uint32_t) groups; // where each key starts in the order, and the end
    gwi_hash hash;              // of a group's number, or a row's if no key repeats; no slots if a column is faulty
} gwi_draft_index;

typedef enum gwi_header_style {
    GWI_PLAIN,
    GWI_LUBAN,
    GWI_STARFORCE,
} gwi_header_style;

// What the schema says of a member, as in "drops.id": "#ref=items".
typedef struct gwi_member_type {
    const char *path, *text;
    bool is_used;
} gwi_member_type;

typedef struct gwi_draft {
    const char *name;
    gwi_sheet *sheet;
    gwi_settings settings;
    gwi_header_style style;
    bool has_field_types; // a type in its header is that of a whole field, under the first of its columns
    bool is_faulty;       // its header could not be read
    const gwi_sheet_row *rows;
    uint32_t row_count;
    GWI_ARRAY(gwi_draft_column) columns;
    gwi_names column_numbers;
    GWI_ARRAY(gwi_draft_index) indexes; // the key first
    bool is_part;                       // of the merged table whose name it has
    GWI_ARRAY(gwi_member_type) member_types;
    uint32_t number; // in the order of reading, and later in the file

    // Of an inner table. Its rows are the items of a column of its owner, and its sheet is made for it.
    struct gwi_draft *owner;
    const gwi_draft_column *owner_column;
    const char *path; // the names that lead to it, as in "drops.reward"
    gwi_spot *spots;  // for each cell
    uint32_t depth;
} gwi_draft;

typedef struct gwi_merger {
    const char *table, *pattern;
    bool is_used;
} gwi_merger;

typedef struct gwi_compiler {
    gwi_build *build;
    gwi_settings defaults;
    const char *schema_path;
    struct json_t *schema;
    gwi_named_types types;
    GWI_ARRAY(gwi_draft) tables;
    GWI_ARRAY(gwi_draft *) all; // those, and then the inner tables in the order of their columns
    GWI_ARRAY(gwi_merger) mergers;
    gwi_names table_numbers;
    GWI_ARRAY(const char *) unread; // the stems of the files that could not be read
    gwi_strings strings, server_strings;
} gwi_compiler;

// sources.c
bool gwi_read_sources(gwi_compiler *compiler); // false if going on would only give false errors

// schema.c
bool gwi_read_options(gwi_compiler *compiler);
bool gwi_read_schema(gwi_compiler *compiler, const char *path, gwi_chars *bytes);
void gwi_close_schema(gwi_compiler *compiler);
// Overrides `settings` with those that the schema has under a table's or a file's name. False if it has no entry.
bool gwi_apply_settings(gwi_compiler *compiler, const char *name, gwi_settings *settings);
// Whether the schema replaces the type that the sheet has for a column.
bool gwi_schema_gives_type(const gwi_compiler *compiler, const gwi_draft *table, const char *column);
// Whether that type is nested or ignores the column, so that the columns whose names go on from it are its parts.
bool gwi_schema_keeps_whole(const gwi_compiler *compiler, const gwi_draft *table, const char *column);
// Gives each table the types and the indexes that the schema and the options ask for.
void gwi_apply_schema(gwi_compiler *compiler);
// Reports what the schema says of members that no table has.
void gwi_check_member_types(gwi_compiler *compiler);

// The columns of an option "[TABLE=]A+B", if it applies to the table.
const char *gwi_option_for(const gwi_draft *table, const char *option);
// In any letter case; NULL if there is none.
struct json_t *gwi_member_named(struct json_t *object, const char *name);

// schema_types.c: an entry of the schema's "enums", and one of its "types".
void gwi_read_enum(gwi_compiler *compiler, const char *name, struct json_t *labels);
void gwi_read_named_type(gwi_compiler *compiler, const char *name, struct json_t *type);
void gwi_check_named_types(gwi_compiler *compiler);
// Starts a member in the text of a struct's type.
void gwi_add_member_name(gwi_build *build, gwi_chars *type, const char *name, bool is_first);

// schema_init.c: gives on_schema what was inferred.
void gwi_report_schema(const gwi_compiler *compiler);

// header_words.c
bool gwi_is_header_description(const char *words);

// combine.c: one table from several files or sheets.
void gwi_add_merger(gwi_compiler *compiler, gw_text table, const char *pattern);
// The table that a path, or a table's name, is to be a part of; or NULL.
const char *gwi_merged_name(gwi_compiler *compiler, const char *name);
// The tables are sorted by name, and the parts have that of their whole.
void gwi_combine_tables(gwi_compiler *compiler);

// titles.c: makes one column of those with names such as drops[0].id.
bool gwi_group_columns(gwi_compiler *compiler, gwi_draft *table);
// A name up to its first . or [.
gw_text gwi_field_name(gw_text name);
// gather.c: makes lists and objects of those columns' cells, of repeated columns and of continued rows, once the key is
// known.
bool gwi_gather_records(gwi_build *build, gwi_draft *table);

// shapes.c: finds out which columns are nested, and how.
void gwi_infer_shape(gwi_build *build, const gwi_draft *table, gwi_draft_column *column);
// inner.c: moves a nested column's values to a table of their own.
void gwi_make_inner_table(gwi_compiler *compiler, gwi_draft *table, gwi_draft_column *column);
// compile.c: for the values of every column.
bool gwi_make_room(gwi_compiler *compiler, const gwi_draft *table);

// header.c: finds the columns and the rows of data.
bool gwi_is_luban_sheet(const gwi_sheet *sheet);
bool gwi_read_header(gwi_compiler *compiler, gwi_draft *table);
bool gwi_add_column(gwi_build *build, gwi_draft *table, gw_text name, uint32_t source, gwi_place place);
// Removes the columns whose name is NULL.
void gwi_drop_columns(gwi_build *build, gwi_draft *table, bool ignored_too);
void gwi_declare(gwi_compiler *compiler, const gwi_draft *table, gwi_draft_column *column, gw_text type,
                 gwi_place place);
gwi_draft_column *gwi_find_column(const gwi_draft *table, gw_text name);

// spelling.c
void gwi_check_spelling(gwi_build *build, const gwi_draft *table);

// keys.c: `columns` is "A+B".
void gwi_add_index(gwi_build *build, gwi_draft *table, const char *name, gw_text columns, bool unique, gwi_place place);
// `columns` has no data for the key that the table itself suggests.
void gwi_add_key(gwi_build *build, gwi_draft *table, gw_text columns, gwi_place place);

// references.c
gwi_draft *gwi_find_table(const gwi_compiler *compiler, gw_text name);
// Whether the table may be missing only because its file had an error.
bool gwi_is_unread(const gwi_compiler *compiler, gw_text name);
void gwi_resolve_references(gwi_compiler *compiler);
// What to do about an empty cell, or an empty item of a list, in a column of references.
const char *gwi_empty_reference_advice(gwi_build *build, const gwi_draft_column *column, bool is_item);
void gwi_check_references(gwi_build *build, const gwi_draft *table);

void gwi_infer_types(gwi_build *build, const gwi_draft *table);
void gwi_convert_cells(gwi_build *build, const gwi_draft *table);
void gwi_build_index(gwi_build *build, const gwi_draft *table, gwi_draft_index *index);
bool gwi_index_by_pattern(gwi_build *build, const gwi_draft *table, gwi_draft_index *index); // false if there is none
bool gwi_build_hash(gwi_build *build, const gwi_draft *table, gwi_draft_index *index);
gw_config *gwi_write_config(gwi_compiler *compiler, gw_error *error);

// places.c
// What the schema calls a column, such as drops.id.
const char *gwi_path_of(gwi_build *build, const gwi_draft *table, const char *column);
gwi_node gwi_draft_node(const gwi_draft *table, const gwi_draft_column *column, uint32_t row);
gwi_place gwi_cell_place_of(const gwi_draft *table, const gwi_draft_column *column, uint32_t row);
// The place of a part of that cell.
gwi_place gwi_part_place_of(const gwi_draft *table, const gwi_draft_column *column, uint32_t row, gwi_spot spot);

GWI_INLINE gwi_cell gwi_draft_cell(const gwi_draft *table, const gwi_draft_column *column, uint32_t row)
{
    return gwi_cell_at(table->sheet, &table->rows[row], column->source);
}

GWI_INLINE bool gwi_is_shipped(const gwi_build *build, const gwi_draft_column *column)
{
    return !column->spec.server || build->desc.server;
}

// A stored word as a value. An enum comes without its label.
GWI_INLINE gw_value gwi_value_of(const gwi_draft_column *column, uint64_t word)
{
    gw_value value = {.type = column->spec.type};
    if (value.type == GW_TYPE_STRING)
        value.text = word ? column->strings->text.items + word : "";
    else if (gwi_is_real(value.type))
        value.real = gwi_load_double(&word, 0);
    else
        value.integer = (int64_t)word;
    return value;
}

// A word that orders, unsigned, as the number does.
GWI_INLINE uint64_t gwi_sortable(gw_type type, uint64_t word)
{
    const uint64_t sign = UINT64_C(1) << 63;
    if (gwi_is_real(type) && (word & sign))
        return ~word;
    return type == GW_TYPE_UINT64 ? word : word ^ sign;
}

GWI_INLINE uint32_t gwi_row_in_order(const gwi_draft_index *index, uint32_t position)
{
    return index->order ? index->order[position] : position;
}

GWI_INLINE bool gwi_keys_repeat(const gwi_draft *table, const gwi_draft_index *index)
{
    return index->column_count && index->groups.count <= table->row_count;
}

#endif
