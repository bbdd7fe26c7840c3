#include "bench.h"

#include <arpa/inet.h>
#include <chrono>
#include <csignal>
#include <netinet/tcp.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

void append_frame(Bytes &to, const uint8_t *body, size_t size)
{
    uint32_t length = htonl(uint32_t(size));
    to.insert(to.end(), reinterpret_cast<uint8_t *>(&length), reinterpret_cast<uint8_t *>(&length + 1));
    to.insert(to.end(), body, body + size);
}

void write_all(int socket, const uint8_t *bytes, size_t size)
{
    for (ssize_t sent = 0; size; bytes += sent, size -= size_t(sent))
        require((sent = send(socket, bytes, size, MSG_NOSIGNAL)) > 0, "send");
}

static void serve(int peer, Job job, size_t body_size, size_t count)
{
    Bytes body(body_size, 1), frames, buffer(1 << 20);
    size_t frame_size = body_size + 4, batch = job == Job::ticks ? 20 : (1 << 20) / frame_size + 1;
    for (size_t i = 0; i < batch; i++)
        append_frame(frames, body.data(), body_size);
    ssize_t got;
    if (job == Job::flood)
        for (size_t sent = 0; sent < count; sent += batch)
            write_all(peer, frames.data(), std::min(batch, count - sent) * frame_size);
    if (job == Job::sink) {
        for (size_t left = count * frame_size; left; left -= size_t(got))
            require((got = recv(peer, buffer.data(), std::min(left, buffer.size()), 0)) > 0, "the sink lost bytes");
        write_all(peer, frames.data(), frame_size);
    }
    auto tick = std::chrono::steady_clock::now();
    for (size_t i = 0; job == Job::ticks && i < count; i++) {
        write_all(peer, frames.data(), frames.size());
        std::this_thread::sleep_until(tick += std::chrono::microseconds(16667));
        recv(peer, buffer.data(), buffer.size(), MSG_DONTWAIT);
    }
    while ((got = recv(peer, buffer.data(), buffer.size(), 0)) > 0)
        if (job == Job::echo)
            write_all(peer, buffer.data(), size_t(got));
}

Server::Server(Job job, size_t body_size, size_t count)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto *named = reinterpret_cast<sockaddr *>(&address);
    require(!bind(listener, named, size) && !listen(listener, 1) && !getsockname(listener, named, &size), "listen");
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    port = ntohs(address.sin_port);
    fflush(stdout);
    process = fork();
    require(process >= 0, "fork");
    if (process == 0) {
        serve(accept(listener, nullptr, nullptr), job, body_size, count);
        _exit(0);
    }
    close(listener);
}

Server::~Server()
{
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
}
