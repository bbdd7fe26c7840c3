"""What the tests of `gamewire table` share."""
import io
import json
import os
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

GAMEWIRE = os.environ["GAMEWIRE"]
PROJECT = Path(__file__).resolve().parents[2]


class TableTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def table(self, *words, code=0, **options):
        done = subprocess.run([GAMEWIRE, "table", *words], cwd=self.folder, capture_output=True, encoding="utf-8",
                              timeout=120, **options)
        self.assertEqual(done.returncode, code, done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        self.messages = done.stderr
        return done.stdout

    def dump(self, table="t"):
        return [json.loads(line) for line in self.table("dump", "out.gwt", table).split("\n")[:-1]]

    def rows(self, content, *options, name="t.csv", table="t"):
        """Builds one source, and keeps what the build printed in self.warnings."""
        self.table("build", self.write(name, content), "-q", "-o", "out.gwt", *options)
        self.warnings = self.messages
        return self.dump(table)

    def refusal(self, content, *options, name="t.csv"):
        self.table("check", self.write(name, content), *options, code=1)
        return self.messages

    def column(self, kind, cells, *options, separator=","):
        return [row["v"] for row in self.rows(one_column(kind, cells, separator), *options)]


def one_column(kind, cells, separator=","):
    """A sheet whose column v has these cells, and this type unless it is None."""
    rows = [("id", "v")] + ([("int", kind)] if kind else []) + list(enumerate(cells))
    return "".join(f'{key}{separator}"{cell}"\n' for key, cell in rows)


def workbook(sheets, strings="", styles="", properties="", calculation=""):
    """Each sheet is rows of cells, or its XML. A cell is a value, or a tuple of its attributes and its inner XML."""
    def cell_xml(cell):
        if isinstance(cell, str):
            cell = ('t="inlineStr"', f"<is><t>{escape(cell)}</t></is>")
        elif not isinstance(cell, tuple):
            cell = ("", "" if cell is None else f"<v>{cell}</v>")
        return "<c %s>%s</c>" % cell

    def relations(pairs):
        return "<Relationships>%s</Relationships>" % "".join(
            f'<Relationship Id="r{i}" Type="relationships/{kind}" Target="{to}"/>'
            for i, (kind, to) in enumerate(pairs))

    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("_rels/.rels", relations([("officeDocument", "xl/workbook.xml")]))
        parts.writestr("xl/_rels/workbook.xml.rels", relations(
            [("worksheet", f"sheet{i}.xml") for i in range(len(sheets))]
            + [("sharedStrings", "/xl/strings.xml"), ("styles", "styles.xml")]))
        listed = "".join(f'<sheet name="{name}" r:id="r{i}"/>' for i, name in enumerate(sheets))
        parts.writestr("xl/workbook.xml", f"<workbook><workbookPr {properties}/><sheets>{listed}</sheets>"
                                          f"<calcPr {calculation}/></workbook>")
        parts.writestr("xl/strings.xml", f"<sst>{strings}</sst>")
        parts.writestr("xl/styles.xml", f"<styleSheet>{styles}</styleSheet>")
        for i, rows in enumerate(sheets.values()):
            if not isinstance(rows, str):
                rows = "".join(f"<row>{''.join(map(cell_xml, row))}</row>" for row in rows)
                rows = f"<sheetData>{rows}</sheetData>"
            parts.writestr(f"xl/sheet{i}.xml", f"<worksheet>{rows}</worksheet>")
    return out.getvalue()
