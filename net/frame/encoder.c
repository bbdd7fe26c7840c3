#include "base/error.h"
#include "net/frame/checksum.h"
#include "net/frame/codec.h"
#include <inttypes.h>

// What one frame will hold, and where.
typedef struct plan {
    uint64_t numbers[GWI_FIELD_LIMIT];
    gwi_offsets offsets;
} plan;

static size_t value_size(const gwi_field *field)
{
    return field->type == GWI_BYTES ? field->width : sizeof(uint64_t);
}

// Equal for two of the game's fields that hold the same values.
static uint16_t signature(const gwi_field *field)
{
    unsigned shape = field->bits ? field->bits * 8U + 7 : field->width * 8U + field->type * 2U + field->is_signed;
    return (uint16_t)(field->source == GWI_GAME ? shape + 1 : 0);
}

static bool fits(const gwi_field *field, uint64_t value)
{
    return field ? gwi_field_extend(field, value) == value : value == 0;
}

gw_status gwi_patch_make(gwi_patch *patch, const gwi_format *format, const gw_field *fields, size_t count,
                         gw_error *error)
{
    gw_writer out = gw_writer_of(patch->bytes, sizeof patch->bytes);
    patch->size = 0;
    uint32_t seen = 0;
    for (const gw_field *value = fields; count--; value++) {
        const gwi_field *field = gwi_format_find(format, value->name);
        if (!field || field->source != GWI_GAME)
            return GWI_FAIL(error, GW_ERROR_NOT_FOUND, "the layout has no field \"%s\" for the game to set",
                            value->name ? value->name : "");
        size_t index = (size_t)(field - format->fields);
        if (seen >> index & 1)
            return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the field %s is given twice", field->name);
        seen |= 1U << index;
        if (field->type == GWI_BYTES ? value->number != 0 : value->bytes != NULL)
            return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the field %s takes `%s`", field->name,
                            field->type == GWI_BYTES ? "bytes" : "number");
        if (value->size > field->width || !fits(field, value->number))
            return GWI_FAIL(
                error, GW_ERROR_TOO_LARGE, "%" PRId64 " %s not fit the field %s, which holds up to %" PRIu64,
                value->size ? (int64_t)value->size : (int64_t)value->number, value->size ? "bytes do" : "does",
                field->name, value->size ? field->width : gwi_field_limit(field));
        gw_write_cstring(&out, field->name);
        gw_write_u16le(&out, signature(field));
        uint8_t *to = memset(gw_write_space(&out, value_size(field)), 0, value_size(field));
        uint64_t number = value->number + (field == format->text); // which leaves 0 for never set
        if (field->type != GWI_BYTES)
            memcpy(to, &number, sizeof number);
        else if (value->bytes)
            memcpy(to, value->bytes, value->size);
    }
    patch->size = out.size;
    return GW_OK;
}

static gw_status patch_apply(const gwi_format *format, const uint8_t *patch, size_t size, uint8_t *values,
                             gw_error *error)
{
    for (gw_reader in = gw_reader_of(patch, size); in.left;) {
        const char *name = gw_read_cstring(&in);
        const gwi_field *field = gwi_format_find(format, name);
        if (!field || signature(field) != gw_read_u16le(&in))
            return GWI_FAIL(error, GW_ERROR_NOT_FOUND, "the layout has changed, and lacks the packet's field %s", name);
        memcpy(values + field->value_at, in.next, value_size(field));
        gw_read_bytes(&in, value_size(field));
    }
    return GW_OK;
}

static uint16_t varint_size(uint64_t value)
{
    uint16_t size = 1;
    while (value >>= 7)
        size++;
    return size;
}

static void plan_sizes(const gwi_format *format, size_t body_size, plan *frame)
{
    for (size_t i = 0; i < format->count; i++)
        if (format->fields[i].source == GWI_SIZE)
            frame->numbers[i] =
                gwi_range_size(format, &frame->offsets, &format->fields[i], body_size) + format->fields[i].number;
}

// A varint size may count another, so widths grow until they settle.
static void plan_varints(const gwi_format *format, size_t body_size, plan *frame)
{
    for (uint16_t before = 0; before != frame->offsets.of[format->count] || !before;) {
        before = frame->offsets.of[format->count];
        for (size_t i = 0; i < format->count; i++) {
            const gwi_field *field = &format->fields[i];
            bool negative_size = field->source == GWI_SIZE && (int64_t)frame->numbers[i] < 0;
            uint16_t width =
                field->type != GWI_VARINT ? field->step : varint_size(negative_size ? 0 : frame->numbers[i]);
            frame->offsets.of[i + 1] = (uint16_t)(frame->offsets.of[i] + width);
        }
        plan_sizes(format, body_size, frame);
    }
}

static bool surely_fits(const gwi_format *format, size_t body_size)
{
    return body_size >= format->surely_fits_from && body_size <= format->surely_fits_to;
}

GWI_COLD static gw_status check_sizes(const gwi_format *format, size_t body_size, const plan *frame, gw_error *error)
{
    for (size_t i = 0; i < format->count; i++) {
        const gwi_field *field = &format->fields[i];
        int64_t size = (int64_t)frame->numbers[i];
        if (field->source == GWI_SIZE && (size < 0 || !fits(field, (uint64_t)size)))
            return GWI_FAIL(error, size < 0 ? GW_ERROR_ARGUMENT : GW_ERROR_TOO_LARGE,
                            "a body of %zu bytes makes %s %" PRId64 ", and the field holds 0 to %" PRIu64, body_size,
                            field->name, size, gwi_field_limit(field));
    }
    return GW_OK;
}

// In a signed field, commands from 2^31 up stand for negative numbers.
static uint64_t command_number(const gwi_format *format, uint32_t command)
{
    return format->command && format->command->is_signed ? (uint64_t)(int32_t)command : command;
}

static gw_status check_command(const gwi_format *format, uint32_t command, gw_error *error)
{
    if (fits(format->command, command_number(format, command)))
        return GW_OK;
    if (!format->command)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "the layout has no command field, so it sends command 0 only");
    return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "command %" PRIu32 " does not fit its field, which holds up to %" PRIu64,
                    command, gwi_field_limit(format->command));
}

// With no encoder, what only it would know is taken at its widest.
GWI_INLINE uint64_t number_for(const gwi_format *format, const gwi_field *field, const gw_encoder *encoder,
                               const uint8_t *values, const gwi_draft *packet, size_t body_size)
{
    uint64_t number = field->number;
    if (field->source == GWI_SIZE)
        return field->least + (body_size & field->body_mask);
    if (field->source == GWI_COMMAND)
        return command_number(format, packet->command);
    if (field->source == GWI_REQUEST || field->source == GWI_COMPRESSED)
        return field->source == GWI_REQUEST ? packet->request : packet->deflated;
    if (field->source == GWI_CONSTANT || field->source == GWI_CHECKSUM || field->type == GWI_BYTES)
        return number;
    if (!encoder)
        return UINT64_MAX;
    if (field->source == GWI_GAME)
        return *(uint64_t *)memcpy(&number, values + field->value_at, sizeof number);
    return field->source == GWI_COUNTER   ? encoder->counter
           : field->source == GWI_SECONDS ? encoder->unix_ms / 1000
                                          : encoder->unix_ms;
}

GWI_INLINE gw_status plan_frame(const gwi_format *format, const gw_encoder *encoder, const uint8_t *values,
                                const gwi_draft *packet, size_t body_size, plan *frame, gw_error *error)
{
    frame->offsets = format->offsets;
    for (size_t i = 0; i < format->count; i++)
        frame->numbers[i] = number_for(format, &format->fields[i], encoder, values, packet, body_size);
    if (format->has_varint)
        plan_varints(format, body_size, frame);
    return surely_fits(format, body_size) ? GW_OK : check_sizes(format, body_size, frame, error);
}

static gw_status check_request(const gwi_format *format, uint64_t request, gw_error *error)
{
    if (fits(format->request, request))
        return GW_OK;
    return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "request %" PRIu64 " does not fit: %s", request,
                    format->request ? "the field is too narrow" : "the layout has no request field");
}

GWI_COLD static gw_status ends_early(gw_error *error, const char *part)
{
    return GWI_FAIL(error, GW_ERROR_ARGUMENT,
                    "the %s holds the layout's end mark (until), so the frame would end early", part);
}

// The other fields are not known until the packet's turn comes.
static gw_status check_end_mark(const gwi_format *format, const gwi_draft *packet, gw_error *error)
{
    uint8_t bytes[2 * GWI_UNTIL_LIMIT] = {0};
    const gwi_field *command = format->command;
    if (command && command->width && !command->bits) {
        gwi_field_write(command, command_number(format, packet->command), bytes);
        if (gwi_format_find_end(format, bytes, command->width, 0))
            return ends_early(error, "command");
    }
    if (!packet->size)
        return GW_OK;
    // The body's last bytes and the mark's first may make a mark too.
    size_t tail = format->body + 1 == format->count ? GWI_MIN(packet->size, format->until_size) : 0;
    memcpy(bytes, packet->body + packet->size - tail, tail);
    memcpy(bytes + tail, format->until, format->until_size);
    bool is_early = gwi_format_find_end(format, packet->body, packet->size, 0) ||
                    gwi_format_find_end(format, bytes, tail + format->until_size - 1, 0);
    return is_early ? ends_early(error, "body") : GW_OK;
}

static bool lacks_id(const gwi_format *format, const gwi_draft *packet)
{
    return format->envelope.id && packet->request && !packet->deflated;
}

// Points the packet at a copy of its envelope that has the request number. False without memory.
static bool add_id(const gwi_format *format, gwi_draft *packet, gw_writer *copy)
{
    if (!lacks_id(format, packet))
        return true;
    gwi_envelope_write(&format->envelope, packet->body, packet->size, packet->request, copy);
    packet->body = copy->data;
    packet->size = copy->size;
    return !copy->status;
}

gw_status gwi_format_check(const gwi_format *format, const gwi_draft *packet, gw_error *error)
{
    bool transformed = gwi_layout_encodes_bodies(format->layout);
    gw_status status = check_request(format, packet->request, error);
    if (!status && !transformed)
        status = check_command(format, packet->command, error);
    if (!status && !transformed && format->until_size)
        status = check_end_mark(format, packet, error);
    size_t grown = packet->size + format->layout->desc.transform_growth_bytes;
    if (lacks_id(format, packet))
        grown += gwi_envelope_growth(&format->envelope, packet->request);
    if (status || (grown <= format->surely_fits_to && (transformed || grown >= format->surely_fits_from)))
        return status;
    plan frame;
    return plan_frame(format, NULL, NULL, packet, gwi_cipher_encrypted_size(format->body_cipher, grown), &frame, error);
}

// The key stream has moved for a frame that did not go out, so no later one could be read.
GWI_COLD static gw_status lose_key_stream(gw_encoder *encoder, gw_error *error)
{
    encoder->lost_key_stream = true;
    encoder->codec.is_started = false;
    return GWI_FAIL(error, GW_ERROR_STATE, "encrypting a frame failed, so the stream cannot go on");
}

GWI_APART static void keep_fields(gw_encoder *encoder, const gwi_offsets *offsets, size_t body_size,
                                  const uint8_t *bytes)
{
    const gwi_format *format = encoder->codec.format;
    gw_writer *fields = &encoder->fields;
    size_t header_size = encoder->header_size = offsets->of[format->body];
    fields->size = 0;
    gw_write_bytes(fields, bytes, header_size);
    gw_write_bytes(fields, bytes + header_size + body_size, offsets->of[format->count] - header_size);
}

// Finishes a frame whose fields are written. Whatever can refuse the packet comes before a key stream moves.
GWI_APART static gw_status seal(gw_encoder *encoder, const gwi_offsets *offsets, const gwi_draft *packet,
                                size_t body_size, uint8_t *bytes, gw_error *error)
{
    gwi_codec *codec = &encoder->codec;
    const gwi_format *format = codec->format;
    size_t size = offsets->of[format->count] + body_size + format->until_size;
    if (encoder->keeps_fields && !gw_writer_reserve(&encoder->fields, offsets->of[format->count])) {
        gw_writer_release(&encoder->fields);
        return GWI_FAIL_MEMORY(error);
    }
    if (format->body_cipher &&
        !gwi_cipher_encrypt(codec->cipher, packet->body, packet->size, bytes + offsets->of[format->body]))
        return lose_key_stream(encoder, error);
    // A checksum is checked before the envelope is opened, so it cannot depend on a command in there.
    if (format->checksum_count && gwi_checksums_write(codec, format, offsets, body_size,
                                                      format->envelope.oneof_count ? 0 : packet->command, bytes))
        return format->body_cipher ? lose_key_stream(encoder, error) : GWI_FAIL_MEMORY(error);
    if (format->until_size) {
        memcpy(bytes + size - format->until_size, format->until, format->until_size);
        if (gwi_format_find_end(format, bytes, size, 0) != size)
            return ends_early(error, "frame");
    }
    if (encoder->keeps_fields)
        keep_fields(encoder, offsets, body_size, bytes);
    if (format->xor_size)
        gwi_format_xor(format, bytes, size);
    if (format->stream_cipher && !gwi_cipher_encrypt(codec->cipher, bytes, size, bytes))
        return lose_key_stream(encoder, error);
    if (!format->layout->desc.encode_stream)
        return GW_OK;
    gw_status status = gwi_hook_stream(codec, bytes, size, error);
    if (status)
        lose_key_stream(encoder, NULL);
    return status;
}

// `frame` is NULL where the format's own offsets hold. `body_size` is as on the wire.
GWI_INLINE gw_status put_frame(gw_encoder *encoder, const gwi_draft *packet, size_t body_size, const uint8_t *values,
                               const plan *frame, gw_writer *out, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    const gwi_offsets *offsets = frame ? &frame->offsets : &format->offsets;
    size_t size = offsets->of[format->count] + body_size + (frame ? format->until_size : 0);
    uint8_t *bytes = gw_write_space(out, size);
    if (!bytes)
        return GWI_FAIL(error, out->status, "no room for a frame of %zu bytes: %s", size, gw_status_text(out->status));
    uint8_t *to = bytes;
    for (const gwi_field *field = format->fields, *end = field + format->count; field < end; field++) {
        size_t i = (size_t)(field - format->fields);
        if (field->source == GWI_BODY)
            to += body_size;
        else if (!frame)
            gwi_field_write_fixed(field, number_for(format, field, encoder, values, packet, body_size), to);
        else if (field->source == GWI_GAME && field->type == GWI_BYTES)
            memcpy(to, values + field->value_at, field->width);
        else
            gwi_field_write(field, frame->numbers[i], to);
        to += frame ? offsets->of[i + 1] - offsets->of[i] : field->step;
    }
    if (body_size && !format->body_cipher) // last, so that the loop calls nothing and keeps its registers
        memcpy(bytes + offsets->of[format->body], packet->body, body_size);
    gw_status status = encoder->seals ? seal(encoder, offsets, packet, body_size, bytes, error) : GW_OK;
    if (status) {
        out->size -= size;
        return status;
    }
    memcpy(&encoder->text, values + GWI_VALUES_LIMIT, sizeof encoder->text);
    encoder->counter++;
    return GW_OK;
}

// Points `*values` at those of the packet, which go into `patched` if it has some of its own.
GWI_INLINE gw_status find_values(const gw_encoder *encoder, const gwi_draft *packet, uint8_t *patched,
                                 const uint8_t **values, gw_error *error)
{
    *values = packet->patch_size ? memcpy(patched, encoder->values, GWI_VALUES_SIZE) : encoder->values;
    return packet->patch_size ? patch_apply(encoder->codec.format, packet->patch, packet->patch_size, patched, error)
                              : GW_OK;
}

GWI_APART static gw_status plan_and_write(gw_encoder *encoder, const gwi_draft *packet, size_t body_size,
                                          gw_writer *out, gw_error *error)
{
    uint8_t patched[GWI_VALUES_SIZE];
    const uint8_t *values;
    plan frame;
    gw_status status = find_values(encoder, packet, patched, &values, error);
    status = status ? status : plan_frame(encoder->codec.format, encoder, values, packet, body_size, &frame, error);
    return status ? status : put_frame(encoder, packet, body_size, values, &frame, out, error);
}

static gw_status write_frame(gw_encoder *encoder, const gwi_draft *packet, gw_writer *out, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    size_t body_size =
        GWI_UNLIKELY(format->body_cipher) ? gwi_cipher_encrypted_size(format->body_cipher, packet->size) : packet->size;
    if (packet->patch_size || format->has_varint || format->has_game_bytes || !surely_fits(format, body_size))
        return plan_and_write(encoder, packet, body_size, out, error);
    return put_frame(encoder, packet, body_size, encoder->values, NULL, out, error);
}

// A frame that a hook may ask about.
typedef struct upcoming {
    const gw_encoder *encoder;
    const gwi_draft *packet;
    const uint8_t *values;
    uint8_t *constants; // room for one, at its field's offset
} upcoming;

static gw_status read_upcoming(const void *frame, const char *name, gw_field *value)
{
    const upcoming *next = frame;
    const gwi_format *format = next->encoder->codec.format;
    const gwi_field *field = gwi_format_find(format, name);
    *value = (gw_field){.name = name};
    if (!field || field->source == GWI_SIZE || field->source == GWI_CHECKSUM)
        return field ? GW_ERROR_STATE : GW_ERROR_NOT_FOUND;
    uint64_t number = number_for(format, field, next->encoder, next->values, next->packet, 0);
    if (field == format->text) {
        value->number = number - 1;
        return number ? GW_OK : GW_ERROR_NOT_FOUND;
    }
    if (field->type != GWI_BYTES) {
        value->number = gwi_field_extend(field, number);
    } else if (field->source == GWI_CONSTANT) {
        uint8_t *bytes = next->constants + format->offsets.of[field - format->fields];
        gwi_field_write(field, number, bytes);
        *value = (gw_field){name, 0, bytes, field->width};
    } else {
        *value = field->source == GWI_BODY ? (gw_field){name, 0, next->packet->body, next->packet->size}
                                           : (gw_field){name, 0, next->values + field->value_at, field->width};
    }
    return GW_OK;
}

static gw_status transform(gw_encoder *encoder, gwi_draft *packet, gw_writer *body, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    uint8_t patched[GWI_VALUES_SIZE], constants[GWI_FIELD_LIMIT * GWI_BYTES_LIMIT];
    upcoming frame = {encoder, packet, NULL, constants};
    gw_hook_packet hooked = {packet->body, packet->size, packet->command, &(gwi_hook_fields){read_upcoming, &frame}};
    gw_status status = find_values(encoder, packet, patched, &frame.values, error);
    status = status ? status : gwi_hook_body(&encoder->codec, &hooked, body, error);
    packet->command = format->command ? hooked.command : 0; // without the field, the transform has carried it
    packet->body = hooked.body;
    packet->size = hooked.size;
    return status ? status : check_command(format, packet->command, error);
}

// Before the first frame of a connection or a layout.
GWI_COLD static gw_status start(gw_encoder *encoder, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    encoder->rewrites = format->envelope.id || format->compresses_all || gwi_layout_encodes_bodies(format->layout);
    encoder->seals = format->checksum_count || format->xor_size || format->until_size || gwi_format_cipher(format) ||
                     format->layout->desc.encode_stream || encoder->keeps_fields;
    return encoder->lost_key_stream ? lose_key_stream(encoder, error) : gwi_codec_start(&encoder->codec, error);
}

// Adds the id, deflates what must be and has not been, such as a heartbeat, and runs the hook.
GWI_APART static gw_status rewrite_and_write(gw_encoder *encoder, const gwi_draft *given, gw_writer *out,
                                             gw_error *error)
{
    gw_status status = encoder->codec.is_started ? GW_OK : start(encoder, error);
    if (status)
        return status;
    const gwi_format *format = encoder->codec.format;
    gwi_draft packet = *given;
    gw_writer deflated = gw_writer_from(encoder->codec.desc.pool), transformed = deflated, numbered = deflated;
    if (add_id(format, &packet, &numbered) && format->compresses_all && !packet.deflated) {
        gwi_zlib_convert(&deflated, format->compression, false, packet.body, packet.size, SIZE_MAX);
        packet.body = deflated.data;
        packet.size = deflated.size;
    }
    status = numbered.status || deflated.status ? GWI_FAIL_MEMORY(error) : GW_OK;
    if (!status && gwi_layout_encodes_bodies(format->layout))
        status = transform(encoder, &packet, &transformed, error);
    status = status ? status : write_frame(encoder, &packet, out, error);
    gw_writer_release(&numbered);
    gw_writer_release(&deflated);
    gw_writer_release(&transformed);
    return status;
}

void gwi_encoder_forget_deflated(gw_encoder *encoder)
{
    gwi_zlib_end(encoder->deflating);
    encoder->deflating = NULL;
    gw_writer_release(&encoder->numbered);
    gw_writer_release(&encoder->deflated);
}

// Without memory, the body goes as it is.
gw_status gwi_encoder_deflate(gw_encoder *encoder, gwi_draft *packet, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    gw_writer *deflated = &encoder->deflated;
    gwi_draft plain = *packet;
    if (!encoder->deflating && add_id(format, &plain, &encoder->numbered))
        encoder->deflating = gwi_zlib_start(deflated->pool, format->compression, false, plain.body, plain.size,
                                            format->compresses_all ? SIZE_MAX : plain.size - 1);
    if (encoder->deflating && !gwi_zlib_step(encoder->deflating, deflated))
        return GW_PENDING;
    if (encoder->deflating && !deflated->status &&
        (format->compresses_all || deflated->size >= format->surely_fits_from)) {
        packet->body = deflated->data;
        packet->size = deflated->size;
        packet->deflated = true;
    } else {
        gwi_encoder_forget_deflated(encoder);
    }
    return gwi_format_check(format, packet, error);
}

gw_status gwi_encoder_write(gw_encoder *encoder, const gwi_draft *packet, uint64_t unix_ms, gw_writer *out,
                            gw_error *error)
{
    encoder->unix_ms = GWI_MAX(encoder->unix_ms, unix_ms);
    if (GWI_UNLIKELY(!encoder->codec.is_started || encoder->rewrites))
        return rewrite_and_write(encoder, packet, out, error);
    return write_frame(encoder, packet, out, error);
}

GWI_APART static gw_status check_and_write(gw_encoder *encoder, const gw_outgoing *packet, uint64_t unix_ms,
                                           gw_writer *out, gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    if (packet->size > encoder->codec.desc.max_body_bytes)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "a body of %zu bytes is over max_body_bytes, which is %zu",
                        packet->size, encoder->codec.desc.max_body_bytes);
    gwi_patch patch;
    gw_status status = gwi_patch_make(&patch, format, packet->fields, packet->field_count, error);
    status = status ? status : check_request(format, packet->request, error);
    if (!status && !gwi_layout_encodes_bodies(format->layout))
        status = check_command(format, packet->command, error);
    gwi_draft draft = {packet->body, patch.bytes, packet->size, patch.size, packet->request, packet->command, false};
    if (!status && gwi_format_deflates(format, draft.size))
        while ((status = gwi_encoder_deflate(encoder, &draft, error)) == GW_PENDING)
            continue;
    status = status ? status : gwi_encoder_write(encoder, &draft, unix_ms, out, error);
    gwi_encoder_forget_deflated(encoder);
    return status;
}

gw_status gw_encoder_write(gw_encoder *encoder, const gw_outgoing *packet, uint64_t unix_ms, gw_writer *out,
                           gw_error *error)
{
    const gwi_format *format = encoder->codec.format;
    gwi_draft draft = {
        .body = packet->body, .size = packet->size, .request = packet->request, .command = packet->command};
    bool is_ready = !packet->field_count && draft.size <= encoder->codec.desc.max_body_bytes &&
                    gwi_format_surely_takes(format, &draft) && !gwi_format_deflates(format, draft.size);
    return is_ready ? gwi_encoder_write(encoder, &draft, unix_ms, out, error)
                    : check_and_write(encoder, packet, unix_ms, out, error);
}

gw_encoder *gw_encoder_create_sized(size_t desc_size, const gw_codec_desc *desc, gw_error *error)
{
    gw_encoder *encoder = gwi_codec_create(sizeof *encoder, true, desc_size, desc, error);
    if (!encoder)
        return NULL;
    encoder->first_layout = gwi_layout_retain(encoder->codec.desc.layout);
    encoder->numbered = encoder->deflated = encoder->fields = gw_writer_from(encoder->codec.desc.pool);
    return encoder;
}

void gw_encoder_destroy(gw_encoder *encoder)
{
    if (!encoder)
        return;
    gw_layout_release(encoder->first_layout);
    gw_writer_release(&encoder->fields);
    gwi_codec_destroy(&encoder->codec, sizeof *encoder);
}

static const gwi_format *format_in(const gw_encoder *encoder, const gw_layout *layout)
{
    return encoder->codec.desc.server ? layout->receive : layout->send;
}

void gwi_encoder_restart(gw_encoder *encoder)
{
    gw_encoder_set_layout(encoder, encoder->first_layout);
    gwi_encoder_forget_deflated(encoder);
    gwi_codec_stop(&encoder->codec);
    encoder->lost_key_stream = false;
    encoder->counter = encoder->unix_ms = 0;
}

void gwi_encoder_patch(gw_encoder *encoder, const uint8_t *patch, size_t size)
{
    patch_apply(encoder->codec.format, patch, size, encoder->values, NULL);
    patch_apply(format_in(encoder, encoder->first_layout), patch, size, encoder->first_values, NULL);
}

gw_status gw_encoder_set_field(gw_encoder *encoder, const gw_field *field, gw_error *error)
{
    gwi_patch patch;
    gw_status status = gwi_patch_make(&patch, encoder->codec.format, field, 1, error);
    if (!status)
        gwi_encoder_patch(encoder, patch.bytes, patch.size);
    return status;
}

static void carry_values(const gwi_format *from, const uint8_t *old_values, const gwi_format *to, uint8_t *values)
{
    for (const gwi_field *field = to->fields; field < to->fields + to->count + (to->text != NULL); field++) {
        const gwi_field *old = gwi_format_find(from, field->name);
        if (old && signature(field) && signature(old) == signature(field))
            memcpy(values + field->value_at, old_values + old->value_at, value_size(field));
    }
}

void gw_encoder_set_layout(gw_encoder *encoder, gw_layout *layout)
{
    uint8_t values[GWI_VALUES_SIZE] = {0};
    carry_values(format_in(encoder, encoder->first_layout), encoder->first_values, format_in(encoder, layout), values);
    carry_values(encoder->codec.format, encoder->values, format_in(encoder, layout), values);
    memcpy(encoder->values, values, sizeof values);
    gwi_codec_set_layout(&encoder->codec, layout);
}
