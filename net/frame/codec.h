// What the encoder and the decoder have in common, and what the client needs of their insides.
#ifndef GAMEWIRE_NET_FRAME_CODEC_H
#define GAMEWIRE_NET_FRAME_CODEC_H

#include "net/body/compress.h"
#include "net/frame/layout.h"

enum {
    GWI_DEFAULT_MAX_BODY = 16 << 20,
    GWI_LARGEST_MAX_BODY = 1 << 30,
};

typedef struct gwi_codec {
    gw_codec_desc desc; // holds a reference to its layout
    gw_buffer_pool *own_pool;
    const gwi_format *format;
    struct evp_mac_ctx_st *hmac; // keyed for the layout, once it has been needed
    gwi_cipher *cipher;          // these two are made by gwi_codec_start
    void *state;
    void *user; // for the hooks: the state, if the layout has one
    bool encodes, is_started;
} gwi_codec;

// Makes a zeroed object of `size` bytes that starts with a gwi_codec.
void *gwi_codec_create(size_t size, bool encodes, size_t desc_size, const gw_codec_desc *desc, gw_error *error);
void gwi_codec_destroy(gwi_codec *codec, size_t size);
// Returns whether the bytes of the stream are still ciphered as they were.
bool gwi_codec_set_layout(gwi_codec *codec, gw_layout *layout);
// Makes the cipher and the hooks' state, if they are missing. It waits for the first frame, which can report a failure.
gw_status gwi_codec_start(gwi_codec *codec, gw_error *error);
// Ends them both.
void gwi_codec_stop(gwi_codec *codec);

// Makes a decoder expect a size before each frame of a layout that has no length.
static inline void gwi_codec_expect_messages(gwi_codec *codec)
{
    const gw_layout *layout = codec->desc.layout;
    if (gwi_layout_has_messages(layout, codec->desc.server))
        codec->format = codec->desc.server ? layout->send_messages : layout->receive_messages;
}

// ---- Hooks ----

// Where gw_hook_field looks.
typedef struct gwi_hook_fields {
    gw_status (*read)(const void *frame, const char *name, gw_field *field);
    const void *frame;
} gwi_hook_fields;

// Runs the direction's hook over a body, and leaves the new one in `packet` and `out`.
gw_status gwi_hook_body(gwi_codec *codec, gw_hook_packet *packet, gw_writer *out, gw_error *error);
// Runs the direction's hook over the stream, if it has one.
gw_status gwi_hook_stream(gwi_codec *codec, uint8_t *bytes, size_t size, gw_error *error);

// ---- Encoding ----

// Checked values for the game's own fields. They go by name, as the layout may change while a packet waits.
typedef struct gwi_patch {
    size_t size;
    uint8_t bytes[GWI_VALUES_SIZE + (GWI_FIELD_LIMIT + 1) * (GWI_NAME_LIMIT + 3)];
} gwi_patch;

gw_status gwi_patch_make(gwi_patch *patch, const gwi_format *format, const gw_field *fields, size_t count,
                         gw_error *error);

// A packet with its fields looked up.
typedef struct gwi_draft {
    const uint8_t *body, *patch;
    size_t size, patch_size;
    uint64_t request;
    uint32_t command;
    bool deflated, is_login;
} gwi_draft;

static inline bool gwi_format_deflates(const gwi_format *format, size_t body_size)
{
    return format->compresses_all || (format->compressed && body_size > format->layout->desc.compress_above_bytes);
}

// Deflates a slice of the body, with its id if it is an envelope: GW_PENDING asks for another call with the same
// packet. In the end the packet has the deflated body, if that is a gain, and an error means that it does not fit its
// fields.
gw_status gwi_encoder_deflate(gw_encoder *encoder, gwi_draft *packet, gw_error *error);
// Once the packet is written, or will not be.
void gwi_encoder_forget_deflated(gw_encoder *encoder);

static inline const gwi_format *gwi_encoder_format(const gw_encoder *encoder)
{
    return ((const gwi_codec *)encoder)->format;
}

// Whether a packet will fit its fields, as far as can be told before its turn comes.
gw_status gwi_format_check(const gwi_format *format, const gwi_draft *packet, gw_error *error);

// For most packets, that check can be skipped.
static inline bool gwi_format_surely_takes(const gwi_format *format, const gwi_draft *packet)
{
    return packet->size >= format->surely_fits_from &&
           packet->size + format->layout->desc.transform_growth_bytes <= format->surely_fits_to && !packet->request &&
           packet->command <= (format->command ? gwi_field_limit(format->command) : 0);
}

gw_status gwi_encoder_write(gw_encoder *encoder, const gwi_draft *packet, uint64_t unix_ms, gw_writer *out,
                            gw_error *error);

struct gw_encoder {
    gwi_codec codec;
    uint64_t counter, unix_ms;
    uint8_t values[GWI_VALUES_SIZE];       // of the game's own fields
    gw_layout *first_layout;               // a reference
    uint8_t first_values[GWI_VALUES_SIZE]; // kept up to date for it, whatever the layouts in between lack
    gwi_zlib_job *deflating;
    gw_writer numbered, deflated; // its input, if that is an envelope with its id, and its output
    bool rewrites, seals;         // whether frames need those steps
    bool lost_key_stream, keeps_fields;
    uint64_t text;    // of the last frame, as it lies among the values
    gw_writer fields; // of the last frame
    size_t header_size;
};

// The last frame's `text`, or -1 if the game never set it.
static inline int gwi_encoder_text(const gw_encoder *encoder)
{
    return (int)encoder->text - 1;
}

// Makes each write keep what gwi_encoder_fields gives.
static inline void gwi_encoder_keep_fields(gw_encoder *encoder, bool keep)
{
    encoder->keeps_fields = keep;
    encoder->seals |= keep;
}

// The last frame's header and then its trailer, as they were before any xor or stream cipher.
static inline gw_text gwi_encoder_fields(const gw_encoder *encoder, size_t *header_size)
{
    *header_size = encoder->header_size;
    return (gw_text){encoder->fields.size ? (const char *)encoder->fields.data : "", encoder->fields.size};
}

void gwi_encoder_patch(gw_encoder *encoder, const uint8_t *patch, size_t size);
// For a new connection: back to the first layout, where the counter, the time, the cipher and the hooks start again.
void gwi_encoder_restart(gw_encoder *encoder);

// ---- Decoding ----

// A packet that is being transformed and inflated, if its format is set.
typedef struct gwi_rewrite {
    gw_packet packet;
    size_t frame_size, trailer_size;
    const uint8_t *trailer;
    gw_writer transformed, copy;
    gwi_zlib_job *inflating;
} gwi_rewrite;

gw_status gwi_rewrite_begin(gw_decoder *decoder, const gw_packet *packet, size_t frame_size, size_t trailer_size,
                            bool compressed);
// When it is finished, it sets the decoder's `rewritten`.
gw_status gwi_rewrite_step(gw_decoder *decoder);
void gwi_rewrite_end(gwi_rewrite *job);

enum {
    GWI_BARRIER_LIMIT = 16
};

// Commands after which the layout may change.
typedef struct gwi_barriers {
    size_t count;
    uint32_t commands[GWI_BARRIER_LIMIT];
} gwi_barriers;

static inline bool gwi_is_barrier(const gwi_barriers *barriers, uint32_t command)
{
    for (size_t i = 0; i < barriers->count; i++)
        if (barriers->commands[i] == command)
            return true;
    return false;
}

struct gw_decoder {
    gwi_codec codec;
    uint64_t offset;       // of the next frame in the stream
    size_t seen, split;    // the splitter's progress in that frame, and its answer
    size_t deciphered;     // how much of the stream from there on has lost its cipher
    size_t undoable;       // how much of that, at its end, can be put back
    gw_packet *rewritten;  // the last packet, if a transform or inflating made a new one
    size_t rewritten_size; // of its frame on the wire
    gwi_rewrite rewrite;
    bool works_in_slices;  // a scan may stop inside a large inflate; the frame must then stay where it is
    gwi_barriers barriers; // a scan stops right after such a packet, and leaves what follows as it came
    gw_writer fed;
    size_t fed_used;
    gw_packet current;
    gw_error failure;
};

static inline bool gwi_decoder_is_busy(const gw_decoder *decoder)
{
    return decoder->rewrite.packet.private_format != NULL;
}

// Describes an unfinished frame. The rest of it may yet come.
gw_status gwi_decoder_truncated(const gw_decoder *decoder, const uint8_t *bytes, size_t size, gw_error *error);
// For a new connection.
void gwi_decoder_restart(gw_decoder *decoder);

// Copies a packet, with the rest of its frame, into one pooled buffer. gwi_packet_free ends the copy.
gw_packet *gwi_packet_copy(const gw_packet *packet, gw_buffer_pool *pool);
void gwi_packet_free(gw_packet *packet);

#endif
