/** Reads a warm-up manifest from a config table. Only a game that includes this header needs both libraries. */
#ifndef GAMEWIRE_WARMUP_TABLE_H
#define GAMEWIRE_WARMUP_TABLE_H

#include <gamewire/config.h>
#include <gamewire/pool.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The tools put a ' before a name that a spreadsheet would run. */
static inline const char *gwi_manifest_unguard(const char *text)
{
    char first = text[strspn(text, " '")];
    return text + (text[0] == '\'' && first && strchr("=+-@\t\r", first));
}

enum {
    GWI_MANIFEST_TEXT_BYTES = 1100,
};

/* A cell as text, without spaces around it. A column of names such as 1001 is compiled to integers. */
static inline const char *gwi_manifest_text(const gw_table *table, const gw_row *row, const char *column,
                                            char text[GWI_MANIFEST_TEXT_BYTES])
{
    gw_value value = gw_key_string(NULL);
    gw_table_value(table, row, gw_table_column(table, column), &value);
    *text = 0;
    if (value.type >= GW_TYPE_INT8 && value.type <= GW_TYPE_UINT64)
        snprintf(text, GWI_MANIFEST_TEXT_BYTES, "%lld", (long long)value.integer);
    else if (value.type == GW_TYPE_FLOAT || value.type == GW_TYPE_DOUBLE)
        snprintf(text, GWI_MANIFEST_TEXT_BYTES, "%.15g", value.real);
    else if (value.type == GW_TYPE_STRING || value.type == GW_TYPE_ENUM)
        snprintf(text, GWI_MANIFEST_TEXT_BYTES, "%s", value.text + strspn(value.text, " \t"));
    else if (value.type != GW_TYPE_NULL)
        snprintf(text, GWI_MANIFEST_TEXT_BYTES, "(neither text nor a number)");
    for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
        text[--length] = 0;
    return gwi_manifest_unguard(text);
}

/* -1 unless it is a whole number from 0. Going by the text finds the one bad cell that made a column into strings. */
static inline int64_t gwi_manifest_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 10 && !text[digits] ? strtoll(text, NULL, 10) : -1;
}

static inline gw_status gwi_manifest_refuse(const gw_table *table, const char *name, const char *fault, gw_error *error)
{
    if (error) {
        error->status = GW_ERROR_ARGUMENT;
        snprintf(error->message, sizeof error->message, "warm-up table %.100s: %s%.200s",
                 table ? gw_table_name(table) : "(NULL)", fault, name);
    }
    return GW_ERROR_ARGUMENT;
}

/** gw_warmup_add for each row of a table with the columns `name`, `count` and perhaps `category`. Call it for the
 *  global manifest and for the scene's. The table may be closed afterwards. After an error, the rows before the bad
 *  one have been added. `name` must be the table's key, as it is when it comes first. The tools write a ' before a name
 *  that a spreadsheet would run as a formula, and this drops it. */
static inline gw_status gw_warmup_add_table(gw_warmup *warmup, const gw_table *table, gw_error *error)
{
    if (gw_table_column(table, "name") < 0 || gw_table_column(table, "count") < 0)
        return gwi_manifest_refuse(table, "", table ? "it needs the columns name and count" : "there is no such table",
                                   error);
    gw_status status = GW_OK;
    for (uint32_t i = 0; i < gw_table_row_count(table) && status == GW_OK; i++) {
        const gw_row *row = gw_table_row(table, i);
        char name_text[GWI_MANIFEST_TEXT_BYTES], text[GWI_MANIFEST_TEXT_BYTES];
        const char *name = gwi_manifest_text(table, row, "name", name_text);
        int64_t count = gwi_manifest_number(gwi_manifest_text(table, row, "count", text));
        if (count < 0 || count > INT32_MAX)
            return gwi_manifest_refuse(table, name, "a count is a whole number from 0; see the row of ", error);
        status = gw_warmup_add(warmup, name, (size_t)count, gwi_manifest_text(table, row, "category", text), error);
    }
    return status;
}

#endif
