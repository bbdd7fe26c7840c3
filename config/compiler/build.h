// One run of the compiler: its memory, its problems and its limits.
#ifndef GAMEWIRE_CONFIG_BUILD_H
#define GAMEWIRE_CONFIG_BUILD_H

#include "config/compiler/text.h"
#include <gamewire/config_compiler.h>

// docs/tables-reference.md states these.
enum {
    GWI_MAX_SOURCE_BYTES = 1 << 30,
    GWI_MAX_UNZIPPED_BYTES = 2000 << 20,
    GWI_MAX_CELL_BYTES = 1 << 20,
    GWI_MAX_CELLS = 100 * 1000 * 1000,
    GWI_FREE_CELLS = 5 * 1000 * 1000, // up to here, a table may be as sparse as it likes
    GWI_MAX_COLUMNS = 4096,
    GWI_MAX_NAME_BYTES = 1024, // in XML and JSON, where each value repeats the work on its name
    GWI_MAX_SHEETS = 4096,
};

typedef struct gwi_build {
    gw_compile_desc desc;
    struct gwi_allocation *allocations;
    bool out_of_memory; // whoever sees a failed allocation just returns, and the run ends after that stage
    bool has_several_tables;
    size_t error_count;
    gw_error first_error;
} gwi_build;

// The build owns all its memory and frees what is left at the end, so no error path has to.
void *gwi_take(gwi_build *build, size_t count, size_t item_size); // zeroed
void gwi_drop(gwi_build *build, void *memory);
void gwi_drop_all(gwi_build *build);
// These give "" if there is no memory.
const char *gwi_keep(gwi_build *build, gw_text text);
const char *gwi_join(gwi_build *build, const char *first, const char *between, const char *second);

#define GWI_ARRAY(type)                                       \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }
typedef GWI_ARRAY(char) gwi_chars;

bool gwi_enlarge(gwi_build *build, void *array, size_t item_size, size_t more);
// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers
#define GWI_ROOM(build, array, more) \
    ((array)->capacity - (array)->count >= (more) || gwi_enlarge(build, array, sizeof *(array)->items, more))
// NOLINTEND(bugprone-sizeof-expression)
#define GWI_PUSH(build, array, ...) \
    (GWI_ROOM(build, array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `item`
#define GWI_EACH(type, item, array) \
    for (type *item = (array).items; item && item < (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool gwi_append(gwi_build *build, gwi_chars *chars, const void *bytes, size_t size)
{
    if (!GWI_ROOM(build, chars, size))
        return false;
    if (size)
        memcpy(chars->items + chars->count, bytes, size);
    chars->count += size;
    return true;
}

// Where a problem is. Zero fields do not apply; rows and columns count from 1.
typedef struct gwi_place {
    const char *file, *sheet, *column_name;
    uint32_t line, row, column;
} gwi_place;

// Returns false, for the caller to return.
GWI_COLD GWI_PRINTF(3, 4) bool gwi_error(gwi_build *build, gwi_place place, const char *format, ...);
GWI_COLD GWI_PRINTF(3, 4) void gwi_warn(gwi_build *build, gwi_place place, const char *format, ...);
GWI_COLD GWI_PRINTF(3, 4) void gwi_note(gwi_build *build, gwi_place place, const char *format, ...);
void gwi_progress(gwi_build *build, const char *activity, const char *name, size_t done, size_t total);

// Someone's text for a message: in quotes, cut short, and without control characters.
typedef struct gwi_quoted {
    char text[128];
} gwi_quoted;
gwi_quoted gwi_quote(gw_text text);
#define GWI_QUOTE(string) gwi_quote(gwi_text(string)).text

// Strings, each stored once and ended by a NUL. Offset 0 is "".
typedef struct gwi_strings {
    gwi_chars text;
    struct gwi_string_slot *slots;
    size_t slot_count, count;
} gwi_strings;

uint32_t gwi_intern(gwi_build *build, gwi_strings *strings, gw_text text);
// Says that the text will be interned soon, so that its cache miss overlaps other work.
void gwi_expect_string(const gwi_strings *strings, gw_text text);

// Numbers by name, in any ASCII letter case. It borrows the names.
typedef struct gwi_names {
    struct gwi_name_slot *slots;
    size_t slot_count, count;
} gwi_names;

// The name must not be there yet.
bool gwi_add_name(gwi_build *build, gwi_names *names, const char *name, size_t number);
// SIZE_MAX if there is none.
size_t gwi_number_named(const gwi_names *names, gw_text name);

#endif
