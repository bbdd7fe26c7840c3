#ifndef GAMEWIRE_BENCH_NET_H
#define GAMEWIRE_BENCH_NET_H

#include <algorithm>
#include <arpa/inet.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

using Bytes = std::vector<uint8_t>;

inline void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "benchmark failed: %s\n", what);
    exit(1);
}

inline double percentile(std::vector<double> values, double fraction)
{
    std::sort(values.begin(), values.end());
    return values[size_t(fraction * double(values.size() - 1))];
}

// The game: every client hands each packet to this one handler, which reads its first byte.
struct Tally {
    uint64_t packets, bytes;
};
extern Tally tally;
void handle_packet(const uint8_t *body, size_t size);

// Every client speaks "length:u32be body", or one packet in each WebSocket message, driven from the game thread.
struct Client {
    virtual ~Client() = default;
    virtual void send(const uint8_t *body, size_t size) = 0;
    // Called after every 32 packets of a burst, and after a lone one.
    virtual void flush() = 0;
    // Handles what has arrived, or with `wait` sleeps until something has.
    virtual void poll(bool wait) = 0;
};

enum class Carrier {
    tcp,
    tls,
    websocket
};

struct Contender {
    const char *name;
    std::unique_ptr<Client> (*connect)(uint16_t port);
    Carrier carrier;
};

extern const Contender gamewire, gamewire_threadless, gamewire_budgeted, bare, libevent, libuv, asio_peer, sfml;
extern const Contender gamewire_recording, gamewire_threadless_recording;
extern const Contender gamewire_tls, gamewire_tls_threadless, bare_tls;
extern const Contender gamewire_websocket, gamewire_websocket_threadless, beast, libwebsockets;

constexpr size_t READ_SIZE = 256 << 10;

int connect_socket(uint16_t port);

// Returns how many bytes the whole frames take.
template <bool dispatch> size_t walk_frames(const uint8_t *bytes, size_t size)
{
    size_t at = 0;
    for (uint32_t length; size - at >= 4; at += 4 + length) {
        memcpy(&length, bytes + at, 4);
        length = ntohl(length);
        if (length > size - at - 4)
            break;
        if (dispatch)
            handle_packet(bytes + at + 4, length);
    }
    return at;
}

struct ReadBuffer {
    Bytes bytes = Bytes(READ_SIZE);
    size_t filled = 0;

    void consume(size_t used)
    {
        memmove(bytes.data(), bytes.data() + used, filled -= used);
    }
    void dispatch(size_t arrived)
    {
        consume(walk_frames<true>(bytes.data(), filled += arrived));
    }
};

template <class Kind> std::unique_ptr<Client> make(uint16_t port)
{
    return std::make_unique<Kind>(port);
}

enum class Job {
    flood, // sends `count` packets
    sink,  // takes `count` packets, then answers with one
    echo,
    ticks, // sends 20 packets 60 times a second, `count` times
};

// A server in a process of its own, so that its CPU is not counted. It serves one connection.
struct Server {
    Server(Carrier carrier, Job job, size_t body_size, size_t count);
    ~Server();
    uint16_t port;
    int process;
};

// A self-signed certificate for 127.0.0.1, and its key.
const char *server_pem();
void append_frame(Bytes &to, const uint8_t *body, size_t size);
void write_all(int socket, const uint8_t *bytes, size_t size);
void compare_layouts();

#endif
