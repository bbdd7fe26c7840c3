// The priority queue of reads, and the threads that work through it.
#include "game/assets/loader.h"

#include "base/system.h"

enum {
    READ_AHEAD_BYTES = 64 << 20, // with this much waiting for the game's thread, the others pause
};

static bool goes_before(const load *a, const load *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->serial < b->serial;
}

static void put(load_heap *heap, size_t position, load *asset)
{
    heap->loads[position] = asset;
    asset->position = position;
}

// Fills the hole at `position` with `asset`, and restores the order.
static void sift(load_heap *heap, size_t position, load *asset)
{
    for (; position && goes_before(asset, heap->loads[(position - 1) / 2]); position = (position - 1) / 2)
        put(heap, position, heap->loads[(position - 1) / 2]);
    for (size_t child; (child = 2 * position + 1) < heap->count; position = child) {
        child += child + 1 < heap->count && goes_before(heap->loads[child + 1], heap->loads[child]);
        if (!goes_before(heap->loads[child], asset))
            break;
        put(heap, position, heap->loads[child]);
    }
    put(heap, position, asset);
}

static load_heap *heap_of(loader *from, const load *asset)
{
    return asset->read == READ_QUEUED ? &from->queued : asset->read == READ_DONE ? &from->done : NULL;
}

// Moves the load from the heap of its old phase to that of the new, where they have one.
static void set_phase(loader *from, load *asset, read_phase phase)
{
    load_heap *heap = heap_of(from, asset);
    if (heap && heap->loads[--heap->count] != asset)
        sift(heap, asset->position, heap->loads[heap->count]);
    asset->read = phase;
    heap = heap_of(from, asset);
    if (heap)
        sift(heap, heap->count++, asset);
}

static bool reserve(loader *from, load_heap *heap)
{
    load **loads = gwi_grow(&from->desc.allocator, heap->loads, sizeof(load *), &heap->capacity, from->names.count);
    heap->loads = loads ? loads : heap->loads;
    return loads;
}

bool gwi_reader_reserve(loader *from)
{
    gwi_lock(&from->mutex);
    bool reserved = reserve(from, &from->queued) && reserve(from, &from->done);
    gwi_unlock(&from->mutex);
    return reserved;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_NEED_DEPTH
static void schedule(loader *from, load *asset, int priority)
{
    if (is_settled(asset) || (asset->read != READ_UNSCHEDULED && priority <= asset->priority))
        return;
    asset->priority = priority;
    set_phase(from, asset, asset->read == READ_UNSCHEDULED ? READ_QUEUED : asset->read);
    for (size_t i = 0; i < asset->job.edge_count; i++)
        schedule(from, asset->job.edges[i].target, priority);
}

void gwi_reader_schedule(loader *from, load *asset, int priority)
{
    gwi_lock(&from->mutex);
    schedule(from, asset, priority);
    gwi_unlock(&from->mutex);
}

// Called with the mutex held, which it lets go of meanwhile. A read that the deadline cuts short goes back into
// the queue, where a more urgent one can pass it.
static void run_read(loader *from, load *asset, uint64_t deadline)
{
    set_phase(from, asset, READ_RUNNING);
    gwi_unlock(&from->mutex);
    gw_status status = gwi_package_read_until(asset->entry, from->desc.max_asset_bytes, deadline, &asset->extraction,
                                              &asset->contents, &asset->error);
    asset->asset.bytes = asset->contents.bytes;
    asset->asset.size = asset->contents.size;
    if (status == GW_OK)
        gwi_load_run_hook(from, asset, from->desc.on_decode);
    gwi_lock(&from->mutex);
    set_phase(from, asset, status == GW_PENDING ? READ_QUEUED : READ_DONE);
    from->done_bytes += status == GW_PENDING ? 0 : asset->contents.size;
}

static void work(void *argument);

// Called with the mutex held.
static void add_worker(loader *from)
{
    size_t wanted = GWI_MIN(from->queued.count + from->running, from->desc.max_concurrent);
    if (!from->stopping && from->worker_count < wanted &&
        gwi_thread_start(&from->workers[from->worker_count], work, from, NULL) == GW_OK)
        from->worker_count++;
}

// Starting a thread is slow, so each starts the next, and the game's thread pays for one.
static void work(void *argument)
{
    loader *from = argument;
    gwi_lock(&from->mutex);
    add_worker(from);
    while (!from->stopping) {
        if (!from->queued.count || from->done_bytes >= READ_AHEAD_BYTES) {
            gwi_condition_wait(&from->has_work, &from->mutex, GWI_NEVER);
            continue;
        }
        from->running++;
        run_read(from, from->queued.loads[0], GWI_NEVER);
        from->running--;
        gwi_condition_wake_all(&from->has_read);
    }
    gwi_unlock(&from->mutex);
}

// If no thread can be started, the updates do the reading.
void gwi_reader_wake(loader *from)
{
    if (from->desc.threadless)
        return;
    gwi_lock(&from->mutex);
    bool has_work = from->queued.count;
    if (has_work)
        add_worker(from);
    gwi_unlock(&from->mutex);
    if (has_work)
        gwi_condition_wake_all(&from->has_work);
}

static void take_done(loader *from, load *asset)
{
    if (from->done_bytes >= READ_AHEAD_BYTES)
        gwi_condition_wake_all(&from->has_work);
    from->done_bytes -= asset->contents.size;
    set_phase(from, asset, READ_COLLECTED);
    from->stats.reads++;
}

void gwi_reader_finish(loader *from, load *asset)
{
    gwi_lock(&from->mutex);
    if (asset->read <= READ_QUEUED)
        run_read(from, asset, GWI_NEVER);
    while (asset->read == READ_RUNNING)
        gwi_condition_wait(&from->has_read, &from->mutex, GWI_NEVER);
    if (asset->read == READ_DONE)
        take_done(from, asset);
    gwi_unlock(&from->mutex);
}

load *gwi_reader_collect(loader *from, uint64_t deadline)
{
    gwi_lock(&from->mutex);
    if (!from->worker_count && from->queued.count && !from->done.count)
        run_read(from, from->queued.loads[0], deadline);
    load *asset = from->done.count ? from->done.loads[0] : NULL;
    if (asset)
        take_done(from, asset);
    gwi_unlock(&from->mutex);
    return asset;
}

bool gwi_reader_withdraw(loader *from, load *asset)
{
    gwi_lock(&from->mutex);
    if (asset->read == READ_QUEUED)
        set_phase(from, asset, READ_UNSCHEDULED);
    if (asset->read == READ_DONE)
        take_done(from, asset);
    bool withdrawn = asset->read != READ_RUNNING;
    gwi_unlock(&from->mutex);
    return withdrawn;
}

void gwi_reader_stop(loader *from)
{
    gwi_lock(&from->mutex);
    from->stopping = true;
    gwi_condition_wake_all(&from->has_work);
    gwi_unlock(&from->mutex);
    while (from->worker_count)
        gwi_thread_join(&from->workers[--from->worker_count]);
}
