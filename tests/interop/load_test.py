"""Load tests: the bots over each URL scheme, their report in a real browser, and Locust with workers."""
import contextlib
import http.client
import json
import os
import pathlib
import re
import socket
import subprocess
import tempfile
import unittest

from servers import GAMEWIRE, HERE

PYTHON = os.environ.get("LOCUST_PYTHON", "/usr/bin/python3")
ANSWERS = "on connect send 1 hello\non 100 reply 101 o\\0k\non 5 stall 0\non any echo\n"
FLOOD = """
import gamewire_locust, locust, until

class Player(gamewire_locust.GamewireUser):
    wait_time = locust.constant(60)

    @locust.task
    def flood(self):
        self.client.send(1, bytes(16_000_000))
        self.client.close()
"""
SMALL = "length:u8 command:u8 compressed:u8 body"
NOISE = f"""
import gamewire_locust, locust, until, random

class Player(gamewire_locust.GamewireUser):
    layout = "{SMALL}"
    wait_time = locust.constant(60)

    @locust.task
    def shout(self):
        self.client.send(1, random.Random(1).randbytes(400))
"""


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(*words):
    with started(GAMEWIRE, "serve", *words) as server:
        yield server.stdout.readline().split()[-1]


@contextlib.contextmanager
def browsing():
    """Yields a function that sends one WebDriver command to Chromium."""
    def post(path, method="POST", **values):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request(method, path, json.dumps(values))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    with started("chromedriver", "--port=0") as driver:
        port = int(re.search(r"port (\d+)", next(line for line in driver.stdout if "successfully" in line))[1])
        flags = ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]
        wanted = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        session = "/session/" + post("/session", capabilities={"alwaysMatch": wanted})["sessionId"]
        try:
            yield lambda path, **values: post(session + path, **values)
        finally:
            post(session, "DELETE")


class LoadTests(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.pem, self.answers = self.folder / "server.pem", self.folder / "answers"
        self.answers.write_text(ANSWERS)
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", self.pem,
                        "-out", self.pem], check=True, capture_output=True)

    def bots(self, url, *words):
        command = [GAMEWIRE, "bots", url, "--clients", "20", "--duration", "4", "--json", *words]
        return json.loads(subprocess.run(command, capture_output=True, timeout=60).stdout)

    def test_bots_speak_every_scheme(self):
        for scheme, layout in [("tcp", "mu"), ("tls", "leaf"), ("ws", "command:u8 body"), ("wss", "gamewire")]:
            ours, theirs = (["--ca", self.pem], ["--cert", self.pem]) if scheme in ("tls", "wss") else ([], [])
            listen = f"{scheme}://127.0.0.1:0"
            with self.subTest(scheme), serving("--listen", listen, "--layout", layout, *theirs) as url:
                report = self.bots(url, "--layout", layout, *ours)
                self.assertEqual((report["connected"], report["errors"], report["received"]), (20, 0, report["sent"]))
                self.assertGreater(report["sent"], 20)

    def test_the_page_shows_the_results_in_a_browser(self):
        plan, page = self.folder / "<img src=x onerror=alert(1)>&amp;", self.folder / "report.html"
        plan.write_text("every 50ms request 7")
        with serving("--fault", "reset", "--fault-after", "40") as url:
            report = self.bots(url, "--scenario", plan, "--html", page)
        with browsing() as browser:
            def each(selector, expression):
                return browser("/execute/sync", args=[selector],
                               script=f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})")

            browser("/url", url=page.as_uri())
            self.assertEqual(browser("/se/log", type="browser"), [])
            self.assertIn(str(plan), each("p", "e.innerText")[0])
            self.assertEqual(each("img, script, link, [src], [href]", "e.tagName"), [])
            row, = report["commands"]
            self.assertEqual(each("#commands tr:nth-child(2) td", "e.innerText"),
                             [f"{row[key]:,}" for key in ("command", "sent", "received", "errors")] +
                             [f"{row['latency_ms'][key]:.2f}" for key in ("p50", "p99", "worst")])
            self.assertIn("connection lost: the peer reset the connection", each("#causes td", "e.innerText"))
            boxes = each("svg path", "(b => [b.x, b.y, b.width, b.height])(e.getBBox())")
            self.assertEqual(len(boxes), 7)
            for x, y, width, height in boxes:
                self.assertTrue(width > 100 and height > 0 and 0 < x < 520 - width and 0 < y < 190 - height, boxes)

    def locust(self, *words, **environment):
        environment.update(os.environ, PYTHONPATH=f"{HERE.parents[1]}/bindings/python:{HERE}", GAME_CA=str(self.pem))
        return self.enterContext(started(PYTHON, "-B", "-m", "locust", "-f", HERE / "locustfile.py",
                                         "--loglevel", "CRITICAL", "--only-summary", *words, env=environment,
                                         stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    def lead(self, url, *words, until, code=1):
        """Runs until each name has its count of operations, and returns the results that until.py wrote."""
        results = self.folder / "results.json"
        leader = self.locust("--headless", "--host", url, "--users", "20", "--spawn-rate", "20", *words,
                             UNTIL=json.dumps(until), RESULTS=str(results))
        self.assertEqual(leader.wait(120), code)
        return json.loads(results.read_text())

    def test_a_locust_master_gathers_two_workers(self):
        if not subprocess.check_output([PYTHON, "-c", "import locust; print(locust.__version__)"]).strip():
            self.skipTest("this Locust, like Debian 12's, has no version and so refuses all workers; set LOCUST_PYTHON")
        reserved = self.enterContext(socket.socket())  # it does not listen, and so only holds the port for the master
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = str(reserved.getsockname()[1])
        with serving("--listen", "wss://127.0.0.1:0", "--cert", self.pem, "--layout", "leaf",
                     "--script", self.answers) as url:
            workers = [self.locust("--worker", "--master-host", "127.0.0.1", "--master-port", port) for _ in range(2)]
            names = ["welcome", "5", "100", *(f"worker {worker.pid}" for worker in workers)]
            results = self.lead(url, "--master", "--master-bind-host", "127.0.0.1", "--master-bind-port", port,
                                "--expect-workers", "2", until=dict.fromkeys(names, 20), code=0)
        self.assertEqual((results["counts"]["connect"], results["counts"]["welcome"]), (20, 20))
        self.assertEqual(results["failures"] + results["exceptions"], [])

    def test_locust_fails_with_no_host(self):
        self.assertIn("there is no host", self.lead("", until={"connect": 1})["failures"][0]["error"])

    def test_locust_hears_of_packets_that_were_never_sent(self):
        flood = self.folder / "flood.py"
        flood.write_text(FLOOD)
        self.answers.write_text("on connect stall")  # --fault would read the whole first packet
        with serving("--script", self.answers) as url:
            failure, = self.lead(url, "-f", flood, "--users", "1", until={"close": 1})["failures"]
        self.assertEqual((failure["method"], failure["name"]), ("connection", "close"))

    def test_locust_hears_of_a_body_too_large_even_when_deflated(self):
        noise = self.folder / "noise.py"
        noise.write_text(NOISE)
        with serving("--layout", SMALL) as url:
            failure, = self.lead(url, "-f", noise, "--users", "1", until={"send": 1})["failures"]
        self.assertIn("command 1 was not sent: even deflated", failure["error"])

    def test_locust_hears_of_failures(self):
        self.answers.write_text("on connect send 1 hello\non 100 reset")
        with serving("--layout", "leaf", "--script", self.answers) as url:
            failures = self.lead(url, until={"lost": 20, "100": 20})["failures"]
        for name, words in [("lost", "reset"), ("100", "no reply: there is no connection")]:
            self.assertEqual(sum(row["occurrences"] for row in failures
                                 if row["name"] == name and words in row["error"]), 20, failures)
