#include "tools/listening.h"

#include <signal.h>
#include <stdio.h>

static sigset_t interrupts;

void cli_hold_interrupts(void)
{
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigprocmask(SIG_BLOCK, &interrupts, NULL);
}

void cli_listen_until_interrupted(const char *url)
{
    printf("listening on %s\n", url);
    fflush(stdout);
    int received;
    sigwait(&interrupts, &received);
}
