// Letter case without the locale.
#ifndef GAMEWIRE_BASE_ASCII_H
#define GAMEWIRE_BASE_ASCII_H

static inline char gwi_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

// Orders names without regard to letter case.
static inline int gwi_compare_names(const char *a, const char *b)
{
    while (*a && gwi_lower(*a) == gwi_lower(*b))
        a++, b++;
    return (unsigned char)gwi_lower(*a) - (unsigned char)gwi_lower(*b);
}

#endif
