/** Config tables: typed lookups in the file that `gamewire table build` writes.
 *
 *  An open config never changes. Any thread may call any function here, and none allocates or locks unless its note
 *  says so. Tables, rows, strings and lists point into the config and last until it is closed. A missing table (NULL),
 *  row (NULL), column (-1) or index (-1) may be passed on: the call that returns a status names what was missing.
 *
 *  Descriptors and the _info structs can grow in a later release. gw_value, gw_rows, gw_list and gw_node are plain
 *  values, to be copied freely, and keep their size. */
#ifndef GAMEWIRE_CONFIG_H
#define GAMEWIRE_CONFIG_H

#include <gamewire/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_config gw_config;
typedef struct gw_table gw_table;
typedef struct gw_row gw_row;

/** These numbers are in the file, and never change. */
typedef enum gw_type {
    GW_TYPE_NULL, /**< no column has it; the value of an empty cell does */
    GW_TYPE_BOOL,
    GW_TYPE_INT8,
    GW_TYPE_UINT8,
    GW_TYPE_INT16,
    GW_TYPE_UINT16,
    GW_TYPE_INT32,
    GW_TYPE_UINT32,
    GW_TYPE_INT64,
    GW_TYPE_UINT64,
    GW_TYPE_ENUM,
    GW_TYPE_DATE,     /**< days since 1970-01-01 */
    GW_TYPE_TIME,     /**< milliseconds since midnight, or a duration */
    GW_TYPE_DATETIME, /**< milliseconds since 1970-01-01 00:00, in no time zone */
    GW_TYPE_FLOAT,
    GW_TYPE_DOUBLE,
    GW_TYPE_STRING,
    /* Nested values. A cell of such a column holds rows of an inner table, which is the column's `target`. */
    GW_TYPE_STRUCT, /**< one row, whose columns are the members */
    GW_TYPE_CHOICE, /**< one row: the tag, which is an enum, and a nullable struct for each of its labels */
    GW_TYPE_MAP,    /**< a row for each entry: the key, the value, and a column for the library's own use */
    GW_TYPE_LIST,   /**< a row for each item, in one column: for items that are lists or maps, or may be null */
    GW_TYPE_ANY,    /**< a tree whose shape differs from cell to cell, which only a gw_node reads */
} gw_type;

/** A cell, an item of a list or a part of a key. */
typedef struct gw_value {
    gw_type type;
    int64_t integer;  /**< from GW_TYPE_BOOL to GW_TYPE_DATETIME; a uint64 keeps its bits */
    double real;      /**< float and double */
    const char *text; /**< a string, or an enum's label */
} gw_value;

/* ---- Opening ---- */

typedef struct gw_config_desc {
    const char *path;     /**< a file, which is read whole and may be overwritten afterwards; or else: */
    const void *bytes;    /**< memory, which must stay unchanged until the config is closed */
    size_t size;          /**< of `bytes` */
    bool copy;            /**< copy `bytes`, as happens anyway if they are not aligned to 8 */
    bool adopt;           /**< `bytes` came from `allocator`, and the config frees them, also if it fails to open */
    bool skip_checksum;   /**< for bytes verified already; damage can then give wrong values, but still no crash */
    uint64_t schema_hash; /**< refuse a file with another schema; 0 takes any */
    gw_allocator allocator;
} gw_config_desc;

/** Opens and verifies tables, or returns NULL. These allocate. A file that someone has forged cannot crash the calls
 *  here, though it holds what they like. Memory is used as gw_config_desc describes. */
GW_API gw_config *gw_config_open(const char *path, gw_error *error);
GW_API gw_config *gw_config_open_memory(const void *bytes, size_t size, gw_error *error);
/** gw_config_create(const gw_config_desc *desc, gw_error *error) is the same, with every setting. */
#define gw_config_create(...) gw_config_create_sized(sizeof(gw_config_desc), __VA_ARGS__)
GW_API gw_config *gw_config_create_sized(size_t desc_size, const gw_config_desc *desc, gw_error *error);

/** Adds an owner, who must also close it. Returns `config`. */
GW_API gw_config *gw_config_retain(gw_config *config);
/** The last owner's close frees it. Takes NULL. */
GW_API void gw_config_close(gw_config *config);
/** The bytes of the whole file. */
GW_API const void *gw_config_bytes(const gw_config *config, size_t *size);

/* ---- The schema. Names match in any ASCII letter case. ---- */

enum {
    GW_KEY_INDEX = 0, /**< every table's first index is its key */
    GW_MAX_INDEX_COLUMNS = 8,
};

typedef struct gw_column_info {
    const char *name;
    gw_type type; /**< of the items, for a list */
    bool is_list, nullable;
    const gw_table *target; /**< the table that it refers to, the inner table of a nested type, or NULL */
    const char *enum_name;  /**< "" unless the schema file names the enum, the flags or the struct */
    uint32_t label_count;   /**< of an enum, or of flags, whose type is GW_TYPE_INT32 */
    uint32_t offset;        /**< for generated code: the cell's first byte in a row... */
    uint32_t null_bit;      /**< ...and the bit of the row that is set when a nullable cell is empty */
} gw_column_info;

typedef struct gw_index_info {
    const char *name;
    bool unique;
    int column_count; /**< 0 for the key of a table that has none */
    int columns[GW_MAX_INDEX_COLUMNS];
} gw_index_info;

/** Covers every name, type and index, and no cell. */
GW_API uint64_t gw_config_schema_hash(const gw_config *config);
/** GW_OK, or GW_ERROR_SCHEMA if the hash is another. Generated code binds instead, which lets the schema grow. */
GW_API gw_status gw_config_check_schema(const gw_config *config, uint64_t schema_hash, gw_error *error);
/** For generated code. Gives the same tables with the table, column and index numbers of the schema that `outline`
 *  describes; anything that the file has gained comes after those. The result lasts as long as `config`, which takes
 *  the same numbers if nothing has been looked up in it, or reloaded over it, yet. This allocates on the first call for
 *  a schema that is not the file's own.
 *
 *  Returns NULL, with GW_ERROR_SCHEMA and the name of what differs, if the program could not read the file: for a lost
 *  table, column, index or reference, another type or key, a label with another number or under that of an old one, or
 *  a cell that may now be empty. */
GW_API const gw_config *gw_config_bind(const gw_config *config, const void *outline, size_t size, gw_error *error);
GW_API int gw_config_table_count(const gw_config *config);
/** NULL if there is none. Tables are in the order of their names, until a bound or reloaded file gains one. */
GW_API const gw_table *gw_config_table(const gw_config *config, const char *name);
GW_API const gw_table *gw_config_table_at(const gw_config *config, int position);

GW_API const char *gw_table_name(const gw_table *table);
GW_API int gw_table_column_count(const gw_table *table);
GW_API int gw_table_index_count(const gw_table *table);
/** The number of a column or an index, or -1. These compare names one by one, so keep the result. */
GW_API int gw_table_column(const gw_table *table, const char *name);
GW_API int gw_table_index(const gw_table *table, const char *name);
/** gw_table_column_info(const gw_table *table, int column, gw_column_info *info) describes a column, and
 *  gw_table_index_info an index. Both structs may gain fields at their end. */
#define gw_table_column_info(...) gw_table_column_info_sized(sizeof(gw_column_info), __VA_ARGS__)
#define gw_table_index_info(...) gw_table_index_info_sized(sizeof(gw_index_info), __VA_ARGS__)
GW_API gw_status gw_table_column_info_sized(size_t info_size, const gw_table *table, int column, gw_column_info *info);
GW_API gw_status gw_table_index_info_sized(size_t info_size, const gw_table *table, int index, gw_index_info *info);
/** One of an enum column's labels, with its number. */
GW_API gw_status gw_table_label(const gw_table *table, int column, uint32_t position, gw_value *label);

/* ---- Finding rows ---- */

/** The rows in the order of the source. NULL past the end. */
GW_API uint32_t gw_table_row_count(const gw_table *table);
GW_API const gw_row *gw_table_row(const gw_table *table, uint32_t position);

/** The row with this key. NULL if there is none, or if the key is not one column of that kind; gw_table_select_one
 *  tells these apart. An enum's label is a string key. */
GW_API const gw_row *gw_table_find(const gw_table *table, int64_t key);
GW_API const gw_row *gw_table_find_string(const gw_table *table, const char *key);

/** A query's result, in the order of the index and then of the source. There is nothing to free. Change no field. */
typedef struct gw_rows {
    uint32_t count;
    uint32_t first; /**< private, as are the fields below */
    const void *order;
    const gw_table *table;
} gw_rows;

/** NULL past the end. */
GW_API const gw_row *gw_rows_at(const gw_rows *rows, uint32_t position);

typedef enum gw_nearest {
    GW_AT_OR_BELOW,
    GW_AT_OR_ABOVE,
} gw_nearest;

/* A key is `count` values for the first `count` columns of an index. An enum takes its number or its label, and a
 * float takes an integer too. A whole key takes constant time, and anything else a binary search. A failed query leaves
 * `rows` empty and `row` NULL. */

/** The rows that match, perhaps none. With no values, every row. */
GW_API gw_status gw_table_select(const gw_table *table, int index, const gw_value *key, size_t count, gw_rows *rows);
/** The first row that matches, or GW_ERROR_NO_ROW. */
GW_API gw_status gw_table_select_one(const gw_table *table, int index, const gw_value *key, size_t count,
                                     const gw_row **row);
/** The rows from `low` to `high`, both included. Strings order by their bytes and enums by their numbers, and empty
 * cells come first. NULL leaves that end open for the key's last value: the values before it must match, and empty
 * cells stay out. */
GW_API gw_status gw_table_range(const gw_table *table, int index, const gw_value *low, const gw_value *high,
                                size_t count, gw_rows *rows);
/** The first row with the nearest value to the key's last, among those that match the values before it; or
 *  GW_ERROR_NO_ROW. An empty cell is near nothing. */
GW_API gw_status gw_table_nearest(const gw_table *table, int index, const gw_value *key, size_t count, gw_nearest side,
                                  const gw_row **row);

static inline gw_value gw_key_int(int64_t integer)
{
    gw_value value = {GW_TYPE_INT64, integer, 0, NULL};
    return value;
}

static inline gw_value gw_key_float(double real)
{
    gw_value value = {GW_TYPE_DOUBLE, 0, real, NULL};
    return value;
}

/** NULL matches empty cells. */
static inline gw_value gw_key_string(const char *text)
{
    gw_value value = {text ? GW_TYPE_STRING : GW_TYPE_NULL, 0, 0, text};
    return value;
}

/* ---- Reading cells ----
 * Each returns GW_OK, or leaves the result alone and returns GW_ERROR_NO_TABLE, GW_ERROR_NO_COLUMN, GW_ERROR_NO_ROW
 * (also for a row of another table), GW_ERROR_TYPE or GW_ERROR_NULL. */

/** An integer, enum, date or time. GW_ERROR_TOO_LARGE for a uint64 above INT64_MAX, which gw_table_value reads. */
GW_API gw_status gw_table_int(const gw_table *table, const gw_row *row, int column, int64_t *value);
/** A float, a double, or an integer of up to 53 bits. */
GW_API gw_status gw_table_float(const gw_table *table, const gw_row *row, int column, double *value);
GW_API gw_status gw_table_bool(const gw_table *table, const gw_row *row, int column, bool *value);
/** A string or an enum's label: UTF-8, ended by a NUL. Also a double as it was typed, such as 1.10, if its
 *  column has no declared type. */
GW_API gw_status gw_table_string(const gw_table *table, const gw_row *row, int column, const char **value);
/** Anything but a list or a nested value. An empty cell gives GW_OK and GW_TYPE_NULL. */
GW_API gw_status gw_table_value(const gw_table *table, const gw_row *row, int column, gw_value *value);
/** The row that a reference names, in the column's `target` table. */
GW_API gw_status gw_table_follow(const gw_table *table, const gw_row *row, int column, const gw_row **target);

typedef struct gw_list {
    uint32_t count;
    int column;
    const gw_table *table;
    const void *items; /**< an array of the C type, for integers and floats */
} gw_list;

GW_API gw_status gw_table_list(const gw_table *table, const gw_row *row, int column, gw_list *list);
/** GW_ERROR_NOT_FOUND past the end. */
GW_API gw_status gw_list_value(const gw_list *list, uint32_t position, gw_value *value);
GW_API gw_status gw_list_follow(const gw_list *list, uint32_t position, const gw_row **target);

/* ---- Nested values ---- */

/** The rows that a nested cell holds. Read them with `rows->table`, as those of any table. This is the fast way through
 *  a list of structs. A failure leaves `rows` empty. */
GW_API gw_status gw_table_rows(const gw_table *table, const gw_row *row, int column, gw_rows *rows);

/** Any cell, or any part of one, seen as in JSON, for code that knows no schema. A choice is a struct: its tag, and
 * then the chosen members. */
typedef struct gw_node {
    gw_value value; /**< what has parts has only a type: GW_TYPE_LIST, GW_TYPE_STRUCT or GW_TYPE_MAP */
    gw_value key;   /**< a column's or a member's name, a map's key, or an item's position */
    uint32_t count; /**< of its parts */
    uint32_t first; /**< private, as are the fields below */
    uint32_t depth;
    int column;
    const gw_table *table;
} gw_node;

/* `part` may be `node` itself, to go down in place. A failure leaves it alone. */

GW_API gw_status gw_table_node(const gw_table *table, const gw_row *row, int column, gw_node *node);
/** An item, a member or an entry, in the order of the source. GW_ERROR_NOT_FOUND past the end. */
GW_API gw_status gw_node_at(const gw_node *node, uint32_t position, gw_node *part);
/** A member by its name, which compares names one by one; or an entry by its key, in constant time. GW_ERROR_NOT_FOUND
 *  if there is none, and GW_ERROR_TYPE if the node is neither a struct nor a map. */
GW_API gw_status gw_node_find(const gw_node *node, gw_value key, gw_node *part);
/** The row that a reference names, and its table. */
GW_API gw_status gw_node_follow(const gw_node *node, const gw_table **table, const gw_row **row);

/* ---- Hot reload ---- */

/** Holds the newest good version of some tables. A later version may add tables, columns, indexes and labels, and the
 *  numbers of those before keep their meaning. One that the game could not read with them is refused by name. */
typedef struct gw_live_config gw_live_config;

typedef struct gw_live_config_desc {
    const char *path;         /**< the file; or else the first version's... */
    const void *bytes;        /**< ...bytes, which are copied */
    size_t size;              /**< of `bytes` */
    uint64_t schema_hash;     /**< the first version's schema; 0 takes any */
    bool allow_schema_change; /**< take any later version; the game then looks its numbers up again in each */
    gw_allocator allocator;
    /** From generated code. Each version must then fit this alone, and not the one before, so a patch can be taken
     * back. Only what the outline has keeps its number. It is copied. */
    const void *outline;
    size_t outline_size;
} gw_live_config_desc;

/** gw_live_config_create(const gw_live_config_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_live_config_create(...) gw_live_config_create_sized(sizeof(gw_live_config_desc), __VA_ARGS__)
GW_API gw_live_config *gw_live_config_create_sized(size_t desc_size, const gw_live_config_desc *desc, gw_error *error);
/** No other call on `live` may be running. Acquired versions stay valid. Takes NULL. */
GW_API void gw_live_config_destroy(gw_live_config *live);

/** The newest version, valid until you gw_config_close it. It locks just long enough to copy a pointer. */
GW_API gw_config *gw_live_config_acquire(gw_live_config *live);
/** Starts at 1, and grows with each new version. */
GW_API uint64_t gw_live_config_version(gw_live_config *live);
/** Swaps in the file if it has changed; if not, this reads only its header. After an error the old version stays. */
GW_API gw_status gw_live_config_reload(gw_live_config *live, gw_error *error);
/** Swaps in a copy of `bytes`, such as a download. A reload then keeps it until the file changes. */
GW_API gw_status gw_live_config_replace(gw_live_config *live, const void *bytes, size_t size, gw_error *error);

#ifdef __cplusplus
}
#endif

#include <gamewire/config_inline.h>

#endif
