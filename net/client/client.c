// Making and destroying a client.
#include "net/client/debugging.h"

#include "base/memory.h"
#include "net/transport/proxy.h"
#include "net/transport/resolver.h"

enum {
    DEFAULT_MESSAGE_BYTES = 64 << 20,
    DEFAULT_QUEUE_BYTES = 4 << 20,
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_CLOSE_TIMEOUT_MS = 3000,
    DEFAULT_PATIENCE_MS = 30000,
    DEFAULT_RECONNECT_DELAY_MS = 500,
};

static gw_status check_desc(const gw_client_desc *desc, gw_error *error)
{
    if (desc->layout && desc->custom_layout)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "both layout and custom_layout are set; keep one");
    if (desc->loop && desc->threadless && !desc->loop->desc.threadless)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the shared loop has a thread; set threadless in gw_loop_desc");
    if (desc->max_body_bytes > GWI_LARGEST_MAX_BODY)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "max_body_bytes can be at most 1 GiB");
    if (desc->prepares_retries && !desc->reconnect)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "prepares_retries needs reconnect");
    gwi_url proxy;
    gw_status status = desc->proxy ? gwi_proxy_check(desc->proxy, &proxy, error) : GW_OK;
    if (status)
        return status;
    return desc->websocket_protocols ? gwi_protocols_check(desc->websocket_protocols, error) : GW_OK;
}

static void fill_defaults(gw_client_desc *desc)
{
    GWI_DEFAULT(desc->max_body_bytes, GWI_DEFAULT_MAX_BODY);
    GWI_DEFAULT(desc->max_message_bytes, DEFAULT_MESSAGE_BYTES);
    GWI_DEFAULT(desc->send_queue_bytes, DEFAULT_QUEUE_BYTES);
    GWI_DEFAULT(desc->receive_queue_bytes, DEFAULT_QUEUE_BYTES);
    GWI_DEFAULT(desc->connect_timeout_ms, DEFAULT_CONNECT_TIMEOUT_MS);
    GWI_DEFAULT(desc->close_timeout_ms, DEFAULT_CLOSE_TIMEOUT_MS);
    GWI_DEFAULT(desc->keepalive_timeout_ms, DEFAULT_PATIENCE_MS);
    GWI_DEFAULT(desc->login_timeout_ms, DEFAULT_PATIENCE_MS);
    GWI_DEFAULT(desc->reconnect_delay_ms, DEFAULT_RECONNECT_DELAY_MS);
    GWI_DEFAULT(desc->reconnect_max_delay_ms, GWI_MAX(desc->reconnect_delay_ms, DEFAULT_PATIENCE_MS));
}

static gw_status copy_string(gw_client *client, const char *text, char **copy, gw_error *error)
{
    gw_writer out = gw_writer_from(client->loop->blocks);
    if (text)
        gw_write_cstring(&out, text);
    *copy = (char *)out.data;
    return out.status ? GWI_FAIL_MEMORY(error) : GW_OK;
}

static bool open_client(gw_client *client, gw_error *error)
{
    gw_client_desc *desc = &client->desc;
    client->routes = (gwi_map){&desc->allocator, sizeof(gwi_route)};
    gwi_list_init(&client->events);
    gwi_list_init(&client->spent_arenas);
    gwi_tls_retain(desc->tls);
    desc->custom_layout =
        desc->custom_layout
            ? gwi_layout_retain(desc->custom_layout)
            : gw_layout_create(&(gw_layout_desc){.text = desc->layout, .allocator = desc->allocator}, error);
    if (!desc->custom_layout)
        return false;
    gw_loop *loop = client->loop = desc->loop
                                       ? gwi_loop_retain(desc->loop)
                                       : gw_loop_create(&(gw_loop_desc){desc->threadless, desc->allocator}, error);
    if (!loop)
        return false;
    client->heartbeat_command = UINT64_MAX;
    client->connection.desc = desc;
    client->connection.pool = loop->blocks;
    client->connection.backoff.random = gw_clock_ns() ^ (uintptr_t)client;
    gwi_client_host(client);
    gwi_mailbox_init(&client->mailbox, desc);
    client->mailbox.sends_text = desc->websocket_text;
    return !gwi_connection_init(&client->connection, error) &&
           !copy_string(client, desc->websocket_protocols, &client->protocols, error) &&
           !copy_string(client, desc->proxy, &client->proxy, error) &&
           !gw_client_set_fallbacks(client, desc->fallback_urls, error) && !gwi_debug_create(client, error);
}

gw_client *gw_client_create_sized(size_t desc_size, const gw_client_desc *desc, gw_error *error)
{
    gw_client_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error) || check_desc(&settings, error))
        return NULL;
    gw_client *client = gwi_create(&settings.allocator, sizeof *client, error);
    if (!client)
        return NULL;
    fill_defaults(&settings);
    client->desc = settings;
    if (open_client(client, error))
        return client;
    gwi_client_free(client);
    return NULL;
}

void gwi_client_free(gw_client *client)
{
    if (client->connection.desc) {
        gwi_route *route;
        GWI_MAP_EACH (route, &client->routes)
            gwi_client_remove_handler(client, route);
        gwi_debug_destroy(client);
        gwi_list_move(&client->connection.events, &client->events);
        gwi_mailbox_free(&client->mailbox, &client->connection);
        gwi_connection_free(&client->connection);
    }
    void *buffers[] = {client->next_target,     client->fallbacks.urls.data,
                       client->fallbacks.owner, client->protocols,
                       client->proxy,           client->headers,
                       client->location};
    for (size_t i = 0; i < GWI_COUNT(buffers); i++)
        gw_buffer_release(buffers[i]);
    gwi_map_clear(&client->routes);
    gwi_tls_session_free(client->tls_session);
    gw_tls_release(client->desc.tls);
    gw_layout_release(client->desc.custom_layout);
    gw_loop_destroy(client->loop);
    gwi_release(&client->desc.allocator, client, sizeof *client);
}

static bool is_detached(void *client)
{
    return ((gw_client *)client)->is_detached;
}

size_t gw_client_destroy(gw_client *client)
{
    if (!client || client->halts & GWI_DESTROYED)
        return 0;
    gw_loop *loop = client->loop;
    bool has_attempt = client->phase == GWI_CONNECTING || client->phase == GWI_CONNECTED;
    client->halts |= GWI_DESTROYED;
    gwi_client_cut_batch(client);
    gwi_client_end(client, GWI_DESTROY);
    gwi_task_dismiss(&client->task);
    gwi_loop_wait(loop, GWI_NEVER, is_detached, client);
    gwi_loop_forget(loop, client);
    size_t unsent = has_attempt ? client->connection.closed.details.unsent : 0;
    if (!client->is_polling) // or the poll frees it, once the handler has returned
        gwi_client_free(client);
    return unsent;
}

void gw_client_flush(gw_client *client)
{
    gwi_loop_write(client->loop, GWI_NEVER);
}

bool gw_net_wait_for_lookups(uint32_t timeout_ms)
{
    return gwi_resolvers_wait(timeout_ms == GW_FOREVER ? GWI_NEVER : gw_clock_ns() + timeout_ms * GWI_MS);
}
