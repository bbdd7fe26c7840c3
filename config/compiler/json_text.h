// What can be learnt of JSON without building its tree, which takes many times the text's size.
#ifndef GAMEWIRE_CONFIG_JSON_TEXT_H
#define GAMEWIRE_CONFIG_JSON_TEXT_H

#include "config/compiler/build.h"

#include <jansson.h>

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `member`
#define GWI_EACH_MEMBER(member, object) \
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member))
// NOLINTEND(bugprone-macro-parentheses)

typedef struct gwi_json_extent {
    size_t size, commas, parts; // parts: objects, arrays and members
} gwi_json_extent;

// These take text that a NUL ends, and leave it to Jansson to find what is wrong with it.
gwi_json_extent gwi_measure_json(const char *value);
// Whether an object is like {"weapons": {"sword": {...}, "bow": {...}}, "armor": {...}}, rather than rows by name.
bool gwi_has_keyed_tables(gwi_build *build, const char *object);
// Whether an object has a plain value, as a row has and a set of rows or tables has not.
bool gwi_is_json_record(const char *object);

// Whether an array, which may have gaps, starts with a row or has none.
bool gwi_has_json_rows(const char *array);
// Whether an object has only arrays of values, among which a few empty ones are values too, rather than tables.
bool gwi_has_keyed_lists(const char *object);

// Whether two names that match differ in the case of a letter that stands alone, as "tiles.w" and "tiles.W" do. Such
// names are symbols, and no slip. Returns that letter's position from 1, or 0.
size_t gwi_differing_symbol(const char *name, gw_text other);

// Games' own loaders tend to allow comments and trailing commas. This puts spaces in their place.
void gwi_blank_json_comments(char *text);

// Jansson's message, or a plainer one for what people expect JSON to allow.
const char *gwi_json_problem(gw_text text, const json_error_t *error);

#endif
