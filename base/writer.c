#include "base/writer.h"

#include "base/memory.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gwi_write_bytes(gwi_writer *writer, const char *bytes, size_t size)
{
    if (writer->allocator && !writer->out_of_memory) {
        char *grown = gwi_grow(writer->allocator, writer->text, 1, &writer->capacity, writer->length + size + 1);
        writer->out_of_memory = !grown;
        writer->text = grown ? grown : writer->text;
    }
    if (writer->length < writer->capacity) {
        size_t fits = GWI_MIN(size, writer->capacity - writer->length - 1);
        memcpy(writer->text + writer->length, bytes, fits);
        writer->text[writer->length + fits] = 0;
    }
    writer->length += size;
}

void gwi_write_text(gwi_writer *writer, const char *text)
{
    gwi_write_bytes(writer, text, strlen(text));
}

void gwi_write_format(gwi_writer *writer, const char *format, ...)
{
    char piece[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    gwi_write_text(writer, piece);
}

void gwi_write_safe_cell(gwi_writer *writer, const char *text)
{
    char first = text[strspn(text, " '")];
    const char *guard = first && strchr("=+-@\t\r", first) ? "'" : "";
    const char *quote = strpbrk(text, "\",;\t\r\n") ? "\"" : "";
    gwi_write_text(writer, quote);
    gwi_write_text(writer, guard);
    for (; *text; text++)
        gwi_write_bytes(writer, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    gwi_write_text(writer, quote);
}

void gwi_writer_free(gwi_writer *writer)
{
    gwi_release(writer->allocator, writer->text, writer->capacity);
    *writer = (gwi_writer){.allocator = writer->allocator};
}
