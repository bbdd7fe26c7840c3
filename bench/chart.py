"""Draws docs/performance.svg from the table of receiving in docs/performance.md."""
import math
import pathlib

DOCS = pathlib.Path(__file__).resolve().parents[1] / "docs"
SHOWN = ["Bare", "Asio", "gamewire", "libuv", "libevent", "SFML"]
LEFT, DECADE, BAR = 140, 125, 19


def read_rows() -> list[dict[str, str]]:
    section = (DOCS / "performance.md").read_text().split("## Receiving")[1].split("\n## ")[0]
    lines = [[cell.strip() for cell in line.split("|")] for line in section.splitlines() if line.startswith("| ")]
    rows = [line for line in lines if len(line) == len(lines[-1])]
    return [dict(zip(rows[0], line)) for line in rows[1:]]


def draw(rows: list[dict[str, str]]) -> str:
    parts = ['<text x="12" y="24" font-weight="bold">CPU nanoseconds to receive a packet (logarithmic; less is better)'
             '</text>']
    y = 44
    for row in rows:
        parts.append(f'<text x="12" y="{y + 13}" font-weight="bold">{row["Body"]}</text>')
        for name in SHOWN:
            width = round(DECADE * math.log10(float(row[name].replace(",", ""))))
            colour = "#1a73e8" if name == "gamewire" else "#b8bec6"
            parts.append(f'<text x="{LEFT - 6}" y="{y + 13}" text-anchor="end">{name}</text>'
                         f'<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR - 3}" fill="{colour}"/>'
                         f'<text x="{LEFT + width + 6}" y="{y + 13}">{row[name]}</text>')
            y += BAR
        y += 14
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{y}" font-family="sans-serif" '
            'font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(draw(read_rows()))
