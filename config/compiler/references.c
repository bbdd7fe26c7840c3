// Columns that name a row of another table.
#include "config/compiler/draft.h"

gwi_draft *gwi_find_table(const gwi_compiler *compiler, gw_text name)
{
    size_t number = gwi_number_named(&compiler->table_numbers, name);
    return number == SIZE_MAX ? NULL : &compiler->tables.items[number];
}

bool gwi_is_unread(const gwi_compiler *compiler, gw_text name)
{
    for (size_t i = 0; i < compiler->unread.count; i++) {
        gw_text rest = name;
        if (gwi_skip(&rest, compiler->unread.items[i]) && (rest.size == 0 || *rest.data == '.'))
            return true;
    }
    return false;
}

static gwi_draft *find_target(const gwi_compiler *compiler, const gwi_draft *table, const char *name)
{
    gwi_draft *target = gwi_find_table(compiler, gwi_text(name));
    if (!target) // another sheet of the same workbook
        target = gwi_find_table(compiler, gwi_text(gwi_join(compiler->build, table->sheet->source->stem, ".", name)));
    gw_text last = gwi_text(strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
    if (!target && table->style == GWI_LUBAN && gwi_skip(&last, "Tb")) // item.TbItem is the table of item.xlsx
        target = gwi_find_table(compiler, last);
    return target;
}

static gwi_draft_column *target_key(const gwi_draft_column *column)
{
    return column->target->indexes.items[GW_KEY_INDEX].columns[0];
}

static void resolve(gwi_compiler *compiler, const gwi_draft *table, gwi_draft_column *column)
{
    const char *name = column->spec.reference;
    gwi_draft *target = find_target(compiler, table, name);
    if (!target && !gwi_is_unread(compiler, gwi_text(name)))
        gwi_error(compiler->build, column->declaration, "there is no table %s to refer to", GWI_QUOTE(name));
    if (!target || target->is_faulty)
        return;
    target->indexes.items[GW_KEY_INDEX].is_guess = false;
    if (target->indexes.items[GW_KEY_INDEX].column_count == 1)
        column->target = target;
    else
        gwi_error(compiler->build, column->declaration, "a reference needs the key of table %s to be one column",
                  target->name);
}

// A reference without a type of its own takes that of the key, which may be such a reference too.
static void take_type(const gwi_compiler *compiler, gwi_draft_column *column)
{
    const gwi_draft_column *key = column;
    for (size_t steps = 0; key->is_inferred && key->target && steps < compiler->tables.count; steps++)
        key = target_key(key);
    if (key->is_faulty || gwi_is_nested(key->spec.type) || (key->is_inferred && column->target->row_count == 0))
        return;
    column->spec.type = key->spec.type;
    column->spec.enumeration = key->spec.enumeration;
}

// A reference holds the number of its label, so both enums must number it alike.
static void check_labels(gwi_build *build, const gwi_draft_column *column, const gwi_draft_column *key)
{
    GWI_EACH (const gwi_label, label, column->spec.enumeration.labels) {
        const gwi_label *theirs = gwi_label_numbered(&key->spec.enumeration, label->number);
        if (theirs && gwi_compare_names(theirs->name, label->name) != 0) {
            gwi_error(build, column->declaration, "the label %s has the number of %s in table %s; use the type ref(%s)",
                      GWI_QUOTE(label->name), GWI_QUOTE(theirs->name), column->target->name, column->target->name);
            return;
        }
    }
}

static void check_type(gwi_build *build, gwi_draft_column *column)
{
    const gwi_draft_column *key = target_key(column);
    check_labels(build, column, key);
    gw_type ours = column->spec.type, theirs = key->spec.type;
    if (key->is_faulty || ours == theirs || (gwi_is_integer(ours) && gwi_is_integer(theirs)) ||
        column->target->row_count == 0)
        return;
    gwi_error(build, column->declaration, "the column has type %s, but the key of table %s has type %s",
              gw_type_name(ours), column->target->name, gw_type_name(theirs));
    column->target = NULL;
}

void gwi_resolve_references(gwi_compiler *compiler)
{
    GWI_EACH (gwi_draft *, table, compiler->all)
        GWI_EACH (gwi_draft_column, column, (*table)->columns)
            if (column->spec.reference && !(*table)->is_faulty && !column->is_faulty &&
                !gwi_is_nested(column->spec.type))
                resolve(compiler, *table, column);
    for (int checking = 0; checking < 2; checking++)
        GWI_EACH (gwi_draft *, table, compiler->all)
            GWI_EACH (gwi_draft_column, column, (*table)->columns)
                if (column->target && checking)
                    check_type(compiler->build, column);
                else if (column->target)
                    take_type(compiler, column);
}

static bool has_key(const gwi_draft *table, gw_value value)
{
    const gwi_draft_index *index = &table->indexes.items[GW_KEY_INDEX];
    const gwi_draft_column *key = index->columns[0];
    uint32_t row = gwi_hash_find(&index->hash, gwi_hash_key(index->hash.seed, &value, 1));
    if (gwi_keys_repeat(table, index))
        row = gwi_row_in_order(index, index->groups.items[row]);
    if (row >= table->row_count || key->states[row] != GWI_FILLED)
        return false;
    gw_value found = gwi_value_of(key, key->values[row]);
    if (value.text)
        return found.text && strcmp(found.text, value.text) == 0;
    return found.integer == value.integer && found.real == value.real;
}

const char *gwi_empty_reference_advice(gwi_build *build, const gwi_draft_column *column, bool is_item)
{
    if (is_item)
        return column->spec.is_gathered ? "fill it, or give --empty null" : "fill it, or remove the item";
    return gwi_join(build, "fill it, make the type ref(", column->spec.reference, ")?, or give --empty null");
}

static void check_reference(gwi_build *build, const gwi_draft *table, const gwi_draft_column *column, uint32_t row,
                            uint32_t node, uint64_t word)
{
    gw_value value = gwi_value_of(column, word);
    char text[GW_VALUE_TEXT_BYTES];
    if ((!word && column->spec.zero_refers_to_nothing) || has_key(column->target, value))
        return;
    gwi_node part = node ? table->sheet->source->nodes.items[node] : gwi_draft_node(table, column, row);
    gwi_place place = gwi_part_place_of(table, column, row, part.spot);
    gwi_quoted key = gwi_quote(gwi_text(gw_value_format(&value, text)));
    if (gwi_is_blank(table->sheet, part.cell))
        gwi_error(build, place, "the cell is empty and counts as %s, which is not a key of table %s; %s", key.text,
                  column->target->name,
                  column->spec.fallback ? "fill it, or change the default"
                                        : gwi_empty_reference_advice(build, column, node != 0));
    else
        gwi_error(build, place, "%s is not a key of table %s", key.text, column->target->name);
}

void gwi_check_references(gwi_build *build, const gwi_draft *table)
{
    GWI_EACH (const gwi_draft_column, column, table->columns) {
        if (column->is_faulty || !column->target || !column->target->indexes.items[GW_KEY_INDEX].hash.slots)
            continue;
        for (uint32_t row = 0; row < table->row_count; row++) {
            uint64_t word = column->values[row];
            size_t count = column->states[row] != GWI_FILLED ? 0 : column->spec.is_list ? (uint32_t)word : 1;
            gwi_cell cell = gwi_draft_cell(table, column, row);
            for (uint32_t i = 0; i < count; i++)
                check_reference(build, table, column, row, gwi_has_parts(cell) && cell.offset ? cell.offset + i : 0,
                                column->spec.is_list ? column->items.items[(word >> 32) + i] : word);
        }
    }
}
