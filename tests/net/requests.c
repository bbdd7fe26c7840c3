#include "tests/net/asking.h"

TEST(replies_pair_by_the_request_field_in_any_order_and_keep_their_place_among_packets)
{
    world w;
    begin(&w, (gw_client_desc){NUMBERED});
    assert_ok(ask(&w, (gw_request_desc){5}));
    assert_ok(ask(&w, (gw_request_desc){5}));
    play(&w, 0);
    expect_written(&w, BYTES("\2\5\1\2\5\2"));
    wire_deliver(&w.link, BYTES("\3\5\0p\3\5\2y\3\5\0q\3\6\1x\3\5\0r"));
    play(&w, 0);
    end(&w, "connected 5:p #2=y 5:q #1=x 5:r");
}

TEST(a_late_reply_by_command_goes_to_the_handler_and_not_to_the_next_request)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){5, .reply_command = GW_COMMAND_ZERO, .timeout_ms = 100}));
    play(&w, 99);
    assert_string_equal(w.game.story, "connected");
    play(&w, 1);
    assert_ok(ask(&w, (gw_request_desc){5, .reply_command = GW_COMMAND_ZERO}));
    play(&w, 0);
    expect_written(&w, BYTES("\1\5"));
    wire_deliver(&w.link, BYTES("\2\0x"));
    play(&w, 0);
    expect_written(&w, BYTES("\1\5"));
    wire_deliver(&w.link, BYTES("\2\0y"));
    play(&w, 0);
    end(&w, "connected #1:TIMEOUT? 0:x #2=y");
}

TEST(two_requests_wait_for_one_command_or_id_only_if_both_are_pipelined)
{
    world w;
    begin(&w, (gw_client_desc){.read_reply_id = first_byte});
    assert_ok(ask(&w, (gw_request_desc){5}));
    assert_status(ask(&w, (gw_request_desc){5}), GW_ERROR_EXISTS);
    assert_status(ask(&w, (gw_request_desc){6, .reply_command = 5, .supersedes = true, .pipelined = true}),
                  GW_ERROR_EXISTS);
    assert_ok(ask(&w, (gw_request_desc){7, .id = 5}));
    assert_status(ask(&w, (gw_request_desc){8, .id = 5}), GW_ERROR_EXISTS);
    play(&w, 0);
    assert_ok(ask(&w, (gw_request_desc){5, .supersedes = true}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\5x"));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\5y"));
    play(&w, 0);
    for (int i = 0; i < 2; i++)
        assert_ok(ask(&w, (gw_request_desc){5, .pipelined = true}));
    assert_status(ask(&w, (gw_request_desc){5}), GW_ERROR_EXISTS);
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\5a\2\5b"));
    play(&w, 0);
    end(&w, "connected #1:CANCELLED? 5:x #3=y #4=a #5=b");
}

TEST(a_server_that_catches_up_or_answers_every_request_may_be_late)
{
    for (int pipelined = 0; pipelined < 2; pipelined++) {
        world w;
        begin(&w, (gw_client_desc){0});
        for (int i = 0; i < 2; i++) {
            assert_ok(ask(&w, (gw_request_desc){5, .pipelined = pipelined}));
            play(&w, 60000);
            if (!pipelined)
                wire_deliver(&w.link, BYTES("\2\5x"));
            play(&w, 0);
        }
        end(&w, pipelined ? "connected #1:TIMEOUT? #2:TIMEOUT?" : "connected #1:TIMEOUT? 5:x #2:TIMEOUT? 5:x");
    }
}

TEST(a_request_that_may_be_skipped_is_forgotten_at_its_timeout)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){5, .may_be_skipped = true}));
    play(&w, 10000);
    assert_ok(ask(&w, (gw_request_desc){5, .may_be_skipped = true}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\5x"));
    play(&w, 0);
    end(&w, "connected #1:TIMEOUT? #2=x");
}

TEST(a_timeout_names_what_may_have_caused_it)
{
    world w;
    begin(&w, (gw_client_desc){"length:u16le command:u8 body", .has_login = true});
    const char *const causes[] = {"the login is not finished", "no reply in 100 ms", "see may_be_skipped",
                                  "try length:u16be"};
    for (size_t i = 0; i < GWI_COUNT(causes); i++) {
        if (i == 3)
            wire_deliver(&w.link, BYTES("\0\2\7x"));
        assert_ok(ask(&w, (gw_request_desc){5, .timeout_ms = 100}));
        play(&w, 100);
        assert_contains(last_cause.message, causes[i]);
        assert_true((i < 2) == !strstr(last_cause.message, causes[2]));
        gw_client_finish_login(w.link.client);
    }
    wire_deliver(&w.link, (char[510]){0}, 510); // the frame was only slow
    play(&w, 0);
    end(&w, "connected #1:TIMEOUT #2:TIMEOUT? #3:TIMEOUT #4:TIMEOUT 7:x");
}

TEST(replies_pair_by_an_id_in_the_body)
{
    world w;
    begin(&w, (gw_client_desc){.read_reply_id = first_byte});
    assert_ok(ask(&w, (gw_request_desc){1, .id = 'a'}));
    assert_ok(ask(&w, (gw_request_desc){1, .id = 'b'}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\1b\2\1c\2\1a"));
    play(&w, 0);
    end(&w, "connected #2=b 1:c #1=a");
}

TEST(a_reply_that_came_in_time_wins_however_late_it_is_polled_or_even_read)
{
    world w;
    begin(&w, (gw_client_desc){0});
    for (int frozen = 0; frozen < 2; frozen++) {
        assert_ok(ask(&w, (gw_request_desc){1, .timeout_ms = 100}));
        play(&w, 50);
        gw_write_bytes(&w.link.down, BYTES("\2\1x"));
        w.link.now += frozen ? 60000 * GWI_MS : 0;
        play(&w, 60000);
    }
    end(&w, "connected #1=x #2=x");
}

TEST(a_full_receive_queue_stops_the_request_timer)
{
    world w;
    begin(&w, (gw_client_desc){.receive_queue_bytes = 1});
    assert_ok(ask(&w, (gw_request_desc){1, .timeout_ms = 100}));
    wire_deliver(&w.link, BYTES("\1\2"));
    wire_pass(&w.link, 60000);
    play(&w, 0);
    play(&w, 99);
    assert_string_equal(w.game.story, "connected 2:");
    play(&w, 1);
    end(&w, "connected 2: #1:TIMEOUT?");
}

TEST(a_failure_says_whether_the_server_may_have_seen_it)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){1}));
    play(&w, 0);
    w.link.writing = GWI_AGAIN;
    assert_ok(ask(&w, (gw_request_desc){2}));
    play(&w, 0);
    assert_ok(ask(&w, (gw_request_desc){3, .timeout_ms = 10}));
    play(&w, 10);
    server_closes(&w);
    assert_string_equal(last_cause.message, "the server closed the connection");
    end(&w, "connected #3:TIMEOUT #1:NOT_CONNECTED? #2:NOT_CONNECTED closed");
}

TEST(a_double_tap_is_refused_until_the_first_has_had_its_handler)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){7, .exclusive = true}));
    assert_status(ask(&w, (gw_request_desc){7, .exclusive = true}), GW_ERROR_EXISTS);
    assert_true(gw_client_is_waiting(w.link.client, GW_ANY_KIND) && !gw_client_is_waiting(w.link.client, 8));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\7x"));
    wire_pass(&w.link, 1);
    assert_true(gw_client_is_waiting(w.link.client, 7));
    assert_status(gw_client_cancel(w.link.client, 1), GW_ERROR_STALE);
    play(&w, 0);
    assert_false(gw_client_is_waiting(w.link.client, GW_ANY_KIND));
    end(&w, "connected #1=x");
}

TEST(a_request_cancels_those_that_it_supersedes_and_an_unsent_one_never_goes)
{
    world w;
    begin(&w, (gw_client_desc){NUMBERED});
    assert_ok(ask(&w, (gw_request_desc){1, .kind = 99}));
    play(&w, 0);
    assert_ok(ask(&w, (gw_request_desc){2, .kind = 99}));
    assert_ok(ask(&w, (gw_request_desc){3, .kind = 99, .supersedes = true}));
    play(&w, 0);
    expect_written(&w, BYTES("\2\1\1\2\3\2"));
    assert_ok(gw_client_cancel(w.link.client, 3));
    assert_false(gw_client_is_waiting(w.link.client, 99));
    play(&w, 0);
    end(&w, "connected #1:CANCELLED? #2:CANCELLED #3:CANCELLED?");
}

TEST(a_narrow_field_never_reuses_a_number_that_may_still_be_answered)
{
    world w;
    begin(&w, (gw_client_desc){NUMBERED});
    for (int i = 0; i < 255; i++)
        assert_ok(ask(&w, (gw_request_desc){1, .timeout_ms = 1}));
    play(&w, 1);
    w.game.story[0] = 0;
    w.link.up.size = 0;
    assert_ok(ask(&w, (gw_request_desc){1}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\1\x09"));
    play(&w, 0);
    assert_ok(ask(&w, (gw_request_desc){1}));
    play(&w, 0);
    expect_written(&w, BYTES("\2\1\x09"));
    end(&w, "#256:FULL 1:");
}

TEST(the_servers_clock_is_taken_from_the_quickest_reply)
{
    world w;
    gw_server_clock clock = {0};
    begin(&w, (gw_client_desc){0});
    static const uint64_t trips[][2] = {{300, 10}, {20, 20}, {10, 500}}; // there and back
    for (size_t i = 0; i < GWI_COUNT(trips); i++) {
        assert_ok(ask(&w, (gw_request_desc){1}));
        play(&w, trips[i][0]);
        uint64_t server_ms = w.link.now / GWI_MS + 1700000000000;
        play(&w, trips[i][1]);
        wire_deliver(&w.link, BYTES("\1\1"));
        play(&w, 5000);
        last_reply.handle = 0; // its times are not on the real clock
        gw_server_clock_add(&clock, &last_reply, server_ms);
    }
    assert_int_equal(gw_server_clock_ms(&clock, w.link.now), w.link.now / GWI_MS + 1700000000000);
    end(&w, "connected #1= #2= #3=");
}

TEST(a_heartbeat_is_never_taken_for_a_reply)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_set_heartbeat(w.link.client, &(gw_heartbeat_desc){1}, NULL));
    assert_status(ask(&w, (gw_request_desc){1}), GW_ERROR_ARGUMENT);
    assert_ok(
        gw_client_set_heartbeat(w.link.client, &(gw_heartbeat_desc){1, .server_body = "b", .server_size = 1}, NULL));
    assert_ok(ask(&w, (gw_request_desc){1}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\1b\2\1x"));
    play(&w, 0);
    end(&w, "connected 1:b #1=x");
}

TEST(a_kick_that_comes_as_a_reply_stops_the_retries)
{
    world w;
    begin(&w, (gw_client_desc){NUMBERED, .reconnect = true, .kick_command = 9});
    assert_ok(ask(&w, (gw_request_desc){1}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\3\x09\1x"));
    server_closes(&w);
    end(&w, "connected #1=x closed");
}

static void count_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    assert_ok(reply->status);
    assert_memory_equal(reply->packet->body, &reply->handle, sizeof reply->handle);
    ((fixture *)user)->packets++;
}

CLIENT_TEST(ten_thousand_requests_at_once_each_get_their_own_reply)
{
    start_with_server(f, (gw_client_desc){"gamewire"}, (gw_server_desc){0});
    for (uint64_t i = 1; i <= 10000; i++)
        assert_ok(
            gw_client_request(f->client, &(gw_request_desc){1, &i, sizeof i, count_reply, f, GW_FOREVER}, NULL, NULL));
    POLL_UNTIL(f, f->packets == 10000);
}

TEST(a_late_numbered_reply_is_not_taken_by_a_request_that_waits_for_its_command)
{
    world w;
    begin(&w, (gw_client_desc){"length:u8 command:u8 request:u32le body"});
    assert_ok(ask(&w, (gw_request_desc){5, .timeout_ms = 100}));
    play(&w, 100);
    assert_ok(ask(&w, (gw_request_desc){6, .reply_command = 5}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\6\5\1\0\0\0x\6\5\0\0\0\0y"));
    play(&w, 0);
    end(&w, "connected #1:TIMEOUT? 5:x #2=y");
}

TEST(a_request_that_failed_does_not_set_the_servers_clock)
{
    gw_server_clock clock = {0};
    gw_server_clock_add(&clock, &(gw_reply){.sent_ns = GWI_MS, .arrived_ns = 3 * GWI_MS}, 5000);
    gw_server_clock_add(&clock, &(gw_reply){.status = GW_ERROR_TIMEOUT, .sent_ns = GWI_MS, .arrived_ns = GWI_MS}, 0);
    assert_int_equal(gw_server_clock_ms(&clock, 2 * GWI_MS), 5000);
}

TEST(a_request_waits_unsent_behind_a_late_reply_while_other_packets_pass)
{
    for (int by_id = 0; by_id < 2; by_id++) {
        world w;
        begin(&w, (gw_client_desc){.read_reply_id = first_byte});
        assert_ok(ask(&w, (gw_request_desc){5, "a", 1, .id = by_id ? 'r' : 0}));
        play(&w, 10000);
        assert_ok(ask(&w, (gw_request_desc){5, "b", 1, .id = by_id ? 'r' : 0}));
        assert_ok(gw_client_send(w.link.client, 6, NULL, 0));
        play(&w, 1000);
        expect_written(&w, BYTES("\2\5a\1\6"));
        assert_int_equal(gw_client_get_stats(w.link.client).send_queue_packets, 1);
        wire_deliver(&w.link, BYTES("\3\5ra"));
        play(&w, 0);
        expect_written(&w, BYTES("\2\5b"));
        wire_deliver(&w.link, BYTES("\3\5rb"));
        play(&w, 0);
        end(&w, "connected #1:TIMEOUT? 5:ra #2=rb");
    }
}

TEST(a_command_whose_reply_never_came_works_again_after_60_seconds_on_the_same_connection)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){5}));
    play(&w, 10000);
    assert_ok(ask(&w, (gw_request_desc){5, .timeout_ms = 55000}));
    play(&w, 55000);
    assert_int_equal(gw_client_get_stats(w.link.client).send_queue_bytes, 0);
    assert_ok(ask(&w, (gw_request_desc){5, "c", 1}));
    play(&w, 4999);
    expect_written(&w, BYTES("\1\5"));
    play(&w, 1);
    expect_written(&w, BYTES("\2\5c"));
    wire_deliver(&w.link, BYTES("\2\5c"));
    play(&w, 0);
    end(&w, "connected #1:TIMEOUT? #2:TIMEOUT #3=c");
}

TEST(a_debt_ends_with_its_connection_and_what_waited_behind_it_was_never_sent)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true});
    assert_ok(ask(&w, (gw_request_desc){5, .timeout_ms = 10}));
    play(&w, 10);
    assert_ok(ask(&w, (gw_request_desc){5}));
    play(&w, 0);
    server_closes(&w);
    assert_int_equal(w.game.closed.unsent, 1);
    play(&w, 501);
    assert_ok(ask(&w, (gw_request_desc){5}));
    play(&w, 0);
    expect_written(&w, BYTES("\1\5"));
    end(&w, "connected #1:TIMEOUT? #2:NOT_CONNECTED closed retry-1 connected");
}

TEST(numbers_go_on_across_connections_so_a_kept_reply_completes_nothing)
{
    world w;
    begin(&w, (gw_client_desc){NUMBERED, .reconnect = true});
    assert_ok(ask(&w, (gw_request_desc){5}));
    play(&w, 0);
    server_closes(&w);
    play(&w, 501);
    w.game.story[0] = 0;
    for (int number = 2; number <= 256; number++) { // round the field, past the number that is still owed
        uint8_t used = number == 256 ? 2 : (uint8_t)number;
        assert_ok(ask(&w, (gw_request_desc){5}));
        play(&w, 0);
        expect_written(&w, (uint8_t[]){2, 5, used}, 3);
        w.game.story[0] = 0;
        wire_deliver(&w.link, (uint8_t[]){2, 5, number == 256 ? 1 : used}, 3);
        play(&w, 0);
    }
    end(&w, "5:");
}

TEST(a_cancelled_request_that_may_be_skipped_is_forgotten_at_its_timeout)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(ask(&w, (gw_request_desc){5, .may_be_skipped = true}));
    play(&w, 0);
    assert_ok(gw_client_cancel(w.link.client, 1));
    play(&w, 10000);
    assert_ok(ask(&w, (gw_request_desc){5, .may_be_skipped = true}));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\2\5x"));
    play(&w, 0);
    end(&w, "connected #1:CANCELLED? #2=x");
}

TEST(a_reply_that_lay_unread_completes_its_request_after_a_close_or_an_abort)
{
    for (int aborts = 0; aborts < 2; aborts++) {
        world w;
        begin(&w, (gw_client_desc){0});
        assert_ok(ask(&w, (gw_request_desc){5}));
        play(&w, 0);
        wire_deliver(&w.link, BYTES("\2\4p\2\5x\2\4q"));
        (aborts ? gw_client_abort : gw_client_close)(w.link.client);
        play(&w, 3000);
        end(&w, "connected #1=x closed");
    }
}

TEST(in_a_flood_a_request_times_out_once_what_had_arrived_by_then_is_read)
{
    static const char zeros[64 << 10];
    world w;
    begin(&w, (gw_client_desc){"length:u16le command:u8 compressed:u8 body", .receive_queue_bytes = 1 << 30});
    uint8_t frame[512] = {0, 0, 4, 1};
    gw_writer body = gw_writer_of(frame + 4, sizeof frame - 4);
    gw_write_deflated(&body, zeros, sizeof zeros);
    gw_writer length = gw_writer_of(frame, 3);
    gw_write_u16le(&length, (uint16_t)(body.size + 2));
    assert_ok(ask(&w, (gw_request_desc){5, .timeout_ms = 1000}));
    last_reply.status = GW_OK;
    w.link.read_limit = body.size + 4;
    size_t arrived_in_time = 0;
    for (uint64_t ms = 0; !last_reply.status; ms += 50) { // two arrive for each that is read
        assert_in_range(ms, 0, 10000);
        wire_deliver(&w.link, frame, body.size + 4);
        wire_deliver(&w.link, frame, body.size + 4);
        arrived_in_time += ms < 1000 ? 2 : 0;
        w.link.now += 50 * GWI_MS;
        while (gw_client_poll(w.link.client, 0) == GW_POLL_MORE && w.link.down_read < ms / 50 * w.link.read_limit)
            continue;
    }
    assert_status(last_reply.status, GW_ERROR_TIMEOUT);
    assert_in_range(w.game.packets, arrived_in_time, arrived_in_time + 4);
    end(&w, w.game.story);
}

TEST(a_packet_that_does_not_fit_even_deflated_fails_alone)
{
    uint8_t noise[400];
    for (uint64_t i = 0, seed = 1; i < sizeof noise; i++)
        noise[i] = (uint8_t)(random_next(&seed) >> 56);
    world w;
    begin(&w, (gw_client_desc){"length:u8 command:u8 compressed:u8 body"});
    assert_ok(gw_client_send(w.link.client, 4, noise, sizeof noise));
    assert_ok(ask(&w, (gw_request_desc){5, noise, sizeof noise}));
    assert_ok(gw_client_send(w.link.client, 6, NULL, 0));
    play(&w, 0);
    expect_written(&w, BYTES("\2\6\0"));
    assert_int_equal(gw_client_get_stats(w.link.client).send_queue_packets, 0);
    end(&w, "connected [command 4 was not sent: even deflated, a body of 400 bytes makes length 402, and the field "
            "holds 0 to 255] #1:TOO_LARGE");
}

CLIENT_TEST(a_reply_in_the_socket_survives_an_abort_that_is_followed_by_a_wait)
{
    start(f, (gw_client_desc){0});
    assert_ok(gw_client_request(f->client, &(gw_request_desc){5, .on_reply = tell_reply, .user = f}, NULL, NULL));
    peer_expect(f, BYTES("\0\2\0\5"));
    peer_write(f, BYTES("\0\3\0\5x"));
    WAIT_UNTIL(f->threadless ? gwi_socket_unread(f->client->tcp.socket) : gw_client_wait(f->client, 1), 0);
    gw_client_abort(f->client);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected #1=x closed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_pair_by_the_request_field_in_any_order_and_keep_their_place_among_packets),
        cmocka_unit_test(a_late_reply_by_command_goes_to_the_handler_and_not_to_the_next_request),
        cmocka_unit_test(two_requests_wait_for_one_command_or_id_only_if_both_are_pipelined),
        cmocka_unit_test(a_server_that_catches_up_or_answers_every_request_may_be_late),
        cmocka_unit_test(a_request_that_may_be_skipped_is_forgotten_at_its_timeout),
        cmocka_unit_test(a_timeout_names_what_may_have_caused_it),
        cmocka_unit_test(replies_pair_by_an_id_in_the_body),
        cmocka_unit_test(a_reply_that_came_in_time_wins_however_late_it_is_polled_or_even_read),
        cmocka_unit_test(a_full_receive_queue_stops_the_request_timer),
        cmocka_unit_test(a_failure_says_whether_the_server_may_have_seen_it),
        cmocka_unit_test(a_double_tap_is_refused_until_the_first_has_had_its_handler),
        cmocka_unit_test(a_request_cancels_those_that_it_supersedes_and_an_unsent_one_never_goes),
        cmocka_unit_test(a_narrow_field_never_reuses_a_number_that_may_still_be_answered),
        cmocka_unit_test(the_servers_clock_is_taken_from_the_quickest_reply),
        cmocka_unit_test(a_heartbeat_is_never_taken_for_a_reply),
        cmocka_unit_test(a_kick_that_comes_as_a_reply_stops_the_retries),
        IN_BOTH_MODES(ten_thousand_requests_at_once_each_get_their_own_reply),
        cmocka_unit_test(a_late_numbered_reply_is_not_taken_by_a_request_that_waits_for_its_command),
        cmocka_unit_test(a_request_that_failed_does_not_set_the_servers_clock),
        cmocka_unit_test(a_request_waits_unsent_behind_a_late_reply_while_other_packets_pass),
        cmocka_unit_test(a_command_whose_reply_never_came_works_again_after_60_seconds_on_the_same_connection),
        cmocka_unit_test(a_debt_ends_with_its_connection_and_what_waited_behind_it_was_never_sent),
        cmocka_unit_test(numbers_go_on_across_connections_so_a_kept_reply_completes_nothing),
        cmocka_unit_test(a_cancelled_request_that_may_be_skipped_is_forgotten_at_its_timeout),
        cmocka_unit_test(a_reply_that_lay_unread_completes_its_request_after_a_close_or_an_abort),
        cmocka_unit_test(in_a_flood_a_request_times_out_once_what_had_arrived_by_then_is_read),
        cmocka_unit_test(a_packet_that_does_not_fit_even_deflated_fails_alone),
        IN_BOTH_MODES(a_reply_in_the_socket_survives_an_abort_that_is_followed_by_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
