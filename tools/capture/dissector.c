// Writes dissector.lua with a table in place of its last word, LAYOUT.
#include "base/files.h"
#include "base/name_map.h"
#include "base/system.h"
#include "net/frame/layout.h"
#include "net/frame/text.h"
#include "tools/commands.h"
#include "tools/layout_options.h"
#include "tools/writer.h"
#include <inttypes.h>
#include <stdlib.h>

static const unsigned char runtime[] = {
#include "dissector_runtime.inc"
};

// All but letters and digits are escaped, so no text can end the string.
static void print_string(gw_text text, bool lower)
{
    putchar('"');
    for (size_t i = 0; i < text.size; i++) {
        char letter = gwi_lower(text.data[i]);
        bool is_plain =
            (letter >= 'a' && letter <= 'z') || gwi_digit(text.data[i]) < 10 || letter == '_' || letter == ' ';
        printf(is_plain ? "%c" : "\\%03d", (uint8_t)(lower ? letter : text.data[i]));
    }
    putchar('"');
}

// `implied` is from --envelope. Words that were typed win over it.
static void print_envelope(const gwi_envelope *typed, const gwi_envelope *implied)
{
    const gwi_envelope *pairs = typed->id ? typed : implied, *routes = typed->oneof_count ? typed : implied;
    if (pairs->id)
        printf("        id = %" PRIu32 ", id_is_string = %s,\n", pairs->id, pairs->id_is_string ? "true" : "false");
    printf("        oneof = {");
    for (size_t i = 0; i < routes->oneof_count; i++)
        printf(" { %" PRIu32 ", %" PRIu32 " },", routes->oneof[i].first, routes->oneof[i].last);
    puts(" },");
}

static void print_commands(const catalog *all, unsigned direction)
{
    puts("        commands = {");
    for (size_t i = 0; all && i < all->count; i++) {
        const catalog_command *command = &all->commands[i];
        if (command != catalog_find_number(all, command->number, direction))
            continue;
        printf("            [%" PRIu32 "] = { name = ", command->number);
        print_string(gwi_text(command->name), false);
        if (command->message) {
            printf(", message = ");
            print_string(gwi_text(command->message->full_name), false);
        }
        puts(" },");
    }
    puts("        },");
}

static void print_format(const gwi_format *format, const gwi_envelope *implied, const catalog *all, unsigned direction)
{
    static const char *const kinds[] = {"integer", "varint", "bytes"};
    const gwi_field *length = format->length;
    int trailer = 0; // at its shortest
    for (size_t i = format->body + 1U; i < format->count; i++)
        trailer += format->fields[i].type == GWI_VARINT ? 1 : format->fields[i].step;
    printf("    %s = {\n        ", direction == CATALOG_SENT ? "send" : "receive");
    if (length)
        printf("length = %td, counts_from = %d, overhead = %" PRId64 ", ", length - format->fields + 1,
               length->first + 1,
               format->offsets.of[length->last + 1] - format->offsets.of[format->body] + (int64_t)length->number);
    printf("trailer = %d, prefix = %d,\n        mark = ", trailer, format->prefix_size);
    print_string((gw_text){(const char *)format->until, format->until_size}, false);
    printf(", compresses_all = %s, cipher = %s, xor = {", format->compresses_all ? "true" : "false",
           format->body_cipher     ? "\"body\""
           : format->stream_cipher ? "\"stream\""
                                   : "false");
    for (size_t i = 0; i < format->xor_size; i++)
        printf(" %d,", format->xor_key[i]);
    puts(" },");
    print_envelope(&format->envelope, implied);
    print_commands(all, direction);
    for (const gwi_field *field = format->fields; field < format->fields + format->count; field++) {
        printf("        { name = ");
        print_string(gwi_text(format->prefix_size && field == length ? "message_size" : field->name), true);
        int bits = format->prefix_size && field == length ? 31 : field->bits ? field->bits : field->width * 8;
        printf(", kind = \"%s\", width = %d, step = %d, bits = %d, shift = %d, big = %s, signed = %s },\n",
               kinds[field->type], field->width, field->step, bits, field->shift, field->big_endian ? "true" : "false",
               field->is_signed ? "true" : "false");
    }
    puts("    },");
}

// In place. A Windows path has none by now.
static void remove_dot_folders(char *path)
{
    for (char *at = path; (at = strstr(at, "/."));) {
        size_t dots = strspn(at + 1, ".");
        char *rest = at + 1 + dots;
        if (dots > 2 || (*rest && *rest != '/')) {
            at = rest;
            continue;
        }
        while (dots == 2 && at > path && *--at != '/')
            ;
        memmove(at, rest, strlen(rest) + 1);
    }
}

// Wireshark takes only an absolute folder with no ".." in it. It is to load everything beside a file, and from a folder
// only what is imported.
static void print_search_path(const char *given, bool is_file)
{
    static const gw_allocator heap;
    char *path = gwi_disk_absolute(&heap, given);
    if (!path)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    remove_dot_folders(path);
    fputs("  -o 'uat:protobuf_search_paths:\"", stderr);
    for (const char *at = path, *end = is_file ? gwi_file_name(path) : path + strlen(path); at < end; at++)
        fprintf(stderr, strchr("\\\"'", *at) ? "\\x%02x" : "%c", *at);
    fprintf(stderr, "\",\"%s\"'\n", is_file ? "TRUE" : "FALSE");
    gwi_name_free(&heap, path);
}

// Wireshark reads the .proto files itself, and a script cannot tell it where they are.
static void print_search_paths(const catalog_options *options)
{
    cli_fail(0,
             "for the messages' fields, add these folders under Preferences, Protocols, ProtoBuf, or give Wireshark:");
    for (size_t i = 0; i < options->protos.count; i++)
        print_search_path(options->protos.items[i], true);
    for (size_t i = 0; i < options->proto_paths.count; i++)
        print_search_path(options->proto_paths.items[i], false);
}

static gw_layout *parse_layout(const char *text)
{
    gw_error error;
    gw_layout *layout = gwi_layout_create_bare(text, NULL, &error); // checksums are only shown
    if (!layout)
        exit(cli_fail(CLI_USAGE, "%s", error.message));
    return layout;
}

static const char notes[] =
    "The dissector finds gamewire's captures by itself. For others, give --port or use \"Decode As\". In\n"
    "those it unmasks xor and inflates bodies, but cannot read under a cipher. It shows checksums without\n"
    "checking them, and keeps to its one layout. With oneof= and id= in the layout, or with --envelope,\n"
    "the command and the request come from the envelope.\n\n"
    "--names takes lines such as \"7 Chat\", \"7,Chat\", \"Chat = 7,\" and \"#define CHAT 0x07\", or a .proto\n"
    "file with one enum of commands.\n\n"
    "To set Wireshark up once, put the script in its personal Lua plugins folder. Add the absolute path\n"
    "of your .proto files under Preferences, Protocols, ProtoBuf, and tick \"Load all files\", which loads\n"
    "every one under it. If they import google/protobuf/..., also add the folder that holds those, such\n"
    "as /usr/include, without the tick. With -o protobuf.preload_protos:TRUE -o protobuf.pbf_as_hf:TRUE,\n"
    "each message's fields become filters, as in pbf.game.WalkReq.who == \"a\".\n";

int command_dissector(int argc, char **argv)
{
    layout_options chosen = {0};
    const char *name = "gamewire";
    uint64_t port = 0;
    const cli_option options[] = {
        {"--layout", "L", "a preset or a list of fields", .text = &chosen.text},
        CATALOG_OPTIONS(chosen.messages),
        {"--port", "N", "the server's, for captures that gamewire did not write", .number = &port},
        {"--name", "WORD", "the protocol's name in filters (gamewire)", .text = &name},
        {0},
    };
    const cli_syntax syntax = {"gamewire dissector", "", "Prints a Lua dissector for Wireshark.", 0, 0, options, notes};
    cli_parse(&syntax, argc, argv);
    if (port > UINT16_MAX || *name < 'a' || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return cli_fail(CLI_USAGE, "--port goes up to 65535, and --name is a word of lower-case letters, digits and _");
    const catalog *all = open_catalog(&chosen);
    gw_layout *layout = parse_layout(chosen.text);
    gw_writer words = cli_writer();
    gwi_write_format(&words, "body %s", all ? all->layout_words : "");
    gw_layout *implied = parse_layout(cli_string(&words));
    gw_writer_release(&words);
    fwrite(runtime, 1, sizeof runtime - strlen("LAYOUT)\n"), stdout);
    printf("{\n    name = \"%s\",\n", name);
    if (port)
        printf("    port = %" PRIu64 ",\n", port);
    if (all && all->envelope) {
        printf("    envelope = ");
        print_string(gwi_text(all->envelope->full_name), false);
        puts(",");
    }
    print_format(layout->send_messages ? layout->send_messages : layout->send, &implied->send->envelope, all,
                 CATALOG_SENT);
    print_format(layout->receive_messages ? layout->receive_messages : layout->receive, &implied->send->envelope, all,
                 CATALOG_RECEIVED);
    puts("})");
    if (chosen.messages.protos.count)
        print_search_paths(&chosen.messages);
    gw_layout_release(implied);
    gw_layout_release(layout);
    return CLI_SUCCESS;
}
