// What the subcommands of `gamewire` share: options, help and exit codes.
#ifndef GAMEWIRE_TOOLS_CLI_H
#define GAMEWIRE_TOOLS_CLI_H

#include "base/compiler.h"
#include <gamewire/base.h>

enum {
    CLI_SUCCESS,
    CLI_FAILURE,
    CLI_USAGE,
};

// Arrays of commands and of options end with a zeroed entry.
typedef struct cli_command {
    const char *name, *summary;
    int (*run)(int argc, char **argv); // gets the words after its name
} cli_command;

typedef struct cli_list {
    const char *items[256];
    size_t count;
} cli_list;

// One of the pointers says what kind of value the option takes, and receives it.
typedef struct cli_option {
    const char *name;  // "--count"
    const char *value; // "N", for the help; NULL for a flag
    const char *help;
    const char *alias; // "-n"
    bool *flag;
    const char **text;
    cli_list *list; // may be repeated
    uint64_t *number;
    double *seconds;
} cli_option;

typedef struct cli_syntax {
    const char *command;  // "gamewire connect"
    const char *operands; // "URL"
    const char *about;
    int least_operands, most_operands;
    const cli_option *options;
    const char *notes; // corner cases, for the end of the help; or NULL
} cli_syntax;

// Runs the command that argv[0] names. `parent` is what was typed before it.
int cli_dispatch(const char *parent, const cli_command *commands, int argc, char **argv);

// Stores the options, moves the operands to the front of argv and returns their count. Exits on wrong usage or --help.
int cli_parse(const cli_syntax *syntax, int argc, char **argv);

// A whole UTF-8 file, to be freed. Exits if it cannot.
char *cli_read_text(const char *path);

// Prints a message to standard error and returns `code`.
GWI_PRINTF(2, 3) int cli_fail(int code, const char *format, ...);

#endif
