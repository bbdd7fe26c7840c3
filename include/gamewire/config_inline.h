/** The inline halves of the hottest calls in config.h, and what generated headers use. Call none of it yourself.
 *  The library exports each of these calls too; define GAMEWIRE_NO_INLINE to use only those. */
#ifndef GAMEWIRE_CONFIG_INLINE_H
#define GAMEWIRE_CONFIG_INLINE_H

#include <gamewire/config.h>
#include <string.h>

#if defined(__GNUC__)
#define GWI_USUAL(condition) __builtin_expect(!!(condition), 1)
#define GWI_KNOWN(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#define GWI_USUAL(condition) (condition)
#define GWI_KNOWN(condition) ((void)0)
#endif

/* For a lookup, which Clang would otherwise find too long to inline. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define GWI_LOOKUP static inline __attribute__((always_inline))
#else
#define GWI_LOOKUP static inline
#endif

#define GWI_SPACING_BITS 16
#define GWI_PLAIN_OFFSETS UINT32_C(0x1000000)
#define GWI_HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/** A perfect hash: the key picks a bucket, whose pilot moves its keys to slots that no other key has. Ids in runs need
 *  no pilots: the id's page picks a slot, which holds what to add to the id. Evenly spaced ids need no slots either:
 *  they rise by `seed` from `first_id`. */
typedef struct gwi_hash {
    uint64_t seed;
    const unsigned char *pilots, *slots;
    uint32_t bucket_shift, slot_count;
    uint64_t page_mask, first_id;
} gwi_hash;

typedef struct gwi_cell_place {
    uint32_t offset, null_byte;
    uint8_t null_mask; /* 0 unless the column is nullable */
    uint8_t type;      /* GW_TYPE_NULL for a list or a nested value */
    uint32_t plain;    /* offset + gwi_plain_mark(type), with GW_TYPE_NULL if the cell may be empty or has parts */
} gwi_cell_place;

/** An index on one integer whose keys repeat. For any other, both counts are 0. */
typedef struct gwi_grouping {
    const unsigned char *groups, *order;
    uint64_t first_key;
    uint64_t consecutive_groups; /* 0 unless each key from the first has a group, so that finding needs no hash */
    uint32_t hashed_groups, key_offset;
    uint64_t key_mask;
    gwi_hash hash;
} gwi_grouping;

/** How every gw_table begins. Programs compile this layout in, so it is part of the ABI. Under GAMEWIRE_NO_INLINE,
 *  only the places are. */
typedef struct gwi_table_head {
    const unsigned char *rows;
    size_t rows_size, row_size;
    uint64_t first_key; /* the lowest */
    /* A key of one integer is a row's first cell. One of these counts the numbers from the first key to the last, or
     * else `hash` has slots. For any other key, all four are 0. */
    uint64_t consecutive_keys, spaced_keys, paged_keys;
    uint64_t spacing_inverse; /* times the spacing, it is 1 << GWI_SPACING_BITS */
    uint64_t key_mask;        /* the bits of the key among a row's first eight bytes */
    gwi_hash hash, pages;
    const gw_table *const *inner;  /* for each column; NULL unless it is nested */
    const gwi_grouping *groupings; /* for each index */
    const char *strings;
    uint32_t strings_size, column_count, row_count, index_count;
} gwi_table_head;

static inline const gwi_table_head *gwi_head(const gw_table *table)
{
    return (const gwi_table_head *)(const void *)table;
}

/** The places lie before their table, last column first, so that one load gives a cell's offset. */
static inline const gwi_cell_place *gwi_place_in(const gw_table *table, int column)
{
    return (const gwi_cell_place *)(const void *)table - 1 - (uint32_t)column;
}

#define GWI_DEFINE_LOAD(name, type)                                     \
    static inline type gwi_load_##name(const void *base, size_t offset) \
    {                                                                   \
        type value;                                                     \
        memcpy(&value, (const char *)base + offset, sizeof value);      \
        return value;                                                   \
    }
GWI_DEFINE_LOAD(int8, int8_t)
GWI_DEFINE_LOAD(uint8, uint8_t)
GWI_DEFINE_LOAD(int16, int16_t)
GWI_DEFINE_LOAD(uint16, uint16_t)
GWI_DEFINE_LOAD(int32, int32_t)
GWI_DEFINE_LOAD(uint32, uint32_t)
GWI_DEFINE_LOAD(int64, int64_t)
GWI_DEFINE_LOAD(uint64, uint64_t)
GWI_DEFINE_LOAD(float, float)
GWI_DEFINE_LOAD(double, double)
#undef GWI_DEFINE_LOAD

static inline const char *gwi_load_string(const gw_table *table, const void *base, size_t offset)
{
    uint32_t place = gwi_load_uint32(base, offset);
    return gwi_head(table)->strings + (place < gwi_head(table)->strings_size ? place : 0);
}

static inline size_t gwi_hash_slot(uint64_t spread, uint64_t pilot, uint32_t slot_count)
{
    return (size_t)((((spread ^ pilot * GWI_HASH_MULTIPLIER) * GWI_HASH_MULTIPLIER) >> 32) * slot_count >> 32);
}

/* These give the number of a row or a group. The caller compares keys, since a key that is absent gets one too. */

static inline uint32_t gwi_page_find(const gwi_hash *hash, uint64_t key)
{
    size_t slot = (size_t)((key & hash->page_mask) * hash->seed >> hash->bucket_shift);
    return gwi_load_uint32(hash->slots, slot * 4) + (uint32_t)key;
}

static inline uint32_t gwi_pilot_find(const gwi_hash *hash, uint64_t key)
{
    uint64_t spread = key * hash->seed;
    uint16_t pilot = gwi_load_uint16(hash->pilots, (size_t)(spread >> hash->bucket_shift) * 2);
    return gwi_load_uint32(hash->slots, gwi_hash_slot(spread, pilot, hash->slot_count) * 4);
}

static inline bool gwi_table_holds(const gw_table *table, const gw_row *row)
{
    return (uintptr_t)row - (uintptr_t)gwi_head(table)->rows < gwi_head(table)->rows_size;
}

/** The row at an offset that is in bounds. Adding integers lets the compiler fold gwi_table_holds in the read that
 * follows. */
static inline const gw_row *gwi_row_from(const gw_table *table, uint64_t offset)
{
    uintptr_t row = (uintptr_t)gwi_head(table)->rows + (uintptr_t)offset;
    GWI_KNOWN(row && offset < gwi_head(table)->rows_size);
    return (const gw_row *)row; /* NOLINT(performance-no-int-to-ptr) */
}

/** NULL for a number beyond the rows. */
static inline const gw_row *gwi_row_numbered(const gw_table *table, uint32_t number)
{
    uint64_t offset = number * (uint64_t)gwi_head(table)->row_size;
    return GWI_USUAL(offset < gwi_head(table)->rows_size) ? gwi_row_from(table, offset) : NULL;
}

/* Lookups overlap in the processor as far as their instructions fit in its window, so each one here counts. */
GWI_LOOKUP const gw_row *gwi_table_find(const gw_table *table, int64_t key)
{
    const gwi_table_head *head = gwi_head(table);
    if (!GWI_USUAL(table))
        return NULL;
    uint64_t above_first = (uint64_t)key - head->first_key, offset;
    if (above_first < head->consecutive_keys) {
        offset = above_first * head->row_size;
    } else if (above_first < head->spaced_keys) {
        /* This divides a multiple of the spacing, and turns any other number into 2^32 or more. */
        uint64_t number = above_first * head->spacing_inverse >> GWI_SPACING_BITS;
        if (!GWI_USUAL(number < head->spaced_keys))
            return NULL;
        offset = number * head->row_size;
    } else if (head->hash.slot_count) {
        offset = gwi_pilot_find(&head->hash, (uint64_t)key) * (uint64_t)head->row_size;
        /* A file has eight bytes to spare after its rows, so one load serves keys of any width and sign. */
        if (!GWI_USUAL(offset < head->rows_size && ((gwi_load_uint64(head->rows, (size_t)offset) - head->first_key) &
                                                    head->key_mask) == above_first))
            return NULL;
    } else {
        if (!GWI_USUAL(above_first < head->paged_keys))
            return NULL;
        offset = gwi_page_find(&head->pages, (uint64_t)key) * (uint64_t)head->row_size;
        if (!GWI_USUAL(offset < head->rows_size && gwi_load_uint32(head->rows, (size_t)offset) == (uint32_t)key))
            return NULL;
    }
    return gwi_row_from(table, offset);
}

static inline const gw_row *gwi_rows_at(const gw_rows *rows, uint32_t position)
{
    if (!GWI_USUAL(position < rows->count))
        return NULL;
    size_t at = (size_t)rows->first + position;
    if (rows->order)
        return gwi_row_numbered(rows->table, gwi_load_uint32(rows->order, at * 4));
    return gwi_row_from(rows->table, at * gwi_head(rows->table)->row_size); /* both ends were checked */
}

static inline bool gwi_read_group(const gw_table *table, const gwi_grouping *index, uint64_t group, gw_rows *rows)
{
    uint32_t first = gwi_load_uint32(index->groups, (size_t)group * 4),
             end = gwi_load_uint32(index->groups, (size_t)group * 4 + 4);
    gw_rows found = {end - first, first, index->order, table};
    *rows = found;
    return GWI_USUAL(first < end && end <= gwi_head(table)->row_count);
}

static inline bool gwi_find_group(const gw_table *table, const gwi_grouping *index, int64_t key, gw_rows *rows)
{
    uint64_t above_first = (uint64_t)key - index->first_key;
    if (above_first < index->consecutive_groups)
        return gwi_read_group(table, index, above_first, rows);
    uint32_t group = gwi_pilot_find(&index->hash, (uint64_t)key);
    if (!GWI_USUAL(group < index->hashed_groups && gwi_read_group(table, index, group, rows)))
        return false;
    const gw_row *row = gwi_rows_at(rows, 0);
    return GWI_USUAL(row &&
                     ((gwi_load_uint64(row, index->key_offset) - index->first_key) & index->key_mask) == above_first);
}

static inline gw_status gwi_table_select(const gw_table *table, int index, const gw_value *key, size_t count,
                                         gw_rows *rows)
{
    if (!key || count != 1 || key->type != GW_TYPE_INT64)
        return gw_table_select(table, index, key, count, rows);
    if (GWI_USUAL(table && (uint32_t)index < gwi_head(table)->index_count &&
                  gwi_find_group(table, &gwi_head(table)->groupings[index], key->integer, rows)))
        return GW_OK;
    /* The library gets copies, so that the caller's own can stay in registers. */
    gw_value copy = gw_key_int(key->integer);
    gw_rows found;
    gw_status status = gw_table_select(table, index, &copy, 1, &found);
    *rows = found;
    return status;
}

/** 0 for the commonest type, whose check is then one comparison. */
static inline uint32_t gwi_plain_mark(gw_type type)
{
    return ((uint32_t)type ^ GW_TYPE_INT32) * GWI_PLAIN_OFFSETS;
}

/** The offset of a cell that exists, has this type and cannot be empty; or else GWI_PLAIN_OFFSETS or more. */
static inline uint32_t gwi_plain_offset(const gw_table *table, const gw_row *row, int column, gw_type type)
{
    if (!GWI_USUAL(table && row && (uint32_t)column < gwi_head(table)->column_count && gwi_table_holds(table, row)))
        return GWI_PLAIN_OFFSETS;
    return gwi_place_in(table, column)->plain ^ gwi_plain_mark(type);
}

static inline gw_status gwi_table_int(const gw_table *table, const gw_row *row, int column, int64_t *value)
{
    uint32_t narrow = gwi_plain_offset(table, row, column, GW_TYPE_INT32);
    if (GWI_USUAL(narrow < GWI_PLAIN_OFFSETS)) {
        *value = gwi_load_int32(row, narrow);
        return GW_OK;
    }
    uint32_t wide = gwi_plain_offset(table, row, column, GW_TYPE_INT64);
    if (wide >= GWI_PLAIN_OFFSETS)
        return gw_table_int(table, row, column, value);
    *value = gwi_load_int64(row, wide);
    return GW_OK;
}

static inline gw_status gwi_table_float(const gw_table *table, const gw_row *row, int column, double *value)
{
    uint32_t narrow = gwi_plain_offset(table, row, column, GW_TYPE_FLOAT);
    uint32_t wide = gwi_plain_offset(table, row, column, GW_TYPE_DOUBLE);
    if (narrow < GWI_PLAIN_OFFSETS)
        *value = (double)gwi_load_float(row, narrow);
    else if (wide < GWI_PLAIN_OFFSETS)
        *value = gwi_load_double(row, wide);
    else
        return gw_table_float(table, row, column, value);
    return GW_OK;
}

static inline gw_status gwi_table_string(const gw_table *table, const gw_row *row, int column, const char **value)
{
    uint32_t offset = gwi_plain_offset(table, row, column, GW_TYPE_STRING);
    if (!GWI_USUAL(offset < GWI_PLAIN_OFFSETS))
        return gw_table_string(table, row, column, value);
    *value = gwi_load_string(table, row, offset);
    return GW_OK;
}

static inline bool gwi_is_null(const gwi_cell_place *place, const gw_row *row)
{
    return (gwi_load_uint8(row, place->null_byte) & place->null_mask) != 0;
}

/** For a row of this table, and a nested column. An empty cell has no rows. Opening has checked both ends. */
static inline gw_rows gwi_inner_rows(const gw_table *table, const gw_row *row, int column)
{
    uint32_t offset = gwi_place_in(table, column)->offset;
    gw_rows rows = {gwi_load_uint32(row, offset + 4), gwi_load_uint32(row, offset), NULL,
                    gwi_head(table)->inner[column]};
    return rows;
}

/* For generated headers. */

/* A later file may have labels that the enum lacks, which C++ allows only if it is told. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define GWI_ANY_INT32 : int32_t
#else
#define GWI_ANY_INT32
#endif

static inline gw_rows gwi_cell_rows(const gw_table *table, const gw_row *row, int column)
{
#ifdef GAMEWIRE_NO_INLINE
    gw_rows rows;
    gw_table_rows(table, row, column, &rows);
    return rows;
#else
    return gwi_inner_rows(table, row, column);
#endif
}

static inline const char *gwi_cell_string(const gw_table *table, const gw_row *row, int column, size_t offset)
{
#ifdef GAMEWIRE_NO_INLINE
    const char *text = "";
    (void)offset;
    gw_table_string(table, row, column, &text);
    return text;
#else
    (void)column;
    return gwi_load_string(table, row, offset);
#endif
}

static inline const char *gwi_item_string(const gw_list *list, uint32_t position)
{
#ifdef GAMEWIRE_NO_INLINE
    gw_value item = gw_key_string("");
    gw_list_value(list, position, &item);
    return item.text;
#else
    return gwi_load_string(list->table, list->items, (size_t)position * 4);
#endif
}

#ifndef GAMEWIRE_NO_INLINE
#define gw_table_find(...) gwi_table_find(__VA_ARGS__)
#define gw_table_select(...) gwi_table_select(__VA_ARGS__)
#define gw_rows_at(...) gwi_rows_at(__VA_ARGS__)
#define gw_table_int(...) gwi_table_int(__VA_ARGS__)
#define gw_table_float(...) gwi_table_float(__VA_ARGS__)
#define gw_table_string(...) gwi_table_string(__VA_ARGS__)
#endif

#endif
