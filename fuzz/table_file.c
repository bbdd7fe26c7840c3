// The reader, given a file whose size, schema hash and checksum are made to fit, as someone who meant harm would.
#include "config/format.h"
#include "fuzz/table_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    walk_tables(gw_config_open_memory(data, size, NULL), false);
    gwi_file_header header;
    unsigned char *file = size < sizeof header ? NULL : malloc(size);
    if (!file)
        return 0;
    memcpy(file, data, size);
    memcpy(&header, file, sizeof header);
    header.size = size;
    bool inside = true;
    for (int i = 0; i <= GWI_NAMES; i++)
        inside &= (uint64_t)header.sections[i].offset + header.sections[i].size <= size;
    if (inside)
        header.schema_hash = gwi_hash_schema(&header, file);
    memcpy(file, &header, sizeof header);
    walk_tables(
        gw_config_create(&(gw_config_desc){.bytes = file, .size = size, .adopt = true, .skip_checksum = true}, NULL),
        false);
    return 0;
}
