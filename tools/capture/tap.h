// Makes moments of somebody else's connection, of which only the bytes are seen.
#ifndef GAMEWIRE_TOOLS_CAPTURE_TAP_H
#define GAMEWIRE_TOOLS_CAPTURE_TAP_H

#include "net/capture/file.h"
#include "tools/layout_options.h"

typedef struct tap tap;

typedef struct tap_side {
    gw_decoder *decoder; // NULL once it has failed
    gw_writer raw;       // since the last whole frame
} tap_side;

struct tap {
    // Gets each moment, with its packet if it has one.
    void (*take)(tap *self, const gwi_moment *moment, const gw_packet *packet);
    void *user;
    gwi_flow flow;
    tap_side sides[2]; // the second is the server's
};

// The caller has set the first three fields.
void tap_open(tap *self, const gw_codec_desc *codec, const char *address, uint64_t unix_ns);
// Fails once, at the first bytes that are not frames. That direction is then passed over.
gw_status tap_feed(tap *self, bool from_server, const uint8_t *bytes, size_t size, uint64_t unix_ns, gw_error *error);
// `reason` is 0 if the connection's end was not seen.
void tap_close(tap *self, gw_close_reason reason, uint64_t unix_ns);

// Writes a capture of ours for one of tcpdump's.
gw_status convert_tcpdump(const char *path, const layout_options *layout, uint16_t port, gw_writer *out, bool *was_cut,
                          gw_error *error);

#endif
