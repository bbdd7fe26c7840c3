#include "base/system.h"
#include "tests/support/support.h"
#include <gamewire/net.h>

#define EPOCH_MS UINT64_C(1700000000000)
#define HOUR_MS UINT64_C(3600000)

static uint64_t now_ms; // ahead of the real clock

static void ask(gw_server_clock *clock, uint64_t offset_ms, uint64_t there_ms, uint64_t back_ms)
{
    gw_reply reply = {.sent_ns = (now_ms - there_ms - back_ms) * GWI_MS, .arrived_ns = now_ms * GWI_MS};
    gw_server_clock_add(clock, &reply, now_ms - back_ms + offset_ms);
}

static uint64_t offset_of(const gw_server_clock *clock)
{
    return gw_server_clock_ms(clock, now_ms * GWI_MS) - now_ms;
}

TEST(one_reply_sets_the_clock_after_the_device_has_slept_or_the_server_was_set_back)
{
    gw_server_clock clock = {0};
    const uint64_t offsets[] = {EPOCH_MS, EPOCH_MS + HOUR_MS, EPOCH_MS - HOUR_MS};
    for (size_t i = 0; i < GWI_COUNT(offsets); i++)
        for (int replies = 0; replies < 10; replies++, now_ms += 1000) {
            ask(&clock, offsets[i], 10 + 50 * i, 10 + 50 * i);
            assert_int_equal(offset_of(&clock), offsets[i]);
        }
}

TEST(a_slow_reply_does_not_replace_a_quick_one)
{
    gw_server_clock clock = {0};
    ask(&clock, EPOCH_MS, 5, 5);
    now_ms += 5000;
    ask(&clock, EPOCH_MS, 4000, 5);
    now_ms += 60000;
    assert_int_equal(offset_of(&clock), EPOCH_MS);
}

TEST(jitter_neither_turns_the_clock_back_nor_makes_it_jump)
{
    gw_server_clock clock = {0};
    ask(&clock, EPOCH_MS, 130, 70);
    for (uint64_t i = 1, last = now_ms + offset_of(&clock); i < 100000; i++) {
        now_ms++;
        if (i % 250 == 0)
            ask(&clock, EPOCH_MS, 70 + i * i % 61, 70 + i * i * i % 59);
        assert_in_range(now_ms + offset_of(&clock), last, last + 2);
        assert_in_range(offset_of(&clock), EPOCH_MS - 30, EPOCH_MS + 30);
        last = now_ms + offset_of(&clock);
    }
}

TEST(a_reply_that_is_dispatched_late_does_not_turn_the_clock_back)
{
    gw_server_clock clock = {0};
    uint64_t now = gw_clock_ns(), arrived = now - 9000 * GWI_MS;
    gw_server_clock_add(&clock, &(gw_reply){.handle = 1, .sent_ns = arrived - 200 * GWI_MS, .arrived_ns = arrived},
                        EPOCH_MS);
    uint64_t before = gw_server_clock_ms(&clock, now);
    gw_server_clock_add(&clock, &(gw_reply){.handle = 2, .sent_ns = arrived - 20 * GWI_MS, .arrived_ns = arrived},
                        EPOCH_MS);
    assert_int_equal(gw_server_clock_ms(&clock, now), before);
    assert_int_equal(gw_server_clock_ms(&clock, now + 60000 * GWI_MS), before + 60000 - 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_reply_sets_the_clock_after_the_device_has_slept_or_the_server_was_set_back),
        cmocka_unit_test(a_slow_reply_does_not_replace_a_quick_one),
        cmocka_unit_test(jitter_neither_turns_the_clock_back_nor_makes_it_jump),
        cmocka_unit_test(a_reply_that_is_dispatched_late_does_not_turn_the_clock_back),
    };
    now_ms = gw_clock_ns() / GWI_MS + HOUR_MS;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
