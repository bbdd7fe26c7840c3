#ifndef GAMEWIRE_TESTS_RANDOM_H
#define GAMEWIRE_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

// The high halves of two steps of a 64-bit congruential generator. Any seed will do.
static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t value = 0;
    for (int half = 0; half < 2; half++) {
        *seed = *seed * UINT64_C(6364136223846793005) + 1;
        value = value << 32 | *seed >> 32;
    }
    return value;
}

static inline size_t random_below(uint64_t *seed, size_t limit)
{
    return (size_t)(random_next(seed) % limit);
}

#endif
