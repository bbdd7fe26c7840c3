// From the paths that the user gave to a list of tables with headers.
#include "base/error.h"
#include "base/system.h"
#include "config/compiler/draft.h"
#include "config/compiler/platform.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FOLDER_DEPTH = 32
};

typedef struct format {
    const char *endings;
    bool (*read)(gwi_source *source, gwi_chars *bytes);
} format;

typedef struct listed {
    gw_table_source source;
    int depth; // 0 if the user named it
} listed;

typedef struct listing {
    gwi_build *build;
    GWI_ARRAY(listed) files, pending;
    listed folder; // the one being listed
    bool has_output_folder;
} listing;

static bool refuse_format(gwi_source *source, gwi_chars *bytes)
{
    (void)bytes;
    return gwi_error(source->build, (gwi_place){.file = source->path},
                     "this kind of file cannot be read; save it as .xlsx, .csv, .tsv, .xml or .json");
}

static const char *file_name(const char *path)
{
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\')
            path = c + 1;
    return path;
}

static const format *format_of(const char *path)
{
    static const format formats[] = {
        {".csv|.tsv|.tab|.txt", gwi_read_csv},
        {".xlsx|.xlsm", gwi_read_xlsx},
        {".xml", gwi_read_xml},
        {".json", gwi_read_json},
        {".jsonl|.ndjson", gwi_read_json_lines},
        {".xls|.xlsb|.ods|.numbers", refuse_format}, // passing over these in a folder would lose a table
    };
    const char *ending = strrchr(file_name(path), '.');
    for (size_t i = 0; ending && i < GWI_COUNT(formats); i++)
        if (gwi_word_number(gwi_text(ending), formats[i].endings) >= 0)
            return &formats[i];
    return NULL;
}

static bool is_same_file(const char *path, const char *other)
{
    gwi_file_facts ours, theirs; // two paths may lead to one file
    return other && (strcmp(path, other) == 0 ||
                     (gwi_file_facts_of(path, &ours) == 0 && gwi_file_facts_of(other, &theirs) == 0 &&
                      ours.identity == theirs.identity && ours.changed_ns == theirs.changed_ns));
}

static bool is_in_folder(gwi_build *build, const char *path, const char *folder)
{
    const char *start = gwi_keep(build, (gw_text){path, (size_t)(file_name(path) - path)});
    return is_same_file(gwi_join(build, start, ".", ""), folder);
}

// Hidden files, the lock files of open workbooks, and Luban's definitions.
static bool is_passed_over(const char *name)
{
    return gwi_is_one_of(*name, ".~") || gwi_starts_with(gwi_text(name), "__") ||
           gwi_word_number(gwi_text(name), "readme.txt|license.txt|cmakelists.txt") >= 0;
}

static void note_entry(const char *name, void *user)
{
    listing *list = user;
    if (is_passed_over(name))
        return;
    const char *folder = list->folder.source.path;
    listed entry = {{.path = gwi_join(list->build, folder, *file_name(folder) ? "/" : "", name)},
                    list->folder.depth + 1};
    (void)GWI_PUSH(list->build, &list->pending, entry);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const listed *)a)->source.path, ((const listed *)b)->source.path);
}

static bool list_files(listing *list)
{
    gwi_build *build = list->build;
    for (size_t i = 0; i < build->desc.source_count; i++)
        if (!build->desc.sources[i].path)
            return gwi_error(build, (gwi_place){0}, "a source has no path");
        else if (!GWI_PUSH(build, &list->pending, (listed){.source = build->desc.sources[i]}))
            return false;
    while (list->pending.count && !build->out_of_memory) {
        listed next = list->folder = list->pending.items[--list->pending.count];
        gwi_place place = {.file = next.source.path};
        gwi_file_facts facts = {0};
        if (!next.source.bytes)
            gwi_file_facts_of(place.file, &facts); // a failure shows when the file is read
        if (next.depth > MAX_FOLDER_DEPTH)
            return gwi_error(build, place, "folders nest deeper than the limit of %d", MAX_FOLDER_DEPTH);
        int failure = facts.is_folder ? gwi_list_folder(place.file, note_entry, list) : 0;
        if (failure)
            return gwi_error(build, place, "%s", gwi_os_error(failure).text);
        if (facts.is_folder && build->desc.output)
            list->has_output_folder |= is_in_folder(build, build->desc.output, place.file);
        if (!facts.is_folder && (next.depth == 0 || format_of(place.file)))
            (void)GWI_PUSH(build, &list->files, next);
    }
    if (list->files.count)
        qsort(list->files.items, list->files.count, sizeof(listed), compare_paths);
    return !build->out_of_memory;
}

uint64_t gw_config_source_stamp_sized(size_t desc_size, const gw_compile_desc *desc)
{
    gwi_build build = {0};
    gwi_desc_copy(&build.desc, sizeof build.desc, desc, desc_size, NULL);
    build.desc.on_problem = NULL;
    listing list = {.build = &build};
    if (list_files(&list) && build.desc.schema.path)
        (void)GWI_PUSH(&build, &list.files, (listed){.source = build.desc.schema});
    uint64_t stamp = 0;
    GWI_EACH (const listed, file, list.files) {
        gwi_file_facts facts;
        gwi_file_facts_of(file->source.path, &facts);
        stamp = gwi_hash_bytes(stamp, file->source.path, strlen(file->source.path));
        stamp = gwi_mix(gwi_mix(gwi_mix(stamp ^ facts.size) ^ facts.changed_ns) ^ facts.identity);
    }
    gwi_drop_all(&build);
    return stamp;
}

// Reads up to a little past the limit, since a pipe has no size to check first.
static int read_file(gwi_build *build, const char *path, size_t size, gwi_chars *bytes)
{
    FILE *file = gwi_open_file(path, "rb");
    if (!file)
        return errno;
    while (!feof(file) && !ferror(file) && bytes->count <= GWI_MAX_SOURCE_BYTES && GWI_ROOM(build, bytes, size + 4096))
        bytes->count += fread(bytes->items + bytes->count, 1, bytes->capacity - bytes->count - 1, file);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    return failure;
}

static bool load(gwi_build *build, gw_table_source source, gwi_chars *bytes)
{
    gwi_place place = {.file = source.path};
    gwi_file_facts facts = {.size = source.size};
    int failure = source.bytes ? 0 : gwi_file_facts_of(source.path, &facts);
    if (!failure && facts.size <= GWI_MAX_SOURCE_BYTES) {
        if (!source.bytes)
            failure = read_file(build, source.path, (size_t)facts.size, bytes);
        else if (GWI_ROOM(build, bytes, source.size + 1))
            gwi_append(build, bytes, source.bytes, source.size);
    }
    if (failure)
        return gwi_error(build, place, "%s", gwi_os_error(failure).text);
    if (GWI_MAX(facts.size, bytes->count) > GWI_MAX_SOURCE_BYTES)
        return gwi_error(build, place, "the file is over the limit of 1 GiB");
    return !build->out_of_memory;
}

static bool has_bytes(gwi_build *build, const char *path, const gwi_chars *bytes)
{
    return bytes->count || gwi_error(build, (gwi_place){.file = path}, "the file is empty");
}

static bool is_read_me(const gwi_sheet *sheet)
{
    static const char names[] = "notes|note|readme|read me|about|help|instructions|\xe8\xaf\xb4\xe6\x98\x8e";
    return sheet->source->is_workbook && sheet->source->sheet_count > 1 && sheet->cells.count == sheet->rows.count &&
           gwi_word_number(gwi_text(sheet->name), names) >= 0;
}

// In a workbook for Luban, the sheets without its header are notes.
static bool is_table(const gwi_sheet *sheet, bool has_luban_sheets)
{
    return has_luban_sheets ? gwi_is_luban_sheet(sheet)
                            : sheet->has_records || (sheet->rows.count && !is_read_me(sheet));
}

static bool add_tables(gwi_compiler *compiler, const gwi_source *source)
{
    size_t count = 0;
    bool has_luban_sheets = false;
    for (const gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next)
        has_luban_sheets |= gwi_is_luban_sheet(sheet);
    for (const gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next)
        count += is_table(sheet, has_luban_sheets) && !sheet->is_aside;
    compiler->build->has_several_tables |= count > 1;
    for (gwi_sheet *sheet = source->sheets; sheet; sheet = sheet->next) {
        if (!is_table(sheet, has_luban_sheets)) {
            if (sheet->rows.count)
                gwi_warn(compiler->build, gwi_place_of(sheet, NULL, 0), "taken for notes and left out, since %s",
                         has_luban_sheets ? "A1 lacks Luban's ##" : "it has this name and one column");
            continue;
        }
        const char *stem = source->merged_name ? source->merged_name : source->stem;
        bool has_own_name = (count > 1 || sheet->is_aside) && !(source->merged_name && source->is_workbook);
        gwi_draft table = {has_own_name ? gwi_join(compiler->build, stem, ".", sheet->name) : stem, sheet,
                           .settings = source->settings};
        gwi_apply_settings(compiler, table.name, &table.settings);
        const char *whole = source->merged_name ? table.name : gwi_merged_name(compiler, table.name);
        if (whole)
            gwi_apply_settings(compiler, table.name = whole, &table.settings);
        table.is_part = whole != NULL;
        table.number = (uint32_t)compiler->tables.count;
        table.is_faulty = !gwi_read_header(compiler, &table);
        if (!GWI_PUSH(compiler->build, &compiler->tables, table))
            return false;
    }
    return count || gwi_error(compiler->build, (gwi_place){.file = source->path}, "the file has no rows");
}

static void read_source(gwi_compiler *compiler, gw_table_source file, bool is_named)
{
    gwi_build *build = compiler->build;
    gwi_source *source = gwi_take(build, 1, sizeof *source);
    if (!source)
        return;
    const char *name = file_name(file.path), *ending = strrchr(name, '.');
    const format *kind = format_of(name);
    *source = (gwi_source){build, file.path,
                           gwi_keep(build, (gw_text){name, ending ? (size_t)(ending - name) : strlen(name)}),
                           .settings = compiler->defaults, .compiler = compiler};
    source->merged_name = gwi_merged_name(compiler, file.path);
    if (source->merged_name)
        gwi_apply_settings(compiler, source->merged_name, &source->settings);
    is_named |= gwi_apply_settings(compiler, source->stem, &source->settings);
    gwi_chars bytes = {0};
    bool loaded = load(build, file, &bytes);
    if (loaded && !is_named && ending && gwi_compare_names(ending, ".txt") == 0 &&
        !gwi_starts_like_table((gw_text){bytes.items, bytes.count}, &source->settings))
        gwi_warn(build, (gwi_place){.file = file.path},
                 "taken for notes and left out, since it does not start with two rows of as many %s; if it is a table, "
                 "end its name in .csv or name it as a source, and if not, end its name in .md",
                 source->settings.separator ? "separators" : "tabs");
    else if (!loaded || !has_bytes(build, file.path, &bytes) || !(kind ? kind->read : refuse_format)(source, &bytes) ||
             !add_tables(compiler, source))
        (void)GWI_PUSH(build, &compiler->unread, source->merged_name ? source->merged_name : source->stem);
    gwi_drop(build, bytes.items);
}

static bool is_schema(const gwi_build *build, const char *path)
{
    return gwi_compare_names(file_name(path), "schema.json") == 0 || is_same_file(path, build->desc.schema.path);
}

static bool check_output(const listing *list)
{
    const gw_compile_desc *desc = &list->build->desc;
    bool is_source = desc->schema.path && is_same_file(desc->schema.path, desc->output);
    GWI_EACH (const listed, file, list->files)
        is_source = is_source || is_same_file(file->source.path, desc->output);
    gwi_place place = {.file = desc->output};
    if (is_source)
        return gwi_error(list->build, place, "the output would replace this source; write it somewhere else");
    if (!list->has_output_folder || !format_of(desc->output) || is_passed_over(file_name(desc->output)) ||
        (desc->on_schema && is_schema(list->build, desc->output)))
        return true;
    return gwi_error(list->build, place,
                     "the next build would read the output as a table; write it outside the sources%s",
                     desc->on_schema ? ", or name it schema.json" : "");
}

static bool read_schema(gwi_compiler *compiler, const listing *list)
{
    gwi_build *build = compiler->build;
    gw_table_source schema = build->desc.schema;
    GWI_EACH (const listed, file, list->files) {
        if (build->desc.schema.path || !is_schema(build, file->source.path))
            continue;
        if (schema.path && strcmp(schema.path, file->source.path) != 0)
            return gwi_error(build, (gwi_place){.file = file->source.path},
                             "%s is a schema too; choose one with --schema", schema.path);
        schema = file->source;
    }
    gwi_chars bytes = {0};
    return !schema.path || (load(build, schema, &bytes) && has_bytes(build, schema.path, &bytes) &&
                            gwi_read_schema(compiler, schema.path, &bytes));
}

static int compare_tables(const void *left, const void *right)
{
    const gwi_draft *a = left, *b = right;
    int order = gwi_compare_names(a->name, b->name);
    order = order ? order : strcmp(a->sheet->source->path, b->sheet->source->path);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

bool gwi_read_sources(gwi_compiler *compiler)
{
    gwi_build *build = compiler->build;
    listing list = {.build = build};
    if (!list_files(&list) || !check_output(&list) || !read_schema(compiler, &list))
        return false;
    size_t source_count = 0;
    GWI_EACH (const listed, file, list.files)
        source_count += !is_schema(build, file->source.path);
    build->has_several_tables = source_count > 1;
    for (size_t i = 0; i < list.files.count && !build->out_of_memory; i++) {
        const listed *file = &list.files.items[i];
        gwi_progress(build, "reading", file->source.path, 0, 1);
        if (!is_schema(build, file->source.path) && (i == 0 || compare_paths(file - 1, file) != 0))
            read_source(compiler, file->source, file->depth == 0);
    }
    gwi_draft *tables = compiler->tables.items;
    if (!tables)
        return build->error_count == 0 &&
               gwi_error(build, (gwi_place){0}, "the sources hold no .xlsx, .csv, .tsv, .txt, .xml or .json table");
    qsort(tables, compiler->tables.count, sizeof *tables, compare_tables);
    gwi_combine_tables(compiler);
    for (size_t i = 0; i < compiler->tables.count; i++)
        if (i == 0 || gwi_compare_names(tables[i - 1].name, tables[i].name) != 0)
            gwi_add_name(build, &compiler->table_numbers, tables[i].name, i);
        else
            gwi_error(build, gwi_place_of(tables[i].sheet, NULL, 0),
                      "%s makes a table named %s too; rename one of them, or join them with --merge",
                      tables[i - 1].sheet->source->path, tables[i].name);
    return true;
}
