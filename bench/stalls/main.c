// bench_stalls [PART...]: the slowest single call of each function that a game calls in a frame.
#include "bench/stalls/stalls.h"

#include <ftw.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 3,
    MEDIAN = ROUNDS / 2,
    MAX_ROWS = 1000,
    TARGET_US = 200,
};

struct timing {
    char function[48];
    const char *scene;
    uint64_t allowed_ns, worst_ns[ROUNDS];
};

// Shared with the processes that run the rounds.
static struct results {
    size_t count;
    timing rows[MAX_ROWS];
} * results;

static const char *scene;
static int current_round;
gw_error failure;
char filler[FILLER_BYTES];

void set_scene(const char *name)
{
    scene = name;
}

uint64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void fail(const char *condition)
{
    fprintf(stderr, "%s: failed: %s\n%s\n", scene ? scene : "setting up", condition, failure.message);
    exit(1);
}

static timing *find_row(const char *call)
{
    timing wanted = {.scene = scene};
    CHECK((call = strstr(call, "gw_")) && sscanf(call, "%47[a-z0-9_]", wanted.function) == 1);
    for (timing *each = results->rows; each < results->rows + results->count; each++)
        if (each->scene == scene && strcmp(each->function, wanted.function) == 0)
            return each;
    CHECK(results->count < MAX_ROWS);
    results->rows[results->count] = wanted;
    return &results->rows[results->count++];
}

void record(timing **cached, const char *call, uint64_t start_ns, uint64_t allowed_ns)
{
    uint64_t spent_ns = cpu_ns() - start_ns;
    if (!*cached || (*cached)->scene != scene)
        *cached = find_row(call);
    (*cached)->allowed_ns = allowed_ns;
    if (spent_ns > (*cached)->worst_ns[current_round])
        (*cached)->worst_ns[current_round] = spent_ns;
}

static void *map(size_t size, int sharing)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

uint64_t copy_ns(size_t size)
{
    void *fresh = map(size, MAP_PRIVATE);
    uint64_t start_ns = cpu_ns();
    memcpy(fresh, filler, size);
    uint64_t spent_ns = cpu_ns() - start_ns;
    munmap(fresh, size);
    return spent_ns;
}

static int by_time(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static double excess_us(const timing *of)
{
    return ((double)of->worst_ns[MEDIAN] - (double)of->allowed_ns) / 1000;
}

static int worst_first(const void *a, const void *b)
{
    return (excess_us(a) < excess_us(b)) - (excess_us(a) > excess_us(b));
}

static void print_results(void)
{
    timing *end = results->rows + results->count;
    for (timing *each = results->rows; each < end; each++)
        qsort(each->worst_ns, ROUNDS, sizeof *each->worst_ns, by_time);
    qsort(results->rows, results->count, sizeof(timing), worst_first);
    puts("| Function | Input | Slowest call, µs | Budget or floor, µs |\n|---|---|---|---|");
    for (const timing *each = results->rows; each < end; each++) {
        const char *bold = excess_us(each) > TARGET_US ? "**" : "";
        printf("| `%s` | %s | %s%.0f%s | %.0f |\n", each->function, each->scene, bold,
               (double)each->worst_ns[MEDIAN] / 1000, bold, (double)each->allowed_ns / 1000);
    }
}

// A new process pays every first-time cost again, such as that of starting OpenSSL.
static bool run_rounds(void (*run)(void))
{
    int status = 0;
    for (current_round = 0; current_round < ROUNDS && !status; current_round++) {
        pid_t child = fork();
        if (!child) {
            run();
            exit(0);
        }
        CHECK(child > 0 && waitpid(child, &status, 0) == child);
    }
    return !status;
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {
        {"net", run_net},       {"frames", run_frames}, {"pool", run_pool},   {"config", run_config},
        {"assets", run_assets}, {"events", run_events}, {"paths", run_paths}, {"settings", run_settings},
#ifdef HAS_AUDIO
        {"audio", run_audio},
#endif
    };
    results = map(sizeof *results, MAP_SHARED);
    for (uint32_t size = 0, luck = 1; size < FILLER_BYTES - 16; luck = luck * 1664525 + 1013904223)
        size += (uint32_t)sprintf(filler + size, "item %u;", (luck >> 8) % 5000);
    char folder[] = P_tmpdir "/gamewire-stalls-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    bool succeeded = true;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        bool wanted = argc == 1;
        for (int k = 1; k < argc; k++)
            wanted |= strcmp(argv[k], parts[i].name) == 0;
        succeeded &= !wanted || run_rounds(parts[i].run);
    }
    nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    if (!results->count)
        fputs("The parts are net, pool, config, assets, events, paths, settings and audio.\n", stderr);
    else if (succeeded)
        print_results();
    return !succeeded || !results->count;
}
