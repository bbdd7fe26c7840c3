// A settings file: whatever is read from it is the same after a save.
#include "fuzz/fuzz.h"
#include <gamewire/settings.h>

#include "base/compiler.h"
#include <unistd.h>

static char folder[] = "/tmp/gamewire-fuzz-XXXXXX", path[64], aside[80];

static void remove_files(void)
{
    remove(path);
    remove(aside);
    rmdir(folder);
}

static gw_settings *open_and_read(gw_setting *values)
{
    static const gw_setting declared[] = {{.name = "b", .type = GW_SETTING_BOOL},
                                          {.name = "i", .type = GW_SETTING_INT},
                                          {.name = "f", .type = GW_SETTING_FLOAT},
                                          {.name = "s", .type = GW_SETTING_STRING}};
    gw_settings *settings = gw_settings_open(&(gw_settings_desc){path, declared, GWI_COUNT(declared), {0}}, NULL);
    REQUIRE(settings && !gw_settings_get_bool(settings, "b", &values->flag) &&
            !gw_settings_get_int(settings, "i", &values->integer) &&
            !gw_settings_get_float(settings, "f", &values->real) &&
            !gw_settings_get_string(settings, "s", &values->text));
    return settings;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!*path) {
        REQUIRE(mkdtemp(folder) && atexit(remove_files) == 0);
        snprintf(path, sizeof path, "%s/settings.ini", folder);
        snprintf(aside, sizeof aside, "%s.unreadable", path);
    }
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    gw_setting before, after;
    gw_settings *first = open_and_read(&before);
    if (size % 2)
        REQUIRE(!gw_settings_set_float(first, "f", before.real) && !gw_settings_set_string(first, "s", before.text) &&
                !gw_settings_get_string(first, "s", &before.text));
    REQUIRE(gw_settings_save(first, NULL) == GW_OK);
    gw_settings *second = open_and_read(&after);
    REQUIRE(before.flag == after.flag && before.integer == after.integer && before.real == after.real &&
            strcmp(before.text, after.text) == 0);
    gw_settings_close(first);
    gw_settings_close(second);
    return 0;
}
