// The client under any sequence of calls, bytes and delays.
#include "fuzz/fuzz.h"
#include "tests/net/life.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    live_a_life(data, size, "this input", &(life_totals){0});
    return 0;
}
