"""The manual's links lead somewhere, and the names that it uses exist."""
import os
import pathlib
import re
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
MANUAL = pathlib.Path(os.environ.get("MANUAL", SOURCE))
PAGES = [*MANUAL.glob("*.md"), *MANUAL.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_each_link_has_its_file_and_heading(self):
        self.assertTrue(PAGES)
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))

    def test_each_name_is_in_the_headers(self):
        headers = "".join(header.read_text() for header in SOURCE.glob("include/gamewire/*.h"))
        numbers = re.findall(r"^GW_NUMBER\((\w+),", headers, re.MULTILINE)
        known = {*re.findall(r"\w+", headers), *(f"gw_{way}_{name}" for way in ("read", "write") for name in numbers)}
        for page in PAGES:
            used = set(re.findall(r"\b(?:gw|GW)_\w*[^\W_]\b", page.read_text()))
            self.assertEqual(used - known, set(), page.name)

    def test_the_changelog_and_the_packages_have_the_projects_version(self):
        version = re.search(r"gamewire VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
        for path, pattern in [("CHANGELOG.md", r"## (\d\S+)"), ("bindings/csharp/package.json", r'"version": "(.*)"'),
                              ("bindings/python/pyproject.toml", r'\nversion = "(.*)"')]:
            self.assertEqual(re.search(pattern, (SOURCE / path).read_text())[1], version, path)


if __name__ == "__main__":
    unittest.main()
