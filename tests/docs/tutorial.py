"""Follows docs/tutorial.md in an empty folder, with this build installed, and gets the output that the page shows.

A block of code is the file that the text before it names last, and a `diff` block edits that file. A `console` block
has commands after `$ `, each with its whole output, in which `...` stands for any lines. The `sh` block installs.
"""
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

from manual import TUTORIAL

SHOWN_PORT = ":4000"
# Only these are meant to fail: the certificate that is not yet trusted, and the test of the broken handler.
FAILURE = re.compile(r"certificate|^0% tests passed", re.MULTILINE)


class Tutorial(unittest.TestCase):
    def setUp(self):
        home = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(["cmake", "--install", os.environ["GAMEWIRE_BUILD"], "--prefix", home / "gamewire"],
                       check=True, stdout=subprocess.DEVNULL)
        self.folder = home / "shop"
        (self.folder / "sheets").mkdir(parents=True)
        self.terminal = {"cwd": self.folder, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT,
                         "env": {**os.environ, "PATH": f"{home}/gamewire/bin:{os.environ['PATH']}"}}
        self.server, self.port = None, SHOWN_PORT
        self.addCleanup(self.stop_server)

    def stop_server(self):
        if self.server:
            self.server.terminate()
            self.server.communicate()
            self.server = None

    def start_server(self, command):
        self.assertIsNone(self.server, "the page must tell the reader to stop the last server")
        self.server = subprocess.Popen(command.replace(SHOWN_PORT, ":0").split(), **self.terminal)
        line = self.server.stdout.readline()
        self.assertRegex(line, r"^listening on ")
        self.port = line[line.rindex(":"):].strip()
        return line

    def type_in(self, command, shown):
        if command.startswith("gamewire serve"):
            output, has_failed = self.start_server(command), False
        else:
            result = subprocess.run(command.replace(SHOWN_PORT, self.port), shell=True, timeout=120, **self.terminal)
            output, has_failed = result.stdout, result.returncode != 0
        pattern = r"(?:.*\n)*".join(map(re.escape, shown.replace(SHOWN_PORT, self.port).split("...\n")))
        report = f"\n$ {command}\n{output}\nThe page shows:\n{shown}"
        self.assertTrue(re.fullmatch(pattern, output), report)
        self.assertEqual(has_failed, bool(FAILURE.search(shown)), report)
        self.assertNotIn("warning", output.lower(), report)

    def edit(self, path, diff):
        text = "\n" + path.read_text()
        for hunk in diff.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            old, new = ("\n" + "".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            self.assertEqual(text.count(old), 1, f"a reader must find one place in {path.name} for:\n{hunk}")
            text = text.replace(old, new)
        path.write_text(text[1:])

    def test_each_step_gives_the_output_that_the_page_shows(self):
        transcript = ""
        for prose, language, code in re.findall(r"(.*?)^```(\w+)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
            if re.search("(Stop|Restart) the server", prose):
                self.stop_server()
            if language == "console":
                for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE):
                    self.type_in(command, shown)
                transcript += code
            elif language != "sh":
                path = self.folder / re.search(r"`(\S+)`:\s*$", prose)[1]
                if language == "diff":
                    self.edit(path, code)
                else:
                    path.write_text(code)
        self.assertRegex(transcript, r"(?s)\nreconnecting\n.*\n100% tests passed.*\n0% tests passed")
        self.assertIsNone(self.server, "the replay must pass with no server")


if __name__ == "__main__":
    unittest.main()
