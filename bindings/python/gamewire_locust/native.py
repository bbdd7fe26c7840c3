"""The part of gamewire/net.h that the package uses. The library zeroes the fields that a descriptor here leaves off."""
import ctypes
import ctypes.util
import functools
import os
from ctypes import (CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint32, c_uint64,
                    c_void_p)

CONNECTED, CLOSED, SEND_FAILED = 1, 2, 8
CANCELLED = 15
COMMAND_ZERO = 1 << 32
POLL_ALL = 0xFFFFFFFF


class Error(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 512)]


class Packet(Structure):
    _fields_ = [("body", c_void_p), ("size", c_size_t), ("request", c_uint64), ("command", c_uint32)]


class Outgoing(Structure):
    _fields_ = [("command", c_uint32), ("body", c_char_p), ("size", c_size_t), ("request", c_uint64),
                ("fields", c_void_p), ("field_count", c_size_t)]


class Event(Structure):
    _fields_ = [("type", c_int), ("error", Error)]


class Reply(Structure):
    _fields_ = [("status", c_int), ("packet", POINTER(Packet)), ("was_sent", c_bool), ("handle", c_uint64),
                ("sent_ns", c_uint64), ("arrived_ns", c_uint64)]


PacketHandler = CFUNCTYPE(None, c_void_p, POINTER(Packet), c_void_p)
EventHandler = CFUNCTYPE(None, c_void_p, POINTER(Event), c_void_p)
ReplyHandler = CFUNCTYPE(None, c_void_p, POINTER(Reply), c_void_p)


class ClientDesc(Structure):
    _fields_ = [("layout", c_char_p), ("on_event", EventHandler), ("user", c_void_p), ("custom_layout", c_void_p),
                ("threadless", c_bool), ("loop", c_void_p), ("max_body_bytes", c_size_t),
                ("send_queue_bytes", c_size_t), ("receive_queue_bytes", c_size_t), ("connect_timeout_ms", c_uint32),
                ("close_timeout_ms", c_uint32), ("allocator", c_void_p * 3), ("log", c_void_p * 2),
                ("keepalive_timeout_ms", c_uint32), ("has_login", c_bool), ("login_timeout_ms", c_uint32),
                ("read_reply_id", c_void_p), ("reconnect", c_bool), ("reconnect_delay_ms", c_uint32),
                ("reconnect_max_delay_ms", c_uint32), ("reconnect_max_attempts", c_uint32),
                ("fallback_urls", c_void_p), ("kick_command", c_uint64), ("tls", c_void_p),
                ("websocket_protocols", c_char_p), ("websocket_text", c_bool)]


class LayoutDesc(Structure):
    _fields_ = [("text", c_char_p), ("key", c_char_p), ("key_size", c_size_t)]


class TlsDesc(Structure):
    _fields_ = [("ca_file", c_char_p)]


class RequestDesc(Structure):
    _fields_ = [("command", c_uint32), ("body", c_char_p), ("size", c_size_t), ("on_reply", ReplyHandler),
                ("user", c_void_p), ("timeout_ms", c_uint32), ("reply_command", c_uint64)]


class HeartbeatDesc(Structure):
    _fields_ = [("command", c_uint32), ("body", c_char_p), ("size", c_size_t), ("interval_ms", c_uint32)]


@functools.lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    path = os.environ.get("GAMEWIRE_LIBRARY") or ctypes.util.find_library("gamewire-net")
    if not path:
        raise OSError("cannot find libgamewire-net; build gamewire with -DBUILD_SHARED_LIBS=ON, "
                      "and install it or set GAMEWIRE_LIBRARY to the file")
    loaded = ctypes.CDLL(path)

    def declare(name: str, result: object, *arguments: object) -> None:
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments

    error = POINTER(Error)
    declare("gw_clock_ns", c_uint64)
    declare("gw_status_text", c_char_p, c_int)
    declare("gw_loop_create_sized", c_void_p, c_size_t, c_void_p, error)
    declare("gw_loop_poll", c_int, c_void_p, c_uint32)
    declare("gw_layout_create_sized", c_void_p, c_size_t, POINTER(LayoutDesc), error)
    declare("gw_tls_create_sized", c_void_p, c_size_t, POINTER(TlsDesc), error)
    declare("gw_client_create_sized", c_void_p, c_size_t, POINTER(ClientDesc), error)
    declare("gw_client_destroy", c_size_t, c_void_p)
    declare("gw_client_connect", c_int, c_void_p, c_char_p, error)
    declare("gw_client_set_headers", c_int, c_void_p, POINTER(c_char_p), error)
    declare("gw_client_on_fallback", None, c_void_p, PacketHandler, c_void_p)
    declare("gw_client_send_packet_sized", c_int, c_size_t, c_void_p, POINTER(Outgoing), error)
    declare("gw_client_request_sized", c_int, c_size_t, c_void_p, POINTER(RequestDesc), c_void_p, error)
    declare("gw_client_set_heartbeat_sized", c_int, c_size_t, c_void_p, POINTER(HeartbeatDesc), error)
    return loaded
