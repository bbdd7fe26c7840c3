// Freeing an asset's bytes. The system takes time by the page to take memory back, so the pages of a large asset are
// given back in steps, which leaves `free` little to do.
#include "game/assets/loader.h"

enum {
    STEP_BYTES = 256 << 10, // a multiple of every system's page
    LARGE_BYTES = 4 * STEP_BYTES,
};

// It lies at the start of the bytes.
typedef struct discarded {
    struct discarded *next;
    char *untouched, *end; // the part whose pages have yet to go
} discarded;

// What the game's own allocator does with its pages is its own affair.
void gwi_discard(loader *from, gwi_contents *contents)
{
    if (contents->size < LARGE_BYTES || from->desc.allocator.allocate) {
        gwi_contents_free(contents, &from->desc.allocator);
        return;
    }
    discarded *large = (discarded *)(void *)contents->bytes;
    char *behind = (char *)(large + 1);
    *large =
        (discarded){from->discarded, behind + (0 - (uintptr_t)behind) % STEP_BYTES, contents->bytes + contents->size};
    from->discarded = large;
    *contents = (gwi_contents){0};
}

static void free_first(loader *from)
{
    discarded *large = from->discarded;
    from->discarded = large->next;
    gwi_contents_free(&(gwi_contents){(char *)large, (size_t)(large->end - (char *)large)}, &from->desc.allocator);
}

bool gwi_discard_step(loader *from)
{
    discarded *large = from->discarded;
    if (!large)
        return false;
    if (large->end - large->untouched < STEP_BYTES) {
        free_first(from);
    } else {
        gwi_discard_pages(large->untouched, STEP_BYTES);
        large->untouched += STEP_BYTES;
    }
    return true;
}

bool gwi_discard_is_behind(const loader *from)
{
    return from->discarded && from->discarded->next;
}

void gwi_discard_finish(loader *from)
{
    while (from->discarded)
        free_first(from);
}
