#include "convert.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *gd_text(gd_call *call, const gd_variant *value)
{
    gd_variant string;
    if (!gd_cast(value, GD_TYPE_STRING, &string)) {
        GD_FAIL(call, GW_ERROR_ARGUMENT, "a name must be a String");
        return "";
    }
    const void *native = gd_unwrap(GD_TYPE_STRING, &string);
    int64_t size = godot.string_to_utf8_chars(native, NULL, 0);
    char *text = gd_allocate(call, (size_t)size + 1, 1);
    if (text)
        godot.string_to_utf8_chars(native, text, size);
    gd_free(&string);
    return text ? text : "";
}

static const char *take_text(gd_call *call, gd_variant value)
{
    const char *text = gd_text(call, &value);
    gd_free(&value);
    return text;
}

const char *gd_type_name(gd_call *call, gd_type type)
{
    void *native;
    godot.variant_get_type_name(type, &native);
    gd_variant name = gd_wrap(GD_TYPE_STRING, &native);
    godot.variant_get_ptr_destructor(GD_TYPE_STRING)(&native);
    return take_text(call, name);
}

const char *gd_literal(gd_call *call, gd_variant value)
{
    gd_variant form = gd_string(godot.variant_get_type(&value) == GD_TYPE_STRING ? "\"{0}\"" : "{0}");
    gd_variant values = gd_empty(GD_TYPE_ARRAY);
    gd_append(&values, value);
    gd_assign(&form, gd_invoke(&form, "format", &values, 1));
    return take_text(call, form);
}

const char *gd_path(gd_call *call, const char *path)
{
    return take_text(call, gd_invoke_singleton("ProjectSettings", "globalize_path", GD_VALUES(gd_string(path))));
}

static gd_variant file_access(const char *method, const char *path)
{
    return gd_invoke_singleton("ClassDB", "class_call_static",
                               GD_VALUES(gd_name("FileAccess"), gd_name(method), gd_string(path)));
}

gd_variant gd_read_file(gd_call *call, const char *path)
{
    gd_variant bytes = file_access("get_file_as_bytes", path);
    if (godot.variant_get_type(&bytes) != GD_TYPE_PACKED_BYTE_ARRAY || !gd_size(&bytes)) {
        GD_FAIL(call, GW_ERROR_NOT_FOUND,
                "%s is missing, unreadable or empty; in an exported game, see that the export "
                "preset's filters include it",
                path);
        gd_free(&bytes);
    }
    return bytes;
}

static const void *copy_bytes(gd_call *call, const gd_variant *value, size_t *size)
{
    const void *bytes = gd_bytes_of(value, size);
    void *copy = bytes ? gd_allocate(call, *size + 1, 1) : NULL;
    return copy ? memcpy(copy, bytes, *size) : NULL;
}

static const char *file_text(gd_call *call, const char *path)
{
    gd_variant bytes = gd_read_file(call, path);
    const char *text = gd_failed(call) ? NULL : copy_bytes(call, &bytes, &(size_t){0});
    gd_free(&bytes);
    return text;
}

uint32_t gd_uint32(gd_call *call, const char *name, const gd_variant *value)
{
    int64_t number = gd_int_of(value);
    if (number < 0 || number > UINT32_MAX)
        GD_FAIL(call, GW_ERROR_ARGUMENT, "%s is %" PRId64 ", and must be from 0 to 4294967295", name, number);
    return (uint32_t)number;
}

static uint32_t milliseconds(gd_call *call, const char *name, double seconds)
{
    if (seconds >= 0) // rounded, but never down to 0, which means the default
        return seconds * 1000 >= GW_FOREVER ? GW_FOREVER : (uint32_t)(seconds * 1000 + (seconds < 0.001 ? 0.999 : 0.5));
    GD_FAIL(call, GW_ERROR_ARGUMENT, "%s is %g, and must be a number of seconds or INF", name, seconds);
    return 0;
}

static uint64_t optional_command(gd_call *call, const char *name, const gd_variant *value)
{
    int64_t number = gd_int_of(value);
    return number == -1 ? 0 : number == 0 ? GW_COMMAND_ZERO : gd_uint32(call, name, value);
}

gw_field gd_field(gd_call *call, const gd_variant *name, const gd_variant *value)
{
    gw_field field = {gd_text(call, name)};
    gd_type type = godot.variant_get_type(value);
    if (type == GD_TYPE_INT)
        field.number = (uint64_t)gd_int_of(value);
    else if (type != GD_TYPE_PACKED_BYTE_ARRAY)
        GD_FAIL(call, GW_ERROR_ARGUMENT, "the field %s must be an int or a PackedByteArray, not %s", field.name,
                gd_type_name(call, type));
    else if (!(field.bytes = copy_bytes(call, value, &field.size)))
        field.bytes = "";
    return field;
}

// A pointer and its count, as they lie in the C API's structs.
typedef struct span {
    const void *items;
    size_t count;
} span;

static span fields_of(gd_call *call, const gd_variant *dictionary)
{
    gd_variant names = gd_keys(dictionary);
    size_t count = gd_size(&names);
    gw_field *fields = gd_allocate(call, count, sizeof *fields);
    for (size_t i = 0; fields && i < count; i++) {
        gd_variant name = gd_at(&names, i);
        fields[i] = gd_field(call, &name, gd_get(dictionary, &name));
        gd_free(&name);
    }
    gd_free(&names);
    return (span){fields, count};
}

static span commands_of(gd_call *call, const char *name, const gd_variant *array)
{
    size_t count = gd_size(array);
    uint32_t *commands = gd_allocate(call, count, sizeof *commands);
    for (size_t i = 0; commands && i < count; i++) {
        gd_variant item = gd_at(array, i);
        commands[i] = gd_uint32(call, name, &item);
    }
    return (span){commands, count};
}

static const char **texts_of(gd_call *call, const gd_variant *array)
{
    size_t count = gd_size(array);
    const char **texts = count ? gd_allocate(call, count + 1, sizeof *texts) : NULL;
    for (size_t i = 0; texts && i < count; i++)
        texts[i] = take_text(call, gd_at(array, i));
    return texts;
}

static const char *optional_text(gd_call *call, gd_kind kind, const gd_variant *value)
{
    const char *text = gd_text(call, value);
    return !*text ? NULL : kind == GD_PATH ? gd_path(call, text) : kind == GD_FILE ? file_text(call, text) : text;
}

void gd_store(gd_call *call, const gd_member *member, const gd_variant *value, void *target)
{
    void *place = (char *)target + member->offset;
    span list;
    switch (member->kind) {
    case GD_BOOL:
        *(bool *)place = gd_bool_of(value);
        return;
    case GD_INT:
        *(uint64_t *)place = (uint64_t)gd_int_of(value);
        return;
    case GD_UINT32:
        *(uint32_t *)place = gd_uint32(call, member->name, value);
        return;
    case GD_SIZE:
        *(size_t *)place = gd_uint32(call, member->name, value);
        return;
    case GD_SECONDS:
        *(uint32_t *)place = milliseconds(call, member->name, gd_float_of(value));
        return;
    case GD_COMMAND:
        *(uint64_t *)place = optional_command(call, member->name, value);
        return;
    case GD_TEXT:
    case GD_PATH:
    case GD_FILE:
        *(const char **)place = optional_text(call, member->kind, value);
        return;
    case GD_TEXTS:
        *(const char *const **)place = texts_of(call, value);
        return;
    case GD_BYTES:
        list.items = copy_bytes(call, value, &list.count);
        break;
    case GD_COMMANDS:
        list = commands_of(call, member->name, value);
        break;
    case GD_FIELDS:
        list = fields_of(call, value);
        break;
    default:
        return;
    }
    memcpy(place, &list, sizeof list);
}

static const gd_member *find_option(gd_call *call, const gd_member *members, const char *name)
{
    for (const gd_member *member = members; member->name; member++)
        if (strcmp(member->name, name) == 0)
            return member;
    char known[256] = "";
    for (size_t size = 0; members->name && size < sizeof known; members++)
        size += (size_t)snprintf(known + size, sizeof known - size, "%s%s", size ? ", " : "", members->name);
    GD_FAIL(call, GW_ERROR_ARGUMENT, "there is no option \"%s\"; there are %s", name, known);
    return NULL;
}

void gd_store_options(gd_call *call, const gd_member *members, const gd_variant *options, void *target)
{
    gd_variant names = gd_keys(options);
    for (size_t i = 0, count = gd_size(&names); i < count && !gd_failed(call); i++) {
        gd_variant name = gd_at(&names, i), value = GD_NIL;
        const gd_variant *given = gd_get(options, &name);
        const gd_member *member = find_option(call, members, gd_text(call, &name));
        if (member && gd_cast(given, gd_type_of(member->kind), &value))
            gd_store(call, member, &value, target);
        else if (member)
            GD_FAIL(call, GW_ERROR_ARGUMENT, "the option %s must be of type %s, not %s", member->name,
                    gd_type_name(call, gd_type_of(member->kind)), gd_type_name(call, godot.variant_get_type(given)));
        gd_free_all(GD_VALUES(name, value));
    }
    gd_free(&names);
}
