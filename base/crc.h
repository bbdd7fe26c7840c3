#ifndef GAMEWIRE_BASE_CRC_H
#define GAMEWIRE_BASE_CRC_H

#include <gamewire/base.h>

// The CRC-32 of zlib and Ethernet. `crc` is 0 at first, or the result for the bytes before.
uint32_t gwi_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
