// What a config says about itself: tables, columns, indexes and labels.
#include "base/error.h"
#include "config/reader.h"

uint64_t gw_config_schema_hash(const gw_config *config)
{
    return config ? config->header.schema_hash : 0;
}

int gw_config_table_count(const gw_config *config)
{
    return config ? (int)config->table_count : 0;
}

const gw_table *gw_config_table_at(const gw_config *config, int position)
{
    return config && (uint32_t)position < config->table_count ? gwi_config_shown(config)->numbered[position] : NULL;
}

gw_table *gwi_config_table(const gw_config *config, const char *name)
{
    for (int low = 0, high = (int)config->table_count; low < high;) {
        int middle = low + (high - low) / 2, order = gwi_compare_names(config->tables[middle]->name, name);
        if (order == 0)
            return config->tables[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const gw_table *gw_config_table(const gw_config *config, const char *name)
{
    return config && name ? gwi_config_table(gwi_config_shown(config), name) : NULL;
}

const char *gw_table_name(const gw_table *table)
{
    return table ? table->name : NULL;
}

int gw_table_column_count(const gw_table *table)
{
    return table ? (int)table->head.column_count : 0;
}

int gw_table_index_count(const gw_table *table)
{
    return table ? (int)table->head.index_count : 0;
}

int gw_table_column(const gw_table *table, const char *name)
{
    for (int i = 0; name && i < gw_table_column_count(table); i++)
        if (gwi_compare_names(table->config->names + table->columns[i].file.name, name) == 0)
            return i;
    return -1;
}

int gw_table_index(const gw_table *table, const char *name)
{
    for (int i = 0; name && i < gw_table_index_count(table); i++)
        if (gwi_compare_names(table->config->names + table->indexes[i].file.name, name) == 0)
            return i;
    return -1;
}

gw_status gw_table_column_info_sized(size_t info_size, const gw_table *table, int column, gw_column_info *info)
{
    if (column < 0 || column >= gw_table_column_count(table))
        return table ? GW_ERROR_NO_COLUMN : GW_ERROR_NO_TABLE;
    const gwi_file_column *file = &table->columns[column].file;
    gw_column_info ours = {
        .name = table->config->names + file->name,
        .type = file->type,
        .is_list = file->is_list,
        .nullable = file->nullable,
        .target = file->target ? table->config->tables[file->target - 1] : NULL,
        .enum_name = table->config->names + file->enum_name,
        .label_count = file->label_count,
        .offset = file->offset,
        .null_bit = file->null_bit,
    };
    gwi_desc_copy(info, info_size, &ours, sizeof ours, NULL);
    return GW_OK;
}

gw_status gw_table_index_info_sized(size_t info_size, const gw_table *table, int index, gw_index_info *info)
{
    if (index < 0 || index >= gw_table_index_count(table))
        return table ? GW_ERROR_NO_INDEX : GW_ERROR_NO_TABLE;
    const gwi_file_index *file = &table->indexes[index].file;
    gw_index_info ours = {table->config->names + file->name, file->unique, file->column_count, {0}};
    for (int i = 0; i < ours.column_count; i++)
        ours.columns[i] = file->columns[i];
    gwi_desc_copy(info, info_size, &ours, sizeof ours, NULL);
    return GW_OK;
}

gw_status gw_table_label(const gw_table *table, int column, uint32_t position, gw_value *label)
{
    if (column < 0 || column >= gw_table_column_count(table))
        return table ? GW_ERROR_NO_COLUMN : GW_ERROR_NO_TABLE;
    if (position >= table->columns[column].file.label_count)
        return GW_ERROR_NOT_FOUND;
    gwi_file_label file;
    memcpy(&file, table->columns[column].labels + position * sizeof file, sizeof file);
    *label = (gw_value){GW_TYPE_ENUM, .integer = file.number, .text = table->config->names + file.name};
    return GW_OK;
}

bool gwi_label_number(const gw_table *table, int column, const char *text, int64_t *number)
{
    gw_value label;
    for (uint32_t i = 0; gw_table_label(table, column, i, &label) == GW_OK; i++) {
        if (gwi_compare_names(label.text, text) == 0) {
            *number = label.integer;
            return true;
        }
    }
    return false;
}
