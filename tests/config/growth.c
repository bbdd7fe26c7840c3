// Files whose schema has changed, for a program that was made for an earlier one.
#include "config/format.h"
#include "tests/config/tables.h"

#define FIRST "id,price,kind,drops\nint,int#index,enum(a|b),{n:int}[]\n1,10,b,5\n"
// A column, an index, a label and a member more, each ahead of the old ones.
#define GROWN "hp,id,drops,kind,price\nlong#index,int,{m:int=0;n:int}[],enum(c=7|a=0|b),int#index\n99,1,m:1;n:5,b,20\n"

enum {
    PRICE = 1,
    KIND,
    DROPS,
    BY_PRICE = 1,
};

// A ; in a type stands for a comma. With `has_new_table`, a table comes before t.
static gw_config *compile(const char *sheet, bool has_new_table)
{
    char text[256];
    snprintf(text, sizeof text, "%s", sheet);
    for (char *c = text; *c; c++)
        *c = (char)(*c == ',' ? '\t' : *c == ';' ? ',' : *c);
    gw_table_source sources[] = {{"t.tsv", text, strlen(text)}, SOURCE("a.csv", "id\n1\n")};
    gw_error error = {0};
    gw_config *config = gw_config_compile(&(gw_compile_desc){sources, 1 + (size_t)has_new_table}, &error);
    assert_string_equal(error.message, "");
    return config;
}

static const gw_config *bind_to(const gw_config *config, const gw_config *known, gw_error *error)
{
    size_t size;
    const void *outline = gw_config_bytes(known, &size);
    return gw_config_bind(config, outline, size, error);
}

static gw_status replace(gw_live_config *live, const char *sheet, bool has_new_table, gw_error *error)
{
    size_t size;
    gw_config *next = compile(sheet, has_new_table);
    const void *bytes = gw_config_bytes(next, &size);
    gw_status status = gw_live_config_replace(live, bytes, size, error);
    gw_config_close(next);
    return status;
}

static gw_live_config *start_live(const gw_config *first, gw_allocator allocator)
{
    gw_live_config_desc desc = {.allocator = allocator};
    desc.bytes = gw_config_bytes(first, &desc.size);
    return gw_live_config_create(&desc, NULL);
}

static void assert_first_numbers(const gw_config *config, int64_t price)
{
    const gw_table *table = gw_config_table_at(config, 0);
    const gw_row *row = NULL;
    int64_t value;
    gw_rows drops;
    assert_ok(gw_table_select_one(table, BY_PRICE, (gw_value[]){gw_key_int(price)}, 1, &row));
    assert_ptr_equal(row, gw_table_find(table, 1));
    assert_ok(gw_table_int(table, row, PRICE, &value));
    assert_int_equal(value, price);
    assert_ok(gw_table_int(table, row, KIND, &value));
    assert_int_equal(value, 1);
    assert_ok(gw_table_rows(table, row, DROPS, &drops));
    assert_ok(gw_table_int(drops.table, gw_rows_at(&drops, 0), 0, &value));
    assert_int_equal(value, 5);
}

TEST(a_bound_file_has_the_programs_numbers_and_its_new_parts_after_them)
{
    gw_config *first = compile(FIRST, false), *grown = compile(GROWN, true);
    const gw_config *bound = bind_to(grown, first, NULL);
    assert_first_numbers(bound, 20);
    assert_first_numbers(grown, 20);
    assert_ptr_equal(bind_to(grown, first, NULL), bound);
    const gw_table *table = gw_config_table(bound, "t");
    assert_int_equal(int_at(table, gw_table_find(table, 1), "hp"), 99);
    assert_string_equal(gw_table_name(gw_config_table_at(bound, 1)), "a");
    assert_string_equal(gw_table_name(gw_config_table_at(bind_to(grown, grown, NULL), 0)), "a");
    gw_config_close(first);
    gw_config_close(grown);
}

TEST(numbers_that_were_looked_up_before_binding_keep_their_meaning)
{
    gw_config *first = compile(FIRST, false), *grown = compile(GROWN, true);
    assert_int_equal(gw_table_column(gw_config_table(grown, "t"), "hp"), 0);
    assert_first_numbers(bind_to(grown, first, NULL), 20);
    assert_int_equal(gw_table_column(gw_config_table(grown, "t"), "hp"), 0);
    gw_config_close(first);
    gw_config_close(grown);
}

TEST(reloads_keep_the_numbers_whichever_allocation_fails)
{
    gw_config *first = compile(FIRST, false);
    for (size_t fail_at = 1, done = 0; !done; fail_at++) {
        test_heap heap = {.fail_at = fail_at};
        gw_live_config *live = start_live(first, test_allocator(&heap));
        for (int again = 0; live && again < 2; again++) {
            gw_status status = replace(live, GROWN, true, NULL);
            gw_config *config = gw_live_config_acquire(live);
            assert_true(status == GW_OK || status == GW_ERROR_MEMORY);
            assert_first_numbers(config, gw_live_config_version(live) > 1 ? 20 : 10);
            assert_true(bind_to(config, first, NULL) || heap.allocations >= fail_at);
            gw_config_close(config);
        }
        gw_live_config_destroy(live);
        done = heap.allocations < fail_at;
        assert_int_equal(heap.live_bytes, 0);
    }
    gw_config_close(first);
}

TEST(what_a_program_could_not_read_is_refused_by_name)
{
    static const char *const changes[][2] = {
        {"id,cost,kind,drops\nint,int,enum(a|b),{n:int}[]\n", "table t lacks the column price"},
        {"id,price,kind,drops\nint,long#index,enum(a|b),{n:int}[]\n", "price of table t is long in place of int"},
        {"id,price,kind,drops\nint,int?#index,enum(a|b),{n:int}[]\n", "price of table t may now be empty"},
        {"id,price,kind,drops\nint,int,enum(a|b),{n:int}[]\n", "table t lacks the index price"},
        {"id,price,kind,drops\nint,int#index,enum(a|b=5),{n:int}[]\n", "another number for the label b"},
        {"id,price,kind,drops\nint,int#index,enum(z=9|b=0|y=4),{n:int}[]\n", "another number for the label b"},
        {"id,price,kind,drops\nint,int#index,enum(a|c),{n:int}[]\n", "the label c under the number of b"},
        {"id,price,kind,drops\nint,int#index,enum(a|b),{m:int}[]\n", "table t.drops lacks the column n"},
        {"id,price,kind,drops\nint,int#index,enum(a|b),{n:int}\n", "is struct in place of struct[]"},
        {"id,price,kind,drops\nint#key,int#index#key,enum(a|b),{n:int}[]\n", "table t has another key than id"},
    };
    gw_config *first = compile(FIRST, false);
    gw_live_config *live = start_live(first, (gw_allocator){0});
    for (size_t i = 0; i < GWI_COUNT(changes); i++) {
        gw_error reloaded, bound;
        gw_config *changed = compile(changes[i][0], false);
        assert_status(replace(live, changes[i][0], false, &reloaded), GW_ERROR_SCHEMA);
        assert_contains(reloaded.message, changes[i][1]);
        assert_null(bind_to(changed, first, &bound));
        assert_string_equal(bound.message, reloaded.message);
        gw_config_close(changed);
    }
    gw_live_config_destroy(live);
    gw_config_close(first);
}

TEST(a_label_may_go_but_no_later_one_takes_its_number)
{
    gw_error error;
    gw_config *first = compile("id,kind\nint,enum(a|b)\n", false);
    gw_live_config *live = start_live(first, (gw_allocator){0});
    assert_ok(replace(live, "id,kind\nint,enum(a)\n", false, NULL));
    assert_status(replace(live, "id,kind\nint,enum(a|c)\n", false, &error), GW_ERROR_SCHEMA);
    assert_contains(error.message, "the label c under the number of b");
    assert_ok(replace(live, "id,kind\nint,enum(a|c=2)\n", false, NULL));
    gw_live_config_destroy(live);
    gw_config_close(first);
}

TEST(an_outline_that_is_cut_is_refused)
{
    gw_config *first = compile(FIRST, false), *grown = compile(GROWN, false);
    size_t size;
    const void *file = gw_config_bytes(first, &size);
    size = gwi_outline_size(file);
    for (size_t cut = 0; cut < size; cut++)
        assert_null(gw_config_bind(grown, file, cut, NULL));
    assert_non_null(gw_config_bind(grown, file, size, NULL));
    gw_config_close(first);
    gw_config_close(grown);
}

TEST(with_the_programs_outline_a_patch_can_be_taken_back)
{
    gw_config *first = compile(FIRST, false), *grown = compile(GROWN, true);
    gw_live_config_desc desc = {0};
    desc.bytes = gw_config_bytes(grown, &desc.size);
    gw_live_config *plain = gw_live_config_create(&desc, NULL);
    desc.outline = gw_config_bytes(first, &desc.outline_size);
    gw_live_config *live = gw_live_config_create(&desc, NULL);
    assert_status(replace(plain, FIRST, false, NULL), GW_ERROR_SCHEMA);
    assert_status(replace(live, "id\n1\n", false, NULL), GW_ERROR_SCHEMA);
    for (int64_t price = 20; price; price -= 10) {
        gw_config *config = gw_live_config_acquire(live);
        assert_first_numbers(config, price);
        gw_config_close(config);
        assert_ok(replace(live, FIRST, false, NULL));
    }
    desc.outline = gw_config_bytes(grown, &desc.outline_size);
    desc.bytes = gw_config_bytes(first, &desc.size);
    assert_null(gw_live_config_create(&desc, NULL));
    gw_live_config_destroy(plain);
    gw_live_config_destroy(live);
    gw_config_close(first);
    gw_config_close(grown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_file_has_the_programs_numbers_and_its_new_parts_after_them),
        cmocka_unit_test(numbers_that_were_looked_up_before_binding_keep_their_meaning),
        cmocka_unit_test(reloads_keep_the_numbers_whichever_allocation_fails),
        cmocka_unit_test(what_a_program_could_not_read_is_refused_by_name),
        cmocka_unit_test(a_label_may_go_but_no_later_one_takes_its_number),
        cmocka_unit_test(an_outline_that_is_cut_is_refused),
        cmocka_unit_test(with_the_programs_outline_a_patch_can_be_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
