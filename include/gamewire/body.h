/** Reading and writing packet bodies. The first failure sticks in `status` and later calls do nothing, so test once, at
 *  the end. A reader or a writer belongs to one thread at a time. */
#ifndef GAMEWIRE_BODY_H
#define GAMEWIRE_BODY_H

#include <gamewire/buffer.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_reader {
    const uint8_t *next;
    size_t left;       /**< the bytes that have not been read */
    gw_status status;  /**< GW_ERROR_TRUNCATED after a read past the end, which gives 0 or empty text */
    bool fields_ended; /**< whether gw_read_field has given the last field */
} gw_reader;

typedef struct gw_writer {
    uint8_t *data;
    size_t size, capacity;
    gw_status status;     /**< GW_ERROR_TOO_LARGE once a fixed buffer is full, GW_ERROR_MEMORY if a pool fails */
    bool has_fields;      /**< whether the next field needs a ':' */
    gw_buffer_pool *pool; /**< where it grows from; NULL for a fixed buffer */
} gw_writer;

/** Borrows `bytes`, which must outlive what is read from them. */
GW_API gw_reader gw_reader_of(const void *bytes, size_t size);
/** Writes into the caller's buffer. */
GW_API gw_writer gw_writer_of(void *buffer, size_t capacity);
/** Grows from a pool, so `data` may move at any write. End it with gw_writer_release. */
GW_API gw_writer gw_writer_from(gw_buffer_pool *pool);
/** Gives a pooled buffer back, and leaves the writer empty and without error. */
GW_API void gw_writer_release(gw_writer *writer);
/** Makes room for `size` more bytes without writing them. */
GW_API bool gw_writer_reserve(gw_writer *writer, size_t size);
/** Drops the first `size` bytes, or all if there are fewer, as after a socket has taken them. The rest moves up. */
GW_API void gw_writer_consume(gw_writer *writer, size_t size);

/** Fails the reader unless `condition` holds, so that one test at the end covers the game's own checks too. Returns
 *  whether the reader is still good. */
static inline bool gw_read_require(gw_reader *reader, bool condition)
{
    if (!condition && !reader->status)
        reader->status = GW_ERROR_CORRUPT;
    return !reader->status;
}

/** The next `size` bytes, or NULL. */
static inline const uint8_t *gw_read_bytes(gw_reader *reader, size_t size)
{
    if (reader->status || size > reader->left) {
        reader->status = reader->status ? reader->status : GW_ERROR_TRUNCATED;
        reader->left = 0;
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

/** Appends `size` bytes for the caller to fill, or gives NULL. */
static inline uint8_t *gw_write_space(gw_writer *writer, size_t size)
{
    if ((writer->status || size >= writer->capacity - writer->size) && !gw_writer_reserve(writer, size))
        return NULL;
    writer->size += size;
    return writer->data + writer->size - size;
}

static inline void gw_write_bytes(gw_writer *writer, const void *bytes, size_t size)
{
    uint8_t *space = size ? gw_write_space(writer, size) : NULL;
    if (space)
        memcpy(space, bytes, size);
}

#if defined(__GNUC__)
#define GW_UNROLL _Pragma("GCC unroll 8")
#else
#define GW_UNROLL
#endif

/** An unsigned integer of 1 to 8 bytes. */
static inline uint64_t gw_read_uint(gw_reader *reader, size_t width, bool big_endian)
{
    const uint8_t *bytes = gw_read_bytes(reader, width);
    uint64_t value = 0;
    if (!bytes)
        return 0;
    GW_UNROLL
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)bytes[i] << 8 * (big_endian ? width - 1 - i : i);
    return value;
}

/** The low `width` bytes of `value`. */
static inline void gw_write_uint(gw_writer *writer, uint64_t value, size_t width, bool big_endian)
{
    uint8_t *bytes = gw_write_space(writer, width);
    if (!bytes)
        return;
    GW_UNROLL
    for (size_t i = 0; i < width; i++)
        bytes[i] = (uint8_t)(value >> 8 * (big_endian ? width - 1 - i : i));
}

/* Each line makes a pair such as `uint16_t gw_read_u16le(reader)` and `gw_write_u16le(writer, uint16_t)`. */
#define GW_NUMBER(name, type, bits_type, big_endian)                                \
    static inline type gw_read_##name(gw_reader *reader)                            \
    {                                                                               \
        bits_type bits = (bits_type)gw_read_uint(reader, sizeof(type), big_endian); \
        type value;                                                                 \
        memcpy(&value, &bits, sizeof value);                                        \
        return value;                                                               \
    }                                                                               \
    static inline void gw_write_##name(gw_writer *writer, type value)               \
    {                                                                               \
        bits_type bits;                                                             \
        memcpy(&bits, &value, sizeof bits);                                         \
        gw_write_uint(writer, bits, sizeof(type), big_endian);                      \
    }
GW_NUMBER(u8, uint8_t, uint8_t, false)
GW_NUMBER(i8, int8_t, uint8_t, false)
GW_NUMBER(u16le, uint16_t, uint16_t, false)
GW_NUMBER(u16be, uint16_t, uint16_t, true)
GW_NUMBER(i16le, int16_t, uint16_t, false)
GW_NUMBER(i16be, int16_t, uint16_t, true)
GW_NUMBER(u32le, uint32_t, uint32_t, false)
GW_NUMBER(u32be, uint32_t, uint32_t, true)
GW_NUMBER(i32le, int32_t, uint32_t, false)
GW_NUMBER(i32be, int32_t, uint32_t, true)
GW_NUMBER(u64le, uint64_t, uint64_t, false)
GW_NUMBER(u64be, uint64_t, uint64_t, true)
GW_NUMBER(i64le, int64_t, uint64_t, false)
GW_NUMBER(i64be, int64_t, uint64_t, true)
GW_NUMBER(f32le, float, uint32_t, false)
GW_NUMBER(f32be, float, uint32_t, true)
GW_NUMBER(f64le, double, uint64_t, false)
GW_NUMBER(f64be, double, uint64_t, true)
#undef GW_NUMBER
#undef GW_UNROLL

/** Unsigned LEB128. More than 64 bits is GW_ERROR_CORRUPT. */
GW_API uint64_t gw_read_varint(gw_reader *reader);
GW_API void gw_write_varint(gw_writer *writer, uint64_t value);
/** A signed varint, as protobuf's sint64. */
GW_API int64_t gw_read_zigzag(gw_reader *reader);
GW_API void gw_write_zigzag(gw_writer *writer, int64_t value);

/** Reads `size` bytes as text, for any length prefix: gw_read_text(&reader, gw_read_u16le(&reader)). This and the other
 *  calls that read text give a pointer into the reader's bytes, and copy nothing. */
GW_API gw_text gw_read_text(gw_reader *reader, uint64_t size);
/** Text after a varint length, as in protobuf, Minecraft and C#'s BinaryWriter. */
GW_API gw_text gw_read_string(gw_reader *reader);
GW_API void gw_write_string(gw_writer *writer, const char *text);
/** Text that a NUL ends. Never NULL. */
GW_API const char *gw_read_cstring(gw_reader *reader);
GW_API void gw_write_cstring(gw_writer *writer, const char *text);
/** Copies text and a NUL. If they do not fit, the buffer holds "" and the result is GW_ERROR_TOO_LARGE. */
GW_API gw_status gw_text_copy(gw_text text, char *buffer, size_t capacity);

/** The next field of a body such as "7:name:". Empty fields are kept, so that one has three. */
GW_API gw_text gw_read_field(gw_reader *reader);
/** A field that is not a decimal integer of 64 bits is GW_ERROR_SYNTAX. */
GW_API int64_t gw_read_field_int(gw_reader *reader);
/** Text with a ':' in it is GW_ERROR_ARGUMENT, since the format has no escape. */
GW_API void gw_write_field(gw_writer *writer, const char *text);
GW_API void gw_write_field_int(gw_writer *writer, int64_t value);

/** Appends `bytes` as a zlib stream. */
GW_API void gw_write_deflated(gw_writer *writer, const void *bytes, size_t size);
/** Appends what one whole zlib stream holds: GW_ERROR_TOO_LARGE past `max_bytes`, GW_ERROR_CORRUPT if it is not one. */
GW_API void gw_write_inflated(gw_writer *writer, const void *bytes, size_t size, size_t max_bytes);

#ifdef __cplusplus
}
#endif
#endif
