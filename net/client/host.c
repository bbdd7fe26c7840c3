// The client's task on the I/O side: it gives the core its commands, a transport and the time.
#include "net/client/debugging.h"
#include "net/transport/proxy.h"

#define WAKE_DELAY GWI_MS

enum {
    STREAMING_BYTES = 8 << 10,
    WAKE_BYTES = 768 << 10,
    LAYER_BYTES = 128 << 10, // more than TLS reads ahead; a WebSocket counts its own
};

static gw_client *client_of(gwi_connection *connection)
{
    return GWI_OWNER(connection, gw_client, connection);
}

static gwi_transport *build_stack(gw_client *client, const gwi_url *url, bool is_foreign)
{
    const gw_client_desc *desc = &client->desc;
    gwi_report *report = &client->connection.attempt.report;
    gwi_stack_desc stack = {.url = url,
                            .tcp = &client->tcp,
                            .pool = client->connection.pool,
                            .session = &client->tls_session,
                            .headers = client->headers,
                            .protocols = client->protocols,
                            .text = desc->websocket_text,
                            .deflate = desc->websocket_deflate,
                            .is_foreign = is_foreign,
                            .redirects = client->connection.attempt.redirects,
                            .location = &client->location};
    if (url->secure && !gwi_platform.has_own_tls && !(stack.tls = gwi_client_tls(client, &report->error)))
        return NULL;
    if (gwi_layout_has_messages(desc->custom_layout, false))
        stack.message_limit = gwi_message_limit(desc->max_body_bytes);
    gwi_url first_hop = *url;
    if (client->proxy)
        gwi_proxy_check(client->proxy, &first_hop, NULL);
    gwi_dialer *dialer = gwi_dialer_create(&first_hop, &client->task, &desc->allocator, &report->error);
    if (!dialer)
        return NULL;
    gwi_transport *tcp = gwi_tcp_init(&client->tcp, &client->task, report, dialer, GWI_NO_SOCKET);
    gwi_transport *link = gwi_debug_wrap(client, tcp);
    link = client->proxy ? gwi_proxy_layer(link, client->proxy, url, stack.pool) : link;
    return link ? gwi_stack_build(link, &stack) : NULL;
}

static gwi_transport *dial(gwi_connection *connection)
{
    gw_client *client = client_of(connection);
    gwi_transport *source = gwi_debug_source(client);
    if (source)
        return source;
    gwi_url own, url;
    gwi_url_parse(&own, connection->endpoint->url, false, NULL);
    gwi_url_parse(&url, connection->attempt.redirects ? client->location : connection->endpoint->url, false, NULL);
    url.user = own.user; // never a login that the server chose
    url.password = own.password;
    return build_stack(client, &url, !gwi_url_same_origin(&url, &own));
}

static size_t unread(gwi_connection *connection)
{
    gw_client *client = client_of(connection);
    gwi_url url;
    if (connection->attempt.report.is_recording) // only reading tells how much of it is due
        return SIZE_MAX / 2;
    if (!client->tcp.task || gwi_url_parse(&url, connection->endpoint->url, false, NULL))
        return 0;
    return gwi_socket_unread(client->tcp.socket) + gwi_debug_unread(client) +
           (url.secure || connection->attempt.redirects ? LAYER_BYTES : 0);
}

static size_t unsent(gwi_connection *connection)
{
    const gwi_tcp *tcp = &client_of(connection)->tcp;
    return tcp->task ? gwi_socket_backlog(tcp->socket) : 0;
}

// Waking the game costs more than a read. So while the server streams in bulk, and the game neither answers nor has an
// event to hear of, it is woken once for many reads. A poll never waits for this.
static void wake_game(gw_client *client, unsigned posted, uint64_t now)
{
    const gwi_connection *connection = &client->connection;
    gwi_wakeup *last = &client->wakeup;
    if (!(posted & GWI_POSTED_MAIL) && !last->is_owed)
        return;
    gwi_wakeup current = {now, connection->counters.bytes_sent, connection->emitted.bytes};
    size_t received = current.received - last->received;
    last->is_owed = received >= STREAMING_BYTES && received < WAKE_BYTES && current.sent == last->sent &&
                    now < last->at + WAKE_DELAY && !client->loop->desc.threadless && !connection->timeouts_paused &&
                    !(posted & GWI_POSTED_URGENT_MAIL);
    if (posted & GWI_POSTED_MAIL || !last->is_owed)
        gwi_loop_notify(client->loop, client, last->is_owed ? GWI_READY_QUIETLY : GWI_READY);
    if (!last->is_owed)
        *last = current;
}

// Likewise, waking the I/O side costs more than a write. So once the game has sent in bulk for a whole span, with no
// answer from the server, its packets are gathered into full writes for the next span.
static bool gathers(gw_client *client, uint64_t now)
{
    const gwi_counters *counters = &client->connection.counters;
    gwi_upload *span = &client->upload;
    bool is_one_way = counters->bytes_received == span->received && client->connection.state == GWI_OPEN &&
                      !client->loop->desc.threadless;
    if (now >= span->until || !is_one_way)
        *span = (gwi_upload){now + WAKE_DELAY, counters->bytes_sent, counters->bytes_received,
                             is_one_way && now < span->until + WAKE_DELAY &&
                                 counters->bytes_sent - span->sent >= STREAMING_BYTES};
    return span->gathers;
}

// Returns whether there is more to do at once, and sets the time until which events are held back, or 0.
static bool post(gw_client *client, uint64_t now, uint64_t *held_until)
{
    bool may_hold = !gwi_list_empty(&client->connection.events) && !client->task.leaving;
    *held_until = may_hold ? gwi_debug_flush(client, now) : 0;
    unsigned posted = gwi_mailbox_post(&client->mailbox, &client->connection, !*held_until, gathers(client, now));
    wake_game(client, posted, now);
    return posted & GWI_HAS_COMMANDS;
}

static bool step(gw_client *client, uint64_t now, uint64_t unix_ms)
{
    size_t polls = 0; // only a login goes by them, and they lie in the game thread's cache
    if (client->connection.state == GWI_LOGGING_IN)
        polls = gwi_attention_read(&client->attention, now) + gwi_attention_read(&client->loop->attention, now);
    gwi_mailbox_fetch(&client->mailbox, &client->connection, now, polls, &client->headers);
    if (client->connection.controls.ending == GWI_ABORT) { // its last look for replies must be a real one
        client->task.events |= GWI_READABLE;
        gwi_tcp_take_events(&client->tcp);
    }
    gwi_debug_run(client, now);
    return gwi_connection_step(&client->connection, now, unix_ms);
}

static void run(gwi_task *task, uint64_t now, uint64_t until)
{
    gw_client *client = GWI_OWNER(task, gw_client, task);
    gwi_connection *connection = &client->connection;
    uint64_t unix_ms = gwi_unix_ms(), held_until = 0;
    bool more = false;
    if (now >= gwi_connection_deadline(connection))
        task->events |= GWI_READABLE;
    gwi_tcp_take_events(&client->tcp);
    if (!gwi_list_empty(&connection->events))
        post(client, now, &held_until);
    for (bool goes_on = !held_until; goes_on;) {
        more = step(client, now, unix_ms);
        more |= post(client, now, &held_until);
        goes_on = connection->state == GWI_DROPPING ||
                  (more && !held_until && (now = gwi_reactor_now(task->reactor)) < until);
    }
    gwi_loop_trim_later(client->loop, now);
    if (task->leaving && connection->state == GWI_IDLE) {
        gwi_task_remove(task);
        gwi_loop_notify(client->loop, client, GWI_DETACHED);
        return;
    }
    uint64_t deadline = gwi_connection_deadline(connection), debugging = gwi_debug_deadline(client);
    uint64_t owed = client->wakeup.is_owed ? client->wakeup.at + WAKE_DELAY : GWI_NEVER;
    uint64_t gathered = client->upload.gathers ? client->upload.until : GWI_NEVER;
    deadline = GWI_MIN(GWI_MIN(deadline, debugging), GWI_MIN(owed, gathered));
    gwi_task_set_deadline(task, held_until ? held_until : deadline);
    gwi_tcp_tune(&client->tcp, gwi_connection_tuning(connection));
    gwi_tcp_watch(&client->tcp);
    if (more && !held_until)
        gwi_task_wake(task);
}

void gwi_client_host(gw_client *client)
{
    client->task = (gwi_task){.reactor = &client->loop->reactor, .run = run};
    client->connection.host = (gwi_host){dial, unread, unsent};
}
