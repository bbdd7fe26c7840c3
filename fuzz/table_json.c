#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compile_and_walk("t.json", data, size, (gw_compile_desc){0});
    compile_and_walk("t.jsonl", data, size, (gw_compile_desc){0});
    return 0;
}
