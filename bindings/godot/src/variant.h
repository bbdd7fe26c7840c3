// Godot's values. A gd_variant that is passed or returned by value changes owner, and one behind a pointer is lent.
// Nil, bools and numbers need no gd_free.
#ifndef GAMEWIRE_GODOT_VARIANT_H
#define GAMEWIRE_GODOT_VARIANT_H

#include "engine.h"

#include <gamewire/base.h>

#define GD_NIL ((gd_variant){{0}})
// The last two arguments of a function that takes several values.
#define GD_VALUES(...) (gd_variant[]){__VA_ARGS__}, sizeof((gd_variant[]){__VA_ARGS__}) / sizeof(gd_variant)

enum {
    GD_MAX_ARGUMENTS = 4
};

void gd_start_variants(void);
void gd_stop_variants(void);

// From Godot's own form of that type, such as an int64_t or the pointer to an object.
gd_variant gd_wrap(gd_type type, const void *native);
gd_variant gd_empty(gd_type type);
gd_variant gd_bool(bool value);
gd_variant gd_int(int64_t value);
gd_variant gd_float(double value);
gd_variant gd_string(const char *text);
gd_variant gd_name(const char *text);
// Makes nil or a PackedByteArray hold these bytes. False if there is no memory.
bool gd_set_bytes(gd_variant *array, const void *bytes, size_t size);
// Nil if there is no memory.
gd_variant gd_bytes(const void *bytes, size_t size);
gd_variant gd_copy(const gd_variant *value);
// A copy that shares no array or dictionary with the value.
gd_variant gd_clone(const gd_variant *value);
// Converts as GDScript does for an argument, or returns false.
bool gd_cast(const gd_variant *value, gd_type type, gd_variant *result);
void gd_free(gd_variant *value);
void gd_free_all(gd_variant *values, size_t count);
void gd_assign(gd_variant *target, gd_variant value);
// The same for a Variant of Godot's, which may be smaller than ours.
void gd_hand_over(void *target, gd_variant value);

// These need a value of that very type.
void *gd_unwrap(gd_type type, const gd_variant *value);
bool gd_bool_of(const gd_variant *value);
int64_t gd_int_of(const gd_variant *value);
double gd_float_of(const gd_variant *value);
const void *gd_bytes_of(const gd_variant *value, size_t *size);

// For arrays of any kind.
size_t gd_size(const gd_variant *array);
gd_variant gd_at(const gd_variant *array, size_t position);
void gd_append(gd_variant *array, gd_variant value);
// An Array of that many nulls, and a way to fill it that is quicker than appending.
gd_variant gd_array(size_t count);
void gd_set_at(const gd_variant *array, size_t position, gd_variant value);

gd_variant gd_keys(const gd_variant *dictionary);
// For a key that the dictionary has.
const gd_variant *gd_get(const gd_variant *dictionary, const gd_variant *key);
void gd_put(const gd_variant *dictionary, gd_variant key, gd_variant value);
void gd_put_shared(const gd_variant *dictionary, const gd_variant *key, gd_variant value);

// These free the arguments.
gd_variant gd_invoke(const gd_variant *target, const char *method, gd_variant *arguments, size_t count);
gd_variant gd_invoke_singleton(const char *singleton, const char *method, gd_variant *arguments, size_t count);
void gd_emit(void *object, const gd_variant *signal, gd_variant *arguments, size_t count);

void gd_notify(void *object, int64_t notification);
// Returns false if the callable is gone or does not take that argument. The callable must outlast the call.
bool gd_run(const gd_variant *callable, const gd_variant *argument);

#endif
