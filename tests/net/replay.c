// What format 2 holds, and that a replay of it gives the same calls at the same times.
#include "net/debug/file.h"
#include "tests/net/fixture.h"
#include "tests/net/wire.h"

#define FILE_NAME "replay.pcapng"
#define URL "replay://" FILE_NAME

// A game on a virtual clock, whose first life is recorded and whose second is a replay.
typedef struct game {
    wire link;
    char story[8000], recorded[8000];
    uint64_t began;
    size_t closes, differences;
    bool tells_times;
    void (*on_event)(struct game *g, const gw_client_event *event);
} game;

static game g;

GWI_PRINTF(1, 2) static void say(const char *format, ...)
{
    char words[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    size_t at = strlen(g.story);
    if (g.tells_times)
        snprintf(g.story + at, sizeof g.story - at, "%s@%d ", words, (int)((g.link.now - g.began) / GWI_MS / 10));
    else
        snprintf(g.story + at, sizeof g.story - at, "%s ", words);
}

static void on_packet(gw_client *client, const gw_packet *packet, void *user)
{
    (void)client, (void)user;
    gw_field seat, check;
    say("%u:%.*s/%zu", packet->command, (int)packet->size, (const char *)packet->body, packet->size);
    if (!gw_packet_field(packet, "seat", &seat) && !gw_packet_field(packet, "check", &check))
        say("seat=%d,%s", (int)seat.number, check.number ? "checked" : "unchecked");
}

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client, (void)user;
    say("#%d:%s", (int)reply->handle, gw_status_name(reply->status));
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    (void)client, (void)user;
    g.closes += event->type == GW_CLIENT_CLOSED;
    g.differences += event->type == GW_CLIENT_REPLAY_DIFFERS;
    if (event->type == GW_CLIENT_CLOSED)
        say("closed(%d,%d,%u)", (int)event->reason, event->is_hand_over, event->retry_after_ms);
    else if (event->type == GW_CLIENT_CONNECTED || event->type == GW_CLIENT_PREPARE)
        say("%s-%u", event->type == GW_CLIENT_PREPARE ? "prepare" : "connected", event->attempt);
    else if (g.differences < 4 || g.differences == 100)
        say("[%s]", event->error.message);
    if (g.on_event)
        g.on_event(&g, event);
}

static void begin(gw_client_desc desc, const char *url)
{
    desc.layout = desc.layout || desc.custom_layout ? desc.layout : "leaf";
    desc.on_event = on_event;
    desc.flight_recorder_ms = UINT32_MAX;
    wire_make_client(&g.link, desc);
    gw_client_on_fallback(g.link.client, on_packet, NULL);
    g.began = g.link.now;
    g.story[0] = 0;
    g.closes = g.differences = 0;
    assert_ok(gw_client_connect(g.link.client, url, NULL));
}

static void run(int milliseconds)
{
    for (int i = 0; i < milliseconds; i++) {
        wire_pass(&g.link, 1);
        gw_client_poll(g.link.client, GW_POLL_ALL);
    }
}

static void replay(gw_client_desc desc, const char *url)
{
    assert_ok(gw_client_save_capture(g.link.client, FILE_NAME, NULL));
    memcpy(g.recorded, g.story, sizeof g.story);
    wire_end(&g.link);
    begin(desc, url);
}

static int end(void **state)
{
    (void)state;
    wire_end(&g.link);
    g = (game){0};
    return 0;
}

static bool is_in_capture(const char *text)
{
    static char bytes[1 << 16];
    FILE *file = gwi_open_file(FILE_NAME, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (size_t at = 0; at + strlen(text) <= size; at++)
        if (memcmp(bytes + at, text, strlen(text)) == 0)
            return true;
    return false;
}

static void serve(gw_layout *layout, gw_outgoing packet)
{
    gw_encoder *encoder = gw_encoder_create(&(gw_codec_desc){layout, true}, NULL);
    gw_writer frame = gw_writer_from(g.link.pool);
    assert_ok(gw_encoder_write(encoder, &packet, 0, &frame, NULL));
    wire_deliver(&g.link, frame.data, frame.size);
    gw_writer_release(&frame);
    gw_encoder_destroy(encoder);
}

static void send_text(uint32_t command, const char *body)
{
    assert_ok(gw_client_send(g.link.client, command, body, strlen(body)));
}

#ifdef GAMEWIRE_HAVE_OPENSSL
static gw_layout *keyed_layout(const char *key)
{
    gw_cipher_key cipher = {key, 16, "0123456789abcdef", 16};
    return gw_layout_create(&(gw_layout_desc){"length:u16be command:u16be seat:u8 body check:bytes4=hmac_sha256(body) "
                                              "compression=gzip cipher=aes-ctr(stream)",
                                              key, 16, .send_cipher = cipher, .receive_cipher = cipher},
                            NULL);
}

static void take_key(gw_client *client, const gw_packet *packet, void *layout)
{
    on_packet(client, packet, NULL);
    assert_ok(gw_client_set_layout(client, layout, NULL));
    send_text(2, "under the key");
}

TEST(a_connection_whose_key_was_agreed_replays_in_clear_under_another_key)
{
    gw_layout *keys[] = {keyed_layout("the recorded key"), keyed_layout("a newer exchange")};
    begin((gw_client_desc){0}, "first:1");
    for (int replaying = 0; replaying < 2; replaying++) {
        gw_client_set_barrier(g.link.client, 1, true);
        gw_client_on(g.link.client, 1, take_key, keys[replaying]);
        run(5);
        if (!replaying) {
            wire_deliver(&g.link, BYTES("\0\5\0\1key"));
            serve(keys[0], (gw_outgoing){3, "treasure", 8, 0, &(gw_field){"seat", 7}, 1});
            run(5);
            wire_deliver(&g.link, BYTES("undecoded"));
            g.link.ending = GWI_END;
        }
        run(20);
        assert_contains(g.story, "connected-0 1:key/3 3:treasure/8 seat=7,unchecked closed(5,0,0) ");
        if (!replaying)
            replay((gw_client_desc){0}, URL);
    }
    assert_true(is_in_capture("under the key") && !is_in_capture("recorded key") && !is_in_capture("undecoded"));
    gw_layout_release(keys[0]);
    gw_layout_release(keys[1]);
}
#endif

static gw_status read_route(uint32_t *command, const uint8_t *body, size_t size, gw_writer *out, void *user,
                            gw_error *error)
{
    (void)user, (void)error;
    *command = *body;
    gw_write_bytes(out, body + 1, size - 1);
    return GW_OK;
}

TEST(a_blanked_packet_keeps_the_command_that_a_hook_read_from_its_body)
{
    gw_layout *layout = gw_layout_create(&(gw_layout_desc){"length:u8 body", .decode_body = read_route}, NULL);
    begin((gw_client_desc){.custom_layout = layout, .blanked_commands = (uint32_t[]){9}, .blanked_command_count = 1},
          "first:1");
    gw_layout_release(layout);
    run(2);
    wire_deliver(&g.link, BYTES("\7\11secret\3\4hi"));
    run(2);
    replay((gw_client_desc){"length:u8 body"}, URL);
    run(10);
    assert_contains(g.story, "connected-0 9:/6 4:hi/2 ");
    assert_false(is_in_capture("secret"));
}

static bool is_token(const gw_packet *packet, bool is_sent, void *user)
{
    (void)user;
    return packet->size && *packet->body == (is_sent ? 'S' : 'R');
}

TEST(the_game_can_blank_any_packet_and_a_field_and_their_checksums_go_too)
{
    gw_layout *layout = make_layout("length:u8 command:u8 seat:varint pass:bytes6 body check:u32le=crc32(seat..body)");
    for (int by_field = 0; by_field < 2; by_field++) {
        const char *fields[] = {"seat", "pass", NULL};
        begin((gw_client_desc){.custom_layout = layout,
                               .blanked_fields = by_field ? fields : NULL,
                               .is_blanked = is_token},
              "first:1");
        fields[1] = "copied";
        gw_client_set_field(g.link.client, &(gw_field){"pass", 0, "sesame", 6}, NULL);
        send_text(1, "Sent secret");
        send_text(1, "Rather public");
        run(2);
        serve(layout, (gw_outgoing){1, "Rsecret", 7, 0, &(gw_field){"seat", 300}, 1});
        serve(layout, (gw_outgoing){1, "Sight", 5, 0, &(gw_field){"seat", 300}, 1});
        run(2);
        replay((gw_client_desc){0}, URL "?watch");
        run(10);
        assert_contains(g.story, by_field ? "1:/7 seat=0,unchecked 1:Sight/5 seat=0,unchecked"
                                          : "1:/7 seat=300,unchecked 1:Sight/5 seat=300,checked");
        assert_true(!is_in_capture("secret") && is_in_capture("Rather public") && is_in_capture("sesame") == !by_field);
        wire_end(&g.link);
    }
    gw_layout_release(layout);
    begin((gw_client_desc){0}, "first:1");
    gw_error error;
    assert_null(gw_client_create(
        &(gw_client_desc){.flight_recorder_ms = 1, .blanked_fields = (const char *[]){"length", NULL}}, &error));
    assert_contains(error.message, "length cannot be blanked");
}

TEST(a_login_is_blanked_unless_the_game_records_it_even_if_it_finishes_at_once)
{
    for (int records = 0; records < 2; records++) {
        if (records)
            wire_end(&g.link);
        begin((gw_client_desc){.has_login = true, .records_login = records}, "first:1");
        run(2);
        assert_ok(gw_client_send_login(g.link.client, &(gw_outgoing){1, "password", 8}, NULL));
        gw_client_finish_login(g.link.client);
        send_text(1, "afterwards");
        run(2);
        wire_deliver(&g.link, BYTES("\7\7unfinished"));
        g.link.ending = GWI_END;
        run(2);
        assert_ok(gw_client_save_capture(g.link.client, FILE_NAME, NULL));
        assert_true(is_in_capture("afterwards") && is_in_capture("password") == records);
        assert_int_equal(is_in_capture("\7\7unfinished"), records);
    }
}

TEST(each_send_that_differs_is_reported_up_to_100_unless_its_command_varies)
{
    for (int varies = 0; varies < 2; varies++) {
        if (varies)
            wire_end(&g.link);
        begin((gw_client_desc){0}, "first:1");
        for (int replaying = 0; replaying < 2; replaying++) {
            send_text(1, replaying ? "nonce 2" : "nonce 1");
            send_text(replaying ? 5 : 4, "");
            for (int i = 0; i < 2000; i++)
                send_text(2, replaying ? "shield" : "sword");
            run(2);
            if (!replaying)
                replay((gw_client_desc){.varying_commands = (uint32_t[]){1}, .varying_command_count = (size_t)varies},
                       URL);
        }
        assert_int_equal(strstr(g.story, "send 1 of") == NULL, varies);
        assert_contains(g.story, "send 2 of this connection is command 5, and was command 4");
        assert_contains(g.story, "send 3 of this connection, command 2, has another body");
        assert_contains(g.story, "later differences are not reported");
        assert_int_equal(g.differences, 100);
    }
}

TEST(a_difference_names_its_commands_as_they_are_sent)
{
    static const gw_command_name names[] = {{1, "WalkReq", "WalkAck"}, {2, "BuyReq", "BuyAck"}};
    static const struct {
        uint32_t sends[3];
        const char *body, *message;
    } cases[] = {{{1}, "west", "send 1 of this connection, command 1 (WalkReq), has another body"},
                 {{2}, "east", "is command 2 (BuyReq), and was command 1 (WalkReq)"},
                 {{3}, "east", "is command 3, and was command 1 (WalkReq)"},
                 {{1, 2}, "east", "is command 2 (BuyReq), and the recording has no more"},
                 {{0}, "", "did not make send 1 of this connection, which was command 1 (WalkReq)"}};
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        if (i)
            wire_end(&g.link);
        begin((gw_client_desc){0}, "first:1");
        send_text(1, "east");
        run(2);
        gw_client_abort(g.link.client);
        run(2);
        replay((gw_client_desc){.names = names, .name_count = GWI_COUNT(names)}, URL);
        for (const uint32_t *command = cases[i].sends; *command; command++)
            send_text(*command, cases[i].body);
        run(3000);
        assert_contains(g.story, cases[i].message);
    }
}

static void connect_again(game *self, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CLOSED && self->closes < 4)
        assert_ok(gw_client_connect(self->link.client, "first:1", NULL));
}

static void drop(void)
{
    g.link.ending = GWI_END;
    wire_wake(&g.link);
}

TEST(a_connect_from_the_closed_handler_to_the_real_address_waits_as_it_did)
{
    gw_client_desc desc = {.reconnect = true, .reconnect_delay_ms = 200};
    g.on_event = connect_again;
    g.tells_times = true;
    begin(desc, "first:1");
    for (size_t closes = 0; closes < 3; closes++) {
        for (run(1); !gw_client_is_connected(g.link.client);)
            run(1);
        drop();
        run(1);
    }
    run(2000);
    assert_contains(g.story, "connected-3");
    replay(desc, URL);
    while (g.closes < 4)
        run(1);
    assert_memory_equal(g.story, g.recorded, strlen(g.recorded));
}

static void hand_over_and_prepare(game *self, const gw_client_event *event)
{
    gw_client *client = self->link.client;
    if (event->type == GW_CLIENT_CONNECTED && !self->closes) {
        gw_client_close(client);
        assert_ok(gw_client_connect(client, "second:1", NULL));
    } else if (event->type == GW_CLIENT_CONNECTED && self->closes == 1) {
        gw_client_finish_login(client);
        for (uint32_t timeout_ms = 100; timeout_ms < 200000; timeout_ms *= 1000)
            assert_ok(gw_client_request(
                client, &(gw_request_desc){7, .on_reply = on_reply, .timeout_ms = timeout_ms, .resend = true}, NULL,
                NULL));
    } else if (event->type == GW_CLIENT_CONNECTED) {
        assert_ok(gw_client_finish_resumed_login(client));
    } else if (event->type == GW_CLIENT_PREPARE && event->attempt != 2) { // which times out
        assert_ok(event->attempt == 1 ? gw_client_skip_retry(client, "no token")
                                      : gw_client_dial(client, "third:1", NULL));
    }
}

TEST(a_hand_over_a_retry_after_prepared_retries_and_a_resend_replay_to_the_same_calls)
{
    gw_client_desc desc = {"gamewire",
                           .has_login = true,
                           .reconnect = true,
                           .reconnect_delay_ms = 50,
                           .connect_timeout_ms = 100,
                           .prepares_retries = true};
    g.on_event = hand_over_and_prepare;
    begin(desc, "first:1");
    run(5);
    drop();
    run(10);
    g.link.transport.report->retry_after_ms = 300;
    drop();
    run(1200);
    serve(g.link.client->desc.custom_layout, (gw_outgoing){7, .request = 2});
    run(2);
    assert_contains(g.story, "closed(1,1,0) connected-0 closed(2,0,300)");
    assert_contains(g.story, "#1:GW_ERROR_TIMEOUT prepare-1 closed");
    assert_contains(g.story, "prepare-3 connected-3 #2:GW_OK");
    replay(desc, URL);
    for (int fast = 0; fast < 2; fast++) {
        run(fast ? 60 : 1300);
        assert_contains(g.story, g.recorded);
        wire_end(&g.link);
        begin(desc, URL "?speed=max");
    }
}

TEST(a_threadless_game_that_sleeps_after_its_login_gets_the_reply_when_it_did)
{
    g.tells_times = true;
    begin((gw_client_desc){.has_login = true}, "first:1");
    for (int replaying = 0; replaying < 2; replaying++) {
        run(5);
        assert_ok(gw_client_send_login(g.link.client, &(gw_outgoing){1}, NULL));
        gw_client_flush(g.link.client);
        g.link.now += 2000 * GWI_MS;
        if (!replaying)
            wire_deliver(&g.link, BYTES("\0\4\0\1ok"));
        run(2);
        assert_contains(g.story, "1:ok/2@200 ");
        if (!replaying)
            replay((gw_client_desc){.has_login = true}, URL);
    }
}

TEST(a_game_that_closes_before_a_recorded_send_is_reported)
{
    for (size_t closes_early = 0; closes_early < 2; closes_early++) {
        if (closes_early)
            wire_end(&g.link);
        begin((gw_client_desc){0}, "first:1");
        for (size_t is_replay = 0; is_replay < 2; is_replay++) {
            if (is_replay)
                replay((gw_client_desc){0}, URL);
            run(2);
            send_text(1, "look");
            if (!is_replay || !closes_early)
                send_text(2, "buy");
            run(2);
            gw_client_close(g.link.client);
            run(4000);
        }
        assert_int_equal(g.differences, closes_early);
    }
    assert_non_null(strstr(g.story, "the game closed before send 2 of this connection, which was command 2"));
}

TEST(an_abort_that_overtakes_a_send_is_no_difference)
{
    for (size_t omits_one = 0; omits_one < 2; omits_one++) {
        if (omits_one)
            wire_end(&g.link);
        begin((gw_client_desc){0}, "first:1");
        run(2);
        send_text(1, "save");
        send_text(2, "bye");
        run(1); // the I/O thread happened to be quick
        gw_client_abort(g.link.client);
        run(20);
        replay((gw_client_desc){0}, URL);
        run(2);
        send_text(1, "save");
        if (!omits_one)
            send_text(2, "bye");
        gw_client_abort(g.link.client);
        run(20);
        assert_int_equal(g.differences, omits_one);
    }
    assert_contains(g.story, "the game closed before send 2 of this connection, which was command 2");
}

static void close_at_once(gw_client *client, const gw_packet *packet, void *user)
{
    (void)packet, (void)user;
    gw_client_close(client);
}

// Where the server closed within a frame of its first packet, the recorded game had no time to close first.
TEST(a_close_is_a_difference_only_if_the_recorded_connection_went_on_for_long)
{
    for (size_t went_on = 0; went_on < 2; went_on++) {
        if (went_on)
            wire_end(&g.link);
        begin((gw_client_desc){0}, "first:1");
        if (!went_on)
            gw_client_on(g.link.client, 1, close_at_once, NULL);
        run(2);
        wire_deliver(&g.link, BYTES("\0\4\0\1go"));
        wire_pass(&g.link, went_on ? 3000 : 5);
        wire_deliver(&g.link, BYTES("\0\5\0\2bye"));
        drop();
        wire_pass(&g.link, 5);
        run(2);
        assert_ok(gw_client_connect(g.link.client, "second:2", NULL));
        run(20);
        replay((gw_client_desc){0}, URL);
        gw_client_on(g.link.client, 1, close_at_once, NULL);
        run(100);
        assert_int_equal(g.closes, 1);
        assert_int_equal(g.differences, went_on);
    }
    assert_contains(g.story, "the game closed a connection that it kept in the recording");
}

static void always_connect(game *self, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CLOSED)
        assert_ok(gw_client_connect(self->link.client, "first:1", NULL));
}

TEST(a_game_that_always_connects_again_does_not_spin_when_the_capture_ends)
{
    begin((gw_client_desc){0}, "first:1");
    run(2);
    g.on_event = always_connect;
    replay((gw_client_desc){0}, URL "?speed=max");
    run(1200);
    assert_int_equal(g.closes, 4); // the recorded one, the first beyond it, and one each 500 ms
}

TEST(the_error_of_a_wrong_frame_is_recorded_without_its_values_if_anything_is_blanked)
{
    static const struct {
        const char *layout, *frame, *value, *kept;
    } cases[] = {
        {"length:u8 command:u8 body check:u32le=crc32(body)", "\13\11secret!!!!", "5ca2e8e5",
         "frame at byte 0: the checksum in check [blanked]"},
        {"mark:bytes6=1 length:u8 command:u8 body", "secret\1\1", "736563726574", "frame at byte 0: mark [blanked]"},
        {"length:u32be command:u8 body", "secret", "1936024434", "frame at byte 0: length [blanked]"}};
    for (size_t i = 0; i < 3 * GWI_COUNT(cases); i++) {
        size_t at = i / 3, by_command = i % 3 == 1, by_login = i % 3 == 2;
        if (i)
            wire_end(&g.link);
        begin((gw_client_desc){cases[at].layout, .has_login = by_login, .blanked_commands = (uint32_t[]){9},
                               .blanked_command_count = by_command},
              "first:1");
        run(2);
        assert_true(!by_login || !gw_client_send_login(g.link.client, &(gw_outgoing){1}, NULL));
        run(2);
        wire_deliver(&g.link, cases[at].frame, strlen(cases[at].frame));
        run(2);
        assert_ok(gw_client_save_capture(g.link.client, FILE_NAME, NULL));
        assert_int_equal(is_in_capture(cases[at].value), !by_command && !by_login);
        assert_int_equal(is_in_capture(cases[at].kept), by_command || by_login);
    }
}

static void send_fields(uint32_t command, uint64_t seat, const char *pass, uint64_t zone)
{
    gw_field fields[] = {{"seat", seat}, {"pass", 0, pass, 2}, {"zone", zone}};
    assert_ok(gw_client_send_packet(g.link.client, &(gw_outgoing){command, "x", 1, 0, fields, 3}, NULL));
}

TEST(a_send_with_another_value_in_a_field_is_reported_unless_that_was_blanked_or_its_command_varies)
{
    const char *layout = "length:u8 command:u8 seat:varint pass:bytes2 n:u8=counter body zone:u8";
    for (size_t blanks = 0; blanks < 2; blanks++) {
        if (blanks)
            wire_end(&g.link);
        begin((gw_client_desc){layout, .blanked_fields = blanks ? (const char *[]){"pass", NULL} : NULL,
                               .blanked_commands = (uint32_t[]){3}, .blanked_command_count = blanks},
              "first:1");
        for (uint32_t command = 1; command <= 5; command++)
            send_fields(command, 0, "ab", 7);
        run(2);
        replay((gw_client_desc){layout, .varying_commands = (uint32_t[]){4}, .varying_command_count = 1}, URL);
        send_fields(1, 300, "ab", 7);
        send_fields(2, 0, "ac", 7);
        send_fields(3, 0, "ab", 8);
        send_fields(4, 1, "cd", 9);
        send_fields(5, 0, "ab", 7);
        run(5);
        assert_contains(g.story, "[send 1 of this connection, command 1, has another value in the field seat than");
        assert_int_equal(strstr(g.story, "command 2, has another value in the field pass") == NULL, blanks);
        assert_contains(g.story, "command 3, has another value in the field zone");
        assert_int_equal(g.differences, 3 - blanks);
    }
}

static char answer;

static void answer_retry(game *self, const gw_client_event *event)
{
    gw_client *client = self->link.client;
    if (event->type == GW_CLIENT_PREPARE && answer != '-')
        assert_ok(answer == 'd' ? gw_client_dial(client, NULL, NULL) : gw_client_skip_retry(client, NULL));
}

TEST(another_answer_to_a_prepared_retry_is_reported)
{
    static const struct {
        char recorded, replayed;
        const char *message;
    } cases[] = {{'d', 'd', NULL},
                 {'s', 's', NULL},
                 {'-', '-', NULL},
                 {'d', 's', "[the game skipped attempt 1, which it dialed in the recording] closed"},
                 {'d', '-', "[the game did not answer attempt 1, which it dialed in the recording] closed"},
                 {'s', 'd', "[the game dialed attempt 1, which it skipped in the recording] closed"}};
    gw_client_desc desc = {.reconnect = true,
                           .reconnect_delay_ms = 20,
                           .reconnect_max_attempts = 1,
                           .connect_timeout_ms = 50,
                           .prepares_retries = true};
    g.on_event = answer_retry;
    for (size_t i = 0; i < 2 * GWI_COUNT(cases); i++) {
        if (i)
            wire_end(&g.link);
        answer = cases[i / 2].recorded;
        begin(desc, "first:1");
        run(2);
        drop();
        run(200);
        answer = cases[i / 2].replayed;
        replay(desc, i % 2 ? URL : URL "?speed=max");
        run(200);
        assert_contains(g.story, cases[i / 2].message ? cases[i / 2].message : g.recorded);
        assert_int_equal(g.differences, cases[i / 2].message != NULL);
    }
}

#define GAME_TEST(name) cmocka_unit_test_teardown(name, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef GAMEWIRE_HAVE_OPENSSL
        GAME_TEST(a_connection_whose_key_was_agreed_replays_in_clear_under_another_key),
#endif
        GAME_TEST(a_blanked_packet_keeps_the_command_that_a_hook_read_from_its_body),
        GAME_TEST(the_game_can_blank_any_packet_and_a_field_and_their_checksums_go_too),
        GAME_TEST(a_login_is_blanked_unless_the_game_records_it_even_if_it_finishes_at_once),
        GAME_TEST(each_send_that_differs_is_reported_up_to_100_unless_its_command_varies),
        GAME_TEST(a_difference_names_its_commands_as_they_are_sent),
        GAME_TEST(a_connect_from_the_closed_handler_to_the_real_address_waits_as_it_did),
        GAME_TEST(a_hand_over_a_retry_after_prepared_retries_and_a_resend_replay_to_the_same_calls),
        GAME_TEST(a_threadless_game_that_sleeps_after_its_login_gets_the_reply_when_it_did),
        GAME_TEST(a_game_that_closes_before_a_recorded_send_is_reported),
        GAME_TEST(an_abort_that_overtakes_a_send_is_no_difference),
        GAME_TEST(a_close_is_a_difference_only_if_the_recorded_connection_went_on_for_long),
        GAME_TEST(a_game_that_always_connects_again_does_not_spin_when_the_capture_ends),
        GAME_TEST(the_error_of_a_wrong_frame_is_recorded_without_its_values_if_anything_is_blanked),
        GAME_TEST(a_send_with_another_value_in_a_field_is_reported_unless_that_was_blanked_or_its_command_varies),
        GAME_TEST(another_answer_to_a_prepared_retry_is_reported),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
