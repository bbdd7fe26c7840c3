#include "bench.h"

#include <arpa/inet.h>
#include <chrono>
#include <csignal>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

int connect_socket(uint16_t port)
{
    int connected = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    require(!connect(connected, reinterpret_cast<sockaddr *>(&address), sizeof address), "connect");
    setsockopt(connected, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return connected;
}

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

namespace
{

struct Identity {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    char pem[2000] = "";

    Identity()
    {
        X509_gmtime_adj(X509_getm_notBefore(certificate), -60);
        X509_gmtime_adj(X509_getm_notAfter(certificate), 86400);
        X509_set_version(certificate, X509_VERSION_3);
        X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC, Bytes{'b'}.data(), 1, -1, 0);
        X509_set_issuer_name(certificate, X509_get_subject_name(certificate));
        X509_set_pubkey(certificate, key);
        X509_add_ext(certificate, X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "IP:127.0.0.1"), -1);
        X509_sign(certificate, key, EVP_sha256());
        BIO *text = BIO_new(BIO_s_mem());
        PEM_write_bio_X509(text, certificate);
        BIO_read(text, pem, sizeof pem - 1);
        BIO_free(text);
    }
} identity;

struct Peer {
    int socket;
    SSL *ssl;

    size_t read(uint8_t *bytes, size_t size) const
    {
        return size_t(std::max<ssize_t>(ssl ? SSL_read(ssl, bytes, int(size)) : recv(socket, bytes, size, 0), 0));
    }
    void write(const uint8_t *bytes, size_t size) const
    {
        ssl ? require(SSL_write(ssl, bytes, int(size)) > 0, "SSL_write") : write_all(socket, bytes, size);
    }
};

void upgrade(const Peer &peer)
{
    std::string request;
    for (uint8_t byte; request.find("\r\n\r\n") == std::string::npos && peer.read(&byte, 1);)
        request += char(byte);
    std::string key = request.substr(request.find("-Key: ") + 6, 24) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    uint8_t digest[SHA_DIGEST_LENGTH], accept[29];
    EVP_EncodeBlock(accept, SHA1(Bytes(key.begin(), key.end()).data(), key.size(), digest), sizeof digest);
    dprintf(peer.socket,
            "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n", accept);
}

Peer greet(int socket, Carrier carrier)
{
    Peer peer = {socket, carrier == Carrier::tls ? SSL_new(SSL_CTX_new(TLS_server_method())) : nullptr};
    if (peer.ssl) {
        SSL_set_read_ahead(peer.ssl, 1);
        require(SSL_use_cert_and_key(peer.ssl, identity.certificate, identity.key, nullptr, 1) &&
                    SSL_set_fd(peer.ssl, socket) && SSL_accept(peer.ssl) == 1,
                "SSL_accept");
    }
    if (carrier == Carrier::websocket)
        upgrade(peer);
    return peer;
}

Bytes make_frame(Carrier carrier, size_t size)
{
    Bytes body(size, 1), frame;
    if (carrier != Carrier::websocket) {
        append_frame(frame, body.data(), size);
        return frame;
    }
    frame = size < 126 ? Bytes{0x82, uint8_t(size)} : Bytes{0x82, 126, uint8_t(size >> 8), uint8_t(size)};
    frame.insert(frame.end(), body.begin(), body.end());
    return frame;
}

void serve(const Peer &peer, Job job, const Bytes &frame, size_t count)
{
    Bytes frames, buffer(1 << 20);
    size_t batch = job == Job::ticks ? 20 : (1 << 20) / frame.size() + 1, got;
    for (size_t i = 0; i < batch; i++)
        frames.insert(frames.end(), frame.begin(), frame.end());
    if (job == Job::flood)
        for (size_t sent = 0; sent < count; sent += batch)
            peer.write(frames.data(), std::min(batch, count - sent) * frame.size());
    if (job == Job::sink) {
        for (size_t left = count * frame.size(); left; left -= got)
            require((got = peer.read(buffer.data(), std::min(left, buffer.size()))), "the sink lost bytes");
        peer.write(frame.data(), frame.size());
    }
    auto tick = std::chrono::steady_clock::now();
    for (size_t i = 0; job == Job::ticks && i < count; i++) {
        peer.write(frames.data(), frames.size());
        std::this_thread::sleep_until(tick += std::chrono::microseconds(16667));
        recv(peer.socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
    }
    while ((got = peer.read(buffer.data(), buffer.size())))
        if (job == Job::echo)
            peer.write(buffer.data(), got);
}

} // namespace

const char *server_pem()
{
    return identity.pem;
}

Server::Server(Carrier carrier, Job job, size_t body_size, size_t count)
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
        serve(greet(accept(listener, nullptr, nullptr), carrier), job, make_frame(carrier, body_size), count);
        _exit(0);
    }
    close(listener);
}

Server::~Server()
{
    kill(process, SIGKILL);
    waitpid(process, nullptr, 0);
}
