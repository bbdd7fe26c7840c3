// From a stream to packets. The fast loop takes what it can, and the rest is walked and checked here, frame by frame.
#include "base/error.h"
#include "net/frame/checksum.h"
#include "net/frame/codec.h"
#include "net/frame/diagnose.h"
#include "net/frame/walk.h"
#include <inttypes.h>

// Starts the message with the frame's place, and ends it with what the bytes seem to be.
GWI_COLD static gw_status locate(const gw_decoder *decoder, const gwi_frame *f, const gw_error *cause, gw_error *error)
{
    gw_status status = cause->status;
    gwi_cipher_mode cipher = status == GW_ERROR_MEMORY ? GWI_NO_CIPHER : gwi_format_cipher(f->format);
    const char *advice = cipher == GWI_AES_GCM ? "; check the cipher's key"
                         : cipher              ? "; check the cipher's key and IV"
                                               : "";
    gw_error_set(error, status, "frame at byte %" PRIu64 ": %s%s%s", decoder->offset, cause->message, advice,
                 gwi_guess_protocol(f->bytes, f->available));
    return status;
}

// A frame that fails is left as it came, but for what a cipher did.
GWI_COLD static gw_status locate_failure(gw_decoder *decoder, const gwi_frame *f)
{
    if (f->format->xor_size && !f->masked)
        gwi_format_xor(f->format, f->bytes, f->size);
    return locate(decoder, f, &decoder->failure, &decoder->failure);
}

static gw_status verify(gw_decoder *decoder, const gwi_frame *f, uint32_t command)
{
    const gwi_format *format = decoder->codec.format;
    for (size_t i = 0; i < format->count; i++) {
        const gwi_field *field = &format->fields[i];
        if (field->source != GWI_SIZE && field->source != GWI_CHECKSUM)
            continue;
        const uint8_t *found = gwi_frame_at(f, i);
        const uint8_t *range = gwi_frame_at(f, field->first);
        size_t range_size = gwi_range_size(format, &f->offsets, field, f->body_size);
        if (field->source == GWI_SIZE) {
            if (f->numbers[i] == range_size + field->number)
                continue;
            return GWI_FAIL(&decoder->failure, GW_ERROR_CORRUPT, "%s is %" PRId64 ", expected %" PRId64, field->name,
                            (int64_t)f->numbers[i], (int64_t)(range_size + field->number));
        }
        uint8_t expected[GWI_BYTES_LIMIT], difference = 0;
        if (gwi_checksum_write(&decoder->codec, field, range, range_size, command,
                               memcpy(expected, found, field->width)))
            return GWI_FAIL_MEMORY(&decoder->failure);
        for (size_t k = 0; k < field->width; k++) // in constant time, for an HMAC's sake
            difference |= expected[k] ^ found[k];
        if (difference)
            return gwi_wrong_field(&decoder->failure, field, expected, found);
    }
    return GW_OK;
}

// Decrypts a body where it lies, and moves the header and the trailer up to what is left of it.
GWI_INLINE gw_status decrypt_body(gw_decoder *decoder, gw_packet *packet, size_t trailer_size)
{
    uint8_t *start = (uint8_t *)packet->body, *end = start + packet->size, *body = start;
    gw_status status = gwi_cipher_decrypt(decoder->codec.cipher, &body, &packet->size, &decoder->failure);
    if (body != start)
        memmove(body - packet->private_header_size, start - packet->private_header_size, packet->private_header_size);
    if (trailer_size)
        memmove(body + packet->size, end, trailer_size);
    packet->body = body;
    return status;
}

// The frame counts as whole only once its packet is ready.
static gw_status go_on_rewriting(gw_decoder *decoder, gwi_frame *f, gw_packet *packet)
{
    gw_status status = gwi_rewrite_step(decoder);
    f->whole = decoder->rewritten != NULL;
    f->size = decoder->rewrite.frame_size;
    if (f->whole)
        *packet = *decoder->rewritten;
    return status;
}

static gw_status open_frame(gw_decoder *decoder, gwi_frame *f, gw_packet *packet)
{
    const gwi_format *format = decoder->codec.format;
    uint64_t command = gwi_frame_number(f, format->command), compressed = gwi_frame_number(f, format->compressed);
    if (command > UINT32_MAX && !(format->command->is_signed && command >= (uint64_t)INT32_MIN))
        return GWI_FAIL(&decoder->failure, GW_ERROR_CORRUPT, "command %" PRIu64 " does not fit 32 bits", command);
    if (f->masked)
        gwi_format_xor(format, f->bytes, f->size);
    f->masked = false;
    gw_status status = verify(decoder, f, (uint32_t)command);
    if (status)
        return status;
    if (compressed > 1)
        return GWI_FAIL(&decoder->failure, GW_ERROR_CORRUPT, "compressed is %" PRIu64 ", expected 0 or 1", compressed);
    uint16_t header_size = f->offsets.of[format->body];
    *packet = (gw_packet){f->bytes + header_size, f->body_size, gwi_frame_number(f, format->request),
                          (uint32_t)command,      header_size,  format};
    size_t trailer_size = f->size - header_size - f->body_size, limit = decoder->codec.desc.max_body_bytes;
    if (format->body_cipher && decrypt_body(decoder, packet, trailer_size))
        return decoder->failure.status;
    f->size += format->until_size;
    if (compressed || format->compresses_all || gwi_layout_decodes_bodies(format->layout)) {
        status = gwi_rewrite_begin(decoder, packet, f->size, trailer_size, compressed || format->compresses_all);
        return status ? status : go_on_rewriting(decoder, f, packet);
    }
    if (format->body_cipher && packet->size > limit)
        return GWI_FAIL(&decoder->failure, GW_ERROR_TOO_LARGE, "the body has %zu bytes, over the limit of %zu",
                        packet->size, limit);
    if (gwi_envelope_is_used(&format->envelope))
        gwi_envelope_unwrap(&format->envelope, packet);
    return GW_OK;
}

// `delimited` says that the available bytes are exactly one frame, less its end mark.
static gw_status decode_frame(gw_decoder *decoder, gwi_frame *f, gw_packet *packet, bool delimited)
{
    size_t given = f->available;
    bool resuming = gwi_decoder_is_busy(decoder);
    gw_status status = resuming ? go_on_rewriting(decoder, f, packet)
                                : gwi_frame_walk(f, decoder->codec.desc.max_body_bytes, &decoder->failure);
    if (!status && delimited && (!f->whole || f->size != given))
        status = GWI_FAIL(&decoder->failure, GW_ERROR_CORRUPT, "the frame has %zu bytes, but its fields need %s", given,
                          f->whole ? "fewer" : "more");
    if (!status && f->whole && !resuming)
        status = open_frame(decoder, f, packet);
    if (status)
        return locate_failure(decoder, f);
    decoder->offset += f->whole ? f->size : 0;
    return GW_OK;
}

static gw_status split_frame(gw_decoder *decoder, gwi_frame *f, gw_packet *packet)
{
    const gw_codec_desc *desc = &decoder->codec.desc;
    size_t mark_size = f->format->until_size;
    if (!decoder->split && f->available > decoder->seen)
        decoder->split = mark_size
                             ? gwi_format_find_end(f->format, f->bytes, f->available, decoder->seen)
                             : desc->layout->desc.split(f->bytes, f->available, decoder->seen, decoder->codec.user);
    decoder->seen = f->available;
    size_t size = decoder->split, limit = desc->max_body_bytes + GWI_FIELD_LIMIT * GWI_VARINT_LIMIT + mark_size +
                                          gwi_cipher_growth(f->format->body_cipher) +
                                          decoder->codec.format->offsets.of[decoder->codec.format->count];
    if (size == GW_SPLIT_INVALID)
        gw_error_set(&decoder->failure, GW_ERROR_CORRUPT, "the frame splitter refused it");
    else if ((size ? size : f->available) > limit)
        gw_error_set(&decoder->failure, GW_ERROR_TOO_LARGE, "%s within the limit of %zu bytes",
                     mark_size ? "there is no end mark" : "the frame splitter finds no end", desc->max_body_bytes);
    if (decoder->failure.status)
        return locate_failure(decoder, f);
    f->size = size;
    if (!size || size > f->available)
        return GW_OK;
    f->available = size - mark_size;
    decoder->seen = decoder->split = 0;
    return decode_frame(decoder, f, packet, true);
}

static void forget_rewritten(gw_decoder *decoder)
{
    gwi_packet_free(decoder->rewritten);
    decoder->rewritten = NULL;
}

static gw_status result(const gw_decoder *decoder, gw_error *error)
{
    if (decoder->failure.status && error)
        *error = decoder->failure;
    return decoder->failure.status;
}

static bool is_at_barrier(const gw_decoder *decoder, const gw_scan *scan)
{
    return scan->count && gwi_is_barrier(&decoder->barriers, scan->packets[scan->count - 1].command);
}

GWI_INLINE bool must_stop(const gw_decoder *decoder, const gw_scan *scan)
{
    return decoder->failure.status || decoder->rewritten || scan->count == scan->capacity ||
           is_at_barrier(decoder, scan);
}

// Decrypts the bodies that the fast loop found, from packet `first` on. The scan ends before one that is wrong.
GWI_APART static void decrypt_bodies(gw_decoder *decoder, const uint8_t *bytes, gw_scan *scan, size_t first)
{
    const gwi_format *format = decoder->codec.format;
    size_t trailer_size = (size_t)format->offsets.of[format->count] - format->offsets.of[format->body];
    for (size_t i = first; i < scan->count; i++) {
        const uint8_t *frame = scan->packets[i].body - scan->packets[i].private_header_size;
        if (decrypt_body(decoder, &scan->packets[i], trailer_size)) {
            decoder->offset -= scan->used - (size_t)(frame - bytes);
            scan->used = (size_t)(frame - bytes);
            scan->count = i;
            locate(decoder, &(gwi_frame){format}, &decoder->failure, &decoder->failure);
        }
    }
}

GWI_INLINE void scan_quickly(gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    const gwi_format *format = decoder->codec.format;
    size_t used = scan->used, count = scan->count;
    format->quick.scan(decoder, bytes, size, scan);
    decoder->offset += scan->used - used;
    if (format->body_cipher)
        decrypt_bodies(decoder, bytes, scan, count);
}

// The fast loop cannot see a barrier that lies in an envelope, so it then takes one frame at a time.
GWI_APART static void scan_envelopes(gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    size_t capacity = scan->capacity, first;
    do {
        first = scan->count;
        scan->capacity = decoder->barriers.count ? first + 1 : capacity;
        scan_quickly(decoder, bytes, size, scan);
        scan->capacity = capacity;
        for (size_t i = first; i < scan->count; i++)
            gwi_envelope_unwrap(&decoder->codec.format->envelope, &scan->packets[i]);
    } while (scan->count > first && !must_stop(decoder, scan));
}

GWI_INLINE void scan_frames(gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    const gwi_format *format = decoder->codec.format;
    scan->needed = 0;
    while (scan->used < size && !must_stop(decoder, scan)) {
        bool busy = gwi_decoder_is_busy(decoder);
        if (format->quick.scan && !busy) {
            if (gwi_envelope_is_used(&format->envelope))
                scan_envelopes(decoder, bytes, size, scan);
            else
                scan_quickly(decoder, bytes, size, scan);
        }
        if (scan->used == size || must_stop(decoder, scan))
            break;
        gwi_frame f;
        gwi_frame_begin(&f, format, bytes + scan->used, size - scan->used);
        gw_packet *packet = &scan->packets[scan->count];
        bool splits = format->until_size || format->layout->desc.split;
        if (splits && !busy ? split_frame(decoder, &f, packet) : decode_frame(decoder, &f, packet, false))
            break;
        if (!f.whole) {
            scan->needed = f.size > f.available ? f.size : 0; // a varint after the body leaves it open
            break;
        }
        scan->count++;
        scan->used += f.size;
    }
}

static bool has_stream_cipher(const gw_decoder *decoder)
{
    return decoder->codec.format->stream_cipher || decoder->codec.desc.layout->desc.decode_stream;
}

// Takes the stream's cipher off the next frame, and perhaps more, as far as `end`.
static gw_status decipher(gw_decoder *decoder, uint8_t *frame, size_t end)
{
    gwi_codec *codec = &decoder->codec;
    size_t start = GWI_MAX(decoder->deciphered, codec->format->prefix_size);
    decoder->deciphered = end;
    decoder->undoable = 0;
    if (end <= start)
        return GW_OK;
    uint8_t *bytes = frame + start;
    size_t size = end - start;
    gw_status status = gwi_hook_stream(codec, bytes, size, &decoder->failure);
    return status || !codec->format->stream_cipher
               ? status
               : gwi_cipher_decrypt(codec->cipher, &bytes, &size, &decoder->failure);
}

// Goes on past the frame, as far as can be undone, so that the fast loop gets many frames at once.
static void decipher_ahead(gw_decoder *decoder, uint8_t *frame, size_t available)
{
    size_t ahead = GWI_MIN(available - decoder->deciphered, gwi_cipher_undoable(decoder->codec.cipher));
    decipher(decoder, frame, decoder->deciphered + ahead);
    decoder->undoable = ahead;
}

static void undo_ahead(gw_decoder *decoder, uint8_t *frame)
{
    size_t ahead = GWI_MIN(decoder->undoable, decoder->deciphered);
    decoder->deciphered -= ahead;
    decoder->undoable = 0;
    if (ahead)
        gwi_cipher_undo(decoder->codec.cipher, frame + decoder->deciphered, ahead);
}

// Most decrypting cannot be undone. So where the layout may change after any frame, or a plain prefix may follow it,
// only bytes that surely belong to the frame are decrypted for good. Otherwise all are, in one run.
GWI_APART static void scan_stream(gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    const gwi_format *format = decoder->codec.format;
    bool by_frame = decoder->barriers.count || scan->capacity == 1 || format->prefix_size;
    bool looks_ahead = by_frame && scan->capacity > 1 && !format->prefix_size && !format->layout->desc.decode_stream;
    size_t smallest = format->layout->desc.split ? 0 : format->offsets.of[format->count] + (size_t)format->until_size;
    for (;;) {
        size_t used = scan->used;
        scan_frames(decoder, bytes, GWI_MIN(size, used + decoder->deciphered), scan);
        decoder->deciphered -= scan->used - used;
        size_t left = size - scan->used;
        if (must_stop(decoder, scan)) {
            undo_ahead(decoder, bytes + scan->used);
            return;
        }
        if (decoder->deciphered >= left || gwi_decoder_is_busy(decoder))
            return;
        size_t sure = scan->needed ? scan->needed : GWI_MAX(decoder->deciphered + 1, smallest);
        decipher(decoder, bytes + scan->used, by_frame ? GWI_MIN(sure, left) : left);
        if (looks_ahead)
            decipher_ahead(decoder, bytes + scan->used, left);
    }
}

GWI_INLINE bool is_ready(gw_decoder *decoder)
{
    return !decoder->failure.status &&
           (decoder->codec.is_started || !gwi_codec_start(&decoder->codec, &decoder->failure));
}

static gw_status scan_bytes(gw_decoder *decoder, void *bytes, size_t size, gw_scan *scan, gw_error *error)
{
    const gwi_format *format = decoder->codec.format;
    scan->count = scan->used = scan->needed = 0;
    if (decoder->rewritten)
        forget_rewritten(decoder);
    if (!gwi_format_has_end(format) && !decoder->failure.status)
        gwi_layout_check_stream(format->layout, &decoder->failure);
    if (!size || !is_ready(decoder))
        return result(decoder, error);
    if (has_stream_cipher(decoder))
        scan_stream(decoder, bytes, size, scan);
    else
        scan_frames(decoder, bytes, size, scan);
    return result(decoder, error);
}

gw_status gw_decoder_scan_sized(size_t scan_size, gw_decoder *decoder, void *bytes, size_t size, gw_scan *scan,
                                gw_error *error)
{
    if (scan_size == sizeof *scan)
        return scan_bytes(decoder, bytes, size, scan, error);
    gw_scan copy;
    gw_status status = gwi_desc_copy(&copy, sizeof copy, scan, scan_size, error);
    status = status ? status : scan_bytes(decoder, bytes, size, &copy, error);
    memcpy(scan, &copy, GWI_MIN(scan_size, sizeof copy));
    return status;
}

gw_status gw_decoder_message(gw_decoder *decoder, void *bytes, size_t size, gw_packet *packet, gw_error *error)
{
    forget_rewritten(decoder);
    gwi_frame f;
    gwi_frame_begin(&f, decoder->codec.format, bytes, size);
    size_t mark_size = f.format->until_size;
    if (!is_ready(decoder) || (has_stream_cipher(decoder) && decipher(decoder, bytes, size)))
        return result(decoder, error);
    decoder->deciphered = 0;
    if (mark_size && (!size || gwi_format_find_end(f.format, bytes, size, 0) != size)) {
        gw_error_set(&decoder->failure, GW_ERROR_CORRUPT, "the frame does not end at its first end mark");
        locate_failure(decoder, &f);
    } else {
        f.available -= mark_size;
        decode_frame(decoder, &f, packet, true);
    }
    return result(decoder, error);
}

gw_status gwi_decoder_truncated(const gw_decoder *decoder, const uint8_t *bytes, size_t size, gw_error *error)
{
    if (decoder->failure.status)
        return result(decoder, error);
    const gwi_format *format = decoder->codec.format;
    gwi_frame f = {0};
    gwi_frame_begin(&f, format, bytes, size);
    gw_error cause;
    bool walks = format->length && !format->layout->desc.split;
    bool is_unread = (has_stream_cipher(decoder) && decoder->deciphered < size) ||
                     (format->until_size && gwi_format_find_end(format, bytes, size, decoder->seen));
    if (walks && !is_unread && gwi_frame_walk(&f, decoder->codec.desc.max_body_bytes, &cause))
        return locate(decoder, &f, &cause, error);
    if (f.whole || is_unread)
        return GWI_FAIL(error, GW_ERROR_STATE, "whole frames are left; take them with gw_decoder_next first");
    gwi_unfinished(&cause, format->length, gwi_frame_number(&f, format->length), size,
                   f.size > size ? f.size : decoder->split);
    return locate(decoder, &f, &cause, error);
}

gw_decoder *gw_decoder_create_sized(size_t desc_size, const gw_codec_desc *desc, gw_error *error)
{
    gw_decoder *decoder = gwi_codec_create(sizeof *decoder, false, desc_size, desc, error);
    if (decoder)
        decoder->fed = gw_writer_from(decoder->codec.desc.pool);
    return decoder;
}

void gwi_decoder_restart(gw_decoder *decoder)
{
    forget_rewritten(decoder);
    gwi_rewrite_end(&decoder->rewrite);
    gw_writer_release(&decoder->fed);
    gwi_codec_stop(&decoder->codec);
    decoder->offset = decoder->deciphered = decoder->seen = decoder->split = decoder->fed_used = 0;
    decoder->failure.status = GW_OK;
}

void gw_decoder_destroy(gw_decoder *decoder)
{
    if (!decoder)
        return;
    gwi_decoder_restart(decoder);
    gwi_codec_destroy(&decoder->codec, sizeof *decoder);
}

void gw_decoder_set_layout(gw_decoder *decoder, gw_layout *layout)
{
    decoder->seen = decoder->split = 0;
    if (!gwi_codec_set_layout(&decoder->codec, layout) && decoder->deciphered && !decoder->failure.status)
        gw_error_set(&decoder->failure, GW_ERROR_STATE,
                     "the stream's cipher changed after %zu more bytes were decrypted; make the command before the "
                     "change a barrier, or scan one packet at a time",
                     decoder->deciphered);
}
