// Builds text piece by piece.
#ifndef GAMEWIRE_BASE_WRITER_H
#define GAMEWIRE_BASE_WRITER_H

#include "base/compiler.h"
#include <gamewire/base.h>

// With an allocator `text` grows. Without one it is filled as snprintf fills, and `length` counts on past its end.
typedef struct gwi_writer {
    char *text;
    size_t length, capacity;
    const gw_allocator *allocator;
    bool out_of_memory;
} gwi_writer;

void gwi_write_bytes(gwi_writer *writer, const char *bytes, size_t size);
void gwi_write_text(gwi_writer *writer, const char *text);
// For numbers and other short pieces: at most 127 bytes.
GWI_PRINTF(2, 3) void gwi_write_format(gwi_writer *writer, const char *format, ...);
// A CSV cell, with a ' before text that a spreadsheet would run as a formula.
void gwi_write_safe_cell(gwi_writer *writer, const char *text);
void gwi_writer_free(gwi_writer *writer);

#endif
