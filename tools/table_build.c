// gamewire table build, check, init and export.
#include "base/system.h"
#include "base/thread.h"
#include "config/format.h"
#include "tools/table.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WATCH_INTERVAL_MS = 150,
    PROGRESS_INTERVAL_MS = 1000,
};

typedef enum product {
    NOTHING,
    TABLES,
    SCHEMA,
    JSON,
} product;

typedef struct job {
    product makes;
    gw_writer text; // the schema or the JSON
    gw_compile_desc desc;
    cli_list keys, indexes, merges;
    const char *output;
    const char *built; // a table file that stands in for the sources
    bool watch, strict, quiet;
    size_t errors, warnings;
    uint64_t next_progress;
} job;

static void print_problem(const gw_table_problem *problem, void *user)
{
    job *work = user;
    if (!problem->is_note)
        ++*(problem->is_error ? &work->errors : &work->warnings);
    if (!problem->is_note || !work->quiet)
        fprintf(stderr, "%s\n", problem->message);
}

static void keep_schema(const char *json, void *user)
{
    job *work = user;
    gwi_write_text(&work->text, json);
}

static gw_status save(job *work, const gw_config *config, gw_error *error)
{
    if (work->makes < SCHEMA)
        return work->output ? gw_config_save(config, work->output, error) : GW_OK;
    if (work->makes == JSON) {
        work->text.size = 0;
        table_add_config(&work->text, config);
    }
    if (work->output)
        return gwi_replace_file(work->output, cli_string(&work->text), work->text.size, false, error);
    table_flush(&work->text);
    return GW_OK;
}

static void print_progress(const char *activity, const char *name, double fraction, void *user)
{
    job *work = user;
    if (work->quiet || gw_clock_ns() < work->next_progress)
        return;
    work->next_progress = gw_clock_ns() + PROGRESS_INTERVAL_MS * GWI_MS;
    fprintf(stderr, "%s %s: %.0f%%\n", activity, name, 100 * fraction);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_summary(const job *work, const gw_config *config, size_t size)
{
    size_t tables = (size_t)gw_config_table_count(config), rows = 0;
    for (size_t i = 0; i < tables; i++)
        rows += gw_table_row_count(gw_config_table_at(config, (int)i));
    fprintf(stderr, "%s: %zu table%s, %zu row%s, %zu bytes\n", work->output ? work->output : "no errors", tables,
            plural(tables), rows, plural(rows), size);
}

static int compile(job *work)
{
    work->errors = work->warnings = 0;
    work->next_progress = gw_clock_ns() + PROGRESS_INTERVAL_MS * GWI_MS;
    gw_error error;
    gw_config *config = work->built ? gw_config_open(work->built, &error) : gw_config_compile(&work->desc, &error);
    size_t size, faults = work->errors + (work->strict ? work->warnings : 0);
    gw_config_bytes(config, &size);
    int code = CLI_SUCCESS;
    if (!config && error.status == GW_ERROR_ARGUMENT)
        code = CLI_USAGE;
    else if (faults && (config || error.status == GW_ERROR_DATA))
        code = cli_fail(CLI_FAILURE, "%zu %s%s%s", faults, work->strict ? "problem" : "error", plural(faults),
                        work->output ? "; nothing was written" : "");
    else if (!config || save(work, config, &error) != GW_OK)
        code = cli_fail(CLI_FAILURE, "%s", error.message);
    else if (!work->quiet && work->makes < SCHEMA)
        print_summary(work, config, size);
    gw_config_close(config);
    return code;
}

_Noreturn static void watch(job *work)
{
    gwi_mutex mutex;
    gwi_condition never;
    gwi_mutex_init(&mutex);
    gwi_condition_init(&never);
    gwi_lock(&mutex);
    uint64_t built = gw_config_source_stamp(&work->desc), seen = built;
    if (compile(work) == CLI_USAGE)
        exit(CLI_USAGE);
    fputs("watching for changes; Ctrl+C stops\n", stderr);
    for (;;) {
        gwi_condition_wait(&never, &mutex, gw_clock_ns() + WATCH_INTERVAL_MS * GWI_MS);
        uint64_t stamp = gw_config_source_stamp(&work->desc);
        // A save takes several steps, so the sources must look the same twice.
        if (stamp == seen && stamp != built) {
            built = stamp;
            compile(work);
        }
        seen = stamp;
    }
}

static bool looks_like_source(const char *path)
{
    static const char *const endings[] = {".csv",  ".tsv", ".tab",  ".txt",   ".xlsx",
                                          ".xlsm", ".xml", ".json", ".jsonl", ".ndjson"};
    for (size_t i = 0; i < GWI_COUNT(endings) && strrchr(path, '.'); i++)
        if (gwi_compare_names(strrchr(path, '.'), endings[i]) == 0)
            return true;
    return false;
}

static bool is_table_file(const char *path)
{
    return strrchr(path, '.') && gwi_compare_names(strrchr(path, '.'), ".gwt") == 0;
}

static bool exists(const char *path)
{
    FILE *file = gwi_open_file(path, "rb");
    if (file)
        fclose(file);
    return file != NULL;
}

static int check_output(const job *work)
{
    const char *output = work->output;
    if (work->makes == TABLES && !output)
        return cli_fail(CLI_USAGE, "name the file to write, as in -o game.gwt");
    if (work->makes == TABLES && looks_like_source(output))
        return cli_fail(CLI_USAGE, "-o %s could overwrite a source; end the table file's name in .gwt", output);
    if (work->makes == JSON && output && is_table_file(output))
        return cli_fail(CLI_USAGE, "-o %s could overwrite a table file; end its name in .json", output);
    if (work->makes == SCHEMA && work->watch)
        return cli_fail(CLI_USAGE, "init writes a schema once, so it takes no --watch");
    if (work->makes == SCHEMA && output && exists(output))
        return cli_fail(CLI_FAILURE, "%s exists already; write to a file outside the sources, and move that over it",
                        output);
    return CLI_SUCCESS;
}

static int run(const char *command, const char *about, product makes, int argc, char **argv)
{
    bool writes = makes == TABLES;
    job work = {makes, cli_writer(),
                .desc = {.on_problem = print_problem, .on_progress = print_progress, .user = &work}};
    gw_compile_desc *desc = &work.desc;
    uint64_t header_row = 0;
    const cli_option options[] = {
        {"--output", "FILE", writes ? "the table file to write" : "the file to write (default: standard output)", "-o",
         .text = &work.output},
        {"--schema", "FILE", "types, keys and indexes (default: a source named schema.json)",
         .text = &desc->schema.path},
        {"--key", "[TABLE=]A+B", "the key (default: the column id, or the first); TABLE= alone for none",
         .list = &work.keys},
        {"--index", "[TABLE=]A+B", "add an index", .list = &work.indexes},
        {"--merge", "TABLE=PATTERN", "make one table of the files or sheets that match, as in mobs=mobs/*.xml",
         .list = &work.merges},
        {"--server", NULL, "keep the columns that are marked for the server", .flag = &desc->server},
        {"--encoding", "NAME", "of text that has no byte-order mark (default: UTF-8)", .text = &desc->encoding},
        {"--separator", "MARK", "between the cells of CSV: a character, or tab", .text = &desc->separator},
        {"--decimal", "MARK", "the decimal mark, . or , where the cells leave it open", .text = &desc->decimal},
        {"--dates", "ORDER", "dmy or mdy, for dates such as 03/04/2025", .text = &desc->dates},
        {"--header", "WORDS", "what each top row holds, as in \"skip names groups types skip\"", .text = &desc->header},
        {"--comment", "MARK", "leave out each row whose first filled cell starts so", .text = &desc->comment},
        {"--empty", "WORD", "what an empty cell is: an error, zero, null, or above to repeat that cell",
         .text = &desc->empty},
        {"--continued", NULL, "a row with an empty key goes on with the record above", .flag = &desc->continued},
        {"--vertical", NULL, "rows and columns swap", .flag = &desc->vertical},
        {"--header-row", "N", "the row that names the columns", .number = &header_row},
        {"--row", "ELEMENT", "the XML element that is a row", .text = &desc->row_element},
        {"--strict", NULL, "fail on warnings too", .flag = &work.strict},
        {"--watch", NULL, "run again whenever a source changes", .flag = &work.watch},
        {"--quiet", NULL, "print only problems", "-q", .flag = &work.quiet},
        {0},
    };
    cli_syntax syntax = {
        command, writes ? "SOURCE... -o FILE" : "SOURCE...", about, 1, argc, options + (makes == NOTHING)};
    size_t count = (size_t)cli_parse(&syntax, argc, argv);
    work.built = makes == JSON && count == 1 && is_table_file(argv[0]) ? argv[0] : NULL;
    int code = check_output(&work);
    if (code != CLI_SUCCESS)
        return code;
    desc->output = work.output;
    desc->server |= makes == JSON;
    desc->on_schema = makes == SCHEMA ? keep_schema : NULL;
    gw_table_source *sources = table_resize(NULL, count, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = (gw_table_source){.path = argv[i]};
    desc->sources = sources;
    desc->source_count = count;
    desc->keys = work.keys.items;
    desc->key_count = work.keys.count;
    desc->indexes = work.indexes.items;
    desc->index_count = work.indexes.count;
    desc->merges = work.merges.items;
    desc->merge_count = work.merges.count;
    desc->header_row = (uint32_t)GWI_MIN(header_row, UINT32_MAX);
    if (work.watch)
        watch(&work);
    code = compile(&work);
    free(sources);
    gw_writer_release(&work.text);
    return code;
}

int table_build(int argc, char **argv)
{
    return run(
        "gamewire table build",
        "Compiles .xlsx, .csv, .tsv, .txt, .xml, .json and .jsonl files, or folders of them, into one table file.\n"
        "After an error, the old file stays as it was.",
        TABLES, argc, argv);
}

int table_check(int argc, char **argv)
{
    return run("gamewire table check", "Reports every problem that a build would, and writes nothing.", NOTHING, argc,
               argv);
}

int table_init(int argc, char **argv)
{
    return run("gamewire table init",
               "Writes a schema with the headers, keys and types that a build infers, and the options given here.\n"
               "Keep it among the sources as schema.json.",
               SCHEMA, argc, argv);
}

int table_export(int argc, char **argv)
{
    return run("gamewire table export",
               "Checks the sources as a build does, and writes one JSON object with an array of rows for each table.\n"
               "It keeps the columns that are marked for the server. The source may also be one .gwt file.",
               JSON, argc, argv);
}
