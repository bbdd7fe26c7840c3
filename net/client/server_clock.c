#include "base/compiler.h"
#include <gamewire/net.h>

void gw_server_clock_add(gw_server_clock *clock, const gw_reply *reply, uint64_t server_ms)
{
    if (reply->status)
        return;
    // The server read its clock about halfway, and on average half a millisecond after the one it names began.
    uint64_t round_trip = reply->arrived_ns - reply->sent_ns, halfway_us = (reply->sent_ns + round_trip / 2) / 1000;
    size_t slot = clock->count++ % GWI_COUNT(clock->samples);
    clock->samples[slot].offset_us = (int64_t)(server_ms * 1000 + 500 - halfway_us);
    clock->samples[slot].round_trip_ns = round_trip;
}

uint64_t gw_server_clock_ms(const gw_server_clock *clock, uint64_t now_ns)
{
    size_t best = 0;
    for (size_t i = 1; i < GWI_MIN(clock->count, GWI_COUNT(clock->samples)); i++)
        if (clock->samples[i].round_trip_ns < clock->samples[best].round_trip_ns)
            best = i;
    return clock->count ? (now_ns / 1000 + (uint64_t)clock->samples[best].offset_us) / 1000 : 0;
}
