#include "net/debug/file.h"
#include "tests/net/fixture.h"

#define MASKED \
    "length:u16le command:u8 n:u8=counter request:u8 compressed:u8 body check:u32le=crc32(length..body) xor=5a"

static const char path[] = "capture 录像.pcapng";
static char url[100];

static const char *replay_url(const char *pace)
{
    snprintf(url, sizeof url, "replay://%s%s", path, pace);
    return url;
}

static void forget(fixture *f)
{
    destroy_client(f);
    assert_true(gw_net_wait_for_lookups(GW_FOREVER)); // a busy machine may not have written the file yet
    f->story[0] = 0;
    f->connects = f->closes = f->packets = f->bytes = 0;
}

static void replay(fixture *f, gw_client_desc desc, const char *pace)
{
    forget(f);
    create_client(f, desc);
    assert_ok(gw_client_connect(f->client, replay_url(pace), NULL));
}

// ---- A game that logs in, has one request time out and cancels another, is cut off, comes back and leaves ----

static void ask(fixture *f, uint32_t command, uint32_t timeout_ms);

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    fixture *f = user;
    tell(f, "#%d:%s", (int)reply->handle, gw_status_name(reply->status));
    if (reply->status == GW_ERROR_TIMEOUT)
        ask(f, 3, GW_FOREVER);
    else if (reply->packet && f->connects == 1)
        ask(f, 2, 20);
    else if (reply->packet)
        gw_client_close(client);
}

static void ask(fixture *f, uint32_t command, uint32_t timeout_ms)
{
    assert_ok(
        gw_client_request(f->client, &(gw_request_desc){command, "secret", 6, on_reply, f, timeout_ms}, NULL, NULL));
}

static void log_in(fixture *f, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CONNECTED)
        ask(f, 1, GW_FOREVER);
    if (event->type == GW_CLIENT_RECONNECTING)
        tell(f, "%u-ms", event->delay_ms);
    if (event->type == GW_CLIENT_CLOSED)
        tell(f, "(%u %u %s)", event->reason, event->error.status, event->error.message);
}

CLIENT_TEST(a_run_with_a_timeout_and_a_disconnect_replays_to_the_same_calls_100_times)
{
    gw_client_desc desc = {MASKED, .reconnect = true, .reconnect_delay_ms = 20, .capture_file = path};
    f->also_on_event = log_in;
    start_with_server(
        f, desc,
        (gw_server_desc){.script =
                             "on 1 send 7 news\non 1 reply 1 welcome\non 3 send 8 bye\non 3 reset\non 23 stall 1"});
    assert_ok(
        gw_client_set_heartbeat(f->client, &(gw_heartbeat_desc){23, .interval_ms = 3, .timeout_ms = GW_FOREVER}, NULL));
    POLL_UNTIL(f, f->closes == 2);
    char recorded[sizeof f->story];
    assert_contains(memcpy(recorded, f->story, sizeof recorded),
                    "7:news #1:GW_OK #2:GW_ERROR_TIMEOUT 8:bye #3:GW_ERROR_NOT_CONNECTED closed");
    desc.capture_file = NULL;
    for (int i = 0; i < 100; i++) {
        replay(f, desc, i % 10 == 0 ? "" : i % 10 == 1 ? "?speed=2.5" : "?speed=max");
        POLL_UNTIL(f, f->closes == 2);
        assert_string_equal(f->story, recorded);
    }
}

static void record_echoes(fixture *f, gw_client_desc desc, const char *script)
{
    desc.capture_file = path;
    start_with_server(f, desc, (gw_server_desc){.script = script});
    for (size_t i = 1; i <= 2; i++) {
        assert_ok(gw_client_send(f->client, (uint32_t)i, i == 1 ? "secret" : "public", 6));
        POLL_UNTIL(f, f->packets == i);
    }
    gw_client_half_close(f->client);
    POLL_UNTIL(f, f->closes);
}

CLIENT_TEST(the_first_send_that_differs_is_reported_and_the_rest_still_plays)
{
    static const struct {
        uint32_t command;
        const char *body, *message;
    } cases[] = {{2, "other!", "[send 2 of this connection, command 2, has another body than was recorded]"},
                 {9, "public", "[send 2 of this connection is command 9, and was command 2]"},
                 {0, NULL, "[the game did not make send 2 of this connection, which was command 2]"}};
    record_echoes(f, (gw_client_desc){0}, NULL);
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        replay(f, (gw_client_desc){0}, "?speed=max");
        assert_ok(gw_client_send(f->client, 1, "secret", 6));
        POLL_UNTIL(f, f->packets == 1);
        assert_true(!cases[i].body || gw_client_send(f->client, cases[i].command, cases[i].body, 6) == GW_OK);
        if (cases[i].body)
            POLL_UNTIL(f, f->closes);
        else
            PASS_TIME_UNTIL(f, f->closes);
        assert_contains(f->story, cases[i].message);
        assert_contains(f->story, "] 2:public closed");
    }
}

static void finish_login(gw_client *client, const gw_reply *reply, void *user)
{
    tell(user, "login:%s", gw_status_name(reply->status));
    gw_client_finish_login(client);
}

CLIENT_TEST(a_watched_replay_waits_for_the_login_alone)
{
    gw_request_desc login = {1, .on_reply = finish_login, .user = f, .login = true};
    start_with_server(f, (gw_client_desc){.has_login = true, .capture_file = path}, (gw_server_desc){0});
    assert_ok(gw_client_request(f->client, &login, NULL, NULL));
    assert_ok(gw_client_send(f->client, 2, "click", 5));
    POLL_UNTIL(f, f->packets);
    gw_client_close(f->client);
    POLL_UNTIL(f, f->closes);
    replay(f, (gw_client_desc){.has_login = true, .reconnect = true}, "?watch&speed=max");
    POLL_UNTIL(f, f->connects);
    assert_int_equal(gw_client_get_stats(f->client).packets_received, 0);
    assert_ok(gw_client_request(f->client, &login, NULL, NULL));
    assert_ok(gw_client_send(f->client, 9, "other", 5));
    gw_client_simulate_disconnect(f->client);
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected login:GW_OK 2:click closed");
    assert_true(f->closed.reason == GW_CLOSE_LOCAL && !f->closed.will_reconnect);
}

CLIENT_TEST(a_replay_keeps_the_recorded_pace_or_goes_step_by_step)
{
    record_echoes(f, (gw_client_desc){0}, "on any stall 100\non any echo");
    for (int stepwise = 0; stepwise < 2; stepwise++) {
        replay(f, (gw_client_desc){0}, stepwise ? "?step" : "");
        uint64_t began = gw_clock_ns();
        assert_true(!gw_client_send(f->client, 1, "secret", 6) && !gw_client_send(f->client, 2, "public", 6));
        POLL_UNTIL(f, f->connects);
        for (size_t step = 1; stepwise && step <= 3; step++) {
            assert_false(gw_client_wait(f->client, 20));
            gw_client_step_replay(f->client);
            POLL_UNTIL(f, f->packets + f->closes == step);
        }
        POLL_UNTIL(f, f->closes);
        assert_true(stepwise || gw_clock_ns() - began >= 200 * GWI_MS);
        assert_string_equal(f->story, "connected 1:secret 2:public closed");
    }
    assert_ok(gw_client_connect(f->client, "example.invalid:1", NULL)); // a replaying client never dials
    POLL_UNTIL(f, f->closes == 2);
    assert_contains(f->closed.error.message, "no further connection");
}

static size_t read_capture(char *bytes, size_t capacity)
{
    FILE *file = gwi_open_file(path, "rb");
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

static bool holds(const char *bytes, size_t size, const char *text)
{
    for (size_t at = 0; at + strlen(text) <= size; at++)
        if (memcmp(bytes + at, text, strlen(text)) == 0)
            return true;
    return false;
}

CLIENT_TEST(a_capture_is_private_and_holds_no_blanked_body_and_no_key)
{
    gw_layout_desc keyed = {"length:u8 command:u8 body check:u32le=crc32(body)"};
#ifdef GAMEWIRE_HAVE_OPENSSL
    keyed = (gw_layout_desc){"length:u8 command:u8 body mac:bytes8=hmac_sha256(body)", BYTES("the key")};
#endif
    gw_layout *layout = gw_layout_create(&keyed, NULL);
    open_to_all(path);
    record_echoes(
        f, (gw_client_desc){.custom_layout = layout, .blanked_commands = (uint32_t[]){1}, .blanked_command_count = 1},
        NULL);
    assert_string_equal(f->story, "connected 1:secret 2:public closed");
    replay(f, (gw_client_desc){.custom_layout = layout}, "?speed=max");
    gw_layout_release(layout);
    char bytes[4096];
    size_t size = read_capture(bytes, sizeof bytes);
    assert_true(holds(bytes, size, "public") && !holds(bytes, size, "secret") && !holds(bytes, size, "the key"));
    assert_true(is_private(path));
    assert_true(!gw_client_send(f->client, 1, "another", 7) && !gw_client_send(f->client, 2, "public", 6));
    POLL_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected 1: 2:public closed");
}

CLIENT_TEST(an_unfinished_frame_of_a_blanked_command_is_left_out_too)
{
    static const char *const layouts[] = {"length:u8 command:u8 body", "minecraft", "length:varint command:u8 body"};
    for (size_t i = 0; i < GWI_COUNT(layouts); i++) {
        start(f, (gw_client_desc){layouts[i], .capture_file = path, .blanked_commands = (uint32_t[]){7},
                                  .blanked_command_count = 1});
        peer_write(f, BYTES("\7\1public\77\7a secret"));
        peer_close(f);
        POLL_UNTIL(f, f->closes);
        forget(f);
        char bytes[4096];
        size_t size = read_capture(bytes, sizeof bytes);
        assert_true(holds(bytes, size, "public") && !holds(bytes, size, "secret"));
    }
}

CLIENT_TEST(a_file_cut_anywhere_reads_up_to_its_last_whole_record)
{
    record_echoes(f, (gw_client_desc){0}, NULL);
    forget(f);
    char bytes[4096];
    size_t size = read_capture(bytes, sizeof bytes), most = 0;
    gw_buffer_pool *pool = gw_buffer_pool_create(NULL, NULL);
    for (size_t cut = 60; cut <= size; cut++) {
        gwi_capture capture = {gw_writer_from(pool)};
        gw_write_bytes(&capture.file, bytes, cut);
        assert_ok(gwi_capture_parse(&capture, NULL));
        assert_in_range(capture.list.size / sizeof(gwi_moment), most, most + 1);
        most = capture.list.size / sizeof(gwi_moment);
        gwi_capture_release(&capture);
    }
    gw_buffer_pool_destroy(pool);
    assert_int_equal(most, 7);
    assert_int_equal(resize_file(path, size - 1), 0);
    replay(f, (gw_client_desc){0}, "?speed=max");
    gw_client_half_close(f->client);
    POLL_UNTIL(f, f->closes);
    assert_true(f->packets == 2 && strstr(f->closed.error.message, "the capture ends here"));
}

CLIENT_TEST(a_wrong_frame_and_a_large_one_replay_as_they_came)
{
    static const char large[300000];
    start_with_server(f, (gw_client_desc){"gamewire", .capture_file = path},
                      (gw_server_desc){.fault = "corrupt", .fault_after_packets = 1});
    gw_client_event recorded = {0};
    for (int replaying = 0; replaying < 2; replaying++) {
        assert_true(!gw_client_send(f->client, 1, large, sizeof large) && !gw_client_send(f->client, 2, "x", 1));
        POLL_UNTIL(f, f->closes);
        assert_true(f->bytes == sizeof large && f->closed.error.status == GW_ERROR_CORRUPT);
        recorded = replaying ? recorded : f->closed;
        assert_string_equal(f->closed.error.message, recorded.error.message);
        replay(f, (gw_client_desc){"gamewire"}, "?speed=max");
    }
}

CLIENT_TEST(the_flight_recorder_keeps_the_opening_and_the_latest_traffic_and_they_replay)
{
    f->server = gw_server_create(&(gw_server_desc){"leaf"}, NULL);
    create_client(f, (gw_client_desc){.flight_recorder_ms = 200});
    pass_time(f, 0); // from the start, since the opening is the first second of the connection
    assert_ok(gw_client_connect(f->client, gw_server_url(f->server), NULL));
    for (uint32_t i = 1; i <= 3; i++) {
        assert_ok(gw_client_send(f->client, i, "x", 1));
        POLL_UNTIL(f, f->packets == i);
        pass_time(f, i == 1 ? 1100 : i == 2 ? 400 : 0);
    }
    assert_ok(gw_client_save_capture(f->client, path, NULL));
    replay(f, (gw_client_desc){0}, "");
    assert_status(gw_client_save_capture(f->client, path, NULL), GW_ERROR_STATE);
    assert_ok(gw_client_send(f->client, 1, "x", 1));
    PASS_TIME_UNTIL(f, f->closes);
    assert_string_equal(f->story, "connected 1:x 3:x closed");
}

CLIENT_TEST(neither_a_replay_nor_the_next_run_destroys_a_capture)
{
    record_echoes(f, (gw_client_desc){0}, NULL);
    for (int run = 0; run < 2; run++) {
        replay(f, (gw_client_desc){.capture_file = path}, run ? ".prev?speed=max" : "?speed=max");
        assert_true(!gw_client_send(f->client, 1, "secret", 6) && !gw_client_send(f->client, 2, "public", 6));
        POLL_UNTIL(f, f->closes);
        assert_string_equal(f->story, "connected 1:secret 2:public closed");
        forget(f);
        create_client(f, (gw_client_desc){.capture_file = path});
        assert_ok(gw_client_connect(f->client, gw_server_url(f->server), NULL));
    }
}

CLIENT_TEST(a_request_that_timed_out_while_connecting_does_so_again)
{
    f->server = gw_server_create(&(gw_server_desc){"leaf"}, NULL);
    create_client(f, (gw_client_desc){.capture_file = path});
    assert_ok(gw_client_set_network(f->client, &(gw_network_desc){.delay_ms = 300}, NULL));
    assert_ok(gw_client_connect(f->client, gw_server_url(f->server), NULL));
    for (int replaying = 0; replaying < 2; replaying++) {
        ask(f, 5, 1);
        POLL_UNTIL(f, f->connects);
        assert_memory_equal(f->story, "#1:GW_ERROR_TIMEOUT connected", 29);
        replay(f, (gw_client_desc){0}, "?speed=max");
    }
}

static gw_error capture_failure;

static void note_capture_failure(fixture *f, const gw_client_event *event)
{
    (void)f;
    if (event->type == GW_CLIENT_CAPTURE_FAILED)
        capture_failure = event->error;
}

CLIENT_TEST(a_capture_that_cannot_be_written_or_read_says_why)
{
#ifdef __linux__
    create_client(f, (gw_client_desc){.capture_file = "/dev/full"});
    const char *cause = "No space";
#else
    create_client(f, (gw_client_desc){.capture_file = "no such folder/capture"});
    const char *cause = "No such file";
#endif
    f->also_on_event = note_capture_failure;
    capture_failure = (gw_error){0};
    listen_on(f, "127.0.0.1", 1);
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    POLL_UNTIL(f, f->connects && capture_failure.status);
    assert_contains(capture_failure.message, cause);
    gw_client_abort(f->client);
    POLL_UNTIL(f, f->closes);
    assert_status(gw_client_connect(f->client, "replay://no such file", NULL), GW_ERROR_NOT_FOUND);
    assert_status(gw_client_connect(f->client, replay_url("?speed=fast"), NULL), GW_ERROR_ARGUMENT);
    assert_ok(gwi_replace_file("empty", "", 0, false, NULL));
    assert_status(gw_client_connect(f->client, "replay://empty", NULL), GW_ERROR_SYNTAX);
}

CLIENT_TEST(a_blanked_packet_behind_a_wrong_frame_is_left_out_and_the_error_still_replays)
{
    gw_client_desc desc = {"length:u8 command:u8 body check:u8=crc32(body)", .capture_file = path,
                           .blanked_commands = (uint32_t[]){9}, .blanked_command_count = 1};
    start(f, desc);
    peer_write(f, BYTES("\3\1x!\10\11secret!"));
    POLL_UNTIL(f, f->closes);
    assert_contains(f->closed.error.message, "the checksum in check is 0x21");
    replay(f, (gw_client_desc){desc.layout}, "?speed=max");
    char bytes[4096];
    assert_false(holds(bytes, read_capture(bytes, sizeof bytes), "secret"));
    POLL_UNTIL(f, f->closes);
    assert_true(f->closed.reason == GW_CLOSE_PROTOCOL && f->closed.error.status == GW_ERROR_CORRUPT);
    assert_string_equal(f->closed.error.message, "frame at byte 0: the checksum in check [blanked]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(a_run_with_a_timeout_and_a_disconnect_replays_to_the_same_calls_100_times),
        IN_BOTH_MODES(the_first_send_that_differs_is_reported_and_the_rest_still_plays),
        IN_BOTH_MODES(a_watched_replay_waits_for_the_login_alone),
        IN_BOTH_MODES(a_replay_keeps_the_recorded_pace_or_goes_step_by_step),
        IN_BOTH_MODES(a_capture_is_private_and_holds_no_blanked_body_and_no_key),
        IN_BOTH_MODES(an_unfinished_frame_of_a_blanked_command_is_left_out_too),
        IN_BOTH_MODES(a_file_cut_anywhere_reads_up_to_its_last_whole_record),
        IN_BOTH_MODES(a_wrong_frame_and_a_large_one_replay_as_they_came),
        IN_BOTH_MODES(the_flight_recorder_keeps_the_opening_and_the_latest_traffic_and_they_replay),
        IN_BOTH_MODES(neither_a_replay_nor_the_next_run_destroys_a_capture),
        IN_BOTH_MODES(a_request_that_timed_out_while_connecting_does_so_again),
        IN_BOTH_MODES(a_capture_that_cannot_be_written_or_read_says_why),
        IN_BOTH_MODES(a_blanked_packet_behind_a_wrong_frame_is_left_out_and_the_error_still_replays),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
