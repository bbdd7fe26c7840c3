// One random life of a client on the virtual clock, against a server that misbehaves, with calls from handlers too.
// It checks the promises of docs/client.md and docs/staying-connected.md as it goes, and aborts at a broken one.
#ifndef GAMEWIRE_TESTS_NET_LIFE_H
#define GAMEWIRE_TESTS_NET_LIFE_H

#include <stddef.h>
#include <stdint.h>

// What lives have reached, so that a test can tell that it tested something.
typedef struct life_totals {
    size_t packets, replies, timeouts, cancellations, never_sent, silences, retries, replaced, refused, protocol_errors;
} life_totals;

// Every choice comes from `script`. `name` is printed on failure.
void live_a_life(const uint8_t *script, size_t size, const char *name, life_totals *totals);

#endif
