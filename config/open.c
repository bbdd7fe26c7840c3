// From a path or memory to bytes that are whole and unaltered.
#include "base/crc.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/system.h"
#include "config/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

// `header` holds the first bytes of `size`, and zeros after them.
static gw_status check_header(const gwi_file_header *header, uint64_t size, gw_error *error)
{
    if (memcmp(header->magic, GWI_FILE_MAGIC, (size_t)GWI_MIN(size, sizeof header->magic)) != 0)
        return GWI_FAIL(error, GW_ERROR_CORRUPT, "this is not a table file; `gamewire table build` makes one");
    if (size < sizeof *header)
        return GWI_FAIL(error, GW_ERROR_TRUNCATED, "the tables end after %" PRIu64 " bytes, inside the header", size);
    if (header->version < 1 || header->version > GWI_FILE_VERSION)
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED,
                        "the tables have format %" PRIu32 ", and gamewire %s reads up to %d", header->version,
                        gw_version(), GWI_FILE_VERSION);
    if (size != header->size)
        return GWI_FAIL(error, size < header->size ? GW_ERROR_TRUNCATED : GW_ERROR_CORRUPT,
                        "the tables have %" PRIu64 " bytes, but their header says %" PRIu64, size, header->size);
    if (size > GWI_MAX_FILE_BYTES)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "the tables are over the limit of 2 GiB");
    return GW_OK;
}

static gw_status fail_to_read(gw_error *error)
{
    gw_status status = errno == ENOENT ? GW_ERROR_NOT_FOUND : GW_ERROR_SYSTEM;
    return GWI_FAIL(error, status, "%s", gwi_os_error(errno).text);
}

static gw_status read_header(FILE *file, gwi_file_header *header, gw_error *error)
{
    *header = (gwi_file_header){0};
    if (fread(header, 1, sizeof *header, file) < sizeof *header && ferror(file))
        return fail_to_read(error);
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size < 0 || fseek(file, sizeof *header, SEEK_SET) != 0)
        return fail_to_read(error);
    return check_header(header, (uint64_t)size, error);
}

static gw_status read_whole(FILE *file, gw_config_desc *desc, void **copy, gw_error *error)
{
    gwi_file_header header;
    gw_status status = read_header(file, &header, error);
    if (status != GW_OK)
        return status;
    desc->size = (size_t)header.size;
    desc->bytes = *copy = gwi_allocate(&desc->allocator, desc->size);
    if (!*copy)
        return GWI_FAIL_MEMORY(error);
    memcpy(*copy, &header, sizeof header);
    size_t rest = desc->size - sizeof header;
    if (fread((char *)*copy + sizeof header, 1, rest, file) == rest)
        return GW_OK;
    if (ferror(file))
        return fail_to_read(error);
    return GWI_FAIL(error, GW_ERROR_TRUNCATED, "the file shrank as it was read");
}

// The file is read, not mapped: a mapping would crash the game when someone overwrites the file.
static gw_status take_file(gw_config_desc *desc, void **copy, gw_error *error)
{
    FILE *file = gwi_open_file(desc->path, "rb");
    if (!file)
        return fail_to_read(error);
    gw_status status = read_whole(file, desc, copy, error);
    fclose(file);
    return status;
}

static gw_status take_memory(gw_config_desc *desc, void **copy, gw_error *error)
{
    gwi_file_header header = {0};
    memcpy(&header, desc->bytes, GWI_MIN(desc->size, sizeof header));
    gw_status status = check_header(&header, desc->size, error);
    if (status != GW_OK || desc->adopt || (!desc->copy && (uintptr_t)desc->bytes % GWI_FILE_ALIGNMENT == 0))
        return status;
    *copy = gwi_allocate(&desc->allocator, desc->size);
    if (!*copy)
        return GWI_FAIL_MEMORY(error);
    desc->bytes = memcpy(*copy, desc->bytes, desc->size);
    return GW_OK;
}

static gw_status verify(const gw_config_desc *desc, gw_error *error)
{
    const char *file = desc->bytes;
    uint32_t checksum = gwi_load_uint32(file, offsetof(gwi_file_header, checksum));
    if (desc->skip_checksum || gwi_crc32(0, file + GWI_CHECKSUM_START, desc->size - GWI_CHECKSUM_START) == checksum)
        return GW_OK;
    return GWI_FAIL(error, GW_ERROR_CORRUPT, "the checksum does not match, so the tables were damaged or altered");
}

gw_config *gw_config_create_sized(size_t desc_size, const gw_config_desc *given, gw_error *error)
{
    gw_config_desc desc;
    if (gwi_desc_copy(&desc, sizeof desc, given, desc_size, error) != GW_OK)
        return NULL;
    if (!desc.path == !desc.bytes) {
        gw_error_set(error, GW_ERROR_ARGUMENT, "give the tables as either a path or bytes");
        return NULL;
    }
    void *copy = desc.adopt ? (void *)desc.bytes : NULL;
    gw_config *config = NULL;
    if ((desc.path ? take_file(&desc, &copy, error) : take_memory(&desc, &copy, error)) == GW_OK &&
        verify(&desc, error) == GW_OK && gwi_config_load(desc.bytes, &desc.allocator, &config, error) == GW_OK &&
        gwi_check_trees(config, error) == GW_OK &&
        (!desc.schema_hash || gw_config_check_schema(config, desc.schema_hash, error) == GW_OK)) {
        config->copy = copy;
        return config;
    }
    gw_config_close(config);
    gwi_release(&desc.allocator, copy, desc.size);
    if (error && desc.path)
        gw_error_set(error, error->status, "%s: %s", desc.path, error->message);
    return NULL;
}

gw_config *gw_config_open(const char *path, gw_error *error)
{
    return gw_config_create(&(gw_config_desc){.path = path}, error);
}

gw_config *gw_config_open_memory(const void *bytes, size_t size, gw_error *error)
{
    return gw_config_create(&(gw_config_desc){.bytes = bytes, .size = size}, error);
}

bool gwi_file_has_header(const char *path, const gwi_file_header *known)
{
    FILE *file = gwi_open_file(path, "rb");
    if (!file)
        return false;
    gwi_file_header header;
    bool same = read_header(file, &header, NULL) == GW_OK && memcmp(&header, known, sizeof header) == 0;
    fclose(file);
    return same;
}

gw_config *gw_config_retain(gw_config *config)
{
    if (config)
        atomic_fetch_add(&config->owners, 1);
    return config;
}

const void *gw_config_bytes(const gw_config *config, size_t *size)
{
    *size = config ? (size_t)config->header.size : 0;
    return config ? config->file : NULL;
}

void gw_config_close(gw_config *config)
{
    if (!config || atomic_fetch_sub(&config->owners, 1) > 1)
        return;
    for (gw_config *next; config; config = next) {
        next = config->next;
        gwi_release(&config->allocator, config->copy, (size_t)config->header.size);
        gwi_release(&config->allocator, config, config->own_size);
    }
}
