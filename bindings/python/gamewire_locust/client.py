"""gamewire's client for greenlets. One native thread does all clients' I/O, and one greenlet runs their handlers."""
import collections
import ctypes
import functools
import itertools
from ctypes import sizeof
from typing import Any, Callable, NamedTuple, Optional, Sequence

import gevent  # type: ignore[import]
from gevent.event import AsyncResult, Event  # type: ignore[import]

from . import native
from .native import library

POLL_SECONDS = 0.001
KEPT_PACKETS = 1024


class GamewireError(Exception):
    """A connection, a send or a request failed."""


class Packet(NamedTuple):
    command: int
    body: bytes


# Gets the kind of operation, its name, its milliseconds, the size of its answer, and its failure.
Reporter = Callable[[str, str, Optional[float], int, Optional[GamewireError]], None]

_clients: dict[int, "Client"] = {}
_numbers = itertools.count(1)


def _call(function: Any, *arguments: object) -> None:
    error = native.Error()
    if function(*arguments, error):
        raise GamewireError(error.message.decode(errors="replace"))


def _create(function: Any, desc: Optional[ctypes.Structure]) -> int:
    error = native.Error()
    created: Optional[int] = function(sizeof(desc) if desc else 0, desc, error)
    if not created:
        raise GamewireError(error.message.decode(errors="replace"))
    return created


def _checked(command: int) -> int:
    if not 0 <= command < 1 << 32:  # ctypes would keep the low bits
        raise ValueError(f"command {command} does not fit 32 bits")
    return command


def _milliseconds(seconds: float) -> int:
    return int(min(max(seconds * 1000, 1), 0x7FFFFFFF))


def _copy(packet: native.Packet) -> Packet:
    return Packet(packet.command, ctypes.string_at(packet.body, packet.size))


@functools.lru_cache(maxsize=None)
def _layout(text: str, key: Optional[bytes]) -> int:
    return _create(library().gw_layout_create_sized, native.LayoutDesc(text.encode(), key, len(key or b"")))


@functools.lru_cache(maxsize=None)
def _tls(ca_file: str) -> int:
    return _create(library().gw_tls_create_sized, native.TlsDesc(ca_file.encode()))


@functools.lru_cache(maxsize=None)
def _loop() -> int:
    loop = _create(library().gw_loop_create_sized, None)

    def dispatch() -> None:
        while True:
            library().gw_loop_poll(loop, native.POLL_ALL)
            gevent.sleep(POLL_SECONDS)

    gevent.spawn(dispatch)
    return loop


# These run inside the poll, so they only wake greenlets and never switch to one.
def _take_event(handle: int, event: Any, user: None) -> None:
    _clients[handle]._take_event(event.contents)


def _take_packet(handle: int, packet: Any, user: None) -> None:
    _clients[handle]._packets.append(_copy(packet.contents))
    _clients[handle]._changed.set()


def _take_reply(handle: int, pointer: Any, number: int) -> None:
    reply = pointer.contents
    packet = _copy(reply.packet.contents) if reply.packet else None
    _clients[handle]._replies.pop(number).set((reply.status, packet, reply.arrived_ns))


_on_event = native.EventHandler(_take_event)
_on_packet = native.PacketHandler(_take_packet)
_on_reply = native.ReplyHandler(_take_reply)


class Client:
    """One connection at a time. A method blocks only its own greenlet; it reports a failure and then raises it."""

    def __init__(self, report: Reporter, layout: str = "gamewire", *, timeout: float = 10,
                 hmac_key: Optional[bytes] = None, ca_file: Optional[str] = None, headers: Sequence[str] = (),
                 websocket_protocols: Optional[str] = None, websocket_text: bool = False) -> None:
        self.timeout = timeout
        self.connected = False
        self._report = report
        self._headers = [line.encode() for line in headers]
        self._desc = native.ClientDesc(
            on_event=_on_event, custom_layout=_layout(layout, hmac_key), loop=_loop(),
            tls=_tls(ca_file) if ca_file else None, websocket_text=websocket_text,
            websocket_protocols=websocket_protocols.encode() if websocket_protocols else None)
        self._handle: Optional[int] = None
        self._has_opened = False
        self._ending: Optional[str] = None
        self._packets: collections.deque[Packet] = collections.deque(maxlen=KEPT_PACKETS)
        self._replies: dict[int, AsyncResult] = {}
        self._changed = Event()

    def connect(self, url: str) -> None:
        """Closes any earlier connection, and waits for a new one."""
        self.close()
        self._has_opened, self._ending = False, None
        self._packets.clear()
        self._desc.connect_timeout_ms = _milliseconds(self.timeout)
        with _Operation(self._report, "connect", "connect"):
            self._handle = _create(library().gw_client_create_sized, self._desc)
            _clients[self._handle] = self
            library().gw_client_on_fallback(self._handle, _on_packet, None)
            lines = (ctypes.c_char_p * (len(self._headers) + 1))(*self._headers)
            _call(library().gw_client_set_headers, self._handle, lines)
            _call(library().gw_client_connect, self._handle, url.encode())
            while self._handle and not self._has_opened and not self._ending:
                self._wait()
            if not self._has_opened:
                raise GamewireError(self._ending or "the connection was closed")

    def close(self) -> None:
        """Sends what is queued, if that takes under 50 ms, and ends the connection. What is left is a failure."""
        unsent = 0
        if self._handle:
            unsent = library().gw_client_destroy(self._handle)
            del _clients[self._handle]
        self._handle, self.connected = None, False
        while self._replies:
            self._replies.popitem()[1].set((native.CANCELLED, None, 0))
        self._changed.set()
        if unsent:
            self._report("connection", "close", None, 0, GamewireError("packets were still unsent"))

    def send(self, command: int, body: bytes = b"", *, name: Optional[str] = None) -> None:
        """Queues a packet that has no reply."""
        with _Operation(self._report, "send", name or str(command), timed=False):
            _call(library().gw_client_send_packet_sized, sizeof(native.Outgoing), self._open_handle(),
                  native.Outgoing(_checked(command), body, len(body)))

    def request(self, command: int, body: bytes = b"", *, reply: Optional[int] = None,
                name: Optional[str] = None) -> Packet:
        """Returns the packet of command `reply`; by default, that with the same `request` field or else command."""
        number = next(_numbers)
        desc = native.RequestDesc(_checked(command), body, len(body), _on_reply, number, _milliseconds(self.timeout),
                                  0 if reply is None else _checked(reply) or native.COMMAND_ZERO)
        with _Operation(self._report, "request", name or str(command)) as operation:
            _call(library().gw_client_request_sized, sizeof(desc), self._open_handle(), desc, None)
            result = self._replies[number] = AsyncResult()
            packet: Optional[Packet]
            status, packet, arrived_ns = result.get()
            if not packet:
                raise GamewireError(f"no reply: {library().gw_status_text(status).decode()}")
            operation.size, operation.ended_ns = len(packet.body), arrived_ns
        return packet

    def receive(self, command: Optional[int] = None, *, name: Optional[str] = None) -> Packet:
        """Takes the oldest packet that is no reply, or the oldest of `command`. The last 1,024 are kept."""
        late = GamewireError("the packet did not come in time")
        with _Operation(self._report, "receive", name or ("any" if command is None else str(command))) as operation:
            with gevent.Timeout(self.timeout, late):
                while not (packet := next((kept for kept in self._packets if command in (None, kept.command)), None)):
                    self._open_handle()
                    self._wait()
            self._packets.remove(packet)
            operation.size = len(packet.body)
        return packet

    def set_heartbeat(self, command: int, body: bytes = b"", *, interval: float = 5) -> None:
        """Holds for this connection, which ends after three intervals of silence."""
        desc = native.HeartbeatDesc(_checked(command), body, len(body), _milliseconds(interval))
        _call(library().gw_client_set_heartbeat_sized, sizeof(desc), self._open_handle(), desc)

    def _open_handle(self) -> int:
        if not self._handle or not self.connected:
            raise GamewireError(self._ending or "there is no connection")
        return self._handle

    def _wait(self) -> None:
        self._changed.clear()
        self._changed.wait()

    def _take_event(self, event: native.Event) -> None:
        if event.type == native.SEND_FAILED:
            failure = GamewireError(event.error.message.decode(errors="replace"))
            gevent.spawn(self._report, "connection", "send", None, 0, failure)
        if event.type == native.CLOSED:
            self._ending = event.error.message.decode(errors="replace")
            if self.connected:
                gevent.spawn(self._report, "connection", "lost", None, 0, GamewireError(self._ending))
        if event.type in (native.CONNECTED, native.CLOSED):
            self.connected = event.type == native.CONNECTED
            self._has_opened |= self.connected
            self._changed.set()


class _Operation:
    """Times a `with` block and reports it, unless something other than a GamewireError ends it."""

    def __init__(self, report: Reporter, kind: str, name: str, timed: bool = True) -> None:
        self.report, self.kind, self.name, self.timed = report, kind, name, timed
        self.size = self.ended_ns = 0
        self.started_ns: int = library().gw_clock_ns()

    def __enter__(self) -> "_Operation":
        return self

    def __exit__(self, kind: object, error: Optional[BaseException], trace: object) -> None:
        if error is None or isinstance(error, GamewireError):
            elapsed = max((self.ended_ns or library().gw_clock_ns()) - self.started_ns, 0)
            self.report(self.kind, self.name, elapsed / 1e6 if self.timed else None, self.size, error)
