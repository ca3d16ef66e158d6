"""What tests of the command share. The environment variable JALDI names the program."""

import atexit
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JALDI = os.environ["JALDI"]
# The tests neither read nor change the site files, .hiverc and history of whoever runs them.
REAL_HOME = str(Path.home())
HOME = tempfile.TemporaryDirectory()
atexit.register(HOME.cleanup)
os.environ["HOME"] = HOME.name
for variable in "HIVE_HOME", "HIVE_CONF_DIR", "HADOOP_CONF_DIR":
    os.environ.pop(variable, None)
# Guards against a hang; no test measures time.
PATIENCE = 120

NUMBERS = "WITH d AS (SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v(x))"


def cross_product(digits):
    """A FROM clause of 10 ** digits rows, for use after NUMBERS."""
    return "FROM " + ", ".join(f"d d{digit}" for digit in range(digits))


class JaldiCase(unittest.TestCase):
    """Runs the command in an empty folder."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_jaldi(self, *arguments, given="", env=None):
        return subprocess.run(
            [JALDI, *arguments],
            cwd=self.folder,
            input=given,
            env=env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def output(self, *arguments, **options):
        result = self.run_jaldi(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def error(self, *arguments, **options):
        result = self.run_jaldi("-S", *arguments, **options)
        self.assertGreater(result.returncode, 0)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def check_rows(self, printed, expected):
        self.assertEqual(len(printed), len(expected))
        for line, row in zip(printed, expected, strict=True):
            for text, value in zip(line.split("\t"), row, strict=True):
                if value is None or isinstance(value, str) or text == "NULL":
                    self.assertEqual(text, "NULL" if value is None else value, (line, row))
                else:
                    self.assertAlmostEqual(float(text), float(value), delta=1e-5, msg=(line, row))

    def check_queries(self, queries, peer, settings=""):
        """Each must give the rows that it does on the DuckDB connection, in their order."""
        script = settings + "".join(f"{query}; SELECT '=====';" for query in queries)
        results = self.output("-S", given=script).split("=====\n")
        for query, printed in zip(queries, results[:-1], strict=True):
            with self.subTest(settings=settings, query=query):
                self.check_rows(printed.splitlines(), peer.execute(query).fetchall())

    def start(self, *arguments, **options):
        process = self.enterContext(subprocess.Popen([JALDI, *arguments], cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process
