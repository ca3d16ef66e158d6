"""PyHive, impyla and Hive's JDBC driver each run the demo, get every type, and ask for metadata."""

import datetime as dt
import re
import shutil
import subprocess
import unittest
from decimal import Decimal
from pathlib import Path

from impala import dbapi as impyla
from jaldi_case import PATIENCE, ROOT
from server_case import ENDLESS, JAVA_ENVIRONMENT, ServerCase, rows_of

DRIVER = "org.apache.hive:hive-jdbc:4.1.0:jar:standalone"
MOMENT = "2024-02-29 13:14:15.5"
PRECISE = dt.datetime(2024, 2, 29, 13, 14, 15, 500_000)
# An expression, then what PyHive, impyla and JDBC make of it: its type's name and its value.
TYPES = [
    ("true", ("BOOLEAN", True), ("BOOLEAN", True), ("boolean", "true")),
    ("CAST(-128 AS TINYINT)", ("TINYINT", -128), ("TINYINT", -128), ("tinyint", "-128")),
    ("32767S", ("SMALLINT", 32767), ("SMALLINT", 32767), ("smallint", "32767")),
    ("-7", ("INT", -7), ("INT", -7), ("int", "-7")),
    ("9223372036854775807", ("BIGINT", 2**63 - 1), ("BIGINT", 2**63 - 1), ("bigint", str(2**63 - 1))),
    ("CAST(0.1 AS FLOAT)", ("FLOAT", 0.1), ("FLOAT", 0.1), ("float", "0.1")),
    ("1e300", ("DOUBLE", 1e300), ("DOUBLE", 1e300), ("double", "1.0E300")),
    (
        "CAST(1.5 AS DECIMAL(30, 2))",
        ("DECIMAL", Decimal("1.5")),
        ("DECIMAL", Decimal("1.5")),
        ("decimal", "1.50"),
    ),
    ("'पुणे'", ("STRING", "पुणे"), ("STRING", "पुणे"), ("string", "पुणे")),
    ("CAST('ab' AS VARCHAR(5))", ("VARCHAR", "ab"), ("VARCHAR", "ab"), ("varchar", "ab")),
    ("CAST('ab' AS CHAR(4))", ("CHAR", "ab  "), ("CHAR", "ab  "), ("char", "ab  ")),
    ("unhex('FF00')", ("BINARY", b"\xff\0"), ("BINARY", b"\xff\0"), ("binary", "[-1, 0]")),
    ("DATE '2024-02-29'", ("DATE", "2024-02-29"), ("DATE", PRECISE.date()), ("date", "2024-02-29")),
    (f"TIMESTAMP '{MOMENT}'", ("TIMESTAMP", PRECISE), ("TIMESTAMP", PRECISE), ("timestamp", MOMENT)),
    (
        f"CAST('{MOMENT} Asia/Kolkata' AS TIMESTAMP WITH LOCAL TIME ZONE)",
        *[("STRING", f"{MOMENT} Asia/Kolkata")] * 2,
        ("timestamp with local time zone", f"{MOMENT} Asia/Kolkata"),
    ),
    ("INTERVAL '1-2' YEAR TO MONTH", ("STRING", "1-2"), ("STRING", "1-2"), ("interval_year_month", "1-2")),
    (
        "INTERVAL '3' DAY",
        *[("STRING", "3 00:00:00.000000000")] * 2,
        ("interval_day_time", "3 00:00:00.000000000"),
    ),
    ("array(1, NULL)", ("ARRAY", "[1,null]"), ("ARRAY", b"[1,null]"), ("array", "[1,null]")),
    ("map('k', 'v')", ("MAP", '{"k":"v"}'), ("MAP", '{"k":"v"}'), ("map", '{"k":"v"}')),
    ("named_struct('a', 1)", ("STRUCT", '{"a":1}'), ("STRUCT", '{"a":1}'), ("struct", '{"a":1}')),
    ("NULL", ("NULL", None), ("NULL", None), ("void", "NULL")),
]
COLUMNS = ", ".join(f"IF(n = 1, {entry[0]}, NULL)" for entry in TYPES)
EVERY_TYPE = f"SELECT {COLUMNS} FROM (VALUES (1), (2)) v(n) ORDER BY n"
DEMO_FILES = [ROOT / "examples/star_schema.hql", ROOT / "examples/joins.hql"]
DEMO = [text for file in DEMO_FILES for text in re.split(r";\n", file.read_text()) if text.strip()]
TABLES = [
    "CREATE TABLE shop_a (id INT, price DECIMAL(9, 2) COMMENT 'net', PRIMARY KEY (id) DISABLE) COMMENT 'one'",
    "CREATE TABLE shopxb (a INT, CONSTRAINT fk FOREIGN KEY (a) REFERENCES shop_a (id) DISABLE)",
    "CREATE VIEW shop_v AS SELECT 1 AS n",
]


class ClientCase(ServerCase):
    def setUp(self):
        super().setUp()
        self.serve("--hiveconf", "hive.local.time.zone=Asia/Kolkata")

    def check_demo(self, printed):
        expected = self.output("--warehouse", "other", "-i", DEMO_FILES[0], "-f", DEMO_FILES[1])
        self.assertEqual(printed, expected.splitlines())


class PythonClientTest(ClientCase):
    def impyla_cursor(self):
        login = {"user": "asha", "password": self.password, "auth_mechanism": "PLAIN"}
        return self.enterContext(self.enterContext(impyla.connect("127.0.0.1", self.port, **login)).cursor())

    def test_the_demo(self):
        for cursor in self.cursor(), self.impyla_cursor():
            self.check_demo(
                ["\t".join(map(str, row)) for text in DEMO for row in rows_of(cursor, text) or []]
            )

    def test_every_type(self):
        for place, cursor in enumerate([self.cursor(), self.impyla_cursor()], start=1):
            values, nulls = rows_of(cursor, EVERY_TYPE)
            names = [column[1].removesuffix("_TYPE") for column in cursor.description]
            self.assertEqual(list(zip(names, values, strict=True)), [entry[place] for entry in TYPES])
            self.assertEqual(set(nulls), {None})
            self.assertEqual(rows_of(cursor, f"{EVERY_TYPE} LIMIT 0"), [])

    def test_impylas_metadata(self):
        cursor = self.impyla_cursor()
        for statement in TABLES:
            cursor.execute(statement)
        self.assertTrue(cursor.ping())
        self.assertTrue(cursor.database_exists("default"))
        self.assertTrue(cursor.table_exists("shop_v"))
        self.assertFalse(cursor.table_exists("shop"))
        self.assertEqual(cursor.get_table_schema("shop_a"), [("id", "INT"), ("price", "DECIMAL(9,2)")])


@unittest.skipUnless(shutil.which("mvn"), "Maven fetches the driver")
class JdbcTest(ClientCase):
    def results(self, statements, url_end=""):
        """Each is a list of lines, and a line a list of values."""
        fetch = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={DRIVER}", "-DoutputDirectory=driver"]
        subprocess.run(fetch, cwd=self.folder, env=JAVA_ENVIRONMENT, check=True)
        (self.folder / "statements").write_text("\0".join(statements))
        java = [
            "java",
            "-Dfile.encoding=UTF-8",
            "-cp",
            "driver/*",
            Path(__file__).with_name("JdbcClient.java"),
        ]
        arguments = [
            f"jdbc:hive2://127.0.0.1:{self.port}/default{url_end}",
            self.password,
            self.folder / "statements",
        ]
        ran = subprocess.run(
            java + arguments, capture_output=True, text=True, timeout=PATIENCE, cwd=self.folder
        )
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return [[line.split("\t") for line in result.splitlines()] for result in ran.stdout.split("\0")[:-1]]

    def test_the_demo_and_every_type(self):
        *demo, (headings, values, nulls) = self.results([*DEMO, EVERY_TYPE])
        self.check_demo(["\t".join(row) for result in demo for row in result[1:]])
        names = [heading.partition(":")[2] for heading in headings]
        self.assertEqual(list(zip(names, values, strict=True)), [entry[3] for entry in TYPES])
        self.assertEqual(set(nulls), {"NULL"})

    def test_metadata_counts_errors_and_the_urls_settings(self):
        # For each statement, the beginning of each line that follows any headings.
        expected = {
            "INSERT INTO shop_a VALUES (1, 2), (3, 4)": ["changed 2"],
            "SELECT ${x} + ${hiveconf:y}": ["3"],
            "SELECT FROM": ["error 42000 1:8", "  SELECT", "      "],
            f"@timeout {ENDLESS}": ["error null Query timed out"],
            "@product": ["Apache Hive 4"],
            "@catalogs": [],
            "@schemas": ["default"],
            "@kinds": ["TABLE", "VIEW"],
            "@tables shop\\_%": ["|default|shop_a|TABLE|one"],
            "@columns shop_a": [
                "NULL|default|shop_a|id|4|INT|10|NULL|0|10|0",
                "NULL|default|shop_a|price|3|DECIMAL(9,2)|9|NULL|2|10|1|net",
            ],
            "@functions lo_er": ["NULL|NULL|lower|lower("],
            "@key shop_a": ["NULL|default|shop_a|id|1"],
            "@references shop_a": ["NULL|default|shop_a|id|NULL|default|shopxb|a|1|3|3|fk"],
        }
        *results, types = self.results([*TABLES, *expected, "@types"], "?y=1#x=2")[len(TABLES) :]
        for (statement, beginnings), result in zip(expected.items(), results, strict=True):
            with self.subTest(statement=statement):
                lines = ["|".join(row) for row in result if not re.fullmatch(r"\w+:\w+", row[0])]
                self.assertEqual(
                    [line[: len(start)] for line, start in zip(lines, beginnings, strict=True)], beginnings
                )
        self.assertIn(["DECIMAL", "3", "38"], [row[:3] for row in types])


if __name__ == "__main__":
    unittest.main()
