#include "base/thread.h"
#include "config/format.h"
#include "tests/config/tables.h"

static const char path[] = "files-test.gwt";

static gw_config *version_with(int price)
{
    char text[64];
    snprintf(text, sizeof text, "id,name,price,again\n1,x,%d,%d\n5,y,0,0\n", price, price);
    return compile_csv(text, NULL, "name");
}

// In place, as a careless copy would.
static void overwrite(gw_config *config, size_t missing)
{
    size_t size;
    const void *bytes = gw_config_bytes(config, &size);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size - missing, file), size - missing);
    fclose(file);
    gw_config_close(config);
}

static int64_t price_in(const gw_config *config)
{
    const gw_table *table = gw_config_table(config, "t");
    return int_at(table, gw_table_find(table, 1), "price");
}

TEST(every_cut_and_every_flipped_bit_is_refused)
{
    gw_config *config = version_with(10);
    size_t size;
    const void *good = gw_config_bytes(config, &size);
    unsigned char *bytes = malloc(size + 8);
    assert_non_null(bytes);
    memcpy(bytes, good, size);
    gw_error error;
    for (size_t cut = 0; cut < size; cut++) {
        assert_null(gw_config_open_memory(bytes, cut, &error));
        assert_status(error.status, GW_ERROR_TRUNCATED);
    }
    assert_null(gw_config_open_memory(bytes, size + 8, NULL));
    for (size_t bit = 0; bit < size * 8; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_null(gw_config_open_memory(bytes, size, NULL));
        bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
    bytes[8] = 3;
    assert_null(gw_config_open_memory(bytes, size, &error));
    assert_status(error.status, GW_ERROR_UNSUPPORTED);
    free(bytes);
    gw_config_close(config);
}

TEST(memory_is_borrowed_unless_it_is_unaligned_or_a_copy_is_asked_for)
{
    gw_config *config = version_with(10);
    size_t size, ignored;
    const void *good = gw_config_bytes(config, &size);
    char *bundle = malloc(size + 8);
    assert_non_null(bundle);
    for (size_t offset = 0; offset <= 8; offset++) {
        memcpy(bundle + offset, good, size);
        gw_config *inside =
            gw_config_create(&(gw_config_desc){.bytes = bundle + offset, .size = size, .copy = offset == 8}, NULL);
        assert_int_equal(gw_config_bytes(inside, &ignored) == bundle + offset, offset == 0);
        assert_int_equal(price_in(inside), 10);
        gw_config_close(inside);
    }
    free(bundle);
    gw_config_close(config);
}

TEST(an_error_names_the_file_and_the_cause)
{
    gw_error error;
    assert_null(gw_config_open("no-such.gwt", &error));
    assert_status(error.status, GW_ERROR_NOT_FOUND);
    assert_contains(error.message, "no-such.gwt: ");
    assert_null(gw_config_open(".", &error));
    assert_null(gw_config_open_memory("id,name\n", 8, &error));
    assert_contains(error.message, "not a table file");
    overwrite(version_with(1), 0);
    assert_null(gw_config_create(&(gw_config_desc){path, .schema_hash = 3}, &error));
    assert_status(error.status, GW_ERROR_SCHEMA);
}

TEST(opening_survives_each_failed_allocation_and_reading_allocates_nothing)
{
    overwrite(version_with(10), 0);
    gw_live_config *live = NULL;
    for (size_t fail_at = 1; !live; fail_at++) {
        test_heap heap = {.fail_at = fail_at};
        gw_error error = {0};
        live = gw_live_config_create(&(gw_live_config_desc){path, .allocator = test_allocator(&heap)}, &error);
        assert_status(error.status, live ? GW_OK : GW_ERROR_MEMORY);
        if (live) {
            gw_config *config = gw_live_config_acquire(live);
            assert_int_equal(price_in(config), 10);
            assert_ok(gw_live_config_reload(live, NULL));
            assert_int_equal(heap.allocations, fail_at - 1);
            gw_config_close(config);
        }
        gw_live_config_destroy(live);
        assert_int_equal(heap.live_bytes, 0);
    }
}

TEST(a_reload_swaps_whole_and_a_bad_file_leaves_the_old_one_live)
{
    overwrite(version_with(10), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){.path = path}, NULL);
    gw_config *first = gw_live_config_acquire(live);
    assert_ok(gw_live_config_reload(live, NULL));
    assert_int_equal(gw_live_config_version(live), 1);
    overwrite(version_with(20), 0);
    assert_ok(gw_live_config_reload(live, NULL));
    overwrite(version_with(30), 9);
    assert_status(gw_live_config_reload(live, NULL), GW_ERROR_TRUNCATED);
    overwrite(compile_csv("id,price\n1,40\n", NULL, NULL), 0);
    assert_status(gw_live_config_reload(live, NULL), GW_ERROR_SCHEMA);
    assert_int_equal(gw_live_config_version(live), 2);
    gw_config *second = gw_live_config_acquire(live);
    gw_live_config_destroy(live);
    assert_int_equal(price_in(first), 10);
    assert_int_equal(price_in(second), 20);
    gw_config_close(first);
    gw_config_close(second);
}

TEST(a_schema_change_is_taken_when_allowed)
{
    overwrite(version_with(10), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){path, .allow_schema_change = true}, NULL);
    overwrite(compile_csv("id,price\n1,40\n", NULL, NULL), 0);
    assert_ok(gw_live_config_reload(live, NULL));
    gw_config *config = gw_live_config_acquire(live);
    assert_int_equal(price_in(config), 40);
    gw_config_close(config);
    gw_live_config_destroy(live);
}

enum {
    LAST_PRICE = 200
};

typedef struct reader {
    gwi_thread thread;
    gw_live_config *live;
    bool saw_a_mix;
} reader;

static void read_until_the_last(void *argument)
{
    reader *self = argument;
    for (int64_t price = 0, again = 0; price < LAST_PRICE && !self->saw_a_mix;) {
        gw_config *config = gw_live_config_acquire(self->live);
        const gw_table *table = gw_config_table(config, "t");
        self->saw_a_mix = gw_table_int(table, gw_table_find(table, 1), 2, &price) != GW_OK ||
                          gw_table_int(table, gw_table_find(table, 1), 3, &again) != GW_OK || price != again;
        gw_config_close(config);
    }
}

TEST(threads_read_while_versions_change)
{
    overwrite(version_with(0), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){.path = path}, NULL);
    reader readers[] = {{.live = live}, {.live = live}};
    for (size_t i = 0; i < GWI_COUNT(readers); i++)
        assert_ok(gwi_thread_start(&readers[i].thread, read_until_the_last, &readers[i], NULL));
    for (int price = 1; price <= LAST_PRICE; price++) {
        gw_config *next = version_with(price);
        size_t size;
        const void *bytes = gw_config_bytes(next, &size);
        assert_ok(gw_live_config_replace(live, bytes, size, NULL));
        gw_config_close(next);
    }
    for (size_t i = 0; i < GWI_COUNT(readers); i++) {
        gwi_thread_join(&readers[i].thread);
        assert_false(readers[i].saw_a_mix);
    }
    gw_live_config_destroy(live);
}

TEST(a_version_from_memory_stays_until_the_file_changes)
{
    overwrite(version_with(10), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){.path = path}, NULL);
    gw_config *download = version_with(20);
    size_t size;
    const void *bytes = gw_config_bytes(download, &size);
    assert_ok(gw_live_config_replace(live, bytes, size, NULL));
    assert_ok(gw_live_config_reload(live, NULL));
    assert_int_equal(gw_live_config_version(live), 2);
    overwrite(version_with(30), 0);
    assert_ok(gw_live_config_reload(live, NULL));
    assert_int_equal(gw_live_config_version(live), 3);
    gw_config_close(download);
    gw_live_config_destroy(live);
}

static void reload(void *live)
{
    gw_live_config_reload(live, NULL);
}

TEST(two_reloads_at_once_make_one_version)
{
    overwrite(version_with(1), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){.path = path}, NULL);
    for (int version = 2; version <= LAST_PRICE; version++) {
        overwrite(version_with(version), 0);
        gwi_thread other;
        assert_ok(gwi_thread_start(&other, reload, live, NULL));
        reload(live);
        gwi_thread_join(&other);
        assert_int_equal(gw_live_config_version(live), version);
    }
    gw_live_config_destroy(live);
}

// Writes 0xff over one byte of a section, and mends the schema's hash as someone who meant it would.
static void expect_refusal_of_damage(const gw_config *config, gwi_section section, size_t offset)
{
    size_t size;
    const void *good = gw_config_bytes(config, &size);
    gwi_file_header *header = malloc(size);
    assert_non_null(header);
    unsigned char *bytes = memcpy(header, good, size);
    bytes[header->sections[section].offset + offset] = 0xff;
    header->schema_hash = gwi_hash_schema(header, bytes);
    gw_error error;
    assert_null(gw_config_create(&(gw_config_desc){.bytes = bytes, .size = size, .skip_checksum = true}, &error));
    assert_status(error.status, GW_ERROR_CORRUPT);
    free(header);
}

TEST(text_without_its_last_nul_is_refused_even_with_no_checksum)
{
    gw_config *config = version_with(10);
    size_t size;
    const gwi_file_header *header = gw_config_bytes(config, &size);
    expect_refusal_of_damage(config, GWI_NAMES, header->sections[GWI_NAMES].size - 1);
    expect_refusal_of_damage(config, GWI_STRINGS, header->sections[GWI_STRINGS].size - 1);
    gw_config_close(config);
}

TEST(a_description_that_points_outside_the_file_is_refused_even_with_no_checksum)
{
    static const struct {
        gwi_section section;
        size_t offset;
    } fields[] = {
        {GWI_TABLES, offsetof(gwi_file_table, name)},          {GWI_TABLES, offsetof(gwi_file_table, column_count)},
        {GWI_TABLES, offsetof(gwi_file_table, index_count)},   {GWI_COLUMNS, offsetof(gwi_file_column, offset)},
        {GWI_COLUMNS, offsetof(gwi_file_column, null_bit)},    {GWI_COLUMNS, offsetof(gwi_file_column, target)},
        {GWI_COLUMNS, offsetof(gwi_file_column, label_count)}, {GWI_INDEXES, offsetof(gwi_file_index, column_count)},
        {GWI_INDEXES, offsetof(gwi_file_index, columns)},      {GWI_ROW_SPANS, offsetof(gwi_span, offset)},
        {GWI_LOOKUPS, offsetof(gwi_file_lookup, slots)}};
    gw_config *config = version_with(10);
    for (size_t i = 0; i < GWI_COUNT(fields); i++)
        expect_refusal_of_damage(config, fields[i].section, fields[i].offset + 1); // which adds about 65,000
    gw_config_close(config);
}

// Makes the cell in one row of a table a copy of that in another, and tries to open the result.
static void expect_refusal_of_sharing(const gw_config *config, const gw_table *table, int column, uint32_t from,
                                      uint32_t to)
{
    size_t size;
    const char *good = gw_config_bytes(config, &size);
    char *bytes = malloc(size);
    assert_non_null(bytes);
    memcpy(bytes, good, size);
    gw_column_info info;
    assert_ok(gw_table_column_info(table, column, &info));
    memcpy(bytes + ((const char *)gw_table_row(table, to) - good) + info.offset,
           (const char *)gw_table_row(table, from) + info.offset, 8);
    gw_error error;
    assert_null(gw_config_create(&(gw_config_desc){.bytes = bytes, .size = size, .skip_checksum = true}, &error));
    assert_contains(error.message, "nested values of table t are damaged");
    free(bytes);
}

TEST(nested_values_that_share_their_parts_are_refused)
{
    gw_config *config =
        compile_csv("id,tree,grid\nint,any,int[][][]\n1,\"[[1],[2]]\",\"[[[1]],[[2]]]\"\n2,3,[[[3]]]\n", NULL, NULL);
    const gw_table *table = gw_config_table(config, "t");
    gw_column_info tree, grid;
    assert_ok(gw_table_column_info(table, 1, &tree));
    assert_ok(gw_table_column_info(table, 2, &grid));
    expect_refusal_of_sharing(config, table, 2, 0, 1);
    expect_refusal_of_sharing(config, grid.target, 0, 0, 1);
    expect_refusal_of_sharing(config, tree.target, GWI_ANY_BITS, 2, 3); // two lists with one item
    expect_refusal_of_sharing(config, tree.target, GWI_ANY_BITS, 0, 2); // a list inside itself
    gw_config_close(config);
}

TEST(a_reload_of_a_file_that_has_gone_keeps_the_live_version)
{
    overwrite(version_with(10), 0);
    gw_live_config *live = gw_live_config_create(&(gw_live_config_desc){path}, NULL);
    assert_int_equal(remove(path), 0);
    assert_status(gw_live_config_reload(live, NULL), GW_ERROR_NOT_FOUND);
    gw_config *config = gw_live_config_acquire(live);
    assert_int_equal(price_in(config), 10);
    gw_config_close(config);
    gw_live_config_destroy(live);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_and_every_flipped_bit_is_refused),
        cmocka_unit_test(memory_is_borrowed_unless_it_is_unaligned_or_a_copy_is_asked_for),
        cmocka_unit_test(an_error_names_the_file_and_the_cause),
        cmocka_unit_test(opening_survives_each_failed_allocation_and_reading_allocates_nothing),
        cmocka_unit_test(a_reload_swaps_whole_and_a_bad_file_leaves_the_old_one_live),
        cmocka_unit_test(a_schema_change_is_taken_when_allowed),
        cmocka_unit_test(threads_read_while_versions_change),
        cmocka_unit_test(a_version_from_memory_stays_until_the_file_changes),
        cmocka_unit_test(two_reloads_at_once_make_one_version),
        cmocka_unit_test(text_without_its_last_nul_is_refused_even_with_no_checksum),
        cmocka_unit_test(a_description_that_points_outside_the_file_is_refused_even_with_no_checksum),
        cmocka_unit_test(a_reload_of_a_file_that_has_gone_keeps_the_live_version),
        cmocka_unit_test(nested_values_that_share_their_parts_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
