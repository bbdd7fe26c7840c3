#include "game/assets/loader.h"

#include "base/windows/win32.h"

void gwi_discard_pages(void *pages, size_t size)
{
    VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE);
    VirtualUnlock(pages, size); // for pages that are not locked, this takes them out of the working set
}
