// All memory comes through an object's allocator.
#ifndef GAMEWIRE_BASE_MEMORY_H
#define GAMEWIRE_BASE_MEMORY_H

#include <gamewire/base.h>

void *gwi_allocate(const gw_allocator *allocator, size_t size);
void *gwi_allocate_zeroed(const gw_allocator *allocator, size_t size);
// Zeroed memory for a new object, or NULL and an error.
void *gwi_create(const gw_allocator *allocator, size_t size, gw_error *error);
// Takes NULL. The allocator may lie inside `memory`.
void gwi_release(const gw_allocator *allocator, void *memory, size_t size);
// Moves an array to one of at least `needed` items and updates `capacity`. NULL leaves both as they were.
void *gwi_grow(const gw_allocator *allocator, void *items, size_t item_size, size_t *capacity, size_t needed);

// Lets AddressSanitizer see the objects inside a pool.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GWI_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(GWI_ASAN)
#include <sanitizer/asan_interface.h>
#define GWI_POISON(memory, size) __asan_poison_memory_region(memory, size)
#define GWI_UNPOISON(memory, size) __asan_unpoison_memory_region(memory, size)
#else
#define GWI_POISON(memory, size) ((void)(memory), (void)(size))
#define GWI_UNPOISON(memory, size) ((void)(memory), (void)(size))
#endif

#endif
