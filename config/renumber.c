// Matches a file to a schema that a program knows, by name. It moves each table, column and index to the number that
// the program has for it, or names the first thing that the program could not read.
#include "base/error.h"
#include "base/memory.h"
#include "config/reader.h"

#include <stdio.h>
#include <stdlib.h>

#define DIFFERS(error, format, ...)                                                                       \
    GWI_FAIL(error, GW_ERROR_SCHEMA,                                                                      \
             "the tables have a schema that the program cannot read: " format                             \
             ". If that is meant, the program needs a new build; gamewire table diff compares two files", \
             __VA_ARGS__)

#define SWAP(type, array, a, b)                                           \
    do {                                                                  \
        type kept = ((type *)(array))[a];            /* NOLINT: a type */ \
        ((type *)(array))[a] = ((type *)(array))[b]; /* NOLINT */         \
        ((type *)(array))[b] = kept;                 /* NOLINT */         \
    } while (0)

static const char *name_in(const gw_table *table, uint32_t name)
{
    return table->config->names + name;
}

static void swap_columns(gw_table *table, uint32_t a, uint32_t b)
{
    SWAP(gwi_column, table->columns, a, b);
    SWAP(gwi_cell_place, gwi_place_in(table, 0), -(ptrdiff_t)a, -(ptrdiff_t)b);
    SWAP(const gw_table *, table->head.inner, a, b);
    for (gwi_index *index = table->indexes; index < table->indexes + table->head.index_count; index++)
        for (uint16_t *part = index->file.columns; part < index->file.columns + index->file.column_count; part++)
            *part = (uint16_t)(*part == a ? b : *part == b ? a : *part);
}

static int compare_label_names(const void *a, const void *b)
{
    return gwi_compare_names(((const gw_value *)a)->text, ((const gw_value *)b)->text);
}

static int compare_label_numbers(const void *a, const void *b)
{
    int64_t first = ((const gw_value *)a)->integer, second = ((const gw_value *)b)->integer;
    return (first > second) - (first < second);
}

// Finds a known label that has a twin among `labels` by `compare`, but differs from it otherwise.
static const gw_value *find_clash(gw_value *labels, uint32_t count, const gw_table *known, int column,
                                  int (*compare)(const void *a, const void *b), gw_value *old)
{
    qsort(labels, count, sizeof *labels, compare);
    for (uint32_t i = 0; gw_table_label(known, column, i, old) == GW_OK; i++) {
        const gw_value *twin = bsearch(old, labels, count, sizeof *labels, compare);
        if (twin && (compare_label_names(twin, old) || compare_label_numbers(twin, old)))
            return twin;
    }
    return NULL;
}

// A label may be new or gone, but a number keeps its name, and a name its number.
static gw_status check_labels(const gw_table *table, const gw_table *known, int column, const char *owner,
                              gw_error *error)
{
    gw_value old, label;
    uint32_t count = table->columns[column].file.label_count, same = 0;
    while (gw_table_label(known, column, same, &old) == GW_OK && gw_table_label(table, column, same, &label) == GW_OK &&
           !compare_label_names(&label, &old) && !compare_label_numbers(&label, &old))
        same++;
    if (same == count || same == known->columns[column].file.label_count)
        return GW_OK;
    gw_value *labels = gwi_allocate(&table->config->allocator, count * sizeof *labels);
    if (!labels)
        return GWI_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++)
        gw_table_label(table, column, i, &labels[i]);
    gw_status status = GW_OK;
    const gw_value *twin;
    if (find_clash(labels, count, known, column, compare_label_names, &old))
        status = DIFFERS(error, "%s has another number for the label %.60s", owner, old.text);
    else if ((twin = find_clash(labels, count, known, column, compare_label_numbers, &old)) != NULL)
        status = DIFFERS(error, "%s has the label %.60s under the number of %.60s", owner, twin->text, old.text);
    gwi_release(&table->config->allocator, labels, count * sizeof *labels);
    return status;
}

static gw_status check_column(const gw_table *table, const gw_table *known, int column, gw_error *error)
{
    gw_column_info found, wanted;
    gw_table_column_info(table, column, &found);
    gw_table_column_info(known, column, &wanted);
    char owner[160];
    snprintf(owner, sizeof owner, "column %.60s of table %.80s", found.name, table->name);
    if (found.type != wanted.type || found.is_list != wanted.is_list)
        return DIFFERS(error, "%s is %s%s in place of %s%s", owner, gwi_type_name(found.type),
                       found.is_list ? "[]" : "", gwi_type_name(wanted.type), wanted.is_list ? "[]" : "");
    if (found.nullable && !wanted.nullable)
        return DIFFERS(error, "%s may now be empty", owner);
    if (known->columns[column].file.has_spellings && !table->columns[column].file.has_spellings)
        return DIFFERS(error, "%s is a declared in place of an inferred double, and so lacks its text", owner);
    if (wanted.target && !gwi_is_nested(wanted.type) &&
        (!found.target || gwi_compare_names(found.target->name, wanted.target->name) != 0))
        return DIFFERS(error, "%s no longer refers to table %.60s", owner, wanted.target->name);
    return check_labels(table, known, column, owner, error);
}

static gw_status match_index(gw_table *table, const gw_table *known, uint32_t number, gw_error *error)
{
    const gwi_file_index *wanted = &known->indexes[number].file;
    const char *name = name_in(known, wanted->name);
    uint32_t at = number;
    while (number != GW_KEY_INDEX && at < table->head.index_count &&
           gwi_compare_names(name_in(table, table->indexes[at].file.name), name) != 0)
        at++;
    if (at >= table->head.index_count)
        return DIFFERS(error, "table %.80s lacks the index %.60s", table->name, name);
    SWAP(gwi_index, table->indexes, number, at);
    SWAP(gwi_grouping, table->head.groupings, number, at);
    const gwi_file_index *found = &table->indexes[number].file;
    if (found->column_count == wanted->column_count && found->unique >= wanted->unique &&
        memcmp(found->columns, wanted->columns, wanted->column_count * sizeof *wanted->columns) == 0)
        return GW_OK;
    if (number != GW_KEY_INDEX)
        return DIFFERS(error, "table %.80s has changed the index %.60s", table->name, name);
    if (wanted->column_count == 0) // a program that knew no key uses none
        return GW_OK;
    return DIFFERS(error, "table %.80s has another key than %.60s", table->name, name);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static gw_status match_table(gw_table *table, const gw_table *known, gw_error *error)
{
    gw_status status = GW_OK;
    for (uint32_t number = 0; number < known->head.column_count && status == GW_OK; number++) {
        const char *name = name_in(known, known->columns[number].file.name);
        uint32_t at = number;
        while (at < table->head.column_count && gwi_compare_names(name_in(table, table->columns[at].file.name), name))
            at++;
        if (at >= table->head.column_count)
            return DIFFERS(error, "table %.80s lacks the column %.60s", table->name, name);
        swap_columns(table, number, at);
        status = check_column(table, known, (int)number, error);
        if (status == GW_OK && known->head.inner[number])
            status = match_table((gw_table *)table->head.inner[number], known->head.inner[number], error);
    }
    for (uint32_t number = 0; number < known->head.index_count && status == GW_OK; number++)
        status = match_index(table, known, number, error);
    return status;
}

gw_status gwi_config_renumber(gw_config *config, const gw_config *known, gw_error *error)
{
    uint32_t count = 0;
    for (; count < known->table_count; count++) {
        gw_table *table = gwi_config_table(config, known->numbered[count]->name);
        if (!table || table->is_numbered)
            return DIFFERS(error, "the file lacks the table %.80s", known->numbered[count]->name);
        gw_status status = match_table(table, known->numbered[count], error);
        if (status != GW_OK)
            return status;
        table->is_numbered = true;
        config->numbered[count] = table;
    }
    for (uint32_t i = 0; i < config->table_count; i++) {
        gw_table *table = config->tables[i];
        if (!table->is_numbered)
            config->numbered[count++] = table;
        table->is_numbered = false;
    }
    config->numbered_for = known->numbered_for;
    return GW_OK;
}
