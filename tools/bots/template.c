#include "tools/bots/template.h"

#include "base/error.h"
#include "tools/lines.h"
#include "tools/words.h"
#include <inttypes.h>
#include <stdio.h>

typedef enum source {
    FROM_BOT,
    FROM_COUNT,
    FROM_RANDOM,
    FROM_REPLY,
    FROM_LIST,
    FROM_BYTES,
} source;

// A number is written as its type. A text has its size written so in front of it.
typedef struct number_type {
    const char *name;
    uint8_t width; // 0 for a varint
    bool big_endian;
} number_type;

static const number_type types[] = {{"u8", 1},          {"u16le", 2}, {"u16be", 2, true}, {"u24le", 3},
                                    {"u24be", 3, true}, {"u32le", 4}, {"u32be", 4, true}, {"u64le", 8},
                                    {"u64be", 8, true}, {"varint"}};

typedef struct part {
    source from;
    const number_type *type; // NULL: decimal, or a text with no size
    uint64_t least, most;    // of a random number
    size_t index, size;      // of a list, or of bytes
} part;

static gw_status parse_source(const templates *all, gw_text name, part *place, gw_error *error)
{
    static const char *const names[] = {"bot", "count", "random", "reply"};
    gw_text least = name, word = gwi_text_take_word(&least), most;
    place->from = FROM_LIST;
    for (place->index = 0; place->index < all->list_count; place->index++) {
        gw_text listed = all->lists[place->index].name;
        if (listed.size == name.size && memcmp(listed.data, name.data, name.size) == 0)
            return GW_OK;
    }
    place->from = FROM_BOT;
    while (place->from < FROM_LIST && !gwi_text_is(place->from == FROM_RANDOM ? word : name, names[place->from]))
        place->from++;
    if (place->from == FROM_LIST)
        return GWI_FAIL(error, GW_ERROR_SYNTAX,
                        "there is no value ${%.*s}; use bot, count, random, reply, or a name given with --values",
                        QUOTED(name));
    if (place->from == FROM_RANDOM &&
        !(gwi_text_split(&least, "..", &most) && gwi_text_is_number(least, &place->least) &&
          gwi_text_is_number(most, &place->most) && place->least <= place->most))
        return GWI_FAIL(error, GW_ERROR_SYNTAX, "random takes a range of whole numbers, as in ${random 1..100}");
    return GW_OK;
}

static gw_status parse_place(const templates *all, gw_text name, part *place, gw_error *error)
{
    gw_text type;
    bool has_type = gwi_text_split(&name, ":", &type);
    for (size_t i = 0; i < GWI_COUNT(types); i++)
        if (gwi_text_is(gwi_text_trim(type), types[i].name))
            place->type = &types[i];
    if (has_type && !place->type)
        return GWI_FAIL(error, GW_ERROR_SYNTAX,
                        "there is no type \"%.*s\"; use u8, varint, or u16, u24, u32 or u64 with le or be",
                        QUOTED(type));
    if (parse_source(all, gwi_text_trim(name), place, error))
        return GW_ERROR_SYNTAX;
    if (place->type && place->type->width % 8 && place->most >> 8 * place->type->width)
        return GWI_FAIL(error, GW_ERROR_SYNTAX, "%" PRIu64 " does not fit %s", place->most, place->type->name);
    return GW_OK;
}

gw_status template_parse(templates *all, gw_text text, body_template *body, gw_error *error)
{
    body->first_part = all->parts.size / sizeof(part);
    while (text.size) {
        gw_text plain = text, name;
        bool has_place = gwi_text_split(&plain, "${", &name);
        if (has_place != gwi_text_split(&name, "}", &text))
            return GWI_FAIL(error, GW_ERROR_SYNTAX, "\"${\" has no \"}\"; for a plain dollar sign, write \\x24");
        part bytes = {FROM_BYTES, .index = all->bytes.size}, place = {0};
        if (gwi_line_parse_body(plain, all->hex, &all->bytes, error) ||
            (has_place && parse_place(all, name, &place, error)))
            return GW_ERROR_SYNTAX;
        all->uses_reply |= place.from == FROM_REPLY;
        bytes.size = all->bytes.size - bytes.index;
        gw_write_bytes(&all->parts, &bytes, bytes.size ? sizeof bytes : 0);
        gw_write_bytes(&all->parts, &place, has_place ? sizeof place : 0);
    }
    body->part_count = all->parts.size / sizeof(part) - body->first_part;
    return all->parts.status || all->bytes.status ? GWI_FAIL_MEMORY(error) : GW_OK;
}

// SplitMix64, which gives unrelated streams for neighbouring seeds.
uint64_t filling_random(filling *values, uint64_t least, uint64_t most)
{
    uint64_t bits = values->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    return most - least == UINT64_MAX ? bits : least + bits % (most - least + 1);
}

static void write_number(gw_writer *out, const number_type *type, uint64_t number, bool wraps)
{
    char digits[24];
    if (!type)
        gw_write_bytes(out, digits, (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number));
    else if (!type->width)
        gw_write_varint(out, number);
    else if (wraps || type->width == 8 || number >> 8 * type->width == 0)
        gw_write_uint(out, number, type->width, type->big_endian);
    else
        out->status = GW_ERROR_TOO_LARGE;
}

static void write_text(gw_writer *out, const number_type *type, gw_text text)
{
    if (type)
        write_number(out, type, text.size, false);
    gw_write_bytes(out, text.data, text.size);
}

void template_fill(const templates *all, body_template body, filling *values, gw_writer *out)
{
    for (size_t i = 0; i < body.part_count; i++) {
        const part *next = (const part *)(void *)all->parts.data + body.first_part + i;
        if (next->from == FROM_BYTES)
            gw_write_bytes(out, all->bytes.data + next->index, next->size);
        else if (next->from == FROM_LIST)
            write_text(out, next->type, all->lists[next->index].items[values->bot - 1]);
        else if (next->from == FROM_REPLY)
            write_text(out, next->type, (gw_text){(char *)values->reply.data, values->reply.size});
        else if (next->from == FROM_RANDOM)
            write_number(out, next->type, filling_random(values, next->least, next->most), false);
        else if (next->from == FROM_COUNT)
            write_number(out, next->type, values->count, true);
        else
            write_number(out, next->type, values->bot, false);
    }
}
