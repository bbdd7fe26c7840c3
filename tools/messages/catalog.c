#include "tools/messages/catalog.h"

#include "net/frame/text.h"
#include "tools/writer.h"
#include <stdlib.h>

#define FAIL_AT(error, command, format, ...) \
    gw_error_set(error, GW_ERROR_DATA, "%s, line %zu: " format, (command)->file, (command)->line, __VA_ARGS__)

enum {
    MOST_RANGES = 16
};

typedef struct catalog_text {
    struct catalog_text *next;
    char letters[];
} catalog_text;

typedef struct command_list {
    const char *path;
    names_line *lines;
    size_t count;
    gw_text prefix;  // which all its numbered names share
    gwi_map written; // the numbers that do not come from counting
} command_list;

static void *resize(void *memory, size_t count, size_t size)
{
    if (!(memory = realloc(memory, GWI_MAX(count, 1) * size))) // NOLINT(bugprone-suspicious-realloc-usage)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    return memory;
}

static const char *keep(catalog *all, gw_text text)
{
    catalog_text *copy = resize(NULL, 1, sizeof *copy + text.size + 1);
    copy->next = all->texts;
    gwi_text_printable(text, copy->letters, text.size + 1);
    return (all->texts = copy)->letters;
}

// ---- Indexes, since a game can have thousands of commands ----

// The places of the commands or messages that have one key, in order.
typedef struct bucket {
    gwi_slot slot;
    size_t count, *places;
} bucket;

static void index_add(gwi_map *index, uint64_t key, size_t place)
{
    bucket *found = gwi_map_add(index, key);
    if (!found)
        exit(cli_fail(CLI_FAILURE, "out of memory"));
    if (found->count && found->places[found->count - 1] == place)
        return;
    if ((found->count & (found->count - 1)) == 0)
        found->places = resize(found->places, found->count * 2, sizeof place);
    found->places[found->count++] = place;
}

static bucket index_find(const gwi_map *index, uint64_t key)
{
    const bucket *found = gwi_map_find(index, key);
    return found ? *found : (bucket){0};
}

static void index_release(gwi_map *index)
{
    const bucket *each;
    GWI_MAP_EACH (each, index)
        free(each->places);
    gwi_map_clear(index);
}

static bool open_schema(catalog *all, const catalog_options *options, gw_error *error)
{
    all->schema = schema_open(options->protos.items, options->protos.count, options->proto_paths.items,
                              options->proto_paths.count, error);
    size_t count = 0;
    const schema_message *messages = all->schema ? schema_messages(all->schema, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        index_add(&all->messages_by_name, names_hash(gwi_text(messages[i].name)), i);
    return all->schema;
}

static catalog_command *add_command(catalog *all, catalog_command command)
{
    const char *names[] = {command.name, command.label, command.message ? command.message->name : command.name};
    for (size_t i = 0; i < GWI_COUNT(names); i++)
        index_add(&all->by_name, names_hash(gwi_text(names[i])), all->count);
    index_add(&all->by_number, command.number, all->count);
    all->commands[all->count] = command;
    return &all->commands[all->count++];
}

// ---- Matching names with messages ----

static void narrow_prefix(gw_text *prefix, gw_text name)
{
    size_t size = 0;
    if (!prefix->data)
        *prefix = name;
    while (size < prefix->size && size < name.size && prefix->data[size] == name.data[size])
        size++;
    prefix->size = size;
}

static bool starts_word(const char *at)
{
    return at[-1] == '_' || at[-1] == '.' || (gwi_lower(*at) != *at && gwi_lower(at[-1]) == at[-1]);
}

// Higher is closer, and 0 is no match.
static int closeness(const schema_message *message, const char *name)
{
    if (strcmp(message->full_name, name) == 0)
        return 16;
    const char *tail = message->full_name; // "Bag.Item" also names "game.Bag.Item"
    while (!names_alike(gwi_text(tail), gwi_text(name)))
        if (!(tail = strchr(tail, '.')) || !*++tail)
            return 0;
    return 1 + 4 * !message->is_nested + 2 * (strcmp(tail, name) == 0) + !message->is_imported;
}

// Tries the whole label, and then without each word of the prefix in turn. No match is no failure.
static gw_status match(const catalog *all, catalog_command *command, gw_text prefix, gw_error *error)
{
    size_t count = 0;
    const schema_message *messages = all->schema ? schema_messages(all->schema, &count) : NULL, *tied = NULL;
    const char *label = command->label;
    narrow_prefix(&prefix, gwi_text(label));
    for (size_t skip = 0; skip <= prefix.size && label[skip] && !command->message && !command->is_bodiless; skip++) {
        int best = 0;
        bucket alike = index_find(&all->messages_by_name, names_hash(gwi_text(label + skip)));
        for (size_t i = 0; messages && i < alike.count && (!skip || starts_word(label + skip)); i++) {
            int score = closeness(&messages[alike.places[i]], label + skip);
            if (score && score >= best) {
                tied = score == best ? command->message : NULL;
                command->message = &messages[alike.places[i]];
                best = score;
            }
        }
    }
    if (tied)
        return FAIL_AT(error, command, "%s could mean %s or %s; write the full name", label, tied->full_name,
                       command->message->full_name);
    command->name = command->message ? command->message->name : label;
    return GW_OK;
}

static names_nearest nearest_message(const catalog *all, const char *name)
{
    names_nearest nearest = {gwi_text(name)};
    size_t count = 0;
    const schema_message *messages = all->schema ? schema_messages(all->schema, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        names_offer(&nearest, messages[i].name);
    return nearest;
}

static bool is_called(const catalog_command *command, gw_text name)
{
    return names_alike(gwi_text(command->name), name) || names_alike(gwi_text(command->label), name) ||
           (command->message && names_alike(gwi_text(command->message->full_name), name));
}

// Whether any command from the place `first` on is.
static bool is_any_called(const catalog *all, size_t first, gw_text name)
{
    bucket alike = index_find(&all->by_name, names_hash(name));
    for (size_t i = 0; i < alike.count; i++)
        if (alike.places[i] >= first && is_called(&all->commands[alike.places[i]], name))
            return true;
    return false;
}

static gw_status require_message(const catalog *all, const catalog_command *command, gw_error *error)
{
    if (command->message || command->is_bodiless)
        return GW_OK;
    if (!all->schema)
        return FAIL_AT(error, command, "%s has no message; give its .proto file to --proto", command->label);
    return FAIL_AT(error, command,
                   "%s matches no message%s. If it has no body, write \"%s (no body)\" in the --names file",
                   command->label, nearest_message(all, command->name).hint, command->label);
}

// ---- The three sources of commands ----

static catalog_command command_of(const schema_member *member)
{
    return (catalog_command){(uint32_t)member->number,   member->name,         member->name,
                             .message = member->message, .file = member->file, .line = member->line};
}

static gw_status add_enum(catalog *all, const schema_member *labels, size_t count, gw_error *error)
{
    gw_text prefix = {0};
    for (size_t i = 0; i < count; i++)
        if (labels[i].number)
            narrow_prefix(&prefix, gwi_text(labels[i].name));
    for (size_t i = 0; i < count; i++) {
        catalog_command command = command_of(&labels[i]);
        if (match(all, &command, prefix, error))
            return GW_ERROR_DATA;
        // A label without a message may be declared bodiless later, under its short name.
        size_t skip = command.message || !command.number ? 0 : prefix.size;
        while (skip && (!command.label[skip] || !starts_word(command.label + skip)))
            skip--;
        command.name += skip;
        if (command.message || command.number)
            add_command(all, command);
    }
    return GW_OK;
}

static int compare_numbers(const void *first, const void *second)
{
    uint32_t a = ((const gw_command_name *)first)->command, b = ((const gw_command_name *)second)->command;
    return (a > b) - (a < b);
}

static void add_envelope(catalog *all, const schema_envelope *envelope)
{
    all->envelope = envelope->message;
    for (size_t i = 0; i < envelope->count; i++) {
        catalog_command command = command_of(&envelope->fields[i]);
        size_t uses = 0;
        for (size_t k = 0; k < envelope->count; k++)
            uses += strcmp(envelope->fields[k].message->name, command.message->name) == 0;
        command.name = uses == 1 ? command.message->name : command.label;
        add_command(all, command);
    }
}

static bool has_other_field_between(const schema_envelope *envelope, uint32_t low, uint32_t high)
{
    const schema_member *others = envelope->fields + envelope->count;
    for (size_t i = 0; i < envelope->other_count; i++)
        if ((uint32_t)others[i].number > low && (uint32_t)others[i].number < high)
            return true;
    return false;
}

// A layout takes only so many ranges. If there are more, each runs on over numbers that no field has.
static void describe_envelope(catalog *all, const schema_envelope *envelope)
{
    const gw_command_name *names = all->names;
    size_t ranges = 1, start = all->name_count && !names->command; // command 0 is no field
    for (size_t i = start + 1; i < all->name_count; i++)
        ranges += names[i].command != names[i - 1].command + 1;
    gw_writer words = cli_writer();
    for (size_t first = start, last = start; first < all->name_count; first = ++last) {
        while (last + 1 < all->name_count &&
               (ranges > MOST_RANGES ? !has_other_field_between(envelope, names[last].command, names[last + 1].command)
                                     : names[last + 1].command == names[last].command + 1))
            last++;
        gwi_write_format(&words, "%s%u", first > start ? "," : "oneof=", all->names[first].command);
        if (last > first)
            gwi_write_format(&words, "..%u", all->names[last].command);
    }
    if (envelope->id_number)
        gwi_write_format(&words, " id=%d:%s", envelope->id_number, envelope->is_id_text ? "string" : "varint");
    all->layout_words = keep(all, gwi_text(cli_string(&words)));
    gw_writer_release(&words);
}

static void take_line(const names_line *line, void *user)
{
    command_list *list = user;
    if ((list->count & (list->count - 1)) == 0)
        list->lines = resize(list->lines, list->count * 2, sizeof *line);
    list->lines[list->count++] = *line;
    if (line->command.has_number && !line->command.is_counted)
        index_add(&list->written, line->command.number, 0);
    if (line->command.number && !line->command.is_last)
        narrow_prefix(&list->prefix, line->command.name);
}

// Sets `found` if an earlier command has the label or the message of `fresh`.
static gw_status find_declared(catalog *all, const catalog_command *fresh, bool has_number, bool is_reply,
                               catalog_command **found, gw_error *error)
{
    const char *names[] = {fresh->label, fresh->message ? fresh->message->name : fresh->label};
    for (size_t k = 0; k < GWI_COUNT(names); k++) {
        bucket alike = index_find(&all->by_name, names_hash(gwi_text(names[k])));
        for (size_t i = 0; i < alike.count; i++) {
            catalog_command *old = &all->commands[alike.places[i]];
            bool is_other = has_number ? old->number != fresh->number : is_reply && old->directions == CATALOG_SENT;
            if (is_other ||
                !(is_called(old, gwi_text(fresh->label)) || (fresh->message && old->message == fresh->message)))
                continue;
            if (*found && *found != old)
                return FAIL_AT(error, fresh, "several commands are called %s; put the number before it", fresh->label);
            *found = old;
        }
    }
    return GW_OK;
}

// Gives the command that an entry of the list means, which is new unless one has its name and number. Without a number
// it is the only one of its name or, for the reply to `request`, a new one with the request's number.
static catalog_command *declare(catalog *all, const command_list *list, const names_line *line,
                                const catalog_command *request, gw_error *error)
{
    const names_entry *entry = request ? &line->reply : &line->command;
    catalog_command fresh = {entry->has_number || !request ? entry->number : request->number,
                             .label = keep(all, entry->name), .is_bodiless = entry->is_bodiless, .file = list->path,
                             .line = line->number};
    if (match(all, &fresh, list->prefix, error) && !all->envelope)
        return NULL;
    catalog_command *found = NULL;
    if (find_declared(all, &fresh, entry->has_number, request, &found, error))
        return NULL;
    // An envelope that holds only its id arrives as command 0.
    if (!found && all->envelope && !fresh.message &&
        (entry->has_number ? !entry->number : request && fresh.is_bodiless)) {
        fresh.number = 0;
        fresh.directions = CATALOG_RECEIVED;
        const catalog_command *other = catalog_find_number(all, 0, CATALOG_BOTH);
        if (other) {
            FAIL_AT(error, &fresh, "%s and %s are both the envelope with only an id; give them one name", fresh.label,
                    other->label);
            return NULL;
        }
    } else if (!found && (all->envelope || (!entry->has_number && !request))) {
        FAIL_AT(error, &fresh, "%s %s", fresh.label,
                all->envelope ? "is not in the envelope's oneof, or has another number there"
                              : "has no number, here or elsewhere");
        return NULL;
    }
    if (!found)
        found = add_command(all, fresh);
    found->directions |= entry->directions;
    if (entry->is_bodiless && (!all->envelope || !found->number)) {
        found->is_bodiless = true;
        found->message = NULL;
    }
    return found;
}

// Such as "Client -> Server". With messages to check against, it is more likely a slip.
static bool is_heading(const catalog *all, const names_line *line)
{
    return !line->command.has_number && !all->schema && !is_any_called(all, 0, line->command.name);
}

// A counted label gives way to one whose number is written, and the last may be a COUNT.
static bool is_passed_over(catalog *all, const command_list *list, const names_line *line)
{
    if (line->command.is_counted && index_find(&list->written, line->command.number).count)
        return true;
    if (!line->command.is_last || !all->schema)
        return false;
    catalog_command command = {.label = keep(all, line->command.name), .file = ""};
    return !match(all, &command, list->prefix, NULL) && !command.message;
}

// Numbered commands come first, so that the order of the lines does not matter.
static gw_status add_list(catalog *all, const command_list *list, gw_error *error)
{
    const names_line *end = list->lines + list->count;
    for (const names_line *line = list->lines; line < end; line++)
        if ((line->command.has_number && !is_passed_over(all, list, line) && !declare(all, list, line, NULL, error)) ||
            ((line->reply.has_number || (all->envelope && line->reply.is_bodiless)) &&
             !declare(all, list, line, all->commands, error)))
            return GW_ERROR_DATA;
    size_t numbered = all->count;
    for (const names_line *line = list->lines; line < end; line++) {
        if ((line->command.has_number && !line->reply.name.size) || is_heading(all, line))
            continue;
        catalog_command *request = declare(all, list, line, NULL, error);
        if (!request)
            return GW_ERROR_DATA;
        if (!line->reply.name.size)
            continue;
        // A reply that has no number of its own takes each request's in turn.
        names_line own = *line;
        if (!own.reply.has_number && is_any_called(all, numbered, own.reply.name)) {
            own.reply.has_number = true;
            own.reply.number = request->number;
        }
        catalog_command *reply = declare(all, list, &own, request, error);
        if (!reply)
            return GW_ERROR_DATA;
        if (request->reply && request->reply != reply)
            return gw_error_set(error, GW_ERROR_DATA, "%s, line %zu: %s has the reply %s already", list->path,
                                line->number, request->label, request->reply->label);
        request->reply = reply;
        if (reply != request && reply->number == request->number) {
            request->directions |= CATALOG_SENT;
            reply->directions |= CATALOG_RECEIVED;
        }
    }
    return GW_OK;
}

// ---- Opening ----

// Without messages the first of two names wins, since a C header often has aliases such as FIRST_COMMAND.
static gw_status index_names(catalog *all, gw_error *error)
{
    all->names = resize(NULL, all->count, sizeof *all->names);
    for (catalog_command *command = all->commands; command < all->commands + all->count; command++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): it loses track of `count`
        command->directions = command->directions ? command->directions : CATALOG_BOTH;
        const catalog_command *first = catalog_find_number(all, command->number, command->directions);
        if (first != command && all->schema)
            return FAIL_AT(error, command,
                           "%s and %s (%s, line %zu) both have command %u; if they go in different directions, write "
                           "(sent) after one and (received) after the other",
                           command->label, first->label, first->file, first->line, command->number);
    }
    for (const catalog_command *command = all->commands; command < all->commands + all->count; command++) {
        const catalog_command *sent = catalog_find_number(all, command->number, CATALOG_SENT),
                              *received = catalog_find_number(all, command->number, CATALOG_RECEIVED);
        if (command == (sent ? sent : received))
            all->names[all->name_count++] =
                (gw_command_name){command->number, sent ? sent->name : NULL, received ? received->name : NULL};
    }
    qsort(all->names, all->name_count, sizeof *all->names, compare_numbers);
    return GW_OK;
}

static gw_status find_envelope(catalog *all, const catalog_options *options, schema_envelope *envelope, gw_error *error)
{
    const char *oneof = strchr(options->envelope, ':');
    catalog_command named = {.label = keep(all, (gw_text){options->envelope, strcspn(options->envelope, ":")}),
                             .file = ""};
    if (match(all, &named, gwi_text(""), NULL))
        return gw_error_set(error, GW_ERROR_ARGUMENT, "several messages are called %s; give --envelope the full name",
                            named.label);
    if (!named.message)
        return gw_error_set(error, GW_ERROR_NOT_FOUND, "the .proto files have no message %s%s", named.label,
                            nearest_message(all, named.label).hint);
    return schema_find_envelope(all->schema, named.message, oneof ? oneof + 1 : NULL, options->id_field, envelope,
                                error);
}

static const char *misuse_of(const catalog_options *options)
{
    if (!options->protos.count && (options->names_enum || options->envelope || options->proto_paths.count))
        return "--names-enum, --envelope and --proto-path need --proto";
    if (options->id_field && !options->envelope)
        return "--id-field needs --envelope";
    if (options->names_enum && options->envelope)
        return "an envelope numbers its own commands, so leave out --names-enum";
    if (!options->names && !options->names_enum && !options->envelope)
        return "--proto needs the commands too: give --names, --names-enum or --envelope";
    return NULL;
}

static bool fill(catalog *all, const catalog_options *options, const command_list *list, gw_error *error)
{
    schema_envelope envelope = {0};
    const schema_member *labels = NULL;
    size_t label_count = 0;
    if ((options->protos.count && !open_schema(all, options, error)) ||
        (options->names_enum && !(labels = schema_enum(all->schema, options->names_enum, &label_count, error))) ||
        (options->envelope && find_envelope(all, options, &envelope, error)))
        return false;
    // Replies point into it, so it cannot grow. Each of two passes declares at most two commands for a line.
    all->commands = resize(NULL, label_count + envelope.count + 4 * list->count, sizeof *all->commands);
    add_envelope(all, &envelope);
    if (add_enum(all, labels, label_count, error) || (list->count && add_list(all, list, error)) ||
        index_names(all, error))
        return false;
    if (all->envelope)
        describe_envelope(all, &envelope);
    if (!all->count)
        gw_error_set(error, GW_ERROR_DATA, "%s has no command with a number",
                     list->path ? list->path : options->names_enum);
    return all->count;
}

catalog *catalog_open(const catalog_options *options, char *names, gw_error *error)
{
    catalog *all = resize(NULL, 1, sizeof *all);
    static const gw_allocator standard;
    gwi_map index = {&standard, sizeof(bucket)};
    *all = (catalog){.layout_words = "", .by_number = index, .by_name = index, .messages_by_name = index};
    command_list list = {names ? keep(all, gwi_text(options->names)) : NULL, .written = index};
    all->list_path = list.path;
    if ((names && names_read(names, list.path, take_line, &list, error)) || !fill(all, options, &list, error)) {
        catalog_close(all);
        all = NULL;
    }
    free(list.lines);
    index_release(&list.written);
    return all;
}

catalog *catalog_from_options(const catalog_options *options)
{
    if (!options->protos.count && !options->proto_paths.count && !options->names && !options->names_enum &&
        !options->envelope && !options->id_field)
        return NULL;
    if (misuse_of(options))
        exit(cli_fail(CLI_USAGE, "%s", misuse_of(options)));
    gw_error error;
    char *names = options->names ? cli_read_text(options->names) : NULL;
    catalog *all = catalog_open(options, names, &error);
    free(names);
    if (!all)
        exit(cli_fail(CLI_FAILURE, "%s", error.message));
    // An enum often has labels that are no command, but in the list a name without a message is a slip.
    for (size_t i = 0; all->schema && i < all->count; i++)
        if (all->commands[i].file == all->list_path && require_message(all, &all->commands[i], &error)) {
            catalog_close(all);
            exit(cli_fail(CLI_FAILURE, "%s", error.message));
        }
    return all;
}

void catalog_close(catalog *all)
{
    if (!all)
        return;
    for (catalog_text *text = all->texts, *next; text; text = next) {
        next = text->next;
        free(text);
    }
    index_release(&all->by_number);
    index_release(&all->by_name);
    index_release(&all->messages_by_name);
    schema_close(all->schema);
    free(all->commands);
    free(all->names);
    free(all);
}

// ---- Using ----

gw_status catalog_require_messages(const catalog *all, gw_error *error)
{
    for (size_t i = 0; i < all->count; i++)
        if (require_message(all, &all->commands[i], error))
            return GW_ERROR_DATA;
    return GW_OK;
}

const catalog_command *catalog_find_number(const catalog *all, uint32_t number, unsigned directions)
{
    bucket same = all ? index_find(&all->by_number, number) : (bucket){0};
    for (size_t i = 0; i < same.count; i++)
        if (all->commands[same.places[i]].directions & directions)
            return &all->commands[same.places[i]];
    return NULL;
}

const catalog_command *catalog_find_name(const catalog *all, gw_text name, unsigned directions, gw_error *error)
{
    const catalog_command *alike = NULL, *opposite = NULL;
    bucket candidates = all ? index_find(&all->by_name, names_hash(name)) : (bucket){0};
    for (size_t i = 0; i < candidates.count; i++) {
        const catalog_command *command = &all->commands[candidates.places[i]];
        if (!is_called(command, name))
            continue;
        if (!(command->directions & directions))
            opposite = command;
        else if (strlen(command->name) == name.size && memcmp(command->name, name.data, name.size) == 0)
            return command;
        else if (!alike)
            alike = command;
    }
    if (alike)
        return alike;
    names_nearest nearest = {name};
    for (size_t i = 0; all && i < all->count; i++)
        names_offer(&nearest, all->commands[i].name);
    if (opposite)
        gw_error_set(error, GW_ERROR_NOT_FOUND, "only the %s sends %s",
                     directions == CATALOG_SENT ? "server" : "client", opposite->name);
    else
        gw_error_set(error, GW_ERROR_NOT_FOUND, "there is no command \"%.*s\"%s", (int)GWI_MIN(name.size, 100),
                     name.data, nearest.hint);
    return NULL;
}

gw_status catalog_json_to_body(const catalog *all, const catalog_command *command, gw_text json, gw_writer *body,
                               gw_error *error)
{
    bool is_empty = true;
    for (size_t i = 0; i < json.size && is_empty; i++)
        is_empty = strchr(command->is_bodiless ? GWI_SPACES "{}" : GWI_SPACES, json.data[i]);
    if (command->is_bodiless && !is_empty)
        return gw_error_set(error, GW_ERROR_ARGUMENT, "%s has no body", command->name);
    if (!command->message)
        return require_message(all, command, error);
    return schema_from_json(&(schema_body){all->schema, command->message, all->envelope, command->number},
                            is_empty ? gwi_text("{}") : json, body, error);
}

gw_status catalog_read_field(const catalog *all, const catalog_command *command, const void *body, size_t size,
                             const char *path, gw_writer *text, gw_error *error)
{
    if (command->is_bodiless && (*path || (size && !all->envelope)))
        return gw_error_set(error, *path ? GW_ERROR_ARGUMENT : GW_ERROR_CORRUPT, "%s has no body", command->name);
    if (command->is_bodiless)
        gwi_write_text(text, "{}");
    if (!command->message)
        return require_message(all, command, error);
    return schema_to_text(&(schema_body){all->schema, command->message, all->envelope, command->number}, body, size,
                          path, text, error);
}

gw_status catalog_body_to_json(const catalog *all, const catalog_command *command, const void *body, size_t size,
                               gw_writer *json, gw_error *error)
{
    return catalog_read_field(all, command, body, size, "", json, error);
}

gw_status catalog_check_label(const catalog *all, const catalog_command *command, gw_text path, gw_text text,
                              gw_error *error)
{
    if (!command || !command->message)
        return GW_OK;
    return schema_check_label(&(schema_body){all->schema, command->message, all->envelope, command->number}, path, text,
                              error);
}
