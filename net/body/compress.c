#include <gamewire/body.h>

#include "base/compiler.h"
#define ZLIB_CONST
#include <zlib.h>

enum {
    STEP_LIMIT = 1 << 30
}; // zlib counts in 32 bits

static void *pooled_allocate(void *pool, uInt count, uInt size)
{
    return gw_buffer_acquire(pool, (size_t)count * size);
}

static void pooled_release(void *pool, void *memory)
{
    (void)pool;
    gw_buffer_release(memory);
}

static gw_status run(z_stream *stream, int (*step)(z_stream *, int), gw_writer *writer, size_t max_bytes)
{
    for (;;) {
        if (writer->pool && !gw_writer_reserve(writer, 1))
            return writer->status;
        size_t room = GWI_MIN(GWI_MIN(writer->capacity - writer->size, max_bytes), STEP_LIMIT);
        uint8_t excess; // tells a stream that ends exactly at the limit from one that goes on
        stream->next_out = room ? writer->data + writer->size : &excess;
        stream->avail_out = room ? (uInt)room : 1;
        int result = step(stream, Z_FINISH);
        if (!room && stream->avail_out == 0)
            return GW_ERROR_TOO_LARGE;
        size_t written = room ? room - stream->avail_out : 0;
        writer->size += written;
        max_bytes -= written;
        if (result == Z_STREAM_END)
            return stream->avail_in ? GW_ERROR_CORRUPT : GW_OK;
        // With Z_FINISH, Z_BUF_ERROR only says that the input or the room ran out.
        if ((result != Z_OK && result != Z_BUF_ERROR) || stream->avail_out)
            return result == Z_MEM_ERROR ? GW_ERROR_MEMORY : GW_ERROR_CORRUPT;
    }
}

static void convert(gw_writer *writer, const void *bytes, size_t size, size_t max_bytes, bool inflating)
{
    if (!writer->status && size > STEP_LIMIT)
        writer->status = GW_ERROR_TOO_LARGE;
    if (writer->status)
        return;
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size, .opaque = writer->pool};
    if (writer->pool) {
        stream.zalloc = pooled_allocate;
        stream.zfree = pooled_release;
    }
    if ((inflating ? inflateInit(&stream) : deflateInit(&stream, Z_DEFAULT_COMPRESSION)) != Z_OK) {
        writer->status = GW_ERROR_MEMORY;
        return;
    }
    writer->status = run(&stream, inflating ? inflate : deflate, writer, max_bytes);
    (inflating ? inflateEnd : deflateEnd)(&stream);
}

void gw_write_deflated(gw_writer *writer, const void *bytes, size_t size)
{
    convert(writer, bytes, size, SIZE_MAX, false);
}

void gw_write_inflated(gw_writer *writer, const void *bytes, size_t size, size_t max_bytes)
{
    convert(writer, bytes, size, max_bytes, true);
}
