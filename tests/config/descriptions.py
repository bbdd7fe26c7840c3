"""A sheet described in one line, and the schema that `init` writes."""
import itertools
import json
import re
import unittest

from tables import TableTest, workbook

TOWERS = "name,cost,hp\nstring,int,int\nCannon,5,100\n,,150\nMortar,7,80\n"


class Descriptions(TableTest):
    def described(self, content, **settings):
        """The rows, which must be the same with the settings as options and as keys of the schema."""
        options = [f"--{name}" if value is True else f"--{name}={value}" for name, value in settings.items()]
        rows = self.rows(content, "--strict", *options)
        self.assertEqual(self.rows(content, "--schema", self.write("s.json", {"tables": {"t": settings}})), rows)
        return rows

    def test_the_header_rows_may_come_in_any_order(self):
        content = "\ncs,c,s\nThe key,Shown,Secret\nid,name,odds\nint,string,float\n1,Axe,0.5\n"
        self.assertEqual(self.described(content, header="groups skip names types"), [{"id": 1, "name": "Axe"}])
        self.assertEqual(self.rows(content, "--header", "groups skip names types", "--server")[0]["odds"], 0.5)
        self.assertEqual(self.described("string,int\nid,n\n7,8\n", header="types names"), [{"id": "7", "n": 8}])
        self.assertEqual(self.described("key,en\nint,Int\n", header="names"), [{"key": "int", "en": "Int"}])
        self.assertIn("not one of the groups", self.refusal(content, "--header", "skip groups names types"))
        self.assertIn("ends before the row of types", self.refusal("id\n", "--header", "names types"))

    def test_a_refusal_gives_the_header_that_gets_through(self):
        for keys, descriptions, types in [([1, 2], "ID,名称,权重", "number,string,int"),
                                          (["axe", "bow"], "The key,Shown name,Drop weight", "string,string,int")]:
            top = {"skip": descriptions, "names": "id,name,odds", "types": types, "groups": "c/s,c,s"}
            for order in itertools.permutations(top):
                content = "".join(top[word] + "\n" for word in order) + f"{keys[0]},Axe,5\n{keys[1]},Bow,6\n"
                self.assertIn(f'give --header "{" ".join(order)}"', self.refusal(content))
            self.assertEqual(self.rows(content, "--header", " ".join(order)),
                             [{"id": keys[0], "name": "Axe"}, {"id": keys[1], "name": "Bow"}])
        self.assertIn('give --header "skip types names"', self.refusal("编号,名称\nnumber,string\nkey,name\n1,a\n"))
        self.assertIn('give --header "skip names"', self.refusal("编号,名称\nkey,name\n1,a\n"))

    def test_a_row_of_defaults_above_the_types_is_never_data(self):
        self.assertIn('give --header "names skip types"', self.refusal("key,hp\nnone,100\nstring,int\nrat,5\n"))

    def test_columns_may_be_named_as_types_are(self):
        self.assertEqual(self.rows("str,int\nint,int\n1,2\n", "--strict"), [{"str": 1, "int": 2}])

    def test_grades_are_not_taken_for_groups(self):
        for grades in ["SABC", "CBAS_"]:
            rows = [{"grade": grade, "next": following} for grade, following in zip(grades, grades[1:])]
            content = "grade,next\n" + "".join(f"{row['grade']},{row['next']}\n" for row in rows)
            self.assertEqual(self.rows(content, "--strict"), rows)
        for below in ["1,2", "axe,b", ",\naxe,b"]:
            self.assertIn('give --header "names groups"', self.refusal(f"id,odds\nA,S\n{below}\n"))

    def test_groups_have_several_spellings(self):
        for marks in ["A,C,S", "both,client,server", "前后端,客户端,服务器", "双端,前端,后端"]:
            self.assertEqual(self.rows(marks + "\nid,n,odds\n1,2,3\n", "--header", "groups names"), [{"id": 1, "n": 2}])

    def test_groups_may_be_digits(self):
        top = {"names": "id,name,hp,odds", "types": "int,string,int,int", "groups": "3,1,3,2"}
        for order in [*itertools.permutations(top), ("names", "groups"), ("groups", "names")]:
            content = "".join(top[word] + "\n" for word in order) + "10,Axe,5,7\n11,Bow,6,8\n"
            self.assertIn(f'give --header "{" ".join(order)}"', self.refusal(content))
            self.assertEqual(self.described(content, header=" ".join(order))[0], {"id": 10, "name": "Axe", "hp": 5})
        self.assertEqual(self.rows("id,why,odds\n3,0,2\n1,x,5\n", "--header", "names groups", "--server"),
                         [{"id": 1, "odds": 5}])
        self.assertIn('give --header "names groups"', self.refusal("id,odds,name\n1,2,3\n10,5,Axe\n11,5,Bow\n"))
        self.assertEqual(self.rows("1,2,3\nid,name,hp\n10,Axe,5\n"), [{"id": 10, "name": "Axe", "hp": 5}])
        content = "id,name,hp,odds\n0,1,0,2\n10,Axe,1,5\n11,Bow,1,5\n"
        self.assertIn("--header", self.refusal(content))
        self.assertIn("0 would leave out the first column", self.refusal(content, "--header", "names groups"))

    def test_a_first_row_that_may_be_marks_warns_until_the_user_says(self):
        for content in ["id,hp,odds\n3,1,2\n10,5,7\n", "id,name\ncs,c\naxe,Axe\n"]:
            self.assertEqual(len(self.rows(content)), 2)
            self.assertIn('--header "names groups"', self.warnings)
            self.assertEqual(len(self.described(content, header="names")), 2)

    def test_digit_marks_are_noticed_beside_a_legend_or_a_slip(self):
        rows = "10,Axe,5,7,a\n11,Bow,6,8,b\n"
        for odd in ["1=client 2=server", "4"]:
            for top, header in [(f"id,name,hp,odds,#note\n3,1,3,2,{odd}\n", "names groups"),
                                (f"3,1,3,2,{odd}\nid,name,hp,odds,#note\n", "groups names")]:
                self.assertIn(f'give --header "{header}"', self.refusal(top + rows))
                self.assertEqual(self.described(top + rows, header=header)[0], {"id": 10, "name": "Axe", "hp": 5})

    def test_a_lone_digit_for_the_server_is_no_title(self):
        content = ",,2\nid,hp,odds\n10,5,7\n"
        self.assertIn('give --header "groups names"', self.refusal(content))
        self.assertEqual(self.described(content, header="groups names"), [{"id": 10, "hp": 5}])

    def test_small_numbers_are_not_taken_for_groups(self):
        for content in ["id,a,b\n3,1,2\n4,1,2\n", "id,a,b\n1,3,2\n10,3,2\n", "id,a,b\n0,0,0\n10,0,1\n"]:
            self.assertEqual(len(self.rows(content, "--strict")), 2)
        self.assertEqual(len(self.rows("id,next,n\nint,int[],int\n1,2,2\n10,1|2,5\n11,1|3,5\n", "--strict")), 3)
        self.assertEqual(len(self.rows("a,b,c\n1,2,3\n4,5,x\n")), 2)

    def test_a_blank_row_does_not_turn_the_groups_into_data(self):
        for marks in ["3,2", "cs,s"]:
            content = f"id,odds\n\n{marks}\n10,5\n"
            self.assertIn("put a skip", self.refusal(content, "--header", "names groups"))
            self.assertEqual(self.described(content, header="names skip groups"), [{"id": 10}])
        self.assertEqual(self.described("id,odds\n\n1,2\n", header="names groups"), [{"id": 1, "odds": 2}])

    def test_a_sheet_without_names_goes_by_letters(self):
        self.assertIn("--header letters", self.refusal("1;sea\n2;land\n"))
        self.assertEqual(self.described("1;sea\n2;land\n", header="letters"),
                         [{"A": 1, "B": "sea"}, {"A": 2, "B": "land"}])
        for content in ["Rat,5,bite\nWolf,7,claw\n", "Axe,weapon\nCap,armor\nBow,weapon\nPike,weapon\n"]:
            self.rows(content)
            self.assertIn("--header letters", self.warnings)
        self.assertEqual(len(self.rows("key,English\nlanguage,English\nok,OK\n", "--strict")), 2)
        self.assertIn('--comment="#"', self.refusal("#code and kind\n1;sea\n"))
        self.assertIn("--header letters", self.refusal("#code and kind\n1;sea\n", "--comment=#"))
        self.assertEqual(self.described("string,int\n1,2\n", header="letters types"), [{"A": "1", "B": 2}])
        self.assertEqual(list(self.described("1," * 27 + "1\n", header="letters")[0])[-3:], ["Z", "AA", "AB"])
        self.assertEqual(self.rows(workbook({"S": [[1], [2, "x"]]}), "--header", "letters", name="t.xlsx"),
                         [{"A": 1, "B": None}, {"A": 2, "B": "x"}])
        self.assertIn("2 of 3 cells", self.refusal("1,a\n2,b,c\n", "--header", "letters"))
        self.assertIn("take letters out", self.refusal("##var,id\n,1\n", "--header", "letters"))

    def test_letters_keep_columns_whose_names_repeat_or_are_missing(self):
        content = "id,need,need,,#note,#note,\n1,a,b,c,d,e,\n"
        self.assertIn('--header "names letters"', self.refusal(content))
        self.assertEqual(self.described(content, header="names letters"),
                         [{"id": 1, "need": "a", "need_C": "b", "D": "c"}])
        self.assertEqual(self.described("id,s,s,,D,s_C\n" + "int," * 5 + "int\n1,2,3,4,5,6\n",
                                        header="names types letters"),
                         [{"id": 1, "s": 2, "s_C_C": 3, "D_D": 4, "D": 5, "s_C": 6}])
        self.table("init", self.write("t.csv", content), "--header", "names letters", "-o", "own.json")
        self.assertEqual(self.rows(content, "--schema", "own.json"), [{"id": 1, "need": "a", "need_C": "b", "D": "c"}])
        self.assertIn("past the last column", self.refusal("id,n\n1,a,b\n", "--header", "names letters"))

    def test_a_mark_before_the_first_name_does_not_lose_the_key_in_silence(self):
        for first, kept in [("#", "id"), ("# code", "code")]:
            content = f"{first},hp\nrat,5\n"
            self.assertEqual(self.rows(content), [{"hp": 5}])
            self.assertIn('--header "names letters"', self.warnings)
            self.assertEqual(self.described(content, header="names letters"), [{kept: "rat", "hp": 5}])
        self.assertIn('--header "names letters"', self.refusal("#id,hp\n1,5\n"))
        self.assertEqual(self.described("#id,hp\n1,5\n", header="names letters"), [{"id": 1, "hp": 5}])
        for content in ["#,id\n1,5\n", "#note,id\nx,5\n"]:
            self.assertEqual(self.rows(content, "--strict"), [{"id": 5}])

    def test_a_column_for_nobody_is_left_out(self):
        content = "id,remark,extra\nint,?,json\nALL,NONE,c|s\n1,x,[2]\n"
        self.assertEqual(self.rows(content, "--header", "names types groups", "--server", "--strict"),
                         [{"id": 1, "extra": [2]}])

    def test_a_blank_row_of_descriptions_costs_no_data(self):
        self.assertEqual(self.described("id,n\n,\n1,2\n", header="names skip"), [{"id": 1, "n": 2}])

    def test_a_description_that_makes_no_sense_is_wrong_usage(self):
        for options in [("--header", "types"), ("--header", "names types types"), ("--header", "names typs"),
                        ("--empty", "0"), ("--header", "names", "--header-row", "1")]:
            self.table("check", self.write("t.csv", "id\n1\n"), *options, code=2)

    def test_a_row_that_starts_like_a_comment_warns_until_the_user_says(self):
        for mark in ["#", "//", "--", ";"]:
            content = f"name,id\nGun,gun\n{mark}Old,old\n"
            self.assertEqual(len(self.rows(content)), 2)
            self.assertIn(f'--comment="{mark}"', self.warnings)
            self.assertEqual(len(self.described(content, comment="")), 2)
            self.assertEqual(self.described(f"{mark} top\n{content},{mark}x\n", comment=mark, header="names"),
                             [{"name": "Gun", "id": "gun"}])

    def test_an_empty_cell_is_what_the_table_says(self):
        content = "id,n,on,kind,d,text\nint,int,bool,enum(a|b),int=4,string\n1,,,,,\n"
        self.assertIn("--empty zero", self.refusal(content))
        self.assertEqual(list(self.described(content, empty="zero")[0].values()), [1, 0, False, "a", 4, ""])
        self.assertEqual(list(self.described(content, empty="null")[0].values()), [1, None, None, None, 4, ""])
        self.assertIn("has no zero", self.refusal("id,day\nint,date\n1,\n", "--empty", "zero"))
        self.assertIn("is empty", self.refusal("##var,id,n\n##type,int,int\n,1,\n", "--empty", "error"))

    def test_a_row_with_an_empty_key_goes_on_with_the_record(self):
        self.assertIn("--continued", self.refusal(TOWERS))
        self.assertEqual(self.described(TOWERS, continued=True),
                         [{"name": "Cannon", "cost": 5, "hp": [100, 150]}, {"name": "Mortar", "cost": 7, "hp": [80]}])
        self.assertIn('cell C4: "x"', self.refusal(TOWERS.replace("150", "x"), "--continued"))
        self.assertIn("no record above", self.refusal(TOWERS.replace("Cannon", ""), "--continued"))
        self.assertEqual(self.rows("id,n\nint,int[]\n1,1|2\n,3\n", "--continued"), [{"id": 1, "n": [[1, 2], [3]]}])

    def test_an_empty_cell_may_repeat_the_level_above(self):
        content = "name,hp,look,cost\nstring,int,string,int\nMine,20,a,5\n,24,,\n,,b,\nBomb,,,\n,7,,\n,,c,\n"
        rows = [{"name": "Mine", "hp": [20, 24, 24], "look": ["a", "a", "b"], "cost": 5},
                {"name": "Bomb", "hp": [0, 7, 7], "look": ["", "", "c"], "cost": 0}]
        self.assertEqual(self.described(content, continued=True, empty="above"), rows)
        schema = self.table("init", "t.csv", "--continued", "--empty", "above")
        self.assertEqual(self.rows(content, "--schema", self.write("s.json", schema)), rows)
        self.assertEqual(self.rows("id,at[].x,at[].y\n1,2,3\n,4,\n", "--continued", "--empty", "above"),
                         [{"id": 1, "at": [{"x": 2, "y": 3}, {"x": 4, "y": 3}]}])

    def test_an_empty_cell_may_repeat_the_row_above(self):
        content = "job,level,hp\nstring#key,int#key,int=9\nMage,1,\n,2,30\nThief,1, \n"
        self.assertEqual([list(row.values()) for row in self.described(content, empty="above")],
                         [["Mage", 1, 9], ["Mage", 2, 30], ["Thief", 1, 30]])
        self.assertIn("duplicate key", self.refusal("id,n\n1,2\n,3\n", "--empty", "above"))
        self.write("in/a.csv", "id,n\nint,int\n1,5\n")
        self.write("in/b.csv", "id,n\nint,int\n2,\n")
        self.table("build", "in", "-o", "out.gwt", "--merge", "t=*.csv", "--empty", "above")
        self.assertEqual(self.dump(), [{"id": 1, "n": 5}, {"id": 2, "n": 0}])

    def test_a_value_over_several_columns_repeats_only_as_a_whole(self):
        rows = self.rows("id,r,r,r\nint,int,int,int\n1,5,6,7\n2,,,\n3,8,,\n4,,,\n", "--empty", "above")
        self.assertEqual([row["r"] for row in rows], [[5, 6, 7], [5, 6, 7], [8], [8]])
        schema = self.write("s.json", {"tables": {"t": {"columns": {"r": "choice{X:{a:int},Y:{b:int}}"}}}})
        rows = self.rows("id,r.$type,r.a,r.b\n1,X,1,\n2,Y,,2\n3,,,\n", "--empty", "above", "--schema", schema)
        self.assertEqual([row["r"] for row in rows], [{"$type": "X", "a": 1}, *[{"$type": "Y", "b": 2}] * 2])

    def test_a_sheet_of_levels_gets_one_error(self):
        self.assertRegex(self.refusal(TOWERS + ",,90\n" * 20),
                         "^t.csv, line 4, cell A4: the key is empty in 21 rows; .*--continued.*\ngamewire: 1 error")

    def test_a_mark_may_stand_before_every_top_row(self):
        content = "#Key,Its level\n#boss,level\n#long,int\n100,1\n"
        self.assertIn('give --header "skip names types letters"', self.refusal(content))
        self.assertEqual(self.described(content, header="skip names types letters"), [{"boss": 100, "level": 1}])
        self.assertRegex(self.table("info", "out.gwt", "t"), "boss +long")
        self.assertIn('--header "skip names types letters"',
                      self.refusal(content, "--strict", "--header", "skip names types"))

    def test_types_may_be_spelled_as_in_other_languages(self):
        content = ('int32_t,std::string,std::vector<uint8_t>,[][]int,"Dictionary<string,int>",Pair<int>\n'
                   'id,name,a,b,c,d\n1,2,3|4,"5,6|7",x:8,9\n')
        self.assertIn('give --header "types names"', self.refusal(content))
        self.assertIn('"Pair<int>" is neither a type', self.refusal(content, "--header", "types names"))
        schema = self.write("s.json", {"types": {"Pair<int>": "int[]", "vector": "float"}})
        self.assertEqual(self.rows(content, "--header", "types names", "--schema", schema),
                         [{"id": 1, "name": "2", "a": [3, 4], "b": [[5, 6], [7]], "c": {"x": 8}, "d": [9]}])
        self.assertEqual(self.rows("id,v\nint,vector#index\n1,0.5\n", "--schema", schema), [{"id": 1, "v": 0.5}])

    def test_the_warning_about_a_title_gives_this_sheets_header(self):
        self.assertIn('title; to say so, give --header "skip names"', self.refusal("编号,名称\nid,name\n1,a\n", "--strict"))

    def test_a_row_with_an_empty_key_may_stand_alone(self):
        content = "name,id\nScout,scout\nPlanned,\n"
        self.assertIn("name another key with --key", self.refusal(content))
        self.assertEqual(self.rows(content, "--key", "t=name")[1], {"name": "Planned", "id": None})

    def test_a_key_that_lets_no_row_continue_warns_until_the_user_names_one(self):
        content = "level,name,hp\n1,Cannon,100\n2,,150\n"
        self.assertRegex(self.refusal(content, "--continued", "--strict"),
                         'cell B3: warning: .* --key "t=name", and if not, --key "t=level"')
        self.assertEqual(self.rows(content, "--continued", "--strict", "--key", "t=name"),
                         [{"level": [1, 2], "name": "Cannon", "hp": [100, 150]}])
        self.assertEqual(len(self.rows(content, "--continued", "--strict", "--key", "t=level")), 2)
        for name, sheet in [("towers", TOWERS), ("full", "id,n\n1,2\n3,4\n"), ("late", "id,n\n1,\n3,4\n5,\n"),
                            ("lists", "id,n\nint,int[]\n1,2\n3,\n")]:
            self.write(f"in/{name}.csv", sheet)
        self.table("check", "in", "--continued", "-q")
        self.assertEqual(self.messages, "")

    def test_advice_about_one_header_of_several_names_the_key_in_the_schema(self):
        content, advice = "int,int\nid,n\n1,2\n", 'set "header" in its table\'s entry in the schema'
        self.write("in/schema.json", {})
        self.write("in/t.csv", content)
        self.table("check", "in", code=1)
        self.assertNotIn(advice, self.messages)
        self.write("in/u.csv", "id\n1\n")
        self.table("check", "in", code=1)
        self.assertIn(advice, self.messages)
        self.write("in/schema.json", {"tables": {"t": {"header": "types names"}}})
        self.table("build", "in", "-o", "out.gwt", "--strict")
        self.assertEqual((self.dump(), self.dump("u")), ([{"id": 1, "n": 2}], [{"id": 1}]))
        book = workbook({"a": [["int", "int"], ["id", "n"], [1, 2]], "b": [["id"], [1]]})
        self.assertIn(advice, self.refusal(book, name="t.xlsx"))

    def test_the_advice_about_an_empty_reference_works(self):
        for key, value in [("int", 1), ("string", "1")]:
            content = f"id,k\n{key},ref(t)\n1,\n"
            for options in [(), ("--empty", "zero")]:
                self.assertRegex(self.refusal(content, *options),
                                 r"B3: the cell is empty.*; fill it, make the type ref\(t\)\?, or give --empty null")
                self.assertNotIn("--empty zero", self.messages)
                self.assertEqual(self.rows(content.replace("(t)", "(t)?"), *options), [{"id": value, "k": None}])
            self.assertEqual(self.rows(content, "--empty", "null"), [{"id": value, "k": None}])
        self.assertEqual(self.rows("id,k\nint,ref(t)\n0,\n", "--empty", "zero"), [{"id": 0, "k": 0}])
        self.assertIn('B3: "0" is not a key', self.refusal("id,k\nint,ref(t)\n1,0\n", "--empty", "zero"))
        content = "id,k,k\nint,ref(t),ref(t)\n1,,1\n"
        for options in [(), ("--empty", "zero")]:
            self.assertRegex(self.refusal(content, *options), "B3: the cell is empty.*; fill it, or give --empty null")
        self.assertEqual(self.rows(content, "--empty", "null"), [{"id": 1, "k": [None, 1]}])

    def test_the_lists_of_a_record_line_up(self):
        content = "id,a,b\nint,int,int\n1,1,2\n,,4\n,5,6\n"
        self.assertIn("cell B4: the cell is empty", self.refusal(content, "--continued"))
        self.assertEqual(self.described(content, continued=True, empty="zero"),
                         [{"id": 1, "a": [1, 0, 5], "b": [2, 4, 6]}])

    def test_columns_of_one_name_and_type_are_a_list(self):
        self.assertEqual([row["s"] for row in self.rows("id,s,s\nint,int,int\n1,10,11\n2,12,\n3,,\n")],
                         [[10, 11], [12], []])
        self.assertIn('cell C3: "x"', self.refusal("id,s,s\nint,int,int\n1,10,x\n"))
        self.assertIn("two columns", self.refusal("id,s,s\nint,int,string\n1,10,11\n"))

    def test_a_vertical_sheet_swaps_rows_and_columns(self):
        content = "rate,float,0.5\n// off,int,1\n\nname,string,x\n"
        self.assertEqual(self.described(content, vertical=True, comment="//"), [{"rate": 0.5, "name": "x"}])
        self.assertIn("key none", self.table("info", "out.gwt"))
        self.assertEqual(self.described("id,1,2\nn,a,b\n", vertical=True), [{"id": 1, "n": "a"}, {"id": 2, "n": "b"}])
        self.assertIn('cell C2: "x"', self.refusal("a,int,1\nb,int,x\n", "--vertical"))
        self.assertEqual(self.rows("##var#column,##type,\ngold,int,5\n"), [{"gold": 5}])
        self.assertEqual(self.rows(workbook({"S": [["a", 1], ["b", 2]]}), "--vertical", name="t.xlsx"),
                         [{"a": 1, "b": 2}])
        self.rows("Settings,\ngold,5\n", "--vertical", "--header", "names")
        self.assertIn("cell A1: warning: this is taken for a field", self.warnings)
        self.rows("gold,int,5\nname,string,x\n")
        self.assertIn("--vertical", self.warnings)


class Guesses(TableTest):
    def test_other_spellings_of_a_header(self):
        for content in ["id,   name,    hp\n1,    Wolf  ,  5\n", "id:int,name:string,hp\n1,Wolf,5\n",
                        "id,名称,血量\nid,name,hp\nint,string,int\n1,Wolf,5\n",
                        "##table=demo.TbUnit,id,name,hp\n##,Key,Shown,Health\n,1,Wolf,5\n"]:
            self.assertEqual(self.rows(content, "--strict"), [{"id": 1, "name": "Wolf", "hp": 5}])
        self.assertEqual(self.rows("id,n\n1,2\n", name="t.tsv"), [{"id": 1, "n": 2}])
        self.assertEqual(self.rows("id,start:date\n1,x\n"), [{"id": 1, "start:date": "x"}])

    def test_the_advice_about_descriptions_below_the_types_works(self):
        for descriptions in ["编号,名称", "ID,Title"]:
            content = f"id,name\nstring,string\n{descriptions}\nsword,Sword\n"
            self.rows(content)
            header = re.search('--header "(.*?)"', self.warnings)[1]
            self.assertEqual(self.rows(content, "--header", header, "--strict"), [{"id": "sword", "name": "Sword"}])

    def test_the_advice_about_a_type_that_cannot_be_read_works(self):
        for kind in ["Enum", "Loot"]:
            content = f"Items\nid,kind,n\nint,{kind},int\n1,axe,2\n"
            self.assertIn('inferred, give --header "skip names skip"', self.refusal(content))
            self.assertEqual(self.rows(content, "--header", "skip names skip"), [{"id": 1, "kind": "axe", "n": 2}])

    def test_a_saintcoinach_sheet_needs_no_description(self):
        for offsets in ["", "offset,0,4,8,12,13,16\n"]:
            content = (f"key,0,1,2,3,4,5\n#,Name,,Icon,Rare,Name,Model\n{offsets}"
                       'int32,str,byte,Image,bit&01,str,int64\n7,"12",3,60,True,"x","1, 2, 0, 0"\n')
            self.assertEqual(self.rows(content, "--strict"), [
                {"id": 7, "Name": "12", "1": 3, "Icon": 60, "Rare": True, "Name_4": "x", "Model": "1, 2, 0, 0"}])
        self.assertEqual(self.rows("key,0,\n#,,\nint32,str,\n1,,\n"), [{"id": 1, "0": ""}])
        self.assertEqual([row["id"] for row in self.rows("key,0\n#,N\nint32,byte\n1.1,2\n1.10,3\n")], ["1.1", "1.10"])

    def test_a_saintcoinach_key_stays_beside_a_column_named_id(self):
        content = "key,0,1\n#,Name,Id\nint32,str,str\n10,,\n11,Home,q1\n"
        self.assertEqual(self.rows(content, "--strict"),
                         [{"row_id": 10, "Name": "", "Id": ""}, {"row_id": 11, "Name": "Home", "Id": "q1"}])
        self.assertIn("Home", self.table("get", "out.gwt", "t", "11"))

    def test_speech_between_tabs_shows_that_the_file_quotes_nothing(self):
        lines = ['"Never."', '"Go on', 'and on"', '"Run!" he said']
        content = "id\tline\n" + "".join(f"{i}\t{line}\n" for i, line in enumerate(lines))
        self.assertEqual([row["line"] for row in self.rows(content, "--strict")], lines)
        self.assertIn("write a quote twice", self.refusal('id\tline\n1\t"Run!" he said\n2\t"a ""b"" c"\n'))
        self.assertEqual([row["line"] for row in self.rows('id\tline\n1\t"a\t" \n2\t"b\n"')], ["a\t", "b\n"])

    def test_an_open_quote_takes_in_no_rows_across_blank_lines_and_comments(self):
        for gap in ["", "\n", "## scene 2\n\n"]:
            self.assertIn("look like rows", self.refusal(f'id\tline\n1\t"It was dark,\n{gap}2\tand cold."\n3\tOh\n'))
        self.assertEqual(self.rows('id,line\n1,"Dark\n\n#2"\n'), [{"id": 1, "line": "Dark\n\n#2"}])

    def test_a_row_of_unknown_types_is_never_data(self):
        self.assertIn("--header", self.refusal("name,a,b,c\nString,Loot,Icon,Sound\ndaily,x,y,z\n"))

    def test_a_marked_column_of_numbers_warns_until_the_schema_says(self):
        content = "id,#walk,#why\n1,8,slow\n"
        self.assertEqual(self.rows(content), [{"id": 1}])
        self.assertEqual(re.findall('column "(.*)" is left out', self.warnings), ["#walk"])
        for kind, row in [("int", {"id": 1, "#walk": 8}), ("ignore", {"id": 1})]:
            schema = self.write("s.json", {"tables": {"t": {"columns": {"#walk": kind}}}})
            self.assertEqual(self.rows(content, "--strict", "--schema", schema), [row])


class Init(TableTest):
    def test_the_schema_alone_gives_the_same_file(self):
        self.write("in/a.csv", 'Title\nid,n,tag\n1,2,"x, y"\n,3,z\n// off\n2,4,w\n')
        self.write("in/b.xml", '<a v="1"><r id="1"><t>p, q</t></r><r id="2"><t>r</t><t>s</t></r></a>')
        self.write("in/c.csv", "##var,id,n,m\n##type,int,int,#index\n,1,,2\n")
        self.write("in/d.csv", "#\tSounds\t\n#\tId\tOn\n#\tint\tbool\n\t1\ttrue\n")
        options = ["--continued", "--comment", "//", "--index", "c=n"]
        self.table("build", "in", "-o", "first.gwt", *options)
        self.table("init", "in", "-o", "in/schema.json", *options)
        tables = json.loads((self.folder / "in/schema.json").read_text())["tables"]
        self.assertEqual([tables[name]["header"] for name in "acd"], ["skip names", "names types", "skip names types"])
        self.assertEqual(tables["a"]["columns"], {"id": "int", "n": "int[]", "tag": "string[]#sep=none"})
        self.table("build", "in", "-o", "second.gwt", "--strict")
        self.assertEqual((self.folder / "first.gwt").read_bytes(), (self.folder / "second.gwt").read_bytes())

    def test_it_fixes_which_columns_continue(self):
        schema = self.table("init", self.write("t.csv", TOWERS), "--continued")
        self.assertEqual(json.loads(schema)["tables"]["t"]["continued"], ["hp"])
        options = "--schema", self.write("s.json", schema)
        self.assertEqual(self.rows(TOWERS.replace(",,150\n", ""), *options)[0],
                         {"name": "Cannon", "cost": 5, "hp": [100]})
        self.assertRegex(self.refusal(TOWERS.replace(",,150", ",6,150"), *options), "cell B4: .* no list")
        for names, problem in [(["mp"], "none of its columns"), (["name"], "its key"), ([1], "name the lists")]:
            self.write("s.json", {"tables": {"t": {"continued": names}}})
            self.assertIn(problem, self.refusal(TOWERS, *options))

    def test_it_adds_to_a_schema_and_overwrites_none(self):
        self.write("t.csv", "id,n\n1,5\n")
        self.write("s.json", {"enums": {"E": ["a"]}, "tables": {"T": {"columns": {"N": "#range=[1,9]"}}}})
        schema = json.loads(self.table("init", "t.csv", "--schema", "s.json"))
        self.assertEqual(schema, {"enums": {"E": ["a"]}, "tables": {"T": {
            "header": "names", "key": "id", "columns": {"N": "int#range=[1,9]", "id": "int"}}}})
        self.table("init", "t.csv", "-o", "s.json", code=1)
        self.assertRegex(self.messages, "exists already.* outside the sources")

    def test_it_writes_nothing_that_a_build_would_take_for_a_table(self):
        self.write("x/deep/t.csv", "id\n1\n")
        for source, output in [("x", "x/new.json"), ("x/", "./x/deep/new.JSON"), (".", "new.json")]:
            self.table("init", source, "-o", output, code=1)
            self.assertIn("outside the sources, or name it schema.json", self.messages)
            self.assertFalse((self.folder / output).exists())
        for output in ["x.json", "x/.new.json", "x/schema.new", "x/schema.json"]:
            self.table("init", "x", "-o", output)
        self.assertEqual(json.loads(self.table("export", "x")), {"t": [{"id": 1}]})


unittest.main()
