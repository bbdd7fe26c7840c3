#include "tests/config/tables.h"

gw_config *compile_csv(const char *text, const char *key, const char *index)
{
    gw_table_source source = {"t.csv", text, strlen(text)};
    gw_error error = {0};
    gw_config *config = gw_config_compile(&(gw_compile_desc){&source, 1, .keys = &key, .key_count = key != NULL,
                                                             .indexes = &index, .index_count = index != NULL},
                                          &error);
    assert_string_equal(error.message, "");
    return config;
}

int64_t int_at(const gw_table *table, const gw_row *row, const char *column)
{
    int64_t value = 0;
    assert_ok(gw_table_int(table, row, gw_table_column(table, column), &value));
    return value;
}
