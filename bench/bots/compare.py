"""compare.py GAMEWIRE [SECONDS]: CPU per packet of `gamewire bots` and of Locust, against one `gamewire serve`."""
import json
import pathlib
import resource
import subprocess
import sys
from typing import Any

GAMEWIRE = sys.argv[1]
SECONDS = sys.argv[2] if len(sys.argv) > 2 else "10"
LOCUST_USERS = 500, 2000  # below and above what fills its core


def output_of(*command: str) -> str:
    result = subprocess.run(command, input="", capture_output=True, text=True, timeout=float(SECONDS) + 60)
    return result.stdout or sys.exit(result.stderr)


def show(name: str, users: int, cpu_seconds: float, packets: int, rest: str = "") -> float:
    cost = cpu_seconds / packets * 1e6
    print(f"{name:14} {users:6} users {packets:9} packets {cost:7.1f} us each  {rest}", flush=True)
    return cost


def run_bots(url: str, users: int) -> float:
    report: dict[str, Any] = json.loads(output_of(
        GAMEWIRE, "bots", url, "--layout", "leaf", "--clients", str(users), "--duration", SECONDS, "--json", "--quiet"))
    return show("gamewire bots", users, report["cpu_seconds"], report["received"],
                f"{report['peak_memory_bytes'] / 1e6:.0f} MB, {report['errors']} errors, "
                f"p50 {report['latency_ms']['p50']:.2f} ms, p99 {report['latency_ms']['p99']:.2f} ms")


def run_locust(url: str, users: int) -> float:
    cpu_seconds, packets = output_of(
        sys.executable, "-B", "-m", "locust", "-f", str(pathlib.Path(__file__).with_name("socket_user.py")),
        "--host", url, "--headless", "--users", str(users), "--spawn-rate", str(users), "--run-time", SECONDS,
        "--only-summary").split()[:2]
    return show("Locust", users, float(cpu_seconds), int(packets))


def main() -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with subprocess.Popen([GAMEWIRE, "serve", "--layout", "leaf"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            locust = [run_locust(url, users) for users in LOCUST_USERS]
            bots = [run_bots(url, users) for users in (*LOCUST_USERS, 10000)]
            for users, theirs, ours in zip(LOCUST_USERS, locust, bots):
                print(f"With {users} users, Locust takes {theirs / ours:.1f} times the CPU per packet")
            print(f"At its best, it takes {min(locust) / bots[-1]:.1f} times that of 10000 bots")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
