#ifndef GAMEWIRE_TESTS_TABLES_H
#define GAMEWIRE_TESTS_TABLES_H

#include "tests/support/support.h"
#include <gamewire/config_compiler.h>

#define SOURCE(name, text)           \
    {                                \
        name, text, sizeof(text) - 1 \
    }

// Compiles `text` as t.csv, with this key and index if they are not NULL, and fails the test on an error.
gw_config *compile_csv(const char *text, const char *key, const char *index);
// The cell, which must be an integer.
int64_t int_at(const gw_table *table, const gw_row *row, const char *column);

#endif
