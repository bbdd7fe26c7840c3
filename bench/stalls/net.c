// A client with its I/O thread, against the test server's echo.
#include "bench/stalls/stalls.h"

#include <gamewire/message.h>
#include <gamewire/server.h>

enum {
    RAW = 1,
    TYPED,
    ASKED,
    FIRST_SPARE,
};

static const char compressed[] = "length:u32le command:u16le compressed:u8 body";
static ptrdiff_t owed; // packets, replies and events; a cancelled request's reply may come on top
static bool is_closed, is_preparing;

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)client, (void)user;
    is_closed = event->type == GW_CLIENT_CLOSED;
    is_preparing = event->type == GW_CLIENT_PREPARE;
    if (event->type == GW_CLIENT_CONNECTED || is_preparing || is_closed)
        owed = 0;
}

static void on_packet(gw_client *client, const gw_packet *packet, void *user)
{
    (void)client, (void)packet, (void)user;
    owed--;
}

static void on_message(gw_client *client, const void *message, void *user)
{
    (void)message, (void)user;
    const gw_message *current, *kept;
    const gw_packet *retained;
    gw_field length;
    TIME(CHECK(current = gw_client_current_message(client)));
    uint64_t copy = copy_ns(current->packet->size);
    TIME(gw_packet_field(current->packet, "length", &length));
    TIME_BEYOND(copy, CHECK(retained = gw_client_retain(client, current->packet)));
    TIME(gw_packet_release(retained));
    TIME_BEYOND(copy, CHECK(kept = gw_client_retain_message(client)));
    TIME(gw_message_release(kept));
    TIME_BEYOND(copy, CHECK(kept = gw_client_parse(client, current->type, current->packet, &failure)));
    gw_message_release(kept);
    TIME(gw_client_has_time(client));
    TIME(gw_client_end_poll(client));
    owed--;
}

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client, (void)user;
    static gw_server_clock clock;
    TIME(gw_server_clock_add(&clock, reply, 1));
    TIME(gw_server_clock_ms(&clock, reply->arrived_ns));
    owed--;
}

static const void *parse_text(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena)
{
    (void)type;
    gw_text *message = gw_arena_allocate(arena, sizeof *message);
    if (message)
        *message = (gw_text){(const char *)body, size};
    return message;
}

static void write_text(const gw_message_type *type, const void *message, gw_writer *out)
{
    (void)type;
    gw_write_bytes(out, ((const gw_text *)message)->data, ((const gw_text *)message)->size);
}

static const gw_message_type text_type = {"Text", TYPED, parse_text, write_text};

static void await(gw_client *client, size_t count)
{
    for (owed = (ptrdiff_t)count; owed > 0;) {
        CHECK(gw_client_wait(client, 20000));
        TIME_BUDGETED(gw_client_poll(client, BUDGET_US));
    }
}

static void send_each_way(gw_client *client, size_t size)
{
    uint64_t copy = copy_ns(size);
    gw_outgoing packet = {RAW, filler, size};
    TIME_BEYOND(copy, CHECK(!gw_client_send(client, RAW, filler, size)));
    await(client, 1);
    TIME_BEYOND(copy, CHECK(!gw_client_send_packet(client, &packet, &failure)));
    await(client, 1);
    TIME_BEYOND(copy, CHECK(!gw_client_send_latest(client, 1, &packet, &failure)));
    await(client, 1);
    TIME_BEYOND(copy, CHECK(!gw_client_send_login(client, &packet, &failure)));
    await(client, 1);
    TIME_BEYOND(2 * copy, CHECK(!gw_client_send_message(client, &text_type, &(gw_text){filler, size}, &failure)));
    await(client, 1);
    TIME_BEYOND(copy,
                CHECK(!gw_client_request(client, &(gw_request_desc){ASKED, filler, size, on_reply}, NULL, &failure)));
    await(client, 1);
    gw_writer body;
    TIME(body = gw_client_writer(client));
    TIME_BEYOND(copy, gw_write_bytes(&body, filler, size));
    TIME_BEYOND(copy, CHECK(!gw_client_send_writer(client, RAW, &body)));
    await(client, 1);
}

static void send_bursts(gw_client *client, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        TIME(CHECK(!gw_client_on(client, FIRST_SPARE + i, on_packet, NULL)));
        TIME(CHECK(!gw_client_send(client, FIRST_SPARE + i, filler, 32)));
    }
    await(client, count);
    TIME(gw_client_list_commands(client, (uint32_t[64]){0}, 64));
    uint64_t handle = 0;
    for (uint32_t i = 0; i < count; i++) {
        gw_request_desc request = {ASKED, filler, 32, on_reply, .pipelined = true};
        TIME(CHECK(!gw_client_request(client, &request, &handle, &failure)));
        TIME(CHECK(!gw_client_off(client, FIRST_SPARE + i)));
    }
    TIME(gw_client_is_waiting(client, ASKED));
    TIME(gw_client_cancel(client, handle));
    await(client, count);
}

static void control(gw_client *client)
{
    const char *const headers[] = {"Authorization: Bearer x", NULL};
    TIME(CHECK(!gw_client_set_headers(client, headers, &failure)));
    TIME(gw_client_set_field(client, &(gw_field){"text"}, NULL));
    TIME(CHECK(!gw_client_set_network(client, &(gw_network_desc){.delay_ms = 1}, &failure)));
    TIME(gw_client_step_replay(client));
    TIME(gw_client_get_stats(client));
    TIME(gw_client_get_command_stats(client, RAW));
    TIME(CHECK(gw_client_is_connected(client)));
    TIME(gw_client_flush(client));
    TIME(gw_client_pause_dispatch(client));
    TIME(gw_client_resume_dispatch(client));
    TIME(gw_client_set_heartbeat(client, &(gw_heartbeat_desc){.command = 0}, &failure));
    TIME(gw_client_hold_heartbeats(client, true));
    TIME(CHECK(!gw_client_set_barrier(client, RAW, true)));
    TIME(gw_client_suspend(client));
    TIME(gw_client_resume(client));
    TIME(gw_client_network_changed(client));
    TIME(gw_client_half_close(client));
    TIME(gw_client_close(client));
    await(client, 1);
}

static gw_client *connect_to(const char *url, const char *layout)
{
    gw_client *client = gw_client_create(&(gw_client_desc){layout, on_event, .has_login = true}, &failure);
    CHECK(client);
    TIME(gw_client_on_fallback(client, on_packet, NULL));
    TIME(CHECK(!gw_client_on_message(client, &text_type, on_message, NULL)));
    TIME(CHECK(!gw_client_connect(client, url, &failure)));
    await(client, 1);
    return client;
}

static void play(const char *scene, gw_server_desc desc, size_t size, uint32_t burst)
{
    set_scene(scene);
    gw_server *server = gw_server_create(&desc, &failure);
    CHECK(server);
    gw_client *client = connect_to(gw_server_url(server), desc.layout);
    CHECK(!is_closed);
    TIME(gw_client_finish_login(client));
    send_each_way(client, size);
    if (burst)
        send_bursts(client, burst);
    control(client);
    gw_client_destroy(client);
    gw_server_destroy(server);
}

// The server has no certificate, so the handshake fails, but only after the system's roots have been read.
static void connect_with_tls(void)
{
    set_scene("the first TLS connect");
    gw_server *server = gw_server_create(&(gw_server_desc){.script = "on connect close"}, &failure);
    CHECK(server);
    char url[80];
    snprintf(url, sizeof url, "tls%s", strstr(gw_server_url(server), "://"));
    gw_client *client = connect_to(url, NULL);
    TIME(CHECK(!gw_client_connect(client, url, &failure)));
    TIME(gw_client_abort(client));
    await(client, 1);
    gw_client_destroy(client);
    gw_server_destroy(server);
}

static void await_in_loop(gw_loop *loop)
{
    for (owed = 1; owed;) {
        CHECK(gw_loop_wait(loop, 20000));
        TIME_BUDGETED(gw_loop_poll(loop, BUDGET_US));
    }
}

static void resume_on_a_shared_loop(void)
{
    set_scene("resuming on a shared loop");
    gw_server *server = gw_server_create(NULL, &failure);
    gw_loop *loop = gw_loop_create(NULL, &failure);
    gw_client_desc desc = {NULL,
                           on_event,
                           .loop = loop,
                           .has_login = true,
                           .reconnect = true,
                           .reconnect_delay_ms = 1,
                           .prepares_retries = true};
    gw_client *client = gw_client_create(&desc, &failure);
    CHECK(server && loop && client && !gw_client_connect(client, gw_server_url(server), &failure));
    await_in_loop(loop);
    TIME(gw_client_on_batch(client, NULL, NULL));
    TIME(CHECK(!gw_client_set_fallbacks(client, (const char *[]){gw_server_url(server), NULL}, &failure)));
    TIME(gw_client_simulate_disconnect(client));
    for (int retry = 0; retry < 2; retry++) {
        do
            await_in_loop(loop);
        while (!is_preparing);
        if (retry)
            TIME(CHECK(!gw_client_dial(client, NULL, &failure)));
        else
            TIME(CHECK(!gw_client_skip_retry(client, NULL)));
    }
    await_in_loop(loop);
    gw_layout *keyed;
    gw_cipher_key key = {filler, 16};
    gw_layout_desc cipher = {"length:u32be body cipher=aes-gcm(body)", .send_cipher = key, .receive_cipher = key};
    TIME(CHECK(keyed = gw_layout_create(&cipher, &failure)));
    TIME(CHECK(!gw_client_set_layout(client, keyed, &failure)));
    TIME(gw_layout_release(keyed));
    TIME(CHECK(!gw_client_finish_resumed_login(client)));
    TIME(CHECK(!gw_client_close_with(client, 4000, "done")));
    gw_client_destroy(client);
    gw_loop_destroy(loop);
    gw_server_destroy(server);
}

void run_net(void)
{
    connect_with_tls();
    resume_on_a_shared_loop();
    play("32 B, bursts of 20", (gw_server_desc){0}, 32, 20);
    play("32 B, bursts of 10,000", (gw_server_desc){0}, 32, 10000);
    play("1 MiB", (gw_server_desc){0}, 1 << 20, 0);
    play("1 MiB, compressed", (gw_server_desc){compressed}, 1 << 20, 0);
    play("1 MiB, WebSocket", (gw_server_desc){.listen = "ws://127.0.0.1:0"}, 1 << 20, 0);
}
