// What the `gamewire table` commands share.
#ifndef GAMEWIRE_TOOLS_TABLE_H
#define GAMEWIRE_TOOLS_TABLE_H

#include "tools/cli.h"
#include <gamewire/config_compiler.h>

int table_build(int argc, char **argv);
int table_check(int argc, char **argv);
int table_dump(int argc, char **argv);
int table_get(int argc, char **argv);
int table_info(int argc, char **argv);
int table_diff(int argc, char **argv);
int table_gen(int argc, char **argv);

// These say why, when they return NULL.
gw_config *table_open(const char *path);
const gw_table *table_named(const gw_config *config, const char *name);

gw_column_info table_column(const gw_table *table, int column);
gw_index_info table_index(const gw_table *table, int index);

// A growing string, which the caller frees. Running out of memory ends the program.
typedef struct table_text {
    char *bytes;
    size_t size, capacity;
} table_text;

void *table_resize(void *memory, size_t count, size_t item_size);
void table_add(table_text *text, const char *string);
GWI_PRINTF(2, 3) void table_addf(table_text *text, const char *format, ...);
// Writes it to standard output, and empties it.
void table_flush(table_text *text);

// As JSON.
void table_add_string(table_text *text, const char *string);
void table_add_cell(table_text *text, const gw_table *table, const gw_row *row, int column);
void table_add_row(table_text *text, const gw_table *table, const gw_row *row);
// As a type row would have it.
void table_add_type(table_text *text, const gw_table *table, int column);
// As in "unique by_name (name+level)".
void table_add_index(table_text *text, const gw_table *table, int index);

#endif
