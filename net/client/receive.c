// The I/O side of receiving: from the transport's bytes to packets in the inbox.
#include "base/error.h"
#include "net/client/connection.h"

#define QUIET_SPELL (1000 * GWI_MS)

enum {
    SCAN_PACKETS = 256,
    REWRITTEN_BYTES_PER_STEP = 256 << 10,
};

static void count(_Atomic uint64_t *counter, size_t amount)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount, memory_order_relaxed);
}

static bool fail(gwi_connection *connection, gw_status status)
{
    if (status == GW_ERROR_MEMORY)
        (void)GWI_FAIL_MEMORY(&connection->report.error);
    connection->report.os_error = 0;
    gwi_connection_end(connection, status == GW_ERROR_MEMORY ? GW_CLOSE_LOST : GW_CLOSE_PROTOCOL);
    return false;
}

// Comes after the step's write, so that a change made before a send is in force for its answer.
static bool take_decoding_orders(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_shared *shared = gwi_shared_lock(connection);
    gw_layout *layout = shared->receive_layout;
    attempt->barriers = shared->barriers;
    attempt->at_barrier &= !shared->barrier_passed;
    shared->receive_layout = NULL;
    shared->barrier_passed = false;
    gwi_unlock(&shared->mutex);
    if (!layout)
        return true;
    gw_decoder_set_layout(connection->decoder, layout);
    attempt->undecoded = true;
    if (gwi_inbox_push(&connection->inbox, (gwi_entry){GWI_ENTRY_LAYOUT, layout}))
        return true;
    gw_layout_release(layout);
    return false;
}

static bool is_barrier(const gwi_barriers *barriers, uint32_t command)
{
    for (size_t i = 0; i < barriers->count; i++)
        if (barriers->commands[i] == command)
            return true;
    return false;
}

static uint8_t *frame_of(const gw_packet *packet)
{
    return (uint8_t *)packet->body - packet->private_header_size;
}

static bool queue_copy(gwi_connection *connection)
{
    gw_packet *copy = connection->decoder->rewritten;
    if (!gwi_inbox_push(&connection->inbox, (gwi_entry){GWI_ENTRY_COPY, copy, (uint32_t)gw_buffer_capacity(copy), 1}))
        return false;
    connection->decoder->rewritten = NULL;
    return true;
}

// Packets that follow each other in the block go as one entry, unless only a splitter knows where each ends.
static bool queue_packets(gwi_connection *connection, const gw_packet *packets, size_t count, const uint8_t *end)
{
    gwi_inbox *inbox = &connection->inbox;
    size_t in_block = count - (connection->decoder->rewritten != NULL),
           run = packets->private_format->length ? in_block : 1;
    if (in_block < count)
        end -= connection->decoder->rewritten_size;
    for (size_t i = 0; i < in_block; i += run) {
        uint8_t *start = frame_of(&packets[i]);
        if (!gwi_inbox_push_frames(inbox, start,
                                   (size_t)((i + run < in_block ? frame_of(&packets[i + run]) : end) - start), run))
            return false;
    }
    if (in_block < count && !queue_copy(connection))
        return false;
    connection->attempt.at_barrier = is_barrier(&connection->attempt.barriers, packets[count - 1].command);
    return !connection->attempt.at_barrier || gwi_inbox_push(inbox, (gwi_entry){GWI_ENTRY_BARRIER});
}

static gw_status decode(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_inbox *inbox = &connection->inbox;
    gw_packet packets[SCAN_PACKETS];
    gw_scan scan = {.packets = packets, .capacity = attempt->barriers.count ? 1 : SCAN_PACKETS};
    gw_status status = GW_OK;
    size_t rewritten_bytes = 0;
    while (!status && attempt->undecoded && !attempt->at_barrier && rewritten_bytes < REWRITTEN_BYTES_PER_STEP &&
           !gwi_inbox_is_full(inbox)) {
        size_t left = inbox->filled - inbox->decoded;
        status = gw_decoder_scan(connection->decoder, left ? inbox->block + inbox->decoded : NULL, left, &scan,
                                 &connection->report.error);
        const gw_packet *rewritten = connection->decoder->rewritten;
        rewritten_bytes += rewritten ? gw_buffer_capacity(rewritten) : 0;
        inbox->decoded += scan.used;
        attempt->needed = scan.needed;
        attempt->undecoded = scan.used < left && (scan.count == scan.capacity || rewritten);
        count(&connection->packets_received, scan.count);
        if (scan.count && !queue_packets(connection, packets, scan.count, inbox->block + inbox->decoded))
            status = GW_ERROR_MEMORY;
    }
    connection->has_news |= gwi_inbox_publish(inbox);
    return status;
}

static bool stream_ended(gwi_connection *connection, gwi_io result)
{
    const gwi_attempt *attempt = &connection->attempt;
    const gwi_inbox *inbox = &connection->inbox;
    gw_error *error = &connection->report.error, cut;
    bool clean = result == GWI_END && !attempt->write_failed;
    if (attempt->ending < GWI_CLOSE && inbox->filled > inbox->decoded) {
        gwi_decoder_truncated(connection->decoder, inbox->block + inbox->decoded, inbox->filled - inbox->decoded, &cut);
        gwi_error_set(error, cut.status, "%s; %s", clean ? "the server closed the connection" : error->message,
                      cut.message);
        gwi_connection_end(connection, clean ? GW_CLOSE_PROTOCOL : GW_CLOSE_LOST);
        return false;
    }
    if (clean)
        gwi_error_set(error, GW_OK,
                      attempt->ending >= GWI_CLOSE ? "closed by the game" : "the server closed the connection");
    gwi_connection_end(connection, clean ? GW_CLOSE_BY_SERVER : GW_CLOSE_LOST);
    return false;
}

static bool read_step(gwi_connection *connection, uint8_t *space, size_t capacity, size_t *size)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_io result =
        attempt->read_ended ? GWI_END : attempt->transport->calls->read(attempt->transport, space, capacity, size);
    if (result == GWI_DONE) {
        count(&connection->bytes_received, *size);
        return true;
    }
    // A server that has only half-closed still gets what a closing client has queued.
    attempt->read_ended = result == GWI_END;
    bool still_sending = attempt->ending && !attempt->write_ended;
    if (!attempt->write_failed && (result == GWI_AGAIN || (attempt->read_ended && still_sending)))
        return false;
    return stream_ended(connection, result);
}

static bool read_and_decode(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_inbox *inbox = &connection->inbox;
    size_t capacity, size;
    if (attempt->ending >= GWI_CLOSE) {
        uint8_t discarded[16 << 10];
        attempt->undecoded = true;
        return read_step(connection, discarded, sizeof discarded, &size);
    }
    if (!take_decoding_orders(connection))
        return fail(connection, GW_ERROR_MEMORY);
    if (attempt->at_barrier || gwi_inbox_is_full(inbox))
        return false;
    if (!attempt->undecoded) {
        uint8_t *space = gwi_inbox_space(inbox, attempt->needed, &capacity);
        if (!space)
            return fail(connection, GW_ERROR_MEMORY);
        if (!read_step(connection, space, capacity, &size))
            return false;
        gwi_inbox_fill(inbox, size);
        attempt->undecoded = true;
        attempt->shrink_at = connection->now + QUIET_SPELL;
    }
    gw_status status = decode(connection);
    return status ? fail(connection, status) : true;
}

bool gwi_receive_step(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    bool more = read_and_decode(connection);
    // A connection that has gone quiet holds no block.
    bool quiet = attempt->shrink_at == GWI_NEVER || connection->now >= attempt->shrink_at;
    if (attempt->state == GWI_OPEN && quiet)
        attempt->shrink_at = gwi_inbox_shrink(&connection->inbox) ? GWI_NEVER : connection->now + QUIET_SPELL;
    return more;
}
