// Times several contenders in turn, so that a change in the machine's speed touches them all alike.
#ifndef GAMEWIRE_BENCH_RACE_H
#define GAMEWIRE_BENCH_RACE_H

#include <algorithm>
#include <functional>
#include <gamewire/base.h>
#include <vector>

// Makes the compiler assume that `value` and all memory are read.
template <class T> inline void keep(T value)
{
    asm volatile("" : : "r"(value) : "memory");
}

// The median nanoseconds per operation of each contender, after one round that is not timed.
inline std::vector<double> race(const std::vector<std::function<void()>> &contenders, size_t operations,
                                size_t rounds = 15)
{
    std::vector<std::vector<double>> times(contenders.size());
    for (size_t round = 0; round <= rounds; round++) {
        for (size_t i = 0; i < contenders.size(); i++) {
            uint64_t start = gw_clock_ns();
            contenders[i]();
            if (round > 0)
                times[i].push_back(double(gw_clock_ns() - start) / double(operations));
        }
    }
    std::vector<double> medians;
    for (auto &each : times) {
        std::sort(each.begin(), each.end());
        medians.push_back(each[each.size() / 2]);
    }
    return medians;
}

#endif
