"""ORC and Parquet files, against pyarrow and DuckDB."""

import datetime
import decimal
import unittest

import duckdb
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
from columnar_case import CODECS, IN_UTC, PRIMITIVES, SHARED, ColumnarCase, all_types, needs_shared, read_file

ROWS = 4000
BY_INDEX = {"id BETWEEN 1499 AND 1500": 1000, "id IN (0, 3999) AND k >= 0": 1000, "late IS NULL": 3000}
BY_BLOOM = {"k = 4001": 0, "s IN ('s4001', 's333')": 0, "k = 4000 OR k = 4001": ROWS, "s = 's10'": ROWS}
# What pyarrow cannot read, or not exactly: a query, and its first rows as the file's project gives them.
BEYOND_PYARROW = {
    "TestOrcFile.testWithoutCompressionBlockSize.orc": (
        "min(`_col0`), max(`_col0`), count(*)",
        ["1\t100\t100"],
    ),
    "incorrect_map_schema.parquet": ("my_map['name'], my_map['parent']", ["report\tanother"]),
    "int96_from_spark.parquet": (
        "a",
        [
            "2024-01-01 20:34:56.123456",
            "2024-01-01 01:00:00",
            "9999-12-31 03:00:00",
            "2024-12-30 23:00:00",
            "NULL",
            "+290000-12-30 23:00:00",
        ],
    ),
}


def comparable(value):
    """Without the names of fields, whose case Hive does not keep, and with NaN equal to itself."""
    if isinstance(value, dict) and "tag" in value:  # A union.
        return comparable(value[f"field{value['tag']}"])
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [comparable(member) for member in value]
    return "NaN" if value != value else value


def with_times_as(arrow_type, time_type):
    if pa.types.is_struct(arrow_type):
        return pa.struct([field.with_type(with_times_as(field.type, time_type)) for field in arrow_type])
    return time_type if pa.types.is_timestamp(arrow_type) else arrow_type


def python_values(column):
    """Python's own times end at microseconds, so these become nanoseconds, which may wrap."""
    for time_type in (pa.timestamp("ns"), pa.int64()):
        column = column.cast(with_times_as(column.type, time_type), safe=False)
    return column.to_pylist()


class FileCase(ColumnarCase):
    def assert_same_values(self, expected, actual):
        self.assertEqual([name.lower() for name in expected.column_names], actual.column_names)
        for name, wanted, found in zip(actual.column_names, expected.columns, actual.columns, strict=True):
            if wanted.equals(found):
                continue
            for row, pair in enumerate(zip(python_values(wanted), python_values(found), strict=True)):
                if comparable(pair[0]) != comparable(pair[1]):
                    self.fail(f"row {row} of {name} should be {pair[0]!r}, not {pair[1]!r}")


class WrittenFiles(FileCase):
    def test_pyarrow_reads_every_type_in_every_codec(self):
        table = all_types(300)
        self.declare_source(table)
        for file_format, (key, codecs) in CODECS.items():
            for codec in codecs:
                with self.subTest(file_format=file_format, codec=codec):
                    path = self.copy_source(f"{file_format}_{codec.lower()}", file_format, {key: codec})
                    self.assert_same_values(table, read_file(path))

    def test_parquet_pages_dictionaries_and_statistics(self):
        # Runs of one value, then few values, then so many that the dictionary is given up.
        table = all_types(1500, (700, 1), (2000, 20), (3000, 1500), (200, 1))
        self.declare_source(table)
        for number, properties in enumerate(
            [
                {"parquet.page.row.count.limit": 500},
                {"parquet.page.row.count.limit": 1, "parquet.block.row.count.limit": 2999},
                {"parquet.page.size": 100, "parquet.dictionary.page.size": 1000},
                {"parquet.enable.dictionary": False, "parquet.block.size": 1000, "parquet.page.size": 1000},
            ]
        ):
            with self.subTest(properties):
                path = self.copy_source(f"t{number}", "parquet", properties)
                self.assert_same_values(table, read_file(path))
                self.assertEqual(self.rows(f"SELECT * FROM t{number}"), self.rows("SELECT * FROM source"))
                self.check_statistics(pyarrow.parquet.ParquetFile(path), several=number in (1, 3))

    def check_statistics(self, file, several):
        self.assertEqual(file.num_row_groups > 1, several)
        for group in range(file.num_row_groups):
            for column, values in enumerate(file.read_row_group(group).columns[: len(PRIMITIVES)]):
                known = file.metadata.row_group(group).column(column).statistics
                present = [value for value in values.to_pylist() if value is not None]
                self.assertEqual((known.min, known.max), (min(present), max(present)))
                self.assertEqual(known.null_count, values.null_count)

    def test_parquet_bounds_of_nan_zero_and_long_strings(self):
        self.sql(
            "CREATE TABLE t STORED AS PARQUET AS SELECT cast(n AS double) n, z, repeat(s, 999) s"
            " FROM (VALUES ('NaN', 0D, 'aé'), ('1', 0D, 'bé')) v(n, z, s)"
        )
        chunks = pyarrow.parquet.read_metadata(self.folder / "warehouse/t/000000_0").row_group(0)
        nan, zero, text = (chunks.column(column).statistics for column in range(3))
        self.assertFalse(nan.has_min_max)
        self.assertEqual((str(zero.min), str(zero.max)), ("-0.0", "0.0"))
        self.assertTrue(text.min <= "aé" * 999 and text.max >= "bé" * 999 and len(text.max) < 999)

    def test_parquet_timestamps_as_int64(self):
        write = (
            "SET hive.parquet.write.int64.timestamp=true; SET hive.parquet.timestamp.time.unit={0};"
            "CREATE TABLE {0} STORED AS PARQUET AS SELECT TIMESTAMP '{1}-12-31 23:59:59.876543211' AS t"
        )
        self.assertIn("outside the years 1677 to 2262", self.error("-e", write.format("nanos", 9999)))
        for unit, name, value in [
            ("millis", "ms", -124),
            ("micros", "us", -123457),
            ("nanos", "ns", -123456789),
        ]:
            self.sql(write.format(unit, 1969))
            self.assertEqual(
                read_file(self.folder / f"warehouse/{unit}/000000_0")["t"][0],
                pa.scalar(value, pa.timestamp(name)),
            )

    def test_duckdb_uses_our_bloom_filters(self):
        table = all_types(300)
        self.declare_source(table)
        properties = {"parquet.bloom.filter.enabled#num": True, "parquet.bloom.filter.expected.ndv#str": 9999}
        path = self.copy_source("t", "parquet", properties)
        probe = "SELECT bloom_filter_excludes FROM parquet_bloom_probe(?, ?, ?)"
        for column, absent in [("num", 7), ("str", "absent"), ("big", 7)]:
            present = [value for value in table[column].to_pylist()[:20] if value is not None]
            excluded = [
                duckdb.execute(probe, [str(path), column, v]).fetchone()[0] for v in [*present, absent]
            ]
            self.assertEqual(excluded, [False] * len(present) + [column != "big"])

    def test_our_old_orc_dates_outlast_a_change_of_the_default_calendar(self):
        self.sql("CREATE TABLE t STORED AS ORC AS SELECT DATE '1012-02-21' AS d")
        self.assertEqual(
            self.rows("SET orc.proleptic.gregorian.default=true; SELECT d FROM t"), ["1012-02-21"]
        )

    def test_orc_properties(self):
        self.declare_source(all_types(300, (9000, 300)))
        properties = {"orc.stripe.size": 1000, "orc.row.index.stride": 1000, "orc.compress.size": 4096}
        file = pyarrow.orc.ORCFile(self.copy_source("t", "orc", properties))
        self.assertEqual(
            (file.compression, file.compression_size, file.row_index_stride), ("ZSTD", 4096, 1000)
        )
        self.assertGreater(file.nstripes, 1)
        self.sql("SET hive.exec.orc.default.compress=ZLIB; CREATE TABLE z STORED AS ORC AS SELECT 1 AS a")
        self.assertEqual(pyarrow.orc.ORCFile(self.folder / "warehouse/z/000000_0").compression, "ZLIB")


class Indexes(ColumnarCase):
    """The ids ascend, and the other values are scattered, so that only a Bloom filter rules them out."""

    def setUp(self):
        super().setUp()
        ids = range(ROWS)
        keys = [number * 7919 % ROWS * 2 for number in ids]
        late = [None if number < 3000 else number for number in ids]
        self.table = pa.table({"id": ids, "k": keys, "s": [f"s{key}" for key in keys], "late": late})

    def check_skipping(self, source, cases):
        connection = duckdb.connect()
        connection.register("t", self.table)
        for condition, most_rows in cases.items():
            with self.subTest(source=source, condition=condition):
                query = f"SELECT id, s FROM {source} WHERE {condition}"
                expected = connection.sql(query.replace(source, "t")).fetchall()
                self.assertEqual(self.rows(query), sorted(f"{number}\t{text}" for number, text in expected))
                self.assertLessEqual(self.counter("ROWS_READ", query), most_rows)

    def test_our_own_files(self):
        self.put("parquet/0", self.table)
        for file_format, properties in [
            (
                "orc",
                "'orc.row.index.stride'='500', 'orc.bloom.filter.columns'='K, s',"
                " 'orc.bloom.filter.fpp'='1e-4'",
            ),
            ("parquet", "'parquet.page.row.count.limit'='500', 'parquet.bloom.filter.enabled'='true'"),
        ]:
            self.sql(
                f"CREATE TABLE own_{file_format} STORED AS {file_format} TBLPROPERTIES ({properties})"
                " AS SELECT * FROM parquet.`parquet/0`",
                "--hiveconf=jaldi.batch.rows=500",
            )
            self.check_skipping(f"own_{file_format}", BY_INDEX | BY_BLOOM)
        self.check_skipping("own_orc", {"k = 4000": 500})

    def test_files_of_other_writers(self):
        paged, filtered, orc = (self.folder / name for name in ("paged.parquet", "filtered.parquet", "t.orc"))
        pyarrow.parquet.write_table(self.table, paged, write_page_index=True, max_rows_per_page=500)
        self.check_skipping("parquet.`paged.parquet`", BY_INDEX)
        table = self.table  # noqa: F841 (DuckDB finds it by its name)
        duckdb.sql(f"COPY (FROM \"table\") TO '{filtered}' (DICTIONARY_SIZE_LIMIT 9999)")
        self.check_skipping("parquet.`filtered.parquet`", BY_BLOOM)
        options = {"row_index_stride": 500, "bloom_filter_columns": [2, 3], "bloom_filter_fpp": 1e-4}
        pyarrow.orc.write_table(self.table, orc, **options)
        self.check_skipping("orc.`t.orc`", BY_INDEX | BY_BLOOM)

    def test_a_bloom_filter_never_hides_a_value(self):
        table = all_types(40)
        self.declare_source(table)
        self.copy_source("o", "orc", {"orc.bloom.filter.columns": "*"})
        self.copy_source("p", "parquet", {"parquet.bloom.filter.enabled": True})
        names = ", ".join(f"cast({name} AS string)" for name, _, _, _ in PRIMITIVES)
        rows = [row.split("\t") for row in self.sql(f"SELECT {names} FROM source WHERE id < 4").splitlines()]
        conditions = [
            f"{name} = cast('{value}' AS {kind})"
            for row in rows
            for (name, kind, _, _), value in zip(PRIMITIVES, row, strict=True)
        ]
        script = "".join(f"SELECT count(*) FROM ${{t}} WHERE {condition};" for condition in conditions)
        expected = self.sql(script, "--hivevar=t=source")
        self.assertGreater(len(conditions) / 4, expected.split().count("0"))
        self.assertEqual([self.sql(script, f"--hivevar=t={name}") for name in "op"], [expected] * 2)


class Evolution(ColumnarCase):
    """The expected rows are those of Hive 4.1."""

    def read_as(self, file_format, columns, before=""):
        return self.rows(
            f"DROP TABLE IF EXISTS t; {before}"
            f"CREATE EXTERNAL TABLE t ({columns}) STORED AS {file_format} LOCATION '{file_format}';"
            "SELECT * FROM t"
        )

    def test_orc_chooses_names_or_positions_for_each_file(self):
        self.put("orc/old", pa.table({"_col0": [1], "_col1": [2]}))
        self.put("orc/new", pa.table({"b": [4], "a": [3], "dropped": [5]}))
        columns = "a bigint, b bigint"
        self.assertEqual(self.read_as("orc", columns), ["1\t2", "4\t3"])
        by_name = "SET orc.force.positional.evolution=false;"
        self.assertEqual(self.read_as("orc", columns + ", added int", by_name), ["1\t2\tNULL", "3\t4\tNULL"])

    def test_orc_files_queried_by_path_match_by_name(self):
        self.put("orc/0", pa.table({"A": [1], "b": [2]}))
        self.put("orc/1", pa.table({"B": [4], "a": [3]}))
        self.assertEqual(self.rows("SELECT a, b FROM orc.`./orc`"), ["1\t2", "3\t4"])

    def test_nested_fields(self):
        for file_format, switch in [("orc", "orc.force.positional.evolution.level=3"),
                                    ("parquet", "parquet.column.index.access=true")]:  # fmt: skip
            self.put(f"{file_format}/0", pa.table({"s": [{"x": 1, "y": "why"}], "l": [[{"p": 1, "q": 2}]]}))
            self.assertEqual(
                self.read_as(file_format, "s struct<y:string,z:int,x:double>, l array<struct<q:int>>"),
                ['{"y":"why","z":null,"x":1.0}\t[{"q":2}]'],
            )
            self.assertEqual(
                self.read_as(
                    file_format, "a struct<u:int,v:string>, b array<struct<q:int>>", f"SET {switch};"
                ),
                ['{"u":1,"v":"why"}\t[{"q":1}]'],
            )

    def test_converted_types(self):
        moment = datetime.datetime(2020, 1, 2, 3, 4, 5, 678000)
        for file_format, value, kind, expected in [
            ("orc", 300, "tinyint", "NULL"),
            ("orc", 300, "varchar(2)", "30"),
            ("orc", 1e10 + 0.5, "int", "NULL"),
            ("orc", 1e10 + 0.5, "decimal(12,0)", "10000000001"),
            ("orc", "12.7", "int", "NULL"),
            ("orc", "12.7", "decimal(4,0)", "13"),
            ("orc", True, "string", "TRUE"),
            ("orc", decimal.Decimal("470.500"), "string", "470.5"),
            ("orc", decimal.Decimal("470.000"), "string", "470"),
            ("orc", b"ab", "string", "61 62"),
            ("orc", pa.scalar(1.1, pa.float32()), "string", "1.100000023841858"),
            ("orc", moment, "bigint", "1577934245"),
            ("orc", moment, "date", "2020-01-02"),
            ("orc", 5_000_000_000, "timestamp", "2128-06-11 08:53:20"),
            ("parquet", 5_000_000_000, "int", "NULL"),
            ("parquet", -(2**31), "int", "-2147483648"),
            ("parquet", moment, "bigint", "1577934245678000"),
            ("parquet", 300, "decimal(5,2)", "300.00"),
            ("parquet", True, "string", "true"),
            ("parquet", b"ab", "string", "ab"),
            ("parquet", pa.scalar(1.1, pa.float32()), "string", "1.1"),
        ]:
            with self.subTest(file_format=file_format, value=value, kind=kind):
                self.put(f"{file_format}/0", pa.table({"c": [value, None]}))
                self.assertEqual(self.read_as(file_format, f"c {kind}"), sorted([expected, "NULL"]))


@needs_shared
class PublicFiles(FileCase):
    def test_each_reads_as_its_library_reads_it(self):
        paths = sorted(SHARED.glob("formats/*/*"))
        self.assertGreater(len(paths), 70)
        for number, path in enumerate(paths):
            with self.subTest(path.name):
                source = f"{path.parent.name}.`{path}`"
                copy = f"CREATE TABLE t{number} STORED AS PARQUET AS SELECT * FROM {source}"
                if path.name in BEYOND_PYARROW:
                    columns, rows = BEYOND_PYARROW[path.name]
                    self.assertEqual(
                        self.sql(f"SELECT {columns} FROM {source}", env=IN_UTC).splitlines(), rows
                    )
                    continue
                self.sql(copy, "--threads=1", env=IN_UTC)
                expected = (pyarrow.orc if path.suffix == ".orc" else pyarrow.parquet).read_table(path)
                copies = [read_file(file) for file in (self.folder / f"warehouse/t{number}").iterdir()]
                self.assertEqual(sum(map(len, copies)), len(expected))
                if path.name == "orc-file-11-format.orc":  # Its decimals have no scale, and pyarrow keeps 6.
                    self.assertEqual(str(copies[0]["decimal1"][0]), "12345678.654745600000000000")
                    expected, copies = expected.drop_columns("decimal1"), [copies[0].drop_columns("decimal1")]
                if copies:
                    self.assert_same_values(expected, *copies)

    def test_lookups_find_their_rows_through_every_writers_indexes(self):
        patterns = [
            "*bloom*",
            "*Sarg*",
            "*Pushdown*",
            "*tiny_pages*",
            "*null_pages*",
            "*index_int*",
            "*min_max*",
        ]
        for path in (path for pattern in patterns for path in SHARED.glob(f"formats/*/{pattern}")):
            script, expected = "", ""
            for name, column in zip((table := read_file(path)).column_names, table.columns, strict=True):
                values = (
                    column.to_pylist() if pa.types.is_integer(column.type) or column.type == "string" else []
                )
                for value in {
                    value for value in values[:: len(values) // 4 + 1] + values[-1:] if value is not None
                }:
                    script += f"SELECT count(*) FROM {path.parent.name}.`{path}` WHERE `{name}` = {value!r};"
                    expected += f"{values.count(value)}\n"
            with self.subTest(path.name):
                self.assertNotEqual(expected, "")
                self.assertEqual(self.sql(script), expected)


if __name__ == "__main__":
    unittest.main()
