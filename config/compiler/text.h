// The words and blanks of a cell. Nothing here depends on the locale.
#ifndef GAMEWIRE_CONFIG_TEXT_H
#define GAMEWIRE_CONFIG_TEXT_H

#include "base/text.h"
#include "config/format.h"

GWI_INLINE bool gwi_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

// In these, ASCII letter case does not matter.
bool gwi_starts_with(gw_text text, const char *prefix);
// The position of `text` among words that are separated by '|', or -1.
int gwi_word_number(gw_text text, const char *words);
// As a spreadsheet names it: A for 1, and AA for 27. Returns how many there are.
size_t gwi_column_letters(uint32_t column, char letters[8]);
// Removes the prefix, if it is there.
bool gwi_skip(gw_text *text, const char *prefix);

gw_text gwi_trim_slowly(gw_text text);

// Without the blanks at both ends, no-break and ideographic spaces among them.
GWI_INLINE gw_text gwi_trim(gw_text text)
{
    bool is_bare = text.size && (signed char)text.data[0] > ' ' && (signed char)text.data[text.size - 1] > ' ';
    return is_bare ? text : gwi_trim_slowly(text);
}

#endif
