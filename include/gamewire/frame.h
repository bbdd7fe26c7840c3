/** Layouts, and the encoder and decoder that turn packets into frames and back. They do no I/O and read no clock, so a
 *  server or an engine's own socket can use them. docs/layouts.md teaches the layout language. These are its finer
 *  rules.
 *
 *  Fields. Letter case does not matter. A direction has up to 24 fields, and the words xor=, until=, compression=,
 *  cipher=, oneof= and id= may stand anywhere among them. A byte stream needs a `length`, an end mark or a splitter. A
 *  command fits 32 bits. The game's own fields can take 320 bytes together, where an integer counts as 8. A varint is
 *  written in the fewest bytes and read in up to ten.
 *
 *  Values. A constant in bytesN has its high byte first. A checksum or a varint size cannot lie in its own range. A
 *  field that is too narrow for a checksum, a counter or a time keeps the low bits, and one for hmac_sha256 keeps the
 *  first bytes. A command or a body that does not fit is refused, never cut. Times never go back within a connection.
 *  The key of xor= has up to 64 bytes.
 *
 *  Order. Sending applies the id, compression, the body's hook, the body's cipher, sizes, checksums, xor, the stream's
 *  cipher and the stream's hook, in that order. Receiving undoes them. Compression is never guessed from a body, and
 *  with no `compressed` field even an empty body is compressed.
 *
 *  Bit fields divide an unsigned integer, and are named and valued as other fields are. A range that names one covers
 *  its whole integer, and a `length` with no value counts the bytes after that integer.
 *
 *  An end mark has up to 32 bytes and follows the last field. A send whose body or command would end the frame early
 *  gives GW_ERROR_ARGUMENT. If another field or a hook's output holds the mark, that shows only when the frame is made,
 *  and a client then closes the connection. Compression, xor=, id= and a cipher over the body can make any bytes, so
 *  they cannot go with until=.
 *
 *  Envelopes. oneof= lists up to 16 numbers and ranges. The command is the last of those top-level fields in the body,
 *  or 0 if there is none. On sending, any command is accepted and none is written. With id=, a packet that has a
 *  request number gets that field at the end of its body, in place of any that it had, so a request needs room for the
 *  widest id, which is 12 bytes for id=1:string. A string that is not a decimal number reads as 0. Either word works
 *  alone, but not beside the `command` or `request` field that it replaces. An envelope is read after ciphers, hooks
 *  and inflating. One that is not well formed arrives with command 0 and no request number, and the stream goes on. */
#ifndef GAMEWIRE_FRAME_H
#define GAMEWIRE_FRAME_H

#include <gamewire/body.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A packet that came in. Only the library makes these. */
typedef struct gw_packet {
    const uint8_t *body; /**< after any transform and inflating; not aligned, and no NUL follows it */
    size_t size;
    uint64_t request; /**< the layout's `request` field, or 0 */
    uint32_t command;
    uint32_t private_header_size;
    const struct gwi_format *private_format;
} gw_packet;

/** A value for one of the game's own fields: `number` for an integer, or `bytes`, padded with zeros, for bytesN.
 *  A negative number is cast to uint64_t. */
typedef struct gw_field {
    const char *name;
    uint64_t number;
    const void *bytes;
    size_t size;
} gw_field;

/** A packet to go out. */
typedef struct gw_outgoing {
    uint32_t command;
    const void *body;
    size_t size;
    uint64_t request;       /**< for the layout's `request` field; leave it 0 on a client that makes requests */
    const gw_field *fields; /**< for this packet only */
    size_t field_count;
} gw_outgoing;

/** Reads any field of the packet's frame by name, or gives GW_ERROR_NOT_FOUND. `bytes` point into the packet. Where
 *  each WebSocket message is one frame, there is also `text`, which is 1 for text and 0 for binary, and which a sender
 *  can set. It is not in the frame, and a field of the game's own with that name takes its place. */
GW_API gw_status gw_packet_field(const gw_packet *packet, const char *name, gw_field *field);

/* ---- Layouts ---- */

typedef struct gw_layout gw_layout;

/** A checksum of the game's own, which a layout then uses as NAME(RANGE). */
typedef struct gw_checksum {
    const char *name;
    /** For integer fields, which keep its low bits. */
    uint64_t (*number)(const uint8_t *bytes, size_t size, uint32_t command, void *user);
    /** For bytesN fields: fills all `digest_size` bytes. */
    void (*digest)(const uint8_t *bytes, size_t size, uint8_t *digest, size_t digest_size, void *user);
} gw_checksum;

/** A gw_packet_transform that cannot read the frame's fields. It may change `*command`. */
typedef gw_status gw_transform(uint32_t *command, const uint8_t *body, size_t size, gw_writer *out, void *user,
                               gw_error *error);

/** The packet that a gw_packet_transform works on. */
typedef struct gw_hook_packet {
    const uint8_t *body;
    size_t size;
    uint32_t command; /**< The hook may change it. */
    const struct gwi_hook_fields *private_fields;
} gw_hook_packet;

/** Writes the new body to `out`. The packet and `out` are borrowed for the call. An error, returned or left in `out`,
 *  ends the stream, and gw_error_set can give its cause. */
typedef gw_status gw_packet_transform(gw_hook_packet *packet, gw_writer *out, void *user, gw_error *error);
/** As gw_packet_field, inside such a hook, as for a counter that is its nonce. In a frame that goes out, sizes and
 *  checksums give GW_ERROR_STATE, since they depend on what the hook writes. */
GW_API gw_status gw_hook_field(const gw_hook_packet *packet, const char *name, gw_field *field);

/** Changes the stream's next bytes in place. It sees each byte once, in pieces of any size. An error ends the stream.
 */
typedef gw_status gw_stream_transform(uint8_t *bytes, size_t size, void *user, gw_error *error);

/** A key of 16, 24 or 32 bytes, which picks AES-128, 192 or 256, and an IV of 16, which has no default. GCM uses no IV,
 *  and its nonces count up from a random start. */
typedef struct gw_cipher_key {
    const void *key;
    size_t key_size;
    const void *iv;
    size_t iv_size;
} gw_cipher_key;

/** Gives the size of the frame that `bytes` start with, which may be more than `size`; or 0 if it cannot tell yet; or
 *  GW_SPLIT_INVALID. It was shown the first `seen` bytes before and answered 0. Bytes are as on the wire, after any
 *  stream cipher is taken off. */
typedef size_t gw_splitter(const uint8_t *bytes, size_t size, size_t seen, void *user);
#define GW_SPLIT_INVALID SIZE_MAX

/** A client calls the functions here on its I/O thread, in wire order. They must not call into the client. None runs
 *  between a closed event and the next attempt, so the closed handler may reset state that the game keeps itself. */
typedef struct gw_layout_desc {
    const char *text;             /**< A preset or a list of fields. NULL: "gamewire" */
    const void *key;              /**< for hmac_sha256; copied */
    size_t key_size;              /**< up to 256 */
    const gw_checksum *checksums; /**< read during the call only */
    size_t checksum_count;
    gw_transform *encode_body; /**< runs on each outgoing body, after compression */
    gw_transform *decode_body; /**< runs on each incoming body, before inflating */
    gw_splitter *split;        /**< finds the end of each incoming frame, in place of `length` */
    void *user;                /**< for all those functions */
    /** The most that encode_body or encode_packet adds, so that a send can refuse what will not fit. A body that
     *  outgrows its length field by more than this ends the stream. */
    uint32_t transform_growth_bytes;
    size_t compress_above_bytes; /**< With a `compressed` field, larger bodies are deflated if that helps. 0: 256 */
    gw_allocator allocator;      /**< 0: malloc and free */
    gw_packet_transform *encode_packet; /**< in place of encode_body */
    gw_packet_transform *decode_packet; /**< in place of decode_body */
    gw_stream_transform *encode_stream; /**< runs on every outgoing byte, last of all */
    gw_stream_transform *decode_stream; /**< runs on every incoming byte, first of all */
    /** Makes the state of one direction of one connection, or of one codec, before its first frame. That direction's
     *  hooks then get the state as their `user`. NULL ends the stream. The state lives on across a change to a layout
     *  with the same two functions and `user`. */
    void *(*create_state)(bool encodes, void *user);
    void (*destroy_state)(void *state, void *user); /**< when the connection or the codec ends */
    /** For `cipher=`, as the client sees the directions. They are copied, and wiped when the layout is freed. A key
     *  stream starts anew with each connection, and runs on across a change to a layout with the same cipher, key and
     *  IV. A wrong tag or padding ends the stream.
     *
     *  A client decrypts a stream in one run for each read. It goes frame by frame, which is slower, when frames are
     *  WebSocket messages, and for CFB8 or a stream hook while a barrier is set. */
    gw_cipher_key send_cipher, receive_cipher;
} gw_layout_desc;

/** gw_layout_create(const gw_layout_desc *desc, gw_error *error) returns NULL on failure, and the error gives the
 *  column of a mistake in the text. A layout never changes, so any number of clients and threads can share it. End it
 *  with gw_layout_release. */
#define gw_layout_create(...) gw_layout_create_sized(sizeof(gw_layout_desc), __VA_ARGS__)
GW_API gw_layout *gw_layout_create_sized(size_t desc_size, const gw_layout_desc *desc, gw_error *error);
/** Whatever uses a layout keeps it alive, so the caller may release it at once. Any thread may call this. */
GW_API void gw_layout_release(gw_layout *layout);
/** The name of preset number `index`, with its fields in `*text` unless that is NULL. NULL after the last. */
GW_API const char *gw_layout_preset(size_t index, const char **text);

/* ---- Encoding and decoding: one of each per connection, used by one thread at a time ---- */

typedef struct gw_encoder gw_encoder;
typedef struct gw_decoder gw_decoder;

typedef struct gw_codec_desc {
    gw_layout *layout;      /**< Required. */
    bool server;            /**< Speak the server's side: encode `receive` and decode `send`. */
    size_t max_body_bytes;  /**< Also after inflating. 0: 16 MiB; at most 1 GiB */
    gw_buffer_pool *pool;   /**< For working memory; it must outlive the codec. NULL: a pool of its own */
    gw_allocator allocator; /**< 0: malloc and free */
} gw_codec_desc;

/** gw_encoder_create(const gw_codec_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_encoder_create(...) gw_encoder_create_sized(sizeof(gw_codec_desc), __VA_ARGS__)
GW_API gw_encoder *gw_encoder_create_sized(size_t desc_size, const gw_codec_desc *desc, gw_error *error);
GW_API void gw_encoder_destroy(gw_encoder *encoder);
/** Appends one frame to `out`, or fails and appends nothing. `unix_ms` is for `seconds` and `milliseconds`. */
GW_API gw_status gw_encoder_write(gw_encoder *encoder, const gw_outgoing *packet, uint64_t unix_ms, gw_writer *out,
                                  gw_error *error);
/** Sets one of the game's own fields for every later frame. */
GW_API gw_status gw_encoder_set_field(gw_encoder *encoder, const gw_field *field, gw_error *error);
/** From the next frame on. The counter goes on, and fields of the same name and type keep their values. */
GW_API void gw_encoder_set_layout(gw_encoder *encoder, gw_layout *layout);

/** gw_decoder_create(const gw_codec_desc *desc, gw_error *error) returns NULL on failure. */
#define gw_decoder_create(...) gw_decoder_create_sized(sizeof(gw_codec_desc), __VA_ARGS__)
GW_API gw_decoder *gw_decoder_create_sized(size_t desc_size, const gw_codec_desc *desc, gw_error *error);
GW_API void gw_decoder_destroy(gw_decoder *decoder);
/** From the next frame on. */
GW_API void gw_decoder_set_layout(gw_decoder *decoder, gw_layout *layout);

/** Copies in the stream's next bytes, which may be cut anywhere. */
GW_API gw_status gw_decoder_feed(gw_decoder *decoder, const void *bytes, size_t size);
/** Sets `*packet` to the next one, valid until the next call on the decoder, or to NULL if more must be fed.
 *  After an error the stream cannot go on, and every call gives the same error. */
GW_API gw_status gw_decoder_next(gw_decoder *decoder, const gw_packet **packet, gw_error *error);
/** Call at the end of a fed stream, after its last packet: GW_ERROR_TRUNCATED if it ends inside a frame. */
GW_API gw_status gw_decoder_finish(gw_decoder *decoder, gw_error *error);

typedef struct gw_scan {
    gw_packet *packets; /**< in: where to put them */
    size_t capacity;    /**< in: how many fit */
    size_t count;       /**< out: packets found, also those before an error */
    size_t used;        /**< out: bytes that they took */
    size_t needed;      /**< out: the size of the unfinished frame after them, or 0 if that is not known */
} gw_scan;

/** The fast way, in place of feeding: decodes many frames where they lie in the caller's buffer, which `xor` and
 *  ciphers change. Call it again from `used` until `count` is 0, and keep the rest, as it then is, for when more has
 *  come. Packets are valid until the next call. While the layout may change between two frames, give a `capacity` of
 *  1. */
GW_API gw_status gw_decoder_scan(gw_decoder *decoder, void *bytes, size_t size, gw_scan *scan, gw_error *error);
/** Instead of feeding, decodes bytes that are known to be exactly one frame. The layout needs no `length`. */
GW_API gw_status gw_decoder_message(gw_decoder *decoder, void *bytes, size_t size, gw_packet *packet, gw_error *error);

#ifdef __cplusplus
}
#endif
#endif
