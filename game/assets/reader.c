// The priority queue of reads, and the threads that work through it.
#include "game/assets/loader.h"

#include "base/system.h"

static bool goes_before(const load *a, const load *b)
{
    return a->priority != b->priority ? a->priority > b->priority : a->serial < b->serial;
}

static void put(loader *from, size_t position, load *asset)
{
    from->queue[position] = asset;
    asset->queue_position = position;
}

// Fills the heap's hole at `position` with `asset`, and restores the order.
static void sift(loader *from, size_t position, load *asset)
{
    for (; position && goes_before(asset, from->queue[(position - 1) / 2]); position = (position - 1) / 2)
        put(from, position, from->queue[(position - 1) / 2]);
    for (size_t child; (child = 2 * position + 1) < from->queue_count; position = child) {
        child += child + 1 < from->queue_count && goes_before(from->queue[child + 1], from->queue[child]);
        if (!goes_before(from->queue[child], asset))
            break;
        put(from, position, from->queue[child]);
    }
    put(from, position, asset);
}

static void dequeue(loader *from, load *asset)
{
    if (asset->read != READ_QUEUED)
        return;
    asset->read = READ_UNSCHEDULED;
    load *last = from->queue[--from->queue_count];
    if (last != asset)
        sift(from, asset->queue_position, last);
}

// Creating is often slower than reading, so priority counts in this list too.
static void put_in_done(loader *from, load *asset)
{
    gwi_list_remove(&asset->done);
    gwi_link *before = &from->done;
    if (!gwi_list_empty(before) && GWI_OWNER(before->previous, load, done)->priority < asset->priority) {
        do
            before = before->next;
        while (GWI_OWNER(before, load, done)->priority >= asset->priority);
    }
    gwi_list_append(before, &asset->done);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GWI_MAX_NEED_DEPTH
static void schedule(loader *from, load *asset, int priority)
{
    if (is_settled(asset) || (asset->read != READ_UNSCHEDULED && priority <= asset->priority))
        return;
    asset->priority = priority;
    if (asset->read == READ_UNSCHEDULED) {
        asset->read = READ_QUEUED;
        asset->queue_position = from->queue_count++;
    }
    if (asset->read == READ_QUEUED)
        sift(from, asset->queue_position, asset);
    if (asset->read == READ_DONE)
        put_in_done(from, asset);
    for (size_t i = 0; i < asset->job.edge_count; i++)
        schedule(from, asset->job.edges[i].target, priority);
}

void gwi_reader_schedule(loader *from, load *asset, int priority)
{
    gwi_lock(&from->mutex);
    schedule(from, asset, priority);
    gwi_unlock(&from->mutex);
}

// Called with the mutex held, which it lets go of meanwhile.
static void run_read(loader *from, load *asset)
{
    dequeue(from, asset);
    asset->read = READ_RUNNING;
    gwi_unlock(&from->mutex);
    gw_status status = gwi_package_read(asset->entry, from->desc.max_asset_bytes, &asset->contents, &asset->error);
    asset->asset.bytes = asset->contents.bytes;
    asset->asset.size = asset->contents.size;
    if (status == GW_OK)
        gwi_load_run_hook(from, asset, from->desc.on_decode);
    gwi_lock(&from->mutex);
    asset->read = READ_DONE;
    put_in_done(from, asset);
}

static void work(void *argument)
{
    loader *from = argument;
    gwi_lock(&from->mutex);
    while (!from->stopping) {
        if (!from->queue_count) {
            gwi_condition_wait(&from->has_work, &from->mutex, GWI_NEVER);
            continue;
        }
        from->running++;
        run_read(from, from->queue[0]);
        from->running--;
        gwi_condition_wake_all(&from->has_read);
    }
    gwi_unlock(&from->mutex);
}

// If no thread can be started, the updates do the reading.
void gwi_reader_wake(loader *from)
{
    gwi_lock(&from->mutex);
    size_t queued = from->queue_count, wanted = GWI_MIN(queued + from->running, from->desc.max_concurrent);
    gwi_unlock(&from->mutex);
    if (!queued || from->desc.threadless)
        return;
    gwi_condition_wake_all(&from->has_work);
    while (from->worker_count < wanted &&
           gwi_thread_start(&from->workers[from->worker_count], work, from, NULL) == GW_OK)
        from->worker_count++;
}

static void take_done(loader *from, load *asset)
{
    gwi_list_remove(&asset->done);
    asset->read = READ_COLLECTED;
    from->stats.reads++;
}

void gwi_reader_finish(loader *from, load *asset)
{
    gwi_lock(&from->mutex);
    if (asset->read <= READ_QUEUED)
        run_read(from, asset);
    while (asset->read == READ_RUNNING)
        gwi_condition_wait(&from->has_read, &from->mutex, GWI_NEVER);
    if (asset->read == READ_DONE)
        take_done(from, asset);
    gwi_unlock(&from->mutex);
}

load *gwi_reader_collect(loader *from)
{
    gwi_lock(&from->mutex);
    if (!from->worker_count && from->queue_count && gwi_list_empty(&from->done))
        run_read(from, from->queue[0]);
    load *asset = gwi_list_empty(&from->done) ? NULL : GWI_OWNER(from->done.next, load, done);
    if (asset)
        take_done(from, asset);
    gwi_unlock(&from->mutex);
    return asset;
}

bool gwi_reader_withdraw(loader *from, load *asset)
{
    gwi_lock(&from->mutex);
    dequeue(from, asset);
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
