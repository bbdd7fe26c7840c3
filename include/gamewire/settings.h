/** The player's settings: typed values with defaults, in a text file. One thread at a time may use them. */
#ifndef GAMEWIRE_SETTINGS_H
#define GAMEWIRE_SETTINGS_H

#include <gamewire/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_settings gw_settings;

typedef enum gw_setting_type {
    GW_SETTING_BOOL = 1,
    GW_SETTING_INT,
    GW_SETTING_FLOAT,
    GW_SETTING_STRING,
} gw_setting_type;

/** A setting and its default, which is in the field for its type. */
typedef struct gw_setting {
    const char *name; /**< Letters, digits and `._-/`. It matches in any letter case. */
    gw_setting_type type;
    bool flag;
    int64_t integer;
    double real;
    const char *text; /**< 0: "" */
    double min, max;  /**< The range of a number. Both 0: any */
} gw_setting;

typedef struct gw_settings_desc {
    /** Required. The file need not exist, but its folder must. It may have 16 MiB. Of two lines for one name the last
     *  holds. A comment starts with # or ; and may follow any value but bare text. */
    const char *path;
    const gw_setting *settings; /**< copied */
    size_t count;
    gw_allocator allocator; /**< 0: malloc and free */
} gw_settings_desc;

/** gw_settings_open(const gw_settings_desc *desc, gw_error *error) returns NULL if the declarations are wrong, or if
 *  the file is there but cannot be read. Bad contents do not stop a game: see gw_settings_check. */
#define gw_settings_open(...) gw_settings_open_sized(sizeof(gw_settings_desc), sizeof(gw_setting), __VA_ARGS__)
GW_API gw_settings *gw_settings_open_sized(size_t desc_size, size_t setting_size, const gw_settings_desc *desc,
                                           gw_error *error);
/** Does not save. Takes NULL. */
GW_API void gw_settings_close(gw_settings *settings);

/** The first thing in the file that was not understood, if any. A setting with a bad value has its default. */
GW_API gw_status gw_settings_check(const gw_settings *settings, gw_error *error);
/** Replaces the file in one step, so a crash leaves the old one or the new, and perhaps a .tmp file. Comments, bad
 *  lines and unknown names are kept. A file that is not text is copied to NAME.unreadable first.
 *  It waits for the disk: call it when a menu closes, not in every frame. */
GW_API gw_status gw_settings_save(gw_settings *settings, gw_error *error);

/* These return GW_ERROR_NOT_FOUND for a name that was not declared, GW_ERROR_TYPE for another type, and
 * GW_ERROR_ARGUMENT for a value out of range. They then change nothing. */
GW_API gw_status gw_settings_get_bool(const gw_settings *settings, const char *name, bool *value);
GW_API gw_status gw_settings_get_int(const gw_settings *settings, const char *name, int64_t *value);
GW_API gw_status gw_settings_get_float(const gw_settings *settings, const char *name, double *value);
/** The string lasts until the setting changes. */
GW_API gw_status gw_settings_get_string(const gw_settings *settings, const char *name, const char **value);
GW_API gw_status gw_settings_set_bool(gw_settings *settings, const char *name, bool value);
GW_API gw_status gw_settings_set_int(gw_settings *settings, const char *name, int64_t value);
GW_API gw_status gw_settings_set_float(gw_settings *settings, const char *name, double value);
GW_API gw_status gw_settings_set_string(gw_settings *settings, const char *name, const char *value);
/** Goes back to the default, and follows it if a later version of the game changes it. NULL resets all. */
GW_API gw_status gw_settings_reset(gw_settings *settings, const char *name);

#ifdef __cplusplus
}
#endif
#endif
