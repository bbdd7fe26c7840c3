"""sheets.py GAMEWIRE FOLDER: builds the table files that the Lua and Godot benchmarks of features read.

ROWS.gwt has `items`, whose ids come in groups such as 10001 to 10200, and `monsters`, each with as many drops as its
id says. ROWS.lua is its outline, and ROWS-grown.gwt has one more column and one more table.
"""
import json
import pathlib
import subprocess
import sys

gamewire, folder = sys.argv[1], pathlib.Path(sys.argv[2])


def build(name: str, rows: int, is_grown: bool) -> None:
    sheets = folder / name
    sheets.mkdir()
    heading, cell = ("added,", "1,") if is_grown else ("", "")
    lines = (f"{(i // 200 + 1) * 10000 + i % 200 + 1},{cell}{i % 1000},4,5,item {i}\n" for i in range(rows))
    (sheets / "items.csv").write_text(f"id,{heading}price,attack,defence,name\n" + "".join(lines))
    monsters = [{"id": count, "drops": [{"item": i, "count": 1, "odds": [1, 2]} for i in range(count)]}
                for count in (4, 400)]
    (sheets / "monsters.json").write_text(json.dumps(monsters))
    if is_grown:
        (sheets / "added.csv").write_text("id\n1\n")
    subprocess.run([gamewire, "table", "build", "--quiet", sheets, "-o", f"{sheets}.gwt"], check=True)


for size in (2000, 200000):
    build(f"{size}", size, False)
    build(f"{size}-grown", size, True)
    subprocess.run([gamewire, "table", "gen", folder / f"{size}.gwt", "-o", folder / f"{size}.lua"], check=True)
