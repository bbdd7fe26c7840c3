// The table file, as docs/table-format.md describes it: what the compiler and the reader must agree on.
#ifndef GAMEWIRE_CONFIG_FORMAT_H
#define GAMEWIRE_CONFIG_FORMAT_H

#include "base/ascii.h"
#include "base/compiler.h"
#include <gamewire/config.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Table files are read in place, which needs a little-endian processor"
#endif

#define GWI_FILE_MAGIC "\x89GWT\r\n\x1a\n"

enum {
    GWI_FILE_VERSION = 2, // which only adds nested values and indexes without pilots, so one reader serves both
    GWI_CHECKSUM_START = 16,
    GWI_FILE_ALIGNMENT = 8,
    GWI_MAX_FILE_BYTES = INT32_MAX,
    GWI_MAX_SPACING = 1 << GWI_SPACING_BITS,
    GWI_MAX_DEPTH = 64, // of nested values
};

// The columns of the inner tables whose shape is fixed.
enum {
    GWI_MAP_KEY,
    GWI_MAP_VALUE,
    GWI_MAP_START, // the map's first row, which with the key finds an entry
};

enum {
    GWI_ANY_TYPE,
    GWI_ANY_NAME,
    GWI_ANY_BITS, // what a cell of that type would hold
};

typedef enum gwi_section {
    GWI_TABLES,
    GWI_COLUMNS,
    GWI_INDEXES,
    GWI_LABELS,
    GWI_NAMES, // the last section of the schema
    GWI_ROW_SPANS,
    GWI_LOOKUPS,
    GWI_SPELLINGS,
    GWI_LISTS,
    GWI_STRINGS,
    GWI_SECTION_COUNT,
} gwi_section;

typedef struct gwi_span {
    uint32_t offset, size;
} gwi_span;

typedef struct gwi_file_header {
    char magic[8];
    uint32_t version, checksum;
    uint64_t schema_hash, size;
    gwi_span sections[GWI_SECTION_COUNT];
} gwi_file_header;

// A table's columns and indexes follow those of the table before it, as a column's labels do.
typedef struct gwi_file_table {
    uint32_t name, row_size, column_count, index_count;
} gwi_file_table;

typedef struct gwi_file_column {
    uint32_t name;
    uint8_t type, is_list, nullable, has_spellings;
    uint32_t offset, null_bit;
    uint32_t target; // the position plus one of the table referred to, or of the inner table; or 0
    uint32_t enum_name, label_count;
} gwi_file_column;

typedef struct gwi_file_index {
    uint32_t name;
    uint16_t unique, column_count;
    uint16_t columns[GW_MAX_INDEX_COLUMNS];
} gwi_file_index;

typedef struct gwi_file_label {
    uint32_t name;
    int32_t number;
} gwi_file_label;

// The data of one index.
typedef struct gwi_file_lookup {
    uint64_t seed;   // or the spacing
    gwi_span pilots; // if it is empty, the slots start with a u64: the page mask, or the first key if no slot follows
    gwi_span slots;  // the number of a group, or of a row if there are no groups
    gwi_span order;  // row numbers by key; empty if the rows are in that order
    gwi_span groups; // where each key starts in the order, and the end; empty if no key repeats
} gwi_file_lookup;

_Static_assert(sizeof(gwi_file_header) == 112 && sizeof(gwi_file_column) == 28 && sizeof(gwi_file_index) == 24 &&
                   sizeof(gwi_file_lookup) == 40,
               "the records have no padding");

GWI_INLINE bool gwi_is_integer(gw_type type)
{
    return type >= GW_TYPE_INT8 && type <= GW_TYPE_UINT64;
}

GWI_INLINE bool gwi_is_real(gw_type type)
{
    return type == GW_TYPE_FLOAT || type == GW_TYPE_DOUBLE;
}

GWI_INLINE bool gwi_is_nested(gw_type type)
{
    return type >= GW_TYPE_STRUCT;
}

// Whether gw_value.integer holds it.
GWI_INLINE bool gwi_is_whole(gw_type type)
{
    return type >= GW_TYPE_BOOL && type <= GW_TYPE_DATETIME;
}

GWI_INLINE bool gwi_is_unsigned(gw_type type)
{
    return type <= GW_TYPE_UINT64 && type % 2 == 1;
}

GWI_INLINE uint32_t gwi_type_size(gw_type type)
{
    static const uint8_t sizes[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 4, 8, 8, 4, 8, 4, 8, 8, 8, 8, 8};
    return sizes[type];
}

static inline const char *gwi_type_name(gw_type type)
{
    static const char *const names[] = {"null",   "bool",   "int8",   "byte", "short", "ushort",   "int",   "uint",
                                        "long",   "ulong",  "enum",   "date", "time",  "datetime", "float", "double",
                                        "string", "struct", "choice", "map",  "list",  "any"};
    return (size_t)type < GWI_COUNT(names) ? names[type] : "unknown";
}

GWI_INLINE uint32_t gwi_cell_size(gw_type type, bool is_list)
{
    return is_list ? 8 : gwi_type_size(type);
}

GWI_INLINE uint64_t gwi_mix(uint64_t word)
{
    word *= GWI_HASH_MULTIPLIER;
    word = (word ^ word >> 32) * GWI_HASH_MULTIPLIER;
    return word ^ word >> 32;
}

GWI_INLINE uint64_t gwi_hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t hash = seed + size, tail = 0;
    size_t done = 0;
    for (; size - done > 8; done += 8)
        hash = gwi_mix(hash ^ gwi_load_uint64(bytes, done));
    if (size >= 8)
        tail = gwi_load_uint64(bytes, size - 8) >> 8 * (done + 8 - size);
    else if (size >= 4)
        tail = gwi_load_uint32(bytes, 0) | (uint64_t)gwi_load_uint32(bytes, size - 4) << 8 * (size - 4);
    else
        for (size_t i = 0; i < size; i++)
            tail |= (uint64_t)gwi_load_uint8(bytes, i) << 8 * i;
    return gwi_mix(hash ^ tail);
}

// Both zeros are one key.
GWI_INLINE uint64_t gwi_real_bits(double real)
{
    return real == 0 ? 0 : gwi_load_uint64(&real, 0);
}

// What the values before this position add to its word.
GWI_INLINE uint64_t gwi_hash_before(uint64_t seed, uint64_t hash, size_t position)
{
    return position ? gwi_mix(hash ^ seed) : 0;
}

// The word that a key's slot is found by. That of one integer is the integer.
GWI_INLINE uint64_t gwi_hash_key(uint64_t seed, const gw_value *key, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = gwi_hash_before(seed, hash, i);
        if (key[i].type == GW_TYPE_STRING && key[i].text)
            hash += gwi_hash_bytes(seed, key[i].text, strlen(key[i].text));
        else if (gwi_is_real(key[i].type))
            hash += gwi_real_bits(key[i].real);
        else
            hash += key[i].type == GW_TYPE_NULL ? seed : (uint64_t)key[i].integer;
    }
    return hash;
}

// The number of the row or the group that has the key with this word, if any has.
GWI_INLINE uint32_t gwi_hash_find(const gwi_hash *hash, uint64_t word)
{
    if (hash->pilots)
        return gwi_pilot_find(hash, word);
    return hash->slot_count ? gwi_page_find(hash, word) : (uint32_t)(word - hash->first_id) / (uint32_t)hash->seed;
}

// How much of a file its outline takes.
static inline size_t gwi_outline_size(const gwi_file_header *header)
{
    size_t end = sizeof *header;
    for (int section = 0; section <= GWI_NAMES; section++)
        end = GWI_MAX(end, (size_t)header->sections[section].offset + header->sections[section].size);
    return end;
}

static inline uint64_t gwi_hash_schema(const gwi_file_header *header, const unsigned char *file)
{
    uint64_t hash = 0;
    for (int section = 0; section <= GWI_NAMES; section++)
        hash = gwi_hash_bytes(hash, file + header->sections[section].offset, header->sections[section].size);
    return hash | 1; // 0 stands for any schema
}

#endif
