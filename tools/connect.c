#include "base/error.h"
#include "base/system.h"
#include "base/thread.h"
#include "net/client/client.h"
#include "tools/client_options.h"
#include "tools/commands.h"
#include "tools/console.h"
#include "tools/lines.h"
#include "tools/network_options.h"
#include "tools/packet_lines.h"
#include "tools/recording.h"
#include "tools/words.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RUNNING = -1,
    LOOK_AROUND_MS = 20,
    GRACE_MS = 1000,
    QUIET_MS = 1000,
};

#define UNCOUNTED UINT64_MAX

typedef struct session {
    bool hex, reconnects, timed_out, capture_failed, has_faults, has_proxy;
    const catalog *catalog;
    uint64_t count, received, deadline;
    uint64_t activity, quiet_since; // a sum that grows with any traffic, and when it last did
    double request_timeout;         // above 0 if lines are requests
    int code;
    gw_writer line;

    // Standard input blocks, so a thread reads it. That thread may outlive the client.
    gwi_mutex mutex;
    gwi_condition changed;
    gw_client *client;
    bool connected, input_ended, input_refused;
    gw_error input_error;

    // A mutex of their own, since the other can be held while output is stuck.
    gwi_mutex watch_mutex;
    gwi_condition watch_changed;
    bool run_ended;
} session;

static void print_packet(gw_client *client, const gw_packet *packet, void *user)
{
    session *s = user;
    if (s->received == s->count || s->code != RUNNING)
        return;
    s->line.size = 0;
    gw_error remark;
    if (packet_line_format(s->catalog, CATALOG_RECEIVED, packet, s->hex, &s->line, &remark))
        cli_fail(0, "note: %s", remark.message);
    if (s->line.status || fwrite(s->line.data, 1, s->line.size, stdout) != s->line.size)
        s->code = cli_fail(CLI_FAILURE, "cannot write to standard output");
    else if (++s->received == s->count)
        s->code = s->has_faults ? CLI_FAILURE : CLI_SUCCESS;
    if (s->code != RUNNING)
        gw_client_close(client);
}

// A request's number also pairs it with another message than its reply, such as the server's refusal.
static void judge_reply(session *s, const catalog_command *asked, uint32_t command)
{
    if (!asked || !asked->reply || asked->reply->number == command || !s->client->desc.custom_layout->receive->command)
        return;
    const catalog_command *answer = catalog_find_number(s->catalog, command, CATALOG_RECEIVED);
    char number[24];
    snprintf(number, sizeof number, "command %" PRIu32, command);
    s->has_faults = cli_fail(true, "%s was answered with %s, and not with %s", asked->name,
                             answer ? answer->name : number, asked->reply->name);
}

// `asked` is the request's command in the catalog, or NULL.
static void print_reply(gw_client *client, const gw_reply *reply, void *asked)
{
    session *s = client->desc.user;
    if (reply->packet && s->code == RUNNING)
        judge_reply(s, asked, reply->packet->command);
    if (reply->packet)
        print_packet(client, reply->packet, s);
    else if (s->code == RUNNING)
        s->has_faults = cli_fail(true, "request %" PRIu64 " got no reply: %s", reply->handle, reply->message);
}

// As gw_request_desc takes it. A request's number is the surer way to its reply, so this is 0 if the layout has one.
static uint64_t reply_command(const session *s, const catalog_command *asked)
{
    const gw_layout *layout = s->client->desc.custom_layout;
    if (!asked || !asked->reply || (layout->send->request && layout->receive->request))
        return 0;
    return asked->reply->number ? asked->reply->number : GW_COMMAND_ZERO;
}

static gw_status send_packet(session *s, const gw_outgoing *packet, gw_error *error)
{
    const catalog_command *asked = catalog_find_number(s->catalog, packet->command, CATALOG_SENT);
    gw_request_desc request = {packet->command,
                               packet->body,
                               packet->size,
                               print_reply,
                               (void *)asked,
                               (uint32_t)GWI_MIN(s->request_timeout * 1000 + 1, INT32_MAX),
                               reply_command(s, asked),
                               .pipelined = true};
    return s->request_timeout > 0 ? gw_client_request(s->client, &request, NULL, error)
                                  : gw_client_send_packet(s->client, packet, error);
}

// With the mutex held.
static gw_status send_line(session *s, gw_text line, gw_error *error)
{
    if (memchr(line.data, '\r', line.size) || memchr(line.data, 0, line.size))
        return GWI_FAIL(
            error, GW_ERROR_SYNTAX,
            "it holds a raw CR or NUL; save the input as UTF-8 with LF or CRLF line ends, and write \\r or \\0");
    gw_outgoing packet = {0};
    gw_writer body = gw_client_writer(s->client);
    gw_status status = packet_line_parse(s->catalog, CATALOG_SENT, line, s->hex, &packet.command, &body, error);
    if (status)
        gwi_text_explain(line, error);
    if (!status && body.status)
        status = GWI_FAIL_MEMORY(error);
    packet.body = body.data;
    packet.size = body.size;
    while (!status && s->client) {
        // What is queued on an attempt that fails is lost, so with more to come a line waits for one that works.
        status = s->reconnects && !s->connected ? GW_ERROR_NOT_CONNECTED : send_packet(s, &packet, error);
        if (status != GW_ERROR_FULL && !(status == GW_ERROR_NOT_CONNECTED && s->reconnects))
            break;
        gwi_condition_wait(&s->changed, &s->mutex, GWI_NEVER);
        status = GW_OK;
    }
    gw_writer_release(&body);
    return status;
}

static void send_input(void *argument)
{
    session *s = argument;
    char *text = NULL;
    size_t capacity = 0, number = 0;
    for (bool going = true; going;) {
        ptrdiff_t size = console_read_line(&text, &capacity);
        gw_text line = gwi_line_trim((gw_text){text, size < 0 ? 0 : (size_t)size});
        gw_error error = {0};
        if (size < 0)
            gw_error_set(&error, GW_ERROR_SYSTEM, "cannot read standard input: %s", gwi_os_error(errno).text);
        number++;
        gwi_lock(&s->mutex);
        bool blank = !line.size || strspn(line.data, " \t") >= line.size;
        gw_status status = s->client && !blank ? send_line(s, line, &error) : error.status;
        s->input_refused = status == GW_ERROR_NOT_CONNECTED;
        if (status && !s->input_refused)
            gw_error_set(&s->input_error, status, "line %zu: %s", number, error.message);
        going = size > 0 && s->client && !status;
        s->input_ended = !going;
        if (size <= 0 && s->client && s->count == UNCOUNTED && !s->reconnects && !s->has_proxy &&
            s->request_timeout <= 0) // at once, and not at the next look around
            gw_client_half_close(s->client);
        gwi_unlock(&s->mutex);
    }
    free(text);
}

static int judge_close(const session *s, const gw_client_event *event)
{
    const char *message = event->error.message, *detail = strstr(message, ", while");
    if (s->timed_out && !s->connected)
        return cli_fail(CLI_FAILURE, "timed out while connecting");
    if (s->timed_out)
        return cli_fail(CLI_FAILURE, "timed out; packets received: %" PRIu64 "%s", s->received, detail ? detail : "");
    if (s->input_error.status)
        return cli_fail(CLI_FAILURE, "%s", s->input_error.message);
    if (event->error.status)
        return cli_fail(CLI_FAILURE, "%s", message);
    if (s->count != UNCOUNTED && s->received < s->count)
        return cli_fail(CLI_FAILURE, "%s after %" PRIu64 " of %" PRIu64 " packets", message, s->received, s->count);
    if (event->unsent || s->input_refused)
        return cli_fail(CLI_FAILURE, "%s before all input was sent", message);
    if (!s->received && s->count && gw_client_get_stats(s->client).packets_sent)
        cli_fail(
            0, "note: the server closed without sending a packet; if that is odd, check the URL's scheme and --layout");
    return s->has_faults ? CLI_FAILURE : CLI_SUCCESS;
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    session *s = user;
    gwi_lock(&s->mutex);
    if (event->will_reconnect || event->type == GW_CLIENT_RECONNECTING)
        cli_fail(0, "%s", event->error.message);
    s->capture_failed |= event->type == GW_CLIENT_CAPTURE_FAILED;
    if (event->type == GW_CLIENT_CAPTURE_FAILED || event->type == GW_CLIENT_REPLAY_DIFFERS ||
        event->type == GW_CLIENT_SEND_FAILED)
        s->has_faults = cli_fail(true, "%s", event->error.message);
    if (event->will_reconnect && event->unsent)
        s->has_faults = cli_fail(true, "lines that were lost unsent: %zu", event->unsent);
    if (event->type == GW_CLIENT_CLOSED && !event->will_reconnect && s->code == RUNNING)
        s->code = judge_close(s, event);
    s->connected = gw_client_is_connected(client);
    gwi_condition_wake_all(&s->changed);
    gwi_unlock(&s->mutex);
}

// Many proxies end the whole tunnel at a half-close, and would lose the replies that are still to come.
static bool may_half_close(session *s)
{
    gw_client_stats stats = gw_client_get_stats(s->client);
    uint64_t now = gw_clock_ns(), activity = stats.bytes_sent + stats.bytes_received + s->received;
    bool is_ready = s->input_ended && s->count == UNCOUNTED && gw_client_is_connected(s->client) &&
                    !gw_client_is_waiting(s->client, GW_ANY_KIND);
    if (!is_ready || activity != s->activity || !s->quiet_since)
        s->quiet_since = now;
    s->activity = activity;
    return is_ready && (!s->has_proxy || now - s->quiet_since >= QUIET_MS * GWI_MS);
}

static void run(session *s)
{
    while (s->code == RUNNING) {
        s->timed_out |= gw_clock_ns() >= s->deadline;
        if (s->timed_out)
            gw_client_abort(s->client);
        gwi_lock(&s->mutex);
        if (s->input_error.status || (s->input_ended && s->count == 0)) // the lines before still go out
            gw_client_close(s->client);
        else if (may_half_close(s))
            gw_client_half_close(s->client);
        gwi_unlock(&s->mutex);
        gw_client_wait(s->client, LOOK_AROUND_MS);
        gw_client_poll(s->client, GW_POLL_ALL);
        fflush(stdout);
    }
}

// A game does not wait for its disk, but the exit code must cover the last write too.
static void finish_capture(session *s)
{
    gw_error error;
    if (recording_finish(s->client, &error))
        s->code = s->capture_failed ? CLI_FAILURE : cli_fail(CLI_FAILURE, "%s", error.message);
}

// For when the run cannot end itself, because nobody reads its output.
static void watch_over(void *argument)
{
    session *s = argument;
    gwi_lock(&s->watch_mutex);
    while (!s->run_ended)
        if (!gwi_condition_wait(&s->watch_changed, &s->watch_mutex, s->deadline + GRACE_MS * GWI_MS) && !s->run_ended) {
            fputs("gamewire: timed out while writing to standard output or the capture\n", stderr);
            fflush(stderr);
            _Exit(CLI_FAILURE);
        }
    gwi_unlock(&s->watch_mutex);
}

static void run_watched(session *s)
{
    gwi_thread watcher;
    gwi_mutex_init(&s->watch_mutex);
    gwi_condition_init(&s->watch_changed);
    bool is_watched = s->deadline != GWI_NEVER && gwi_thread_start(&watcher, watch_over, s, NULL) == GW_OK;
    run(s);
    finish_capture(s);
    gwi_lock(&s->watch_mutex);
    s->run_ended = true;
    gwi_condition_wake_all(&s->watch_changed);
    gwi_unlock(&s->watch_mutex);
    if (is_watched)
        gwi_thread_join(&watcher);
}

static int converse(session *s, const char *url, double timeout)
{
    gw_error error;
    static gwi_thread reader;
    s->deadline = timeout > 0 ? gw_clock_ns() + (uint64_t)(timeout * 1e9) : GWI_NEVER;
    gw_client_on_fallback(s->client, print_packet, s);
    if (gw_client_connect(s->client, url, &error))
        return cli_fail(error.status == GW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    if (gwi_thread_start(&reader, send_input, s, &error))
        return cli_fail(CLI_FAILURE, "%s", error.message);
    run_watched(s);
    gwi_lock(&s->mutex);
    s->client = NULL;
    bool reader_ended = s->input_ended;
    gwi_unlock(&s->mutex);
    (reader_ended ? gwi_thread_join : gwi_thread_detach)(&reader);
    return s->code;
}

static const char notes[] =
    "Only spaces and tabs separate words, and blank lines are\n"
    "skipped. A bare command has an empty body, and a bare name is an empty message. A number is always\n"
    "followed by a raw body, as is a name without --proto. Other options that take a command take its\n"
    "name too.\n\n"
    "--count succeeds even if input is left, and --count 0 once the input is sent. With --reconnect,\n"
    "lines wait for a connection. Many proxies end the whole tunnel at a half-close, so with --proxy it\n"
    "half-closes only once the server has been quiet for a second; for a slower server, use --count or\n"
    "--requests.\n\n"
    "--requests waits for the reply that the list of names gives. If another message answers, it prints\n"
    "that and fails. A received body that does not parse is printed raw after its number. With --proto,\n"
    "each name in the list must match a message or be marked (no body).\n\n"
    "With --envelope the JSON is the inner message's, and --layout gives only the framing, such as\n"
    "protobuf; oneof= and id= are added to it. --blank NAME hides that name's number in both directions.\n";

int command_connect(int argc, char **argv)
{
    static session s = {.count = UNCOUNTED, .code = RUNNING, .mutex = GWI_MUTEX_INITIALIZER};
    static client_options chosen = {.desc = {.on_event = on_event, .user = &s}};
    double timeout = 0;
    cli_list blanked = {0}, blanked_fields = {0}, varying = {0};
    uint32_t blanked_commands[GWI_COUNT(blanked.items)], varying_commands[GWI_COUNT(varying.items)];
    network_options network = {0};
    const cli_option options[] = {
        {"--hex", NULL, "bodies are in hex", .flag = &s.hex},
        {"--count", "N", "succeed after N packets", .number = &s.count},
        {"--timeout", "SECONDS", "fail if the whole run takes longer", .seconds = &timeout},
        {"--requests", "SECONDS", "lines are requests, and one with no reply in this time fails",
         .seconds = &s.request_timeout},
        {"--record", "FILE", "write a capture", .text = &chosen.desc.capture_file},
        {"--blank", "COMMAND", "leave its bodies out of the capture; may be repeated", .list = &blanked},
        {"--blank-field", "NAME", "leave this header field out of it; may be repeated", .list = &blanked_fields},
        {"--varying", "COMMAND", "in a replay, its bodies may differ; may be repeated", .list = &varying},
        NETWORK_OPTIONS(network),
        CLIENT_OPTIONS(chosen),
        {0},
    };
    const cli_syntax syntax = {
        "gamewire connect",
        "URL",
        "Sends each input line, COMMAND BODY, and prints each packet in the same form.\n"
        "Commands are decimal, or hex after 0x. Bodies are text with the escapes \\\\ \\n \\r \\t \\0 and \\xNN.\n"
        "With --proto and the commands' names, a line can be WalkReq {\"who\": \"a\"}.\n"
        "Without --count it half-closes at the end of input, and succeeds when the server closes.",
        1,
        1,
        options,
        notes};
    cli_parse(&syntax, argc, argv);
    if (chosen.desc.capture_file && strncmp(argv[0], "replay://", 9) == 0)
        return cli_fail(CLI_USAGE, "a replay is not recorded again; leave out --record");
    gwi_condition_init(&s.changed);
    s.catalog = open_catalog(&chosen.layout);
    s.has_proxy = chosen.desc.proxy && *chosen.desc.proxy;
    s.reconnects = chosen.desc.reconnect;
    chosen.desc.blanked_commands = commands_from(s.catalog, &blanked, blanked_commands);
    chosen.desc.blanked_command_count = blanked.count;
    chosen.desc.blanked_fields = items_of(&blanked_fields);
    chosen.desc.varying_commands = commands_from(s.catalog, &varying, varying_commands);
    chosen.desc.varying_command_count = varying.count;
    gw_network_desc bad = network_from_options(&network);
    gw_client *client = s.client = client_from_options(&chosen, argv[0], s.hex);
    const gw_layout *layout = client->desc.custom_layout;
    for (size_t i = 0; i < blanked_fields.count; i++) // the layout never changes here, so this can only be a slip
        if (!gwi_format_find(layout->send, blanked_fields.items[i]) &&
            !gwi_format_find(layout->receive, blanked_fields.items[i]))
            exit(
                cli_fail(CLI_USAGE, "--blank-field: the layout has no field \"%s\" to blank", blanked_fields.items[i]));
    gw_client_set_network(client, &bad, NULL);
    s.line = gw_client_writer(client);
    int code = converse(&s, argv[0], timeout);
    gw_writer_release(&s.line);
    gw_client_destroy(client);
    return code;
}
