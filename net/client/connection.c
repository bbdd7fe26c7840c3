#include "net/client/connection.h"

#include "base/error.h"

gw_status gwi_connection_open(gwi_connection *connection, const gw_client_desc *desc, gw_buffer_pool *blocks,
                              gwi_dial *dial, gw_error *error)
{
    connection->desc = desc;
    connection->blocks = blocks;
    connection->dial = dial;
    connection->batch = (gwi_batch){.bytes = gw_writer_from(blocks), .ends = gw_writer_from(blocks)};
    connection->shared.sent_counts = (gwi_map){.allocator = &desc->allocator, .item_size = sizeof(gwi_sent_count)};
    connection->shared.send_layout = gwi_layout_retain(desc->custom_layout);
    gwi_mutex_init(&connection->shared.mutex);
    gw_codec_desc codec = {.layout = desc->custom_layout,
                           .max_body_bytes = desc->max_body_bytes,
                           .pool = blocks,
                           .allocator = desc->allocator};
    connection->encoder = gw_encoder_create(&codec, NULL);
    connection->decoder = gw_decoder_create(&codec, NULL);
    bool opened = gwi_inbox_open(&connection->inbox, blocks, desc->receive_queue_bytes, desc->custom_layout);
    return opened && connection->encoder && connection->decoder ? GW_OK : GWI_FAIL_MEMORY(error);
}

void gwi_connection_close(gwi_connection *connection)
{
    if (!connection->desc)
        return;
    gwi_send_abandon(connection);
    gwi_inbox_close(&connection->inbox);
    gw_encoder_destroy(connection->encoder);
    gw_decoder_destroy(connection->decoder);
    gw_layout_release(connection->shared.send_layout);
    gwi_map_clear(&connection->shared.sent_counts);
    gwi_mutex_destroy(&connection->shared.mutex);
}

void gwi_connection_announce(gwi_connection *connection, unsigned news)
{
    atomic_fetch_or(&connection->news, news);
    connection->has_news = true;
}

// Every connection starts in the descriptor's layout.
static void restore_layout(gwi_connection *connection)
{
    gw_layout *layout = connection->desc->custom_layout;
    gw_encoder_set_layout(connection->encoder, layout);
    gw_decoder_set_layout(connection->decoder, layout);
    gwi_encoder_restart(connection->encoder);
    gwi_decoder_restart(connection->decoder);
    gwi_shared *shared = gwi_shared_lock(connection);
    gw_layout_release(shared->send_layout);
    gw_layout_release(shared->receive_layout);
    shared->send_layout = gwi_layout_retain(layout);
    shared->receive_layout = NULL;
    gwi_unlock(&shared->mutex);
}

void gwi_connection_end(gwi_connection *connection, gw_close_reason reason)
{
    gwi_attempt *attempt = &connection->attempt;
    connection->unsent = gwi_send_abandon(connection);
    connection->reason = attempt->ending >= GWI_CLOSE ? GW_CLOSE_LOCAL : reason;
    if (attempt->transport)
        attempt->transport->calls->close(attempt->transport, attempt->ending == GWI_ABORT);
    restore_layout(connection);
    gwi_inbox_publish(&connection->inbox);
    *attempt = (gwi_attempt){.state = GWI_AT_REST};
    gwi_connection_announce(connection, GWI_NEWS_CLOSED);
}

static void end_locally(gwi_connection *connection, gw_status status, const char *how)
{
    gw_error *error = &connection->report.error, unfinished;
    const gwi_inbox *inbox = &connection->inbox;
    connection->report.os_error = 0;
    gwi_error_set(error, status, "%s", how);
    // A wrong layout often shows as nothing but a frame that never ends.
    if (inbox->filled > inbox->decoded && !connection->attempt.undecoded &&
        gwi_decoder_truncated(connection->decoder, inbox->block + inbox->decoded, inbox->filled - inbox->decoded,
                              &unfinished))
        gwi_error_set(error, status, "%s, while waiting for the %s", how, unfinished.message);
    gwi_connection_end(connection, GW_CLOSE_LOCAL);
}

// Reads what the game asks for, and returns whether it has anything queued.
static bool take_orders(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_shared *shared = gwi_shared_lock(connection);
    shared->woken = false;
    if (shared->start) {
        attempt->state = GWI_OPENING;
        attempt->open_by = connection->now + connection->desc->connect_timeout_ms * GWI_MS;
        attempt->shrink_at = GWI_NEVER;
        connection->report = (gwi_report){.deadline = GWI_NEVER};
        shared->start = shared->barrier_passed = false;
    }
    if (attempt->state != GWI_AT_REST) {
        if (shared->ending >= GWI_CLOSE && !shared->end_by)
            shared->end_by = connection->now + connection->desc->close_timeout_ms * GWI_MS;
        attempt->ending = shared->ending;
        attempt->end_by = shared->end_by ? shared->end_by : GWI_NEVER;
    }
    if (!shared->running) { // fields that were set between attempts
        gwi_send_drop(connection, &shared->records);
        shared->queued_bytes = 0;
    }
    bool has_packets = shared->queued_packets > 0;
    gwi_unlock(&shared->mutex);
    return has_packets;
}

static void open_step(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_report *report = &connection->report;
    if (!attempt->transport)
        attempt->transport = connection->dial(connection, report);
    gwi_io result =
        attempt->transport ? attempt->transport->calls->open(attempt->transport, connection->now) : GWI_FAILED;
    if (result == GWI_AGAIN && connection->now < attempt->open_by)
        return;
    if (result == GWI_AGAIN) {
        report->os_error = 0;
        gwi_error_set(&report->error, GW_ERROR_TIMEOUT, "cannot connect%s%s: waited %u ms for %s (connect_timeout_ms)",
                      *report->address ? " to " : "", report->address, connection->desc->connect_timeout_ms,
                      report->waiting);
    }
    if (result != GWI_DONE) {
        gwi_connection_end(connection, GW_CLOSE_CONNECT_FAILED);
        return;
    }
    attempt->state = GWI_OPEN;
    gwi_shared *shared = gwi_shared_lock(connection);
    memcpy(shared->address, report->address, sizeof shared->address);
    gwi_unlock(&shared->mutex);
    gwi_connection_announce(connection, GWI_NEWS_CONNECTED);
}

bool gwi_connection_step(gwi_connection *connection, uint64_t now, uint64_t unix_ms)
{
    gwi_attempt *attempt = &connection->attempt;
    connection->now = now;
    connection->unix_ms = unix_ms;
    bool has_packets = take_orders(connection), more = false;
    if (attempt->ending == GWI_ABORT)
        end_locally(connection, GW_OK, "aborted by the game");
    else if (attempt->ending == GWI_CLOSE && attempt->state == GWI_OPENING && !has_packets)
        end_locally(connection, GW_OK, "closed by the game while connecting");
    if (attempt->state == GWI_OPENING)
        open_step(connection);
    if (attempt->state == GWI_OPEN)
        more |= gwi_send_step(connection);
    if (attempt->state == GWI_OPEN)
        more |= gwi_receive_step(connection);
    if (attempt->state != GWI_AT_REST && now >= attempt->end_by) {
        if (attempt->write_ended)
            end_locally(connection, GW_OK, "closed by the game; the server had not closed its side in time");
        else
            end_locally(connection, GW_ERROR_TIMEOUT, "closed by the game; not all was sent within close_timeout_ms");
    }
    return more && attempt->state != GWI_AT_REST;
}

uint64_t gwi_connection_deadline(const gwi_connection *connection)
{
    const gwi_attempt *attempt = &connection->attempt;
    if (attempt->state == GWI_AT_REST)
        return GWI_NEVER;
    uint64_t next =
        attempt->state == GWI_OPENING ? GWI_MIN(attempt->open_by, connection->report.deadline) : attempt->shrink_at;
    return GWI_MIN(next, attempt->end_by);
}
