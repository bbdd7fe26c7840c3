#include "net/client/outbox.h"

enum {
    SMALLEST_CHUNK = 2 << 10,
    LARGEST_CHUNK = 128 << 10,
    PREFETCH_BYTES = 1024,
};

struct gwi_chunk {
    gwi_chunk *next;
    uint8_t *read, *written, *end;
};

gwi_record *gwi_record_write(void *to, const gwi_record *record, const void *patch, const void *body)
{
    uint8_t *rest = (uint8_t *)memcpy(to, record, sizeof *record) + sizeof *record;
    if (record->patch_size)
        memcpy(rest, patch, record->patch_size);
    if (record->size)
        memcpy(rest + record->patch_size, body, record->size);
    return to;
}

bool gwi_records_add(gwi_records *records, gw_buffer_pool *pool, const gwi_record *record, const void *patch,
                     const void *body)
{
    size_t cost = gwi_record_cost(record);
    gwi_chunk *chunk = records->last;
    if (!chunk || cost > (size_t)(chunk->end - chunk->written)) {
        size_t usual = GWI_MAX(SMALLEST_CHUNK, GWI_MIN(records->bytes * 2, LARGEST_CHUNK));
        chunk = gw_buffer_acquire(pool, GWI_MAX(usual, sizeof *chunk + cost));
        if (!chunk)
            return false;
        uint8_t *start = (uint8_t *)(chunk + 1);
        *chunk = (gwi_chunk){NULL, start, start, (uint8_t *)chunk + gw_buffer_capacity(chunk)};
        *(records->last ? &records->last->next : &records->first) = chunk;
        records->last = chunk;
    }
    // The I/O side read this memory last, and the sender's unlock would wait for each line to come back.
    for (size_t ahead = 0; ahead < GWI_MIN(cost, PREFETCH_BYTES); ahead += 64)
        GWI_PREFETCH_TO_WRITE(chunk->written + PREFETCH_BYTES + ahead);
    gwi_record_write(chunk->written, record, patch, body);
    chunk->written += cost;
    records->bytes += cost;
    return true;
}

gwi_record *gwi_records_first(const gwi_records *records)
{
    return records->first ? (gwi_record *)(void *)records->first->read : NULL;
}

void gwi_records_remove_first(gwi_records *records)
{
    gwi_chunk *chunk = records->first;
    chunk->read += gwi_record_cost(gwi_records_first(records));
    GWI_PREFETCH(chunk->read + 1024);
    if (chunk->read < chunk->written)
        return;
    records->first = chunk->next;
    if (!records->first)
        *records = (gwi_records){0};
    gw_buffer_release(chunk);
}

void gwi_batch_init(gwi_batch *batch, gw_buffer_pool *pool)
{
    batch->bytes = batch->ends = batch->deflated = gw_writer_from(pool);
}

void gwi_batch_end_packet(gwi_batch *batch)
{
    gwi_zlib_end(batch->deflating);
    gw_writer_release(&batch->deflated);
    gw_buffer_release(batch->latest);
    batch->deflating = NULL;
    batch->latest = NULL;
}

size_t gwi_batch_advance(gwi_batch *batch, size_t written)
{
    const uint32_t *ends = (const uint32_t *)(void *)batch->ends.data;
    size_t before = batch->packets_written, count = batch->ends.size / sizeof *ends;
    batch->written += written;
    batch->stream_written += written;
    if (batch->written == batch->bytes.size)
        batch->packets_written = count;
    while (batch->packets_written < count && ends[batch->packets_written] <= batch->written)
        batch->packets_written++;
    return batch->packets_written - before;
}

void gwi_batch_clear(gwi_batch *batch)
{
    gw_writer_release(&batch->bytes);
    gw_writer_release(&batch->ends);
    batch->written = batch->packets_written = batch->cost = 0;
    batch->was_blocked = false;
}
