// How the cells of a sheet's record make one value.
#ifndef GAMEWIRE_CONFIG_TITLES_H
#define GAMEWIRE_CONFIG_TITLES_H

#include "config/compiler/draft.h"

typedef enum gwi_title_kind {
    GWI_TITLE_UNKNOWN,
    GWI_TITLE_CELL,
    GWI_TITLE_MEMBERS, // as in reward.id
    GWI_TITLE_ITEMS,   // as in drops[0]
    GWI_TITLE_ROWS,    // as in drops[]: its one part, in each row of the record that fills it
} gwi_title_kind;

typedef struct gwi_title {
    gwi_title_kind kind;
    uint32_t source;                // of its first cell
    const char *name;               // of a member
    gwi_node blank;                 // a node with that name, which is stored once for all records
    int64_t position;               // of an item
    const gwi_draft_column *column; // of a cell, until the columns are grouped
    bool lines_up;                  // its list has an item for every row, as those beside it have
    bool has_defaults;              // so it has those items even if no row fills one
    bool is_level;                  // it is the struct that each row gives to a list
    const gwi_sheet_row *above;     // the last row that filled it
    GWI_ARRAY(struct gwi_title *) parts;
} gwi_title;

// These give NULL if there is no memory.
gwi_title *gwi_make_title(gwi_build *build, gwi_title_kind kind, uint32_t source);
gwi_title *gwi_add_title(gwi_build *build, gwi_title *whole, gwi_title *part);

#endif
