// glibc has two strerror_r; this asks for the standard one.
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L
#include "base/system.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

uint64_t gwi_unix_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / GWI_MS;
}

gwi_os_text gwi_os_error(int number)
{
    gwi_os_text result;
    if (strerror_r(number, result.text, sizeof result.text) != 0)
        snprintf(result.text, sizeof result.text, "error %d", number);
    return result;
}
