// From the send queue to written frames.
#include "net/core/connection.h"

// Lets go of an item that is dealt with or dropped.
GWI_INLINE void finish_item(gwi_connection *connection, gwi_item_kind kind, size_t size)
{
    const gwi_item *item = gwi_queue_first(&connection->queue);
    if (kind == GWI_ITEM_REQUEST)
        gwi_request_release(item->request);
    if (kind == GWI_ITEM_LATEST)
        gw_buffer_release(item->latest);
    if (kind == GWI_ITEM_FIELD)
        gwi_encoder_patch(connection->encoder, gwi_item_draft(item).patch, item->patch_size);
    if (kind == GWI_ITEM_LAYOUT) {
        gw_encoder_set_layout(connection->encoder, item->layout);
        gw_layout_release(item->layout);
    }
    gwi_queue_remove_first(&connection->queue, size);
}

// An error is in the report, and fails the connection, since a hook may have moved on.
GWI_INLINE gw_status write_frame(gwi_connection *connection, const gwi_draft *packet, const gwi_draft *given,
                                 gwi_trace_kind kind)
{
    gwi_output *output = &connection->attempt.output;
    gwi_transport *transport = connection->attempt.transport;
    gw_error *error = &connection->attempt.report.error;
    gw_writer *frames = &output->frames;
    size_t start = frames->size;
    gw_status status = gwi_encoder_write(connection->encoder, packet, connection->unix_ms, frames, error);
    if (!status)
        GWI_TRACE(connection, kind, given, packet->request);
    if (!status && GWI_UNLIKELY(transport->calls->wrap)) {
        transport->calls->wrap(transport, frames, start, gwi_encoder_text(connection->encoder));
        if (frames->status == GW_ERROR_ARGUMENT)
            status = GWI_FAIL(error, frames->status, "its frame is not UTF-8, which a WebSocket text message must be");
    }
    if (!status && kind == GWI_TRACE_SENT)
        gw_write_bytes(&output->ends, &(uint32_t){(uint32_t)frames->size}, sizeof(uint32_t));
    if (!status && (frames->status || output->ends.status))
        status = GWI_FAIL_MEMORY(error);
    if (!status)
        return GW_OK;
    frames->size = start;
    return GWI_FAIL(error, status, "cannot send %s: %s", gwi_name_command(connection->desc, packet->command, true).text,
                    error->message);
}

// The packet does not go out, and the connection goes on.
static gw_status skip(gwi_connection *connection)
{
    gwi_encoder_forget_deflated(connection->encoder);
    connection->dequeued.packets++;
    return GW_OK;
}

GWI_COLD static gw_status refuse(gwi_connection *connection, const gwi_item *item, gw_error *error)
{
    gw_error_set(error, error->status, "%s was not sent: even deflated, %s",
                 gwi_name_command(connection->desc, item->command, true).text, error->message);
    gw_client_event *event = NULL;
    if (item->kind == GWI_ITEM_REQUEST)
        gwi_requests_fail(connection, item->request, error);
    else if ((event = gwi_connection_notify(connection, GW_CLIENT_SEND_FAILED))) {
        event->error = *error;
        event->command = item->command;
    }
    return skip(connection);
}

// GW_PENDING while its body is being deflated.
GWI_INLINE gw_status encode_packet(gwi_connection *connection, const gwi_item *item, gwi_request *request)
{
    gwi_draft given = gwi_item_draft(item), deflated, *packet = &given;
    given.request = request ? 0 : given.request;
    if (request && !request->live.next)
        return skip(connection);
    if (GWI_UNLIKELY(gwi_format_deflates(gwi_encoder_format(connection->encoder), given.size))) {
        gw_error error;
        *(packet = &deflated) = given;
        // An envelope's id is deflated with it, so its number is picked now.
        if (request && request->by == GWI_BY_NUMBER && gwi_encoder_format(connection->encoder)->envelope.id &&
            !gwi_requests_send(connection, request, &packet->request))
            return connection->state == GWI_DROPPING ? GW_OK : skip(connection);
        gw_status status = gwi_encoder_deflate(connection->encoder, packet, &error);
        if (status)
            return status == GW_PENDING ? status : refuse(connection, item, &error);
    }
    if (request && !gwi_requests_send(connection, request, &packet->request))
        return connection->state == GWI_DROPPING ? GW_OK : skip(connection);
    gw_status status = write_frame(connection, packet, &given, GWI_TRACE_SENT);
    if (packet->deflated)
        gwi_encoder_forget_deflated(connection->encoder);
    if (request && !status)
        request->frame_end = connection->attempt.output.bytes + connection->attempt.output.frames.size;
    return status;
}

static size_t write_limit(const gwi_connection *connection)
{
    return gwi_format_deflates(gwi_encoder_format(connection->encoder), SIZE_MAX) ? GWI_DEFLATE_SLICE : GWI_WRITE_BYTES;
}

// `kind` is the item's, as a constant for the usual one. GW_PENDING leaves the item for the next write.
GWI_INLINE gw_status encode_item(gwi_connection *connection, const gwi_item *item, gwi_item_kind kind, size_t *limit)
{
    gwi_output *output = &connection->attempt.output;
    gwi_request *request = kind == GWI_ITEM_REQUEST ? item->request : NULL;
    const gwi_item *packet = kind <= GWI_ITEM_REQUEST ? item : kind == GWI_ITEM_LATEST ? item->latest : NULL;
    size_t size = gwi_item_size(item), bytes = size + (packet && packet != item ? gwi_item_size(packet) : 0);
    if (output->queue_bytes + bytes > *limit && output->queue_bytes)
        return GW_PENDING;
    bool is_held = request && request->live.next && gwi_requests_hold(connection, item);
    gw_status status = packet && !is_held ? encode_packet(connection, packet, request) : GW_OK;
    if (status)
        return status;
    output->queue_bytes += is_held ? 0 : bytes;
    finish_item(connection, kind, size);
    if (kind == GWI_ITEM_LAYOUT) {
        GWI_TRACE(connection, GWI_TRACE_SEND_LAYOUT);
        *limit = write_limit(connection);
    }
    if (kind == GWI_ITEM_RESEND)
        gwi_requests_resend(connection);
    return GW_OK;
}

static gw_status encode_queue(gwi_connection *connection)
{
    size_t limit = write_limit(connection);
    for (const gwi_item *item; (item = gwi_queue_first(&connection->queue)) && connection->state != GWI_DROPPING;) {
        gw_status status = GWI_UNLIKELY(item->kind != GWI_ITEM_PACKET)
                               ? encode_item(connection, item, item->kind, &limit)
                               : encode_item(connection, item, GWI_ITEM_PACKET, &limit);
        if (status)
            return status == GW_PENDING ? GW_OK : status;
    }
    return GW_OK;
}

// A close ends the wait for a new key without bringing one, so a heartbeat that was held must not go then.
static bool has_heartbeat(const gwi_connection *connection)
{
    return connection->attempt.heartbeats.queue.first && !gwi_heartbeat_is_held(connection) &&
           !gwi_connection_is_closing(connection);
}

// Pongs and heartbeats overtake whatever the game has queued, and are not held to its limit.
static gw_status fill_output(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gw_writer *frames = &attempt->output.frames;
    if (connection->queue.first)
        gw_writer_reserve(frames, GWI_MIN(connection->queue.bytes, GWI_WRITE_BYTES));
    if (attempt->transport->calls->interject)
        attempt->transport->calls->interject(attempt->transport, frames);
    if (attempt->heartbeats.owes_ping && attempt->transport->calls->wrap) { // a replay has no use for one
        size_t start = frames->size;
        gw_write_bytes(frames, connection->heartbeat->body, connection->heartbeat->size);
        attempt->transport->calls->wrap(attempt->transport, frames, start, GWI_MESSAGE_PING);
    }
    attempt->heartbeats.owes_ping = false;
    if (frames->status) {
        frames->size = 0;
        return GWI_FAIL_MEMORY(&attempt->report.error);
    }
    for (gwi_queue *beats = &attempt->heartbeats.queue; has_heartbeat(connection);) {
        const gwi_item *beat = gwi_queue_first(beats);
        gwi_draft packet = gwi_item_draft(beat);
        gw_status status = write_frame(connection, &packet, &packet, GWI_TRACE_HEARTBEAT);
        if (status)
            return status;
        gwi_queue_remove_first(beats, gwi_item_size(beat));
    }
    return encode_queue(connection);
}

static void clear_output(gwi_output *output)
{
    gw_writer_release(&output->frames);
    gw_writer_release(&output->ends);
    output->written = output->packets_written = output->queue_bytes = 0;
}

static void note_written(gwi_connection *connection, size_t size)
{
    gwi_output *output = &connection->attempt.output;
    const uint32_t *ends = (const uint32_t *)(void *)output->ends.data;
    size_t before = output->packets_written, count = output->ends.size / sizeof *ends;
    output->written += size;
    output->bytes += size;
    output->written_at = size ? connection->now : output->written_at;
    if (output->written == output->frames.size)
        output->packets_written = count;
    while (output->packets_written < count && ends[output->packets_written] <= output->written)
        output->packets_written++;
    connection->counters.bytes_sent += size;
    connection->counters.packets_sent += output->packets_written - before;
    connection->dequeued.packets += output->packets_written - before;
    if (output->written == output->frames.size) {
        connection->dequeued.bytes += output->queue_bytes;
        clear_output(output);
    }
}

static gwi_io write_output(gwi_connection *connection)
{
    gwi_transport *transport = connection->attempt.transport;
    gwi_output *output = &connection->attempt.output;
    size_t written = 0, left = output->frames.size - output->written;
    gwi_io result =
        left ? transport->calls->write(transport, output->frames.data + output->written, left, &written) : GWI_DONE;
    if (result == GWI_DONE && output->was_blocked) // room has come free, so the server is taking our bytes
        gwi_heartbeat_note_life(connection);
    output->was_blocked = result == GWI_AGAIN;
    if (result == GWI_DONE)
        note_written(connection, written);
    return result;
}

bool gwi_send_step(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_transport *transport = attempt->transport;
    if (connection->state < GWI_LOGGING_IN || connection->state > GWI_HALF_CLOSING)
        return false;
    bool had_packets = connection->queue.first;
    bool failed = connection->state != GWI_HALF_CLOSING && !attempt->output.frames.size && fill_output(connection);
    if (connection->state == GWI_DROPPING)
        return true;
    gwi_io result = GWI_AGAIN;
    bool more = false;
    if (attempt->output.frames.size || (had_packets && connection->state != GWI_HALF_CLOSING)) {
        result = write_output(connection);
        // A transport of messages may have something to interject behind these frames.
        more = attempt->output.frames.size || connection->queue.first || has_heartbeat(connection) ||
               connection->state == GWI_DRAINING || transport->calls->interject;
    } else if (!failed && connection->state >= GWI_DRAINING) {
        result = transport->calls->half_close(transport, &connection->controls.farewell);
        connection->state = result == GWI_DONE ? GWI_HALF_CLOSED : GWI_HALF_CLOSING;
        more = true;
    }
    if (failed || result == GWI_FAILED)
        connection->state = GWI_BROKEN;
    return connection->state == GWI_BROKEN || (result == GWI_DONE && more);
}

void gwi_send_drop(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    clear_output(&attempt->output);
    while (attempt->heartbeats.queue.first)
        gwi_queue_drop_chunk(&attempt->heartbeats.queue);
    for (const gwi_item *item; (item = gwi_queue_first(&connection->queue));)
        finish_item(connection, item->kind, gwi_item_size(item));
}
