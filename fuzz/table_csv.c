#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const gw_compile_desc descriptions[] = {
        {.continued = true, .empty = "zero", .comment = "//"},
        {.vertical = true, .continued = true, .empty = "null"},
        {.header = "groups skip names types", .comment = "#"},
        {.header = "names names types", .continued = true},
        {.header = "letters"},
        {.header = "names groups types letters"},
        {.continued = true, .empty = "above"},
        {.empty = "above"},
    };
    // A first byte below 8 is no text, so it chooses a description.
    if (size && data[0] < sizeof descriptions / sizeof *descriptions)
        compile_and_walk("t.csv", data + 1, size - 1, descriptions[data[0]]);
    else
        compile_and_walk("t.csv", data, size, (gw_compile_desc){.server = size % 2});
    return 0;
}
