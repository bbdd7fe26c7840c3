#include "net/debug/replay.h"

#include "base/crc.h"
#include "net/core/names.h"
#include "net/debug/stored.h"
#include "net/frame/text.h"
#include <stdio.h>

// How much later than in the recording the game may act before it counts as not doing so.
#define PATIENCE (2000 * GWI_MS)

enum {
    DIFFERENCE_LIMIT = 100
};

static bool has_body(const gwi_replay *replay, const gwi_moment *sent, const void *body, size_t size)
{
    if (replay->capture.version == 1)
        return sent->detail == (size ? gwi_crc32(0, body, size) : 0);
    gwi_stored stored;
    gw_reader in = gw_reader_of(sent->bytes.data, sent->bytes.size);
    return gwi_stored_read(&in, &stored) && stored.packet.size == size &&
           (!size || memcmp(stored.packet.body, body, size) == 0);
}

static bool is_send(const gwi_replay *replay, const gwi_moment *moment)
{
    const gw_heartbeat_desc *beat = replay->was_tapped ? replay->connection->heartbeat : NULL;
    if (beat && moment->number == beat->command && (beat->echo || has_body(replay, moment, beat->body, beat->size)))
        return false;
    return moment->what == GWI_SENT || moment->what == GWI_BLANKED;
}

static bool is_seen(const gwi_moment *moment)
{
    return moment->what == GWI_RECEIVED || moment->what == GWI_TIMED_OUT || moment->what == GWI_CLOSED;
}

static void report_difference(gwi_replay *replay, uint64_t command, const gw_error *difference)
{
    bool is_wanted = !replay->is_watched && replay->differences < DIFFERENCE_LIMIT;
    gwi_notice *notice = is_wanted ? gwi_notice_create(replay->connection->pool, GW_CLIENT_REPLAY_DIFFERS) : NULL;
    if (!notice)
        return;
    gw_error_set(&notice->details.error, difference->status, "%s%s", difference->message,
                 ++replay->differences == DIFFERENCE_LIMIT ? "; later differences are not reported" : "");
    notice->details.command = (uint32_t)command;
    memcpy(notice->details.address, replay->transport.report->peer.address, GWI_ADDRESS_TEXT);
    gwi_connection_emit(replay->connection, &notice->event);
}

static gwi_command_text name_send(const gwi_replay *replay, uint64_t command)
{
    return gwi_name_command(replay->connection->desc, (uint32_t)command, true);
}

#define REPORT(replay, command, ...)                                \
    do {                                                            \
        gw_error difference;                                        \
        gw_error_set(&difference, GW_ERROR_DIFFERENT, __VA_ARGS__); \
        report_difference(replay, command, &difference);            \
    } while (0)

// Whether the game is still expected to do as it did. Timeouts then come from the recording.
static bool follows_game(const gwi_replay *replay)
{
    gwi_connection *connection = replay->connection;
    return connection->attempt.plays_timeouts =
               !replay->is_loose && (!replay->is_watched || connection->controls.logging_in);
}

static void part_ways(gwi_replay *replay)
{
    replay->is_loose = true;
    follows_game(replay);
}

static uint64_t due_time(const gwi_replay *replay, const gwi_moment *moment, double speed)
{
    double gap = moment->unix_ns > replay->recorded_anchor && speed > 0
                     ? (double)(moment->unix_ns - replay->recorded_anchor) / speed
                     : 0;
    return replay->anchor + (uint64_t)GWI_MIN(gap, 1e18);
}

static void anchor_at(gwi_replay *replay, const gwi_moment *moment, uint64_t time)
{
    replay->anchor = time;
    replay->recorded_anchor = moment->unix_ns;
}

static bool wait_until(gwi_replay *replay, uint64_t time)
{
    bool must_wait = replay->connection->now < time;
    replay->transport.report->deadline = must_wait ? time : GWI_NEVER;
    return must_wait;
}

// The game's timers run in real time at any speed, and a game that has not yet polled, as at a breakpoint, is not late.
static bool wait_for_game(gwi_replay *replay)
{
    gwi_connection *connection = replay->connection;
    bool is_behind = gwi_connection_game_is_behind(connection) || (replay->stepwise && !atomic_load(&replay->steps));
    if (!replay->patient_until || is_behind) {
        const gwi_moment *last = replay->next - (replay->next != replay->capture.moments);
        while (last != replay->capture.moments && !is_seen(last) && !is_send(replay, last) &&
               last->what != GWI_DIALED && last->what != GWI_OPENED && last->what != GWI_GAP)
            last--; // such as a heartbeat, whose time nobody waited for
        uint64_t before = last->unix_ns;
        replay->patient_until = connection->now + PATIENCE +
                                GWI_MIN(replay->next->unix_ns - GWI_MIN(before, replay->next->unix_ns), UINT64_MAX / 4);
    }
    replay->acted_at = 0;
    bool can_act = connection->state != GWI_HALF_CLOSED || replay->next->what == GWI_CANCELLED ||
                   replay->next->what == GWI_ENDING || (replay->next->what == GWI_CLOSED && replay->ending);
    return can_act && wait_until(replay, replay->patient_until);
}

static const gwi_moment *find_ending(const gwi_replay *replay, gwi_ending_note *note)
{
    const gwi_moment *last = replay->end - 1;
    *note = (gwi_ending_note){GW_CLOSE_LOST, .report.peer = replay->transport.report->peer};
    if (last->what == GWI_CLOSED)
        gwi_ending_note_read(note, last->text);
    else
        gw_error_set(&note->report.error, GW_ERROR_TRUNCATED, "the capture ends here, with the connection still open");
    if (last != replay->capture.moments && last[-1].what == GWI_REFUSED) {
        note->report.retry_after_ms = (uint32_t)last[-1].number;
        note->report.is_final = last[-1].detail;
    }
    return last;
}

// The request that a moment names, if it still waits.
static gwi_request *request_of(const gwi_replay *replay, const gwi_moment *moment)
{
    gwi_link *live = &replay->connection->requests.live;
    for (gwi_link *link = live->next; link != live; link = link->next)
        if (GWI_OWNER(link, gwi_request, live)->reply.handle == replay->handles_before + moment->number)
            return GWI_OWNER(link, gwi_request, live);
    return NULL;
}

// Whether the next moment is something that the game did then, and has not done yet.
static bool is_owed(gwi_replay *replay)
{
    const gwi_connection *connection = replay->connection;
    const gwi_moment *moment = replay->next;
    gwi_ending_note note;
    if (is_send(replay, moment))
        return moment >= replay->expected;
    if (moment->what == GWI_ENDING)
        return connection->controls.ending < moment->number;
    if (moment->what == GWI_CLOSED) {
        find_ending(replay, &note);
        size_t queued = connection->controls.queued.packets - connection->dequeued.packets;
        return (note.reason == GW_CLOSE_LOCAL && !gwi_connection_is_closing(connection)) ||
               (note.reason == GW_CLOSE_CONNECT_FAILED && queued < note.unsent);
    }
    return (moment->what == GWI_CANCELLED || moment->what == GWI_TIMED_OUT) &&
           (replay->handles_before + moment->number > connection->requests.last_handle ||
            (moment->what == GWI_CANCELLED && request_of(replay, moment)));
}

// Whether the next moment must wait, for the game or for its time.
static bool is_held(gwi_replay *replay)
{
    const gwi_moment *moment = replay->next;
    if (follows_game(replay) && is_owed(replay)) {
        if (wait_for_game(replay))
            return true;
        if (moment->what != GWI_CLOSED)
            part_ways(replay);
        if (is_send(replay, moment))
            REPORT(replay, moment->number, "the game did not make send %zu of this connection, which was %s",
                   replay->sends + 1, name_send(replay, moment->number).text);
        else if (moment->what != GWI_CLOSED && moment->what != GWI_ENDING)
            REPORT(replay, 0, "the game did not %s request %u", moment->what == GWI_CANCELLED ? "cancel" : "make",
                   (unsigned)moment->number);
    }
    uint64_t acted_at = replay->acted_at && is_send(replay, moment) ? replay->acted_at : replay->connection->now;
    if (replay->patient_until && acted_at > due_time(replay, moment, replay->speed))
        anchor_at(replay, moment, acted_at); // the game was late, so all that follows is too
    replay->patient_until = 0;
    if (!is_seen(moment) || replay->played_bytes)
        return false;
    // Where no send holds it back, the game still gets its turn first, as it did at the recorded pace.
    bool game_goes_first = replay->is_loose || (moment->what == GWI_CLOSED && (!moment->number || replay->is_watched));
    if (game_goes_first && gwi_connection_game_is_behind(replay->connection))
        return wait_until(replay, replay->connection->now + GWI_MS);
    if (!replay->stepwise)
        return wait_until(replay, due_time(replay, moment, replay->speed));
    bool has_step = atomic_load(&replay->steps) > 0;
    atomic_fetch_sub(&replay->steps, has_step);
    return !has_step;
}

// A layout that cannot be read ends the attempt.
static void take_layout(gwi_replay *replay, const gwi_moment *moment)
{
    gwi_connection *connection = replay->connection;
    gw_layout_release(replay->layout);
    replay->layout = gwi_stored_layout(moment, &connection->desc->allocator, &replay->transport.report->error);
    if (!replay->layout)
        gwi_connection_end(connection, GW_CLOSE_PROTOCOL);
}

static void play(gwi_replay *replay, const gwi_moment *moment)
{
    gwi_request *request = moment->what == GWI_TIMED_OUT && follows_game(replay) ? request_of(replay, moment) : NULL;
    if (request)
        gwi_requests_time_out(replay->connection, request);
    if (moment->what == GWI_FORGOTTEN && moment->detail < GWI_PAIR_WAYS && follows_game(replay))
        gwi_requests_forget(replay->connection, (gwi_pair_by)moment->detail, moment->number);
    if (moment->what == GWI_GAP)
        part_ways(replay);
    if (moment->what == GWI_GAP || moment->what == GWI_OPENED)
        anchor_at(replay, moment, replay->connection->now);
    if (moment->what == GWI_ENDING)
        replay->ending = (gwi_ending)GWI_MIN(moment->number, GWI_ABORT);
    if ((moment->what == GWI_DIALED || moment->what == GWI_RECEIVE_LAYOUT) && replay->capture.version > 1)
        take_layout(replay, moment);
}

// Ends the attempt as the recorded one ended.
static void end_as_recorded(gwi_replay *replay)
{
    gwi_connection *connection = replay->connection;
    gwi_report *report = replay->transport.report;
    gwi_ending_note note;
    const gwi_moment *last = find_ending(replay, &note);
    if (gwi_connection_is_closing(connection) && note.reason != GW_CLOSE_LOCAL)
        note = (gwi_ending_note){.report = {{GW_OK, "closed by the game"}, .peer = report->peer}};
    note.report.scan = report->scan;
    *report = note.report;
    gwi_connection_end(connection, note.reason);
    connection->closed.details.unsent = note.unsent;
    if (replay->opened) // for the back-off, it has lasted as long as it did then
        connection->attempt.opened_at = (connection->now - (last->unix_ns - replay->opened->unix_ns)) | 1;
}

static gw_status replay_scan(gwi_transport *transport, const uint8_t *bytes, size_t size, gw_scan *scan,
                             gw_error *error)
{
    const gwi_replay *replay = (gwi_replay *)transport;
    const gwi_connection *connection = replay->connection;
    gw_reader in = gw_reader_of(bytes, size);
    for (gwi_stored stored; scan->count < scan->capacity && in.left && gwi_stored_read(&in, &stored);) {
        if (stored.packet.size > connection->desc->max_body_bytes)
            return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "a recorded body of %zu bytes is over max_body_bytes",
                            stored.packet.size);
        if (gwi_stored_bind(&stored, replay->layout, false, error))
            return GW_ERROR_CORRUPT;
        scan->packets[scan->count++] = stored.packet;
        scan->used = size - in.left;
        if (gwi_is_barrier(&connection->controls.barriers, stored.packet.command))
            break;
    }
    bool is_damaged = in.status && (in.status != GW_ERROR_TRUNCATED || !replay->played_bytes);
    return is_damaged ? GWI_FAIL(error, GW_ERROR_CORRUPT, "a recorded packet is damaged") : GW_OK;
}

// After a close, only what a request waits for is still played. If the recorded game closed there too, that keeps its
// pace; otherwise it comes at once, as far as the game's next move.
static gwi_io replay_read(gwi_transport *transport, uint8_t *bytes, size_t capacity, size_t *size)
{
    gwi_replay *replay = (gwi_replay *)transport;
    *size = 0;
    const gwi_connection *connection = replay->connection;
    bool is_closing = gwi_connection_is_closing(connection);
    for (; replay->next < replay->end; replay->next++) {
        const gwi_moment *moment = replay->next;
        bool hurries = is_closing && (connection->controls.ending > GWI_CLOSE ||
                                      (replay->ending < GWI_CLOSE && moment->what != GWI_ENDING));
        if (is_closing &&
            (gwi_list_empty(&connection->requests.live) || !follows_game(replay) || (hurries && is_owed(replay))))
            break;
        if (!hurries && is_held(replay))
            return GWI_AGAIN;
        play(replay, moment);
        if (moment->what != GWI_RECEIVED)
            continue;
        gw_decoder *decoder = replay->connection->decoder;
        if (moment->number && !replay->played_bytes && !replay->layout &&
            decoder->codec.desc.layout->desc.split) // blanking took its delimiter
            decoder->split = moment->bytes.size;
        *size = GWI_MIN(capacity, moment->bytes.size - replay->played_bytes);
        memcpy(bytes, moment->bytes.data + replay->played_bytes, *size);
        replay->played_bytes = (replay->played_bytes + *size) % moment->bytes.size;
        replay->next += !replay->played_bytes;
        return GWI_DONE;
    }
    if (connection->state == GWI_BROKEN)
        return GWI_END;
    if (!is_closing || connection->state == GWI_HALF_CLOSED)
        end_as_recorded(replay);
    return GWI_AGAIN;
}

static gwi_io replay_open(gwi_transport *transport, uint64_t now)
{
    (void)now;
    gwi_replay *replay = (gwi_replay *)transport;
    gwi_report *report = transport->report;
    report->waiting = "the recording";
    report->is_recording = true;
    report->scan = replay->capture.version > 1 ? replay_scan : NULL;
    if (replay->overruns) {
        gw_error_set(&report->error, GW_ERROR_NOT_FOUND, "the capture has no further connection");
        return GWI_FAILED;
    }
    for (; replay->next < replay->end && replay->next->what != GWI_OPENED; play(replay, replay->next++))
        if (replay->next->what != GWI_DIALED && is_held(replay))
            return GWI_AGAIN;
    const gwi_moment *opened = replay->next;
    if (opened == replay->end || replay->connection->state == GWI_DROPPING) {
        end_as_recorded(replay);
        return GWI_FAILED;
    }
    // What the game sent meanwhile could still be replaced, cancelled or timed out, so connecting takes its time too.
    if (!replay->stepwise && wait_until(replay, due_time(replay, opened, replay->speed)))
        return GWI_AGAIN;
    gw_text words = opened->text;
    gwi_text_printable(gwi_text_take(&words, ' '), report->peer.address, sizeof report->peer.address);
    gwi_text_printable(words, report->peer.protocol, sizeof report->peer.protocol);
    report->peer.resumed = opened->number;
    replay->opened = opened;
    replay->next = opened + 1;
    play(replay, opened);
    return GWI_DONE;
}

// A late reply can release a request that was held, so the last words do not end before such a reply has come.
static bool awaits_release(const gwi_replay *replay)
{
    if (!replay->ending || !follows_game(replay) || gwi_list_empty(&replay->connection->requests.live))
        return false;
    bool has_reply = false;
    for (const gwi_moment *moment = replay->next; moment < replay->end; moment++) {
        if (moment >= replay->expected && is_send(replay, moment))
            return has_reply;
        has_reply |= moment->what == GWI_RECEIVED;
    }
    return false;
}

static gwi_io replay_write(gwi_transport *transport, const uint8_t *bytes, size_t size, size_t *written)
{
    (void)bytes;
    *written = awaits_release((gwi_replay *)transport) ? 0 : size;
    return *written ? GWI_DONE : GWI_AGAIN;
}

static gwi_io replay_half_close(gwi_transport *transport, const gwi_farewell *farewell)
{
    (void)transport, (void)farewell;
    return GWI_DONE;
}

static void replay_close(gwi_transport *transport, bool reset)
{
    (void)transport, (void)reset;
}

// With the recorded plan and counters, the game hears of the same waits and requests get the same numbers.
static void restore_plan(gwi_replay *replay, const gwi_moment *dialed)
{
    gwi_connection *connection = replay->connection;
    gwi_requests *requests = &connection->requests;
    gwi_backoff *plan = &connection->backoff;
    replay->was_tapped = dialed->detail & GWI_WAS_TAPPED;
    requests->ignores_debts = replay->was_tapped || replay->capture.version == 1;
    uint64_t numbered = requests->last_number;
    requests->last_number = 0;
    if (requests->ignores_debts) { // and has no plan, so the core's own stands
        gwi_requests_abandon_debts(connection, true);
        plan->random = dialed->number;
    } else {
        plan->delay_ms = plan->retries = 0;
    }
    for (const gwi_moment *moment = dialed + 1; moment < replay->end && moment < dialed + 3; moment++) {
        if (moment->what == GWI_COUNTERS)
            requests->last_number = moment->number;
        if (moment->what != GWI_PLANNED)
            continue;
        plan->delay_ms = (uint32_t)moment->number;
        plan->retries = moment->detail;
        gwi_endpoint *endpoint = connection->target->endpoints + (connection->endpoint - connection->target->endpoints);
        gwi_text_printable(moment->text, endpoint->address, sizeof endpoint->address);
    }
    // A replay takes every send, also those that the last connection then never got to, and no reply is owed for them.
    for (size_t i = 0; i < replay->sends && numbered > requests->last_number; i++)
        gwi_requests_forget(connection, GWI_BY_NUMBER, numbered--);
    requests->highest_number = GWI_MAX(requests->highest_number, requests->last_number);
    replay->planned_end = dialed->unix_ns + plan->delay_ms * GWI_MS;
}

static void begin_connection(gwi_replay *replay)
{
    gwi_connection *connection = replay->connection;
    replay->next = replay->expected = replay->end;
    while (replay->end != replay->capture.end && replay->end->connection == replay->next->connection)
        replay->end++;
    gwi_encoder_keep_fields(connection->encoder, true);
    replay->opened = NULL;
    replay->played_bytes = 0;
    replay->patient_until = 0;
    replay->handles_before = connection->requests.last_handle;
    replay->ending = GWI_STAY;
    replay->is_loose = false;
    follows_game(replay);
    double pace = replay->speed > 0 && !replay->stepwise ? 1 / replay->speed : 0;
    if (replay->next != replay->end) {
        restore_plan(replay, replay->next);
        anchor_at(replay, replay->next, connection->now);
    }
    replay->sends = 0;
    uint32_t delay_ms = connection->backoff.delay_ms;
    if (replay->next == replay->end && replay->overruns++) { // a game that connects after each failure must not spin
        delay_ms = GWI_MAX(delay_ms, connection->desc->reconnect_delay_ms);
        pace = 1;
    }
    connection->attempt.dial_at =
        delay_ms ? connection->now + (uint64_t)GWI_MIN((double)(delay_ms * GWI_MS) * pace, 1e18) : 0;
}

// Requests time out before an attempt dials too, and so can the game's preparing.
static void play_wait(gwi_replay *replay)
{
    bool is_preparing = replay->connection->state == GWI_PREPARING;
    replay->transport.report->deadline = GWI_NEVER;
    for (; replay->next < replay->end; play(replay, replay->next++)) {
        const gwi_moment *moment = replay->next;
        if (moment->what == GWI_OPENED || moment->what == GWI_PREPARED ||
            (!is_preparing && moment->unix_ns >= replay->planned_end))
            return;
        if (moment->what == GWI_CLOSED) {
            gwi_ending_note note;
            find_ending(replay, &note);
            if (is_preparing && note.report.error.status == GW_ERROR_TIMEOUT && !is_held(replay))
                end_as_recorded(replay);
            return;
        }
        if (is_held(replay))
            return;
    }
}

static bool is_varying(const gw_client_desc *desc, uint32_t command)
{
    for (size_t i = 0; i < desc->varying_command_count; i++)
        if (desc->varying_commands[i] == command)
            return true;
    return false;
}

static bool is_same_value(const gw_field *a, const gw_field *b)
{
    return a->number == b->number && a->size == b->size && (!a->size || memcmp(a->bytes, b->bytes, a->size) == 0);
}

// The name of the first of the game's own fields in which the last frame differs from a recorded one, or NULL.
static const char *find_other_field(const gwi_replay *replay, const gwi_moment *recorded)
{
    static const uint8_t zeros[GWI_BYTES_LIMIT];
    gwi_stored stored;
    gw_reader in = gw_reader_of(recorded->bytes.data, recorded->bytes.size);
    if (!replay->send_layout || !gwi_stored_read(&in, &stored) ||
        gwi_stored_bind(&stored, replay->send_layout, true, NULL))
        return NULL;
    size_t header_size;
    gw_text fields = gwi_encoder_fields(replay->connection->encoder, &header_size);
    gw_packet sent = {(const uint8_t *)fields.data + header_size, .private_header_size = (uint32_t)header_size,
                      .private_format = gwi_encoder_format(replay->connection->encoder)};
    const gwi_format *format = stored.packet.private_format;
    uint32_t kept = recorded->detail;
    for (const gwi_field *field = format->fields; field < format->fields + format->count; field++) {
        if (field->source != GWI_GAME)
            continue;
        gw_field was, is;
        gw_packet_field(&stored.packet, field->name, &was);
        bool may_be_blank = !(kept & 1) && is_same_value(&was, &(gw_field){.bytes = zeros, .size = was.size});
        if (!may_be_blank && !gw_packet_field(&sent, field->name, &is) && !is_same_value(&was, &is))
            return field->name;
        kept >>= 1;
    }
    return NULL;
}

static void compare_content(gwi_replay *replay, const gwi_moment *recorded, const gwi_draft *packet)
{
    const char *field = find_other_field(replay, recorded);
    if (recorded->what == GWI_SENT && !has_body(replay, recorded, packet->body, packet->size))
        REPORT(replay, packet->command, "send %zu of this connection, %s, has another body than was recorded",
               replay->sends, name_send(replay, packet->command).text);
    else if (field)
        REPORT(replay, packet->command,
               "send %zu of this connection, %s, has another value in the field %s than was recorded", replay->sends,
               name_send(replay, packet->command).text, field);
}

// Moves on to the next recorded send, or to a gap or the end.
static const gwi_moment *find_expected(gwi_replay *replay)
{
    const gwi_moment *moment = replay->expected;
    for (; moment < replay->end && !is_send(replay, moment) && moment->what != GWI_GAP; moment++) {
        if ((moment->what == GWI_DIALED || moment->what == GWI_SEND_LAYOUT) && replay->capture.version > 1) {
            gw_layout_release(replay->send_layout);
            replay->send_layout = gwi_stored_layout(moment, &replay->connection->desc->allocator, NULL);
        }
    }
    return replay->expected = moment;
}

static void compare_send(gwi_replay *replay, const gwi_draft *packet)
{
    if (replay->is_watched && !follows_game(replay))
        return;
    const gwi_moment *recorded = find_expected(replay);
    if (recorded < replay->end && recorded->what == GWI_GAP)
        return;
    size_t number = ++replay->sends;
    GWI_DEFAULT(replay->acted_at, replay->connection->now);
    replay->transport.report->deadline = replay->connection->now; // what waited for this can play
    if (recorded == replay->end) {
        // One that raced with the end of the recorded connection may well have been made then too.
        gwi_ending_note note;
        bool had_time = replay->next < find_ending(replay, &note) || note.reason == GW_CLOSE_LOCAL;
        if (had_time && !note.unsent) {
            part_ways(replay);
            REPORT(replay, packet->command, "send %zu of this connection is %s, and the recording has no more", number,
                   name_send(replay, packet->command).text);
        }
        return;
    }
    replay->expected++;
    if (packet->command != recorded->number)
        part_ways(replay);
    if (packet->command != recorded->number)
        REPORT(replay, packet->command, "send %zu of this connection is %s, and was %s", number,
               name_send(replay, packet->command).text, name_send(replay, recorded->number).text);
    else if (!is_varying(replay->connection->desc, packet->command))
        compare_content(replay, recorded, packet);
}

// The game has answered GW_CLIENT_PREPARE with gw_client_dial.
static void compare_dial(gwi_replay *replay)
{
    if (replay->next == replay->end)
        return;
    gwi_ending_note note;
    find_ending(replay, &note);
    if (note.report.error.status == GW_ERROR_CANCELLED)
        REPORT(replay, 0, "the game dialed attempt %u, which it skipped in the recording",
               replay->connection->backoff.retries);
}

// The game has closed the connection itself. Its abort races with its last sends, and its close with the server's.
static void compare_close(gwi_replay *replay)
{
    gwi_ending_note note;
    const gwi_moment *last = find_ending(replay, &note), *owed;
    size_t unsent = replay->connection->closed.details.unsent, number = replay->sends + 1;
    for (; (owed = find_expected(replay)) < replay->end && owed->what != GWI_GAP; replay->expected++, number++)
        if (unsent-- <= note.unsent) {
            REPORT(replay, owed->number, "the game closed before send %zu of this connection, which was %s", number,
                   name_send(replay, owed->number).text);
            return;
        }
    bool went_on = replay->next < last && last->unix_ns > replay->next[-1].unix_ns + PATIENCE;
    if (went_on && note.reason != GW_CLOSE_LOCAL && replay->end != replay->capture.end)
        REPORT(replay, 0, "the game closed a connection that it kept in the recording, where another followed");
}

// An attempt that ends before it dials has played no further than to where the recorded one dialed.
static void end_connection(gwi_replay *replay)
{
    gwi_connection *connection = replay->connection;
    gw_status status = connection->closed.details.error.status;
    bool was_declined = !connection->attempt.transport && (status == GW_ERROR_CANCELLED || status == GW_ERROR_TIMEOUT);
    const gwi_moment *dial = replay->next;
    while (was_declined && dial < replay->end && dial->what != GWI_PREPARED && dial->what != GWI_OPENED)
        dial++;
    if (was_declined && dial < replay->end)
        REPORT(replay, 0, "the game %s attempt %u, which it dialed in the recording",
               status == GW_ERROR_CANCELLED ? "skipped" : "did not answer", connection->backoff.retries);
    if (connection->closed.details.reason == GW_CLOSE_LOCAL && replay->opened && follows_game(replay))
        compare_close(replay);
    if (replay->end == replay->capture.end)
        connection->closed.details.will_reconnect = false;
}

void gwi_replay_observe(gwi_replay *replay, const gwi_trace *trace)
{
    if (trace->kind == GWI_TRACE_ATTEMPT)
        begin_connection(replay);
    else if (trace->kind == GWI_TRACE_WAITING)
        play_wait(replay);
    else if (trace->kind == GWI_TRACE_SENT)
        compare_send(replay, trace->sent);
    else if (trace->kind == GWI_TRACE_PREPARED)
        compare_dial(replay);
    else if (trace->kind == GWI_TRACE_CLOSED)
        end_connection(replay);
}

bool gwi_replay_moves(const gwi_replay *replay, bool by_address)
{
    if (replay->capture.version == 1 || replay->was_tapped)
        return by_address;
    return replay->end != replay->capture.end && replay->end->detail & GWI_MOVES;
}

// By hand, since strtod wants the locale's own decimal mark. 0 if it is no number.
static double parse_speed(gw_text text)
{
    double speed = 0, unit = 1, shift = 10;
    for (const char *at = text.data; at < text.data + text.size; at++) {
        unit /= shift > 1 ? 1 : 10;
        if (*at == '.' && shift > 1)
            shift = 1;
        else if (gwi_digit(*at) < 10)
            speed = speed * shift + gwi_digit(*at) * unit;
        else
            return 0;
    }
    return speed;
}

static bool take_option(gwi_replay *replay, gw_text option)
{
    if (gwi_text_is(option, "step"))
        return replay->stepwise = true;
    if (gwi_text_is(option, "watch"))
        return replay->is_watched = true;
    if (!gwi_text_is(gwi_text_take(&option, '='), "speed"))
        return false;
    replay->speed = parse_speed(option);
    return replay->speed > 0 || gwi_text_is(option, "max");
}

// Any other question mark belongs to the file's name.
static char *find_query(char *path)
{
    char *query = strrchr(path, '?');
    return query && (!strncmp(query, "?step", 5) || !strncmp(query, "?speed=", 7) || !strncmp(query, "?watch", 6))
               ? query
               : NULL;
}

static gw_status parse_query(gwi_replay *replay, const char *query, gw_error *error)
{
    replay->speed = 1;
    for (gw_text rest = gwi_text(query ? query + 1 : ""); rest.size;)
        if (!take_option(replay, gwi_text_take(&rest, '&')))
            return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                            "a replay takes speed=NUMBER, speed=max, step and watch, joined by &");
    return GW_OK;
}

gwi_replay *gwi_replay_create(gwi_connection *connection, const char *url, const gwi_capture *loaded, gw_error *error)
{
    static const gwi_transport_calls calls = {replay_open, replay_read, replay_write, replay_half_close, replay_close};
    gwi_replay *replay = gw_buffer_acquire(connection->pool, sizeof *replay + strlen(url) + 1);
    if (!replay) {
        (void)GWI_FAIL_MEMORY(error);
        return NULL;
    }
    *replay = (gwi_replay){{&calls, &connection->attempt.report}, connection};
    char *path = (char *)memcpy(replay->url, url, strlen(url) + 1) + strlen("replay://"), *query = find_query(path);
    gw_status status = parse_query(replay, query, error);
    if (query)
        *query = 0;
    if (loaded)
        replay->capture = *loaded;
    else if (!status)
        status = gwi_capture_load(&replay->capture, path, connection->pool, error);
    if (query)
        *query = '?';
    replay->end = replay->capture.moments;
    if (!status)
        return replay;
    gwi_replay_destroy(replay);
    return NULL;
}

void gwi_replay_destroy(gwi_replay *replay)
{
    if (!replay)
        return;
    gwi_capture_release(&replay->capture);
    gw_layout_release(replay->layout);
    gw_layout_release(replay->send_layout);
    gw_buffer_release(replay);
}
