"""Parquet files of other writers, against the library that wrote them."""

import random
import struct
import unittest

import duckdb
import pyarrow as pa
import pyarrow.parquet
from columnar_case import ColumnarCase

ROWS = 600_000


class HugeRowGroups(ColumnarCase):
    def test_threads_share_one_and_read_each_row_once(self):
        peer = duckdb.connect()
        peer.execute(
            "CREATE TABLE t AS SELECT i AS id, nullif(hash(i) % 50, 7)::INT AS k, 's' || i % 1000 AS s,"
            f" CASE WHEN i % 11 > 0 THEN range(i, i + i % 4) END AS items FROM range({ROWS}) r(i)"
        )
        table = peer.sql("FROM t").to_arrow_table()
        options = {"row_group_size": ROWS, "data_page_size": 20_000, "write_page_index": True}
        for version in "1.0", "2.0":
            path = self.folder / f"{version}.parquet"
            pyarrow.parquet.write_table(table, path, data_page_version=version, **options)
            for condition in "true", "k = 3", "id BETWEEN 140000 AND 450000":
                with self.subTest(version=version, condition=condition):
                    query = "SELECT count(*), sum(id * k), count(DISTINCT s), sum(id % 7 * items[{}])"
                    query += " FROM {} WHERE "
                    printed = self.sql(query.format(1, f"parquet.`{path}`") + condition, "--threads=5")
                    self.check_rows(
                        printed.splitlines(), peer.sql(query.format(2, "t") + condition).fetchall()
                    )
        scan = f"SELECT sum(k) FROM parquet.`{path}`"
        self.assertEqual(self.counter("SPLIT_GROUPS", scan, "SET jaldi.threads=1;"), 1)
        self.assertEqual(self.counter("SPLIT_GROUPS", scan, "SET jaldi.threads=5;"), 4)


class RareTypes(ColumnarCase):
    def test_those_that_hive_can_hold_are_read_and_filtered(self):
        halves = pa.Array.from_buffers(pa.float16(), 2, [None, pa.py_buffer(struct.pack("<2e", -1.5, 0.25))])
        columns = {
            "u64": pa.array([1, 2**64 - 1], pa.uint64()),
            "u8": pa.array([255, None], pa.uint8()),
            "half": halves,
            "fixed": pa.array([b"a" * 20, None], pa.binary(20)),
            "nothing": pa.nulls(2),
            "empty": pa.array([[], [None]], pa.list_(pa.null())),
        }
        self.put("parquet/0", pa.table(columns))
        rows = [f"1\t255\t-1.5\t{'a' * 20}\tNULL\t[]", f"{2**64 - 1}\tNULL\t0.25\tNULL\tNULL\t[null]"]
        query = "SELECT u64, u8, half, CAST(fixed AS STRING), nothing, empty FROM parquet.`parquet/0`"
        self.assertEqual(self.rows(query), rows)
        self.assertEqual(self.rows(f"{query} WHERE u64 > {2**62} AND half > 0"), rows[1:])

    def test_the_others_are_refused_only_where_they_are_read(self):
        self.put("parquet/0", pa.table({"clock": pa.array([[1]], pa.list_(pa.time64("us"))), "n": [5]}))
        self.sql(
            "CREATE EXTERNAL TABLE t (clock ARRAY<BIGINT>, n BIGINT) STORED AS PARQUET LOCATION 'parquet'"
        )
        self.assertEqual(self.rows("SELECT n FROM t"), ["5"])
        for source in "t", "parquet.`parquet/0`":
            self.assertRegex(self.error("-e", f"SELECT * FROM {source}"), "column 'clock' of .*time of day")


class DuckDbFiles(ColumnarCase):
    def test_both_versions_of_its_encodings(self):
        draw = random.Random(1)
        numbers = [
            draw.choice([None, draw.getrandbits(63), -draw.getrandbits(63), row]) for row in range(5000)
        ]
        peer = duckdb.connect()
        peer.register("numbers", pa.table({"n": numbers}))
        peer.execute(
            "CREATE TABLE t AS SELECT n, (n % 2000000000)::INT AS i, n % 9999 / 8 AS d, 'x' || n AS s"
            " FROM numbers"
        )
        for version in "V1", "V2":
            path = self.folder / f"{version}.parquet"
            peer.execute(f"COPY t TO '{path}' (PARQUET_VERSION {version}, COMPRESSION zstd)")
            query = (
                "SELECT CAST(n AS STRING) AS text, i, d, s FROM {} WHERE coalesce(i, 0) % 3 = 0 ORDER BY n"
            )
            printed = self.sql(query.format(f"parquet.`{path}`"))
            self.check_rows(printed.splitlines(), peer.sql(query.format("t")).fetchall())


if __name__ == "__main__":
    unittest.main()
