"""The installed package, as a project outside the source tree uses it.

The environment gives the build folder as JALDI_BUILD, and CMAKE, CXX, CMAKE_GENERATOR and CMAKE_MAKE_PROGRAM.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/cpp"


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}\n{result.stderr}")
    return result.stdout


def without_spaces(text):
    return "".join(text.split())


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cmake = os.environ["CMAKE"]
        run(cmake, "--install", os.environ["JALDI_BUILD"], "--prefix", cls.folder / "staged")
        cls.prefix = (cls.folder / "staged").rename(cls.folder / "moved here")
        project = shutil.copytree(EXAMPLES, cls.folder / "project")
        cls.build = cls.folder / "build"
        run(
            cmake,
            *("-S", project, "-B", cls.build),
            f"-DCMAKE_PREFIX_PATH={cls.prefix}",
            f"-DCMAKE_MAKE_PROGRAM={os.environ['CMAKE_MAKE_PROGRAM']}",
            "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror",
        )
        run(cmake, "--build", cls.build)

    def run_bare(self, *command):
        return run(*command, env={}, cwd=self.folder)

    def test_word_count_counts_words(self):
        text = EXAMPLES / "words.txt"
        lines = self.run_bare(self.build / "word_count", text).splitlines()
        self.assertCountEqual(
            lines, [f"{word}\t{n}" for word, n in Counter(text.read_text().split()).items()]
        )

    def test_word_count_is_short(self):
        self.assertLess(len((EXAMPLES / "word_count.cpp").read_text().splitlines()), 30)

    def test_the_tour_gives_what_its_sales_add_up_to(self):
        expected = [
            *("Ada sold 60", "Alan sold 5"),
            *("east\t2024\t30", "east\t2025\t30", "north\t2025\t7", "west\t2024\t4"),
            *("booked 21", "2 sales are over the limit"),
            "the sum is 5050",
            "cancelled",
            "hello!",
            "2 rows as Arrow",
        ]
        self.assertEqual(self.run_bare(self.build / "tour").splitlines(), expected)

    def test_the_command_is_installed(self):
        self.assertEqual(self.run_bare(self.prefix / "bin/jaldi", "-S", "-e", "SELECT 6 * 7"), "42\n")

    def test_the_headers_need_only_the_standard_library(self):
        headers = list((self.prefix / "include").rglob("*.h"))
        self.assertIn(self.prefix / "include/jaldi/jaldi.h", headers)
        for header in headers:
            for included in re.findall(r"#include (\S+)", header.read_text()):
                self.assertRegex(included, r'^(<[a-z_]+>|"jaldi/.*")$', header)

    def test_the_manual_quotes_the_examples(self):
        sources = without_spaces(
            "".join(path.read_text() for path in sorted(EXAMPLES.iterdir()) if path.is_file())
        )
        blocks = re.findall(r"```(?:cpp|cmake)\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
        self.assertGreater(len(blocks), 5)
        for block in blocks:
            self.assertTrue(without_spaces(block) in sources, block)


if __name__ == "__main__":
    unittest.main()
