#include "variant.h"

#include <string.h>

// What Godot would otherwise look up for each packet.
static gd_converter wrappers[GD_TYPE_PACKED_STRING_ARRAY + 1];
static gd_unwrapper unwrappers[GD_TYPE_PACKED_STRING_ARRAY + 1];
static gd_builtin_method bytes_size, bytes_resize, array_resize;
static const void *emit_signal, *notify;
static gd_variant call_name, size_name, keys_name;
static size_t variant_bytes; // in this build of Godot

static gd_builtin_method find_method(gd_type type, const char *method, int64_t hash)
{
    gd_variant name = gd_name(method);
    gd_builtin_method found = godot.variant_get_ptr_builtin_method(type, gd_unwrap(GD_TYPE_STRING_NAME, &name), hash);
    gd_free(&name);
    return found;
}

static const void *find_object_method(const char *method, int64_t hash)
{
    gd_variant names[] = {gd_name("Object"), gd_name(method)};
    const void *found = godot.classdb_get_method_bind(gd_unwrap(GD_TYPE_STRING_NAME, &names[0]),
                                                      gd_unwrap(GD_TYPE_STRING_NAME, &names[1]), hash);
    gd_free_all(names, 2);
    return found;
}

static void *item_of(const gd_variant *array, size_t position)
{
    return godot.array_operator_index(gd_unwrap(GD_TYPE_ARRAY, array), (int64_t)position);
}

// A build with double precision has larger ones.
static void measure_variants(void)
{
    gd_variant array = gd_array(2);
    variant_bytes = (size_t)((char *)item_of(&array, 1) - (char *)item_of(&array, 0));
    gd_free(&array);
}

void gd_start_variants(void)
{
    for (gd_type type = GD_TYPE_BOOL; type <= GD_TYPE_PACKED_STRING_ARRAY; type++) {
        wrappers[type] = godot.get_variant_from_type_constructor(type);
        unwrappers[type] = godot.variant_get_ptr_internal_getter(type);
    }
    bytes_size = find_method(GD_TYPE_PACKED_BYTE_ARRAY, "size", GD_HASH_PackedByteArray_size);
    bytes_resize = find_method(GD_TYPE_PACKED_BYTE_ARRAY, "resize", GD_HASH_PackedByteArray_resize);
    array_resize = find_method(GD_TYPE_ARRAY, "resize", GD_HASH_Array_resize);
    emit_signal = find_object_method("emit_signal", GD_HASH_Object_emit_signal);
    notify = find_object_method("notification", GD_HASH_Object_notification);
    call_name = gd_name("call");
    size_name = gd_name("size");
    keys_name = gd_name("keys");
    measure_variants();
}

void gd_stop_variants(void)
{
    gd_free_all(GD_VALUES(call_name, size_name, keys_name));
}

gd_variant gd_wrap(gd_type type, const void *native)
{
    if (type == GD_TYPE_NIL) // a parameter that takes any type
        return gd_copy(native);
    gd_variant value;
    wrappers[type](&value, (void *)native);
    return value;
}

gd_variant gd_empty(gd_type type)
{
    gd_variant value;
    godot.variant_construct(type, &value, NULL, 0, &(gd_call_error){0});
    return value;
}

gd_variant gd_bool(bool value)
{
    return gd_wrap(GD_TYPE_BOOL, &(uint8_t){value});
}

gd_variant gd_int(int64_t value)
{
    return gd_wrap(GD_TYPE_INT, &value);
}

gd_variant gd_float(double value)
{
    return gd_wrap(GD_TYPE_FLOAT, &value);
}

static gd_variant make_text(gd_type type, void (*make)(void *, const char *), const char *text)
{
    void *native;
    make(&native, text ? text : "");
    gd_variant value = gd_wrap(type, &native);
    godot.variant_get_ptr_destructor(type)(&native);
    return value;
}

gd_variant gd_string(const char *text)
{
    return make_text(GD_TYPE_STRING, godot.string_new_with_utf8_chars, text);
}

gd_variant gd_name(const char *text)
{
    return make_text(GD_TYPE_STRING_NAME, godot.string_name_new_with_utf8_chars, text);
}

bool gd_set_bytes(gd_variant *array, const void *bytes, size_t size)
{
    if (!godot.variant_get_type(array))
        *array = gd_empty(GD_TYPE_PACKED_BYTE_ARRAY);
    void *native = gd_unwrap(GD_TYPE_PACKED_BYTE_ARRAY, array);
    int64_t wanted = (int64_t)size, error;
    bytes_resize(native, (const void *[]){&wanted}, &error, 1);
    void *space = error || !size ? NULL : godot.packed_byte_array_operator_index(native, 0);
    if (space)
        memcpy(space, bytes, size);
    return space || !size;
}

gd_variant gd_bytes(const void *bytes, size_t size)
{
    gd_variant array = GD_NIL;
    if (!gd_set_bytes(&array, bytes, size))
        gd_free(&array);
    return array;
}

gd_variant gd_copy(const gd_variant *value)
{
    gd_variant copy;
    godot.variant_new_copy(&copy, value);
    return copy;
}

gd_variant gd_clone(const gd_variant *value)
{
    gd_variant clone;
    godot.variant_duplicate(value, &clone, true);
    return clone;
}

bool gd_cast(const gd_variant *value, gd_type type, gd_variant *result)
{
    if (!godot.variant_can_convert_strict(godot.variant_get_type(value), type))
        return false;
    gd_call_error error = {0};
    godot.variant_construct(type, result, (const void *[]){value}, 1, &error);
    return !error.error;
}

void gd_free(gd_variant *value)
{
    godot.variant_destroy(value);
    *value = GD_NIL;
}

void gd_free_all(gd_variant *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gd_free(&values[i]);
}

void gd_assign(gd_variant *target, gd_variant value)
{
    gd_variant old = *target;
    *target = value;
    gd_free(&old);
}

void gd_hand_over(void *target, gd_variant value)
{
    godot.variant_destroy(target);
    memcpy(target, &value, variant_bytes);
}

void *gd_unwrap(gd_type type, const gd_variant *value)
{
    return unwrappers[type]((void *)value);
}

bool gd_bool_of(const gd_variant *value)
{
    return *(const bool *)gd_unwrap(GD_TYPE_BOOL, value);
}

int64_t gd_int_of(const gd_variant *value)
{
    return *(const int64_t *)gd_unwrap(GD_TYPE_INT, value);
}

double gd_float_of(const gd_variant *value)
{
    return *(const double *)gd_unwrap(GD_TYPE_FLOAT, value);
}

const void *gd_bytes_of(const gd_variant *value, size_t *size)
{
    void *array = gd_unwrap(GD_TYPE_PACKED_BYTE_ARRAY, value);
    int64_t count;
    bytes_size(array, NULL, &count, 0);
    *size = (size_t)count;
    return count ? godot.packed_byte_array_operator_index_const(array, 0) : NULL;
}

static gd_variant call_named(const gd_variant *target, const gd_variant *name, const void *const *arguments,
                             size_t count, gd_call_error *error)
{
    gd_variant result;
    godot.variant_call((void *)target, gd_unwrap(GD_TYPE_STRING_NAME, name), arguments, (int64_t)count, &result, error);
    return result;
}

size_t gd_size(const gd_variant *array)
{
    gd_variant size = call_named(array, &size_name, NULL, 0, &(gd_call_error){0});
    return (size_t)gd_int_of(&size);
}

gd_variant gd_at(const gd_variant *array, size_t position)
{
    gd_variant item;
    godot.variant_get_indexed(array, (int64_t)position, &item, &(uint8_t){0}, &(uint8_t){0});
    return item;
}

void gd_append(gd_variant *array, gd_variant value)
{
    gd_invoke(array, "append", &value, 1);
}

gd_variant gd_array(size_t count)
{
    gd_variant array = gd_empty(GD_TYPE_ARRAY);
    array_resize(gd_unwrap(GD_TYPE_ARRAY, &array), (const void *[]){&(int64_t){(int64_t)count}}, &(int64_t){0}, 1);
    return array;
}

void gd_set_at(const gd_variant *array, size_t position, gd_variant value)
{
    void *item = item_of(array, position);
    if (item) // or else Godot had no memory for the array, and has said so
        gd_hand_over(item, value);
    else
        gd_free(&value);
}

gd_variant gd_keys(const gd_variant *dictionary)
{
    return call_named(dictionary, &keys_name, NULL, 0, &(gd_call_error){0});
}

const gd_variant *gd_get(const gd_variant *dictionary, const gd_variant *key)
{
    return godot.dictionary_operator_index(gd_unwrap(GD_TYPE_DICTIONARY, dictionary), key);
}

void gd_put_shared(const gd_variant *dictionary, const gd_variant *key, gd_variant value)
{
    gd_hand_over(godot.dictionary_operator_index(gd_unwrap(GD_TYPE_DICTIONARY, dictionary), key), value);
}

void gd_put(const gd_variant *dictionary, gd_variant key, gd_variant value)
{
    gd_put_shared(dictionary, &key, value);
    gd_free(&key);
}

gd_variant gd_invoke(const gd_variant *target, const char *method, gd_variant *arguments, size_t count)
{
    const void *pointers[GD_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++)
        pointers[i] = &arguments[i];
    gd_variant name = gd_name(method), result = call_named(target, &name, pointers, count, &(gd_call_error){0});
    gd_free(&name);
    gd_free_all(arguments, count);
    return result;
}

gd_variant gd_invoke_singleton(const char *singleton, const char *method, gd_variant *arguments, size_t count)
{
    gd_variant name = gd_name(singleton);
    void *object = godot.global_get_singleton(gd_unwrap(GD_TYPE_STRING_NAME, &name));
    gd_variant target = gd_wrap(GD_TYPE_OBJECT, &object), result = gd_invoke(&target, method, arguments, count);
    gd_free_all(GD_VALUES(name, target));
    return result;
}

void gd_emit(void *object, const gd_variant *signal, gd_variant *arguments, size_t count)
{
    const void *pointers[1 + GD_MAX_ARGUMENTS] = {signal};
    for (size_t i = 0; i < count; i++)
        pointers[1 + i] = &arguments[i];
    gd_variant result;
    godot.object_method_bind_call(emit_signal, object, pointers, 1 + (int64_t)count, &result, &(gd_call_error){0});
    gd_free_all(arguments, count);
}

void gd_notify(void *object, int64_t notification)
{
    gd_variant what = gd_int(notification), result;
    godot.object_method_bind_call(notify, object, (const void *[]){&what}, 1, &result, &(gd_call_error){0});
}

bool gd_run(const gd_variant *callable, const gd_variant *argument)
{
    gd_call_error error = {0};
    gd_variant result = call_named(callable, &call_name, (const void *[]){argument}, 1, &error);
    godot.variant_destroy(&result);
    return !error.error;
}
