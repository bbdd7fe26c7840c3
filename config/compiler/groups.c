// The marks that say whether a column is for the client or the server.
#include "config/compiler/header.h"

// In Chinese: front end, client, and two words for both ends.
#define CLIENT_WORDS                        \
    "c|client|cs|sc|a|all|both|common|"     \
    "\xe5\x89\x8d\xe7\xab\xaf|"             \
    "\xe5\xae\xa2\xe6\x88\xb7\xe7\xab\xaf|" \
    "\xe5\x89\x8d\xe5\x90\x8e\xe7\xab\xaf|" \
    "\xe5\x8f\x8c\xe7\xab\xaf"
// Back end, and two words for server.
#define SERVER_WORDS                        \
    "s|server|"                             \
    "\xe5\x90\x8e\xe7\xab\xaf|"             \
    "\xe6\x9c\x8d\xe5\x8a\xa1\xe5\x99\xa8|" \
    "\xe6\x9c\x8d\xe5\x8a\xa1\xe7\xab\xaf"

gwi_group gwi_group_of(gw_text marks)
{
    if (gwi_word_number(marks, "none|0") >= 0)
        return GWI_FOR_NOBODY;
    if (gwi_word_number(marks, "1|2|3") >= 0) // a bit for each end
        return *marks.data == '2' ? GWI_FOR_SERVER : GWI_FOR_CLIENT;
    bool has_client = marks.size == 0;
    for (; marks.size; marks = gwi_text_after(marks, marks.size > 0)) {
        gw_text mark = gwi_trim(gwi_text_take_until(&marks, ",/|"));
        if (gwi_word_number(mark, CLIENT_WORDS) >= 0)
            has_client = true;
        else if (gwi_word_number(mark, SERVER_WORDS) < 0)
            return GWI_NO_GROUP;
    }
    return has_client ? GWI_FOR_CLIENT : GWI_FOR_SERVER;
}

bool gwi_holds_groups(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    bool has_server = false;
    for (uint32_t column = 0; column < row->cell_count; column++) {
        gwi_group group = gwi_group_of(gwi_text_at(sheet, row, column));
        if (group == GWI_NO_GROUP || gwi_is_value(sheet, row, column))
            return false;
        has_server |= group == GWI_FOR_SERVER;
    }
    return has_server;
}

bool gwi_holds_digits(const gwi_sheet *sheet, const gwi_sheet_row *row)
{
    uint32_t marks = 0, filled = gwi_shape_of(sheet, row).filled;
    for (uint32_t column = 0; column < row->cell_count; column++)
        marks += gwi_word_number(gwi_text_at(sheet, row, column), "0|1|2|3") >= 0;
    return marks == filled ? marks > 1 : marks > 2 && marks + 1 == filled;
}
