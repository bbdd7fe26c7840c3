"""gamewire_add_tables, in each way that a game gets gamewire."""
import subprocess
import unittest

from tables import GAMEWIRE, PROJECT, TableTest

GAME = """
cmake_minimum_required(VERSION 3.25)
project(game C)
if(FROM_SOURCE)
    include(FetchContent)
    FetchContent_Declare(gamewire SOURCE_DIR ${FROM_SOURCE})
    FetchContent_MakeAvailable(gamewire)
else()
    find_package(gamewire REQUIRED)
endif()
gamewire_add_tables(data SOURCES "my sheets")
add_executable(game main.c)
target_link_libraries(game PRIVATE data)
"""
MAIN = """
#include "data.h"
#include <stdio.h>
int main(void)
{
    data_tables tables;
    gw_config *config = gw_config_open("data.gwt", NULL);
    if (data_bind(&tables, config, NULL) == GW_OK)
        printf("%d %d", gw_config_table_count(config), data_t_get_price(data_t_find(&tables, 1)));
}
"""
QUICK = "-DCMAKE_BUILD_TYPE=Debug"


class CMakeFunction(TableTest):
    def cmake(self, *words, code=0):
        done = subprocess.run(["cmake", *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def play(self):
        self.log = self.cmake("--build", "build", "-j2", "--target", "game")
        return subprocess.check_output(["./game"], cwd=self.folder / "build", text=True)

    def check_rebuilds(self, *options):
        self.write("game/CMakeLists.txt", GAME)
        self.write("game/main.c", MAIN)
        self.write("game/my sheets/t.csv", "id,price\n1,10\n")
        self.cmake("-S", "game", "-B", "build", QUICK, *options)
        self.assertEqual(self.play(), "1 10")
        self.write("game/my sheets/t.csv", "id,price\n1,20\n")
        self.assertEqual(self.play(), "1 20")
        self.assertNotIn("main.c", self.log)
        self.write("game/my sheets/a.csv", "id\n1\n")
        self.assertEqual(self.play(), "2 20")
        (self.folder / "game/my sheets/a.csv").unlink()
        self.assertEqual(self.play(), "1 20")
        self.play()
        self.assertNotIn("Compiling the tables", self.log)

    def test_the_installed_package_needs_none_of_the_compilers_libraries(self):
        self.cmake("-S", PROJECT, "-B", "gamewire", QUICK, "-DBUILD_SHARED_LIBS=ON", "-DGAMEWIRE_BUILD_EXAMPLES=OFF")
        self.cmake("--build", "gamewire", "-j2")
        self.cmake("--install", "gamewire", "--prefix", "installed")
        self.check_rebuilds(f"-DCMAKE_PREFIX_PATH={self.folder}/installed")
        self.assertNotRegex(subprocess.check_output(["ldd", self.folder / "build/game"]), b"expat|libzip|jansson")
        self.assertNotRegex((self.folder / "build/CMakeCache.txt").read_text(), "(?i)expat|libzip|jansson")

    def test_fetchcontent_with_the_tools(self):
        self.check_rebuilds(f"-DFROM_SOURCE={PROJECT}", "-DGAMEWIRE_BUILD_TOOLS=ON")

    def test_a_cross_build_names_the_command(self):
        cross = (f"-DFROM_SOURCE={PROJECT}", "-DCMAKE_SYSTEM_NAME=Linux")
        self.check_rebuilds(*cross, f"-DGAMEWIRE_EXECUTABLE={GAMEWIRE}")
        self.assertIn("GAMEWIRE_EXECUTABLE", self.cmake("-S", "game", "-B", "unnamed", *cross, code=1))


unittest.main()
