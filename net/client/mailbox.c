#include "net/client/mailbox.h"

void gwi_mailbox_init(gwi_mailbox *mailbox, const gw_client_desc *desc)
{
    gwi_mutex_init(&mailbox->mutex);
    gwi_list_init(&mailbox->commands.requests);
    gwi_list_init(&mailbox->commands.cancelled);
    gwi_list_init(&mailbox->commands.arenas);
    gwi_list_init(&mailbox->events);
    mailbox->types = (gwi_map){&desc->allocator, sizeof(gwi_command_type)};
    gwi_pending_init(&mailbox->pending, &desc->allocator);
    mailbox->sent_counts = (gwi_map){&desc->allocator, sizeof(gwi_sent_count)};
    mailbox->latest = mailbox->fields = (gwi_map){&desc->allocator, sizeof(gwi_replaceable)};
    mailbox->send_layout = gwi_layout_retain(desc->custom_layout);
    mailbox->heartbeat_reply = UINT64_MAX;
}

void gwi_mailbox_free(gwi_mailbox *mailbox, gwi_connection *connection)
{
    gwi_queue_move(&connection->queue, &mailbox->login, SIZE_MAX);
    gwi_list_move(&connection->events, &mailbox->events);
    gwi_arenas_release(&mailbox->commands.arenas);
    gwi_map_clear(&mailbox->types);
    gwi_pending_free(&mailbox->pending);
    gwi_map_clear(&mailbox->sent_counts);
    gwi_map_clear(&mailbox->fields);
    gw_layout_release(mailbox->send_layout);
    gw_buffer_release(mailbox->commands.heartbeat);
    gw_buffer_release(mailbox->headers);
    gwi_mutex_destroy(&mailbox->mutex);
}

void gwi_mailbox_set_send_layout(gwi_mailbox *mailbox, gw_layout *layout)
{
    gwi_layout_retain(layout);
    gw_layout_release(mailbox->send_layout);
    mailbox->send_layout = layout;
    gwi_map_clear(&mailbox->fields);
}

// The queue whose packets may go next, or NULL.
static gwi_queue *next_queue(gwi_mailbox *mailbox)
{
    return mailbox->login.first                                      ? &mailbox->login
           : mailbox->packets.first && !mailbox->controls.logging_in ? &mailbox->packets
                                                                     : NULL;
}

// What the core has can no longer be replaced.
static void forget_replaceable(gwi_mailbox *mailbox, const gwi_queue *taken)
{
    for (const gwi_chunk *chunk = taken->first; chunk && (mailbox->latest.count || mailbox->fields.count);
         chunk = chunk->next) {
        for (const uint8_t *at = chunk->read; at < chunk->written;) {
            const gwi_item *item = (const gwi_item *)(const void *)at;
            gwi_map *map = item->kind == GWI_ITEM_LATEST ? &mailbox->latest : &mailbox->fields;
            uint64_t key = item->command;
            if (item->kind == GWI_ITEM_LATEST)
                memcpy(&key, item + 1, sizeof key);
            gwi_replaceable *entry = item->kind >= GWI_ITEM_LATEST ? gwi_map_find(map, key) : NULL;
            if (entry && entry->item == item)
                gwi_map_remove(map, entry);
            at += gwi_item_size(item);
        }
    }
}

static void fetch_packets(gwi_mailbox *mailbox, gwi_connection *connection)
{
    gwi_queue *next = next_queue(mailbox);
    if (connection->state == GWI_DROPPING) {
        gwi_queue_move(&connection->queue, &mailbox->login, SIZE_MAX);
        gwi_queue_move(&connection->queue, &mailbox->packets, SIZE_MAX);
        gwi_map_clear(&mailbox->latest);
        gwi_map_clear(&mailbox->fields);
        mailbox->gate = GWI_NO_ATTEMPT;
        mailbox->refused_bytes = mailbox->settings_in_a_row = 0;
        mailbox->is_writable = false;
    } else if (next && gwi_connection_wants_packets(connection)) {
        gwi_queue_move(&connection->queue, next, GWI_WRITE_BYTES);
        forget_replaceable(mailbox, &connection->queue);
        mailbox->settings_in_a_row = next->first ? mailbox->settings_in_a_row : 0;
    }
}

// Only the changes lie in the mailbox.
static void fetch_types(gwi_mailbox *mailbox, gwi_connection *connection)
{
    const gwi_command_type *change;
    GWI_MAP_EACH (change, &mailbox->types) {
        gwi_command_type *entry = gwi_map_add(&connection->types, change->slot.key);
        if (entry)
            entry->type = change->type;
    }
    gwi_map_clear(&mailbox->types);
}

void gwi_mailbox_fetch(gwi_mailbox *mailbox, gwi_connection *connection, uint64_t now, size_t polls, char **headers)
{
    gwi_commands *from = &mailbox->commands, *to = &connection->commands;
    gwi_lock(&mailbox->mutex);
    mailbox->wake_is_pending = false;
    if (!mailbox->is_paused)
        mailbox->controls.polls = polls;
    connection->controls = mailbox->controls;
    if (mailbox->controls.suspended && now > mailbox->suspended_at)
        connection->controls.slept += now - mailbox->suspended_at;
    to->pending |= from->pending;
    to->target = from->target;
    to->prepared = from->prepared;
    to->cause = from->cause;
    to->heartbeat = from->heartbeat;
    to->layout = from->layout;
    gwi_list_move(&to->requests, &from->requests);
    gwi_list_move(&to->cancelled, &from->cancelled);
    gwi_list_move(&to->arenas, &from->arenas);
    *from = (gwi_commands){.requests = from->requests, .cancelled = from->cancelled, .arenas = from->arenas};
    if (mailbox->types.count)
        fetch_types(mailbox, connection);
    fetch_packets(mailbox, connection);
    if (mailbox->headers) {
        gw_buffer_release(*headers);
        *headers = mailbox->headers;
        mailbox->headers = NULL;
    }
    gwi_unlock(&mailbox->mutex);
}

// Waiting for half the queue keeps a busy sender from being woken for every packet.
static bool has_become_writable(const gwi_mailbox *mailbox, size_t limit)
{
    const gwi_totals *in = &mailbox->controls.queued, *out = &mailbox->dequeued;
    return mailbox->refused_bytes && mailbox->gate == GWI_ACCEPTING &&
           (in->packets == out->packets ||
            in->bytes - out->bytes + GWI_MAX(mailbox->refused_bytes, limit / 2) <= limit);
}

static unsigned post_events(gwi_mailbox *mailbox, gwi_connection *connection)
{
    unsigned posted = 0;
    for (gwi_link *link; (link = gwi_list_take(&connection->events));) {
        bool is_urgent = GWI_OWNER(link, gwi_event, link)->kind >= GWI_EVENT_NOTICE;
        posted |= GWI_POSTED_MAIL | (is_urgent ? GWI_POSTED_URGENT_MAIL : 0);
        gwi_list_append(&mailbox->events, link);
    }
    mailbox->emitted = connection->emitted;
    mailbox->counters = connection->counters;
    return posted;
}

unsigned gwi_mailbox_post(gwi_mailbox *mailbox, gwi_connection *connection, bool with_events, bool gathers)
{
    gwi_state state = connection->state;
    gwi_lock(&mailbox->mutex);
    unsigned result = with_events ? post_events(mailbox, connection) : 0;
    if (state == GWI_DROPPING || state == GWI_BROKEN)
        mailbox->gate = GWI_REFUSING;
    else if (state >= GWI_DIALING && !mailbox->controls.ending)
        mailbox->gate = GWI_ACCEPTING;
    mailbox->dequeued = connection->dequeued;
    if (has_become_writable(mailbox, connection->desc->send_queue_bytes)) {
        mailbox->refused_bytes = 0;
        mailbox->is_writable = true;
        result |= GWI_POSTED_MAIL | GWI_POSTED_URGENT_MAIL;
    }
    if (result)
        atomic_store_explicit(&mailbox->has_mail, true, memory_order_relaxed);
    mailbox->waits_for_room = connection->timeouts_paused && connection->attempt.input.state != GWI_AT_BARRIER;
    mailbox->gather_bytes = gathers ? GWI_MIN(GWI_WRITE_BYTES, connection->desc->send_queue_bytes / 4) : 0;
    const gwi_queue *next = next_queue(mailbox);
    if ((with_events && gwi_mailbox_has_made_room(mailbox, connection->desc)) ||
        (next && next->bytes >= mailbox->gather_bytes && gwi_connection_wants_packets(connection)))
        result |= GWI_HAS_COMMANDS;
    gwi_unlock(&mailbox->mutex);
    return result;
}
