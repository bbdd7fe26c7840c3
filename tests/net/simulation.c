// net_simulation [SEED] repeats one life.
#include "tests/net/life.h"
#include "tests/support/support.h"
#include <inttypes.h>

static uint64_t first_seed = 1, last_seed = 3000;

TEST(thousands_of_random_lives_keep_every_promise)
{
    life_totals totals = {0};
    for (uint64_t number = first_seed; number <= last_seed; number++) {
        uint8_t script[2000];
        uint64_t seed = number;
        for (size_t i = 0; i < sizeof script; i++)
            script[i] = (uint8_t)(random_next(&seed) >> 56);
        char name[40];
        snprintf(name, sizeof name, "seed %" PRIu64, number);
        live_a_life(script, sizeof script, name, &totals);
    }
    size_t reached[] = {totals.packets,  totals.replies, totals.timeouts, totals.cancellations, totals.never_sent,
                        totals.silences, totals.retries, totals.replaced, totals.refused,       totals.protocol_errors};
    for (size_t i = 0; i < GWI_COUNT(reached) && first_seed < last_seed; i++)
        assert_in_range(reached[i], 200, SIZE_MAX);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        first_seed = last_seed = strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(thousands_of_random_lives_keep_every_promise)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
