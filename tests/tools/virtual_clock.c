// Linked into a copy of the command, whose time then passes only when it waits for its loop, at ten times the speed.
// It stands still while the process $SERVER_PID has work, so that the server always answers within one wait.
// With $HELD_UP_AT_MS, it loses five seconds at that moment, as a process does that the system holds up.
#include "base/system.h"
#include <gamewire/net.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define START (1000 * GWI_MS)

static uint64_t elapsed;

// Bytes on loopback wake their reader before the send returns, so a server that sleeps has dealt with them.
static bool is_busy(const char *process)
{
    char pattern[64];
    glob_t threads = {0};
    bool has_work = false;
    snprintf(pattern, sizeof pattern, "/proc/%s/task/*/stat", process);
    glob(pattern, 0, NULL, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char state;
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (!file)
            continue;
        has_work |= fscanf(file, "%*s %*s %c", &state) == 1 && state != 'S' && state != 'Z';
        fclose(file);
    }
    globfree(&threads);
    return has_work;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
uint64_t __wrap_gw_clock_ns(void);
bool __wrap_gw_loop_wait(gw_loop *loop, uint32_t timeout_ms);

uint64_t __wrap_gw_clock_ns(void)
{
    const char *held_up_at = getenv("HELD_UP_AT_MS");
    bool was_held_up = held_up_at && elapsed >= strtoull(held_up_at, NULL, 10) * GWI_MS;
    return START + elapsed + (was_held_up ? 5000 * GWI_MS : 0);
}

bool __wrap_gw_loop_wait(gw_loop *loop, uint32_t timeout_ms)
{
    (void)loop;
    const char *server = getenv("SERVER_PID");
    usleep(timeout_ms * 100); // for a test to interrupt it in
    while (server && is_busy(server))
        usleep(100);
    elapsed += timeout_ms ? timeout_ms * GWI_MS : GWI_MS / 10;
    return false;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
