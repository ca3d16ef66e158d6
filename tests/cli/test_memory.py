"""Jobs many times larger than their memory."""

import resource
import subprocess
import unittest

import duckdb
import pyarrow.parquet
from jaldi_case import JaldiCase

ROWS = 200_000
TINY = ["-S", "--memory", "2M", "--threads", "3"]
MAP_JOIN = "SET hive.auto.convert.join.noconditionaltask.size=100G; SET jaldi.join.filters.enabled=false;"
TEXT = "md5(i::VARCHAR) || repeat('x', i % 40)"


class MemoryTest(JaldiCase):
    def setUp(self):
        super().setUp()
        self.peer = self.enterContext(duckdb.connect())
        self.peer.sql(
            f"CREATE TABLE t AS SELECT i id, if(i % 10 = 0, i, 7) k, {TEXT} s FROM range({ROWS}) r(i);"
            f"COPY t TO '{self.folder}/t.parquet' (ROW_GROUP_SIZE 20000)"
        )

    def hive(self, sql):
        return f"WITH t AS (SELECT * FROM parquet.`{self.folder}/t.parquet`) {sql}"

    def check(self, sql, settings="", options=TINY):
        """Returns the report of a run that spilled and gave DuckDB's rows."""
        expected = [[str(value) for value in row] for row in self.peer.sql(sql).fetchall()]
        lines = self.output(*options, "-e", settings + self.hive(sql)).splitlines()
        self.assertTrue([line.split("\t") for line in lines] == expected, sql)
        report = " ".join(self.output(*options, "-e", f"{settings} EXPLAIN ANALYZE {self.hive(sql)}").split())
        self.assertIn("spilled", report)
        return report

    def test_a_map_join_that_does_not_fit_spills_and_splits_again(self):
        sql = "SELECT count(*), sum(if(a.s < b.s, 1, 0)) FROM t a JOIN t b ON a.id = b.id + 1"
        report = self.check(sql, MAP_JOIN, ["-S", "--memory", "1M", "--threads", "3"])
        self.assertIn("MAP_JOIN", report)
        self.assertIn("PARTITIONS_SPLIT", report)

    def test_a_join_whose_estimate_is_wrong_swaps_its_sides(self):
        small = "SELECT * FROM t WHERE NOT (id % 100 > 0)"
        large = "SELECT * FROM t WHERE id % 2 * 0 = 0 AND id % 3 * 0 = 0 AND length(s) * 0 = 0"
        sql = f"SELECT count(*), max(a.s), max(b.s) FROM ({small}) a RIGHT JOIN ({large}) b ON a.id = b.id"
        self.assertIn("PARTITIONS_SWAPPED", self.check(sql, MAP_JOIN))

    def test_one_key_larger_than_memory_is_joined_on_either_side(self):
        few = "(SELECT * FROM t WHERE id < 3)"
        for settings in [MAP_JOIN, "SET hive.auto.convert.join=false; SET hive.optimize.skewjoin=false;"]:
            self.check("SELECT count(*), max(a.s), max(b.s) FROM t a FULL JOIN t b ON a.k = b.id", settings)
            self.check("SELECT count(*), max(a.s), max(b.s) FROM t a FULL JOIN t b ON a.id = b.k", settings)
            self.check(
                f"SELECT sum(if(a.s NOT IN (SELECT s FROM t WHERE t.k = a.k AND id > 1), 1, 0)) FROM {few} a",
                settings,
            )

    def test_one_key_larger_than_memory_is_aggregated(self):
        self.check("SELECT k, count(DISTINCT s) AS n FROM t GROUP BY k ORDER BY n DESC, k LIMIT 2")
        sql = "SELECT size(collect_set(s)), size(collect_list(s)) FROM t GROUP BY k HAVING count(*) > 1"
        self.assertEqual(self.output(*TINY, "-e", self.hive(sql)), "180000\t180000\n")

    def test_one_key_larger_than_memory_is_sorted(self):
        self.check("SELECT k, s FROM t ORDER BY k DESC, s")
        self.check("SELECT k FROM t ORDER BY k")

    def test_order_by_writes_files_that_follow_each_other(self):
        expected = [row[0] for row in self.peer.sql("SELECT id FROM t ORDER BY s").fetchall()]
        for number, (options, size, count) in enumerate(
            [(TINY, "1M", 3), (["--threads", "4"], "1M", 4), ([], "64M", 1)]
        ):
            query = self.hive("SELECT id, k + 1 AS _range FROM t ORDER BY s").replace("_range", "`_range`")
            self.output(
                *options,
                "-e",
                f"SET jaldi.sort.range.size={size}; CREATE TABLE s{number} STORED AS PARQUET AS {query}",
            )
            files = sorted((self.folder / f"warehouse/s{number}").iterdir())
            self.assertEqual(len(files), count)
            ids = [id for file in files for id in pyarrow.parquet.read_table(file)["id"].to_pylist()]
            self.assertTrue(ids == expected)

    def test_a_sorted_export_is_one_file(self):
        export = self.hive("INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT id FROM t ORDER BY id DESC")
        self.output(*TINY, "-e", f"SET jaldi.sort.range.size=1K; {export}")
        (file,) = (self.folder / "out").iterdir()
        self.assertTrue(file.read_text().split() == [str(id) for id in reversed(range(ROWS))])

    def test_a_full_scratch_disk_is_one_clear_error(self):
        scratch = self.folder / "scratch"
        for sql in [
            "SELECT s FROM t ORDER BY s",
            "SELECT count(DISTINCT s) FROM t",
            "SELECT max(a.id + b.id) FROM t a JOIN t b ON a.s = b.s",
        ]:
            process = self.start(
                *TINY,
                "--hiveconf",
                f"hive.exec.local.scratchdir={scratch}",
                "-e",
                self.hive(sql),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
            )
            output, errors = process.communicate()
            self.assertEqual((process.returncode, output), (1, ""), errors)
            self.assertEqual(errors.count(f"{scratch} (hive.exec.local.scratchdir)"), 1, errors)
            self.assertIn("File too large", errors)
            self.assertEqual([path for path in scratch.rglob("*") if path.is_file()], [])


if __name__ == "__main__":
    unittest.main()
