// gamewire warmup estimate
#include "tools/warmup/warmup.h"

#include <gamewire/pool.h>
#include <stdio.h>

enum {
    WARN_FRAMES = 30,
    // What a pool itself spends on an object: its bookkeeping, and the time to make it and fault in its pages.
    SLOT_BYTES = 44,
    SLOT_NS = 60,
    BYTES_PER_NS = 2,
};

typedef struct warm_cost {
    const char *category;
    size_t pools;
    double objects, bytes, timed_frames;
    bool lacks_bytes;
    struct warm_cost *next;
} warm_cost;

typedef struct estimate {
    uint64_t objects_per_frame, budget_us, create_us;
    gwi_name_map by_category;
    warm_cost *first, *last, total;
    size_t guessed;
} estimate;

static void add_cost(const estimate *sum, warm_cost *cost, const pool_row *row)
{
    double count = (double)row->count, bytes = (double)GWI_MAX(row->object_bytes, 0);
    double create_ns = row->create_ns == UNKNOWN ? (double)sum->create_us * 1000 : (double)row->create_ns;
    double each_ns = create_ns + SLOT_NS + bytes / BYTES_PER_NS, budget_ns = (double)sum->budget_us * 1000;
    // A step makes at least one object, and ends with the one that crosses the budget.
    double per_frame = (double)(uint64_t)(budget_ns / each_ns) + 1;
    cost->pools++;
    cost->objects += count;
    cost->bytes += count * (bytes + SLOT_BYTES);
    cost->timed_frames += sum->budget_us ? count / per_frame : 0;
    cost->lacks_bytes |= row->object_bytes == UNKNOWN;
}

static double frames_of(const estimate *sum, const warm_cost *cost)
{
    double by_count = sum->objects_per_frame ? cost->objects / (double)sum->objects_per_frame : 0;
    double frames = GWI_MAX(by_count, cost->timed_frames), whole = (double)(uint64_t)frames;
    return whole + (frames - whole > 1e-9);
}

static void add_row(asset_set *set, estimate *sum, const pool_row *row)
{
    const char *category = *row->category ? row->category : "(none)";
    warm_cost *cost = gwi_name_map_get(&sum->by_category, category);
    if (!cost) {
        cost = set_take(set, sizeof *cost);
        cost->category = category;
        set_index(&sum->by_category, category, cost);
        *(sum->last ? &sum->last->next : &sum->first) = cost;
        sum->last = cost;
    }
    add_cost(sum, cost, row);
    add_cost(sum, &sum->total, row);
    sum->guessed += row->create_ns == UNKNOWN && sum->budget_us;
}

static void print_cost(const estimate *sum, const warm_cost *cost)
{
    char memory[32] = "unknown";
    if (!cost->lacks_bytes)
        snprintf(memory, sizeof memory, "%.0f", cost->bytes / 1024);
    printf("%-20s %6zu %10.0f %12s %7.0f\n", cost->category, cost->pools, cost->objects, memory, frames_of(sum, cost));
}

static void print_estimate(const estimate *sum)
{
    printf("%-20s %6s %10s %12s %7s\n", "category", "pools", "objects", "memory_kib", "frames");
    for (const warm_cost *cost = sum->first; cost; cost = cost->next)
        print_cost(sum, cost);
    print_cost(sum, &sum->total);
    if (sum->guessed)
        cli_fail(0, "pools with no measured cost (%zu) are taken as %.0f us an object; --peaks gives costs and sizes",
                 sum->guessed, (double)sum->create_us);
    if (frames_of(sum, &sum->total) > WARN_FRAMES)
        cli_fail(0, "warning: the warm-up takes %.0f frames, over %d; lower the counts or raise the budget",
                 frames_of(sum, &sum->total), WARN_FRAMES);
}

int warmup_estimate(int argc, char **argv)
{
    estimate sum = {.create_us = 20, .total.category = "total"};
    cli_list reports = {0};
    const cli_option options[] = {
        {"--peaks", "FILE", "Sizes and costs, from gw_pools_report (may be repeated)", .list = &reports},
        {"--objects-per-frame", "N", "As in gw_warmup_desc", .number = &sum.objects_per_frame},
        {"--budget-us", "N", "As in gw_warmup_desc (default 2000, unless there is a count)", .number = &sum.budget_us},
        {"--create-us", "N", "The cost of an object that was not measured (default 20)", .number = &sum.create_us},
        {0},
    };
    const cli_syntax syntax = {"gamewire warmup estimate",
                               "MANIFEST...",
                               "Estimates the warm-up of these manifests together, and warns above 30 frames.",
                               1,
                               argc,
                               options};
    int count = cli_parse(&syntax, argc, argv);
    if (sum.budget_us > UINT32_MAX || sum.create_us > UINT32_MAX)
        return cli_fail(CLI_USAGE, "--budget-us and --create-us go up to %u", UINT32_MAX);
    if (!sum.budget_us && !sum.objects_per_frame)
        sum.budget_us = GW_WARMUP_BUDGET_US;
    asset_set set = set_create();
    pool_rows rows = {0};
    for (int i = 0; i < count; i++)
        rows_read(&set, &rows, argv[i], NULL, "count");
    for (const pool_row *row = rows.first; row && !set.faults; row = row->next)
        if (row->count == UNKNOWN)
            SET_FAULT(&set, "the pool %s has no count", row->name);
    for (size_t i = 0; i < reports.count; i++)
        rows_read(&set, &rows, reports.items[i], NULL, "peak");
    for (const pool_row *row = rows.first; row; row = row->next)
        if (row->count != UNKNOWN)
            add_row(&set, &sum, row);
    if (!set.faults)
        print_estimate(&sum);
    gwi_name_map_free(&sum.by_category, &heap);
    gwi_name_map_free(&rows.by_name, &heap);
    return set_close(&set);
}
