#ifndef GAMEWIRE_BENCH_NET_H
#define GAMEWIRE_BENCH_NET_H

#include <algorithm>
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

// Every client speaks "length:u32be body", driven from the game thread.
struct Client {
    virtual ~Client() = default;
    virtual void send(const uint8_t *body, size_t size) = 0;
    // Called after every 32 packets of a burst, and after a lone one.
    virtual void flush() = 0;
    // Handles what has arrived, or with `wait` sleeps until something has.
    virtual void poll(bool wait) = 0;
};

struct Contender {
    const char *name;
    std::unique_ptr<Client> (*connect)(uint16_t port);
};

extern const Contender gamewire, gamewire_threadless, gamewire_budgeted, bare, libevent, libuv, asio_peer, sfml;

enum class Job {
    flood, // sends `count` packets
    sink,  // takes `count` packets, then answers with one
    echo,
    ticks, // sends 20 packets 60 times a second, `count` times
};

// A server in a process of its own, so that its CPU is not counted. It serves one connection.
struct Server {
    Server(Job job, size_t body_size, size_t count);
    ~Server();
    uint16_t port;
    int process;
};

void append_frame(Bytes &to, const uint8_t *body, size_t size);
void write_all(int socket, const uint8_t *bytes, size_t size);
void compare_layouts();

#endif
