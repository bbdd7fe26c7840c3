// The decoder's fast loop, and the table that is worked out for it from a format.
#ifndef GAMEWIRE_NET_FRAME_QUICK_H
#define GAMEWIRE_NET_FRAME_QUICK_H

#include <gamewire/frame.h>

enum {
    GWI_QUICK_VARINTS = 4,
    GWI_QUICK_KNOWN = 4,
};

// Where a field starts: after `offset` bytes of fixed fields, some varints and perhaps the body.
typedef struct gwi_place {
    uint32_t offset;
    uint32_t after_body; // all ones if so
    uint8_t varints;
} gwi_place;

// A number in a frame: a varint, or a load, a shift and a mask. One that the format lacks has no mask, and reads as 0.
typedef struct gwi_spot {
    uint64_t mask;
    gwi_place place;
    uint8_t shift;
    bool big_endian, is_varint, is_bit_field;
} gwi_spot;

// Bits that must have a known value, as a little-endian load sees them.
typedef struct gwi_known_bits {
    uint64_t mask, value;
    gwi_place place;
} gwi_known_bits;

typedef struct gwi_quick {
    // Adds to `scan` the frames that are whole and right, up to the first that is not, or to just after a barrier.
    // NULL if the format's frames all need the walk.
    void (*scan)(const gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan);
    gwi_spot length, command, request, checksum;
    gwi_known_bits known[GWI_QUICK_KNOWN];
    gwi_place counted_from, checked_from, checked_to;
    uint16_t varint_offsets[GWI_QUICK_VARINTS];
    uint8_t varint_count, known_count;
    uint64_t others;       // what the length counts besides the body and varints
    uint64_t largest_body; // that the length can hold
    uint64_t length_key;   // what the format's xor does to the length
} gwi_quick;

void gwi_quick_prepare(struct gwi_format *format);

#endif
