#include "tests/net/fixture.h"

static const char body[8000];

static void exchange(fixture *f, size_t count, size_t size)
{
    size_t goal = f->packets + count;
    for (size_t i = 0; i < count; i++)
        assert_ok(gw_client_send(f->client, 1, body, size));
    POLL_UNTIL(f, f->packets == goal);
}

// A thread may cut a tick's packets into any batches, and a new size or number of batches takes a new buffer. With one
// packet in flight there is only one way.
CLIENT_TEST(a_warm_client_does_not_allocate_for_packets)
{
    size_t in_flight = f->threadless ? 20 : 1;
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    for (int tick = 0; tick < 200; tick++)
        exchange(f, in_flight, 50);
    size_t warm = f->heap.allocations;
    for (int tick = 0; tick < 500; tick++)
        exchange(f, in_flight, 50);
    assert_int_equal(f->heap.allocations, warm);
}

CLIENT_TEST(a_bursts_memory_is_given_back)
{
    start_with_server(f, (gw_client_desc){0}, (gw_server_desc){0});
    for (size_t i = 0; i < 400; i++)
        assert_ok(gw_client_send(f->client, 1, body, sizeof body));
    IDLE_UNTIL(f, gw_client_get_stats(f->client).receive_queue_bytes > 1 << 20);
    POLL_UNTIL(f, f->packets == 400);
    pass_time(f, 5000);
    assert_true(f->heap.live_bytes < 64 << 10);
}

CLIENT_TEST(an_idle_client_on_a_shared_loop_takes_under_16_kib)
{
    enum {
        CLIENTS = 100
    };
    gw_allocator allocator = test_allocator(&f->heap);
    gw_loop *loop = gw_loop_create(&(gw_loop_desc){f->threadless, allocator}, NULL);
    f->server = gw_server_create(&(gw_server_desc){.layout = "leaf"}, NULL);
    gw_client *clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        create_client(f, (gw_client_desc){.loop = loop});
        assert_ok(gw_client_connect(clients[i] = f->client, gw_server_url(f->server), NULL));
        exchange(f, 1, 100);
    }
    pass_time(f, 5000);
    assert_true(f->heap.live_bytes < CLIENTS * (16 << 10));
    for (size_t i = 0; i < CLIENTS - 1; i++)
        gw_client_destroy(clients[i]);
    gw_loop_destroy(loop);
}

typedef struct outcome {
    size_t answers;
    bool closed;
} outcome;

static void note_answer(gw_client *client, const gw_packet *packet, void *user)
{
    gw_packet_release(gw_client_retain(client, packet));
    ((outcome *)user)->answers++;
}

static void note_close(gw_client *client, const gw_client_event *event, void *user)
{
    (void)client;
    if (event->type == GW_CLIENT_CLOSED && event->error.status)
        assert_status(event->error.status, GW_ERROR_MEMORY);
    ((outcome *)user)->closed |= event->type == GW_CLIENT_CLOSED;
}

// Returns how many of its packets came back.
static size_t play(fixture *f, gw_client *client, outcome *seen)
{
    gw_client_on(client, 1, note_answer, seen);
    if (gw_client_connect(client, gw_server_url(f->server), NULL))
        return 0;
    gw_client_set_field(client, &(gw_field){"zone", .number = 3}, NULL);
    for (size_t i = 0; i < 300; i++) {
        gw_writer writer = gw_client_writer(client);
        gw_write_bytes(&writer, body, i % 100 ? 100 : sizeof body);
        gw_client_send_writer(client, 1, &writer);
    }
    gw_client_half_close(client);
    WAIT_UNTIL(seen->closed, gw_client_wait(client, 10) && gw_client_poll(client, GW_POLL_ALL));
    return seen->answers;
}

CLIENT_TEST(each_allocation_may_fail)
{
    const char *layout = "length:u32le command:u8 zone:u8 compressed:u8 body";
    f->server = gw_server_create(&(gw_server_desc){.layout = layout}, NULL);
    for (size_t failing = 1, answers = 0; f->heap.allocations >= f->heap.fail_at; failing++) {
        f->heap.allocations = 0;
        f->heap.fail_at = failing;
        outcome seen = {0};
        gw_error error;
        gw_client *client = gw_client_create(&(gw_client_desc){layout, note_close, &seen, .threadless = f->threadless,
                                                               .allocator = test_allocator(&f->heap)},
                                             &error);
        if (client)
            answers = play(f, client, &seen);
        else
            assert_status(error.status, GW_ERROR_MEMORY);
        gw_client_destroy(client);
        assert_int_equal(f->heap.live_bytes, 0);
        assert_true(f->heap.allocations >= failing || answers == 300);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(a_warm_client_does_not_allocate_for_packets),
        IN_BOTH_MODES(a_bursts_memory_is_given_back),
        IN_BOTH_MODES(an_idle_client_on_a_shared_loop_takes_under_16_kib),
        IN_BOTH_MODES(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
