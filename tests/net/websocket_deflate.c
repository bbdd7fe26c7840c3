#include "base/text.h"
#include "tests/net/websocket_peer.h"
#include "tests/net/wire.h"

static uint8_t body[3 << 20];

static void fill_body(unsigned letters)
{
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof body; i++)
        body[i] = (uint8_t)(((state = state * 1664525 + 1013904223) >> 24) % letters);
}

TEST(an_answer_may_have_each_parameter_once_with_a_fitting_value)
{
    gwi_deflate_terms terms =
        gwi_deflate_parse(gwi_text("permessage-deflate;server_no_context_takeover; client_no_context_takeover ; "
                                   "server_max_window_bits=8; client_max_window_bits = \"10\""),
                          false);
    assert_true(terms.is_agreed && terms.no_context_takeover && terms.window_bits == 10);
    static const char *const wrong[] = {"client_max_window_bits",
                                        "server_max_window_bits=7",
                                        "client_max_window_bits=16",
                                        "server_max_window_bits=09",
                                        "server_no_context_takeover=9",
                                        "other",
                                        "server_no_context_takeover; server_no_context_takeover",
                                        "server_max_window_bits=9, permessage-deflate"};
    for (size_t i = 0; i < GWI_COUNT(wrong); i++) {
        char line[200];
        snprintf(line, sizeof line, "permessage-deflate; %s", wrong[i]);
        assert_false(gwi_deflate_parse(gwi_text(line), false).is_agreed);
    }
}

// Deflates the start of `body` as one message, and gives its size.
static size_t deflated_size(gwi_deflate *stream, gw_buffer_pool *pool, size_t size)
{
    gw_writer out = gw_writer_from(pool);
    gwi_deflate_write(stream, (gw_text){(char *)body, size}, true, &out);
    size_t deflated = out.size;
    gw_writer_release(&out);
    return deflated;
}

TEST(a_message_refers_to_the_one_before_only_where_the_terms_let_the_server_keep_it)
{
    static const struct {
        const char *answer;
        bool refers;
    } cases[] = {{"permessage-deflate", true},
                 {"permessage-deflate; server_no_context_takeover; server_max_window_bits=9", true},
                 {"permessage-deflate; client_no_context_takeover", false},
                 {"permessage-deflate; client_max_window_bits=8", false},
                 {"permessage-deflate; client_max_window_bits=10", false},
                 {"permessage-deflate; client_max_window_bits=11", true}};
    gw_buffer_pool *pool = gw_buffer_pool_create(NULL, NULL);
    fill_body(256);
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        gwi_deflate *stream = gwi_deflate_create(pool, gwi_deflate_parse(gwi_text(cases[i].answer), false));
        assert_true(deflated_size(stream, pool, 1025) > 1000);
        assert_int_equal(deflated_size(stream, pool, 1025) < 1000, cases[i].refers);
        gwi_deflate_destroy(stream);
    }
    gw_buffer_pool_destroy(pool);
}

CLIENT_TEST(the_examples_of_rfc_7692_inflate)
{
    start_websocket(f, (gw_client_desc){"body", .websocket_deflate = true},
                    BYTES("\x41\3\xf2\x48\xcd\x89\0\x80\4\xc9\xc9\7\0" // in fragments, around a ping
                          "\xc1\5\xf2\0\x11\0\0"                       // from the message before
                          "\xc1\x0b\0\5\0\xfa\xffHello\0"              // stored
                          "\xc1\x08\xf3\x48\xcd\xc9\xc9\7\0\0"         // in a final block
                          "\xc1\5\xf2\0\x11\0\0"                       // from that block
                          "\xc2\1\0\xc2\0\x82\1!"));
    POLL_UNTIL(f, f->packets == 8 || f->closes);
    assert_string_equal(f->story, "connected 0:Hello 0:Hello 0:Hello 0:Hello 0:Hello 0: 0: 0:!");
}

CLIENT_TEST(a_wrong_compressed_message_closes_with_its_cause)
{
    static const char *const cases[][2] = {{"\xc2\2\xff\xff", "does not inflate"},
                                           {"\xc2\2\xf2\x48", "does not inflate"},
                                           {"\xc9\2ab", "reserved bit"},
                                           {"\xc1\3\xfb\x0f\0", "not UTF-8"}};
    listen_on(f, "127.0.0.1", 4);
    create_client(f, (gw_client_desc){"body", .websocket_deflate = true});
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        dial_websocket(f, "/");
        upgrade(f, cases[i][0], 2 + (size_t)cases[i][0][1]);
        POLL_UNTIL(f, f->closes > i);
        assert_int_equal(f->closed.reason, GW_CLOSE_PROTOCOL);
        assert_contains(f->closed.error.message, cases[i][1]);
    }
}

CLIENT_TEST(a_stream_of_every_size_crosses_the_test_server)
{
    static const size_t sizes[] = {0, 23, 24, 16371, 16372, 131064, sizeof body};
    fill_body(200);
    start_with_server(f, (gw_client_desc){"length:u32le body check:u32le=crc32(body)", .websocket_deflate = true},
                      (gw_server_desc){.listen = "ws://127.0.0.1:0"});
    size_t total = 0;
    for (size_t i = 0; i < GWI_COUNT(sizes); total += sizes[i++])
        assert_ok(gw_client_send(f->client, 0, body, sizes[i]));
    POLL_UNTIL(f, f->packets == GWI_COUNT(sizes) || f->closes);
    assert_int_equal(f->bytes, total);
}

// A client's stack and a server's, each on a wire.
typedef struct pair {
    gwi_report reports[2];
    wire wires[2];
    gwi_transport *client, *server;
} pair;

static void carry(wire *from, wire *to)
{
    wire_deliver(to, from->up.data, from->up.size);
    from->up.size = 0;
}

static void open_pair(pair *p, size_t limit)
{
    gwi_url url = {.websocket = true, .port = 80, .host = "host"};
    *p = (pair){0};
    for (int server = 0; server < 2; server++) {
        wire *link = &p->wires[server];
        wire_init(link, &p->reports[server]);
        gwi_transport *top = *(server ? &p->server : &p->client) = gwi_stack_build(
            &link->transport, &(gwi_stack_desc){&url, server, link->pool, .message_limit = limit, .deflate = true});
        if (server)
            carry(p->wires, link);
        top->calls->open(top, 0);
    }
    carry(p->wires + 1, p->wires);
    assert_int_equal(p->client->calls->open(p->client, 0), GWI_DONE);
}

// Most writes find the wire full. Returns how many bytes crossed it.
static size_t send_body(pair *p)
{
    gw_writer out = gw_writer_from(p->wires->pool);
    gw_write_bytes(&out, body, sizeof body);
    p->client->calls->wrap(p->client, &out, 0, GWI_MESSAGE_BINARY);
    for (size_t done = 0, written, turn = 0; done < out.size; done += written) {
        p->wires->writing = ++turn % 3 ? GWI_AGAIN : GWI_DONE;
        assert_int_not_equal(p->client->calls->write(p->client, out.data + done, out.size - done, &written),
                             GWI_FAILED);
        assert_in_range(written, 0, 16 << 10);
    }
    gw_writer_release(&out);
    size_t size = p->wires->up.size;
    carry(p->wires, p->wires + 1);
    return size;
}

static void close_pair(pair *p)
{
    p->client->calls->close(p->client, true);
    p->server->calls->close(p->server, true);
    wire_end(p->wires);
    wire_end(p->wires + 1);
}

TEST(a_large_message_takes_many_slices_and_counts_as_delivered_only_once_it_is)
{
    static uint8_t got[sizeof body + 5];
    pair p;
    fill_body(1);
    open_pair(&p, sizeof got);
    uint64_t arrived = p.reports[1].wire_read + send_body(&p);
    assert_in_range(arrived, 1, sizeof body / 100);
    size_t reads = 0, size;
    for (size_t done = 0; done < sizeof body + 4; done += size, reads++) {
        assert_true(p.reports[1].wire_delivered < arrived);
        assert_int_equal(p.server->calls->read(p.server, got + done, sizeof got - done, &size), GWI_DONE);
    }
    assert_true(reads >= sizeof body / (256 << 10));
    assert_memory_equal(got + 4, body, sizeof body);
    assert_int_equal(p.server->calls->read(p.server, got, sizeof got, &size), GWI_AGAIN);
    assert_int_equal(p.reports[1].wire_delivered, arrived);
    close_pair(&p);
}

TEST(a_message_cannot_inflate_past_the_limit)
{
    pair p;
    fill_body(1);
    open_pair(&p, 100000);
    send_body(&p);
    uint8_t got[100];
    for (size_t size; p.server->calls->read(p.server, got, sizeof got, &size) == GWI_DONE;)
        assert_int_equal(size, 0);
    assert_status(p.reports[1].error.status, GW_ERROR_TOO_LARGE);
    close_pair(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_may_have_each_parameter_once_with_a_fitting_value),
        cmocka_unit_test(a_message_refers_to_the_one_before_only_where_the_terms_let_the_server_keep_it),
        IN_BOTH_MODES(the_examples_of_rfc_7692_inflate),
        IN_BOTH_MODES(a_wrong_compressed_message_closes_with_its_cause),
        IN_BOTH_MODES(a_stream_of_every_size_crosses_the_test_server),
        cmocka_unit_test(a_large_message_takes_many_slices_and_counts_as_delivered_only_once_it_is),
        cmocka_unit_test(a_message_cannot_inflate_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
