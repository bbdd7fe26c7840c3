// The client node's methods and signals.
#include "client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// It stays for the node's life, since the client points to it. `callable` is nil while the command has no handler.
typedef struct gd_handler {
    struct gd_handler *next;
    gd_client *node;
    uint32_t command;
    gd_variant callable;
} gd_handler;

static gd_variant invoke_node(const gd_client *node, const char *method, gd_variant *arguments, size_t count)
{
    gd_variant target = gd_wrap(GD_TYPE_OBJECT, &node->object.engine_object);
    gd_variant result = gd_invoke(&target, method, arguments, count);
    gd_free(&target);
    return result;
}

/* ---- Signals ---- */

enum {
    CONNECTED,
    CLOSED,
    RECONNECTING,
    RETRY_DUE,
    PACKET_RECEIVED,
    WRITABLE,
    WARNED
};

static gd_signal signals[] = {
    [CONNECTED] = {"connected"},
    [CLOSED] = {"closed", {{"event", GD_OBJECT, .text = "GamewireCloseEvent"}}},
    [RECONNECTING] = {"reconnecting", {{"attempt", GD_UINT32}, {"delay", GD_FLOAT}}},
    [RETRY_DUE] = {"retry_due"},
    [PACKET_RECEIVED] = {"packet_received", {{"command", GD_UINT32}, {"body", GD_BYTES}}},
    [WRITABLE] = {"writable"},
    [WARNED] = {"warned", {{"message", GD_TEXT}}},
    {0},
};

static void emit(const gd_client *node, int signal, gd_variant *arguments, size_t count)
{
    gd_emit(node->object.engine_object, &signals[signal].string_name, arguments, count);
}

static void warn(const gd_client *node, const char *message)
{
    gw_error warning = gd_reword(message);
    godot.print_warning(warning.message, "poll", "gamewire", 0, false);
    emit(node, WARNED, GD_VALUES(gd_string(warning.message)));
}

static const gd_member close_properties[] = {
    {"error", GD_ERROR},
    {"message", GD_TEXT},
    {"reason", GD_ENUM, .text = "GamewireCloseEvent.Reason"},
    {"will_reconnect", GD_BOOL},
    {"unsent", GD_SIZE},
    {"websocket_code", GD_UINT32},
    {0},
};

static const gd_member close_reasons[] = {
    {"REASON_LOCAL", .number = GW_CLOSE_LOCAL, .text = "Reason"},
    {"REASON_BY_SERVER", .number = GW_CLOSE_BY_SERVER, .text = "Reason"},
    {"REASON_CONNECT_FAILED", .number = GW_CLOSE_CONNECT_FAILED, .text = "Reason"},
    {"REASON_LOST", .number = GW_CLOSE_LOST, .text = "Reason"},
    {"REASON_PROTOCOL", .number = GW_CLOSE_PROTOCOL, .text = "Reason"},
    {0},
};

const gd_class gd_close_event_class = {"GamewireCloseEvent", "RefCounted", sizeof(gd_object), close_properties,
                                       .constants = close_reasons};

static gd_variant close_event(const gw_client_event *event)
{
    gd_variant reference;
    gd_object *object = gd_new(&gd_close_event_class, &reference);
    if (!object)
        return reference;
    gw_error cause = gd_reword(event->error.message);
    gd_variant values[] = {gd_error(event->error.status),  gd_string(cause.message),
                           gd_int(event->reason),          gd_bool(event->will_reconnect),
                           gd_int((int64_t)event->unsent), gd_int(event->websocket_code)};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        gd_assign(&object->properties[i], values[i]);
    return reference;
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)client;
    gd_client *node = user;
    if (event->type == GW_CLIENT_CONNECTED || event->type == GW_CLIENT_RECONNECTING || event->type == GW_CLIENT_CLOSED)
        node->has_attempt = event->type != GW_CLIENT_CLOSED;
    if (node->is_freed)
        return;
    switch (event->type) {
    case GW_CLIENT_CONNECTED:
        gd_assign(&node->websocket_protocol, gd_string(event->websocket_protocol));
        emit(node, CONNECTED, NULL, 0);
        break;
    case GW_CLIENT_CLOSED:
        emit(node, CLOSED, GD_VALUES(close_event(event)));
        break;
    case GW_CLIENT_RECONNECTING:
        emit(node, RECONNECTING, GD_VALUES(gd_int(event->attempt), gd_float(event->delay_ms / 1000.0)));
        break;
    case GW_CLIENT_PREPARE:
        emit(node, RETRY_DUE, NULL, 0);
        break;
    case GW_CLIENT_WRITABLE:
        emit(node, WRITABLE, NULL, 0);
        break;
    default:
        warn(node, event->error.message);
    }
}

/* ---- Dispatch ---- */

static void replace_callable(gd_handler *handler, gd_variant callable)
{
    gd_variant old = handler->callable;
    handler->callable = callable;
    if (handler->node->running == handler)
        handler->node->running = NULL;
    else
        gd_free(&old);
}

// Returns false if the command has no handler any more, as when the handler's node was freed with its scene.
static bool run_handler(gd_client *node, gd_handler *handler, const gd_variant *body)
{
    if (!handler || !godot.variant_get_type(&handler->callable))
        return false;
    gd_variant callable = handler->callable; // borrowed, as a counted copy would cost a tenth of the call
    node->running = handler;
    bool has_run = gd_run(&callable, body), was_replaced = !node->running;
    node->running = NULL;
    if (was_replaced)
        gd_free(&callable);
    if (has_run || was_replaced)
        return true;
    gd_variant is_valid = gd_invoke(&handler->callable, "is_valid", NULL, 0);
    if (gd_bool_of(&is_valid)) {
        char message[128];
        snprintf(message, sizeof message, "the handler of command %lu was removed, as it must take one PackedByteArray",
                 (unsigned long)handler->command);
        godot.print_error(message, "poll", "gamewire", 0, false);
    }
    gd_free(&handler->callable);
    return false;
}

static void deliver(gd_client *node, gd_handler *handler, const gw_packet *packet)
{
    if (!gd_set_bytes(&node->body, packet->body, packet->size)) {
        gw_client_abort(node->client);
        warn(node, "the connection was ended, as there is no memory for a packet's body");
        return;
    }
    // A new array over the same storage, which Godot copies at the next write if the script has kept this one.
    gd_variant body = gd_wrap(GD_TYPE_PACKED_BYTE_ARRAY, gd_unwrap(GD_TYPE_PACKED_BYTE_ARRAY, &node->body));
    node->packet = packet;
    if (run_handler(node, handler, &body))
        godot.variant_destroy(&body);
    else
        emit(node, PACKET_RECEIVED, GD_VALUES(gd_int(packet->command), body));
    node->packet = NULL;
}

static void on_packet(gw_client *client, const gw_packet *packet, void *handler)
{
    (void)client;
    deliver(((gd_handler *)handler)->node, handler, packet);
}

static void on_other_packet(gw_client *client, const gw_packet *packet, void *node)
{
    (void)client;
    deliver(node, NULL, packet);
}

static void attach(gd_call *call, gd_handler *handler)
{
    if (gw_client_on(handler->node->client, handler->command, on_packet, handler) == GW_ERROR_MEMORY)
        GD_FAIL(call, GW_ERROR_MEMORY, "there is no memory for a handler");
}

gw_client *gd_started(gd_call *call)
{
    gd_client *node = call->self;
    if (!node->client && !gd_failed(call) && (node->client = gd_create_client(call, on_event))) {
        gw_client_on_fallback(node->client, on_other_packet, node);
        for (gd_handler *handler = node->handlers; handler; handler = handler->next)
            attach(call, handler);
    }
    return gd_failed(call) ? NULL : node->client;
}

static void set_handler(gd_call *call, const gd_variant *callable)
{
    gd_client *node = call->self;
    uint32_t command = gd_uint32(call, "the command", call->arguments[0]);
    if (gd_failed(call))
        return;
    gd_handler *handler = node->handlers;
    while (handler && handler->command != command)
        handler = handler->next;
    if (!handler && (handler = malloc(sizeof *handler))) {
        *handler = (gd_handler){node->handlers, node, command};
        node->handlers = handler;
    }
    if (!handler) {
        GD_FAIL(call, GW_ERROR_MEMORY, "there is no memory for a handler");
        return;
    }
    if (node->client)
        attach(call, handler);
    replace_callable(handler, gd_copy(callable));
}

static gd_variant on(gd_call *call)
{
    gd_variant is_valid = gd_invoke(call->arguments[1], "is_valid", NULL, 0);
    if (!gd_bool_of(&is_valid)) {
        gd_variant method = gd_invoke(call->arguments[1], "get_method", NULL, 0);
        GD_FAIL(call, GW_ERROR_ARGUMENT,
                "the handler \"%s\" cannot be called: its object is gone or has no such method",
                gd_text(call, &method));
        gd_free(&method);
    }
    set_handler(call, call->arguments[1]);
    return GD_NIL;
}

static gd_variant off(gd_call *call)
{
    set_handler(call, &GD_NIL);
    return GD_NIL;
}

bool gd_poll(gd_client *node)
{
    node->is_polling = true;
    gd_complete_refused(node);
    bool has_more = node->client && gw_client_poll(node->client, node->budget_us) == GW_POLL_MORE;
    gd_free(&node->body);
    gd_apply_collections(node);
    node->is_polling = false;
    return has_more;
}

static gd_variant poll(gd_call *call)
{
    if (!((gd_client *)call->self)->is_polling)
        return gd_bool(gd_poll(call->self));
    GD_FAIL(call, GW_ERROR_STATE, "poll cannot be called from one of the client's own handlers");
    return GD_NIL;
}

static gd_variant get_field(gd_call *call)
{
    const gw_packet *packet = ((gd_client *)call->self)->packet;
    const char *name = gd_text(call, call->arguments[0]);
    gw_field field;
    if (!packet)
        GD_FAIL(call, GW_ERROR_STATE, "get_field works only while a packet or a reply is being handled");
    else if (gw_packet_field(packet, name, &field))
        GD_FAIL(call, GW_ERROR_NOT_FOUND, "the layout has no field \"%s\"", name);
    else
        return field.bytes ? gd_bytes(field.bytes, field.size) : gd_int((int64_t)field.number);
    return GD_NIL;
}

/* ---- Connecting ---- */

static const char *url_of(gd_call *call, const gd_variant *value)
{
    static const char replay[] = "replay://";
    const char *url = gd_text(call, value);
    if (strncmp(url, replay, strlen(replay)) != 0)
        return url;
    const char *path = gd_path(call, url + strlen(replay));
    size_t size = sizeof replay + strlen(path);
    char *whole = gd_allocate(call, size, 1);
    if (whole)
        snprintf(whole, size, "%s%s", replay, path);
    return whole;
}

static gd_variant connect_to_url(gd_call *call)
{
    gd_variant is_in_tree = invoke_node(call->self, "is_inside_tree", NULL, 0);
    if (!gd_bool_of(&is_in_tree))
        GD_FAIL(call, GW_ERROR_STATE, "the node is not in the scene tree, which polls it; call add_child first");
    const char *url = url_of(call, call->arguments[0]);
    gd_apply_collections(call->self);
    gw_client *client = gd_started(call);
    if (client && gw_client_connect(client, url, &call->error) == GW_OK)
        ((gd_client *)call->self)->has_attempt = true;
    return GD_NIL;
}

static gd_variant is_open(gd_call *call)
{
    const gd_client *node = call->self;
    return gd_bool(node->client && gw_client_is_connected(node->client));
}

static gd_variant get_websocket_protocol(gd_call *call)
{
    return gd_copy(&((gd_client *)call->self)->websocket_protocol);
}

static gd_variant close_connection(gd_call *call)
{
    gw_client *client = ((gd_client *)call->self)->client;
    int64_t code = gd_int_of(call->arguments[0]);
    if (code != (uint16_t)code ||
        (client && gw_client_close_with(client, (uint16_t)code, gd_text(call, call->arguments[1]))))
        GD_FAIL(call, GW_ERROR_ARGUMENT,
                "close takes a WebSocket close code, such as 1000 or 3000 to 4999, and a "
                "reason of up to 123 bytes");
    return GD_NIL;
}

static gd_variant dial(gd_call *call)
{
    const char *url = gd_text(call, call->arguments[0]);
    gd_apply_collections(call->self);
    gw_client *client = gd_started(call);
    if (client)
        gw_client_dial(client, *url ? url : NULL, &call->error);
    return GD_NIL;
}

static gd_variant skip_retry(gd_call *call)
{
    const char *cause = gd_text(call, call->arguments[0]);
    gw_client *client = gd_started(call);
    gw_status status = client ? gw_client_skip_retry(client, *cause ? cause : NULL) : GW_OK;
    if (status)
        GD_FAIL(call, status, "skip_retry answers the signal retry_due, and no retry is due");
    return GD_NIL;
}

static gd_variant finish_login(gd_call *call)
{
    gw_client *client = gd_started(call);
    gw_status status = GW_OK;
    if (client && gd_bool_of(call->arguments[0]))
        status = gw_client_finish_resumed_login(client);
    else if (client)
        gw_client_finish_login(client);
    if (status)
        GD_FAIL(call, status, "the session cannot be resumed: %s", gw_status_text(status));
    return GD_NIL;
}

/* ---- Sending ---- */

// Reads a command, a body and fields, from argument `first` on.
static gw_client *read_packet(gd_call *call, size_t first, gw_outgoing *packet)
{
    static const gd_member fields = {"fields", GD_FIELDS, offsetof(gw_outgoing, fields)};
    *packet = (gw_outgoing){gd_uint32(call, "the command", call->arguments[first])};
    packet->body = gd_bytes_of(call->arguments[first + 1], &packet->size);
    if (call->given > first + 2)
        gd_store(call, &fields, call->arguments[first + 2], packet);
    return gd_started(call);
}

static gd_variant send_packet(gd_call *call)
{
    gw_outgoing packet;
    gw_client *client = read_packet(call, 0, &packet);
    if (client)
        gw_client_send_packet(client, &packet, &call->error);
    return GD_NIL;
}

static gd_variant send_login(gd_call *call)
{
    gw_outgoing packet;
    gw_client *client = read_packet(call, 0, &packet);
    if (client)
        gw_client_send_login(client, &packet, &call->error);
    return GD_NIL;
}

static gd_variant send_latest(gd_call *call)
{
    gw_outgoing packet;
    gw_client *client = read_packet(call, 1, &packet);
    if (client)
        gw_client_send_latest(client, (uint64_t)gd_int_of(call->arguments[0]), &packet, &call->error);
    return GD_NIL;
}

/* ---- Layouts ---- */

static gd_variant set_field(gd_call *call)
{
    gw_field field = gd_field(call, call->arguments[0], call->arguments[1]);
    gw_client *client = gd_started(call);
    if (client)
        gw_client_set_field(client, &field, &call->error);
    return GD_NIL;
}

static gd_variant set_barrier(gd_call *call)
{
    uint32_t command = gd_uint32(call, "the command", call->arguments[0]);
    gw_client *client = gd_started(call);
    if (client && gw_client_set_barrier(client, command, gd_bool_of(call->arguments[1])))
        GD_FAIL(call, GW_ERROR_TOO_LARGE, "at most 16 commands can be barriers");
    return GD_NIL;
}

static gd_variant change_layout(gd_call *call)
{
    gw_layout *layout = gd_create_layout(call, gd_text(call, call->arguments[0]), call->arguments[1]);
    gw_client *client = gd_started(call);
    if (client)
        gw_client_set_layout(client, layout, &call->error);
    gw_layout_release(layout);
    return GD_NIL;
}

static gd_variant hold_heartbeats(gd_call *call)
{
    gw_client *client = gd_started(call);
    if (client)
        gw_client_hold_heartbeats(client, gd_bool_of(call->arguments[0]));
    return GD_NIL;
}

/* ---- Debugging ---- */

static gd_variant save_capture(gd_call *call)
{
    const char *path = gd_path(call, gd_text(call, call->arguments[0]));
    gw_client *client = gd_started(call);
    if (client)
        gw_client_save_capture(client, path, &call->error);
    return GD_NIL;
}

static void put(const gd_variant *dictionary, const char *name, uint64_t number)
{
    gd_put(dictionary, gd_string(name), gd_int((int64_t)number));
}

static gd_variant get_stats(gd_call *call)
{
    gw_client *client = ((gd_client *)call->self)->client;
    gw_client_stats stats = client ? gw_client_get_stats(client) : (gw_client_stats){0};
    gd_variant result = gd_empty(GD_TYPE_DICTIONARY);
    put(&result, "bytes_sent", stats.bytes_sent);
    put(&result, "bytes_received", stats.bytes_received);
    put(&result, "packets_sent", stats.packets_sent);
    put(&result, "packets_received", stats.packets_received);
    put(&result, "send_queue_bytes", stats.send_queue_bytes);
    put(&result, "receive_queue_bytes", stats.receive_queue_bytes);
    put(&result, "round_trip_usec", stats.round_trip_us);
    put(&result, "jitter_usec", stats.jitter_us);
    return result;
}

/* ---- The class ---- */

// Defines call_NAME, a method with no arguments that is gw_client_NAME.
#define FORWARD(name)                                          \
    static gd_variant call_##name(gd_call *call)               \
    {                                                          \
        gw_client *client = ((gd_client *)call->self)->client; \
        if (client)                                            \
            gw_client_##name(client);                          \
        return GD_NIL;                                         \
    }

FORWARD(abort)
FORWARD(network_changed)
FORWARD(pause_dispatch)
FORWARD(resume_dispatch)
FORWARD(simulate_disconnect)
FORWARD(step_replay)

// clang-format off
#define COMMAND {"command", GD_UINT32}
#define BODY {"body", GD_BYTES, .is_optional = true}
#define FIELDS {"fields", GD_FIELDS, .is_optional = true}
#define AN_ERROR {.kind = GD_ERROR}

static const gd_method methods[] = {
    {"connect_to_url", connect_to_url, AN_ERROR, {{"url", GD_TEXT}}},
    {"is_open", is_open, {.kind = GD_BOOL}},
    {"get_websocket_protocol", get_websocket_protocol, {.kind = GD_TEXT}},
    {"close", close_connection, {0},
     {{"code", GD_UINT32, .number = 1000, .is_optional = true}, {"reason", GD_TEXT, .is_optional = true}}},
    {"abort", call_abort},
    {"dial", dial, AN_ERROR, {{"url", GD_TEXT, .is_optional = true}}},
    {"skip_retry", skip_retry, AN_ERROR, {{"cause", GD_TEXT, .is_optional = true}}},
    {"network_changed", call_network_changed},
    {"finish_login", finish_login, {0}, {{"resumed", GD_BOOL, .is_optional = true}}},
    {"send", send_packet, AN_ERROR, {COMMAND, BODY, FIELDS}},
    {"send_login", send_login, AN_ERROR, {COMMAND, BODY, FIELDS}},
    {"send_latest", send_latest, AN_ERROR, {{"key", GD_INT}, COMMAND, BODY, FIELDS}},
    {"request", gd_request, {.kind = GD_OBJECT, .text = "GamewireRequest"},
     {COMMAND, BODY, {"options", GD_DICTIONARY, .is_optional = true}}},
    {"on", on, {0}, {COMMAND, {"handler", GD_CALLABLE}}},
    {"off", off, {0}, {COMMAND}},
    {"poll", poll, {.kind = GD_BOOL}},
    {"pause_dispatch", call_pause_dispatch},
    {"resume_dispatch", call_resume_dispatch},
    {"get_field", get_field, {.kind = GD_ANY}, {{"name", GD_TEXT}}},
    {"set_field", set_field, AN_ERROR, {{"name", GD_TEXT}, {"value", GD_ANY}}},
    {"set_barrier", set_barrier, AN_ERROR, {COMMAND, {"enabled", GD_BOOL}}},
    {"change_layout", change_layout, AN_ERROR, {{"layout", GD_TEXT}, {"keys", GD_DICTIONARY, .is_optional = true}}},
    {"hold_heartbeats", hold_heartbeats, {0}, {{"holds", GD_BOOL}}},
    {"save_capture", save_capture, AN_ERROR, {{"path", GD_PATH}}},
    {"step_replay", call_step_replay},
    {"simulate_disconnect", call_simulate_disconnect},
    {"get_stats", get_stats, {.kind = GD_DICTIONARY}},
    {"get_error_message", gd_get_error_message, {.kind = GD_TEXT}},
    {0},
};
// clang-format on

static void create(void *self)
{
    gd_client *node = self;
    gwi_list_init(&node->waiting);
    gwi_list_init(&node->refused);
    // The server does not pause with the game.
    invoke_node(node, "set_process_mode", GD_VALUES(gd_int(GD_PROCESS_MODE_ALWAYS)));
}

static void destroy(void *self)
{
    gd_client *node = self;
    node->is_freed = true;
    if (node->client) {
        gw_client_close(node->client);
        gw_client_resume_dispatch(node->client);
    }
    gd_free(&node->websocket_protocol);
    gd_free_all(node->applied, GD_SETTING_COUNT);
    while (node->handlers) {
        gd_handler *handler = node->handlers;
        node->handlers = handler->next;
        replace_callable(handler, GD_NIL);
        free(handler);
    }
    gd_close_later(node);
}

// The tree's signal polls, since a handler may free the scene, and Godot goes on using a node after it has processed.
static void set_polled(gd_client *node, bool is_polled)
{
    if (node->is_polled == is_polled)
        return;
    node->is_polled = is_polled;
    gd_variant tree = invoke_node(node, "get_tree", NULL, 0);
    gd_variant callable = invoke_node(node, "get", GD_VALUES(gd_name("poll")));
    gd_invoke(&tree, is_polled ? "connect" : "disconnect", GD_VALUES(gd_name("process_frame"), callable));
    gd_free(&tree);
}

static bool can_process(const gd_client *node)
{
    gd_variant can = invoke_node(node, "can_process", NULL, 0);
    return gd_bool_of(&can);
}

static void notify(void *self, int32_t notification, uint8_t is_reversed)
{
    (void)is_reversed;
    gd_client *node = self;
    if (notification == GD_NOTIFICATION_ENTER_TREE || notification == GD_NOTIFICATION_UNPAUSED)
        set_polled(node, can_process(node));
    else if (notification == GD_NOTIFICATION_EXIT_TREE || notification == GD_NOTIFICATION_PAUSED)
        set_polled(node, false);
    else if (notification == GD_NOTIFICATION_APPLICATION_PAUSED && node->client)
        gw_client_suspend(node->client);
    else if (notification == GD_NOTIFICATION_APPLICATION_RESUMED && node->client)
        gw_client_resume(node->client);
}

const gd_class gd_client_class = {"GamewireClient", "Node",  sizeof(gd_client),   gd_settings,
                                  methods,          signals, gd_set_setting,      create,
                                  destroy,          notify,  .frees_itself = true};
