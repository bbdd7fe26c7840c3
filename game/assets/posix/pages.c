#include "game/assets/loader.h"

#include <sys/mman.h>

void gwi_discard_pages(void *pages, size_t size)
{
    madvise(pages, size, MADV_DONTNEED);
}
