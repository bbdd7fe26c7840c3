// The game's side of sending: checks a packet or a request, and queues it.
#include "base/utf8.h"
#include "net/client/client.h"

enum {
    DEFAULT_REQUEST_TIMEOUT_MS = 10000
};

// A packet, and how it is to be queued.
typedef struct sending {
    const gw_outgoing *packet;
    const uint64_t *latest_key;
    bool login;
    gwi_request *request;
    const gw_request_desc *desc;
} sending;

GWI_INLINE void count_sent(gwi_map *counts, const gw_outgoing *packet)
{
    gwi_sent_count *count = gwi_map_find(counts, packet->command);
    if (!count && counts->count < GWI_COUNTED_COMMAND_LIMIT)
        count = gwi_map_add(counts, packet->command);
    if (count) {
        count->packets++;
        count->bytes += packet->size;
    }
}

// A login has a limit of its own, since the packets that wait for it may have filled the queue.
GWI_INLINE gw_status check_room(gw_client *client, const gwi_queue *queue, size_t size, size_t replaced,
                                gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    const gwi_totals *queued = &mailbox->controls.queued;
    size_t limit = client->desc.send_queue_bytes;
    size_t used = queue == &mailbox->login ? queue->bytes : queued->bytes - mailbox->dequeued.bytes;
    if (used + size <= limit || !used || queued->packets - mailbox->dequeued.packets == replaced)
        return GW_OK;
    mailbox->refused_bytes = GWI_MAX(mailbox->refused_bytes, size);
    return GWI_FAIL(error, GW_ERROR_FULL, "the send queue is at its limit of %zu bytes (send_queue_bytes)", limit);
}

GWI_INLINE gw_status add_item(gw_client *client, gwi_queue *queue, const gwi_item *item, const gwi_draft *draft,
                              gw_error *error)
{
    size_t size = gwi_item_size(item);
    gw_status status = check_room(client, queue, size, 0, error);
    if (status)
        return status;
    if (!gwi_queue_add(queue, client->loop->blocks, item, draft->patch, draft->body))
        return GWI_FAIL_MEMORY(error);
    client->mailbox.controls.queued.bytes += size;
    client->mailbox.controls.queued.packets++;
    return GW_OK;
}

// The queue holds only its place. The packet lies apart, where a newer one can be swapped in.
static gw_status add_latest(gw_client *client, uint64_t key, const gwi_item *item, const gwi_draft *draft,
                            gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    gwi_replaceable *entry = gwi_map_add(&mailbox->latest, key);
    if (!entry)
        return GWI_FAIL_MEMORY(error);
    gwi_item *old = entry->item, *place = old, empty = {.latest = NULL, .size = sizeof key, .kind = GWI_ITEM_LATEST};
    // It must not get ahead of a change of layout or field, so then it takes a new place and the old one stays empty.
    bool moves = !old || entry->epoch != mailbox->settings;
    size_t added = gwi_item_size(item) + (moves ? gwi_item_size(&empty) : 0);
    size_t freed = old ? gwi_item_size(old->latest) : 0;
    gw_status status =
        added > freed ? check_room(client, &mailbox->packets, added - freed, old && !moves, error) : GW_OK;
    gwi_item *copy = status ? NULL : gw_buffer_acquire(client->loop->blocks, gwi_item_size(item));
    if (copy && moves)
        place = gwi_queue_add(&mailbox->packets, client->loop->blocks, &empty, NULL, &key);
    if (!copy || !place) {
        if (!old)
            gwi_map_remove(&mailbox->latest, entry);
        gw_buffer_release(copy);
        return status ? status : GWI_FAIL_MEMORY(error);
    }
    if (old) {
        gw_buffer_release(old->latest);
        old->latest = NULL;
    }
    place->latest = gwi_item_write(copy, item, draft->patch, draft->body);
    *entry = (gwi_replaceable){entry->slot, place, mailbox->settings};
    mailbox->controls.queued.bytes += added - freed;
    mailbox->controls.queued.packets += !old;
    mailbox->controls.sends_latest = true;
    return GW_OK;
}

static gw_status add_request(gw_client *client, gwi_queue *queue, const sending *how, gwi_item *item,
                             const gwi_draft *draft, gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    const gw_layout *layout = mailbox->send_layout;
    gwi_request *request = item->request = how->request;
    item->kind = GWI_ITEM_REQUEST;
    if (request->by == GWI_BY_NUMBER && !(layout->send->request && layout->receive->request))
        request->by = GWI_BY_COMMAND;
    if (request->by == GWI_BY_COMMAND && request->key == mailbox->heartbeat_reply)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        "the reply could not be told from a heartbeat; set the heartbeat's server_body");
    if (how->desc->resend && request->by == GWI_BY_COMMAND)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        "the server could not tell a request that is sent again from a new one; resend needs an id, or "
                        "a layout with a request field");
    if (how->desc->resend) {
        if (!(request->packet = gw_buffer_acquire(client->loop->blocks, gwi_item_size(item))))
            return GWI_FAIL_MEMORY(error);
        gwi_item_write(request->packet, item, draft->patch, draft->body);
    }
    gw_status status = gwi_pending_add(&mailbox->pending, request, how->desc, error);
    if (status)
        return status;
    if ((status = add_item(client, queue, item, draft, error))) {
        gwi_pending_remove(&mailbox->pending, request);
        return status;
    }
    mailbox->pending.last_handle++;
    gwi_list_append(&mailbox->commands.requests, &request->live);
    if (how->desc->supersedes)
        gwi_pending_supersede(&mailbox->pending, request, &mailbox->commands);
    return GW_OK;
}

// Whether a body that will be deflated fits is only known on the I/O side.
GWI_APART static gw_status check_packet(const gwi_format *format, uint32_t command, const void *body, size_t size,
                                        uint64_t request, gw_error *error)
{
    gwi_draft draft = {body, .size = size, .request = request, .command = command};
    if (gwi_format_deflates(format, draft.size))
        draft.size = format->surely_fits_from;
    return gwi_format_check(format, &draft, error);
}

// What a hook makes of a body is only known on the I/O side.
GWI_APART static gw_status check_text(const gwi_mailbox *mailbox, const gw_field *fields, size_t field_count,
                                      const void *body, size_t size, gw_error *error)
{
    const gw_layout *layout = mailbox->send_layout;
    bool is_text = mailbox->sends_text;
    for (size_t i = 0; layout->send->text && i < field_count; i++)
        if (gwi_format_find(layout->send, fields[i].name) == layout->send->text)
            is_text = fields[i].number;
    if (is_text && !gwi_layout_encodes_bodies(layout) && !gwi_is_utf8(body, size))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the body is not UTF-8, which a WebSocket text message must be");
    return GW_OK;
}

// With the lock held.
GWI_INLINE gw_status add_packet(gw_client *client, const sending *how, gw_error *error)
{
    gwi_mailbox *mailbox = &client->mailbox;
    const gw_outgoing *packet = how->packet;
    if (mailbox->gate != GWI_ACCEPTING)
        return GWI_FAIL_NOT_CONNECTED(error);
    const gwi_format *format = mailbox->send_layout->send;
    gwi_patch patch;
    patch.size = 0;
    gw_status status = GW_OK;
    if (packet->field_count && (status = gwi_patch_make(&patch, format, packet->fields, packet->field_count, error)))
        return status;
    if (GWI_UNLIKELY(mailbox->sends_text || packet->field_count) &&
        (status = check_text(mailbox, packet->fields, packet->field_count, packet->body, packet->size, error)))
        return status;
    gwi_draft draft = {packet->body, patch.bytes, packet->size, patch.size, packet->request, packet->command};
    if (how->request && how->request->by == GWI_BY_NUMBER && format->envelope.id)
        draft.request = INT32_MAX; // its number is picked later, and the body must have room for the widest
    if (GWI_UNLIKELY(!gwi_format_surely_takes(format, &draft)) &&
        (status = check_packet(format, draft.command, draft.body, draft.size, draft.request, error)))
        return status;
    gwi_item item = {{packet->request},    (uint32_t)draft.size, draft.command,
                     (uint16_t)patch.size, GWI_ITEM_PACKET,      how->login};
    gwi_queue *queue = how->login && mailbox->controls.logging_in ? &mailbox->login : &mailbox->packets;
    status = how->request      ? add_request(client, queue, how, &item, &draft, error)
             : how->latest_key ? add_latest(client, *how->latest_key, &item, &draft, error)
                               : add_item(client, queue, &item, &draft, error);
    if (status)
        return status;
    count_sent(&mailbox->sent_counts, packet);
    mailbox->sends++;
    mailbox->settings_in_a_row = 0;
    return GW_OK;
}

GWI_INLINE gw_status send(gw_client *client, sending how, uint64_t *handle, gw_error *error)
{
    const gw_outgoing *packet = how.packet;
    if (packet->size > client->desc.max_body_bytes)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "a body of %zu bytes is over max_body_bytes, which is %zu",
                        packet->size, client->desc.max_body_bytes);
    if (packet->size && !packet->body)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the body is NULL, but its size is %zu", packet->size);
    gwi_client_lock(client);
    gw_status status = add_packet(client, &how, error);
    if (handle && !status)
        *handle = how.request->reply.handle;
    bool is_urgent = how.request || how.latest_key || how.login;
    gwi_client_unlock(client, !status && (is_urgent || client->mailbox.packets.bytes >= client->mailbox.gather_bytes));
    return status;
}

// The less usual ways share one copy of the code.
static gw_status send_as(gw_client *client, sending how, uint64_t *handle, gw_error *error)
{
    return send(client, how, handle, error);
}

gw_status gw_client_send(gw_client *client, uint32_t command, const void *body, size_t size)
{
    return send(client, (sending){&(gw_outgoing){command, body, size}}, NULL, NULL);
}

static gw_status send_sized(size_t packet_size, gw_client *client, sending how, gw_error *error)
{
    gw_outgoing copy;
    how.packet = gwi_desc_view(&copy, sizeof copy, how.packet, packet_size, error);
    return how.packet ? send_as(client, how, NULL, error) : GW_ERROR_UNSUPPORTED;
}

gw_status gw_client_send_packet_sized(size_t packet_size, gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    return send_sized(packet_size, client, (sending){packet}, error);
}

gw_status gw_client_send_latest_sized(size_t packet_size, gw_client *client, uint64_t key, const gw_outgoing *packet,
                                      gw_error *error)
{
    return send_sized(packet_size, client, (sending){packet, .latest_key = &key}, error);
}

gw_status gw_client_send_login_sized(size_t packet_size, gw_client *client, const gw_outgoing *packet, gw_error *error)
{
    return send_sized(packet_size, client, (sending){packet, .login = true}, error);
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

static gw_status send_request(gw_client *client, const gw_request_desc *desc, uint64_t *handle, gw_error *error)
{
    if (!desc->on_reply || (desc->id && !client->desc.read_reply_id))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        desc->on_reply ? "a request with an id needs read_reply_id in gw_client_desc"
                                       : "on_reply is NULL");
    if (desc->resend && (desc->login || !client->desc.has_login || !client->desc.reconnect))
        return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                        "resend needs has_login and reconnect, and is not for the login itself");
    gwi_request *request = gw_buffer_acquire(client->loop->out_packets, sizeof *request);
    if (!request)
        return GWI_FAIL_MEMORY(error);
    *request = (gwi_request){.on_reply = desc->on_reply,
                             .user = desc->user,
                             .kind = desc->kind ? desc->kind : desc->command,
                             .key = desc->id              ? desc->id
                                    : desc->reply_command ? (uint32_t)desc->reply_command
                                    : desc->reply_type    ? desc->reply_type->command
                                                          : desc->command,
                             .timeout_ms = desc->timeout_ms ? desc->timeout_ms : DEFAULT_REQUEST_TIMEOUT_MS,
                             .by = desc->id              ? GWI_BY_ID
                                   : desc->reply_command ? GWI_BY_COMMAND
                                                         : GWI_BY_NUMBER,
                             .pipelined = desc->pipelined,
                             .may_be_skipped = desc->may_be_skipped,
                             .reply_type = desc->reply_type,
                             .command = desc->command,
                             .holders = 2,
                             .outcome = GW_PENDING};
    gw_outgoing packet = {desc->command, desc->body, desc->size, 0, desc->fields, desc->field_count};
    gw_status status =
        send_as(client, (sending){&packet, .login = desc->login, .request = request, .desc = desc}, handle, error);
    if (status) {
        gw_buffer_release(request->packet);
        gw_buffer_release(request);
    }
    return status;
}

gw_status gw_client_request_sized(size_t desc_size, gw_client *client, const gw_request_desc *desc, uint64_t *handle,
                                  gw_error *error)
{
    gw_request_desc terms;
    gw_status status = gwi_desc_copy(&terms, sizeof terms, desc, desc_size, error);
    if (status)
        return status;
    if (!terms.type)
        return send_request(client, &terms, handle, error);
    gw_writer body;
    status = gw_client_write_message(client, terms.type, terms.value, &body, error);
    terms.command = terms.type->command;
    terms.body = body.data;
    terms.size = body.size;
    status = status ? status : send_request(client, &terms, handle, error);
    gw_writer_release(&body);
    return status;
}

gw_status gw_client_cancel(gw_client *client, uint64_t handle)
{
    gwi_mailbox *mailbox = gwi_client_lock(client);
    gw_status status = gwi_pending_cancel(&mailbox->pending, handle, &mailbox->commands);
    gwi_client_unlock(client, !status);
    return status;
}

bool gw_client_is_waiting(gw_client *client, uint64_t kind)
{
    const gwi_map *kinds = &gwi_client_lock(client)->pending.by_kind;
    bool is_waiting = kind == GW_ANY_KIND ? kinds->count > 0 : gwi_ring_first(kinds, kind) != NULL;
    gwi_client_unlock(client, false);
    return is_waiting;
}
