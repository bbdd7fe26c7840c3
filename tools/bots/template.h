// A packet's body, with places such as ${bot} that each bot fills in.
#ifndef GAMEWIRE_TOOLS_BOTS_TEMPLATE_H
#define GAMEWIRE_TOOLS_BOTS_TEMPLATE_H

#include <gamewire/body.h>

// What ${NAME} stands for: one text for each bot.
typedef struct value_list {
    gw_text name;
    const gw_text *items;
} value_list;

// The parts of all of a scenario's bodies.
typedef struct templates {
    gw_writer parts, bytes;
    const value_list *lists;
    size_t list_count;
    bool hex;
    bool uses_reply;
} templates;

typedef struct body_template {
    size_t first_part, part_count;
} body_template;

// One bot's side of the places.
typedef struct filling {
    uint64_t bot, count; // both from 1
    uint64_t random;
    gw_writer reply;
} filling;

gw_status template_parse(templates *all, gw_text text, body_template *body, gw_error *error);
void template_fill(const templates *all, body_template body, filling *values, gw_writer *out);
// From `least` to `most`, both included.
uint64_t filling_random(filling *values, uint64_t least, uint64_t most);

#endif
