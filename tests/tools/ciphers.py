"""The test server and the bots, against the AES and the compressors of Python."""
import gzip
import os
import re
import socket
import subprocess
import unittest
import zlib
from contextlib import contextmanager

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from network import run_bots, serving

try:
    from cryptography.hazmat.decrepit.ciphers.modes import CFB8
except ImportError:
    from cryptography.hazmat.primitives.ciphers.modes import CFB8

GAMEWIRE = os.environ["GAMEWIRE"]
KEY, IV = bytes(range(24)), bytes(range(100, 116))
SECRETS = ["--cipher-key", KEY.hex(), "--cipher-iv", IV.hex()]
BODIES = [b"", b"a", bytes(16), bytes(range(256)) * 9, b"last" * 150]


def run(*words):
    return subprocess.run([GAMEWIRE, *words], capture_output=True, text=True, timeout=60)


@contextmanager
def echo_server(*words):
    with subprocess.Popen([GAMEWIRE, "serve", "--listen", "127.0.0.1:0", *words], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
        finally:
            server.terminate()


def key_stream(mode):
    cipher = Cipher(algorithms.AES(KEY), mode(IV))
    return cipher.encryptor().update, cipher.decryptor().update


def cbc():
    def encrypt(body):
        padder = padding.PKCS7(128).padder()
        return key_stream(modes.CBC)[0](padder.update(body) + padder.finalize())

    def decrypt(body):
        unpadder = padding.PKCS7(128).unpadder()
        return unpadder.update(key_stream(modes.CBC)[1](body)) + unpadder.finalize()
    return encrypt, decrypt


def gcm():
    def encrypt(body):
        nonce = os.urandom(12)
        return nonce + AESGCM(KEY).encrypt(nonce, body, None)
    return encrypt, lambda body: AESGCM(KEY).decrypt(body[:12], body[12:], None)


def plain():
    return bytes, bytes


class Ciphers(unittest.TestCase):
    def echo(self, port, over_body, over_stream):
        with socket.create_connection(("127.0.0.1", port), 20) as peer, peer.makefile("rb") as replies:
            for body in BODIES:
                sent = over_body[0](body)
                peer.sendall(over_stream[0](len(sent).to_bytes(2, "big") + sent))
                size = int.from_bytes(over_stream[1](replies.read(2)), "big")
                self.assertEqual(over_body[1](over_stream[1](replies.read(size))), body)

    def test_each_peer_of_the_server_speaks_as_python_does(self):
        for word, over_body, over_stream in [
            ("cipher=aes-ctr(body)", lambda: key_stream(modes.CTR), plain),
            ("cipher=aes-cfb8(body)", lambda: key_stream(CFB8), plain),
            ("cipher=aes-ctr(stream)", plain, lambda: key_stream(modes.CTR)),
            ("cipher=aes-cfb8(stream)", plain, lambda: key_stream(CFB8)),
            ("cipher=aes-cbc(body)", cbc, plain),
            ("cipher=aes-gcm(body)", gcm, plain),
            ("compression=zlib", lambda: (zlib.compress, zlib.decompress), plain),
            ("compression=gzip", lambda: (gzip.compress, gzip.decompress), plain),
            ("compression=deflate", lambda: (lambda b: zlib.compress(b)[2:-4], lambda b: zlib.decompress(b, -15)),
             plain),
        ]:
            secrets = SECRETS if "cipher" in word else []
            with self.subTest(word), echo_server("--layout", "length:u16be body " + word, *secrets) as port:
                for _ in range(2):
                    self.echo(port, over_body(), over_stream())

    def test_bots_take_a_key(self):
        options = ["--layout", "u32be{command:12,length:20} body cipher=aes-gcm(body)", *SECRETS]
        with serving(*options) as url:
            result = run_bots(url, "--clients", "3", "--duration", "0.3", *options, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn(KEY.hex(), result.stdout + result.stderr)

    def test_layouts_shows_a_frame_on_the_wire_and_before_its_cipher(self):
        shown = run("layouts", "u8{command:7,odd:1} body until=0a cipher=aes-ctr(stream)", *SECRETS).stdout
        self.assertIn(key_stream(modes.CTR)[0](b"\xc8abc\n").hex(), shown)
        self.assertRegex(shown, r"c8 +command +bits7-1 +100 ")
        self.assertRegex(shown, r"4 +0a +until ")

    def test_a_wrong_key_is_refused_and_not_repeated(self):
        for layout, key, message in [("length:u8 body cipher=aes-gcm(body)", "c0ffee", "16, 24 or 32 bytes"),
                                     ("length:u8 body cipher=aes-gcm(body)", "c0ffeex", "hex digits"),
                                     ("leaf", "c0ffee", "need a layout with a cipher")]:
            result = run("layouts", layout, "--cipher-key", key)
            self.assertEqual(result.returncode, 2)
            self.assertIn(message, result.stderr)
            self.assertNotIn(key, result.stderr)


if __name__ == "__main__":
    unittest.main()
