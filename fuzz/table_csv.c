#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compile_and_walk("t.csv", data, size, (gw_compile_desc){.server = size % 2});
    return 0;
}
