// Classes that scripts can use, each described by tables of its properties, methods and signals.
#ifndef GAMEWIRE_GODOT_CLASS_H
#define GAMEWIRE_GODOT_CLASS_H

#include "variant.h"
#include "wording.h"

// A type as a script sees it, and in the comment the C form that gd_store gives it.
typedef enum gd_kind {
    GD_VOID,
    GD_GROUP, // a heading in the inspector
    GD_ANY,
    GD_ERROR,
    GD_ENUM,
    GD_FLOAT,
    GD_ARRAY,
    GD_DICTIONARY,
    GD_NAME,
    GD_CALLABLE,
    GD_OBJECT,
    GD_BOOL,     // bool
    GD_INT,      // uint64_t
    GD_UINT32,   // uint32_t
    GD_SIZE,     // size_t
    GD_SECONDS,  // uint32_t milliseconds, with GW_FOREVER for INF
    GD_COMMAND,  // uint64_t, with 0 for -1 and GW_COMMAND_ZERO for 0
    GD_TEXT,     // char *, with NULL for ""
    GD_PATH,     // char *, as the system knows it
    GD_FILE,     // char *, the file's contents
    GD_TEXTS,    // char **, ended by NULL; this and the rest are arrays or dictionaries
    GD_BYTES,    // void *, followed by a size_t
    GD_COMMANDS, // uint32_t *, followed by a size_t
    GD_FIELDS,   // gw_field *, followed by a size_t
} gd_kind;

// A property, an argument, a result or a key of a dictionary of options. A list of them ends with zeros.
typedef struct gd_member {
    const char *name;
    gd_kind kind;
    size_t offset;       // in the C struct that it is stored to
    double number;       // the default
    const char *text;    // the default, or the name of an object's class or of an enum
    const char *choices; // what the inspector suggests
    bool is_optional;
    int part; // for the class's own use
} gd_member;

// The start of each class's own struct.
typedef struct gd_object {
    void *engine_object; // NULL once Godot has freed it
    const struct gd_class *class;
    gd_variant *properties;
    gd_variant error_message; // of the last method that returned an Error other than OK
} gd_object;

// One call from a script. The first error stays, and is printed afterwards.
typedef struct gd_call {
    void *self;
    const gd_variant *arguments[GD_MAX_ARGUMENTS]; // all of them, each of its declared type
    size_t given;                                  // how many are not defaults
    union gd_block *memory;
    gw_error error;
} gd_call;

typedef struct gd_method {
    const char *name;                 // one that starts with _ overrides a virtual method
    gd_variant (*run)(gd_call *call); // a result of GD_ERROR is made from the call's error instead
    gd_member result;
    gd_member arguments[GD_MAX_ARGUMENTS];
} gd_method;

typedef struct gd_signal {
    const char *name;
    gd_member arguments[GD_MAX_ARGUMENTS];
    gd_variant string_name; // for gd_emit, while the class is registered
} gd_signal;

typedef struct gd_class {
    const char *name, *parent;
    size_t size;
    const gd_member *properties;
    const gd_method *methods;
    gd_signal *signals;
    void (*set)(gd_call *call, size_t property); // NULL: the properties are read-only
    void (*create)(void *self);
    void (*destroy)(void *self);
    void (*notify)(void *self, int32_t notification, uint8_t is_reversed);
    const gd_member *constants;
    bool frees_itself; // the struct, some time after `destroy`
} gd_class;

enum {
    GD_MAX_CLASSES = 8
};

void gd_register(const gd_class *class);
void gd_unregister(const gd_class *class);
// Makes an object of a counted class, which `reference` then owns. NULL if there is no memory.
void *gd_new(const gd_class *class, gd_variant *reference);
// As a script would, so a refusal is printed.
void gd_set_property(gd_object *self, size_t property, const gd_variant *value);
gd_type gd_type_of(gd_kind kind);

// Zeroed memory that lasts until the call returns, or NULL with the call's error set.
void *gd_allocate(gd_call *call, size_t count, size_t size);
static inline bool gd_failed(const gd_call *call)
{
    return call->error.status != GW_OK;
}
// Sets the call's error unless it has one.
#define GD_FAIL(call, ...) (gd_failed(call) ? (void)0 : (void)gw_error_set(&(call)->error, __VA_ARGS__))
// The nearest of Godot's Error constants.
gd_variant gd_error(gw_status status);
gd_variant gd_get_error_message(gd_call *call);

#endif
