// A header in words, one for each top row: "skip names groups types skip".
#include "config/compiler/header.h"

enum {
    SKIP,
    NAMES,
    GROUPS,
    TYPES,
    LETTERS, // which takes no row
    ROLE_COUNT,
    MAX_HEADER_ROWS = 4096,
};

static const char *const role_words[] = {"skip", "names", "groups", "types", "letters"};

// ROLE_COUNT for any other word.
static int take_role(gw_text *words)
{
    gw_text word = gwi_text_take_until(words, " ,");
    while (gwi_skip(words, " ") || gwi_skip(words, ","))
        continue;
    int role = 0;
    while (role < ROLE_COUNT && !gwi_text_is(word, role_words[role]))
        role++;
    return role;
}

bool gwi_is_header_description(const char *words)
{
    size_t counts[ROLE_COUNT + 1] = {0};
    for (gw_text rest = gwi_trim(gwi_text(words)); rest.size;)
        counts[take_role(&rest)]++;
    return counts[NAMES] + counts[LETTERS] >= 1 && counts[NAMES] <= GWI_MAX_LEVELS && counts[GROUPS] <= 1 &&
           counts[TYPES] <= 1 && counts[ROLE_COUNT] == 0;
}

bool gwi_describe_header(const gwi_header *head)
{
    if (head->is_described)
        return true;
    const gwi_sheet_row *rows[] = {[NAMES] = head->names, [GROUPS] = head->groups, [TYPES] = head->types};
    uint32_t first = head->sheet->rows.items->number, count = head->data[-1].number - first + 1;
    if (count > MAX_HEADER_ROWS)
        return gwi_error(head->build, gwi_place_of(head->sheet, head->names, 0),
                         "the header is over the limit of %d rows", MAX_HEADER_ROWS);
    gwi_chars words = {0};
    for (uint32_t i = 0; i < count; i++) {
        int role = TYPES;
        while (role > SKIP && !(rows[role] && rows[role]->number == first + i))
            role--;
        for (uint32_t level = 0; level < head->subtitle_count; level++)
            role = head->subtitles[level]->number == first + i ? NAMES : role;
        if (!gwi_append(head->build, &words, role_words[role], strlen(role_words[role])) ||
            !GWI_PUSH(head->build, &words, i + 1 < count ? ' ' : '\0'))
            return false;
    }
    head->table->settings.header = words.items;
    return true;
}

const char *gwi_header_without_types(gwi_build *build, const char *words)
{
    const char *types = words ? strstr(words, role_words[TYPES]) : NULL;
    return types ? gwi_join(build, gwi_keep(build, (gw_text){words, (size_t)(types - words)}), role_words[SKIP],
                            types + strlen(role_words[TYPES]))
                 : NULL;
}

static bool is_remark(const gwi_header *head, const gwi_sheet_row *row)
{
    return gwi_is_comment(head, row) && gwi_shape_of(head->sheet, row).filled == 1 && head->is_described &&
           head->table->style == GWI_PLAIN;
}

static bool looks_like_groups(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    return gwi_holds_groups(sheet, row) ||
           (gwi_holds_digits(sheet, row) && gwi_text_is(gwi_text_at(sheet, row, gwi_first_filled(sheet, row)), "3"));
}

// A blank row counts, or an empty row of descriptions would cost the first row of data. Neither it nor a
// comment of one cell is ever the names or the types.
bool gwi_follow_description(gwi_header *head)
{
    const gwi_sheet_row *rows[ROLE_COUNT + 1] = {0}, *row = head->sheet->rows.items;
    const char *description = head->table->settings.header;
    uint32_t number = row->number;
    head->subtitle_count = 0;
    for (gw_text words = gwi_trim(gwi_text(description)); words.size;) {
        int role = take_role(&words);
        head->has_letters |= role == LETTERS;
        if (head->has_letters && head->table->style != GWI_PLAIN)
            return gwi_error(head->build, gwi_place_of(head->sheet, NULL, 0),
                             "a Luban or StarForce sheet names its own columns; take letters out of --header");
        if (role == LETTERS)
            continue;
        bool is_needed = role == NAMES || role == TYPES;
        while (is_needed && row < head->end && is_remark(head, row))
            row++;
        if (row == head->end && is_needed)
            return gwi_error(head->build, gwi_place_of(head->sheet, NULL, 0),
                             "the sheet ends before the row of %s in --header %s", role_words[role],
                             GWI_QUOTE(description));
        if (role == GROUPS && row < head->end && row->number != number && looks_like_groups(head->sheet, row))
            return gwi_error(head->build, gwi_place_of(head->sheet, row, 0),
                             "this row looks like the groups, but the blank row above stands for them; remove that, "
                             "or put a skip for it in --header");
        if (row < head->end && (is_needed || row->number == number)) {
            number = row->number;
            *(role == NAMES && rows[NAMES] ? &head->subtitles[head->subtitle_count++] : &rows[role]) = row++;
        }
        number++;
    }
    head->names = rows[NAMES];
    head->groups = rows[GROUPS];
    head->types = rows[TYPES];
    head->data = row;
    return true;
}
