"""The bots command, as a shell user meets it."""
import contextlib
import json
import os
import pathlib
import resource
import select
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import unittest

from network import NOISE, SMALL, VIRTUAL, run, run_bots, script, serving


@contextlib.contextmanager
def listening(bots):
    """Yields a URL, and a list that ends up with each connection's packets in the layout `leaf`."""
    heard = []

    def listen():
        for _ in range(bots):
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as stream:
                heard.append([])
                while header := stream.read(4):
                    length, command = struct.unpack(">HH", header)
                    heard[-1].append((command, stream.read(length - 2)))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        thread = threading.Thread(target=listen)
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard
        thread.join()


class Bots(unittest.TestCase):
    def bots(self, url, *words, plan=None, clients=2, duration=0.3, code=0):
        with script(plan or b"") as path:
            result = run_bots(url, "--clients", str(clients), "--duration", str(duration), "--json", *words,
                              *(["--scenario", path] if plan else []))
        self.assertEqual(result.returncode, code, result.stderr)
        return json.loads(result.stdout)

    def against(self, answers, *words, **options):
        with script(answers) as path, serving("--script", path) as url:
            return self.bots(url, *words, **options)

    def heard(self, plan, *words, clients=1, **options):
        with listening(clients) as (url, heard):
            self.bots(url, "--layout", "leaf", *words, plan=plan, clients=clients, **options)
        return sorted(heard)

    def virtual(self, *words):
        """A command line for bots on the clock of virtual_clock.c."""
        return [VIRTUAL or self.skipTest("the virtual clock needs Linux"), "bots", *words]

    def run_virtually(self, *words, **environment):
        return subprocess.run(self.virtual(*words), env={**os.environ, **environment}, capture_output=True, timeout=120)

    def virtually(self, url, *words, **environment):
        result = self.run_virtually(url, "--json", *words, **environment)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return json.loads(result.stdout)

    def check_echoed(self, report):
        self.assertEqual((report["connected"], report["errors"], report["received"]), (2, 0, report["sent"]))
        self.assertGreater(report["sent"], 0)

    def test_the_default_scenario_works_in_any_layout(self):
        presets = [line.split()[0] for line in run("layouts").stdout.decode().splitlines()]
        uneven = ["send length:u8 command:u8 request:u8 body; receive length:u8 command:u8 body",
                  "send length:u8 command:u8 request:u8 body; receive length:u8 body",
                  "send length:u8 body; receive length:u8 command:u8 request:u8 body"]
        envelopes = ["length:u32be body id=1:string", "length:u32be command:u8 body id=2:varint",
                     "length:u32be body oneof=300..301 id=1:varint", "length:u32be body oneof=4"]
        for layout in presets + uneven + envelopes:
            listen = ["--listen", "ws://127.0.0.1:0"] if layout in ("leaf-ws", "nakama") else []
            with self.subTest(layout), serving("--layout", layout, *listen) as url:
                self.check_echoed(self.bots(url, "--layout", layout))

    def test_values_are_filled_in_for_each_bot(self):
        plan = b"send 1 ${name}:${bot}:{${count}}\nsend 0x10 ${name:u16be}${bot:u24le}${random 300..300:varint}\\x24{"
        with script("\ufeffann\r\n\r\nzoë \r\n".encode()) as names:
            self.assertEqual(self.heard(plan, "--values", f"name={names}", clients=2), [
                [(1, b"ann:1:{1}"), (16, b"\0\3ann\1\0\0\xac\2${")],
                [(1, "zoë:2:{1}".encode()), (16, b"\0\4zo\xc3\xab\2\0\0\xac\2${")]])
        self.assertEqual(self.heard(b"send 1 ff 00${bot:u8}", "--hex"), [[(1, b"\xff\0\1")]])

    def test_a_seed_repeats_the_random_values(self):
        first, again, other = (self.heard(b"send 1 ${random 0..999999999}", "--seed", seed) for seed in "112")
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_a_loop_repeats_the_lines_below_it(self):
        heard, = self.heard(b"send 1\nloop\nsend 2\nwait 50ms\nsend 3", duration=3)
        self.assertEqual([command for command, _ in heard[:6]], [1, 2, 3, 2, 3, 2])

    def test_a_call_and_an_await_hold_the_bot_back(self):
        answers = b"on connect send 1 hello\non 100 reply 101 key\non 100 send 2 go\non 7 echo"
        report = self.against(answers, plan=b"await 1\ncall 100->101\nawait 2\ncall 7 ${reply}", duration=3)
        self.assertEqual({row["command"]: (row["sent"], row["received"]) for row in report["commands"]},
                         {1: (0, 2), 2: (0, 2), 7: (2, 2), 100: (2, 0), 101: (0, 2)})
        self.assertEqual(report["bytes_sent"], 2 * (14 + 14 + len("go")))

    def test_bots_repeat_a_capture(self):
        lines = b"1 \\x20${bot}  a\\0\\x20\n2 ->\n1\n"
        with script(b"") as capture, script(b"on 1 echo") as answers:
            with serving("--layout", "leaf", "--script", answers) as url:
                run("connect", url, "--layout", "leaf", "--record", capture, "--count", "2", text=lines)
                report = self.virtually(url, "--capture", capture, "--clients", "3", "--timeout", "600")
            self.assertEqual((report["sent"], report["latency_ms"]["count"], report["errors"]), (9, 6, 0))
            plan = run("bots", "--capture", capture, "--print-scenario").stdout
        self.assertRegex(plan, rb"^# Run this with the layout: (leaf|length)")
        self.assertEqual(self.heard(plan.replace(b"request", b"send"), duration=3),
                         [[(1, b" ${bot}  a\0 "), (2, b"->"), (1, b"")]])

    def test_bots_can_have_a_bad_network(self):
        with serving() as url:
            report = self.bots(url, "--delay", "100", "--timeout", "600", duration=3)
        self.assertGreaterEqual(report["latency_ms"]["p50"], 200)

    def test_a_stalled_server_cannot_hide(self):
        def echo_once_a_second_of_requests_has_come():
            with listener.accept()[0] as connection:
                connection.sendall(connection.recv(101 * 4, socket.MSG_WAITALL))
                while frames := connection.recv(4096):
                    connection.sendall(frames)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=echo_once_a_second_of_requests_has_come, daemon=True).start()
            report = self.bots(f"127.0.0.1:{listener.getsockname()[1]}", "--layout", "leaf", "--max-p99", "0.5",
                               "--timeout", "200", plan=b"every 10ms request 1", clients=1, duration=1.2, code=1)
        self.assertEqual((report["errors"], report["received"]), (0, report["sent"]))
        self.assertGreater(report["sent"], 100)
        self.assertGreater(report["latency_ms"]["p50"], 350)
        self.assertGreater(report["latency_ms"]["worst"], 990)

    def test_errors_are_counted_by_cause(self):
        for answers, plan, cause in [
            (b"on 1 close", b"send 1", "the server closed the connection"),
            (b"on 1 reset", b"send 1", "connection lost: the peer reset the connection"),
            (b"on 1 corrupt\non 1 echo", b"send 1", "bad frame: the bytes are not what the format requires"),
            (b"on 2 echo", b"call 1\nsend 2", "command 1: no reply in time"),
            (b"on 2 echo", b"await 1\nsend 2", "command 1: did not come in time"),
            (b"on 2 echo", b"call 1 " + b"x" * 1000, "command 1: cannot be sent"),
        ]:
            with self.subTest(cause):
                report = self.against(answers, "--timeout", "3", "--max-body", "999", plan=plan, duration=600, code=1)
                self.assertEqual([(row["cause"], row["count"]) for row in report["causes"]], [(cause, 2)])
                self.assertEqual((report["errors"], report["received"]), (2, 0))

    def test_a_body_too_large_even_when_deflated_is_an_error(self):
        for verb in [b"send", b"request", b"call"]:
            with self.subTest(verb), serving("--layout", SMALL) as url:
                report = self.bots(url, "--layout", SMALL, "--hex", plan=verb + b" 1 " + NOISE, code=1)
                self.assertEqual([(row["cause"], row["count"]) for row in report["causes"]],
                                 [("command 1: cannot be sent", 2)])

    def test_a_refused_connection_is_an_error(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            url = f"127.0.0.1:{unused.getsockname()[1]}"
            report = self.bots(url, duration=600, code=1)
            self.assertEqual((report["connected"], report["errors"], report["latency_ms"]), (0, 2, None))
            self.assertGreater(self.bots(url, "--reconnect", code=1, duration=3)["errors"], 2)

    def test_a_bot_that_reconnects_starts_again(self):
        report = self.against(b"on 1 close", "--reconnect", plan=b"send 1", clients=1, code=1, duration=3)
        self.assertEqual(report["connected"], 1)
        self.assertGreater(report["sent"], 1)

    def test_an_interrupt_still_gives_the_report(self):
        with serving() as url, subprocess.Popen(self.virtual(url, "--duration=600", "--timeout=600"), text=True,
                                                stdout=subprocess.PIPE, stderr=subprocess.PIPE) as bots:
            progress = bots.stderr.readline()
            bots.send_signal(signal.SIGINT)
            output, _ = bots.communicate(timeout=60)
        self.assertIn("sent/s", progress)
        self.assertRegex(output, r"(?s)10 of 10 bots connected.*p99.*no errors")

    def test_bots_that_were_held_up_past_the_end_finish(self):
        plan = b"every 10ms send 1\nevery 10ms send 2\nawait 3"
        with script(plan) as path, serving() as url:
            report = self.virtually(url, "--scenario", path, "--duration=2.5", "--timeout=2", HELD_UP_AT_MS="1500")
        self.assertEqual({row["cause"]: row["count"] for row in report["causes"]},
                         {"a bot was too far behind its schedule to finish": 10, "command 3: did not come in time": 10})

    def test_the_end_of_the_run_is_no_error_for_a_bot_that_only_listens(self):
        report = self.against(b"on 1 broadcast", "--timeout", "6", plan=b"every 50ms send 1\nloop\nawait 1",
                              duration=3)
        self.assertGreater(report["latency_ms"]["count"], 10)
        for answers, plan in [(b"on 1 broadcast", b"every 50ms send 1\nloop\nawait 2"),
                              (b"on connect send 2", b"every 1s send 3\nloop\nsend 1\nawait 2")]:
            self.against(answers, "--timeout", "3", plan=plan, duration=1, code=1)

    def test_a_long_duration_or_timeout_hides_no_progress(self):
        with serving() as url:
            self.assertGreater(len(self.virtually(url, "--timeout", "3600", "--duration", "1")["timeline"]), 3)
            with subprocess.Popen(self.virtual(url, "--duration", "86400"), stderr=subprocess.PIPE) as bots:
                ready, _, _ = select.select([bots.stderr], [], [], 20)
                bots.kill()
                self.assertTrue(ready)
                self.assertIn(b"sent/s", bots.stderr.readline())

    def test_a_scenario_that_the_end_cuts_short_is_reported(self):
        with serving() as url, script(b"wait 1min\ncall 1") as path:
            self.assertIn(b"before 10 of the bots", run_bots(url, "--scenario", path, "--duration", "0.3").stderr)
            self.assertEqual(self.bots(url, plan=b"wait 1min\ncall 1")["cut_short"], 2)
            self.assertEqual(self.bots(url, plan=b"call 1\nwait 1min", duration=3)["cut_short"], 0)

    def test_bots_that_connect_slowly_still_send_all_of_a_capture(self):
        with script(b"") as capture, serving("--listen", "ws://127.0.0.1:0") as url:
            run("connect", url, "--record", capture, "--requests", "30", text=b"1 a\n2 b\n")
            report = self.virtually(url, "--capture", capture, "--delay", "600", "--timeout", "600")
        self.assertEqual((report["sent"], report["received"], report["errors"]), (20, 20, 0))

    def test_commands_past_the_limit_of_the_table_are_judged_too(self):
        plan = b"".join(b"send %d\n" % command for command in range(1, 4097)) + b"call 5000"
        report = self.against(b"on 5000 echo", "--delay", "50", "--max-p99", "0.01", "--timeout", "600", plan=plan,
                              code=1, duration=3)
        self.assertEqual((report["errors"], report["latency_ms"]["count"]), (0, 2))

    def test_an_await_takes_a_packet_that_came_just_before_it(self):
        answers = b"on 1 send 2 go\non 1 reply 3\non 7 echo"
        for plan in [b"send 1\nwait 2s", b"call 1->3"]:
            report = self.against(answers, plan=plan + b"\nawait 2\ncall 7 ${reply}", duration=5)
            self.assertEqual(report["bytes_sent"], 2 * (14 + 14 + len("go")))
        self.against(answers, "--timeout", "3", plan=b"call 1->3\nawait 2\nawait 2", code=1, duration=3)

    def test_a_second_interrupt_gives_up_on_a_stalled_server_and_reports(self):
        with serving("--fault", "stall") as url, subprocess.Popen(
                self.virtual(url, "--duration", "600", "--timeout", "600", "--json"),
                stdout=subprocess.PIPE, stderr=subprocess.PIPE) as bots:
            bots.stderr.readline()
            bots.send_signal(signal.SIGINT)
            self.assertTrue(any(b"Ctrl-C again" in line for line in bots.stderr))
            bots.send_signal(signal.SIGINT)
            report = json.loads(bots.communicate(timeout=20)[0])
        self.assertEqual((bots.returncode, report["errors"]), (1, report["sent"]))
        self.assertGreater(report["latency_ms"]["worst"], 1000)

    def test_the_timeline_ends_with_the_run(self):
        with script(b"send 1") as path, serving() as url:
            report = self.virtually(url, "--scenario", path, "--duration", "0.39")
        self.assertAlmostEqual(report["timeline"][-1]["seconds"], 0.39, delta=0.002)

    def test_a_doubtful_result_comes_with_its_likely_cause(self):
        for plan, messages in [
            (b"call 1", [b"--layout wrong"]),
            (b"request 2", [b"write 2->3", b"paired by their order"]),
            (b"send 7\nrequest 7", [b"paired by their order"]),
        ]:
            with script(b"on 2 reply 3\non 7 echo") as answers, script(plan) as path:
                with serving("--layout", "leaf", "--script", answers) as url:
                    result = self.run_virtually(url, "--layout=leaf", "--scenario", path, "--duration=2", "--timeout=3")
            for message in messages:
                self.assertIn(message, result.stderr)

    def test_the_headline_says_when_bots_were_lost(self):
        with serving("--fault", "close", "--fault-after", "1") as url:
            self.assertIn(b"; 0 stayed to the end", run("bots", url).stdout)

    def test_a_low_limit_on_files_is_raised_or_explained(self):
        def limited(soft, hard):
            return run_bots(url, "--clients", "100", "--duration", "0.3",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)))
        with serving() as url:
            self.assertEqual(limited(64, 256).returncode, 0)
            refused = limited(64, 64)
        self.assertEqual((refused.returncode, refused.stdout), (1, b""))
        self.assertIn(b"ulimit -n 132", refused.stderr)

    def test_names_stay_text_in_the_page_and_the_json(self):
        with tempfile.TemporaryDirectory() as folder, serving() as url:
            plan, page = pathlib.Path(folder, "<img src=x>\"&\udcff\1é"), pathlib.Path(folder, "report.html")
            plan.write_text("request 1")
            report = self.bots(url, "--scenario", plan, "--html", page)
            self.assertEqual(report["scenario"], f"{folder}/<img src=x>\"&??é")
            self.assertIn("&#60;img src=x&#62;&#34;&#38;??é", page.read_text("utf-8"))

    def test_mistakes_name_their_cause(self):
        for plan, message in [
            (b"\n# note\nsned 1", 'line 3: there is no step "sned"'),
            (b"wait 5", '"5" is not a time'),
            (b"wait 2s..1s", "is not a time"),
            (b"every 0s send 1", "at least 1us"),
            (b"every 1s wait 1s", "comes send or request"),
            (b"loop\nsend 1", "line 1: the lines below loop take no time"),
            (b"request 1 -> 2", "with no spaces"),
            (b"send 1->2", "only request and call"),
            (b"send 65536", "does not fit the layout's command field"),
            (b"request 1->65536", "command 65536 does not fit"),
            (b"request 1\nsend 2 ${reply}", "line 2: ${reply} would be empty"),
            (b"send 1 ${random 1..256:u8}", "256 does not fit u8"),
            (b"loop 5", "takes no count"),
            (b"send 1 ${nmae}", "there is no value ${nmae}"),
            (b"send 1 ${bot", 'has no "}"'),
            (b"send 1 ${bot:u32}", 'there is no type "u32"'),
            (b"", "there are no steps"),
            ("send 1".encode("utf-16"), "save it as UTF-8"),
        ]:
            with self.subTest(plan), script(plan) as path, serving() as url:
                result = run("bots", url, "--scenario", path)
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr.decode())

    def test_wrong_options_are_refused(self):
        with script(b"ann\n") as names, serving() as url:
            for words, code, message in [
                ([url, "--clients", "0"], 2, "--clients"),
                ([url, "--max-p99", "100"], 2, "is in seconds"),
                ([url, "--ramp", "11"], 2, "cannot be longer"),
                ([url, "--values", f"name={names}"], 1, "has 1 values, and 10 bots"),
                ([url, "--html", f"{names}/report.html"], 1, "cannot write"),
                ([url.replace("tcp", "ftp")], 2, "ftp"),
            ]:
                result = run("bots", *words)
                self.assertEqual(result.returncode, code, result.stderr)
                self.assertIn(message, result.stderr.decode())


if __name__ == "__main__":
    unittest.main()
