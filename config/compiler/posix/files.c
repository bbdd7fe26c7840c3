#include "config/compiler/platform.h"

#include "base/error.h"
#include "base/system.h"
#include <gamewire/config_compiler.h>

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int gwi_file_facts_of(const char *path, gwi_file_facts *facts)
{
    struct stat about;
    *facts = (gwi_file_facts){0};
    if (stat(path, &about) != 0)
        return errno;
    // The change time moves even when a tool puts the old modification time back.
    *facts = (gwi_file_facts){S_ISDIR(about.st_mode), (uint64_t)about.st_size,
                              (uint64_t)about.st_ctim.tv_sec * 1000 * GWI_MS + (uint64_t)about.st_ctim.tv_nsec,
                              about.st_ino};
    return 0;
}

int gwi_list_folder(const char *path, void (*visit)(const char *name, void *user), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL; errno = 0)
        visit(entry->d_name, user);
    int failure = errno;
    closedir(folder);
    return failure;
}

static int write_and_close(FILE *file, const void *bytes, size_t size)
{
    int failure = !file || fwrite(bytes, 1, size, file) < size ? errno : 0;
    return file && fclose(file) != 0 && !failure ? errno : failure;
}

static int replace(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char target[PATH_MAX], temporary[PATH_MAX + 64];
    if (old && realpath(path, target)) // so that a link stays a link
        path = target;
    snprintf(temporary, sizeof temporary, "%s.%ld-%" PRIx64 ".tmp", path, (long)getpid(), gw_clock_ns());
    FILE *file = fopen(temporary, "wbx");
    if (!file)
        return errno;
    if (old)
        fchmod(fileno(file), old->st_mode & 0777);
    int failure = write_and_close(file, bytes, size);
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        remove(temporary);
    return failure;
}

gw_status gw_replace_file(const char *path, const void *bytes, size_t size, gw_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    // A device or a pipe is written to, not replaced.
    int failure = exists && !S_ISREG(old.st_mode) ? write_and_close(fopen(path, "wb"), bytes, size)
                                                  : replace(path, exists ? &old : NULL, bytes, size);
    if (failure)
        return GWI_FAIL(error, GW_ERROR_SYSTEM, "cannot write %s: %s", path, gwi_os_error(failure).text);
    return GW_OK;
}
