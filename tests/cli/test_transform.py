"""TRANSFORM's processes: their files, their ends, and rows by the hundred thousand."""

import signal
import subprocess
import sys
import tarfile
import time
import unittest
from pathlib import Path

from dag_case import DagCase, rows_of
from jaldi_case import NUMBERS, PATIENCE, cross_product

ROWS = 100_000
NUMBER = " + ".join(f"d{digit}.x * {10**digit}" for digit in range(5))
MANY = f"({NUMBERS} SELECT {NUMBER} AS n {cross_product(5)}) many"
MAY_STOP = "SET hive.exec.script.allow.partial.consumption=true;"
RUNS = """import itertools, sys
rows = (line.split() for line in sys.stdin)
for key, run in itertools.groupby(rows, lambda row: row[0]):
    numbers = [int(row[1]) for row in run]
    print(key, len(numbers), numbers == sorted(numbers), sep="\\t")
"""


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class TransformTest(DagCase):
    def sql(self, text, *arguments):
        return self.output("-S", "-e", text, *arguments)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def lingering(self, rest):
        """A script that starts a process which would outlive it, and notes both."""
        self.write("linger.sh", f"sleep 1000 &\necho $$ $! > noting && mv noting noted\n{rest}\n")
        return "sh linger.sh"

    def assert_all_ended(self):
        for process_id in (self.folder / "noted").read_text().split():
            self.wait_until(lambda process_id=process_id: not is_running(process_id))

    def test_more_rows_than_the_pipes_hold_on_any_number_of_threads(self):
        for script, count in ("cat", ROWS), ("sort", ROWS), ("sed p", 2 * ROWS):
            for threads in "1", "4":
                with self.subTest(script=script, threads=threads):
                    inner = f"SELECT TRANSFORM(n) USING '{script}' AS (n INT) FROM {MANY}"
                    twice = f"SELECT TRANSFORM(n) USING 'cat' AS (n INT) FROM ({inner}) once"
                    found = self.sql(f"SELECT count(*), sum(n) FROM ({twice}) twice", "--threads", threads)
                    self.assertEqual(found, f"{count}\t{count * (ROWS - 1) // 2}\n")

    def test_each_key_reaches_one_reducer_in_order(self):
        self.write("runs.py", RUNS)
        found = self.sql(
            f"""ADD FILE runs.py; SET mapreduce.job.reduces=3;
            FROM (SELECT n % 10 AS k, n FROM {MANY} DISTRIBUTE BY k SORT BY k, n) sorted
            REDUCE k, n USING '{sys.executable} runs.py' AS k, size, is_sorted""",
            "--threads=4",
        )
        self.assertEqual(sorted(rows_of(found)), [[str(key), "10000", "True"] for key in range(10)])

    def test_added_files_folders_and_archives_are_in_its_folder(self):
        self.write("tools/look.sh", "cat words/a.txt pack.tar.gz/b.txt; touch made\n")
        self.write("data/words/a.txt", "from a folder\n")
        with tarfile.open(self.folder / "pack.tar.gz", "w:gz") as archive:
            archive.add(self.folder / self.write("b.txt", "from an archive\n"), "b.txt")
        found = self.sql(
            """SET hive.exec.local.scratchdir=scratch; ADD FILES tools/look.sh data/words;
            ADD ARCHIVE pack.tar.gz; SELECT TRANSFORM(1) USING 'look.sh' AS line"""
        )
        self.assertEqual(found, "from a folder\nfrom an archive\n")
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])
        self.assertFalse((self.folder / "made").exists())

    def test_files_that_cannot_be_placed(self):
        self.write("a/x.txt", "")
        self.write("b/x.txt", "")
        query = "SELECT TRANSFORM(1) USING 'cat'"
        self.assertIn("are named 'x.txt'", self.error("-e", f"ADD FILES a/x.txt b/x.txt; {query}"))
        self.write("bad.tar.gz", "no archive")
        self.assertIn("cannot unpack", self.error("-e", f"ADD ARCHIVE bad.tar.gz; {query}"))

    def test_a_script_that_stops_reading(self):
        query = f"SELECT count(*) FROM (SELECT TRANSFORM(n) USING 'head -3' FROM {MANY}) q"
        self.assertIn("ended before it had read all rows", self.error("-e", query))
        self.assertEqual(self.sql(MAY_STOP + query), "3\n")

    def test_a_script_that_writes_without_reading(self):
        query = f"SELECT count(*) FROM (SELECT TRANSFORM(n) USING 'seq 300000' FROM {MANY}) q"
        self.assertEqual(self.sql(MAY_STOP + query, "--threads=1"), "300000\n")

    def test_unread_rows_that_fit_in_the_pipe_are_no_error_however_late_they_come(self):
        self.write("slow.sh", "echo 1; sleep 0.2; echo 2\n")
        late = "SELECT TRANSFORM(1) USING 'sh slow.sh' AS n"
        self.assertEqual(self.sql(f"SELECT TRANSFORM(n) USING 'echo hi' AS s FROM ({late}) q"), "hi\n")

    def test_line_ends_and_a_long_line(self):
        self.write("lines.sh", r"printf 'a\r\nb\rc\n\n'; head -c 3000000 /dev/zero | tr '\0' x")
        found = self.sql("SELECT length(s) FROM (SELECT TRANSFORM(1) USING 'sh lines.sh' AS s) q")
        self.assertEqual(found.split(), ["1", "1", "1", "0", "3000000"])

    def test_a_limit_ends_an_endless_script(self):
        query = f"SELECT TRANSFORM(1) USING '{self.lingering('yes')}' AS s LIMIT 2"
        self.assertEqual(self.sql(query), "y\ny\n")
        self.assert_all_ended()

    def test_a_failure_leaves_no_process_and_no_table(self):
        query = f"SELECT TRANSFORM(n) USING '{self.lingering('cat; kill -9 $$')}' AS s FROM {MANY}"
        self.assertIn("exit status 137", self.error("-e", f"CREATE TABLE t AS {query}"))
        self.assert_all_ended()
        self.assertEqual(self.sql("SHOW TABLES"), "")

    def test_a_signal_ends_a_script_that_hangs(self):
        query = f"SELECT TRANSFORM(n) USING '{self.lingering('wait')}' FROM {MANY}"
        process = self.start("-S", "-e", query, stderr=subprocess.PIPE)
        self.wait_until((self.folder / "noted").exists)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 128 + signal.SIGINT)
        self.assert_all_ended()

    def test_standard_error_is_shown_up_to_a_limit_and_feeds_counters(self):
        self.write("talk.sh", "echo reporter:counter:mine,seen,7 >&2; seq 100000 >&2; cat\n")
        query = "SELECT TRANSFORM(1) USING 'sh talk.sh' AS s"
        result = self.run_jaldi("-S", "-e", f"SET hive.exec.script.maxerrsize=6; {query}")
        self.assertEqual(result.stdout, "1\n")
        self.assertRegex(result.stderr, r"^1\n2\n3\n.*hive.exec.script.maxerrsize\n$")
        self.assertRegex(self.sql(f"EXPLAIN ANALYZE {query}"), r"mine\.seen\W+7")

    def test_the_environment_and_a_wrapper(self):
        found = self.sql(
            """SET my.day=monday; SET my.other=x; SET fs.s3a.secret.key=hush;
            SET hive.script.operator.env.blacklist=my.other; SET hive.exec.script.wrapper=env WRAPPED=yes;
            SELECT TRANSFORM(1) USING 'env' AS s"""
        ).splitlines()
        self.assertLessEqual({"my_day=monday", "WRAPPED=yes", "mapreduce_task_partition=0"}, set(found))
        self.assertFalse([line for line in found if line.startswith(("my_other", "fs_s3a"))])

    def test_an_operator_can_forbid_programs(self):
        forbidden = "--hiveconf", "jaldi.programs.enabled=false"
        for statement in "SELECT TRANSFORM(1) USING 'touch ran'", "!touch ran":
            for before in "", "SET jaldi.programs.enabled=true;", "RESET -d;":
                self.assertIn(
                    "programs and plug-ins may not run", self.error(*forbidden, "-e", before + statement)
                )
        dag = """setting { key: "jaldi.programs.enabled" value: "true" }
            vertex { name: "v" step { values { column: "a int" row: "1" } }
                     step { script: "touch ran" } step { result {} } }"""
        self.assertIn("programs and plug-ins may not run", self.refusal(dag, *forbidden))
        self.assertFalse((self.folder / "ran").exists())

    def test_a_parallel_step_starts_a_process_for_each_thread_that_has_rows(self):
        for part in range(8):
            self.write_rows(f"in/{part}.tsv", [[n] for n in range(20_000)])
        dag = """vertex { name: "v" step { scan { location: "in" format: "tsv" column: "n int" } }
            step { script { command: "wc -l" column: "lines int" parallel: %s } } step { result {} } }"""
        settings = "--threads=4", "--hiveconf", "tez.grouping.min-size=1"
        self.assertEqual(self.rows(dag % "false", *settings), [["160000"]])
        counts = [int(count) for (count,) in self.rows(dag % "true", *settings)]
        self.assertEqual(sum(counts), 160_000)
        self.assertLessEqual(len(counts), 4)


if __name__ == "__main__":
    unittest.main()
