// What the bots need of the platform.
#ifndef GAMEWIRE_TOOLS_BOTS_PROCESS_H
#define GAMEWIRE_TOOLS_BOTS_PROCESS_H

#include <gamewire/base.h>

// Raises the limit on open files as far as it may, or says what the user must raise.
gw_status process_allow_sockets(uint64_t count, gw_error *error);
// What to do about a connect that failed for a limit of this machine, or "".
const char *process_limit_advice(int os_error);

// From now on the first two Ctrl-Cs are only counted.
void process_catch_interrupt(void);
int process_interrupts(void);

bool process_has_terminal(void);
double process_cpu_seconds(void);
uint64_t process_peak_memory_bytes(void);

#endif
