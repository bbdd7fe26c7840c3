// Heartbeats, the round trip, and telling a quiet server from a dead one.
#include "base/error.h"
#include "net/client/connection.h"

#define PROBE_PATIENCE (3000 * GWI_MS)
#define TCP_PROBE_TIME (8000 * GWI_MS)

enum {
    OWN_BYTES_LIMIT = 64 << 10
}; // of answers that wait; a server that does not read gets no more

static bool sends_heartbeats(const gwi_connection *connection)
{
    return connection->heartbeat && !connection->heartbeat->answer;
}

void gwi_liveness_restart(gwi_connection *connection)
{
    gwi_liveness *live = &connection->attempt.liveness;
    live->next_beat =
        sends_heartbeats(connection) ? connection->now + connection->heartbeat->interval_ms * GWI_MS : GWI_NEVER;
    live->unanswered = 0;
    gwi_liveness_heard(connection);
}

void gwi_liveness_probe(gwi_connection *connection)
{
    gwi_liveness *live = &connection->attempt.liveness;
    live->probing_until = connection->now + TCP_PROBE_TIME;
    live->unanswered = 0;
    live->asked_at = GWI_NEVER;
    live->probing = sends_heartbeats(connection);
    if (live->probing)
        live->next_beat = connection->now;
}

static bool queue_own(gwi_connection *connection, const void *body, size_t size)
{
    gwi_record record = {.kind = GWI_RECORD_OWN, .command = connection->heartbeat->command, .size = (uint32_t)size};
    return connection->own.bytes >= OWN_BYTES_LIMIT ||
           gwi_records_add(&connection->own, connection->blocks, &record, NULL, body);
}

bool gwi_liveness_beat(gwi_connection *connection)
{
    gwi_attempt *attempt = &connection->attempt;
    gwi_liveness *live = &attempt->liveness;
    if (connection->now >= live->probing_until)
        live->probing_until = 0;
    if (connection->now < live->next_beat)
        return true;
    live->next_beat = connection->now + connection->heartbeat->interval_ms * GWI_MS;
    // Many servers drop a client whose first packet is not its login, or ignore its heartbeats until that is done.
    if (attempt->logging_in && !connection->batch.stream_written)
        return true;
    if (!attempt->logging_in)
        live->asked_at = GWI_MIN(live->asked_at, connection->listened);
    if (connection->own.first || attempt->ending)
        return true;
    if (!attempt->logging_in && live->unanswered < GWI_COUNT(live->sent_at))
        live->sent_at[live->unanswered++] = connection->batch.bytes.size ? 0 : connection->now;
    return queue_own(connection, connection->heartbeat->body, connection->heartbeat->size);
}

// Smoothed as TCP does it (RFC 6298).
static void measure(gwi_connection *connection, uint64_t sample_ns)
{
    uint64_t sample = GWI_MAX(GWI_MIN(sample_ns / 1000, UINT32_MAX), 1);
    uint64_t mean = atomic_load(&connection->round_trip_us), jitter = atomic_load(&connection->jitter_us);
    uint64_t deviation = sample > mean ? sample - mean : mean - sample;
    atomic_store(&connection->jitter_us, (uint32_t)(mean ? (3 * jitter + deviation) / 4 : 0));
    atomic_store(&connection->round_trip_us, (uint32_t)(mean ? (7 * mean + sample) / 8 : sample));
}

// Answers come in order. But one that fits the newest heartbeat just as usual means that the server skipped the others.
static void time_answer(gwi_connection *connection)
{
    gwi_liveness *live = &connection->attempt.liveness;
    uint64_t usual = atomic_load(&connection->round_trip_us) * UINT64_C(1000);
    uint64_t newest = connection->now - live->sent_at[live->unanswered - 1];
    size_t answered =
        usual && newest + usual / 8 + GWI_MS >= usual && newest <= usual + usual / 2 + GWI_MS ? live->unanswered : 1;
    if (live->sent_at[answered - 1])
        measure(connection, connection->now - live->sent_at[answered - 1]);
    live->unanswered -= answered;
    memmove(live->sent_at, live->sent_at + answered, live->unanswered * sizeof *live->sent_at);
}

bool gwi_liveness_is_beat(const gwi_connection *connection, const gw_packet *packet)
{
    const gw_heartbeat_desc *heartbeat = connection->heartbeat;
    if (heartbeat->server_body)
        return packet->size >= heartbeat->server_size &&
               memcmp(packet->body, heartbeat->server_body, heartbeat->server_size) == 0;
    return gwi_format_has_commands(packet->private_format) ||
           (packet->size == heartbeat->size && memcmp(packet->body, heartbeat->body, heartbeat->size) == 0);
}

bool gwi_liveness_hear_beat(gwi_connection *connection, const gw_packet *packet)
{
    const gw_heartbeat_desc *heartbeat = connection->heartbeat;
    if (connection->attempt.liveness.unanswered)
        time_answer(connection);
    if (!heartbeat->answer || connection->attempt.ending)
        return true;
    return heartbeat->echo ? queue_own(connection, packet->body, packet->size)
                           : queue_own(connection, heartbeat->body, heartbeat->size);
}

uint64_t gwi_liveness_limit(const gwi_connection *connection)
{
    const gw_heartbeat_desc *heartbeat = connection->heartbeat;
    const gwi_liveness *live = &connection->attempt.liveness;
    if (!heartbeat || heartbeat->timeout_ms == GW_FOREVER || connection->replay)
        return GWI_NEVER;
    uint64_t timeout = heartbeat->timeout_ms * GWI_MS, interval = heartbeat->interval_ms * GWI_MS;
    if (heartbeat->answer)
        return connection->attempt.logging_in ? GWI_NEVER : live->heard_at + timeout;
    // Silence proves nothing until a heartbeat has had time to be answered: our own side may have been frozen.
    if (live->asked_at == GWI_NEVER)
        return GWI_NEVER;
    uint64_t patience = PROBE_PATIENCE + 4000 * (uint64_t)atomic_load(&connection->round_trip_us);
    if (live->probing)
        return live->asked_at + GWI_MIN(timeout, patience);
    return GWI_MAX(live->heard_at + timeout,
                   live->asked_at + (timeout > interval ? GWI_MIN(timeout - interval, patience) : timeout));
}

gwi_tuning gwi_connection_tuning(const gwi_connection *connection)
{
    uint32_t heartbeat_ms = connection->heartbeat && connection->heartbeat->timeout_ms != GW_FOREVER
                                ? connection->heartbeat->timeout_ms
                                : 0;
    return (gwi_tuning){GWI_MAX(connection->desc->keepalive_timeout_ms, heartbeat_ms),
                        connection->attempt.liveness.probing_until != 0, connection->sends_latest};
}
