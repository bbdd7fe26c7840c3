#include "tools/server/server.h"

#include "base/error.h"
#include "base/memory.h"
#include "net/frame/layout.h"

static void on_accept(gwi_listener *listener, gwi_socket accepted)
{
    gw_server *server = GWI_OWNER(listener, gw_server, listener);
    gwi_peer_start(server, accepted);
    if (!server->trimmer.timer.is_set)
        gwi_task_wake(&server->trimmer);
}

static void trim(gwi_task *task, uint64_t now, uint64_t until)
{
    (void)until;
    gw_server *server = GWI_OWNER(task, gw_server, trimmer);
    if (gw_buffer_pool_trim(server->codec.pool) || server->connected)
        gwi_task_set_deadline(task, now + 1000 * GWI_MS);
}

static gw_status start_listening(gw_server *server, gw_error *error)
{
    gwi_url *url = &server->address;
    gw_status status = gwi_url_parse(url, server->desc.listen ? server->desc.listen : "127.0.0.1:0", true, error);
    if (!status && url->secure != (server->desc.tls != NULL))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        url->secure ? "listening on tls:// or wss:// needs a certificate: --cert, or gw_server_desc.tls"
                                    : "a certificate is of use only when listening on tls:// or wss://");
    const gw_layout *layout = server->codec.layout;
    if (!status && !url->websocket && (layout->send_messages || layout->receive_messages))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        "on a byte stream a layout needs a length, as in \"length:u16be body\"");
    server->listener = (gwi_listener){on_accept, server->desc.log};
    status = status ? status : gwi_listener_open(&server->listener, &server->reactor, url, error);
    return status ? status : gwi_reactor_start_thread(&server->reactor, error);
}

// A packet that the layout cannot carry is found now, with its line, and not when a client waits for it.
static gw_status check_script(gw_server *server, gw_error *error)
{
    const gwi_script *script = &server->script;
    gw_writer frame = gw_writer_from(server->codec.pool);
    gw_error problem = {0};
    for (gwi_rules rules = gwi_script_all(script); rules.next != rules.end && !problem.status; rules.next++) {
        const gwi_rule *rule = rules.next;
        gw_outgoing packet = {.command = rule->number, .body = gwi_rule_body(script, rule), .size = rule->body_size};
        bool is_packet =
            rule->has_argument && rule->verb <= GWI_BROADCAST && !gwi_layout_encodes_bodies(server->codec.layout);
        frame.size = 0;
        if (!is_packet || !gw_encoder_write(server->checker, &packet, 0, &frame, &problem))
            continue;
        if (rule->line)
            gw_error_set(error, problem.status, "script, line %zu: %s", rule->line, problem.message);
        else
            gw_error_set(error, problem.status, "fault: %s", problem.message);
    }
    gw_writer_release(&frame);
    return problem.status;
}

static bool open_server(gw_server *server, gw_error *error)
{
    const gw_server_desc *desc = &server->desc;
    gw_codec_desc *codec = &server->codec;
    *codec = (gw_codec_desc){desc->custom_layout, true, desc->max_body_bytes, NULL, desc->allocator};
    codec->pool = gw_buffer_pool_create(&(gw_buffer_pool_desc){.allocator = desc->allocator}, error);
    if (codec->pool && !desc->custom_layout)
        codec->layout = gw_layout_create(&(gw_layout_desc){.text = desc->layout, .allocator = desc->allocator}, error);
    if (!codec->pool || !codec->layout)
        return false;
    server->checker = gw_encoder_create(codec, error);
    if (!desc->custom_layout)
        gw_layout_release(codec->layout);
    const char *script = desc->script ? desc->script : desc->on_packet || desc->private_playback ? "" : "on any echo";
    return server->checker && !gwi_script_parse(&server->script, script, desc->fault, codec->pool, error) &&
           !check_script(server, error) && !gwi_reactor_open(&server->reactor, &desc->allocator, error) &&
           !start_listening(server, error);
}

gw_server *gw_server_create_sized(size_t desc_size, const gw_server_desc *desc, gw_error *error)
{
    gw_server_desc settings;
    if (gwi_desc_copy(&settings, sizeof settings, desc, desc_size, error))
        return NULL;
    gw_server *server = gwi_create(&settings.allocator, sizeof *server, error);
    if (!server)
        return NULL;
    server->desc = settings;
    server->trimmer = (gwi_task){.reactor = &server->reactor, .run = trim};
    gwi_tls_retain(settings.tls);
    gwi_list_init(&server->peers);
    if (open_server(server, error))
        return server;
    gw_server_destroy(server);
    return NULL;
}

void gw_server_destroy(gw_server *server)
{
    if (!server)
        return;
    gwi_reactor_stop_thread(&server->reactor);
    gwi_listener_close(&server->listener);
    gwi_peers_end(server);
    gwi_reactor_close(&server->reactor, &server->desc.allocator);
    gwi_script_release(&server->script);
    gw_encoder_destroy(server->checker);
    gw_tls_release(server->desc.tls);
    gw_buffer_pool_destroy(server->codec.pool);
    gwi_release(&server->desc.allocator, server, sizeof *server);
}

const char *gw_server_url(const gw_server *server)
{
    return server->listener.url;
}

void gw_server_get_stats_sized(size_t stats_size, const gw_server *server, gw_server_stats *out)
{
    gw_server_stats stats = {server->accepted, server->connected, server->packets_received};
    gwi_desc_copy(out, stats_size, &stats, sizeof stats, NULL);
}
