"""The stored tables of tests/samples, which every later release must read the same."""
import json
import unittest

from tables import PROJECT, TableTest

TABLES = PROJECT / "tests/samples/tables-1.gwt"

ITEMS = {
    "id int": [1001, 70000, 2001],
    "name string": ["Sword", "勇者の剣", 'Cap, "old"'],
    "kind enum(weapon=0, armor=5)": ["weapon", "weapon", "armor"],
    "price int": [120, -1, 35],
    "weight float": [3.5, 0.1, 0.6],
    "tags string[]": [["starter", "sharp"], [], ["starter"]],
    "upgrade int?#ref=items": [70000, None, None],
}
KINDS = {
    "name string": ["low", "low"],
    "level int": [1, 2],
    "flag bool": [False, True],
    "i8 int8": [-128, 127],
    "u8 byte": [0, 255],
    "i16 short": [-32768, 32767],
    "u16 ushort": [0, 65535],
    "u32 uint": [0, 2**32 - 1],
    "i64 long": [-2**63, 2**63 - 1],
    "u64 ulong": [0, 2**64 - 1],
    "real double": [-1e300, 0.1 + 0.2],
    "day date": ["0001-01-01", "9999-12-31"],
    "clock time": ["00:00:00", "100:00:01.500"],
    "moment datetime": ["1969-12-31T23:59:59.999", "2024-02-29T18:30:00"],
    "steps int[]?": [None, [1, -2]],
}
MOBS = {
    "id int": [7, 8],
    "drops {id: int#ref=items, count: int}[]": [[{"id": 1, "count": 3}, {"id": 2, "count": 5}], []],
    "best {id: int#ref=items, count: int}?": [{"id": 2, "count": 9}, None],
    "stats map<string, double>": [{"wit": 1.5, "luck": 2}, {}],
    "grid int[][]": [[[1, 2], [3]], []],
    "gaps string?[]": [["a", None, "b"], []],
    "hurts flags(fire=1, ice=2)": [3, 0],
    "shape choice{$type: enum(Ball=0, Box=1), Ball: {r: float}?, Box: {w: byte, h: long}?}[]":
        [[{"$type": "Ball", "r": 0.5}, {"$type": "Box", "w": 6, "h": -1}], []],
    "extra any": [[1, "a", {"b": None, "c": [True, 2.5]}], None],
}


def rows_of(columns):
    names = [column.split()[0] for column in columns]
    return [dict(zip(names, cells)) for cells in zip(*columns.values())]


class Samples(TableTest):
    def found(self, command, *words):
        return [json.loads(line) for line in self.table(command, TABLES, *words).splitlines()]

    def test_tables_of_format_1_keep_their_schema_and_every_cell(self):
        heading, *schema = [" ".join(line.split()) for line in self.table("info", TABLES).splitlines() if line]
        self.assertRegex(heading, "schema 07d83284b5cc314f$")
        self.assertEqual(schema, ["items: 3 rows", *ITEMS, "* key id", "* unique index name", "* index kind",
                                  "kinds: 2 rows", *KINDS, "* key name+level"])
        self.assertEqual(self.found("dump", "items"), rows_of(ITEMS))
        self.assertEqual(self.found("dump", "kinds"), rows_of(KINDS))

    def test_tables_of_format_1_give_each_row_by_each_index(self):
        for row in rows_of(ITEMS):
            self.assertEqual(self.found("get", "items", str(row["id"])), [row])
            self.assertEqual(self.found("get", "items", "--index", "name", row["name"]), [row])
            self.assertIn(row, self.found("get", "items", "--index", "kind", row["kind"]))
        for row in rows_of(KINDS):
            self.assertEqual(self.found("get", "kinds", row["name"], str(row["level"])), [row])

    def test_tables_of_format_2_keep_their_schema_and_every_nested_value(self):
        path = PROJECT / "tests/samples/tables-2.gwt"
        heading, *schema = [" ".join(line.split()) for line in self.table("info", path, "mobs").splitlines() if line]
        self.assertRegex(heading, "schema be8d2b3d889051d3$")
        self.assertEqual(schema, ["mobs: 2 rows", *MOBS, "* key id"])
        self.assertEqual(json.loads(self.table("export", path)),
                         {"items": [{"id": 1, "name": "pelt"}, {"id": 2, "name": "牙"}], "mobs": rows_of(MOBS)})

    def test_tables_of_format_2_give_each_row_by_an_index_without_pilots(self):
        path = PROJECT / "tests/samples/tables-2-ids.gwt"
        for table, ids in {"spaced": [-10, 20, 50], "grouped": [101, 102, 103, 2001, 2002], "mixed": [7, 5, 8]}.items():
            for row, key in enumerate(ids):
                self.assertEqual(json.loads(self.table("get", path, table, "--", str(key))), {"id": key, "row": row})
            self.table("get", path, table, "6", code=1)


unittest.main()
