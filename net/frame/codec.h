// What the encoder and the decoder have in common, and what the client needs of their insides.
#ifndef GAMEWIRE_NET_FRAME_CODEC_H
#define GAMEWIRE_NET_FRAME_CODEC_H

#include "net/frame/layout.h"

enum {
    GWI_DEFAULT_MAX_BODY = 16 << 20,
    GWI_LARGEST_MAX_BODY = 1 << 30,
};

typedef struct gwi_codec {
    gw_codec_desc desc; // holds a reference to its layout
    gw_buffer_pool *own_pool;
    const gwi_format *format;
    bool encodes;
} gwi_codec;

// Makes a zeroed object of `size` bytes that starts with a gwi_codec.
void *gwi_codec_create(size_t size, bool encodes, size_t desc_size, const gw_codec_desc *desc, gw_error *error);
void gwi_codec_destroy(gwi_codec *codec, size_t size);
void gwi_codec_set_layout(gwi_codec *codec, gw_layout *layout);

// ---- Encoding ----

// Checked values for the game's own fields. They go by name, as the layout may change while a packet waits.
typedef struct gwi_patch {
    size_t size;
    uint8_t bytes[GWI_VALUES_LIMIT + GWI_FIELD_LIMIT * (GWI_NAME_LIMIT + 3)];
} gwi_patch;

gw_status gwi_patch_make(gwi_patch *patch, const gwi_format *format, const gw_field *fields, size_t count,
                         gw_error *error);

// A packet with its fields looked up.
typedef struct gwi_draft {
    const uint8_t *body, *patch;
    size_t size, patch_size;
    uint64_t request;
    uint32_t command;
    bool deflated;
} gwi_draft;

// Whether a packet will fit its fields, as far as can be told before its turn comes.
gw_status gwi_format_check(const gwi_format *format, const gwi_draft *packet, gw_error *error);
gw_status gwi_encoder_write(gw_encoder *encoder, const gwi_draft *packet, uint64_t unix_ms, gw_writer *out,
                            gw_error *error);
void gwi_encoder_patch(gw_encoder *encoder, const uint8_t *patch, size_t size);
// For a new connection: the counter and the time start again.
void gwi_encoder_restart(gw_encoder *encoder);

// ---- Decoding ----

struct gw_decoder {
    gwi_codec codec;
    uint64_t offset;       // of the next frame in the stream
    size_t seen, split;    // the splitter's progress in that frame, and its answer
    gw_packet *rewritten;  // the last packet, if a transform or inflating made a new one
    size_t rewritten_size; // of its frame on the wire
    gw_writer fed;
    size_t fed_used;
    gw_packet current;
    gw_error failure;
};

// Describes an unfinished frame at the end of the stream.
gw_status gwi_decoder_truncated(gw_decoder *decoder, const uint8_t *bytes, size_t size, gw_error *error);
// For a new connection.
void gwi_decoder_restart(gw_decoder *decoder);

// Reads again a frame that has been checked and unmasked. Without a length, the frame is all of `size`.
// Returns the frame's size.
size_t gwi_packet_skim(gw_packet *packet, const gwi_format *format, const uint8_t *frame, size_t size);
// Copies a packet, with the rest of its frame, into one pooled buffer. gwi_packet_free ends the copy.
gw_packet *gwi_packet_copy(const gw_packet *packet, gw_buffer_pool *pool);
void gwi_packet_free(gw_packet *packet);

#endif
