// A circular doubly linked list whose links lie inside the items. A zeroed link is in no list.
#ifndef GAMEWIRE_BASE_LIST_H
#define GAMEWIRE_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define GWI_OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

typedef struct gwi_link {
    struct gwi_link *previous, *next;
} gwi_link;

static inline void gwi_list_init(gwi_link *list)
{
    list->previous = list->next = list;
}

static inline bool gwi_list_empty(const gwi_link *list)
{
    return list->next == list;
}

// Does nothing if the link is in a list already.
static inline void gwi_list_append(gwi_link *list, gwi_link *link)
{
    if (link->next)
        return;
    *link = (gwi_link){list->previous, list};
    list->previous = list->previous->next = link;
}

static inline void gwi_list_remove(gwi_link *link)
{
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (gwi_link){0};
}

static inline gwi_link *gwi_list_take(gwi_link *list)
{
    gwi_link *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    list->next->previous = list;
    *first = (gwi_link){0};
    return first;
}

// Moves every item of `from` to the front of `to`.
static inline void gwi_list_move(gwi_link *to, gwi_link *from)
{
    if (gwi_list_empty(from))
        return;
    from->previous->next = to->next;
    to->next->previous = from->previous;
    to->next = from->next;
    to->next->previous = to;
    gwi_list_init(from);
}

#endif
