// Events, paths and settings.
#include "bench/stalls/stalls.h"

#include <gamewire/events.h>
#include <gamewire/paths.h>
#include <gamewire/settings.h>

static void hear(const gw_event *event, void *user)
{
    (void)event, (void)user;
}

static void use_events(const char *scene, size_t count)
{
    set_scene(scene);
    gw_events *events = gw_events_create(NULL, &failure);
    CHECK(events);
    gw_event_id hit;
    gw_listener last = 0;
    TIME(hit = gw_event_named("hit"));
    for (size_t i = 0; i < count; i++) {
        gw_listener_desc desc = {.id = hit, .source = filler + i, .call = hear, .user = filler + i};
        TIME(CHECK((last = gw_events_on(events, &desc, &failure))));
        TIME(CHECK(!gw_events_emit(events, hit, filler + i, filler, 32, NULL)));
        TIME(CHECK(!gw_events_post(events, hit, filler + i, filler, 32, NULL)));
    }
    for (gw_status status = GW_PENDING; status == GW_PENDING;)
        TIME_BUDGETED(status = gw_events_dispatch(events, BUDGET_US, &failure));
    TIME(CHECK(!gw_events_off(events, last)));
    TIME(CHECK(gw_events_off_owner(events, filler)));
    TIME(CHECK(gw_events_off_source(events, filler + 1)));
    TIME(CHECK(gw_events_off_event(events, hit)));
    for (size_t frame = 0; frame < count / 50; frame++) // these free the listeners
        TIME_BUDGETED(CHECK(!gw_events_dispatch(events, BUDGET_US, &failure)));
    gw_events_destroy(events);
}

// An owner's listeners go at once. The floor is to remove each, which the caller can spread over frames.
static void crowd_one_event(const char *scene, size_t count)
{
    static gw_listener listeners[100000];
    set_scene(scene);
    gw_events *events = gw_events_create(NULL, &failure);
    CHECK(events);
    gw_listener_desc desc = {.call = hear, .user = filler};
    for (size_t i = 0; i < count; i++)
        TIME(CHECK((listeners[i] = gw_events_on(events, &desc, &failure))));
    for (size_t i = 0; i < count; i++)
        TIME(CHECK(!gw_events_off(events, listeners[i * 7919 % count])));
    for (size_t i = 0; i < count; i++)
        CHECK((listeners[i] = gw_events_on(events, &desc, &failure)));
    uint64_t floor_ns = cpu_ns();
    for (size_t i = 0; i < count; i++)
        CHECK(!gw_events_off(events, listeners[i]));
    floor_ns = cpu_ns() - floor_ns;
    for (size_t i = 0; i < count; i++)
        CHECK(gw_events_on(events, &desc, &failure));
    TIME_BEYOND(floor_ns, CHECK(gw_events_off_owner(events, filler) == count));
    gw_events_destroy(events);
}

void run_events(void)
{
    use_events("100 listeners", 100);
    use_events("100,000 listeners", 100000);
    crowd_one_event("100,000 with one event and owner", 100000);
}

// Walls with a gap at alternate ends make the path wind over the whole grid.
static void find_path(const char *scene, int32_t side)
{
    set_scene(scene);
    gw_grid *grid = gw_grid_create(&(gw_grid_desc){side, side}, &failure);
    gw_search *search = grid ? gw_search_create(grid, &failure) : NULL;
    CHECK(search);
    for (int32_t wall = 1; wall < 8; wall++)
        for (int32_t x = wall % 2; x < side - 1 + wall % 2; x++)
            TIME(CHECK(!gw_grid_set(grid, (gw_point){x, wall * side / 8}, 0)));
    TIME(CHECK(!gw_search_begin(search, &(gw_path_desc){{0, 0}, {side - 1, side - 1}}, &failure)));
    for (gw_status status = GW_PENDING; status; CHECK(!status || status == GW_PENDING))
        TIME_BUDGETED(status = gw_search_step(search, BUDGET_US, &failure));
    size_t count;
    TIME(count = gw_search_result(search).count);
    gw_point *path = malloc(count * sizeof *path);
    CHECK(path);
    TIME(gw_search_path(search, path, count));
    TIME(gw_grid_straighten(grid, path, count, 0.25F));
    TIME(gw_grid_line_is_clear(grid, (gw_point){0, 0}, (gw_point){side - 1, 1}, 0.25F));
    TIME(gw_grid_cost(grid, (gw_point){1, 1}));
    gw_path_desc across = {{0, 0}, {side - 1, 1}};
    TIME(CHECK(!gw_search_find(search, &across, &failure))); // a longer query takes steps
    CHECK(!gw_search_begin(search, &(gw_path_desc){{0, side - 1}, {0, 0}}, &failure));
    for (gw_status status = GW_PENDING; status; CHECK(!status || status == GW_PENDING))
        TIME(status = gw_search_step_work(search, 256, &failure));
    free(path);
    gw_search_destroy(search);
    gw_grid_destroy(grid);
}

static gw_point place_of(uint32_t unit)
{
    uint32_t hash = unit * 2654435761U;
    return (gw_point){(int32_t)(hash >> 22), 1 + (int32_t)(hash >> 8) % 1022};
}

// The ground is rough, so a search takes many frames. In each, 400 of the units move and cut the path.
static void cross_a_crowd(const char *scene, uint32_t units)
{
    set_scene(scene);
    static uint8_t costs[1024 * 1024];
    for (uint32_t i = 0; i < sizeof costs; i++)
        costs[i] = (uint8_t)(1 + (i * 2654435761U >> 30));
    gw_grid *grid = gw_grid_create(&(gw_grid_desc){1024, 1024, costs}, &failure);
    gw_search *search = grid ? gw_search_create(grid, &failure) : NULL;
    CHECK(search);
    uint32_t unit = 0;
    for (int32_t x = 0; x < 1024; x += 128) {
        CHECK(!gw_search_begin(search, &(gw_path_desc){{x, 0}, {1023 - x, 1023}}, &failure));
        for (gw_status status = GW_PENDING; status; CHECK(!status || status == GW_PENDING)) {
            for (uint32_t end = unit < units ? units : unit + 400; unit < end; unit++)
                CHECK(!gw_grid_set(grid, place_of(unit - units), 1) && !gw_grid_set(grid, place_of(unit), 0));
            TIME_BUDGETED(status = gw_search_step(search, BUDGET_US, &failure));
        }
    }
    gw_search_destroy(search);
    gw_grid_destroy(grid);
}

void run_paths(void)
{
    find_path("64 by 64", 64);
    find_path("1,024 by 1,024", 1024);
    cross_a_crowd("10,000 moving units", 10000);
}

static void use_settings(const char *scene, size_t count)
{
    static char names[1000][24];
    static gw_setting declared[1000];
    set_scene(scene);
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "s%zu", i);
        declared[i] = (gw_setting){names[i], (gw_setting_type)(GW_SETTING_BOOL + i % 4)};
    }
    gw_settings *settings = gw_settings_open(&(gw_settings_desc){"settings.ini", declared, count}, &failure);
    CHECK(settings);
    for (size_t i = 0; i < count; i += 4) {
        TIME(CHECK(!gw_settings_set_bool(settings, names[i], true)));
        TIME(CHECK(!gw_settings_get_bool(settings, names[i], &(bool){false})));
        TIME(CHECK(!gw_settings_set_int(settings, names[i + 1], 1)));
        TIME(CHECK(!gw_settings_get_int(settings, names[i + 1], &(int64_t){0})));
        TIME(CHECK(!gw_settings_set_float(settings, names[i + 2], 0.5)));
        TIME(CHECK(!gw_settings_get_float(settings, names[i + 2], &(double){0})));
        TIME(CHECK(!gw_settings_set_string(settings, names[i + 3], "text")));
        TIME(CHECK(!gw_settings_get_string(settings, names[i + 3], &(const char *){NULL})));
    }
    TIME(CHECK(!gw_settings_check(settings, &failure)));
    TIME(CHECK(!gw_settings_reset(settings, NULL)));
    gw_settings_close(settings);
}

void run_settings(void)
{
    use_settings("20 settings", 20);
    use_settings("1,000 settings", 1000);
}
