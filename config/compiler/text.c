#include "config/compiler/text.h"

static bool same_letters(const char *a, const char *b, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (gwi_lower(a[i]) != gwi_lower(b[i]))
            return false;
    return true;
}

bool gwi_starts_with(gw_text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && same_letters(text.data, prefix, size);
}

int gwi_word_number(gw_text text, const char *words)
{
    for (int number = 0;; number++) {
        size_t size = strcspn(words, "|");
        if (size == text.size && same_letters(text.data, words, size))
            return number;
        if (!words[size])
            return -1;
        words += size + 1;
    }
}

bool gwi_skip(gw_text *text, const char *prefix)
{
    if (!gwi_starts_with(*text, prefix))
        return false;
    *text = gwi_text_after(*text, strlen(prefix));
    return true;
}

static bool is_blank(const char *bytes, size_t size)
{
    if (size == 1)
        return *bytes == ' ' || (*bytes >= '\t' && *bytes <= '\r');
    return size == 2 ? memcmp(bytes, "\xc2\xa0", 2) == 0 : memcmp(bytes, "\xe3\x80\x80", 3) == 0;
}

gw_text gwi_trim_slowly(gw_text text)
{
    for (size_t size = 1; size <= 3 && size <= text.size; size++) {
        if (is_blank(text.data, size))
            text = gwi_text_after(text, size);
        else if (is_blank(text.data + text.size - size, size))
            text.size -= size;
        else
            continue;
        size = 0;
    }
    return text;
}

size_t gwi_column_letters(uint32_t column, char letters[8])
{
    size_t count = 0;
    for (uint32_t rest = column; rest; rest = (rest - 1) / 26)
        count++;
    for (size_t at = count; at; column = (column - 1) / 26)
        letters[--at] = (char)('A' + (column - 1) % 26);
    letters[count] = '\0';
    return count;
}
