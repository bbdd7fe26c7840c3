// bench_pool [LIVE]: nanoseconds to acquire, write and release, beside glibc, mimalloc and boost::pool.
#include "bench/race.h"
#include <gamewire/pool.h>

#include <boost/pool/pool.hpp>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <mimalloc.h>
#include <numeric>
#include <random>

namespace
{

// Linking mimalloc replaces malloc, so glibc's own is looked up.
void *const libc = dlopen("libc.so.6", RTLD_NOW);
const auto glibc_malloc = reinterpret_cast<void *(*)(size_t)>(dlsym(libc, "malloc"));
const auto glibc_free = reinterpret_cast<void (*)(void *)>(dlsym(libc, "free"));

struct glibc_heap {
    size_t size;
    void *acquire() const
    {
        return glibc_malloc(size);
    }
    static void release(void *object)
    {
        glibc_free(object);
    }
};

struct mimalloc_heap {
    size_t size;
    void *acquire() const
    {
        return size <= MI_SMALL_SIZE_MAX ? mi_malloc_small(size) : mi_malloc(size);
    }
    static void release(void *object)
    {
        mi_free(object);
    }
};

struct boost_heap {
    boost::pool<> *pool;
    void *acquire() const
    {
        return pool->malloc();
    }
    void release(void *object) const
    {
        pool->free(object);
    }
};

void touch(void *object, void *)
{
    keep(object);
}

void (*volatile const hook)(void *, void *) = touch;

template <class Heap> struct with_hooks {
    Heap heap;
    void *acquire() const
    {
        void *object = heap.acquire();
        hook(object, nullptr);
        return object;
    }
    void release(void *object) const
    {
        hook(object, nullptr);
        heap.release(object);
    }
};

// The least that reuse in order of release can cost: a stack of pointers, with no limit and no check.
struct bare_stack {
    void ***top;
    void *acquire() const
    {
        return *--*top;
    }
    void release(void *object) const
    {
        *(*top)++ = object;
    }
};

std::shared_ptr<gw_pool> make_pool(size_t size, size_t initial_count, bool hooks)
{
    gw_pool_desc desc{};
    desc.object_size = size;
    desc.initial_count = initial_count;
    desc.on_acquire = desc.on_release = hooks ? touch : nullptr;
    desc.allocator.allocate = [](size_t bytes, void *) { return glibc_malloc(bytes); };
    desc.allocator.release = [](void *memory, size_t, void *) { glibc_free(memory); };
    return {gw_pool_create(&desc, nullptr), gw_pool_destroy};
}

struct gamewire_heap {
    gw_pool *pool;
    void *acquire() const
    {
        return gw_pool_acquire(pool);
    }
    void release(void *object) const
    {
        if (gw_pool_release(pool, object) != GW_OK)
            abort();
    }
};

enum pattern {
    last_in_first_out,
    random_replacement,
    free_all_and_refill
};
const char *const pattern_names[] = {"last in, first out", "random replacement", "free all shuffled, refill"};

template <class Heap> void *spawn(Heap heap, uint64_t value)
{
    auto *object = static_cast<uint64_t *>(heap.acquire());
    *object = value;
    keep(object);
    return object;
}

// `order` is a run of shuffles of the live objects.
template <class Heap> void run(Heap heap, pattern which, void **live, size_t count, const std::vector<uint32_t> &order)
{
    if (which == last_in_first_out) {
        for (uint32_t i : order)
            heap.release(spawn(heap, i));
    } else if (which == random_replacement) {
        for (uint32_t i : order) {
            heap.release(live[i]);
            live[i] = spawn(heap, i);
        }
    } else {
        for (const uint32_t *shuffle = order.data(); shuffle < order.data() + order.size(); shuffle += count) {
            for (size_t i = 0; i < count; i++)
                heap.release(live[shuffle[i]]);
            for (size_t i = 0; i < count; i++)
                live[i] = spawn(heap, i);
        }
    }
}

template <class Heap>
std::function<void()> contender(Heap heap, size_t live, pattern which, const std::vector<uint32_t> &order)
{
    std::shared_ptr<void *[]> objects(new void *[live], [heap, live](void **all) {
        std::for_each(all, all + live, [heap](void *object) { heap.release(object); });
        delete[] all;
    });
    std::generate_n(objects.get(), live, [heap] { return spawn(heap, 0); });
    return [=, &order] { run(heap, which, objects.get(), live, order); };
}

} // namespace

int main(int argc, char **argv)
{
    size_t live = std::max<size_t>(argc > 1 ? strtoul(argv[1], nullptr, 10) : 10000, 1);
    const size_t rounds = 45; // many short ones, so that few are interrupted
    std::mt19937 random(1);
    std::vector<uint32_t> order, shuffle(live);
    std::iota(shuffle.begin(), shuffle.end(), 0);
    while (order.size() < 100000) {
        std::shuffle(shuffle.begin(), shuffle.end(), random);
        order.insert(order.end(), shuffle.begin(), shuffle.end());
    }
    printf("ns to acquire, write and release, with %zu live objects\n", live);
    printf("%-26s %6s %7s %9s %7s %7s %15s %15s %15s %16s\n", "", "bytes", "glibc", "mimalloc", "boost", "stack",
           "gamewire, sized", "grown from 0", "with hooks", "best with hooks");
    for (pattern which : {last_in_first_out, random_replacement, free_all_and_refill}) {
        for (size_t size : {size_t(40), size_t(64), size_t(200), size_t(1024)}) {
            boost::pool<> boost_pool(size);
            auto sized = make_pool(size, live + 1, false), grown = make_pool(size, 0, false),
                 hooked = make_pool(size, live + 1, true);
            auto stacked = make_pool(size, live + 1, false);
            std::vector<void *> stack(live + 1);
            std::generate(stack.begin(), stack.end(), [&] { return gw_pool_acquire(stacked.get()); });
            void **top = stack.data() + stack.size();
            auto ns = race({contender(glibc_heap{size}, live, which, order),
                            contender(mimalloc_heap{size}, live, which, order),
                            contender(boost_heap{&boost_pool}, live, which, order),
                            contender(gamewire_heap{sized.get()}, live, which, order),
                            contender(gamewire_heap{grown.get()}, live, which, order),
                            contender(bare_stack{&top}, live, which, order)},
                           order.size(), rounds);
            double best = std::min(ns[0], ns[1]);
            // A race of its own, since two contenders in one heap would scatter each other's objects.
            auto hooks = race({contender(with_hooks<glibc_heap>{{size}}, live, which, order),
                               contender(with_hooks<mimalloc_heap>{{size}}, live, which, order),
                               contender(gamewire_heap{hooked.get()}, live, which, order)},
                              order.size(), rounds);
            double best_hooked = std::min(hooks[0], hooks[1]);
            printf("%-26s %6zu %7.1f %9.1f %7.1f %7.1f %7.1f (%.2fx) %7.1f (%.2fx) %7.1f (%.2fx) %16.1f\n",
                   pattern_names[which], size, ns[0], ns[1], ns[2], ns[5], ns[3], best / ns[3], ns[4], best / ns[4],
                   hooks[2], best_hooked / hooks[2], best_hooked);
        }
    }
}
