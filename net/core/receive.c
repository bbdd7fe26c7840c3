// From the transport's bytes to events. What one step reads, the next decodes, so that any command which the game gave
// before the server sent those bytes is in force for them.
#include "net/core/connection.h"

#define QUIET_SPELL (1000 * GWI_MS)

enum {
    SMALL_FRAME = 8,
    SHORTEST_RUN = 4,
    LONGEST_RUN = 1600,
    REWRITTEN_BYTES_PER_STEP = 256 << 10,
};

// After a close nothing but replies is queued, so the limit no longer applies.
static bool is_full(const gwi_connection *connection)
{
    return connection->emitted.bytes - connection->controls.dispatched.bytes >= connection->desc->receive_queue_bytes &&
           !gwi_connection_is_closing(connection);
}

// ---- Decoding ----

// What cannot be parsed here, for lack of memory or of room in the queue, is parsed at dispatch.
static void parse(gwi_connection *connection, gwi_run *run, const gw_packet *packet, const gwi_request *request)
{
    const gwi_command_type *entry = request ? NULL : gwi_map_find(&connection->types, packet->command);
    const gw_message_type *type = request ? request->reply_type : entry ? entry->type : NULL;
    size_t queued =
        connection->emitted.bytes - connection->controls.dispatched.bytes + (run->arena ? run->arena->bytes : 0);
    if (!type || type->command != packet->command || (run->arena && queued >= connection->desc->receive_queue_bytes))
        return;
    size_t table_size = run->count * sizeof *run->parsed;
    size_t expected = table_size + (size_t)(run->packets + run->count - packet) * packet->size * GWI_PARSED_GROWTH;
    if (!run->arena && (run->arena = gwi_arena_create(connection->pool, expected)) &&
        (run->parsed = gw_arena_allocate(run->arena, table_size)))
        memset(run->parsed, 0, table_size);
    if (run->parsed)
        run->parsed[packet - run->packets] =
            gwi_arena_parse(run->arena, type, packet, connection->desc->max_message_bytes);
}

// Cuts the run at each reply. Its events come after the completions of any requests that turn out to be cancelled.
static void sort_packets(gwi_connection *connection, gwi_run *run, gwi_link *events)
{
    const gw_packet *end = run->packets + run->count;
    uint64_t beat = connection->heartbeat ? connection->heartbeat->server_command : UINT64_MAX;
    uint64_t kick = connection->desc->kick_command ? (uint32_t)connection->desc->kick_command : UINT64_MAX;
    bool awaits_replies = gwi_requests_await_replies(&connection->requests);
    bool must_look = awaits_replies || connection->types.count || (beat & kick) != UINT64_MAX;
    gwi_event *event = &run->event;
    *event = (gwi_event){.kind = GWI_EVENT_PACKETS, .next = run->packets};
    gwi_list_append(events, &event->link);
    for (const gw_packet *packet = must_look ? run->packets : end; packet < end; packet++) {
        bool is_heartbeat = packet->command == beat && gwi_heartbeat_hear(connection, packet);
        if (packet->command == kick)
            connection->attempt.was_kicked = true;
        gwi_request *request = awaits_replies ? gwi_requests_match(connection, packet, is_heartbeat) : NULL;
        parse(connection, run, packet, request);
        if (!request)
            continue;
        event->end = packet;
        event = &request->event;
        event->next = packet + 1;
        gwi_list_append(events, &event->link);
    }
    event->end = end;
    event->ends_at_barrier = gwi_is_barrier(&connection->decoder->barriers, end[-1].command);
    if (event->ends_at_barrier)
        connection->attempt.input.state = GWI_AT_BARRIER;
}

static void emit_run(gwi_connection *connection, gwi_run *run, const gw_scan *scan)
{
    gw_decoder *decoder = connection->decoder;
    gwi_link events;
    gwi_list_init(&events);
    *run = (gwi_run){.holders = 1, .count = scan->count};
    sort_packets(connection, run, &events);
    GWI_TRACE(connection, GWI_TRACE_RECEIVED, .packets = run->packets, .count = scan->count);
    run->block = connection->attempt.input.buffer.block;
    atomic_fetch_add(&run->block->holders, 1);
    run->layout = gwi_layout_retain(run->packets->private_format->layout);
    run->rewritten = decoder->rewritten;
    decoder->rewritten = NULL;
    GWI_OWNER(events.previous, gwi_event, link)->bytes = scan->used + gw_buffer_capacity(run) +
                                                         (run->arena ? run->arena->bytes : 0) +
                                                         (run->rewritten ? gw_buffer_capacity(run->rewritten) : 0);
    for (gwi_link *link; (link = gwi_list_take(&events));) {
        gwi_event *event = GWI_OWNER(link, gwi_event, link);
        if (event->kind == GWI_EVENT_PACKETS && (event->next == event->end || gwi_connection_is_closing(connection)))
            continue;
        event->run = run;
        run->holders++;
        gwi_connection_emit(connection, event);
    }
    gwi_run_release(run);
}

static void fail_decoding(gwi_connection *connection, const gw_error *error)
{
    if (gwi_connection_is_closing(connection)) {
        connection->attempt.input.state = GWI_DISCARDING;
    } else if (error->status == GW_ERROR_MEMORY) {
        gwi_connection_end_without_memory(connection);
    } else {
        connection->attempt.report.error = *error;
        connection->attempt.report.os_error = 0;
        gwi_connection_end(connection, GW_CLOSE_PROTOCOL);
    }
}

// Returns how many bytes it inflated or transformed.
static size_t decode_run(gwi_connection *connection, uint8_t *frames, size_t size)
{
    gwi_input *input = &connection->attempt.input;
    gw_decoder *decoder = connection->decoder;
    size_t expected = GWI_MIN(SHORTEST_RUN + size / GWI_MAX(input->usual_frame, SMALL_FRAME), LONGEST_RUN);
    gwi_run *run = gw_buffer_acquire(connection->pool, sizeof *run + expected * sizeof(gw_packet));
    if (!run) {
        gwi_connection_end_without_memory(connection);
        return 0;
    }
    // The game's core read this memory last. Whole lines come back from there far faster than the decoder's small
    // writes.
    memset(run->packets, 0, expected * sizeof(gw_packet));
    gw_scan scan = {run->packets, (gw_buffer_capacity(run) - sizeof *run) / sizeof(gw_packet)};
    gw_error error;
    gwi_scanner *own_scan = connection->attempt.report.scan;
    gw_status status = own_scan ? own_scan(connection->attempt.transport, frames, size, &scan, &error)
                                : gw_decoder_scan(decoder, frames, size, &scan, &error);
    bool is_inflating = gwi_decoder_is_busy(decoder), was_cut = decoder->rewritten || is_inflating;
    size_t work = is_inflating ? REWRITTEN_BYTES_PER_STEP : was_cut ? gw_buffer_capacity(decoder->rewritten) : 0;
    input->buffer.decoded += scan.used;
    input->needed = scan.needed;
    input->state = scan.used < size && (scan.count == scan.capacity || was_cut) ? GWI_DECODING : GWI_READING;
    connection->counters.packets_received += scan.count;
    if (scan.count) {
        input->usual_frame = was_cut ? SIZE_MAX : scan.used / scan.count;
        emit_run(connection, run, &scan);
    } else {
        gw_buffer_release(run);
    }
    if (status)
        fail_decoding(connection, &error);
    return work;
}

static void decode(gwi_connection *connection)
{
    gwi_input *input = &connection->attempt.input;
    connection->decoder->barriers = connection->controls.barriers;
    for (size_t work = 0, size; input->state == GWI_DECODING && connection->state != GWI_DROPPING &&
                                work < REWRITTEN_BYTES_PER_STEP && !is_full(connection);) {
        uint8_t *frames = gwi_buffer_rest(&input->buffer, &size);
        if (frames)
            work += decode_run(connection, frames, size);
        else
            input->state = GWI_READING;
    }
}

// ---- The end of the stream ----

static gw_status describe_unfinished(const gwi_connection *connection, gw_error *cut)
{
    const gwi_input *input = &connection->attempt.input;
    size_t size;
    const uint8_t *rest = gwi_buffer_rest(&input->buffer, &size);
    bool is_unfinished =
        rest && !connection->attempt.report.scan && (input->state == GWI_READING || input->state == GWI_AT_END);
    return is_unfinished ? gwi_decoder_truncated(connection->decoder, rest, size, cut) : GW_OK;
}

void gwi_receive_mention_unfinished(const gwi_connection *connection, gw_error *error)
{
    gw_error cut;
    if (describe_unfinished(connection, &cut))
        gw_error_set(error, error->status, "%s, while waiting for the %s", error->message, cut.message);
}

static void end_with_stream(gwi_connection *connection, gwi_io result)
{
    gwi_report *report = &connection->attempt.report;
    gw_error *error = &report->error, cut;
    bool is_broken = connection->state == GWI_BROKEN, is_closing = gwi_connection_is_closing(connection);
    bool is_clean = result == GWI_END && (!is_broken || report->websocket_code);
    bool is_wrong = !is_broken && (error->status == GW_ERROR_CORRUPT || error->status == GW_ERROR_TOO_LARGE);
    gw_close_reason reason = is_clean ? GW_CLOSE_BY_SERVER : is_wrong ? GW_CLOSE_PROTOCOL : GW_CLOSE_LOST;
    if (is_clean && (is_closing || !report->websocket_code))
        gw_error_set(error, GW_OK, is_closing ? "closed by the game" : "the server closed the connection");
    if (connection->controls.logging_in && !connection->controls.ending && !connection->attempt.input.bytes)
        gw_error_set(error, error->status, "%s, during the login: %s", error->message,
                     gwi_connection_login_progress(connection));
    if (is_closing) {
        gwi_receive_mention_unfinished(connection, error);
    } else if (reason != GW_CLOSE_PROTOCOL && describe_unfinished(connection, &cut)) {
        gw_error_set(error, cut.status, "%s; %s", error->message, cut.message);
        reason = is_clean ? GW_CLOSE_PROTOCOL : reason;
    }
    gwi_connection_end(connection, reason);
}

// ---- Reading ----

// Returns whether anything came.
static bool read_into(gwi_connection *connection, uint8_t *space, size_t capacity, size_t *size)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_input *input = &attempt->input;
    attempt->report.deadline = GWI_NEVER;
    gwi_io result = input->state == GWI_AT_END
                        ? GWI_END
                        : attempt->transport->calls->read(attempt->transport, space, capacity, size);
    if (result == GWI_DONE) {
        input->bytes += *size;
        connection->counters.bytes_received += *size;
        gwi_heartbeat_note_life(connection);
        return true;
    }
    input->caught_up_to = connection->clock;
    input->mark_time = 0;
    // A server that has only half-closed still gets what a closing client has queued.
    if (result == GWI_END && connection->controls.ending && connection->state < GWI_HALF_CLOSED) {
        input->state = GWI_AT_END;
        attempt->close_by = GWI_MIN(attempt->close_by, connection->clock + connection->desc->close_timeout_ms * GWI_MS);
    } else if (result != GWI_AGAIN || connection->state == GWI_BROKEN) {
        end_with_stream(connection, result);
    }
    return false;
}

static bool read_step(gwi_connection *connection)
{
    gwi_input *input = &connection->attempt.input;
    size_t capacity, size = 0;
    const gwi_report *report = &connection->attempt.report;
    if (input->mark_time && (report->wire_read ? report->wire_delivered : input->bytes) >= input->mark_bytes) {
        input->caught_up_to = input->mark_time;
        input->mark_time = 0;
    }
    if (input->state != GWI_READING) {
        uint8_t discarded[16 << 10];
        return read_into(connection, discarded, sizeof discarded, &size);
    }
    uint8_t *space = gwi_buffer_space(&input->buffer, connection->pool, input->needed, &capacity);
    if (!space)
        gwi_connection_end_without_memory(connection);
    if (!space || !read_into(connection, space, capacity, &size))
        return false;
    gwi_buffer_fill(&input->buffer, size, connection->desc->receive_queue_bytes);
    input->state = GWI_DECODING;
    input->shrink_at = connection->now + QUIET_SPELL;
    return true;
}

bool gwi_receive_catch_up(gwi_connection *connection, uint64_t time)
{
    gwi_input *input = &connection->attempt.input;
    if (input->caught_up_to < time && !input->mark_time) {
        input->mark_time = connection->clock;
        uint64_t wire_read = connection->attempt.report.wire_read;
        input->mark_bytes = (wire_read ? wire_read : input->bytes) + connection->host.unread(connection);
    }
    return input->caught_up_to >= time;
}

// A connection that has gone quiet holds no block. It looks again until the game has given the others back.
static void shrink(gwi_connection *connection)
{
    gwi_input *input = &connection->attempt.input;
    if (input->shrink_at != GWI_NEVER && connection->now < input->shrink_at)
        return;
    if (input->buffer.filled == input->buffer.decoded)
        gwi_buffer_clear(&input->buffer);
    input->shrink_at = gwi_connection_game_is_behind(connection) ? connection->now + QUIET_SPELL : GWI_NEVER;
}

bool gwi_receive_step(gwi_connection *connection)
{
    gwi_input *input = &connection->attempt.input;
    bool wants_replies = connection->controls.ending != GWI_DESTROY && !gwi_list_empty(&connection->requests.live);
    if (gwi_connection_is_closing(connection) && !wants_replies && input->state == GWI_DECODING)
        input->state = GWI_DISCARDING;
    decode(connection);
    if (gwi_connection_is_closing(connection) && input->state == GWI_AT_BARRIER)
        input->state = GWI_DISCARDING;
    if (connection->state == GWI_DROPPING)
        return false;
    connection->timeouts_paused = input->state == GWI_AT_BARRIER || (input->state != GWI_AT_END && is_full(connection));
    if (connection->timeouts_paused) {
        connection->attempt.heartbeats.unanswered = 0;
        connection->attempt.report.deadline = GWI_NEVER; // it asks for a read, and none can happen until we go on
    }
    bool more = !connection->timeouts_paused && (input->state == GWI_DECODING || read_step(connection));
    shrink(connection);
    return more;
}
