// Settings in memory, and their file. A save edits the file's lines, so it keeps what this program does not know.
#include "game/settings/value.h"

#include "base/error.h"
#include "base/files.h"
#include "base/ini.h"
#include "base/memory.h"
#include "base/name_map.h"
#include "base/system.h"
#include <stdio.h>
#include <string.h>

#define VERSION_NAME "gamewire-settings"
#define VERSION_LINE VERSION_NAME " = 1\n"

enum {
    MAX_FILE_BYTES = 16 << 20,
    NAME_BYTES = 128,
};

typedef struct setting {
    gw_setting initial, value; // each owns its `text`
    char name[NAME_BYTES], lower_name[NAME_BYTES];
    bool is_set;  // by the file or by the game, and so not following the default
    bool edited;  // since the file was read or saved
    bool written; // by the save under way
} setting;

struct gw_settings {
    gw_allocator allocator;
    const char *path;
    gwi_name_map by_name;
    gw_error problem;
    size_t count;
    setting list[];
};

static bool to_lower_name(const char *name, char lower[NAME_BYTES])
{
    for (size_t i = 0; name && i < NAME_BYTES; i++)
        if (!(lower[i] = gwi_lower(name[i])))
            return true;
    return false;
}

static setting *find(const gw_settings *settings, const char *name)
{
    char lower[NAME_BYTES];
    return to_lower_name(name, lower) ? gwi_name_map_get(&settings->by_name, lower) : NULL;
}

static gw_status store(const gw_settings *settings, gw_setting *place, gw_setting value)
{
    if (!gwi_setting_in_range(&value))
        return GW_ERROR_ARGUMENT;
    if (value.type != GW_SETTING_STRING)
        value.text = NULL;
    else if (!(value.text = gwi_name_copy(&settings->allocator, value.text ? value.text : "")))
        return GW_ERROR_MEMORY;
    gwi_name_free(&settings->allocator, place->text);
    *place = value;
    return GW_OK;
}

static gw_status declare(gw_settings *settings, setting *entry, const gw_setting *declared, gw_error *error)
{
    const char *name = declared->name ? declared->name : "", *lower = entry->lower_name;
    if (!*name || !to_lower_name(name, entry->lower_name) || strcmp(lower, VERSION_NAME) == 0 ||
        lower[strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789._-/")])
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "\"%s\" cannot name a setting: use 1 to %d letters, digits and ._-/",
                        name, NAME_BYTES - 1);
    if (find(settings, name))
        return GWI_FAIL(error, GW_ERROR_EXISTS, "the setting %s is declared twice", name);
    if (declared->type < GW_SETTING_BOOL || declared->type > GW_SETTING_STRING)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the setting %s needs a type", name);
    static const char *const fields[] = {"", "flag", "integer", "real", "text"};
    const bool filled[] = {false, declared->flag, declared->integer != 0, declared->real != 0, declared->text != NULL};
    for (size_t type = 0; type < GWI_COUNT(filled); type++)
        if (filled[type] && type != declared->type)
            return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the default of %s goes in `%s`, not in `%s`", name,
                            fields[declared->type], fields[type]);
    if (!gwi_setting_in_range(declared))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the default of %s is not between its min, %g, and its max, %g", name,
                        declared->min, declared->max);
    snprintf(entry->name, sizeof entry->name, "%s", name);
    if (store(settings, &entry->initial, *declared) || store(settings, &entry->value, *declared) ||
        !gwi_name_map_add(&settings->by_name, &settings->allocator, lower, entry))
        return GWI_FAIL_MEMORY(error);
    return GW_OK;
}

// Only running out of memory is a failure. What is wrong with the line goes to `problem`.
static gw_status read_value(gw_settings *settings, const gwi_ini *ini, gw_error *problem)
{
    setting *entry = find(settings, ini->name);
    gw_setting version = {.type = GW_SETTING_INT};
    if (gwi_same_word(ini->name, VERSION_NAME) && (gwi_setting_parse(&version, ini->value) || version.integer != 1))
        gw_error_set(problem, GW_ERROR_UNSUPPORTED, "%s is in format %s, and this game knows format 1", settings->path,
                     ini->value);
    if (!entry)
        return GW_OK;
    gw_setting value = entry->value;
    const char *expected = gwi_setting_parse(&value, ini->value);
    gw_status status = expected ? GW_OK : store(settings, &entry->value, value);
    entry->is_set |= !expected && status == GW_OK;
    if (expected)
        gw_error_set(problem, GW_ERROR_SYNTAX, "%s, line %zu: %s is \"%.60s\", but must be %s", settings->path,
                     ini->line, entry->name, ini->value, expected);
    else if (status == GW_ERROR_ARGUMENT)
        gw_error_set(problem, status, "%s, line %zu: %s is %s, outside %g to %g", settings->path, ini->line,
                     entry->name, ini->value, value.min, value.max);
    return status == GW_ERROR_MEMORY ? status : GW_OK;
}

// A file that is not there reads as an empty one.
static gw_status load(const gw_settings *settings, gwi_contents *file, gw_error *error)
{
    gw_error reason;
    gw_status status = gwi_disk_load(settings->path, MAX_FILE_BYTES, &settings->allocator, file, &reason);
    if (status == GW_ERROR_NOT_FOUND)
        return gwi_contents_allocate(file, 0, 0, &settings->allocator, settings->path, error);
    return status ? GWI_FAIL(error, status, "%s", reason.message) : GW_OK;
}

static gw_status read_file(gw_settings *settings, gw_error *error)
{
    gwi_contents file;
    gw_status status = load(settings, &file, error);
    gwi_ini ini;
    if (status == GW_OK && gwi_ini_start(&ini, file.bytes, file.size, settings->path, &settings->problem) == GW_OK) {
        for (gwi_ini_kind kind; status == GW_OK && (kind = gwi_ini_next(&ini));) {
            gw_error *problem = settings->problem.status ? NULL : &settings->problem;
            if (kind == GWI_INI_VALUE && read_value(settings, &ini, problem))
                status = GWI_FAIL_MEMORY(error);
            else if (kind == GWI_INI_SECTION)
                gw_error_set(problem, GW_ERROR_SYNTAX, "%s, line %zu: there are no sections; write each name in full",
                             settings->path, ini.line);
            else if (kind == GWI_INI_BAD)
                gw_error_set(problem, GW_ERROR_SYNTAX, "%s, line %zu: \"%.60s\" is not `name = value`", settings->path,
                             ini.line, ini.name);
        }
    }
    gwi_contents_free(&file, &settings->allocator);
    return status;
}

gw_settings *gw_settings_open_sized(size_t desc_size, size_t setting_size, const gw_settings_desc *desc,
                                    gw_error *error)
{
    gw_settings_desc asked;
    if (gwi_desc_copy(&asked, sizeof asked, desc, desc_size, error))
        return NULL;
    if (!asked.path || !*asked.path || !asked.settings || !asked.count || asked.count > 1 << 20) {
        gw_error_set(error, GW_ERROR_ARGUMENT, "settings need a `path`, and an array of `settings` with its `count`");
        return NULL;
    }
    gw_settings *settings = gwi_create(&asked.allocator, sizeof *settings + asked.count * sizeof(setting), error);
    if (!settings)
        return NULL;
    settings->allocator = asked.allocator;
    settings->count = asked.count;
    settings->path = gwi_disk_absolute(&asked.allocator, asked.path);
    gw_status status = settings->path ? GW_OK : GWI_FAIL_MEMORY(error);
    for (size_t i = 0; i < asked.count && status == GW_OK; i++) {
        gw_setting declared;
        status = gwi_desc_copy(&declared, sizeof declared, (const char *)asked.settings + i * setting_size,
                               setting_size, error);
        status = status ? status : declare(settings, &settings->list[i], &declared, error);
    }
    if (status == GW_OK && read_file(settings, error) == GW_OK)
        return settings;
    gw_settings_close(settings);
    return NULL;
}

void gw_settings_close(gw_settings *settings)
{
    if (!settings)
        return;
    for (size_t i = 0; i < settings->count; i++) {
        gwi_name_free(&settings->allocator, settings->list[i].initial.text);
        gwi_name_free(&settings->allocator, settings->list[i].value.text);
    }
    gwi_name_map_free(&settings->by_name, &settings->allocator);
    gwi_name_free(&settings->allocator, settings->path);
    gwi_release(&settings->allocator, settings, sizeof *settings + settings->count * sizeof(setting));
}

gw_status gw_settings_check(const gw_settings *settings, gw_error *error)
{
    if (error && settings->problem.status)
        *error = settings->problem;
    return settings->problem.status;
}

// The comment stays even if the value goes.
static void write_setting(gw_writer *out, setting *entry, const char *comment)
{
    bool has_value = entry->is_set && !entry->written;
    if (has_value) {
        entry->written = true;
        gwi_write_text(out, entry->name);
        gwi_write_text(out, " = ");
        gwi_setting_write(out, &entry->value);
        gwi_write_text(out, *comment ? " " : "");
    }
    gwi_write_text(out, comment);
    gwi_write_text(out, has_value || *comment ? "\n" : "");
}

// `ini` reads `cut`, a copy of `original`. Returns whether that names its version.
static bool write_edited(gw_settings *settings, gw_writer *out, gwi_ini *ini, const char *cut, const char *original)
{
    bool has_version = false;
    for (size_t i = 0; i < settings->count; i++)
        settings->list[i].written = false;
    const char *line = ini->rest;
    for (gwi_ini_kind kind; (kind = gwi_ini_next(ini)); line = ini->rest) {
        setting *entry = kind == GWI_INI_VALUE ? find(settings, ini->name) : NULL;
        has_version |= kind == GWI_INI_VALUE && gwi_same_word(ini->name, VERSION_NAME);
        if (entry && entry->edited) {
            write_setting(out, entry, ini->value + gwi_setting_length(entry->value.type, ini->value));
        } else {
            if (entry)
                entry->written = true;
            const char *kept = original + (line - cut);
            gw_write_bytes(out, kept, strcspn(kept, "\r\n"));
            gwi_write_text(out, "\n");
        }
    }
    for (size_t i = 0; i < settings->count; i++)
        write_setting(out, &settings->list[i], "");
    return has_version;
}

// A file that is not text cannot be edited, so it is kept beside the new one.
static gw_status set_aside(const gw_settings *settings, const gwi_contents *file, gw_buffer_pool *pool, gw_error *error)
{
    gw_writer path = gw_writer_from(pool);
    gwi_write_format(&path, "%s.unreadable", settings->path);
    const char *name = gwi_writer_string(&path);
    gw_status status = name ? gwi_replace_file(name, file->bytes, file->size, true, error) : GWI_FAIL_MEMORY(error);
    gw_writer_release(&path);
    return status;
}

static gw_status save(gw_settings *settings, gw_buffer_pool *pool, gw_error *error)
{
    gwi_contents file;
    gw_status status = load(settings, &file, error);
    if (status)
        return status;
    gw_writer copy = gw_writer_from(pool), out = copy;
    gw_write_bytes(&copy, file.bytes, file.size);
    const char *original = gwi_writer_string(&copy);
    gwi_ini ini;
    if (gwi_ini_start(&ini, file.bytes, file.size, settings->path, NULL)) {
        status = set_aside(settings, &file, pool, error);
        ini = (gwi_ini){.rest = file.bytes + file.size};
    }
    gwi_write_text(&out, VERSION_LINE);
    bool has_version = original && write_edited(settings, &out, &ini, file.bytes, original);
    size_t start = has_version ? strlen(VERSION_LINE) : 0;
    if (status == GW_OK && (copy.status || out.status))
        status = GWI_FAIL_MEMORY(error);
    if (status == GW_OK && out.size > MAX_FILE_BYTES)
        status = GWI_FAIL(error, GW_ERROR_TOO_LARGE, "the settings take %zu bytes, over the limit of %d", out.size,
                          MAX_FILE_BYTES);
    if (status == GW_OK)
        status = gwi_replace_file(settings->path, out.data + start, out.size - start, true, error);
    for (size_t i = 0; i < settings->count && status == GW_OK; i++)
        settings->list[i].edited = false;
    gw_writer_release(&out);
    gw_writer_release(&copy);
    gwi_contents_free(&file, &settings->allocator);
    return status;
}

gw_status gw_settings_save(gw_settings *settings, gw_error *error)
{
    gw_buffer_pool *pool = gw_buffer_pool_create(&(gw_buffer_pool_desc){.allocator = settings->allocator}, error);
    gw_status status = pool ? save(settings, pool, error) : GW_ERROR_MEMORY;
    gw_buffer_pool_destroy(pool);
    return status;
}

static gw_status find_typed(const gw_settings *settings, const char *name, gw_setting_type type, setting **entry)
{
    *entry = find(settings, name);
    return !*entry ? GW_ERROR_NOT_FOUND : (*entry)->value.type != type ? GW_ERROR_TYPE : GW_OK;
}

static gw_status set(gw_settings *settings, const char *name, gw_setting value)
{
    setting *entry;
    gw_status status = find_typed(settings, name, value.type, &entry);
    if (status)
        return status;
    value.min = entry->initial.min;
    value.max = entry->initial.max;
    status = store(settings, &entry->value, value);
    if (status == GW_OK)
        entry->is_set = entry->edited = true;
    return status;
}

#define ACCESSORS(suffix, c_type, setting_type, field)                                                \
    gw_status gw_settings_get_##suffix(const gw_settings *settings, const char *name, c_type(*value)) \
    {                                                                                                 \
        setting *entry;                                                                               \
        gw_status status = find_typed(settings, name, setting_type, &entry);                          \
        if (status == GW_OK)                                                                          \
            *value = entry->value.field;                                                              \
        return status;                                                                                \
    }                                                                                                 \
    gw_status gw_settings_set_##suffix(gw_settings *settings, const char *name, c_type value)         \
    {                                                                                                 \
        return set(settings, name, (gw_setting){.type = (setting_type), .field = value});             \
    }

ACCESSORS(bool, bool, GW_SETTING_BOOL, flag)
ACCESSORS(int, int64_t, GW_SETTING_INT, integer)
ACCESSORS(float, double, GW_SETTING_FLOAT, real)
ACCESSORS(string, const char *, GW_SETTING_STRING, text)

gw_status gw_settings_reset(gw_settings *settings, const char *name)
{
    setting *entry = name ? find(settings, name) : settings->list;
    if (!entry)
        return GW_ERROR_NOT_FOUND;
    for (const setting *end = entry + (name ? 1 : settings->count); entry < end; entry++) {
        if (store(settings, &entry->value, entry->initial))
            return GW_ERROR_MEMORY;
        entry->is_set = false;
        entry->edited = true;
    }
    return GW_OK;
}
