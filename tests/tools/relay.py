#!/usr/bin/env python3
"""relay.py URL: a proxy for the soak, at socks5://127.0.0.1:PORT or http://127.0.0.1:PORT. It dials only loopback."""
import contextlib
import socket
import sys
import threading
import urllib.parse


def take(client, size):
    data = client.recv(size, socket.MSG_WAITALL)
    if len(data) < size:
        raise ConnectionResetError
    return data


def greet_socks5(client):
    """Returns the server's port, and the answers for success and for failure."""
    take(client, take(client, 2)[1])
    client.sendall(b"\5\0")
    return int.from_bytes(take(client, 10)[8:], "big"), b"\5\0\0\1" + bytes(6), b"\5\5\0\1" + bytes(6)


def greet_http(client):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += take(client, 1)
    return int(head.split()[1].split(b":")[1]), b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 502 Bad Gateway\r\n\r\n"


def pump(source, sink):
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def serve(client, greet):
    with contextlib.suppress(OSError), client, socket.socket() as server:
        port, success, failure = greet(client)
        if server.connect_ex(("127.0.0.1", port)):
            client.sendall(failure)
            return
        client.sendall(success)
        upstream = threading.Thread(target=pump, args=(client, server))
        upstream.start()
        pump(server, client)
        upstream.join()


def main():
    url = urllib.parse.urlsplit(sys.argv[1])
    greet = {"socks5": greet_socks5, "http": greet_http}[url.scheme]
    with socket.create_server(("127.0.0.1", url.port)) as listener:
        while True:
            threading.Thread(target=serve, args=(listener.accept()[0], greet)).start()


if __name__ == "__main__":
    main()
