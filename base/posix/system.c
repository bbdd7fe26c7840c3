// glibc has two strerror_r; this asks for the standard one.
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L
#include "base/system.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

uint64_t gwi_unix_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / GWI_MS;
}

FILE *gwi_create_private_file(const char *path)
{
    struct stat about;
    char previous[4096];
    if (lstat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0 &&
        snprintf(previous, sizeof previous, "%s.prev", path) < (int)sizeof previous && rename(path, previous) != 0)
        return NULL;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    // A file that was there keeps its old mode otherwise. A pipe or a device is not ours to change.
    if (descriptor >= 0 && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode))
        fchmod(descriptor, S_IRUSR | S_IWUSR);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (file)
        setvbuf(file, NULL, _IONBF, 0);
    else if (descriptor >= 0)
        close(descriptor);
    return file;
}

gwi_os_text gwi_os_error(int number)
{
    gwi_os_text result;
    if (strerror_r(number, result.text, sizeof result.text) != 0)
        snprintf(result.text, sizeof result.text, "error %d", number);
    return result;
}
