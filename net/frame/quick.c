// The decoder's inner loops. They take only frames that are whole, right and need no rewriting, and stop at any other,
// so everything about errors is left to the general decoder.
#include "net/frame/checksum.h"
#include "net/frame/codec.h"

// A field is read by one load of eight bytes, so the loops stop that far from the end.
enum {
    LOAD_SIZE = 8
};

GWI_INLINE uint64_t load(const uint8_t *bytes, bool big_endian)
{
    gw_reader reader = {.next = bytes, .left = LOAD_SIZE};
    return big_endian ? gw_read_u64be(&reader) : gw_read_u64le(&reader);
}

GWI_INLINE size_t place(gwi_place where, size_t body_size)
{
    return where.offset + (body_size & where.after_body);
}

GWI_INLINE uint64_t read_spot(const gwi_spot *spot, const uint8_t *frame, size_t body_size)
{
    const uint8_t *bytes = frame + place(spot->place, body_size);
    return spot->big_endian ? load(bytes, true) >> spot->shift : load(bytes, false) & spot->mask;
}

GWI_INLINE bool passes_checks(const gwi_quick *quick, const uint8_t *frame, size_t body_size, uint32_t command)
{
    for (const gwi_check *check = quick->checks; check < quick->checks + quick->check_count; check++) {
        uint64_t expected = check->number;
        if (check->source != GWI_CONSTANT) {
            size_t start = place(check->start, body_size), size = place(check->end, body_size) - start;
            expected = check->source == GWI_SIZE
                           ? expected + size
                           : gwi_checksum_built_in(check->algorithm, frame + start, size, command) & check->spot.mask;
        }
        if (read_spot(&check->spot, frame, body_size) != expected)
            return false;
    }
    return true;
}

typedef struct variant {
    bool big_endian, has_numbers, has_checks, masked;
} variant;

GWI_INLINE void scan_fixed(const gwi_format *format, size_t max_body, uint8_t *bytes, size_t size, gw_scan *scan,
                           variant is)
{
    const gwi_quick *quick = &format->quick;
    const gwi_spot length = quick->length, command_spot = quick->command, request_spot = quick->request;
    const uint32_t header_size = format->offsets.of[format->body];
    const size_t fields_size = format->offsets.of[format->count], smallest = fields_size + LOAD_SIZE;
    const uint64_t others = quick->others, largest = GWI_MIN(max_body, quick->largest_body);
    const uint64_t length_key =
        is.masked ? load(format->xor_key + length.place.offset % format->xor_size, is.big_endian) : 0;
    if (size - scan->used < smallest)
        return;
    uint8_t *frame = bytes + scan->used, *last = bytes + size - smallest;
    gw_packet *packet = scan->packets + scan->count, *packets_end = scan->packets + scan->capacity;
    for (; packet < packets_end && frame <= last; packet++) {
        uint64_t word = load(frame + length.place.offset, is.big_endian) ^ length_key;
        uint64_t found = is.big_endian ? word >> length.shift : word & length.mask;
        uint64_t body_size = found - others;
        if (body_size > largest || body_size > (size_t)(last - frame))
            break;
        if (is.masked)
            gwi_format_xor(format, frame, fields_size + body_size);
        uint64_t command = is.has_numbers ? read_spot(&command_spot, frame, is.has_checks ? body_size : 0) : 0;
        uint64_t request = is.has_checks ? read_spot(&request_spot, frame, body_size) : 0;
        if (is.has_checks && (command > quick->largest_command || request > quick->largest_request ||
                              !passes_checks(quick, frame, body_size, (uint32_t)command))) {
            if (is.masked)
                gwi_format_xor(format, frame, fields_size + body_size);
            break;
        }
        *packet = (gw_packet){frame + header_size, body_size, request, (uint32_t)command, header_size, format};
        frame += fields_size + body_size;
    }
    scan->count = (size_t)(packet - scan->packets);
    scan->used = (size_t)(frame - bytes);
}

// Up to four bytes, which is 256 MiB. A longer one gives a value that no frame can have.
GWI_INLINE size_t read_varint(const uint8_t **cursor)
{
    size_t value = *(*cursor)++;
    if (value < 0x80)
        return value;
    value &= 0x7f;
    for (unsigned shift = 7; shift < 28; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (size_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return UINT32_MAX;
}

GWI_INLINE void scan_varint(const gwi_format *format, size_t max_body, const uint8_t *bytes, size_t size, gw_scan *scan,
                            bool has_command)
{
    const uint8_t *frame = bytes + scan->used, *end = bytes + size;
    gw_packet *packet = scan->packets + scan->count, *packets_end = scan->packets + scan->capacity;
    for (; packet < packets_end && end - frame >= LOAD_SIZE; packet++) {
        const uint8_t *body = frame;
        size_t length = read_varint(&body);
        if (length > max_body || length > (size_t)(end - body))
            break;
        const uint8_t *next = body + length;
        size_t command = has_command ? read_varint(&body) : 0;
        if (has_command && (command == UINT32_MAX || body > next))
            break;
        *packet = (gw_packet){body, (size_t)(next - body), 0, (uint32_t)command, (uint32_t)(body - frame), format};
        frame = next;
    }
    scan->count = (size_t)(packet - scan->packets);
    scan->used = (size_t)(frame - bytes);
}

#define FIXED_LOOP(name, ...)                                                                               \
    static void name(const gwi_format *format, size_t max_body, uint8_t *bytes, size_t size, gw_scan *scan) \
    {                                                                                                       \
        if (format->quick.length.big_endian)                                                                \
            scan_fixed(format, max_body, bytes, size, scan, (variant){true, __VA_ARGS__});                  \
        else                                                                                                \
            scan_fixed(format, max_body, bytes, size, scan, (variant){false, __VA_ARGS__});                 \
    }
FIXED_LOOP(scan_length_only, false, false, false)
FIXED_LOOP(scan_with_command, true, false, false)
FIXED_LOOP(scan_with_checks, true, true, false)
FIXED_LOOP(scan_masked, true, true, true)

static void scan_varints(const gwi_format *format, size_t max_body, uint8_t *bytes, size_t size, gw_scan *scan)
{
    if (format->command)
        scan_varint(format, max_body, bytes, size, scan, true);
    else
        scan_varint(format, max_body, bytes, size, scan, false);
}

static gwi_place place_of(const gwi_format *format, size_t index)
{
    return (gwi_place){format->offsets.of[index], index > format->body ? UINT32_MAX : 0};
}

// An absent field reads as 0.
static gwi_spot spot_of(const gwi_format *format, const gwi_field *field)
{
    if (!field)
        return (gwi_spot){0};
    return (gwi_spot){field->mask, place_of(format, (size_t)(field - format->fields)), (uint8_t)(64 - 8 * field->width),
                      field->big_endian};
}

static bool add_checks(gwi_format *format)
{
    gwi_quick *quick = &format->quick;
    for (const gwi_field *field = format->fields; field < format->fields + format->count; field++) {
        gwi_source source = field->source == GWI_COMPRESSED ? GWI_CONSTANT : field->source;
        if (field == format->length || (source != GWI_CONSTANT && source != GWI_SIZE && source != GWI_CHECKSUM))
            continue;
        if (quick->check_count == GWI_COUNT(quick->checks) || field->width > LOAD_SIZE ||
            (source == GWI_CHECKSUM && field->algorithm >= GWI_HMAC_SHA256) || (source == GWI_SIZE && field->is_signed))
            return false;
        quick->checks[quick->check_count++] =
            (gwi_check){spot_of(format, field),
                        place_of(format, field->first),
                        place_of(format, field->last + 1U),
                        source == GWI_SIZE ? field->number : field->number & field->mask,
                        source,
                        field->algorithm};
    }
    return true;
}

void gwi_quick_prepare(gwi_format *format)
{
    gwi_quick *quick = &format->quick;
    const gwi_field *length = format->length, *command = format->command;
    if (!length || format->layout->desc.split || format->layout->desc.decode_body)
        return;
    if (format->has_varint) {
        bool usual = length == format->fields && length->type == GWI_VARINT && length->first == 1 && !length->number &&
                     format->count == (command ? 3 : 2) && format->body == format->count - 1 &&
                     (!command || command->type == GWI_VARINT) && !format->xor_size;
        quick->scan = usual ? scan_varints : NULL;
        return;
    }
    quick->others = gwi_range_size(format, &format->offsets, length, 0) + length->number;
    if (!add_checks(format) || (int64_t)quick->others > (int64_t)(gwi_field_limit(length) / 2) ||
        ((int64_t)quick->others < 0 && length->width == LOAD_SIZE))
        return;
    quick->length = spot_of(format, length);
    quick->command = spot_of(format, command);
    quick->request = spot_of(format, format->request);
    quick->largest_body = gwi_field_limit(length) - quick->others;
    quick->largest_command = command ? GWI_MIN(gwi_field_limit(command), UINT32_MAX) : 0;
    quick->largest_request = format->request ? gwi_field_limit(format->request) : 0;
    bool checked = quick->check_count || format->request || quick->command.place.after_body ||
                   quick->largest_command != quick->command.mask;
    quick->scan = format->xor_size ? scan_masked
                  : checked        ? scan_with_checks
                  : command        ? scan_with_command
                                   : scan_length_only;
}
