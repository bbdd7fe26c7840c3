// Checks that nested values are trees. Were two to share their parts, a forged file of a kilobyte could hold a value
// that takes for ever to print, or to copy into a script's tables.
#include "base/error.h"
#include "config/reader.h"

// `cell` is a first row and a count, whose rows must come after all that are taken.
static bool take_rows(uint64_t cell, uint64_t *taken)
{
    uint64_t first = (uint32_t)cell, count = cell >> 32;
    bool is_free = (count == 0) | (first >= *taken);
    *taken = count ? first + count : *taken;
    return is_free;
}

static bool take_parts_of_any(const gw_table *any, uint64_t *taken)
{
    if (any->head.column_count != GWI_ANY_BITS + 1 || gwi_place_in(any, GWI_ANY_TYPE)->type != GW_TYPE_UINT8 ||
        gwi_place_in(any, GWI_ANY_NAME)->type != GW_TYPE_STRING ||
        gwi_place_in(any, GWI_ANY_BITS)->type != GW_TYPE_INT64)
        return false;
    bool is_tree = true;
    for (size_t row = 0; row < any->head.rows_size; row += any->head.row_size) {
        uint8_t type = gwi_load_uint8(any->head.rows, row + gwi_place_in(any, GWI_ANY_TYPE)->offset);
        uint64_t bits = gwi_load_uint64(any->head.rows, row + gwi_place_in(any, GWI_ANY_BITS)->offset);
        is_tree &= take_rows(gwi_is_nested(type) ? bits : 0, taken);
    }
    return is_tree;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_DEPTH
static bool holds_trees(const gw_table *table)
{
    bool is_tree = true;
    for (int column = 0; column < (int)table->head.column_count && is_tree; column++) {
        const gw_table *inner = table->head.inner[column];
        if (!inner)
            continue;
        uint64_t taken = 0;
        for (size_t at = gwi_place_in(table, column)->offset; at < table->head.rows_size; at += table->head.row_size)
            is_tree &= take_rows(gwi_load_uint64(table->head.rows, at), &taken);
        is_tree = is_tree && (table->columns[column].file.type != GW_TYPE_ANY || take_parts_of_any(inner, &taken)) &&
                  taken <= inner->head.row_count && holds_trees(inner);
    }
    return is_tree;
}

gw_status gwi_check_trees(const gw_config *config, gw_error *error)
{
    for (uint32_t i = 0; i < config->table_count; i++)
        if (!holds_trees(config->tables[i]))
            return GWI_FAIL(error, GW_ERROR_CORRUPT, "the nested values of table %.80s are damaged",
                            config->tables[i]->name);
    return GW_OK;
}
