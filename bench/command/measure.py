"""measure.py GAMEWIRE [PACKETS...]: the command's time and peak memory for each feature, against `gamewire serve`."""
import contextlib
import os
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

GAMEWIRE = os.path.abspath(sys.argv[1])
MESSAGES = 1000
LAYOUT = "length:u32le command:u16le request:u32le body"
PLAIN = ["--layout", LAYOUT]
CIPHER = ["--layout", LAYOUT + " cipher=aes-ctr(body)", "--cipher-key", "11" * 16, "--cipher-iv", "22" * 16]
NAMES = [*PLAIN, "--names", "names.txt"]
Sample = tuple[float, float]  # seconds and MiB


def write_inputs(count: int) -> None:
    luck = random.Random(1)
    pathlib.Path("names.txt").write_text("".join(f"{i + 1} Move{i}Req\n" for i in range(MESSAGES)))
    pathlib.Path("game.proto").write_text('syntax = "proto3";\n' + "".join(
        f"message Move{i}Req {{ uint32 id = 1; string text = 2; }}\n" for i in range(MESSAGES)))
    with open("plain.txt", "w") as plain, open("named.txt", "w") as named, open("json.txt", "w") as json:
        for number in range(count):
            which, text = luck.randrange(MESSAGES), "x" * luck.randrange(120)
            plain.write(f"{which + 1} {text}\n")
            named.write(f"Move{which}Req {text}\n")
            json.write(f'Move{which}Req {{"id": {number}, "text": "{text}"}}\n')


def run(*words: str, source: str = os.devnull) -> Sample:
    began = time.perf_counter()
    with open(source) as lines:
        process = subprocess.Popen([GAMEWIRE, *words], stdin=lines, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"gamewire {' '.join(words)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


@contextlib.contextmanager
def serving(*words: str) -> Iterator[tuple[str, int]]:
    with subprocess.Popen([GAMEWIRE, "serve", *words], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().split()[-1], process.pid
        finally:
            process.terminate()


@contextlib.contextmanager
def http_proxy() -> Iterator[str]:
    sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "tests/interop"))
    with __import__("proxies").tinyproxy() as proxy:
        yield proxy.url


def serve_replay() -> Sample:
    began = time.perf_counter()
    with serving("--replay", "run.pcapng") as (_, pid):
        seconds = time.perf_counter() - began
        return seconds, int(pathlib.Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure(count: int) -> dict[str, Sample]:
    with serving(*PLAIN) as (url, _), serving(*CIPHER) as (secret_url, _), http_proxy() as proxy:
        connect = ["connect", "--count", str(count)]
        return {
            "connect": run(*connect, url, *PLAIN, source="plain.txt"),
            "connect --cipher-key": run(*connect, secret_url, *CIPHER, source="plain.txt"),
            "connect --proxy": run(*connect, url, *PLAIN, "--proxy", proxy, source="plain.txt"),
            "connect --requests": run(*connect, url, *PLAIN, "--requests", "60", source="plain.txt"),
            "connect --names": run(*connect, url, *NAMES, source="named.txt"),
            "connect --proto": run(*connect, url, *NAMES, "--proto", "game.proto", source="json.txt"),
            "connect --record": run(*connect, url, *PLAIN, "--record", "run.pcapng", source="plain.txt"),
            "replay": run("replay", "run.pcapng"),
            "replay --all": run("replay", "run.pcapng", "--all"),
            "replay --summary": run("replay", "run.pcapng", "--summary"),
            "serve --replay, until it listens": serve_replay(),
        }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for count in map(int, sys.argv[2:] or ["100000", "1000000"]):
            write_inputs(count)
            turns = [measure(count) for _ in range(int(os.environ.get("TURNS", "3")))]
            print(f"{count:,} packets; the capture has {os.path.getsize('run.pcapng') / 2**20:.0f} MiB")
            for name in turns[0]:
                seconds, memory = (statistics.median(figures) for figures in zip(*(turn[name] for turn in turns)))
                print(f"  {name:34}{seconds * 1000:8.0f} ms{memory:6.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
