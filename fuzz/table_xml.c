#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compile_and_walk("t.xml", data, size, (gw_compile_desc){.row_element = size % 4 ? NULL : "r"});
    return 0;
}
