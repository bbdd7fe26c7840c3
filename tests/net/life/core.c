// A life of the bare state machine. This file is both its host and its game, with a mailbox between the two.
#include "tests/net/life/world.h"

typedef struct life {
    world world;
    gwi_connection core;
    gwi_mailbox mailbox;
    gwi_state state; // as last seen
    size_t polls;
    bool at_barrier;
} life;

#define TO(state) (1U << GWI_##state)

static const unsigned transitions[] = {
    [GWI_IDLE] = TO(BACKING_OFF),
    [GWI_BACKING_OFF] = TO(DIALING) | TO(DROPPING),
    [GWI_DIALING] = TO(LOGGING_IN) | TO(DROPPING),
    [GWI_LOGGING_IN] = TO(OPEN) | TO(DRAINING) | TO(BROKEN) | TO(DROPPING),
    [GWI_OPEN] = TO(DRAINING) | TO(BROKEN) | TO(DROPPING),
    [GWI_DRAINING] = TO(HALF_CLOSING) | TO(HALF_CLOSED) | TO(BROKEN) | TO(DROPPING),
    [GWI_HALF_CLOSING] = TO(HALF_CLOSED) | TO(BROKEN) | TO(DROPPING),
    [GWI_HALF_CLOSED] = TO(DROPPING),
    [GWI_BROKEN] = TO(DROPPING),
    [GWI_DROPPING] = TO(IDLE),
};

// ---- The host ----

// A step may pass through several states, so this also looks whenever the core calls out.
static void watch_state(wire *link)
{
    life *l = (life *)link;
    const world *w = &l->world;
    CHECK(l->core.state == l->state || transitions[l->state] & 1U << l->core.state);
    l->state = l->core.state;
}

static life *life_of(gwi_connection *core)
{
    life *l = GWI_OWNER(core, life, core);
    watch_state(&l->world.link);
    return l;
}

static gwi_transport *dial(gwi_connection *core)
{
    return wire_dial(&life_of(core)->world.link, core->endpoint->url);
}

static size_t unread(gwi_connection *core)
{
    const wire *link = &life_of(core)->world.link;
    return link->down.size - link->down_read;
}

static size_t unsent(gwi_connection *core)
{
    life_of(core);
    return 0;
}

static void observe(gwi_connection *core, const gwi_trace *trace)
{
    life *l = life_of(core);
    const world *w = &l->world;
    CHECK(trace->kind != GWI_TRACE_HEARTBEAT || !l->at_barrier);
    if (trace->kind == GWI_TRACE_RECEIVED || trace->kind == GWI_TRACE_ATTEMPT)
        l->at_barrier = trace->count && trace->packets[trace->count - 1].command == KEY;
}

// Changes with all that the game or the server could notice.
static uint64_t progress(const life *l)
{
    const gwi_connection *core = &l->core;
    uint64_t count = core->emitted.events + core->dequeued.packets + core->counters.bytes_sent +
                     core->counters.bytes_received + l->world.link.dials;
    return count * GWI_COUNT(transitions) + core->state;
}

// Returns whether there is more to do at once.
static bool step(life *l)
{
    uint64_t now = l->world.link.now;
    gwi_mailbox_fetch(&l->mailbox, &l->core, now, l->polls, NULL);
    bool more = gwi_connection_step(&l->core, now, 0);
    watch_state(&l->world.link);
    more |= (gwi_mailbox_post(&l->mailbox, &l->core, true, false) & GWI_HAS_COMMANDS) != 0;
    return more || gwi_connection_deadline(&l->core) <= now;
}

static void settle(life *l)
{
    const world *w = &l->world;
    uint64_t before = progress(l);
    for (size_t fruitless = 0; step(l); before = progress(l)) {
        fruitless = progress(l) == before ? fruitless + 1 : 0;
        CHECK(fruitless < 5);
    }
}

// It goes from deadline to deadline, and steps just before each to see that nothing was due sooner.
static void pass(world *w, uint64_t milliseconds)
{
    life *l = (life *)w;
    uint64_t until = w->link.now + milliseconds * GWI_MS;
    for (settle(l); w->link.now < until; settle(l)) {
        uint64_t before = progress(l), deadline = gwi_connection_deadline(&l->core);
        w->link.now = GWI_MIN(deadline, until) - 1;
        CHECK(!step(l) && progress(l) == before);
        w->totals->idle_steps++;
        w->link.now++;
    }
}

// ---- The game ----

static void begin_attempt(life *l, gwi_target *target)
{
    gwi_mailbox *mailbox = &l->mailbox;
    ledger_begin_attempt(&l->world);
    mailbox->commands.pending |= GWI_COMMAND_CONNECT;
    mailbox->commands.target = target;
    mailbox->gate = target ? GWI_ACCEPTING : GWI_REFUSING;
    mailbox->controls.ending = GWI_STAY;
    mailbox->controls.logging_in = l->world.desc.has_login;
}

static void game_connect(life *l, bool follows_close)
{
    gwi_target *target = gw_buffer_acquire(l->core.pool, sizeof *target + sizeof(gwi_endpoint));
    *target = (gwi_target){.follows_close = follows_close, .count = 1};
    target->endpoints[0] = choose(&l->world, 4) == 1 ? (gwi_endpoint){"second:1", 2} : (gwi_endpoint){"first:1", 1};
    begin_attempt(l, target);
}

static void enqueue(life *l, bool is_login, const gwi_item *item, const void *body)
{
    gwi_mailbox *mailbox = &l->mailbox;
    gwi_queue *queue = is_login && mailbox->controls.logging_in ? &mailbox->login : &mailbox->packets;
    gwi_queue_add(queue, l->core.pool, item, NULL, body);
    mailbox->controls.queued.bytes += gwi_item_size(item);
    mailbox->controls.queued.packets += item->kind != GWI_ITEM_LAYOUT;
}

// NULL if another stands in its way.
static gwi_request *make_request(life *l, deed *d, const gw_request_desc *desc)
{
    gwi_mailbox *mailbox = &l->mailbox;
    gwi_request *request = gw_buffer_acquire(l->core.pool, sizeof *request);
    *request = (gwi_request){.user = d,
                             .kind = d->command,
                             .key = d->id ? d->id : d->command,
                             .timeout_ms = desc->timeout_ms,
                             .by = d->id                 ? GWI_BY_ID
                                   : desc->reply_command ? GWI_BY_COMMAND
                                                         : GWI_BY_NUMBER,
                             .pipelined = desc->pipelined,
                             .may_be_skipped = desc->may_be_skipped,
                             .holders = 2,
                             .outcome = GW_PENDING};
    if (gwi_pending_add(&mailbox->pending, request, desc, NULL)) {
        gw_buffer_release(request);
        return NULL;
    }
    d->handle = ++mailbox->pending.last_handle;
    gwi_list_append(&mailbox->commands.requests, &request->live);
    if (desc->supersedes)
        gwi_pending_supersede(&mailbox->pending, request, &mailbox->commands);
    return request;
}

static void game_send(life *l)
{
    world *w = &l->world;
    deed *d = ledger_draft(w);
    if (!d || d->command == LATEST || l->mailbox.gate != GWI_ACCEPTING)
        return;
    gw_request_desc desc = deed_request(d);
    bool asks = d->command >= ASK_BY_NUMBER;
    gwi_item item = {.size = d->size, .command = d->command, .kind = asks ? GWI_ITEM_REQUEST : GWI_ITEM_PACKET};
    if (asks && !(item.request = make_request(l, d, &desc)))
        return;
    enqueue(l, d->command == LOGIN, &item, desc.body);
    ledger_add(w, d);
    if (choose(w, 4) == 1) // as when the narrow field has come round
        l->core.requests.last_number = 0;
}

static void game_end(life *l, gwi_ending ending)
{
    world *w = &l->world;
    l->mailbox.gate = GWI_MIN(l->mailbox.gate, GWI_REFUSING);
    l->mailbox.controls.ending = GWI_MAX(l->mailbox.controls.ending, ending);
    w->ending = true;
    w->closing |= ending >= GWI_CLOSE;
}

static void take_closed(life *l, gw_client_event closed)
{
    world *w = &l->world;
    closed.will_reconnect &= !w->ending;
    ledger_event(w, &closed);
    if (choose(w, 4) == 1)
        game_connect(l, true);
    else if (closed.will_reconnect)
        begin_attempt(l, NULL);
}

static void take_event(life *l, gwi_event *event)
{
    world *w = &l->world;
    gwi_mailbox *mailbox = &l->mailbox;
    if (event->kind == GWI_EVENT_REPLY) {
        gwi_request *request = GWI_OWNER(event, gwi_request, event);
        gwi_pending_remove(&mailbox->pending, request);
        ledger_reply(w, request->user, &request->reply);
    } else if (event->kind == GWI_EVENT_NOTICE) {
        ledger_event(w, &GWI_OWNER(event, gwi_notice, event)->details);
    } else if (event->kind == GWI_EVENT_CLOSED) {
        take_closed(l, GWI_OWNER(event, gwi_notice, event)->details);
    }
    for (const gw_packet *packet = event->next; packet != event->end && !w->closing; packet++) {
        if (ledger_packet(w, packet) && mailbox->gate) {
            enqueue(l, true, &(gwi_item){.layout = gwi_layout_retain(w->keyed), .kind = GWI_ITEM_LAYOUT}, NULL);
            mailbox->commands.layout = gwi_layout_retain(w->keyed);
        }
    }
    mailbox->commands.pending |= event->ends_at_barrier ? GWI_COMMAND_RELEASE_BARRIER : 0;
    l->at_barrier &= !event->ends_at_barrier;
    mailbox->controls.dispatched.bytes += event->bytes;
    mailbox->controls.dispatched.events++;
    gwi_event_release(event);
}

static void game_poll(life *l, size_t most)
{
    l->polls++;
    for (gwi_event *event; most-- && (event = gwi_event_first(&l->mailbox.events));)
        take_event(l, event);
}

static void game_act(life *l)
{
    world *w = &l->world;
    gwi_mailbox *mailbox = &l->mailbox;
    size_t action = choose(w, 64);
    if (!w->active) {
        game_connect(l, false);
    } else if (action < 44) {
        game_send(l);
    } else if (action < 56) {
        mailbox->controls.logging_in &= !(ledger_finish_login(w) && w->connected);
    } else if (action < 62) {
        gwi_pending_cancel(&mailbox->pending, ledger_pick_handle(w), &mailbox->commands);
    } else if (action == 62) {
        game_end(l, (gwi_ending[]){GWI_HALF_CLOSE, GWI_CLOSE, GWI_ABORT}[choose(w, 3)]);
    } else {
        mailbox->commands.pending |= GWI_COMMAND_PROBE | GWI_COMMAND_REDIAL;
        w->probed = true;
    }
}

static void begin_life(life *l, const life_desc *desc)
{
    world *w = &l->world;
    world_begin(w, desc);
    w->desc.max_body_bytes = 1 << 16;
    w->desc.connect_timeout_ms = w->desc.login_timeout_ms = 10000;
    w->desc.close_timeout_ms = 3000;
    wire_init(&w->link, &l->core.attempt.report);
    w->link.on_call = watch_state;
    server_start(w);
    l->core = (gwi_connection){&w->desc, w->link.pool, {dial, unread, unsent, observe}};
    CHECK(!gwi_connection_init(&l->core, NULL));
    gwi_mailbox_init(&l->mailbox, &w->desc);
    l->mailbox.controls.barriers = (gwi_barriers){.commands = {KEY}, .count = w->keyed != NULL};
    l->mailbox.commands.pending = GWI_COMMAND_HEARTBEAT;
    l->mailbox.commands.heartbeat = gw_buffer_acquire(l->core.pool, sizeof world_heartbeat);
    *l->mailbox.commands.heartbeat = world_heartbeat;
}

void live_as_core(const life_desc *desc)
{
    life *l = calloc(1, sizeof *l);
    world *w = &l->world;
    begin_life(l, desc);
    while (w->script.left) {
        size_t turn = choose(w, 64);
        if (turn < 16)
            game_act(l);
        else if (turn < 36)
            server_act(w);
        else if (turn < 48)
            game_poll(l, turn < 39 ? 1 : SIZE_MAX);
        else if (turn < 52)
            while (step(l) && l->state == GWI_DROPPING) // no host stops there
                continue;
        else if (turn < 62)
            pass(w, choose(w, 8) ? choose(w, 100) : choose(w, 256) * 10);
        else if (turn == 62) // the whole process stands still
            w->link.now += choose(w, 256) * 10 * GWI_MS;
        else if (choose(w, 3) == 1)
            world_wait_long(w, pass);
    }
    game_end(l, GWI_ABORT);
    settle(l);
    game_poll(l, SIZE_MAX);
    CHECK(!w->active && l->core.state == GWI_IDLE && gwi_connection_deadline(&l->core) == GWI_NEVER);
    gwi_mailbox_free(&l->mailbox, &l->core);
    gwi_connection_free(&l->core);
    world_end(w);
    free(l);
}
