// Bodies, the encoder and the decoder, which work on the caller's thread.
#include "bench/stalls/stalls.h"

#include <gamewire/frame.h>

static void write_and_read(gw_buffer_pool *pool, size_t size)
{
    uint64_t copy = copy_ns(size);
    gw_writer out;
    TIME(out = gw_writer_from(pool));
    TIME(CHECK(gw_writer_reserve(&out, size + 100)));
    TIME(gw_write_varint(&out, size));
    TIME_BEYOND(copy, gw_write_bytes(&out, filler, size));
    TIME(gw_write_zigzag(&out, -5));
    TIME(gw_write_string(&out, "name"));
    TIME(gw_write_cstring(&out, "name"));
    TIME(gw_write_field(&out, "name"));
    TIME(gw_write_field_int(&out, 7));
    gw_reader in;
    TIME(in = gw_reader_of(out.data, out.size));
    uint64_t length;
    TIME(length = gw_read_varint(&in));
    TIME(gw_read_text(&in, length));
    TIME(gw_read_zigzag(&in));
    gw_text name;
    TIME(name = gw_read_string(&in));
    TIME(CHECK(!gw_text_copy(name, (char[8]){0}, 8)));
    TIME(gw_read_cstring(&in));
    TIME(gw_read_field(&in));
    TIME(CHECK(gw_read_field_int(&in) == 7));
    TIME_BEYOND(copy, gw_writer_consume(&out, 1));
    TIME(gw_writer_release(&out));
}

static void encode_and_decode(gw_buffer_pool *pool, size_t size)
{
    uint64_t copy = copy_ns(size);
    gw_layout *layout = gw_layout_create(&(gw_layout_desc){"length:u32be command:u16be room:u8 body"}, &failure);
    gw_encoder *encoder = gw_encoder_create(&(gw_codec_desc){layout}, &failure);
    gw_decoder *decoder = gw_decoder_create(&(gw_codec_desc){layout}, &failure);
    CHECK(encoder && decoder);
    gw_writer out = gw_writer_from(pool);
    gw_packet found;
    const gw_packet *next;
    TIME(gw_encoder_set_layout(encoder, layout));
    TIME(gw_decoder_set_layout(decoder, layout));
    TIME(CHECK(!gw_encoder_set_field(encoder, &(gw_field){"room", 3}, &failure)));
    TIME_BEYOND(copy, CHECK(!gw_encoder_write(encoder, &(gw_outgoing){1, filler, size}, 0, &out, &failure)));
    TIME(CHECK(!gw_decoder_scan(decoder, out.data, out.size, &(gw_scan){&found, 1}, &failure)));
    TIME(CHECK(!gw_decoder_message(decoder, out.data, out.size, &found, &failure)));
    TIME_BEYOND(copy, CHECK(!gw_decoder_feed(decoder, out.data, out.size)));
    TIME(CHECK(!gw_decoder_next(decoder, &next, &failure) && next));
    TIME(CHECK(!gw_decoder_finish(decoder, &failure)));
    gw_writer_release(&out);
    gw_decoder_destroy(decoder);
    gw_encoder_destroy(encoder);
    gw_layout_release(layout);
}

// These do the compressor's work on the caller's thread. A layout's compression does it on the I/O side.
static void deflate_and_inflate(gw_buffer_pool *pool, size_t size)
{
    gw_writer deflated = gw_writer_from(pool), inflated = deflated;
    TIME(gw_write_deflated(&deflated, filler, size));
    TIME(gw_write_inflated(&inflated, deflated.data, deflated.size, size));
    CHECK(inflated.size == size);
    gw_writer_release(&deflated);
    gw_writer_release(&inflated);
}

void run_frames(void)
{
    gw_buffer_pool *pool = gw_buffer_pool_create(NULL, &failure);
    CHECK(pool);
    for (int is_large = 0; is_large < 2; is_large++) {
        size_t size = is_large ? 1 << 20 : 32;
        set_scene(is_large ? "a body of 1 MiB" : "a body of 32 B");
        write_and_read(pool, size);
        encode_and_decode(pool, size);
        deflate_and_inflate(pool, size);
    }
    gw_buffer_pool_destroy(pool);
}
