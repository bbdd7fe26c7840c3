#include "net/frame/layout.h"
#include "pool/print.h"
#include "tools/bots/capture.h"
#include "tools/bots/files.h"
#include "tools/bots/process.h"
#include "tools/bots/report.h"
#include "tools/bots/swarm.h"
#include "tools/commands.h"
#include "tools/network_options.h"
#include <errno.h>
#include <stdlib.h>

enum {
    CLIENT_LIMIT = 1000000,
    DEFAULT_CONNECTS_A_SECOND = 5000, // about what a server's accept queue holds
    DEFAULT_SECONDS = 10,
    LIST_LIMIT = 256,
};

typedef struct job {
    swarm_desc run;
    client_options client;
    const char *scenario_path, *capture_path, *html_path;
    network_options network;
    cli_list values;
    double max_p99;
    bool json, print_scenario;

    scenario plan;
    gw_writer text, layout_text;
    value_list lists[LIST_LIMIT];
    gw_writer list_texts[LIST_LIMIT], list_items[LIST_LIMIT];
} job;

static const char notes[] =
    "The run: up to 1,000,000 bots start within half of it by default. At its end, \"every\" lines stop,\n"
    "and so does a loop that only awaits beside them. Replies then get until their timeout, unless a\n"
    "second Ctrl-C gives them up, and the server gets 3 s to close. A bot that is still behind a second\n"
    "after the end is an error, as is a connection that the server closes, and a send beyond the 4 MiB\n"
    "that each bot may queue. --seed also fixes random values and waits. Bots send a layout's own fields\n"
    "as 0, run no hooks, and keep to one layout.\n\n"
    "With no scenario, bots send command 1, or 0 if the layout has none. With oneof= or id= the body is\n"
    "an envelope around an empty message, and with --proto it is the list's first request, left empty.\n\n"
    "A scenario is a UTF-8 file of up to 256 MiB, with up to 256 \"every\" lines, over whose periods the\n"
    "bots are spread. Commands can be hex, after 0x. Times take us, ms, s or min. A # starts a comment,\n"
    "except within a body; a check's text needs quotes if it holds a space and a #. A packet that came\n"
    "during the call or wait before an await will do for it, untimed. A --values file's empty lines, and\n"
    "the blanks around each line, are skipped.\n\n"
    "In a body, write a space at either end as \\x20, and a plain ${ as \\x24{, or in JSON as \\u0024{. A\n"
    "type is u8, varint, or u16, u24, u32 or u64 with le or be. After a text, as in ${name:u16be}, it\n"
    "puts the text's size in front. A value that does not fit is an error, but ${count} wraps around.\n\n"
    "A field can be a path, such as reply.items[0].id, reply.wallet[gold] or reply.wallet[\"gold\"]. It\n"
    "reads as text without quotes: an enum as its label, bytes in base64, a message as JSON, and a field\n"
    "that is not set as its default. In JSON a value is escaped between quotes; elsewhere it gets quotes\n"
    "unless it is true, false, an object or an array. A field of a reply that neither the line nor the\n"
    "list names is checked only during the run.\n\n"
    "--capture takes the first connection that sent anything, and picks its layout as serve --replay\n"
    "does. If that has a request field, packets with a number in it become requests. Otherwise a packet\n"
    "does if the list names its reply, or if the server answered each of its command with the same\n"
    "command. In a printed scenario, a blanked message is {}.\n\n"
    "A reply counts as received under its own command, and is timed under the request's. One that is\n"
    "another message than the list names is an error. Only check looks at its body.\n";

static void parse_options(job *j, int argc, char **argv)
{
    swarm_desc *run = &j->run;
    const cli_option options[] = {
        {"--clients", "N", "how many bots (10)", .number = &run->clients},
        {"--duration", "SECONDS", "of the whole run, ramp included (10, or as long as a capture)",
         .seconds = &run->duration},
        {"--ramp", "SECONDS", "over which the bots connect (5,000 a second)", .seconds = &run->ramp},
        {"--scenario", "FILE", "what each bot does (ten requests a second)", .text = &j->scenario_path},
        {"--capture", "FILE", "or do what this recorded client did", .text = &j->capture_path},
        {"--print-scenario", NULL, "print the scenario, to edit it, and do not connect", .flag = &j->print_scenario},
        {"--values", "NAME=FILE", "line N is ${NAME} for bot N; may be repeated", .list = &j->values},
        {"--hex", NULL, "bodies in the scenario and the heartbeat are in hex", .flag = &run->hex},
        {"--timeout", "SECONDS", "for each connect, reply and await (10)", .seconds = &run->timeout},
        {"--max-p99", "SECONDS", "fail if a command's p99 latency is higher", .seconds = &j->max_p99},
        {"--json", NULL, "print the report as JSON", .flag = &j->json},
        {"--html", "FILE", "also write it as a page with charts", .text = &j->html_path},
        {"--quiet", NULL, "show no progress", .flag = &run->quiet},
        CLIENT_OPTIONS(j->client),
        NETWORK_OPTIONS(j->network),
        {0},
    };
    const cli_syntax syntax = {"gamewire bots",
                               "URL",
                               "Runs many clients on one thread. They send on schedule, and latency counts from the\n"
                               "scheduled time. It fails if there was any error. A scenario has lines such as:\n\n"
                               "  call 100->101 user${bot}    a request that the bot waits for\n"
                               "  check reply == ok           an error unless the reply is so\n"
                               "  every 100ms request 7 ping  a request, repeated from here on\n"
                               "  loop                        the lines below repeat\n"
                               "  wait 1s..3s\n"
                               "  send 9 hello                a packet with no reply\n"
                               "  await 10                    a packet from the server\n\n"
                               "With --proto and names: call BuyReq {\"token\": \"${reply.token}\"}",
                               0,
                               1,
                               options,
                               notes};
    if (!cli_parse(&syntax, argc, argv) && !j->print_scenario)
        exit(cli_fail(CLI_USAGE, "missing URL; see gamewire bots --help"));
    open_catalog(&j->client.layout);
    run->url = argv[0];
    run->network = network_from_options(&j->network);
    if (j->scenario_path && j->capture_path)
        exit(cli_fail(CLI_USAGE, "give --scenario or --capture, not both"));
    if (j->max_p99 > run->timeout)
        exit(cli_fail(CLI_USAGE, "--max-p99 is in seconds, and %g is over --timeout; for 100 ms, write 0.1",
                      j->max_p99));
    if (run->clients < 1 || run->clients > CLIENT_LIMIT)
        exit(cli_fail(CLI_USAGE, "--clients takes a number from 1 to %d", CLIENT_LIMIT));
}

static void settle_times(swarm_desc *run, double capture_seconds)
{
    double usual_ramp = (double)run->clients / DEFAULT_CONNECTS_A_SECOND;
    if (run->duration <= 0 && capture_seconds >= 0) {
        run->duration = (run->ramp > 0 ? run->ramp : usual_ramp) + capture_seconds + 1; // and the server's last words
        run->overtime = run->timeout;                                                   // which a connect may take
    }
    if (run->duration <= 0)
        run->duration = DEFAULT_SECONDS;
    if (run->ramp > run->duration)
        exit(cli_fail(CLI_USAGE, "--ramp is part of --duration, so it cannot be longer"));
    if (run->ramp <= 0)
        run->ramp = GWI_MIN(usual_ramp, run->duration / 2);
}

static void check_command(const gwi_field *field, uint32_t command, const char *source, size_t line)
{
    uint64_t largest = !field ? 0 : field->is_signed ? UINT32_MAX : gwi_field_limit(field);
    if (command > largest)
        exit(cli_fail(CLI_FAILURE, "%s, line %zu: command %u %s", source, line, command,
                      field ? "does not fit the layout's command field" : "must be 0, as the layout has none"));
}

// Refuses a command that the layout cannot carry, and names the reply where no `request` field comes back to pair it.
static void fit_to_layout(const job *j, const char *source)
{
    const gw_layout *layout = j->run.client.custom_layout;
    for (size_t i = 0; i < j->plan.step_count; i++) {
        step *next = scenario_step(&j->plan, i);
        check_command((next->verb == STEP_AWAIT ? layout->receive : layout->send)->command, next->command, source,
                      next->line);
        check_command(layout->receive->command, (uint32_t)next->reply_command, source, next->line);
        uint32_t reply = next->reply ? next->reply->number : next->command;
        if (!next->reply_command && !(layout->send->request && layout->receive->request))
            next->reply_command = reply && layout->receive->command ? reply : GW_COMMAND_ZERO;
    }
}

// Whether a command is both sent and asked for a reply that only its order pairs.
static bool mixes_sends_and_requests(const scenario *plan, results *measured)
{
    bool mixes = false;
    for (size_t i = 0; i < plan->step_count; i++) {
        const step *next = scenario_step(plan, i);
        if (next->verb > STEP_CALL)
            continue;
        command_result *row = results_command(measured, next->command);
        row->is_sent |= next->verb == STEP_SEND;
        row->is_paired_by_order |= next->verb != STEP_SEND && next->reply_command;
        mixes |= row != &measured->unlisted && row->is_sent && row->is_paired_by_order;
    }
    return mixes;
}

// The first message that has a reply, or else the first that a client may send.
static const catalog_command *first_request(const catalog *all)
{
    const catalog_command *found = NULL;
    for (size_t i = 0; all && i < all->count; i++) {
        const catalog_command *next = &all->commands[i];
        if (next->message && next->directions & CATALOG_SENT && (!found || (next->reply && !found->reply)))
            found = next;
    }
    return found;
}

// An envelope must be protobuf. This one has a single field, with an empty message in it.
static void write_empty_envelope(job *j, const gwi_format *format)
{
    const gwi_envelope *envelope = &format->envelope;
    uint32_t field = envelope->oneof_count ? envelope->oneof[0].first : 1;
    field += field == envelope->id;
    uint8_t bytes[16];
    gw_writer body = gw_writer_of(bytes, sizeof bytes);
    gw_write_varint(&body, (uint64_t)field << 3 | 2);
    gw_write_u8(&body, 0);
    gwi_write_format(&j->text, "%u ", envelope->oneof_count ? field : format->command != NULL);
    for (size_t i = 0; i < body.size; i++)
        gwi_write_format(&j->text, "%s%02x", j->run.hex ? "" : "\\x", bytes[i]);
}

static void write_default_scenario(job *j)
{
    gw_layout *layout = layout_from_options(&j->client.layout);
    const catalog_command *request = first_request(j->client.layout.catalog);
    gwi_write_text(&j->text, "every 100ms request ");
    if (request)
        gwi_write_format(&j->text, "%s {}", request->name);
    else if (gwi_envelope_is_used(&layout->send->envelope))
        write_empty_envelope(j, layout->send);
    else
        gwi_write_format(&j->text, "%d 0123456789abcdef0123456789abcdef", layout->send->command != NULL);
    gw_write_u8(&j->text, '\n');
    gw_layout_release(layout);
}

// Returns what to call it.
static const char *find_scenario(job *j)
{
    double capture_seconds = -1;
    j->text = j->layout_text = gw_writer_from(j->run.buffers);
    if (j->scenario_path)
        read_text_file(j->scenario_path, &j->text);
    else if (j->capture_path)
        capture_seconds = scenario_from_capture(j->capture_path, &j->client.layout, &j->layout_text, j->run.hex,
                                                j->print_scenario, &j->text);
    else
        write_default_scenario(j);
    settle_times(&j->run, capture_seconds);
    return j->scenario_path ? j->scenario_path : j->capture_path ? j->capture_path : "the default scenario";
}

static void parse_scenario(job *j, const char *source)
{
    gw_writer empty = gw_writer_from(j->run.buffers);
    for (size_t i = 0; i < j->values.count; i++) {
        j->list_texts[i] = j->list_items[i] = empty;
        j->lists[i] = read_values(j->values.items[i], j->run.clients, &j->list_texts[i], &j->list_items[i]);
    }
    j->plan = (scenario){{empty, empty, j->lists, j->values.count, j->run.hex, j->client.layout.catalog}, empty};
    gw_error error;
    if (scenario_parse(&j->plan, (gw_text){(char *)j->text.data, j->text.size}, &error))
        exit(cli_fail(CLI_FAILURE, "%s, %s", source, error.message));
    fit_to_layout(j, source);
}

static int judge(const job *j, const results *measured)
{
    int code = CLI_SUCCESS;
    if (results_bots_lagged(measured))
        cli_fail(0, "note: " REPORT_LAG_WARNING, histogram_ms(&measured->lateness, 0.99));
    if (measured->order_in_doubt)
        cli_fail(0, "note: " REPORT_ORDER_WARNING);
    if (measured->cut_short)
        cli_fail(0, "note: " REPORT_CUT_WARNING, measured->cut_short);
    if (measured->packets.errors)
        code = cli_fail(CLI_FAILURE, "there were errors, most often: %s (%s)", measured->causes->name,
                        measured->causes->example);
    if (j->max_p99 > 0 && !measured->latency.count)
        code = cli_fail(CLI_FAILURE, "--max-p99 has nothing to judge: no latency was measured");
    if (j->max_p99 > 0 && histogram_ms(&measured->unlisted.latency, 0.99) > j->max_p99 * 1000)
        code = cli_fail(CLI_FAILURE, "the commands past the first %d have a p99 over --max-p99", COMMAND_LIMIT);
    for (size_t i = 0; i < measured->command_count && j->max_p99 > 0; i++) {
        double p99_ms = histogram_ms(&measured->commands[i]->latency, 0.99);
        if (p99_ms > j->max_p99 * 1000)
            code = cli_fail(CLI_FAILURE, "command %s has a p99 of %.2f ms, over the %g ms of --max-p99",
                            results_label(measured, measured->commands[i]->command, CATALOG_BOTH).text, p99_ms,
                            j->max_p99 * 1000);
    }
    return code;
}

static int cannot_write(const char *path)
{
    return cli_fail(CLI_FAILURE, "cannot write %s: %s", path, gwi_os_error(errno).text);
}

static bool write_page(const char *path, const results *measured)
{
    FILE *page = gwi_open_file(path, "wb");
    if (!page)
        return false;
    report_html(measured, page);
    bool written = !ferror(page);
    return fclose(page) == 0 && written;
}

// Reports get passed around, and a login or a query may hold a secret.
static void copy_public_url(char *to, size_t capacity, const char *url)
{
    const char *scheme_end = strstr(url, "://"), *start = scheme_end ? scheme_end + 3 : url, *host = start;
    for (const char *at = start; *at && !strchr("/?#", *at); at++)
        host = *at == '@' ? at + 1 : host;
    char shown[sizeof(results){0}.url];
    snprintf(shown, sizeof shown, "%.*s%.*s", (int)(start - url), url, (int)strcspn(host, "?#"), host);
    copy_printable(to, capacity, shown);
}

static int run_and_report(const job *j, results *measured)
{
    // Better to learn of a wrong path now than after the run. Appending leaves an older report as it is.
    FILE *page = j->html_path ? gwi_open_file(j->html_path, "ab") : NULL;
    if (j->html_path && (!page || fclose(page) != 0))
        return cannot_write(j->html_path);
    gw_error error;
    process_catch_interrupt();
    if (process_allow_sockets(j->run.clients, &error) || swarm_run(&j->run, measured, &error))
        return cli_fail(error.status == GW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    report_progress_end();
    int code = j->html_path && !write_page(j->html_path, measured) ? cannot_write(j->html_path) : CLI_SUCCESS;
    if (!j->json)
        report_text(measured, stdout);
    else if (!report_json(measured, stdout))
        code = cli_fail(CLI_FAILURE, "cannot write the JSON");
    return judge(j, measured) || code ? CLI_FAILURE : CLI_SUCCESS;
}

static int test_server(job *j, const char *source)
{
    j->run.client = client_desc_from_options(&j->client, j->run.url);
    parse_scenario(j, source);
    results *measured = calloc(1, sizeof *measured);
    if (!measured)
        return cli_fail(CLI_FAILURE, "out of memory");
    measured->catalog = j->client.layout.catalog;
    const char *layout = j->client.layout.text;
    copy_public_url(measured->url, sizeof measured->url, j->run.url);
    copy_printable(measured->scenario, sizeof measured->scenario, source);
    copy_printable(measured->layout, sizeof measured->layout, layout ? layout : "gamewire");
    measured->order_in_doubt = mixes_sends_and_requests(&j->plan, measured);
    int code = run_and_report(j, measured);
    results_destroy(measured);
    return code;
}

// The capture knew these, and a scenario file does not.
static void print_options(const job *j)
{
    char layout[4096];
    copy_printable(layout, sizeof layout, j->client.layout.text);
    printf("# Run this with%s the layout: %s\n", j->run.hex ? " --hex and" : "", layout);
}

static void release(job *j)
{
    for (size_t i = 0; i < j->values.count; i++) {
        gw_writer_release(&j->list_texts[i]);
        gw_writer_release(&j->list_items[i]);
    }
    gw_writer_release(&j->text);
    gw_writer_release(&j->layout_text);
    scenario_release(&j->plan);
    client_desc_release(&j->run.client);
    gw_buffer_pool_destroy(j->run.buffers);
}

int command_bots(int argc, char **argv)
{
    static job j;
    j.run = (swarm_desc){.options = &j.client, .plan = &j.plan, .clients = 10, .timeout = 10};
    parse_options(&j, argc, argv);
    if (!(j.run.buffers = gw_buffer_pool_create(NULL, NULL)))
        return cli_fail(CLI_FAILURE, "out of memory");
    const char *source = find_scenario(&j);
    if (j.print_scenario && j.capture_path)
        print_options(&j);
    if (j.print_scenario && j.text.size)
        fwrite(j.text.data, 1, j.text.size, stdout);
    int code = j.print_scenario ? CLI_SUCCESS : test_server(&j, source);
    release(&j);
    return code;
}
