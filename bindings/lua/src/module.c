// luaopen_gamewire, and the module's small objects.
#include "../include/gamewire_lua.h"
#include "client.h"
#include "structs.h"
#include "tables.h"

extern const char gwl_await_source[]; // await.lua

// For an object that is made from options and then only passed on.
#define SETTINGS_OBJECT(name, release)                                                \
    static void release_##name(void *pointer)                                         \
    {                                                                                 \
        release(pointer);                                                             \
    }                                                                                 \
    const gwl_class gwl_##name##_class = {#name, sizeof(gwl_object), release_##name}; \
    static int new_##name(lua_State *L)                                               \
    {                                                                                 \
        gw_error error;                                                               \
        gw_##name##_desc desc = {0};                                                  \
        gwl_read_struct(L, 1, &gwl_##name##_desc, &desc);                             \
        gwl_new_object(L, &gwl_##name##_class);                                       \
        return gwl_created(L, gw_##name##_create(&desc, &error), &error);             \
    }
SETTINGS_OBJECT(tls, gw_tls_release)
SETTINGS_OBJECT(loop, gw_loop_destroy)

typedef struct server_clock {
    gwl_object object;
    gw_server_clock clock;
} server_clock;

static const gwl_class server_clock_class;

static uint64_t check_time(lua_State *L, const char *name)
{
    lua_getfield(L, 2, name);
    lua_Number ms = lua_tonumber(L, -1);
    if (!(ms > 0 && ms < 1e13))
        luaL_error(L, "expected a reply, which has %s", name);
    return (uint64_t)(ms * 1e6);
}

static int add_server_time(lua_State *L)
{
    uint64_t server_ms = gwl_check_integer(L, 3, gwl_range_of(8, false), "the server's time");
    gwl_check_type(L, 2, LUA_TTABLE, "the reply");
    gw_reply reply = {.sent_ns = check_time(L, "sent_ms"), .arrived_ns = check_time(L, "arrived_ms")};
    lua_getfield(L, 2, "handle");
    reply.handle = (uint64_t)lua_tointeger(L, -1);
    gw_server_clock_add(gwl_check_pointer(L, 1, &server_clock_class), &reply, server_ms);
    return 0;
}

static int server_time(lua_State *L)
{
    gwl_push_integer(L, gw_server_clock_ms(gwl_check_pointer(L, 1, &server_clock_class), gw_clock_ns()), false);
    return 1;
}

static const luaL_Reg server_clock_methods[] = {{"add", add_server_time}, {"now_ms", server_time}, {NULL}};
static const gwl_class server_clock_class = {"server clock", sizeof(server_clock), NULL, server_clock_methods};

static int new_server_clock(lua_State *L)
{
    server_clock *self = gwl_new_object(L, &server_clock_class);
    self->object.pointer = &self->clock;
    return 1;
}

static int clock_ms(lua_State *L)
{
    lua_pushnumber(L, (lua_Number)gw_clock_ns() / 1e6);
    return 1;
}

// A writer is an object so that it is freed even if making a string of it fails.
typedef struct owned_writer {
    gwl_object object;
    gw_writer writer;
} owned_writer;

static void release_writer(void *writer)
{
    gw_buffer_pool *pool = ((gw_writer *)writer)->pool;
    gw_writer_release(writer);
    gw_buffer_pool_destroy(pool);
}

static int convert(lua_State *L, bool inflates)
{
    static const gwl_class writer_class = {"writer", sizeof(owned_writer), release_writer};
    size_t size, most = inflates ? gwl_check_u32(L, 2, "the most bytes to give") : 0;
    const char *bytes = gwl_check_bytes(L, 1, &size, "the body");
    owned_writer *self = gwl_new_object(L, &writer_class);
    gw_buffer_pool *pool = gw_buffer_pool_create(&(gw_buffer_pool_desc){0}, NULL);
    if (!pool)
        return gwl_outcome(L, GW_ERROR_MEMORY, NULL);
    self->writer = gw_writer_from(pool);
    self->object.pointer = &self->writer;
    if (inflates)
        gw_write_inflated(&self->writer, bytes, size, most);
    else
        gw_write_deflated(&self->writer, bytes, size);
    gw_status status = self->writer.status;
    if (status == GW_OK)
        lua_pushlstring(L, self->writer.size ? (const char *)self->writer.data : "", self->writer.size);
    release_writer(&self->writer);
    self->object.pointer = NULL;
    return status ? gwl_outcome(L, status, NULL) : 1;
}

static int deflate_body(lua_State *L)
{
    return convert(L, false);
}

static int inflate_body(lua_State *L)
{
    return convert(L, true);
}

// For await.lua: whether a coroutine has yielded from this very function.
static int sleeps_in(lua_State *L)
{
    lua_State *thread = lua_tothread(L, 1);
    lua_Debug call;
    if (lua_status(thread) != LUA_YIELD || !lua_getstack(thread, 1, &call))
        return 0;
    lua_getinfo(thread, "f", &call);
    lua_xmove(thread, L, 1);
    lua_pushboolean(L, lua_rawequal(L, 2, -1));
    return 1;
}

static int with_traceback(lua_State *L)
{
    if (lua_isstring(L, 2))
        gwl_push_traceback(L, lua_tothread(L, 1), lua_tostring(L, 2), 0);
    return 1;
}

static void add_await(lua_State *L)
{
    gwl_new_object(L, &gwl_client_class);
    lua_getmetatable(L, -1);
    if (luaL_loadbuffer(L, gwl_await_source, strlen(gwl_await_source), "=gamewire/await.lua"))
        lua_error(L);
    lua_pushcfunction(L, gwl_request);
    lua_pushcfunction(L, sleeps_in);
    lua_pushcfunction(L, with_traceback);
    lua_call(L, 3, 1);
    lua_setfield(L, -2, "await");
    lua_pop(L, 2);
}

// lua_close unloads a module, and a name lookup that a client left behind must not return into code that is gone.
// Where the linker cannot keep the module loaded, an object that is older than any client waits for the lookups.
#ifdef GAMEWIRE_LUA_CAN_UNLOAD
static void wait_for_lookups(void *unused)
{
    (void)unused;
    gw_net_wait_for_lookups(GW_FOREVER);
}

static void guard_unloading(lua_State *L)
{
    static const gwl_class guard_class = {"guard", sizeof(gwl_object), wait_for_lookups};
    gwl_object *guard = gwl_new_object(L, &guard_class);
    guard->pointer = guard;
    luaL_ref(L, LUA_REGISTRYINDEX);
}
#else
#define guard_unloading(L) ((void)0)
#endif

int luaopen_gamewire(lua_State *L)
{
    static const luaL_Reg functions[] = {{"client", gwl_new_client},
                                         {"layout", gwl_new_layout},
                                         {"tls", new_tls},
                                         {"loop", new_loop},
                                         {"server_clock", new_server_clock},
                                         {"clock_ms", clock_ms},
                                         {"deflate", deflate_body},
                                         {"inflate", inflate_body},
                                         {"_reflect", gwl_reflect},
                                         {NULL}};
    guard_unloading(L);
    add_await(L);
    lua_newtable(L);
    gwl_set_functions(L, functions);
    gwl_set_functions(L, gwl_body_functions);
    gwl_set_functions(L, gwl_table_functions);
    lua_pushstring(L, gw_version());
    lua_setfield(L, -2, "version");
    gwl_push_small(L, GW_FOREVER);
    lua_setfield(L, -2, "FOREVER");
    lua_pushlightuserdata(L, NULL);
    lua_setfield(L, -2, "null");
    return 1;
}
