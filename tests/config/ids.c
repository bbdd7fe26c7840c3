// Integer keys in the patterns that have an index of their own, against a binary search of the same table.
#include "config/reader.h"
#include "tests/config/tables.h"

#include <inttypes.h>

enum {
    MOST_IDS = 600
};

static gw_config *compile_ids(const char *type, const int64_t *ids, uint32_t count)
{
    static char text[MOST_IDS * 48];
    size_t size = (size_t)sprintf(text, "id,same\n%s,ref(t)\n", type);
    for (uint32_t i = 0; i < count; i++)
        size += (size_t)sprintf(text + size, "%" PRId64 ",%" PRId64 "\n", ids[i], ids[i]);
    return compile_csv(text, NULL, NULL);
}

static void check_key(const gw_table *table, uint64_t bits)
{
    gw_value key = gw_key_int((int64_t)bits);
    gw_rows bisected, selected;
    assert_ok(gw_table_range(table, GW_KEY_INDEX, &key, &key, 1, &bisected));
    assert_ok(gw_table_select(table, GW_KEY_INDEX, &key, 1, &selected));
    assert_ptr_equal(gw_table_find(table, key.integer), gw_rows_at(&bisected, 0));
    assert_ptr_equal(gw_rows_at(&selected, 0), gw_rows_at(&bisected, 0));
}

// Returns how the table finds its rows.
static gwi_table_head check_ids(const char *type, const int64_t *ids, uint32_t count)
{
    gw_config *config = compile_ids(type, ids, count);
    const gw_table *table = gw_config_table(config, "t");
    for (uint32_t i = 0; i < count; i++) {
        assert_ptr_equal(gw_table_find(table, ids[i]), gw_table_row(table, i));
        for (int bit = 0; bit < 64; bit++)
            check_key(table, (uint64_t)ids[i] + (UINT64_C(1) << bit));
        check_key(table, (uint64_t)ids[i] - 1);
    }
    gwi_table_head head = table->head;
    gw_config_close(config);
    return head;
}

TEST(no_number_between_evenly_spaced_ids_is_found)
{
    static const int64_t wide[] = {1000, 1024, 3072, 10000, 32768, 49152, 65535, 65536};
    for (int64_t i = 2; i < 100 + (int64_t)GWI_COUNT(wide); i++) {
        int64_t spacing = i < 100 ? i : wide[i - 100], ids[] = {-spacing - 3, -3, spacing - 3, 2 * spacing - 3};
        gw_config *config = compile_ids("int", ids, 4);
        const gw_table *table = gw_config_table(config, "t");
        assert_int_equal(table->head.spaced_keys, 3 * spacing + 1);
        for (int64_t above = -spacing; above <= 5 * spacing; above++)
            if (gw_table_find(table, ids[0] + above) !=
                (above % spacing ? NULL : gw_table_row(table, (uint32_t)(above / spacing))))
                fail_msg("%" PRId64 " with the spacing %" PRId64, ids[0] + above, spacing);
        gw_config_close(config);
    }
}

TEST(evenly_spaced_ids_are_found_at_any_width)
{
    assert_true(check_ids("byte", (int64_t[]){5, 130, 255}, 3).spaced_keys);
    assert_true(check_ids("long", (int64_t[]){INT64_MAX - 20, INT64_MAX - 10, INT64_MAX}, 3).spaced_keys);
    assert_true(check_ids("long", (int64_t[]){INT64_MIN, INT64_MIN + 6}, 2).spaced_keys);
    assert_false(check_ids("int", (int64_t[]){0, 65537, 131074}, 3).spaced_keys);
    assert_false(check_ids("int", (int64_t[]){10, 20, 25, 40}, 4).spaced_keys);
    assert_false(check_ids("int", (int64_t[]){10, 30, 20}, 3).spaced_keys);
}

TEST(pages_compare_enough_of_an_id)
{
    assert_true(check_ids("uint", (int64_t[]){1, 2, UINT32_MAX - 1, UINT32_MAX}, 4).paged_keys);
    assert_true(check_ids("long", (int64_t[]){4294967295, 4294967296, 4294967299}, 3).paged_keys);
    assert_false(check_ids("long", (int64_t[]){1, 2, 4294967297}, 3).paged_keys);
    assert_false(check_ids("short", (int64_t[]){1, 2, 101, 102}, 4).paged_keys);
    check_ids("int", (int64_t[]){INT32_MIN, 0, 1, INT32_MAX}, 4);
}

TEST(scattered_ids_are_found_however_far_they_spread)
{
    for (uint64_t bits = 15, seed = 1; bits < 63; bits += 4) {
        int64_t ids[MOST_IDS / 2];
        uint64_t share = (UINT64_C(1) << bits) / GWI_COUNT(ids);
        for (uint64_t i = 0; i < GWI_COUNT(ids); i++)
            ids[i] = (int64_t)(i * share + random_below(&seed, GWI_MIN(share, UINT32_MAX))) - 1000;
        assert_true(check_ids(bits == 15 ? "short" : "long", ids, GWI_COUNT(ids)).hash.slot_count);
    }
}

TEST(ids_in_groups_get_pages_whatever_their_gaps_and_order)
{
    for (uint64_t round = 0, seed = 1; round < 24; round++) {
        int64_t ids[MOST_IDS];
        uint32_t count = 0;
        for (int64_t group = -2; group < 8; group++)
            for (int64_t i = 1, size = 40 + (int64_t)random_below(&seed, 20); i <= size; i++)
                if (round % 2 || random_below(&seed, 10))
                    ids[count++] = group * (round % 3 ? 1000 : 1000000) + i;
        for (uint64_t swaps = round / 6; swaps; swaps--) {
            size_t other = random_below(&seed, count);
            int64_t kept = ids[other];
            ids[other] = ids[swaps];
            ids[swaps] = kept;
        }
        assert_true(check_ids("int", ids, count).paged_keys);
    }
}

TEST(a_forged_spacing_leads_to_no_row_outside_the_table)
{
    gw_config *config = compile_ids("int", (int64_t[]){0, 1000, 2000}, 3);
    size_t size;
    const gwi_file_header *good = gw_config_bytes(config, &size);
    char *bytes = malloc(size);
    assert_non_null(bytes);
    for (uint64_t spacing = 0; spacing < 4; spacing++) {
        memcpy(bytes, good, size);
        memcpy(bytes + good->sections[GWI_LOOKUPS].offset, &spacing, sizeof spacing);
        gw_config *forged =
            gw_config_create(&(gw_config_desc){.bytes = bytes, .size = size, .skip_checksum = true}, NULL);
        assert_int_equal(forged != NULL, spacing > 0);
        assert_null(gw_table_find(gw_config_table(forged, "t"), 1998));
        gw_config_close(forged);
    }
    free(bytes);
    gw_config_close(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_number_between_evenly_spaced_ids_is_found),
        cmocka_unit_test(evenly_spaced_ids_are_found_at_any_width),
        cmocka_unit_test(pages_compare_enough_of_an_id),
        cmocka_unit_test(scattered_ids_are_found_however_far_they_spread),
        cmocka_unit_test(ids_in_groups_get_pages_whatever_their_gaps_and_order),
        cmocka_unit_test(a_forged_spacing_leads_to_no_row_outside_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
