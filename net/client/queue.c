// The game's side of sending: checks a packet or a setting, and queues it.
#include "base/error.h"
#include "net/client/client.h"

static gw_status add_record(gwi_connection *connection, const gwi_record *record, const void *patch, const void *body,
                            gw_error *error)
{
    gwi_shared *shared = &connection->shared;
    if (!gwi_records_add(&shared->records, connection->blocks, record, patch, body))
        return GWI_FAIL_MEMORY(error);
    shared->queued_bytes += gwi_record_cost(record);
    return GW_OK;
}

static void count_sent(gwi_map *counts, const gw_outgoing *packet)
{
    gwi_sent_count *count = gwi_map_find(counts, packet->command);
    if (!count && counts->count < GWI_COUNTED_COMMAND_LIMIT)
        count = gwi_map_add(counts, packet->command);
    if (count) {
        count->packets++;
        count->bytes += packet->size;
    }
}

static gw_status not_connected(gw_error *error)
{
    return GWI_FAIL(error, GW_ERROR_NOT_CONNECTED, "there is no connection, or it is closing");
}

// `deflated` stands in for the packet's body unless it is NULL.
static gw_status add_packet(gwi_connection *connection, const gw_outgoing *packet, const gw_writer *deflated,
                            gw_error *error)
{
    gwi_shared *shared = &connection->shared;
    if (!shared->accepting)
        return not_connected(error);
    const gwi_format *format = shared->send_layout->send;
    gwi_patch patch;
    patch.size = 0;
    gw_status status =
        packet->field_count ? gwi_patch_make(&patch, format, packet->fields, packet->field_count, error) : GW_OK;
    gwi_draft draft = {
        .size = deflated ? deflated->size : packet->size, .request = packet->request, .command = packet->command};
    if (!status)
        status = gwi_format_check(format, &draft, error);
    if (status)
        return status;
    gwi_record record = {{packet->request},    (uint32_t)draft.size, packet->command,
                         (uint16_t)patch.size, GWI_RECORD_PACKET,    deflated != NULL};
    size_t cost = gwi_record_cost(&record), limit = connection->desc->send_queue_bytes;
    if (shared->queued_packets && shared->queued_bytes + cost > limit) {
        shared->refused_bytes = GWI_MAX(shared->refused_bytes, cost);
        return GWI_FAIL(error, GW_ERROR_FULL, "the send queue is at its limit of %zu bytes (send_queue_bytes)", limit);
    }
    status = add_record(connection, &record, patch.bytes, deflated ? deflated->data : packet->body, error);
    if (status)
        return status;
    shared->queued_packets++;
    count_sent(&shared->sent_counts, packet);
    return GW_OK;
}

static gw_status unlock_after(gw_client *client, gw_status status)
{
    if (status)
        gwi_unlock(&client->connection.shared.mutex);
    else
        gwi_client_post(client);
    return status;
}

// Whether such a body can be sent at all depends on how small it gets, so it cannot wait for the I/O side.
GWI_COLD static gw_status send_deflated(gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    gw_writer deflated = gw_writer_from(client->loop->out_packets);
    gw_write_deflated(&deflated, packet->body, packet->size);
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    bool may_deflate = shared->send_layout->send->compressed; // the layout may have changed meanwhile
    gw_status status = deflated.status;
    if (status)
        (void)GWI_FAIL_MEMORY(error);
    else
        status = add_packet(&client->connection, packet, may_deflate ? &deflated : NULL, error);
    unlock_after(client, status);
    gw_writer_release(&deflated);
    return status;
}

gw_status gw_client_send_packet(gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    if (packet->size > client->desc.max_body_bytes)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "a body of %zu bytes is over max_body_bytes, which is %zu",
                        packet->size, client->desc.max_body_bytes);
    if (packet->size && !packet->body)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the body is NULL, but its size is %zu", packet->size);
    const gwi_format *format = gwi_shared_lock(&client->connection)->send_layout->send;
    if (format->compressed && packet->size > format->surely_fits_to) {
        gwi_unlock(&client->connection.shared.mutex);
        return send_deflated(client, packet, error);
    }
    return unlock_after(client, add_packet(&client->connection, packet, NULL, error));
}

gw_status gw_client_send(gw_client *client, uint32_t command, const void *body, size_t size)
{
    return gw_client_send_packet(client, &(gw_outgoing){.command = command, .body = body, .size = size}, NULL);
}

gw_writer gw_client_writer(gw_client *client)
{
    return gw_writer_from(client->loop->out_packets);
}

gw_status gw_client_send_writer(gw_client *client, uint32_t command, gw_writer *writer)
{
    gw_status status = writer->status ? writer->status : gw_client_send(client, command, writer->data, writer->size);
    gw_writer_release(writer);
    return status;
}

gw_status gw_client_set_field(gw_client *client, const gw_field *field, gw_error *error)
{
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    gwi_patch patch;
    gw_status status = gwi_patch_make(&patch, shared->send_layout->send, field, 1, error);
    gwi_record record = {.kind = GWI_RECORD_FIELD, .patch_size = (uint16_t)patch.size};
    return unlock_after(client, status ? status : add_record(&client->connection, &record, patch.bytes, NULL, error));
}

gw_status gw_client_set_layout(gw_client *client, gw_layout *layout, gw_error *error)
{
    if (!layout)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "layout is NULL; see gw_layout_create");
    gw_status status = gwi_layout_check_stream(layout, error);
    if (status)
        return status;
    gwi_shared *shared = gwi_shared_lock(&client->connection);
    gwi_record record = {.layout = layout, .kind = GWI_RECORD_LAYOUT};
    status = shared->running ? add_record(&client->connection, &record, NULL, NULL, error) : not_connected(error);
    if (status)
        return unlock_after(client, status);
    gwi_layout_retain(layout); // the record's
    gw_layout *replaced[] = {shared->send_layout, shared->receive_layout};
    shared->send_layout = gwi_layout_retain(layout);
    shared->receive_layout = gwi_layout_retain(layout);
    gw_layout_release(replaced[0]);
    gw_layout_release(replaced[1]);
    return unlock_after(client, GW_OK);
}

gw_status gw_client_set_barrier(gw_client *client, uint32_t command, bool is_barrier)
{
    gwi_barriers *barriers = &gwi_shared_lock(&client->connection)->barriers;
    size_t index = 0;
    while (index < barriers->count && barriers->commands[index] != command)
        index++;
    if (is_barrier && index == GWI_BARRIER_LIMIT)
        return unlock_after(client, GW_ERROR_FULL);
    if (is_barrier && index == barriers->count)
        barriers->commands[barriers->count++] = command;
    if (!is_barrier && index < barriers->count)
        barriers->commands[index] = barriers->commands[--barriers->count];
    return unlock_after(client, GW_OK);
}
