// Typed messages, with a codec of our own: a word, which is parsed into capitals.
#include "tests/net/asking.h"
#include <gamewire/message.h>

static size_t parses, live_words;

static void end_word(void *word)
{
    assert_true(*(char *)word);
    live_words--;
}

// A `user` says how much memory each takes.
static const void *parse_word(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena)
{
    parses++;
    char *word = size && *body != '!' ? gw_arena_allocate(arena, type->user ? *(size_t *)type->user : size + 1) : NULL;
    if (!word || !gw_arena_on_release(arena, end_word, word))
        return NULL;
    live_words++;
    for (size_t i = 0; i <= size; i++)
        word[i] = (char)(i < size ? body[i] & ~0x20 : 0);
    return word;
}

static const void *parse_heavy_word(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena)
{
    return gw_arena_count(arena, 100000) ? parse_word(type, body, size, arena) : NULL;
}

static void write_word(const gw_message_type *type, const void *message, gw_writer *out)
{
    (void)type;
    gw_write_field(out, message);
}

static const gw_message_type chat = {"Chat", 1, parse_word, write_word}, emote = {"Emote", 1, parse_word, write_word},
                             buy = {"BuyReq", 2, parse_word, write_word}, bought = {"BuyAck", 3, parse_word},
                             huge = {"Map", 4, parse_word, .user = &(size_t){100000}};

static void tell_message(gw_client *client, const void *message, void *user)
{
    const gw_message *current = gw_client_current_message(client);
    assert_ptr_equal(current->value, message);
    tell(user, "%s=%s", current->type->name, (const char *)message);
}

static void finish(world *w, const char *story)
{
    end(w, story);
    assert_int_equal(live_words, 0);
}

TEST(messages_are_parsed_before_the_game_polls_and_one_that_does_not_parse_is_only_reported)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &chat, tell_message, &w.game));
    assert_status(gw_client_on(w.link.client, 1, record_packet, NULL), GW_ERROR_EXISTS);
    wire_deliver(&w.link, BYTES("\3\1hi\3\1!x\2\2y\3\1ho"));
    wire_pass(&w.link, 0);
    assert_int_equal(live_words, 2);
    parses = 0;
    play(&w, 0);
    assert_int_equal(parses, 0);
    assert_null(gw_client_current_message(w.link.client));
    play(&w, 2000);
    assert_int_equal(live_words, 0);
    finish(&w, "connected Chat=HI [the 2 bytes of command 1 are not a valid Chat] 2:y Chat=HO");
}

static void change_state(gw_client *client, const void *message, void *user)
{
    assert_ok(gw_client_off(client, 1));
    assert_ok(gw_client_on_message(client, &emote, tell_message, user));
    tell_message(client, message, user);
}

TEST(a_handler_may_change_what_a_command_means_for_the_very_next_packet)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &chat, change_state, &w.game));
    wire_deliver(&w.link, BYTES("\2\1a\2\1b"));
    play(&w, 0);
    finish(&w, "connected Chat=A Emote=B");
}

static void keep(gw_client *client, const void *message, void *kept)
{
    (void)message;
    *(const gw_message **)kept = gw_client_retain_message(client);
}

TEST(a_retained_message_outlives_the_client)
{
    world w;
    const gw_message *kept = NULL;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &chat, keep, &kept));
    wire_deliver(&w.link, BYTES("\3\1hi"));
    play(&w, 0);
    gw_client_destroy(w.link.client);
    w.link.client = NULL;
    assert_non_null(kept);
    assert_string_equal(kept->value, "HI");
    assert_memory_equal(kept->packet->body, "hi", 2);
    gw_message_release(kept);
    finish(&w, "connected");
}

TEST(parsed_memory_has_a_limit_and_counts_against_the_receive_queue)
{
    for (int is_limited = 0; is_limited < 2; is_limited++) {
        world w;
        begin(&w, (gw_client_desc){.receive_queue_bytes = 250000, .max_message_bytes = is_limited ? 99999 : 0});
        assert_ok(gw_client_on_message(w.link.client, &huge, tell_message, &w.game));
        for (int i = 0; i < (is_limited ? 1 : 1000); i++)
            wire_deliver(&w.link, BYTES("\2\4m"));
        wire_pass(&w.link, 10);
        assert_in_range(w.game.heap.peak_bytes, 0, 700000);
        play(&w, 0);
        assert_in_range(w.game.heap.peak_bytes, 0, 1500000);
        assert_int_equal(gw_client_get_command_stats(w.link.client, 4).packets_received, is_limited ? 1 : 1000);
        finish(&w, is_limited ? "connected [the 1 bytes of command 4 do not fit in memory as a Map (max_message_bytes)]"
                              : w.game.story);
    }
}

TEST(each_message_of_one_read_has_the_whole_limit_whatever_became_of_the_one_before)
{
    const gw_message_type large = {"Zone", 5, parse_word, .user = &(size_t){60000}};
    world w;
    begin(&w, (gw_client_desc){.max_message_bytes = 99999});
    assert_ok(gw_client_on_message(w.link.client, &huge, tell_message, &w.game));
    assert_ok(gw_client_on_message(w.link.client, &large, tell_message, &w.game));
    wire_deliver(&w.link, BYTES("\2\4m\2\5a\2\5b"));
    play(&w, 0);
    finish(&w, "connected [the 1 bytes of command 4 do not fit in memory as a Map (max_message_bytes)] Zone=A Zone=B");
}

TEST(a_second_handler_for_a_command_is_refused_and_leaves_nothing_behind)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &chat, tell_message, &w.game));
    assert_status(gw_client_on_message(w.link.client, &emote, tell_message, NULL), GW_ERROR_EXISTS);
    wire_deliver(&w.link, BYTES("\3\1hi"));
    play(&w, 0);
    finish(&w, "connected Chat=HI");
}

static void parse_as_chat(gw_client *client, const gw_packet *packet, void *user)
{
    gw_error error;
    const gw_message *message = gw_client_parse(client, &chat, packet, &error);
    tell(user, "%s", message ? (const char *)message->value : error.message);
    gw_message_release(message);
}

TEST(a_packet_that_the_game_parses_itself_gives_a_message_or_a_cause_and_leaves_nothing_behind)
{
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on(w.link.client, 1, parse_as_chat, &w.game));
    wire_deliver(&w.link, BYTES("\3\1hi\3\1!x"));
    play(&w, 0);
    finish(&w, "connected HI the 2 bytes of command 1 are not a valid Chat");
}

static void tell_typed_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    tell(user, "%s(%s)", gw_status_name(reply->status), reply->value ? (const char *)reply->value : reply->message);
}

TEST(a_typed_request_gets_a_parsed_reply_or_fails_by_name)
{
    static const gw_command_name names[] = {{2, "BuyReq"}, {9, .received = "Error"}};
    world w;
    begin(&w, (gw_client_desc){NUMBERED, .names = names, .name_count = 2});
    gw_request_desc request = {
        .type = &buy, .value = "axe", .reply_type = &bought, .on_reply = tell_typed_reply, .user = &w.game};
    for (int i = 0; i < 4; i++)
        assert_ok(gw_client_request(w.link.client, &request, NULL, NULL));
    play(&w, 0);
    wire_deliver(&w.link, BYTES("\4\3\1ok\3\3\2!\2\11\3"));
    play(&w, 10000);
    finish(&w,
           "connected GW_OK(OK) [the 1 bytes of command 3 are not a valid BuyAck] GW_ERROR_CORRUPT(the 1 bytes of "
           "command 3 are not a valid BuyAck) GW_ERROR_REJECTED(the server answered with command 9 (Error), and not "
           "with a BuyAck) GW_ERROR_TIMEOUT(no reply in 10000 ms to command 2 (BuyReq))");
}

TEST(without_a_number_the_reply_is_the_next_packet_of_its_type_and_a_failed_write_sends_nothing)
{
    world w;
    begin(&w, (gw_client_desc){0});
    gw_request_desc request = {
        .type = &buy, .value = "a", .reply_type = &bought, .on_reply = tell_typed_reply, .user = &w.game};
    assert_ok(gw_client_request(w.link.client, &request, NULL, NULL));
    assert_status(gw_client_send_message(w.link.client, &chat, "a:b", NULL), GW_ERROR_ARGUMENT);
    assert_ok(gw_client_send_message(w.link.client, &chat, "b", NULL));
    play(&w, 0);
    expect_written(&w, BYTES("\2\2a\2\1b"));
    wire_deliver(&w.link, BYTES("\2\2x\2\3y"));
    play(&w, 0);
    finish(&w, "connected 2:x GW_OK(Y)");
}

TEST(memory_that_a_message_holds_elsewhere_counts_against_the_receive_queue)
{
    static const gw_message_type heavy = {"Heavy", 1, parse_heavy_word};
    world w;
    begin(&w, (gw_client_desc){.receive_queue_bytes = 250000});
    assert_ok(gw_client_on_message(w.link.client, &heavy, tell_message, &w.game));
    wire_deliver(&w.link, BYTES("\2\1a\2\1b\2\1c\2\1d"));
    wire_pass(&w.link, 0);
    assert_int_equal(live_words, 3);
    play(&w, 0);
    finish(&w, "connected Heavy=A Heavy=B Heavy=C Heavy=D");
}

TEST(large_messages_are_released_soon_after_their_dispatch_on_a_quiet_connection)
{
    static const size_t size = 2 << 20;
    static const gw_message_type atlas = {"Atlas", 1, parse_word, .user = &size};
    world w;
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &atlas, tell_message, &w.game));
    wire_deliver(&w.link, BYTES("\2\1a"));
    play(&w, 0);
    wire_pass(&w.link, 1);
    assert_int_equal(live_words, 0);
    finish(&w, "connected Atlas=A");
}

static const void *parse_without_memory_once(const gw_message_type *type, const uint8_t *body, size_t size,
                                             gw_arena *arena)
{
    test_heap *heap = (test_heap *)type->user;
    if (!parses)
        heap->fail_at = heap->allocations + 1;
    return parse_word(&huge, body, size, arena);
}

TEST(a_message_that_found_no_memory_on_the_io_side_is_parsed_again_at_dispatch)
{
    world w;
    const gw_message_type starved = {"Map", 1, parse_without_memory_once, .user = &w.game.heap};
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_on_message(w.link.client, &starved, tell_message, &w.game));
    parses = 0;
    wire_deliver(&w.link, BYTES("\2\1a"));
    play(&w, 0);
    assert_int_equal(parses, 2);
    finish(&w, "connected Map=A");
}

TEST(a_reply_that_is_parsed_at_dispatch_is_released_after_its_handler)
{
    world w;
    const gw_message_type starved = {"Map", 3, parse_without_memory_once, .user = &w.game.heap};
    gw_request_desc request = {
        .type = &buy, .value = "a", .reply_type = &starved, .on_reply = tell_typed_reply, .user = &w.game};
    begin(&w, (gw_client_desc){0});
    assert_ok(gw_client_request(w.link.client, &request, NULL, NULL));
    play(&w, 0);
    parses = 0;
    wire_deliver(&w.link, BYTES("\2\3y"));
    play(&w, 0);
    assert_int_equal(parses, 2);
    finish(&w, "connected GW_OK(Y)");
}

TEST(a_written_message_can_start_the_login_that_other_messages_wait_for)
{
    world w;
    gw_writer body;
    begin(&w, (gw_client_desc){.has_login = true});
    assert_ok(gw_client_send_message(w.link.client, &chat, "b", NULL));
    assert_ok(gw_client_write_message(w.link.client, &buy, "a", &body, NULL));
    assert_ok(gw_client_send_login(w.link.client, &(gw_outgoing){buy.command, body.data, body.size}, NULL));
    gw_writer_release(&body);
    play(&w, 0);
    expect_written(&w, BYTES("\2\2a"));
    finish(&w, "connected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_parsed_before_the_game_polls_and_one_that_does_not_parse_is_only_reported),
        cmocka_unit_test(a_handler_may_change_what_a_command_means_for_the_very_next_packet),
        cmocka_unit_test(a_retained_message_outlives_the_client),
        cmocka_unit_test(parsed_memory_has_a_limit_and_counts_against_the_receive_queue),
        cmocka_unit_test(each_message_of_one_read_has_the_whole_limit_whatever_became_of_the_one_before),
        cmocka_unit_test(a_second_handler_for_a_command_is_refused_and_leaves_nothing_behind),
        cmocka_unit_test(a_packet_that_the_game_parses_itself_gives_a_message_or_a_cause_and_leaves_nothing_behind),
        cmocka_unit_test(a_typed_request_gets_a_parsed_reply_or_fails_by_name),
        cmocka_unit_test(without_a_number_the_reply_is_the_next_packet_of_its_type_and_a_failed_write_sends_nothing),
        cmocka_unit_test(memory_that_a_message_holds_elsewhere_counts_against_the_receive_queue),
        cmocka_unit_test(large_messages_are_released_soon_after_their_dispatch_on_a_quiet_connection),
        cmocka_unit_test(a_message_that_found_no_memory_on_the_io_side_is_parsed_again_at_dispatch),
        cmocka_unit_test(a_reply_that_is_parsed_at_dispatch_is_released_after_its_handler),
        cmocka_unit_test(a_written_message_can_start_the_login_that_other_messages_wait_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
