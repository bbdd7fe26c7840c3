// The part of Godot's C interface that the extension uses, as of Godot 4.4. Members have Godot's names, and
// tests/interface.py checks every declaration here against what Godot dumps.
#ifndef GAMEWIRE_GODOT_ENGINE_H
#define GAMEWIRE_GODOT_ENGINE_H

#include <stdint.h>

typedef enum gd_type {
    GD_TYPE_NIL = 0,
    GD_TYPE_BOOL = 1,
    GD_TYPE_INT = 2,
    GD_TYPE_FLOAT = 3,
    GD_TYPE_STRING = 4,
    GD_TYPE_STRING_NAME = 21,
    GD_TYPE_OBJECT = 24,
    GD_TYPE_CALLABLE = 25,
    GD_TYPE_DICTIONARY = 27,
    GD_TYPE_ARRAY = 28,
    GD_TYPE_PACKED_BYTE_ARRAY = 29,
    GD_TYPE_PACKED_INT64_ARRAY = 31,
    GD_TYPE_PACKED_STRING_ARRAY = 34,
} gd_type;

enum {
    GD_INITIALIZATION_SCENE = 2,
    GD_CALL_ERROR_INVALID_ARGUMENT = 2,
    GD_CALL_ERROR_TOO_MANY_ARGUMENTS = 3,
    GD_CALL_ERROR_TOO_FEW_ARGUMENTS = 4,
    GD_METHOD_FLAG_NORMAL = 1,
    GD_PROPERTY_HINT_RANGE = 1,
    GD_PROPERTY_HINT_ENUM_SUGGESTION = 3,
    GD_PROPERTY_HINT_FILE = 13,
    GD_PROPERTY_USAGE_DEFAULT = 6,
    GD_PROPERTY_USAGE_CLASS_IS_ENUM = 65536,
    GD_PROPERTY_USAGE_NIL_IS_VARIANT = 131072,
    GD_PROCESS_MODE_ALWAYS = 3,
    GD_NOTIFICATION_POSTINITIALIZE = 0,
    GD_NOTIFICATION_ENTER_TREE = 10,
    GD_NOTIFICATION_EXIT_TREE = 11,
    GD_NOTIFICATION_PAUSED = 14,
    GD_NOTIFICATION_UNPAUSED = 15,
    GD_NOTIFICATION_APPLICATION_RESUMED = 2014,
    GD_NOTIFICATION_APPLICATION_PAUSED = 2015,
    GD_OK = 0,
    GD_FAILED = 1,
    GD_ERR_UNAVAILABLE = 2,
    GD_ERR_UNAUTHORIZED = 4,
    GD_ERR_PARAMETER_RANGE_ERROR = 5,
    GD_ERR_OUT_OF_MEMORY = 6,
    GD_ERR_TIMEOUT = 24,
    GD_ERR_CANT_CONNECT = 25,
    GD_ERR_CANT_RESOLVE = 26,
    GD_ERR_CONNECTION_ERROR = 27,
    GD_ERR_INVALID_DATA = 30,
    GD_ERR_INVALID_PARAMETER = 31,
    GD_ERR_ALREADY_EXISTS = 32,
    GD_ERR_DOES_NOT_EXIST = 33,
    GD_ERR_BUSY = 44,
    GD_ERR_SKIP = 45,
};

// Godot finds a method by its name and a hash of its signature. Those that are not called often go by name alone.
#define GD_HASH_Array_resize 848867239
#define GD_HASH_PackedByteArray_size 3173160232
#define GD_HASH_PackedByteArray_resize 848867239
#define GD_HASH_Object_emit_signal 4047867050
#define GD_HASH_Object_notification 4023243586

// Room for a value of any type in any build. Zeros are nil. It may be moved, but only gd_copy copies it.
typedef struct gd_variant {
    uint64_t opaque[5];
} gd_variant;

typedef struct gd_call_error {
    uint32_t error;
    int32_t argument;
    int32_t expected;
} gd_call_error;

typedef struct gd_property_info {
    gd_type type;
    void *name;
    void *class_name;
    uint32_t hint;
    void *hint_string;
    uint32_t usage;
} gd_property_info;

typedef struct gd_class_method_info {
    void *name;
    void *method_userdata;
    void (*call_func)(void *, void *, const void *const *, int64_t, void *, gd_call_error *);
    void (*ptrcall_func)(void *, void *, const void *const *, void *);
    uint32_t method_flags;
    uint8_t has_return_value;
    gd_property_info *return_value_info;
    uint32_t return_value_metadata;
    uint32_t argument_count;
    gd_property_info *arguments_info;
    uint32_t *arguments_metadata;
    uint32_t default_argument_count;
    void **default_arguments;
} gd_class_method_info;

typedef struct gd_class_creation_info4 {
    uint8_t is_virtual;
    uint8_t is_abstract;
    uint8_t is_exposed;
    uint8_t is_runtime;
    const void *unused_1[8];
    void (*notification_func)(void *, int32_t, uint8_t);
    const void *unused_2[3];
    void *(*create_instance_func)(void *, uint8_t);
    void (*free_instance_func)(void *, void *);
    const void *unused_3[2];
    void *(*get_virtual_call_data_func)(void *, const void *, uint32_t);
    void (*call_virtual_with_data_func)(void *, const void *, void *, const void *const *, void *);
    void *class_userdata;
} gd_class_creation_info4;

typedef struct gd_initialization {
    uint32_t minimum_initialization_level;
    void *userdata;
    void (*initialize)(void *, uint32_t);
    void (*deinitialize)(void *, uint32_t);
} gd_initialization;

typedef void (*gd_function)(void);
typedef gd_function (*gd_get_function)(const char *);
typedef void (*gd_converter)(void *, void *);
typedef void *(*gd_unwrapper)(void *);
typedef void (*gd_destructor)(void *);
typedef void (*gd_builtin_method)(void *, const void *const *, void *, int32_t);

#define GD_FUNCTIONS(X)                                                                                              \
    X(void, print_error, const char *, const char *, const char *, int32_t, uint8_t)                                 \
    X(void, print_warning, const char *, const char *, const char *, int32_t, uint8_t)                               \
    X(void, variant_new_copy, void *, const void *)                                                                  \
    X(void, variant_destroy, void *)                                                                                 \
    X(void, variant_construct, gd_type, void *, const void *const *, int32_t, gd_call_error *)                       \
    X(void, variant_call, void *, const void *, const void *const *, int64_t, void *, gd_call_error *)               \
    X(void, variant_get_indexed, const void *, int64_t, void *, uint8_t *, uint8_t *)                                \
    X(void, variant_get_keyed, const void *, const void *, void *, uint8_t *)                                        \
    X(uint8_t, variant_hash_compare, const void *, const void *)                                                     \
    X(void, variant_duplicate, const void *, void *, uint8_t)                                                        \
    X(gd_type, variant_get_type, const void *)                                                                       \
    X(void, variant_get_type_name, gd_type, void *)                                                                  \
    X(uint8_t, variant_can_convert_strict, gd_type, gd_type)                                                         \
    X(gd_converter, get_variant_from_type_constructor, gd_type)                                                      \
    X(gd_converter, get_variant_to_type_constructor, gd_type)                                                        \
    X(gd_unwrapper, variant_get_ptr_internal_getter, gd_type)                                                        \
    X(gd_destructor, variant_get_ptr_destructor, gd_type)                                                            \
    X(gd_builtin_method, variant_get_ptr_builtin_method, gd_type, const void *, int64_t)                             \
    X(void, string_new_with_utf8_chars, void *, const char *)                                                        \
    X(int64_t, string_to_utf8_chars, const void *, char *, int64_t)                                                  \
    X(void, string_name_new_with_utf8_chars, void *, const char *)                                                   \
    X(uint8_t *, packed_byte_array_operator_index, void *, int64_t)                                                  \
    X(const uint8_t *, packed_byte_array_operator_index_const, const void *, int64_t)                                \
    X(void *, array_operator_index, void *, int64_t)                                                                 \
    X(void *, dictionary_operator_index, void *, const void *)                                                       \
    X(void, object_method_bind_call, const void *, void *, const void *const *, int64_t, void *, gd_call_error *)    \
    X(void, object_set_instance, void *, const void *, void *)                                                       \
    X(void, ref_set_object, void *, void *)                                                                          \
    X(void *, global_get_singleton, const void *)                                                                    \
    X(void *, classdb_construct_object2, const void *)                                                               \
    X(const void *, classdb_get_method_bind, const void *, const void *, int64_t)                                    \
    X(void, classdb_register_extension_class4, void *, const void *, const void *, const gd_class_creation_info4 *)  \
    X(void, classdb_register_extension_class_method, void *, const void *, const gd_class_method_info *)             \
    X(void, classdb_register_extension_class_integer_constant, void *, const void *, const void *, const void *,     \
      int64_t, uint8_t)                                                                                              \
    X(void, classdb_register_extension_class_property, void *, const void *, const gd_property_info *, const void *, \
      const void *)                                                                                                  \
    X(void, classdb_register_extension_class_property_group, void *, const void *, const void *, const void *)       \
    X(void, classdb_register_extension_class_signal, void *, const void *, const void *, const gd_property_info *,   \
      int64_t)                                                                                                       \
    X(void, classdb_unregister_extension_class, void *, const void *)

typedef struct gd_engine {
    void *library;
#define GD_MEMBER(result, name, ...) result (*(name))(__VA_ARGS__);
    GD_FUNCTIONS(GD_MEMBER)
#undef GD_MEMBER
} gd_engine;

extern gd_engine godot;

#endif
