"""A game outside the checkout plays the demo, with gamewire taken in by each supported way."""
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BARE = ["-DGAMEWIRE_WITH_OPENSSL=OFF", "-DGAMEWIRE_WITH_LIBDEFLATE=OFF", "-DGAMEWIRE_WITH_DEBUGGING=OFF"]


def run(*command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "-j", str(os.cpu_count()))
    return folder


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = pathlib.Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.scratch)
        cls.game = shutil.copytree(SOURCE / "tests/package/game", cls.scratch / "game")
        shutil.copy(SOURCE / "examples/game_loop.c", cls.game)
        for name, options in [("static", []), ("shared", ["-DBUILD_SHARED_LIBS=ON", "-DGAMEWIRE_STRICT=ON", *BARE])]:
            run("cmake", "--install", build(SOURCE, SOURCE / "build" / name, *options), "--prefix", cls.scratch / name)

    def play(self, program, prefix="static"):
        serve = [self.scratch / prefix / "bin/gamewire", "serve", "--script", SOURCE / "examples/game_loop.script"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                output = run(program, server.stdout.readline().split()[-1], timeout=60)
            finally:
                server.terminate()
        self.assertIn("player 42 is at 6.0, 10.0", output)

    def test_find_package(self):
        for prefix in ["static", "shared"]:
            with self.subTest(prefix):
                where = f"-DCMAKE_PREFIX_PATH={self.scratch / prefix}"
                self.play(build(self.game, self.scratch / f"with-{prefix}", where) / "game", prefix)

    def test_each_package_runs_the_main_job(self):
        for name in ["static", "shared"]:
            made = self.scratch / f"{name}-packages"
            run("cpack", "--config", SOURCE / "build" / name / "CPackConfig.cmake", "-B", made)
            (deb,), (archive,) = made.glob("*.deb"), made.glob("*.tar.gz")
            self.assertIn("zlib1g", run("dpkg-deb", "--field", deb, "Depends"))
            run("dpkg-deb", "--extract", deb, made / "deb")
            shutil.unpack_archive(archive, made / "archive")
            for prefix in [made / "deb/usr", next((made / "archive").iterdir())]:
                with self.subTest(prefix):
                    self.play(build(self.game, prefix / "game", f"-DCMAKE_PREFIX_PATH={prefix}") / "game", prefix)

    def test_shared_libraries_are_versioned_and_need_no_other_flags(self):
        library = next((self.scratch / "shared").glob("lib*/**/libgamewire-net.so"))
        self.assertRegex(run("readelf", "-d", library), r"soname: \[libgamewire-net\.so\.[\d.]+\]")
        flags = run("pkg-config", "--cflags", "--libs", "gamewire",
                    env={**os.environ, "PKG_CONFIG_PATH": library.parent / "pkgconfig"})
        run("cc", self.game / "game_loop.c", *flags.split(), f"-Wl,-rpath,{library.parent}", "-o", self.scratch / "so")
        self.play(self.scratch / "so")

    def test_the_installed_manual_has_what_it_links_to(self):
        run(sys.executable, "-B", SOURCE / "tests/docs/links.py", "-k", "test_each_link",
            env={**os.environ, "MANUAL": self.scratch / "static/share/doc/gamewire"})

    def test_pkg_config(self):
        folder = next((self.scratch / "static").glob("lib*/**/pkgconfig"))
        flags = run("pkg-config", "--cflags", "--libs", "gamewire", env={**os.environ, "PKG_CONFIG_PATH": folder})
        run("cc", "-std=c11", self.game / "game_loop.c", *flags.split(), "-o", self.scratch / "by-hand")
        self.play(self.scratch / "by-hand")
        command, file = self.scratch / "static/bin/gamewire", self.scratch / "shop.gwt"
        run(command, "table", "build", SOURCE / "examples/tables/sheets", "-o", file)
        run(command, "table", "gen", file, "-o", self.scratch / "shop.h")
        run("cc", SOURCE / "examples/tables/main.c", f"-I{self.scratch}", *flags.split(), "-o", self.scratch / "shop")
        self.assertIn("item 1001 costs 120", run(self.scratch / "shop", file))

    def test_each_optional_library_has_a_pkg_config_file(self):
        folder = next((self.scratch / "static").glob("lib*/**/pkgconfig"))
        for name, call in [("events", "destroy"), ("assets", "destroy"), ("settings", "close")]:
            flags = run("pkg-config", "--cflags", "--libs", f"gamewire-{name}",
                        env={**os.environ, "PKG_CONFIG_PATH": folder})
            source = self.scratch / f"{name}.c"
            source.write_text(f"#include <gamewire/{name}.h>\nint main(void) {{ gw_{name}_{call}(0); }}\n")
            run("cc", source, *flags.split(), "-o", self.scratch / name)
            run(self.scratch / name)

    def test_fetch_content_builds_only_the_libraries_and_can_do_with_zlib_alone(self):
        repository = self.scratch / "repository"
        shutil.copytree(SOURCE, repository,
                        ignore=lambda folder, names: [".git", "build"] if folder == str(SOURCE) else ["node_modules"])
        for words in [("init", "-b", "main"), ("add", "."), ("commit", "-m", "Copy")]:
            run("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words)
        folder = build(self.game, self.scratch / "fetched", f"-DREPOSITORY=file://{repository}", *BARE)
        self.play(folder / "game")
        self.assertFalse((folder / "_deps/gamewire-build/tools").exists())
        self.assertEqual(list(folder.glob("_deps/gamewire-build/net/**/debug/*.o")), [])
        needed = [line.split("[")[1] for line in run("readelf", "-d", folder / "game").splitlines() if "NEEDED" in line]
        self.assertEqual([name for name in needed if not name.startswith(("libc.", "libm.", "libz."))], [])

    def test_without_openssl_tls_is_refused_with_the_reason(self):
        command = [self.scratch / "shared/bin/gamewire", "connect", "tls://127.0.0.1:1"]
        self.assertIn("built without it", subprocess.run(command, input="", capture_output=True, text=True).stderr)

    def test_without_debugging_the_command_names_the_option(self):
        url = "127.0.0.1:1"
        for words in [f"replay {url}", f"proxy {url}", "serve --replay a.pcapng", f"bots {url} --capture a.pcapng",
                      f"bots {url} --network 3g", f"connect {url} --delay 5"]:
            with self.subTest(words):
                result = subprocess.run([self.scratch / "shared/bin/gamewire", *words.split()], input="",
                                        capture_output=True, text=True, timeout=60)
                self.assertEqual(result.returncode, 1)
                self.assertIn("GAMEWIRE_WITH_DEBUGGING", result.stderr)

    def test_a_static_install_has_one_archive_for_each_module(self):
        archives = {path.stem.removeprefix("libgamewire-") for path in self.scratch.glob("static/**/*.a")}
        self.assertEqual(archives - {"audio"}, {"base", "pool", "net", "config", "config_compiler", "server", "events",
                                                "settings", "assets", "paths"})
        self.assertEqual(list(self.scratch.glob("shared/**/*.a")), [])

    def test_symbols_cannot_clash(self):
        for pattern, flag, prefixes in [("static/**/*.a", "-g", ("gw_", "gwi_")), ("shared/**/*.so", "-D", ("gw_",))]:
            listing = run("nm", flag, "--defined-only", *self.scratch.glob(pattern))
            names = [line.split()[2] for line in listing.splitlines() if len(line.split()) == 3]
            self.assertIn("gw_client_send", names)
            self.assertEqual([name for name in names if not name.startswith(prefixes)], [])


if __name__ == "__main__":
    unittest.main()
