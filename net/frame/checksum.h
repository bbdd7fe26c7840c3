#ifndef GAMEWIRE_NET_FRAME_CHECKSUM_H
#define GAMEWIRE_NET_FRAME_CHECKSUM_H

#include "base/crc.h"
#include "net/frame/codec.h"
#include <zlib.h>

// Why the field cannot hold its checksum, or NULL.
const char *gwi_checksum_problem(const gw_layout *layout, const gwi_field *field);

GWI_INLINE uint64_t gwi_checksum_built_in(gwi_algorithm algorithm, const uint8_t *bytes, size_t size, uint32_t command)
{
    if (algorithm == GWI_ADLER32)
        return adler32(1, bytes, (uInt)size);
    uint32_t crc = gwi_crc32(0, bytes, size);
    return algorithm == GWI_CRC32 ? crc : (crc % 255) ^ (command % 255);
}

// Writes the field's checksum of `bytes` to `to`, as it stands on the wire.
gw_status gwi_checksum_write(gwi_codec *codec, const gwi_field *field, const uint8_t *bytes, size_t size,
                             uint32_t command, uint8_t *to);
// Writes all the checksums of an unmasked frame.
gw_status gwi_checksums_write(gwi_codec *codec, const gwi_format *format, const gwi_offsets *offsets, size_t body_size,
                              uint32_t command, uint8_t *frame);
void gwi_checksum_forget_key(gwi_codec *codec);

#endif
