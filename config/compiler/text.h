// Slices of text. Nothing here depends on the locale.
#ifndef GAMEWIRE_CONFIG_TEXT_H
#define GAMEWIRE_CONFIG_TEXT_H

#include "config/format.h"

typedef struct gwi_text {
    const char *bytes;
    size_t size;
} gwi_text;

GWI_INLINE gwi_text gwi_text_of(const char *string)
{
    return (gwi_text){string, strlen(string)};
}

GWI_INLINE gwi_text gwi_after(gwi_text text, size_t count)
{
    return (gwi_text){text.bytes + count, text.size - count};
}

GWI_INLINE bool gwi_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

GWI_INLINE bool gwi_is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

// In these, ASCII letter case does not matter.
bool gwi_starts_with(gwi_text text, const char *prefix);
bool gwi_equals(gwi_text text, const char *word);
// The position of `text` among words that are separated by '|', or -1.
int gwi_word_number(gwi_text text, const char *words);
// Removes the prefix, if it is there.
bool gwi_skip(gwi_text *text, const char *prefix);

// Removes and returns what comes before the first of the characters in `stops`.
gwi_text gwi_take_until(gwi_text *text, const char *stops);

gwi_text gwi_trim_slowly(gwi_text text);

// Without the blanks at both ends, no-break and ideographic spaces among them.
GWI_INLINE gwi_text gwi_trim(gwi_text text)
{
    bool is_bare = text.size && (signed char)text.bytes[0] > ' ' && (signed char)text.bytes[text.size - 1] > ' ';
    return is_bare ? text : gwi_trim_slowly(text);
}

#endif
