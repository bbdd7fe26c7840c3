// The few things that C11 has no word for.
#ifndef GAMEWIRE_BASE_COMPILER_H
#define GAMEWIRE_BASE_COMPILER_H

#if defined(__MINGW32__) && !defined(__clang__)
#define GWI_PRINTF(text, arguments) __attribute__((format(gnu_printf, text, arguments)))
#elif defined(__GNUC__)
#define GWI_PRINTF(text, arguments) __attribute__((format(printf, text, arguments)))
#else
#define GWI_PRINTF(text, arguments)
#endif

#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
#define GWI_INLINE static inline __attribute__((always_inline))
#define GWI_UNROLL _Pragma("GCC unroll 4")
#else
#define GWI_INLINE static inline
#define GWI_UNROLL
#endif

#if defined(__GNUC__)
#define GWI_APART __attribute__((noinline)) // keeps its frame and registers out of a hot caller
#define GWI_COLD __attribute__((cold, noinline))
#define GWI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GWI_PREFETCH(address) __builtin_prefetch(address)
#else
#define GWI_APART
#define GWI_COLD
#define GWI_UNLIKELY(condition) (condition)
#define GWI_PREFETCH(address) ((void)0)
#endif

#define GWI_PREFETCH_BYTES 1024 // how far ahead, in memory that another core had last

// Takes a cache line from another core ahead of a write. For x86, compilers emit that only with an extra flag.
#if defined(__GNUC__) && defined(__x86_64__)
#define GWI_PREFETCH_TO_WRITE(address) __asm__("prefetchw (%0)" : : "r"(address))
#elif defined(__GNUC__)
#define GWI_PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#else
#define GWI_PREFETCH_TO_WRITE(address) ((void)0)
#endif

#define GWI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GWI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GWI_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
