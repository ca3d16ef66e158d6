"""The jaldi command, as its users run it."""

import re
import subprocess
import unittest
from collections import Counter
from decimal import Decimal

from jaldi_case import ROOT, JaldiCase


class CommandTest(JaldiCase):
    def test_rows_go_to_standard_output_and_nothing_is_created(self):
        result = self.run_jaldi("-e", "SELECT 1, NULL, 'a b'")
        self.assertEqual(result.stdout, "1\tNULL\ta b\n")
        self.assertIn("Fetched: 1 row(s)", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_hives_flags(self):
        (self.folder / "init.hql").write_text("SET hivevar:c=3;")
        flags = [
            "-S",
            "-i",
            "init.hql",
            "-d",
            "a=1",
            "-hivevar",
            "b=x=2",
            "-hiveconf",
            "hive.cli.print.header=true",
        ]
        self.assertEqual(
            self.output(*flags, given="SELECT ${a} AS a, '${b}' AS b, ${c}"), "a\tb\t_c2\n1\tx=2\t3\n"
        )

    def test_each_kind_of_error_names_its_place_and_cause(self):
        self.output("-e", "CREATE TABLE t STORED AS PARQUET AS SELECT 1 AS amount")
        (self.folder / "a.hql").write_text("USE default;\nSELECT FROM t;")
        self.assertRegex(self.error("-f", "a.hql"), r"^a.hql:2:8: .*FROM")
        self.assertRegex(self.error("-e", "SELECT amont FROM t"), r"(?s)^-e:1:8: unknown column.*'amount'")
        self.assertRegex(self.error("-e", "SELECT amount + array(1) FROM t"), r"^-e:1:\d+: .*array<int>")
        self.assertIn("b.hql: cannot read: No such file", self.error("-f", "b.hql"))
        self.assertIn("must be a size", self.error("--memory", "lots"))
        data = next((self.folder / "warehouse/t").iterdir())
        data.write_bytes(data.read_bytes()[:-20])
        self.assertRegex(self.error("-e", "SELECT * FROM t"), f"{re.escape(data.name)}.*truncated")
        data.unlink()
        data.parent.rmdir()
        self.assertIn("warehouse/t: no such file or folder", self.error("-e", "SELECT * FROM t"))

    def test_with_errors_ignored_the_last_statement_gives_the_status(self):
        ignoring = "SET hive.cli.errors.ignore=true; SELECT a; SELECT 1"
        for script, status in (ignoring, 0), (ignoring + "; SELECT b", 1):
            result = self.run_jaldi("-e", script)
            self.assertEqual((result.stdout, result.returncode), ("1\n", status))
            self.assertIn("unknown column 'a'", result.stderr)

    def test_a_plan_runs_and_draws_in_another_process(self):
        script = "CREATE TABLE t AS SELECT 2 AS x; SELECT 'not in the plan'; SELECT sum(x) * 21 FROM t"
        (self.folder / "q.dag").write_text(self.output("plan", "-e", script))
        self.assertEqual(self.output("run", "q.dag", "--check"), "")
        self.assertEqual(self.output("run", "q.dag", "--dot", "q.dot"), "42\n")
        for drawing in self.output("dot", "q.dag"), (self.folder / "q.dot").read_text():
            picture = subprocess.run(
                ["dot", "-Tsvg"], input=drawing, capture_output=True, text=True, check=True
            )
            self.assertIn("SCATTER_GATHER", picture.stdout)

    def test_the_demo_shows_each_join_with_the_right_rows(self):
        text = self.output("-i", ROOT / "examples/star_schema.hql", "-f", ROOT / "examples/joins.hql")
        sales, segments, reasons = Counter(), Counter(), Counter()
        for n in range(100_000):
            amount = Decimal(n * 31 % 9973 + 100) / 100
            sales[f"{n}\t" + ["Pune", "Lisbon", "Nairobi", "Osaka", "Lima"][n % 7 % 5]] = amount
            segments[(["household"] * 6 + ["business"] * 3 + ["school"])[n * 37 % 10]] += amount
            if n % 9 == 0 and n < 90_000:
                reasons["damaged" if n % 27 == 0 else "wrong size"] += amount
        joins = {" MAP_JOIN": sales, " BUCKET_MAP_JOIN": segments, " SHUFFLE_JOIN": reasons}
        for section, (join, totals) in zip(text.split("== ")[1:], joins.items(), strict=True):
            self.assertIn(join, section)
            self.assertTrue(
                section.endswith("".join(f"{key}\t{total:.2f}\n" for key, total in totals.most_common(5)))
            )


if __name__ == "__main__":
    unittest.main()
