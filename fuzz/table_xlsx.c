// A mutated zip seldom passes its checksums, so other input is split at form feeds into the parts of a workbook.
#include "base/compiler.h"
#include "fuzz/table_walk.h"

#include <zip.h>

static zip_source_t *zip_parts(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"_rels/.rels", "_rels/book.rels", "book", "strings", "styles", "sheet"};
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_source_keep(memory);
    for (size_t i = 0, start = 0; i < GWI_COUNT(names) && start <= size; i++) {
        size_t end = start;
        while (end < size && data[end] != '\f')
            end++;
        zip_int64_t part = zip_file_add(zip, names[i], zip_source_buffer(zip, data + start, end - start, 0), 0);
        REQUIRE(part >= 0 && zip_set_file_compression(zip, (zip_uint64_t)part, ZIP_CM_STORE, 0) == 0);
        start = end + 1;
    }
    REQUIRE(zip_close(zip) == 0 && zip_source_open(memory) == 0);
    return memory;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || data[0] == 'P') {
        compile_and_walk("t.xlsx", data, size, (gw_compile_desc){0});
        return 0;
    }
    zip_source_t *memory = zip_parts(data, size);
    void *file = malloc(size + 4096);
    zip_int64_t file_size = zip_source_read(memory, file, size + 4096);
    REQUIRE(file_size > 0);
    compile_and_walk("t.xlsx", file, (size_t)file_size, (gw_compile_desc){0});
    free(file);
    zip_source_close(memory);
    zip_source_free(memory);
    return 0;
}
