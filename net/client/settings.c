// What the game can change while a client runs.
#include "net/client/client.h"

enum {
    HEARTBEAT_BODY_LIMIT = 1024,
    PING_BODY_LIMIT = 125,
    DEFAULT_HEARTBEAT_MS = 5000,
    SETTINGS_IN_A_ROW = 1000,
    HEADERS_LIMIT = 32 << 10,
};

// A setting keeps its place among the packets that may go out now.
static gw_status queue_setting(gw_client *client, gwi_item **item, const void *patch, gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    gwi_queue *queue = mailbox->controls.logging_in || !mailbox->gate ? &mailbox->login : &mailbox->packets;
    size_t size = gwi_item_size(*item);
    if (mailbox->settings_in_a_row >= SETTINGS_IN_A_ROW)
        return GWI_FAIL(error, GW_ERROR_FULL, "%d changes are queued already, with no packet between",
                        SETTINGS_IN_A_ROW);
    if (!(*item = gwi_queue_add(queue, client->loop->blocks, *item, patch, NULL)))
        return GWI_FAIL_MEMORY(error);
    mailbox->controls.queued.bytes += size;
    mailbox->settings_in_a_row++;
    mailbox->settings++;
    return GW_OK;
}

// While no packet has been queued behind a field's last value, the new one takes its place.
static gw_status queue_field(gw_client *client, const gw_field *field, gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    const gwi_format *format = mailbox->send_layout->send;
    gwi_patch patch;
    gw_status status = gwi_patch_make(&patch, format, field, 1, error);
    if (status)
        return status;
    uint32_t index = (uint32_t)(gwi_format_find(format, field->name) - format->fields);
    gwi_item value = {.command = index, .patch_size = (uint16_t)patch.size, .kind = GWI_ITEM_FIELD}, *item = &value;
    gwi_replaceable *entry = gwi_map_find(&mailbox->fields, index);
    if (entry && entry->epoch == mailbox->sends) {
        gwi_item_write(entry->item, &value, patch.bytes, NULL);
        return GW_OK;
    }
    status = queue_setting(client, &item, patch.bytes, error);
    if (!status && (entry = gwi_map_add(&mailbox->fields, index)))
        *entry = (gwi_replaceable){entry->slot, item, mailbox->sends};
    return status;
}

gw_status gw_client_set_field(gw_client *client, const gw_field *field, gw_error *error)
{
    gwi_client_lock(client);
    gw_status status = queue_field(client, field, error);
    const gwi_format *format = client->mailbox.send_layout->send;
    if (!status && gwi_format_find(format, field->name) == format->text)
        client->mailbox.sends_text = field->number;
    gwi_client_unlock(client, !status);
    return status;
}

// Whether frames behind the last packet that the game has seen may have been decoded.
static bool has_decoded_ahead(const gw_client *client)
{
    const gwi_event *event = client->delivering;
    return event ? !event->ends_at_barrier || event->next != event->end
                 : client->halts & GWI_PAUSED && !client->is_at_barrier;
}

gw_status gw_client_set_layout(gw_client *client, gw_layout *layout, gw_error *error)
{
    if (!layout)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "layout is NULL; see gw_layout_create");
    if (gwi_layout_has_messages(layout, false) != gwi_layout_has_messages(client->desc.custom_layout, false))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        "the two layouts must both have a length, an end mark or a splitter, or both lack it");
    if (has_decoded_ahead(client))
        return GWI_FAIL(error, GW_ERROR_STATE,
                        "frames behind the last packet may have been decoded already; make its command a barrier with "
                        "gw_client_set_barrier, before the server can send it");
    gwi_mailbox *mailbox = gwi_client_lock(client);
    gwi_item *item = &(gwi_item){.layout = layout, .kind = GWI_ITEM_LAYOUT};
    gw_status status = mailbox->gate ? queue_setting(client, &item, NULL, error) : GWI_FAIL_NOT_CONNECTED(error);
    if (!status) {
        item->layout = gwi_layout_retain(layout);
        gwi_mailbox_set_send_layout(mailbox, layout);
        gw_layout_release(mailbox->commands.layout);
        mailbox->commands.layout = gwi_layout_retain(layout);
    }
    gwi_client_unlock(client, !status);
    return status;
}

gw_status gw_client_set_barrier(gw_client *client, uint32_t command, bool is_barrier)
{
    gwi_barriers *barriers = &gwi_client_lock(client)->controls.barriers;
    size_t index = 0;
    while (index < barriers->count && barriers->commands[index] != command)
        index++;
    bool is_full = is_barrier && index == GWI_BARRIER_LIMIT;
    if (is_barrier && !is_full && index == barriers->count)
        barriers->commands[barriers->count++] = command;
    if (!is_barrier && index < barriers->count)
        barriers->commands[index] = barriers->commands[--barriers->count];
    gwi_client_unlock(client, !is_full);
    return is_full ? GW_ERROR_FULL : GW_OK;
}

// A call that was meant for a lost connection must not open the way on the next.
static gw_status finish_login(gw_client *client, bool resumes)
{
    gwi_mailbox *mailbox = gwi_client_lock(client);
    gwi_item *resend = &(gwi_item){.kind = GWI_ITEM_RESEND};
    gw_status status = client->phase != GWI_CONNECTED || !mailbox->gate ? GW_ERROR_NOT_CONNECTED
                       : !mailbox->controls.logging_in                  ? GW_ERROR_STATE
                       : resumes                                        ? queue_setting(client, &resend, NULL, NULL)
                                                                        : GW_OK;
    // Even if this connection is lost already: the next would resume the new session, which knows no old request.
    bool is_new = !resumes && client->phase == GWI_CONNECTED && mailbox->controls.logging_in;
    mailbox->commands.pending |= is_new ? GWI_COMMAND_NEW_SESSION : 0;
    if (!status) {
        mailbox->controls.logging_in = false;
        mailbox->sends++; // those that waited now stand behind the fields that were set meanwhile
    }
    gwi_client_unlock(client, !status || is_new);
    return status;
}

void gw_client_finish_login(gw_client *client)
{
    finish_login(client, false);
}

gw_status gw_client_finish_resumed_login(gw_client *client)
{
    return finish_login(client, true);
}

// A pooled copy with its bodies behind it and its defaults filled in.
static gw_heartbeat_desc *copy_heartbeat(gw_buffer_pool *pool, gw_heartbeat_desc wanted)
{
    if (wanted.websocket_ping && !wanted.size) { // so that its pong differs from one that the server sends unasked
        wanted.body = "?";
        wanted.size = 1;
    }
    gw_heartbeat_desc *copy = gw_buffer_acquire(pool, sizeof *copy + wanted.size + wanted.server_size);
    if (!copy)
        return NULL;
    gw_writer bodies = gw_writer_of(copy + 1, wanted.size + wanted.server_size);
    gw_write_bytes(&bodies, wanted.body, wanted.size);
    gw_write_bytes(&bodies, wanted.server_body, wanted.server_size);
    wanted.body = bodies.data;
    wanted.server_body = wanted.server_body ? bodies.data + wanted.size : NULL;
    wanted.server_command = wanted.server_command ? (uint32_t)wanted.server_command : wanted.command;
    if (wanted.websocket_ping) // no packet is its answer
        wanted.server_command = UINT64_MAX;
    GWI_DEFAULT(wanted.interval_ms, DEFAULT_HEARTBEAT_MS);
    GWI_DEFAULT(wanted.timeout_ms, (uint32_t)GWI_MIN(wanted.interval_ms * UINT64_C(3), GW_FOREVER));
    *copy = wanted;
    return copy;
}

static gw_status check_ping(const gw_client *client, const gw_heartbeat_desc *wanted, gw_error *error)
{
    if (gwi_platform.why_no_pings)
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "%s", gwi_platform.why_no_pings);
    if (wanted->answer || wanted->size > PING_BODY_LIMIT)
        return GWI_FAIL(
            error, GW_ERROR_ARGUMENT,
            "websocket_ping takes a body of up to %d bytes, and no answer: the server's pings always get one",
            PING_BODY_LIMIT);
    return client->phase != GWI_UNCONNECTED && client->cannot_ping ? GWI_FAIL_CANNOT_PING(error) : GW_OK;
}

gw_status gw_client_set_heartbeat_sized(size_t desc_size, gw_client *client, const gw_heartbeat_desc *desc,
                                        gw_error *error)
{
    gw_heartbeat_desc wanted;
    gw_status status = gwi_desc_copy(&wanted, sizeof wanted, desc, desc_size, error);
    if (status)
        return status;
    if (GWI_MAX(wanted.size, wanted.server_size) > HEARTBEAT_BODY_LIMIT || (wanted.size && !wanted.body) ||
        (wanted.server_size && !wanted.server_body))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "a heartbeat's body is NULL, or over %d bytes", HEARTBEAT_BODY_LIMIT);
    wanted.answer |= wanted.echo;
    if (wanted.websocket_ping && (status = check_ping(client, &wanted, error)))
        return status;
    gw_heartbeat_desc *copy = desc ? copy_heartbeat(client->loop->blocks, wanted) : NULL;
    if (desc && !copy)
        return GWI_FAIL_MEMORY(error);
    gwi_mailbox *mailbox = gwi_client_lock(client);
    const gw_layout *layout = mailbox->send_layout;
    if (copy && !copy->websocket_ping)
        status = gwi_format_check(
            layout->send, &(gwi_draft){.body = copy->body, .size = copy->size, .command = copy->command}, error);
    gw_buffer_release(status ? copy : mailbox->commands.heartbeat);
    if (!status) {
        client->sends_pings = wanted.websocket_ping;
        client->heartbeat_command = copy ? copy->server_command : UINT64_MAX;
        bool by_command_alone = copy && !copy->server_body && gwi_format_has_commands(layout->receive);
        mailbox->heartbeat_reply = by_command_alone ? copy->server_command : UINT64_MAX;
        mailbox->commands.heartbeat = copy;
        mailbox->commands.pending |= GWI_COMMAND_HEARTBEAT;
    }
    gwi_client_unlock(client, !status);
    return status;
}

void gw_client_hold_heartbeats(gw_client *client, bool holds)
{
    gwi_client_lock(client)->controls.holds_heartbeats = holds;
    gwi_client_unlock(client, true);
}

static void set_suspended(gw_client *client, bool suspended)
{
    gwi_mailbox *mailbox = gwi_client_lock(client);
    uint64_t now = gwi_reactor_now(&client->loop->reactor);
    mailbox->controls.slept += mailbox->controls.suspended ? now - mailbox->suspended_at : 0;
    mailbox->controls.suspended = suspended;
    mailbox->suspended_at = now;
    mailbox->commands.pending |= suspended ? 0 : GWI_COMMAND_PROBE;
    gwi_client_unlock(client, true);
}

void gw_client_suspend(gw_client *client)
{
    set_suspended(client, true);
}

void gw_client_resume(gw_client *client)
{
    set_suspended(client, false);
}

void gw_client_network_changed(gw_client *client)
{
    gwi_client_command(client, GWI_COMMAND_PROBE | GWI_COMMAND_REDIAL);
}

void gw_client_simulate_disconnect(gw_client *client)
{
    gwi_client_command(client, GWI_COMMAND_DISCONNECT);
}

gw_status gw_client_set_headers(gw_client *client, const char *const *lines, gw_error *error)
{
    gw_writer text = gw_writer_from(client->loop->blocks);
    gw_status status = GW_OK;
    for (; lines && *lines && !status; lines++) {
        status = gwi_header_check(*lines, error);
        gw_write_bytes(&text, *lines, strlen(*lines));
        gw_write_bytes(&text, "\r\n", 2);
    }
    gw_write_u8(&text, 0);
    if (!status && text.status)
        status = GWI_FAIL_MEMORY(error);
    if (!status && text.size > HEADERS_LIMIT)
        status = GWI_FAIL(error, GW_ERROR_TOO_LARGE, "the headers are longer than 32 KiB");
    gwi_mailbox *mailbox = gwi_client_lock(client);
    gw_buffer_release(status ? (char *)text.data : mailbox->headers);
    if (!status)
        mailbox->headers = (char *)text.data;
    gwi_client_unlock(client, false);
    return status;
}
