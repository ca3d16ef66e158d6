"""Folders and files as other programs leave them."""

import os
import unittest

import pyarrow as pa
import pyarrow.parquet
from columnar_case import ColumnarCase


def lines(values):
    return "".join(f"{value}\n" for value in values)


class Folders(ColumnarCase):
    def test_nested_folders_are_read_but_not_hidden_or_empty_files(self):
        for file_format in ("orc", "parquet"):
            names = ["HIVE_UNION_SUBDIR_1/000000_0", "HIVE_UNION_SUBDIR_2/deep/000000_0_copy_1", "000000_0"]
            for number, name in enumerate([*names, "_temporary/0", ".hive-staging/0", ".0.crc"]):
                self.put(f"{file_format}/p=1/{name}", pa.table({"a": [number]}))
            self.put(f"{file_format}/p=1/000001_0", "")
            self.put(f"{file_format}/_SUCCESS", "")
            self.sql(
                f"CREATE EXTERNAL TABLE {file_format}_t (a bigint) PARTITIONED BY (p int)"
                f" STORED AS {file_format} LOCATION '{file_format}'; MSCK REPAIR TABLE {file_format}_t"
            )
            for source in (f"{file_format}_t", f"{file_format}.`./{file_format}`"):
                self.assertEqual(self.rows(f"SELECT * FROM {source}"), ["0\t1", "1\t1", "2\t1"])

    def test_acid_folders_and_files_are_refused(self):
        plain = pa.table({"a": [1]})
        names = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction"]
        events = pa.table({name: [0] for name in names} | {"row": [{"a": 1}]})
        for number, (name, table) in enumerate(
            [
                ("base_0000002/000000_0", plain),
                ("delta_0000001_0000001_0000/000000_0", plain),
                ("delete_delta_0000003_0000004_v0000017/bucket_00000", events),
                ("bucket_00000", events),
            ]
        ):
            self.put(f"orc{number}/{name}", table)
            self.put(f"orc{number}/000000_0", plain)
            self.sql(f"CREATE EXTERNAL TABLE t{number} (a bigint) STORED AS ORC LOCATION 'orc{number}'")
            for source in (f"t{number}", f"orc.`./orc{number}`"):
                self.assertIn(
                    "ACID (transactional) table", self.error("-e", f"SELECT count(*) FROM {source}")
                )
        self.put("orc/base_prices/delta_2024/0", plain)
        self.assertEqual(self.rows("SELECT a FROM orc.`./orc`"), ["1"])

    def test_partition_values_keep_their_spelling(self):
        for number, name in enumerate(["NULL", "a%2Fb", "50%", "__HIVE_DEFAULT_PARTITION__"]):
            self.put(f"parquet/p={name}/0", pa.table({"a": [number]}))
        self.sql(
            "CREATE EXTERNAL TABLE t (a bigint) PARTITIONED BY (p string) STORED AS PARQUET"
            " LOCATION 'parquet'; SET hive.msck.path.validation=ignore; MSCK REPAIR TABLE t"
        )
        for source in ("t", "parquet.`./parquet`"):
            self.assertEqual(
                self.rows(f"SELECT * FROM {source} WHERE p IS NOT NULL"), ["0\tNULL", "1\ta/b", "2\t50%"]
            )
            self.assertEqual(self.rows(f"SELECT a FROM {source} WHERE p IN ('NULL', 'a/b')"), ["0", "1"])
            self.assertEqual(self.rows(f"SELECT a FROM {source} WHERE p IS NULL"), [])

    def test_a_header_is_skipped_once_in_a_file_of_many_splits(self):
        for name in "ab":
            self.put(f"text/{name}", lines(["7", *range(5000)]))
        self.sql(
            "CREATE EXTERNAL TABLE t (a int) LOCATION 'text' TBLPROPERTIES ('skip.header.line.count'='1')"
        )
        cut = "SET tez.grouping.max-size=1000;"
        self.assertEqual(
            self.rows(cut + "SELECT count(*), sum(a) FROM t"), [f"10000\t{2 * sum(range(5000))}"]
        )
        self.assertGreater(self.counter("SPLIT_GROUPS", "SELECT a FROM t", cut), 20)

    def test_virtual_columns_name_the_file_and_the_line(self):
        text = lines(range(0, 3_000_000, 7))
        path = self.put("text/a", "head\n" + text)
        self.sql(
            "CREATE EXTERNAL TABLE t (a int) LOCATION 'text' TBLPROPERTIES ('skip.header.line.count'='1')"
        )
        query = (
            "SELECT INPUT__FILE__NAME, BLOCK__OFFSET__INSIDE__FILE FROM t WHERE a % 2999990 = 7 ORDER BY a"
        )
        expected = f"file:{path.resolve()}\t7\nfile:{path.resolve()}\t{len(text) - 3}\n"
        for split in ("1G", "100K"):
            self.assertEqual(self.sql(f"SET tez.grouping.max-size={split}; {query}"), expected)
        self.put("a.json", '[{"a": 1},\n {"a": 2}]')
        self.put("a.csv", "a\r\n1\r\n2\r\n")
        self.sql("CREATE TABLE v STORED AS AVRO AS SELECT 1 AS a")
        avro = (self.folder / "warehouse/v/000000_0").read_bytes()
        first_block = avro.index(avro[-16:]) + 16
        for source, offsets in [("json.`a.json`", [1, 12]), ("csv.`a.csv`", [3, 6]), ("v", [first_block])]:
            self.assertEqual(self.sql(f"SELECT block__offset__inside__file FROM {source}"), lines(offsets))


class Buckets(ColumnarCase):
    """Under version 1, a number is its own hash."""

    def declare(self, files, buckets=4, version=1):
        for name, keys in files.items():
            self.put(f"text/{name}", lines(keys))
        self.sql(
            f"DROP TABLE IF EXISTS t; CREATE EXTERNAL TABLE t (k int) CLUSTERED BY (k) INTO {buckets} BUCKETS"
            f" LOCATION 'text' TBLPROPERTIES ('bucketing_version'='{version}')"
        )

    def pruned(self, clause, before=""):
        return self.counter("BUCKET_FILES_PRUNED", f"SELECT k FROM t {clause}", before)

    def test_only_the_wanted_buckets_are_read(self):
        files = {f"00000{bucket}_0": range(bucket, 40_000, 4) for bucket in (0, 1, 2)}
        self.declare(files | {"000001_0_copy_1": [5], "HIVE_UNION_SUBDIR_1/000001_0": [5, 9]})
        self.assertEqual(self.rows("SELECT k FROM t WHERE k IN (5, 6)"), ["5", "5", "5", "6"])
        self.assertEqual(self.rows("SELECT k FROM t WHERE k = 3"), [])
        clauses = ["WHERE k = 5", "WHERE k IN (4, 6)", "WHERE k > 5", "TABLESAMPLE (BUCKET 3 OUT OF 8)"]
        self.assertEqual([self.pruned(clause) for clause in clauses], [2, 3, 0, 4])
        self.assertEqual(self.pruned("WHERE k = 5", "SET hive.tez.bucket.pruning=false;"), 0)

    def test_files_that_contradict_their_table_lose_no_rows(self):
        keys = range(40_000)
        hashed = {f"00000{bucket}_0": keys[bucket::4] for bucket in range(4)}
        wanted = "SELECT count(*) FROM t WHERE k = {};"
        for files, buckets, version in [
            (hashed, 4, 2),
            (hashed, 3, 1),
            (hashed, 8, 1),
            ({name: keys[int(name[5]) * 10_000 :][:10_000] for name in hashed}, 4, 1),
            (dict.fromkeys(hashed, ()) | {"000000_0": sorted(keys, key=lambda key: key % 4)}, 4, 1),
            (
                dict.fromkeys(hashed, ()) | {"000000_0": [0, 4, 5], "000001_0": [1], "part-0": [2, 3, 6, 7]},
                4,
                1,
            ),
            (
                dict.fromkeys([*hashed, "part-0"], ()) | {"000000_0": [0, 2, 3, 4, 5, 6, 7], "000001_0": [1]},
                4,
                1,
            ),
        ]:
            with self.subTest(files=list(files), buckets=buckets, version=version):
                self.declare(files, buckets, version)
                self.assertEqual(self.sql("".join(map(wanted.format, range(8)))), "1\n" * 8)


class Timestamps(ColumnarCase):
    def write_int96(self, name, notes, writer=b"parquet-cpp"):
        """Noon in UTC, flat and in a list, which take different readers."""
        noon = pa.array([(18_444 * 24 + 12) * 3600], pa.timestamp("s"))
        table = pa.table({"t": noon, "l": pa.ListArray.from_arrays([0, 1], noon)})
        path = self.folder / name
        with pyarrow.parquet.ParquetWriter(path, table.schema, use_deprecated_int96_timestamps=True) as file:
            file.write(table)
            file.add_key_value_metadata(notes)
        path.write_bytes(path.read_bytes().replace(b"parquet-cpp", writer))

    def test_int96_moves_to_the_zone_that_hive_would_take(self):
        java = b"parquet-mr "
        paris = {"writer.time.zone": "Europe/Paris"}
        for notes, writer, before, time in [
            (paris, java, "", "14:00"),
            ({}, java, "", "21:00"),
            ({"writer.time.zone": "UTC"}, java, "", "12:00"),
            ({}, b"parquet-cpp", "", "12:00"),
            (paris, b"parquet-cpp", "", "12:00"),
            ({}, b"parquet-cpp", "SET hive.parquet.timestamp.skip.conversion=false;", "21:00"),
        ]:
            with self.subTest(notes=notes, writer=writer, before=before):
                self.write_int96("t.parquet", notes, writer)
                query = f"{before} SELECT t, l[0] FROM parquet.`t.parquet` WHERE t > '2020-07-01 11:00:00'"
                rows = self.rows(query, env=os.environ | {"TZ": "Asia/Tokyo"})
                self.assertEqual(rows, [f"2020-07-01 {time}:00\t2020-07-01 {time}:00"])

    def test_an_instant_shows_as_the_local_clocks_do(self):
        self.put("parquet/0", pa.table({"t": pa.array([0], pa.timestamp("us", "UTC"))}))
        self.sql("CREATE EXTERNAL TABLE t (t timestamp) STORED AS PARQUET LOCATION 'parquet'")
        for zone, time in [("UTC", "1970-01-01 00:00:00"), ("Asia/Kolkata", "1970-01-01 05:30:00")]:
            self.assertEqual(
                self.rows(f"SET hive.local.time.zone={zone}; SELECT t FROM t WHERE t = '{time}'"), [time]
            )


if __name__ == "__main__":
    unittest.main()
