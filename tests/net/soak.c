// net_soak GAMEWIRE SECONDS [PEM]: clients make requests while their servers are killed at random. With a self-signed
// certificate and key for 127.0.0.1, TLS takes part too.
#include "tests/net/fixture.h"
#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CLIENTS_EACH = 4,
    IN_FLIGHT = 16,
    LOGIN = 1,
    ASK
};

typedef struct slot {
    uint64_t handle; // 0 while it is free
} slot;

typedef struct player {
    gw_client *client;
    slot slots[IN_FLIGHT];
} player;

typedef struct site {
    char url[100];
    pid_t process;
    uint64_t change_at;
    player players[CLIENTS_EACH];
} site;

static char *command, *pem;
static uint64_t seconds, seed = 7, made, answered, failed, kills;

static void kill_server(site *s)
{
    if (s->process && kill(s->process, SIGKILL) == 0)
        waitpid(s->process, NULL, 0);
    s->process = 0;
}

// It takes the port of the one before, once there has been one.
static void start_server(site *s)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    if ((s->process = fork()) == 0) {
        dup2(ends[1], STDOUT_FILENO);
        bool secure = strncmp(s->url, "tls", 3) == 0 || strncmp(s->url, "wss", 3) == 0;
        execl(command, command, "serve", "--listen", s->url, secure ? "--cert" : NULL, pem, NULL);
        _exit(1);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    if (fscanf(output, "listening on %99s", s->url) != 1) // a client has borrowed the port for a moment
        kill_server(s);
    fclose(output);
}

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    slot *s = user;
    assert_int_equal(s->handle, reply->handle);
    if (reply->packet)
        assert_memory_equal(reply->packet->body, &user, sizeof user);
    *(reply->packet ? &answered : &failed) += 1;
    s->handle = 0;
}

static void on_login(gw_client *client, const gw_reply *reply, void *user)
{
    (void)user;
    if (reply->packet)
        gw_client_finish_login(client);
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)user;
    if (event->type == GW_CLIENT_CONNECTED)
        gw_client_request(client, &(gw_request_desc){LOGIN, .on_reply = on_login, .login = true}, NULL, NULL);
}

static void keep_asking(player *p)
{
    static void *body[500];
    for (slot *s = p->slots; s < p->slots + IN_FLIGHT; s++) {
        body[0] = s;
        gw_request_desc request = {ASK,      body, sizeof *body + random_below(&seed, 3000),
                                   on_reply, s,    1 + (uint32_t)random_below(&seed, 100)};
        made += !s->handle && gw_client_request(p->client, &request, &s->handle, NULL) == GW_OK;
    }
    gw_client_cancel(p->client, p->slots[random_below(&seed, IN_FLIGHT)].handle);
}

// gw_client_is_waiting would not do: it leaves out a cancelled request whose handler has yet to run.
static bool has_all_replies(const player *p)
{
    uint64_t handles = 0;
    for (size_t i = 0; i < IN_FLIGHT; i++)
        handles |= p->slots[i].handle;
    return !handles;
}

static size_t count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static size_t resident_kib(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtoul(strchr(text, ' '), NULL, 10) * (size_t)getpagesize() / 1024;
}

static void tick(site *sites, size_t count, gw_loop *loop)
{
    for (site *s = sites; s < sites + count; s++) {
        if (gw_clock_ns() >= s->change_at) {
            kills += s->process != 0;
            (s->process ? kill_server : start_server)(s);
            s->change_at = gw_clock_ns() + random_below(&seed, s->process ? 1500 : 200) * GWI_MS;
        }
        for (size_t i = 0; i < CLIENTS_EACH; i++)
            keep_asking(&s->players[i]);
    }
    usleep(4000);
    gw_loop_poll(loop, GW_POLL_ALL);
}

TEST(memory_and_descriptors_stay_flat_and_each_request_completes_once)
{
    static site sites[] = {{"tcp://127.0.0.1:0"}, {"ws://127.0.0.1:0"}, {"tls://127.0.0.1:0"}, {"wss://127.0.0.1:0"}};
    size_t count = pem ? 4 : 2, descriptors = count_descriptors(), peaks[2] = {0};
    test_heap heap = {0};
    gw_tls *tls = pem ? gw_tls_create(&(gw_tls_desc){.ca_file = pem}, NULL) : NULL;
    gw_loop *loop = gw_loop_create(&(gw_loop_desc){.allocator = test_allocator(&heap)}, NULL);
    gw_client_desc desc = {.on_event = on_event,
                           .loop = loop,
                           .allocator = test_allocator(&heap),
                           .has_login = true,
                           .reconnect = true,
                           .reconnect_delay_ms = 10,
                           .reconnect_max_delay_ms = 100,
                           .tls = tls};
    for (size_t i = 0; i < count * CLIENTS_EACH; i++) {
        site *s = &sites[i / CLIENTS_EACH];
        if (!s->process)
            start_server(s);
        gw_client *client = s->players[i % CLIENTS_EACH].client = gw_client_create(&desc, NULL);
        assert_ok(
            gw_client_set_heartbeat(client, &(gw_heartbeat_desc){23, .interval_ms = 100, .timeout_ms = 5000}, NULL));
        assert_ok(gw_client_connect(client, s->url, NULL));
    }
    for (size_t half = 0; half < 2; half++) {
        for (uint64_t until = gw_clock_ns() + seconds * 500 * GWI_MS; gw_clock_ns() < until;)
            tick(sites, count, loop);
        peaks[half] = atomic_exchange(&heap.peak_bytes, 0);
        printf("half %zu: peak %zu KiB, resident %zu KiB, %zu descriptors\n", half + 1, peaks[half] / 1024,
               resident_kib(), count_descriptors());
        assert_in_range(count_descriptors(), descriptors, descriptors + 2 + count * CLIENTS_EACH);
    }
    for (size_t i = 0; i < count * CLIENTS_EACH; i++) {
        player *p = &sites[i / CLIENTS_EACH].players[i % CLIENTS_EACH];
        gw_client_close(p->client);
        WAIT_UNTIL(has_all_replies(p), gw_client_poll(p->client, GW_POLL_ALL));
        gw_client_destroy(p->client);
    }
    for (size_t i = 0; i < count; i++)
        kill_server(&sites[i]);
    gw_loop_destroy(loop);
    gw_tls_release(tls);
    printf("%zu kills; %zu requests: %zu answered, %zu failed\n", (size_t)kills, (size_t)made, (size_t)answered,
           (size_t)failed);
    assert_true(kills && answered && failed && made == answered + failed);
    assert_in_range(peaks[1], 0, peaks[0] + peaks[0] / 2);
    assert_true(heap.live_bytes == 0 && count_descriptors() == descriptors);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    command = argv[1];
    seconds = strtoul(argv[2], NULL, 10);
    pem = argv[3];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_and_descriptors_stay_flat_and_each_request_completes_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
