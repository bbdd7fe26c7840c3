// In XML and JSON each row names its own columns, so a slip in a name makes a new column and leaves a null behind.
#include "base/ascii.h"
#include "config/compiler/items.h"

typedef struct usage {
    const gwi_draft_column *column;
    uint32_t count, first_row;
} usage;

static bool has_value(const gwi_draft *table, const gwi_draft_column *column, uint32_t row)
{
    return gwi_item_at(table, column, row).kind != GWI_CELL_EMPTY;
}

bool gwi_is_slip(const char *name, const char *meant)
{
    if (!gwi_is_misspelling(name, meant))
        return false;
    size_t part = 0; // of a dotted name, where the two differ
    for (size_t i = 0; name[i] && gwi_lower(name[i]) == gwi_lower(meant[i]); i++)
        part = name[i] == '.' ? i + 1 : part;
    // Both of hp and mp are meant, and both of gold and cold.
    return GWI_MAX(strcspn(name + part, "."), strcspn(meant + part, ".")) >= 4 &&
           gwi_compare_names(name + part + 1, meant + part + 1) != 0;
}

static bool is_rarer(const usage *rare, const usage *usual)
{
    return (usual->count == 0 && usual->column->spec.declared) || 2 * rare->count <= usual->count;
}

static bool share_a_row(const gwi_draft *table, const usage *rare, const usage *usual)
{
    for (uint32_t row = rare->first_row; row < table->row_count; row++)
        if (has_value(table, rare->column, row) && has_value(table, usual->column, row))
            return true;
    return false;
}

void gwi_check_spelling(gwi_build *build, const gwi_draft *table)
{
    if (!table->sheet->has_records || table->sheet->is_aside || !table->rows)
        return;
    GWI_ARRAY(usage) usages = {0};
    GWI_EACH (const gwi_draft_column, column, table->columns)
        if (!GWI_PUSH(build, &usages, (usage){.column = column}))
            return;
    for (uint32_t row = 0; row < table->row_count; row++)
        GWI_EACH (usage, used, usages)
            if (has_value(table, used->column, row) && used->count++ == 0)
                used->first_row = row;
    uint32_t fewest = table->row_count;
    GWI_EACH (const usage, used, usages)
        fewest = GWI_MIN(fewest, used->count);
    GWI_EACH (const usage, rare, usages) {
        const char *name = rare->column->name;
        if (rare->count == 0 || rare->count + fewest > table->row_count || rare->column->spec.declared)
            continue;
        GWI_EACH (const usage, usual, usages) {
            const char *meant = usual->column->name;
            bool is_tie = rare->count == 1 && usual->count == 1 && rare > usual; // which proves nothing
            if (rare->count + usual->count > table->row_count || !(is_tie || is_rarer(rare, usual)) ||
                !gwi_is_slip(name, meant) || share_a_row(table, rare, usual))
                continue;
            gwi_place place = gwi_cell_place_of(table, rare->column, rare->first_row);
            if (is_tie || table->owner) { // where optional members are the rule
                gwi_warn(build, place,
                         "another row has %s; if both names are meant, give this one a type in the schema",
                         GWI_QUOTE(meant));
                continue;
            }
            gwi_error(build, place, "the %s %s in place of this name; correct it, or give it a type in the schema",
                      usual->count ? "other rows have" : "schema has", GWI_QUOTE(meant));
            break;
        }
    }
    gwi_drop(build, usages.items);
}
