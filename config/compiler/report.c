#include "base/error.h"
#include "config/compiler/build.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct message {
    char text[2048];
    size_t size;
} message;

GWI_PRINTF(2, 0) static void add_list(message *out, const char *format, va_list arguments)
{
    vsnprintf(out->text + out->size, sizeof out->text - out->size, format, arguments);
    out->size += strlen(out->text + out->size);
}

GWI_PRINTF(2, 3) static void add(message *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_list(out, format, arguments);
    va_end(arguments);
}

static void name_cell(gwi_place place, char name[24])
{
    size_t letters = gwi_column_letters(place.column, name);
    snprintf(name + letters, 24 - letters, "%u", (unsigned)place.row);
}

// Advice that mends one sheet must not break the others.
static void add_header_key(message *out)
{
    const char *option = strstr(out->text, " --header");
    if (option)
        add(out,
            "; an option applies to every sheet, so for this one alone, set \"%s\" in its table's entry in the schema",
            gwi_starts_with(gwi_text(option), " --header-row") ? "header_row" : "header");
}

typedef enum severity {
    NOTE,
    WARNING,
    FAILURE,
} severity;

GWI_PRINTF(4, 0)
static void report(gwi_build *build, gwi_place place, severity level, const char *format, va_list arguments)
{
    if (build->out_of_memory) // what looks wrong may only be missing
        return;
    bool is_error = level == FAILURE;
    char cell[24] = "";
    message out = {"", 0};
    if (place.file)
        add(&out, "%s", place.file);
    if (place.sheet)
        add(&out, ", sheet %s", place.sheet);
    if (place.line)
        add(&out, ", line %u", (unsigned)place.line);
    if (place.row && place.column) {
        name_cell(place, cell);
        add(&out, ", cell %s", cell);
    } else if (place.row && !place.line) {
        add(&out, ", row %u", (unsigned)place.row);
    }
    add(&out, "%s%s", out.size ? ": " : "", is_error ? "" : level == NOTE ? "note: " : "warning: ");
    add_list(&out, format, arguments);
    if (build->has_several_tables && level != NOTE)
        add_header_key(&out);
    if (place.column_name)
        add(&out, " (column %s)", place.column_name);
    for (size_t i = 0; i < out.size; i++) // names come from the sources too, and must not drive a terminal
        if ((unsigned char)out.text[i] < ' ')
            out.text[i] = ' ';

    if (is_error && build->error_count++ == 0)
        gw_error_set(&build->first_error, GW_ERROR_DATA, "%s", out.text);
    gw_table_problem problem = {is_error,
                                out.text,
                                place.file ? place.file : "",
                                place.sheet ? place.sheet : "",
                                cell,
                                place.column_name ? place.column_name : "",
                                place.line,
                                level == NOTE};
    if (build->desc.on_problem)
        build->desc.on_problem(&problem, build->desc.user);
}

bool gwi_error(gwi_build *build, gwi_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(build, place, FAILURE, format, arguments);
    va_end(arguments);
    return false;
}

void gwi_warn(gwi_build *build, gwi_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(build, place, WARNING, format, arguments);
    va_end(arguments);
}

void gwi_note(gwi_build *build, gwi_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(build, place, NOTE, format, arguments);
    va_end(arguments);
}

void gwi_progress(gwi_build *build, const char *activity, const char *name, size_t done, size_t total)
{
    if (build->desc.on_progress)
        build->desc.on_progress(activity, name, total ? (double)done / (double)total : 0, build->desc.user);
}

gwi_quoted gwi_quote(gw_text text)
{
    gwi_quoted out = {"\""};
    size_t size = 1, i = 0;
    for (; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        bool starts_character = (c & 0xc0) != 0x80;
        if (size > (starts_character ? 100U : 110U))
            break;
        if (c == '\n' || c == '\t')
            size += (size_t)snprintf(out.text + size, 3, "\\%c", c == '\n' ? 'n' : 't');
        else if (c < ' ' || c == 0x7f)
            size += (size_t)snprintf(out.text + size, 5, "\\x%02x", c);
        else
            out.text[size++] = (char)c;
    }
    snprintf(out.text + size, 5, "%s\"", i < text.size ? "..." : "");
    return out;
}
