// The recorded server: it waits for each command that the client sent, and sends what followed.
#include "base/system.h"
#include "net/debug/stored.h"
#include "tools/recording.h"
#include "tools/server/script.h"
#include <stdlib.h>

typedef struct playback {
    gwi_playback calls;
    gwi_capture capture;
    layout_options given;
    gw_layout *layout; // in which each client starts
    char text[GWI_LAYOUT_TEXT_LIMIT + 1];
} playback;

// One client's place in the capture.
typedef struct part {
    const playback *whole;
    const gwi_moment *next, *end;
    gw_reader rest; // of the received moment before `next`
    uint64_t last_ms;
    gw_layout *recorded;            // of the packets that the server sent
    gw_layout *sending, *receiving; // or NULL for the first
    gw_field fields[GWI_FIELD_LIMIT + 1];
} part;

layout_options recording_playable_layout(const gwi_moment *moment, layout_options given, char *text, bool quietly)
{
    gw_error error;
    gw_layout *recorded = gwi_stored_layout(moment, NULL, &error);
    if (!recorded)
        exit(cli_fail(CLI_FAILURE, "connection %u of the capture: %s", moment->connection + 1, error.message));
    recording_copy_layout(moment->text, &given, text);
    bool lacks_end = moment->detail & GWI_HAS_SPLITTER && (recorded->send_messages || recorded->receive_messages);
    bool lacks_command = moment->detail & GWI_HAS_TRANSFORM && !(recorded->send->command && recorded->receive->command);
    given.text = lacks_end || lacks_command ? "gamewire" : text;
    if (given.text != text || !(gwi_format_cipher(recorded->send) || gwi_format_cipher(recorded->receive)))
        given.cipher_key = given.cipher_iv = NULL;
    bool has_hooks = moment->detail & (GWI_HAS_SPLITTER | GWI_HAS_TRANSFORM | GWI_HAS_STREAM_HOOK);
    if (!quietly && (has_hooks || strlen(text) != moment->text.size))
        cli_fail(0, "note: without the game's %s, the packets go in the layout \"%s\"",
                 has_hooks ? "hooks" : "keys and checksums", given.text);
    gw_layout_release(recorded);
    return given;
}

static gw_layout *make_layout(const playback *whole, const gwi_moment *moment, bool quietly)
{
    char text[GWI_LAYOUT_TEXT_LIMIT + 1];
    layout_options options = recording_playable_layout(moment, whole->given, text, quietly);
    return layout_from_options(&options);
}

// The game's own fields go along, where the layout has them alike.
static size_t copy_fields(const gw_packet *packet, const gwi_format *to, gw_field *fields)
{
    size_t count = 0;
    for (const gwi_field *field = to->fields; field < to->fields + to->count + (to->text != NULL); field++) {
        const gwi_field *from = gwi_format_find(packet->private_format, field->name);
        count += field->source == GWI_GAME && from && from->type == field->type && from->width == field->width &&
                 from->mask == field->mask && from->is_signed == field->is_signed &&
                 gw_packet_field(packet, field->name, &fields[count]) == GW_OK;
    }
    return count;
}

static bool cue_packet(part *self, gwi_cue *cue)
{
    const gw_layout *layout = self->sending ? self->sending : self->whole->layout;
    gwi_stored stored;
    cue->rule.verb = GWI_RAW;
    if (self->whole->capture.version == 1) { // over WebSocket, each recorded message has its size before it
        gw_text frames =
            gw_read_text(&self->rest, layout->receive_messages ? gw_read_u32le(&self->rest) : self->rest.left);
        cue->packet = (gw_outgoing){0, frames.data, frames.size};
        return true;
    }
    if (!gwi_stored_read(&self->rest, &stored))
        return false;
    const gw_packet *packet = &stored.packet;
    cue->packet = (gw_outgoing){packet->command, packet->body, packet->size,
                                layout->receive->request ? packet->request : 0, self->fields};
    if (stored.flags & GWI_STORED_UNDECODED)
        return !layout->receive_messages;
    if (gwi_stored_bind(&stored, self->recorded, false, NULL))
        return false;
    cue->rule.verb = GWI_SEND;
    cue->packet.field_count = copy_fields(packet, layout->receive, self->fields);
    return true;
}

static bool cue_ending(const gwi_moment *moment, gwi_rule *rule)
{
    gwi_ending_note note;
    gwi_ending_note_read(&note, moment->text);
    rule->verb = note.reason == GW_CLOSE_LOST || note.reason == GW_CLOSE_CONNECT_FAILED ? GWI_RESET : GWI_CLOSE_PEER;
    rule->number = gwi_close_code_is_valid(note.report.websocket_code) ? note.report.websocket_code : 0;
    return note.reason != GW_CLOSE_LOCAL && note.report.error.status != GW_ERROR_TIMEOUT;
}

static gw_layout *replace_layout(gw_layout **old, gw_layout *layout)
{
    gw_layout_release(*old);
    return *old = layout;
}

// A layout that was given holds throughout.
static void follow_layout(part *self, const gwi_moment *moment, gwi_cue *cue)
{
    if (moment->what == GWI_DIALED || moment->what == GWI_RECEIVE_LAYOUT)
        replace_layout(&self->recorded, gwi_stored_layout(moment, NULL, NULL));
    if (moment->what == GWI_RECEIVE_LAYOUT && !self->whole->given.text)
        cue->sending = replace_layout(&self->sending, make_layout(self->whole, moment, true));
    if (moment->what == GWI_SEND_LAYOUT && !self->whole->given.text)
        cue->receiving = replace_layout(&self->receiving, make_layout(self->whole, moment, true));
}

// Goes on to the next moment, unless its time must come first. Returns whether there is something to do for it.
static bool cue_moment(part *self, gwi_cue *cue)
{
    const gwi_moment *moment = self->next;
    gwi_happening what = moment->what;
    uint64_t now_ms = moment->unix_ns / GWI_MS;
    if ((what == GWI_RECEIVED || what == GWI_CLOSED) && now_ms > self->last_ms + 1) { // smaller gaps add up
        cue->rule.verb = GWI_STALL;
        cue->rule.number = (uint32_t)GWI_MIN(now_ms - self->last_ms, INT32_MAX);
        self->last_ms = now_ms;
        return true;
    }
    self->next++;
    if (what != GWI_RECEIVED && (what <= GWI_BLANKED || what == GWI_GAP))
        self->last_ms = now_ms;
    if (what == GWI_RECEIVED || what == GWI_UNDECODED)
        self->rest = gw_reader_of(moment->bytes.data, moment->bytes.size);
    follow_layout(self, moment, cue);
    cue->rule.verb = GWI_EXPECT;
    cue->rule.number = (uint32_t)moment->number;
    return what == GWI_CLOSED ? cue_ending(moment, &cue->rule) : what == GWI_SENT || what == GWI_BLANKED;
}

static bool next_cue(void *user, gwi_cue *cue)
{
    part *self = user;
    *cue = (gwi_cue){.rule.has_argument = true};
    for (bool has_packets; (has_packets = self->rest.left && !self->rest.status) || self->next != self->end;)
        if (has_packets ? cue_packet(self, cue) : cue_moment(self, cue))
            return true;
    return false;
}

// The first moment of this connection or of a later one.
static const gwi_moment *find_connection(const gwi_capture *capture, uint64_t connection)
{
    const gwi_moment *first = capture->moments;
    for (const gwi_moment *end = capture->end; first != end;) {
        const gwi_moment *middle = first + (end - first) / 2;
        if (middle->connection < connection)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void *begin_part(const gwi_playback *calls, uint64_t client)
{
    const playback *whole = (const playback *)calls;
    part *self = malloc(sizeof *self);
    if (self)
        *self = (part){whole, find_connection(&whole->capture, client - 1), find_connection(&whole->capture, client)};
    return self;
}

static void end_part(void *user)
{
    part *self = user;
    gw_layout_release(self->recorded);
    gw_layout_release(self->sending);
    gw_layout_release(self->receiving);
    free(self);
}

static void pass_over(const gwi_moment *moment, const gw_packet *packet, void *user)
{
    (void)moment, (void)packet, (void)user;
}

// What cannot be played is found now, and not when a client waits for it.
static void check_capture(const playback *whole)
{
    gw_error error;
    const gwi_capture *capture = &whole->capture;
    if (capture->version > 1 && recording_walk(capture, pass_over, NULL, &error))
        exit(cli_fail(CLI_FAILURE, "%s", error.message));
    for (const gwi_moment *moment = capture->moments; moment != capture->end; moment++) {
        bool changes = moment->what == GWI_SEND_LAYOUT || moment->what == GWI_RECEIVE_LAYOUT;
        bool has_hooks = moment->what == GWI_DIALED && moment->detail & (GWI_HAS_SPLITTER | GWI_HAS_TRANSFORM);
        if (capture->version == 1 && (changes || has_hooks))
            exit(cli_fail(
                CLI_FAILURE,
                "the capture's layout changes or has hooks, which only the game has; connect it to replay://FILE"));
        if (changes && !whole->given.text)
            gw_layout_release(make_layout(
                whole, moment, moment->what == GWI_SEND_LAYOUT || moment->connection != capture->moments->connection));
    }
}

gwi_playback *playback_from_capture(const char *path, layout_options *layout)
{
    gw_error error;
    playback *whole = malloc(sizeof *whole);
    gw_buffer_pool *pool = gw_buffer_pool_create(NULL, NULL);
    if (!whole || !pool)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    *whole = (playback){{begin_part, next_cue, end_part}, .given = *layout};
    if (recording_open(&whole->capture, path, layout, 0, pool, &error))
        exit(cli_fail(CLI_FAILURE, "%s", error.message));
    check_capture(whole);
    if (!layout->text && whole->capture.moments)
        *layout = recording_playable_layout(whole->capture.moments, *layout, whole->text, false);
    whole->layout = layout_from_options(layout);
    return &whole->calls;
}

void playback_destroy(gwi_playback *calls)
{
    playback *whole = (playback *)calls;
    if (!whole)
        return;
    gw_buffer_pool *pool = whole->capture.file.pool;
    gw_layout_release(whole->layout);
    gwi_capture_release(&whole->capture);
    gw_buffer_pool_destroy(pool);
    free(whole);
}
