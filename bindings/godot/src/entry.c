// What Godot calls when it loads and unloads the extension.
#include "client.h"
#include "tables.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

gd_engine godot;
static gd_variant loader;

static const gd_class *const classes[] = {&gd_close_event_class,  &gd_request_class, &gd_client_class,
                                          &gd_closer_class,       &gd_table_class,   &gd_tables_class,
                                          &gd_tables_loader_class};
enum {
    CLASS_COUNT = sizeof classes / sizeof(const gd_class *)
};
_Static_assert(CLASS_COUNT <= (int)GD_MAX_CLASSES, "class.c needs more room");

static void initialize(void *user, uint32_t level)
{
    (void)user;
    if (level != GD_INITIALIZATION_SCENE)
        return;
    gd_start_variants();
    for (size_t i = 0; i < CLASS_COUNT; i++)
        gd_register(classes[i]);
    if (gd_new(&gd_tables_loader_class, &loader))
        gd_invoke_singleton("ResourceLoader", "add_resource_format_loader", GD_VALUES(gd_copy(&loader)));
}

static void deinitialize(void *user, uint32_t level)
{
    (void)user;
    if (level != GD_INITIALIZATION_SCENE)
        return;
    gd_stop_closer();
    gd_invoke_singleton("ResourceLoader", "remove_resource_format_loader", &loader, 1);
    for (size_t i = CLASS_COUNT; i--;)
        gd_unregister(classes[i]);
    gd_stop_variants();
    gw_net_wait_for_lookups(2000);
}

EXPORT uint8_t gamewire_godot_init(gd_get_function find, void *library, gd_initialization *initialization);

uint8_t gamewire_godot_init(gd_get_function find, void *library, gd_initialization *initialization)
{
    bool has_all = true;
#define FIND(result, name, ...)                       \
    godot.name = (result(*)(__VA_ARGS__))find(#name); \
    has_all = has_all && godot.name;
    GD_FUNCTIONS(FIND)
    godot.library = library;
    *initialization = (gd_initialization){GD_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return has_all;
}
