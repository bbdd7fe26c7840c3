#include "base/system.h"

#include "base/error.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// These return 0 or an errno.
static int write_and_close(int file, const char *bytes, size_t size, bool durable)
{
    if (file < 0)
        return errno;
    int failure = 0;
    for (size_t done = 0; done < size && !failure;) {
        ssize_t count = write(file, bytes + done, GWI_MIN(size - done, (size_t)1 << 30));
        failure = count < 0 && errno != EINTR ? errno : 0;
        done += count < 0 ? 0 : (size_t)count;
    }
    if (!failure && durable && fsync(file) != 0)
        failure = errno;
    return close(file) != 0 && !failure ? errno : failure;
}

// Some file systems cannot sync a folder, and the file is whole either way.
static void sync_parent(const char *path)
{
    char parent[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(parent, sizeof parent, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    int folder = open(parent, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static int replace(const char *path, const struct stat *old, const void *bytes, size_t size, bool durable)
{
    char target[PATH_MAX], temporary[PATH_MAX + 64];
    if (old && realpath(path, target)) // so that a link stays a link
        path = target;
    snprintf(temporary, sizeof temporary, "%s.%ld-%" PRIx64 ".tmp", path, (long)getpid(), gw_clock_ns());
    mode_t mode = old ? old->st_mode & 0777 : 0666;
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return errno;
    if (old)
        fchmod(file, mode); // in spite of the umask
    int failure = write_and_close(file, bytes, size, durable);
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        unlink(temporary);
    else if (durable)
        sync_parent(path);
    return failure;
}

gw_status gwi_replace_file(const char *path, const void *bytes, size_t size, bool durable, gw_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int failure = exists && !S_ISREG(old.st_mode)
                      ? write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, size, false)
                      : replace(path, exists ? &old : NULL, bytes, size, durable);
    return failure ? GWI_FAIL(error, GW_ERROR_SYSTEM, "cannot write %s: %s", path, gwi_os_error(failure).text) : GW_OK;
}
