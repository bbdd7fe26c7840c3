import contextlib
import pathlib
import subprocess
import tempfile
import unittest

from servers import GAMEWIRE


def output(*command, text=""):
    result = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0 and "Lua" not in result.stderr, result.stderr
    return result.stdout


@contextlib.contextmanager
def serving(*words):
    with subprocess.Popen([GAMEWIRE, "serve", *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


class Wireshark(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.capture, self.lua, self.names = (pathlib.Path(folder.name, name) for name in ["c.pcap", "d.lua", "names"])

    def dissect(self, layout, field, *words):
        self.lua.write_text(output(GAMEWIRE, "dissector", "--layout", layout, *words))
        shown = output("tshark", "-n", "-r", self.capture, "-X", f"lua_script:{self.lua}", "-T", "fields", "-e", field,
                       "-Y", "gamewire || _ws.malformed || _ws.lua.error", "-E", "aggregator=\n")
        return [line for line in shown.splitlines() if line]

    def test_the_dissector_reads_our_captures_in_each_kind_of_layout(self):
        large = "ab" * 70000
        for layout, scheme in [("gamewire", "tcp"), ("mu-xor", "tcp"), ("minecraft", "tcp"), ("rcon", "tcp"),
                               ("m:bytes2=7 length:varint=size(body)+1 command:i16be body t:varint", "tcp"),
                               ("command:u8 body xor=0102", "ws")]:
            with self.subTest(layout), serving("--layout", layout, "--listen", f"{scheme}://127.0.0.1:0") as url:
                output(GAMEWIRE, "connect", url, "--layout", layout, "--hex", "--record", self.capture,
                       text=f"7 0102\n200 {large}\n9\n")
                self.assertEqual(sorted(self.dissect(layout, "gamewire.command")), ["200", "200", "7", "7", "9", "9"])
                self.assertEqual(set(self.dissect(layout, "gamewire.body")), {"0102", large})

    def test_names_stay_text_and_bodies_inflate(self):
        layout = "length:u16le command:u8 compressed:u8 body"
        self.names.write_text('Commands\nenum {\n  Chat = 0x07, // talk\n};\n8 ]] .. os.exit(3) \\ 名\n#define MOVE 9\n')
        with serving("--layout", layout) as url:
            output(GAMEWIRE, "connect", url, "--layout", layout, "--record", self.capture,
                   text=f"7\n8\n9 {'z' * 999}\n")
        info = " ".join(self.dissect(layout, "_ws.col.Info", "--names", self.names))
        for expected in ["> Chat (0)", "]] .. os.exit(3) \\ 名 (0)", "MOVE ("]:
            self.assertIn(expected, info)
        self.assertEqual(set(self.dissect(layout, "gamewire.inflated")), {"7a" * 999})

    def test_a_real_tcpdump_is_read_by_replay_and_by_the_dissector(self):
        lines = "".join(f"{number} {'x' * number * 300}\n" for number in range(1, 100))
        with serving("--layout", "leaf", "--listen", "[::1]:0") as url:
            port = url.rsplit(":", 1)[1]
            command = ["tcpdump", "-i", "lo", "-B", "65536", "-U", "--immediate-mode", "-w", "-", f"tcp port {port}"]
            with self.capture.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE) as dump:
                try:
                    next(line for line in dump.stderr if b"listening" in line)
                    output(GAMEWIRE, "connect", url, "--layout", "leaf", text=lines)
                    replay = [GAMEWIRE, "replay", self.capture, "--layout", "leaf"]
                    self.assertTrue(any(subprocess.run(replay, capture_output=True, text=True).stdout == lines
                                        for _ in range(1000)))
                finally:
                    dump.terminate()
        self.assertEqual(len(self.dissect("leaf", "gamewire.command", "--port", port)), 2 * 99)
