#include "class.h"

#include <stdio.h>
#include <stdlib.h>

union gd_block {
    union gd_block *next;
    uint64_t alignment;
};

// A method as Godot holds it.
typedef struct binding {
    struct binding *next;
    const gd_class *class;
    gd_method method;
    size_t property; // of a getter or a setter, which has no `run`
    size_t count, required;
    gd_type types[GD_MAX_ARGUMENTS];
    gd_variant name, defaults[GD_MAX_ARGUMENTS];
} binding;

static binding *bindings;
static gd_variant no_error; // made once, since each send returns it

// Godot makes objects by these names, and to look a name up costs more than the rest of a request.
static struct class_names {
    const gd_class *class;
    gd_variant own, parent;
} class_names[GD_MAX_CLASSES];

// With NULL, finds a free place.
static struct class_names *names_of(const gd_class *class)
{
    struct class_names *names = class_names;
    while (names->class != class)
        names++;
    return names;
}

gd_type gd_type_of(gd_kind kind)
{
    static const gd_type types[] = {
        [GD_ERROR] = GD_TYPE_INT,
        [GD_ENUM] = GD_TYPE_INT,
        [GD_FLOAT] = GD_TYPE_FLOAT,
        [GD_ARRAY] = GD_TYPE_ARRAY,
        [GD_DICTIONARY] = GD_TYPE_DICTIONARY,
        [GD_NAME] = GD_TYPE_STRING_NAME,
        [GD_CALLABLE] = GD_TYPE_CALLABLE,
        [GD_OBJECT] = GD_TYPE_OBJECT,
        [GD_BOOL] = GD_TYPE_BOOL,
        [GD_INT] = GD_TYPE_INT,
        [GD_UINT32] = GD_TYPE_INT,
        [GD_SIZE] = GD_TYPE_INT,
        [GD_SECONDS] = GD_TYPE_FLOAT,
        [GD_COMMAND] = GD_TYPE_INT,
        [GD_TEXT] = GD_TYPE_STRING,
        [GD_PATH] = GD_TYPE_STRING,
        [GD_FILE] = GD_TYPE_STRING,
        [GD_TEXTS] = GD_TYPE_PACKED_STRING_ARRAY,
        [GD_BYTES] = GD_TYPE_PACKED_BYTE_ARRAY,
        [GD_COMMANDS] = GD_TYPE_PACKED_INT64_ARRAY,
        [GD_FIELDS] = GD_TYPE_DICTIONARY,
    };
    return types[kind];
}

static gd_variant default_of(const gd_member *member)
{
    gd_type type = gd_type_of(member->kind);
    return type == GD_TYPE_INT      ? gd_int((int64_t)member->number)
           : type == GD_TYPE_FLOAT  ? gd_float(member->number)
           : type == GD_TYPE_STRING ? gd_string(member->text)
                                    : gd_empty(type);
}

/* ---- Calls ---- */

void *gd_allocate(gd_call *call, size_t count, size_t size)
{
    union gd_block *block = count < SIZE_MAX / 2 / size ? calloc(1, sizeof *block + count * size) : NULL;
    if (!block) {
        GD_FAIL(call, GW_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    block->next = call->memory;
    call->memory = block;
    return block + 1;
}

gd_variant gd_error(gw_status status)
{
    static const uint8_t errors[] = {
        [GW_ERROR_ARGUMENT] = GD_ERR_INVALID_PARAMETER,
        [GW_ERROR_SYNTAX] = GD_ERR_INVALID_PARAMETER,
        [GW_ERROR_TOO_LARGE] = GD_ERR_PARAMETER_RANGE_ERROR,
        [GW_ERROR_MEMORY] = GD_ERR_OUT_OF_MEMORY,
        [GW_ERROR_FULL] = GD_ERR_BUSY,
        [GW_ERROR_NOT_FOUND] = GD_ERR_DOES_NOT_EXIST,
        [GW_ERROR_EXISTS] = GD_ERR_ALREADY_EXISTS,
        [GW_ERROR_UNSUPPORTED] = GD_ERR_UNAVAILABLE,
        [GW_ERROR_CORRUPT] = GD_ERR_INVALID_DATA,
        [GW_ERROR_TRUNCATED] = GD_ERR_INVALID_DATA,
        [GW_ERROR_TIMEOUT] = GD_ERR_TIMEOUT,
        [GW_ERROR_CANCELLED] = GD_ERR_SKIP,
        [GW_ERROR_NOT_CONNECTED] = GD_ERR_CONNECTION_ERROR,
        [GW_ERROR_RESET] = GD_ERR_CONNECTION_ERROR,
        [GW_ERROR_TLS] = GD_ERR_CONNECTION_ERROR,
        [GW_ERROR_RESOLVE] = GD_ERR_CANT_RESOLVE,
        [GW_ERROR_RESOLVE_AGAIN] = GD_ERR_CANT_RESOLVE,
        [GW_ERROR_REFUSED] = GD_ERR_CANT_CONNECT,
        [GW_ERROR_UNREACHABLE] = GD_ERR_CANT_CONNECT,
        [GW_ERROR_CERTIFICATE] = GD_ERR_UNAUTHORIZED,
        [GW_ERROR_REJECTED] = GD_ERR_UNAUTHORIZED,
    };
    return gd_int(!status ? GD_OK : (size_t)status < sizeof errors && errors[status] ? errors[status] : GD_FAILED);
}

gd_variant gd_get_error_message(gd_call *call)
{
    const gd_variant *message = &((gd_object *)call->self)->error_message;
    return godot.variant_get_type(message) ? gd_copy(message) : gd_string("");
}

static void end_call(gd_call *call, const gd_class *class, const char *method, bool keeps_message)
{
    for (union gd_block *block = call->memory, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    if (!gd_failed(call))
        return;
    gw_error cause = gd_reword(call->error.message);
    if (keeps_message)
        gd_assign(&((gd_object *)call->self)->error_message, gd_string(cause.message));
    // These two befall a correct program, and would flood the log.
    if (call->error.status == GW_ERROR_FULL || call->error.status == GW_ERROR_NOT_CONNECTED)
        return;
    char message[sizeof call->error.message + 80];
    snprintf(message, sizeof message, "%s: %s", class->name, cause.message);
    godot.print_error(message, method, "gamewire", 0, false);
}

void gd_set_property(gd_object *self, size_t property, const gd_variant *value)
{
    gd_call call = {self, {value}, 1};
    self->class->set(&call, property);
    end_call(&call, self->class, "set", false);
}

static gd_variant run(const binding *bound, gd_call *call)
{
    gd_variant result = GD_NIL;
    call->memory = NULL;
    call->error.status = GW_OK;
    if (bound->method.run)
        result = bound->method.run(call);
    else if (bound->count)
        bound->class->set(call, bound->property);
    else
        return gd_copy(&((gd_object *)call->self)->properties[bound->property]);
    end_call(call, bound->class, bound->method.name ? bound->method.name : "set",
             bound->method.result.kind == GD_ERROR);
    if (bound->method.result.kind == GD_ERROR)
        return gd_failed(call) ? gd_error(call->error.status) : no_error;
    gd_type type = gd_type_of(bound->method.result.kind);
    return godot.variant_get_type(&result) == GD_TYPE_NIL ? gd_empty(type) : result;
}

static void call_with_variants(void *data, void *self, const void *const *arguments, int64_t count, void *result,
                               gd_call_error *error)
{
    const binding *bound = data;
    if ((size_t)count > bound->count) {
        *error = (gd_call_error){GD_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, (int32_t)bound->count};
        return;
    }
    if ((size_t)count < bound->required) {
        *error = (gd_call_error){GD_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, (int32_t)bound->required};
        return;
    }
    gd_call call;
    call.self = self;
    call.given = (size_t)count;
    gd_variant casts[GD_MAX_ARGUMENTS];
    size_t cast_count = 0, i = 0;
    for (; i < bound->count; i++) {
        call.arguments[i] = i < call.given ? arguments[i] : &bound->defaults[i];
        if (i >= call.given || !bound->types[i] || godot.variant_get_type(arguments[i]) == bound->types[i])
            continue;
        if (!gd_cast(arguments[i], bound->types[i], &casts[cast_count]))
            break;
        call.arguments[i] = &casts[cast_count++];
    }
    if (i < bound->count)
        *error = (gd_call_error){GD_CALL_ERROR_INVALID_ARGUMENT, (int32_t)i, (int32_t)bound->types[i]};
    else
        gd_hand_over(result, run(bound, &call));
    gd_free_all(casts, cast_count);
}

// Godot calls this form where it has checked the types itself.
static void call_with_natives(void *data, void *self, const void *const *arguments, void *result)
{
    const binding *bound = data;
    gd_call call;
    call.self = self;
    call.given = bound->count;
    gd_variant values[GD_MAX_ARGUMENTS];
    for (size_t i = 0; i < call.given; i++) {
        values[i] = gd_wrap(bound->types[i], arguments[i]);
        call.arguments[i] = &values[i];
    }
    gd_variant value = run(bound, &call);
    gd_type type = gd_type_of(bound->method.result.kind);
    if (bound->method.result.kind == GD_ANY) {
        gd_hand_over(result, gd_copy(&value));
    } else if (type == GD_TYPE_OBJECT) {
        godot.ref_set_object(result, *(void **)gd_unwrap(type, &value));
    } else if (type) {
        if (type >= GD_TYPE_STRING)
            godot.variant_get_ptr_destructor(type)(result);
        godot.get_variant_to_type_constructor(type)(result, &value);
    }
    gd_free(&value);
    gd_free_all(values, call.given);
}

static void *find_virtual(void *class, const void *name, uint32_t hash)
{
    (void)hash;
    // Equal StringNames hold the same pointer.
    for (binding *bound = bindings; bound; bound = bound->next)
        if (bound->class == class && *(void **)gd_unwrap(GD_TYPE_STRING_NAME, &bound->name) == *(void *const *)name)
            return bound;
    return NULL;
}

static void call_virtual(void *self, const void *name, void *bound, const void *const *arguments, void *result)
{
    (void)name;
    call_with_natives(bound, self, arguments, result);
}

/* ---- Objects ---- */

static size_t count_members(const gd_member *members, size_t limit)
{
    size_t count = 0;
    while (members && count < limit && members[count].name)
        count++;
    return count;
}

static gd_object *create(const gd_class *class, bool notifies)
{
    size_t count = count_members(class->properties, SIZE_MAX);
    gd_object *self = calloc(1, class->size + count * sizeof(gd_variant));
    if (!self)
        return NULL;
    self->class = class;
    self->properties = (void *)((char *)self + class->size);
    for (size_t i = 0; i < count; i++)
        self->properties[i] = default_of(&class->properties[i]);
    const struct class_names *names = names_of(class);
    self->engine_object = godot.classdb_construct_object2(gd_unwrap(GD_TYPE_STRING_NAME, &names->parent));
    godot.object_set_instance(self->engine_object, gd_unwrap(GD_TYPE_STRING_NAME, &names->own), self);
    if (class->create)
        class->create(self);
    if (notifies)
        gd_notify(self->engine_object, GD_NOTIFICATION_POSTINITIALIZE);
    return self;
}

static void *create_instance(void *class, uint8_t notifies)
{
    gd_object *self = create(class, notifies);
    return self ? self->engine_object : NULL;
}

void *gd_new(const gd_class *class, gd_variant *reference)
{
    gd_object *self = create(class, true);
    *reference = self ? gd_wrap(GD_TYPE_OBJECT, &self->engine_object) : GD_NIL;
    return self;
}

static void free_instance(void *data, void *instance)
{
    const gd_class *class = data;
    gd_object *self = instance;
    self->engine_object = NULL;
    gd_free_all(self->properties, count_members(class->properties, SIZE_MAX));
    gd_free(&self->error_message);
    if (class->destroy)
        class->destroy(self);
    if (!class->frees_itself)
        free(self);
}

/* ---- Registering ---- */

// The strings that Godot borrows during one registration.
typedef struct strings {
    gd_variant values[3 * GD_MAX_ARGUMENTS + 8];
    size_t count;
} strings;

static void *lend(strings *lent, gd_type type, const char *text)
{
    lent->values[lent->count] = type == GD_TYPE_STRING ? gd_string(text) : gd_name(text);
    return gd_unwrap(type, &lent->values[lent->count++]);
}

static void *lend_name(strings *lent, const char *text)
{
    return lend(lent, GD_TYPE_STRING_NAME, text);
}

static gd_property_info describe(strings *lent, const gd_member *member)
{
    gd_property_info info = {gd_type_of(member->kind), lend_name(lent, member->name)};
    gd_kind kind = member->kind;
    info.class_name = lend_name(lent, kind == GD_ERROR                       ? "Error"
                                      : kind == GD_OBJECT || kind == GD_ENUM ? member->text
                                                                             : "");
    info.usage = GD_PROPERTY_USAGE_DEFAULT |
                 (kind == GD_ERROR || kind == GD_ENUM ? GD_PROPERTY_USAGE_CLASS_IS_ENUM : 0) |
                 (kind == GD_ANY ? GD_PROPERTY_USAGE_NIL_IS_VARIANT : 0);
    info.hint = kind == GD_FILE      ? GD_PROPERTY_HINT_FILE
                : kind == GD_SECONDS ? GD_PROPERTY_HINT_RANGE
                : member->choices    ? GD_PROPERTY_HINT_ENUM_SUGGESTION
                                     : 0;
    info.hint_string =
        lend(lent, GD_TYPE_STRING, kind == GD_SECONDS ? "0,60,0.001,or_greater,suffix:s" : member->choices);
    return info;
}

static void register_method(const gd_class *class, const char *name, const gd_method *method, size_t property)
{
    binding *bound = malloc(sizeof *bound);
    if (!bound) {
        godot.print_error("There is no memory to register this method.", name, "gamewire", 0, false);
        return;
    }
    *bound = (binding){
        bindings, class, *method, property, count_members(method->arguments, GD_MAX_ARGUMENTS), .name = gd_name(name)};
    bindings = bound;
    strings lent = {0};
    gd_property_info result = describe(&lent, &method->result), arguments[GD_MAX_ARGUMENTS];
    void *defaults[GD_MAX_ARGUMENTS];
    for (size_t i = 0; i < bound->count; i++) {
        arguments[i] = describe(&lent, &method->arguments[i]);
        bound->types[i] = arguments[i].type;
        bound->defaults[i] = default_of(&method->arguments[i]);
        bound->required += !method->arguments[i].is_optional;
        defaults[i] = &bound->defaults[i];
    }
    gd_class_method_info info = {.name = lend_name(&lent, name),
                                 .method_userdata = bound,
                                 .call_func = call_with_variants,
                                 .ptrcall_func = call_with_natives,
                                 .method_flags = GD_METHOD_FLAG_NORMAL,
                                 .has_return_value = method->result.kind != GD_VOID,
                                 .return_value_info = &result,
                                 .argument_count = (uint32_t)bound->count,
                                 .arguments_info = arguments,
                                 .arguments_metadata = (uint32_t[GD_MAX_ARGUMENTS]){0},
                                 .default_argument_count = (uint32_t)(bound->count - bound->required),
                                 .default_arguments = defaults + bound->required};
    if (name[0] != '_')
        godot.classdb_register_extension_class_method(godot.library, lend_name(&lent, class->name), &info);
    gd_free_all(lent.values, lent.count);
}

static void register_property(const gd_class *class, size_t index)
{
    const gd_member *property = &class->properties[index];
    strings lent = {0};
    void *class_name = lend_name(&lent, class->name);
    if (property->kind == GD_GROUP) {
        godot.classdb_register_extension_class_property_group(godot.library, class_name,
                                                              lend(&lent, GD_TYPE_STRING, property->name),
                                                              lend(&lent, GD_TYPE_STRING, property->text));
    } else {
        char getter[64], setter[64] = "";
        snprintf(getter, sizeof getter, "get_%s", property->name);
        register_method(class, getter, &(gd_method){.result = *property}, index);
        if (class->set) {
            snprintf(setter, sizeof setter, "set_%s", property->name);
            register_method(class, setter, &(gd_method){.arguments = {*property}}, index);
        }
        gd_property_info info = describe(&lent, property);
        godot.classdb_register_extension_class_property(godot.library, class_name, &info, lend_name(&lent, setter),
                                                        lend_name(&lent, getter));
    }
    gd_free_all(lent.values, lent.count);
}

static void register_signal(const gd_class *class, gd_signal *signal)
{
    strings lent = {0};
    gd_property_info arguments[GD_MAX_ARGUMENTS] = {0};
    size_t count = count_members(signal->arguments, GD_MAX_ARGUMENTS);
    for (size_t i = 0; i < count; i++)
        arguments[i] = describe(&lent, &signal->arguments[i]);
    signal->string_name = gd_name(signal->name);
    godot.classdb_register_extension_class_signal(godot.library, lend_name(&lent, class->name),
                                                  lend_name(&lent, signal->name), arguments, (int64_t)count);
    gd_free_all(lent.values, lent.count);
}

static void register_constant(const gd_class *class, const gd_member *constant)
{
    strings lent = {0};
    godot.classdb_register_extension_class_integer_constant(
        godot.library, lend_name(&lent, class->name), lend_name(&lent, constant->text),
        lend_name(&lent, constant->name), (int64_t)constant->number, false);
    gd_free_all(lent.values, lent.count);
}

void gd_register(const gd_class *class)
{
    no_error = gd_error(GW_OK);
    *names_of(NULL) = (struct class_names){class, gd_name(class->name), gd_name(class->parent)};
    strings lent = {0};
    gd_class_creation_info4 info = {.is_exposed = true,
                                    .notification_func = class->notify,
                                    .create_instance_func = create_instance,
                                    .free_instance_func = free_instance,
                                    .get_virtual_call_data_func = find_virtual,
                                    .call_virtual_with_data_func = call_virtual,
                                    .class_userdata = (void *)class};
    godot.classdb_register_extension_class4(godot.library, lend_name(&lent, class->name),
                                            lend_name(&lent, class->parent), &info);
    gd_free_all(lent.values, lent.count);
    for (const gd_method *method = class->methods; method && method->name; method++)
        register_method(class, method->name, method, 0);
    for (size_t i = 0; class->properties && class->properties[i].name; i++)
        register_property(class, i);
    for (gd_signal *signal = class->signals; signal && signal->name; signal++)
        register_signal(class, signal);
    for (const gd_member *constant = class->constants; constant && constant->name; constant++)
        register_constant(class, constant);
}

// Classes go in the reverse of their order of registration.
void gd_unregister(const gd_class *class)
{
    struct class_names *names = names_of(class);
    godot.classdb_unregister_extension_class(godot.library, gd_unwrap(GD_TYPE_STRING_NAME, &names->own));
    gd_free_all(GD_VALUES(names->own, names->parent));
    names->class = NULL;
    for (gd_signal *signal = class->signals; signal && signal->name; signal++)
        gd_free(&signal->string_name);
    while (bindings && bindings->class == class) {
        binding *bound = bindings;
        bindings = bound->next;
        gd_free(&bound->name);
        gd_free_all(bound->defaults, bound->count);
        free(bound);
    }
}
