// For the commands that listen until they are interrupted.
#ifndef GAMEWIRE_TOOLS_LISTENING_H
#define GAMEWIRE_TOOLS_LISTENING_H

// Call it before listening, so that an early interrupt is not lost.
void cli_hold_interrupts(void);
void cli_listen_until_interrupted(const char *url);

#endif
