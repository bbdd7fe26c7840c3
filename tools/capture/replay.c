#include "base/error.h"
#include "base/map.h"
#include "base/system.h"
#include "net/debug/pcapng.h"
#include "net/debug/recorder.h"
#include "net/debug/stored.h"
#include "net/frame/text.h"
#include "tools/commands.h"
#include "tools/packet_lines.h"
#include "tools/recording.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct tally {
    gwi_slot command;
    size_t packets[2], bytes[2], largest; // sent, and then received
} tally;

typedef struct printer {
    recording_style style;
    bool all, summary;
    cli_list wanted;
    uint32_t commands[256];
    unsigned directions[256]; // as one number may mean two messages
    uint64_t began;
    gw_writer line;
    gwi_map tallies;
} printer;

static void print_event(const gwi_moment *moment)
{
    gwi_ending_note note;
    char text[1024];
    gwi_text_printable(moment->text, text, sizeof text);
    if (moment->what == GWI_CLOSED)
        gwi_ending_note_read(&note, moment->text);
    if (moment->what == GWI_TIMED_OUT || moment->what == GWI_CANCELLED)
        snprintf(text, sizeof text, "request %" PRIu64, moment->number);
    if (moment->what == GWI_PLANNED)
        snprintf(text, sizeof text, "attempt %" PRIu32 ", in %" PRIu64 " ms", moment->detail, moment->number);
    if (moment->what == GWI_COUNTERS)
        snprintf(text, sizeof text, "the last request was number %" PRIu64, moment->number);
    if (moment->what == GWI_FORGOTTEN)
        snprintf(text, sizeof text, "the late reply to %" PRIu64, moment->number);
    if (moment->what == GWI_REFUSED)
        snprintf(text, sizeof text, moment->detail ? "for good" : "for %" PRIu64 " ms", moment->number);
    if (moment->what == GWI_ENDING || moment->what == GWI_PREPARED)
        snprintf(text, sizeof text, "by the game");
    gwi_stored rest;
    gw_reader stored = gw_reader_of(moment->bytes.data, moment->bytes.size);
    if (moment->what == GWI_UNDECODED && gwi_stored_read(&stored, &rest))
        snprintf(text, sizeof text, "%zu bytes", rest.packet.size);
    printf("* %s: %s\n", gwi_happening_word(moment->what),
           moment->what == GWI_CLOSED ? note.report.error.message : text);
}

static void count_packet(gwi_map *tallies, const gw_packet *packet, bool from_server)
{
    tally *sum = gwi_map_add(tallies, packet->command);
    if (!sum)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    sum->packets[from_server]++;
    sum->bytes[from_server] += packet->size;
    sum->largest = GWI_MAX(sum->largest, packet->size);
}

static void print_moment(const gwi_moment *moment, const gw_packet *packet, void *user)
{
    printer *p = user;
    bool is_wanted = !p->wanted.count, from_server = moment->what == GWI_RECEIVED;
    for (size_t i = 0; packet && i < p->wanted.count; i++)
        is_wanted |=
            p->commands[i] == packet->command && p->directions[i] & (from_server ? CATALOG_RECEIVED : CATALOG_SENT);
    if (is_wanted && packet && p->summary)
        count_packet(&p->tallies, packet, from_server);
    if (!is_wanted || p->summary || !(from_server || p->all))
        return;
    p->line.size = 0;
    if (packet) // first, so that no remark lands within the line
        recording_format_packet(moment, packet, p->style, &p->line);
    if (p->all)
        printf("%10.6f #%u %s", (double)(int64_t)(moment->unix_ns - p->began) / 1e9, moment->connection + 1,
               !packet       ? ""
               : from_server ? "< "
                             : "> ");
    if (packet)
        fwrite(p->line.data, 1, p->line.size, stdout);
    else
        print_event(moment);
}

static void choose_commands(printer *p)
{
    commands_from(p->style.catalog, &p->wanted, p->commands);
    for (size_t i = 0; i < p->wanted.count; i++) {
        const catalog_command *named;
        gw_text item = gwi_text(p->wanted.items[i]);
        packet_line_take_command(p->style.catalog, CATALOG_BOTH, &item, &p->commands[i], &named, NULL);
        p->directions[i] = named ? named->directions : CATALOG_BOTH;
    }
}

static int compare_tallies(const void *left, const void *right)
{
    const tally *a = left, *b = right;
    return (a->command.key > b->command.key) - (a->command.key < b->command.key);
}

// Ends a row with the names of what it counts.
static void print_names(const catalog *all, uint32_t command, const size_t packets[2])
{
    const catalog_command *sent = packets[0] ? catalog_find_number(all, command, CATALOG_SENT) : NULL,
                          *received = packets[1] ? catalog_find_number(all, command, CATALOG_RECEIVED) : NULL;
    if (sent)
        printf("  %s", sent->name);
    if (received && received != sent)
        printf(sent ? ", %s" : "  %s", received->name);
    putchar('\n');
}

static void print_summary(const catalog *all, const gwi_map *tallies)
{
    tally *sorted = calloc(tallies->count + 1, sizeof *sorted), *end = sorted;
    if (!sorted)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    const tally *sum;
    GWI_MAP_EACH (sum, tallies)
        *end++ = *sum;
    qsort(sorted, tallies->count, sizeof *sorted, compare_tallies);
    printf("%10s %10s %12s %10s %12s %10s%s\n", "command", "sent", "bytes", "received", "bytes", "largest",
           all ? "  name" : "");
    for (sum = sorted; sum < end; sum++) {
        printf("%10" PRIu64 " %10zu %12zu %10zu %12zu %10zu", sum->command.key, sum->packets[0], sum->bytes[0],
               sum->packets[1], sum->bytes[1], sum->largest);
        print_names(all, (uint32_t)sum->command.key, sum->packets);
    }
    free(sorted);
}

static gw_status save(const gwi_capture *capture, const char *path, gw_error *error)
{
    gwi_recorder *recorder =
        gwi_recorder_create(&(gwi_recorder_desc){capture->file.pool, path, .may_block = true}, error);
    if (!recorder)
        return error->status;
    gwi_recorder_start_file(recorder);
    gwi_flow flow = {UINT32_MAX};
    for (const gwi_moment *moment = capture->moments; moment != capture->end; moment++) {
        if (moment->connection != flow.connection)
            flow = (gwi_flow){moment->connection, .port = moment->port};
        gwi_recorder_add(recorder, &flow, moment);
    }
    gw_status status = gwi_recorder_finish(recorder, error);
    gwi_recorder_destroy(recorder);
    return status;
}

// Format 1 is no longer written, and reading has changed the bytes in memory.
static gw_status copy_file(const char *from, const char *to, gwi_capture *capture, gw_error *error)
{
    gw_writer *bytes = &capture->file;
    FILE *file = gwi_open_file(from, "rb");
    bool is_read = file && fread(bytes->data, 1, bytes->size, file) == bytes->size;
    if (file)
        fclose(file);
    file = is_read ? gwi_create_private_file(to) : NULL;
    bool is_written = file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    if (file && fclose(file) == 0 && is_written)
        return GW_OK;
    return GWI_FAIL(error, GW_ERROR_SYSTEM, "cannot create %s as a copy: %s", to, gwi_os_error(errno).text);
}

static gw_status print_capture(const gwi_capture *capture, printer *p, gw_error *error)
{
    static const gw_allocator standard;
    p->line = gw_writer_from(capture->file.pool);
    p->tallies = (gwi_map){&standard, sizeof(tally)};
    p->began = capture->moments ? capture->moments->unix_ns : 0;
    gw_status status = recording_walk(capture, print_moment, p, error);
    if (!status && p->line.status)
        status = GWI_FAIL_MEMORY(error);
    if (!status && p->summary)
        print_summary(p->style.catalog, &p->tallies);
    gw_writer_release(&p->line);
    gwi_map_clear(&p->tallies);
    return status;
}

static const char notes[] =
    "With --all, a tab follows each body, and then the packet's request, the game's own fields, and the\n"
    "word blanked if its body is. --names needs no .proto file, and adds a column to --summary. A body\n"
    "that does not parse is printed raw after its number. Commands are taken as they were recorded, so\n"
    "record envelopes with --envelope or a layout that has oneof=.\n\n"
    "A capture of tcpdump's or Wireshark's must be of plain TCP, and begin before the client connects. A\n"
    "connection that holds anything but frames is read up to there, and the command then fails.\n";

int command_replay(int argc, char **argv)
{
    static printer p;
    layout_options layout = {0};
    const char *copy = NULL;
    uint64_t port = 0;
    const cli_option options[] = {
        {"--hex", NULL, "bodies are in hex", .flag = &p.style.hex},
        {"--command", "COMMAND", "only this number or name; may be repeated", .list = &p.wanted},
        {"--all", NULL, "both directions and the events, with times", .flag = &p.all},
        {"--summary", NULL, "packets and body bytes for each command", .flag = &p.summary},
        {"--save", "FILE", "write it as a capture of gamewire's, for replay://, and print nothing", .text = &copy},
        {"--port", "N", "for tcpdump's: only the connections to this port", .number = &port},
        MESSAGE_OPTIONS(layout),
        {0},
    };
    const cli_syntax syntax = {"gamewire replay",
                               "FILE",
                               "Prints a capture's received packets as gamewire connect does.\nA capture of gamewire's "
                               "knows its layout; one of tcpdump's needs --layout.",
                               1,
                               1,
                               options,
                               notes};
    cli_parse(&syntax, argc, argv);
    p.style.catalog = open_catalog(&layout);
    p.style.fields = p.all;
    choose_commands(&p);
    if (port > UINT16_MAX || (copy && p.wanted.count))
        return cli_fail(CLI_USAGE, copy && p.wanted.count ? "--save keeps every command; leave out --command"
                                                          : "--port goes up to 65535");
    gw_error error;
    gwi_capture capture = {0};
    gw_buffer_pool *pool = gw_buffer_pool_create(NULL, &error);
    bool failed = !pool || recording_open(&capture, argv[0], &layout, (uint16_t)port, pool, &error) ||
                  (!copy                 ? print_capture(&capture, &p, &error)
                   : capture.version > 1 ? save(&capture, copy, &error)
                                         : copy_file(argv[0], copy, &capture, &error));
    if (capture.was_cut)
        cli_fail(0, "note: the capture is cut short, and was read up to its last whole record");
    gwi_capture_release(&capture);
    gw_buffer_pool_destroy(pool);
    return failed ? cli_fail(error.status == GW_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE, "%s", error.message)
           : capture.has_faults ? CLI_FAILURE
                                : CLI_SUCCESS;
}
