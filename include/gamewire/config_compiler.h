/** The table compiler, for tools and editors: link gamewire::config_compiler. A game needs only config.h.
 *  Any thread may call these functions, and several may run at once. */
#ifndef GAMEWIRE_CONFIG_COMPILER_H
#define GAMEWIRE_CONFIG_COMPILER_H

#include <gamewire/config.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_table_source {
    const char *path;  /**< a file or a folder; its ending gives the format, and its stem names the table */
    const void *bytes; /**< if set, the file's content, and `path` is only a name */
    size_t size;
} gw_table_source;

/** Something wrong with a source. The strings last until the callback returns, and are "" where they do not apply. */
typedef struct gw_table_problem {
    bool is_error;       /**< a warning does not fail the build */
    const char *message; /**< the whole of it, for a person */
    const char *file, *sheet, *cell, *column;
    uint32_t line; /**< of a text file, or 0 */
    bool is_note;  /**< less than a warning: it names a title or descriptions that are left out */
} gw_table_problem;

typedef struct gw_compile_desc {
    const gw_table_source *sources;
    size_t source_count;
    gw_table_source schema;  /**< default: the source named schema.json, if there is one */
    const char *const *keys; /**< each "[TABLE=]A+B"; default: the column named id, or else the first */
    size_t key_count;
    const char *const *indexes; /**< in the same form */
    size_t index_count;
    bool server; /**< keep the columns that are marked for the server */

    /* How to read sources for which the schema does not say. By default an ambiguous file is an error. */
    const char *encoding;    /**< iconv's name, for text without a byte-order mark; default UTF-8 */
    const char *separator;   /**< one character, or "tab" */
    const char *decimal;     /**< "." or "," */
    const char *dates;       /**< "dmy" or "mdy" */
    const char *row_element; /**< the XML element that is a row */
    uint32_t header_row;     /**< the row of column names, from 1 */

    void (*on_problem)(const gw_table_problem *problem, void *user);
    void (*on_progress)(const char *activity, const char *name, double fraction, void *user);
    void *user;
    gw_allocator allocator; /**< expat, libzip, Jansson and iconv use malloc all the same */

    /* A sheet's description, where the schema gives none. By default it is worked out from the sheet. */
    const char *header;  /**< what each top row holds, in the words skip, names, groups, types and letters */
    const char *comment; /**< leaves out each row whose first filled cell starts so; "" says that none is a comment */
    const char *empty;   /**< what an empty cell is: "error", "zero", "null", or "above" to repeat that cell */
    bool continued;      /**< a row with an empty key goes on with the record above */
    bool vertical;       /**< rows and columns swap */

    /** If the sources have no errors, gets a schema that states what was inferred. It lasts until this returns. */
    void (*on_schema)(const char *json, void *user);

    /** Each "TABLE=PATTERN" makes one table of the files or the tables that match, where * stands for any letters. */
    const char *const *merges;
    size_t merge_count;
    const char *output; /**< a file that the caller means to replace, and which must therefore be no source */
} gw_compile_desc;

/** gw_config_compile(const gw_compile_desc *desc, gw_error *error) compiles and checks the sources, and returns the
 * tables open; gw_config_close frees them. If the sources have errors, each goes to on_problem, and this returns NULL
 * with GW_ERROR_DATA and the first. */
#define gw_config_compile(...) gw_config_compile_sized(sizeof(gw_compile_desc), __VA_ARGS__)
GW_API gw_config *gw_config_compile_sized(size_t desc_size, const gw_compile_desc *desc, gw_error *error);

/** gw_config_source_stamp(const gw_compile_desc *desc) gives a number that changes when a source or the schema is
 * saved, added or removed. It reads no file's content. */
#define gw_config_source_stamp(...) gw_config_source_stamp_sized(sizeof(gw_compile_desc), __VA_ARGS__)
GW_API uint64_t gw_config_source_stamp_sized(size_t desc_size, const gw_compile_desc *desc);

/** Writes the table file in one step: a reader sees the old bytes or the new, and a failure leaves the old. */
GW_API gw_status gw_config_save(const gw_config *config, const char *path, gw_error *error);

/** The type's name in a type row, such as "int" or "datetime". */
GW_API const char *gw_type_name(gw_type type);

enum {
    GW_VALUE_TEXT_BYTES = 48
};

/** A value as text that reads back the same, in any locale: its own text, or `buffer`. Dates are ISO 8601. */
GW_API const char *gw_value_format(const gw_value *value, char buffer[GW_VALUE_TEXT_BYTES]);
/** Reads text as a key for a column of `type`. A string, or an enum's label, points into `text`. */
GW_API gw_status gw_value_parse(gw_type type, const char *text, gw_value *value, gw_error *error);

#ifdef __cplusplus
}
#endif
#endif
