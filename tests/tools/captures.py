"""Recording, the replay command, a recorded server, and the proxy."""
import contextlib
import pathlib
import struct
import subprocess
import tempfile
import time
import unittest

from network import GAMEWIRE, run, serving

LINES = b"1 login\n2 a\\tb\n2\n"
SAMPLE = pathlib.Path(__file__).parents[1] / "samples/capture-1.pcapng"
PROTO = """syntax = "proto3";
message WalkReq { string who = 1; }
message WalkAck { int32 steps = 2; }
message Envelope { string cid = 1; oneof kind { WalkReq walk = 2; WalkAck walked = 3; } }
"""


@contextlib.contextmanager
def proxying(*words):
    with subprocess.Popen([GAMEWIRE, "proxy", *words], stdout=subprocess.PIPE) as proxy:
        try:
            yield proxy.stdout.readline().decode().split()[-1], proxy.stdout
        finally:
            proxy.terminate()


def tcpdump(segments):
    """A classic pcap of Ethernet frames, from (from_server, sequence, flags, payload)."""
    records = b""
    for number, (from_server, sequence, flags, payload) in enumerate(segments):
        ports = (4000, 5555) if from_server else (5555, 4000)
        tcp = struct.pack(">HHIIBBHI", *ports, sequence % 2**32, 0, 0x50, flags, 0, 0) + payload
        frame = bytes(12) + struct.pack(">HBBHIBBHII", 0x800, 0x45, 0, 20 + len(tcp), 0, 64, 6, 0, 1, 1) + tcp + b"pad"
        records += struct.pack("<IIII", 1, number, len(frame), len(frame)) + frame
    return struct.pack("<IHHQII", 0xA1B2C3D4, 2, 4, 0, 65535, 1) + records


class Captures(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = pathlib.Path(folder.name, "a capture.pcapng")

    def record(self, layout="gamewire", listen="127.0.0.1:0", *words):
        with serving("--layout", layout, "--listen", listen) as url:
            return run("connect", url, "--layout", layout, "--record", self.file, *words, text=LINES).stdout

    def names(self, text):
        self.file.with_name("names").write_text(text)
        return ["--names", self.file.with_name("names")]

    def proto(self):
        path = self.file.with_name("game.proto")
        path.write_text(PROTO)
        if b"built with libprotobuf" in run("replay", SAMPLE, "--proto", path, "--envelope", "Envelope").stderr:
            self.skipTest("built without libprotobuf")
        return ["--proto", path]

    def test_names_alone_label_lines_and_summaries_and_choose_commands(self):
        self.record()
        names = self.names("1 LoginReq (sent)\n1 LoginAck (received)\n2 Chat\n")
        self.assertEqual(run("replay", self.file, *names).stdout, b"LoginAck login\nChat a\\tb\nChat\n")
        self.assertRegex(run("replay", self.file, *names, "--summary").stdout,
                         rb"largest  name\n +1 .* 5  LoginReq, LoginAck\n +2 .* 3  Chat\n$")
        self.assertRegex(run("replay", self.file, *names, "--all", "--command", "LoginReq").stdout,
                         rb"> LoginReq login\n")
        self.assertEqual(run("replay", self.file, *names, "--command", "LoginReq").stdout, b"")
        wrong = run("replay", self.file, *names, "--command", "Chap")
        self.assertEqual(wrong.returncode, 2)
        self.assertIn(b"the nearest is Chat", wrong.stderr)

    def test_a_blanked_packet_says_so_in_either_format(self):
        for sample in (SAMPLE, SAMPLE.with_name("capture-2.pcapng")):
            for names, line in (("1 Login", b"Login (blanked, 5 bytes)"), ("9 Other", b"1 (blanked, 5 bytes)")):
                printed = run("replay", sample, *self.names(names), "--all").stdout
                self.assertIn(b"#1 > " + line, printed)
                self.assertIn(rb"#1 > 2 a\tb\x00\xff", printed)

    def test_the_proxy_and_replay_print_messages_and_blank_by_name(self):
        words = [*self.proto(), *self.names("7 WalkReq\n8 WalkAck\n")]
        lines = [b'WalkReq {"who":"a"}\n', b"WalkAck (blanked, 2 bytes)\n", b"7 \\xff\n"]
        with serving() as server:
            with proxying(server, *words, "--print", "--blank", "WalkAck", "--record", self.file) as (url, printed):
                run("connect", url, "--hex", text=b"7 0a0161\n8 1005\n7 ff\n")
                self.assertCountEqual([printed.readline().replace(b'": ', b'":') for _ in range(6)],
                                      [way + line for way in (b"#1 > ", b"#1 < ") for line in lines])
        done = run("replay", self.file, *words)
        self.assertEqual((done.returncode, done.stdout.replace(b'": ', b'":')), (0, b"".join(lines)))
        self.assertEqual(done.stderr.count(b"does not parse as Walk"), 1)

    def test_envelopes_in_a_tcpdump_print_as_their_messages(self):
        self.file.write_bytes(tcpdump([(False, 10, 2, b""), (True, 0, 18, b""),
                                       (True, 1, 16, b"\7\x0a\0019\x1a\2\x10\5")]))
        done = run("replay", self.file, "--layout", "protobuf", *self.proto(), "--envelope", "Envelope",
                   "--id-field", "cid", "--all")
        self.assertRegex(done.stdout, rb'< WalkAck {"steps": ?5}\trequest=9\n')

    def test_replay_prints_what_connect_did_in_any_layout_and_over_websocket(self):
        for layout, listen in [("mu-xor", "127.0.0.1:0"), ("minecraft", "127.0.0.1:0"),
                               ("length:u8 command:u8 body xor=0102", "ws://127.0.0.1:0"),
                               ("command:u8 body xor=07", "ws://127.0.0.1:0")]:
            with self.subTest(layout):
                self.assertEqual(self.record(layout, listen), LINES)
                self.assertEqual(run("replay", self.file).stdout, LINES)
                again = run("connect", f"replay://{self.file}", "--layout", layout, text=LINES)
                self.assertEqual((again.returncode, again.stdout), (0, LINES))
                with serving("--replay", self.file, "--listen", listen) as url:
                    self.assertEqual(run("connect", url, "--layout", layout, text=LINES).stdout, LINES)

    def test_a_capture_of_format_1_keeps_every_record_and_its_time(self):
        printed = run("replay", SAMPLE, "--all").stdout.decode()
        self.assertEqual([line.strip() for line in printed.splitlines()], [
            "0.000000 #1 * dialed: length:u32le command:u16le request:u32le body check:u32le=crc32(length..body)",
            "0.000292 #1 * opened: 127.0.0.1:35867",
            r"0.000292 #1 > 1 \x00\x00\x00\x00\x00" "\tblanked",
            r"0.000292 #1 > 2 a\tb\x00\xff",
            "0.000292 #1 > 3",
            r"0.000617 #1 < 1 \x00\x00\x00\x00\x00",
            r"0.000617 #1 < 2 a\tb\x00\xff",
            "0.000617 #1 < 3",
            "0.000707 #1 * closed: the server closed the connection"])

    def test_a_client_replays_a_capture_of_format_1(self):
        done = run("connect", f"replay://{SAMPLE}", text=b"1 login\n2 a\\tb\\x00\\xff\n3\n")
        self.assertEqual((done.returncode, done.stdout), (0, b"1 " + b"\\x00" * 5 + b"\n2 a\\tb\\x00\\xff\n3\n"))

    def test_a_capture_of_format_2_keeps_every_record_and_replays_with_no_key(self):
        sample = SAMPLE.with_name("capture-2.pcapng")
        printed = [line.split(" #1 ")[1] for line in run("replay", sample, "--all").stdout.decode().splitlines()]
        packets = [r"1 \x00\x00\x00\x00\x00" "\trequest=1 seat=0 blanked", r"2 a\tb\x00\xff" "\trequest=2 seat=0"]
        self.assertEqual(printed[2:], [*(f"{way} {packet}" for way in "><" for packet in packets),
                                       "* closed: the server closed the connection"])
        done = run("connect", f"replay://{sample}", "--requests", "30", text=b"1 other\n2 a\\tb\\x00\\xff\n")
        self.assertEqual((done.returncode, done.stdout), (0, b"1 " + b"\\x00" * 5 + b"\n2 a\\tb\\x00\\xff\n"))

    def test_a_copy_of_format_1_is_the_same_and_it_is_served_as_it_came(self):
        run("replay", SAMPLE, "--save", self.file)
        self.assertEqual(self.file.read_bytes(), SAMPLE.read_bytes())
        with serving("--replay", SAMPLE) as url:
            self.assertEqual(run("connect", url, text=b"1\n2\n3\n").stdout, run("replay", SAMPLE).stdout)

    def test_every_command_reads_a_capture_that_was_encrypted_and_compressed(self):
        plain = "length:u16be command:u8 body compression=gzip"
        keys = ["--cipher-key", "11" * 16, "--cipher-iv", "22" * 16]
        keyed = ["--layout", plain + " cipher=aes-cfb8(stream)", *keys]
        with serving(*keyed) as server, proxying(server, *keyed, "--record", f"{self.file}2") as (url, _):
            self.assertEqual(run("connect", url, *keyed, "--record", self.file, text=LINES).stdout, LINES)
        for file in (self.file, f"{self.file}2"):
            self.assertEqual(run("replay", file).stdout, LINES)
            self.assertEqual(run("connect", f"replay://{file}", text=LINES).stdout, LINES)
            self.assertIn(b" 2 a\\tb\n", run("bots", "localhost:1", "--capture", file, "--print-scenario").stdout)
            for given, client in (([], ["--layout", plain]), (keys, keyed), (["--layout", "et"], ["--layout", "et"])):
                with serving("--replay", file, *given) as url:
                    self.assertEqual(run("connect", url, *client, text=LINES).stdout, LINES)

    def test_all_shows_requests_and_the_games_fields_and_a_field_can_be_blanked(self):
        layout = "length:u8 command:u8 request:u8 seat:i8 token:bytes2 body"
        self.file.write_bytes(tcpdump([(False, 10, 2, b""), (True, 0, 18, b""), (True, 1, 16, b"\6\7\5\xffabc")]))
        self.assertIn(b"< 7 c\trequest=5 seat=-1 token=6162\n",
                      run("replay", self.file, "--layout", layout, "--all").stdout)
        script = self.file.with_name("script")
        script.write_text(r"on 1 raw \x06\x07\x05\xffabc")
        with serving("--layout", layout, "--script", script) as url:
            words = ["connect", url, "--layout", layout, "--record", self.file, "--blank-field"]
            codes = [run(*words, name, text=b"1\n").returncode for name in ("tokn", "body", "token")]
        self.assertEqual(codes, [2, 2, 0])
        self.assertIn(b"< 7 c\trequest=5 seat=-1 token=0000\n", run("replay", self.file, "--all").stdout)
        self.assertEqual(run("connect", f"replay://{self.file}", text=b"1 nonce\n").returncode, 1)
        self.assertEqual(run("connect", f"replay://{self.file}", "--varying", "1", text=b"1 nonce\n").returncode, 0)

    def test_each_client_is_served_its_own_of_the_connections_that_a_capture_mixes(self):
        with serving() as server, proxying(server, "--record", self.file) as (url, _), contextlib.ExitStack() as stack:
            clients = []
            for turn in range(3):
                clients.append(stack.enter_context(subprocess.Popen(
                    [GAMEWIRE, "connect", url], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)))
                for number, client in enumerate(clients):
                    client.stdin.write(b"%d from %d\n" % (turn, number))
                    client.stdout.readline()
        expected = [b"".join(b"%d from %d\n" % (turn, number) for turn in range(number, 3)) for number in range(3)]
        self.assertEqual(run("replay", self.file).stdout, b"".join(expected))
        with serving("--replay", self.file) as url:
            served = [run("connect", url, text=lines).stdout for lines in [*expected, b"1\n"]]
        self.assertEqual(served, [*expected, b""])

    def test_serving_a_capture_of_empty_packets_takes_less_than_twice_its_size(self):
        def peak_bytes(capture):
            with subprocess.Popen([GAMEWIRE, "serve", "--replay", capture], stdout=subprocess.PIPE) as server:
                server.stdout.readline()
                status, maps = (pathlib.Path(f"/proc/{server.pid}", name).read_text() for name in ("status", "maps"))
                server.terminate()
            if "san.so" in maps:
                self.skipTest("a sanitizer takes memory of its own")
            return int(status.split("VmHWM:")[1].split()[0]) * 1024

        if not pathlib.Path("/proc/self/status").exists():
            self.skipTest("it needs /proc")
        idle = peak_bytes(SAMPLE)
        with serving() as url:
            self.assertEqual(run("connect", url, "--record", self.file, text=b"1\n" * 200000).returncode, 0)
        self.assertLess(peak_bytes(self.file) - idle, 2 * self.file.stat().st_size)

    def test_a_summary_is_in_the_order_of_its_commands(self):
        for count in (100, 3000):
            lines = b"".join(b"%d ab\n" % (n * 7 % count) for n in range(2 * count))
            with serving() as url:
                run("connect", url, "--record", self.file, text=lines)
            rows = [row.split() for row in run("replay", self.file, "--summary").stdout.decode().splitlines()[1:]]
            self.assertEqual(rows, [[str(command), "2", "4", "2", "4", "2"] for command in range(count)])

    def test_filters_summaries_and_blanks(self):
        self.record("leaf", "127.0.0.1:0", "--blank", "1")
        self.assertEqual(run("replay", self.file, "--command", "1", "--hex").stdout, b"1 0000000000\n")
        self.assertRegex(run("replay", self.file, "--summary").stdout, rb"\n +2 +2 +3 +2 +3 +3\n")
        self.assertRegex(run("replay", self.file, "--all").stdout, rb"(?s)#1 \* opened.*#1 > 2 a.*#1 \* closed: the")
        differing = run("connect", f"replay://{self.file}", "--layout", "leaf", text=b"1 other\n3\n")
        self.assertEqual(differing.returncode, 1)
        self.assertIn(b"send 2 of this connection is command 3", differing.stderr)

    def test_a_tcpdump_is_reassembled_across_reordering_repeats_and_a_wrap(self):
        stream = b"\0\5\0\7abc\0\3\0\x08z"
        segments = [(False, 10, 2, b""), (True, -4, 18, b""), (False, 11, 16, b"\0\2\0\1"), (True, 2, 16, stream[5:]),
                    (True, -3, 16, stream[:3]), (True, -3, 16, stream[:6]), (True, 9, 17, b"")]
        self.file.write_bytes(tcpdump(segments))
        self.assertEqual(run("replay", self.file, "--layout", "leaf").stdout, b"7 abc\n8 z\n")
        self.assertEqual(run("replay", self.file).returncode, 2)
        self.assertEqual(run("replay", self.file, "--layout", "et").returncode, 1)
        copy = self.file.with_name("copy")
        run("replay", self.file, "--layout", "leaf", "--save", copy)
        self.assertEqual(run("connect", f"replay://{copy}", "--layout", "leaf", text=b"1\n").stdout, b"7 abc\n8 z\n")
        self.file.write_bytes(tcpdump(segments[:4]))
        self.assertIn(b"lacks some of the bytes", run("replay", self.file, "--layout", "leaf").stderr)

    def test_a_capture_that_cannot_be_written_fails_each_command_with_one_message(self):
        self.record()
        nowhere = self.file / "capture"
        with serving() as url:
            for words in (["connect", url, "--record"], ["proxy", url, "--record"], ["replay", self.file, "--save"]):
                with self.subTest(words[0]):
                    result = run(*words, nowhere, text=LINES)
                    self.assertEqual((result.returncode, result.stderr.count(b"cannot create")), (1, 1))

    def test_the_proxy_delays_prints_and_records(self):
        with serving() as server, proxying(server, "--delay", "50", "--print", "--record", self.file) as (url, printed):
            began = time.monotonic()
            self.assertEqual(run("connect", url, text=LINES).stdout, LINES)
            self.assertGreater(time.monotonic() - began, 0.2)
            self.assertEqual(printed.readline(), b"#1 > 1 login\n")
        self.assertEqual(run("replay", self.file).stdout, LINES)

    def test_the_proxy_blanks_keeps_a_wrong_frame_and_replays_around_heartbeats(self):
        beats = ["--heartbeat", "23", "--interval", "0.01", "--silence", "30"]
        with serving("--fault", "corrupt", "--fault-after", "8") as server:
            with proxying(server, "--record", self.file) as (url, _):
                self.assertIn(b"checksum", run("connect", url, *beats, "--count", "99", text=b"1 login\n").stderr)
            again = run("connect", f"replay://{self.file}", *beats, "--count", "99", text=b"1 login\n")
            self.assertRegex(again.stderr, rb"^gamewire: frame at byte \d+: the checksum")
            with proxying(server, "--record", self.file, "--blank", "1") as (url, _):
                run("connect", url, text=LINES)
        self.assertNotIn(b"login", self.file.read_bytes())
        self.assertEqual(run("replay", self.file).stdout, LINES.replace(b"login", b"\\x00" * 5))

    def test_the_proxy_carries_megabytes_and_websocket_and_can_disconnect(self):
        lines = b"".join(b"1 %05000d\n" % number for number in range(2000))
        with serving("--listen", "ws://127.0.0.1:0") as server:
            with proxying(server, "--delay", "1") as (url, _):
                self.assertTrue(run("connect", url, text=lines).stdout == lines)
            with proxying(server, "--disconnect", "0.05") as (url, _):
                self.assertIn(b"reset", run("connect", url, "--count", "1").stderr)


if __name__ == "__main__":
    unittest.main()
