#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char sheet[] = "id,a,b,c\n1,x,1|2,03/04/2025\n2,y,,\n3,x,\"1,5\",2025-01-31\n";
    gw_table_source schema = {"schema.json", size ? (const void *)data : "", size};
    compile_and_walk("t.csv", sheet, sizeof sheet - 1, (gw_compile_desc){.schema = schema});
    return 0;
}
