#include "bench/stalls/stalls.h"

#include <gamewire/assets.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TINY_COUNT = 10000,
};

static void put(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void pack(void)
{
    static const char rules[] = "[small*]\nlabels = small\n[large]\nlabels = large\n[tiny*]\nlabels = tiny\n";
    CHECK(mkdir("loose", 0700) == 0);
    put("loose/assets.ini", rules, strlen(rules));
    put("loose/large", filler, FILLER_BYTES);
    for (int i = 0; i < 1000; i++) {
        char path[32];
        snprintf(path, sizeof path, "loose/small%d", i);
        put(path, filler + i, 4096);
    }
    for (int i = 0; i < TINY_COUNT; i++) {
        char path[32];
        snprintf(path, sizeof path, "loose/tiny%d", i);
        put(path, filler + i, 16);
    }
    CHECK(system("'" GAMEWIRE_COMMAND "' asset pack loose -o deflated.zip >/dev/null 2>&1") == 0);
    CHECK(system("'" GAMEWIRE_COMMAND "' asset pack loose -o stored.zip --store >/dev/null 2>&1") == 0);
}

static void load(const char *scene, const char *path, bool threadless, const char *label, const char *key)
{
    set_scene(scene);
    gw_assets *assets = gw_assets_create(&(gw_assets_desc){.threadless = threadless}, &failure), *scope;
    CHECK(assets && !gw_assets_mount(assets, path, &failure));
    gw_asset_request request;
    TIME(CHECK((request = gw_assets_request_label(assets, label, NULL, &failure))));
    for (gw_status status = GW_PENDING; status; usleep(100)) {
        TIME_BUDGETED(status = gw_assets_update(assets, FRAME_US, BUDGET_US));
        TIME(gw_assets_progress(assets, request));
    }
    TIME(CHECK(gw_assets_has(assets, key)));
    TIME(CHECK(gw_assets_get(assets, key)));
    TIME(CHECK(gw_assets_load(assets, key, &failure)));
    TIME(CHECK(!gw_assets_release(assets, key)));
    TIME(CHECK(!gw_assets_alias(assets, "other", key, &failure)));
    TIME(CHECK(gw_assets_source(assets, key).load));
    TIME(gw_assets_trim(assets)); // with nothing to unload: it ends the delay that spreads that work
    TIME(CHECK((scope = gw_assets_open_scope(assets, "scene", &failure))));
    TIME(CHECK((request = gw_assets_request(scope, key, NULL, &failure))));
    TIME(CHECK(!gw_assets_cancel(scope, request)));
    TIME(CHECK(!gw_assets_load_label(scope, label, &failure)));
    CHECK((request = gw_assets_request_label(scope, label, NULL, &failure)));
    TIME(CHECK(!gw_assets_wait(scope, request, &failure)));
    TIME(gw_assets_destroy(scope));
    TIME(CHECK(!gw_assets_release_label(assets, label)));
    TIME(gw_assets_get_stats(assets));
    set_scene(strcmp(label, "large") == 0 ? "unloading 32 MiB" : "unloading 1,000 of 4 KiB");
    for (int frame = 0; frame < 100; frame++)
        TIME_BUDGETED(gw_assets_update(assets, FRAME_US, BUDGET_US));
    CHECK(!gw_assets_get_stats(assets).loaded);
    set_scene(scene);
    CHECK((request = gw_assets_request_label(assets, label, NULL, &failure)));
    gw_assets_update(assets, FRAME_US, BUDGET_US);
    TIME(gw_assets_cancel(assets, request));
    gw_assets_destroy(assets);
}

// The floor is to request and cancel each asset by its key, which the caller can spread over frames.
static void request_many(const char *scene)
{
    static char keys[TINY_COUNT][16];
    static gw_asset_request requests[TINY_COUNT];
    set_scene(scene);
    gw_assets *by_key = gw_assets_create(&(gw_assets_desc){.threadless = true}, &failure);
    gw_assets *by_label = gw_assets_create(&(gw_assets_desc){.threadless = true}, &failure);
    CHECK(by_key && !gw_assets_mount(by_key, "stored.zip", &failure));
    CHECK(by_label && !gw_assets_mount(by_label, "stored.zip", &failure));
    for (int i = 0; i < TINY_COUNT; i++)
        snprintf(keys[i], sizeof keys[i], "tiny%d", i);
    uint64_t begun_ns = cpu_ns();
    for (int i = 0; i < TINY_COUNT; i++)
        CHECK((requests[i] = gw_assets_request(by_key, keys[i], NULL, &failure)));
    uint64_t requested_ns = cpu_ns();
    for (int i = 0; i < TINY_COUNT; i++)
        CHECK(!gw_assets_cancel(by_key, requests[i]));
    uint64_t request_floor_ns = requested_ns - begun_ns, cancel_floor_ns = cpu_ns() - requested_ns;
    TIME_BEYOND(request_floor_ns, CHECK((*requests = gw_assets_request_label(by_label, "tiny", NULL, &failure))));
    TIME(gw_assets_progress(by_label, *requests));
    TIME_BEYOND(cancel_floor_ns, CHECK(!gw_assets_cancel(by_label, *requests)));
    gw_assets_destroy(by_key);
    gw_assets_destroy(by_label);
}

void run_assets(void)
{
    if (access("loose", F_OK) != 0)
        pack();
    load("1,000 of 4 KiB", "deflated.zip", false, "small", "small0");
    load("1,000 of 4 KiB, threadless", "deflated.zip", true, "small", "small0");
    load("32 MiB deflated", "deflated.zip", false, "large", "large");
    load("32 MiB deflated, threadless", "deflated.zip", true, "large", "large");
    load("32 MiB stored, threadless", "stored.zip", true, "large", "large");
    load("32 MiB loose, threadless", "loose", true, "large", "large");
    request_many("a label of 10,000");
}
