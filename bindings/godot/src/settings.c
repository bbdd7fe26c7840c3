// The client node's properties, and the C client that they describe.
#include "client.h"

#include <string.h>

// The properties in their C form.
typedef struct settings {
    gw_client_desc client;
    gw_tls_desc tls;
    gw_heartbeat_desc heartbeat;
    gw_network_desc network;
    uint64_t heartbeat_command;
    uint32_t budget_us;
    const char *const *fallbacks, *const *headers;
} settings;

// A part is handed to the client as a whole. All but the first can change at any time.
enum {
    FIXED,
    BUDGET,
    FALLBACKS,
    HEARTBEAT,
    HEADERS,
    NETWORK,
    PART_COUNT
};

#define AT(field) offsetof(settings, field)

enum {
    LAYOUT_KEYS = 1
};

const gd_member gd_settings[] = {
    {"layout", GD_TEXT, AT(client.layout), .text = "gamewire"},
    [LAYOUT_KEYS] = {"layout_keys", GD_DICTIONARY},
    {"frame_budget_usec", GD_UINT32, AT(budget_us), 2000, .part = BUDGET},
    {"connect_timeout", GD_SECONDS, AT(client.connect_timeout_ms), 10},
    {"proxy", GD_TEXT, AT(client.proxy)},

    {"Login", GD_GROUP, .text = "login_"},
    {"login_enabled", GD_BOOL, AT(client.has_login)},
    {"login_timeout", GD_SECONDS, AT(client.login_timeout_ms), 30},

    {"Reconnect", GD_GROUP, .text = "reconnect_"},
    {"reconnect_enabled", GD_BOOL, AT(client.reconnect)},
    {"reconnect_delay", GD_SECONDS, AT(client.reconnect_delay_ms), 0.5},
    {"reconnect_max_delay", GD_SECONDS, AT(client.reconnect_max_delay_ms), 30},
    {"reconnect_max_attempts", GD_UINT32, AT(client.reconnect_max_attempts)},
    {"reconnect_kick_command", GD_COMMAND, AT(client.kick_command), -1},
    {"reconnect_prepares", GD_BOOL, AT(client.prepares_retries)},
    {"reconnect_fallback_urls", GD_TEXTS, AT(fallbacks), .part = FALLBACKS},

    {"Heartbeat", GD_GROUP, .text = "heartbeat_"},
    {"heartbeat_command", GD_COMMAND, AT(heartbeat_command), -1, .part = HEARTBEAT},
    {"heartbeat_body", GD_BYTES, AT(heartbeat.body), .part = HEARTBEAT},
    {"heartbeat_interval", GD_SECONDS, AT(heartbeat.interval_ms), 5, .part = HEARTBEAT},
    {"heartbeat_timeout", GD_SECONDS, AT(heartbeat.timeout_ms), .part = HEARTBEAT},
    {"heartbeat_server_command", GD_COMMAND, AT(heartbeat.server_command), -1, .part = HEARTBEAT},
    {"heartbeat_server_body", GD_BYTES, AT(heartbeat.server_body), .part = HEARTBEAT},
    {"heartbeat_answer", GD_BOOL, AT(heartbeat.answer), .part = HEARTBEAT},
    {"heartbeat_echo", GD_BOOL, AT(heartbeat.echo), .part = HEARTBEAT},
    {"heartbeat_websocket_ping", GD_BOOL, AT(heartbeat.websocket_ping), .part = HEARTBEAT},

    {"TLS", GD_GROUP, .text = "tls_"},
    {"tls_ca_file", GD_FILE, AT(tls.ca_pem)},
    {"tls_pins", GD_TEXTS, AT(tls.pins)},
    {"tls_server_name", GD_TEXT, AT(tls.server_name)},
    {"tls_certificate_file", GD_FILE, AT(tls.certificate_pem)},
    {"tls_key_file", GD_FILE, AT(tls.key_pem)},

    {"WebSocket", GD_GROUP, .text = "websocket_"},
    {"websocket_protocols", GD_TEXT, AT(client.websocket_protocols)},
    {"websocket_text", GD_BOOL, AT(client.websocket_text)},
    {"websocket_deflate", GD_BOOL, AT(client.websocket_deflate)},
    {"websocket_headers", GD_TEXTS, AT(headers), .part = HEADERS},

    {"Limits", GD_GROUP},
    {"max_body_bytes", GD_SIZE, AT(client.max_body_bytes), 16 << 20},
    {"send_queue_bytes", GD_SIZE, AT(client.send_queue_bytes), 4 << 20},
    {"receive_queue_bytes", GD_SIZE, AT(client.receive_queue_bytes), 4 << 20},

    {"Debugging", GD_GROUP},
    {"capture_file", GD_PATH, AT(client.capture_file)},
    {"flight_recorder_time", GD_SECONDS, AT(client.flight_recorder_ms)},
    {"blanked_commands", GD_COMMANDS, AT(client.blanked_commands)},
    {"blanked_fields", GD_TEXTS, AT(client.blanked_fields)},
    {"varying_commands", GD_COMMANDS, AT(client.varying_commands)},
    {"records_login", GD_BOOL, AT(client.records_login)},
    {"simulated_network", GD_TEXT, AT(network.preset), .choices = "wifi,4g,3g,2g,bad-wifi,train", .part = NETWORK},
    {0},
};
_Static_assert(sizeof gd_settings / sizeof *gd_settings == GD_SETTING_COUNT + 1, "update GD_SETTING_COUNT");

static bool read_part(gd_call *call, int part, settings *read)
{
    const gd_client *node = call->self;
    *read = (settings){0};
    for (size_t i = 0; gd_settings[i].name; i++)
        if (gd_settings[i].part == part)
            gd_store(call, &gd_settings[i], &node->object.properties[i], read);
    return !gd_failed(call);
}

static void apply_part(gd_call *call, gw_client *client, int part)
{
    settings read;
    if (!read_part(call, part, &read))
        return;
    read.heartbeat.command = (uint32_t)read.heartbeat_command;
    bool has_heartbeat = read.heartbeat_command || read.heartbeat.websocket_ping;
    if (part == BUDGET)
        ((gd_client *)call->self)->budget_us = read.budget_us ? read.budget_us : GW_POLL_ALL;
    else if (part == FALLBACKS)
        gw_client_set_fallbacks(client, read.fallbacks, &call->error);
    else if (part == HEARTBEAT)
        gw_client_set_heartbeat(client, has_heartbeat ? &read.heartbeat : NULL, &call->error);
    else if (part == HEADERS)
        gw_client_set_headers(client, read.headers, &call->error);
    else
        gw_client_set_network(client, read.network.preset ? &read.network : NULL, &call->error);
}

void gd_set_setting(gd_call *call, size_t property)
{
    gd_client *node = call->self;
    const gd_member *setting = &gd_settings[property];
    gd_variant *value = &node->object.properties[property], *applied = &node->applied[property];
    gd_assign(value, gd_copy(call->arguments[0]));
    if (!node->client)
        return;
    if (setting->part == FIXED)
        GD_FAIL(call, GW_ERROR_STATE,
                "%s cannot change once the client is in use; set it before connect_to_url, or "
                "make a new node",
                setting->name);
    else
        apply_part(call, node->client, setting->part);
    if (gd_failed(call))
        gd_assign(value, gd_clone(applied));
    else
        gd_assign(applied, gd_clone(value));
}

void gd_apply_collections(gd_client *node)
{
    const gd_variant *values = node->object.properties;
    for (size_t i = 0; node->client && !node->is_freed && i < GD_SETTING_COUNT; i++) {
        bool is_collection = gd_settings[i].kind >= GD_TEXTS || gd_settings[i].kind == GD_DICTIONARY;
        if (is_collection && !godot.variant_hash_compare(&values[i], &node->applied[i]))
            gd_set_property(&node->object, i, &values[i]);
    }
}

gw_layout *gd_create_layout(gd_call *call, const char *text, const gd_variant *keys)
{
    static const gd_member options[] = {
        {"hmac_key", GD_BYTES, offsetof(gw_layout_desc, key)},
        {"send_key", GD_BYTES, offsetof(gw_layout_desc, send_cipher.key)},
        {"send_iv", GD_BYTES, offsetof(gw_layout_desc, send_cipher.iv)},
        {"receive_key", GD_BYTES, offsetof(gw_layout_desc, receive_cipher.key)},
        {"receive_iv", GD_BYTES, offsetof(gw_layout_desc, receive_cipher.iv)},
        {0},
    };
    gw_layout_desc desc = {.text = text};
    gd_store_options(call, options, keys, &desc);
    return gd_failed(call) ? NULL : gw_layout_create(&desc, &call->error);
}

// The library is given each file's contents, so its error says "memory" where the path belongs.
static gw_tls *create_tls(gd_call *call, const gw_tls_desc *desc)
{
    static const char from_memory[] = " from memory";
    gw_tls *tls = gw_tls_create(desc, &call->error);
    char *source = tls ? NULL : strstr(call->error.message, from_memory);
    if (!source)
        return tls;
    *source = 0;
    gw_error error = call->error;
    size_t offset = strstr(error.message, "CA")                     ? AT(tls.ca_pem)
                    : strstr(error.message, "key") && desc->key_pem ? AT(tls.key_pem)
                                                                    : AT(tls.certificate_pem);
    size_t property = 0;
    while (gd_settings[property].offset != offset)
        property++;
    const char *path = gd_text(call, &((gd_object *)call->self)->properties[property]);
    gw_error_set(&call->error, error.status, "%s from %s%s", error.message, path,
                 error.message + strlen(error.message) + strlen(from_memory));
    return NULL;
}

gw_client *gd_create_client(gd_call *call, gw_event_handler *on_event)
{
    gd_client *node = call->self;
    settings read;
    if (!read_part(call, FIXED, &read))
        return NULL;
    gw_client_desc *desc = &read.client;
    const gw_tls_desc *tls = &read.tls;
    if (tls->ca_pem || tls->pins || tls->server_name || tls->certificate_pem || tls->key_pem)
        desc->tls = create_tls(call, tls);
    desc->custom_layout = gd_create_layout(call, desc->layout, &node->object.properties[LAYOUT_KEYS]);
    desc->layout = NULL;
    desc->on_event = on_event;
    desc->user = node;
    gw_client *client = gd_failed(call) ? NULL : gw_client_create(desc, &call->error);
    gw_layout_release(desc->custom_layout);
    gw_tls_release(desc->tls);
    for (int part = FIXED + 1; part < PART_COUNT && !gd_failed(call); part++)
        apply_part(call, client, part);
    if (gd_failed(call)) {
        gw_client_destroy(client);
        return NULL;
    }
    for (size_t i = 0; i < GD_SETTING_COUNT; i++)
        node->applied[i] = gd_clone(&node->object.properties[i]);
    return client;
}
