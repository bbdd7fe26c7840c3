// What the table fuzzers share.
#ifndef GAMEWIRE_FUZZ_TABLE_WALK_H
#define GAMEWIRE_FUZZ_TABLE_WALK_H

#include "fuzz/fuzz.h"
#include <gamewire/config_compiler.h>

// Reads every cell and asks every index, then closes the config. In sound tables, each row must be found again.
void walk_tables(gw_config *config, bool sound);
// Compiles the bytes as a file of this name, and walks the result. Any failure but an error in the data is a finding.
void compile_and_walk(const char *name, const void *bytes, size_t size, gw_compile_desc desc);

#endif
