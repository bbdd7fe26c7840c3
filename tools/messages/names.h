// A list of commands, as people keep one: "7 Chat", "7,Chat", "Chat = 7," or "#define CHAT 0x07".
// "-> BuyAck" or "-> 21 BuyAck" after a command names its reply, and "(sent)", "(received)" or "(no body)" describe it.
// A line that has one of those needs no number if the command is declared elsewhere.
#ifndef GAMEWIRE_TOOLS_MESSAGES_NAMES_H
#define GAMEWIRE_TOOLS_MESSAGES_NAMES_H

#include <gamewire/base.h>

// As the client sees them.
enum {
    CATALOG_SENT = 1,
    CATALOG_RECEIVED = 2,
    CATALOG_BOTH = 3,
};

typedef struct names_entry {
    gw_text name;
    uint32_t number;
    bool has_number, is_bodiless;
    bool is_counted, is_last; // its number follows from the label before it in an enum; and no label follows it
    unsigned directions;      // 0 if the line does not say
} names_entry;

typedef struct names_line {
    names_entry command, reply; // the reply's name may be empty
    size_t number;
} names_line;

// Calls `take` for each line that has a command. Comments in `text` are overwritten, and the names point into it.
gw_status names_read(char *text, const char *path, void (*take)(const names_line *line, void *user), void *user,
                     gw_error *error);

// Whether they differ only in case, underscores, hyphens and spaces.
bool names_alike(gw_text first, gw_text second);
// The same for names whose parts after the last dot are alike.
uint64_t names_hash(gw_text name);

// Start with only `wanted` set, and offer each candidate.
typedef struct names_nearest {
    gw_text wanted;
    size_t distance;
    char hint[160]; // such as "; the nearest is who", or ""
} names_nearest;

void names_offer(names_nearest *nearest, const char *candidate);

#endif
