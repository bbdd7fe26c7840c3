#include "tools/commands.h"

#include <stdio.h>

static const cli_command commands[] = {
    {0},
};

int main(int argc, char **argv)
{
    int code = cli_dispatch("gamewire", commands, argc - 1, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == CLI_SUCCESS)
        return cli_fail(CLI_FAILURE, "cannot write to standard output");
    return code;
}
