// Making and ending clients and their attempts.
#include "net/client/client.h"

#include "base/error.h"
#include "base/memory.h"
#include "net/io/resolver.h"

// Of the 50 ms that destroy may take, the rest is left to the scheduler.
#define FAREWELL (25 * GWI_MS)
#define NEWS_DELAY (GWI_MS / 4)

enum {
    DEFAULT_QUEUE_BYTES = 4 << 20,
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_CLOSE_TIMEOUT_MS = 3000,
};

static gwi_transport *dial(gwi_connection *connection, gwi_report *report)
{
    gw_client *client = GWI_OWNER(connection, gw_client, connection);
    gwi_url url;
    gwi_url_parse(&url, client->url, false, NULL);
    gwi_dialer *dialer = gwi_dialer_create(&url, &client->task, &client->desc.allocator, &report->error);
    return dialer ? gwi_tcp_init(&client->tcp, &client->task, report, dialer, GWI_NO_SOCKET) : NULL;
}

// The client's task: gives the connection its transport's events and the time.
static void host_connection(gwi_task *task, uint64_t now, uint64_t until)
{
    gw_client *client = GWI_OWNER(task, gw_client, task);
    gwi_connection *connection = &client->connection;
    gw_loop *loop = client->loop;
    bool more;
    uint64_t unix_ms = gwi_unix_ms();
    gwi_tcp_take_events(&client->tcp);
    do {
        // Waking the game costs more than a read, so in a flood it hears of several reads at once.
        uint64_t tell_by = GWI_MIN(until, now + NEWS_DELAY);
        while ((more = gwi_connection_step(connection, now, unix_ms)) &&
               (now = gwi_reactor_now(task->reactor)) < tell_by)
            continue;
        if (connection->has_news)
            gwi_loop_notify(loop, client, false);
        connection->has_news = false;
    } while (more && now < until);
    gwi_loop_trim_later(loop, now);
    if (task->leaving && connection->attempt.state == GWI_AT_REST) {
        gwi_task_remove(task);
        gwi_loop_notify(loop, client, true);
        return;
    }
    gwi_task_set_deadline(task, gwi_connection_deadline(connection));
    gwi_tcp_watch(&client->tcp);
    if (more)
        gwi_task_wake(task);
}

static gw_status check_desc(const gw_client_desc *desc, gw_error *error)
{
    if (desc->layout && desc->custom_layout)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "both layout and custom_layout are set; keep one");
    if (desc->loop && desc->threadless && !desc->loop->desc.threadless)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the shared loop has a thread; set threadless in gw_loop_desc");
    if (desc->max_body_bytes > GWI_LARGEST_MAX_BODY)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "max_body_bytes can be at most 1 GiB");
    return GW_OK;
}

#define DEFAULT(setting, value) ((setting) = (setting) ? (setting) : (value))

gw_client *gw_client_create_sized(size_t desc_size, const gw_client_desc *desc, gw_error *error)
{
    gw_client_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error) || check_desc(&settings, error))
        return NULL;
    gw_client *client = gwi_create(&settings.allocator, sizeof *client, error);
    if (!client)
        return NULL;
    DEFAULT(settings.max_body_bytes, GWI_DEFAULT_MAX_BODY);
    DEFAULT(settings.send_queue_bytes, DEFAULT_QUEUE_BYTES);
    DEFAULT(settings.receive_queue_bytes, DEFAULT_QUEUE_BYTES);
    DEFAULT(settings.connect_timeout_ms, DEFAULT_CONNECT_TIMEOUT_MS);
    DEFAULT(settings.close_timeout_ms, DEFAULT_CLOSE_TIMEOUT_MS);
    settings.custom_layout =
        settings.custom_layout
            ? gwi_layout_retain(settings.custom_layout)
            : gw_layout_create(&(gw_layout_desc){.text = settings.layout, .allocator = settings.allocator}, error);
    client->desc = settings;
    client->routes = (gwi_map){.allocator = &client->desc.allocator, .item_size = sizeof(gwi_route)};
    client->loop = settings.loop;
    if (client->loop)
        gwi_loop_retain(client->loop);
    else if (settings.custom_layout)
        client->loop = gw_loop_create(&(gw_loop_desc){settings.threadless, settings.allocator}, error);
    if (!settings.custom_layout || !client->loop ||
        gwi_connection_open(&client->connection, &client->desc, client->loop->blocks, dial, error)) {
        gwi_client_free(client);
        return NULL;
    }
    client->task = (gwi_task){.reactor = &client->loop->reactor, .run = host_connection};
    return client;
}

void gwi_client_free(gw_client *client)
{
    gwi_connection_close(&client->connection);
    gw_buffer_release(client->url);
    gw_buffer_release(client->next_url);
    gwi_map_clear(&client->routes);
    gw_layout_release(client->desc.custom_layout);
    gw_loop_destroy(client->loop);
    gwi_release(&client->desc.allocator, client, sizeof *client);
}

static bool is_detached(void *client)
{
    return ((gw_client *)client)->detached;
}

size_t gw_client_destroy(gw_client *client)
{
    if (!client || client->destroyed)
        return 0;
    gw_loop *loop = client->loop;
    uint64_t end_by = gwi_reactor_now(&loop->reactor) + FAREWELL;
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    shared->accepting = false;
    shared->ending = GWI_MAX(shared->ending, GWI_CLOSE);
    shared->end_by = shared->end_by ? GWI_MIN(shared->end_by, end_by) : end_by;
    gwi_unlock(&shared->mutex);
    gwi_task_dismiss(&client->task);
    gwi_loop_wait(loop, GWI_NEVER, is_detached, client);
    gwi_loop_forget(loop, client);
    size_t unsent = client->active ? client->connection.unsent : 0;
    client->destroyed = true;
    if (!client->polling) // or the poll frees it, once the handler has returned
        gwi_client_free(client);
    return unsent;
}

static void start_attempt(gw_client *client, gwi_ending ending)
{
    gw_buffer_release(client->url);
    client->url = client->next_url;
    client->next_url = NULL;
    client->active = true;
    client->closing = ending >= GWI_CLOSE;
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    shared->start = shared->running = true;
    shared->accepting = ending == GWI_STAY;
    shared->ending = ending;
    shared->end_by = 0;
    gwi_client_post(client);
}

void gwi_client_attempt_ended(gw_client *client)
{
    gwi_inbox_restart(&client->connection.inbox, client->desc.custom_layout);
    atomic_store(&client->connection.news, 0);
    client->active = client->connected = client->closing = false;
    if (client->next_url)
        start_attempt(client, client->next_ending);
    else
        gwi_task_wake(&client->task); // to give the attempt's buffers back in time
}

gw_status gw_client_connect(gw_client *client, const char *url, gw_error *error)
{
    if (client->next_url || (client->active && !client->closing) || client->destroyed)
        return GWI_FAIL(error, GW_ERROR_STATE,
                        "the last attempt has not had its closed event; close or abort it first");
    gwi_url parsed;
    gw_status status = gwi_url_parse(&parsed, url, false, error);
    if (!status && (parsed.secure || parsed.websocket))
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "this version speaks only tcp://");
    status = status ? status : gwi_layout_check_stream(client->desc.custom_layout, error);
    if (status)
        return status;
    client->next_url = gw_buffer_acquire(client->loop->blocks, strlen(url) + 1);
    if (!client->next_url)
        return GWI_FAIL_MEMORY(error);
    memcpy(client->next_url, url, strlen(url) + 1);
    client->next_ending = GWI_STAY;
    if (!client->active)
        start_attempt(client, GWI_STAY);
    return GW_OK;
}

static void order_ending(gw_client *client, gwi_ending ending)
{
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    shared->accepting = false;
    shared->ending = GWI_MAX(shared->ending, ending);
    gwi_client_post(client);
}

static void end_attempt(gw_client *client, gwi_ending ending)
{
    client->next_ending = GWI_MAX(client->next_ending, ending);
    if (!client->active)
        return;
    client->closing = true;
    order_ending(client, ending);
    gwi_loop_notify(client->loop, client, false); // paused packets no longer hold the closed event back
}

void gw_client_half_close(gw_client *client)
{
    order_ending(client, GWI_HALF_CLOSE);
}

void gw_client_close(gw_client *client)
{
    end_attempt(client, GWI_CLOSE);
}

void gw_client_abort(gw_client *client)
{
    end_attempt(client, GWI_ABORT);
}

bool gw_client_is_connected(const gw_client *client)
{
    return client->connected;
}

void gw_client_flush(gw_client *client)
{
    gwi_loop_write(client->loop, GWI_NEVER);
}

bool gw_net_wait_for_lookups(uint32_t timeout_ms)
{
    return gwi_resolvers_wait(timeout_ms == GW_WAIT_FOREVER ? GWI_NEVER : gw_clock_ns() + timeout_ms * GWI_MS);
}
