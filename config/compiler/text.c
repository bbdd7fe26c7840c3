#include "config/compiler/text.h"

static bool same_letters(const char *a, const char *b, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (gwi_lower(a[i]) != gwi_lower(b[i]))
            return false;
    return true;
}

bool gwi_starts_with(gwi_text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && same_letters(text.bytes, prefix, size);
}

bool gwi_equals(gwi_text text, const char *word)
{
    return text.size == strlen(word) && same_letters(text.bytes, word, text.size);
}

int gwi_word_number(gwi_text text, const char *words)
{
    for (int number = 0;; number++) {
        size_t size = strcspn(words, "|");
        if (size == text.size && same_letters(text.bytes, words, size))
            return number;
        if (!words[size])
            return -1;
        words += size + 1;
    }
}

bool gwi_skip(gwi_text *text, const char *prefix)
{
    if (!gwi_starts_with(*text, prefix))
        return false;
    *text = gwi_after(*text, strlen(prefix));
    return true;
}

gwi_text gwi_take_until(gwi_text *text, const char *stops)
{
    gwi_text taken = {text->bytes, 0};
    while (taken.size < text->size && !gwi_is_one_of(text->bytes[taken.size], stops))
        taken.size++;
    *text = gwi_after(*text, taken.size);
    return taken;
}

static bool is_blank(const char *bytes, size_t size)
{
    if (size == 1)
        return *bytes == ' ' || (*bytes >= '\t' && *bytes <= '\r');
    return size == 2 ? memcmp(bytes, "\xc2\xa0", 2) == 0 : memcmp(bytes, "\xe3\x80\x80", 3) == 0;
}

gwi_text gwi_trim_slowly(gwi_text text)
{
    for (size_t size = 1; size <= 3 && size <= text.size; size++) {
        if (is_blank(text.bytes, size))
            text = gwi_after(text, size);
        else if (is_blank(text.bytes + text.size - size, size))
            text.size -= size;
        else
            continue;
        size = 0;
    }
    return text;
}
