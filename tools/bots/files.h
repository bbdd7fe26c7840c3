// The files that a run starts from. Each function exits if its file is wrong.
#ifndef GAMEWIRE_TOOLS_BOTS_FILES_H
#define GAMEWIRE_TOOLS_BOTS_FILES_H

#include "tools/bots/template.h"

// Appends the whole file to `text`.
void read_text_file(const char *path, gw_writer *text);

// From NAME=FILE, where line N is the value of bot N. The list points into the two writers.
value_list read_values(const char *option, uint64_t bots, gw_writer *text, gw_writer *items);

#endif
