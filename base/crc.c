#include "base/crc.h"

#ifdef GAMEWIRE_HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

uint32_t gwi_crc32(uint32_t crc, const void *bytes, size_t size)
{
#ifdef GAMEWIRE_HAVE_LIBDEFLATE
    return libdeflate_crc32(crc, bytes, size);
#else
    return (uint32_t)crc32_z(crc, bytes, size);
#endif
}
