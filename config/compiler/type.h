// What a type row or the schema says about a column.
#ifndef GAMEWIRE_CONFIG_TYPE_H
#define GAMEWIRE_CONFIG_TYPE_H

#include "config/compiler/build.h"

typedef struct gwi_label {
    const char *name;
    int32_t number;
    uint16_t next_by_name, next_by_number; // in its chains: a position plus one, or 0
} gwi_label;

typedef struct gwi_enum {
    const char *name; // that the schema gives the type, which may also be a struct
    GWI_ARRAY(gwi_label) labels;
    gwi_names aliases; // the positions of labels
    struct gwi_label_chains *chains;
} gwi_enum;

typedef struct gwi_member {
    const char *name;
    const struct gwi_type_spec *spec;
} gwi_member;

typedef struct gwi_type_spec {
    gw_type type;  // GW_TYPE_NULL until it is inferred or taken from the table that the column refers to
    bool declared; // so it is not inferred whether the column is a list, or nullable
    bool is_list, nullable, required;
    bool is_gathered; // each item has a cell of its own, which the default is for
    bool is_implied;  // the columns made it a list, so it says nothing of the rows that go on with a record
    bool ignored, server, key, index, unique;
    bool zero_refers_to_nothing;
    const char *separators, *reference, *fallback, *range;
    const char *member_separators; // in a list of structs
    const char *tag;               // of a choice
    gwi_enum enumeration;          // an int with labels is flags
    GWI_ARRAY(gwi_member) members; // of a nested type
} gwi_type_spec;

typedef struct gwi_named_type {
    const char *name;
    const char *text; // until it is parsed, at its first use
    gwi_type_spec spec;
    bool is_being_parsed;
} gwi_named_type;

typedef struct gwi_named_types {
    GWI_ARRAY(gwi_named_type) types;
    gwi_names numbers;
} gwi_named_types;

// Adds what `text` says to `spec`. GW_ERROR_NOT_FOUND means that it does not even start like a type.
gw_status gwi_parse_type(gwi_build *build, const gwi_named_types *named, gw_text text, gwi_type_spec *spec,
                         gw_error *error);
// Whether two cells of a type row say the same. NULL is an empty one, which agrees with any.
bool gwi_types_agree(const char *a, const char *b);
bool gwi_add_member(gwi_build *build, gwi_type_spec *spec, const char *name, const gwi_type_spec *type);
// Turns a type into a list of itself.
bool gwi_make_list(gwi_build *build, gwi_type_spec *spec);
// Makes `spec` a list whose items have an inner table, as they must if they are lists or maps, or may be null.
bool gwi_wrap_items(gwi_build *build, gwi_type_spec *spec, gwi_type_spec item);
// Whether a list of Luban's groups leaves the client out.
bool gwi_is_server_group(gw_text groups);
// `given` is its number, or NULL for one more than the label before.
gw_status gwi_add_label(gwi_build *build, gwi_enum *enumeration, gw_text name, const int64_t *given, gw_error *error);
gw_status gwi_add_alias(gwi_build *build, gwi_enum *enumeration, gw_text label, gw_text alias, gw_error *error);
static inline bool gwi_are_flags(const gwi_type_spec *spec)
{
    return spec->enumeration.labels.count && spec->type == GW_TYPE_INT32;
}

// Whether no label has more than one bit.
bool gwi_are_bits(const gwi_enum *enumeration);
// These give NULL if there is none.
const gwi_label *gwi_label_named(const gwi_enum *enumeration, gw_text name);
const gwi_label *gwi_label_numbered(const gwi_enum *enumeration, int64_t number);

#endif
