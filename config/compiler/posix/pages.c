#include "config/compiler/platform.h"

#include "base/memory.h"
#include <stdlib.h>
#include <sys/mman.h>

void *gwi_allocate_pages(const gw_allocator *allocator, size_t size)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = 2 << 20;
    if (!allocator->allocate && size >= huge_page / 2) {
        size = (size + huge_page - 1) / huge_page * huge_page;
        void *memory = aligned_alloc(huge_page, size);
        if (memory)
            madvise(memory, size, MADV_HUGEPAGE);
        return memory;
    }
#endif
    return gwi_allocate(allocator, size);
}
