// A game's commands with their names and protobuf messages, from the options that the subcommands share.
// A catalog never changes once it is open, so any thread may use it. Running out of memory while opening ends the
// program.
#ifndef GAMEWIRE_TOOLS_MESSAGES_CATALOG_H
#define GAMEWIRE_TOOLS_MESSAGES_CATALOG_H

#include "base/map.h"
#include "tools/cli.h"
#include "tools/messages/names.h"
#include "tools/messages/schema.h"
#include <gamewire/net.h>

typedef struct catalog_options {
    cli_list protos, proto_paths;
    const char *names, *names_enum, *envelope, *id_field;
} catalog_options;

// clang-format off
#define CATALOG_OPTIONS(options)                                                                                       \
    {"--proto", "FILE", "a .proto file, with its imports beside it; may be repeated", .list = &(options).protos},      \
    {"--proto-path", "FOLDER", "another place to find imports; may be repeated", .list = &(options).proto_paths},      \
    {"--names", "FILE", "commands, in lines such as \"7 Chat\" or \"20 BuyReq -> BuyAck\"", .text = &(options).names}, \
    {"--names-enum", "ENUM", "commands from an enum whose labels match messages", .text = &(options).names_enum},      \
    {"--envelope", "MESSAGE", "every packet is this, and its oneof holds the commands", .text = &(options).envelope},  \
    {"--id-field", "NAME", "the envelope's field that pairs a reply with its request", .text = &(options).id_field}
// clang-format on

typedef struct catalog_command {
    uint32_t number;
    const char *name;  // to print: its message's, unless it has none. It may hold any text, and two may share it.
    const char *label; // as the list, the enum or the envelope spells it
    unsigned directions;
    const schema_message *message; // NULL without --proto, if bodiless, or if the name matches none
    bool is_bodiless;
    const struct catalog_command *reply; // or NULL
    const char *file;                    // where it is declared
    size_t line;
} catalog_command;

typedef struct catalog {
    catalog_command *commands; // in the order of their declarations
    size_t count;
    gw_command_name *names; // for gw_client_desc, one for each number
    size_t name_count;
    const schema_message *envelope; // or NULL. A command's number is then its field's, and a body is a whole envelope.
    const char *layout_words;       // such as "oneof=2..9,12 id=1:string", to follow a layout; "" without an envelope
    schema *schema;                 // NULL without --proto
    const char *list_path;          // the `file` of each command that the list declares, or NULL
    struct catalog_text *texts;
    gwi_map by_number, by_name, messages_by_name;
} catalog;

// NULL if no option was given. Exits if one is wrong.
catalog *catalog_from_options(const catalog_options *options);
// The same with the text of options->names, which is changed. NULL on failure.
catalog *catalog_open(const catalog_options *options, char *names, gw_error *error);
void catalog_close(catalog *all);
// For generators: fails unless each command has a message or is declared bodiless.
gw_status catalog_require_messages(const catalog *all, gw_error *error);

// These take a NULL catalog, and give NULL if there is no such command in any of the directions.
const catalog_command *catalog_find_number(const catalog *all, uint32_t number, unsigned directions);
// Takes a name, a label or a message's full name, in any case. The error offers the nearest.
const catalog_command *catalog_find_name(const catalog *all, gw_text name, unsigned directions, gw_error *error);

// These append to a writer, and need a command that has a message or is bodiless. Empty JSON stands for {}.
// With an envelope the JSON is the inner message's, and the body that is made has no id.
gw_status catalog_json_to_body(const catalog *all, const catalog_command *command, gw_text json, gw_writer *body,
                               gw_error *error);
gw_status catalog_body_to_json(const catalog *all, const catalog_command *command, const void *body, size_t size,
                               gw_writer *json, gw_error *error);
// A path such as "player.items[0].id" or "prices.gold", in the message or else in its envelope. Text comes without
// quotes, an enum as its label, bytes in base64, a message as JSON, and a field that is not set as its default.
// GW_ERROR_ARGUMENT: no such field. GW_ERROR_NOT_FOUND: this body has no such item. GW_ERROR_CORRUPT: it does not
// parse.
gw_status catalog_read_field(const catalog *all, const catalog_command *command, const void *body, size_t size,
                             const char *path, gw_writer *text, gw_error *error);
// Fails if the field at `path` is an enum that never reads as `text`. The command may be NULL.
gw_status catalog_check_label(const catalog *all, const catalog_command *command, gw_text path, gw_text text,
                              gw_error *error);

#endif
