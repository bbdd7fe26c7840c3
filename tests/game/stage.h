// A small set of assets, and a loader whose hooks keep a diary.
#ifndef GAMEWIRE_TESTS_GAME_STAGE_H
#define GAMEWIRE_TESTS_GAME_STAGE_H

#include "tests/game/scratch.h"
#include <gamewire/assets.h>

// "+a" for a creation, "-a" for a destruction, "a!" for a request's success and "?" for its failure.
static char diary[4096], last_log[640];

static inline void write_diary(const char *first, const char *second)
{
    size_t length = strlen(diary);
    snprintf(diary + length, sizeof diary - length, "%s%s ", first, second);
}

#define assert_diary(expected)                \
    do {                                      \
        assert_string_equal(diary, expected); \
        *diary = 0;                           \
    } while (0)

static inline gw_status note_create(gw_asset *asset, void *user, gw_error *error)
{
    (void)user;
    if (strcmp(asset->bytes, "broken") == 0) {
        snprintf(error->message, sizeof error->message, "not an image");
        return GW_ERROR_SYNTAX;
    }
    write_diary("+", asset->key);
    asset->object = diary;
    return GW_OK;
}

static inline void note_destroy(gw_asset *asset, void *user)
{
    (void)user;
    write_diary("-", asset->key);
}

static inline void note_done(const gw_asset *asset, const gw_error *error, void *user)
{
    (void)user;
    write_diary(asset ? asset->key : "", error ? "?" : "!");
}

static inline void note_log(gw_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    snprintf(last_log, sizeof last_log, "%s", message);
}

// hero needs skin, which needs shader; so does wall. Each file holds its own name.
static inline void put_stage(void)
{
    static const char *const names[] = {"hero", "skin", "shader", "wall", "a", "b", "c", "ring", "lost", "sick"};
    for (size_t i = 0; i < GWI_COUNT(names); i++) {
        char path[32];
        snprintf(path, sizeof path, "stage/%s", names[i]);
        put(path, names[i]);
    }
    put("stage/bad", "broken");
    put("stage/assets.ini", "[hero]\nneeds = skin\nlabels = level\n[skin]\nneeds = shader\n[wall]\nneeds = shader\n"
                            "labels = level, rotten\n[ring]\nneeds = ring\n[lost]\nneeds = a\nneeds = nothing\n"
                            "[sick]\nneeds = bad\nlabels = rotten\n");
}

static inline gw_assets *open_loader(gw_assets_desc desc, const char *path)
{
    desc.on_create = desc.on_create ? desc.on_create : note_create;
    desc.on_destroy = note_destroy;
    desc.log.write = note_log;
    *diary = *last_log = 0;
    gw_assets *assets = gw_assets_create(&desc, NULL);
    gw_error error = {0};
    gw_assets_mount(assets, path, &error);
    assert_string_equal(error.message, "");
    return assets;
}

static inline gw_assets *open_stage(gw_assets_desc desc)
{
    put_stage();
    return open_loader(desc, "stage");
}

#endif
