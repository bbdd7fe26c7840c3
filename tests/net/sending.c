// The two queues and their limits.
#include "base/thread.h"
#include "tests/net/fixture.h"

enum {
    THREADS = 3,
    EACH = 5000
};

typedef struct sender {
    gw_client *client;
    uint32_t command, received;
    gwi_thread thread;
} sender;

static void send_in_order(void *argument)
{
    sender *s = argument;
    for (uint32_t number = 0; number < EACH;)
        number += gw_client_send(s->client, s->command, &number, sizeof number) == GW_OK;
}

static void expect_in_order(gw_client *client, const gw_packet *packet, void *user)
{
    (void)client;
    sender *s = user;
    assert_memory_equal(packet->body, &s->received, sizeof s->received);
    s->received++;
}

CLIENT_TEST(threads_send_at_once_and_each_keeps_its_order)
{
    start_with_server(f, (gw_client_desc){.send_queue_bytes = 20000}, (gw_server_desc){0});
    sender senders[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        senders[i] = (sender){.client = f->client, .command = i};
        assert_ok(gw_client_on(f->client, i, expect_in_order, &senders[i]));
        assert_ok(gwi_thread_start(&senders[i].thread, send_in_order, &senders[i], NULL));
    }
    for (size_t i = 0; i < THREADS; i++) {
        POLL_UNTIL(f, senders[i].received == EACH);
        gwi_thread_join(&senders[i].thread);
    }
}

static void send_when_connected(fixture *f, const gw_client_event *event)
{
    if (event->type == GW_CLIENT_CONNECTED)
        assert_ok(gw_client_send(f->client, 2, NULL, 0));
}

CLIENT_TEST(packets_sent_while_connecting_go_first_and_none_before_that)
{
    listen_on(f, "127.0.0.1", 1);
    create_client(f, (gw_client_desc){0});
    f->also_on_event = send_when_connected;
    assert_status(gw_client_send(f->client, 9, NULL, 0), GW_ERROR_NOT_CONNECTED);
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    assert_ok(gw_client_send(f->client, 1, NULL, 0));
    accept_peer(f);
    POLL_UNTIL(f, f->connects);
    peer_expect(f, BYTES("\0\2\0\1\0\2\0\2"));
}

CLIENT_TEST(a_full_send_queue_refuses_and_later_says_it_is_writable)
{
    static const char body[30000];
    start_with_server(f, (gw_client_desc){.send_queue_bytes = 65536}, (gw_server_desc){.fault = "stall 50"});
    size_t accepted = 0;
    gw_status status;
    while ((status = gw_client_send(f->client, 1, body, sizeof body)) == GW_OK)
        accepted++;
    assert_status(status, GW_ERROR_FULL);
    assert_true(gw_client_get_stats(f->client).send_queue_bytes <= 65536);
    POLL_UNTIL(f, f->writables && f->packets == accepted);
    assert_int_equal(f->writables, 1);
    assert_int_equal(gw_client_get_stats(f->client).packets_sent, accepted);
}

CLIENT_TEST(the_end_of_a_bulk_upload_goes_out_with_no_further_call)
{
    static const char body[100];
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){.script = "on 2 echo"});
    uint64_t sent = 0;
    for (uint64_t length = 1; length <= 10; length++) {
        for (uint64_t until = gw_clock_ns() + length * GWI_MS; gw_clock_ns() < until;)
            sent += gw_client_send(f->client, 1, body, sizeof body) == GW_OK;
        IDLE_UNTIL(f, gw_server_get_stats(f->server).packets_received == sent);
    }
}

CLIENT_TEST(the_largest_packet_fits_empty_queues_of_any_size)
{
    size_t size = 16 << 20;
    char *body = calloc(1, size + 1);
    start_with_server(f, (gw_client_desc){.layout = "zinx", .send_queue_bytes = 100, .receive_queue_bytes = 100},
                      (gw_server_desc){0});
    assert_status(gw_client_send(f->client, 1, body, size + 1), GW_ERROR_TOO_LARGE);
    assert_ok(gw_client_send(f->client, 1, body, size));
    free(body);
    POLL_UNTIL(f, f->packets);
    assert_int_equal(f->bytes, size);
}

CLIENT_TEST(ten_megabytes_against_a_small_unpolled_queue_all_arrive)
{
    enum {
        BODY = 1000,
        COUNT = 10000,
        LIMIT = 64 << 10
    };
    static char body[BODY];
    start_with_server(f, (gw_client_desc){.receive_queue_bytes = LIMIT, .send_queue_bytes = 16 << 20},
                      (gw_server_desc){0});
    sender counter = {0};
    assert_ok(gw_client_on(f->client, 1, expect_in_order, &counter));
    for (uint32_t i = 0; i < COUNT; i++)
        assert_ok(gw_client_send(f->client, 1, memcpy(body, &i, sizeof i), BODY));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).receive_queue_bytes >= LIMIT);
    for (int turn = 0; turn < 100; turn++) {
        rest_a_millisecond(); // for the server to send more
        if (f->threadless)    // or the thread would be gone, and it must be seen to take up reading again
            pass_time(f, 600);
    }
    assert_in_range(gw_client_get_stats(f->client).receive_queue_bytes, LIMIT, 2 * LIMIT + 2 * BODY);
    POLL_UNTIL(f, counter.received == COUNT);
    assert_int_equal(f->closes, 0);
}

CLIENT_TEST(what_does_not_fit_its_field_is_refused_and_the_connection_stays)
{
    static const char body[65534];
    start(f, (gw_client_desc){0});
    gw_error error;
    assert_status(gw_client_send(f->client, 65536, NULL, 0), GW_ERROR_TOO_LARGE);
    assert_status(gw_client_send_packet(f->client, &(gw_outgoing){.body = body, .size = sizeof body}, &error),
                  GW_ERROR_TOO_LARGE);
    assert_contains(error.message, "makes length 65536");
    assert_status(gw_client_send_packet(f->client, &(gw_outgoing){.request = 1}, NULL), GW_ERROR_TOO_LARGE);
    assert_status(gw_client_send(f->client, 1, NULL, 1), GW_ERROR_ARGUMENT);
    assert_ok(gw_client_send(f->client, 65535, body, sizeof body - 1));
    peer_expect(f, BYTES("\xff\xff\xff\xff\0"));
}

CLIENT_TEST(a_body_is_written_in_place_and_a_failed_writer_sends_nothing)
{
    start(f, (gw_client_desc){0});
    gw_writer body = gw_client_writer(f->client);
    gw_write_field(&body, "a:b");
    assert_status(gw_client_send_writer(f->client, 1, &body), GW_ERROR_ARGUMENT);
    gw_write_u16le(&body, 0x0102);
    assert_ok(gw_client_send_writer(f->client, 2, &body));
    peer_expect(f, BYTES("\0\4\0\2\2\1"));
    gw_pool_stats pool = gw_client_get_stats(f->client).out_packets;
    assert_true(pool.live == 0 && pool.peak == 1);
}

CLIENT_TEST(the_games_fields_are_set_for_good_or_for_one_packet)
{
    listen_on(f, "127.0.0.1", 1);
    create_client(f, (gw_client_desc){.layout = "length:u8 session:u16be tag:bytes2 body"});
    assert_ok(gw_client_set_field(f->client, &(gw_field){"session", .number = 7}, NULL));
    assert_status(gw_client_set_field(f->client, &(gw_field){"session", .number = 65536}, NULL), GW_ERROR_TOO_LARGE);
    assert_status(gw_client_set_field(f->client, &(gw_field){"length", .number = 1}, NULL), GW_ERROR_NOT_FOUND);
    assert_ok(gw_client_connect(f->client, f->url, NULL));
    gw_field tag = {"tag", .bytes = "x", .size = 1};
    assert_ok(gw_client_send_packet(f->client, &(gw_outgoing){.fields = &tag, .field_count = 1}, NULL));
    assert_ok(gw_client_set_field(f->client, &(gw_field){"session", .number = 8}, NULL));
    assert_ok(gw_client_send(f->client, 0, NULL, 0));
    accept_peer(f);
    peer_expect(f, BYTES("\4\0\7x\0\4\0\x08\0\0"));
}

CLIENT_TEST(a_body_that_fits_only_when_deflated_is_sent)
{
    static const char zeros[200000];
    start_with_server(f, (gw_client_desc){.layout = "length:u16le compressed:u8 body"}, (gw_server_desc){0});
    assert_ok(gw_client_send(f->client, 0, zeros, sizeof zeros));
    assert_ok(gw_client_send(f->client, 0, zeros, 5000));
    POLL_UNTIL(f, f->packets == 2);
    assert_int_equal(f->bytes, sizeof zeros + 5000);
    assert_in_range(gw_client_get_stats(f->client).bytes_sent, 10, 2000);
}

CLIENT_TEST(a_large_body_is_deflated_and_inflated_over_many_short_polls)
{
    enum {
        SIZE = 4 << 20
    };
    static uint8_t body[SIZE];
    for (uint64_t i = 0, seed = 5; i < SIZE; i += 64)
        body[i] = (uint8_t)random_next(&seed);
    start_with_server(f, (gw_client_desc){.layout = "length:u32le compressed:u8 body end:u8=9"}, (gw_server_desc){0});
    assert_ok(gw_client_send(f->client, 0, body, SIZE));
    size_t polls = 0;
    if (f->threadless)
        WAIT_UNTIL(gw_client_get_stats(f->client).packets_sent, (polls++, gw_client_poll(f->client, 0)));
    assert_true(!f->threadless || polls > 50);
    POLL_UNTIL(f, f->packets);
    assert_int_equal(f->bytes, SIZE);
    assert_true(gw_client_get_stats(f->client).bytes_received < SIZE / 4);
}

// Packets that replace older ones can do so only while they are still ours. Left alone, a system takes megabytes.
CLIENT_TEST(a_socket_with_a_short_backlog_takes_little_that_the_peer_has_no_room_for)
{
    static const char chunk[1000];
    gwi_addresses found;
    gwi_socket own;
    listen_on(f, "127.0.0.1", 1);
    assert_ok(gwi_lookup("127.0.0.1", f->port, true, &found, NULL));
    assert_int_equal(gwi_socket_connect(found.items, &own), 0);
    accept_peer(f);
    gwi_socket_tune(own, (gwi_tuning){.dead_after_ms = 30000, .short_backlog = true});
    size_t taken = 0;
    for (size_t sent; gwi_socket_send(own, chunk, sizeof chunk, &sent) == 0;)
        taken += sent;
    size_t arrived = gwi_socket_unread(f->peer);
    gwi_socket_close(own, true);
    assert_in_range(taken, 1, arrived + 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(threads_send_at_once_and_each_keeps_its_order),
        IN_BOTH_MODES(packets_sent_while_connecting_go_first_and_none_before_that),
        IN_BOTH_MODES(a_full_send_queue_refuses_and_later_says_it_is_writable),
        IN_BOTH_MODES(the_end_of_a_bulk_upload_goes_out_with_no_further_call),
        IN_BOTH_MODES(the_largest_packet_fits_empty_queues_of_any_size),
        IN_BOTH_MODES(ten_megabytes_against_a_small_unpolled_queue_all_arrive),
        IN_BOTH_MODES(what_does_not_fit_its_field_is_refused_and_the_connection_stays),
        IN_BOTH_MODES(a_body_is_written_in_place_and_a_failed_writer_sends_nothing),
        IN_BOTH_MODES(the_games_fields_are_set_for_good_or_for_one_packet),
        IN_BOTH_MODES(a_body_that_fits_only_when_deflated_is_sent),
        IN_BOTH_MODES(a_large_body_is_deflated_and_inflated_over_many_short_polls),
        IN_BOTH_MODES(a_socket_with_a_short_backlog_takes_little_that_the_peer_has_no_room_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
