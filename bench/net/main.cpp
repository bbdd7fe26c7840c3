// bench_net [receive|send|game|trip|idle|layouts|capture|tls|websocket]...: every network target, with the peers in the
// same run.
#include "bench.h"

#include <chrono>
#include <functional>
#include <gamewire/net.h>
#include <map>
#include <string>
#include <sys/resource.h>
#include <thread>

Tally tally;

__attribute__((noinline)) void handle_packet(const uint8_t *body, size_t size)
{
    tally.packets++;
    tally.bytes += size * body[0];
}

namespace
{

using Figures = std::map<const Contender *, double>;
using Field = std::vector<const Contender *>;
const Field everyone = {&gamewire, &gamewire_budgeted, &gamewire_threadless, &bare, &libevent, &libuv, &asio_peer,
                        &sfml};
const size_t SIZES[] = {32, 256, 4096};

double cpu_ns()
{
    timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return double(now.tv_sec) * 1e9 + double(now.tv_nsec);
}

// Contenders take turns, so that a slow spell of the machine hits them all.
Figures median_of(int rounds, const Field &field, const std::function<double(const Contender &)> &measure)
{
    std::map<const Contender *, std::vector<double>> samples;
    for (int round = 0; round < rounds; round++)
        for (const Contender *contender : field)
            samples[contender].push_back(measure(*contender));
    Figures medians;
    for (const Contender *contender : field)
        printf("  %-26s %9.1f\n", contender->name, medians[contender] = percentile(samples[contender], 0.5));
    return medians;
}

void print_ratio(const char *what, double ratio, double target)
{
    printf("  -> %-44s %5.2f  (target %.2f: %s)\n", what, ratio, target, ratio <= target ? "met" : "missed");
}

double best_peer(Figures &figures)
{
    return std::min({figures[&libevent], figures[&libuv], figures[&asio_peer], figures[&sfml]});
}

void wait_for(Client &client, uint64_t packets)
{
    while (tally.packets < packets)
        client.poll(true);
}

// The slow get less to do, so that each run takes a similar time.
size_t packet_count(const Contender &contender, size_t size)
{
    size_t count = (size_t(600) << 20) / (size + 64);
    bool is_slow = &contender == &libevent || &contender == &beast || contender.carrier == Carrier::tls;
    return &contender == &sfml ? 40000 : &contender == &libwebsockets ? count / 16 : is_slow ? count / 4 : count;
}

Figures time_receiving(const char *carrier, const Field &field, size_t size)
{
    printf("Receiving %zu-byte bodies over %s, CPU ns per packet\n", size, carrier);
    return median_of(5, field, [size](const Contender &contender) {
        size_t count = packet_count(contender, size);
        Server server(contender.carrier, Job::flood, size, count);
        tally = {};
        double began = cpu_ns();
        auto client = contender.connect(server.port);
        wait_for(*client, count);
        require(tally.bytes == count * size, "bytes were lost");
        return (cpu_ns() - began) / double(count);
    });
}

Figures time_sending(const char *carrier, const Field &field, size_t size)
{
    printf("Sending %zu-byte bodies over %s, CPU ns per packet\n", size, carrier);
    return median_of(5, field, [size](const Contender &contender) {
        size_t count = std::min<size_t>(packet_count(contender, size), 1000000);
        Server server(contender.carrier, Job::sink, size, count);
        Bytes body(size, 1);
        tally = {};
        double began = cpu_ns();
        auto client = contender.connect(server.port);
        for (size_t sent = 1; sent <= count; sent++) {
            client->send(body.data(), size);
            if (sent % 32 == 0 || sent == count)
                client->flush();
        }
        wait_for(*client, 1);
        return (cpu_ns() - began) / double(count);
    });
}

void compare_receiving()
{
    for (size_t size : SIZES) {
        Figures ns = time_receiving("TCP", everyone, size);
        print_ratio("to the better of libevent and SFML", ns[&gamewire] / std::min(ns[&libevent], ns[&sfml]), 0.25);
        print_ratio("to the bare socket", ns[&gamewire] / ns[&bare], 2);
    }
}

void compare_sending()
{
    for (size_t size : SIZES) {
        Figures ns = time_sending("TCP", everyone, size);
        print_ratio("to libevent", ns[&gamewire] / ns[&libevent], 0.5);
        print_ratio("or, to the bare loop", ns[&gamewire] / ns[&bare], 1.15);
    }
}

void compare_tls()
{
    for (auto time : {time_receiving, time_sending}) {
        for (size_t size : SIZES) {
            Figures ns = time("TLS", {&gamewire_tls, &gamewire_tls_threadless, &bare_tls}, size);
            print_ratio("to the bare loop", ns[&gamewire_tls] / ns[&bare_tls], 1.25);
        }
    }
}

void compare_websockets()
{
    for (size_t size : SIZES) {
        Figures ns = time_receiving(
            "WebSocket", {&gamewire_websocket, &gamewire_websocket_threadless, &beast, &libwebsockets}, size);
        print_ratio("to the better peer", ns[&gamewire_websocket] / std::min(ns[&beast], ns[&libwebsockets]), 0.5);
    }
}

std::vector<double> time_ticks(const Contender &contender, size_t ticks)
{
    Server server(Carrier::tcp, Job::ticks, 64, ticks);
    auto client = contender.connect(server.port);
    uint8_t body[32] = {1};
    std::vector<double> times;
    auto tick = std::chrono::steady_clock::now() + std::chrono::milliseconds(8);
    for (size_t i = 0; i < ticks; i++, tick += std::chrono::microseconds(16667)) {
        std::this_thread::sleep_until(tick);
        uint64_t began = gw_clock_ns();
        client->poll(false);
        for (int k = 0; k < 5; k++)
            client->send(body, sizeof body);
        client->flush();
        if (i >= 5)
            times.push_back(double(gw_clock_ns() - began));
    }
    return times;
}

// Gives the medians and the 99th percentiles.
std::pair<Figures, Figures> time_game_load(const Field &field, int rounds)
{
    puts("A game's load (60 Hz, 20 packets in and 5 out), game-thread ns per tick: median, p99");
    std::map<const Contender *, std::vector<double>> times;
    for (int round = 0; round < rounds; round++)
        for (const Contender *contender : field)
            for (double time : time_ticks(*contender, 45))
                times[contender].push_back(time);
    Figures median, p99;
    for (const Contender *contender : field) {
        median[contender] = percentile(times[contender], 0.5);
        p99[contender] = percentile(times[contender], 0.99);
        printf("  %-26s %9.0f %9.0f\n", contender->name, median[contender], p99[contender]);
    }
    return {median, p99};
}

void compare_game_load()
{
    auto [median, p99] = time_game_load(everyone, 8);
    print_ratio("median, to the best peer", median[&gamewire] / best_peer(median), 0.5);
    print_ratio("p99, to the best peer", p99[&gamewire] / best_peer(p99), 0.5);
}

void compare_recording()
{
    Figures median =
        time_game_load({&gamewire, &gamewire_recording, &gamewire_threadless, &gamewire_threadless_recording}, 16)
            .first;
    print_ratio("recording, to not recording", median[&gamewire_recording] / median[&gamewire], 1.05);
    print_ratio("the same, threadless", median[&gamewire_threadless_recording] / median[&gamewire_threadless], 1.05);
}

void compare_round_trips()
{
    puts("Round trip of 32 bytes, median ns");
    Figures ns = median_of(9, everyone, [](const Contender &contender) {
        Server server(Carrier::tcp, Job::echo, 0, 0);
        auto client = contender.connect(server.port);
        uint8_t body[32] = {1};
        std::vector<double> times;
        tally = {};
        for (uint64_t trip = 1; trip <= 3000; trip++) {
            uint64_t began = gw_clock_ns();
            client->send(body, sizeof body);
            client->flush();
            wait_for(*client, trip);
            times.push_back(double(gw_clock_ns() - began));
        }
        return percentile(times, 0.5);
    });
    print_ratio("threadless, to the bare socket", ns[&gamewire_threadless] / ns[&bare], 1.1);
    print_ratio("threaded, to libuv", ns[&gamewire] / ns[&libuv], 1);
}

void measure_idling()
{
    Server server(Carrier::tcp, Job::flood, 32, 100000);
    tally = {};
    auto client = gamewire.connect(server.port);
    wait_for(*client, 100000);
    std::this_thread::sleep_for(std::chrono::seconds(4)); // the burst's memory is given back
    rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    uint64_t began = gw_clock_ns(), polls = 0;
    for (; gw_clock_ns() - began < 2000000000; polls += 1000)
        for (int i = 0; i < 1000; i++)
            client->poll(false);
    getrusage(RUSAGE_SELF, &after);
    printf("Idle: %.1f ns per poll; the I/O thread woke %ld times in 2 s\n", 2e9 / double(polls),
           after.ru_nvcsw - before.ru_nvcsw);
}

} // namespace

int main(int argc, char **argv)
{
    const std::pair<const char *, void (*)()> parts[] = {
        {"receive", compare_receiving}, {"send", compare_sending}, {"game", compare_game_load},
        {"trip", compare_round_trips},  {"idle", measure_idling},  {"layouts", compare_layouts},
        {"capture", compare_recording}, {"tls", compare_tls},      {"websocket", compare_websockets},
    };
    for (const auto &part : parts)
        if (argc == 1 ||
            std::any_of(argv + 1, argv + argc, [&](const char *word) { return !strcmp(word, part.first); }))
            part.second();
}
