// Shows AddressSanitizer which objects are idle, also when only the game was built with it.
#ifndef GAMEWIRE_POOL_POISON_H
#define GAMEWIRE_POOL_POISON_H

#include "base/memory.h"

#if defined(__ELF__) && !defined(__SANITIZE_ADDRESS__) && !defined(GWI_ASAN)
__attribute__((weak)) void __asan_poison_memory_region(void const volatile *memory, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(void const volatile *memory, size_t size);
#define GWI_UNDER_ASAN (__asan_poison_memory_region != NULL)
#define GWI_HIDE(memory, size) (GWI_UNDER_ASAN ? __asan_poison_memory_region(memory, size) : (void)0)
#define GWI_SHOW(memory, size) (GWI_UNDER_ASAN ? __asan_unpoison_memory_region(memory, size) : (void)0)
#else
#if defined(__SANITIZE_ADDRESS__) || defined(GWI_ASAN)
#define GWI_UNDER_ASAN true
#else
#define GWI_UNDER_ASAN false
#endif
#define GWI_HIDE GWI_POISON
#define GWI_SHOW GWI_UNPOISON
#endif

#endif
