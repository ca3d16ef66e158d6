"""Hints and settings choose a join's strategy and never change its rows; keys reach the scans."""

import re
import unittest

from join_case import BUCKET_MAP, SHUFFLE, SORTED_MERGE, JoinCase, numbers, sorted_buckets

PAIR = "SELECT {} big.v, s.v FROM big JOIN small s ON big.k = s.k"


class StrategyTest(JoinCase):
    def setUp(self):
        super().setUp()
        self.create("big", numbers(300) + [(4, 2, n) for n in range(200)])
        self.create("small", numbers(10, 3))

    def warnings_of(self, query):
        run = self.run_jaldi("-e", query)
        self.assertEqual(run.returncode, 0, run.stderr)
        return [line.partition("warning: ")[2] for line in run.stderr.splitlines() if "warning: " in line]

    def test_hints_in_sparks_order(self):
        for hints, join in (
            ("MAPJOIN(s)", "MAP_JOIN"),
            ("merge(big)", "SHUFFLE_JOIN MERGED"),
            ("SHUFFLE_HASH(default.big)", "SHUFFLE_JOIN"),
            ("SHUFFLE_REPLICATE_NL(`s`)", "NESTED_LOOP_JOIN"),
            ("MERGE(big), BROADCAST(s)", "MAP_JOIN"),
            ("SHUFFLE_HASH(big) MERGE(s)", "SHUFFLE_JOIN MERGED"),
            ("SHUFFLE_REPLICATE_NL(big) */ /*+ SHUFFLE_HASH(s)", "SHUFFLE_JOIN"),
            ("MAPJOIN(None)", "SHUFFLE_JOIN"),
        ):
            for settings in "", SHUFFLE:
                self.assert_runs_as([join], PAIR.format(f"/*+ {hints} */"), settings)

    def test_hints_choose_the_side_that_streams(self):
        for hint in "BROADCAST(big)", "SHUFFLE_HASH(big)", "STREAMTABLE(s)":
            self.assertIn("INNER with big", self.sql("EXPLAIN " + PAIR.format(f"/*+ {hint} */")))
            self.assertEqual(self.warnings_of(PAIR.format(f"/*+ {hint} */")), [])

    def test_hints_on_subqueries_and_chains(self):
        inner = "(SELECT x.k, y.v FROM small x JOIN small y ON x.j = y.j)"
        query = f"SELECT /*+ BROADCAST(t) */ big.v, t.v FROM big JOIN {inner} t ON big.k = t.k"
        self.assert_runs_as(["SHUFFLE_JOIN", "MAP_JOIN"], query, SHUFFLE)
        query = "SELECT big.v FROM big JOIN (SELECT /*+ BROADCAST */ k FROM small) t ON big.k = t.k"
        self.assert_runs_as(["MAP_JOIN"], query, SHUFFLE)
        query = "SELECT /*+ MAPJOIN(x, y) */ big.v FROM small x, small y, big WHERE x.k = y.k AND y.k = big.k"
        self.assert_runs_as(["MAP_JOIN"] * 2, query, SHUFFLE)
        self.assertEqual(self.warnings_of(query), [])

    def test_a_hint_without_effect_says_why(self):
        for query, reason in (
            (PAIR.format("/*+ BRODCAST(s) */"), "BRODCAST is unknown"),
            (PAIR.format("/*+ MAPJOIN(s */"), "not of the form"),
            (PAIR.format("/*+ MAPJOIN(other) */"), "FROM has no table of that name"),
            (PAIR.format("/*+ MERGE(big) BROADCAST(s) */"), "MERGE(big) has no effect: another hint"),
            (PAIR.format("/*+ BROADCAST(big, s) */"), "BROADCAST(big) has no effect: another hint"),
            (PAIR.format("/*+ MERGE(s) */").replace("=", "<"), "no equality"),
            ("SELECT /*+ BROADCAST(big) */ count(*) FROM big", "no join"),
            ("SELECT /*+ BROADCAST(big) */ v FROM big WHERE k NOT IN (SELECT k FROM small)", "must stream"),
        ):
            (warning,) = self.warnings_of(query)
            self.assertIn(reason, warning)

    def test_size_settings(self):
        for setting, join in (
            ("hive.auto.convert.join.noconditionaltask.size=10", "SHUFFLE_JOIN"),
            ("hive.auto.convert.join.noconditionaltask.size=10000", "MAP_JOIN"),
            ("hive.auto.convert.join.noconditionaltask=false", "SHUFFLE_JOIN"),
            ("spark.sql.autoBroadcastJoinThreshold=-1", "SHUFFLE_JOIN"),
            ("spark.sql.autoBroadcastJoinThreshold=10b", "SHUFFLE_JOIN"),
            ("spark.sql.autoBroadcastJoinThreshold=10MB", "MAP_JOIN"),
        ):
            self.assert_runs_as([join], PAIR.format(""), f"SET {setting};")

    def test_a_hot_key_does_not_multiply_unmatched_rows(self):
        skew = "SET hive.optimize.skewjoin=true; SET hive.skewjoin.key=2; SET mapreduce.job.reduces=4;"
        for kind in "LEFT", "RIGHT", "FULL":
            for condition in "", "AND big.v < 0", "AND big.v = s.v":
                query = f"SELECT big.v AS c0, s.v FROM big {kind} JOIN small s ON big.k = s.k {condition}"
                self.assert_right_every_way(query, skew)

    def test_not_in_drops_rows_with_a_null_key(self):
        for among in "", "WHERE k IS NOT NULL", "WHERE v < 0", "WHERE small.j = big.j":
            for optimizer in "true", "false":
                query = f"SELECT v AS c0 FROM big WHERE k NOT IN (SELECT k FROM small {among})"
                self.assert_right_every_way(query, f"SET jaldi.optimizer.enabled={optimizer};")

    def test_a_condition_on_the_left_side_alone_keeps_its_rows(self):
        for query in (
            "LEFT JOIN small s ON big.k = s.k AND big.j = 2 WHERE s.k IS NULL",
            "LEFT JOIN small s ON big.j = 2 WHERE s.v IS NULL",
            "WHERE NOT EXISTS (SELECT 1 FROM small s WHERE big.k = s.k AND big.j = 2)",
        ):
            self.assert_right_every_way("SELECT big.v AS c0 FROM big " + query)

    def test_fifty_tables(self):
        joins = " ".join(f"JOIN small t{n} ON t{n}.v = t{n // 2}.v" for n in range(1, 50))
        self.assert_runs_as(["MAP_JOIN"] * 49, f"SELECT count(*) FROM small t0 {joins}")


class KeyFilterTest(JoinCase):
    def test_other_partitions_are_not_read(self):
        self.create("days", [(n, n, n) for n in range(20)])
        self.sql(
            "CREATE TABLE facts (v INT) PARTITIONED BY (n INT, text STRING) STORED AS PARQUET;"
            "INSERT INTO facts PARTITION (n, text) SELECT b.v, a.k, a.k FROM days a, days b"
        )
        for file in (self.folder / "warehouse/facts").glob("n=*/*/0*"):
            if file.parent.name != "text=7":
                file.write_bytes(b"no Parquet" * 100)
        for key in "n", "text", "n + 0":
            query = f"SELECT count(*), sum(facts.v) FROM facts JOIN days ON {key} = k WHERE j = 7"
            for settings in "", SHUFFLE, SHUFFLE + "SET spark.sql.join.preferSortMergeJoin=true;":
                self.assertEqual(self.sql(settings + query), "20\t190\n")
            self.assertIn("facts", self.error("-e", "SET hive.tez.dynamic.partition.pruning=false;" + query))

    def test_keys_reach_the_scan_from_every_strategy(self):
        self.create("a", numbers(2000), sorted_buckets(4) + " STORED AS ORC")
        self.create("b", numbers(200), sorted_buckets(4) + " STORED AS ORC")
        query = "SELECT a.v FROM a JOIN b ON a.k = b.k WHERE b.v = 17"
        for settings in "SET jaldi.buckets.trusted=false;", SHUFFLE, BUCKET_MAP, SORTED_MERGE:
            self.assertEqual(self.sql(settings + query), "17\n")
            figures = self.sql(f"{settings} EXPLAIN ANALYZE {query}")
            self.assertIn("KEY_FILTER k", figures)
            self.assertEqual(len(re.findall(r"ROWS_YIELDED 1\b", figures)), 2, figures)
            settings += "SET hive.tez.dynamic.semijoin.reduction=false;"
            self.assertNotIn("KEY_FILTER", self.sql(f"{settings} EXPLAIN {query}"))


if __name__ == "__main__":
    unittest.main()
