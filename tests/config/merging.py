"""One table from several files or sheets, and JSON for the server."""
import json
import unittest

from tables import TableTest, workbook


class Merging(TableTest):
    def merged(self, files, *options, code=0):
        for name, content in files.items():
            self.write(f"data/{name}", content)
        self.table("build", "data", "-q", "-o", "out.gwt", *options, code=code)
        self.warnings = self.messages
        return self.messages if code else self.dump()

    def test_columns_pair_up_by_name(self):
        files = {"t/a.csv": "id,n,d[0].x\nint,int,int\n1,2,3\n", "t/b.csv": "N,ID,d[0].x,d[1].x\n5,4,6,7\n",
                 "u.csv": "id\n1\n"}
        rows = [{"id": 1, "n": 2, "d": [{"x": 3}]}, {"id": 4, "n": 5, "d": [{"x": 6}, {"x": 7}]}]
        for pattern in ["t/*.csv", "data/t", "t/", "T\\*"]:
            self.assertEqual(self.merged(files, "--merge", f"t={pattern}"), rows)
        self.assertRegex(self.warnings, r'a.csv: warning: .* lacks the column "d\[1\].x"')
        self.table("init", "data", "--merge", "t=t/*.csv", "-o", "data/schema.json")
        self.assertEqual(self.merged({}), rows)

    def test_a_key_twice_and_a_bad_cell_are_named_in_their_own_files(self):
        files = {"a.csv": "id,n\nint,int\n1,2\n", "b.csv": "n,id\nx,2\n3,1\n"}
        messages = self.merged(files, "--merge", "t=*.csv", code=1)
        self.assertIn('data/b.csv, line 2, cell A2: "x" is not a whole number', messages)
        self.assertIn('data/b.csv, line 3, cell B3: "1" is a duplicate key: data/a.csv, line 3 has it too', messages)

    def test_the_sheets_of_a_workbook(self):
        book = workbook({"w1": [["id"], [1]], "w2": [["id"], [2]], "other": [["id"], [3]]})
        self.assertEqual(self.merged({"b.xlsx": book}, "--merge", "t=b.w*"), [{"id": 1}, {"id": 2}])
        self.assertEqual(self.dump("b.other"), [{"id": 3}])
        self.assertEqual(len(self.merged({}, "--merge", "t=b.xlsx")), 3)

    def test_a_file_for_each_monster(self):
        files = {"rat.xml": '<monster name="Rat"><attacks><attack max="8"/></attacks><loot/></monster>',
                 "wolf.xml": '<monster name="Wolf"><attacks><attack max="9"/><attack max="2" range="7"/></attacks>'
                             '<loot><item id="5"/></loot></monster>',
                 "schema.json": {"tables": {"t": {"merge": "*.xml"}}}}
        self.assertEqual(self.merged(files), [
            {"name": "Rat", "attacks": {"attack": [{"max": 8, "range": None}]}, "loot": None},
            {"name": "Wolf", "attacks": {"attack": [{"max": 9, "range": None}, {"max": 2, "range": 7}]},
             "loot": {"item": {"id": 5}}}])

    def test_an_element_that_repeats_needs_a_list(self):
        def monster(loot, kind, code=0):
            schema = {"tables": {"t": {"merge": "*.xml", "columns": {"loot": kind}}}}
            return self.merged({"rat.xml": f'<m name="Rat">{loot}</m>', "schema.json": schema}, code=code)

        texts, pair = "<loot><item>5</item>\n<item>6</item></loot>", "{id: int, n: int}"
        objects = '<loot><item id="1" n="2"/>\n<item id="3" n="4"/></loot>'
        for loot, kind in [(texts, pair), (objects, pair), (texts, "int"), (texts, "choice{A: {n: int}}")]:
            self.assertEqual(monster(loot, "{item: %s}?" % kind, code=1).splitlines()[:-1], [
                'data/rat.xml, line 2: "item" repeats, so its type needs [] to make it a list (column loot.item)'])
        self.assertIn('"loot" repeats', monster("<loot>5</loot><loot>6</loot>", pair, code=1))
        self.assertEqual(monster(objects, "{item: %s[]}?" % pair)[0]["loot"],
                         {"item": [{"id": 1, "n": 2}, {"id": 3, "n": 4}]})
        for loot in ["<loot><item>5,6</item></loot>", '<loot>{"item": [5, 6]}</loot>']:
            self.assertEqual(monster(loot, "{item: %s}?" % pair)[0]["loot"], {"item": {"id": 5, "n": 6}})
        self.assertEqual(self.rows([{"id": 1, "loot": [5, 6]}], "--schema", self.write("s.json", {
            "tables": {"t": {"columns": {"loot": pair}}}}), name="t.json")[0]["loot"], {"id": 5, "n": 6})

    def test_only_the_row_in_which_an_element_repeats_is_refused(self):
        schema = self.write("s.json", {"tables": {"t": {"columns": {"loot": "{item: {id: int}}"}}}})
        content = '<t><m id="1"><loot><item id="1"/></loot></m>\n<m id="2"><loot><item id="2"/><item id="3"/></loot>'
        self.assertRegex(self.refusal(content + "</m></t>", "--schema", schema, "--row", "m", name="t.xml"),
                         '^t.xml, line 2: "item" repeats.*\n.* 1 error')

    def test_a_json_file_may_be_one_row(self):
        files = {"a.json": {"id": 1, "d": [{"x": 2}]}, "b.json": [{"id": 3, "d": [{"x": 4}]}]}
        self.assertEqual(self.merged(files, "--merge", "t=*"),
                         [{**files["a.json"], "key": "a"}, {**files["b.json"][0], "key": None}])

    def test_a_row_with_no_id_gets_the_name_of_its_file(self):
        rows = [{"id": "bat", "hp": 2}, {"id": "rat", "hp": 1}]
        self.assertEqual(self.merged({"t/rat.json": {"hp": 1}, "t/bat.json": {"hp": 2}}, "--merge", "t=t"), rows)
        self.merged({"u/rat.xml": "<m><hp>1</hp></m>", "u/bat.xml": "<m><hp>2</hp></m>"}, "--merge", "t=t", "--merge",
                    "u=u")
        self.assertEqual(self.dump("u"), rows)

    def test_rows_whose_names_repeat_may_go_by_their_files(self):
        files = {f"{color}.xml": '<monster name="moth"><loot>\n  </loot><cry>&#10;</cry></monster>'
                 for color in ["blue", "red"]}
        self.merged(files, "--merge", "t=*.xml")
        self.table("get", "out.gwt", "t", "moth", code=1)
        self.assertIn("table t has no key", self.messages)
        rows = [{"id": color, "name": "moth", "loot": "", "cry": "\n"} for color in ["blue", "red"]]
        self.assertEqual(self.merged({}, "--merge", "t=*.xml", "--key", "t=id", "--strict"), rows)
        self.table("init", "data", "--merge", "t=*.xml", "--key", "id", "-o", "data/schema.json")
        self.assertEqual(self.merged({}), rows)

    def test_symbols_that_differ_only_in_case_share_no_column(self):
        rows = [{"id": 1, "tiles": {"w": "wall"}}, {"id": 2, "tiles": {"W": "water"}}]
        files = {"1.json": rows[0], "2.json": rows[1]}
        self.assertIn('give "tiles" the type any', self.merged(files, "--merge", "t=*.json", code=1))
        schema = self.write("s.json", {"tables": {"t": {"columns": {"tiles": "any"}}}})
        self.assertEqual(self.merged({}, "--merge", "t=*.json", "--schema", schema), rows)

    def test_a_member_is_not_split_between_one_column_and_several(self):
        schema = self.write("s.json", {"tables": {"t": {"columns": {"tiles": "any"}}}})
        for whole in [{"w": "wall", "W": "water"}, [{"w": "wall"}]]:
            rows = [{"id": 1, "tiles": whole}, {"id": 2, "tiles": {"w": "wall"}}]
            files = {"1.json": rows[0], "2.json": rows[1]}
            self.assertIn('"tiles" is one nested value in', self.merged(files, "--merge", "t=*.json", code=1))
            self.assertEqual(self.merged({}, "--merge", "t=*.json", "--schema", schema), rows)

    def test_a_named_root_keeps_its_parts_though_nothing_wraps_them(self):
        files = {"bat.xml": '<mob name="Bat"><hit n="3"/><loot id="5"/><loot id="6"/></mob>',
                 "rat.xml": '<mob name="Rat"><hit n="1"/><hit n="2"/><loot id="5"/></mob>'}
        self.assertEqual(self.merged(files, "--merge", "t=*.xml"),
                         [{"name": "Bat", "hit": [{"n": 3}], "loot": [{"id": 5}, {"id": 6}]},
                          {"name": "Rat", "hit": [{"n": 1}, {"n": 2}], "loot": [{"id": 5}]}])
        self.assertEqual(self.merged({}, "--merge", "t=*.xml", "--row", "hit"), [{"n": 3}, {"n": 1}, {"n": 2}])

    def test_parts_that_disagree_are_refused(self):
        for other, message in [("id,n\nint,float\n2,1\n", 'the type is "float" here, but "int" in data/a.csv'),
                               ("id;n\n2;1\n", "differ in the separator"), ("id,n\n,1\n", "no record above")]:
            files = {"a.csv": "id,n\nint,int\n1,2\n", "b.csv": other}
            self.assertIn(message, self.merged(files, "--merge", "t=*", "--continued", code=1))
        self.assertIn('no file or table matches "x*"', self.merged({}, "--merge", "t=x*", code=1))


class Export(TableTest):
    def test_it_has_every_table_with_the_servers_columns(self):
        self.write("data/a.csv", 'id,loot\nint,int[][]#server\n1,"1,2|3"\n')
        self.write("data/b.json", [{"id": 'x"\n'}])
        whole = {"a": [{"id": 1, "loot": [[1, 2], [3]]}], "b": [{"id": 'x"\n'}]}
        self.table("export", "data", "-o", "server.json")
        self.assertEqual(json.loads((self.folder / "server.json").read_text()), whole)
        self.table("build", "data", "--server", "-o", "out.gwt")
        self.table("export", "out.gwt", "-o", "./out.gwt", code=2)
        self.assertEqual(json.loads(self.table("export", "out.gwt")), whole)

    def test_it_adds_no_source(self):
        self.write("data/b.json", [{"id": 1}])
        self.table("export", "data", "-o", "data/server.json", code=1)
        self.assertIn("outside the sources", self.messages)

    def test_it_replaces_no_source(self):
        self.write("data/b.json", [{"id": 1}])
        self.table("export", "data", "-o", "./data/../data/b.json", code=1)
        self.assertEqual(json.loads((self.folder / "data/b.json").read_text()), [{"id": 1}])


unittest.main()
