"""Input past a limit is refused before it can fill memory."""
import resource
import struct
import unittest
from pathlib import Path

from tables import GAMEWIRE, TableTest, workbook

# A sanitizer reserves terabytes of address space, so it cannot run under a cap.
SANITIZED = any(mark in Path(GAMEWIRE).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))


class Limits(TableTest):
    def refused(self, name, content, part="limit"):
        with self.subTest(name):
            self.table("check", name if content is None else self.write(name, content), code=1, preexec_fn=cap_memory)
            self.assertIn(part, self.messages)

    def test_size(self):
        with open(self.folder / "huge.csv", "wb") as huge:
            huge.truncate(3 << 30)
        self.refused("huge.csv", None)
        self.table("info", "huge.csv", code=1, preexec_fn=cap_memory)
        self.refused("cell.csv", "id\n" + "x" * (2 << 20))
        self.refused("wide.csv", "a," * 100000)
        self.refused("text.xml", "<a>" + "x" * (2 << 20))
        self.refused("tag.xml", '<a b="' + "x" * (20 << 20))
        self.refused("row.json", '[{"a": "' + "x" * (20 << 20))
        self.refused("objects.json", '[{"a": [' + "{}," * (5 << 20) + "{}]}]")
        self.refused("numbers.json", '[{"a": [' + "1," * (7 << 20) + "1]}]")
        self.refused("name.json", [{"k" * 10**6: [1] * 200000}])
        self.refused("wide.json", [{f"c{i}": 1 for i in range(5000)}])

    def test_a_value_of_too_many_shapes_builds_as_any(self):
        actions = ("".join(f"<do{i}_{k}>1</do{i}_{k}>" for k in range(100)) for i in range(50))
        rows = "".join(f'<row id="{i}"><action>{action}</action></row>' for i, action in enumerate(actions))
        self.refused("rows.xml", f"<rows>{rows}</rows>", "give it the type any")
        self.table("check", "rows.xml", "--schema",
                   self.write("schema.json", {"tables": {"rows": {"columns": {"action": "any"}}}}))

    def test_a_list_that_is_filled_down_does_not_become_a_vast_table(self):
        content = "id,v\nint,int[][]\n0," + "1|" * 40000 + "\n" + "".join(f"{i},\n" for i in range(1, 20000))
        self.table("check", self.write("t.csv", content), "--empty", "above", code=1, preexec_fn=cap_memory)
        self.assertIn("empty cells repeat is over the limit", self.messages)

    def test_short_rows_do_not_become_a_vast_table(self):
        self.refused("short.csv", ",".join(f"c{i}" for i in range(4000)) + "\n" + "x\n" * 30000)
        self.refused("sparse.json", [{f"c{i}": 1 for i in range(4000)}] + [{"c3999": 1}] * 30000)

    def test_nesting(self):
        self.refused("deep.xml", "<a>" * 100000)
        self.refused("deep.json", "[" + '{"a":' * 100000)
        self.refused("less.json", "[" + '{"a":' * 100 + "1" + "}" * 100 + "]")
        (self.folder / "loop").mkdir()
        (self.folder / "loop/again").symlink_to(".")
        self.refused("loop", None)

    def test_unzipped_size(self):
        bomb = workbook({"S": "<sheetData>" + "<row/>" * (12 << 20) + "</sheetData>"})
        self.refused("bomb.xlsx", bomb)
        self.refused("echo.xlsx", workbook({"S": [[('t="s"', "<v>0</v>")]] * 3000}, f"<si><t>{'x' * 10**6}</t></si>"))
        true_size = struct.pack("<I", 6 * (12 << 20) + len("<worksheet><sheetData></sheetData></worksheet>"))
        self.refused("liar.xlsx", bomb.replace(true_size, struct.pack("<I", 1000)), "damaged")


unittest.main()
