// One client of the test server: reads its packets and runs the script's actions for each.
#include "base/error.h"
#include "base/memory.h"
#include "net/frame/codec.h"
#include "tools/server/server.h"
#include <inttypes.h>

enum {
    READ_BYTES = 64 << 10,
    PAUSE_BYTES = 1 << 20,    // of unwritten output, above which a peer's packets wait
    BACKLOG_LIMIT = 64 << 20, // above which a peer that does not read broadcasts is dropped
};

struct gw_peer {
    gw_server *server;
    gwi_link link;
    uint64_t number, packets;
    gwi_task task;
    gwi_tcp tcp;
    gwi_report report;
    gwi_farewell farewell;
    gwi_transport *transport;
    gw_encoder *encoder;
    gw_decoder *decoder;
    const gwi_format *format; // of what it is sent
    gw_writer out;
    size_t written;

    // What is left to do for the current packet, which stays valid since the decoder is not called meanwhile.
    const gw_packet *packet;
    gwi_rules actions, then;
    void *part; // in the playback, or NULL
    gwi_cue cue;
    uint64_t stalled_until, next_byte_at;
    const gwi_rule *expected; // packets are passed over until it is met
    bool opened, trickling, corrupting, closing, write_ended, read_ended, failed;
};

static size_t backlog(const gw_peer *peer)
{
    return peer->out.size - peer->written;
}

static void end_peer(gw_peer *peer, bool reset)
{
    gw_server *server = peer->server;
    gwi_log(&server->desc.log,
            peer->failed && peer->report.error.status != GW_ERROR_RESET ? GW_LOG_WARNING : GW_LOG_INFO,
            "client %" PRIu64 " left%s%s", peer->number, peer->failed ? ": " : "",
            peer->failed ? peer->report.error.message : "");
    if (peer->transport)
        peer->transport->calls->close(peer->transport, reset);
    gwi_task_remove(&peer->task);
    gwi_list_remove(&peer->link);
    if (peer->part)
        server->desc.private_playback->end(peer->part);
    gw_encoder_destroy(peer->encoder);
    gw_decoder_destroy(peer->decoder);
    gw_writer_release(&peer->out);
    gwi_release(&server->desc.allocator, peer, sizeof *peer);
    server->connected--;
}

// Spoils a checksum or a constant if the frame has one. If not, only the length can be wrong, and a client may take
// that for a long frame, so the connection is closed behind it.
static void corrupt(gw_peer *peer, uint8_t *frame, size_t size)
{
    const gwi_format *format = peer->format;
    peer->corrupting = false;
    for (size_t i = 0; i < format->count && !format->has_varint; i++) {
        if (format->fields[i].source == GWI_CHECKSUM || format->fields[i].source == GWI_CONSTANT) {
            frame[gwi_position(format, &format->offsets, i, size - format->offsets.of[format->count])] ^= 1;
            return;
        }
    }
    memset(frame, 0xff, size);
    peer->closing = true;
}

static void wrap(gw_peer *peer, size_t start, int kind)
{
    if (peer->transport->calls->wrap)
        peer->transport->calls->wrap(peer->transport, &peer->out, start, kind);
}

gw_status gw_peer_send_sized(size_t packet_size, gw_peer *peer, const gw_outgoing *packet, gw_error *error)
{
    if (peer->write_ended || peer->closing || !peer->opened)
        return GWI_FAIL(error, GW_ERROR_NOT_CONNECTED, "the connection is closing");
    size_t start = peer->out.size;
    gw_status status = gw_encoder_write_sized(packet_size, peer->encoder, packet, gwi_unix_ms(), &peer->out, error);
    if (!status && peer->corrupting)
        corrupt(peer, peer->out.data + start, peer->out.size - start);
    if (!status)
        wrap(peer, start, gwi_encoder_text(peer->encoder));
    return status;
}

static void set_layouts(gw_peer *peer, gw_layout *sending, gw_layout *receiving)
{
    if (sending) {
        gw_encoder_set_layout(peer->encoder, sending);
        peer->format = sending->receive;
    }
    if (receiving) {
        gw_decoder_set_layout(peer->decoder, receiving);
        gwi_codec_expect_messages(&peer->decoder->codec);
    }
}

void gw_peer_set_layout(gw_peer *peer, gw_layout *layout)
{
    set_layouts(peer, layout, layout);
}

static void fail(gw_peer *peer)
{
    peer->failed = peer->closing = true;
}

static void send_or_fail(gw_peer *peer, const gw_outgoing *packet)
{
    gw_error error;
    gw_status status = gw_peer_send(peer, packet, &error);
    if (!status && backlog(peer) > BACKLOG_LIMIT + packet->size) {
        status = GWI_FAIL(&error, GW_ERROR_FULL, "it does not read what it is sent");
        peer->write_ended = peer->read_ended = true;
    }
    if (status && status != GW_ERROR_NOT_CONNECTED) {
        peer->report.error = error;
        fail(peer);
    }
}

// The game's own fields go back too, where the other direction has them.
static size_t copy_fields(const gw_peer *peer, gw_field *fields)
{
    size_t count = 0;
    for (const gwi_field *field = peer->format->fields; field < peer->format->fields + peer->format->count; field++)
        count += field->source == GWI_GAME && gw_packet_field(peer->packet, field->name, &fields[count]) == GW_OK;
    if (peer->format->text && !peer->server->desc.websocket_text) // and so does the kind of its message
        count += gw_packet_field(peer->packet, "text", &fields[count]) == GW_OK;
    return count;
}

static gw_outgoing packet_of(const gw_peer *peer, const gwi_rule *rule)
{
    return rule == &peer->cue.rule
               ? peer->cue.packet
               : (gw_outgoing){rule->number, gwi_rule_body(&peer->server->script, rule), rule->body_size};
}

// An envelope that is passed on loses its id, or other clients would take it for the reply to a request of theirs.
static void broadcast(gw_peer *peer, gw_outgoing packet, const gw_packet *passed_on)
{
    gw_server *server = peer->server;
    gw_writer body = gw_writer_from(server->codec.pool);
    if (passed_on && passed_on->request && passed_on->private_format->envelope.id) {
        gwi_envelope_write(&passed_on->private_format->envelope, packet.body, packet.size, 0, &body);
        packet.body = body.data;
        packet.size = body.size;
    }
    if (body.status) {
        (void)GWI_FAIL_MEMORY(&peer->report.error);
        fail(peer);
    }
    for (gwi_link *link = server->peers.next; !body.status && link != &server->peers; link = link->next) {
        send_or_fail(GWI_OWNER(link, gw_peer, link), &packet);
        gwi_task_wake(&GWI_OWNER(link, gw_peer, link)->task);
    }
    gw_writer_release(&body);
}

static void send_packet(gw_peer *peer, const gwi_rule *rule)
{
    gw_field fields[GWI_FIELD_LIMIT];
    const gw_packet *cause = peer->packet;
    gw_outgoing packet = packet_of(peer, rule);
    if (!rule->has_argument) {
        bool has_command = peer->format->command || gwi_layout_encodes_bodies(peer->format->layout);
        packet = (gw_outgoing){has_command ? cause->command : 0, cause->body, cause->size, 0, fields,
                               copy_fields(peer, fields)};
    }
    if (cause && rule->verb <= GWI_REPLY && peer->format->request)
        packet.request = cause->request;
    if (rule->verb == GWI_BROADCAST)
        broadcast(peer, packet, rule->has_argument ? NULL : cause);
    else
        send_or_fail(peer, &packet);
}

static void half_close(gw_peer *peer)
{
    peer->write_ended =
        peer->write_ended || peer->transport->calls->half_close(peer->transport, &peer->farewell) != GWI_AGAIN;
}

// Returns whether the connection must be reset.
static bool perform(gw_peer *peer, const gwi_rule *rule, uint64_t now)
{
    if (rule->verb <= GWI_BROADCAST)
        send_packet(peer, rule);
    if (rule->verb == GWI_RAW && !peer->write_ended) {
        size_t start = peer->out.size;
        gw_outgoing raw = packet_of(peer, rule);
        gw_write_bytes(&peer->out, raw.body, raw.size);
        wrap(peer, start, GWI_MESSAGE_DEFAULT);
    }
    if (rule->verb == GWI_STALL)
        peer->stalled_until = rule->has_argument ? now + rule->number * GWI_MS : GWI_NEVER;
    if (rule->verb == GWI_HALF_CLOSE_PEER)
        half_close(peer);
    peer->expected = rule->verb == GWI_EXPECT ? rule : NULL;
    if (peer->expected)
        gwi_log(&peer->server->desc.log, GW_LOG_INFO, "client %" PRIu64 " is expected to send command %u", peer->number,
                rule->number);
    peer->corrupting |= rule->verb == GWI_CORRUPT;
    peer->trickling |= rule->verb == GWI_TRICKLE;
    peer->closing |= rule->verb == GWI_CLOSE_PEER;
    if (rule->verb == GWI_CLOSE_PEER)
        peer->farewell.code = (uint16_t)rule->number;
    return rule->verb == GWI_RESET;
}

static bool take_packet(gw_peer *peer)
{
    gw_server *server = peer->server;
    if (gw_decoder_next(peer->decoder, &peer->packet, &peer->report.error))
        fail(peer);
    if (!peer->packet)
        return false;
    server->packets_received++;
    if (peer->expected) {
        peer->expected = peer->expected->number == peer->packet->command ? NULL : peer->expected;
        return true;
    }
    peer->then = gwi_script_find(&server->script, peer->packet->command);
    if (peer->then.next == peer->then.end)
        peer->then = gwi_script_find(&server->script, GWI_ON_ANY);
    if (peer->packets++ == server->desc.fault_after_packets)
        peer->actions = gwi_script_find(&server->script, GWI_ON_FAULT);
    if (server->desc.on_packet)
        server->desc.on_packet(peer, peer->packet, server->desc.user);
    return true;
}

static bool read_more(gw_peer *peer)
{
    uint8_t bytes[READ_BYTES];
    size_t size = 0;
    gwi_io result =
        peer->read_ended ? GWI_AGAIN : peer->transport->calls->read(peer->transport, bytes, sizeof bytes, &size);
    if (result == GWI_DONE && !peer->closing && gw_decoder_feed(peer->decoder, bytes, size)) {
        (void)GWI_FAIL_MEMORY(&peer->report.error);
        fail(peer);
    }
    if (result == GWI_FAILED ||
        (result == GWI_END && !peer->closing && gw_decoder_finish(peer->decoder, &peer->report.error)))
        fail(peer);
    if (peer->transport->calls->interject && !peer->write_ended && !peer->closing)
        peer->transport->calls->interject(peer->transport, &peer->out);
    peer->read_ended |= result == GWI_END || result == GWI_FAILED;
    peer->closing |= peer->read_ended;
    return result != GWI_AGAIN;
}

static bool write_more(gw_peer *peer, uint64_t now)
{
    if (!backlog(peer) || now < peer->next_byte_at)
        return false;
    size_t written = 0;
    gwi_io result = peer->write_ended ? GWI_FAILED
                                      : peer->transport->calls->write(peer->transport, peer->out.data + peer->written,
                                                                      peer->trickling ? 1 : backlog(peer), &written);
    peer->next_byte_at = peer->trickling ? now + GWI_MS : 0;
    peer->write_ended |= result == GWI_FAILED;
    peer->written += result == GWI_FAILED ? backlog(peer) : written;
    if (!backlog(peer)) {
        gw_writer_release(&peer->out);
        peer->written = 0;
    } else if (peer->written > backlog(peer)) {
        gw_writer_consume(&peer->out, peer->written);
        peer->written = 0;
    }
    return result != GWI_AGAIN;
}

typedef enum progress {
    WAITING,
    MOVED,
    ENDED,
    RESET,
} progress;

static void take_cue(gw_peer *peer)
{
    if (!peer->server->desc.private_playback->next(peer->part, &peer->cue))
        return;
    set_layouts(peer, peer->cue.sending, peer->cue.receiving);
    peer->then = (gwi_rules){&peer->cue.rule, &peer->cue.rule + 1};
}

static progress advance(gw_peer *peer, uint64_t now)
{
    while (!peer->closing && now >= peer->stalled_until && backlog(peer) < PAUSE_BYTES) {
        if (peer->part && peer->then.next == peer->then.end && !peer->expected)
            take_cue(peer);
        gwi_rules *rules = peer->actions.next != peer->actions.end ? &peer->actions : &peer->then;
        if (rules->next == rules->end || peer->expected) {
            if (!take_packet(peer))
                return write_more(peer, now) + read_more(peer) || peer->closing ? MOVED : WAITING;
        } else if (rules->next->verb >= GWI_STALL && backlog(peer)) {
            break;
        } else if (perform(peer, rules->next++, now)) {
            return RESET;
        }
    }
    if (now < peer->stalled_until)
        return WAITING;
    if (backlog(peer))
        return write_more(peer, now) ? MOVED : WAITING;
    // Closing a socket with unread bytes would reset it, so read to the end first.
    half_close(peer);
    return peer->read_ended && peer->write_ended ? ENDED : read_more(peer) ? MOVED : WAITING;
}

static void serve_peer(gwi_task *task, uint64_t now, uint64_t until)
{
    gw_peer *peer = GWI_OWNER(task, gw_peer, task);
    gwi_tcp_take_events(&peer->tcp);
    gwi_io opening = peer->opened ? GWI_DONE : peer->transport->calls->open(peer->transport, now);
    peer->opened = opening == GWI_DONE;
    peer->failed |= opening == GWI_FAILED;
    progress result = peer->opened ? MOVED : peer->failed ? ENDED : WAITING;
    while (result == MOVED && (now = gw_clock_ns()) < until)
        result = advance(peer, now);
    if (result == ENDED || result == RESET) {
        end_peer(peer, result == RESET);
        return;
    }
    if (result == MOVED)
        gwi_task_wake(task);
    uint64_t wait_until = GWI_MAX(peer->stalled_until, backlog(peer) ? peer->next_byte_at : 0);
    gwi_task_set_deadline(task, wait_until > now ? wait_until : GWI_NEVER);
    gwi_tcp_watch(&peer->tcp);
}

void gwi_peer_start(gw_server *server, gwi_socket accepted)
{
    gw_peer *peer = gwi_allocate(&server->desc.allocator, sizeof *peer);
    if (!peer) {
        gwi_socket_close(accepted, true);
        return;
    }
    *peer = (gw_peer){.server = server,
                      .number = ++server->accepted,
                      .task = {.reactor = &server->reactor, .run = serve_peer},
                      .report.peer.address = "the client",
                      .encoder = gw_encoder_create(&server->codec, NULL),
                      .decoder = gw_decoder_create(&server->codec, NULL),
                      .format = server->codec.layout->receive,
                      .out = gw_writer_from(server->codec.pool),
                      .actions = gwi_script_find(&server->script, GWI_ON_CONNECT)};
    peer->then = gwi_script_find(&server->script, GWI_ON_CLIENT(peer->number));
    const gwi_playback *playback = server->desc.private_playback;
    peer->part = playback ? playback->begin(playback, peer->number) : NULL;
    gwi_stack_desc stack = {
        &server->address, true, server->codec.pool, server->desc.tls, .text = server->desc.websocket_text,
        .deflate = true};
    if (peer->decoder && gwi_layout_has_messages(server->codec.layout, true)) {
        stack.message_limit = gwi_message_limit(peer->decoder->codec.desc.max_body_bytes);
        gwi_codec_expect_messages(&peer->decoder->codec);
    }
    peer->transport = gwi_stack_build(gwi_tcp_init(&peer->tcp, &peer->task, &peer->report, NULL, accepted), &stack);
    server->connected++;
    gwi_list_append(&server->peers, &peer->link);
    gwi_log(&server->desc.log, GW_LOG_INFO, "client %" PRIu64 " connected", peer->number);
    if (peer->encoder && peer->decoder && peer->transport && (peer->part || !playback))
        gwi_task_wake(&peer->task);
    else
        end_peer(peer, true);
}

void gwi_peers_end(gw_server *server)
{
    for (gwi_link *link; (link = gwi_list_take(&server->peers));)
        end_peer(GWI_OWNER(link, gw_peer, link), false);
}
