// Bit fields, end marks, compression, ciphers, hooks with state and the kinds of messages.
#include "net/frame/codec.h"
#include "net/frame/text.h"
#include "tests/net/fixture.h"

typedef struct blob {
    uint8_t data[160];
    size_t size;
} blob;

static blob from_hex(const char *hex)
{
    blob bytes = {.size = strlen(hex) / 2};
    for (size_t i = 0; i < bytes.size; i++)
        bytes.data[i] = (uint8_t)(gwi_digit(hex[2 * i]) << 4 | gwi_digit(hex[2 * i + 1]));
    return bytes;
}

// A client's encoder, and the server's decoder for what it wrote.
typedef struct codecs {
    gw_encoder *encoder;
    gw_decoder *decoder;
    gw_buffer_pool *pool;
    gw_writer wire;
    gw_error error;
} codecs;

static codecs open_codecs(gw_layout_desc desc)
{
    codecs c = {.pool = gw_buffer_pool_create(NULL, NULL)};
    gw_layout *layout = gw_layout_create(&desc, &c.error);
    assert_string_equal(layout ? "" : c.error.message, "");
    c.encoder = gw_encoder_create(&(gw_codec_desc){layout}, NULL);
    c.decoder = gw_decoder_create(&(gw_codec_desc){layout, true, 5000}, NULL);
    c.wire = gw_writer_from(c.pool);
    gw_layout_release(layout);
    return c;
}

static void close_codecs(codecs *c)
{
    gw_encoder_destroy(c->encoder);
    gw_decoder_destroy(c->decoder);
    gw_writer_release(&c->wire);
    gw_buffer_pool_destroy(c->pool);
}

static gw_status put(codecs *c, gw_outgoing packet)
{
    return gw_encoder_write(c->encoder, &packet, 0, &c->wire, &c->error);
}

static const gw_packet *take(codecs *c)
{
    const gw_packet *packet;
    assert_ok(gw_decoder_feed(c->decoder, c->wire.data, c->wire.size));
    c->wire.size = 0;
    gw_decoder_next(c->decoder, &packet, &c->error);
    return packet;
}

static void expect_body(const gw_packet *packet, const void *body, size_t size)
{
    assert_non_null(packet);
    assert_int_equal(packet->size, size);
    assert_memory_equal(packet->body, body, size);
}

static void expect_wire(const codecs *c, const char *hex)
{
    blob expected = from_hex(hex);
    assert_int_equal(c->wire.size, expected.size);
    assert_memory_equal(c->wire.data, expected.data, expected.size);
}

static uint64_t number_of(const gw_packet *packet, const char *name)
{
    gw_field field;
    assert_ok(gw_packet_field(packet, name, &field));
    return field.number;
}

static void expect_refusal(gw_layout_desc desc, const char *message)
{
    gw_error error;
    assert_null(gw_layout_create(&desc, &error));
    assert_contains(error.message, message);
}

// Each layout has a command and a counter named seq.
static void carry_packets(gw_layout_desc desc, size_t piece, size_t capacity)
{
    static const size_t sizes[] = {0, 1, 15, 16, 17, 32, 300, 511, 1, 1500, 5000, 7, 1024};
    uint8_t body[5000 + GWI_COUNT(sizes)];
    for (size_t i = 0; i < sizeof body; i++)
        body[i] = (uint8_t)('a' + i * i % 23);
    codecs c = open_codecs(desc);
    for (uint32_t i = 0; i < GWI_COUNT(sizes); i++)
        assert_ok(put(&c, (gw_outgoing){i, body + i, sizes[i]}));
    gw_packet packets[8];
    gw_scan scan = {packets, capacity};
    size_t used = 0, count = 0;
    for (size_t come = 0; come < c.wire.size;) {
        come += GWI_MIN(piece, c.wire.size - come);
        do {
            assert_ok(gw_decoder_scan(c.decoder, c.wire.data + used, come - used, &scan, NULL));
            for (size_t i = 0; i < scan.count; i++, count++) {
                expect_body(&packets[i], body + count, sizes[count]);
                assert_int_equal(packets[i].command, count);
                assert_int_equal(number_of(&packets[i], "seq"), count);
            }
            used += scan.used;
        } while (scan.count);
    }
    assert_int_equal(count, GWI_COUNT(sizes));
    assert_int_equal(used, c.wire.size);
    close_codecs(&c);
}

static void carry_every_way(gw_layout_desc desc)
{
    static const size_t pieces[] = {1, 37, SIZE_MAX};
    for (size_t i = 0; i < 2 * GWI_COUNT(pieces); i++)
        carry_packets(desc, pieces[i / 2], i % 2 ? 8 : 1);
}

TEST(bit_fields_fill_their_integer_from_the_highest_bit)
{
    codecs c = open_codecs((gw_layout_desc){"u16le{version:3=5,zone:4,length:9} u8{command:7,odd:1=1} body"});
    assert_non_null(c.decoder->codec.format->quick.scan);
    gw_field zone = {"zone", .number = 16};
    assert_status(put(&c, (gw_outgoing){3, "ab", 2, 0, &zone, 1}), GW_ERROR_TOO_LARGE);
    assert_status(put(&c, (gw_outgoing){128}), GW_ERROR_TOO_LARGE);
    zone.number = 9;
    assert_ok(put(&c, (gw_outgoing){3, "ab", 2, 0, &zone, 1}));
    expect_wire(&c, "03b2076162");
    const gw_packet *packet = take(&c);
    assert_int_equal(packet->command, 3);
    assert_int_equal(number_of(packet, "zone"), 9);
    gw_write_bytes(&c.wire, BYTES("\1\x80\1 and enough for the fast loop"));
    assert_null(take(&c));
    assert_contains(c.error.message, "version is 0x0004 (4), expected 0x0005 (5)");
    close_codecs(&c);
}

TEST(a_counter_time_or_checksum_that_outgrows_its_bits_leaves_the_other_fields_alone)
{
    static const char *const cases[][2] = {{"u8{command:6,seq:2=counter} length:u8 body", "010161"},
                                           {"u8{command:4,ms:4=milliseconds} length:u8 body", "070161"},
                                           {"u8{command:4,check:4=crc32(body)} length:u8=size(body) body", "030161"}};
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        codecs c = open_codecs((gw_layout_desc){cases[i][0]});
        for (int sent = 0; sent < 6; sent++) {
            c.wire.size = 0;
            assert_ok(gw_encoder_write(c.encoder, &(gw_outgoing){0, "a", 1}, 0xfff7, &c.wire, NULL));
        }
        expect_wire(&c, cases[i][1]); // the CRC-32 of "a" is e8b7be43
        close_codecs(&c);
    }
}

TEST(wrong_words_are_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {"u8{length:7} body", "fill 7 of the integer's 8 bits"},
        {"u8{length:7,a:2} body", "1 of the integer's 8 are left"},
        {"u8{length:0} body", "how many bits"},
        {"varint{length:8} body", "unsigned integer"},
        {"u8{body} length:u8", "expected a bit field"},
        {"u8{length:8 body", "a comma or }"},
        {"u8{a:4=crc32(length..body),length:4} body", "cannot cover itself"},
        {"body until=0", "pairs of hex digits"},
        {"body until=0a until=0d", "one until"},
        {"length:u8 body until=0a", "as a constant"},
        {"body until=0a compression=gzip", "can make any bytes"},
        {"length:u8 body compression=lz4", "zlib, gzip or deflate"},
        {"length:u8 body cypher=aes-ctr(body)", "did you mean cipher"},
        {"length:u8 body cipher=rc4(body)", "any other is a hook"},
        {"length:u8 body cipher=aes-gcm(stream)", "expected (body) right after"},
    };
    for (size_t i = 0; i < GWI_COUNT(cases); i++)
        expect_refusal((gw_layout_desc){cases[i][0]}, cases[i][1]);
    gw_layout_release(make_layout("length:u8 cipher:u8 until:u8 body")); // which stay free as names
}

TEST(the_new_words_carry_packets_cut_anywhere)
{
    static const char *const texts[] = {
        "u32be{compressed:1,length:31=size(body)} u8{command:4,seq:4=counter} body compression=gzip",
        "u24le{seq:5=counter,length:19} command:varint body u8{check:7=crc32(length..body),one:1=1}",
        "u64be{command:20,seq:4=counter,length:40} body xor=a1b2c3",
        "length:varint command:u8 body seq:u8=counter compression=deflate",
        "command:u8 body seq:u8=counter until=fffe",
    };
    for (size_t i = 0; i < GWI_COUNT(texts); i++)
        carry_every_way((gw_layout_desc){texts[i]});
}

CLIENT_TEST(a_packet_that_would_end_its_frame_early_is_refused_and_the_connection_goes_on)
{
    start(f, (gw_client_desc){.layout = "body until=0a0a"});
    assert_status(gw_client_send(f->client, 0, BYTES("a\n\nb")), GW_ERROR_ARGUMENT);
    assert_status(gw_client_send(f->client, 0, BYTES("a\n")), GW_ERROR_ARGUMENT);
    assert_ok(gw_client_send(f->client, 0, BYTES("\na")));
    peer_expect(f, BYTES("\na\n\n"));
    peer_write(f, BYTES("hi\n\n\n\n"));
    POLL_UNTIL(f, f->packets == 2);
    assert_string_equal(f->story, "connected 0:hi 0:");
}

TEST(a_stream_with_no_end_mark_meets_the_limit)
{
    codecs c = open_codecs((gw_layout_desc){"body until=0a"});
    memset(gw_write_space(&c.wire, 6000), 'a', 6000);
    assert_null(take(&c));
    assert_contains(c.error.message, "no end mark within the limit of 5000");
    close_codecs(&c);
}

CLIENT_TEST(with_no_compressed_field_even_a_heartbeat_is_compressed)
{
    start(f, (gw_client_desc){.layout = "length:u8 body compression=deflate"});
    assert_ok(gw_client_set_heartbeat(f->client, &(gw_heartbeat_desc){.interval_ms = 1, .timeout_ms = 60000}, NULL));
    peer_expect(f, BYTES("\2\3\0"));
}

TEST(a_message_has_a_kind_that_is_not_in_its_frame)
{
    codecs c = open_codecs((gw_layout_desc){"leaf-ws"});
    assert_ok(put(&c, (gw_outgoing){1}));
    assert_int_equal(gwi_encoder_text(c.encoder), -1);
    assert_status(gw_encoder_set_field(c.encoder, &(gw_field){"text", 2}, NULL), GW_ERROR_TOO_LARGE);
    assert_ok(gw_encoder_set_field(c.encoder, &(gw_field){"text", 1}, NULL));
    assert_ok(put(&c, (gw_outgoing){2, .fields = &(gw_field){"text", 0}, .field_count = 1}));
    assert_int_equal(gwi_encoder_text(c.encoder), 0);
    assert_ok(put(&c, (gw_outgoing){3}));
    assert_int_equal(gwi_encoder_text(c.encoder), 1);
    expect_wire(&c, "000100020003");
    c.wire.size = 0;
    gwi_codec_expect_messages(&c.decoder->codec);
    gw_write_bytes(&c.wire, BYTES("\3\0\0\x80\0\1a\x0a\0\0\0\0\2abcdefgh"));
    assert_int_equal(number_of(take(&c), "text"), 1);
    assert_int_equal(number_of(take(&c), "text"), 0);
    close_codecs(&c);
}

TEST(a_bare_layout_needs_no_key_or_checksum)
{
    gw_layout *layout = gwi_layout_create_bare(
        "length:u8 a:bytes4=md5(body) body b:u8=hmac_sha256(body) cipher=aes-cbc(body)", NULL, NULL);
    assert_non_null(gwi_format_find(layout->send, "b"));
    gw_layout_release(layout);
}

// ---- Hooks ----

static void *create_counter(bool encodes, void *live)
{
    (void)encodes;
    ++*(_Atomic int *)live;
    return calloc(1, 1);
}

static void destroy_counter(void *counter, void *live)
{
    --*(_Atomic int *)live;
    free(counter);
}

static gw_status xor_with_counter(uint8_t *bytes, size_t size, void *counter, gw_error *error)
{
    (void)error;
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= (*(uint8_t *)counter)++;
    return GW_OK;
}

static gw_status xor_with_seq(gw_hook_packet *packet, gw_writer *out, void *user, gw_error *error)
{
    (void)user, (void)error;
    gw_field seq;
    gw_status status = gw_hook_field(packet, "seq", &seq);
    for (size_t i = 0; i < packet->size; i++)
        gw_write_u8(out, (uint8_t)(packet->body[i] ^ seq.number));
    return status;
}

static gw_layout_desc hooked(const char *text, _Atomic int *live)
{
    return (gw_layout_desc){text,
                            .user = live,
                            .encode_stream = xor_with_counter,
                            .decode_stream = xor_with_counter,
                            .create_state = create_counter,
                            .destroy_state = destroy_counter};
}

TEST(hooks_see_the_fields_and_the_stream_and_their_state_ends_with_the_codec)
{
    _Atomic int live = 0;
    gw_layout_desc desc = hooked("length:u16be command:u8 body seq:u8=counter", &live);
    desc.encode_packet = desc.decode_packet = xor_with_seq;
    carry_every_way(desc);
    codecs c = open_codecs(desc);
    gwi_encoder_keep_fields(c.encoder, true);
    assert_ok(put(&c, (gw_outgoing){0, "\0", 1}));
    assert_ok(put(&c, (gw_outgoing){0, "\0", 1}));
    expect_wire(&c, "00020203040505070908");
    size_t header_size;
    gw_text fields = gwi_encoder_fields(c.encoder, &header_size);
    assert_true(header_size == 3 && fields.size == 4);
    assert_memory_equal(fields.data, "\0\3\0\1", 4);
    assert_int_equal(live, 1);
    close_codecs(&c);
    assert_int_equal(live, 0);
}

// Each of two connections must send and read the same bytes.
static void talk_twice(fixture *f, gw_layout_desc desc, const char *wire_hex)
{
    blob wire = from_hex(wire_hex);
    gw_layout *layout = gw_layout_create(&desc, NULL);
    create_client(f, (gw_client_desc){.custom_layout = layout});
    gw_layout_release(layout);
    f->listener = listen_on(f, "127.0.0.1", 4);
    for (size_t round = 1; round <= 2; round++) {
        assert_ok(gw_client_connect(f->client, f->url, NULL));
        POLL_UNTIL(f, f->connects == round);
        accept_peer(f);
        assert_ok(gw_client_send(f->client, 0, "ab", 2));
        peer_expect(f, wire.data, wire.size);
        peer_write(f, wire.data, wire.size);
        POLL_UNTIL(f, f->packets == round);
        gw_client_abort(f->client);
        POLL_UNTIL(f, f->closes == round);
    }
    assert_string_equal(f->story, "connected 0:ab closed connected 0:ab closed");
}

CLIENT_TEST(hook_state_is_made_and_ended_with_each_connection)
{
    static _Atomic int live;
    talk_twice(f, hooked("length:u8 body", &live), "026060");
    assert_int_equal(live, 0);
}

// ---- Ciphers ----

static gw_layout_desc keyed(const char *text)
{
    static const gw_cipher_key key = {"\x2b\x7e\x15\x16\x28\xae\xd2\xa6\xab\xf7\x15\x88\x09\xcf\x4f\x3c", 16,
                                      "\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff", 16};
    return (gw_layout_desc){text, .send_cipher = key, .receive_cipher = key};
}

#ifdef GAMEWIRE_HAVE_OPENSSL
#define KEY_128 "2b7e151628aed2a6abf7158809cf4f3c"
#define KEY_192 "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b"
#define KEY_256 "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"
#define IV "000102030405060708090a0b0c0d0e0f"
#define COUNTER "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"

static codecs open_with_key(const char *text, const char *key_hex, const char *iv_hex)
{
    blob key = from_hex(key_hex), iv = from_hex(iv_hex);
    gw_cipher_key both = {key.data, key.size, iv.data, iv.size};
    return open_codecs((gw_layout_desc){text, .send_cipher = both, .receive_cipher = both});
}

TEST(the_modes_give_the_vectors_of_nist_sp_800_38a)
{
    static const char *const vectors[][4] = {
        {"body cipher=aes-ctr(body)", KEY_128, COUNTER,
         "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"},
        {"body cipher=aes-ctr(stream)", KEY_192, COUNTER,
         "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94"},
        {"body cipher=aes-ctr(body)", KEY_256, COUNTER,
         "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5"},
        {"body cipher=aes-cfb8(body)", KEY_128, IV, "3b79424c9c0dd436bace9e0ed4586a4f32b9"},
        {"body cipher=aes-cfb8(stream)", KEY_256, IV, "dc1f1a8520a64db55fcc8ac554844e889700"},
        {"body cipher=aes-cbc(body)", KEY_128, IV, "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"},
    };
    blob plain = from_hex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51");
    for (size_t i = 0; i < GWI_COUNT(vectors); i++) {
        codecs c = open_with_key(vectors[i][0], vectors[i][1], vectors[i][2]);
        blob expected = from_hex(vectors[i][3]);
        size_t first = strstr(vectors[i][0], "cbc") ? 0 : 5; // a key stream runs on, and CBC starts again
        assert_ok(put(&c, (gw_outgoing){0, plain.data, first}));
        size_t start = first ? 0 : c.wire.size;
        assert_ok(put(&c, (gw_outgoing){0, plain.data + first, plain.size - first}));
        assert_memory_equal(c.wire.data + start, expected.data, expected.size);
        gw_packet packet;
        assert_ok(gw_decoder_message(c.decoder, c.wire.data + start, c.wire.size - start, &packet, NULL));
        expect_body(&packet, plain.data, plain.size);
        close_codecs(&c);
    }
}

TEST(gcm_opens_the_second_vector_of_its_specification_and_never_repeats_a_nonce)
{
    codecs c = open_with_key("body cipher=aes-gcm(body)", "00000000000000000000000000000000", "");
    blob frame = from_hex("0000000000000000000000000388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
    gw_packet packet;
    assert_ok(gw_decoder_message(c.decoder, frame.data, frame.size, &packet, NULL));
    expect_body(&packet, (uint8_t[16]){0}, 16);
    for (int i = 0; i < 3; i++) {
        assert_ok(put(&c, (gw_outgoing){0}));
        if (i == 1)
            gwi_encoder_restart(c.encoder);
    }
    for (size_t i = 0; i < 3; i++)
        assert_memory_not_equal(c.wire.data + 28 * i, c.wire.data + 28 * ((i + 1) % 3), 12);
    close_codecs(&c);
}

TEST(a_gcm_nonce_does_not_come_round_with_its_last_byte)
{
    codecs c = open_codecs(keyed("body cipher=aes-gcm(body)"));
    for (size_t i = 0; i < 600; i++) {
        assert_ok(put(&c, (gw_outgoing){0}));
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_true(memcmp(c.wire.data + 28 * earlier, c.wire.data + 28 * i, 12) != 0);
    }
    close_codecs(&c);
}

TEST(each_cipher_carries_packets_cut_anywhere)
{
    static const char *const ciphers[] = {"ctr(stream)", "cfb8(stream)", "ctr(body)",
                                          "cfb8(body)",  "cbc(body)",    "gcm(body)"};
    static const char *const frames[] = {
        "length:u16be command:u8 body seq:u8=counter",
        "length:varint command:varint compressed:u8 body seq:u8=counter check:u32le=crc32(body) xor=5a",
        "command:u8 body seq:u8=counter until=fffe",
    };
    for (size_t i = 0; i < 2 * GWI_COUNT(ciphers) + 2; i++) {
        char text[200];
        snprintf(text, sizeof text, "%s cipher=aes-%s", frames[i / GWI_COUNT(ciphers)],
                 ciphers[i % GWI_COUNT(ciphers)]);
        carry_every_way(keyed(text));
    }
}

TEST(a_wrong_tag_or_padding_ends_the_stream_after_the_packets_before_it)
{
    static const char *const cases[][2] = {
        {"length:u8 body cipher=aes-gcm(body)",
         "frame at byte 31: the body's aes-gcm tag is wrong; check the cipher's key"},
        {"length:u8 body cipher=aes-cbc(body)", "frame at byte 17: the body's aes-cbc padding is wrong"},
        {"length:u8 body end:u8=0 cipher=aes-ctr(stream)", "expected 0x00 (0); check the cipher's key and IV"},
    };
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        codecs c = open_codecs(keyed(cases[i][0]));
        for (int k = 0; k < 6; k++)
            assert_ok(put(&c, (gw_outgoing){0, "ab", 2}));
        c.wire.data[c.wire.size / 3 - 1] ^= 1;
        gw_packet packets[8];
        gw_scan scan = {packets, 8};
        assert_status(gw_decoder_scan(c.decoder, c.wire.data, c.wire.size, &scan, &c.error), GW_ERROR_CORRUPT);
        assert_contains(c.error.message, cases[i][1]);
        assert_int_equal(scan.count, 1);
        expect_body(packets, "ab", 2);
        close_codecs(&c);
    }
}

TEST(a_refused_packet_leaves_the_key_stream_where_it_was)
{
    static const char *const texts[] = {"length:u8 body cipher=aes-ctr(body)", "body until=00 cipher=aes-cfb8(stream)"};
    for (size_t i = 0; i < GWI_COUNT(texts); i++) {
        codecs c = open_codecs(keyed(texts[i]));
        gw_writer small = gw_writer_of((char[1]){0}, 1);
        assert_int_not_equal(put(&c, (gw_outgoing){0, (char[256]){0}, 256}), GW_OK);
        assert_int_not_equal(gw_encoder_write(c.encoder, &(gw_outgoing){0, "ab", 2}, 0, &small, NULL), GW_OK);
        assert_ok(put(&c, (gw_outgoing){0, "ab", 2}));
        expect_body(take(&c), "ab", 2);
        close_codecs(&c);
    }
}

TEST(a_cipher_needs_its_key_and_iv)
{
    gw_layout_desc desc = keyed("length:u8 body cipher=aes-ctr(body)");
    desc.receive_cipher.iv = NULL;
    expect_refusal(desc, "needs an IV of 16 bytes, and has 0: set receive_cipher.iv");
    desc.send_cipher.key_size = 15;
    expect_refusal(desc, "needs a key of 16, 24 or 32 bytes, and has 15");
}

TEST(the_size_before_a_message_is_not_ciphered)
{
    codecs c = open_codecs(keyed("body cipher=aes-cfb8(stream)"));
    gwi_codec_expect_messages(&c.decoder->codec);
    for (int i = 0; i < 2; i++) {
        gw_write_u32le(&c.wire, 2);
        assert_ok(put(&c, (gw_outgoing){0, "ab", 2}));
    }
    gw_packet packets[4];
    gw_scan scan = {packets, 4};
    assert_ok(gw_decoder_scan(c.decoder, c.wire.data, c.wire.size, &scan, NULL));
    assert_int_equal(scan.count, 2);
    expect_body(&packets[1], "ab", 2);
    close_codecs(&c);
}

CLIENT_TEST(each_connection_starts_its_key_streams_afresh)
{
    talk_twice(f, keyed("length:u8 body cipher=aes-ctr(stream)"), "eeedbd");
}

// The packet with command N brings in layout N.
static gw_layout *make_stage(uint32_t stage)
{
    static const char *const texts[] = {
        "length:varint command:varint body", "length:varint command:varint body cipher=aes-cfb8(stream)",
        "length:u16be command:u8 body compression=zlib cipher=aes-cfb8(stream)",
        "length:u8 command:u8 body cipher=aes-ctr(stream)", "length:u8 command:u8 body"};
    gw_layout_desc desc = keyed(texts[stage % GWI_COUNT(texts)]);
    return gw_layout_create(&desc, NULL);
}

static void enter_stage(gw_client *client, const gw_packet *packet, void *user)
{
    record_packet(client, packet, user);
    gw_layout *layout = make_stage(packet->command);
    assert_ok(gw_client_set_layout(client, layout, NULL));
    gw_layout_release(layout);
}

TEST(a_ctr_stream_puts_back_what_it_decrypted_behind_a_barrier)
{
    enum {
        FRAMES = 400
    };
    static const uint8_t body[700];
    static uint8_t bytes[FRAMES * (3 + sizeof body)], sent[sizeof bytes];
    codecs c = open_codecs(keyed("length:u16be command:u8 body cipher=aes-ctr(stream)"));
    c.decoder->barriers = (gwi_barriers){1, {0}};
    gw_writer out = gw_writer_of(bytes, sizeof bytes);
    for (uint32_t i = 0; i < FRAMES; i++)
        assert_ok(
            gw_encoder_write(c.encoder, &(gw_outgoing){i % 23, body, i % 50 ? i % 40 : sizeof body}, 0, &out, NULL));
    memcpy(sent, bytes, out.size);
    gw_packet packets[16];
    gw_scan scan = {packets, GWI_COUNT(packets)};
    for (size_t at = 0, count = 0; count < FRAMES; at += scan.used) {
        assert_ok(gw_decoder_scan(c.decoder, bytes + at, out.size - at, &scan, NULL));
        assert_true(scan.count > 0);
        for (size_t i = 0; i < scan.count; i++) {
            assert_int_equal(packets[i].command, count++ % 23);
            assert_memory_equal(packets[i].body, body, packets[i].size);
        }
        assert_memory_equal(bytes + at + scan.used, sent + at + scan.used, out.size - at - scan.used);
    }
    close_codecs(&c);
}

CLIENT_TEST(bytes_behind_a_barrier_are_decrypted_once_under_the_layout_that_follows)
{
    start(f, (gw_client_desc){.layout = "minecraft"});
    codecs c = open_codecs((gw_layout_desc){"minecraft"});
    for (uint32_t stage = 1; stage <= 5; stage++) {
        assert_ok(gw_client_on(f->client, stage, enter_stage, f));
        assert_ok(gw_client_set_barrier(f->client, stage, true));
        assert_ok(put(&c, (gw_outgoing){stage, "go", 2}));
        gw_layout *layout = make_stage(stage);
        gw_encoder_set_layout(c.encoder, layout);
        gw_layout_release(layout);
    }
    peer_write(f, c.wire.data, c.wire.size);
    close_codecs(&c);
    POLL_UNTIL(f, f->packets == 5 || f->closes);
    assert_string_equal(f->story, "connected 1:go 2:go 3:go 4:go 5:go");
}

TEST(a_layout_with_another_iv_key_or_mode_starts_its_cipher_afresh_in_both_directions)
{
    static const char *const cases[][3] = {
        {"length:u8 body cipher=aes-ctr(body)", KEY_128, IV},
        {"length:u8 body cipher=aes-ctr(body)", IV, COUNTER},
        {"length:u8 body cipher=aes-ctr(body)", KEY_128 "0000000000000000", COUNTER},
        {"length:u8 body cipher=aes-cfb8(body)", KEY_128, COUNTER},
    };
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        codecs c = open_with_key("length:u8 body cipher=aes-ctr(body)", KEY_128, COUNTER);
        codecs fresh = open_with_key(cases[i][0], cases[i][1], cases[i][2]);
        assert_ok(put(&c, (gw_outgoing){0, "old", 3}));
        expect_body(take(&c), "old", 3);
        gw_encoder_set_layout(c.encoder, fresh.encoder->codec.desc.layout);
        gw_decoder_set_layout(c.decoder, fresh.encoder->codec.desc.layout);
        assert_ok(put(&c, (gw_outgoing){0, "new", 3}));
        assert_ok(put(&fresh, (gw_outgoing){0, "new", 3}));
        assert_memory_equal(c.wire.data, fresh.wire.data, fresh.wire.size);
        expect_body(take(&c), "new", 3);
        close_codecs(&c);
        close_codecs(&fresh);
    }
}

TEST(a_key_stream_runs_on_into_a_layout_with_the_same_key)
{
    codecs c = open_codecs(keyed("body cipher=aes-ctr(stream)"));
    gw_layout_desc desc = keyed("command:u8 body cipher=aes-ctr(stream)");
    for (int i = 0; i < 3; i++) {
        assert_ok(put(&c, (gw_outgoing){0}));
        gw_layout *layout = gw_layout_create(&desc, NULL);
        gw_encoder_set_layout(c.encoder, layout);
        gw_layout_release(layout);
    }
    expect_wire(&c, "ec8c");
    close_codecs(&c);
}
#else
TEST(without_openssl_a_cipher_is_refused)
{
    expect_refusal(keyed("length:u8 body cipher=aes-ctr(body)"), "needs a gamewire that was built with OpenSSL");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bit_fields_fill_their_integer_from_the_highest_bit),
        cmocka_unit_test(a_counter_time_or_checksum_that_outgrows_its_bits_leaves_the_other_fields_alone),
        cmocka_unit_test(wrong_words_are_refused_with_the_reason),
        cmocka_unit_test(the_new_words_carry_packets_cut_anywhere),
        IN_BOTH_MODES(a_packet_that_would_end_its_frame_early_is_refused_and_the_connection_goes_on),
        cmocka_unit_test(a_stream_with_no_end_mark_meets_the_limit),
        IN_BOTH_MODES(with_no_compressed_field_even_a_heartbeat_is_compressed),
        cmocka_unit_test(a_message_has_a_kind_that_is_not_in_its_frame),
        cmocka_unit_test(a_bare_layout_needs_no_key_or_checksum),
        cmocka_unit_test(hooks_see_the_fields_and_the_stream_and_their_state_ends_with_the_codec),
        IN_BOTH_MODES(hook_state_is_made_and_ended_with_each_connection),
#ifdef GAMEWIRE_HAVE_OPENSSL
        cmocka_unit_test(the_modes_give_the_vectors_of_nist_sp_800_38a),
        cmocka_unit_test(gcm_opens_the_second_vector_of_its_specification_and_never_repeats_a_nonce),
        cmocka_unit_test(a_gcm_nonce_does_not_come_round_with_its_last_byte),
        cmocka_unit_test(each_cipher_carries_packets_cut_anywhere),
        cmocka_unit_test(a_wrong_tag_or_padding_ends_the_stream_after_the_packets_before_it),
        cmocka_unit_test(a_refused_packet_leaves_the_key_stream_where_it_was),
        cmocka_unit_test(a_cipher_needs_its_key_and_iv),
        cmocka_unit_test(the_size_before_a_message_is_not_ciphered),
        IN_BOTH_MODES(each_connection_starts_its_key_streams_afresh),
        cmocka_unit_test(a_ctr_stream_puts_back_what_it_decrypted_behind_a_barrier),
        IN_BOTH_MODES(bytes_behind_a_barrier_are_decrypted_once_under_the_layout_that_follows),
        cmocka_unit_test(a_layout_with_another_iv_key_or_mode_starts_its_cipher_afresh_in_both_directions),
        cmocka_unit_test(a_key_stream_runs_on_into_a_layout_with_the_same_key),
#else
        cmocka_unit_test(without_openssl_a_cipher_is_refused),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
