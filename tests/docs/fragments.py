"""Each C fragment of the manual compiles against the headers, inside the imagined game of imagined.h."""
import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

from manual import SOURCE, fragments


def as_function(page, line, code):
    messages = '#include "msg.h"\n' if '#include "msg.h"' in code else ""
    code = re.sub(r"^#include.*|^static (?=.*\)$)|^static .*\);.*", "", code, flags=re.MULTILINE)
    result = "void" if "return;" in code else "int"
    return (f'{messages}#include "{SOURCE}/tests/docs/imagined.h"\n'
            f'{result} fragment(void) {{\n#line {line} "{page}"\n{code}\n}}\n')


class Fragments(unittest.TestCase):
    def test_each_compiles(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "mobs.csv").write_text("id,drops\nint,Reward[]\n")
        schema = {"types": {"Reward": {"id": "ref(items)", "count": "int"}}}
        (folder / "schema.json").write_text(json.dumps(schema))
        for words in [("build", SOURCE / "examples/tables/sheets", "mobs.csv", "schema.json", "-q", "-o", "game.gwt"),
                      ("gen", "game.gwt", "-o", "game.h")]:
            subprocess.run([os.environ["GAMEWIRE"], "table", *words], cwd=folder, check=True)
        example = SOURCE / "examples/protobuf"
        subprocess.run(["protoc", f"--c_out={folder}", "game.proto"], cwd=example, check=True)
        subprocess.run([os.environ["GAMEWIRE"], "messages", "gen", "--proto", "game.proto", "--names", "commands.txt",
                        "-o", folder / "msg.h"], cwd=example, check=True)
        compile_it = ["gcc", "-fsyntax-only", "-Werror", f"-I{SOURCE}/include", f"-I{folder}", "-xc", "-"]
        count = 0
        for page, line, code in fragments("c"):
            program = code if "int main(" in code else as_function(page, line, code)
            result = subprocess.run(compile_it, input=program, capture_output=True, text=True)
            with self.subTest(page.name):
                self.assertEqual(result.returncode, 0, result.stderr)
            count += 1
        self.assertGreater(count, 30)

    def test_the_cpp_page_compiles(self):
        [code] = [code for page, _, code in fragments("cpp") if page.name == "cpp.md"]
        headers = "#include <cstdio>\n#include <gamewire/net.h>\n#include <memory>\n"
        subprocess.run(["g++", "-std=c++17", "-fsyntax-only", "-Werror", f"-I{SOURCE}/include", "-xc++", "-"],
                       input=f"{headers}void fragment(gw_error error) {{\n{code}}}\n", text=True, check=True)


if __name__ == "__main__":
    unittest.main()
