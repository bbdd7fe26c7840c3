// The body's own bytes choose the reads. None may leave the body, and an error must stick.
#include "fuzz/fuzz.h"
#include <gamewire/body.h>

static void inflate_some(gw_reader *in)
{
    uint8_t bytes[600];
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    size_t limit = gw_read_u16le(in);
    gw_text stream = gw_read_string(in);
    gw_write_inflated(&out, stream.data, stream.size, limit);
    REQUIRE(out.size <= limit && out.size <= sizeof bytes);
}

static void rewrite_numbers(gw_reader *in)
{
    uint8_t bytes[40];
    int64_t first = gw_read_zigzag(in), second = gw_read_field_int(in);
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    gw_write_zigzag(&out, first);
    gw_write_field_int(&out, second);
    gw_reader again = gw_reader_of(bytes, out.size);
    REQUIRE(gw_read_zigzag(&again) == first && gw_read_field_int(&again) == second && !again.status);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gw_reader in = gw_reader_of(data, size);
    char copy[16];
    while (!in.status) {
        uint8_t choice = gw_read_u8(&in);
        if (choice % 6 == 0)
            gw_read_uint(&in, 1 + choice / 32U, choice & 8);
        else if (choice % 6 == 1)
            gw_text_copy(gw_read_string(&in), copy, sizeof copy);
        else if (choice % 6 == 2)
            gw_text_copy(gw_read_field(&in), copy, sizeof copy);
        else if (choice % 6 == 3)
            REQUIRE(strlen(gw_read_cstring(&in)) < size);
        else
            (choice % 6 == 4 ? inflate_some : rewrite_numbers)(&in);
        REQUIRE(in.status || in.next + in.left == data + size);
    }
    REQUIRE(gw_read_u8(&in) == 0 && in.status);
    return 0;
}
