#include "tests/config/tables.h"

static const char items[] = "id,name,price,weight,sold,kind,big,tags,next,parts,day\n"
                            "int,string,int?,float,bool,\"enum(a=3,b=-1)\",ulong,string[]?,ref(t)?,int[]#ref=t,date\n"
                            "7,Sword,120,0.5,true,b,18446744073709551615,x|y,9,9|7,1970-01-11\n"
                            "9,,,2,no,A,5,,,,1969-12-31\n";

TEST(each_getter_reads_its_type)
{
    gw_config *config = compile_csv(items, NULL, NULL);
    const gw_table *table = gw_config_table(config, "T");
    const gw_row *row = gw_table_find(table, 7);
    const char *text = NULL;
    double real = 0;
    bool flag = false;
    gw_value value;
    assert_int_equal(int_at(table, row, "PRICE"), 120);
    assert_int_equal(int_at(table, row, "kind"), -1);
    assert_int_equal(int_at(table, row, "day"), 10);
    assert_int_equal(int_at(table, gw_table_find(table, 9), "day"), -1);
    assert_ok(gw_table_string(table, row, 1, &text));
    assert_string_equal(text, "Sword");
    assert_ok(gw_table_string(table, row, 5, &text));
    assert_string_equal(text, "b");
    assert_ok(gw_table_float(table, row, 3, &real));
    assert_true(real == 0.5);
    assert_ok(gw_table_float(table, row, 2, &real));
    assert_true(real == 120);
    assert_ok(gw_table_bool(table, row, 4, &flag));
    assert_true(flag);
    assert_ok(gw_table_value(table, row, 6, &value));
    assert_true(value.type == GW_TYPE_UINT64 && (uint64_t)value.integer == UINT64_MAX);
    gw_config_close(config);
}

TEST(an_inferred_number_reads_as_a_number_and_as_it_was_typed)
{
    gw_config *config = compile_csv("id,patch,plain\n1,1e3,1.5\n2, 1.10,2\n3,,3\n", NULL, NULL);
    const gw_table *table = gw_config_table(config, "t");
    const char *text = NULL;
    double real = 0;
    assert_ok(gw_table_float(table, gw_table_find(table, 2), 1, &real));
    assert_true(real > 1.09 && real < 1.11);
    assert_ok(gw_table_string(table, gw_table_find(table, 2), 1, &text));
    assert_string_equal(text, "1.10");
    assert_ok(gw_table_string(table, gw_table_find(table, 1), 1, &text));
    assert_string_equal(text, "1e3");
    assert_status(gw_table_string(table, gw_table_find(table, 3), 1, &text), GW_ERROR_NULL);
    assert_ok(gw_table_string(table, gw_table_find(table, 1), 2, &text));
    assert_string_equal(text, "1.5");
    gw_config_close(config);
}

TEST(the_schema_hash_says_whether_a_double_reads_as_text)
{
    gw_config *config = compile_csv("id,n\n1,1.10\n", NULL, NULL), *edited = compile_csv("id,n\n1,1.11\n", NULL, NULL);
    gw_config *declared = compile_csv("id,n\nint,double\n1,1.10\n", NULL, NULL);
    assert_true(gw_config_schema_hash(config) == gw_config_schema_hash(edited));
    assert_true(gw_config_schema_hash(config) != gw_config_schema_hash(declared));
    const gw_table *table = gw_config_table(declared, "t");
    const char *text;
    assert_status(gw_table_string(table, gw_table_find(table, 1), 1, &text), GW_ERROR_TYPE);
    gw_config_close(declared);
    gw_config_close(edited);
    gw_config_close(config);
}

TEST(a_wrong_name_or_type_is_an_error_and_leaves_the_result_alone)
{
    gw_config *config = compile_csv(items, NULL, NULL), *other = compile_csv(items, NULL, NULL);
    const gw_table *table = gw_config_table(config, "t"), *none = gw_config_table(config, "u");
    const gw_row *row = gw_table_find(table, 7);
    int64_t value = 42;
    assert_status(gw_table_int(none, gw_table_find(none, 7), gw_table_column(none, "id"), &value), GW_ERROR_NO_TABLE);
    assert_status(gw_table_int(table, row, gw_table_column(table, "cost"), &value), GW_ERROR_NO_COLUMN);
    assert_status(gw_table_int(table, row, gw_table_column_count(table), &value), GW_ERROR_NO_COLUMN);
    assert_status(gw_table_int(table, gw_table_find(table, 8), 0, &value), GW_ERROR_NO_ROW);
    assert_status(gw_table_int(table, gw_table_find(gw_config_table(other, "t"), 7), 0, &value), GW_ERROR_NO_ROW);
    assert_status(gw_table_int(table, gw_table_find(table, 9), 2, &value), GW_ERROR_NULL);
    assert_status(gw_table_int(table, row, 6, &value), GW_ERROR_TOO_LARGE);
    for (const int *column = (const int[]){1, 3, 4, 9, -1}; *column >= 0; column++)
        assert_status(gw_table_int(table, row, *column, &value), GW_ERROR_TYPE);
    assert_int_equal(value, 42);
    assert_status(gw_table_float(table, row, 6, &(double){0}), GW_ERROR_TOO_LARGE);
    assert_status(gw_table_string(table, row, 0, &(const char *){NULL}), GW_ERROR_TYPE);
    assert_status(gw_table_list(table, row, 0, &(gw_list){0}), GW_ERROR_TYPE);
    assert_status(gw_table_follow(table, row, 0, &row), GW_ERROR_TYPE);
    gw_config_close(config);
    gw_config_close(other);
}

TEST(lists_and_references_lead_to_values_and_rows)
{
    gw_config *config = compile_csv(items, NULL, NULL);
    const gw_table *table = gw_config_table(config, "t");
    const gw_row *sword = gw_table_find(table, 7), *plain = gw_table_find(table, 9), *target = NULL;
    gw_list list;
    gw_value item;
    assert_ok(gw_table_list(table, sword, 7, &list));
    assert_ok(gw_list_value(&list, 1, &item));
    assert_string_equal(item.text, "y");
    assert_status(gw_list_value(&list, 2, &item), GW_ERROR_NOT_FOUND);
    assert_status(gw_table_list(table, plain, 7, &list), GW_ERROR_NULL);
    assert_ok(gw_table_follow(table, sword, 8, &target));
    assert_ptr_equal(target, plain);
    assert_status(gw_table_follow(table, plain, 8, &target), GW_ERROR_NULL);
    assert_ok(gw_table_list(table, sword, 9, &list));
    assert_memory_equal(list.items, ((int32_t[]){9, 7}), 8);
    assert_ok(gw_list_follow(&list, 1, &target));
    assert_ptr_equal(target, sword);
    gw_config_close(config);
}

TEST(the_exported_calls_agree_with_the_inline_ones)
{
    gw_config *config = compile_csv("id,a,b,c,d\nint,long,float,double,string\n1,-5000000000,1.5,2.5,x\n", NULL, NULL);
    const gw_table *table = gw_config_table(config, "t");
    const gw_row *row = gw_table_find(table, 1);
    assert_ptr_equal((gw_table_find)(table, 1), row);
    for (int column = -1; column <= 5; column++) {
        int64_t integers[2] = {0};
        double reals[2] = {0};
        const char *texts[2] = {0};
        assert_status(gw_table_int(table, row, column, integers), (gw_table_int)(table, row, column, integers + 1));
        assert_status(gw_table_float(table, row, column, reals), (gw_table_float)(table, row, column, reals + 1));
        assert_status(gw_table_string(table, row, column, texts), (gw_table_string)(table, row, column, texts + 1));
        assert_true(integers[0] == integers[1] && reals[0] == reals[1] && texts[0] == texts[1]);
    }
    gw_config_close(config);
}

TEST(a_caller_with_an_older_or_a_newer_header_gets_the_info_that_fits)
{
    gw_config *config = compile_csv("id\n1\n", NULL, NULL);
    const gw_table *table = gw_config_table(config, "t");
    gw_column_info older = {.label_count = 77};
    assert_ok(gw_table_column_info_sized(offsetof(gw_column_info, label_count), table, 0, &older));
    assert_string_equal(older.name, "id");
    assert_int_equal(older.label_count, 77);
    struct {
        gw_index_info known;
        uint64_t added;
    } newer = {.added = 77};
    assert_ok(gw_table_index_info_sized(sizeof newer, table, GW_KEY_INDEX, &newer.known));
    assert_int_equal(newer.known.column_count, 1);
    assert_int_equal(newer.added, 0);
    gw_config_close(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_getter_reads_its_type),
        cmocka_unit_test(an_inferred_number_reads_as_a_number_and_as_it_was_typed),
        cmocka_unit_test(the_schema_hash_says_whether_a_double_reads_as_text),
        cmocka_unit_test(a_wrong_name_or_type_is_an_error_and_leaves_the_result_alone),
        cmocka_unit_test(lists_and_references_lead_to_values_and_rows),
        cmocka_unit_test(the_exported_calls_agree_with_the_inline_ones),
        cmocka_unit_test(a_caller_with_an_older_or_a_newer_header_gets_the_info_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
