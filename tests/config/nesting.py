"""Structs, lists of anything, maps, flags, choices and `any`, from each kind of source."""
import csv
import io
import json
import random
import unittest

from tables import TableTest, workbook

DROPS = [{"id": 1001, "count": 2}, {"id": 1002, "count": 5}]
TYPES = {"Reward": {"id": "int", "count": "int"}, "Ball": {"r": "float"}, "Shape": "choice{Ball, Box:{w:int, h:int}}"}


def sheet(*rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(member) for name, member in value.items() if member is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


class Nesting(TableTest):
    def schema(self, **columns):
        return "--schema", self.write("s.json", {"types": TYPES, "tables": {"t": {"columns": columns}}})

    def whole(self, content, *options, name="t.csv"):
        """The rows, which the schema that init writes must give too."""
        rows = self.rows(content, *options, name=name)
        warnings, info = self.warnings, self.table("info", "out.gwt").split("\n")[1:]
        self.write("written.json", self.table("init", name, *options))
        self.assertEqual(self.rows(content, "--schema", "written.json", name=name), rows)
        self.assertEqual(self.table("info", "out.gwt").split("\n")[1:], info)
        self.warnings = warnings
        return rows


class OneCell(Nesting):
    def typed(self, kind, *cells):
        return sheet(["id", "v"], ["int", kind], *enumerate(cells)), *self.schema()

    def values(self, kind, *cells):
        return [row["v"] for row in self.rows(*self.typed(kind, *cells))]

    def test_a_list_of_structs_as_people_type_it(self):
        for cell in ["1001,2|1002,5", "1001:2;1002:5;", "1001:2, 1002:5", "1001,2\n1002,5", "1001,2,1002,5",
                     "[[1001,2],[1002,5]]", "{{1001,2},{1002,5}}", "(1001,2),(1002,5)",
                     "count=2,id=1001|id:1002,count:5",
                     json.dumps(DROPS)]:
            with self.subTest(cell):
                self.assertEqual(self.values("Reward[]", cell, ""), [DROPS, []])
        for kind in ["Reward[]#sep=_*", "(Reward#sep=*)[]#sep=_", "(list#sep=_),(Reward#sep=*)",
                     "list<{id:int, count:int}>#sep=_*"]:
            self.assertEqual(self.values(kind, "1001*2_1002*5", "1001*2"), [DROPS, DROPS[:1]])
        self.assertEqual(self.values("Reward[]", "count:2, id:1001"), [DROPS[:1]])
        self.assertEqual(self.values("Reward[]#sep=｜，", "1001，2｜1002，5"), [DROPS])

    def test_the_column_decides_which_mark_is_which(self):
        self.assertEqual(self.values("int[][]", "1,2|3", "4,5", "6"), [[[1, 2], [3]], [[4, 5]], [[6]]])
        self.assertEqual(self.values("float[][]", "1,2"), [[[1, 2]]])
        self.assertEqual(self.values("int[][][]", "1,2;3|4"), [[[[1, 2], [3]], [[4]]]])
        self.assertEqual(self.values("{at:time, tags:string[]}", "12:30;a,b"), [{"at": "12:30:00", "tags": ["a", "b"]}])

    def test_marks_that_may_mean_two_things_are_refused(self):
        self.assertIn("#sep=;| if ; separates", self.refusal(*self.typed("int[][]", "1001|2", "1001|2;1002|5")))
        self.assertIn("#sep=", self.refusal(*self.typed("int[][]", "1001_2#1002_5")))
        self.assertIn("value is missing", self.refusal(*self.typed("map<string,int[]>", "a:1,2")))
        content = "id;v\nint;{a:float,b:float=0}\n1;1,5\n"
        self.assertIn("--decimal", self.refusal(content))
        self.assertEqual(self.rows(content, "--decimal", ",")[0]["v"], {"a": 1.5, "b": 0})

    def test_each_other_type(self):
        for kind, cell, value in [
            ("Reward?", "", None), ("Reward=1,2", "", {"id": 1, "count": 2}), ("vector2", "1.5,2", {"x": 1.5, "y": 2}),
            ("{a:int, b:int=4, c:int?}", "1", {"a": 1, "b": 4, "c": None}), ("int?[]", "1,,3", [1, None, 3]),
            ("{a:string, b:string}", "\"x, y\", it's", {"a": "x, y", "b": "it's"}),
            ("{a:ignore, b:int}", "x,2", {"b": 2}),
            ("map<string,int>", "a:1,b:2", {"a": 1, "b": 2}),
            ("map<string,int[]>", "a:1,2|b:3|c:", {"a": [1, 2], "b": [3], "c": []}),
            ("Reward[]#sep=|#", "1001#2|1002#5", DROPS),
            ("map<int,int[]>", "1:[2,3]|4:[]", {"1": [2, 3], "4": []}),
            ("(map#sep=,),int,int", "1,2,3,4", {"1": 2, "3": 4}),
            ("map<string,Reward>", "a=(1,2)", {"a": {"id": 1, "count": 2}}),
            ("flags(a,b,c)", "a|c", 5), ("flags(a,b)", "", 0), ("flags(a,b)", "3", 3),
            ("flags(a=4,b)#alias=b:乙", "乙", 8),
            ("Shape[]", "Ball,2|Box,3,4", [{"$type": "Ball", "r": 2}, {"$type": "Box", "w": 3, "h": 4}]),
            ("Shape#tag=kind", '{"kind": "box", "w": 1, "h": 2}', {"kind": "Box", "w": 1, "h": 2}),
            ("any", '[1, "2", {"a": null}]', [1, "2", {"a": None}]), ("any", "007", "007"),
            ("any[]", "1.5|x", [1.5, "x"]),
        ]:
            with self.subTest(kind):
                self.assertEqual(self.values(kind, cell), [value])

    def test_a_fault_inside_is_named_with_its_cell_and_its_path(self):
        for kind, cell, message in [
            ("Reward[]", "1,2|3,x", r'"x" is not a whole number \(column v\[1\].count\)'),
            ("{id:int#range=[1,5)}[]", "1|5", r"outside the range \[1,5\) \(column v\[1\].id\)"),
            ("map<string,ref(t)>", "a:0,b:9", r'"9" is not a key of table t \(column v\[1\].value\)'),
            ("int[][]#ref=t", "0|0,9", r'"9" is not a key of table t \(column v\[1\]\)'),
            ("Reward[]", "1001;2", "the member count is missing.*#sep="),
            ("Reward", "1,2,3", '"3" is one value too many'),
            ("Reward", '{"id": 1, "cuont": 2}', 'no member "cuont"'), ("Reward", "", r"empty.*\(column v.id\)"),
            ("map<int,int>", "1:2,1:3", '"1" is a duplicate key'), ("Shape", "Cone,1", '"Cone" names none'),
            ("flags(a,b)", "4", '"4" is not one of a, b'), ("Reward[]", "(1,2", "bracket"),
            ("any", "[1,", "not valid JSON"),
        ]:
            with self.subTest(kind + cell):
                self.assertRegex(self.refusal(*self.typed(kind, cell)), f"cell B[34]: .*{message}")

    def test_a_number_that_a_spreadsheet_made_of_a_pair_is_refused(self):
        styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="3"/></cellXfs>'
        book = workbook({"S": [["id", "v"], ["int", "{id:int, count:int=1}"], [1, ('s="1"', "<v>1200</v>")]]},
                        styles=styles)
        self.assertIn("format the cell as text", self.refusal(book, name="t.xlsx"))

    def test_a_type_that_makes_no_sense_is_named(self):
        for kind, message in [("{a:int, A:int}", "two members"), ("map<int[],int>", "one plain value"),
                              ("choice{A:int}", "among structs"), ("Reward#range=[1,2]", "for a member"),
                              ("Reward#index", "cannot be a key"), ("int" + "[]" * 200, "limit"),
                              ("{a:" * 200 + "}" * 200, "limit")]:
            self.assertIn(message, self.refusal(*self.typed(kind, "")))
        doubling = {f"T{i}": {"a": f"T{i + 1}", "b": f"T{i + 1}"} for i in range(40)} | {"T40": "int"}
        for types, message in [({"T0": {"next": "T0?"}}, "holds itself"), (doubling, "limit")]:
            self.assertIn(message, self.refusal("id,v\nint,T0\n", "--schema", self.write("s.json", {"types": types})))

    def test_labels_have_aliases(self):
        enums = {"A": [["common", "普通", "白"], "rare"], "B": {"fire": [4, "火"]}}
        options = "--schema", self.write("s.json", {"enums": enums})
        self.assertEqual(self.rows("id,a,b\nint,A[],B\n1,白|rare|普通,火\n", *options),
                         [{"id": 1, "a": ["common", "rare", "common"], "b": "fire"}])
        self.assertIn("means", self.refusal(*self.typed("enum(a,b)#alias=a:b", "a")))

    def test_an_enum_of_bits_with_several_labels_is_flags(self):
        self.assertEqual(self.values("enum(fire=1,ice=2)", "fire|ice", "ice"), [3, 2])
        self.assertIn("write flags", self.warnings)
        self.assertIn("use flags", self.refusal(*self.typed("enum(fire,ice)", "fire|ice")))

    def test_nothing_of_the_servers_values_is_in_the_clients_file(self):
        content = sheet(["id", "a", "b"], ["int", "{x:string, y:any}[]#server", "{x:string#server, y:int}"],
                        [1, "secret1,secret2", "secret3,4"])
        self.assertEqual(self.rows(content), [{"id": 1, "b": {"y": 4}}])
        self.assertNotIn(b"secret", (self.folder / "out.gwt").read_bytes())
        self.assertEqual(json.loads(self.table("export", "t.csv")),
                         {"t": [{"id": 1, "a": [{"x": "secret1", "y": "secret2"}], "b": {"x": "secret3", "y": 4}}]})


class SeveralCells(Nesting):
    def test_names_with_positions_make_a_list(self):
        content = "id,drops[1].id,drops[1].count,drops[0].id,drops[0].count,n[0],n[1]\n1,1002,5,1001,2,7,8\n2,,,,,9,\n"
        self.assertEqual(self.whole(content),
                         [{"id": 1, "drops": DROPS, "n": [7, 8]}, {"id": 2, "drops": [], "n": [9]}])
        self.assertIn('cell C2: "5" is outside the range [1,4] (column drops[1].count)',
                      self.refusal(content, *self.schema(**{"drops.count": "#range=[1,4]"})))
        self.assertIn("no column or member", self.refusal(content, *self.schema(**{"drops.cuont": "int"})))

    def test_names_that_only_look_like_a_list_stay_columns(self):
        for names, types in [("a[2024],a[2025]", "int,int"), ("a[0],a[2]", "int,int"), ("a[0],a[0].b", "int,int"),
                             ("a[0],a[1]", "int,long"), ("a[0],a[1]", "int=1,int=9"), ("a,a[0]", "int,int")]:
            content = f"id,{names}\nint,{types}\n1,2,3\n"
            self.assertEqual(self.rows(content), [dict(zip(["id", *names.split(",")], [1, 2, 3]))])
            self.assertIn("cannot be one", self.refusal(content, *self.schema(a="int[]")))
        self.assertEqual(self.rows("id,a[0],a[1]\nint,int,int#server\n1,2,3\n"), [{"id": 1, "a[0]": 2}])

    def test_dotted_names_stay_columns_unless_the_schema_joins_them(self):
        content = "id,best.id,best.count\n1,1001,2\n"
        self.assertEqual(self.whole(content), [{"id": 1, "best.id": 1001, "best.count": 2}])
        self.assertEqual(self.whole(content, *self.schema(best="Reward")), [{"id": 1, "best": DROPS[0]}])
        self.assertEqual(self.rows("id,a[0]\n1,2\n", *self.schema(**{"a[0]": "int"})), [{"id": 1, "a[0]": 2}])

    def test_titles_of_two_levels(self):
        content = "id,best,,n,\n,id,count,0,1\n1,1001,2,7,8\n"
        self.assertEqual(self.whole(content, "--header", "names names", *self.schema(best="Reward")),
                         [{"id": 1, "best": DROPS[0], "n": [7, 8]}])

    def test_a_row_for_each_level_of_a_building(self):
        content = "Name,Cost,Time,Class\nString,int,int,String\nCannon,250,1,Defense\n,1000,,\nWall,50,,Wall\n"
        self.assertEqual(self.whole(content, "--continued", "--empty", "null")[0],
                         {"Name": "Cannon", "Cost": [250, 1000], "Time": 1, "Class": "Defense"})
        self.assertEqual(self.whole("id,a,b\n1,1,2\n,,4\n,5,6\n", "--continued"),
                         [{"id": 1, "a": [1, None, 5], "b": [2, 4, 6]}])

    def test_a_list_over_several_columns_is_one_item_in_each_row_that_goes_on(self):
        pairs = [[{"x": 1, "y": 2}, {"x": 3, "y": 4}], [{"x": 5, "y": 6}, {"x": 7, "y": 8}]]
        words = [[["a", "b"], ["c"]], [["d"], ["e", "f"]]]
        for names, kind, cells, expected in [
                ("d[0].x,d[0].y,d[1].x,d[1].y", None, ["1,2,3,4", "5,6,7,8"], pairs),
                ("d[0].x,d[0].y,d[1].x,d[1].y", "int,int,int,int", ["1,2,3,4", "5,6,7,8"], pairs),
                ("d,d", '"{x:int,y:int}","{x:int,y:int}"', ["1|2,3|4", "5|6,7|8"], pairs),
                ("d[0],d[1]", "string[],string[]", ["a|b,c", "d,e|f"], words),
                ("d,d", "string[],string[]", ["a|b,c", "d,e|f"], words),
                ("d[0],d[1]", "int?,int?", [",2", "3,4"], [[None, 2], [3, 4]])]:
            with self.subTest(names=names, kind=kind):
                content = f"id,{names}\n" + (f"int,{kind}\n" if kind else "") + f"1,{cells[0]}\n,{cells[1]}\n"
                self.assertEqual(self.rows(content, "--continued"), [{"id": 1, "d": expected}])
                self.table("init", "t.csv", "--continued", "-o", "s.json")
                self.assertEqual(self.rows(content, "--schema", "s.json"), [{"id": 1, "d": expected}])
                (self.folder / "s.json").unlink()

    def test_rows_make_lists_of_structs_at_any_depth(self):
        content = "id,waves[].at,waves[].drops[].id,waves[].drops[].count\n1,10,1001,2\n,,1002,5\n,20,,\n2,,,\n"
        self.assertEqual(self.whole(content, "--continued"), [
            {"id": 1, "waves": [{"at": 10, "drops": DROPS}, {"at": 20, "drops": []}]}, {"id": 2, "waves": []}])
        self.assertEqual(self.whole("id,d.id,d.count\n1,1001,2\n,1002,5\n", "--continued", *self.schema(d="Reward[]")),
                         [{"id": 1, "d": DROPS}])

    def test_a_sheet_with_groups_descriptions_names_and_types(self):
        content = sheet(["cs", "c", "s", "cs"], ["编号", "名字", "掉落", "奖励"], ["id", "name", "loot", "prize"],
                        ["int", "string", "int[][]", "Reward[]"], [1, "狼", "1,2|3,4", "1001,2|1002,5"])
        self.assertIn('--header "groups skip names types"', self.refusal(content, *self.schema()))
        self.assertEqual(self.whole(content, "--header", "groups skip names types", *self.schema()),
                         [{"id": 1, "name": "狼", "prize": DROPS}])

    def test_lubans_fields_over_several_columns_and_rows(self):
        rows = [["##var", "id", "best", None, "*drops", None, "m#sep=,", "spare"],
                ["##type", "int", "Reward", None, "list,Reward", None, "map,int,int", "Reward?"],
                ["##+", None, None, None, "count", "id"], [None, 1, 1001, 2, 2, 1001, "1,2,3,4", "null"],
                [None, None, None, None, 5, 1002]]
        cells = "".join("<row>%s</row>" % "".join(
            "<c/>" if cell is None else f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) for row in rows)
        book = workbook({"S": f'<sheetData>{cells}</sheetData><mergeCells><mergeCell ref="C1:D1"/></mergeCells>'})
        self.assertEqual(self.whole(book, *self.schema(), name="t.xlsx"),
                         [{"id": 1, "best": DROPS[0], "drops": DROPS, "m": {"1": 2, "3": 4}, "spare": None}])


class Markup(Nesting):
    def test_an_rpgs_json(self):
        rows = [{"id": 1, "traits": [{"code": 22, "value": 0.95}], "params": [[1, 2], [3]], "events": [None, {"x": 1}],
                 "list": [{"code": 101, "parameters": ["Actor", 0, [True], {"volume": 90}]},
                          {"code": 0, "parameters": []}]},
                {"id": 2, "traits": [], "params": [], "events": [], "list": []}]
        self.assertEqual(self.whole([None, *rows], name="t.json"), rows)
        self.assertRegex(self.table("info", "out.gwt"), r"list +{code: int, parameters: any}\[\]")

    def test_values_beside_the_tables_may_be_lists(self):
        content = {"title": "x", "armorTypes": ["", "Light"],
                   "sounds": [{"name": "a", "pan": 0}, {"name": "a", "pan": 1}]}
        self.assertEqual(self.rows(content, name="t.json", table="t.other"),
                         [{"id": "title", "value": "x"}, {"id": "armorTypes", "value": ["", "Light"]}])
        self.assertRegex(self.warnings, "is no key.*--key")
        self.assertEqual(self.dump(), content["sounds"])

    def test_the_schema_pins_a_shape(self):
        rows = [{"id": 1, "a": {"x.y": 1}, "b": {"$type": "Ball", "r": 2}, "c": {"n": [1]}, "d": [[1, 2]], "e": ["x"]}]
        options = self.schema(a="map<string,int>", b="Shape", c="any", d="map<int,int>", e="flags(w,x)")
        self.assertEqual(self.whole(rows, *options, name="t.json"), [{**rows[0], "d": {"1": 2}, "e": 2}])
        self.assertEqual(self.rows([{"id": 1, "e": [["x"], []]}], *self.schema(e="flags(w,x)[]"),
                                   name="t.json")[0]["e"], [2, 0])
        self.assertEqual(self.whole([{"id": 1, "v": [{"a": 1, "A": 2}]}], name="t.json")[0]["v"], [{"a": 1, "A": 2}])
        self.assertIn("the row has an object here",
                      self.refusal([{"id": 1, "a": [{}]}], *self.schema(a="string[]"), name="t.json"))

    def test_any_json_comes_back_the_same(self):
        def value(pick, depth, kind):
            kind = pick.randrange(7) if pick.random() < 0.15 else kind
            if kind < 5 or depth == 4:
                return [None, pick.random() < 0.5, pick.randrange(-9, 9) ** 13, pick.random(),
                        pick.choice(["", " ", "1", "a,b"])][kind % 5]
            inner = (kind * 3 + depth + seed) % 8 % 7 + (seed % 3 == depth) * 5
            if kind == 5:
                return [value(pick, depth + 1, min(inner, 6)) for _ in range(pick.randrange(3))]
            return {name: value(pick, depth + 1, (inner + len(name)) % 7)
                    for name in pick.sample(["a", "b c", "x.y", ""], 2)}

        for seed in range(30):
            pick = random.Random(seed)
            rows = [{"id": i, "v": [value(pick, 0, 5 + seed % 2) for _ in range(2)] + [[]] * (seed % 5 == 0)}
                    for i in range(3)]
            with self.subTest(seed):
                self.assertEqual(json.dumps(without_nulls(self.whole(rows, name="t.json")), sort_keys=True),
                                 json.dumps(without_nulls(rows), sort_keys=True))

    def test_an_xml_file_that_is_one_monster(self):
        content = """<monster name="Rat" speed="134"><health max="20"/>
            <flags><flag summonable="1"/><flag hostile="0"/></flags>
            <loot><item id="7"/><item id="7">rare<!-- why --></item>
            <item id="9"><inside><item id="8"/></inside></item></loot>
            </monster>"""
        self.assertEqual(without_nulls(self.whole(content, name="t.xml")), [{
            "name": "Rat", "speed": 134, "health.max": 20, "flags.flag": [{"summonable": 1}, {"hostile": 0}],
            "loot.item": [{"id": 7}, {"id": 7, "value": "rare"}, {"id": 9, "inside": {"item": {"id": 8}}}]}])

    def test_an_attribute_stays_apart_from_elements_of_its_name(self):
        content = '<r><m id="1" d="44"><d n="x"><n>y</n></d><d k="z"/></m><m id="2" d="3"/></r>'
        self.assertEqual(without_nulls(self.whole(content, name="t.xml")),
                         [{"id": 1, "@d": 44, "d": [{"@n": "x", "n": "y"}, {"k": "z"}]}, {"id": 2, "@d": 3}])

    def test_a_root_with_values_around_rows_with_ids_is_no_row(self):
        content = '<all name="w" version="2"><by who="b"/><list><item id="1"/><item id="2"/></list></all>'
        self.assertEqual(self.rows(content, name="t.xml"), [{"id": 1}, {"id": 2}])

    def test_gaps_and_empty_arrays_in_json(self):
        self.assertEqual(self.rows([{"id": 1, "p": ["a", None]}, {"id": 2, "p": "b, c"}], name="t.json")[1]["p"],
                         ["b, c"])
        content = {"width": "17", "data": [0], "encounters": [], "events": [None, {"id": 1}],
                   "sounds": [None, {"n": 1}]}
        self.assertEqual(self.rows(content, name="t.json", table="t.encounters"), [])
        self.assertEqual(self.warnings.count("move up"), 1)
        self.assertEqual(self.dump("t.other")[0], {"id": "width", "value": "17"})

    def test_a_fault_in_xml_has_the_line_of_its_element(self):
        content = '<a><r id="1">\n<d id="1" count="2"/>\n<d id="x" count="2"/></r><r id="2"/></a>'
        self.assertIn('line 3: "x" is not a whole number (column d[1].id)',
                      self.refusal(content, *self.schema(d="Reward[]"), name="t.xml"))


unittest.main()
