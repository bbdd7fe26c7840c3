"""Text files as people save them."""
import csv
import io
import random
import re
import unittest

from tables import TableTest

CLEAN = "id,name,price\n1,Épée,2.5\n2,Bow,10\n"
ROWS = [{"id": 1, "name": "Épée", "price": 2.5}, {"id": 2, "name": "Bow", "price": 10}]


class SavedFiles(TableTest):
    def test_other_spellings_give_the_same_rows(self):
        for content in [
            CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip(), CLEAN.replace("\n", "\n\n  \n,,\n"),
            CLEAN.replace(",", "\t"), CLEAN.replace(",", ";").replace(".", ","), CLEAN.replace(",", ", "),
            CLEAN.replace("\n", ",\n"), "sep=|\n" + CLEAN.replace(",", "|"), "Items, spring update\n\n" + CLEAN,
            "Items,,\n" + CLEAN, "Exported,2025-01-31\nBy,someone\n\n" + CLEAN, "Basics,,Shop\n" + CLEAN,
            CLEAN.encode("utf-8-sig"), CLEAN.encode("utf-16"), ("\ufeff" + CLEAN).encode("utf-16-be"),
            'id ,#note,"name",,price\n 1 ,why,Épée,,2.5\n## off,,x,,1\n,only a note,,,\n2,,"Bow" ,more,10\n',
            "id,name,price\nINT,String,Double\n##,Name,Price\n" + CLEAN.split("\n", 1)[1],
            "id,name,price\nNumber,What it is called,In gold\nint,string,float\n" + CLEAN.split("\n", 1)[1],
            "Number,Called,Cost\nid,name,price\nint,string,float\n" + CLEAN.split("\n", 1)[1],
        ]:
            with self.subTest(content):
                self.assertEqual(self.rows(content), ROWS)

    def test_any_text_survives_as_pythons_csv_writes_it(self):
        pick = random.Random(1)
        for separator in ",;\t":
            texts = ["x" + "".join(pick.choices('ab,;\t"\n\r 名\\', k=pick.randrange(8))) for _ in range(300)]
            out = io.StringIO()
            csv.writer(out, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
            self.assertEqual([row["text"] for row in self.rows(out.getvalue())], texts)

    def test_rows_of_text_are_not_taken_for_a_title_or_a_comment(self):
        self.assertEqual(len(self.rows("code,name\nen,English\nid,Indonesian\n#fff,white\n")), 3)
        self.assertEqual(self.rows("key,en,\na,b,note\nc,d,\n")[0], {"key": "a", "en": "b"})
        self.assertIn("without a name is left out", self.warnings)

    def test_the_header_can_be_chosen(self):
        self.assertEqual(self.rows("a,b\nc,d\ne,f\n", "--header-row", "2"), [{"c": "e", "d": "f"}])
        self.assertIn("looks like data", self.refusal("1,sword\n2,bow\n"))
        self.write("s.json", {"tables": {"t": {"type_row": False}}})
        self.assertEqual(self.rows("key,en\ndate,Date\n", "--schema", "s.json"), [{"key": "date", "en": "Date"}])

    def test_another_encoding_is_named_never_guessed(self):
        content = "id,name\n1,a\n2,测试\n".encode("gbk")
        self.assertRegex(self.refusal(content), "t.csv, line 3: .*--encoding")
        self.assertEqual(self.rows(content, "--encoding", "gbk")[1]["name"], "测试")
        self.assertIn('no encoding "gkb"', self.refusal(content, "--encoding", "gkb"))
        self.assertIn("NUL", self.refusal("id\n1\n".encode("utf-16-le")))
        self.rows(CLEAN, "--encoding", "latin1")
        self.assertIn("also valid UTF-8", self.warnings)

    def test_broken_rows_are_refused(self):
        self.assertIn("line 2, cell B2: a quote opens", self.refusal('id,a\n1,"x\n2,y\n'))
        self.assertIn("text follows the quote", self.refusal('id,a\n1,"x"y\n'))
        self.assertIn('cell D2: "5" is past the last column', self.refusal("id,a,b\n1,bow, long,5\n2,x,6\n"))
        self.assertIn('two columns are named "A"', self.refusal("id,a,A\n1,2,3\n"))
        self.assertIn('"All" is no number', self.refusal(CLEAN + "All,,12.5\n"))
        self.assertIn("empty", self.refusal(""))

    def test_starforces_layout(self):
        content = "#\tSounds\t\t\n#\tId\t\tLoop\n#\tint\t\tbool\n#\tid\tnote\tloops\n\t10\tshot\tFALSE\n#\t11\t\tTRUE\n"
        self.assertEqual(self.rows(content.encode("utf-16"), name="t.txt"), [{"Id": 10, "Loop": False}])

    def test_lubans_layout(self):
        content = ('##var,id,n,maybe,list,text,secret,#note,next\n'
                   '##type,int,"int#range=[0,10)",int?,"(list#sep=;),int",string,string,,int#ref=cfg.TbT?\n'
                   '##group,,"c,s",,,,s,,\n##,a,comment\n,1,,null,1;2,"""""",x,y,0\n##,2,3\ntag,3,9,4,,a,,,1\n')
        self.assertEqual(self.rows(content), [{"id": 1, "n": 0, "maybe": None, "list": [1, 2], "text": "", "next": 0},
                                              {"id": 3, "n": 9, "maybe": 4, "list": [], "text": "a", "next": 1}])

    def test_a_luban_feature_that_we_lack_is_refused_by_name(self):
        for content, name in [
            ("##var#sep=;,id\n", "sheet options"), ("##var,id,[a,a]\n", "several columns"),
            ("##var,id,a@en\n", "variants"), ('##var,id,a\n##type,int,"set,int"\n', "a set"),
            ("##var,id,a\n##type,int,string#path=unity\n", '"path"'),
            ("##var,id,a\n##type,int,int!\n", "default value"),
        ]:
            with self.subTest(content):
                self.assertRegex(self.refusal(content), f"{name}.* not supported")

    def test_lists_in_short_rows_do_not_choose_the_separator(self):
        self.assertEqual(self.rows("id,tags,#note\n1,a;b\n2,c;d\n")[0], {"id": 1, "tags": "a;b"})
        self.assertEqual(self.rows(CLEAN.replace(",", "|")), ROWS)
        self.assertEqual(self.rows("tags\na|b\nc|d\n"), [{"tags": "a|b"}, {"tags": "c|d"}])

    def test_the_header_is_found_among_comments_and_titles(self):
        for content in ["## the key,how many\nkey,n\na,1\n", "key,n\n## the key,how many\nstring,int\na,1\n",
                        ",key,n\n,a,1\n,## off,2\n"]:
            self.assertEqual(self.rows(content), [{"key": "a", "n": 1}])
        self.assertEqual(self.rows("Prices,,\nid,1,2\n7,5,6\n"), [{"id": 7, "1": 5, "2": 6}])
        self.assertEqual(self.rows("Basics,Shop,\nkey,n,tag\na,1,x\nb,2,\n")[0], {"key": "a", "n": 1, "tag": "x"})
        self.assertEqual(self.rows("Items,by Ann,draft\n" + CLEAN), ROWS)

    def test_a_header_that_would_lose_data_is_refused(self):
        for content, part in [("key,en,de\ntext,Text,Text\nok,OK,Gut\n", "may be types or data"),
                              ("#id,name\n1,a\n", "looks like the key"), ("## a\n## b\n", "every row"),
                              ("int,int#server\nid,a\n1,2\n", '--header "types names"'),
                              ("id,a,b\nint,strng,itn\n1,x,2\n", 'type "strng"'),
                              ("name,price\nstring,itn\nsword,10\n", 'type "itn"'),
                              ("name,price\nstrng,flaot\nsword,10\n", 'type "strng"'),
                              ("name,sold\nstr,bol\nsword,yes\n", 'type "bol"'),
                              ("name,price\nstring,money\nsword,10\n", "if this row is data"),
                              ("id,a\nint,enum(x, y)\n1,x\n", "in quotes"),
                              ("id,a\nint,int#range=[1,5]\n1,2\n", "in quotes")]:
            self.assertIn(part, self.refusal(content))
        self.assertEqual(self.rows("key,en\nstring,text\ntext,Text\n"), [{"key": "text", "en": "Text"}])


class Slips(TableTest):
    def test_a_stray_quote_that_swallows_rows_is_refused(self):
        content = 'id,name\n1,"Sword\n2,Bow\n3,Axe 5"\n'
        self.assertIn("lines that look like rows", self.refusal(content))
        self.assertEqual(self.rows(content, "--separator", ","), [{"id": 1, "name": "Sword\n2,Bow\n3,Axe 5"}])
        self.assertEqual(len(self.rows('id,name\n1,"Sword,\nand more"\n2,"1,0\n0,1"\n3,"Drops\n1,2,3"\n')), 3)

    def test_a_row_that_lost_a_separator_or_its_end_is_refused(self):
        for content, part in [
            ("id,name,price\nint,string,int=0\n1,Axe,5\n2,Bow 10\n3,Cap,7\n", "C4: the row has 2 of 3 cells, so a sep"),
            ("id,name,price\n1,Axe,\n2,Bow 10\n3,Cap 7\n", "separator may be missing"),
            ("id,name,price\n1,Axe,5\n2,Dag", "or the file cut off"),
            ("id,name,price,stock\n1,a,5,9\n2,b,6\n3,10,7\n", "D4: the row has 3 of 4 cells"),
            ("id,n\n" + "".join(f"{i}\n" for i in range(20)), "B2: the row has 1 of 2 cells"),
        ]:
            self.assertIn(part, self.refusal(content))

    def follow_advice(self, content):
        schema = re.search(r"put (\{.*\}) in a schema.json", self.refusal(content))[1]
        return self.rows(content, self.write("schema.json", schema))

    def test_rows_may_be_short_by_the_schema_or_in_excels_blocks(self):
        self.assertEqual(self.rows("id,n,#note\n1,2,x\n2,5\n")[1], {"id": 2, "n": 5})
        excel = "id,a,n\n1,x,5\n" + "".join(f"{i},x{',' * (i < 16)}\n" for i in range(2, 35))
        self.assertEqual([row["n"] for row in self.rows(excel)], [5] + [None] * 33)
        for row in [9, 33]:
            self.assertIn(f"line {row + 1},", self.refusal(excel.replace(f"\n{row},x", f"\n{row}")))
        self.assertEqual(self.follow_advice("id,n\n1,5\n2")[1], {"id": 2, "n": None})

    def test_a_row_of_sums_is_refused_whatever_its_numbers(self):
        for content, labels in [
            ("name,n\nstring,float\na,1.50\nb,2.25\nTotal,3.75\n", ["Total"]),
            ("name,n\na,33.3\nb,66.6\nTOTAL:,100\n", ["TOTAL:"]),
            ("name,n\na,1\nb,3\nTotal,4\nAverage,2\n", ["Total", "Average"]),
            ("name,n\na,1\nSubtotal,1\nb,3\nGrand Total,4\n", ["Subtotal", "Grand Total"]),
            ("id,name,n\n1,a,1.5\n,Total,3.75\n", ["Total"]),
        ]:
            self.assertEqual(re.findall('"(.*)" looks like a row of sums', self.refusal(content)), labels)
            self.assertNotIn("key", self.messages)
        for content in ["key,en\nok,OK\ntotal,Total\nno,No\n", "id,name,n\n1,a,1\n2,b,2\n3,Total,3\n",
                        "level,n\neasy,1\naverage,2\nhard,3\n"]:
            self.assertEqual(len(self.rows(content)), 3)
        self.assertEqual(self.follow_advice("name,n\na,1\ntotal,9\n")[1], {"name": "total", "n": 9})

    def test_a_txt_file_in_a_folder_is_a_table_only_if_it_starts_with_rows_of_tabs(self):
        tables = ["id\tname\r\n\r\n1\tA very long sword\r\n", "id\t上\n1\t三\n".encode("utf-16"),
                  "\ufeffid\t上\n1\t三\n".encode("utf-16-be"), "#\tSounds\n#\tId\n#\tint\n\t1\n"]
        notes = ["TODO\n- fix prices\n- fix prices\n", "nerf sword\nbuff bow\n", "-\tfix\n-\tadd\n", "\tfix\n\tadd\n",
                 "\ufeff•\tfix\n•\tadd\n", "HP, MP\n", "", "Café\n".encode("cp1252"), "id,name\n1,Axe\n"]
        for i, content in enumerate(tables + notes):
            self.write(f"in/f{i}.txt", content)
        self.table("build", "in", "-o", "out.gwt")
        self.assertEqual(self.messages.count("taken for notes"), len(notes))
        self.assertEqual(re.findall(r"^f(\d+):", self.table("info", "out.gwt"), re.M), list("0123"))
        self.assertEqual(self.rows("tip\nPress A to jump\n", name="t.txt"), [{"tip": "Press A to jump"}])

    def test_a_count_is_no_comment(self):
        self.assertEqual(self.rows("id,# of uses,# offline\n1,3,x\n"), [{"id": 1, "# of uses": 3}])


unittest.main()
