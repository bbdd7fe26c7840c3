#include "tests/support/support.h"

#include "base/thread.h"
#include <gamewire/events.h>

typedef struct hit {
    int damage;
} hit;

typedef struct heal {
    int amount;
} heal;

static gw_events *bus;
static char heard[256];

// `user` is a string, whose first letter is noted.
static void note(const gw_event *event, void *user)
{
    (void)event;
    strncat(heard, user, 1);
}

static gw_listener on(gw_listener_desc desc, const char *letter)
{
    desc.call = desc.call ? desc.call : note;
    desc.user = (void *)letter;
    gw_listener listener = gw_events_on(bus, &desc, NULL);
    assert_true(listener);
    return listener;
}

static const char *emit(gw_event_id id, const void *source)
{
    *heard = 0;
    assert_ok(gw_events_emit(bus, id, source, GW_NO_PAYLOAD));
    return heard;
}

TEST(an_objects_own_listeners_come_first_and_hear_no_other_source)
{
    bus = gw_events_create(NULL, NULL);
    int orc, elf;
    gw_event_id died = gw_event_named("died");
    on((gw_listener_desc){.name = "died"}, "a");
    on((gw_listener_desc){.id = died, .source = &orc}, "b");
    on((gw_listener_desc){.name = "died", .once = true}, "c");
    on((gw_listener_desc){.id = 7}, "d");
    assert_string_equal(emit(died, &orc), "bac");
    assert_string_equal(emit(died, &elf), "a");
    assert_string_equal(emit(7, &orc), "d");
    assert_string_equal(emit(8, NULL), "");
    assert_int_equal(gw_events_off_source(bus, &orc), 1);
    assert_string_equal(emit(died, &orc), "a");
    gw_events_destroy(bus);
}

TEST(a_payload_of_another_size_or_type_reaches_nobody)
{
    bus = gw_events_create(NULL, NULL);
    gw_listener listener = on((gw_listener_desc){.id = 1, GW_EXPECT(hit)}, "a");
    on((gw_listener_desc){.id = 1}, "b");
    *heard = 0;
    assert_status(gw_events_emit(bus, 1, NULL, GW_PAYLOAD(heal, &(heal){1})), GW_ERROR_PAYLOAD);
    assert_status(gw_events_emit(bus, 1, NULL, "abc", 3, NULL), GW_ERROR_PAYLOAD);
    assert_status(gw_events_emit(bus, 1, NULL, NULL, sizeof(hit), NULL), GW_ERROR_PAYLOAD);
    assert_string_equal(heard, "");
    assert_ok(gw_events_emit(bus, 1, NULL, GW_PAYLOAD(hit, &(hit){1})));
    assert_string_equal(heard, "ab");
    gw_error error;
    assert_false(gw_events_on(bus, &(gw_listener_desc){.id = 1, .call = note, GW_EXPECT(heal)}, &error));
    assert_contains(error.message, "expects heal of 4 bytes, but the other listeners of event 1 expect hit");
    assert_ok(gw_events_off(bus, listener));
    assert_status(gw_events_off(bus, listener), GW_ERROR_STALE);
    assert_string_equal(emit(1, NULL), "b");
    gw_events_destroy(bus);
}

static void rearrange(const gw_event *event, void *user)
{
    note(event, user);
    assert_int_equal(gw_events_off_owner(bus, &bus), 2);
    for (int i = 0; i < 20; i++)
        on((gw_listener_desc){.id = event->id, .once = true}, "n");
}

static void remove_all(const gw_event *event, void *user)
{
    note(event, user);
    assert_int_equal(gw_events_off_event(bus, event->id), 3);
}

TEST(listeners_come_and_go_during_an_emit)
{
    bus = gw_events_create(NULL, NULL);
    on((gw_listener_desc){.id = 1, .call = rearrange, .owner = &bus}, "a");
    on((gw_listener_desc){.id = 1, .owner = &bus}, "b");
    on((gw_listener_desc){.id = 1}, "c");
    assert_string_equal(emit(1, NULL), "ac");
    assert_string_equal(emit(1, NULL), "cnnnnnnnnnnnnnnnnnnnn");
    on((gw_listener_desc){.id = 1, .source = &bus, .call = remove_all}, "d");
    on((gw_listener_desc){.id = 1, .source = &bus}, "e");
    assert_string_equal(emit(1, &bus), "d");
    assert_string_equal(emit(1, &bus), "");
    gw_events_destroy(bus);
}

static void emit_again(const gw_event *event, void *result)
{
    gw_status status = gw_events_emit(bus, event->id, NULL, GW_NO_PAYLOAD);
    if (status)
        *(gw_status *)result = status;
}

TEST(an_endless_chain_of_emits_is_stopped)
{
    bus = gw_events_create(NULL, NULL);
    gw_status innermost = GW_OK;
    assert_true(gw_events_on(bus, &(gw_listener_desc){.call = emit_again, .user = &innermost}, NULL));
    emit(0, NULL);
    assert_status(innermost, GW_ERROR_CYCLE);
    gw_events_destroy(bus);
}

static void post_again(const gw_event *event, void *user)
{
    note(event, user);
    assert_ok(gw_events_post(bus, event->id, NULL, GW_NO_PAYLOAD));
    assert_status(gw_events_dispatch(bus, GW_FOREVER, NULL), GW_ERROR_STATE);
}

TEST(a_post_waits_for_the_next_dispatch_and_a_bad_one_stops_no_other)
{
    bus = gw_events_create(&(gw_events_desc){.max_posted_bytes = 100}, NULL);
    on((gw_listener_desc){.id = 1, .call = post_again}, "a");
    on((gw_listener_desc){.name = "hurt", GW_EXPECT(hit)}, "b");
    *heard = 0;
    assert_ok(gw_events_post(bus, gw_event_named("hurt"), NULL, GW_PAYLOAD(heal, &(heal[]){{1}, {2}}[1])));
    assert_ok(gw_events_post(bus, 1, NULL, GW_NO_PAYLOAD));
    assert_status(gw_events_post(bus, 1, NULL, GW_NO_PAYLOAD), GW_ERROR_FULL);
    gw_error error;
    assert_status(gw_events_dispatch(bus, GW_FOREVER, &error), GW_ERROR_PAYLOAD);
    assert_contains(error.message,
                    "event hurt, posted with heal of 4 bytes, was skipped: its listeners expect hit of 4");
    assert_string_equal(heard, "a");
    assert_ok(gw_events_dispatch(bus, GW_FOREVER, NULL));
    assert_string_equal(heard, "aa");
    gw_events_destroy(bus);
}

enum {
    POSTS = 20000,
};

static void post_many(void *source)
{
    for (int i = 0; i < POSTS; i++)
        gw_events_post(bus, 1, source, GW_PAYLOAD(hit, &(hit){i}));
}

static void expect_in_order(const gw_event *event, void *next)
{
    assert_int_equal(((const hit *)event->payload)->damage, (*(int *)next)++);
}

TEST(posts_from_several_threads_arrive_in_each_threads_order_under_a_budget)
{
    bus = gw_events_create(NULL, NULL);
    gwi_thread threads[2];
    int next[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        assert_true(gw_events_on(
            bus, &(gw_listener_desc){.id = 1, .source = &threads[i], .call = expect_in_order, .user = &next[i]}, NULL));
        assert_ok(gwi_thread_start(&threads[i], post_many, &threads[i], NULL));
    }
    while (next[0] < POSTS / 2)
        gw_events_dispatch(bus, 1, NULL);
    gwi_thread_join(&threads[0]);
    gwi_thread_join(&threads[1]);
    assert_status(gw_events_dispatch(bus, 1, NULL), GW_PENDING);
    assert_ok(gw_events_dispatch(bus, GW_FOREVER, NULL));
    assert_true(next[0] == POSTS && next[1] == POSTS);
    gw_events_destroy(bus);
}

static void count(const gw_event *event, void *total)
{
    (void)event;
    ++*(int *)total;
}

TEST(each_allocation_may_fail_and_churn_leaves_nothing_behind)
{
    static char objects[300];
    for (size_t failing = 1, failed = 1; failed; failing++) {
        test_heap heap = {.fail_at = failing};
        bus = gw_events_create(&(gw_events_desc){.allocator = test_allocator(&heap)}, NULL);
        for (size_t round = 0, warm_bytes = 0; bus && round < 4; round++) {
            int added = 0, calls = 0;
            for (size_t i = 0; i < sizeof objects; i++)
                added += 0 != gw_events_on(bus,
                                           &(gw_listener_desc){.id = round,
                                                               .source = i % 2 ? &objects[i] : NULL,
                                                               .call = count,
                                                               .user = &calls,
                                                               .owner = &objects[i]},
                                           NULL);
            for (size_t i = sizeof objects; i-- > 0;)
                assert_true(gw_events_emit(bus, round, &objects[i], GW_NO_PAYLOAD) == GW_OK &&
                            gw_events_off_owner(bus, &objects[i]) <= 1);
            assert_true(added >= 299 && calls >= added);
            assert_true(round < 2 || heap.allocations >= failing || heap.live_bytes == warm_bytes);
            warm_bytes = heap.live_bytes;
        }
        gw_events_destroy(bus);
        assert_int_equal(heap.live_bytes, 0);
        failed = heap.allocations >= failing;
    }
}

enum {
    CROWD = 5000,
};

static int crowd[CROWD], last_called;

static void expect_rising(const gw_event *event, void *user)
{
    int number = (int)((int *)user - crowd);
    assert_true(number > last_called);
    last_called = number;
    ++*(int *)user;
    if (event->source && number == 1) // for the next emit
        assert_true(gw_events_on(bus, &(gw_listener_desc){.call = expect_rising, .user = &crowd[CROWD - 1]}, NULL));
}

TEST(thousands_of_listeners_of_one_event_keep_their_order_as_they_come_and_go)
{
    static gw_listener listeners[CROWD];
    test_heap heap = {0};
    bus = gw_events_create(&(gw_events_desc){.allocator = test_allocator(&heap)}, NULL);
    for (int i = 1; i <= 4096; i++)
        listeners[i] = gw_events_on(bus, &(gw_listener_desc){.call = expect_rising, .user = &crowd[i]}, NULL);
    emit(0, &bus);
    assert_int_equal(last_called, 4096);
    for (int i = 1; i <= 4096; i++)
        if (i <= 2100 || i % 2)
            assert_ok(gw_events_off(bus, listeners[i]));
    last_called = 0;
    emit(0, NULL);
    for (int i = 1; i <= 4096; i++)
        assert_int_equal(crowd[i], i <= 2100 || i % 2 ? 1 : 2);
    assert_int_equal(crowd[CROWD - 1], 1);
    gw_events_destroy(bus);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(a_source_that_had_thousands_of_listeners_leaves_nothing_behind)
{
    static gw_listener listeners[2000];
    test_heap heap = {0};
    bus = gw_events_create(&(gw_events_desc){.allocator = test_allocator(&heap)}, NULL);
    for (size_t round = 0, warm_bytes = 0; round < 3; round++) {
        for (size_t i = 0; i < GWI_COUNT(listeners); i++)
            listeners[i] = on((gw_listener_desc){.source = &crowd[round]}, "a");
        for (size_t i = 0; i < GWI_COUNT(listeners); i++)
            assert_ok(gw_events_off(bus, listeners[i]));
        assert_true(!round || heap.live_bytes == warm_bytes);
        warm_bytes = heap.live_bytes;
    }
    gw_events_destroy(bus);
}

TEST(an_event_with_thousands_of_listeners_ends_at_once_and_its_memory_is_used_again)
{
    test_heap heap = {0};
    bus = gw_events_create(&(gw_events_desc){.allocator = test_allocator(&heap)}, NULL);
    for (size_t round = 0, warm_bytes = 0; round < 4; round++) {
        gw_listener first = 0;
        for (int i = 0; i < CROWD; i++) {
            gw_listener added =
                on((gw_listener_desc){.source = i % 2 ? &crowd[i] : NULL, .owner = &crowd[i], GW_EXPECT(hit)}, "a");
            first = first ? first : added;
        }
        assert_int_equal(gw_events_off_event(bus, 0), CROWD);
        assert_status(gw_events_off(bus, first), GW_ERROR_STALE);
        assert_int_equal(gw_events_off_owner(bus, &crowd[2]) + gw_events_off_source(bus, &crowd[3]), 0);
        on((gw_listener_desc){.source = &crowd[1]}, "b");
        assert_string_equal(emit(0, &crowd[1]), "b");
        assert_int_equal(gw_events_off_event(bus, 0), 1);
        for (int frame = 0; frame < 100; frame++)
            assert_ok(gw_events_dispatch(bus, 0, NULL));
        assert_true(!round || heap.live_bytes == warm_bytes);
        warm_bytes = heap.live_bytes;
    }
    gw_events_destroy(bus);
    assert_int_equal(heap.live_bytes, 0);
}

static void expect_filled(const gw_event *event, void *next)
{
    const unsigned char *bytes = event->payload;
    assert_true(bytes[0] == *(int *)next && bytes[event->size - 1] == *(int *)next);
    ++*(int *)next;
}

TEST(a_burst_of_posts_of_any_size_arrives_whole_and_its_memory_goes_afterwards)
{
    static unsigned char payload[100000];
    test_heap heap = {0};
    int next = 0;
    bus = gw_events_create(&(gw_events_desc){.allocator = test_allocator(&heap)}, NULL);
    assert_true(gw_events_on(bus, &(gw_listener_desc){.call = expect_filled, .user = &next}, NULL));
    for (int i = 0; i < 200; i++) {
        size_t size = 1 + (size_t)i * 7919 % sizeof payload;
        assert_ok(gw_events_post(bus, 0, NULL, memset(payload, i, size), size, NULL));
    }
    for (int frame = 0; frame < 400; frame++)
        gw_events_dispatch(bus, 0, NULL);
    assert_int_equal(next, 200);
    assert_in_range(heap.live_bytes, 1 << 20, 5 << 18);
    gw_events_destroy(bus);
    assert_int_equal(heap.live_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_objects_own_listeners_come_first_and_hear_no_other_source),
        cmocka_unit_test(a_payload_of_another_size_or_type_reaches_nobody),
        cmocka_unit_test(listeners_come_and_go_during_an_emit),
        cmocka_unit_test(an_endless_chain_of_emits_is_stopped),
        cmocka_unit_test(a_post_waits_for_the_next_dispatch_and_a_bad_one_stops_no_other),
        cmocka_unit_test(posts_from_several_threads_arrive_in_each_threads_order_under_a_budget),
        cmocka_unit_test(each_allocation_may_fail_and_churn_leaves_nothing_behind),
        cmocka_unit_test(thousands_of_listeners_of_one_event_keep_their_order_as_they_come_and_go),
        cmocka_unit_test(a_source_that_had_thousands_of_listeners_leaves_nothing_behind),
        cmocka_unit_test(an_event_with_thousands_of_listeners_ends_at_once_and_its_memory_is_used_again),
        cmocka_unit_test(a_burst_of_posts_of_any_size_arrives_whole_and_its_memory_goes_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
