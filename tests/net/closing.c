// Events, and every way for a connection to end.
#include "tests/net/fixture.h"
#ifndef _WIN32
#include <sys/socket.h>
#endif

static const char big[60000];

// The queue is larger than the system's buffers, so packets stay in it however late the I/O thread takes its share.
static size_t start_stalled(fixture *f, gw_client_desc desc)
{
    desc.send_queue_bytes = 32 << 20;
    start(f, desc);
    size_t accepted = 0;
    while (gw_client_send(f->client, 1, big, sizeof big) == GW_OK)
        accepted++;
    IDLE_UNTIL(f, gw_client_get_stats(f->client).bytes_sent);
    return accepted;
}

CLIENT_TEST(connected_then_packets_then_one_closed_event)
{
    start(f, (gw_client_desc){0});
    assert_true(gw_client_is_connected(f->client));
    peer_write(f, BYTES("\0\3\0\1a\0\2\0\2"));
    peer_close(f);
    POLL_UNTIL(f, f->closes);
    gw_client_close(f->client);
    assert_false(gw_client_wait(f->client, 5));
    assert_string_equal(f->story, "connected 1:a 2: closed");
    assert_int_equal(f->closed.reason, GW_CLOSE_BY_SERVER);
    assert_ok(f->closed.error.status);
    assert_string_equal(f->closed.address, f->url + strlen("tcp://"));
    assert_false(gw_client_is_connected(f->client));
}

CLIENT_TEST(a_refused_attempt_names_the_address_and_the_os_error)
{
    start(f, (gw_client_desc){0}); // only so that the accepted socket keeps other programs from taking the port
    destroy_client(f);
    gwi_socket_close(f->listener, false);
    f->listener = -1;
    f->story[0] = 0;
    create_client(f, (gw_client_desc){0});
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    size_t queued = gw_client_send(f->client, 1, "x", 1) == GW_OK;
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "closed");
    assert_int_equal(f->closed.reason, GW_CLOSE_CONNECT_FAILED);
    assert_status(f->closed.error.status, GW_ERROR_REFUSED);
    assert_status(gwi_socket_status(f->closed.os_error), GW_ERROR_REFUSED);
    assert_int_equal(f->closed.unsent, queued);
    assert_contains(f->closed.error.message, f->url + strlen("tcp://"));
}

CLIENT_TEST(closing_straight_after_connect_gives_one_closed_event)
{
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    for (size_t i = 1; i <= 20; i++) {
        (i % 2 ? gw_client_close : gw_client_abort)(f->client);
        POLL_UNTIL(f, f->closes == i);
        assert_int_equal(f->closed.reason, GW_CLOSE_LOCAL);
        assert_false(gw_client_wait(f->client, 0));
        assert_ok(gw_client_connect(f->client, gw_server_url(f->server), NULL));
    }
}

CLIENT_TEST(banned_is_seen_even_when_a_write_failed_in_between)
{
    start(f, (gw_client_desc){.receive_queue_bytes = 1});
    peer_write(f, BYTES("\0\2\0\1"));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).packets_received == 1); // now the queue is full, and reading stops
    peer_write(f, BYTES("\0\x08\0\x09"
                        "banned"));
    peer_reset(f);
    IDLE_UNTIL(f, gw_client_send(f->client, 1, "x", 1) == GW_ERROR_NOT_CONNECTED);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected 1: 9:banned closed");
    assert_int_equal(f->closed.reason, GW_CLOSE_LOST);
    assert_status(f->closed.error.status, GW_ERROR_RESET);
    assert_true(f->closed.os_error && f->closed.unsent);
}

CLIENT_TEST(half_a_packet_at_the_end_is_truncation)
{
    start(f, (gw_client_desc){0});
    peer_write(f, BYTES("\0\2\0\1\0\x10\0\2abc"));
    peer_close(f);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected 1: closed");
    assert_status(f->closed.error.status, GW_ERROR_TRUNCATED);
    assert_contains(f->closed.error.message, "frame at byte 4: truncated after 7 of its 18 bytes");
}

static void queue_quit_behind_unread_data(fixture *f)
{
    start(f, (gw_client_desc){.receive_queue_bytes = 1});
    peer_write(f, BYTES("\0\2\0\1"));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).packets_received == 1); // now the queue is full, and reading stops
    for (int i = 0; i < 400; i++)
        peer_write(f, BYTES("\0\x12\0\1sixteen unread.."));
    assert_ok(gw_client_send(f->client, 7, "quit", 4));
}

CLIENT_TEST(the_server_reads_quit_after_a_close_and_no_packet_follows)
{
    queue_quit_behind_unread_data(f);
    gw_client_close(f->client);
    assert_status(gw_client_send(f->client, 1, NULL, 0), GW_ERROR_NOT_CONNECTED);
    peer_expect(f, BYTES("\0\6\0\7quit"));
    assert_int_equal(peer_drain(f), 0);
    peer_close(f);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected closed");
    assert_true(f->closed.reason == GW_CLOSE_LOCAL && f->closed.unsent == 0 && f->closed.error.status == GW_OK);
}

CLIENT_TEST(the_server_reads_quit_after_a_destroy)
{
    queue_quit_behind_unread_data(f);
    assert_int_equal(destroy_client(f), 0);
    peer_expect(f, BYTES("\0\6\0\7quit"));
    assert_string_equal(f->story, "connected");
}

CLIENT_TEST(what_was_sent_while_connecting_survives_a_close)
{
    listen_on(f, "::1", 1);
    create_client(f, (gw_client_desc){0});
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    assert_ok(gw_client_send(f->client, 7, "quit", 4));
    gw_client_close(f->client);
    accept_peer(f);
    peer_expect(f, BYTES("\0\6\0\7quit"));
}

CLIENT_TEST(a_close_that_cannot_finish_ends_at_its_deadline_and_counts_the_unsent)
{
    size_t accepted = start_stalled(f, (gw_client_desc){.close_timeout_ms = 30});
    gw_client_close(f->client);
    POLL_UNTIL(f, f->closes);
    assert_status(f->closed.error.status, GW_ERROR_TIMEOUT);
    assert_true(f->closed.unsent > 0);
    assert_int_equal(peer_drain(f) / (sizeof big + 4) + f->closed.unsent, accepted);
}

#ifndef _WIN32 // which does not tell
CLIENT_TEST(bytes_that_are_stuck_in_the_system_do_not_count_as_a_clean_close)
{
    start(f, (gw_client_desc){.close_timeout_ms = 30});
    assert_int_equal(setsockopt((int)f->peer, SOL_SOCKET, SO_RCVBUF, &(int){64 << 10}, sizeof(int)), 0);
    for (int i = 0; i < 8; i++) // more than the server's window, and less than our own buffer
        assert_ok(gw_client_send(f->client, 1, big, sizeof big));
    gw_client_close(f->client);
    POLL_UNTIL(f, f->closes);
    assert_true(f->closed.error.status == GW_ERROR_TIMEOUT && f->closed.unsent > 0);
}
#endif

CLIENT_TEST(abort_drops_both_directions)
{
    start_stalled(f, (gw_client_desc){0});
    peer_write(f, BYTES("\0\2\0\1"));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).packets_received);
    gw_client_abort(f->client);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected closed");
    assert_true(f->closed.reason == GW_CLOSE_LOCAL && f->closed.unsent > 0);
}

CLIENT_TEST(destroy_gives_up_on_a_stalled_server_within_50_ms)
{
    start_stalled(f, (gw_client_desc){0});
    pass_time(f, 0);
    uint64_t began = f->now;
    assert_true(destroy_client(f) > 0);
    assert_in_range(f->now - began, 1, 50 * GWI_MS);
    assert_int_equal(f->closes, 0);
}

CLIENT_TEST(destroy_does_not_wait_for_the_deadline_of_a_close)
{
    start_stalled(f, (gw_client_desc){.close_timeout_ms = GW_FOREVER});
    gw_client_close(f->client);
    uint64_t began = gw_clock_ns();
    assert_true(destroy_client(f) > 0);
    assert_true(gw_clock_ns() - began < PATIENCE);
    assert_int_equal(f->closes, 0);
}

CLIENT_TEST(a_half_closed_client_still_gets_its_answers)
{
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    assert_ok(gw_client_send(f->client, 3, "last", 4));
    gw_client_half_close(f->client);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected 3:last closed");
    assert_int_equal(f->closed.reason, GW_CLOSE_BY_SERVER);
}

static void connect_again_once(fixture *f, const gw_client_event *event)
{
    if (event->type != GW_CLIENT_CLOSED || f->closes > 1)
        return;
    assert_status(gw_client_send(f->client, 1, "between", 7), GW_ERROR_NOT_CONNECTED);
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    assert_ok(gw_client_send(f->client, 2, "new", 3));
}

CLIENT_TEST(nothing_of_an_old_connection_appears_on_the_next)
{
    start_stalled(f, (gw_client_desc){.layout = "length:u16be command:u8 n:u8=counter body"});
    f->also_on_event = connect_again_once;
    peer_write(f, BYTES("\0\x20\1\0half"));
    peer_reset(f);
    POLL_UNTIL(f, f->closes);
    accept_peer(f);
    peer_expect(f, BYTES("\0\5\2\0new"));
    peer_write(f, BYTES("\0\4\3\0ok"));
    POLL_UNTIL(f, f->packets);
    assert_string_equal(f->story, "connected closed connected 3:ok");
}

CLIENT_TEST(connect_is_refused_while_connected_and_waits_its_turn_after_close)
{
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    const char *url = gw_server_url(f->server);
    assert_status(gw_client_connect(f->client, url, NULL), GW_ERROR_STATE);
    gw_client_close(f->client);
    assert_ok(gw_client_connect(f->client, url, NULL));
    POLL_UNTIL(f, f->connects == 2);
    assert_string_equal(f->story, "connected closed connected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(connected_then_packets_then_one_closed_event),
        IN_BOTH_MODES(a_refused_attempt_names_the_address_and_the_os_error),
        IN_BOTH_MODES(closing_straight_after_connect_gives_one_closed_event),
        IN_BOTH_MODES(banned_is_seen_even_when_a_write_failed_in_between),
        IN_BOTH_MODES(half_a_packet_at_the_end_is_truncation),
        IN_BOTH_MODES(the_server_reads_quit_after_a_close_and_no_packet_follows),
        IN_BOTH_MODES(the_server_reads_quit_after_a_destroy),
        IN_BOTH_MODES(what_was_sent_while_connecting_survives_a_close),
        IN_BOTH_MODES(a_close_that_cannot_finish_ends_at_its_deadline_and_counts_the_unsent),
#ifndef _WIN32
        IN_BOTH_MODES(bytes_that_are_stuck_in_the_system_do_not_count_as_a_clean_close),
#endif
        IN_BOTH_MODES(abort_drops_both_directions),
        IN_BOTH_MODES(destroy_gives_up_on_a_stalled_server_within_50_ms),
        IN_BOTH_MODES(destroy_does_not_wait_for_the_deadline_of_a_close),
        IN_BOTH_MODES(a_half_closed_client_still_gets_its_answers),
        IN_BOTH_MODES(nothing_of_an_old_connection_appears_on_the_next),
        IN_BOTH_MODES(connect_is_refused_while_connected_and_waits_its_turn_after_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
