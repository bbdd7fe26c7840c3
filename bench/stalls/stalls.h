// Times single calls, and keeps the slowest of each function in each scene.
#ifndef GAMEWIRE_BENCH_STALLS_H
#define GAMEWIRE_BENCH_STALLS_H

#include <gamewire/base.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUDGET_US = 2000,
    FRAME_US = 16667,
    FILLER_BYTES = 32 << 20,
};

typedef struct timing timing;

extern gw_error failure;
extern char filler[FILLER_BYTES]; // numbered words, which can be deflated

// Names the input of the calls that follow. The name must last.
void set_scene(const char *name);
// The calling thread's CPU time.
uint64_t cpu_ns(void);
// `cached` saves the search for the row.
void record(timing **cached, const char *call, uint64_t start_ns, uint64_t allowed_ns);
// What it takes to copy so much into fresh memory.
uint64_t copy_ns(size_t size);
// Exits with the message in `failure` unless the condition holds.
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : fail(#__VA_ARGS__))
_Noreturn void fail(const char *condition);

// The row is named after the first gw_ function in the statement.
#define TIME_BEYOND(allowed_ns, ...)                           \
    do {                                                       \
        static timing *cached;                                 \
        uint64_t start_ns = cpu_ns();                          \
        __VA_ARGS__;                                           \
        record(&cached, #__VA_ARGS__, start_ns, (allowed_ns)); \
    } while (0)
#define TIME(...) TIME_BEYOND(0, __VA_ARGS__)
#define TIME_BUDGETED(...) TIME_BEYOND(BUDGET_US *UINT64_C(1000), __VA_ARGS__)

// Each runs in a new process, in a temporary folder that all its rounds share.
void run_assets(void);
void run_audio(void);
void run_config(void);
void run_events(void);
void run_frames(void);
void run_net(void);
void run_paths(void);
void run_pool(void);
void run_settings(void);

#endif
