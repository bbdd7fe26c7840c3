// The peers for TLS and for WebSocket.
#include "bench.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>
#include <libwebsockets.h>
#include <openssl/ssl.h>

namespace
{

// The limit: blocking calls with read-ahead, and frames parsed in place.
struct BareTls : Client {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *ssl = SSL_new(context);
    ReadBuffer in;
    Bytes out;

    explicit BareTls(uint16_t port)
    {
        SSL_set_read_ahead(ssl, 1);
        SSL_set_default_read_buffer_len(ssl, 64 << 10);
        SSL_set_fd(ssl, connect_socket(port));
        require(SSL_connect(ssl) == 1, "SSL_connect");
    }
    ~BareTls() override
    {
        close(SSL_get_fd(ssl));
        SSL_free(ssl);
        SSL_CTX_free(context);
    }
    void send(const uint8_t *body, size_t size) override
    {
        append_frame(out, body, size);
    }
    void flush() override
    {
        require(SSL_write(ssl, out.data(), int(out.size())) > 0, "SSL_write");
        out.clear();
    }
    void poll(bool) override
    {
        int got = SSL_read(ssl, in.bytes.data() + in.filled, int(READ_SIZE - in.filled));
        require(got > 0, "SSL_read");
        in.dispatch(size_t(got));
    }
};

struct Receiver : Client {
    void send(const uint8_t *, size_t) override
    {
        require(false, "WebSocket peers are only timed receiving");
    }
    void flush() override
    {
    }
};

// Blocking reads are Beast's quickest. It asks its stream for 1,536 bytes at a time, so that one gets a large buffer.
struct Beast : Receiver {
    struct BufferedSocket : boost::asio::ip::tcp::socket {
        using boost::asio::ip::tcp::socket::socket;
        Bytes bytes = Bytes(READ_SIZE);
        boost::asio::const_buffer waiting;

        template <class Buffers> size_t read_some(const Buffers &into, boost::system::error_code &failure)
        {
            failure = {};
            if (!waiting.size())
                waiting = {bytes.data(), basic_stream_socket::read_some(boost::asio::buffer(bytes), failure)};
            size_t size = boost::asio::buffer_copy(into, waiting);
            waiting += size;
            return size;
        }
        template <class Buffers> size_t read_some(const Buffers &into);
        friend void teardown(boost::beast::role_type, BufferedSocket &, boost::system::error_code &)
        {
        }
    };
    boost::asio::io_context context{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
    boost::beast::websocket::stream<BufferedSocket, false> stream;
    boost::beast::flat_buffer message;

    explicit Beast(uint16_t port) : stream(context, boost::asio::ip::tcp::v4(), connect_socket(port))
    {
        stream.handshake("127.0.0.1", "/");
    }
    void poll(bool) override
    {
        stream.read(message);
        handle_packet(static_cast<const uint8_t *>(message.data().data()), message.size());
        message.clear();
    }
};

struct Libwebsockets : Receiver {
    lws_protocols protocols[2] = {{"game", on_event, 0, READ_SIZE}};
    lws_context *context;
    Bytes partial;

    explicit Libwebsockets(uint16_t port)
    {
        lws_set_log_level(0, nullptr);
        lws_context_creation_info settings = {};
        settings.port = CONTEXT_PORT_NO_LISTEN;
        settings.protocols = protocols;
        settings.pt_serv_buf_size = READ_SIZE;
        settings.user = this;
        lws_client_connect_info target = {};
        target.context = context = lws_create_context(&settings);
        target.address = target.host = "127.0.0.1";
        target.port = port;
        target.path = "/";
        require(lws_client_connect_via_info(&target), "lws_client_connect_via_info");
    }
    ~Libwebsockets() override
    {
        lws_context_destroy(context);
    }
    static int on_event(lws *socket, lws_callback_reasons reason, void *, void *data, size_t size)
    {
        require(reason != LWS_CALLBACK_CLIENT_CONNECTION_ERROR, "libwebsockets could not connect");
        if (reason != LWS_CALLBACK_CLIENT_RECEIVE)
            return 0;
        Bytes &partial = static_cast<Libwebsockets *>(lws_context_user(lws_get_context(socket)))->partial;
        const auto *bytes = static_cast<const uint8_t *>(data);
        bool is_last = lws_is_final_fragment(socket);
        if (!is_last || !partial.empty())
            partial.insert(partial.end(), bytes, bytes + size);
        if (is_last) {
            handle_packet(partial.empty() ? bytes : partial.data(), partial.empty() ? size : partial.size());
            partial.clear();
        }
        return 0;
    }
    void poll(bool) override
    {
        lws_service(context, 0);
    }
};

} // namespace

const Contender bare_tls = {"bare OpenSSL", make<BareTls>, Carrier::tls};
const Contender beast = {"Boost.Beast", make<Beast>, Carrier::websocket};
const Contender libwebsockets = {"libwebsockets", make<Libwebsockets>, Carrier::websocket};
