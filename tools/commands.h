// The subcommands of `gamewire`, one file each.
#ifndef GAMEWIRE_TOOLS_COMMANDS_H
#define GAMEWIRE_TOOLS_COMMANDS_H

#include "tools/cli.h"

#endif
