#include "config/compiler/json_text.h"

#define BLANKS " \t\r\n"

static const char *after_string(const char *quote)
{
    const char *at = quote + 1;
    for (; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at + (*at != '\0');
}

gwi_json_extent gwi_measure_json(const char *value)
{
    if (*value != '{' && *value != '[')
        return (gwi_json_extent){.size = *value == '"' ? (size_t)(after_string(value) - value)
                                                       : strcspn(value, ",]}" BLANKS)};
    gwi_json_extent extent = {0};
    const char *at = value;
    size_t depth = 0;
    do {
        char c = *at;
        at = c == '"' ? after_string(at) : at + 1;
        if (c == '{' || c == '[')
            depth++, extent.parts++;
        else if (c == '}' || c == ']')
            depth--;
        extent.parts += c == ':';
        extent.commas += c == ',';
    } while (depth && *at);
    extent.size = (size_t)(at - value);
    return extent;
}

typedef struct member {
    gw_text name; // as it is written
    const char *value;
} member;

// `at` is at the object's brace, or after a member.
static member member_after(const char *at)
{
    at += strspn(at, BLANKS);
    if (*at != '{' && *at != ',')
        return (member){gwi_text(""), NULL};
    at += 1 + strspn(at + 1, BLANKS);
    if (*at != '"')
        return (member){gwi_text(""), NULL};
    const char *end = after_string(at);
    return (member){{at, (size_t)(end - at)}, end + strspn(end, ":" BLANKS)};
}

static member next_member(member last)
{
    return member_after(last.value + gwi_measure_json(last.value).size);
}

static bool has_member(const char *object, gw_text name)
{
    for (member at = member_after(object); at.value; at = next_member(at))
        if (at.name.size == name.size && memcmp(at.name.data, name.data, name.size) == 0)
            return true;
    return false;
}

// Rows are objects that are alike, and their names do not come again in the next table, as those of columns would.
// Returns how many there are, or SIZE_MAX if the members are not that.
static size_t count_rows(gwi_build *build, const char *object, gwi_strings *names)
{
    size_t count = 0;
    gw_text first_column = gwi_text("");
    for (member row = member_after(object); row.value; row = next_member(row), count++) {
        size_t known = names->count;
        gwi_intern(build, names, row.name);
        if (*row.value != '{' || names->count == known || (count == 1 && !has_member(row.value, first_column)))
            return SIZE_MAX;
        first_column = member_after(row.value).name;
    }
    return count ? count : SIZE_MAX;
}

bool gwi_has_keyed_tables(gwi_build *build, const char *object)
{
    gwi_strings names = {0};
    size_t most = 0;
    for (member table = member_after(object); table.value && most != SIZE_MAX; table = next_member(table)) {
        size_t count = *table.value == '{' ? count_rows(build, table.value, &names) : 0;
        most = GWI_MAX(most, count);
    }
    gwi_drop(build, names.text.items);
    gwi_drop(build, names.slots);
    return most > 1 && most != SIZE_MAX;
}

bool gwi_is_json_record(const char *object)
{
    member at = member_after(object);
    while (at.value && gwi_is_one_of(*at.value, "{["))
        at = next_member(at);
    return at.value != NULL;
}

bool gwi_has_json_rows(const char *array)
{
    const char *at = array + 1 + strspn(array + 1, BLANKS);
    bool has_gaps = false;
    for (; strncmp(at, "null", 4) == 0; has_gaps = true)
        at += 4 + strspn(at + 4, "," BLANKS);
    return *at == '{' || (*at == ']' && !has_gaps);
}

bool gwi_has_keyed_lists(const char *object)
{
    size_t filled = 0, empty = 0;
    for (member at = member_after(object); at.value; at = next_member(at)) {
        if (*at.value != '[')
            return false;
        if (!gwi_has_json_rows(at.value))
            filled++;
        else if (at.value[1 + strspn(at.value + 1, BLANKS)] == ']')
            empty++;
        else
            return false;
    }
    return filled > empty;
}

size_t gwi_differing_symbol(const char *name, gw_text other)
{
    for (size_t i = 0; i < other.size && name[i]; i++)
        if (name[i] != other.data[i] && (i == 0 || name[i - 1] == '.') && (!name[i + 1] || name[i + 1] == '.'))
            return i + 1;
    return 0;
}

static char *after_comment(char *slash)
{
    char *end = slash[1] == '*' ? strstr(slash + 2, "*/") : NULL;
    return slash[1] == '/' ? slash + strcspn(slash, "\r\n") : end ? end + 2 : NULL;
}

void gwi_blank_json_comments(char *text)
{
    char *comma = NULL, last = '['; // `comma` follows a value, and nothing has followed it yet
    for (char *at = text; *at;) {
        if (*at == '/') {
            char *end = after_comment(at);
            if (!end)
                return;
            for (; at < end; at++)
                *at = *at == '\n' ? '\n' : ' ';
        } else if ((unsigned char)*at <= ' ') {
            at++;
        } else {
            if (comma && (*at == ']' || *at == '}'))
                *comma = ' ';
            comma = *at == ',' && last != '[' && last != '{' ? at : NULL;
            last = *at;
            at += last == '"' ? after_string(at) - at : 1;
        }
    }
}

const char *gwi_json_problem(gw_text text, const json_error_t *error)
{
    gw_text read = gwi_trim((gw_text){text.data, GWI_MIN((size_t)GWI_MAX(error->position, 0), text.size)});
    if (read.size == 0 || json_error_code(error) != json_error_invalid_syntax)
        return error->text;
    char last = read.data[read.size - 1];
    gw_text before = gwi_trim((gw_text){read.data, read.size - 1});
    if (last == '/' || last == '#')
        return "JSON has no comments; remove this one";
    if (gwi_is_one_of(last, "]}") && before.size && before.data[before.size - 1] == ',')
        return "JSON allows no trailing comma; remove the one after the last item";
    return error->text;
}
