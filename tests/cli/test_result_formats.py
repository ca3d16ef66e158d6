"""Results as a table, CSV, TSV and JSON, read back by Python's own parsers."""

import csv
import io
import json
import unittest

from jaldi_case import NUMBERS, JaldiCase, cross_product

TEXTS = ["plain", "", "a,b", "a\tb", 'say "hi"', "two\nlines", "NULL", "né \\ 日本", "\x01"]
ROWS = ", ".join(f"({n}, {json.dumps(text, ensure_ascii=False)})" for n, text in enumerate(TEXTS))
AWKWARD = f"SELECT * FROM (VALUES {ROWS}) v(n, `a,b`) ORDER BY n"


class ResultFormatsTest(JaldiCase):
    def test_separated_values_read_back(self):
        for flag, separator in ("--format=csv", ","), ("--format=TSV", "\t"), ("--outputformat=dsv", "|"):
            with self.subTest(flag=flag):
                _, *rows = csv.reader(
                    io.StringIO(self.output(flag, "-e", AWKWARD)), delimiter=separator, strict=True
                )
                self.assertEqual(rows, [[str(n), text] for n, text in enumerate(TEXTS)])

    def test_null_differs_from_every_string(self):
        query = "SELECT NULL a, '' `b,c`, 'NULL' d"
        self.assertEqual(self.output("--format", "csv", "-e", query), 'a,"b,c",d\n,"",NULL\n')
        beeline = ["--showHeader=false", "--outputformat=csv2", "-e", query]
        self.assertEqual(self.output(*beeline), 'NULL,,"NULL"\n')
        self.assertEqual(self.output("--nullemptystring=true", "--delimiterForDSV=;", *beeline), ';"";NULL\n')

    def test_json_is_strict(self):
        lines = self.output("--format", "json", "-e", AWKWARD).splitlines()
        self.assertEqual(
            list(map(json.loads, lines)), [{"n": n, "a,b": text} for n, text in enumerate(TEXTS)]
        )
        query = """SELECT map(1, array(1.5, NULL)) m, named_struct('d', DATE '2024-02-29', 'b', true) s,
            1e10 f, cast('NaN' AS DOUBLE) n, cast('hi' AS BINARY) b, 1 a, 2 a"""
        row = {
            "m": {"1": [1.5, None]},
            "s": {"d": "2024-02-29", "b": True},
            "f": 1e10,
            "n": "NaN",
            "b": "aGk=",
        }
        document = json.loads(self.output("--outputformat=json", "-e", query))
        self.assertEqual(document, {"resultset": [row | {"a": 1, "a_1": 2}]})

    def test_headers_name_columns_as_hive_does(self):
        """The expected names are Hive 4.1's."""
        self.output("-e", "CREATE TABLE t (a INT, b STRING) PARTITIONED BY (p INT); CREATE TABLE u (a INT)")
        headers = {
            "SELECT * FROM t ORDER BY a": "t.a t.b t.p",
            "SELECT t.a, b, t.p AS q, a + 1 FROM t": "t.a b q _c3",
            "SELECT * FROM default.t x JOIN u ON x.a = u.a": "x.a x.b x.p u.a",
            "SELECT z.*, 1 one FROM (SELECT a, b FROM t) z": "z.a z.b one",
            "SELECT t.a, count(*) FROM t GROUP BY t.a": "t.a _c1",
            "SELECT * FROM t UNION ALL SELECT * FROM t": "a b p",
            "SELECT * FROM u LATERAL VIEW explode(array(1)) e AS k": "u.a e.k",
            "SET hive.resultset.use.unique.column.names=false; SELECT * FROM t": "a b p",
        }
        text = self.output("--hiveconf", "hive.cli.print.header=true", "-e", ";".join(headers))
        self.assertEqual(text.replace("\t", " ").splitlines(), list(headers.values()))
        self.assertEqual(self.output("--format=csv", "-e", "SELECT * FROM t, u"), "t.a,b,p,u.a\n")

    def test_a_table_lines_up(self):
        script = "SET x=1; SET x; SELECT * FROM (VALUES ('日本', 1), ('a\\nb', NULL)) v(name, n) ORDER BY n"
        self.assertEqual(
            self.output("--format", "table", "-e", script),
            "x=1\n"
            "+------+------+\n"
            "| name | n    |\n"
            "+------+------+\n"
            "| 日本 | 1    |\n"
            "| a\\nb | NULL |\n"
            "+------+------+\n",
        )
        self.assertEqual(self.output("--outputformat=vertical", "-e", "SELECT 1 a, 2 bb"), "a   1\nbb  2\n\n")

    def test_a_large_table_has_every_row(self):
        lines = self.output(
            "--format", "table", "-e", f"{NUMBERS} SELECT d0.x, 1 {cross_product(5)}"
        ).splitlines()
        self.assertEqual((len(lines), set(map(len, lines))), (100_004, {11}))


if __name__ == "__main__":
    unittest.main()
