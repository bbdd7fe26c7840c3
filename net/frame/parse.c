// The fields of one direction: from text to a checked format.
#include "base/error.h"
#include "net/frame/checksum.h"
#include "net/frame/text.h"
#include <stdarg.h>
#include <stdio.h>

enum {
    ADJUSTMENT_LIMIT = 1 << 30
};

typedef struct parser {
    gwi_format *format;
    const char *at;
    gw_error *error;
    size_t values_size;
    const char *until, *compression, *oneof, *id; // where those words stand, if they do
    // Ranges may name later fields, so they are resolved at the end.
    struct {
        const char *start;
        gw_text first, last;
    } written[GWI_FIELD_LIMIT];
} parser;

typedef struct keyword {
    const char *word;
    gwi_source source;
    gwi_algorithm algorithm;
} keyword;

static const keyword values[] = {
    {"size", GWI_SIZE, 0},
    {"counter", GWI_COUNTER, 0},
    {"seconds", GWI_SECONDS, 0},
    {"milliseconds", GWI_MILLISECONDS, 0},
    {"crc32", GWI_CHECKSUM, GWI_CRC32},
    {"crc32mod255", GWI_CHECKSUM, GWI_CRC32_MOD_255},
    {"adler32", GWI_CHECKSUM, GWI_ADLER32},
    {"hmac_sha256", GWI_CHECKSUM, GWI_HMAC_SHA256},
};

GWI_PRINTF(3, 4) static void report(const parser *p, const char *where, const char *format, ...)
{
    char problem[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    gw_error_set(p->error, GW_ERROR_SYNTAX, "layout, column %td: %s", where - p->format->layout->desc.text + 1,
                 problem);
}

#define REFUSE(...) (report(__VA_ARGS__), false)
#define QUOTED(text) (int)GWI_MIN((text).size, 40), (text).data

static bool take(parser *p, const char *mark)
{
    bool found = strncmp(p->at, mark, strlen(mark)) == 0;
    p->at += found ? strlen(mark) : 0;
    return found;
}

static gw_text take_name(parser *p)
{
    gw_text name = {p->at, 0};
    while (*p->at == '_' || gwi_digit(*p->at) < 10 || (gwi_lower(*p->at) >= 'a' && gwi_lower(*p->at) <= 'z'))
        p->at++;
    name.size = (size_t)(p->at - name.data);
    return name;
}

static bool parse_type(parser *p, gwi_field *field)
{
    static const char *const integers[] = {"u8",    "i8",    "u16le", "u16be", "i16le", "i16be", "u24le",
                                           "u24be", "i24le", "i24be", "u32le", "u32be", "i32le", "i32be",
                                           "u64le", "u64be", "i64le", "i64be", "varint"};
    gw_text type = take_name(p);
    const char *nearest = "bytes4", *digits = type.data + 1;
    for (size_t i = 0; i < GWI_COUNT(integers); i++)
        if (gwi_text_distance(type, integers[i]) < gwi_text_distance(type, nearest))
            nearest = integers[i];
    uint64_t width = 0;
    if (gwi_text_is(type, "varint")) {
        field->type = GWI_VARINT;
    } else if (type.size >= 5 && gwi_text_is((gw_text){type.data, 5}, "bytes")) {
        digits += 4;
        if (!gwi_scan_number(&digits, &width) || digits != p->at || width < 1 || width > GWI_BYTES_LIMIT)
            return REFUSE(p, type.data, "give a size from bytes1 to bytes%d", GWI_BYTES_LIMIT);
        field->type = GWI_BYTES;
    } else if (gwi_text_is(type, nearest) && gwi_scan_number(&digits, &width)) {
        width /= 8;
        field->is_signed = *nearest == 'i';
    } else if (!type.size) {
        return REFUSE(p, type.data, "expected a type right after the colon, with no space, as in length:u16be");
    } else if (type.size == 3 && gwi_digit(type.data[1]) < 10 && gwi_digit(type.data[2]) < 10) {
        return REFUSE(p, type.data, "\"%.3s\" needs a byte order: %.3sle or %.3sbe", type.data, type.data, type.data);
    } else {
        return REFUSE(p, type.data,
                      "there is no type \"%.*s\"; did you mean %s? Types look like u8, u16le, i32be, varint and bytes4",
                      QUOTED(type), gwi_text_distance(type, nearest) <= 2 ? nearest : "u16be");
    }
    field->width = field->step = (uint16_t)width;
    field->big_endian = field->type == GWI_BYTES || strstr(nearest, "be");
    field->mask = width && width < 8 ? (UINT64_C(1) << 8 * width) - 1 : UINT64_MAX;
    return true;
}

static bool parse_constant(parser *p, gwi_field *field)
{
    const char *start = p->at;
    bool negative = take(p, "-"), hex = p->at[0] == '0' && gwi_lower(p->at[1]) == 'x';
    uint64_t number;
    // Hex gives the bits of a signed field, as protocol documents do.
    uint64_t limit = hex && !negative ? field->mask : gwi_field_limit(field) + negative;
    if (!gwi_scan_number(&p->at, &number) || number > limit || (negative && !field->is_signed))
        return REFUSE(p, start, "this is not a number that fits %s; check it, or use a wider type", field->name);
    field->source = GWI_CONSTANT;
    field->number = gwi_field_extend(field, negative ? 0 - number : number);
    return true;
}

static bool parse_range(parser *p, size_t index)
{
    bool opened = take(p, "(");
    p->written[index].first = p->written[index].last = take_name(p);
    if (take(p, ".."))
        p->written[index].last = take_name(p);
    return (opened && take(p, ")")) || REFUSE(p, p->at, "expected a range with no spaces, such as (length..body)");
}

static bool parse_keyword(parser *p, gwi_field *field)
{
    gw_text word = take_name(p);
    if (!word.size)
        return REFUSE(p, p->at, "expected a value right after the =; text is written in hex, as in bytes2=0x4757");
    const gw_layout_desc *desc = &p->format->layout->desc;
    for (size_t i = 0; i < desc->checksum_count; i++) {
        if (desc->checksums[i].name && gwi_text_is(word, desc->checksums[i].name)) {
            field->source = GWI_CHECKSUM;
            field->algorithm = GWI_REGISTERED;
            field->registered = desc->checksums[i];
            return true;
        }
    }
    const keyword *nearest = values;
    for (size_t i = 0; i < GWI_COUNT(values); i++)
        if (gwi_text_distance(word, values[i].word) < gwi_text_distance(word, nearest->word))
            nearest = &values[i];
    if (p->format->layout->is_bare && *p->at == '(' && !gwi_text_is(word, nearest->word)) {
        field->source = GWI_CHECKSUM;
        field->algorithm = GWI_REGISTERED;
        return true;
    }
    if (strspn(word.data, "0123456789abcdefABCDEF") >= word.size)
        return REFUSE(p, word.data, "write a hex constant as 0x%.*s", QUOTED(word));
    field->source = nearest->source;
    field->algorithm = nearest->algorithm;
    return gwi_text_is(word, nearest->word) ||
           REFUSE(p, word.data,
                  "there is no value \"%.*s\"; did you mean %s? A checksum of your own must be registered",
                  QUOTED(word), nearest->word);
}

static bool parse_value(parser *p, gwi_field *field)
{
    const char *start = p->at;
    if (*start == '-' || gwi_digit(*start) < 10)
        return parse_constant(p, field);
    if (!parse_keyword(p, field))
        return false;
    if ((field->source == GWI_SIZE || field->source == GWI_CHECKSUM) && !parse_range(p, p->format->count))
        return false;
    if (field->source == GWI_CHECKSUM) {
        const char *problem = gwi_checksum_problem(p->format->layout, field);
        return !problem || REFUSE(p, start, "%s", problem);
    }
    bool negative = field->source == GWI_SIZE && take(p, "-");
    if (negative || (field->source == GWI_SIZE && take(p, "+"))) {
        if (!gwi_scan_number(&p->at, &field->number) || field->number > ADJUSTMENT_LIMIT)
            return REFUSE(p, p->at, "expected a number of up to %d, as in size(body)+4", ADJUSTMENT_LIMIT);
        field->number = negative ? 0 - field->number : field->number;
    }
    return true;
}

// Gives how many bytes it read.
static uint8_t parse_hex(parser *p, const char *word, const char *example, uint8_t *bytes, size_t limit)
{
    gw_text hex = take_name(p);
    bool valid = hex.size && hex.size % 2 == 0 && hex.size <= 2 * limit;
    for (size_t i = 0; i < hex.size; i++)
        valid &= gwi_digit(hex.data[i]) < 16;
    if (!valid)
        return REFUSE(p, hex.data, "%s takes 1 to %zu pairs of hex digits with no 0x, as in %s=%s", word, limit, word,
                      example);
    for (size_t i = 0; i < hex.size; i += 2)
        bytes[i / 2] = (uint8_t)(gwi_digit(hex.data[i]) << 4 | gwi_digit(hex.data[i + 1]));
    return (uint8_t)(hex.size / 2);
}

static bool parse_xor(parser *p)
{
    gwi_format *format = p->format;
    format->xor_size = parse_hex(p, "xor", "8c", format->xor_key, GWI_XOR_LIMIT);
    if (!format->xor_size)
        return false;
    format->xor_advance = (uint8_t)(GWI_XOR_STEP % format->xor_size);
    for (size_t i = format->xor_size; i < sizeof format->xor_key; i++)
        format->xor_key[i] = format->xor_key[i - format->xor_size];
    return true;
}

static bool parse_until(parser *p)
{
    p->until = p->at;
    p->format->until_size = parse_hex(p, "until", "0d0a", p->format->until, GWI_UNTIL_LIMIT);
    return p->format->until_size;
}

static bool parse_compression(parser *p)
{
    p->compression = p->at;
    gw_text name = take_name(p);
    for (gwi_compression kind = GWI_ZLIB; kind <= GWI_RAW_DEFLATE; kind++) {
        p->format->compression = kind;
        if (gwi_text_is(name, gwi_compression_name(kind)))
            return true;
    }
    return REFUSE(p, name.data, "there is no compression \"%.*s\"; choose zlib, gzip or deflate", QUOTED(name));
}

// What was typed is not quoted, in case it is a key.
static bool parse_cipher(parser *p)
{
    gw_text name = {p->at, strcspn(p->at, GWI_SPACES ";(")};
    gwi_cipher_mode mode = GWI_AES_GCM;
    while (mode && !gwi_text_is(name, gwi_cipher_name(mode)))
        mode--;
    if (!mode)
        return REFUSE(p, name.data,
                      "the cipher can be aes-ctr, aes-cfb8, aes-cbc or aes-gcm, whose key's size picks AES-128, 192 or "
                      "256; any other is a hook");
    p->at += name.size;
    gw_text scope = take(p, "(") ? take_name(p) : (gw_text){p->at, 0};
    bool may_stream = mode <= GWI_AES_CFB8, is_stream = may_stream && gwi_text_is(scope, "stream");
    if ((!is_stream && !gwi_text_is(scope, "body")) || !take(p, ")"))
        return REFUSE(p, scope.data, "expected (body)%s right after %s", may_stream ? " or (stream)" : "",
                      gwi_cipher_name(mode));
    *(is_stream ? &p->format->stream_cipher : &p->format->body_cipher) = mode;
    return true;
}

static bool parse_field_number(parser *p, uint32_t *number, const char *example)
{
    const char *start = p->at;
    uint64_t value;
    if (!gwi_scan_number(&p->at, &value) || !value || value > GWI_PROTOBUF_FIELD_LIMIT)
        return REFUSE(p, start, "expected a protobuf field number from 1 to %d, as in %s", GWI_PROTOBUF_FIELD_LIMIT,
                      example);
    *number = (uint32_t)value;
    return true;
}

static bool parse_oneof(parser *p)
{
    static const char example[] = "oneof=2..9,12";
    gwi_envelope *envelope = &p->format->envelope;
    p->oneof = p->at;
    do {
        const char *start = p->at;
        uint32_t first, last;
        if (envelope->oneof_count == GWI_ONEOF_LIMIT)
            return REFUSE(p, start, "oneof takes up to %d numbers and ranges; join some, as in 2..9", GWI_ONEOF_LIMIT);
        if (!parse_field_number(p, &first, example))
            return false;
        last = first;
        if (take(p, "..") && !parse_field_number(p, &last, example))
            return false;
        if (first > last)
            return REFUSE(p, start, "this range runs backwards; swap its ends");
        envelope->oneof[envelope->oneof_count].first = first;
        envelope->oneof[envelope->oneof_count++].last = last;
    } while (take(p, ","));
    return true;
}

static bool parse_id(parser *p)
{
    gwi_envelope *envelope = &p->format->envelope;
    p->id = p->at;
    if (!parse_field_number(p, &envelope->id, "id=1:string"))
        return false;
    gw_text type = take(p, ":") ? take_name(p) : (gw_text){p->at, 0};
    envelope->id_is_string = gwi_text_is(type, "string");
    return envelope->id_is_string || gwi_text_is(type, "varint") ||
           REFUSE(p, type.data, "expected :string or :varint right after the id's field number");
}

// A word with a value and no type says something of the whole frame.
static bool parse_option(parser *p, gw_text name)
{
    const struct {
        const char *word;
        bool (*parse)(parser *p);
        bool was_given;
    } options[] = {{"xor", parse_xor, p->format->xor_size},
                   {"id", parse_id, p->id},
                   {"oneof", parse_oneof, p->oneof},
                   {"until", parse_until, p->until},
                   {"compression", parse_compression, p->compression},
                   {"cipher", parse_cipher, gwi_format_cipher(p->format)}};
    for (size_t i = 0; i < GWI_COUNT(options); i++) {
        if (gwi_text_is(name, options[i].word))
            return options[i].was_given ? REFUSE(p, p->at, "a direction has one %s; remove the other", options[i].word)
                                        : options[i].parse(p);
        if (strlen(options[i].word) > 3 && gwi_text_distance(name, options[i].word) <= 2)
            return REFUSE(p, name.data, "did you mean %s?", options[i].word);
    }
    return REFUSE(p, p->at - 1, "\"%.*s\" needs a type, as in %.*s:u16be", QUOTED(name), QUOTED(name));
}

// Gives the reserved names their meaning.
static bool assign_role(parser *p, gwi_field *field, gw_text name)
{
    gwi_format *format = p->format;
    const struct {
        const char *name;
        gwi_source source;
        const gwi_field **role;
    } roles[] = {{"length", GWI_SIZE, &format->length},
                 {"command", GWI_COMMAND, &format->command},
                 {"request", GWI_REQUEST, &format->request},
                 {"compressed", GWI_COMPRESSED, &format->compressed}};
    for (size_t i = 0; i < GWI_COUNT(roles); i++) {
        // As a field of the game's own, it would quietly be 0 in every packet.
        if (field->source == GWI_GAME && !*roles[i].role && gwi_is_misspelling(field->name, roles[i].name))
            return REFUSE(p, name.data, "did you mean %s? If not, give your own field a name less like it",
                          roles[i].name);
        if (!gwi_text_is(name, roles[i].name))
            continue;
        if (field->source != GWI_GAME && field->source != roles[i].source)
            return REFUSE(p, name.data, "%s takes no %s; remove it, or rename the field", field->name,
                          i ? "value" : "value but size(RANGE)");
        field->source = roles[i].source;
        *roles[i].role = field;
    }
    bool may_be_bytes = field->source == GWI_GAME || field->source == GWI_CONSTANT || field->source == GWI_CHECKSUM;
    if (field->type == GWI_BYTES && !may_be_bytes)
        return REFUSE(p, name.data, "%s is a number, so give it a type such as u32le", field->name);
    if (field->source == GWI_GAME) {
        field->value_at = (uint16_t)p->values_size;
        p->values_size += field->type == GWI_BYTES ? field->width : sizeof(uint64_t);
    }
    return p->values_size <= GWI_VALUES_LIMIT ||
           REFUSE(p, name.data, "your own fields pass %d bytes; move some into the body", GWI_VALUES_LIMIT);
}

// Takes the highest of the bits that are left in `integer`, whose `shift` counts them.
static bool parse_bits(parser *p, gwi_field *field, gwi_field *integer)
{
    const char *start = p->at;
    uint64_t bits;
    if (!gwi_scan_number(&p->at, &bits) || !bits)
        return REFUSE(p, start, "expected how many bits %s has, as in %s:4", field->name, field->name);
    if (bits > integer->shift)
        return REFUSE(p, start, "%s has too many bits: %d of the integer's %d are left", field->name, integer->shift,
                      integer->width * 8);
    field->bits = (uint8_t)bits;
    field->shift = integer->shift = (uint8_t)(integer->shift - bits);
    field->mask = UINT64_MAX >> (64 - bits);
    field->big_endian = integer->big_endian;
    field->width = integer->width;
    field->step = field->shift ? 0 : field->width;
    return true;
}

// `integer` is the one that it is a bit field of, or NULL.
static bool parse_field(parser *p, gw_text name, gwi_field *integer)
{
    gwi_format *format = p->format;
    if (format->count == GWI_FIELD_LIMIT)
        return REFUSE(p, name.data, "there are more than %d fields; join some into one bytesN", GWI_FIELD_LIMIT);
    gwi_field *field = &format->fields[format->count];
    if (!name.size || gwi_digit(*name.data) < 10 || gw_text_copy(name, field->name, sizeof field->name))
        return REFUSE(p, name.data, "expected a name of up to %d letters, digits and _; a field has no spaces inside",
                      GWI_NAME_LIMIT);
    if (gwi_format_find(format, field->name))
        return REFUSE(p, name.data, "%s appears twice; remove or rename one", field->name);
    p->written[format->count].start = name.data;
    if (integer && (gwi_text_is(name, "body") || *p->at != ':'))
        return REFUSE(p, name.data, "expected a bit field, as in u8{flags:3,command:5}");
    if (gwi_text_is(name, "body")) {
        field->source = GWI_BODY;
        field->type = GWI_BYTES;
        format->body = format->count;
    } else if (!take(p, ":")) {
        return gwi_text_distance(name, "body") <= 2
                   ? REFUSE(p, name.data, "\"%s\" has no type; did you mean body?", field->name)
                   : REFUSE(p, p->at, "\"%s\" needs a type, as in %s:u16be", field->name, field->name);
    } else if (!(integer ? parse_bits(p, field, integer) : parse_type(p, field)) ||
               (take(p, "=") && !parse_value(p, field)) || !assign_role(p, field, name)) {
        return false;
    }
    format->has_varint |= field->type == GWI_VARINT;
    format->offsets.of[format->count + 1] = (uint16_t)(format->offsets.of[format->count] + field->step);
    format->count++;
    return true;
}

static bool parse_bit_fields(parser *p, const char *type)
{
    gwi_field integer = {0};
    p->at = type;
    if (!parse_type(p, &integer))
        return false;
    if (integer.type != GWI_INTEGER || integer.is_signed)
        return REFUSE(p, type, "bit fields lie in an unsigned integer, such as u8 or u32be");
    integer.shift = (uint8_t)(integer.width * 8);
    take(p, "{");
    do {
        p->at += strspn(p->at, GWI_SPACES);
        if (!parse_field(p, take_name(p), &integer))
            return false;
        p->at += strspn(p->at, GWI_SPACES);
    } while (take(p, ","));
    if (!take(p, "}"))
        return REFUSE(p, p->at, "expected a comma or }, as in u8{flags:3,command:5}");
    return !integer.shift ||
           REFUSE(p, type, "the bit fields fill %d of the integer's %d bits; name the rest, as in spare:%d",
                  integer.width * 8 - integer.shift, integer.width * 8, integer.shift);
}

static bool parse_word(parser *p)
{
    gw_text name = take_name(p);
    if (*p->at == '{')
        return parse_bit_fields(p, name.data);
    if (name.size && !gwi_text_is(name, "body") && take(p, "="))
        return parse_option(p, name);
    return gwi_text_is(name, "xor") ? REFUSE(p, p->at, "expected a key, as in xor=8c") : parse_field(p, name, NULL);
}

static bool resolve_name(const parser *p, gw_text name, uint8_t *index)
{
    const gwi_field *fields = p->format->fields;
    *index = 0;
    for (uint8_t i = 0; i < p->format->count; i++)
        if (gwi_text_distance(name, fields[i].name) < gwi_text_distance(name, fields[*index].name))
            *index = i;
    return gwi_text_is(name, fields[*index].name) ||
           REFUSE(p, name.data, "there is no field \"%.*s\"; did you mean %s?", QUOTED(name), fields[*index].name);
}

static bool covers(const gwi_field *field, size_t index)
{
    return field->first <= index && index <= field->last;
}

// The last field that shares its bytes with this one.
static uint8_t last_in_integer(const gwi_format *format, size_t index)
{
    while (format->fields[index].shift)
        index++;
    return (uint8_t)index;
}

static bool resolve_range(const parser *p, size_t index)
{
    gwi_format *format = p->format;
    gwi_field *field = &format->fields[index];
    const char *where = p->written[index].start;
    if (field == format->length && index > format->body)
        return REFUSE(p, where, "length must come before body; move it");
    field->first = (uint8_t)(last_in_integer(format, index) + 1);
    field->last = (uint8_t)(format->count - 1);
    if (p->written[index].first.data && (!resolve_name(p, p->written[index].first, &field->first) ||
                                         !resolve_name(p, p->written[index].last, &field->last)))
        return false;
    if (field->first > field->last)
        return REFUSE(p, where, "the range of %s runs backwards; swap its ends", field->name);
    while (field->first && format->fields[field->first - 1].shift) // a range has whole bytes
        field->first--;
    field->last = last_in_integer(format, field->last);
    if (covers(field, index) && (field->source == GWI_CHECKSUM || field->type == GWI_VARINT))
        return REFUSE(p, where, "a %s cannot cover itself; leave %s out of its range",
                      field->source == GWI_CHECKSUM ? "checksum" : "varint size", field->name);
    if (field != format->length)
        return true;
    if (!covers(field, format->body))
        return REFUSE(p, where, "length must count the body; put body in its range");
    for (size_t i = format->body; i <= field->last; i++)
        if (format->fields[i].type == GWI_VARINT)
            return REFUSE(p, p->written[i].start,
                          "length counts this varint, which hides where the body ends; move it "
                          "before body, or give it a fixed width");
    return true;
}

static bool order_checksums(const parser *p)
{
    gwi_format *format = p->format;
    uint32_t waiting = 0;
    for (size_t i = 0; i < format->count; i++)
        waiting |= (uint32_t)(format->fields[i].source == GWI_CHECKSUM) << i;
    for (size_t step = 0; waiting; step++) {
        size_t i = step % format->count;
        const gwi_field *field = &format->fields[i];
        if (!(waiting >> i & 1))
            continue;
        if (step > (size_t)format->count * format->count)
            return REFUSE(p, p->written[i].start, "checksums cover each other; shorten the range of %s", field->name);
        if (waiting >> field->first & ((2U << (field->last - field->first)) - 1))
            continue;
        format->checksums[format->checksum_count++] = (uint8_t)i;
        waiting ^= 1U << i;
    }
    return true;
}

// Lets most sends skip working out and checking their sizes.
static void bound_body(gwi_format *format)
{
    int64_t from = 0, to = INT32_MAX;
    for (gwi_field *field = format->fields; field < format->fields + format->count; field++) {
        format->has_game_bytes |= field->source == GWI_GAME && field->type == GWI_BYTES;
        if (field->source != GWI_SIZE)
            continue;
        field->least = gwi_range_size(format, &format->offsets, field, 0) + field->number;
        field->body_mask = covers(field, format->body) ? SIZE_MAX : 0;
        int64_t least = (int64_t)field->least, most = least;
        for (size_t i = field->first; i <= field->last; i++)
            most += format->fields[i].type == GWI_VARINT ? GWI_VARINT_LIMIT : 0;
        from = GWI_MAX(from, least < 0 && !field->body_mask ? INT32_MAX : -least);
        to = GWI_MIN(to, (int64_t)GWI_MIN(gwi_field_limit(field), UINT32_MAX) - most);
    }
    to -= (int64_t)gwi_cipher_growth(format->body_cipher);
    format->surely_fits_from = to < 0 || format->until_size ? SIZE_MAX : (size_t)from;
    format->surely_fits_to = (size_t)GWI_MAX(to, 0);
}

static bool check_until(const parser *p)
{
    const gwi_format *format = p->format;
    if (format->length)
        return REFUSE(p, p->until,
                      "a frame ends by its length or by until; beside a length, write the mark as a constant, as in "
                      "end:bytes2=0x0d0a");
    const char *scrambler = format->xor_size                       ? "xor"
                            : p->id                                ? "an id"
                            : format->body_cipher                  ? "a cipher over the body"
                            : format->compressed || p->compression ? "compression"
                                                                   : NULL;
    return !scrambler ||
           REFUSE(p, p->until, "%s can make any bytes, the mark of until among them; use a length", scrambler);
}

// The rest of the library then sees a command and a request as wide as any.
static bool assign_envelope_roles(const parser *p)
{
    static const gwi_field command = {"command", .source = GWI_BODY, .mask = UINT32_MAX};
    static const gwi_field request = {"request", .source = GWI_BODY, .mask = UINT64_MAX};
    gwi_format *format = p->format;
    if (p->oneof && format->command)
        return REFUSE(p, p->oneof, "the command comes from oneof or from a command field; remove one");
    if (p->id && format->request)
        return REFUSE(p, p->id, "the request number comes from id or from a request field; remove one");
    if (gwi_envelope_in_oneof(&format->envelope, format->envelope.id))
        return REFUSE(p, p->id, "the id's field is in the oneof too; leave it out of that list");
    format->command = p->oneof ? &command : format->command;
    format->request = p->id ? &request : format->request;
    return true;
}

static void add_text_field(gwi_format *format)
{
    format->fields[format->count] = (gwi_field){"text", .value_at = GWI_VALUES_LIMIT, .mask = 1};
    format->text = &format->fields[format->count];
}

static bool parse_fields(parser *p)
{
    gwi_format *format = p->format;
    while (*(p->at += strspn(p->at, GWI_SPACES)) && *p->at != ';') {
        if (!parse_word(p))
            return false;
        if (!strchr(GWI_SPACES ";", *p->at))
            return REFUSE(p, p->at, "expected a space and the next field, as in \"length:u16be body\"");
    }
    if (!gwi_format_find(format, "body"))
        return REFUSE(p, p->at, "there is no body; add the word body where it lies in the frame");
    for (size_t i = 0; i < format->count; i++)
        if ((format->fields[i].source == GWI_SIZE || format->fields[i].source == GWI_CHECKSUM) && !resolve_range(p, i))
            return false;
    for (size_t i = format->body; i < format->count; i++)
        if (format->fields[i].type == GWI_VARINT && !format->length)
            return REFUSE(p, p->written[i].start, "a varint after the body needs a length:TYPE=size(body) before it");
    if ((p->until && !check_until(p)) || !assign_envelope_roles(p))
        return false;
    format->compresses_all = p->compression && !format->compressed;
    if ((format->prefix_size || !gwi_format_has_end(format)) && !gwi_format_find(format, "text"))
        add_text_field(format);
    bound_body(format);
    return order_checksums(p);
}

gw_status gwi_format_parse(gwi_format *format, const char **cursor, gw_error *error)
{
    parser p = {.format = format, .at = *cursor, .error = error};
    if (format->prefix_size) {
        format->fields[0] = (gwi_field){"the message's size", .source = GWI_SIZE, .step = format->prefix_size,
                                        .width = format->prefix_size, .mask = INT32_MAX};
        format->length = format->fields;
        format->offsets.of[++format->count] = format->prefix_size;
    }
    bool parsed = parse_fields(&p);
    *cursor = p.at;
    if (parsed)
        gwi_quick_prepare(format);
    return parsed ? GW_OK : GW_ERROR_SYNTAX;
}
