import glob
import tempfile
import subprocess
import unittest

from servers import HERE, check_reversal, running


class Framing(unittest.TestCase):
    def test_erlang(self):
        for width, layout, largest in [("1", "length:u8 body", 255), ("2", "skynet", 65535), ("4", "sfml", 1 << 20)]:
            with self.subTest(layout), running("escript", HERE / "reverse.escript", width) as port:
                check_reversal(f"127.0.0.1:{port}", layout, 0, largest)

    def test_twisted(self):
        cases = [("Int16StringReceiver", "skynet", 65535), ("Int32StringReceiver", "sfml", 1 << 20)]
        for name, layout, largest in cases:
            with self.subTest(layout), running("/usr/bin/python3", HERE / "reverse_twisted.py", name) as port:
                check_reversal(f"127.0.0.1:{port}", layout, 0, largest)

    def test_netty(self):
        cases = [("varint", "protobuf", 0, 1 << 20),
                 ("2 0 le", "length:u16le body", 0, 65535),
                 ("3 -3 be", "length:u24be=size(length..body) body", 0, 1 << 20),
                 ("8 2 le", "length:u64le=size(body)-2 body", 2, 1 << 20)]
        with tempfile.TemporaryDirectory() as classes:
            path = ":".join([classes, *glob.glob("/usr/share/java/netty-*.jar"), "/usr/share/java/jctools-core.jar"])
            subprocess.run(["javac", "-Xlint:all,-path,-classfile", "-Werror", "-cp", path, "-d", classes,
                            HERE / "Reverse.java"], check=True)
            for words, layout, smallest, largest in cases:
                with self.subTest(layout), running("java", "-cp", path, "Reverse", *words.split()) as port:
                    check_reversal(f"127.0.0.1:{port}", layout, smallest, largest)
