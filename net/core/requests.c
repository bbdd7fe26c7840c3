// Replies are paired as they arrive, so how late the game polls changes no outcome. A request that fails after it was
// sent leaves a debt, which takes the late reply so that no other request does.
#include "net/core/connection.h"

#define LATEST_REPLY (60000 * GWI_MS) // after the timeout

void gwi_request_release(gwi_request *request)
{
    if (atomic_fetch_sub(&request->holders, 1) != 1)
        return;
    gw_buffer_release(request->packet);
    gw_buffer_release(request->cause);
    gw_buffer_release(request);
}

static gwi_request *first_unanswered(const gwi_requests *requests, gwi_pair_by by, uint64_t key)
{
    gwi_link *link = gwi_ring_first(&requests->unanswered[by], key);
    return link ? GWI_OWNER(link, gwi_request, unanswered) : NULL;
}

static bool pair(gwi_connection *connection, gwi_request *request)
{
    bool added = gwi_ring_add(&connection->requests.unanswered[request->by], request->key, &request->unanswered);
    atomic_fetch_add(&request->holders, added);
    if (!added)
        gwi_connection_end_without_memory(connection);
    return added;
}

// A packet that was held, this one's or the next one's, goes back in the queue.
static void unpair(gwi_connection *connection, gwi_request *request)
{
    gwi_requests *requests = &connection->requests;
    do {
        gwi_ring_remove(&requests->unanswered[request->by], request->key, &request->unanswered);
        gwi_queue_move(&connection->queue, &request->held, SIZE_MAX);
        if (!request->live.next)
            gwi_timer_set(&requests->timers, &request->timer, GWI_NEVER);
        gwi_request *next = first_unanswered(requests, request->by, request->key);
        gwi_request_release(request);
        request = next;
    } while (request && request->held.first);
}

// When its reply can no longer come, or 0 if no other request could take that.
static uint64_t debt_end(const gwi_connection *connection, const gwi_request *request)
{
    const gwi_field *field = gwi_encoder_format(connection->encoder)->request;
    bool is_unique = request->by == GWI_BY_NUMBER && field && gwi_field_limit(field) >= INT32_MAX;
    bool is_skipped = request->may_be_skipped && request->reply.status == GW_ERROR_TIMEOUT;
    if (is_unique || is_skipped || !(request->frame_end || request->was_sent_before))
        return 0;
    if (request->deadline == GWI_NEVER)
        return connection->clock + LATEST_REPLY;
    return request->deadline + (request->may_be_skipped ? 0 : LATEST_REPLY);
}

// A frame that is made goes out, unless the connection ends first.
static bool was_sent(const gwi_connection *connection, const gwi_request *request)
{
    return request->was_sent_before || (request->frame_end && (connection->state != GWI_DROPPING ||
                                                               request->frame_end <= connection->attempt.output.bytes));
}

// For one that is settled.
static void complete(gwi_connection *connection, gwi_request *request)
{
    gw_reply *reply = &request->reply;
    gwi_list_remove(&request->live);
    reply->status = (gw_status)atomic_load(&request->outcome);
    reply->was_sent = was_sent(connection, request);
    reply->message = request->cause                            ? request->cause->message
                     : reply->status == GW_ERROR_NOT_CONNECTED ? connection->closed.details.error.message
                                                               : gw_status_text(reply->status);
    request->event = (gwi_event){.kind = GWI_EVENT_REPLY};
    uint64_t owed_until = request->unanswered.next && reply->status ? debt_end(connection, request) : 0;
    gwi_timer_set(&connection->requests.timers, &request->timer, owed_until ? owed_until : GWI_NEVER);
    if (request->unanswered.next && !owed_until)
        unpair(connection, request);
}

static void complete_failed(gwi_connection *connection, gwi_request *request)
{
    complete(connection, request);
    GWI_TRACE(connection, GWI_TRACE_FAILED, .request = request);
    gwi_connection_emit(connection, &request->event);
}

void gwi_requests_fail(gwi_connection *connection, gwi_request *request, const gw_error *error)
{
    // Without memory, the status alone must do.
    if (gwi_request_settle(request, error->status) &&
        (request->cause = gw_buffer_acquire(connection->pool, sizeof *error)))
        *request->cause = *error;
    complete_failed(connection, request);
}

void gwi_requests_take_commands(gwi_connection *connection)
{
    gwi_requests *requests = &connection->requests;
    for (gwi_link *link; (link = gwi_list_take(&connection->commands.requests));) {
        gwi_request *request = GWI_OWNER(link, gwi_request, live);
        gwi_list_append(&requests->live, link);
        requests->last_handle = request->reply.handle;
        request->deadline =
            request->timeout_ms == GW_FOREVER ? GWI_NEVER : connection->clock + request->timeout_ms * GWI_MS;
        gwi_timer_set(&requests->timers, &request->timer, request->deadline);
    }
    for (gwi_link *link; (link = gwi_list_take(&connection->commands.cancelled));) {
        gwi_request *request = GWI_OWNER(link, gwi_request, cancelled);
        if (request->live.next)
            complete_failed(connection, request);
        gwi_request_release(request);
    }
}

bool gwi_requests_hold(gwi_connection *connection, const gwi_item *item)
{
    gwi_request *request = item->request;
    if (request->by == GWI_BY_NUMBER || request->pipelined || request->may_be_skipped ||
        connection->requests.ignores_debts || !first_unanswered(&connection->requests, request->by, request->key))
        return false;
    gwi_draft packet = gwi_item_draft(item);
    if (!pair(connection, request))
        return true;
    if (gwi_queue_add(&request->held, connection->pool, item, packet.patch, packet.body))
        atomic_fetch_add(&request->holders, 1);
    else
        gwi_connection_end_without_memory(connection);
    return true;
}

// Numbers go on across connections, since a server may keep its replies.
static bool pick_number(gwi_requests *requests, const gwi_field *field, uint64_t *number)
{
    uint64_t limit = field ? GWI_MIN(gwi_field_limit(field), INT32_MAX) : 0;
    if (requests->unanswered[GWI_BY_NUMBER].count >= limit)
        return false;
    do
        *number = requests->last_number = requests->last_number % limit + 1;
    while (first_unanswered(requests, GWI_BY_NUMBER, *number));
    requests->highest_number = GWI_MAX(requests->highest_number, *number);
    return true;
}

bool gwi_requests_send(gwi_connection *connection, gwi_request *request, uint64_t *number)
{
    static const gw_error all_taken = {GW_ERROR_FULL, "every value of the request field still waits for its reply"};
    bool has_number = request->unanswered.next; // from an earlier connection
    if (request->by == GWI_BY_NUMBER && !has_number &&
        !pick_number(&connection->requests, gwi_encoder_format(connection->encoder)->request, &request->key)) {
        gwi_requests_fail(connection, request, &all_taken);
        return false;
    }
    request->reply.sent_ns = connection->now;
    *number = request->by == GWI_BY_NUMBER ? request->key : 0;
    return has_number || pair(connection, request);
}

static gwi_request *find(const gwi_connection *connection, const gw_packet *packet, bool is_heartbeat)
{
    const gwi_requests *requests = &connection->requests;
    const gw_client_desc *desc = connection->desc;
    gwi_request *request = packet->request ? first_unanswered(requests, GWI_BY_NUMBER, packet->request) : NULL;
    if (!request && requests->unanswered[GWI_BY_ID].count)
        request = first_unanswered(requests, GWI_BY_ID, desc->read_reply_id(packet, desc->user));
    // A packet with a request number answers that request, even one that is forgotten.
    bool answers_another = packet->request && packet->request <= requests->highest_number;
    return request || answers_another || is_heartbeat ? request
                                                      : first_unanswered(requests, GWI_BY_COMMAND, packet->command);
}

gwi_request *gwi_requests_match(gwi_connection *connection, const gw_packet *packet, bool is_heartbeat)
{
    const gw_client_desc *desc = connection->desc;
    bool may_be_reply = !desc->is_reply || desc->is_reply(packet, desc->user);
    gwi_request *request = may_be_reply ? find(connection, packet, is_heartbeat) : NULL;
    if (!request)
        return NULL;
    if (gwi_request_settle(request, GW_OK)) {
        request->reply.packet = packet;
        request->reply.arrived_ns = connection->now;
        complete(connection, request);
        return request;
    }
    bool was_live = request->live.next; // its cancel is still on its way
    if (was_live)
        complete_failed(connection, request);
    if (!was_live || request->unanswered.next)
        unpair(connection, request);
    return NULL;
}

void gwi_requests_time_out(gwi_connection *connection, gwi_request *request)
{
    gw_error error;
    gw_error_set(&error, GW_ERROR_TIMEOUT, "no reply in %u ms to %s%s", request->timeout_ms,
                 gwi_name_command(connection->desc, request->command, true).text,
                 request->frame_end         ? ""
                 : request->was_sent_before ? "; the connection was lost, and had not been resumed"
                 : request->held.first
                     ? "; it was never sent, as an earlier request is still owed the same reply; see may_be_skipped"
                 : connection->controls.logging_in ? "; it was never sent, as the login is not finished"
                                                   : "; it was never sent");
    gwi_receive_mention_unfinished(connection, &error);
    gwi_requests_fail(connection, request, &error);
}

void gwi_requests_forget(gwi_connection *connection, gwi_pair_by by, uint64_t key)
{
    gwi_request *request = first_unanswered(&connection->requests, by, key);
    if (request && !request->live.next)
        unpair(connection, request);
}

void gwi_requests_expire(gwi_connection *connection, uint64_t time)
{
    for (gwi_timer *due; (due = gwi_timers_take_due(&connection->requests.timers, time));) {
        gwi_request *request = GWI_OWNER(due, gwi_request, timer);
        if (request->live.next) {
            gwi_requests_time_out(connection, request);
        } else {
            GWI_TRACE(connection, GWI_TRACE_FORGOTTEN, .request = request);
            unpair(connection, request);
        }
    }
}

#define GWI_EACH(request, requests)                                                                               \
    for (gwi_link *link = (requests)->live.next, *after;                                                          \
         after = link->next, link != &(requests)->live && ((request) = GWI_OWNER(link, gwi_request, live), true); \
         link = after)

void gwi_requests_abandon(gwi_connection *connection, bool will_retry)
{
    gwi_request *request;
    GWI_EACH (request, &connection->requests) {
        if (request->packet && will_retry) {
            request->was_sent_before = was_sent(connection, request);
            request->frame_end = 0;
            request->is_carried = true;
            continue;
        }
        gwi_request_settle(request, GW_ERROR_NOT_CONNECTED);
        complete(connection, request);
        gwi_connection_emit(connection, &request->event);
    }
    gwi_requests_abandon_debts(connection, false);
}

void gwi_requests_resend(gwi_connection *connection)
{
    gwi_request *request;
    GWI_EACH (request, &connection->requests) {
        if (!request->is_carried)
            continue;
        gwi_draft packet = gwi_item_draft(request->packet);
        if (!gwi_queue_add(&connection->queue, connection->pool, request->packet, packet.patch, packet.body)) {
            gwi_connection_end_without_memory(connection);
            return;
        }
        atomic_fetch_add(&request->holders, 1);
        request->is_carried = false;
        connection->dequeued.bytes -= gwi_item_size(request->packet); // it is in the send queue once more
        connection->dequeued.packets--;
    }
}

void gwi_requests_fail_carried(gwi_connection *connection, const char *cause)
{
    gwi_request *request;
    gw_error error;
    GWI_EACH (request, &connection->requests) {
        if (!request->is_carried)
            continue;
        gw_error_set(&error, GW_ERROR_NOT_CONNECTED, "the connection was lost, and %s", cause);
        gwi_requests_fail(connection, request, &error);
    }
}

void gwi_requests_abandon_debts(gwi_connection *connection, bool numbers_too)
{
    for (size_t by = numbers_too ? GWI_BY_NUMBER : GWI_BY_ID; by < GWI_PAIR_WAYS; by++) {
        gwi_map *map = &connection->requests.unanswered[by];
        gwi_map_cursor at = {0};
        for (const gwi_ring *ring; (ring = gwi_map_seek(map, &at));)
            unpair(connection, GWI_OWNER(ring->first, gwi_request, unanswered));
        gwi_map_clear(map);
    }
}
