#include "tests/support/support.h"

void test_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text, part);
    _fail(file, line);
}

static void *heap_allocate(size_t size, void *user)
{
    test_heap *heap = user;
    if (++heap->allocations == heap->fail_at)
        return NULL;
    size_t live = atomic_fetch_add(&heap->live_bytes, size) + size;
    if (live > heap->peak_bytes)
        heap->peak_bytes = live;
    return malloc(size);
}

static void heap_release(void *memory, size_t size, void *user)
{
    test_heap *heap = user;
    heap->live_bytes -= size;
    free(memory);
}

gw_allocator test_allocator(test_heap *heap)
{
    return (gw_allocator){heap_allocate, heap_release, heap};
}
