#include "tools/cli.h"

#include "base/system.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cli_fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout); // so that the message follows the output before it
    fputs("gamewire: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return code;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void answer_version(const char *word)
{
    if (strcmp(word, "--version") != 0)
        return;
    printf("gamewire %s\n", gw_version());
    exit(CLI_SUCCESS);
}

int cli_dispatch(const char *parent, const cli_command *commands, int argc, char **argv)
{
    if (argc > 0 && !asks_for_help(argv[0])) {
        answer_version(argv[0]);
        for (const cli_command *command = commands; command->name; command++)
            if (strcmp(argv[0], command->name) == 0)
                return command->run(argc - 1, argv + 1);
        return cli_fail(CLI_USAGE, "there is no command \"%s\"; see %s --help", argv[0], parent);
    }
    FILE *out = argc > 0 ? stdout : stderr;
    fprintf(out, "usage: %s COMMAND [OPTIONS]\n\n", parent);
    for (const cli_command *command = commands; command->name; command++)
        fprintf(out, "  %-10s %s\n", command->name, command->summary);
    fprintf(out, "\nEach command takes --help and --version.\n");
    return argc > 0 ? CLI_SUCCESS : CLI_USAGE;
}

static void print_help(const cli_syntax *syntax)
{
    printf("usage: %s %s%s[OPTIONS]\n\n%s\n\n", syntax->command, syntax->operands, *syntax->operands ? " " : "",
           syntax->about);
    for (const cli_option *option = syntax->options; option->name; option++) {
        char left[64];
        snprintf(left, sizeof left, "%s%s%s %s", option->alias ? option->alias : "", option->alias ? ", " : "",
                 option->name, option->value ? option->value : "");
        printf("  %-26s %s\n", left, option->help);
    }
    if (syntax->notes)
        printf("\n%s", syntax->notes);
}

static bool is_named(const char *name, const char *word, size_t length)
{
    return name && strlen(name) == length && memcmp(name, word, length) == 0;
}

static const cli_option *find_option(const cli_syntax *syntax, const char *word, size_t length)
{
    for (const cli_option *option = syntax->options; option->name; option++)
        if (is_named(option->name, word, length) || is_named(option->alias, word, length))
            return option;
    exit(cli_fail(CLI_USAGE, "there is no option %.*s; see %s --help", (int)length, word, syntax->command));
}

static void store_value(const cli_option *option, const char *value)
{
    char *end = NULL;
    errno = 0;
    if (option->text) {
        *option->text = value;
    } else if (option->list) {
        if (option->list->count == GWI_COUNT(option->list->items))
            exit(cli_fail(CLI_USAGE, "%s is given more than %zu times", option->name, option->list->count));
        option->list->items[option->list->count++] = value;
    } else if (option->number) {
        *option->number = strtoull(value, &end, 10);
        if (*value < '0' || *value > '9' || *end || errno)
            exit(cli_fail(CLI_USAGE, "%s takes a whole number, not \"%s\"", option->name, value));
    } else {
        *option->seconds = strtod(value, &end);
        if (*end || !(*option->seconds > 0 && *option->seconds <= 1e9))
            exit(cli_fail(CLI_USAGE, "%s takes a number of seconds above 0, not \"%s\"", option->name, value));
    }
}

int cli_parse(const cli_syntax *syntax, int argc, char **argv)
{
    int operands = 0;
    bool options_ended = false;
    for (int i = 0; i < argc; i++) {
        char *word = argv[i];
        // "-" and negative numbers are operands.
        if (options_ended || word[0] != '-' || !word[1] || (word[1] >= '0' && word[1] <= '9')) {
            argv[operands++] = word;
            continue;
        }
        options_ended = strcmp(word, "--") == 0;
        if (options_ended)
            continue;
        if (asks_for_help(word)) {
            print_help(syntax);
            exit(CLI_SUCCESS);
        }
        answer_version(word);
        size_t length = strcspn(word, "=");
        const cli_option *option = find_option(syntax, word, length);
        if (option->flag && word[length])
            exit(cli_fail(CLI_USAGE, "%s takes no value", option->name));
        if (option->flag)
            *option->flag = true;
        else if (word[length] || (i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0))
            store_value(option, word[length] ? word + length + 1 : argv[++i]);
        else
            exit(cli_fail(CLI_USAGE, "%s needs a value: %s", option->name, option->value));
    }
    if (operands < syntax->least_operands)
        exit(cli_fail(CLI_USAGE, "missing %s; see %s --help", syntax->operands, syntax->command));
    if (operands > syntax->most_operands)
        exit(cli_fail(CLI_USAGE, "unexpected \"%s\"; see %s --help", argv[syntax->most_operands], syntax->command));
    return operands;
}

enum {
    TEXT_LIMIT = 64 << 20
};

char *cli_read_text(const char *path)
{
    FILE *file = gwi_open_file(path, "rb");
    char *text = file ? malloc(TEXT_LIMIT + 1) : NULL; // only the pages that are filled cost memory
    size_t size = text ? fread(text, 1, TEXT_LIMIT + 1, file) : 0;
    if (!text || ferror(file))
        exit(cli_fail(CLI_FAILURE, "cannot read %s: %s", path, gwi_os_error(errno).text));
    fclose(file);
    if (size > TEXT_LIMIT)
        exit(cli_fail(CLI_FAILURE, "%s is over the limit of 64 MiB", path));
    if (memchr(text, 0, size))
        exit(cli_fail(CLI_FAILURE, "%s has NUL bytes, so it may be UTF-16; save it as UTF-8", path));
    text[size] = 0;
    return text;
}
