// Living in somebody else's process, and finding the server.
#include "base/thread.h"
#include "net/transport/socket.h"
#include "tests/net/fixture.h"
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

// The linker sends the library's lookups here, so that no name leaves the machine.
int __real_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **list);
int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **list);
void __real_freeaddrinfo(struct addrinfo *list);
void __wrap_freeaddrinfo(struct addrinfo *list);

static atomic_bool lookups_hang, lookup_started, lookup_ended;
static pthread_key_t ending;   // its destructor runs once a lookup's thread has handed over its answer
static const char *answers[4]; // numeric hosts, for "game.test"
static uint16_t answer_ports[4];

int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **list)
{
    if (hints->ai_flags & AI_NUMERICHOST || strcmp(host, "127.0.0.1") == 0)
        return __real_getaddrinfo(host, port, hints, list);
    pthread_setspecific(ending, &lookup_ended);
    for (lookup_started = true; lookups_hang;)
        poll(NULL, 0, 1);
    if (strcmp(host, "busy.test") == 0)
        return EAI_AGAIN;
    if (strcmp(host, "broken.test") == 0)
        return errno = EMFILE, EAI_SYSTEM;
    if (strcmp(host, "game.test") != 0)
        return EAI_NONAME;
    for (size_t i = 0; answers[i]; i++, list = &(*list)->ai_next) {
        char service[8];
        snprintf(service, sizeof service, "%u", answer_ports[i]);
        __real_getaddrinfo(answers[i], service, hints, list);
    }
    return 0;
}

void __wrap_freeaddrinfo(struct addrinfo *list)
{
    for (struct addrinfo *next; list; list = next) {
        next = list->ai_next;
        list->ai_next = NULL;
        __real_freeaddrinfo(list);
    }
}

static void set_flag(void *flag)
{
    *(atomic_bool *)flag = true;
}

static void start_hanging_lookup(fixture *f, const char *url)
{
    lookups_hang = true;
    lookup_started = lookup_ended = false;
    assert_ok(gw_client_connect(f->client, url, NULL));
    POLL_UNTIL(f, lookup_started);
}

// On the virtual clock. The answer has come, and the client has yet to look at it.
static void resolve_in_no_time(fixture *f, gw_client_desc desc)
{
    create_client(f, desc);
    pass_time(f, 0);
    start_hanging_lookup(f, "game.test:1");
    lookups_hang = false;
    WAIT_UNTIL(lookup_ended, rest_a_millisecond());
}

CLIENT_TEST(destroy_does_not_wait_for_a_lookup_but_a_plugin_can)
{
    create_client(f, (gw_client_desc){0});
    start_hanging_lookup(f, "nowhere.test:1");
    assert_ok(gw_client_send(f->client, 1, NULL, 0));
    assert_int_equal(destroy_client(f), 1);
    assert_int_equal(f->heap.live_bytes, 0);
    assert_false(gw_net_wait_for_lookups(1));
    lookups_hang = false;
    assert_true(gw_net_wait_for_lookups(20000));
}

CLIENT_TEST(the_connect_deadline_covers_the_lookup)
{
    create_client(f, (gw_client_desc){.connect_timeout_ms = 30});
    start_hanging_lookup(f, "nowhere.test:1");
    POLL_UNTIL(f, f->closes);
    lookups_hang = false;
    assert_status(f->closed.error.status, GW_ERROR_TIMEOUT);
    assert_contains(f->closed.error.message, "waited 30 ms for the name to resolve");
    assert_true(gw_net_wait_for_lookups(20000));
}

CLIENT_TEST(a_game_that_stalls_while_the_name_resolves_still_connects)
{
    listen_on(f, answers[0] = "127.0.0.1", 1);
    answer_ports[0] = f->port;
    answers[1] = NULL;
    resolve_in_no_time(f, (gw_client_desc){.connect_timeout_ms = 300});
    f->now += 400 * GWI_MS;
    POLL_UNTIL(f, f->connects || f->closes);
    assert_int_equal(f->connects, 1);
}

CLIENT_TEST(an_unknown_name_is_told_from_a_resolver_that_cannot_answer)
{
    static const struct {
        const char *host;
        gw_status status;
        int os_error;
    } cases[] = {{"nowhere.test", GW_ERROR_RESOLVE, EAI_NONAME},
                 {"busy.test", GW_ERROR_RESOLVE_AGAIN, EAI_AGAIN},
                 {"broken.test", GW_ERROR_SYSTEM, EMFILE}};
    create_client(f, (gw_client_desc){0});
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        snprintf(f->url, sizeof f->url, "%s:1", cases[i].host);
        assert_ok(gw_client_connect(f->client, f->url, NULL));
        POLL_UNTIL(f, f->closes > i);
        assert_status(f->closed.error.status, cases[i].status);
        assert_int_equal(f->closed.os_error, cases[i].os_error);
        assert_contains(f->closed.error.message, cases[i].host);
    }
}

// A listener whose backlog is full drops further attempts in silence.
static void open_black_hole(fixture *f, const char *host, int sockets[2])
{
    sockets[0] = (int)listen_on(f, host, 0);
    gwi_addresses found;
    gwi_socket filler;
    assert_ok(gwi_lookup(host, f->port, true, &found, NULL));
    assert_int_equal(gwi_socket_connect(found.items, &filler), 0);
    sockets[1] = (int)filler;
    assert_int_equal(poll(&(struct pollfd){sockets[0], POLLIN, 0}, 1, 20000), 1);
    f->listener = -1;
}

CLIENT_TEST(a_silent_address_does_not_hold_up_the_other_family)
{
    int hole[2];
    open_black_hole(f, "::1", hole);
    answers[0] = answers[1] = "::1";
    answer_ports[0] = answer_ports[1] = f->port;
    listen_on(f, answers[2] = "127.0.0.1", 1);
    answer_ports[2] = f->port;
    resolve_in_no_time(f, (gw_client_desc){0});
    pass_time(f, 490); // for the second attempt and not the third, so this also shows that the families alternate
    POLL_UNTIL(f, f->connects || f->closes);
    assert_int_equal(f->connects, 1);
    close(hole[0]);
    close(hole[1]);
}

CLIENT_TEST(a_silent_server_times_out)
{
    int hole[2];
    open_black_hole(f, "127.0.0.1", hole);
    create_client(f, (gw_client_desc){.connect_timeout_ms = 30});
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    POLL_UNTIL(f, f->closes);
    assert_status(f->closed.error.status, GW_ERROR_TIMEOUT);
    assert_string_equal(f->closed.address, f->url + strlen("tcp://"));
    close(hole[0]);
    close(hole[1]);
}

CLIENT_TEST(writing_to_a_closed_socket_raises_no_signal_and_no_handler_changes)
{
    signal(SIGPIPE, SIG_DFL);
    start(f, (gw_client_desc){.receive_queue_bytes = 1});
    peer_write(f, BYTES("\0\2\0\1"));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).packets_received == 1);
    peer_close(f);
    IDLE_UNTIL(f, gw_client_send(f->client, 1, "x", 1) == GW_ERROR_NOT_CONNECTED);
    POLL_UNTIL(f, f->closes);
    assert_int_equal(f->closed.os_error, EPIPE);
    assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

CLIENT_TEST(high_descriptors_work_and_are_close_on_exec_with_nagle_off)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    int fillers[1100], highest = 0, without_nagle = 0;
    for (size_t i = 0; i < GWI_COUNT(fillers); i++)
        highest = fillers[i] = dup(STDERR_FILENO);
    start(f, (gw_client_desc){0});
    assert_true(highest > 1024);
    for (int descriptor = highest + 1; descriptor < highest + 10; descriptor++) {
        int nodelay = 0;
        assert_true(fcntl(descriptor, F_GETFD) & FD_CLOEXEC); // or it is not open
        getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &nodelay, &(socklen_t){sizeof nodelay});
        without_nagle += nodelay && descriptor != f->peer;
    }
    assert_int_equal(without_nagle, 1);
    for (size_t i = 0; i < GWI_COUNT(fillers); i++)
        close(fillers[i]);
}

CLIENT_TEST(a_socket_tells_how_many_bytes_wait_to_be_read)
{
    start(f, (gw_client_desc){0});
    assert_int_equal(gwi_socket_unread(f->peer), 0);
    assert_ok(gw_client_send(f->client, 1, "abc", 3));
    IDLE_UNTIL(f, gwi_socket_unread(f->peer) == 7);
    peer_expect(f, BYTES("\0\5\0\1"));
    assert_int_equal(gwi_socket_unread(f->peer), 3);
}

static void ignore(int number)
{
    (void)number;
}

CLIENT_TEST(a_storm_of_signals_loses_nothing_and_cuts_no_wait_short)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    for (size_t i = 1; i <= 200; i++) {
        assert_ok(gw_client_send(f->client, 1, "x", 1));
        assert_true(gw_client_wait(f->client, 20000));
        POLL_UNTIL(f, f->packets == i);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

CLIENT_TEST(a_wrong_address_or_layout_is_refused_at_once_with_no_event)
{
    static const char *const wrong[] = {"",         "localhost", "tcp://localhost", "udp://h:1", "h:0",   "h:65536",
                                        "::1:4000", "[::1",      "h:1/path",        "h:0x10",    "a b:1", "h:1\r\nX: y",
                                        ":4000",    NULL};
    create_client(f, (gw_client_desc){0});
    for (size_t i = 0; i < GWI_COUNT(wrong); i++)
        assert_status(gw_client_connect(f->client, wrong[i], NULL), GW_ERROR_ARGUMENT);
    destroy_client(f);
    create_client(f, (gw_client_desc){.layout = "len:u16be body"});
    gw_error error;
    assert_status(gw_client_connect(f->client, "127.0.0.1:1", &error), GW_ERROR_ARGUMENT);
    assert_contains(error.message, "is it \"len\"?");
    assert_false(gw_client_wait(f->client, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(destroy_does_not_wait_for_a_lookup_but_a_plugin_can),
        IN_BOTH_MODES(the_connect_deadline_covers_the_lookup),
        IN_BOTH_MODES(a_game_that_stalls_while_the_name_resolves_still_connects),
        IN_BOTH_MODES(an_unknown_name_is_told_from_a_resolver_that_cannot_answer),
        IN_BOTH_MODES(a_silent_address_does_not_hold_up_the_other_family),
        IN_BOTH_MODES(a_silent_server_times_out),
        IN_BOTH_MODES(writing_to_a_closed_socket_raises_no_signal_and_no_handler_changes),
        IN_BOTH_MODES(high_descriptors_work_and_are_close_on_exec_with_nagle_off),
        IN_BOTH_MODES(a_socket_tells_how_many_bytes_wait_to_be_read),
        IN_BOTH_MODES(a_storm_of_signals_loses_nothing_and_cuts_no_wait_short),
        IN_BOTH_MODES(a_wrong_address_or_layout_is_refused_at_once_with_no_event),
    };
    return pthread_key_create(&ending, set_flag) || cmocka_run_group_tests(tests, NULL, NULL);
}
