#include "tools/messages/names.h"

#include "base/compiler.h"
#include "net/frame/text.h"
#include "tools/lines.h"
#include <stdio.h>

#define SEPARATORS " \t,;=:|\"()"
#define LABEL_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

static void blank(char *start, const char *end)
{
    for (; start < end; start++)
        if (*start != '\n' && *start != '\r')
            *start = ' ';
}

static void replace(char *text, const char *old, const char *same_size)
{
    while ((text = strstr(text, old)))
        memcpy(text, same_size, strlen(old));
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && text[strlen(word)] && strchr(GWI_SPACES "=", text[strlen(word)]);
}

static void blank_comments(char *text)
{
    for (char *at = text, *end; *at; at++) {
        bool is_note = *at == '#' && strncmp(at + 1 + strspn(at + 1, " \t"), "define", 6) != 0 &&
                       (at == text || strchr(GWI_SPACES "\xbf", at[-1])); // or the end of a byte order mark
        bool may_hide_labels = is_note && !starts_with_word(at, "#region") && !starts_with_word(at, "#endregion");
        if (is_note || strncmp(at, "//", 2) == 0)
            blank(at, at + strcspn(at, "\r\n"));
        else if (strncmp(at, "/*", 2) == 0)
            blank(at, (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at));
        if (may_hide_labels) // as #if and #include do; a separator ends an enum's count, and means nothing elsewhere
            *at = '|';
    }
}

static bool is_proto(const char *text, const char *path)
{
    const char *ending = strrchr(path, '.');
    return (ending && gwi_compare_names(ending, ".proto") == 0) || strstr(text, "\"proto2\"") ||
           strstr(text, "\"proto3\"");
}

// In a .proto file only the labels of an outermost enum are commands: the other numbers belong to fields. This leaves
// just those labels, and gives the count of such enums.
static size_t keep_enum_labels(char *text)
{
    size_t depth = 0, count = 0;
    bool is_in_enum = false;
    for (char *at = text; *(at += strspn(at, GWI_SPACES));) {
        char *end = at;
        for (; *end && !strchr("{};", *end); end++)
            if (*end == '"' && strchr(end + 1, '"'))
                end = strchr(end + 1, '"');
        char mark = *end;
        end += mark != 0;
        if (mark == '{' && depth++ == 0)
            count += is_in_enum = starts_with_word(at, "enum");
        if (mark != ';' || depth != 1 || !is_in_enum || starts_with_word(at, "option") ||
            starts_with_word(at, "reserved"))
            blank(at, end);
        else
            blank(at + strcspn(at, "[;"), end - 1);
        depth -= mark == '}' && depth;
        at = end;
    }
    return count;
}

static bool is_number(gw_text word, uint64_t *number)
{
    const char *at = word.data;
    return gwi_scan_number(&at, number) && at + strspn(at, "uUlL") == word.data + word.size;
}

// Takes a note such as "(sent, no body)" out of the line. Other brackets stay.
static void take_notes(char *line, names_entry *entry)
{
    for (char *open = line, *close; (open = strchr(open, '(')) && *(close = open + 1 + strcspn(open + 1, "()"));
         open++) {
        names_entry noted = *entry;
        const char *at = open + 1;
        for (gw_text word; at < close; at += word.size + 1) {
            word = (gw_text){at, strcspn(at, ",;()")};
            if (names_alike(word, gwi_text("sent")))
                noted.directions |= CATALOG_SENT;
            else if (names_alike(word, gwi_text("received")))
                noted.directions |= CATALOG_RECEIVED;
            else if (names_alike(word, gwi_text("no body")))
                noted.is_bodiless = true;
            else
                break;
        }
        if (at > close && *close == ')') {
            *entry = noted;
            blank(open, close + 1);
        }
    }
}

// C and protoc read "= 010" as 8, while a table's "010" means 10.
static bool looks_octal(const char *line, const char *number)
{
    return number[0] == '0' && gwi_digit(number[1]) < 10 &&
           (line[strspn(line, " \t")] == '#' || memchr(line, '=', (size_t)(number - line)));
}

// As a title such as "Commands 2024 list" does after its number.
static bool goes_on(const char *rest)
{
    return rest[strspn(rest, SEPARATORS)] && !strchr(",;/}", rest[strspn(rest, " \t")]) && *rest != '\t';
}

// Whether the word before a number is part of an expression, as in "Buy = Base + 1".
static bool is_operand(const char *line, gw_text word)
{
    return memchr(line, '=', (size_t)(word.data - line)) || strspn(word.data, "+-*<>&") == word.size;
}

// Gives the fault or NULL, and in `rest` what follows the entry. The name stays empty if the line has none.
static const char *read_entry(char *line, names_entry *entry, const char **rest)
{
    take_notes(line, entry);
    uint64_t number = 0;
    const char *at = line;
    gw_text word = {line, 0};
    while (!entry->has_number && *(at += strspn(at, SEPARATORS))) {
        word = (gw_text){at, strcspn(at, SEPARATORS)};
        at += word.size;
        entry->has_number = is_number(word, &number);
        if (!entry->has_number)
            entry->name = word;
    }
    if (entry->has_number && !entry->name.size) {
        at += strspn(at, SEPARATORS);
        entry->name = (gw_text){at, strcspn(at, "\t,;|\"")};
        while (entry->name.size && at[entry->name.size - 1] == ' ')
            entry->name.size--;
        at += entry->name.size;
    } else if (goes_on(at) || (entry->has_number && is_operand(line, entry->name))) {
        entry->name.size = 0;
    }
    entry->number = entry->has_number ? (uint32_t)number : 0;
    *rest = at + strspn(at, SEPARATORS);
    if (!entry->name.size || !entry->has_number)
        return NULL;
    if (looks_octal(line, word.data))
        return "a number with a leading zero is octal to C and protoc; write it in decimal without the zero, or with "
               "0x";
    return number > UINT32_MAX ? "a command has at most 32 bits" : NULL;
}

static const char *read_line(char *text, names_line *line)
{
    char *arrow = strstr(text, "->");
    if (arrow)
        *arrow = 0;
    const char *rest, *fault = read_entry(text, &line->command, &rest);
    bool has_reply = arrow && !*rest; // and not a later column, as in "7,Chat,client -> server"
    if (fault || (has_reply && (fault = read_entry(arrow + 2, &line->reply, &rest))))
        return fault;
    if (has_reply && (line->command.has_number || line->reply.has_number) &&
        (!line->command.name.size || !line->reply.name.size))
        return "-> needs a name on each side, as in \"20 BuyReq -> BuyAck\"";
    if (!line->command.has_number && !line->reply.name.size && !line->command.directions && !line->command.is_bodiless)
        line->command.name.size = 0;
    return NULL;
}

// Gives the first enum's opening brace, or the end of the text.
static char *find_enum(char *text)
{
    for (char *at = text; (at = strstr(at, "enum"));) {
        bool is_word = (at == text || !strchr(LABEL_LETTERS, at[-1])) && at[4] && strchr(GWI_SPACES "{", at[4]);
        at += is_word ? strspn(at, LABEL_LETTERS GWI_SPACES ":") : 4;
        if (is_word && *at == '{')
            return at;
    }
    return text + strlen(text);
}

// A note or a reply after the comma still belongs to the label.
static char *end_of_label(char *at)
{
    for (int depth = 0;; at++) {
        bool has_note = *at == ',' && strspn(at + 1 + strspn(at + 1, " \t"), "(-");
        if (!has_note && strchr(depth > 0 ? "\r\n" : ",;}\r\n", *at))
            return at;
        depth += (*at == '(') - (*at == ')');
    }
}

// Such as C#'s [Obsolete].
static void blank_attributes(char *entry)
{
    for (char *end; *(entry += strspn(entry, " \t")) == '[' && *(end = entry + strcspn(entry, "]\r\n")) == ']';)
        blank(entry, end + 1);
}

// As in C, a bare label follows the number before it, and only such a label gets a name here. After anything but a
// label with a plain number or none, such as an expression or a macro, `next` is past 32 bits.
static names_entry count_on(const char *entry, uint64_t *next)
{
    entry += strspn(entry, " \t");
    if (strchr(",}\r\n", *entry))
        return (names_entry){0};
    gw_text label = {entry, gwi_digit(*entry) > 9 ? strspn(entry, LABEL_LETTERS) : 0};
    const char *at = entry + label.size + strspn(entry + label.size, " \t");
    uint64_t number = *next;
    bool is_bare = *at != '=', is_plain = label.size > 0;
    if (!is_bare) {
        at += 1 + strspn(at + 1, " \t");
        gw_text value = {at, strspn(at, LABEL_LETTERS)};
        is_plain &= is_number(value, &number);
        at += value.size;
    }
    at += strspn(at, GWI_SPACES);
    is_plain &= number <= UINT32_MAX && (*at == ',' || *at == '}');
    *next = is_plain ? number + 1 : UINT64_MAX;
    if (!is_plain || !is_bare)
        return (names_entry){0};
    bool is_last = at[strspn(at, GWI_SPACES ",")] == '}';
    return (names_entry){label, (uint32_t)number, .has_number = true, .is_counted = true, .is_last = is_last};
}

// A line's end, or in "Chat = 7, Move = 8" the first label's.
static char *end_of_entry(char *start, const char *brace)
{
    for (char *at = start, *equals = NULL, *comma = NULL;; at++) {
        if (!*at || at == brace || *at == '\r' || *at == '\n')
            return at;
        if (*at == '=' && comma)
            return comma;
        equals = *at == '=' ? at : equals;
        comma = equals && !comma && (*at == ',' || *at == ';') ? at : comma;
    }
}

gw_status names_read(char *text, const char *path, void (*take)(const names_line *line, void *user), void *user,
                     gw_error *error)
{
    replace(text, "\xc2\xa0", "  "); // a no-break space and an arrow, as word processors write them
    replace(text, "\xe2\x86\x92", "-> ");
    blank_comments(text);
    if (is_proto(text, path) && keep_enum_labels(text) != 1)
        return gw_error_set(error, GW_ERROR_SYNTAX,
                            "%s does not have exactly one enum outside its messages; give it to --proto, and name the "
                            "commands' enum with --names-enum",
                            path);
    size_t count = 0, number = 1;
    char *brace = find_enum(text);
    // Of several enums, one with no number is hardly the commands.
    uint64_t next_label = *find_enum(brace) ? UINT64_MAX : 0;
    for (char *start = text, *next; *start; start = next) {
        names_entry counted = {0};
        if (start > brace) {
            blank_attributes(start);
            counted = count_on(start, &next_label);
            next = end_of_label(start);
            if (*next == '}') {
                brace = find_enum(next);
                next_label = UINT64_MAX;
            }
        } else {
            next = end_of_entry(start, brace);
        }
        names_line line = {.number = number};
        size_t ending = strncmp(next, "\r\n", 2) == 0 ? 2 : *next != 0;
        number += *next == '\r' || *next == '\n';
        *next = 0;
        next += ending;
        const char *fault = read_line(start + (gwi_line_trim(gwi_text(start)).data - start), &line);
        if (fault)
            return gw_error_set(error, GW_ERROR_SYNTAX, "%s, line %zu: %s", path, line.number, fault);
        counted.is_bodiless = line.command.is_bodiless;
        counted.directions = line.command.directions;
        line.command = counted.is_counted ? counted : line.command;
        if (line.command.name.size) {
            take(&line, user);
            count++;
        }
    }
    return count ? GW_OK
                 : gw_error_set(error, GW_ERROR_SYNTAX,
                                "%s names no command; write lines such as \"7 Chat\" or \"Chat = 7\"", path);
}

static size_t skip_gaps(gw_text text, size_t at)
{
    while (at < text.size && (text.data[at] == '_' || text.data[at] == '-' || text.data[at] == ' '))
        at++;
    return at;
}

bool names_alike(gw_text first, gw_text second)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        i = skip_gaps(first, i);
        k = skip_gaps(second, k);
        if (i == first.size || k == second.size)
            return i == first.size && k == second.size;
        if (gwi_lower(first.data[i]) != gwi_lower(second.data[k]))
            return false;
    }
}

uint64_t names_hash(gw_text name)
{
    uint64_t hash = 0;
    for (size_t i = 0; (i = skip_gaps(name, i)) < name.size; i++)
        hash = name.data[i] == '.' ? 0 : hash * 131 + (uint8_t)gwi_lower(name.data[i]);
    return hash;
}

void names_offer(names_nearest *nearest, const char *candidate)
{
    char start[32] = "";
    gwi_text_printable(gwi_text(candidate), start, sizeof start);
    size_t distance = gwi_text_distance((gw_text){nearest->wanted.data, GWI_MIN(nearest->wanted.size, 31)}, start);
    if (*nearest->hint && distance >= nearest->distance)
        return;
    nearest->distance = distance;
    snprintf(nearest->hint, sizeof nearest->hint, "; the nearest is %s", candidate);
}
