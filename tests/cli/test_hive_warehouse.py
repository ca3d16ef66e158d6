"""A warehouse that real Hive wrote, and real Hive as the reader of ours."""

import re
import subprocess
import unittest

from columnar_case import (
    ALL_COLUMNS,
    CODECS,
    IN_UTC,
    PRIMITIVES,
    SHARED,
    ColumnarCase,
    all_types,
    needs_shared,
)

WAREHOUSE = SHARED / "hive-warehouse"
FILE_NAME = "regexp_extract(input__file__name, '[^/]*$', 0)"
BUCKETS = 7

# Hive does not come with these codecs of Parquet's.
UNKNOWN_TO_HIVE = {"BROTLI"}
INDEXES = {
    "orc": {"orc.bloom.filter.columns": "*", "orc.row.index.stride": 1000},
    "parquet": {"parquet.bloom.filter.enabled": True, "parquet.page.row.count.limit": 400},
}


def sections(output):
    """The lines after each that begins with "== "."""
    parts = re.split(r"^== (.*)\n", output, flags=re.MULTILINE)
    return {name: rows.split("\n") for name, rows in zip(parts[1::2], parts[2::2], strict=True)}


class SectionCase(ColumnarCase):
    def assert_same_sections(self, expected, actual):
        self.assertEqual(list(expected), list(actual))
        for name in expected:
            with self.subTest(name):
                self.assertEqual(expected[name], actual[name])


@needs_shared
class HivesWarehouse(SectionCase):
    def setUp(self):
        super().setUp()
        self.sql((WAREHOUSE / "tables.hql").read_text(), f"--hivevar=root={WAREHOUSE}/tables")
        self.expected = sections((WAREHOUSE / "expected.txt").read_text())

    def test_it_reads_as_hive_read_it(self):
        output = self.sql((WAREHOUSE / "queries.hql").read_text(), env=IN_UTC)
        self.assert_same_sections(self.expected, sections(output))

    def test_our_rows_fall_in_the_buckets_that_hive_gave_them(self):
        tables = re.findall(r"^create external table (bucket_v\w+) (.*) location .*?( tblprop.*)?;",
                            (WAREHOUSE / "tables.hql").read_text(), flags=re.MULTILINE)  # fmt: skip
        self.assertGreater(len(tables), 20)
        script = "".join(
            f"CREATE TABLE our_{name} {definition} {properties}; INSERT INTO our_{name} SELECT * FROM {name};"
            f"SELECT '== {name}'; SELECT id, k, {FILE_NAME} FROM our_{name} ORDER BY id;"
            for name, definition, properties in tables
        )
        expected = {name: self.expected[name] for name, _, _ in tables}
        self.assert_same_sections(expected, sections(self.sql(script, env=IN_UTC)))


@needs_shared
class OurWarehouse(SectionCase):
    def setUp(self):
        super().setUp()
        self.declare_source(all_types(500, (500, 10), (1000, 500)))
        self.declarations = ""
        self.queries = ""

    def declare(self, name, columns, file_format):
        location = self.folder / "warehouse" / name
        self.declarations += (
            f"CREATE EXTERNAL TABLE {name} ({columns}) STORED AS {file_format} LOCATION '{location}';\n"
        )

    def ask(self, title, query):
        self.queries += f"SELECT '== {title}';\n{query};\n"

    def add_codecs(self):
        for file_format, (key, codecs) in CODECS.items():
            for codec in sorted(set(codecs) - UNKNOWN_TO_HIVE):
                name = f"{file_format}_{codec.lower()}"
                self.copy_source(name, file_format, {key: codec} | INDEXES[file_format])
                self.declare(name, ALL_COLUMNS, file_format)
                self.ask(name, f"SELECT * FROM {name}")

    def add_lookups(self):
        """Hive tests these against our statistics, indexes and Bloom filters."""
        for name, kind, _, _ in PRIMITIVES:
            last = (
                f"SELECT cast({name} AS string) FROM source WHERE {name} IS NOT NULL ORDER BY id DESC LIMIT 1"
            )
            value = self.sql(last).removesuffix("\n")
            for table in ("orc_zstd", "parquet_snappy"):
                self.ask(
                    f"{table}.{name}", f"SELECT id FROM {table} WHERE {name} = cast('{value}' AS {kind})"
                )

    def add_vectorised_reads(self):
        """Lists are left out: this reader of Hive's takes Parquet's [null] for NULL."""
        halves = " UNION ALL ".join(f"SELECT * FROM {table}" for table in ("orc_zstd", "parquet_snappy"))
        flat = ", ".join(name for name, _, _, _ in PRIMITIVES)
        self.ask("vectorised", f"SELECT id, {flat}, record FROM ({halves}) both_formats ORDER BY id")

    def strays_in_buckets(self):
        """Queries that tell for each row whether Hive would put it in another file."""
        script = queries = ""
        for version, function in [(1, "hash"), (2, "murmur_hash")]:
            for key, kind, _, _ in PRIMITIVES:
                if (version, kind) == (2, "binary"):
                    continue
                name = f"{key}_v{version}"
                script += (
                    f"CREATE TABLE {name} (k {kind}) CLUSTERED BY (k) INTO {BUCKETS} BUCKETS STORED AS ORC"
                    f" TBLPROPERTIES ('bucketing_version'='{version}');"
                    f"INSERT INTO {name} SELECT {key} FROM source WHERE id >= 1400;"
                )
                self.declare(name, f"k {kind}", "orc")
                bucket = f"({function}(k) & 2147483647) % {BUCKETS}"
                queries += f"SELECT '== {name}';"
                queries += f"SELECT concat('00000', {bucket}, '_0') <> {FILE_NAME} FROM {name};\n"
        self.sql(script, env=IN_UTC)
        return queries

    def test_hive_reads_our_files_and_agrees_with_our_buckets(self):
        self.add_codecs()
        self.add_lookups()
        self.add_vectorised_reads()
        strays = self.strays_in_buckets()
        (self.folder / "script.hql").write_text(self.declarations + self.queries + strays)
        hive = subprocess.run(
            [SHARED / "tools/hive", "-S", "-f", "script.hql"],
            cwd=self.folder,
            env=IN_UTC | {"HIVE_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"},
            capture_output=True,
            text=True,
            timeout=1200,  # The first call installs it.
        )
        self.assertEqual(hive.returncode, 0, hive.stderr[-3000:])
        expected = sections(
            self.sql(
                re.sub(r"\b(orc|parquet)_[a-z0-9_]+(?= WHERE|;|\)| UNION)", "source", self.queries),
                "--threads=1",
            )
        )
        expected |= dict.fromkeys(re.findall(r"== (\w+)", strays), ["false"] * 100 + [""])
        self.assert_same_sections(expected, sections(hive.stdout))


if __name__ == "__main__":
    unittest.main()
