// The I/O side of sending: from queued records to written frames.
#include "base/error.h"
#include "net/client/connection.h"

enum {
    BATCH_BYTES = 256 << 10
};

// Takes over the game's records only when ours are gone, so that its chunks fill up while the socket is slow.
static bool take_records(gwi_connection *connection)
{
    if (!connection->taken.first) {
        gwi_shared *shared = gwi_shared_lock(connection);
        connection->taken = shared->records;
        shared->records = (gwi_records){0};
        gwi_unlock(&shared->mutex);
    }
    return connection->taken.first;
}

static void apply_setting(gwi_connection *connection, const gwi_record *record)
{
    if (record->kind == GWI_RECORD_FIELD)
        gwi_encoder_patch(connection->encoder, gwi_record_draft(record).patch, record->patch_size);
    if (record->kind == GWI_RECORD_LAYOUT) {
        gw_encoder_set_layout(connection->encoder, record->layout);
        gw_layout_release(record->layout);
    }
}

static gw_status encode_packet(gwi_connection *connection, const gwi_record *record)
{
    gwi_batch *batch = &connection->batch;
    gw_error *error = &connection->report.error;
    gwi_draft draft = gwi_record_draft(record);
    if (!gw_writer_reserve(&batch->ends, sizeof(uint32_t)))
        return GWI_FAIL_MEMORY(error);
    gw_status status = gwi_encoder_write(connection->encoder, &draft, connection->unix_ms, &batch->bytes, error);
    if (status)
        return GWI_FAIL(error, status, "cannot send command %u: %s", record->command, error->message);
    gw_write_bytes(&batch->ends, &(uint32_t){(uint32_t)batch->bytes.size}, sizeof(uint32_t));
    return GW_OK;
}

// Stops at a packet that cannot be encoded, which fails the connection.
static gw_status fill_batch(gwi_connection *connection)
{
    gwi_batch *batch = &connection->batch;
    if (take_records(connection))
        gw_writer_reserve(&batch->bytes, GWI_MIN(connection->taken.bytes, BATCH_BYTES));
    for (const gwi_record *record; (record = gwi_records_first(&connection->taken));) {
        if (batch->cost && batch->cost + gwi_record_cost(record) > BATCH_BYTES)
            break;
        gw_status status = record->kind == GWI_RECORD_PACKET ? encode_packet(connection, record) : GW_OK;
        if (status)
            return status;
        apply_setting(connection, record);
        batch->cost += gwi_record_cost(record);
        gwi_records_remove_first(&connection->taken);
    }
    return GW_OK;
}

// Returns whether the game has queued more.
static bool account_for_write(gwi_connection *connection, size_t written)
{
    gwi_batch *batch = &connection->batch;
    size_t packets = gwi_batch_advance(batch, written), freed = 0, limit = connection->desc->send_queue_bytes;
    if (batch->written == batch->bytes.size) {
        freed = batch->cost;
        gwi_batch_clear(batch);
    }
    gwi_shared *shared = gwi_shared_lock(connection);
    shared->bytes_sent += written;
    shared->packets_sent += packets;
    shared->queued_packets -= packets;
    shared->queued_bytes -= freed;
    // Waiting for half the queue keeps a busy sender from being woken for every packet.
    bool has_room =
        shared->queued_bytes == 0 || shared->queued_bytes + GWI_MAX(shared->refused_bytes, limit / 2) <= limit;
    if (shared->refused_bytes && has_room) {
        shared->refused_bytes = 0;
        gwi_connection_announce(connection, GWI_NEWS_WRITABLE);
    }
    bool more = shared->queued_bytes > 0;
    gwi_unlock(&shared->mutex);
    return more;
}

bool gwi_send_step(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_transport *transport = attempt->transport;
    gwi_batch *batch = &connection->batch;
    if (attempt->write_ended || attempt->write_failed)
        return false;
    gwi_io result = !batch->cost && fill_batch(connection) ? GWI_FAILED : GWI_DONE;
    bool more = false;
    if (batch->cost) {
        size_t written = 0, left = batch->bytes.size - batch->written;
        gwi_io wrote =
            left ? transport->calls->write(transport, batch->bytes.data + batch->written, left, &written) : GWI_DONE;
        if (wrote == GWI_DONE)
            more = account_for_write(connection, written) || attempt->ending;
        result = result == GWI_FAILED ? result : wrote;
    } else if (attempt->ending && result == GWI_DONE) {
        result = transport->calls->half_close(transport);
        attempt->write_ended = result == GWI_DONE;
    }
    // What the server sent before it went away is still to be read, so the receiving side ends the connection.
    attempt->write_failed = result == GWI_FAILED;
    if (attempt->write_failed) {
        gwi_shared_lock(connection)->accepting = false;
        gwi_unlock(&connection->shared.mutex);
    }
    return more;
}

void gwi_send_drop(gwi_connection *connection, gwi_records *records)
{
    for (; records->first; gwi_records_remove_first(records))
        apply_setting(connection, gwi_records_first(records));
}

size_t gwi_send_abandon(gwi_connection *connection)
{
    gwi_shared *shared = gwi_shared_lock(connection);
    gwi_records queued = shared->records;
    size_t unsent = shared->queued_packets;
    shared->records = (gwi_records){0};
    shared->queued_packets = shared->queued_bytes = shared->refused_bytes = 0;
    shared->accepting = shared->running = false;
    gwi_unlock(&shared->mutex);
    gwi_batch_clear(&connection->batch);
    gwi_send_drop(connection, &connection->taken);
    gwi_send_drop(connection, &queued);
    return unsent;
}
