"""`gamewire messages`: lists of commands, and the code that is generated from them."""
import os
import pathlib
import subprocess
import tempfile
import unittest

INCLUDE = pathlib.Path(__file__).resolve().parents[3] / "include"
SHOP = """syntax = "proto3";
package shop;
enum MsgId { reserved 9; UNSET = 0; MSG_ID_BUY_REQ = 20;
  MSG_ID_BUYACK = 21 [deprecated = true];
  MSG_ID_PING = 1; }
message BuyReq {
  uint32 item = 1;
  enum Way { CASH = 0; CARD = 5; }
}
message BuyAck { string note = 2; }
"""
BOX = "message Box { string id = 1; oneof kind { BuyReq buy = 2; BuyAck bought = 3; } }"
IN_BOX = ["--envelope", "Box", "--id-field", "id"]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("shop.proto", SHOP)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def call(self, *words, code=0):
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.returncode, code, result.stderr)
        return result.stderr if code else result.stdout

    def messages(self, names, *words, code=0):
        self.write("names.txt", names)
        return self.call(os.environ["GAMEWIRE"], "messages", *words, "--names", "names.txt", code=code)

    def listed(self, names, *words):
        return [line.split("  #")[0] for line in self.messages(names, "list", *words).splitlines()]


class Lists(Case):
    def test_each_form_of_a_line_is_read(self):
        for text in ["7 Chat", "\ufeff7,Chat,talk\r\n", "Chat = 7,", "#define Chat 0x07u // 8 x", '"7";"Chat"',
                     "Commands 2024 list\nid\tname\n7\tChat", "| 7 | Chat |", "/* 8 Old\n */ 7 Chat # talk",
                     "// a /* b\n7 Chat", "7\u00a0Chat\u00a0", "enum { Chat = 7 };", "\ufeff# 5 things\r7 Chat",
                     "Client -> Server\n7,Chat,client -> server", 'enum Id {\nChat(7, "room 8"); }',
                     "Chat = 7,\nBuy = Base + 1,\nSell = Base | 2,\n#define JOIN (BASE << 3)"]:
            with self.subTest(text):
                self.assertEqual(self.listed(text), ["7 Chat"])

    def test_a_number_that_c_reads_as_octal_is_refused(self):
        for text in ["Join = 010,", "#define JOIN 010", "  # define JOIN (010u)", "enum { Chat = 7, Join=08 };",
                     "1 Chat -> Join = 00", 'syntax = "proto3"; enum Id { JOIN = 010; }']:
            with self.subTest(text):
                self.assertIn("names.txt, line 2: a number with a leading zero",
                              self.messages("\n" + text, "list", code=1))
        self.assertIn("line 1: a number with a leading zero", self.messages("\ufeff#define JOIN 010", "list", code=1))
        self.assertEqual(self.listed("A = 0,\nB = 0x01\n010 C\nD,011\n012=E"), ["0 A", "1 B", "10 C", "11 D", "12 E"])

    def test_a_line_may_hold_a_whole_enum(self):
        self.assertEqual(self.listed("enum Id { Chat = 7, Move = 8 };"), ["7 Chat", "8 Move"])

    def test_an_enums_labels_count_on_as_in_c(self):
        for text in ["enum { A = 7, B, C, D = 0x10, E };",
                     "typedef enum Id {\r\n A=7, // 1\r\n B,\r\n\r\n C,D=16,E,} Id;",
                     "enum class Id : std::uint16_t\n{\n#region All\nA = 7u,\nB,\nC,\nD = 16,\nE\n#endregion\n}\nF",
                     "enum One { A = 7, B, C }; enum Color { RED, BLUE }; enum Two { D = 16, E }"]:
            with self.subTest(text):
                self.assertEqual(self.listed(text), ["7 A", "8 B", "9 C", "16 D", "17 E"])

    def test_no_label_counts_on_from_an_unknown_number(self):
        for gap in ["B = A + 5,", "B = 1 << 4,", "B = A,", "B = -1,", "B =\n A,", "#ifdef X\nB,\n#endif", "MORE(X, Y)",
                    "B = 9\n + 1,", "#include \"more.inc\"", "MORE\n", "B = 0x10 |\nF,", "B = 2\nOLD,",
                    "B = 1\t<< 4,", "B = 8 / 2,", "B(5),"]:
            with self.subTest(gap):
                listed = self.listed(f"enum {{ A = 1,\n{gap}\nC, D = 20, E }}")
                self.assertEqual([line for line in listed if line[-1] in "ACDE"], ["1 A", "20 D", "21 E"])
        self.assertEqual(self.listed("enum { A = 0xFFFFFFFF, B }"), ["4294967295 A"])

    def test_only_a_files_one_enum_starts_at_zero(self):
        self.assertEqual(self.listed('enum Id { A,\n[Show(Order = 50, Name = "x")]\n[Old] B, C }'),
                         ["0 A", "1 B", "2 C"])
        self.assertEqual(self.listed("enum Color { RED }; enum Fault { OK = 0, BAD }; enum Id { A = 1, B }"),
                         ["0 OK", "1 A", "2 B"])

    def test_notes_may_follow_a_labels_comma(self):
        self.assertEqual(self.listed("enum {\nA = 1, -> B\nB, (received)\nC, (no body)\n}"),
                         ["1 A -> 2 B", "2 B (received)", "3 C (no body)"])

    def test_only_the_last_label_needs_no_message(self):
        text = "enum { BuyReq = 1, Ping, BuyAck }\n"
        self.assertIn("Ping matches no message", self.messages(text, "list", "--proto", "shop.proto", code=1))
        self.assertEqual(self.listed(text + "Ping (no body)", "--proto", "shop.proto")[1], "2 Ping (no body)")
        self.assertEqual(self.listed("enum { ID_BUY_REQ = 20, ID_BUY_ACK, COUNT }", "--proto", "shop.proto"),
                         ["20 BuyReq", "21 BuyAck"])

    def test_the_fields_of_a_proto_file_are_not_commands(self):
        self.assertEqual(self.listed(SHOP), ["0 UNSET", "20 MSG_ID_BUY_REQ", "21 MSG_ID_BUYACK", "1 MSG_ID_PING"])
        self.assertIn("--names-enum", self.messages(SHOP + "enum Color { RED = 0; }", "list", code=1))

    def test_a_reply_has_its_own_number_or_else_its_requests(self):
        self.assertEqual(self.listed("1 A -> B\n2 B"), ["1 A -> 2 B", "2 B"])
        self.assertEqual(self.listed("1 A \u2192 B\n1 B"), ["1 A (sent) -> 1 B", "1 B (received)"])
        self.assertEqual(self.listed("1 A -> Ok\n2 B -> Ok"),
                         ["1 A (sent) -> 1 Ok", "2 B (sent) -> 2 Ok", "1 Ok (received)", "2 Ok (received)"])

    def test_a_name_with_a_control_character_is_declared_once(self):
        self.assertEqual(self.listed("1 A\x16 -> 2 B\x16"), ["1 A? -> 2 B?", "2 B?"])

    def test_an_enum_matches_messages_and_a_list_adds_to_it(self):
        words = ["--proto", "shop.proto", "--names-enum", "MsgId"]
        self.assertEqual(self.listed("BuyReq -> BuyAck\nPing (no body)", *words),
                         ["20 BuyReq -> 21 BuyAck", "21 BuyAck", "1 PING (no body)"])

    def test_a_sparse_envelope_still_fits_a_layout(self):
        fields = "".join(f"BuyReq f{number} = {number};" for number in range(10, 300, 10))
        self.write("shop.proto", SHOP + "message Box { int32 id = 55; oneof kind {" + fields + "} }")
        listed = self.listed("f10 -> f20", "--proto", "shop.proto", "--envelope", "Box", "--id-field", "id")
        self.assertEqual(listed[:2], ["# The layout ends with: oneof=10..50,60..290 id=55:varint", "10 f10 -> 20 f20"])

    def test_an_envelope_may_answer_with_its_id_alone(self):
        self.write("shop.proto", SHOP + BOX)
        expected = ["# The layout ends with: oneof=2..3 id=1:string", "2 BuyReq -> 0 Ack", "3 BuyAck -> 0 Ack",
                    "0 Ack (received) (no body)"]
        for names in ["BuyReq -> Ack (no body)\nBuyAck -> Ack (no body)", "BuyReq -> Ack\nBuyAck -> Ack (no body)",
                      "BuyReq -> 0 Ack (no body)\nBuyAck -> Ack", "\n".join(expected)]:
            with self.subTest(names):
                self.assertEqual(self.listed(names, "--proto", "shop.proto", *IN_BOX), expected)
        for names, fault in [("BuyReq -> Ack", "Ack is not in the envelope's oneof"),
                             ("BuyReq -> 9 Ack (no body)", "Ack is not in the envelope's oneof"),
                             ("BuyReq -> 0 BuyAck", "BuyAck is not in the envelope's oneof"),
                             ("BuyReq -> 0 Ack", "Ack matches no message"),
                             ("BuyReq -> Ack (no body)\nBuyAck -> Ok (no body)", "line 2: Ok and Ack are both")]:
            with self.subTest(names):
                self.assertIn(fault, self.messages(names, "gen", "--proto", "shop.proto", *IN_BOX, code=1))

    def test_a_mistake_stops_generation_at_its_line(self):
        for names, expected in [("1 BuyReq\n2 BuyAkc", "line 2: BuyAkc matches no message; the nearest is BuyAck"),
                                ("\n1 BuyReq -> BuyAkc", "line 2: BuyAkc matches no message"),
                                ("1 BuyReq\n1 BuyAck (sent)", "line 2: BuyAck and BuyReq (names.txt, line 1) both"),
                                ("BuyReq -> BuyAck", "line 1: BuyReq has no number"),
                                ("1 BuyReq ->", "line 1: -> needs a name"),
                                ("BuyReq (sent) -> 5", "line 1: -> needs a name"),
                                ("4294967296 BuyReq", "line 1: a command has at most 32 bits")]:
            with self.subTest(names):
                self.assertIn("names.txt, " + expected, self.messages(names, "gen", "--proto", "shop.proto", code=1))
        self.assertIn("shop.proto, line 5: MSG_ID_PING matches no message",
                      self.messages("BuyReq (sent)", "gen", "--proto", "shop.proto", "--names-enum", "MsgId", code=1))

    def test_a_fault_in_a_proto_file_is_named(self):
        for text, expected in [('syntax = "proto3";\nmessage A { Lost x = 1; }', "shop.proto, line 2"),
                               ('syntax = "proto3"; import "lost.proto";', "cannot find lost.proto")]:
            self.write("shop.proto", text)
            self.assertIn(expected, self.messages("1 A", "list", "--proto", "shop.proto", code=1))


class Code(Case):
    def generate(self, language, names, *words):
        self.messages(names, "gen", "--lang", language, "--proto", "shop.proto", "-o", "msg.h", *words)
        self.call("protoc", f"--{language}_out=.", "shop.proto")

    def compile(self, language, text, code=0):
        self.write(f"use.{language}", '#include "msg.h"\n' + text)
        compiler = ["cc", "-std=c11"] if language == "c" else ["c++", "-std=c++17", "-fno-exceptions", "-fno-rtti"]
        return self.call(*compiler, "-fsyntax-only", f"-I{INCLUDE}", f"use.{language}", code=code)

    def test_a_wrong_type_fails_the_build_in_c(self):
        self.generate("c", "1 BuyReq -> BuyAck")
        start = ("void on(gw_client *, const Shop__%s *, void *);\n"
                 "void replied(gw_client *, const Shop__%s *, const gw_reply *, void *);\n"
                 "void use(Shop__%s *sent, Shop__%s *asked) { msg_on_buy_ack(0, on, 0); msg_send_buy_req(0, sent, 0);\n"
                 "msg_request_buy_req(0, asked, replied, 0, 0, 0); }")
        right = ("BuyAck", "BuyAck", "BuyReq", "BuyReq")
        self.compile("c", start % right)
        for i in range(4):
            self.assertIn("_Generic", self.compile("c", start % (*right[:i], right[3 - i], *right[i + 1:]), code=1))

    def test_a_wrong_type_fails_the_build_in_cpp(self):
        self.generate("cpp", "1 BuyReq -> BuyAck")
        errors = self.compile("cpp", """void use(gw::client &c) {
            msg::on_buy_ack(c, [](const shop::BuyReq &) {});
            msg::send_buy_req(c, shop::BuyAck());
            msg::request_buy_req(c, {}, [](const shop::BuyReq *, const gw_reply &) {}); }""", code=1)
        for expected in ["must take this command's message", "use.cpp:4", "must take a pointer to this request's"]:
            self.assertIn(expected, errors)

    def test_a_reply_with_only_an_id_is_not_unwrapped(self):
        self.write("shop.proto", SHOP + BOX)
        self.generate("c", "BuyReq -> Ack (no body)", *IN_BOX)
        self.assertIn('gw_no_body, "Ack", 0u, NULL, 0, false)', (self.folder / "msg.h").read_text())
        self.compile("c", """void done(gw_client *, const gw_no_body *, const gw_reply *, void *);
            void use(Shop__BuyReq *buy) { msg_request_buy_req(0, buy, done, 0, 0, 0); }""")
        self.generate("cpp", "BuyReq -> Ack (no body)", *IN_BOX)
        self.compile("cpp", """void use(gw::client &c) {
            msg::request_buy_req(c, {}, [](const gw::no_body *, const gw_reply &) {}); }""")

    def test_no_name_breaks_the_code(self):
        self.write("shop.proto",
                   'syntax = "proto3"; message class { message int {} } message client {} message Names {}')
        hostile = ['*/#error ??/', "\\", "%s%n", "名", "字", "9lives", "a b", "A_B", "a_b_11", "NULL", "count"]
        names = "1 class -> 2 class.int\n3 client\n4 Names -> Names\n" + "".join(
            f"{5 + i} {name} (no body)\n" for i, name in enumerate(hostile))
        for language in ["c", "cpp"]:
            self.generate(language, names)
            self.compile(language, "")


if __name__ == "__main__":
    unittest.main()
