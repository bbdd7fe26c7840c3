// URLs as people paste them, redirects and Retry-After.
#include "base/text.h"
#include "net/client/client.h"
#include "net/transport/http.h"
#include "net/transport/redirect.h"
#include "tests/net/websocket_peer.h"
#include <time.h>

static void connect_as_ann(fixture *f, const char *const *headers)
{
    char url[100];
    listen_on(f, "127.0.0.1", 4);
    create_client(f, (gw_client_desc){0});
    assert_ok(gw_client_set_headers(f->client, headers, NULL));
    snprintf(url, sizeof url, " ws://ann:p%%40ss@127.0.0.1:%u/a b/%%41?name=玩家#top\r\n", f->port);
    assert_ok(gw_client_connect(f->client, url, NULL));
    accept_request(f);
}

static void redirect_to(fixture *f, const char *location)
{
    char answer[200];
    snprintf(answer, sizeof answer, "HTTP/1.1 302 Found\r\nlocation: %s\r\n\r\n", location);
    peer_write(f, answer, strlen(answer));
}

CLIENT_TEST(a_pasted_url_gives_its_login_and_an_encoded_path)
{
    connect_as_ann(f, NULL);
    assert_contains(request, "GET /a%20b/%41?name=%E7%8E%A9%E5%AE%B6 HTTP/1.1\r\n");
    assert_contains(request, "\r\nAuthorization: Basic YW5uOnBAc3M=\r\n");
    assert_contains(request, "\r\nUser-Agent: gamewire/");
}

CLIENT_TEST(the_games_own_headers_take_the_place_of_ours)
{
    connect_as_ann(f, (const char *[]){"host: game.test", "User-Agent: mine", "Authorization: Bearer x", NULL});
    assert_contains(request, "\r\nhost: game.test\r\nUser-Agent: mine\r\nAuthorization: Bearer x\r\n");
    assert_false(strstr(request, "127.0.0.1") || strstr(request, "gamewire") || strstr(request, "Basic"));
}

TEST(no_refusal_of_a_url_shows_its_password_path_or_query)
{
    static const char *const urls[] = {"ws://ann:secret@host:0/",      "ws://ann:secret/x@host/",
                                       "ws://ann:secret#@host/",       "ann:secret@host:1",
                                       "host:1/?next=http://secret",   "ws://host/secret\tx",
                                       "ftp://ann:secret@host/secret", "ws://host:x/?secret=a@secret"};
    for (size_t i = 0; i < GWI_COUNT(urls); i++) {
        gwi_url url;
        gw_error error;
        assert_status(gwi_url_parse(&url, urls[i], false, &error), GW_ERROR_ARGUMENT);
        assert_null(strstr(error.message, "secret"));
    }
}

TEST(a_proxy_has_a_scheme_a_port_and_perhaps_a_login)
{
    gwi_url url;
    bool is_socks;
    assert_ok(gwi_proxy_url_parse(&url, &is_socks, "socks5h://a:b:c@d@[::1]:1080", NULL));
    assert_true(is_socks && url.port == 1080 && gwi_text_is(url.user, "a") && gwi_text_is(url.password, "b:c@d"));
    assert_ok(gwi_proxy_url_parse(&url, &is_socks, "http://proxy:3128/", NULL));
    assert_true(!is_socks && !url.user.data && !url.password.data);
    assert_status(gwi_proxy_url_parse(&url, &is_socks, "http://proxy", NULL), GW_ERROR_ARGUMENT);
    assert_status(gwi_proxy_url_parse(&url, &is_socks, "proxy:1", NULL), GW_ERROR_ARGUMENT);
}

CLIENT_TEST(only_the_games_own_origin_gets_its_headers_and_password_after_a_redirect)
{
    connect_as_ann(f, (const char *[]){"Cookie: c", NULL});
    redirect_to(f, "../next?x");
    accept_request(f);
    assert_contains(request, "GET /next?x HTTP");
    assert_true(strstr(request, "Cookie: c") && strstr(request, "Basic"));
    char other[100];
    gwi_socket first = f->listener;
    listen_on(f, "127.0.0.1", 4);
    gwi_socket_close(first, false);
    snprintf(other, sizeof other, "http://eve:x@127.0.0.1:%u/other", f->port);
    for (int i = 0; i < 2; i++) {
        redirect_to(f, i ? "again" : other);
        accept_request(f);
        assert_contains(request, i ? "GET /again HTTP" : "GET /other HTTP");
        assert_false(strstr(request, "Cookie") || strstr(request, "Authorization"));
    }
    upgrade(f, NULL, 0);
    POLL_UNTIL(f, f->connects);
    assert_string_equal(f->story, "connected");
}

TEST(an_origin_is_a_scheme_a_host_and_a_port)
{
    gwi_url own = {true, true, 443, .host = "game.test"};
    assert_true(gwi_url_same_origin(&own, &(gwi_url){true, true, 443, .path = gwi_text("/x"), .host = "GAME.test"}));
    assert_false(gwi_url_same_origin(&own, &(gwi_url){true, true, 443, .host = "game.test.example"}));
    assert_false(gwi_url_same_origin(&own, &(gwi_url){true, true, 444, .host = "game.test"}));
    assert_false(gwi_url_same_origin(&own, &(gwi_url){.websocket = true, .port = 443, .host = "game.test"}));
}

CLIENT_TEST(a_sixth_redirect_is_final_and_the_next_attempt_starts_from_the_games_url)
{
    listen_on(f, "127.0.0.1", 4);
    create_client(f, (gw_client_desc){0});
    dial_websocket(f, "/own");
    for (int i = 0; i < 5; i++) {
        redirect_to(f, "/secret");
        accept_request(f);
    }
    redirect_to(f, "/secret");
    POLL_UNTIL(f, f->closes);
    assert_contains(f->closed.error.message, "five redirects");
    assert_true(f->closed.websocket_code == 302 && f->client->connection.attempt.report.is_final);
    assert_null(strstr(f->closed.error.message, "secret"));
    dial_websocket(f, "/own");
    assert_contains(request, "GET /own HTTP");
}

TEST(a_location_resolves_as_in_rfc_3986_and_never_leaves_tls)
{
    static const char *const cases[][2] = {{"g", "wss://a/b/c/g"},
                                           {"./g/", "wss://a/b/c/g/"},
                                           {"/g", "wss://a/g"},
                                           {"//g", "wss://g/"},
                                           {"?y", "wss://a/b/c/d;p?y"},
                                           {"#s", "wss://a/b/c/d;p?q"},
                                           {"..", "wss://a/b/"},
                                           {"../../../g", "wss://a/g"},
                                           {"g?y/../x", "wss://a/b/c/g?y/../x"},
                                           {"HTTPS://h:8/x/../y#z", "wss://h:8/y"},
                                           {"ws://a/"},
                                           {"http://a/"},
                                           {"tls://a:1"},
                                           {"replay://file"},
                                           {"wss:g"},
                                           {"//"},
                                           {"/a\rb"},
                                           {""}};
    gwi_url from = {true, true, 443, .path = gwi_text("/b/c/d;p?q"), .host = "a"};
    for (size_t i = 0; i < GWI_COUNT(cases) && !gwi_platform.why_no_tls; i++) {
        char url[100];
        gw_writer next = gw_writer_of(url, sizeof url);
        gwi_report report = {.websocket_code = 301};
        gwi_redirect_follow(&from, 0, gwi_text(cases[i][0]), &next, &report);
        assert_true(report.is_final == !cases[i][1] && report.is_redirected != report.is_final);
        if (cases[i][1])
            assert_string_equal(url, cases[i][1]);
    }
}

TEST(retry_after_is_seconds_or_a_date_in_any_of_its_three_forms)
{
    static const struct {
        const char *head;
        uint32_t ms;
    } cases[] = {{"Retry-After: 120", 120000},
                 {"Retry-After: 99999999999999999999999", UINT32_MAX},
                 {"Retry-After: Sun, 06 Nov 1994 08:49:37 GMT", 7000},
                 {"Retry-After: Sunday, 06-Nov-94 08:49:37 GMT", 7000},
                 {"Retry-After: Sun Nov  6 08:49:37 1994", 7000},
                 {"Date: Mon, 28 Feb 2028 00:00:00 GMT\r\nRetry-After: Wed, 01 Mar 2028 00:00:00 GMT", 172800000},
                 {"Date: Fri, 31 Dec 2027 23:59:59 GMT\r\nRetry-After: Saturday, 01-Jan-28 00:00:01 GMT", 2000},
                 {"Retry-After: Sat, 05 Nov 1994 08:49:37 GMT"},
                 {"Retry-After: -1"},
                 {"Retry-After: soon"},
                 {""}};
    for (size_t i = 0; i < GWI_COUNT(cases); i++)
        assert_int_equal(gwi_http_retry_after_ms(gwi_text(cases[i].head), UINT64_C(784111770000)), cases[i].ms);
    gwi_report report = {0};
    assert_false(
        gwi_upgrade_check_answer(gwi_text("HTTP/1.1 429 Wait\r\nRetry-After: 2\r\n\r\n"), "", "", NULL, &report));
    assert_true(report.retry_after_ms == 2000 && !report.is_final);
}

TEST(a_retry_after_date_is_right_on_every_day_from_1970_to_2100)
{
    for (int64_t seconds = 7; seconds < INT64_C(4133980800) && (time_t)seconds == seconds; seconds += 86399) {
        char head[100];
        strftime(head, sizeof head, "Retry-After: %a, %d %b %Y %H:%M:%S GMT", gmtime(&(time_t){(time_t)seconds}));
        assert_int_equal(gwi_http_retry_after_ms(gwi_text(head), (uint64_t)(seconds - 7) * 1000), 7000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(a_pasted_url_gives_its_login_and_an_encoded_path),
        IN_BOTH_MODES(the_games_own_headers_take_the_place_of_ours),
        cmocka_unit_test(no_refusal_of_a_url_shows_its_password_path_or_query),
        cmocka_unit_test(a_proxy_has_a_scheme_a_port_and_perhaps_a_login),
        IN_BOTH_MODES(only_the_games_own_origin_gets_its_headers_and_password_after_a_redirect),
        cmocka_unit_test(an_origin_is_a_scheme_a_host_and_a_port),
        IN_BOTH_MODES(a_sixth_redirect_is_final_and_the_next_attempt_starts_from_the_games_url),
        cmocka_unit_test(a_location_resolves_as_in_rfc_3986_and_never_leaves_tls),
        cmocka_unit_test(retry_after_is_seconds_or_a_date_in_any_of_its_three_forms),
        cmocka_unit_test(a_retry_after_date_is_right_on_every_day_from_1970_to_2100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
