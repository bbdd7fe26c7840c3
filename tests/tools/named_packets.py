"""Packets by name and as JSON, in connect, serve and bots."""
import contextlib
import json
import os
import pathlib
import re
import tempfile
import unittest

from network import run, run_bots, script, serving

HAS_PROTOBUF = os.environ["GAMEWIRE_HAS_PROTOBUF"] == "1"
PROTO = """syntax = "proto3";
enum Code { OK = 0; BANNED = 1; }
enum MsgId { MSG_NONE = 0; MSG_WALK_REQ = 3; }
message Place { int32 x = 1; }
message LoginReq { string user = 1; }
message LoginAck { string token = 1; Code code = 2; Place at = 3; int64 gold = 4; bool fresh = 5;
                   map<string, Code> codes = 6; repeated LoginAck others = 7; }
message WalkReq { string who = 1; Place to = 2; int64 gold = 3; bool fresh = 4; }
message Connect {}
message Envelope {
  string cid = 1;
  oneof message { LoginReq login = 2; LoginAck welcome = 3; WalkReq walk = 7; }
}
"""
NAMES = "100 LoginReq -> 101 LoginAck\n7 WalkReq\n9 Connect\n"
TOKEN = 'a"}, \\ ${bot}\n勇'
WELCOME = {"token": TOKEN, "at": {"x": 4}, "gold": "-9007199254740993", "fresh": True}
ANSWERS = f"on LoginReq reply LoginAck {json.dumps(WELCOME)}\non any echo\n"


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.proto = ["--proto", self.file("game.proto", PROTO)]
        self.names = ["--layout", "leaf", "--names", self.file("names.txt", NAMES)]
        self.typed = self.names + self.proto
        self.wrapped = ["--layout", "protobuf", *self.proto, "--envelope", "Envelope", "--id-field", "cid"]

    def file(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return str(self.folder / name)

    @contextlib.contextmanager
    def server(self, words, answers=ANSWERS):
        with script(answers.encode()) as path, serving(*words, "--script", path) as url:
            yield url

    def check(self, result, code, output=None, message=""):
        self.assertEqual(result.returncode, code, result.stderr)
        self.assertIn(message, result.stderr.decode())
        if output is not None:
            self.assertEqual(result.stdout.decode(), output)

    def bots(self, url, words, plan):
        return run_bots(url, *words, "--clients", "2", "--duration", "0.3", "--quiet",
                        *(["--scenario", self.file("plan.txt", plan)] if plan else []))


class Names(Case):
    def test_a_name_is_followed_by_a_raw_body(self):
        with self.server(self.names, "on LoginReq reply LoginAck ok\\n \non any echo") as url:
            self.check(run("connect", url, *self.names, text=b"login_req a\n7 {b}\nWalkReq\n8 c\n"), 0,
                       "LoginAck ok\\n \nWalkReq {b}\nWalkReq\n8 c\n")

    def test_each_of_thousands_of_names_has_its_own_number_though_some_end_alike(self):
        names = [f"{group}.Item{number}" for number in range(1500) for group in ("shop", "bag")]
        listed = self.file("many.txt", "".join(f"{number} {name}\n" for number, name in enumerate(names)))
        with serving("--layout", "leaf", "--names", listed) as url:
            lines = "".join(f"{name.upper().replace('ITEM', 'ITEM_')}\n{number}\n" for number, name in enumerate(names))
            self.check(run("connect", url, "--layout", "leaf", "--names", listed, text=lines.encode()), 0,
                       "".join(f"{name}\n" * 2 for name in names))

    def test_a_dissector_takes_only_the_commands_from_a_proto_file(self):
        proto = self.file("ids.proto", "enum Id {\n  CHAT = 7;\n}\nmessage Chat {\n  string text = 1;\n}\n")
        made = run("dissector", "--layout", "leaf", "--names", proto)
        self.check(made, 0)
        self.assertEqual(set(re.findall(r'\[(\d+)\] = { name = "(\w+)"', made.stdout.decode())), {("7", "CHAT")})
        self.check(run("dissector", "--names", self.proto[1]), 1, "", "--names-enum")

    def test_a_request_waits_for_the_reply_in_the_list(self):
        with self.server(self.names, "on LoginReq reply LoginAck ok") as url:
            self.check(run("connect", url, *self.names, "--requests", "30", text=b"LoginReq\n"), 0, "LoginAck ok\n")
            self.check(self.bots(url, self.names, "call LoginReq a\ncheck reply == ok\ncall 100"), 0)

    def test_the_clients_own_errors_have_names(self):
        with self.server(self.names, "on WalkReq echo") as url:
            self.check(run("connect", url, *self.names, "--requests", "0.05", text=b"LoginReq\n"), 1, "", "LoginReq")

    def test_a_command_may_share_its_name_with_a_trigger(self):
        with self.server(self.names, "on connect send WalkReq a\non Connect send WalkReq b") as url:
            self.check(run("connect", url, *self.names, text=b"Connect\n"), 0, "WalkReq a\nWalkReq b\n")

    def test_options_take_names(self):
        capture = str(self.folder / "run.pcapng")
        with self.server(self.names, "on LoginReq reply LoginAck ok") as url:
            self.check(run("connect", url, *self.names, "--record", capture, "--blank", "LoginReq",
                           text=b"LoginReq secret\n"), 0, "LoginAck ok\n")
            self.assertNotIn(b"secret", pathlib.Path(capture).read_bytes())
            self.check(run("connect", url, *self.names, "--varying", "LoginRek"), 2, "", "LoginReq")

    def test_every_report_has_names(self):
        words = ["--layout", "leaf", "--names", self.file("odd.txt", "7 AVeryLongWalkRequest\n")]
        page = self.folder / "report.html"
        with serving("--layout", "leaf") as url:
            text = self.bots(url, [*words, "--html", str(page)], "call 7 a\ncall 8 b").stdout.decode().splitlines()
            rows = json.loads(self.bots(url, [*words, "--json"], "call 7 a\ncall 8 b").stdout)["commands"]
        self.assertEqual([line.split()[0] for line in text[3:5]], ["AVeryLongWalkRequest", "8"])
        self.assertEqual(len(text[2]), len(text[3]))
        self.assertEqual([(row["command"], row.get("name")) for row in rows], [(7, "AVeryLongWalkRequest"), (8, None)])
        self.assertIn(">AVeryLongWalkRequest<", page.read_text(encoding="utf-8"))

    def test_a_field_needs_proto(self):
        self.check(self.bots("127.0.0.1:0", self.names, "call 7\nsend 7 ${reply.who}"), 1, "", "needs --proto")

    @unittest.skipIf(HAS_PROTOBUF, "this build has libprotobuf")
    def test_proto_says_what_it_needs(self):
        self.check(run("serve", *self.typed), 1, "", "libprotobuf")


@unittest.skipUnless(HAS_PROTOBUF, "needs libprotobuf")
class Messages(Case):
    def test_json_becomes_protobuf_and_back(self):
        with serving("--layout", "leaf") as url:
            self.check(run("connect", url, *self.typed, text=b'WalkReq {"who": "a"}\n7 \\n\\x01b\nWalkReq\n'), 0,
                       'WalkReq {"who":"a"}\nWalkReq {"who":"b"}\nWalkReq {}\n')
            self.check(run("connect", url, "--layout", "leaf", *self.proto, "--names-enum", "MsgId",
                           text=b"3 \\n\\x01b\n"), 0, 'WalkReq {"who":"b"}\n')
        with self.server(self.typed, 'on connect send WalkReq {"who": "a"}') as url:
            self.check(run("connect", url, "--layout", "leaf", "--hex"), 0, "7 0a0161\n")

    def test_a_heartbeat_is_a_message(self):
        with serving("--layout", "leaf") as url, self.server(self.typed, "on WalkReq send LoginAck") as answering:
            self.check(run("connect", answering, *self.typed, "--heartbeat", 'WalkReq {"who": "a"}', "--interval",
                           "0.05", "--silence", "30", "--count", "1"), 0, "LoginAck {}\n")
            self.check(run("connect", url, *self.typed, "--heartbeat", 'WalkReq {"whom": 1}'), 2, "", "whom")

    def test_a_misspelling_is_named_and_nothing_is_sent(self):
        with serving("--layout", "leaf") as url:
            for line, word in [("WalkRek {}", "WalkRek"), ('WalkReq {"whu": "a"}', "whu"), ("WalkReq a", "JSON")]:
                with self.subTest(line):
                    self.check(run("connect", url, *self.typed, text=line.encode()), 1, "", word)
                    self.check(self.bots(url, self.typed, "send " + line), 1, "", word)
                    self.check(run("serve", *self.typed, "--script", self.file("s", "\non 7 send " + line)), 1, "",
                               "line 2")
            for line, word in [('send WalkReq {"gold": ${reply.gold}, "whu": 1}', "whu"),
                               ('send WalkReq {"who": "${reply.tokn}"}', "tokn"), ("check reply.cod == 1", "cod"),
                               ('send WalkReq {"gold": ${bot:u8}}', "no type"), ("check reply.code 1", "==")]:
                with self.subTest(line):
                    self.check(self.bots(url, self.typed, "call LoginReq\n" + line), 1, "", word)

    def test_a_body_that_does_not_parse_is_shown_raw(self):
        with serving("--layout", "leaf") as url:
            self.check(run("connect", url, *self.typed, text=b"7 \\xff\nWalkReq\n"), 0, "7 \\xff\nWalkReq {}\n",
                       "does not parse as WalkReq, so it is shown raw: the 1 byte is not a valid WalkReq")

    def test_an_envelope_adds_its_words_to_the_layout(self):
        for layout in ["protobuf", "length:u32be body", "send length:u8 body; receive length:u16le body"]:
            words = [*self.wrapped, "--layout", layout]
            with self.subTest(layout), self.server(words, 'on LoginReq reply LoginAck {"gold": 5}') as url:
                self.check(run("connect", url, *words, "--requests", "30", text=b"LoginReq\n"), 0,
                           'LoginAck {"gold":"5"}\n')

    def test_a_bot_uses_the_fields_of_a_reply_whatever_they_hold(self):
        plan = """call LoginReq {"user": "player${bot}"}
            check reply.code == OK
            check reply.at.x != 5
            call WalkReq {"who": %s, "to": ${reply.at}, "gold": ${reply.gold}, "fresh": ${reply.fresh}}
            check reply.who == a"}, \\\\ \\x24{bot}\\n勇
            check reply.to.x == 4
            check reply.gold == -9007199254740993
            check reply.fresh == "true"
            """
        for words in [self.typed, self.wrapped]:
            for who in ['"${reply.token}"', "${reply.token}"]:
                with self.subTest(who), self.server(words) as url:
                    result = self.bots(url, [*words, "--json"], plan % who)
                    self.check(result, 0)
                    self.assertEqual(json.loads(result.stdout)["received"], 4)

    def test_a_failed_check_is_an_error_in_the_report(self):
        with self.server(self.typed) as url:
            result = self.bots(url, [*self.typed, "--json"], "call LoginReq\ncheck reply.code == BANNED")
        self.check(result, 1)
        self.assertEqual(json.loads(result.stdout)["causes"], [
            {"cause": "command LoginAck: the check on line 2 failed", "count": 2,
             "example": 'it is "OK", not "BANNED"'}])

    def test_another_message_than_the_listed_reply_fails_the_request(self):
        cause = "answered with WalkReq, and not with LoginAck"
        listed = ["--names", self.file("replies.txt", "LoginReq -> LoginAck")]
        for words in [[*self.typed, "--layout", "gamewire"], self.wrapped + listed]:
            with self.subTest(words), self.server(words, 'on LoginReq reply WalkReq {"who": "a"}') as url:
                for count in [[], ["--count", "1"]]:
                    self.check(run("connect", url, *words, "--requests", "30", *count, text=b"LoginReq\n"), 1,
                               'WalkReq {"who":"a"}\n', cause)
                for plan, sent in [("call LoginReq\nsend WalkReq", 2), ("request LoginReq\nsend WalkReq", 4)]:
                    result = self.bots(url, [*words, "--json"], plan)
                    self.check(result, 1)
                    report = json.loads(result.stdout)
                    self.assertEqual((report["sent"], report["errors"], report["causes"][0]["cause"]),
                                     (sent, 2, "command LoginReq: " + cause))

    def test_a_check_against_a_label_that_the_enum_lacks_is_refused(self):
        for line, message in [("code != BANED", 'line 2: the enum Code has no label "BANED"; the nearest is BANNED'),
                              ("code == OKK", "OKK"), ("others[0].codes[a] != OKK", "OKK"), ("code != 0", "write OK")]:
            with self.subTest(line):
                self.check(self.bots("127.0.0.1:0", self.typed, "call LoginReq\ncheck reply." + line), 1, "", message)
        with self.server(self.typed) as url:
            self.check(self.bots(url, self.typed, "call LoginReq\ncheck reply.code != 7\n"
                                 "check reply.code == ${reply.code}"), 0)

    def test_a_listed_name_that_matches_no_message_is_refused(self):
        words = [*self.proto, "--names", self.file("slip.txt", "7 WalkReq\n61 Plase\n")]
        for command in [["connect", "127.0.0.1:0"], ["bots", "127.0.0.1:0"], ["serve"], ["messages", "list"]]:
            with self.subTest(command):
                self.check(run(*command, *words), 1, "", "slip.txt, line 2: Plase matches no message")

    def test_with_a_request_field_only_numbered_packets_of_a_capture_are_requests(self):
        capture, words = str(self.folder / "run.pcapng"), [*self.typed, "--layout", "gamewire"]
        for verb, requests in [("send", []), ("request", ["--requests", "30"])]:
            with self.subTest(verb), self.server(words) as url:
                self.check(run("connect", url, *words, *requests, "--record", capture, "--blank", "LoginReq",
                               text=b'LoginReq {"user": "a"}\nWalkReq\n'), 0)
                plan = run("bots", *words, "--capture", capture, "--print-scenario").stdout.decode()
                self.assertEqual([line for line in plan.splitlines() if not line.startswith(("#", "wait"))],
                                 [verb + " LoginReq {}", verb + " WalkReq {}"])
                self.check(self.bots(url, words, plan), 0)

    def test_a_check_may_have_a_comment_and_a_quoted_key(self):
        answers = 'on LoginReq reply LoginAck {"token": "a # b", "codes": {"gold": 1, "a.b": 1}}'
        plan = """call LoginReq
            check reply.code == OK # fine
            check reply.token == "a # b" # the "whole" text
            check reply.token != a#b
            check reply.codes["gold"] == BANNED
            check reply.codes["a.b"] == ${reply.codes[gold]}
            """
        with self.server(self.typed, answers) as url:
            self.check(self.bots(url, self.typed, plan), 0)

    def test_a_capture_is_printed_as_messages(self):
        capture = str(self.folder / "run.pcapng")
        with self.server(self.typed) as url:
            self.check(run("connect", url, *self.typed, "--record", capture, text=b'LoginReq {"user": "${a}"}'), 0)
            plan = run("bots", *self.typed, "--capture", capture, "--print-scenario").stdout.decode()
            self.assertIn('request LoginReq {"user":"\\u0024{a}"}\n', plan)
            self.check(self.bots(url, self.typed, plan), 0)

    def test_the_default_scenario_sends_the_first_request(self):
        for words in [self.typed, self.wrapped]:
            with self.server(words) as url:
                result = self.bots(url, [*words, "--json"], None)
            self.check(result, 0)
            self.assertEqual([row["name"] for row in json.loads(result.stdout)["commands"]], ["LoginReq", "LoginAck"])


if __name__ == "__main__":
    unittest.main()
