"""Links that drop packets. The file runs itself again inside a network namespace, which has only its own loopback."""
import contextlib
import os
import subprocess
import sys
import tempfile
import time
import unittest

from servers import GAMEWIRE


def nft(rules):
    subprocess.run(["nft", "-f", "-"], input=rules, text=True, check=True)


@contextlib.contextmanager
def dropping(match):
    nft(f"table inet test {{ chain in {{ type filter hook input priority 0; {match} drop; }}; }}\n")
    try:
        yield
    finally:
        nft("delete table inet test\n")


@contextlib.contextmanager
def started(*words):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([GAMEWIRE, *words], text=True, bufsize=1, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def check_dead_ipv6(port):
    with tempfile.NamedTemporaryFile("w") as hosts, dropping("meta nfproto ipv6 meta l4proto tcp counter"):
        print("::1 game.test\n127.0.0.1 game.test", file=hosts, flush=True)
        subprocess.run(["mount", "--bind", hosts.name, "/etc/hosts"], check=True)
        times = []
        while len(times) < 50 and min(times, default=1) >= 0.4:  # a busy machine may delay any one try
            began = time.monotonic()
            subprocess.run([GAMEWIRE, "connect", f"game.test:{port}", "--count", "1"], input=b"1\n", check=True,
                           stdout=subprocess.DEVNULL)
            times.append(time.monotonic() - began)
    print(f"dead IPv6 beside live IPv4: connected in {min(times):.3f} s")
    assert 0.25 <= min(times) < 0.4


def check_silent_link(port):
    cases = [("heartbeat", ["--heartbeat", "23", "--interval", "0.5", "--silence", "3"], 1.5, 6),
             ("no heartbeat, idle", [], 25, 36), ("no heartbeat, sending", [], 25, 36)]
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(started("connect", f"127.0.0.1:{port}", *case[1])) for case in cases]
        for client in clients:
            client.stdin.write("1 a\n")
            assert client.stdout.readline() == "1 a\n"
        began = time.monotonic()
        stack.enter_context(dropping("meta l4proto tcp"))
        clients[2].stdin.write("1 lost\n")
        for (name, _, least, most), client in zip(cases, clients):
            assert client.wait(60) == 1
            taken = time.monotonic() - began
            print(f"silent link, {name}: noticed by {taken:.1f} s; {client.stderr.read().strip()}")
            assert least <= taken <= most


class Networks(unittest.TestCase):
    def test_in_a_namespace(self):
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        subprocess.run(["unshare", *as_root, "--net", "--mount", sys.executable, "-B", __file__], check=True)


if __name__ == "__main__":
    links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, check=True).stdout
    assert not links, "this must run in a new network namespace; use scripts/interop"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with started("serve") as server:
        server_port = server.stdout.readline().strip().rsplit(":", 1)[1]
        check_dead_ipv6(server_port)
        check_silent_link(server_port)
