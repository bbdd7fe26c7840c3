// Heartbeats, latest-only sends, the login step, reconnecting, and suspending.
#include "tests/net/virtual.h"

static void beat_each_second(world *w, gw_heartbeat_desc heartbeat)
{
    heartbeat.command = 23;
    heartbeat.interval_ms = 1000;
    assert_ok(gw_client_set_heartbeat(w->link.client, &heartbeat, NULL));
    gw_client_on_fallback(w->link.client, NULL, NULL);
    play(w, 0);
}

TEST(heartbeats_and_the_round_trip_go_on_through_a_30_second_stall_of_the_game)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.body = "p", .size = 1, .server_command = 24});
    for (uint64_t second = 0, trip = 0; second < 30; second++) {
        wire_pass(&w.link, 1000 - trip);
        expect_written(&w, BYTES("\2\x17p"));
        wire_pass(&w.link, trip = second % 2 ? 50 : 70);
        wire_deliver(&w.link, BYTES("\1\x18"));
    }
    play(&w, 0);
    gw_client_stats stats = gw_client_get_stats(w.link.client);
    assert_in_range(stats.round_trip_us, 58000, 62000);
    assert_in_range(stats.jitter_us, 9000, 12000);
    assert_true(stats.packets_unhandled == 0 && stats.packets_sent == 0);
    end(&w, "connected");
}

TEST(silence_ends_the_connection_at_the_timeout_and_any_byte_postpones_it)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.timeout_ms = 2500});
    play(&w, 2000);
    wire_deliver(&w.link, BYTES("\5"));
    play(&w, 2499);
    assert_int_equal(w.game.closes, 0);
    play(&w, 1);
    assert_true(w.game.closed.reason == GW_CLOSE_LOST && w.game.closed.error.status == GW_ERROR_TIMEOUT);
    assert_contains(w.game.closed.error.message, "silent for 2500 ms");
    end(&w, "connected closed");
}

TEST(a_process_that_was_frozen_asks_before_it_judges)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    w.link.now += 30000 * GWI_MS;
    play(&w, 500);
    expect_written(&w, BYTES("\1\x17"));
    wire_deliver(&w.link, BYTES("\1\x17"));
    play(&w, 2900);
    end(&w, "connected");
}

TEST(the_servers_heartbeats_are_answered_with_their_own_body)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.echo = true, .server_body = "k", .server_size = 1});
    wire_deliver(&w.link, BYTES("\3\x17k1\3\x17x2\3\x17k3"));
    play(&w, 2999);
    expect_written(&w, BYTES("\3\x17k1\3\x17k3"));
    play(&w, 1);
    end(&w, "connected closed");
}

TEST(a_full_receive_queue_stops_the_silence_timer)
{
    world w;
    begin(&w, (gw_client_desc){.receive_queue_bytes = 1});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    wire_deliver(&w.link, BYTES("\1\x17"));
    play(&w, 60000);
    assert_int_equal(w.link.up.size, 60 * 2);
    end(&w, "connected");
}

TEST(a_heartbeat_overtakes_a_full_send_queue_with_its_counter_in_wire_order)
{
    world w;
    begin(&w, (gw_client_desc){"length:u8 command:u8 n:u8=counter body", .send_queue_bytes = 50});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    w.link.writing = GWI_AGAIN;
    assert_ok(gw_client_send(w.link.client, 1, NULL, 0));
    play(&w, 0);
    assert_ok(gw_client_send(w.link.client, 2, NULL, 0));
    assert_status(gw_client_send(w.link.client, 3, NULL, 0), GW_ERROR_FULL);
    play(&w, 2500);
    w.link.writing = GWI_DONE;
    wire_wake(&w.link);
    play(&w, 0);
    expect_written(&w, BYTES("\2\1\0\2\x17\1\2\2\2"));
    end(&w, "connected");
}

TEST(the_latest_packet_of_a_key_takes_the_place_of_the_unsent_one)
{
    world w;
    begin(&w, (gw_client_desc){.send_queue_bytes = 200});
    for (int i = 0; i < 100000; i++) {
        char letter = (char)('a' + i % 26);
        assert_ok(gw_client_send_latest(w.link.client, (uint64_t)i % 2, &(gw_outgoing){1, &letter, 1}, NULL));
        if (i == 0)
            assert_ok(gw_client_send(w.link.client, 2, NULL, 0));
    }
    play(&w, 0);
    assert_ok(gw_client_send_latest(w.link.client, 0, &(gw_outgoing){3}, NULL));
    play(&w, 0);
    expect_written(&w, BYTES("\2\1c\1\2\2\1d\1\3"));
    end(&w, "connected");
}

TEST(packets_wait_behind_the_login_of_each_connection_and_none_is_sent_twice)
{
    world w;
    begin(&w, (gw_client_desc){.has_login = true, .reconnect = true, .send_queue_bytes = 30});
    for (uint32_t round = 0; round < 2; round++) {
        assert_ok(gw_client_send(w.link.client, 10 + round, NULL, 0));
        assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
        play(&w, 100);
        expect_written(&w, BYTES("\1\1"));
        gw_client_finish_login(w.link.client);
        play(&w, 0);
        expect_written(&w, round ? "\1\x0b" : "\1\x0a", 2);
        server_closes(&w);
        assert_status(gw_client_send(w.link.client, 9, NULL, 0), GW_ERROR_NOT_CONNECTED);
        play(&w, 1001);
    }
    play_frames(&w, 30100);
    assert_contains(w.game.closed.error.message, "(login_timeout_ms): nothing was sent");
    end(&w, "connected closed retry-1 connected closed retry-1 connected closed retry-2");
}

TEST(an_unfinished_login_says_how_far_it_got)
{
    static const char *const messages[] = {"during the login: nothing was sent", "it was sent and nothing came back",
                                           "gw_client_finish_login was not called"};
    for (size_t stage = 0; stage < GWI_COUNT(messages); stage++) {
        world w;
        begin(&w, (gw_client_desc){.has_login = true});
        if (stage == 0)
            server_closes(&w);
        else
            assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
        if (stage == 2)
            gw_write_bytes(&w.link.down, BYTES("\1\1"));
        play(&w, 100);
        play_frames(&w, 31000);
        assert_contains(w.game.closed.error.message, messages[stage]);
        end(&w, stage == 2 ? "connected 1: closed" : "connected closed");
    }
}

TEST(retries_back_off_with_jitter_over_the_fallbacks_until_the_last)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true,
                               .reconnect_max_delay_ms = 3000,
                               .reconnect_max_attempts = 6,
                               .fallback_urls = (const char *[]){"second:2", "third:3", NULL}});
    wire_deliver(&w.link, BYTES("\1\1"));
    w.link.opening = GWI_FAILED;
    server_closes(&w);
    bool jittered = false;
    for (uint32_t i = 0; i < 6; i++) {
        uint32_t longest = GWI_MIN(500U << i, 3000), delay = w.game.retry.delay_ms;
        assert_in_range(delay, longest / 2, longest);
        assert_string_equal(w.game.retry.address, ((const char *[]){"first:1", "second:2", "third:3"})[i % 3]);
        jittered |= delay != longest;
        play(&w, delay - 1);
        assert_int_equal(w.link.dials, i + 1);
        wire_pass(&w.link, 2);
        assert_string_equal(w.link.dialed, w.game.retry.address);
        play(&w, 0);
    }
    assert_true(jittered && !w.game.closed.will_reconnect);
    play(&w, 60000);
    end(&w, "connected 1: closed retry-1 closed retry-2 closed retry-3 closed retry-4 closed retry-5 closed retry-6 "
            "closed");
}

static void close_when_closed(fixture *f, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CLOSED)
        gw_client_close(f->client);
}

TEST(a_kick_a_bad_certificate_or_the_game_stops_the_retries)
{
    for (int cause = 0; cause < 4; cause++) {
        world w;
        begin(&w, (gw_client_desc){.reconnect = true, .kick_command = 9});
        if (cause == 0)
            wire_deliver(&w.link, BYTES("\1\x09"));
        if (cause == 1)
            gw_client_close(w.link.client);
        w.game.also_on_event = cause == 2 ? close_when_closed : NULL;
        w.link.failure = cause == 3 ? GW_ERROR_CERTIFICATE : GW_ERROR_RESET;
        w.link.ending = GWI_FAILED;
        wire_wake(&w.link);
        play(&w, 0);
        play(&w, 60000);
        assert_int_equal(w.link.dials, 1);
        end(&w, cause ? "connected closed" : "connected 9: closed");
    }
}

TEST(no_timeout_counts_while_suspended_and_resuming_probes_at_once)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.timeout_ms = 20000});
    gw_client_suspend(w.link.client);
    play(&w, 600500);
    w.link.up.size = 0;
    gw_client_resume(w.link.client);
    play(&w, 0);
    expect_written(&w, BYTES("\1\x17"));
    assert_true(gwi_connection_tuning(&w.link.client->connection).probing);
    play(&w, 2999);
    assert_int_equal(w.game.closes, 0);
    play(&w, 1);
    end(&w, "connected closed");
}

TEST(a_retry_waits_for_resume_and_a_new_network_dials_again)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true, .reconnect_delay_ms = 20000});
    gw_client_suspend(w.link.client);
    server_closes(&w);
    play(&w, 60000);
    assert_int_equal(w.link.dials, 1);
    w.link.opening = GWI_AGAIN;
    gw_client_resume(w.link.client);
    play(&w, 0);
    assert_int_equal(w.link.dials, 2);
    w.link.opening = GWI_DONE;
    gw_client_network_changed(w.link.client);
    play(&w, 0);
    assert_int_equal(w.link.dials, 3);
    end(&w, "connected closed retry-1 connected");
}

TEST(a_suspension_counts_even_if_nothing_ran_during_it_and_old_bytes_are_no_answer_to_the_probe)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.timeout_ms = 20000});
    play(&w, 1500);
    gw_client_suspend(w.link.client);
    wire_deliver(&w.link, BYTES("\1\x17"));
    w.link.now += 600000 * GWI_MS;
    gw_client_resume(w.link.client);
    play(&w, 0);
    assert_int_equal(w.link.client->connection.clock, w.link.now - 600000 * GWI_MS);
    play(&w, 6000);
    end(&w, "connected closed");
}

TEST(a_resume_before_the_closed_event_starts_the_retry_at_once)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true, .reconnect_delay_ms = 20000});
    w.link.ending = GWI_END;
    wire_wake(&w.link);
    wire_pass(&w.link, 10);
    gw_client_resume(w.link.client);
    play(&w, 10);
    end(&w, "connected closed retry-1 connected");
}

TEST(a_server_that_greets_and_drops_uses_up_its_retries)
{
    world w;
    begin(&w, (gw_client_desc){
                  .reconnect = true, .reconnect_max_attempts = 2, .fallback_urls = (const char *[]){"second:2", NULL}});
    for (int i = 0; i < 3; i++) {
        wire_deliver(&w.link, BYTES("\1\1"));
        server_closes(&w);
        play(&w, 2000);
    }
    assert_string_equal(w.link.dialed, "second:2");
#ifdef GAMEWIRE_HAVE_OPENSSL
    assert_status(gw_client_connect(w.link.client, "tls://first:1", NULL), GW_ERROR_ARGUMENT);
#endif
    end(&w, "connected 1: closed retry-1 connected 1: closed retry-2 connected 1: closed");
}

TEST(a_login_whose_answer_waits_for_a_stalled_game_is_kept_alive)
{
    world w;
    begin(&w, (gw_client_desc){.has_login = true});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
    wire_deliver(&w.link, BYTES("\1\1"));
    play(&w, 100000);
    assert_int_equal(w.link.up.size, 2 + 100 * 2);
    end(&w, "connected unhandled-1");
}

TEST(the_round_trip_is_right_when_longer_than_the_interval_and_after_a_skipped_heartbeat)
{
    for (int skips = 0; skips < 2; skips++) {
        world w;
        begin(&w, (gw_client_desc){0});
        beat_each_second(&w, (gw_heartbeat_desc){0});
        wire_pass(&w.link, skips ? 100 : 1500);
        for (int second = 0; second < 20; second++) {
            wire_pass(&w.link, 1000);
            wire_deliver(&w.link, "\1\x17", skips && second == 5 ? 0 : 2);
        }
        assert_int_equal(gw_client_get_stats(w.link.client).round_trip_us, skips ? 100000 : 1500000);
        end(&w, "connected");
    }
}

static void answer_next_heartbeat(world *w, uint64_t trip_ms)
{
    for (w->link.up.size = 0; !w->link.up.size;)
        play(w, 1);
    play(w, trip_ms);
    wire_deliver(&w->link, BYTES("\1\x17"));
    play(w, 0);
}

TEST(each_connection_measures_its_round_trip_afresh)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    answer_next_heartbeat(&w, 400);
    answer_next_heartbeat(&w, 320);
    gw_client_stats stats = gw_client_get_stats(w.link.client);
    assert_true(stats.round_trip_us == 390000 && stats.jitter_us == 20000);
    server_closes(&w);
    play(&w, w.game.retry.delay_ms);
    stats = gw_client_get_stats(w.link.client);
    assert_true(stats.round_trip_us == 0 && stats.jitter_us == 0);
    answer_next_heartbeat(&w, 30);
    assert_int_equal(gw_client_get_stats(w.link.client).round_trip_us, 30000);
    end(&w, "connected closed retry-1 connected");
}

TEST(a_packet_is_the_servers_heartbeat_only_if_it_starts_with_all_of_server_body)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.answer = true, .echo = true, .server_body = "k\3", .server_size = 2});
    wire_deliver(&w.link, BYTES("\2\x17k\3\x17k\3\3\x17kx\4\x17k\3z")); // the first is followed by its missing byte
    play(&w, 0);
    expect_written(&w, BYTES("\3\x17k\3\4\x17k\3z"));
    end(&w, "connected");
}

TEST(answers_to_a_server_that_beats_and_never_reads_take_bounded_room)
{
    static const uint8_t beat[256] = {255, 23};
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){.answer = true, .echo = true});
    w.link.writing = GWI_AGAIN;
    for (int i = 0; i < 1000; i++) {
        wire_deliver(&w.link, beat, sizeof beat);
        play(&w, 0);
    }
    w.link.writing = GWI_DONE;
    wire_wake(&w.link);
    play(&w, 0);
    assert_in_range(w.link.up.size, sizeof beat, 65 << 10);
    end(&w, "connected");
}

TEST(a_latest_packet_does_not_get_ahead_of_a_changed_field)
{
    world w;
    begin(&w, (gw_client_desc){"length:u8 zone:u8 body"});
    assert_ok(gw_client_send_latest(w.link.client, 1, &(gw_outgoing){0, "a", 1}, NULL));
    assert_ok(gw_client_set_field(w.link.client, &(gw_field){"zone", 7}, NULL));
    assert_ok(gw_client_send_latest(w.link.client, 1, &(gw_outgoing){0, "b", 1}, NULL));
    play(&w, 0);
    expect_written(&w, BYTES("\2\7b"));
    assert_int_equal(gw_client_get_stats(w.link.client).send_queue_packets, 0);
    end(&w, "connected");
}

TEST(the_io_thread_beats_while_the_game_never_polls)
{
    fixture f = {0};
    start_with_server(&f, (gw_client_desc){0}, (gw_server_desc){0});
    assert_ok(gw_client_set_heartbeat(f.client, &(gw_heartbeat_desc){23, .interval_ms = 2, .timeout_ms = 20000}, NULL));
    IDLE_UNTIL(&f, gw_server_get_stats(f.server).packets_received >= 10 && gw_client_get_stats(f.client).round_trip_us);
    destroy_client(&f);
    gw_server_destroy(f.server);
}

TEST(only_a_connection_that_lasts_resets_the_backoff)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true});
    for (uint32_t longest = 500; longest <= 4000; longest *= 2) {
        server_closes(&w);
        assert_in_range(w.game.retry.delay_ms, longest / 2, longest);
        play(&w, w.game.retry.delay_ms + 1);
    }
    play(&w, 5000);
    server_closes(&w);
    assert_in_range(w.game.retry.delay_ms, 250, 500);
    end(&w, "connected closed retry-1 connected closed retry-2 connected closed retry-3 connected closed retry-4 "
            "connected closed retry-1");
}

TEST(settings_that_contradict_each_other_are_refused_by_name)
{
    const struct {
        gw_client_desc desc;
        const char *message;
    } cases[] = {{{"leaf", .max_body_bytes = (1 << 30) + 1}, "max_body_bytes"},
                 {{"leaf", .fallback_urls = (const char *[]){"second:2", NULL}}, "fallback_urls"}};
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        gw_error error;
        assert_null(gw_client_create(&cases[i].desc, &error));
        assert_status(error.status, GW_ERROR_ARGUMENT);
        assert_contains(error.message, cases[i].message);
    }
}

static void switch_key(gw_client *client, const gw_packet *packet, void *user)
{
    gw_layout *masked = make_layout("length:u8 command:u8 body xor=80");
    assert_ok(gw_client_set_layout(client, masked, NULL));
    gw_layout_release(masked);
    record_packet(client, packet, user);
}

TEST(no_heartbeat_goes_out_under_a_key_that_may_have_changed)
{
    // The key comes in a login step, or at any time; and it is read at once, or lies unread through the load.
    for (int variant = 0; variant < 4; variant++) {
        world w;
        bool has_login = variant & 1, is_frozen = variant & 2;
        begin(&w, (gw_client_desc){.has_login = has_login});
        beat_each_second(&w, (gw_heartbeat_desc){0});
        assert_ok(gw_client_set_barrier(w.link.client, 2, true));
        assert_ok(gw_client_on(w.link.client, 2, switch_key, &w.game));
        assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
        play(&w, has_login ? 2500 : 0);
        wire_deliver(&w.link, BYTES("\1\2"));
        w.link.now += is_frozen ? 6000 * GWI_MS : 0;
        wire_pass(&w.link, is_frozen ? 0 : 6000);
        expect_written(&w, BYTES("\1\1"));
        play(&w, 0);
        expect_written(&w, BYTES("\x81\x97"));
        end(&w, "connected 2:");
    }
}

TEST(the_game_can_hold_heartbeats_and_that_is_no_silence)
{
    world w;
    begin(&w, (gw_client_desc){0});
    beat_each_second(&w, (gw_heartbeat_desc){0});
    gw_client_hold_heartbeats(w.link.client, true);
    play(&w, 10500);
    expect_written(&w, BYTES(""));
    gw_client_hold_heartbeats(w.link.client, false);
    play(&w, 0);
    expect_written(&w, BYTES("\1\x17"));
    end(&w, "connected");
}

TEST(a_client_that_only_listens_notices_silence)
{
    world w;
    begin(&w, (gw_client_desc){0});
    gw_heartbeat_desc listening = {23, .interval_ms = GW_FOREVER, .timeout_ms = 600};
    assert_ok(gw_client_set_heartbeat(w.link.client, &listening, NULL));
    play(&w, 500);
    wire_deliver(&w.link, BYTES("\1\x17"));
    play(&w, 599);
    assert_int_equal(w.game.closes + w.link.up.size, 0);
    play(&w, 1);
    end(&w, "connected 23: closed");
}

TEST(a_load_does_not_count_against_the_login)
{
    // The I/O goes on through the load, or stands still; and the load comes before the login, or in the middle.
    for (int variant = 0; variant < 4; variant++) {
        world w;
        begin(&w, (gw_client_desc){.has_login = true});
        if (variant & 2) {
            assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
            play(&w, 0);
            wire_deliver(&w.link, BYTES("\1\1"));
        }
        w.link.now += variant & 1 ? 29850 * GWI_MS : 0;
        play(&w, variant & 1 ? 0 : 29850);
        assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){1}, NULL));
        play_frames(&w, 29000);
        assert_int_equal(w.game.closes, 0);
        play_frames(&w, 1200);
        end(&w, variant & 2 ? "connected 1: closed" : "connected closed");
    }
}

TEST(a_close_does_not_time_out_while_suspended)
{
    world w;
    begin(&w, (gw_client_desc){0});
    w.link.writing = GWI_AGAIN;
    assert_ok(gw_client_send(w.link.client, 1, NULL, 0));
    gw_client_close(w.link.client);
    play(&w, 0);
    gw_client_suspend(w.link.client);
    w.link.now += 4000 * GWI_MS;
    gw_client_resume(w.link.client);
    play(&w, 2900);
    w.link.writing = GWI_DONE;
    server_closes(&w);
    expect_written(&w, BYTES("\1\1"));
    assert_true(w.game.closed.unsent == 0 && w.game.closed.error.status == GW_OK);
    end(&w, "connected closed");
}

TEST(fields_that_are_set_on_a_stalled_link_take_bounded_room_and_the_last_values_count)
{
    world w;
    begin(&w, (gw_client_desc){"length:u8 a:u8 b:u8 body", .send_queue_bytes = 64 << 10});
    w.link.writing = GWI_AGAIN;
    assert_ok(gw_client_send(w.link.client, 0, NULL, 0));
    play(&w, 0);
    for (uint64_t i = 0; i < 1000000; i++)
        assert_ok(gw_client_set_field(w.link.client, &(gw_field){i % 2 ? "b" : "a", i % 100}, NULL));
    assert_ok(gw_client_send(w.link.client, 0, NULL, 0));
    gw_layout *same = make_layout("length:u8 a:u8 b:u8 body");
    for (int i = 0; gw_client_set_layout(w.link.client, same, NULL) != GW_ERROR_FULL; i++)
        assert_in_range(i, 0, 10000);
    gw_layout_release(same);
    assert_in_range(w.game.heap.peak_bytes, 0, 200 << 10);
    w.link.writing = GWI_DONE;
    wire_wake(&w.link);
    play(&w, 0);
    expect_written(&w, BYTES("\2\0\0\2\x62\x63"));
    end(&w, "connected");
}

static const char *const *next_urls;
static gw_status last_connect;

static void connect_when_closed(fixture *f, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CLOSED)
        last_connect = gw_client_connect(f->client, next_urls[f->closes % 2], NULL);
}

TEST(a_connect_from_the_closed_handler_backs_off_and_counts_as_a_retry)
{
    for (int is_turned_away = 0; is_turned_away < 2; is_turned_away++) {
        world w;
        begin(&w, (gw_client_desc){.reconnect = true, .reconnect_delay_ms = 400, .reconnect_max_attempts = 3});
        next_urls = (const char *[]){"first:1", "FIRST:1"};
        w.game.also_on_event = connect_when_closed;
        w.link.opening = GWI_FAILED;
        w.link.failure = is_turned_away ? GW_ERROR_CERTIFICATE : GW_ERROR_REJECTED;
        server_closes(&w);
        assert_ok(gw_client_send(w.link.client, 1, NULL, 0));
        play_frames(&w, 1399);
        assert_in_range(w.link.dials, 3, 3);
        play_frames(&w, 60000);
        assert_status(last_connect, GW_ERROR_STATE);
        end(&w, "connected closed retry-1 closed retry-2 closed retry-3 closed");
    }
}

TEST(a_game_that_connects_in_every_frame_backs_off_too)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true});
    w.link.opening = GWI_FAILED;
    w.link.failure = GW_ERROR_CERTIFICATE;
    gw_client_abort(w.link.client);
    for (int frame = 0; frame < 500; frame++) {
        play(&w, 20);
        gw_client_connect(w.link.client, "first:1", NULL);
    }
    assert_in_range(w.link.dials, 4, 7);
    end(&w, w.game.story);
}

TEST(a_hand_over_skips_one_wait_and_resets_nothing)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true, .has_login = true});
    next_urls = (const char *[]){"first:1", "second:1"};
    w.game.also_on_event = connect_when_closed;
    for (uint32_t round = 0; round < 4; round++) { // the two servers pass us to and fro
        gw_client_finish_login(w.link.client);
        server_closes(&w);
        assert_string_equal(w.link.dialed, "second:1");
        gw_client_finish_login(w.link.client);
        server_closes(&w);
        assert_int_equal(w.link.dials, 2 * round + 2);
        assert_int_equal(w.game.retry.attempt, round + 1);
        assert_in_range(w.game.retry.delay_ms, 250 << round, 500 << round);
        play(&w, w.game.retry.delay_ms);
    }
    end(&w, w.game.story);
}

TEST(a_chain_of_hand_overs_to_ever_new_servers_waits_after_each_four)
{
    world w;
    char url[16];
    begin(&w, (gw_client_desc){.reconnect = true});
    next_urls = (const char *[]){url, url};
    w.game.also_on_event = connect_when_closed;
    for (unsigned server = 1; server <= 12; server++) {
        bool waits = server % 4 == 0;
        snprintf(url, sizeof url, "zone:%u", server);
        server_closes(&w);
        assert_int_equal(w.link.dials, server + !waits);
        play(&w, waits ? w.game.retry.delay_ms : 0);
        assert_string_equal(w.link.dialed, url);
    }
    end(&w, w.game.story);
}

TEST(a_field_of_a_lost_connections_layout_is_not_taken_for_one_of_the_next)
{
    world w;
    begin(&w, (gw_client_desc){"length:u8 zone:u8 body"});
    gw_layout *other = make_layout("length:u8 a_much_longer_name:bytes40 body");
    assert_ok(gw_client_set_layout(w.link.client, other, NULL));
    gw_layout_release(other);
    w.link.ending = GWI_END;
    wire_pass(&w.link, 0);
    assert_ok(gw_client_set_field(w.link.client, &(gw_field){"a_much_longer_name", .bytes = "x", .size = 1}, NULL));
    play(&w, 0);
    assert_ok(gw_client_set_field(w.link.client, &(gw_field){"zone", 7}, NULL));
    assert_ok(gw_client_connect(w.link.client, "first:1", NULL));
    assert_ok(gw_client_send(w.link.client, 0, NULL, 0));
    play(&w, 0);
    expect_written(&w, BYTES("\1\7"));
    end(&w, "connected closed connected");
}

TEST(a_login_times_out_under_a_server_that_never_stops_talking)
{
    world w;
    begin(&w, (gw_client_desc){.has_login = true, .login_timeout_ms = 300});
    for (uint64_t ms = 0; !w.game.closes; ms += 16) {
        assert_in_range(ms, 0, 400);
        wire_deliver(&w.link, BYTES("\1\1"));
        w.link.now += 16 * GWI_MS;
        gw_client_poll(w.link.client, GW_POLL_ALL);
    }
    assert_contains(w.game.closed.error.message, "login_timeout_ms");
    end(&w, w.game.story);
}

TEST(polls_of_another_client_on_the_loop_do_not_count_against_a_login)
{
    world w;
    begin(&w, (gw_client_desc){.has_login = true, .login_timeout_ms = 1000});
    gw_client *chat = gw_client_create(&(gw_client_desc){.loop = w.link.client->loop}, NULL);
    for (int frame = 0; frame < 100; frame++, w.link.now += 20 * GWI_MS)
        gw_client_poll(chat, GW_POLL_ALL);
    gw_client_destroy(chat);
    play_frames(&w, 500);
    end(&w, "connected");
}

TEST(silence_counts_from_the_end_of_the_login)
{
    world w;
    begin(&w, (gw_client_desc){.has_login = true});
    beat_each_second(&w, (gw_heartbeat_desc){.answer = true});
    play(&w, 10000);
    gw_client_finish_login(w.link.client);
    play(&w, 2999);
    assert_int_equal(w.game.closes, 0);
    play(&w, 1);
    end(&w, "connected closed");
}

TEST(a_half_close_stops_a_retry_that_waits)
{
    world w;
    begin(&w, (gw_client_desc){.reconnect = true});
    server_closes(&w);
    gw_client_half_close(w.link.client);
    play(&w, 10000);
    assert_true(w.link.dials == 1 && w.game.closed.reason == GW_CLOSE_LOCAL);
    end(&w, "connected closed retry-1 closed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unfinished_login_says_how_far_it_got),
        cmocka_unit_test(heartbeats_and_the_round_trip_go_on_through_a_30_second_stall_of_the_game),
        cmocka_unit_test(silence_ends_the_connection_at_the_timeout_and_any_byte_postpones_it),
        cmocka_unit_test(a_process_that_was_frozen_asks_before_it_judges),
        cmocka_unit_test(the_servers_heartbeats_are_answered_with_their_own_body),
        cmocka_unit_test(a_full_receive_queue_stops_the_silence_timer),
        cmocka_unit_test(a_heartbeat_overtakes_a_full_send_queue_with_its_counter_in_wire_order),
        cmocka_unit_test(the_latest_packet_of_a_key_takes_the_place_of_the_unsent_one),
        cmocka_unit_test(packets_wait_behind_the_login_of_each_connection_and_none_is_sent_twice),
        cmocka_unit_test(retries_back_off_with_jitter_over_the_fallbacks_until_the_last),
        cmocka_unit_test(a_kick_a_bad_certificate_or_the_game_stops_the_retries),
        cmocka_unit_test(no_timeout_counts_while_suspended_and_resuming_probes_at_once),
        cmocka_unit_test(a_retry_waits_for_resume_and_a_new_network_dials_again),
        cmocka_unit_test(a_suspension_counts_even_if_nothing_ran_during_it_and_old_bytes_are_no_answer_to_the_probe),
        cmocka_unit_test(a_resume_before_the_closed_event_starts_the_retry_at_once),
        cmocka_unit_test(a_server_that_greets_and_drops_uses_up_its_retries),
        cmocka_unit_test(a_login_whose_answer_waits_for_a_stalled_game_is_kept_alive),
        cmocka_unit_test(the_round_trip_is_right_when_longer_than_the_interval_and_after_a_skipped_heartbeat),
        cmocka_unit_test(each_connection_measures_its_round_trip_afresh),
        cmocka_unit_test(a_packet_is_the_servers_heartbeat_only_if_it_starts_with_all_of_server_body),
        cmocka_unit_test(answers_to_a_server_that_beats_and_never_reads_take_bounded_room),
        cmocka_unit_test(a_latest_packet_does_not_get_ahead_of_a_changed_field),
        cmocka_unit_test(the_io_thread_beats_while_the_game_never_polls),
        cmocka_unit_test(only_a_connection_that_lasts_resets_the_backoff),
        cmocka_unit_test(settings_that_contradict_each_other_are_refused_by_name),
        cmocka_unit_test(no_heartbeat_goes_out_under_a_key_that_may_have_changed),
        cmocka_unit_test(the_game_can_hold_heartbeats_and_that_is_no_silence),
        cmocka_unit_test(a_client_that_only_listens_notices_silence),
        cmocka_unit_test(a_load_does_not_count_against_the_login),
        cmocka_unit_test(a_close_does_not_time_out_while_suspended),
        cmocka_unit_test(fields_that_are_set_on_a_stalled_link_take_bounded_room_and_the_last_values_count),
        cmocka_unit_test(a_connect_from_the_closed_handler_backs_off_and_counts_as_a_retry),
        cmocka_unit_test(a_game_that_connects_in_every_frame_backs_off_too),
        cmocka_unit_test(a_hand_over_skips_one_wait_and_resets_nothing),
        cmocka_unit_test(a_chain_of_hand_overs_to_ever_new_servers_waits_after_each_four),
        cmocka_unit_test(a_field_of_a_lost_connections_layout_is_not_taken_for_one_of_the_next),
        cmocka_unit_test(a_login_times_out_under_a_server_that_never_stops_talking),
        cmocka_unit_test(polls_of_another_client_on_the_loop_do_not_count_against_a_login),
        cmocka_unit_test(silence_counts_from_the_end_of_the_login),
        cmocka_unit_test(a_half_close_stops_a_retry_that_waits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
