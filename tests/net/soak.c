// net_soak GAMEWIRE PROXY SECONDS [PEM]: clients make typed requests under each cipher, while their servers and proxies
// are killed at random. PROXY is a program that serves the URL it is given, such as tests/tools/relay.py. With a
// self-signed certificate and key for 127.0.0.1, TLS takes part too.
#include "tests/net/fixture.h"
#include <dirent.h>
#include <fcntl.h>
#include <gamewire/message.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIELDS "length:u32le command:u16le request:u32le body check:u32le=crc32(length..body)"
#define KEY "0123456789abcdef" // and the IV
#define KEY_HEX "30313233343536373839616263646566"

enum {
    CLIENTS_EACH = 3,
    IN_FLIGHT = 16,
    WORD_LIMIT = 400,
    RESTING_BYTES = 32 << 10, // for each client
    LOGIN = 1,
    ASK,
    PUSH,
};

// A server or a proxy.
typedef struct process {
    char url[64];
    int reservation; // holds its port while it is dead
    pid_t id;
    size_t kills;
} process;

typedef struct slot {
    struct site *site;
    uint64_t handle; // 0 while it is free
    uint64_t serial;
} slot;

typedef struct player {
    gw_client *client;
    slot slots[IN_FLIGHT];
    uint64_t last_push;
} player;

typedef struct site {
    const char *scheme, *proxy_scheme, *cipher;
    char layout[200];
    process server, proxy;
    bool is_down;
    uint64_t started_at, change_at; // a kill is planned only once a request made since the start has its answer
    uint64_t first_serial;
    size_t outages, answered;
    player players[CLIENTS_EACH];
} site;

static char *command, *proxy_command, *pem;
static uint64_t seconds, seed = 7, last_serial;
static size_t made, answered, timed_out, cancelled, lost, pushes, connections;
static atomic_size_t live_messages;

// ---- Messages: a serial number, and words that follow from it ----

typedef struct message {
    uint64_t serial;
    size_t count;
    uint64_t words[WORD_LIMIT];
} message;

static void fill_message(message *m, uint64_t serial)
{
    m->serial = serial;
    m->count = (size_t)(serial * 7919 % WORD_LIMIT);
    for (size_t i = 0; i < m->count; i++)
        m->words[i] = serial * 1000003 + i;
}

static void check_message(const message *m, uint64_t serial)
{
    message expected;
    fill_message(&expected, serial);
    assert_int_equal(m->serial, serial);
    assert_int_equal(m->count, expected.count);
    assert_memory_equal(m->words, expected.words, m->count * sizeof *m->words);
}

static void write_message(const gw_message_type *type, const void *value, gw_writer *out)
{
    (void)type;
    const message *m = value;
    gw_write_varint(out, m->serial);
    for (size_t i = 0; i < m->count; i++)
        gw_write_varint(out, m->words[i]);
}

static void release_message(void *value)
{
    (void)value;
    live_messages--;
}

static const void *parse_message(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena)
{
    (void)type;
    message *m = gw_arena_allocate(arena, sizeof *m);
    if (!m || !gw_arena_on_release(arena, release_message, m))
        return NULL;
    live_messages++;
    gw_reader in = gw_reader_of(body, size);
    m->serial = gw_read_varint(&in);
    for (m->count = 0; in.left && m->count < WORD_LIMIT;)
        m->words[m->count++] = gw_read_varint(&in);
    return in.status || in.left ? NULL : m;
}

static const gw_message_type ask_type = {"Ask", ASK, parse_message, write_message};
static const gw_message_type push_type = {"Push", PUSH, parse_message, write_message};

// ---- Servers and proxies ----

static void reserve_port(process *p, const char *scheme)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    p->reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(setsockopt(p->reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), 0);
    assert_int_equal(bind(p->reservation, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(p->reservation, (struct sockaddr *)&address, &size), 0);
    snprintf(p->url, sizeof p->url, "%s://127.0.0.1:%u", scheme, ntohs(address.sin_port));
}

static void start_process(process *p, const char *const *arguments)
{
    if (p->id || !*p->url)
        return;
    if ((p->id = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // so that a failed run leaves none behind
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execv(*arguments, (char *const *)arguments);
        _exit(1);
    }
    assert_true(p->id > 0);
}

static void kill_process(process *p)
{
    if (!p->id)
        return;
    int status;
    assert_int_equal(kill(p->id, SIGKILL), 0);
    assert_int_equal(waitpid(p->id, &status, 0), p->id);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL); // and had not crashed before
    p->id = 0;
    p->kills++;
}

static bool is_secure(const site *s)
{
    return strcmp(s->scheme, "tls") == 0 || strcmp(s->scheme, "wss") == 0;
}

static bool has_iv(const site *s)
{
    return s->cipher && !strstr(s->cipher, "gcm");
}

static void start_site(site *s)
{
    const char *arguments[13] = {command, "serve", "--listen", s->server.url, "--layout", s->layout};
    const char *options[][2] = {{"--cipher-key", s->cipher ? KEY_HEX : NULL},
                                {"--cipher-iv", has_iv(s) ? KEY_HEX : NULL},
                                {"--cert", is_secure(s) ? pem : NULL}};
    for (size_t i = 0, count = 6; i < GWI_COUNT(options); i++) {
        if (options[i][1]) {
            arguments[count++] = options[i][0];
            arguments[count++] = options[i][1];
        }
    }
    start_process(&s->server, arguments);
    start_process(&s->proxy, (const char *[]){proxy_command, s->proxy.url, NULL});
    s->is_down = false;
    s->started_at = gw_clock_ns();
    s->change_at = GWI_NEVER;
    s->first_serial = last_serial + 1;
}

// The server, the proxy and both, in turn.
static void break_site(site *s)
{
    size_t turn = s->outages++ % 3;
    if (turn != 1 || !s->proxy_scheme)
        kill_process(&s->server);
    if (turn != 0)
        kill_process(&s->proxy);
    s->is_down = true;
    s->change_at = gw_clock_ns() + random_below(&seed, 200) * GWI_MS;
}

// ---- Clients ----

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    slot *asked = user;
    site *s = asked->site;
    assert_int_equal(asked->handle, reply->handle);
    asked->handle = 0;
    timed_out += reply->status == GW_ERROR_TIMEOUT;
    cancelled += reply->status == GW_ERROR_CANCELLED;
    lost += reply->status == GW_ERROR_NOT_CONNECTED;
    if (reply->status)
        return;
    check_message(reply->value, asked->serial);
    answered++;
    s->answered++;
    if (s->change_at == GWI_NEVER && asked->serial >= s->first_serial)
        s->change_at = gw_clock_ns() + random_below(&seed, 1500) * GWI_MS;
}

// An outage loses some, but none comes twice or out of order.
static void on_push(gw_client *client, const void *value, void *user)
{
    (void)client;
    player *p = user;
    const message *m = value;
    assert_in_range(m->serial, p->last_push + 1, last_serial);
    check_message(m, p->last_push = m->serial);
    pushes++;
}

static void on_login(gw_client *client, const gw_reply *reply, void *user)
{
    (void)user;
    if (reply->packet)
        gw_client_finish_resumed_login(client);
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)user;
    connections += event->type == GW_CLIENT_CONNECTED;
    if (event->type == GW_CLIENT_CONNECTED)
        gw_client_request(client, &(gw_request_desc){LOGIN, .on_reply = on_login, .login = true}, NULL, NULL);
    // A kill can cut a frame short. Any other wrong frame means that the ciphers are out of step.
    if (event->type == GW_CLIENT_BAD_MESSAGE || event->type == GW_CLIENT_SEND_FAILED ||
        (event->reason == GW_CLOSE_PROTOCOL && event->error.status != GW_ERROR_TRUNCATED))
        fail_msg("%s", event->error.message);
}

static void keep_asking(player *p)
{
    message m;
    for (slot *s = p->slots; s < p->slots + IN_FLIGHT; s++) {
        if (s->handle || random_below(&seed, 4))
            continue;
        fill_message(&m, s->serial = ++last_serial);
        gw_request_desc request = {.on_reply = on_reply,
                                   .user = s,
                                   .timeout_ms = 1 + (uint32_t)random_below(&seed, random_below(&seed, 4) ? 100 : 1000),
                                   .resend = random_below(&seed, 2),
                                   .type = &ask_type,
                                   .value = &m,
                                   .reply_type = &ask_type};
        made += gw_client_request(p->client, &request, &s->handle, NULL) == GW_OK;
    }
    gw_client_cancel(p->client, p->slots[random_below(&seed, IN_FLIGHT)].handle);
    fill_message(&m, ++last_serial);
    if (gw_client_is_connected(p->client))
        gw_client_send_message(p->client, &push_type, &m, NULL);
}

// gw_client_is_waiting would not do: it leaves out a cancelled request whose handler has yet to run.
static bool has_all_replies(const player *p)
{
    uint64_t handles = 0;
    for (size_t i = 0; i < IN_FLIGHT; i++)
        handles |= p->slots[i].handle;
    return !handles;
}

static void open_site(site *s, gw_client_desc desc)
{
    reserve_port(&s->server, s->scheme);
    if (s->proxy_scheme)
        reserve_port(&s->proxy, s->proxy_scheme);
    snprintf(s->layout, sizeof s->layout, s->cipher ? FIELDS " cipher=%s" : FIELDS, s->cipher);
    start_site(s);
    gw_cipher_key key = {s->cipher ? KEY : NULL, s->cipher ? 16 : 0, has_iv(s) ? KEY : NULL, has_iv(s) ? 16 : 0};
    desc.custom_layout = gw_layout_create(
        &(gw_layout_desc){s->layout, .allocator = desc.allocator, .send_cipher = key, .receive_cipher = key}, NULL);
    assert_non_null(desc.custom_layout);
    desc.proxy = s->proxy_scheme ? s->proxy.url : NULL;
    for (player *p = s->players; p < s->players + CLIENTS_EACH; p++) {
        for (size_t i = 0; i < IN_FLIGHT; i++)
            p->slots[i].site = s;
        p->client = gw_client_create(&desc, NULL);
        assert_ok(gw_client_on_message(p->client, &push_type, on_push, p));
        assert_ok(
            gw_client_set_heartbeat(p->client, &(gw_heartbeat_desc){23, .interval_ms = 100, .timeout_ms = 5000}, NULL));
        assert_ok(gw_client_connect(p->client, s->server.url, NULL));
    }
    gw_layout_release(desc.custom_layout);
}

static void close_site(site *s)
{
    for (player *p = s->players; p < s->players + CLIENTS_EACH; p++) {
        gw_client_close(p->client);
        WAIT_UNTIL(has_all_replies(p), gw_client_poll(p->client, GW_POLL_ALL));
        gw_client_destroy(p->client);
    }
    printf("%-3s through %-6s under %-16s: %zu kills of the server, %zu of the proxy, %zu answers\n", s->scheme,
           s->proxy_scheme ? s->proxy_scheme : "none", s->cipher ? s->cipher : "none", s->server.kills, s->proxy.kills,
           s->answered);
    kill_process(&s->server);
    kill_process(&s->proxy);
    close(s->server.reservation);
    if (s->proxy_scheme)
        close(s->proxy.reservation);
}

// ---- The run ----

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

// Returns how many outages every site has recovered from.
static size_t tick(site *sites, size_t count, gw_loop *loop)
{
    size_t recoveries = SIZE_MAX;
    for (site *s = sites; s < sites + count; s++) {
        if (gw_clock_ns() >= s->change_at)
            (s->is_down ? start_site : break_site)(s);
        if (s->change_at == GWI_NEVER && gw_clock_ns() > s->started_at + PATIENCE)
            fail_msg("the clients of %s have not recovered", s->server.url);
        bool is_out = s->is_down || s->change_at == GWI_NEVER;
        recoveries = GWI_MIN(recoveries, s->outages - (s->outages && is_out));
        for (size_t i = 0; i < CLIENTS_EACH; i++)
            keep_asking(&s->players[i]);
    }
    usleep(16000);
    gw_loop_poll(loop, GW_POLL_ALL);
    return recoveries;
}

// How much is in use under load follows the scheduler's luck. What is left once the clients fall quiet does not.
static void rest(site *sites, size_t count, gw_loop *loop, const test_heap *heap)
{
    for (site *s = sites; s < sites + count; s++)
        for (size_t i = 0; i < CLIENTS_EACH; i++)
            assert_ok(gw_client_set_heartbeat(s->players[i].client, NULL, NULL));
    WAIT_UNTIL(heap->live_bytes < count * CLIENTS_EACH * RESTING_BYTES,
               (usleep(16000), gw_loop_poll(loop, GW_POLL_ALL)));
}

TEST(memory_and_descriptors_stay_flat_and_each_request_ends_once_with_its_own_reply)
{
    static site sites[] = {{"tcp"},
                           {"tcp", "socks5", "aes-ctr(stream)"},
                           {"tcp", "http", "aes-cfb8(stream)"},
                           {"ws", "socks5", "aes-gcm(body)"},
                           {"ws", "http", "aes-ctr(body)"},
                           {"tls", "http", "aes-cbc(body)"},
                           {"wss", "socks5", "aes-cfb8(body)"}};
    size_t count = GWI_COUNT(sites) - (pem ? 0 : 2), descriptors = count_descriptors();
    test_heap heap = {0};
    gw_tls *tls = pem ? gw_tls_create(&(gw_tls_desc){.ca_file = pem}, NULL) : NULL;
    gw_loop *loop = gw_loop_create(&(gw_loop_desc){.allocator = test_allocator(&heap)}, NULL);
    for (size_t i = 0; i < count; i++)
        open_site(&sites[i], (gw_client_desc){.on_event = on_event,
                                              .loop = loop,
                                              .allocator = test_allocator(&heap),
                                              .has_login = true,
                                              .reconnect = true,
                                              .reconnect_delay_ms = 10,
                                              .reconnect_max_delay_ms = 100,
                                              .tls = tls});
    for (size_t quarter = 0; quarter < 4; quarter++) {
        uint64_t until = gw_clock_ns() + seconds * 250 * GWI_MS;
        while (tick(sites, count, loop) < GWI_MAX(quarter, 1) || gw_clock_ns() < until)
            continue;
        printf("quarter %zu: up to %zu KiB in use, %zu KiB resident, %zu descriptors\n", quarter + 1,
               atomic_exchange(&heap.peak_bytes, 0) / 1024, resident_kib(), count_descriptors());
        assert_in_range(count_descriptors(), descriptors, descriptors + 2 + count * (CLIENTS_EACH + 2));
    }
    rest(sites, count, loop, &heap);
    for (size_t i = 0; i < count; i++)
        close_site(&sites[i]);
    gw_loop_destroy(loop);
    gw_tls_release(tls);
    printf("%zu connections; %zu pushes; %zu requests: %zu answered, %zu timed out, %zu cancelled, %zu lost\n",
           connections, pushes, made, answered, timed_out, cancelled, lost);
    assert_true(pushes && timed_out && cancelled && made == answered + timed_out + cancelled + lost);
    assert_true(heap.live_bytes == 0 && live_messages == 0 && count_descriptors() == descriptors);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    command = argv[1];
    proxy_command = argv[2];
    seconds = strtoul(argv[3], NULL, 10);
    pem = argv[4];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_and_descriptors_stay_flat_and_each_request_ends_once_with_its_own_reply)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
