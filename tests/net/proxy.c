// The test plays the proxy.
#include "tests/net/fixture.h"

static void connect_through(fixture *f, const char *start, const char *url)
{
    char proxy[100];
    listen_on(f, "127.0.0.1", 1);
    snprintf(proxy, sizeof proxy, "%s127.0.0.1:%u", start, f->port);
    create_client(f, (gw_client_desc){.proxy = proxy, .reconnect = true});
    assert_ok(gw_client_connect(f->client, url, NULL));
    accept_peer(f);
}

CLIENT_TEST(socks5_logs_in_leaves_the_name_to_the_proxy_and_keeps_what_follows_its_reply)
{
    connect_through(f, "socks5://ann:p%40ss@", "game.invalid:258");
    peer_expect(f, BYTES("\5\2\0\2"));
    peer_write(f, BYTES("\5\2"));
    peer_expect(f, BYTES("\1\3ann\4p@ss"));
    peer_write(f, BYTES("\1\0"));
    peer_expect(f, BYTES("\5\1\0\3\14game.invalid\1\2"));
    peer_write(f, BYTES("\5\0\0\3\2xy\0\1\0\3\0\7z"));
    POLL_UNTIL(f, f->packets);
    assert_string_equal(f->story, "connected 7:z");
    assert_string_equal(f->opened.address, "game.invalid:258");
}

static void start_over(fixture *f)
{
    destroy_client(f);
    gwi_socket_close(f->listener, false);
    f->listener = -1;
}

CLIENT_TEST(socks5_asks_for_each_type_of_address_and_reads_a_reply_of_that_type_to_its_last_byte)
{
    static const struct {
        const char *url, *address;
        size_t size;
    } cases[] = {{"127.0.0.1:258", BYTES("\1\x7f\0\0\1\1\2")},
                 {"[::1]:258", BYTES("\4\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\1\2")},
                 {"localhost:258", BYTES("\3\11localhost\1\2")}};
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        f->story[0] = 0;
        connect_through(f, "socks5://", cases[i].url);
        peer_expect(f, BYTES("\5\1\0"));
        peer_write(f, BYTES("\5\0"));
        peer_expect(f, BYTES("\5\1\0"));
        peer_expect(f, cases[i].address, cases[i].size);
        peer_write(f, BYTES("\5\0\0"));
        peer_write(f, cases[i].address, cases[i].size);
        peer_write(f, BYTES("\0\3\0\7z"));
        peer_close(f);
        POLL_UNTIL(f, f->closes > i);
        assert_string_equal(f->story, "connected 7:z closed");
        start_over(f);
    }
}

CLIENT_TEST(http_connect_logs_in_and_keeps_what_follows_its_answer)
{
    connect_through(f, "http://ann:p%40ss@", "[::1]:9");
    peer_expect(f,
                BYTES("CONNECT [::1]:9 HTTP/1.1\r\nHost: [::1]:9\r\nProxy-Authorization: Basic YW5uOnBAc3M=\r\n\r\n"));
    peer_write(f, BYTES("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 200 OK\r\nVia: x\r\n\r\n\0\3\0\7z"));
    POLL_UNTIL(f, f->packets);
    assert_string_equal(f->story, "connected 7:z");
}

CLIENT_TEST(a_refusal_names_the_proxy_and_its_reason_and_never_the_password)
{
    static const struct {
        const char *proxy, *answer;
        size_t size;
        const char *reason;
        bool is_retried;
    } cases[] = {
        {"socks5://ann:hunter2@", BYTES("\5\2\1\1"), "refused the user name or the password", false},
        {"socks5://", BYTES("\5\xff"), "it wants a login", false},
        {"socks5://", BYTES("\5\0\5\5"), "the server refused the connection", true},
        {"socks5://", BYTES("\5\0\5\10"), "it does not take this type of address", true},
        {"socks5://", BYTES("\5\0\5\11"), "it failed, and does not say why", true},
        {"socks5://", BYTES("HTTP/1.1 400"), "try http://", true},
        {"http://", BYTES("HTTP/1.1 2000 OK\r\n\r\n"), "try socks5://", true},
        {"http://ann:hunter2@", BYTES("HTTP/1.1 407 No\r\n\r\n"), "refused the user name or the password", false},
        {"http://ann:hunter2@", BYTES("HTTP/1.1 403 Port not allowed\n\n"), "it answered 403 Port not allowed", true},
        {"http://", BYTES("\5\0"), "try socks5://", true},
    };
    for (size_t i = 0; i < GWI_COUNT(cases); i++) {
        connect_through(f, cases[i].proxy, "127.0.0.1:9");
        peer_write(f, cases[i].answer, cases[i].size);
        POLL_UNTIL(f, f->closes == i + 1);
        assert_contains(f->closed.error.message, "cannot reach 127.0.0.1:9 through the proxy 127.0.0.1:");
        assert_contains(f->closed.error.message, cases[i].reason);
        assert_null(strstr(f->closed.error.message, "hunter2"));
        assert_int_equal(f->closed.will_reconnect, cases[i].is_retried);
        start_over(f);
    }
}

TEST(a_wrong_proxy_address_is_refused_without_its_password)
{
    gw_error error;
    assert_null(gw_client_create(&(gw_client_desc){.proxy = "socks5://host:1080:ann:hunter2"}, &error));
    assert_contains(error.message, "\"socks5://host:1080\" goes on after its port");
    assert_null(gw_client_create(&(gw_client_desc){.proxy = "socks4://ann:hunter2@host:1"}, &error));
    assert_contains(error.message, "socks5://HOST:PORT");
    assert_null(strstr(error.message, "hunter2"));
}

TEST(a_socks5_user_name_or_password_may_have_255_bytes_and_no_more)
{
    for (int i = 0; i < 4; i++) {
        char proxy[600];
        int extra = i % 2, in_user = i / 2;
        snprintf(proxy, sizeof proxy, "socks5://%0*d:%0*d@127.0.0.1:1", 255 + (in_user ? extra : 0), 0,
                 255 + (in_user ? 0 : extra), 0);
        gw_error error = {0};
        gw_client_destroy(gw_client_create(&(gw_client_desc){.proxy = proxy, .threadless = true}, &error));
        assert_string_equal(error.message, extra ? "a SOCKS5 proxy's user name and password have up to 255 bytes" : "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(socks5_logs_in_leaves_the_name_to_the_proxy_and_keeps_what_follows_its_reply),
        IN_BOTH_MODES(socks5_asks_for_each_type_of_address_and_reads_a_reply_of_that_type_to_its_last_byte),
        IN_BOTH_MODES(http_connect_logs_in_and_keeps_what_follows_its_answer),
        IN_BOTH_MODES(a_refusal_names_the_proxy_and_its_reason_and_never_the_password),
        cmocka_unit_test(a_wrong_proxy_address_is_refused_without_its_password),
        cmocka_unit_test(a_socks5_user_name_or_password_may_have_255_bytes_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
