// The client in a real browser. run.py starts the servers, and its script says what each command does.
#include "tests/net/fixture.h"
#include <emscripten.h>

enum {
    BAN = 10,
    SAY_BYE,
    RESET,
    STALL,
    STALL_BRIEFLY,
    SPLIT,
    CUT,
    BROADCAST,
    KICK,
    ECHO_SOON,
};

// In the order of the arguments.
typedef enum server {
    STREAM = 1,
    MESSAGES,
    TEXT,
    TRUSTED,
    STRANGER,
    NOBODY,
} server;

static char **urls;
static uint8_t big[1 << 20];

static void run_frame(fixture *f)
{
    emscripten_sleep(1);
    if (f->client && gw_client_poll(f->client, GW_POLL_ALL) == GW_POLL_DESTROYED)
        f->client = NULL;
}

#define PLAY_UNTIL(f, condition) WAIT_UNTIL(condition, run_frame(f))
// With no poll.
#define REST_UNTIL(condition) WAIT_UNTIL(condition, emscripten_sleep(1))

static void dial(fixture *f, server to, gw_client_desc desc)
{
    desc.layout = to == MESSAGES ? "command:u8 body" : to == TEXT ? "body" : NULL;
    create_client(f, desc);
    assert_ok(gw_client_connect(f->client, urls[to], NULL));
}

static void open_to(fixture *f, server to, gw_client_desc desc)
{
    dial(f, to, desc);
    PLAY_UNTIL(f, f->connects || f->closes);
}

static gw_client *open_another(void)
{
    gw_client *other = gw_client_create(&(gw_client_desc){.layout = "command:u8 body"}, NULL);
    assert_ok(gw_client_connect(other, urls[MESSAGES], NULL));
    REST_UNTIL(gw_client_wait(other, 0));
    return other;
}

static void say(fixture *f, uint32_t command, const char *text)
{
    assert_ok(gw_client_send(f->client, command, text, strlen(text)));
}

static void expect_close(fixture *f, const char *story, gw_close_reason reason, gw_status status)
{
    PLAY_UNTIL(f, f->closes);
    for (int i = 0; i < 5; i++) // for anything that should not follow
        run_frame(f);
    assert_string_equal(f->story, story);
    assert_status(f->closed.error.status, status);
    assert_int_equal(f->closed.reason, reason);
}

static gw_client_stats stats(fixture *f)
{
    return gw_client_get_stats(f->client);
}

// ---- Messages ----

CLIENT_TEST(packets_sent_while_connecting_come_back_in_order)
{
    dial(f, STREAM, (gw_client_desc){.websocket_protocols = "v2, v1"});
    say(f, 1, "a");
    say(f, 2, "");
    PLAY_UNTIL(f, f->packets == 2);
    assert_string_equal(f->opened.websocket_protocol, "v2");
    assert_contains(urls[STREAM], f->opened.address);
    gw_client_close(f->client);
    expect_close(f, "connected 1:a 2: closed", GW_CLOSE_LOCAL, GW_OK);
}

CLIENT_TEST(a_stream_ignores_where_messages_end_and_reports_half_a_packet)
{
    open_to(f, STREAM, (gw_client_desc){0});
    say(f, SPLIT, "");
    say(f, CUT, "");
    expect_close(f, "connected 1:abc 2:x 3:y closed", GW_CLOSE_PROTOCOL, GW_ERROR_TRUNCATED);
}

CLIENT_TEST(a_layout_with_no_length_takes_one_packet_from_each_message)
{
    open_to(f, MESSAGES, (gw_client_desc){0});
    say(f, 1, "one");
    say(f, 2, "");
    assert_ok(gw_client_send(f->client, 3, big, sizeof big));
    PLAY_UNTIL(f, f->packets == 3);
    assert_string_equal(f->story, "connected 1:one 2: 3:");
    assert_int_equal(f->bytes, 3 + sizeof big);
}

CLIENT_TEST(text_messages_keep_their_bytes)
{
    open_to(f, TEXT, (gw_client_desc){.websocket_text = true});
    say(f, 0, "\ufeff\u00e9\U0001F600");
    say(f, 0, "");
    assert_int_not_equal(gw_client_send(f->client, 0, "\xff", 1), GW_OK);
    PLAY_UNTIL(f, f->packets == 2);
    assert_string_equal(f->story, "connected 0:\ufeff\u00e9\U0001F600 0:");
}

CLIENT_TEST(a_message_over_the_limit_closes_after_the_packets_before_it)
{
    open_to(f, MESSAGES, (gw_client_desc){.max_body_bytes = 100});
    gw_client *other = open_another();
    assert_ok(gw_client_send(other, BROADCAST, "small", 5));
    assert_ok(gw_client_send(other, BROADCAST, big, sizeof big));
    expect_close(f, "connected 17:small closed", GW_CLOSE_PROTOCOL, GW_ERROR_TOO_LARGE);
    gw_client_destroy(other);
}

// ---- Connecting ----

CLIENT_TEST(wss_works_with_a_certificate_that_the_browser_trusts)
{
    open_to(f, TRUSTED, (gw_client_desc){0});
    say(f, 1, "secret");
    PLAY_UNTIL(f, f->packets);
    assert_string_equal(f->story, "connected 1:secret");
}

CLIENT_TEST(wss_fails_with_one_that_it_does_not)
{
    open_to(f, STRANGER, (gw_client_desc){0});
    expect_close(f, "closed", GW_CLOSE_CONNECT_FAILED, GW_ERROR_UNREACHABLE);
}

CLIENT_TEST(subprotocols_that_the_browser_refuses_end_the_attempt)
{
    open_to(f, STREAM, (gw_client_desc){.websocket_protocols = "v1, v1"});
    expect_close(f, "closed", GW_CLOSE_CONNECT_FAILED, GW_ERROR_ARGUMENT);
}

CLIENT_TEST(what_a_page_cannot_do_is_refused_with_a_way_out)
{
    gw_error error;
    create_client(f, (gw_client_desc){0});
    const char *const raw[] = {"tcp://127.0.0.1:1", "tls://127.0.0.1:1", "127.0.0.1:1"};
    for (size_t i = 0; i < GWI_COUNT(raw); i++) {
        assert_status(gw_client_connect(f->client, raw[i], &error), GW_ERROR_UNSUPPORTED);
        assert_contains(error.message, "use ws:// or wss://");
    }
    assert_status(gw_client_set_headers(f->client, (const char *[]){"A: b", NULL}, &error), GW_ERROR_UNSUPPORTED);
    assert_contains(error.message, "cookie");
    assert_null(gw_tls_create(NULL, &error));
    assert_contains(error.message, "leave tls NULL");
}

CLIENT_TEST(a_wait_never_blocks)
{
    open_to(f, STREAM, (gw_client_desc){0});
    say(f, 1, "a");
    assert_false(gw_client_wait(f->client, GW_FOREVER));
    REST_UNTIL(gw_client_wait(f->client, GW_FOREVER));
    gw_loop *loop = gw_loop_create(NULL, NULL);
    assert_false(gw_loop_wait(loop, GW_FOREVER));
    gw_loop_destroy(loop);
}

CLIENT_TEST(reconnecting_tries_the_fallback_survives_a_reset_and_stops_at_a_kick)
{
    const char *fallbacks[] = {urls[STREAM], NULL};
    open_to(f, NOBODY, (gw_client_desc){.reconnect = true, .reconnect_delay_ms = 1, .fallback_urls = fallbacks});
    PLAY_UNTIL(f, f->connects == 1);
    say(f, RESET, "");
    PLAY_UNTIL(f, f->closes == 2);
    assert_int_equal(f->closed.reason, GW_CLOSE_LOST);
    assert_status(f->closed.error.status, GW_ERROR_RESET);
    PLAY_UNTIL(f, f->connects == 2);
    f->closes = 0;
    say(f, KICK, "");
    PLAY_UNTIL(f, f->closes);
    assert_false(f->closed.will_reconnect);
}

// ---- Closing ----

CLIENT_TEST(packets_come_before_the_one_closed_event_and_its_code)
{
    open_to(f, STREAM, (gw_client_desc){0});
    say(f, BAN, "");
    REST_UNTIL(gw_client_send(f->client, 1, NULL, 0) == GW_ERROR_NOT_CONNECTED);
    expect_close(f, "connected 10:banned closed", GW_CLOSE_BY_SERVER, GW_ERROR_REJECTED);
    assert_int_equal(f->closed.websocket_code, 4001);
}

CLIENT_TEST(nothing_of_an_aborted_connection_appears_on_the_next)
{
    open_to(f, STREAM, (gw_client_desc){0});
    say(f, 1, "old");
    gw_client_flush(f->client);
    gw_client_abort(f->client);
    assert_ok(gw_client_connect(f->client, urls[STREAM], NULL));
    PLAY_UNTIL(f, f->connects == 2);
    f->closes = 0;
    say(f, SAY_BYE, "");
    expect_close(f, "connected closed connected 11:bye closed", GW_CLOSE_BY_SERVER, GW_OK);
}

CLIENT_TEST(the_games_close_code_goes_out_if_the_browser_allows_it)
{
    const uint16_t asked[] = {4000, 1001}, echoed[] = {4000, 1000};
    for (size_t i = 0; i < GWI_COUNT(asked); i++) {
        f->connects = f->closes = 0;
        open_to(f, STREAM, (gw_client_desc){0});
        assert_ok(gw_client_close_with(f->client, asked[i], "bye"));
        PLAY_UNTIL(f, f->closes);
        assert_int_equal(f->closed.websocket_code, echoed[i]);
        destroy_client(f);
    }
}

CLIENT_TEST(all_that_was_sent_before_a_destroy_reaches_the_server)
{
    open_to(f, MESSAGES, (gw_client_desc){0});
    gw_client *other = open_another();
    assert_ok(gw_client_send(other, BROADCAST, big, sizeof big));
    assert_ok(gw_client_send(other, BROADCAST, "quit", 4));
    gw_client_flush(other);
    assert_int_equal(gw_client_destroy(other), 0);
    PLAY_UNTIL(f, f->packets == 2);
    assert_string_equal(f->story, "connected 17: 17:quit");
}

CLIENT_TEST(a_destroy_while_connecting_counts_what_is_unsent)
{
    dial(f, STREAM, (gw_client_desc){0});
    say(f, 1, "a");
    gw_client_flush(f->client);
    assert_int_equal(destroy_client(f), 1);
}

static void destroy_in_handler(gw_client *client, const gw_packet *packet, void *user)
{
    record_packet(client, packet, user);
    gw_client_destroy(client);
}

CLIENT_TEST(nothing_follows_a_destroy_in_a_handler)
{
    open_to(f, STREAM, (gw_client_desc){0});
    assert_ok(gw_client_on(f->client, 1, destroy_in_handler, f));
    say(f, 1, "first");
    say(f, 1, "second");
    say(f, ECHO_SOON, "third");
    PLAY_UNTIL(f, !f->client);
    emscripten_sleep(100);
    assert_string_equal(f->story, "connected 1:first");
    assert_int_equal(emscripten_run_script_int("Module.gamewire.objects.size"), 0);
}

// ---- Limits ----

static void fill_send_queue(fixture *f)
{
    while (gw_client_send(f->client, 1, big, 60000) == GW_OK)
        continue;
}

CLIENT_TEST(a_server_that_stops_reading_fills_the_send_queue_and_not_the_browser)
{
    // The queue is larger than the system's buffers, so packets stay in it however late those fill.
    open_to(f, STREAM, (gw_client_desc){.send_queue_bytes = 32 << 20, .close_timeout_ms = 100});
    say(f, STALL, "");
    for (int frame = 0; frame < 100; frame++) {
        fill_send_queue(f);
        run_frame(f);
    }
    assert_in_range(stats(f).bytes_sent, 1, 32 << 20);
    gw_client_close(f->client);
    expect_close(f, "connected closed", GW_CLOSE_LOCAL, GW_ERROR_TIMEOUT);
    assert_true(f->closed.unsent > 0);
}

CLIENT_TEST(a_full_send_queue_becomes_writable_again)
{
    open_to(f, STREAM, (gw_client_desc){0});
    say(f, STALL_BRIEFLY, "");
    fill_send_queue(f);
    PLAY_UNTIL(f, f->writables);
}

// Returns how many were queued before the connection ended.
static size_t echo_unpolled(fixture *f, size_t megabytes)
{
    open_to(f, MESSAGES, (gw_client_desc){.receive_queue_bytes = 64 << 10});
    size_t sent = 0;
    for (gw_status status = GW_OK; sent < megabytes && status != GW_ERROR_NOT_CONNECTED; sent += status == GW_OK)
        REST_UNTIL((status = gw_client_send(f->client, 1, big, sizeof big)) != GW_ERROR_FULL);
    return sent;
}

CLIENT_TEST(ten_megabytes_against_a_small_receive_queue_all_arrive)
{
    assert_int_equal(echo_unpolled(f, 10), 10);
    emscripten_sleep(500);
    assert_true(stats(f).receive_queue_packets < 3);
    PLAY_UNTIL(f, f->packets == 10);
}

CLIENT_TEST(a_flood_past_the_limit_closes_after_what_was_kept)
{
    assert_true(echo_unpolled(f, 200) < 200);
    PLAY_UNTIL(f, f->closes);
    assert_status(f->closed.error.status, GW_ERROR_FULL);
    assert_contains(f->closed.error.message, "receive_queue_bytes");
    assert_in_range(f->packets, 63, 66);
}

CLIENT_TEST(any_allocation_may_fail)
{
    gw_client_desc desc = describe_client(f, (gw_client_desc){0});
    for (size_t turn = 1; f->heap.allocations >= f->heap.fail_at; turn++) {
        f->heap.allocations = f->packets = f->closes = 0;
        f->heap.fail_at = turn;
        f->client = gw_client_create(&desc, NULL);
        if (f->client && !gw_client_on(f->client, 1, record_packet, f) &&
            !gw_client_connect(f->client, urls[STREAM], NULL) && !gw_client_send(f->client, 1, "a", 1))
            PLAY_UNTIL(f, f->packets || f->closes);
        destroy_client(f);
        assert_int_equal(f->heap.live_bytes, 0);
    }
    assert_int_equal(f->packets, 1);
}

// ---- Time ----

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    tell(user, "%s", gw_status_name(reply->status));
}

static void ask(fixture *f, uint32_t command, uint32_t timeout_ms)
{
    gw_request_desc request = {command, .on_reply = on_reply, .user = f, .timeout_ms = timeout_ms};
    assert_ok(gw_client_request(f->client, &request, NULL, NULL));
}

static void run_long_frame(fixture *f, uint64_t milliseconds)
{
    gw_client_flush(f->client);
    for (uint64_t until = gw_clock_ns() + milliseconds * GWI_MS; gw_clock_ns() < until;)
        continue;
    gw_client_poll(f->client, GW_POLL_ALL);
}

CLIENT_TEST(what_arrives_during_a_long_frame_beats_its_timeout)
{
    dial(f, STREAM, (gw_client_desc){.connect_timeout_ms = 1000});
    run_long_frame(f, 1200);
    PLAY_UNTIL(f, f->connects || f->closes);
    ask(f, ECHO_SOON, 500);
    run_long_frame(f, 700);
    PLAY_UNTIL(f, !gw_client_is_waiting(f->client, GW_ANY_KIND));
    assert_string_equal(f->story, "connected GW_OK");
}

CLIENT_TEST(a_silent_server_times_out)
{
    open_to(f, STREAM, (gw_client_desc){0});
    ask(f, STALL, 20);
    PLAY_UNTIL(f, !gw_client_is_waiting(f->client, GW_ANY_KIND));
    assert_ok(gw_client_set_heartbeat(f->client, &(gw_heartbeat_desc){1, .interval_ms = 20}, NULL));
    expect_close(f, "connected GW_ERROR_TIMEOUT closed", GW_CLOSE_LOST, GW_ERROR_TIMEOUT);
}

CLIENT_TEST(a_bad_network_delays_messages_and_keeps_them_whole)
{
    open_to(f, MESSAGES, (gw_client_desc){0});
    assert_ok(gw_client_set_network(f->client, &(gw_network_desc){.delay_ms = 30, .jitter_ms = 10}, NULL));
    uint64_t start = gw_clock_ns();
    for (int i = 0; i < 30; i++) // a byte short of a segment, so that segments also end inside the marks between them
        assert_ok(gw_client_send(f->client, 1, big, 1454));
    PLAY_UNTIL(f, f->packets == 30);
    assert_int_equal(f->bytes, 30 * 1454);
    assert_true(gw_clock_ns() - start >= 40 * GWI_MS);
}

CLIENT_TEST(the_flight_recorder_saves_a_capture_that_replays)
{
    open_to(f, STREAM, (gw_client_desc){.flight_recorder_ms = 60000});
    say(f, SAY_BYE, "");
    PLAY_UNTIL(f, f->closes);
    assert_ok(gw_client_save_capture(f->client, "flight.pcapng", NULL));
    f->closes = 0;
    assert_ok(gw_client_connect(f->client, "replay://flight.pcapng", NULL));
    say(f, SAY_BYE, "");
    expect_close(f, "connected 11:bye closed connected 11:bye closed", GW_CLOSE_BY_SERVER, GW_OK);
}

// The tab stays hidden, so this comes last. Reading the statistics does no I/O.
CLIENT_TEST(heartbeats_go_on_in_a_hidden_tab_with_no_poll)
{
    open_to(f, STREAM, (gw_client_desc){0});
    emscripten_run_script("window.open('about:blank', '', 'noopener')");
    REST_UNTIL(emscripten_run_script_int("document.hidden"));
    gw_heartbeat_desc heartbeat = {1, .interval_ms = 100, .timeout_ms = 5000};
    assert_ok(gw_client_set_heartbeat(f->client, &heartbeat, NULL));
    REST_UNTIL(stats(f).packets_received >= 5);
    gw_client_poll(f->client, GW_POLL_ALL);
    assert_true(gw_client_is_connected(f->client));
}

static int check_memory(void **state)
{
    fixture *f = *state;
    destroy_client(f);
    bool has_leaked = f->heap.live_bytes;
    free(f);
    return has_leaked;
}

// With the default descriptor, which elsewhere has a thread.
#define IN_A_PAGE(name)                                        \
    {                                                          \
#name, run_##name, set_up_threaded, check_memory, NULL \
    }

int main(int argc, char **argv)
{
    urls = argv;
    const struct CMUnitTest tests[] = {
        IN_A_PAGE(packets_sent_while_connecting_come_back_in_order),
        IN_A_PAGE(a_stream_ignores_where_messages_end_and_reports_half_a_packet),
        IN_A_PAGE(a_layout_with_no_length_takes_one_packet_from_each_message),
        IN_A_PAGE(text_messages_keep_their_bytes),
        IN_A_PAGE(a_message_over_the_limit_closes_after_the_packets_before_it),
        IN_A_PAGE(wss_works_with_a_certificate_that_the_browser_trusts),
        IN_A_PAGE(wss_fails_with_one_that_it_does_not),
        IN_A_PAGE(subprotocols_that_the_browser_refuses_end_the_attempt),
        IN_A_PAGE(what_a_page_cannot_do_is_refused_with_a_way_out),
        IN_A_PAGE(a_wait_never_blocks),
        IN_A_PAGE(reconnecting_tries_the_fallback_survives_a_reset_and_stops_at_a_kick),
        IN_A_PAGE(packets_come_before_the_one_closed_event_and_its_code),
        IN_A_PAGE(nothing_of_an_aborted_connection_appears_on_the_next),
        IN_A_PAGE(the_games_close_code_goes_out_if_the_browser_allows_it),
        IN_A_PAGE(all_that_was_sent_before_a_destroy_reaches_the_server),
        IN_A_PAGE(a_destroy_while_connecting_counts_what_is_unsent),
        IN_A_PAGE(nothing_follows_a_destroy_in_a_handler),
        IN_A_PAGE(a_server_that_stops_reading_fills_the_send_queue_and_not_the_browser),
        IN_A_PAGE(a_full_send_queue_becomes_writable_again),
        IN_A_PAGE(ten_megabytes_against_a_small_receive_queue_all_arrive),
        IN_A_PAGE(a_flood_past_the_limit_closes_after_what_was_kept),
        IN_A_PAGE(any_allocation_may_fail),
        IN_A_PAGE(what_arrives_during_a_long_frame_beats_its_timeout),
        IN_A_PAGE(a_silent_server_times_out),
        IN_A_PAGE(a_bad_network_delays_messages_and_keeps_them_whole),
        IN_A_PAGE(the_flight_recorder_saves_a_capture_that_replays),
        IN_A_PAGE(heartbeats_go_on_in_a_hidden_tab_with_no_poll),
    };
    return argc <= NOBODY || cmocka_run_group_tests(tests, NULL, NULL);
}
