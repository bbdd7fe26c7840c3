// Round trips to the test server, on a thread of this process, so the times include its work.
#include "bench/scale/scale.h"

#include <random>

namespace
{

const char *const compressed = "length:u32le command:u16le compressed:u8 body";

struct session {
    gw_server *server;
    gw_client *client;
    size_t arrived = 0;

    explicit session(const char *layout, const char *listen = nullptr, const char *script = nullptr)
    {
        gw_server_desc theirs{layout, nullptr, listen, script};
        gw_client_desc ours{layout};
        ours.on_event = [](gw_client *, const gw_client_event *event, void *) {
            if (event->type == GW_CLIENT_CLOSED)
                error = event->error, error.status = GW_ERROR_RESET;
        };
        check((server = gw_server_create(&theirs, &error)) && (client = gw_client_create(&ours, &error)) &&
              !gw_client_connect(client, gw_server_url(server), &error));
        gw_client_on_fallback(client, count, this);
        while (!gw_client_is_connected(client))
            poll();
    }

    ~session()
    {
        gw_client_destroy(client);
        gw_server_destroy(server);
    }

    static void count(gw_client *, const gw_packet *, void *self)
    {
        static_cast<session *>(self)->arrived++;
    }

    void poll() const
    {
        gw_client_wait(client, 1);
        gw_client_poll(client, GW_POLL_ALL);
        check(!error.status);
    }

    // `next` gives each packet's command and size.
    template <class Next> uint64_t echo(size_t packets, Next next)
    {
        static const std::string text = [] {
            std::string words;
            for (std::mt19937 random(1); words.size() < 16 << 20;)
                words += "item " + std::to_string(random() % 5000) + ";";
            return words;
        }();
        return timed([&] {
            for (size_t i = 0; i < packets; i++) {
                auto [command, size] = next(i);
                for (gw_status status; (status = gw_client_send(client, command, text.data(), size)); poll())
                    check(status == GW_ERROR_FULL || !gw_error_set(&error, status, "%s", gw_status_text(status)));
            }
            while (arrived < packets)
                poll();
        });
    }
};

// Mostly small, as in a game, and one in a hundred of up to 8 KiB.
std::pair<uint32_t, size_t> mixed(size_t i)
{
    size_t luck = i * 2654435761U >> 8;
    return {0, luck % (i % 100 ? 120 : 8192)};
}

uint64_t wait_for_requests(const char *layout, size_t count, bool cancel)
{
    session link(layout, nullptr, cancel ? "on connect stall" : nullptr);
    gw_request_desc request{1};
    request.pipelined = true;
    request.user = &link;
    request.on_reply = [](gw_client *client, const gw_reply *, void *self) { session::count(client, nullptr, self); };
    std::vector<uint64_t> handles(count);
    return timed([&] {
        for (uint64_t &handle : handles)
            check(!gw_client_request(link.client, &request, &handle, &error));
        for (size_t i = 0; cancel && i < count; i++)
            gw_client_cancel(link.client, handles[i * 7919 % count]);
        while (link.arrived < count)
            link.poll();
    });
}

uint64_t use_handlers(size_t count)
{
    session link("zinx");
    return timed([&] {
               for (uint32_t i = 0; i < count; i++)
                   gw_client_on(link.client, i * 4099, session::count, &link);
           }) +
           link.echo(100 * count, [&](size_t i) { return std::pair(uint32_t(i * 7919 % count) * 4099, size_t(32)); });
}

} // namespace

void add_net_jobs(std::vector<job> &jobs)
{
    const char *name;
    for (size_t i = 0; (name = gw_layout_preset(i, nullptr)); i++)
        if (std::string(name) != "leaf-ws" && std::string(name) != "nakama") // which need WebSocket
            jobs.push_back({std::string("Mixed packets, ") + name, 20000,
                            [name](size_t count) { return session(name).echo(count, mixed); }});
    jobs.push_back(
        {"Mixed packets, compressed", 20000, [](size_t count) { return session(compressed).echo(count, mixed); }});
    jobs.push_back({"Mixed packets, WebSocket", 20000,
                    [](size_t count) { return session("body", "ws://127.0.0.1:0").echo(count, mixed); }});
    for (const char *layout : {"gamewire", compressed})
        jobs.push_back({layout == compressed ? "Bytes of one body, compressed" : "Bytes of one body", (16 << 20) / 10,
                        [layout](size_t size) {
                            return session(layout).echo(1, [size](size_t) { return std::pair(1U, size); });
                        }});
    jobs.push_back({"Handlers, with 100 packets each", 1000, use_handlers});
    jobs.push_back({"Waiting requests, by field", 10000,
                    [](size_t count) { return wait_for_requests("gamewire", count, false); }});
    jobs.push_back(
        {"Waiting requests, by command", 10000, [](size_t count) { return wait_for_requests("leaf", count, false); }});
    jobs.push_back({"Waiting requests, cancelled", 10000,
                    [](size_t count) { return wait_for_requests("gamewire", count, true); }});
}
