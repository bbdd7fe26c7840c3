"""Starts a server that prints its port, and checks one that reverses each body."""
import contextlib
import os
import pathlib
import random
import subprocess

HERE = pathlib.Path(__file__).parent
GAMEWIRE = os.environ["GAMEWIRE"]


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.kill()


def lines(bodies):
    return "".join(f"0 {body.hex()}".strip() + "\n" for body in bodies)


def check_reversal(url, layout, smallest, largest, *words):
    chance = random.Random(1)
    sizes = [smallest, largest] + [chance.randint(smallest, min(largest, 300)) for _ in range(500)]
    bodies = [chance.randbytes(size) for size in sizes]
    command = [GAMEWIRE, "connect", url, "--layout", layout, "--hex", "--count", str(len(bodies)), "--timeout", "60"]
    result = subprocess.run([*command, *words], input=lines(bodies), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout == lines(body[::-1] for body in bodies), "the answers differ"
