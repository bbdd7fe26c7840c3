// Puts TCP connections back together from IP packets, and writes them as a capture of ours.
#ifndef GAMEWIRE_TOOLS_CAPTURE_STREAMS_H
#define GAMEWIRE_TOOLS_CAPTURE_STREAMS_H

#include "tools/capture/tap.h"

// The caller sets the first three fields, and zeroes the rest.
typedef struct streams {
    gw_codec_desc codec;
    uint16_t port; // the server's, or 0 for any
    gw_writer *out;
    uint32_t count;
    gw_error fault; // of a connection that held something other than frames
    struct stream *buckets[4096];
} streams;

// Anything but TCP is passed over.
gw_status streams_take(streams *all, gw_reader ip_packet, uint64_t unix_ns, gw_error *error);
// Frees them, and fails if one has a gap. `error` may be NULL.
gw_status streams_end(streams *all, gw_error *error);

#endif
