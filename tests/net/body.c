#include "tests/net/fixture.h"

TEST(numbers_and_strings_have_their_known_bytes_and_come_back)
{
    uint8_t bytes[64];
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    gw_write_u16be(&out, 0x0102);
    gw_write_i32le(&out, -2);
    gw_write_f32be(&out, 1.5F);
    gw_write_f64le(&out, -2.0);
    gw_write_varint(&out, 300);
    gw_write_zigzag(&out, -65);
    gw_write_string(&out, "hi");
    gw_write_cstring(&out, "yo");
    gw_write_uint(&out, 0x0a0b0c, 3, true);
    const char expected[] = "\1\2\xfe\xff\xff\xff\x3f\xc0\0\0\0\0\0\0\0\0\0\xc0\xac\2\x81\1\2hiyo\0\x0a\x0b\x0c";
    assert_int_equal(out.size, sizeof expected - 1);
    assert_memory_equal(bytes, expected, out.size);

    gw_reader in = gw_reader_of(bytes, out.size);
    assert_true(gw_read_u16be(&in) == 0x0102 && gw_read_i32le(&in) == -2);
    assert_true(gw_read_f32be(&in) == 1.5F && gw_read_f64le(&in) == -2.0);
    assert_true(gw_read_varint(&in) == 300 && gw_read_zigzag(&in) == -65);
    char text[3];
    assert_ok(gw_text_copy(gw_read_string(&in), text, sizeof text));
    assert_string_equal(text, "hi");
    assert_string_equal(gw_read_cstring(&in), "yo");
    assert_int_equal(gw_read_uint(&in, 3, true), 0x0a0b0c);
    assert_true(in.status == GW_OK && in.left == 0);
}

TEST(the_first_failure_sticks)
{
    gw_reader in = gw_reader_of("\1\2\3", 3);
    assert_true(gw_read_u32le(&in) == 0 && gw_read_u8(&in) == 0 && gw_read_string(&in).size == 0);
    assert_status(in.status, GW_ERROR_TRUNCATED);
    in = gw_reader_of(BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\xff\2"));
    assert_true(gw_read_varint(&in) == 0 && in.status == GW_ERROR_CORRUPT);
    in = gw_reader_of("no end", 6);
    assert_true(!*gw_read_cstring(&in) && in.status == GW_ERROR_TRUNCATED);

    uint8_t bytes[3];
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    gw_write_u32le(&out, 1);
    gw_write_u8(&out, 1);
    assert_true(out.status == GW_ERROR_TOO_LARGE && out.size == 0);
    assert_status(gw_text_copy((gw_text){"abc", 3}, (char *)bytes, 3), GW_ERROR_TOO_LARGE);
}

TEST(fields_join_and_split_with_empty_ones_kept)
{
    char bytes[64];
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    gw_write_field(&out, "");
    gw_write_field_int(&out, INT64_MIN);
    gw_write_field(&out, "勇");
    gw_write_field(&out, "");
    assert_memory_equal(bytes, ":-9223372036854775808:勇:", out.size);
    gw_reader in = gw_reader_of(bytes, out.size);
    assert_true(gw_read_field(&in).size == 0 && gw_read_field_int(&in) == INT64_MIN && gw_read_field(&in).size == 3);
    assert_true(!in.fields_ended && gw_read_field(&in).size == 0 && in.fields_ended && in.status == GW_OK);
    gw_read_field(&in);
    assert_status(in.status, GW_ERROR_TRUNCATED);

    static const char *const not_numbers[] = {"", "-", "1x", " 1", "9223372036854775808"};
    for (size_t i = 0; i < GWI_COUNT(not_numbers); i++) {
        in = gw_reader_of(not_numbers[i], strlen(not_numbers[i]));
        assert_true(gw_read_field_int(&in) == 0 && in.status == GW_ERROR_SYNTAX);
    }
}

static gw_status inflate_into(size_t capacity, const void *bytes, size_t size, size_t limit)
{
    static char buffer[2000];
    gw_writer out = gw_writer_of(buffer, capacity);
    gw_write_inflated(&out, bytes, size, limit);
    assert_true(out.status || out.size == 1000);
    return out.status;
}

TEST(inflating_stops_at_the_limit_and_wants_exactly_one_stream)
{
    static const char zeros[1000];
    uint8_t bytes[100] = {0};
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    gw_write_deflated(&out, zeros, sizeof zeros);
    assert_ok(inflate_into(1000, bytes, out.size, 1000));
    assert_status(inflate_into(2000, bytes, out.size, 999), GW_ERROR_TOO_LARGE);
    assert_status(inflate_into(999, bytes, out.size, 2000), GW_ERROR_TOO_LARGE);
    assert_status(inflate_into(2000, bytes, out.size - 1, 2000), GW_ERROR_CORRUPT);
    assert_status(inflate_into(2000, bytes, out.size + 1, 2000), GW_ERROR_CORRUPT);
    assert_status(inflate_into(2000, "plain", 5, 2000), GW_ERROR_CORRUPT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_strings_have_their_known_bytes_and_come_back),
        cmocka_unit_test(the_first_failure_sticks),
        cmocka_unit_test(fields_join_and_split_with_empty_ones_kept),
        cmocka_unit_test(inflating_stops_at_the_limit_and_wants_exactly_one_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
