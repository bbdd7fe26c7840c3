// The game thread's side of receiving: from the core's events to handlers.
#include "base/ticks.h"
#include "net/client/client.h"

enum {
    BATCH_PACKETS = 64,
    ACKNOWLEDGE_BYTES = 256 << 10,
    SPENT_BYTES_PER_WAKE = 1 << 20, // less can wait until the I/O side runs anyway
};

// ---- The budget ----

static bool ask_the_clock(gw_client *client, uint64_t ticks)
{
    const gwi_reactor *reactor = &client->loop->reactor;
    gwi_budget *budget = &client->budget;
    uint64_t now = gwi_reactor_now(reactor);
    if (now >= budget->until)
        return false;
    budget->asked_at = ticks;
    budget->safe_ticks = reactor->virtual_now ? 0 : GWI_FEWEST_TICKS_IN(budget->until - now);
    return true;
}

GWI_INLINE bool has_time(gw_client *client)
{
    const gwi_budget *budget = &client->budget;
    if (budget->until == GWI_NEVER)
        return true;
    uint64_t ticks = GWI_TICKS();
    return ticks - budget->asked_at < budget->safe_ticks || ask_the_clock(client, ticks);
}

bool gw_client_has_time(gw_client *client)
{
    return has_time(client);
}

// The first handler of a poll always may.
static bool may_run_handler(gw_client *client)
{
    bool may = !client->budget.counts || has_time(client);
    client->budget.counts = true;
    return may;
}

void gw_client_end_poll(gw_client *client)
{
    client->budget = (gwi_budget){.counts = true};
    gwi_client_cut_batch(client);
}

// ---- Events ----

void gwi_client_emit(gw_client *client, const gw_client_event *event)
{
    const gw_client_desc *desc = &client->desc;
    gw_log_level level = event->error.status || event->type == GW_CLIENT_UNHANDLED ? GW_LOG_WARNING
                         : event->type == GW_CLIENT_WRITABLE                       ? GW_LOG_DEBUG
                                                                                   : GW_LOG_INFO;
    gwi_log(&desc->log, level, "%s", event->error.message);
    if (desc->on_event)
        desc->on_event(client, event, desc->user);
}

// The command as the other byte order would read it, if that has a handler; or else NULL.
static const gwi_route *swapped_route(const gw_client *client, const gw_packet *packet)
{
    const gwi_field *field = ((const gwi_format *)packet->private_format)->command;
    uint64_t swapped = 0;
    for (uint64_t rest = packet->command, i = 0; field && i < field->width; i++, rest >>= 8)
        swapped = swapped << 8 | (rest & 0xff);
    const gwi_route *route = swapped ? gwi_map_find(&client->routes, swapped) : NULL;
    return route && route->handler ? route : NULL;
}

GWI_COLD static void emit_unhandled(gw_client *client, const gw_packet *packet)
{
    const gwi_route *swapped = swapped_route(client, packet);
    gw_client_event event = {GW_CLIENT_UNHANDLED, .command = packet->command};
    memcpy(event.address, client->address, sizeof event.address);
    gwi_command_text command = gwi_name_command(&client->desc, event.command, false);
    gw_error_set(&event.error, GW_OK, "%s has no handler; see gw_client_on", command.text);
    if (swapped)
        gw_error_set(&event.error, GW_OK, "%s has no handler; in the other byte order it is %u, which has one",
                     command.text, (unsigned)swapped->slot.key);
    gwi_client_emit(client, &event);
}

static void emit_writable(gw_client *client)
{
    gw_client_event event = {GW_CLIENT_WRITABLE, {GW_OK, "the send queue has room again"}};
    memcpy(event.address, client->address, sizeof event.address);
    client->is_writable = false;
    gwi_client_emit(client, &event);
}

static void emit_notice(gw_client *client, const gwi_notice *notice)
{
    if (notice->details.type == GW_CLIENT_CONNECTED) {
        client->phase = GWI_CONNECTED;
        memcpy(client->address, notice->details.address, sizeof client->address);
    }
    client->is_preparing |= notice->details.type == GW_CLIENT_PREPARE;
    gwi_client_emit(client, &notice->details);
}

static void complete_request(gw_client *client, gwi_request *request)
{
    gwi_pending_remove(&gwi_client_lock(client)->pending, request);
    gwi_client_unlock(client, false);
    client->dispatched.packets++;
    gw_reply_handler *handler = request->on_reply;
    request->on_reply = NULL; // the packets behind it may take more polls
    if (request->reply_type)
        gwi_client_deliver_typed_reply(client, request, handler);
    else
        handler(client, &request->reply, request->user);
}

// ---- Packets ----

// Counts the packet, and gives whoever takes it. `own` is its command's route, if that has one or can get one.
GWI_INLINE const gwi_route *route_packet(gw_client *client, const gw_packet *packet, gwi_route **own)
{
    gwi_route *route = gwi_map_find(&client->routes, packet->command);
    if (GWI_UNLIKELY(!route) && client->routes.count < GWI_COUNTED_COMMAND_LIMIT)
        route = gwi_map_add(&client->routes, packet->command);
    if (route) {
        route->packets++;
        route->bytes += packet->size;
    }
    *own = route;
    return route && route->handler ? route : &client->fallback;
}

static void uncount_packet(gw_client *client, const gw_packet *packet)
{
    gwi_route *route = gwi_map_find(&client->routes, packet->command);
    if (route && route->packets) {
        route->packets--;
        route->bytes -= packet->size;
    }
}

// The next packets and their bodies were last in the I/O thread's cache.
GWI_INLINE void fetch_ahead(const gw_packet *packet)
{
    GWI_PREFETCH((const char *)packet + GWI_PREFETCH_BYTES / 2);
    GWI_PREFETCH(packet->body + GWI_PREFETCH_BYTES);
}

// Returns how many packets the batch handler took. One that has no handler, or is a barrier, goes alone.
GWI_APART static size_t offer_batch(gw_client *client, const gwi_event *event)
{
    gw_delivery deliveries[BATCH_PACKETS];
    size_t most = GWI_MIN((size_t)(event->end - event->next) - event->ends_at_barrier, BATCH_PACKETS);
    size_t count = 0, counted = 0;
    for (most = has_time(client) ? most : GWI_MIN(most, 1); count < most; count++) {
        gwi_route *route;
        fetch_ahead(&event->next[count]);
        const gwi_route *taker = route_packet(client, &event->next[counted++], &route);
        if (GWI_UNLIKELY(!taker->handler))
            break;
        deliveries[count] = (gw_delivery){event->next[count], taker->handler, taker->user};
    }
    if (counted > count)
        uncount_packet(client, &event->next[count]);
    client->batch = (gw_batch){deliveries, count, 0, client->budget.until != GWI_NEVER};
    if (count)
        client->on_batch(client, &client->batch, client->batch_user);
    size_t taken = GWI_MIN(client->batch.taken, count);
    client->batch = (gw_batch){0};
    for (size_t i = taken; i < count; i++)
        uncount_packet(client, &event->next[i]);
    return taken;
}

GWI_INLINE void deliver(gw_client *client, const gw_packet *packet)
{
    gwi_route *route;
    const gwi_route *taker = route_packet(client, packet, &route);
    if (taker->handler) {
        taker->handler(client, packet, taker->user);
    } else if (packet->command != client->heartbeat_command) {
        client->unhandled++;
        if (route && !route->reported) {
            route->reported = true;
            emit_unhandled(client, packet);
        }
    }
}

static void deliver_packets(gw_client *client, gwi_event *event)
{
    const gw_packet *first = event->next;
    do {
        size_t taken = GWI_UNLIKELY(client->on_batch) ? offer_batch(client, event) : 0;
        const gw_packet *packet = event->next;
        fetch_ahead(packet);
        event->next = packet + (taken ? taken : !client->halts);
        if (!taken && !client->halts)
            deliver(client, packet);
    } while (event->next < event->end && !client->halts && has_time(client));
    client->dispatched.packets += (size_t)(event->next - first);
}

// ---- The poll ----

static void collect_mail(gw_client *client)
{
    if (!atomic_load_explicit(&client->mailbox.has_mail, memory_order_relaxed))
        return;
    gwi_mailbox *mailbox = gwi_client_lock(client);
    gwi_list_move(client->events.previous, &mailbox->events);
    client->is_writable |= mailbox->is_writable;
    mailbox->is_writable = false;
    atomic_store_explicit(&mailbox->has_mail, false, memory_order_relaxed);
    gwi_client_unlock(client, false);
}

// A handler that pauses may leave its change of layout for later, so a pause holds a barrier too.
static void acknowledge(gw_client *client)
{
    bool releases_barrier = client->is_at_barrier && !(client->halts & GWI_PAUSED);
    gwi_mailbox *mailbox = gwi_client_lock(client);
    mailbox->controls.dispatched = client->dispatched;
    mailbox->commands.pending |= releases_barrier ? GWI_COMMAND_RELEASE_BARRIER : 0;
    mailbox->is_paused = client->halts & GWI_PAUSED;
    bool wakes = releases_barrier || client->spent_bytes > (client->phase == GWI_CONNECTED ? SPENT_BYTES_PER_WAKE : 0);
    if (wakes)
        client->spent_bytes = 0;
    gwi_list_move(&mailbox->commands.arenas, &client->spent_arenas);
    client->is_at_barrier &= !releases_barrier;
    client->acknowledged_bytes = client->dispatched.bytes;
    gwi_client_unlock(client,
                      !(client->halts & GWI_DESTROYED) && (wakes || gwi_mailbox_has_made_room(mailbox, &client->desc)));
}

static void finish_event(gw_client *client, gwi_event *event)
{
    client->dispatched.bytes += event->bytes;
    client->dispatched.packets += event->next ? (size_t)(event->end - event->next) : 0;
    client->dispatched.events++;
    client->is_at_barrier |= event->ends_at_barrier;
    gwi_run *run = event->run;
    if (run && run->holders == 1 && run->arena) { // ending its messages is work for the I/O side too
        gwi_list_append(&client->spent_arenas, &run->arena->link);
        client->spent_bytes += run->arena->bytes;
        run->arena = NULL;
    }
    gwi_event_release(event);
    if (client->dispatched.bytes - client->acknowledged_bytes >= ACKNOWLEDGE_BYTES)
        acknowledge(client);
}

// A pause holds packets, replies and all behind them, but for the connected event. After a close it holds nothing.
static gwi_event *next_event(gw_client *client)
{
    gwi_event *first = gwi_event_first(&client->events);
    if (client->halts != GWI_PAUSED || !first || first->kind >= GWI_EVENT_NOTICE)
        return client->halts & GWI_DESTROYED ? NULL : first;
    for (gwi_link *link = client->events.next; client->phase == GWI_CONNECTING && link != &client->events;
         link = link->next)
        if (GWI_OWNER(link, gwi_event, link)->kind == GWI_EVENT_NOTICE)
            return GWI_OWNER(link, gwi_event, link);
    return NULL;
}

// Returns false when the budget is spent.
static bool dispatch_event(gw_client *client, gwi_event *event)
{
    gwi_request *request = event->kind == GWI_EVENT_REPLY ? GWI_OWNER(event, gwi_request, event) : NULL;
    bool has_reply = request && request->on_reply; // it completes even after a close
    bool has_packets = event->next != event->end && !(client->halts & GWI_CLOSING);
    if ((has_reply || has_packets || event->kind >= GWI_EVENT_NOTICE) && !may_run_handler(client))
        return false;
    if (event->kind == GWI_EVENT_CLOSED) {
        gw_client_event closed = GWI_OWNER(event, gwi_notice, event)->details; // the next attempt needs its place
        finish_event(client, event);
        gwi_client_dispatch_closed(client, &closed);
        return true;
    }
    client->delivering = event->kind < GWI_EVENT_NOTICE ? event : NULL;
    if (event->kind == GWI_EVENT_NOTICE)
        emit_notice(client, GWI_OWNER(event, gwi_notice, event));
    else if (has_reply)
        complete_request(client, request);
    else if (has_packets)
        deliver_packets(client, event);
    client->delivering = NULL;
    if (event->next == event->end || client->halts & GWI_CLOSING)
        finish_event(client, event);
    return true;
}

static bool has_writable_event(const gw_client *client)
{
    return client->is_writable && client->phase == GWI_CONNECTED && client->halts <= GWI_PAUSED;
}

bool gwi_client_has_work(void *subject)
{
    gw_client *client = subject;
    if (!client->is_polling)
        collect_mail(client);
    return next_event(client) || has_writable_event(client);
}

gw_poll_result gwi_client_dispatch(gw_client *client, uint64_t until)
{
    if (client->is_polling)
        return GW_POLL_NESTED;
    if (!gwi_client_has_work(client))
        return GW_POLL_DONE;
    client->is_polling = true;
    client->budget = (gwi_budget){until};
    if (has_writable_event(client) && may_run_handler(client))
        emit_writable(client);
    for (gwi_event *event; (event = next_event(client)) && dispatch_event(client, event);)
        continue;
    acknowledge(client);
    client->is_polling = false;
    if (!(client->halts & GWI_DESTROYED))
        return gwi_client_has_work(client) ? GW_POLL_MORE : GW_POLL_DONE;
    gwi_client_free(client);
    return GW_POLL_DESTROYED;
}

gw_poll_result gw_client_poll(gw_client *client, uint32_t budget_us)
{
    if (client->is_polling)
        return GW_POLL_NESTED;
    gw_loop *loop = client->loop;
    uint64_t until = gwi_loop_deadline(loop, budget_us, 1000);
    gwi_attention_note_poll(&client->attention);
    if (!loop->desc.threadless)
        return gwi_client_dispatch(client, until);
    gwi_loop_read(loop, budget_us, until);
    if (gwi_client_dispatch(client, until) == GW_POLL_DESTROYED)
        return GW_POLL_DESTROYED;
    bool more = gwi_loop_write(loop, until);
    return more || gwi_client_has_work(client) ? GW_POLL_MORE : GW_POLL_DONE;
}

bool gw_client_wait(gw_client *client, uint32_t timeout_ms)
{
    gw_loop *loop = client->loop;
    uint64_t deadline = gwi_loop_deadline(loop, gwi_allowed_sleep(timeout_ms), GWI_MS);
    client->attention.is_waiting = true;
    bool has_work = !client->is_polling && gwi_loop_wait(loop, deadline, gwi_client_has_work, client);
    client->attention.is_waiting = false;
    return has_work;
}

void gw_client_pause_dispatch(gw_client *client)
{
    client->halts |= GWI_PAUSED;
    gwi_client_cut_batch(client);
    acknowledge(client);
}

void gw_client_resume_dispatch(gw_client *client)
{
    client->halts &= ~(unsigned)GWI_PAUSED;
    acknowledge(client);
    gwi_loop_notify(client->loop, client, GWI_READY);
}
