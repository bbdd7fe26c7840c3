#include "base/compiler.h"
#include <gamewire/net.h>

enum {
    SLEW_RATIO = 10,      // a correction takes this many times its size
    RESOLUTION_US = 1000, // of the server's readings
};

static size_t quickest_sample(const gw_server_clock *clock)
{
    size_t best = 0;
    for (size_t i = 1; i < GWI_MIN(clock->count, GWI_COUNT(clock->offsets_us)); i++)
        if (clock->round_trips_us[i] < clock->round_trips_us[best])
            best = i;
    return best;
}

// Unsigned, since a server can send any time at all.
static uint64_t distance(int64_t a, int64_t b)
{
    return (uint64_t)GWI_MAX(a, b) - (uint64_t)GWI_MIN(a, b);
}

static uint64_t offset_at(const gw_server_clock *clock, uint64_t now_us)
{
    int64_t from = clock->slew_from_us, to = clock->offsets_us[quickest_sample(clock)];
    uint64_t elapsed = now_us - GWI_MIN(now_us, clock->slew_began_us);
    uint64_t moved = GWI_MIN(elapsed / SLEW_RATIO, distance(from, to));
    return to > from ? (uint64_t)from + moved : (uint64_t)from - moved;
}

void gw_server_clock_add(gw_server_clock *clock, const gw_reply *reply, uint64_t server_ms)
{
    if (reply->status)
        return;
    // The server read its clock about halfway, and on average half a millisecond after the one it names began.
    uint64_t round_trip = (reply->arrived_ns - reply->sent_ns) / 1000, halfway = reply->sent_ns / 1000 + round_trip / 2;
    int64_t offset = (int64_t)(server_ms * 1000 + RESOLUTION_US / 2 - halfway);
    size_t best = quickest_sample(clock);
    if (distance(offset, clock->offsets_us[best]) > round_trip + clock->round_trips_us[best] + RESOLUTION_US)
        clock->count = 0; // one of the two clocks has jumped

    // The game may have read the clock since the reply arrived, so the slew begins now. One that a test made up
    // has no handle, and goes by its own time.
    uint64_t now = (reply->handle ? gw_clock_ns() : reply->arrived_ns) / 1000;
    clock->slew_from_us = clock->count ? (int64_t)offset_at(clock, now) : offset;
    clock->slew_began_us = now;

    size_t slot = clock->count++ % GWI_COUNT(clock->offsets_us);
    clock->offsets_us[slot] = offset;
    clock->round_trips_us[slot] = (uint32_t)GWI_MIN(round_trip, UINT32_MAX);
}

uint64_t gw_server_clock_ms(const gw_server_clock *clock, uint64_t now_ns)
{
    return clock->count ? (now_ns / 1000 + offset_at(clock, now_ns / 1000)) / 1000 : 0;
}
