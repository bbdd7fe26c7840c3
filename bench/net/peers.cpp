// Each library as a careful user would write for it: Nagle off, large reads, batched writes, no allocation per packet.
#include "bench.h"

#include <SFML/Network.hpp>
#include <arpa/inet.h>
#include <asio.hpp>
#include <condition_variable>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <filesystem>
#include <gamewire/net.h>
#include <string>
#include <thread>
#include <uv.h>

namespace
{

template <bool threadless, uint32_t budget_us, Carrier carrier = Carrier::tcp, bool records = false>
struct Gamewire : Client {
    gw_client *client;

    explicit Gamewire(uint16_t port)
    {
        gw_client_desc desc = {};
        gw_tls_desc trust = {nullptr, server_pem()};
        desc.tls = carrier == Carrier::tls ? gw_tls_create(&trust, nullptr) : nullptr;
        desc.layout = carrier == Carrier::websocket ? "body" : "length:u32be body";
        desc.threadless = threadless;
        std::string capture =
            std::filesystem::temp_directory_path() / ("bench-" + std::to_string(getpid()) + ".pcapng");
        desc.capture_file = records ? capture.c_str() : nullptr;
        client = gw_client_create(&desc, nullptr);
        std::filesystem::remove(capture); // the client keeps it open
        gw_tls_release(desc.tls);
        std::string scheme = carrier == Carrier::tcp ? "tcp" : desc.tls ? "tls" : "ws";
        gw_client_on(
            client, 0, [](gw_client *, const gw_packet *packet, void *) { handle_packet(packet->body, packet->size); },
            nullptr);
        require(!gw_client_connect(client, (scheme + "://127.0.0.1:" + std::to_string(port)).c_str(), nullptr),
                "connect");
    }
    ~Gamewire() override
    {
        gw_client_abort(client);
        gw_client_destroy(client);
    }
    void send(const uint8_t *body, size_t size) override
    {
        for (gw_status status; (status = gw_client_send(client, 0, body, size)); Gamewire::poll(true))
            require(status == GW_ERROR_FULL, "gw_client_send");
    }
    void flush() override
    {
        gw_client_flush(client);
    }
    void poll(bool wait) override
    {
        if (wait)
            gw_client_wait(client, GW_FOREVER);
        gw_client_poll(client, budget_us);
    }
};

// The limit: no queue, no thread, no checks.
struct Bare : Client {
    int socket;
    ReadBuffer in;
    Bytes out;

    explicit Bare(uint16_t port) : socket(connect_socket(port))
    {
    }
    ~Bare() override
    {
        close(socket);
    }
    void send(const uint8_t *body, size_t size) override
    {
        append_frame(out, body, size);
    }
    void flush() override
    {
        write_all(socket, out.data(), out.size());
        out.clear();
    }
    void poll(bool wait) override
    {
        ssize_t got = recv(socket, in.bytes.data() + in.filled, READ_SIZE - in.filled, wait ? 0 : MSG_DONTWAIT);
        in.dispatch(got > 0 ? size_t(got) : 0);
    }
};

struct Libevent : Client {
    event_base *base = event_base_new();
    bufferevent *stream;

    explicit Libevent(uint16_t port)
    {
        int connected = connect_socket(port);
        evutil_make_socket_nonblocking(connected);
        stream = bufferevent_socket_new(base, connected, BEV_OPT_CLOSE_ON_FREE);
        bufferevent_set_max_single_read(stream, READ_SIZE);
        bufferevent_set_max_single_write(stream, READ_SIZE);
        bufferevent_setcb(stream, on_read, nullptr, nullptr, nullptr);
        bufferevent_enable(stream, EV_READ);
    }
    ~Libevent() override
    {
        bufferevent_free(stream);
        event_base_free(base);
    }
    static void on_read(bufferevent *from, void *)
    {
        evbuffer *in = bufferevent_get_input(from);
        evbuffer_drain(in, walk_frames<true>(evbuffer_pullup(in, -1), evbuffer_get_length(in)));
    }
    void send(const uint8_t *body, size_t size) override
    {
        uint32_t length = htonl(uint32_t(size));
        bufferevent_write(stream, &length, sizeof length);
        bufferevent_write(stream, body, size);
    }
    void flush() override
    {
        while (evbuffer_get_length(bufferevent_get_output(stream)))
            event_base_loop(base, EVLOOP_ONCE);
    }
    void poll(bool wait) override
    {
        event_base_loop(base, wait ? EVLOOP_ONCE : EVLOOP_ONCE | EVLOOP_NONBLOCK);
    }
};

// A thread runs the loop. Whole frames cross in both directions by swapping buffers under a lock.
struct Libuv : Client {
    static constexpr size_t QUEUE_LIMIT = 4 << 20;
    uv_loop_t loop;
    uv_tcp_t tcp;
    uv_async_t bell;
    uv_write_t request;
    ReadBuffer in;
    Bytes received, dispatching, queued, writing;
    std::mutex mutex;
    std::condition_variable changed;
    bool stopping = false;
    std::thread thread;

    uv_stream_t *stream()
    {
        return reinterpret_cast<uv_stream_t *>(&tcp);
    }
    explicit Libuv(uint16_t port)
    {
        uv_loop_init(&loop);
        uv_tcp_init(&loop, &tcp);
        uv_tcp_open(&tcp, connect_socket(port));
        uv_async_init(&loop, &bell, [](uv_async_t *rung) { static_cast<Libuv *>(rung->data)->write_queued(); });
        tcp.data = bell.data = request.data = this;
        uv_read_start(
            stream(),
            [](uv_handle_t *handle, size_t, uv_buf_t *buffer) {
                ReadBuffer &into = static_cast<Libuv *>(handle->data)->in;
                *buffer =
                    uv_buf_init(reinterpret_cast<char *>(&into.bytes[into.filled]), unsigned(READ_SIZE - into.filled));
            },
            [](uv_stream_t *from, ssize_t got, const uv_buf_t *) {
                static_cast<Libuv *>(from->data)->queue_frames(got);
            });
        thread = std::thread([this] { uv_run(&loop, UV_RUN_DEFAULT); });
    }
    ~Libuv() override
    {
        mutex.lock();
        stopping = true;
        uv_async_send(&bell);
        mutex.unlock();
        thread.join();
        uv_loop_close(&loop);
    }
    void queue_frames(ssize_t got)
    {
        size_t whole = walk_frames<false>(in.bytes.data(), in.filled += got > 0 ? size_t(got) : 0);
        std::unique_lock lock(mutex);
        received.insert(received.end(), in.bytes.data(), in.bytes.data() + whole);
        lock.unlock();
        changed.notify_one();
        in.consume(whole);
    }
    void write_queued()
    {
        std::unique_lock lock(mutex);
        if (stopping && !uv_is_closing(reinterpret_cast<uv_handle_t *>(&tcp)))
            uv_walk(
                &loop, [](uv_handle_t *handle, void *) { uv_close(handle, nullptr); }, nullptr);
        if (stopping || !writing.empty() || queued.empty())
            return;
        writing.swap(queued);
        lock.unlock();
        changed.notify_one();
        uv_buf_t buffer = uv_buf_init(reinterpret_cast<char *>(writing.data()), unsigned(writing.size()));
        uv_write(&request, stream(), &buffer, 1, [](uv_write_t *done, int) {
            static_cast<Libuv *>(done->data)->writing.clear();
            static_cast<Libuv *>(done->data)->write_queued();
        });
    }
    void send(const uint8_t *body, size_t size) override
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return queued.size() < QUEUE_LIMIT; });
        append_frame(queued, body, size);
    }
    void flush() override
    {
        uv_async_send(&bell);
    }
    void poll(bool wait) override
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return !wait || !received.empty(); });
        dispatching.swap(received);
        lock.unlock();
        walk_frames<true>(dispatching.data(), dispatching.size());
        dispatching.clear();
    }
};

struct Asio : Client {
    asio::io_context context{ASIO_CONCURRENCY_HINT_UNSAFE};
    asio::ip::tcp::socket socket;
    ReadBuffer in;
    Bytes out;

    explicit Asio(uint16_t port) : socket(context, asio::ip::tcp::v4(), connect_socket(port))
    {
        read();
    }
    void read()
    {
        socket.async_read_some(asio::buffer(in.bytes) + in.filled, [this](asio::error_code failure, size_t got) {
            in.dispatch(got);
            if (!failure)
                read();
        });
    }
    void send(const uint8_t *body, size_t size) override
    {
        append_frame(out, body, size);
    }
    void flush() override
    {
        asio::write(socket, asio::buffer(out));
        out.clear();
    }
    void poll(bool wait) override
    {
        wait ? context.run_one() : context.poll();
    }
};

struct Sfml : Client {
    sf::TcpSocket socket;
    sf::Packet packet;

    explicit Sfml(uint16_t port)
    {
        require(socket.connect(sf::IpAddress::LocalHost, port) == sf::Socket::Done, "connect");
    }
    void set_blocking(bool blocking)
    {
        if (socket.isBlocking() != blocking)
            socket.setBlocking(blocking);
    }
    void send(const uint8_t *body, size_t size) override
    {
        packet.clear();
        packet.append(body, size);
        while (socket.send(packet) != sf::Socket::Done)
            set_blocking(true);
    }
    void flush() override
    {
    }
    void poll(bool wait) override
    {
        set_blocking(wait);
        while (socket.receive(packet) == sf::Socket::Done) {
            handle_packet(static_cast<const uint8_t *>(packet.getData()), packet.getDataSize());
            if (wait)
                break;
        }
    }
};

} // namespace

const Contender gamewire = {"gamewire", make<Gamewire<false, GW_POLL_ALL>>};
const Contender gamewire_budgeted = {"gamewire, 2 ms budget", make<Gamewire<false, 2000>>};
const Contender gamewire_threadless = {"gamewire, threadless", make<Gamewire<true, GW_POLL_ALL>>};
const Contender bare = {"bare socket", make<Bare>};
const Contender libevent = {"libevent", make<Libevent>};
const Contender libuv = {"libuv, thread and queue", make<Libuv>};
const Contender asio_peer = {"Asio", make<Asio>};
const Contender sfml = {"SFML", make<Sfml>};
const Contender gamewire_tls = {"gamewire", make<Gamewire<false, GW_POLL_ALL, Carrier::tls>>, Carrier::tls};
const Contender gamewire_tls_threadless = {"gamewire, threadless", make<Gamewire<true, GW_POLL_ALL, Carrier::tls>>,
                                           Carrier::tls};
const Contender gamewire_websocket = {"gamewire", make<Gamewire<false, GW_POLL_ALL, Carrier::websocket>>,
                                      Carrier::websocket};
const Contender gamewire_websocket_threadless = {
    "gamewire, threadless", make<Gamewire<true, GW_POLL_ALL, Carrier::websocket>>, Carrier::websocket};
const Contender gamewire_recording = {"gamewire, recording", make<Gamewire<false, GW_POLL_ALL, Carrier::tcp, true>>};
const Contender gamewire_threadless_recording = {"threadless, recording",
                                                 make<Gamewire<true, GW_POLL_ALL, Carrier::tcp, true>>};
