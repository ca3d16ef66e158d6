"""Several processes use one warehouse at once."""

import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from jaldi_case import NUMBERS, JaldiCase, cross_product


class Concurrency(JaldiCase):
    def sql(self, text):
        return self.output("-S", "-e", text)

    def at_once(self, scripts):
        with ThreadPoolExecutor(len(scripts)) as pool:
            return list(pool.map(self.sql, scripts))

    def stalled_reader(self, table):
        """A query whose client has stopped reading."""
        query = f"{NUMBERS} SELECT t.*, d0.x {cross_product(6)}, {table} t"
        reader = self.start("-S", "-e", query, stdout=subprocess.PIPE, text=True)
        reader.stdout.readline()
        return reader

    def test_eight_inserting_processes_lose_no_row(self):
        create = "CREATE TABLE IF NOT EXISTS t (n INT) PARTITIONED BY (p INT);"
        self.at_once(
            [
                create + "".join(f"INSERT INTO t VALUES ({writer * 20 + n}, {n % 5});" for n in range(20))
                for writer in range(8)
            ]
        )
        self.assertEqual(self.sql("SELECT n FROM t ORDER BY n").split(), [str(n) for n in range(160)])
        self.assertEqual(list(self.folder.glob("warehouse/**/.jaldi-staging*")), [])

    def test_an_overwrite_that_reads_its_table_loses_no_update(self):
        self.sql("CREATE TABLE t (is_counter BOOLEAN, n INT); INSERT INTO t VALUES (true, 0)")
        count_up = "INSERT OVERWRITE TABLE t SELECT is_counter, if(is_counter, n + 1, n) FROM t;" * 15
        append = "INSERT INTO t VALUES (false, 1);" * 15
        self.at_once([count_up, append] * 3)
        self.assertEqual(
            self.sql("SELECT is_counter, sum(n) FROM t GROUP BY is_counter ORDER BY 1"),
            "false\t45\ntrue\t45\n",
        )

    def test_readers_never_see_half_a_commit(self):
        def overwrite(version):
            return f"{NUMBERS} INSERT OVERWRITE TABLE t SELECT {version}, x FROM d;"

        self.sql("CREATE TABLE t (version INT) PARTITIONED BY (p INT) STORED AS PARQUET;" + overwrite(0))
        writers = ["".join(overwrite(version) for version in range(first, 60, 2)) for first in (1, 2)]
        readers = [
            f"SELECT count(*), count(DISTINCT version) FROM {source};" * 60
            for source in ["t", "t", "parquet.`warehouse/t`"]
        ]
        self.assertEqual(self.at_once(writers + readers)[2:], ["10\t1\n" * 60] * 3)

    def test_statements_that_cross_do_not_deadlock(self):
        self.sql("CREATE TABLE a AS SELECT 1 n; CREATE TABLE b AS SELECT 1 n")
        both = "SELECT max(n) FROM (SELECT n FROM {0} UNION ALL SELECT n FROM {1}) u;"
        self.at_once([f"INSERT OVERWRITE TABLE {x} {both.format(x, y)}" * 20 for x, y in ["ab", "ba"] * 2])
        self.assertEqual(self.sql("SELECT * FROM a, b"), "1\t1\n")

    def test_of_rivals_that_create_a_table_one_writes_it(self):
        self.at_once([f"CREATE TABLE IF NOT EXISTS t AS SELECT {n} n" for n in range(8)])
        self.assertEqual(self.sql("SELECT count(*) FROM t"), "1\n")

    def test_a_commit_waits_for_readers_of_its_own_table_alone(self):
        self.sql("CREATE TABLE t AS SELECT 1 n; CREATE TABLE other (n INT)")
        reader = self.stalled_reader("t")
        self.sql("INSERT INTO other SELECT * FROM t")
        overwrite = "INSERT OVERWRITE TABLE t SELECT 2"
        self.assertIn(
            "another statement is still using", self.error("-e", "SET jaldi.lock.timeout=0;" + overwrite)
        )
        self.assertEqual(self.sql("SELECT * FROM t"), "1\n")
        writer = self.start("-S", "-e", overwrite)
        reader.send_signal(signal.SIGKILL)
        self.assertEqual(writer.wait(), 0)
        self.assertEqual(self.sql("SELECT * FROM t"), "2\n")


if __name__ == "__main__":
    unittest.main()
