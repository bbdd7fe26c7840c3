// What is worked out in advance for a format, so that its frames can be read without walking its fields.
#ifndef GAMEWIRE_NET_FRAME_QUICK_H
#define GAMEWIRE_NET_FRAME_QUICK_H

#include "base/compiler.h"
#include <gamewire/frame.h>

enum {
    GWI_LOAD_SIZE = 8
}; // any fixed field is read by one load of this many bytes

// An offset into a frame. Each mask is all ones if that part's size must be added.
typedef struct gwi_place {
    uint32_t offset, after_varint, after_body;
} gwi_place;

// An integer field. An absent one has no mask, and reads as 0.
typedef struct gwi_spot {
    uint64_t mask;
    gwi_place place;
    uint8_t shift; // the bits of a load that are not the field's
    bool big_endian;
} gwi_spot;

// Bits that must have a known value, as a little-endian load sees them.
typedef struct gwi_known_bits {
    uint64_t mask, value;
    gwi_place place;
} gwi_known_bits;

typedef struct gwi_quick {
    // Adds to `scan` the frames that are plain and right, up to the first that is not. NULL if the format has none.
    void (*scan)(const struct gwi_format *format, size_t max_body, uint8_t *bytes, size_t size, gw_scan *scan);
    bool can_skim; // the length, the command and the request lie at fixed offsets and are never negative
    gwi_spot length, command, request, checksum;
    gwi_place checked_from, checked_to;
    uint64_t others; // what the length counts besides the body
    uint64_t largest_body;
    size_t known_count;
    gwi_known_bits known[4];
} gwi_quick;

void gwi_quick_prepare(struct gwi_format *format);

GWI_INLINE uint64_t gwi_load(const uint8_t *bytes, bool big_endian)
{
    gw_reader reader = {.next = bytes, .left = GWI_LOAD_SIZE};
    return big_endian ? gw_read_u64be(&reader) : gw_read_u64le(&reader);
}

// Loads the bytes that end with the field, since another thread may be writing those that follow it.
GWI_INLINE uint64_t gwi_spot_skim(const gwi_spot *spot, const uint8_t *frame)
{
    const uint8_t *bytes = frame + spot->place.offset - spot->shift / 8;
    return spot->big_endian ? gwi_load(bytes, true) & spot->mask : gwi_load(bytes, false) >> spot->shift;
}

#endif
