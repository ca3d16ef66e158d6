"""The archive and the wheel, as people use them outside the source tree.

The environment gives the build folder as JALDI_BUILD, and CXX and CMAKE_GENERATOR.
"""

import functools
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples/cpp"
BUILD = Path(os.environ["JALDI_BUILD"])


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=3600, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}\n{result.stderr}")
    return result.stdout


def without_spaces(text):
    return "".join(text.split())


@functools.cache
def packages():
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    run(sys.executable, "-m", "package", "--build", BUILD, "--out", folder, cwd=ROOT / "tools")
    return folder


class Installation:
    """What holds however jaldi came into `prefix`."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "moved here"
        cls.command = cls.prefix / "bin/jaldi"

    def run_bare(self, *command):
        return run(*command, env={}, cwd=self.folder)

    def test_the_demo_runs(self):
        demo = ("-S", "-i", ROOT / "examples/star_schema.hql", "-f", ROOT / "examples/joins.hql")
        installed = self.run_bare(self.command, "--warehouse", "installed", *demo)
        self.assertIn("BUCKET_MAP_JOIN", installed)
        self.assertEqual(installed, self.run_bare(BUILD / "jaldi", "--warehouse", "built", *demo))

    def test_it_knows_time_zones(self):
        query = "SELECT from_utc_timestamp('2024-07-01 12:00:00', 'Asia/Kolkata')"
        self.assertEqual(self.run_bare(self.command, "-S", "-e", query), "2024-07-01 17:30:00\n")

    def test_it_finds_its_module_for_s3(self):
        with socket.socket() as deaf, self.assertRaisesRegex(AssertionError, "NETWORK_CONNECTION"):
            deaf.bind(("127.0.0.1", 0))
            endpoint = f"fs.s3a.endpoint=http://127.0.0.1:{deaf.getsockname()[1]}"
            script = "SET fs.s3a.access.key=a; SET fs.s3a.secret.key=b; dfs -ls s3a://bucket/key"
            self.run_bare(self.command, "--hiveconf", endpoint, "-e", script)


class SelfContained:
    def test_nothing_is_loaded_from_the_environment_or_the_build(self):
        binaries = [*self.prefix.rglob("*.so"), *self.prefix.glob("**/site-packages/jaldi/jaldi")]
        binaries += [self.command] if self.command.read_bytes().startswith(b"\x7fELF") else []
        libraries = run("ldd", *binaries, env={"PATH": os.defpath})
        self.assertIn("libjaldi-protobuf", libraries)
        for text in sys.base_prefix, str(BUILD), "not found":
            self.assertNotIn(text, libraries)


class ArchiveTest(Installation, SelfContained, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix.mkdir()
        run("tar", "-xf", *packages().glob("jaldi-*.tar.gz"), "--strip-components=1", "-C", cls.prefix)
        cls.build = cls.build_project("cpp")

    @classmethod
    def build_project(cls, name):
        project = shutil.copytree(cls.prefix / "share/doc/jaldi/examples" / name, cls.folder / name)
        flags = (
            "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror" if name == "cpp" else "-DCMAKE_CXX_FLAGS=-Wall -Werror"
        )
        run("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={cls.prefix}", flags)
        run("cmake", "--build", project / "build")
        return project / "build"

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

    def test_plugins_build_with_the_headers_alone(self):
        script = f"ADD JAR {self.build_project('plugins')}/mask_email.so; SELECT mask_email('a@b.org')"
        self.assertEqual(self.run_bare(self.command, "-S", "-e", script), "***@b.org\n")

    def test_the_shell_completes_words(self):
        def completions(*words):
            script = (
                'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jaldi "$1" "${@: -1}" "${@: -2:1}"'
            )
            file = self.prefix / "share/bash-completion/completions/jaldi"
            return run("bash", "-c", script + '; echo "${COMPREPLY[@]}"', file, self.command, *words).split()

        self.assertEqual(completions("p"), ["plan"])
        self.assertEqual(completions("--wareh"), ["--warehouse"])
        self.assertIn("csv", completions("--format", "c"))
        self.assertEqual(completions("--hiveconf", "hive.aux"), ["hive.aux.jars.path"])

    def test_the_headers_need_only_the_standard_library(self):
        headers = list((self.prefix / "include").rglob("*.h"))
        self.assertIn(self.prefix / "include/jaldi/jaldi.h", headers)
        for header in headers:
            for included in re.findall(r"#include (\S+)", header.read_text()):
                self.assertRegex(included, r'^(<[a-z_]+>|<std\w+\.h>|"jaldi/.*")$', header)

    def test_the_manual_quotes_the_examples(self):
        sources = without_spaces(
            "".join(path.read_text() for path in sorted(EXAMPLES.iterdir()) if path.is_file())
        )
        blocks = re.findall(r"```(?:cpp|cmake)\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.DOTALL)
        self.assertGreater(len(blocks), 5)
        for block in blocks:
            self.assertTrue(without_spaces(block) in sources, block)


class PythonInstallation(Installation):
    @classmethod
    def install(cls, *pip_arguments):
        run(sys.executable, "-m", "venv", "--without-pip", cls.prefix)
        cls.python = cls.prefix / "bin/python"
        run(sys.executable, "-m", "pip", "--python", cls.python, "install", *pip_arguments)

    def test_it_works_beside_pyarrow_whichever_loads_first(self):
        # pyarrow is borrowed from the environment, with its own copies of the libraries that jaldi uses.
        program = """
import sys
sys.path.append(sys.argv[1])
import {}
hive = jaldi.connect()
hive.register("t", pyarrow.table({{"n": [1, 2]}}))
hive.sql("CREATE TABLE IF NOT EXISTS kept STORED AS ORC AS SELECT * FROM t")
print(hive.sql("SELECT sum(n) AS total FROM kept").to_arrow().to_pylist())
"""
        for modules in "jaldi, pyarrow.orc", "pyarrow.orc, jaldi":
            printed = self.run_bare(self.python, "-c", program.format(modules), sysconfig.get_path("platlib"))
            self.assertEqual(printed, "[{'total': 3}]\n")

    def test_pytest_finds_the_fixture(self):
        (self.folder / "test_it.py").write_text(
            "def test(hive): assert hive.sql('SELECT 1').fetchall() == [(1,)]"
        )
        program = "import sys; sys.path.append(sys.argv.pop()); import pytest; sys.exit(pytest.main())"
        self.assertIn("1 passed", self.run_bare(self.python, "-c", program, sysconfig.get_path("platlib")))

    def test_it_is_typed(self):
        for name in "py.typed", "_native.pyi":
            self.assertTrue(any(self.prefix.glob(f"lib/*/site-packages/jaldi/{name}")), name)


class WheelTest(PythonInstallation, SelfContained, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install("--no-index", *packages().glob("jaldi-*-cp312-abi3-manylinux_*.whl"))


@unittest.skipUnless(os.environ.get("JALDI_TEST_GIT_INSTALL"), "it builds the last commit all over")
class GitInstallTest(PythonInstallation, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install(f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    unittest.main()
