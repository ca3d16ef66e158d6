"""hive.execution.mode=llap keeps pages and join tables, and never gives what a file no longer holds."""

import mmap
import os
import re
import time
import unittest

import pyarrow as pa
import pyarrow.parquet as pq
from server_case import ServerCase, rows_of, wait_until

ROWS = 200_000
FACTS = f"""SELECT pos % 100 AS k, crc32(CAST(pos AS STRING)) AS n, CAST(pos AS BIGINT) AS id
    FROM (SELECT posexplode(split(space({ROWS - 1}), ' '))) e"""
JOIN = "SELECT count(*), sum(id * length(name)) FROM facts JOIN names USING (k) WHERE name LIKE 'a%'"


def joined(lengths):
    ids = [n for n in range(ROWS) if n % 100 in lengths]
    return [(len(ids), sum(n * lengths[n % 100] for n in ids))]


class WarmCacheTest(ServerCase):
    def start_with(self, script, *options):
        self.serve(*options)
        self.client = self.cursor()
        self.client.execute(script)

    def counter(self, query, name):
        figures = str(rows_of(self.client, f"EXPLAIN ANALYZE {query}"))
        units = {"": 1, "K": 1 << 10, "M": 1 << 20}
        return sum(
            float(count) * units[unit] for count, unit in re.findall(rf"{name} ([\d.]+) ?([KM]?)", figures)
        )

    def write_numbers(self, value):
        """Files for different values have the same size."""
        file = self.folder / "warehouse/t/data"
        table = pa.table({"n": pa.array([value] * ROWS, pa.int64())})
        pq.write_table(table, file, compression="none", use_dictionary=False, write_statistics=False)
        return file

    def test_pages_are_read_once_in_either_format_unless_the_session_opts_out(self):
        self.start_with(
            "".join(f"CREATE TABLE {kind}_t STORED AS {kind} AS {FACTS};" for kind in ("orc", "parquet"))
        )
        for table in "orc_t", "parquet_t":
            query = f"SELECT sum(n), sum(id) FROM {table}"
            self.client.execute("SET hive.execution.mode=container")
            expected = rows_of(self.client, query)
            self.client.execute("RESET")
            wait_until(lambda query=query: self.counter(query, "BYTES_READ") < 50_000)
            self.assertEqual(rows_of(self.client, query), expected)
            self.client.execute("SET hive.execution.mode=container")
            self.assertGreater(self.counter(query, "BYTES_READ"), ROWS)

    def test_a_file_that_is_rewritten_in_place_with_its_old_size_and_time(self):
        self.start_with("CREATE TABLE t (n BIGINT) STORED AS PARQUET")
        query = "SELECT sum(n) FROM t"
        for value in range(1, 6):
            os.utime(self.write_numbers(value), (1, 1))
            self.assertEqual(rows_of(self.client, query), [(value * ROWS,)])
            wait_until(lambda: self.counter(query, "BYTES_READ") == 0)

    def test_a_file_that_is_changed_through_a_mapping(self):
        self.start_with("CREATE TABLE t (n BIGINT) STORED AS PARQUET")
        with self.write_numbers(0).open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
            place = mapped.find(b"\0" * 800) + 400
            sums = set()
            for byte in 1, 2, 3:
                mapped[place] = byte
                time.sleep(0.1)
                sums.update(rows_of(self.client, "SELECT sum(n) FROM t"))
        self.assertEqual(len(sums), 3)

    def test_a_map_joins_table_follows_its_files(self):
        self.start_with(
            f"""CREATE TABLE facts STORED AS ORC AS {FACTS};
            CREATE TABLE names (k INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"""
        )
        folder = self.folder / "warehouse/names"
        for change, lengths in [
            (lambda: (folder / "a").write_text("1,ab\n2,abc\n3,b\n"), {1: 2, 2: 3}),
            (lambda: (folder / "a").write_text("4,ab\n2,abc\n3,b\n"), {4: 2, 2: 3}),
            (lambda: (folder / "b").write_text("9,a\n"), {4: 2, 2: 3, 9: 1}),
            (lambda: (folder / "a").unlink(), {9: 1}),
            (lambda: self.output("-e", "INSERT OVERWRITE TABLE names VALUES (7, 'aaaa')"), {7: 4}),
        ]:
            change()
            self.assertEqual(rows_of(self.client, JOIN), joined(lengths))
            wait_until(lambda: self.counter(JOIN, "WARM_INPUTS") > 0)
            self.assertEqual(rows_of(self.client, JOIN), joined(lengths))
            self.assertEqual(rows_of(self.client, JOIN.replace("'a%'", "'z%'")), [(0, None)])
        by_chance = JOIN.replace("names", "(SELECT k, concat(name, uuid()) AS name FROM names) n")
        self.assertEqual([self.counter(by_chance, "WARM_INPUTS") for _ in range(3)], [0] * 3)

    def test_it_stays_within_its_size(self):
        self.start_with(
            f"CREATE TABLE t STORED AS PARQUET AS {FACTS}", "--hiveconf", "hive.llap.io.memory.size=2M"
        )
        expected = rows_of(self.client, f"SELECT sum(n), sum(id) FROM ({FACTS}) f")
        for _ in range(10):
            time.sleep(0.02)
            self.assertEqual(rows_of(self.client, "SELECT sum(n), sum(id) FROM t"), expected)
        size, unit = re.search(r"the cache ([\d.]+) (\w+)", self.page()[1]).groups()
        self.assertTrue(unit == "KiB" or (unit == "MiB" and float(size) <= 2), (size, unit))


if __name__ == "__main__":
    unittest.main()
