#include "base/error.h"
#include "base/system.h"
#include "base/thread.h"
#include "tools/commands.h"
#include "tools/layout_options.h"
#include "tools/lines.h"
#include <gamewire/net.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RUNNING = -1,
    LOOK_AROUND_MS = 20
};

typedef struct session {
    bool hex;
    uint64_t count; // UINT64_MAX without --count
    uint64_t received;
    int code;
    gw_writer line;
    bool timed_out;

    // Standard input blocks, so a thread reads it. That thread may outlive the client.
    gwi_mutex mutex;
    gwi_condition writable;
    gw_client *client;
    bool input_ended;
    size_t lines_refused;
    gw_error input_error;
} session;

// With the mutex held.
static gw_status send_line(session *s, gw_text line, gw_error *error)
{
    gw_outgoing packet = {0};
    gw_writer body = gw_client_writer(s->client);
    gw_status status = gwi_line_parse(line, s->hex, &packet.command, &body, error);
    if (!status && body.status)
        status = GWI_FAIL_MEMORY(error);
    packet.body = body.data;
    packet.size = body.size;
    while (!status && s->client && (status = gw_client_send_packet(s->client, &packet, error)) == GW_ERROR_FULL) {
        gwi_condition_wait(&s->writable, &s->mutex, GWI_NEVER);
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
        ssize_t size = getline(&text, &capacity, stdin);
        gw_text line = gwi_line_trim((gw_text){text, size < 0 ? 0 : (size_t)size});
        gw_error error = {0};
        number++;
        gwi_lock(&s->mutex);
        bool blank = !line.size || strspn(line.data, " \t") >= line.size;
        gw_status status = s->client && !blank ? send_line(s, line, &error) : GW_OK;
        if (status == GW_ERROR_NOT_CONNECTED)
            s->lines_refused++;
        else if (status)
            gwi_error_set(&s->input_error, status, "line %zu: %s", number, error.message);
        going = size >= 0 && s->client && !status;
        s->input_ended = !going;
        if (size < 0 && s->client && (s->count == UINT64_MAX || s->count == 0))
            gw_client_half_close(s->client);
        gwi_unlock(&s->mutex);
    }
    free(text);
}

static void print_packet(gw_client *client, const gw_packet *packet, void *user)
{
    session *s = user;
    if (s->received == s->count)
        return;
    s->line.size = 0;
    gwi_line_format(packet, s->hex, &s->line);
    if (s->line.status || fwrite(s->line.data, 1, s->line.size, stdout) != s->line.size)
        s->code = cli_fail(CLI_FAILURE, "cannot write to standard output");
    else if (++s->received == s->count)
        s->code = CLI_SUCCESS;
    if (s->code != RUNNING)
        gw_client_close(client);
}

static int judge_close(const session *s, const gw_client_event *event)
{
    const char *message = event->error.message;
    if (s->timed_out) {
        const char *detail = strstr(message, ", while");
        return cli_fail(CLI_FAILURE, "timed out after %" PRIu64 " packets%s", s->received, detail ? detail : "");
    }
    if (s->input_error.status)
        return cli_fail(CLI_FAILURE, "%s", s->input_error.message);
    if (event->error.status)
        return cli_fail(CLI_FAILURE, "%s", message);
    if (s->count != UINT64_MAX && s->received < s->count)
        return cli_fail(CLI_FAILURE, "%s after %" PRIu64 " of %" PRIu64 " packets", message, s->received, s->count);
    if (event->unsent || s->lines_refused)
        return cli_fail(CLI_FAILURE, "%s before all input was sent", message);
    return CLI_SUCCESS;
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)client;
    session *s = user;
    gwi_lock(&s->mutex);
    if (event->type == GW_CLIENT_CLOSED && s->code == RUNNING)
        s->code = judge_close(s, event);
    gwi_condition_wake_all(&s->writable);
    gwi_unlock(&s->mutex);
}

static void run(session *s, uint64_t deadline)
{
    while (s->code == RUNNING) {
        uint64_t now = gw_clock_ns();
        s->timed_out |= now >= deadline;
        if (s->timed_out)
            gw_client_abort(s->client);
        gwi_lock(&s->mutex);
        if (s->input_error.status) // the lines before it still go out
            gw_client_close(s->client);
        gwi_unlock(&s->mutex);
        gw_client_wait(s->client, LOOK_AROUND_MS);
        gw_client_poll(s->client, GW_POLL_ALL);
        fflush(stdout);
    }
}

static int converse(session *s, const char *url, double timeout)
{
    gw_error error;
    static gwi_thread reader;
    uint64_t deadline = timeout > 0 ? gw_clock_ns() + (uint64_t)(timeout * 1e9) : GWI_NEVER;
    gw_client_on_fallback(s->client, print_packet, s);
    if (gw_client_connect(s->client, url, &error))
        return cli_fail(error.status == GW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    if (gwi_thread_start(&reader, send_input, s, &error))
        return cli_fail(CLI_FAILURE, "%s", error.message);
    run(s, deadline);
    gwi_lock(&s->mutex);
    s->client = NULL;
    bool reader_ended = s->input_ended;
    gwi_unlock(&s->mutex);
    if (reader_ended)
        gwi_thread_join(&reader);
    return s->code;
}

int command_connect(int argc, char **argv)
{
    static session s = {.count = UINT64_MAX, .code = RUNNING, .mutex = GWI_MUTEX_INITIALIZER};
    layout_options layout = {0};
    double timeout = 0;
    const cli_option options[] = {
        LAYOUT_OPTIONS(layout),
        {"--hex", NULL, "bodies are in hex", .flag = &s.hex},
        {"--count", "N", "succeed after N packets", .number = &s.count},
        {"--timeout", "SECONDS", "fail if the whole run takes longer", .seconds = &timeout},
        {0},
    };
    const cli_syntax syntax = {
        "gamewire connect",
        "URL",
        "Sends each input line, COMMAND BODY, and prints each packet in the same form.\n"
        "Commands are decimal. Bodies are text with the escapes \\\\ \\n \\r \\t \\0 and \\xNN.\n"
        "Without --count it half-closes at the end of input, and succeeds when the server closes.",
        1,
        1,
        options};
    cli_parse(&syntax, argc, argv);
    gwi_condition_init(&s.writable);
    gw_error error;
    gw_client_desc desc = {.custom_layout = layout_from_options(&layout),
                           .max_body_bytes = (size_t)layout.max_body_bytes,
                           .on_event = on_event,
                           .user = &s};
    gw_client *client = s.client = gw_client_create(&desc, &error);
    gw_layout_release(desc.custom_layout);
    if (!client)
        return cli_fail(error.status == GW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    s.line = gw_client_writer(client);
    int code = converse(&s, argv[0], timeout);
    gw_writer_release(&s.line);
    gw_client_destroy(client);
    return code;
}
