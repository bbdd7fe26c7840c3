"""Declared types, and inferred ones."""
import unittest

from tables import TableTest, one_column


class Values(TableTest):
    def check(self, kind, cells, expected, *options, **layout):
        with self.subTest(kind=kind, cells=cells):
            self.assertEqual(repr(self.column(kind, cells, *options, **layout)), repr(expected))

    def test_inference_never_changes_a_value(self):
        for cells in [["007", "8"], ["+49", "1"], ["0x10"], ["5%"], ["1", "18446744073709551616"], ["12:30"], ["1e999"],
                      ["-1", "18446744073709551615"], ["0.5", "9007199254740993"], ["0.12345678901234567891"], ["NaN"],
                      ["1,2", "3,4"], ["101,102,103"], ["192.168.100.200"], ["2022.3.10"], [" a "], ["yes", "no"],
                      ["2025-02-30"], ["2025-01-01T00:00:00+08:00"], ["1", "true"], ["100 200"]]:
            self.check(None, cells, cells)

    def test_inference_finds_the_type(self):
        self.check(None, ["9007199254740993", "", "-5"], [9007199254740993, None, -5])
        self.check(None, ["18446744073709551615"], [2**64 - 1])
        self.check(None, ["1", "2.5", "1e3", "0.30000000000000004"], [1.0, 2.5, 1000.0, 0.1 + 0.2])
        self.check(None, ["TRUE", "false", " "], [True, False, None])
        self.check(None, ["a", ""], ["a", None])
        self.check(None, ["31/01/2024", "03/04/2025"], ["2024-01-31", "2025-04-03"])
        self.check(None, ["2024-01-31", "2024-01-31 10:00"], ["2024-01-31T00:00:00", "2024-01-31T10:00:00"])
        self.check(None, ["1,234.5", "2,000"], [1234.5, 2000.0])
        self.check(None, ["12,5", "1,234"], [12.5, 1.234], separator=";")

    def test_a_fraction_is_the_nearest_double_however_many_digits_it_has(self):
        cells = ["0.1", "-4.35", "-0.0", "1200.0625", "99999999.9999999", "0.30000000000000004", "123456789.12345678"]
        self.assertEqual(self.column("double", cells), [float(cell) for cell in cells])
        self.assertEqual(self.column("double", ["1.200", "7"], "--decimal", ","), [1200, 7])
        self.assertEqual(self.column(None, ["1.5", "01.5"]), ["1.5", "01.5"])

    def test_every_row_of_a_long_column_counts_for_its_type(self):
        for position in [0, 15, 16, 49]:
            for cell, value in [(str(-2**40), -2**40), ("", None), ("0.5", 0.5)]:
                cells = ["1"] * position + [cell] + ["1"] * (49 - position)
                self.assertEqual(self.column(None, cells), [1] * position + [value] + [1] * (49 - position))
        self.assertEqual(self.column(None, ["a"] * 40 + ["", "7"])[-2:], [None, "7"])

    def test_an_inferred_number_keeps_its_spelling(self):
        self.check(None, ["1.10", "1.1", "1e3", "2", "", ".50"], [1.1, 1.1, 1000.0, 2.0, None, 0.5])
        self.assertEqual([line.split()[-1] for line in self.table("dump", "out.gwt", "t").splitlines()],
                         ["1.10}", "1.1}", "1e3}", "2.0}", "null}", "0.5}"])
        self.assertEqual(self.rows("id,min_version,AppVersion,conversion\n1,1.10,2.0,1.10\n"),
                         [{"id": 1, "min_version": "1.10", "AppVersion": "2.0", "conversion": 1.1}])

    def test_a_version_is_text_whatever_its_last_digit(self):
        self.assertEqual([row["version"] for row in self.rows("id,version\n1,1.9\n2,1.11\n")], ["1.9", "1.11"])
        self.assertEqual(self.rows("id,version\n1,3\n"), [{"id": 1, "version": 3}])
        self.assertEqual(self.rows([{"id": 1, "version": 1.5}], name="t.json"), [{"id": 1, "version": 1.5}])

    def test_one_slip_in_a_column_of_numbers_is_pointed_out(self):
        self.column(None, ["1", "12x", "3"])
        self.assertIn('cell B3: warning: "12x" makes this column text', self.warnings)
        self.assertIn("1 problem", self.refusal(one_column(None, ["1", "12x", "3"]), "--strict"))

    def test_an_ambiguous_cell_is_an_error_until_an_option_settles_it(self):
        for kind, cells in [(None, ["1,234"]), ("int", ["1,234"]), ("int", ["1.000"]), ("float", ["1.5", "1,234"]),
                            (None, ["03/04/2025"]), ("date", ["13/01/2025", "01/13/2025", "03/04/2025"])]:
            self.assertIn(f'"{cells[-1]}" is ambiguous', self.refusal(one_column(kind, cells)))
        self.assertIn("ambiguous", self.refusal(one_column(None, ["1.234"], ";")))
        self.assertIn("ambiguous", self.refusal(one_column("float[]", ["1,5"], ";")))
        self.assertIn("ambiguous", self.refusal(one_column(None, ["3.500", "20"], "\t")))
        self.assertEqual(self.rows("id\ta\tb\n1\t3.125\t0.5\n"), [{"id": 1, "a": 3.125, "b": 0.5}])
        self.check(None, ["1,234"], [1234], "--decimal", ".")
        self.check(None, ["1,234"], [1.234], "--decimal", ",")
        self.check(None, ["03/04/2025"], ["2025-03-04"], "--dates", "mdy")

    def test_declared_types_take_the_usual_spellings(self):
        self.check("Bool", ["TRUE", "0", "yes", "否"], [True, False, True, False])
        self.check("int", ["007", "+1", "12.0", "1e3", "0xFF", "1\u00a0000", "-0"], [7, 1, 12, 1000, 255, 1000, 0])
        self.check("long", ["-9223372036854775808"], [-2**63])
        self.check("float", ["0.1", "12,5", "15%", "1.234,5", ".5"], [0.1, 12.5, 0.15, 1234.5, 0.5])
        self.check("date", ["2024-1-31", "2024/01/31", "31.01.2024", "1/31/2024", "31 Jan 2024", "January 31, 2024",
                            "31-jan-2024", "2024年1月31日", "2024-01-31 00:00:00"], ["2024-01-31"] * 9)
        self.check("datetime", ["2024-01-31T22:05:00Z", "1/31/2024 10:05 PM", "2024-02-01 06:05+08:00"],
                   ["2024-01-31T22:05:00"] * 3)
        self.check("time", ["9:05", "100:00:01.5"], ["09:05:00", "100:00:01.500"])
        self.check("enum(low, High=5, top)", ["HIGH", "6", " low"], ["High", "top", "low"])
        self.check("string", ["007", ""], ["007", ""])

    def test_lists_nulls_and_defaults(self):
        self.check("int[]", ["1|2", "1;2;", "1, 2", "[1,2]", "3", ""], [[1, 2]] * 4 + [[3], []])
        self.check("list<string>", ["a, b|c"], [["a, b", "c"]])
        self.check("string[]?#sep=/", ["a,b/c", ""], [["a,b", "c"], None])
        self.check("float[]", ["1,5;2"], [[1.5, 2.0]], separator=";")
        self.check("short?", ["", "1"], [None, 1])
        self.check("int=5", ["", "1"], [5, 1])
        self.check("string=#fff", [""], ["#fff"])
        self.check("date[]#default=2025-01-02", [""], [["2025-01-02"]])

    def test_a_mark_inside_the_items_of_one_cell_separates_none_in_another(self):
        self.assertEqual(self.column("float[]", ["1,5;2,5", "3,5"], "--decimal", ","), [[1.5, 2.5], [3.5]])
        self.assertEqual(self.column("string[]", ["Hi, me", "Hi, you|Bye"]), [["Hi, me"], ["Hi, you", "Bye"]])
        self.assertEqual(self.column("int[]", ["1;2", "100,200", "1,0"]), [[1, 2], [100, 200], [1, 0]])
        self.assertIn("ambiguous", self.refusal(one_column("int[]", ["1,000"])))

    def test_a_list_that_has_two_readings_is_refused(self):
        for kind, cell, advice in [("float[]", "1,2|3,4", "--decimal ,"), ("int[]", "1 200", "#sep=space"),
                                   ("enum(a|b)", "a|b", "end the type in []"), ("string[]", r'[""a\n""]', "an escape")]:
            self.assertIn(advice, self.refusal(one_column(kind, [cell])))
        self.check("int[]#sep=space", ["1 200"], [[1, 200]])
        self.check("int[]#sep=|", ["1 200|5"], [[1200, 5]])

    def test_a_list_may_stand_in_quotes(self):
        self.assertEqual(self.rows('id,v\nint,int[]\n1,"""2,3"""\n'), [{"id": 1, "v": [2, 3]}])
        self.assertIn("is ambiguous", self.refusal('id,v\nint,int[]\n1,"""1,000"""\n'))
        for cell in ['"""a,b"""', '"c,""a,b"""']:
            self.assertIn("split inside its quotes", self.refusal(f"id,v\nint,string[]\n1,{cell}\n", "--strict"))
        self.assertEqual(self.rows('id,v\nint,string[]\n1,"""a""|""b"" c|5"""\n', "--strict"),
                         [{"id": 1, "v": ['"a"', '"b" c', '5"']}])

    def test_a_list_of_text_may_have_brackets_or_a_wide_mark(self):
        self.check("string[]", ['[""a, b"", ""c""]', "['x']", "[]", "[p, q]", "[Boss]", "[b]x[/b]"],
                   [["a, b", "c"], ["x"], [], ["p", "q"], ["[Boss]"], ["[b]x[/b]"]])
        self.check("StringArray", ["火，冰"], [["火，冰"]])
        self.assertIn("#sep=，", self.warnings)
        self.check("string[]#sep=，", ["火，冰（大），二"], [["火", "冰（大）", "二"]], "--strict")

    def test_a_date_is_inferred_only_where_every_cell_is_a_plausible_one(self):
        for cells in [["1001/2/5", "1002/10/20"], ["2001/2/5", "3001/2/5"], ["1001-10-20"], ["20/2/5000"]]:
            self.check(None, cells, cells)
        self.check(None, ["2024/2/5", "9999-12-31", "1215-06-15"], ["2024-02-05", "9999-12-31", "1215-06-15"])
        self.check("date", ["1001/2/5"], ["1001-02-05"])

    def test_a_zones_sign_applies_to_its_minutes_too(self):
        self.check("datetime", ["2024-01-31 08:30-03:30", "2024-01-31 17:45+0545"], ["2024-01-31T12:00:00"] * 2)

    def test_a_hexadecimal_number_past_64_bits_does_not_wrap(self):
        self.check("ulong", ["0xFFFFFFFFFFFFFFFF"], [2**64 - 1])
        self.assertIn('"0x10000000000000001"', self.refusal(one_column("ulong", ["0x10000000000000001"])))

    def test_a_time_that_cannot_be_is_refused(self):
        for cell in ["2024-01-31 13:00 PM", "2024-01-31 10:00+8", "2024-01-31 10:60", "2024-01/31 10:00"]:
            self.assertIn("is not a date and time", self.refusal(one_column("datetime", [cell])))

    def test_a_tiny_number_does_not_become_zero(self):
        self.assertIn("would become 0", self.refusal(one_column("float", ["1e-60"])))

    def test_every_label_of_a_large_enum_is_found_by_name_and_by_number(self):
        labels = [f"L{i}" for i in range(2000)]
        kind = "enum(L0=7," + ",".join(labels[1:]) + ")"
        cells = [label.lower() for label in labels] + [i + 7 for i in range(2000)]
        self.assertEqual(self.column(kind, cells), labels * 2)


unittest.main()
