"""The peer: a Locust user on plain sockets, in the layout `leaf`. It prints its CPU time per packet when it stops."""
import random
import socket
import struct
import time
from typing import Any

from locust import User, constant_pacing, events, task

HEADER = struct.Struct(">HH")
BODY = b"0123456789abcdef0123456789abcdef"
PERIOD = 0.1


class SocketUser(User):
    wait_time = constant_pacing(PERIOD)  # type: ignore[no-untyped-call]

    def on_start(self) -> None:
        host, port = str(self.host).removeprefix("tcp://").rsplit(":", 1)
        self.socket = socket.create_connection((host, int(port)))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        time.sleep(random.random() * PERIOD)  # out of step, as the bots are

    @task
    def ping(self) -> None:
        start = time.perf_counter()
        self.socket.sendall(HEADER.pack(2 + len(BODY), 1) + BODY)
        length, _ = HEADER.unpack(self.reader.read(HEADER.size))
        body = self.reader.read(length - 2)
        self.environment.events.request.fire(request_type="request", name="1", response_length=len(body), context={},
                                             response_time=(time.perf_counter() - start) * 1000, exception=None)


def start_measuring(environment: Any, **_: object) -> None:
    """Leaves out Python's start and the connecting, which the bots' figure includes."""
    stats = environment.stats

    def begin(**_: object) -> None:
        cpu, packets = time.process_time(), stats.num_requests
        events.test_stopping.add_listener(  # type: ignore[no-untyped-call]
            lambda **_: print(time.process_time() - cpu, stats.num_requests - packets))

    events.spawning_complete.add_listener(begin)  # type: ignore[no-untyped-call]


events.init.add_listener(start_measuring)  # type: ignore[no-untyped-call]
