#ifndef GAMEWIRE_BENCH_SCALE_H
#define GAMEWIRE_BENCH_SCALE_H

#include "bench/race.h"
#include <gamewire/config_compiler.h>
#include <gamewire/pool.h>
#include <gamewire/server.h>
#include <stdexcept>
#include <string>

// Some work whose cost should be in proportion to `count`. It returns the nanoseconds of the part that counts.
struct job {
    std::string name;
    size_t count;
    std::function<uint64_t(size_t count)> run;
};

template <class Work> uint64_t timed(Work work)
{
    uint64_t start = gw_clock_ns();
    work();
    return gw_clock_ns() - start;
}

inline gw_error error;

inline void check(bool succeeded)
{
    if (!succeeded)
        throw std::runtime_error(error.message);
}

void add_net_jobs(std::vector<job> &jobs);
void add_table_jobs(std::vector<job> &jobs);
void add_pool_jobs(std::vector<job> &jobs);

#endif
