// Which indexes a table has.
#include "config/compiler/draft.h"

static bool add_part(gwi_build *build, const gwi_draft *table, gwi_draft_index *index, gwi_draft_column *column,
                     gwi_place place)
{
    if (index->column_count == GW_MAX_INDEX_COLUMNS)
        return gwi_error(build, place, "an index of table %s is over the limit of %d columns", table->name,
                         GW_MAX_INDEX_COLUMNS);
    index->name = index->column_count ? gwi_join(build, index->name, "+", column->name) : column->name;
    index->columns[index->column_count++] = column;
    return true;
}

static bool add_parts(gwi_build *build, const gwi_draft *table, gwi_draft_index *index, gw_text names, gwi_place place)
{
    for (names = gwi_trim(names); names.size; gwi_skip(&names, "+")) {
        // A name may hold a + itself.
        gw_text name = gwi_trim(gwi_text_take_until(&names, gwi_find_column(table, names) ? "" : "+"));
        gwi_draft_column *column = gwi_find_column(table, name);
        if (!column)
            return gwi_error(build, place, "table %s has no column %s to make a key or an index of", table->name,
                             gwi_quote(name).text);
        if (!add_part(build, table, index, column, place))
            return false;
    }
    return true;
}

void gwi_add_index(gwi_build *build, gwi_draft *table, const char *name, gw_text columns, bool unique, gwi_place place)
{
    gwi_draft_index index = {.unique = unique};
    if (!add_parts(build, table, &index, columns, place))
        return;
    if (index.column_count == 0) {
        gwi_error(build, place, "an index of table %s names no column", table->name);
        return;
    }
    index.name = name ? name : index.name;
    GWI_EACH (gwi_draft_index, known, table->indexes) {
        if (gwi_compare_names(known->name, index.name) != 0)
            continue;
        known->unique |= unique;
        if (memcmp(known->columns, index.columns, sizeof index.columns) != 0)
            gwi_error(build, place, "table %s has two indexes named %s", table->name, GWI_QUOTE(index.name));
        return;
    }
    (void)GWI_PUSH(build, &table->indexes, index);
}

static bool has_a_value_in_each_row(const gwi_draft *table, const gwi_draft_column *column)
{
    for (uint32_t row = 0; row < table->row_count; row++) {
        gwi_cell cell = gwi_draft_cell(table, column, row);
        if (gwi_has_parts(cell) || gwi_is_blank(table->sheet, cell))
            return false;
    }
    return true;
}

static bool check_ids(gwi_build *build, const gwi_draft *table, const gwi_draft_column *id)
{
    for (uint32_t row = 0; row < table->row_count && table->sheet->source->nodes.count; row++)
        if (gwi_has_parts(gwi_draft_cell(table, id, row)))
            return gwi_error(build, gwi_cell_place_of(table, id, row),
                             "the key is not one value; name another with --key, or none with --key ''");
    return true;
}

// In XML and JSON, nobody chose which value comes first.
static bool suggest_key(gwi_build *build, const gwi_draft *table, gwi_draft_index *key)
{
    GWI_EACH (gwi_draft_column, column, table->columns)
        if (column->spec.key && !add_part(build, table, key, column, column->declaration))
            return false;
    gwi_draft_column *id = gwi_find_column(table, gwi_text("id"));
    if (!id && table->sheet->is_keyless)
        return true;
    if (id && !key->column_count && !id->spec.declared && !check_ids(build, table, id))
        return false;
    key->is_guess = !id && !key->column_count && table->sheet->has_records;
    if (key->is_guess && !has_a_value_in_each_row(table, table->columns.items)) {
        gwi_warn(
            build, gwi_place_of(table->sheet, NULL, 0),
            "table %s has no key, since it has no id and %s is not one value in each row; --key names one, or says so",
            table->name, GWI_QUOTE(table->columns.items->name));
        return true;
    }
    return key->column_count || add_part(build, table, key, id ? id : table->columns.items, (gwi_place){0});
}

void gwi_add_key(gwi_build *build, gwi_draft *table, gw_text columns, gwi_place place)
{
    gwi_draft_index key = {"", .unique = true, .is_named = columns.data != NULL};
    if (!(columns.data ? add_parts(build, table, &key, columns, place) : suggest_key(build, table, &key))) {
        table->is_faulty = true;
        return;
    }
    for (size_t i = 0; i < key.column_count; i++) {
        key.columns[i]->is_key = true;
        if (!gwi_is_shipped(build, key.columns[i]))
            gwi_error(build, key.columns[i]->declaration, "a key cannot be for the server only");
    }
    table->is_faulty = !GWI_PUSH(build, &table->indexes, key);
    GWI_EACH (gwi_draft_column, column, table->columns)
        if (column->spec.index || column->spec.unique)
            gwi_add_index(build, table, NULL, gwi_text(column->name), column->spec.unique, column->declaration);
}
