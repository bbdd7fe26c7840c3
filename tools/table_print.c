// gamewire table dump, get and info.
#include "tools/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const cli_option no_options[] = {{0}};

static void print_row(gw_writer *text, const gw_table *table, const gw_row *row)
{
    table_add_row(text, table, row);
    gwi_write_text(text, "\n");
    table_flush(text);
}

int table_dump(int argc, char **argv)
{
    cli_syntax syntax = {"gamewire table dump",
                         "FILE TABLE",
                         "Prints one JSON object for each row, in the order of the source.",
                         2,
                         2,
                         no_options};
    cli_parse(&syntax, argc, argv);
    gw_config *config = table_open(argv[0]);
    const gw_table *table = table_named(config, argv[1]);
    gw_writer text = cli_writer();
    for (uint32_t i = 0; i < gw_table_row_count(table) && !ferror(stdout); i++)
        print_row(&text, table, gw_table_row(table, i));
    gw_writer_release(&text);
    gw_config_close(config);
    return table ? CLI_SUCCESS : CLI_FAILURE;
}

static int print_matches(const gw_table *table, const char *index_name, char **words, int count)
{
    int index = index_name ? gw_table_index(table, index_name) : GW_KEY_INDEX;
    if (index < 0)
        return cli_fail(CLI_FAILURE, "table %s has no index \"%s\"; `gamewire table info` lists them",
                        gw_table_name(table), index_name);
    gw_index_info info = table_index(table, index);
    if (info.column_count == 0)
        return cli_fail(CLI_FAILURE,
                        "table %s has no key; give --index, or print all its rows with `gamewire table dump`",
                        gw_table_name(table));
    if (count > info.column_count)
        return cli_fail(CLI_USAGE, "too many values: \"%s\" takes %d", info.name, info.column_count);
    gw_value key[GW_MAX_INDEX_COLUMNS];
    gw_error error;
    for (int i = 0; i < count; i++) {
        gw_column_info column = table_column(table, info.columns[i]);
        if (gw_value_parse(column.type, words[i], &key[i], &error) != GW_OK)
            return cli_fail(CLI_FAILURE, "%s (column %s)", error.message, column.name);
    }
    gw_rows rows;
    if (gw_table_select(table, index, key, (size_t)count, &rows) != GW_OK)
        return cli_fail(CLI_FAILURE, "a value is not a label of its enum; `gamewire table info` lists them");
    gw_writer text = cli_writer();
    for (uint32_t i = 0; i < rows.count; i++)
        print_row(&text, table, gw_rows_at(&rows, i));
    gw_writer_release(&text);
    if (rows.count)
        return CLI_SUCCESS;
    return cli_fail(CLI_FAILURE, "table %s has no row with that %s", gw_table_name(table), info.name);
}

int table_get(int argc, char **argv)
{
    const char *index = NULL;
    const cli_option options[] = {{"--index", "NAME", "look in this index instead of the key", .text = &index}, {0}};
    cli_syntax syntax = {"gamewire table get",
                         "FILE TABLE VALUE...",
                         "Prints the rows that have these values in the first columns of the key, as dump does.\n"
                         "Fails if there is none.",
                         3,
                         2 + GW_MAX_INDEX_COLUMNS,
                         options};
    int count = cli_parse(&syntax, argc, argv);
    gw_config *config = table_open(argv[0]);
    const gw_table *table = table_named(config, argv[1]);
    int code = table ? print_matches(table, index, argv + 2, count - 2) : CLI_FAILURE;
    gw_config_close(config);
    return code;
}

static void describe(gw_writer *text, const gw_table *table)
{
    uint32_t rows = gw_table_row_count(table);
    gwi_write_format(text, "\n%s: %" PRIu32 " row%s\n", gw_table_name(table), rows, rows == 1 ? "" : "s");
    for (int column = 0; column < gw_table_column_count(table); column++) {
        gwi_write_format(text, "  %-24s ", table_column(table, column).name);
        table_add_type(text, table, column);
        gwi_write_text(text, "\n");
    }
    for (int index = 0; index < gw_table_index_count(table); index++) {
        gwi_write_text(text, "  * ");
        table_add_index(text, table, index);
        gwi_write_text(text, "\n");
    }
}

int table_info(int argc, char **argv)
{
    cli_syntax syntax = {"gamewire table info",
                         "FILE [TABLE]",
                         "Verifies a file, and lists its tables, columns and indexes.",
                         1,
                         2,
                         no_options};
    int count = cli_parse(&syntax, argc, argv);
    gw_config *config = table_open(argv[0]);
    const gw_table *chosen = count == 2 ? table_named(config, argv[1]) : NULL;
    bool found = config && (chosen || count == 1);
    if (found) {
        size_t size;
        gw_config_bytes(config, &size);
        gw_writer text = cli_writer();
        gwi_write_format(&text, "%s: %zu bytes, schema %016" PRIx64 "\n", argv[0], size, gw_config_schema_hash(config));
        for (int i = 0; i < gw_config_table_count(config); i++)
            if (!chosen || chosen == gw_config_table_at(config, i))
                describe(&text, gw_config_table_at(config, i));
        table_flush(&text);
        gw_writer_release(&text);
    }
    gw_config_close(config);
    return found ? CLI_SUCCESS : CLI_FAILURE;
}
