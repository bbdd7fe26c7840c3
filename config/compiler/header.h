// What the readers of each layout of header rows share.
#ifndef GAMEWIRE_CONFIG_HEADER_H
#define GAMEWIRE_CONFIG_HEADER_H

#include "config/compiler/draft.h"

enum {
    GWI_HEADER_ROWS = 32, // how far down the names may be
    GWI_MAX_LEVELS = 8,   // of titles
};

// Ends a message, and takes the table's name.
#define GWI_SCHEMA_ADVICE(setting) "put {\"tables\": {\"%s\": {" setting "}}} in a schema.json among the sources"

typedef struct gwi_header {
    gwi_compiler *compiler;
    gwi_build *build;
    gwi_draft *table;
    gwi_sheet *sheet;
    const gwi_sheet_row *names, *types, *groups; // the last two may be NULL, and the first until gwi_complete_names
    const gwi_sheet_row *data, *end;
    const gwi_sheet_row *subtitles[GWI_MAX_LEVELS - 1]; // the further rows of names
    uint32_t subtitle_count;
    gwi_sheet_row joined_titles; // stands in for the names
    const char **separators;     // for each column, from Luban's titles; or NULL
    const char *row_mark;        // the layout's own way to leave a row out...
    uint32_t margin;             // ...and the column in which it stands
    bool has_typed_names;        // as in price:int
    bool has_letters;            // a column with no name of its own goes by its letter
    bool is_numbered;            // it is SaintCoinach's layout, in which such a column goes by its number
    bool is_described;           // by the user
    bool has_large_title;        // which may as well be data
    bool has_totals;
    uint32_t marked_rows;              // that are kept, though they start like comments
    bool is_reported[GWI_MAX_COLUMNS]; // the columns without a name
} gwi_header;

static inline bool gwi_is_ignored_name(gw_text name)
{
    return name.size == 0 || (*name.data == '#' && !gwi_starts_with(name, "# of ")); // which means "number of"
}

typedef struct gwi_row_shape {
    uint32_t filled, id_column;
    bool has_id, has_values; // values: numbers, dates and the like, which no one names a column
} gwi_row_shape;

gwi_row_shape gwi_shape_of(const gwi_sheet *sheet, const gwi_sheet_row *row);

// True if it has reported the row, which would be the table's next, as one of sums.
bool gwi_refuse_total(gwi_header *head, const gwi_sheet_row *row);

// Both take a table whose columns and rows are known.
void gwi_check_short_rows(const gwi_header *head);
bool gwi_fill_merges(const gwi_header *head, gwi_sheet_row *rows); // false if merges hide the names

bool gwi_is_value(const gwi_sheet *sheet, const gwi_sheet_row *row, uint32_t column);
// How many of its cells have a space or a letter outside ASCII.
uint32_t gwi_count_prose(const gwi_sheet *sheet, const gwi_sheet_row *row);
// Whether the text is surely a type, unlike "date" or "text", which may as well be data.
bool gwi_is_sure_type(const gwi_header *head, gw_text text);

typedef enum gwi_group {
    GWI_NO_GROUP, // a word that we do not know
    GWI_FOR_CLIENT,
    GWI_FOR_SERVER,
    GWI_FOR_NOBODY,
} gwi_group;

// groups.c
gwi_group gwi_group_of(gw_text marks);
// Whether it has only marks such as c and s, and some are for the server.
bool gwi_holds_groups(const gwi_sheet *sheet, const gwi_sheet_row *row);
// Whether it has only the marks 0 to 3, but for a slip or a legend. It may as well be data.
bool gwi_holds_digits(const gwi_sheet *sheet, const gwi_sheet_row *row);

// header_words.c: a layout finds its rows and puts them in words, unless the user has. Only the words are followed.
bool gwi_describe_header(const gwi_header *head);
bool gwi_follow_description(gwi_header *head);
const char *gwi_header_without_types(gwi_build *build, const char *words); // NULL if it has none

// header_advice.c: the names, types and groups in any order among the rows from `data` on. Each may be NULL.
gwi_header gwi_sort_top_rows(const gwi_header *head);
// Reports that `row` holds what was not guessed, and gives the description of `sorted`. Returns false.
bool gwi_advise_header(const gwi_header *sorted, const gwi_sheet_row *row, const char *holds);

// header_titles.c: gives each column a name of one level, such as reward.id or drops[0].id.
bool gwi_join_titles(gwi_header *head);
// Names the columns that go by their letter or number, and takes the # off the key.
bool gwi_complete_names(gwi_header *head);
bool gwi_is_subtitle(const gwi_header *head, const gwi_sheet_row *row);

// The built-in layouts.
bool gwi_guess_plain_header(gwi_header *head);
bool gwi_check_first_name(const gwi_header *head);
// Whether a # would leave out the first column, though the sheet has no id and the schema does not name it.
bool gwi_has_marked_key(const gwi_header *head);
bool gwi_find_starforce_header(gwi_header *head);
bool gwi_find_numbered_header(gwi_header *head);
const gwi_sheet_row *gwi_find_luban_header(const gwi_sheet *sheet);
bool gwi_is_luban_vertical(const gwi_sheet *sheet);
bool gwi_read_luban_header(gwi_header *head, const gwi_sheet_row *start);

// left_out.c: between them, these see every filled cell that is in no column of a kept row.
bool gwi_is_comment(const gwi_header *head, const gwi_sheet_row *row);
void gwi_account_for_header(const gwi_header *head);
bool gwi_account_for_row(gwi_header *head, const gwi_sheet_row *row); // true if it is data
void gwi_check_vertical_titles(const gwi_header *head);
void gwi_account_for_marked_column(gwi_build *build, const gwi_draft *table, gw_text name, uint32_t source,
                                   gwi_place place);

#endif
