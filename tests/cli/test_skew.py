"""Hot keys: the rows are DuckDB's, and no task gets far more than the others."""

import random
import re
import unittest

import duckdb
from jaldi_case import JaldiCase

ROWS = 40_000
SHUFFLE = "SET hive.auto.convert.join=false; SET jaldi.join.filters.enabled=false;"
SIXTEEN_TASKS = "SET mapreduce.job.reduces=16;"
KEYS = {
    "hot": ("if(i % 10 = 0, i, 7)", ROWS),
    "nulls": ("if(i % 10 = 0, i, NULL)", ROWS),
    "orphan": ("if(i % 10 = 0, i, -1)", ROWS),
    "few": ("if(i = 3, NULL, i % 2000)", 2100),
    "warm": ("CASE i % 4 WHEN 0 THEN 7 WHEN 1 THEN NULL ELSE i END", 400),
}
PAIRS = "count(*), count(a.v), count(b.v), sum(a.v), sum(b.v)"
ONE_SIDE = "count(*), sum(a.v)"
JOINS = [
    f"SELECT {PAIRS} FROM {{a}} a JOIN {{b}} b ON {{on}}",
    f"SELECT {PAIRS} FROM {{a}} a LEFT JOIN {{b}} b ON {{on}}",
    f"SELECT {PAIRS} FROM {{a}} a FULL JOIN {{b}} b ON {{on}}",
    f"SELECT {ONE_SIDE} FROM {{a}} a WHERE EXISTS (SELECT 1 FROM {{b}} b WHERE {{on}})",
    f"SELECT {ONE_SIDE} FROM {{a}} a WHERE NOT EXISTS (SELECT 1 FROM {{b}} b WHERE {{on}})",
    f"SELECT {ONE_SIDE} FROM {{a}} a WHERE a.v % 50 NOT IN (SELECT b.k FROM {{b}} b WHERE {{on}})",
    "SELECT count(*), sum(n * n) FROM (SELECT count(*) AS n FROM {a} a JOIN {b} b ON {on} GROUP BY a.k) t",
]
CONDITIONS = ["a.k = b.k", "a.k <=> b.k", "a.k = b.k AND (a.v + b.v) % 9973 = 0", "a.s = b.s AND a.k <=> b.k"]


class SkewTest(JaldiCase):
    def setUp(self):
        super().setUp()
        self.peer = self.enterContext(duckdb.connect())
        for name, (key, rows) in KEYS.items():
            (self.folder / name).mkdir()
            self.peer.sql(
                f"CREATE TABLE {name} AS SELECT {key} AS k, 'a rather long key ' || {key} AS s, i AS v "
                f"FROM range({rows}) t(i); COPY {name} TO '{self.folder / name}/0.parquet'"
            )
        self.output(
            "-e",
            "".join(
                f"CREATE EXTERNAL TABLE {name} (k bigint, s string, v bigint) SKEWED BY (k) ON (7) "
                f"STORED AS PARQUET LOCATION '{self.folder / name}';"
                for name in KEYS
            ),
        )

    def analyze(self, settings, sql, *options):
        return " ".join(self.output("-S", *options, "-e", f"{settings} EXPLAIN ANALYZE {sql}").split())

    def skew(self, report):
        """Of the vertices with a thousand rows or more."""
        return max(map(float, re.findall(r"\d,\d+ rows in[^]]* ([\d.]+)x in rows", report)))

    def test_every_kind_of_join_gives_duckdbs_rows(self):
        sides = [("hot", "few"), ("nulls", "few"), ("orphan", "few"), ("warm", "warm")]
        queries = [
            join.format(a=a, b=b, on=on)
            for join in JOINS
            for on in CONDITIONS
            for a, b in sides + [(b, a) for a, b in sides if a != b]
        ]
        queries = random.Random(1).sample(queries, 100)
        expected = [self.peer.sql(sql.replace("<=>", "IS NOT DISTINCT FROM")).fetchone() for sql in queries]
        for settings, hint in [
            (SIXTEEN_TASKS, "/*+ MERGE(a) */"),
            ("SET mapreduce.job.reduces=3; SET hive.execution.engine=mr;", ""),
            ("SET hive.exec.reducers.bytes.per.reducer=64K;", ""),
        ]:
            script = ";\n".join(queries).replace("SELECT count(*), ", f"SELECT {hint} count(*), ")
            lines = self.output("-S", given=SHUFFLE + settings + script).splitlines()
            for sql, row, line in zip(queries, expected, lines, strict=True):
                wanted = ["NULL" if value is None else str(value) for value in row]
                self.assertEqual(line.split("\t"), wanted, settings + sql)

    def test_no_task_of_a_join_is_left_with_a_hot_key(self):
        for join in JOINS[:5] + JOINS[6:]:
            for a, b in [("hot", "few"), ("few", "hot"), ("nulls", "few"), ("few", "nulls")]:
                sql = join.format(a=a, b=b, on="a.k = b.k")
                report = self.analyze(SHUFFLE + SIXTEEN_TASKS, sql)
                self.assertLess(self.skew(report), 2, report)
                self.assertRegex(report, r"hottest key (7|NULL) \((8[6-9]|9[0-4])%\)")

    def test_the_engines_own_task_count_is_balanced_too(self):
        report = self.analyze(SHUFFLE, JOINS[1].format(a="hot", b="few", on="a.k = b.k"), "--threads", "16")
        self.assertIn("16 tasks", report)
        self.assertIn("1 key split", report)
        self.assertLess(self.skew(report), 2)

    def test_settings_keep_a_key_whole(self):
        sql = JOINS[0].format(a="hot", b="few", on="a.k = b.k")
        for setting in ["SET hive.optimize.skewjoin=false;", "SET hive.skewjoin.key=100000;"]:
            self.assertGreater(self.skew(self.analyze(SHUFFLE + SIXTEEN_TASKS + setting, sql)), 10)
        setting = "SET hive.optimize.skewjoin=true; SET hive.skewjoin.key=1000;"
        self.assertLess(self.skew(self.analyze(SHUFFLE + SIXTEEN_TASKS + setting, sql)), 2)

    def test_no_task_of_an_aggregation_is_left_with_a_hot_key(self):
        unaggregated = "SET hive.map.aggr=false; SET hive.groupby.skewindata=true;"
        for table in ["hot", "nulls"]:
            for measure in ["sum(v)", "count(DISTINCT v)", "size(collect_set(v))", "size(collect_list(v))"]:
                sql = f"SELECT count(*), max(x) FROM (SELECT {measure} AS x FROM {table} GROUP BY k) t"
                for setting in [SIXTEEN_TASKS, SIXTEEN_TASKS + unaggregated]:
                    self.assertLess(self.skew(self.analyze(setting, sql)), 2, setting + sql)
                    most = ROWS // 10 * 9 if measure != "sum(v)" else sum(i for i in range(ROWS) if i % 10)
                    self.assertEqual(self.output("-S", "-e", setting + sql), f"{ROWS // 10 + 1}\t{most}\n")

    def test_map_side_aggregation_stops_as_the_settings_say(self):
        sql = "SELECT max(n) FROM (SELECT count(*) AS n FROM hot GROUP BY v DIV 2 + v % 2 * 1000) t"
        check = "SET hive.vectorized.execution.enabled=false; SET hive.groupby.mapaggr.checkinterval=8000;"
        reduction = "SET hive.map.aggr.hash.min.reduction"
        self.assertIn("ROWS_BYPASSED", self.analyze(f"{check} {reduction}=0.5;", sql))
        self.assertNotIn("ROWS_BYPASSED", self.analyze(f"{check} {reduction}=0.8;", sql))
        self.assertEqual(self.output("-S", "-e", f"{check} {reduction}=0.5; {sql}"), "2\n")
        self.assertIn("half", self.error("-e", f"{reduction}=half; {sql}"))

    def test_a_large_set_is_collected_by_all_tasks(self):
        self.peer.sql(
            "CREATE TABLE large AS SELECT if(i % 10 = 0, i % 7, 7) AS k, if(k = 3, NULL, i % 1009) AS v "
            f"FROM range(2100000) t(i); COPY large TO '{self.folder}/large.parquet'"
        )
        query = "SELECT k, sort_array(collect_set(v)) FROM parquet.`large.parquet` GROUP BY k ORDER BY k"
        self.assertIn("collect_list", self.output("-e", "EXPLAIN " + query))
        sets = self.peer.sql("SELECT k, list(DISTINCT v) FROM large GROUP BY k ORDER BY k").fetchall()
        expected = [f"{k}\t{sorted(set(values) - {None})}".replace(" ", "") for k, values in sets]
        self.assertEqual(self.output("-e", query).splitlines(), expected)


if __name__ == "__main__":
    unittest.main()
