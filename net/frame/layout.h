// A parsed layout: one format for each direction, each a list of fields in wire order.
#ifndef GAMEWIRE_NET_FRAME_LAYOUT_H
#define GAMEWIRE_NET_FRAME_LAYOUT_H

#include "base/compiler.h"
#include "net/body/compress.h"
#include "net/frame/cipher.h"
#include "net/frame/envelope.h"
#include "net/frame/quick.h"
#include <stdatomic.h>

enum {
    GWI_LAYOUT_TEXT_LIMIT = 4096,
    GWI_FIELD_LIMIT = 24,
    GWI_NAME_LIMIT = 31,
    GWI_BYTES_LIMIT = 256,                  // for one bytesN
    GWI_VALUES_LIMIT = 320,                 // for all of the game's own fields
    GWI_VALUES_SIZE = GWI_VALUES_LIMIT + 8, // with a message's `text`
    GWI_UNTIL_LIMIT = 32,
    GWI_XOR_LIMIT = 64,
    GWI_XOR_STEP = 32,
    GWI_KEY_LIMIT = 256,
    GWI_VARINT_LIMIT = 10,
};

typedef enum gwi_type {
    GWI_INTEGER,
    GWI_VARINT,
    GWI_BYTES,
} gwi_type;

// Where a field's value comes from.
typedef enum gwi_source {
    GWI_GAME,
    GWI_BODY,
    GWI_COMMAND,
    GWI_REQUEST,
    GWI_COMPRESSED,
    GWI_CONSTANT,
    GWI_SIZE,
    GWI_CHECKSUM,
    GWI_COUNTER,
    GWI_SECONDS,
    GWI_MILLISECONDS,
} gwi_source;

typedef enum gwi_algorithm {
    GWI_CRC32,
    GWI_CRC32_MOD_255,
    GWI_ADLER32,
    GWI_HMAC_SHA256,
    GWI_REGISTERED,
} gwi_algorithm;

typedef struct gwi_field {
    char name[GWI_NAME_LIMIT + 1];
    gwi_type type;
    gwi_source source;
    gwi_algorithm algorithm;
    bool big_endian, is_signed;
    uint8_t first, last; // the range of a size or a checksum
    uint8_t bits, shift; // of a bit field within its integer, and otherwise 0
    uint16_t step;  // from its start to the next field's: `width`, but 0 for all but the last bit field of an integer
    uint16_t width; // 0 for a varint and for the body
    uint16_t value_at; // where a field of the game's lies among the encoder's values
    uint64_t mask;     // the bits that fit
    uint64_t number;   // a constant, or what is added to a size
    uint64_t least;    // a size's value with an empty body, and with varints taking no room
    size_t body_mask;  // all ones if a size counts the body
    gw_checksum registered;
} gwi_field;

// Where the fields of one frame start, not counting the body. The entry after the last field is their total.
typedef struct gwi_offsets {
    uint16_t of[GWI_FIELD_LIMIT + 1];
} gwi_offsets;

typedef struct gwi_format {
    gw_layout *layout;
    // NULL if absent. A command or a request that the envelope holds is not among `fields`, and has the source
    // GWI_BODY.
    const gwi_field *length, *command, *request, *compressed;
    const gwi_field *text; // a message's kind, which is not in the frame and lies after the last field; or NULL
    uint8_t count, body;
    bool has_varint, has_game_bytes;
    uint8_t prefix_size;                // of a first field that is not on the wire; see gw_layout
    gwi_offsets offsets;                // as if varints took no room
    uint8_t checksums[GWI_FIELD_LIMIT]; // each after those that it covers
    uint8_t checksum_count;
    uint8_t xor_size, xor_advance;                 // how far the key turns in one step
    uint8_t xor_key[GWI_XOR_LIMIT + GWI_XOR_STEP]; // repeated
    uint8_t until_size, until[GWI_UNTIL_LIMIT];    // the end mark, which follows the last field
    gwi_compression compression;
    bool compresses_all;                        // as there is no `compressed` field to mark some
    gwi_cipher_mode body_cipher, stream_cipher; // at most one of them
    size_t surely_fits_from, surely_fits_to;    // body sizes, whatever the other fields hold
    gwi_envelope envelope;
    gwi_quick quick;
    gwi_field fields[GWI_FIELD_LIMIT + 1];
} gwi_format;

typedef struct gwi_secrets {
    uint8_t hmac_key[GWI_KEY_LIMIT];
    struct {
        uint8_t key[GWI_AES_KEY_LIMIT], iv[GWI_AES_BLOCK];
    } send, receive;
} gwi_secrets;

struct gw_layout {
    gw_layout_desc desc;
    atomic_size_t references;
    size_t allocated;
    bool is_bare, had_decode_hook; // the second: a bare one stands for a layout whose hook could give commands
    gwi_format *send, *receive;    // the same one if the directions are alike
    // Where a direction has no length: itself behind a u32le one. A transport that knows where messages end writes that
    // length before each, with its top bit set for text, and the same decoder serves.
    gwi_format *send_messages, *receive_messages;
    gwi_secrets secrets;  // which `desc` points to
    gwi_format formats[]; // and then the text
};

#define GWI_BARE_KEY_SIZE (SIZE_MAX - 1) // so that the tools can ask a shared library for one too

// Parses any valid text for its fields alone, with no key, hook, registered checksum or OpenSSL. It is not for a codec.
static inline gw_layout *gwi_layout_create_bare(const char *text, const gw_allocator *allocator, gw_error *error)
{
    gw_layout_desc desc = {text, .key_size = GWI_BARE_KEY_SIZE,
                           .allocator = allocator ? *allocator : (gw_allocator){0}};
    return gw_layout_create(&desc, error);
}

gw_layout *gwi_layout_retain(gw_layout *layout);
// Refuses a layout whose frames have no end on a byte stream.
gw_status gwi_layout_check_stream(const gw_layout *layout, gw_error *error);

// Whether a WebSocket carries one packet in each message, and not a byte stream.
static inline bool gwi_layout_has_messages(const gw_layout *layout, bool server)
{
    return server ? layout->send_messages : layout->receive_messages;
}

// Parses the fields that start at `*cursor`, up to a ';' or the end of the layout's text.
gw_status gwi_format_parse(gwi_format *format, const char **cursor, gw_error *error);
const gwi_field *gwi_format_find(const gwi_format *format, const char *name);

static inline bool gwi_layout_encodes_bodies(const gw_layout *layout)
{
    return layout->desc.encode_body || layout->desc.encode_packet;
}

static inline bool gwi_layout_decodes_bodies(const gw_layout *layout)
{
    return layout->desc.decode_body || layout->desc.decode_packet;
}

static inline bool gwi_format_has_commands(const gwi_format *received)
{
    return received->command || gwi_layout_decodes_bodies(received->layout) || received->layout->had_decode_hook;
}

// Whether its frames can be told apart on a byte stream.
static inline bool gwi_format_has_end(const gwi_format *format)
{
    return format->length || format->until_size || format->layout->desc.split;
}

static inline gwi_cipher_mode gwi_format_cipher(const gwi_format *format)
{
    return format->body_cipher ? format->body_cipher : format->stream_cipher;
}

// How many bytes reach to the end of the first end mark, or 0. The first `seen` are known to hold no whole one.
size_t gwi_format_find_end(const gwi_format *format, const uint8_t *bytes, size_t size, size_t seen);

// Masks or unmasks a frame.
GWI_INLINE void gwi_format_xor(const gwi_format *format, uint8_t *bytes, size_t size)
{
    bytes += format->prefix_size;
    size -= format->prefix_size;
    size_t turn = 0, key_size = format->xor_size, advance = format->xor_advance;
    for (; size >= GWI_XOR_STEP; bytes += GWI_XOR_STEP, size -= GWI_XOR_STEP) {
        uint64_t words[GWI_XOR_STEP / 8], key[GWI_XOR_STEP / 8];
        memcpy(words, bytes, sizeof words);
        memcpy(key, format->xor_key + turn, sizeof key);
        for (size_t i = 0; i < GWI_COUNT(words); i++)
            words[i] ^= key[i];
        memcpy(bytes, words, sizeof words);
        if (advance)
            turn = turn + advance < key_size ? turn + advance : turn + advance - key_size;
    }
    for (size_t i = 0; i < size; i++)
        bytes[i] ^= format->xor_key[turn + i];
}

GWI_INLINE size_t gwi_position(const gwi_format *format, const gwi_offsets *offsets, size_t field, size_t body_size)
{
    return offsets->of[field] + (field > format->body ? body_size : 0);
}

GWI_INLINE size_t gwi_range_size(const gwi_format *format, const gwi_offsets *offsets, const gwi_field *field,
                                 size_t body_size)
{
    return gwi_position(format, offsets, field->last + 1U, body_size) -
           gwi_position(format, offsets, field->first, body_size);
}

// What the length counts besides the body, or without a length what the frame holds besides it. `offsets` need only
// reach the body.
GWI_INLINE int64_t gwi_length_overhead(const gwi_format *format, const gwi_offsets *offsets)
{
    const gwi_field *length = format->length;
    const uint16_t *fixed = format->offsets.of;
    int64_t varints = offsets->of[format->body] - fixed[format->body];
    return varints + (length ? fixed[length->last + 1] - offsets->of[length->first] + (int64_t)length->number
                             : fixed[format->count]);
}

// The largest value that a field holds.
GWI_INLINE uint64_t gwi_field_limit(const gwi_field *field)
{
    return field->mask >> field->is_signed;
}

// The low bits of `value` as the field means them: negative ones fill all 64.
GWI_INLINE uint64_t gwi_field_extend(const gwi_field *field, uint64_t value)
{
    value &= field->mask;
    return value > gwi_field_limit(field) ? value | ~field->mask : value;
}

// A bytesN field is skipped, and gives 0.
GWI_INLINE uint64_t gwi_field_read(const gwi_field *field, gw_reader *reader)
{
    if (field->type == GWI_VARINT)
        return gw_read_varint(reader);
    if (field->type == GWI_INTEGER) {
        uint64_t integer = gw_read_uint(reader, field->width, field->big_endian);
        if (!field->step && !reader->status) // the next bit field reads it again
            *reader = (gw_reader){reader->next - field->width, reader->left + field->width};
        return gwi_field_extend(field, integer >> field->shift);
    }
    gw_read_bytes(reader, field->width);
    return 0;
}

// As gwi_field_write, for any field but a varint. It calls nothing.
GWI_INLINE void gwi_field_write_fixed(const gwi_field *field, uint64_t value, uint8_t *to)
{
    gw_writer writer = {.data = to, .capacity = SIZE_MAX};
    size_t width = field->width;
    bool big_endian = field->big_endian;
    if (GWI_UNLIKELY(field->bits))
        value = (gw_read_uint(&(gw_reader){to, width}, width, big_endian) & ~(field->mask << field->shift)) |
                (value & field->mask) << field->shift;
    if (width == 4)
        big_endian ? gw_write_u32be(&writer, (uint32_t)value) : gw_write_u32le(&writer, (uint32_t)value);
    else if (width == 2)
        big_endian ? gw_write_u16be(&writer, (uint16_t)value) : gw_write_u16le(&writer, (uint16_t)value);
    else
        for (size_t i = 0; i < width; i++, value >>= 8)
            to[big_endian ? width - 1 - i : i] = (uint8_t)value;
}

// In a bytesN field a number stands as it is typed: high byte first, at the end. A bit field leaves the other bits.
void gwi_field_write(const gwi_field *field, uint64_t value, uint8_t *to);

#endif
