// Nothing is lost or mistaken where cells are gathered into lists, files are merged, and indexes change their numbers.
#include "tests/config/tables.h"

static gw_config *compile_parts(gw_compile_desc desc, const char *a, const char *b, gw_error *error)
{
    gw_table_source sources[] = {{"a.csv", a, strlen(a)}, {"b.csv", b, strlen(b)}};
    const char *merge = "t=*.csv";
    desc.sources = sources;
    desc.source_count = GWI_COUNT(sources);
    desc.merges = &merge;
    desc.merge_count = 1;
    return gw_config_compile(&desc, error);
}

static bool file_holds(const gw_config *config, const char *text)
{
    size_t size;
    const char *bytes = gw_config_bytes(config, &size);
    for (size_t at = 0; at + strlen(text) <= size; at++)
        if (memcmp(bytes + at, text, strlen(text)) == 0)
            return true;
    return false;
}

TEST(a_row_that_fills_only_a_later_cell_of_a_list_is_not_taken_for_blank)
{
    static const char *const headers[] = {"id,tag,tag", "id,tag[0],tag[1]"};
    for (size_t i = 0; i < GWI_COUNT(headers); i++) {
        char text[100];
        snprintf(text, sizeof text, "%s\nint,string,string\n1,oak,elm\n,,yew\n", headers[i]);
        gw_table_source source = {"t.csv", text, strlen(text)};
        gw_error error = {0};
        assert_null(gw_config_compile(&(gw_compile_desc){&source, 1}, &error));
        assert_contains(error.message, "t.csv, line 4, cell A4");
        gw_config *config = gw_config_compile(&(gw_compile_desc){&source, 1, .continued = true}, &error);
        assert_string_equal(config ? "" : error.message, "");
        assert_true(file_holds(config, "yew"));
        gw_config_close(config);
    }
}

TEST(a_list_takes_all_its_cells_from_a_part_that_has_more_of_them)
{
    gw_config *config = compile_parts((gw_compile_desc){0}, "id,tag,tag\nint,string,string\n1,oak,elm\n",
                                      "tag,id,tag,tag\nstring,int,string,string\nash,2,fir,yew\n", NULL);
    assert_non_null(config);
    assert_true(file_holds(config, "ash") && file_holds(config, "fir") && file_holds(config, "yew"));
    gw_config_close(config);
}

TEST(a_fault_inside_a_nested_value_is_named_in_the_file_that_has_it)
{
    static const char *const cases[][4] = {{"{n:int}", "1", "x", "(column d.n)"},
                                           {"{n:int}[]", "1|2", "1|x", "(column d[1].n)"},
                                           {"int[][]", "1|2", "1|x", "(column d[1])"},
                                           {"{a:{n:int}}", "1", "x", "(column d.a.n)"}};
    for (size_t i = 0; i < 2 * GWI_COUNT(cases); i++) {
        const char *const *row = cases[i / 2];
        char good[100], bad[100];
        snprintf(good, sizeof good, "id,d\nint,%s\n1,%s\n", row[0], row[1]);
        snprintf(bad, sizeof bad, "d,id\n%s,int\n%s,2\n%s,3\n", row[0], row[1], row[2]);
        gw_error error = {0};
        assert_null(compile_parts((gw_compile_desc){0}, i % 2 ? good : bad, i % 2 ? bad : good, &error));
        assert_contains(error.message, i % 2 ? "b.csv, line 4, cell A4: \"x\"" : "a.csv, line 4, cell A4: \"x\"");
        assert_contains(error.message, row[3]);
    }
}

TEST(a_column_that_any_part_marks_for_the_server_is_in_no_row_of_the_players_file)
{
    static const char *const cases[][3] = {
        {"groups names types", "cs,cs\nid,odds\nint,string\n1,secret1\n", "cs,s\nid,odds\nint,string\n2,secret2\n"},
        {"groups names", "cs,cs\nid,odds\n1,secret1\n", "cs,s\nid,odds\n2,secret2\n"},
        {NULL, "id,odds\n1,secret1\n", "id,odds\nint,string#server\n2,secret2\n"}};
    for (size_t i = 0; i < 4 * GWI_COUNT(cases); i++) {
        const char *const *row = cases[i / 4];
        size_t is_swapped = i % 2;
        gw_compile_desc desc = {.server = i / 2 % 2, .header = row[0]};
        gw_error error = {0};
        gw_config *config = compile_parts(desc, row[1 + is_swapped], row[2 - is_swapped], &error);
        assert_string_equal(error.message, "");
        assert_int_equal(file_holds(config, "secret1"), desc.server);
        assert_int_equal(file_holds(config, "secret2"), desc.server);
        gw_config_close(config);
    }
}

// The key 1 is in both indexes, so that one taken for the other gives a wrong row and not just a miss.
static void expect_zone_then_level(const gw_config *config)
{
    const gw_table *table = gw_config_table_at(config, 0);
    for (int index = 1; index <= 2; index++) {
        gw_value key = gw_key_int(1);
        gw_rows rows;
        assert_ok(gw_table_select(table, index, &key, 1, &rows));
        assert_int_equal(rows.count, 1);
        assert_int_equal(int_at(table, gw_rows_at(&rows, 0), "id"), 10 * index);
    }
}

// Each index has a key that repeats, as only such an index is searched inline.
TEST(indexes_that_have_changed_places_select_their_own_rows_after_binding_and_after_a_reload)
{
    gw_config *first = compile_csv("id,zone,level\nint,int#index,int#index\n10,1,2\n20,2,1\n30,2,2\n", NULL, NULL);
    gw_config *next = compile_csv("id,level,zone\nint,int#index,int#index\n10,2,1\n20,1,2\n30,2,2\n", NULL, NULL);
    gw_live_config_desc desc = {0};
    desc.bytes = gw_config_bytes(first, &desc.size);
    expect_zone_then_level(first);
    expect_zone_then_level(gw_config_bind(next, desc.bytes, desc.size, NULL));
    gw_live_config *live = gw_live_config_create(&desc, NULL);
    desc.bytes = gw_config_bytes(next, &desc.size);
    assert_ok(gw_live_config_replace(live, desc.bytes, desc.size, NULL));
    gw_config *reloaded = gw_live_config_acquire(live);
    expect_zone_then_level(reloaded);
    gw_config_close(reloaded);
    gw_live_config_destroy(live);
    gw_config_close(first);
    gw_config_close(next);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_that_fills_only_a_later_cell_of_a_list_is_not_taken_for_blank),
        cmocka_unit_test(a_list_takes_all_its_cells_from_a_part_that_has_more_of_them),
        cmocka_unit_test(a_fault_inside_a_nested_value_is_named_in_the_file_that_has_it),
        cmocka_unit_test(a_column_that_any_part_marks_for_the_server_is_in_no_row_of_the_players_file),
        cmocka_unit_test(indexes_that_have_changed_places_select_their_own_rows_after_binding_and_after_a_reload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
