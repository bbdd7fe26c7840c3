"""The connect, serve and layouts commands, as a shell user meets them."""
import contextlib
import os
import random
import socket
import subprocess
import tempfile
import threading
import unittest
import unittest.mock

GAMEWIRE = os.environ["GAMEWIRE"]
VIRTUAL = os.environ.get("GAMEWIRE_VIRTUAL")  # the command on the clock of virtual_clock.c, where there is one
SMALL = "length:u8 command:u8 compressed:u8 body"
NOISE = random.Random(1).randbytes(400).hex().encode()  # too large for it, even when deflated


def run(*words, text=b""):
    return subprocess.run([GAMEWIRE, *words], input=text, capture_output=True, timeout=120)


def run_bots(*words, **options):
    """A short --duration may pass on the real clock before a slow machine has done anything."""
    return subprocess.run([VIRTUAL or GAMEWIRE, "bots", *words], capture_output=True, timeout=120, **options)


@contextlib.contextmanager
def serving(*words):
    with subprocess.Popen([GAMEWIRE, "serve", *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            with unittest.mock.patch.dict(os.environ, SERVER_PID=str(server.pid)):  # for virtual_clock.c
                yield server.stdout.readline().decode().removeprefix("listening on ").strip()
        finally:
            server.terminate()
    assert server.returncode == 0


@contextlib.contextmanager
def script(text):
    with tempfile.NamedTemporaryFile() as file:
        file.write(text)
        file.flush()
        yield file.name


class Commands(unittest.TestCase):
    def check(self, result, code, output=None, message=""):
        self.assertEqual(result.returncode, code, result.stderr)
        self.assertIn(message, result.stderr.decode())
        if output is not None:
            self.assertEqual(result.stdout, output)

    def test_every_preset_echoes(self):
        for line in run("layouts").stdout.decode().splitlines():
            preset = line.split()[0]
            listen = ["--listen", "ws://127.0.0.1:0"] if preset in ("leaf-ws", "nakama") else []
            with self.subTest(preset), serving("--layout", preset, *listen) as url:
                self.check(run("connect", url, "--layout", preset, text=b"0 a b\n0\n"), 0, b"0 a b\n0\n")

    def test_every_byte_survives_as_text_and_as_hex(self):
        every = bytes(range(256))
        with serving("--listen", "[::1]:0") as url:
            line = b"7 " + every.hex().encode() + b"\n"
            self.check(run("connect", url, "--hex", text=line), 0, line)
            shown = run("connect", url, text=b"7 " + b"".join(b"\\x%02x" % byte for byte in every)).stdout
            self.assertEqual(shown[2:-1].decode("unicode_escape").encode("latin-1"), every)
            self.check(run("connect", url, text=shown), 0, shown)
            typed = "\ufeff1 勇\r\n\r\n  2\tx\r\n".encode()
            self.check(run("connect", url, text=typed), 0, "1 勇\n2 x\n".encode())

    def test_more_input_than_the_queues_hold_all_comes_back(self):
        lines = b"".join(b"1 %01000d\n" % number for number in range(20000))
        with serving() as url:
            self.assertTrue(run("connect", url, text=lines).stdout == lines)

    def test_replies_come_through_a_proxy_that_ends_the_tunnel_at_a_half_close(self):
        def tunnel():
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as stream:
                while stream.readline().strip():
                    pass
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                frame = stream.read(5)
                reply = threading.Timer(0.3, connection.sendall, [frame])
                reply.start()
                stream.read()
                reply.cancel()

        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(30)
            thread = threading.Thread(target=tunnel)
            thread.start()
            here = f"127.0.0.1:{listener.getsockname()[1]}"
            result = run("connect", here, "--proxy", f"http://{here}", "--layout", "leaf", text=b"7 a\n")
            thread.join()
        self.check(result, 0, b"7 a\n")

    def test_count_and_timeout(self):
        with serving() as url:
            self.check(run("connect", url, "--count", "1", text=b"1 a\n2 b\n"), 0, b"1 a\n")
            self.check(run("connect", url, "--count", "2", "--timeout", "0.5", text=b"1 a\n"), 1, None, "timed out")
        with serving("--fault", "close", "--fault-after", "1") as url:
            self.check(run("connect", url, "--count", "2", text=b"1 a\n2 b\n"), 1, b"1 a\n", "after 1 of 2 packets")

    def test_a_bad_line_is_named(self):
        with serving() as url:
            self.check(run("connect", url, text=b"1 a\nhello\n"), 1, None, "line 2: expected a command")
            self.check(run("connect", url, text=b"1 \\q\n"), 1, None, 'line 1: "\\q" is not an escape')
            self.check(run("connect", url, text=b"70000\n"), 1, None, "command 70000 does not fit")
            self.check(run("connect", url, text=b"1 a\r2 b\r"), 1, b"", "raw CR")
            self.check(run("connect", url, "--hex", text=b"1 abc\n"), 1, None, "hex digits")

    def test_a_body_too_large_even_when_deflated_fails_the_run(self):
        with serving("--layout", SMALL) as url:
            for words in [(), ("--count", "1")]:
                self.check(run("connect", url, "--layout", SMALL, "--hex", *words, text=b"1 %s\n2 ff\n" % NOISE),
                           1, b"2 ff\n", "command 1 was not sent")
            for words in [("--count", "0"), ("--requests", "30"), ("--requests", "30", "--count", "0")]:
                self.check(run("connect", url, "--layout", SMALL, "--hex", *words, text=b"1 %s\n" % NOISE), 1, b"")

    def test_faults_fail_the_run(self):
        for fault, message in [("corrupt", "checksum"), ("reset", "reset")]:
            with self.subTest(fault), serving("--fault", fault) as url:
                self.check(run("connect", url, "--count", "1", text=b"1 a\n"), 1, b"", message)

    def test_a_script_answers_by_command(self):
        text = b"# greeting\r\non connect send 1 hi\r\n\r\nON 5: reply 6 a\\tb\non any echo\non 5 send 7\non 9 close"
        with script(text) as path, serving("--script", path) as url:
            self.check(run("connect", url, text=b"5\n8 x\n9\n"), 0, b"1 hi\n6 a\\tb\n7\n8 x\n")

    def test_a_command_may_be_hex_wherever_it_is_typed(self):
        with script(b"on 0x64: reply 0X6f a\non 0x64 expect 0xA\non 100 send 0x0b") as path:
            with serving("--script", path) as url:
                self.check(run("connect", url, "--count", "2", text=b"0x64\n0xa b\n"), 0, b"111 a\n11\n")
                for line in [b"0x", b"0x1g", b"0x100000000", b"1f"]:
                    self.check(run("connect", url, text=line), 1, b"", "line 1: expected a command")

    def test_a_refused_line_names_the_character_that_cannot_be_seen(self):
        for text, message in [("on\u00a01 echo", "column 3 has a no-break space (U+00A0)"),
                              ("on 1 stall 5\u202f", "column 13 has a no-break space (U+202F)"),
                              ("on 1 勇\u3000x", "column 7 has an unusual space (U+3000)"),
                              ("on 1 \u200becho", "column 6 has an invisible character (U+200B)"),
                              ("on 1 echo\f", "column 10 has an invisible character (U+000C)")]:
            with self.subTest(text), script(text.encode()) as path, script(b"1 Chat") as names:
                self.check(run("serve", "--script", path), 1, b"", message)
                self.check(run("serve", "--script", path, "--names", names), 1, b"", message)
        self.check(run("serve", "--fault", "stall\u00a05"), 2, b"", "U+00A0")
        self.check(run("layouts", "leaf", "--packet", "1\u00a0a"), 2, None, "U+00A0")
        with serving() as url, script("wait\u00a01s".encode()) as path:
            self.check(run("bots", url, "--scenario", path), 1, b"", "U+00A0")
            self.check(run("connect", url, "--heartbeat", "1\u00a0a"), 2, b"", "U+00A0")
            self.check(run("connect", url, text="1\u00a0a".encode()), 1, b"", "U+00A0")
            self.check(run("connect", url, text="1 \u00a0".encode()), 0, "1 \u00a0\n".encode())

    def test_a_bad_script_is_named(self):
        for text, message in [(b"on 1 echo\non 2 shout", "line 2: there is no action"),
                              (b"on 1 reply 70000", "line 1: command 70000"),
                              ("on 1 echo".encode("utf-16"), "save it as UTF-8")]:
            with self.subTest(message), script(text) as path:
                self.check(run("serve", "--script", path), 1, b"", message)

    def test_echo_keeps_the_request_and_broadcast_reaches_everyone(self):
        frame = b"\x04\x09\x2a\x05x"
        for words, heard in [((), frame), (("--broadcast",), b"\x04\x09\x00\x05x")]:
            with serving("--layout", "length:u8 command:u8 request:u8 zone:u8 body", *words) as url:
                address = ("127.0.0.1", int(url.rsplit(":", 1)[1]))
                with socket.create_connection(address) as first, socket.create_connection(address) as second:
                    second.sendall(frame)
                    self.assertEqual((first if words else second).recv(5, socket.MSG_WAITALL), heard)

    def test_websocket_heartbeats_and_requests(self):
        with serving("--listen", "ws://127.0.0.1:0") as url:
            self.check(run("connect", url, text=b"1 a\n"), 0, b"1 a\n")
            self.check(run("connect", url, "--heartbeat", "23 p", "--interval", "0.01", "--silence", "30",
                           "--count", "2"), 0, b"23 p\n23 p\n")
            self.check(run("connect", url, "--requests", "30", text=b"1 a\n"), 0, b"1 a\n")
        with script(b"on 2 echo") as path, serving("--script", path) as url:
            self.check(run("connect", url, "--requests", "0.05", text=b"1 a\n"), 1, None, "request 1 got no reply")

    def test_reconnecting_moves_on_to_a_fallback(self):
        with socket.socket() as unused, serving() as url:
            unused.bind(("127.0.0.1", 0))
            dead = f"127.0.0.1:{unused.getsockname()[1]}"
            self.check(run("connect", dead, text=b"1 a\n"), 1, b"", "refused")
            self.check(run("connect", dead, "--reconnect", "--fallback", url, text=b"1 a\n"), 0, b"1 a\n", "attempt 1")

    def test_layouts_explains_a_frame(self):
        shown = run("layouts", "mu", "--packet", "100 1:abc").stdout.decode()
        self.assertIn("0c00000064008f00f15365313a616263", shown)
        self.assertRegex(shown, r"6 +8f +check +u8 +143")

    def test_layouts_keeps_to_the_body_limit(self):
        self.assertIn(b"over max_body_bytes", run("layouts", "leaf", "--max-body", "2").stderr)

    def test_usage(self):
        self.assertRegex(run("--version").stdout, rb"^gamewire \d+\.\d+\.\d+\n$")
        self.assertIn(b"--count N", run("connect", "--help").stdout)
        for words in [(), ("fly",), ("connect",), ("connect", "nowhere"), ("connect", "h:1", "--count", "x"),
                      ("connect", "h:1", "--layout", "leef"), ("serve", "--fault", "x"), ("serve", "--port", "1"),
                      ("serve", "--ca", "ca.pem"), ("serve", "--layout", "leaf", "--fault", "send 70000"),
                      ("bots", "127.0.0.1:1", "--html", "--json")]:
            with self.subTest(words):
                self.check(run(*words), 2, b"")


if __name__ == "__main__":
    unittest.main()
