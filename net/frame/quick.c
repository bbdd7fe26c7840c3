// The fast loop takes only frames that are whole, right and need no rewriting. It leaves any other to the walk, so it
// knows nothing of errors.
#include "net/frame/checksum.h"
#include "net/frame/codec.h"

enum {
    LOAD_SIZE = 8,   // any fixed field is read by one load of this many bytes
    VARINT_SIZE = 5, // a longer one is left to the walk
};

// The loop is compiled once for each of these, without the work that it does not need.
typedef enum shape {
    FIXED,
    SEALED,  // fixed too, with an xor or a checksum
    VARINTS, // with or without a checksum
} shape;

// What differs from one frame to the next.
typedef struct frame {
    uint8_t *bytes;
    size_t body_size, varints_size;
    uint64_t varints[GWI_QUICK_VARINTS];
    size_t size_before[GWI_QUICK_VARINTS + 1]; // of the first so many varints
} frame;

// False if one is too long.
GWI_INLINE bool read_varints(const gwi_quick *quick, frame *f)
{
    size_t size = 0;
    for (size_t i = 0; i < quick->varint_count; i++) {
        const uint8_t *bytes = f->bytes + quick->varint_offsets[i];
        uint64_t byte = bytes[size++], number = byte & 0x7f;
        for (unsigned shift = 7; GWI_UNLIKELY(byte & 0x80); shift += 7) {
            if (shift == 7 * VARINT_SIZE)
                return false;
            byte = bytes[size++];
            number |= (byte & 0x7f) << shift;
        }
        f->varints[i] = number;
        f->size_before[i + 1] = size;
    }
    f->varints_size = size;
    return true;
}

GWI_INLINE const uint8_t *in_header(gwi_place place, const frame *f, shape kind)
{
    return f->bytes + place.offset + (kind == VARINTS ? f->size_before[place.varints] : 0);
}

GWI_INLINE const uint8_t *in_frame(gwi_place place, const frame *f, shape kind)
{
    return in_header(place, f, kind) + (f->body_size & place.after_body);
}

GWI_INLINE uint64_t load_word(const uint8_t *bytes, bool big_endian)
{
    uint8_t word[LOAD_SIZE];
    gw_reader reader = {.next = memcpy(word, bytes, sizeof word), .left = sizeof word};
    return big_endian ? gw_read_u64be(&reader) : gw_read_u64le(&reader);
}

GWI_INLINE uint64_t load(const gwi_spot *spot, const uint8_t *bytes)
{
    // The next frame's place waits for this, so a whole integer takes only the step that it needs.
    uint64_t word = load_word(bytes, spot->big_endian);
    if (GWI_UNLIKELY(spot->is_bit_field))
        return word >> spot->shift & spot->mask;
    return spot->big_endian ? word >> spot->shift : word & spot->mask;
}

GWI_INLINE uint64_t read_header(const gwi_spot *spot, const frame *f, shape kind)
{
    return kind == VARINTS && spot->is_varint ? f->varints[spot->place.varints]
                                              : load(spot, in_header(spot->place, f, kind));
}

// Fills in the command and the request of an unmasked frame. False if anything is amiss.
GWI_INLINE bool check(const gwi_format *format, const frame *f, gw_packet *packet, shape kind)
{
    const gwi_quick *quick = &format->quick;
    uint64_t command = quick->command.mask ? read_header(&quick->command, f, kind) : 0;
    uint64_t request = quick->request.mask ? read_header(&quick->request, f, kind) : 0;
    if (GWI_UNLIKELY(kind == VARINTS && command > UINT32_MAX))
        return false;
    packet->command = (uint32_t)command;
    packet->request = request;
    GWI_UNROLL
    for (size_t i = 0; i < GWI_QUICK_KNOWN; i++) {
        const gwi_known_bits *known = &quick->known[i];
        if (!known->mask)
            break;
        if (GWI_UNLIKELY((load_word(in_frame(known->place, f, kind), false) & known->mask) != known->value))
            return false;
    }
    if (kind == FIXED || !quick->checksum.mask)
        return true;
    const uint8_t *from = in_frame(quick->checked_from, f, kind), *to = in_frame(quick->checked_to, f, kind);
    gwi_algorithm algorithm = format->fields[format->checksums[0]].algorithm;
    uint64_t sum = gwi_checksum_built_in(algorithm, from, (size_t)(to - from), (uint32_t)command);
    return (sum & quick->checksum.mask) == load(&quick->checksum, in_frame(quick->checksum.place, f, kind));
}

GWI_INLINE void scan_frames(const gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan, shape kind)
{
    const gwi_format *format = decoder->codec.format;
    const gwi_quick *quick = &format->quick;
    const size_t fixed_header = format->offsets.of[format->body], fixed_size = format->offsets.of[format->count];
    const size_t margin = fixed_size + LOAD_SIZE + (size_t)quick->varint_count * VARINT_SIZE;
    if (size - scan->used < margin)
        return;
    const bool masked = kind == SEALED && format->xor_size;
    const uint64_t largest = GWI_MIN(decoder->codec.desc.max_body_bytes, quick->largest_body);
    const uint8_t *last = bytes + size - margin;
    const gwi_spot length_spot = quick->length;
    const size_t uncounted = fixed_size - (size_t)quick->others;
    gw_packet *packet = scan->packets + scan->count, *packets_end = scan->packets + scan->capacity;
    frame f;
    f.bytes = bytes + scan->used;
    f.varints_size = f.size_before[0] = 0;
    while (packet < packets_end && f.bytes <= last && (kind != VARINTS || read_varints(quick, &f))) {
        uint64_t length = read_header(&length_spot, &f, kind) ^ (kind == SEALED ? quick->length_key : 0);
        size_t counted = kind == VARINTS ? f.varints_size - f.size_before[quick->counted_from.varints] : 0;
        uint64_t body_size = length - quick->others - counted;
        if (GWI_UNLIKELY(length - quick->others > largest || body_size > (size_t)(last - f.bytes)))
            break;
        f.body_size = (size_t)body_size;
        size_t frame_size = fixed_size + f.varints_size + f.body_size;
        if (masked)
            gwi_format_xor(format, f.bytes, frame_size);
        if (!check(format, &f, packet, kind)) {
            if (masked)
                gwi_format_xor(format, f.bytes, frame_size);
            break;
        }
        packet->private_header_size = (uint32_t)(fixed_header + f.varints_size);
        packet->private_format = format;
        packet->body = f.bytes + fixed_header + f.varints_size;
        packet->size = f.body_size;
        f.bytes += uncounted + f.varints_size - counted + (size_t)length; // frame_size, in fewer steps after the load
        if (GWI_UNLIKELY(gwi_is_barrier(&decoder->barriers, packet++->command)))
            break;
    }
    scan->count = (size_t)(packet - scan->packets);
    scan->used = (size_t)(f.bytes - bytes);
}

static void scan_fixed(const gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    scan_frames(decoder, bytes, size, scan, FIXED);
}

static void scan_varints(const gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    scan_frames(decoder, bytes, size, scan, VARINTS);
}

static void scan_sealed(const gw_decoder *decoder, uint8_t *bytes, size_t size, gw_scan *scan)
{
    scan_frames(decoder, bytes, size, scan, SEALED);
}

static gwi_place place_of(const gwi_format *format, size_t index)
{
    gwi_place place = {format->offsets.of[index], index > format->body ? UINT32_MAX : 0, 0};
    for (size_t i = 0; i < index; i++)
        if (format->fields[i].type == GWI_VARINT)
            place.varints++;
    return place;
}

static gwi_spot spot_of(const gwi_format *format, const gwi_field *field)
{
    return (gwi_spot){field->mask,
                      place_of(format, (size_t)(field - format->fields)),
                      (uint8_t)(field->shift + (field->big_endian ? 8 * (LOAD_SIZE - field->width) : 0)),
                      field->big_endian,
                      field->type == GWI_VARINT,
                      field->bits > 0};
}

static bool require_bits(gwi_format *format, const gwi_field *field, uint64_t mask, uint64_t value)
{
    gwi_quick *quick = &format->quick;
    if (!mask)
        return true;
    if (quick->known_count == GWI_QUICK_KNOWN || !field->width || field->width > LOAD_SIZE)
        return false;
    uint8_t mask_bytes[LOAD_SIZE] = {0}, value_bytes[LOAD_SIZE] = {0};
    gwi_field_write(field, mask, mask_bytes);
    gwi_field_write(field, value, value_bytes);
    quick->known[quick->known_count++] = (gwi_known_bits){load_word(mask_bytes, false), load_word(value_bytes, false),
                                                          place_of(format, (size_t)(field - format->fields))};
    return true;
}

// False if the loop's unsigned arithmetic could take a wrong length for a right one.
static bool take_on_length(gwi_format *format, const gwi_field *length)
{
    gwi_quick *quick = &format->quick;
    int64_t largest = (int64_t)GWI_MIN(gwi_field_limit(length), INT32_MAX);
    quick->length = spot_of(format, length);
    quick->counted_from = place_of(format, length->first);
    quick->others = length->least;
    quick->largest_body = (uint64_t)largest - quick->others;
    return (int64_t)quick->others <= largest && ((int64_t)quick->others >= 0 || length->width < LOAD_SIZE);
}

// Enters a field in the table. False if the loop cannot vouch for it.
static bool take_on(gwi_format *format, size_t index)
{
    gwi_quick *quick = &format->quick;
    const gwi_field *field = &format->fields[index];
    bool is_varint = field->type == GWI_VARINT, is_header = index < format->body;
    if (is_varint && (!is_header || format->xor_size || quick->varint_count == GWI_QUICK_VARINTS))
        return false;
    if (is_varint)
        quick->varint_offsets[quick->varint_count++] = format->offsets.of[index];
    switch (field->source) {
    case GWI_SIZE:
        return field == format->length && take_on_length(format, field);
    case GWI_COMMAND: // the walk takes a negative one, as it does a negative request
        quick->command = spot_of(format, field);
        return is_header && (is_varint || require_bits(format, field,
                                                       field->mask & ~GWI_MIN(gwi_field_limit(field), UINT32_MAX), 0));
    case GWI_REQUEST:
        quick->request = spot_of(format, field);
        return is_header && require_bits(format, field, field->mask & ~gwi_field_limit(field), 0);
    case GWI_CONSTANT:
    case GWI_COMPRESSED: // as the constant 0
        return require_bits(format, field, field->mask, field->number);
    case GWI_CHECKSUM:
        quick->checksum = spot_of(format, field);
        quick->checked_from = place_of(format, field->first);
        quick->checked_to = place_of(format, field->last + 1U);
        return format->checksum_count == 1 && field->algorithm < GWI_HMAC_SHA256;
    default:
        return true;
    }
}

void gwi_quick_prepare(gwi_format *format)
{
    gwi_quick *quick = &format->quick;
    if (!format->length || format->layout->desc.split || gwi_layout_decodes_bodies(format->layout) ||
        format->compresses_all)
        return;
    for (size_t i = 0; i < format->count; i++)
        if (!take_on(format, i))
            return;
    if (format->xor_size && !format->prefix_size)
        quick->length_key = load(&quick->length, format->xor_key + quick->length.place.offset % format->xor_size);
    quick->scan = quick->varint_count                          ? scan_varints
                  : format->xor_size || format->checksum_count ? scan_sealed
                                                               : scan_fixed;
}
