"""XML and JSON."""
import json
import unittest
from decimal import Decimal

from tables import TableTest

ROWS = [{"id": 1, "name": "a&b"}, {"id": 2, "name": None}]


class Xml(TableTest):
    def xml(self, content, *options, **names):
        return self.rows(content, *options, name="t.xml", **names)

    def test_rows_are_found_at_any_depth_with_values_in_attributes_or_children(self):
        for content in [
            '<items><item id="1" name="a&amp;b"/><item id="2"/></items>',
            "<items><item><id>1</id><name><![CDATA[a&b]]></name></item><item><name/><id>2</id></item></items>",
            '<a v="1" xmlns="u"><meta by="x"/><b><item id="1"><name>a&amp;b</name></item><item ID="2"/></b></a>',
            '<a><group><item id="1" name="a&amp;b"/></group><group><item id="2"/></group></a>',
        ]:
            with self.subTest(content):
                self.assertEqual(self.xml(content), ROWS)

    def test_a_misspelt_name_is_refused_unless_it_is_declared(self):
        def items(usual, rare):
            return f'<a><r id="1" {usual}="5"/><r id="2" {rare}="6"/><r id="3" {usual}="7"/></a>'
        for slip in ["prcie", "pric", "pricee", "prize"]:
            self.assertIn('the other rows have "price"', self.refusal(items("price", slip), name="t.xml"))
        self.assertEqual(self.xml(items("slot1", "slot2"))[1], {"id": 2, "slot1": None, "slot2": 6})
        schema = self.write("s.json", {"tables": {"t": {"columns": {"prize": "int?"}}}})
        self.assertEqual(self.xml(items("price", "prize"), "--schema", schema)[1]["prize"], 6)

    def test_a_slip_is_found_in_an_optional_name_among_other_slips_and_in_a_rows_own_name(self):
        content = '<a><r id="1" price="5"/><r id="2"/><r id="3" price="6"/><r id="4" pric="7"/><r id="5" prce="8"/></a>'
        self.assertEqual(self.refusal(content, name="t.xml").count('the other rows have "price"'), 2)
        schema = self.write("s.json", {"tables": {"t": {"columns": {"price": "int=0"}}}})
        self.assertIn('the schema has "price"', self.refusal('<r id="1" pirce="5"/>', "--schema", schema, name="t.xml"))
        for options in [(), ("--row", "item")]:
            self.assertIn("line 2: the other rows are <item>, not <itme>",
                          self.refusal('<a><item id="1"/><item id="2"/>\n<itme id="3"/></a>', *options, name="t.xml"))

    def test_a_lone_element_beside_the_rows_is_kept(self):
        self.assertEqual(self.xml('<a><world gravity="9.8"/><r id="1"/></a>'), [{"id": 1}])
        self.assertEqual(self.dump("t.world"), [{"gravity": 9.8}])

    def test_values_around_the_rows_make_a_table_of_one_row(self):
        content = '<loot name="Wolf"><gold>50</gold><items n="2"><item id="1"/><item id="2"/></items></loot>'
        self.assertEqual(self.xml(content, "--strict"), [{"id": 1}, {"id": 2}])
        self.assertEqual(self.dump("t.loot"), [{"name": "Wolf", "gold": 50, "items.n": 2}])

    def test_values_around_the_rows_fail_no_build(self):
        content = '<a saved="03/04/2025" size="1,234"><r k="1"/><r k="2"/></a>'
        self.assertEqual(self.xml(content, "--key", "k", "--index", "k", "--strict"), [{"k": 1}, {"k": 2}])
        self.assertEqual(self.dump("t.a"), [{"saved": "03/04/2025", "size": "1,234"}])

    def test_values_that_no_row_takes_are_named(self):
        self.xml('<a><r id="1"/><x k="1"/><x k="2"/></a>', "--row", "r")
        self.assertIn("<x> has values that are in no row", self.warnings)
        self.xml('<a><g tier="1"><r id="1"/><r id="2"/></g>\n<g tier="2"/></a>')
        self.assertIn("line 2: warning: <g> has no rows here", self.warnings)

    def test_rows_in_different_wrappers_say_in_which(self):
        rows = self.xml('<a><bows><r id="1"/><r id="2"/></bows><caps><r id="3"/></caps></a>')
        self.assertEqual([row["r.parent"] for row in rows], ["bows", "bows", "caps"])

    def test_an_empty_element_that_only_some_rows_have_is_a_flag(self):
        self.assertEqual(self.xml('<a><r id="1" xsi:type="Bow"><rare/><x/></r><r id="2"><x/></r></a>'),
                         [{"id": 1, "xsi:type": "Bow", "rare": True, "x": None},
                          {"id": 2, "xsi:type": None, "rare": None, "x": None}])

    def test_a_lone_record_with_a_list_inside_is_a_row_as_two_would_be(self):
        content = '<a><kit><name>K</name><work>6</work><needs><li n="1"/><li n="2"/></needs></kit></a>'
        self.assertEqual(self.xml(content), [{"name": "K", "work": 6, "needs.li.n": [1, 2]}])

    def test_a_long_attribute_may_come_late_in_a_large_file(self):
        padding = f"<!--{'x' * 1000}-->" * 17000
        self.assertEqual(len(self.xml(f'<a>{padding}<r id="1" t="{"y" * 200000}"/></a>')[0]["t"]), 200000)

    def test_one_row_is_enough(self):
        for content in ['<a><b><item id="1"><n>2</n></item></b></a>', '<item id="1" n="2"/>',
                        "<a><item><id>1</id><n>2</n></item></a>"]:
            self.assertEqual(self.xml(content), [{"id": 1, "n": 2}])

    def test_nested_repeated_and_own_values(self):
        self.assertEqual(
            self.xml('<a><r id="1"><tag>x</tag><stats hp="5"/><tag>y</tag></r><r id="2"><tag>z</tag></r></a>'),
            [{"id": 1, "tag": ["x", "y"], "stats.hp": 5}, {"id": 2, "tag": ["z"], "stats.hp": None}])
        self.assertEqual(self.xml('<a><s key="k">Hi</s><s key="l">Ho</s></a>')[1], {"key": "l", "value": "Ho"})

    def test_rows_inherit_from_their_groups(self):
        content = '<a><g tier="1"><r id="1"/><r id="2"/></g><g tier="2"><r id="3"/></g></a>'
        self.assertEqual([row["g.tier"] for row in self.xml(content)], [1, 1, 2])

    def test_of_two_possible_rows_the_outer_is_taken_with_a_note(self):
        content = '<a><boss id="1"><drop id="5"/><drop id="6"/></boss><boss id="2"/></a>'
        self.table("check", self.write("t.xml", content))
        self.assertRegex(self.messages, "note: <boss> is taken for a row.*--row")
        self.assertEqual(self.xml(content)[0], {"id": 1, "drop.id": [5, 6]})
        self.assertEqual(self.xml(content, "--row", "drop")[1], {"id": 6, "boss.id": 1})

    def test_the_lists_of_a_repeated_element_line_up_or_else_it_nests(self):
        content = '<a><r id="1"><d k="1" n="2"/><d n="4" k="3"/></r><r id="2"><d k="5"/></r></a>'
        self.assertEqual(self.xml(content, "--row", "r")[0], {"id": 1, "d.k": [1, 3], "d.n": [2, 4]})
        self.assertEqual(self.xml(content.replace(' n="2"', ""), "--row", "r"), [
            {"id": 1, "d": [{"k": 1, "n": None}, {"k": 3, "n": 4}]}, {"id": 2, "d": [{"k": 5, "n": None}]}])

    def test_each_kind_of_row_is_a_table(self):
        self.assertEqual(self.xml('<a><x id="1"/><y id="2"/><x id="3"/></a>', table="t.y"), [{"id": 2}])

    def test_the_declared_encoding_is_used(self):
        content = '<?xml version="1.0" encoding="GBK"?><a><r id="名"/></a>'
        self.assertEqual(self.xml(content.encode("gbk")), [{"id": "名"}])
        mislabelled = content.replace("GBK", "UTF-8").encode("gbk")
        self.assertIn("overrules", self.refusal(mislabelled, "--encoding", "gbk", name="t.xml"))

    def test_refusals(self):
        for content, part in [('<a>\n<r id="1"></a>', "line 2"), ('<!DOCTYPE a [<!ENTITY e "x">]><a/>', "DOCTYPE"),
                              ('<a><r id="1"><t>a <b>b</b></t></r></a>', "mixes text"),
                              ('<a><g><r id="1"/><r id="2"/><tier>1</tier></g><g/></a>', "<tier> comes after"),
                              ('<a>\n<r id="1"/>\n<r id="1"/></a>', 'line 3: "1" is a duplicate')]:
            self.assertIn(part, self.refusal(content, name="t.xml"))

    def test_an_element_that_repeats_and_has_only_parts_is_a_row(self):
        content = ('<a><deal><pay id="1"/><pay id="2"/><get id="9"/></deal>'
                   '<deal><pay id="1"/><get id="8"/><rare/></deal></a>')
        self.assertEqual(self.xml(content), [{"pay.id": [1, 2], "get.id": 9, "rare": None},
                                             {"pay.id": [1], "get.id": 8, "rare": True}])

    def test_rows_keep_the_position_of_a_group_that_has_no_values(self):
        content = '<a><wave><mob id="1"/><mob id="2"/></wave><wave/><wave><mob id="3"/></wave></a>'
        self.assertEqual([row["wave.position"] for row in self.xml(content, "--strict")], [0, 0, 2])

    def test_another_reading_is_named_with_the_option_that_gives_it(self):
        for content, row, expected in [
            ('<unit><body hp="5"/><mind iq="7"/></unit>', "unit", {"body.hp": 5, "mind.iq": 7}),
            ('<a><spell id="1"><set n="2"/><set n="3"/></spell></a>', "spell", {"id": 1, "set.n": [2, 3]}),
            ('<a><g t="1"><r n="1"/><r n="2"/></g><g t="2"/></a>', "a",
             {"g": [{"t": 1, "r": [{"n": 1}, {"n": 2}]}, {"t": 2, "r": None}]}),
        ]:
            self.table("check", self.write("t.xml", content))
            self.assertIn(f" --row {row}\n", self.messages)
            self.assertEqual(self.xml(content, "--row", row), [expected])

    def test_an_order_that_lists_do_not_keep_is_named(self):
        for steps, is_lost in [("say wait say", True), ("say say wait", False)]:
            parts = "".join(f"<{step}>1</{step}>" for step in steps.split())
            self.table("check", self.write("t.xml", f'<a><r id="1">{parts}</r></a>'))
            self.assertEqual("note: the <say> make one list" in self.messages, is_lost)

    def test_different_values_of_one_name_get_a_warning(self):
        for row in ['<r id="1" value="a" VALUE="b"/>', '<r id="1" x:value="a" y:value="b"/>',
                    '<r id="1" value="a">b</r>', '<r id="1" value="a"><value>b</value></r>']:
            self.xml(f"<a>{row}</a>")
            self.assertRegex(self.warnings, "(?i)warning: two different values are named .value")
        self.xml('<a><r id="1" n="a"><t>b</t><t>c</t></r><r id="2"><n>d</n></r></a>', "--strict")

    def test_remarks_among_elements_are_left_out_with_a_warning(self):
        content = '<a><r id="1"> // loot\n<d n="2"/> -- a coin\n-- or two\n<d n="3"/> -- a gem</r><r id="2"/></a>'
        self.assertEqual(self.xml(content)[0], {"id": 1, "d.n": [2, 3]})
        self.assertIn("warning: <r> has remarks", self.warnings)
        self.assertIn("mixes text", self.refusal(content.replace("-- or", "or"), name="t.xml"))
        self.xml('<a><r id="1" n="1"><n>2</n></r><r id="2"><n>-- gold <b>x</b></n></r></a>')
        self.assertRegex(self.warnings, "(?s)two different values.*<n> has remarks")
        self.assertEqual(self.xml('<a><r id="1"><t>-- hi</t></r></a>', "--strict"), [{"id": 1, "t": "-- hi"}])

    def test_a_doctype_is_passed_over_unless_it_would_change_a_value(self):
        rows = '<a><r id="1" name="a&amp;&#98;"/><r id="2"/></a>'
        self.assertEqual(self.xml("<!DOCTYPE a [<!ELEMENT a (r*)><!ATTLIST r id CDATA #REQUIRED>]>" + rows), ROWS)
        self.assertIn("a default", self.refusal('<!DOCTYPE a [<!ATTLIST r n CDATA "5">]>' + rows, name="t.xml"))
        for content in ['<!DOCTYPE a SYSTEM "a.dtd">' + rows.replace("#98", "nbsp"),
                        '<!DOCTYPE a SYSTEM "a.dtd">' + rows.replace("amp", "AMP"),
                        '<!DOCTYPE a [%more; <!ATTLIST r n CDATA "5">]>' + rows]:
            self.assertIn("not one of XML's own", self.refusal(content, name="t.xml"))
        self.assertEqual(self.xml('<!DOCTYPE a SYSTEM "a.dtd">' + rows), ROWS)

    def test_an_element_that_is_nil_is_no_flag(self):
        content = '<a><r id="1"><on/><ends xsi:nil="true"/></r><r id="2"/></a>'
        self.assertEqual(self.rows(content, name="t.xml")[0], {"id": 1, "on": True, "ends": None})


class Json(TableTest):
    def test_each_shape(self):
        for content in [ROWS, {"items": ROWS}, {"version": 3, "items": ROWS}, {"1": {"name": "a&b"}, "2": {}}]:
            self.assertEqual(self.rows(content, name="t.json"), ROWS)
        self.assertEqual(self.rows({"a": ROWS, "b": []}, "--schema", self.write(
            "s.json", {"tables": {"t.b": {"columns": {"id": "int"}}}}), name="t.json", table="t.a"), ROWS)
        self.assertEqual(self.rows({"hi": "Hallo"}, name="t.json"), [{"id": "hi", "value": "Hallo"}])

    def test_values_beside_the_lists_are_kept(self):
        self.assertEqual(self.rows({"version": 3, "items": ROWS}, name="t.json", table="t.other"),
                         [{"id": "version", "value": 3}])
        self.assertEqual(self.rows({"version": 3, "other": ROWS}, name="t.json"), ROWS)
        self.assertEqual(self.dump("t.other_"), [{"id": "version", "value": 3}])

    def test_objects_of_rows_are_tables_but_objects_of_columns_are_rows(self):
        content = {"bows": {"a": {"n": 1}, "b": {"n": 2}}, "caps": {"c": {"n": 3}}}
        self.assertEqual(self.rows(content, name="t.json", table="t.caps"), [{"id": "c", "n": 3}])
        content = {"a": {"hp": {"n": 1}, "mp": {"n": 2}}, "b": {"hp": {"n": 3}, "mp": {"n": 4}}}
        self.assertEqual(self.rows(content, name="t.json")[1], {"id": "b", "hp.n": 3, "mp.n": 4})

    def test_the_names_of_rows_are_kept_unless_they_repeat_the_ids(self):
        self.assertEqual(self.rows({"1": {"id": 1}, "bow": {"id": 2}}, name="t.json"),
                         [{"id": 1, "key": "1"}, {"id": 2, "key": "bow"}])
        self.assertEqual(self.rows({"a": {"id": 1, "key": 5}}, name="t.json"), [{"id": 1, "key": 5, "key_": "a"}])
        self.assertEqual(self.rows({"1": {"id": 1}}, name="t.json"), [{"id": 1}])

    def test_a_null_among_the_rows_is_a_gap(self):
        self.assertEqual(self.rows([None, ROWS[0], None, ROWS[1]], name="t.json"), ROWS)

    def test_a_gap_that_moves_rows_without_ids_gets_one_warning(self):
        for gap in [None, {}]:
            self.rows([{"n": 1}, gap, {"n": 2, "map": {"w": 1, "W": 2}}], name="t.json")
            self.assertEqual(self.warnings.count("move up"), 1)

    def test_an_object_whose_names_differ_only_in_case_stays_whole(self):
        for tiles in [[{"w": "wall", "W": "water", ".": "floor"}], [{"w": "wall"}, {"W": "water"}],
                      [{"w": {"n": 1}, "W": {"n": 2}}], [{"wall": 1, "Wall": 2}]]:
            rows = [{"id": i, "map": {"size": 3, "tiles": each}} for i, each in enumerate(tiles)]
            self.assertEqual(self.rows(rows, "--strict", name="t.json"),
                             [{"id": i, "map.size": 3, "map.tiles": each} for i, each in enumerate(tiles)])
        rows = [{"id": 1, "maps": [{"w": 1}, {"W": 2}]}]
        self.assertEqual(self.rows(rows, name="t.json"), rows)
        self.assertEqual(self.rows([{"id": 1, "s": {"hp": 1}}, {"id": 2, "s": {"HP": 2}}], name="t.json")[1]["s.hp"], 2)

    def test_an_object_that_stays_whole_in_one_table_does_not_in_the_next(self):
        tables = {"a": [{"id": 1, "t": {"w": 1, "W": 2}}], "b": [{"id": 1, "t": {"hp": 1}}]}
        self.assertEqual(self.rows(tables, name="t.json", table="t.b"), [{"id": 1, "t.hp": 1}])
        self.assertEqual(self.dump("t.a"), tables["a"])
        self.assertIn("--merge", self.refusal({"name": "cave", "tiles": {"w": 1, "W": 2}}, name="t.json"))

    def test_an_empty_array_among_arrays_of_values_is_a_row(self):
        lists = {"rat": [1, 2], "bat": [], "elk": [3]}
        self.assertEqual(self.rows(lists, name="t.json"), [{"id": key, "value": lists[key]} for key in lists])

    def test_a_refusal_names_what_gets_through(self):
        rows = [{"id": "a"}, {"id": ["b", "c"]}]
        self.assertIn("--key ''", self.refusal(rows, name="t.json"))
        self.assertEqual(self.rows(rows, "--key", "", name="t.json"), [{"id": ["a"]}, rows[1]])
        rows = [{"id": 1, "odds": {f"item{i}": i for i in range(5000)}}]
        self.assertIn('"odds" makes a column of each of its names', self.refusal(rows, name="t.json"))
        schema = self.write("s.json", {"tables": {"t": {"columns": {"odds": "any"}}}})
        self.assertEqual(self.rows(rows, "--schema", schema, name="t.json"), rows)

    def test_an_array_of_values_is_a_table_by_position(self):
        for values in [["Ann", None, "Cy"], [[0, 1], [1]], [None, 5]]:
            self.assertEqual(self.rows(values, "--strict", name="t.json"),
                             [{"id": i, "value": value} for i, value in enumerate(values)])
        self.assertIn("expected a row", self.refusal([{"id": 1}, 5], name="t.json"))

    def test_a_nested_list_can_be_left_out(self):
        schema = self.write("s.json", {"tables": {"t": {"columns": {"drops": "ignore"}}}})
        self.assertEqual(self.rows([{"id": 1, "drops": [{"n": 2}]}], "--schema", schema, name="t.json"), [{"id": 1}])

    def test_a_long_row_is_read_whole(self):
        rows = [{"id": i, "text": "x" * i + "名" * 50000} for i in range(3)]
        self.assertEqual(self.rows(json.dumps(rows, ensure_ascii=False), name="t.json"), rows)

    def test_a_comment_or_a_trailing_comma_in_a_schema_is_named(self):
        for text, cause in [('{\n// why\n}', "line 2: .*no comments"), ('{/* why */}', "no comments"),
                            ('{"tables": {},\n}', "trailing comma"), ('{"enums": {"E": ["a",]}}', "trailing comma")]:
            self.assertRegex(self.refusal("id\n1\n", "--schema", self.write("s.json", text)), cause)

    def test_a_source_may_have_comments_and_trailing_commas(self):
        content = '// top\r\n[ /* a\n"b" */ {"id": 1, "url": "a://b /* c */,]\\"//", "n": [1, 2, /**/ ], }, // d\n] //'
        self.assertEqual(self.rows(content, "--strict", name="t.json"),
                         [{"id": 1, "url": 'a://b /* c */,]"//', "n": [1, 2]}])
        self.assertIn("line 3", self.refusal('/*\n\n*/ [{"id": 1, "n": [,]}]', name="t.json"))

    def test_a_string_never_becomes_a_number_or_a_bool(self):
        for values, texts in [(["1", 2], ["1", "2"]), ([1.5, "2"], ["1.5", "2"]), ([True, "false"], ["true", "false"]),
                              ([True, 100], ["true", "100"])]:
            rows = [{"id": i, "v": value} for i, value in enumerate(values)]
            self.assertEqual([row["v"] for row in self.rows(rows, name="t.json")], texts)
            self.assertRegex(self.warnings, "warning: .* an earlier row has .* any")
            schema = self.write("s.json", {"tables": {"t": {"columns": {"v": "any"}}}})
            self.assertEqual(repr(self.rows(rows, "--strict", "--schema", schema, name="t.json")), repr(rows))
        rows = self.rows([{"id": 1, "v": 2}, {"id": 2, "v": str(2**63)}], "--strict", name="t.json")
        self.assertEqual([row["v"] for row in rows], [2, 2**63])
        self.assertEqual(self.rows([{"id": 1, "v": "255 186 255"}], "--strict", name="t.json")[0]["v"], "255 186 255")

    def test_a_double_keeps_its_fewest_digits(self):
        reals = [0.1, -0.000001, 0.0000015, 999999999.999999, 1e9 + 0.5, 0.1 + 0.2, 100.0, 1 / 3, 4.35, 1200.0625]
        self.rows([{"id": i, "v": real} for i, real in enumerate(reals)], name="t.json")
        lines = self.table("dump", "out.gwt", "t").splitlines()
        printed = [json.loads(line, parse_float=Decimal)["v"] for line in lines]
        self.assertEqual(printed, [Decimal(repr(real)) for real in reals])

    def test_sparse_names_that_are_alike_are_no_slips(self):
        rows = self.rows([{"id": 1, "gold": 5}, {"id": 2, "gold": 6}, {"id": 3, "cold": 7}], "--strict", name="t.json")
        self.assertEqual(rows[2], {"id": 3, "gold": None, "cold": 7})
        self.assertEqual(self.rows([{"id": 1, "cost": 5}, {"id": 2, "coat": 6}], name="t.json")[1]["coat"], 6)
        self.assertIn('warning: another row has "cost"', self.warnings)
        content = '<a><item id="1"/><item id="2"/><stem id="3"/></a>'
        self.assertEqual(self.rows(content, name="t.xml", table="t.stem"), [{"id": 3}])

    def test_a_dotted_name_is_judged_by_the_part_that_differs(self):
        def rows(usual, rare):
            return [{"id": i, "stats": {name: {"base": i}}} for i, name in enumerate([usual, usual, rare])]
        for usual, rare in [("hp", "mp"), ("gold", "cold"), ("x", "#"), ("atk", "atp")]:
            self.assertEqual(self.rows(rows(usual, rare), "--strict", name="t.json")[2][f"stats.{rare}.base"], 2)
        self.assertIn('the other rows have "stats.speed.base"', self.refusal(rows("speed", "sped"), name="t.json"))

    def test_a_member_that_is_one_object_or_a_list_of_them_has_one_column(self):
        rows = [{"id": 1, "drop": {"item": "axe"}}, {"id": 2, "drop": [{"item": "bow"}, {"item": "cap"}]}]
        self.assertEqual(self.rows(rows, name="t.json"), rows)

    def test_values_keep_their_types_and_a_dump_builds_again(self):
        rows = [{"id": 2**53 + 1, "text": "12", "empty": "", "real": 2.0, "flag": True, "list": [1, 2], "none": []}]
        self.assertEqual(repr(self.rows(rows, name="t.json")), repr(rows))
        self.assertEqual(self.rows(self.table("dump", "out.gwt", "t"), name="t.jsonl"), rows)
        self.assertEqual(self.rows([{"id": 1, "a": {"b": 2}}], name="t.json"), [{"id": 1, "a.b": 2}])

    def test_refusals(self):
        for content, part in [('[{"id": 1},\n,]', "line 2: expected a row"), ('[{"id": 1, "id": 2}]', "duplicate"),
                              ('[{"id": 1}, {"id": 2}, {"id": 1}]', "this is row 3, and row 1 has it too"),
                              ('[{"id": 1, "A": 1, "a": 2}]', "twice"),
                              ('[{"id": 1}] x', "the end of the file"), ('[{"id": 1}] /* why', "the end of the file"),
                              ('[{"id": 18446744073709551615}]', "in quotes"), ("[]", "no columns")]:
            self.assertIn(part, self.refusal(content, name="t.json"))


unittest.main()
