"""Joins and aggregates over bucketed tables, above all where other engines have given wrong rows."""

import unittest

from join_case import BUCKET_MAP, SHUFFLE, SORTED_MERGE, JoinCase, numbers, sorted_buckets

ON_K = "SELECT a.v AS c0, b.v FROM a {} JOIN b ON a.k = b.k"
VERSION_1 = " TBLPROPERTIES ('bucketing_version'='1')"


class BucketJoinTest(JoinCase):
    def test_the_planner_merges_sorted_buckets_by_itself(self):
        self.create("a", numbers(200), sorted_buckets(4))
        self.create("b", numbers(50, 3), sorted_buckets(4))
        for kind in "", "LEFT", "RIGHT", "FULL":
            self.assert_runs_as(["SMB_JOIN"], ON_K.format(kind))
        query = ON_K.format("")
        self.assert_runs_as(["SMB_JOIN"], query.replace("=", "<=>"))
        self.assert_runs_as(["SMB_JOIN"], query, SHUFFLE + "SET hive.auto.convert.sortmerge.join=true;")
        self.assert_runs_as(["BUCKET_MAP_JOIN"], query, "SET hive.auto.convert.sortmerge.join=false;")
        self.assert_runs_as(["BUCKET_MAP_JOIN"], query, BUCKET_MAP)
        self.assert_runs_as(["SHUFFLE_JOIN"], query, SHUFFLE)
        self.assertRegex(self.sql("EXPLAIN DOT " + query), r"(?s)SMB_JOIN.*ONE_TO_ONE")

    def test_keys_in_another_order_than_the_buckets(self):
        self.create("a", numbers(200), sorted_buckets(4, "k, j"))
        self.create("b", numbers(90), sorted_buckets(4, "k, j"))
        self.create("swapped", numbers(90), sorted_buckets(4, "j, k"))
        self.create("plain", numbers(90))
        for other, join in ("b", "SMB_JOIN"), ("swapped", "BUCKET_MAP_JOIN"), ("plain", "BUCKET_MAP_JOIN"):
            query = f"SELECT a.v, b.v FROM a JOIN {other} b ON a.j = b.j AND b.k = a.k"
            self.assert_runs_as([join], query, BUCKET_MAP + SORTED_MERGE)

    def test_either_side_may_be_unbucketed(self):
        self.create("a", numbers(200))
        self.create("b", numbers(20), sorted_buckets(4))
        self.create("c", numbers(5))
        self.assert_runs_as(["BUCKET_MAP_JOIN"], ON_K.format("FULL"), BUCKET_MAP)
        self.assert_runs_as(
            ["BUCKET_MAP_JOIN"], "SELECT b.v, c.v FROM b FULL JOIN c ON b.k = c.k", BUCKET_MAP
        )

    def test_subqueries_as_inputs_with_any_reducer_count(self):
        self.create("a", numbers(200), sorted_buckets(4))
        self.create("b", numbers(90), sorted_buckets(2))
        by_k = "SELECT a.v AS c0, b.n FROM a JOIN (SELECT k, count(*) n FROM b GROUP BY k) b ON a.k = b.k"
        by_j = "SELECT a.v AS c0, b.n FROM a JOIN (SELECT j, count(*) n FROM b GROUP BY j) b ON a.k = b.j"
        self.assert_runs_as(["SMB_JOIN"], by_k, SORTED_MERGE)
        self.assert_runs_as(["BUCKET_MAP_JOIN"], by_j, BUCKET_MAP)
        # With the second, the task count beneath the join is chosen while the DAG runs.
        for reducers in "SET mapreduce.job.reduces=3;", "SET hive.exec.reducers.bytes.per.reducer=16;":
            self.assert_right_every_way(by_k, reducers)
            self.assert_right_every_way(by_j, reducers)
            self.assert_right_every_way(by_j, reducers + "SET jaldi.threads=1;")

    def test_unequal_bucket_counts(self):
        self.create("a", numbers(200), sorted_buckets(8))
        self.create("b", numbers(90, 2), sorted_buckets(2))
        self.create("c", numbers(90, 3), sorted_buckets(3))
        self.assert_runs_as(["SMB_JOIN"], ON_K.format("FULL"), SORTED_MERGE)
        self.assert_runs_as(["SMB_JOIN"] * 2, ON_K.format("") + " JOIN a x ON x.k = b.k", SORTED_MERGE)
        query = "SELECT a.v, c.v FROM a FULL JOIN c ON a.k = c.k"
        self.assert_runs_as(["BUCKET_MAP_JOIN"], query, BUCKET_MAP + SORTED_MERGE)

    def test_other_hash_versions_and_key_types(self):
        self.create("a", numbers(200), sorted_buckets(4))
        self.create("old", numbers(90), sorted_buckets(4) + VERSION_1)
        self.create("wide", numbers(90), sorted_buckets(4), key_type="BIGINT")
        for other in "old", "wide":
            query = f"SELECT a.v, b.v FROM a FULL JOIN {other} b ON a.k = b.k"
            self.assert_runs_as(["BUCKET_MAP_JOIN"], query, BUCKET_MAP + SORTED_MERGE)

    def test_missing_buckets_and_many_files_a_bucket(self):
        self.create("a", numbers(200), sorted_buckets(16))
        self.create("b", [(7, 0, 0)], sorted_buckets(16))
        self.assertLess(len(list((self.folder / "warehouse/b").glob("0*"))), 16)
        self.assert_runs_as(["SMB_JOIN"], ON_K.format("FULL"), SORTED_MERGE)
        for step in 2, 3:
            self.insert("b", numbers(60, step))
        self.assert_runs_as(["SMB_JOIN"], ON_K.format("FULL"), SORTED_MERGE)
        self.assertNotIn("SORT BY", self.sql(f"{SORTED_MERGE} EXPLAIN {ON_K.format('')}"))

    def test_more_partitions_than_a_scan_merges(self):
        self.create("a", numbers(200), sorted_buckets(2))
        self.peer.execute("CREATE VIEW b AS SELECT * FROM a")
        self.sql(
            f"CREATE TABLE b (k INT, j INT, v INT) PARTITIONED BY (p INT) {sorted_buckets(2)};"
            "INSERT INTO b PARTITION (p) SELECT *, v % 50 FROM a"
        )
        self.assert_runs_as(["SMB_JOIN"], ON_K.format("FULL"), SORTED_MERGE)

    def test_files_from_before_the_buckets_were_altered(self):
        self.create("a", numbers(200), sorted_buckets(4))
        self.create("b", numbers(90), sorted_buckets(2))
        self.sql(
            f"CREATE TABLE parts (k INT, j INT, v INT) PARTITIONED BY (p INT) {sorted_buckets(2)};"
            "INSERT INTO parts PARTITION (p=1) SELECT * FROM b;"
            f"ALTER TABLE parts {sorted_buckets(4)}; ALTER TABLE b {sorted_buckets(4)};"
            "INSERT INTO parts PARTITION (p=2) SELECT * FROM b"
        )
        self.peer.execute("CREATE VIEW parts AS SELECT *, 1 AS p FROM b UNION ALL SELECT *, 2 FROM b")
        self.assert_runs_as(["MAP_JOIN"], ON_K.format(""), SORTED_MERGE)
        query = "SELECT a.v, parts.v FROM a JOIN parts ON a.k = parts.k"
        self.assert_runs_as(["MAP_JOIN"], query, SORTED_MERGE)
        self.assert_runs_as(["SMB_JOIN"], query + " WHERE p = 2", SORTED_MERGE)

    def test_one_key_larger_than_memory(self):
        self.create("d", [(n, 0, n) for n in range(700)])
        self.create("b", numbers(20), sorted_buckets(2))
        self.sql(
            f"CREATE TABLE hot (k INT, s STRING) {sorted_buckets(2)};"
            "INSERT INTO hot SELECT 3, concat(x.k, ' and a longer text ', y.k) FROM d x, d y"
        )
        query = "SELECT /*+ MERGE(b) STREAMTABLE(b) */ count(*), min(s) FROM b JOIN hot ON b.k = hot.k"
        query += " AND length(s) > b.v"
        for settings in "", "SET jaldi.buckets.trusted=false;":
            settings += (
                "SET jaldi.memory.limit=8M; SET jaldi.batch.rows=1000; SET jaldi.join.filters.enabled=false;"
            )
            self.assertEqual(self.sql(settings + query), "490000\t0 and a longer text 0\n")

    def test_a_merge_does_not_hold_its_build_side(self):
        self.create("d", [(n, 0, n) for n in range(700)])
        self.sql(
            f"CREATE TABLE t (k INT, s STRING) {sorted_buckets(2)} STORED AS PARQUET;"
            "INSERT INTO t SELECT x.k * 700 + y.k, concat(x.k, ' and a longer text ', y.k) FROM d x, d y"
        )
        query = "SELECT count(*), min(a.s), min(b.s) FROM t a JOIN t b ON a.k = b.k"
        figures = self.sql(f"SET jaldi.memory.limit=8M; EXPLAIN ANALYZE {query}")
        self.assertIn("SMB_JOIN", figures)
        self.assertNotIn("spilled", figures)

    def test_grouping_by_bucket_columns_needs_no_shuffle(self):
        self.create("a", numbers(200), sorted_buckets(4))
        self.create("b", numbers(90), sorted_buckets(2))
        for query in (
            "SELECT j, k, count(*) FROM a GROUP BY j, k",
            "SELECT b.k, sum(a.v) FROM a JOIN b ON a.k = b.k GROUP BY b.k",
        ):
            self.assertNotIn("PARTIAL", self.sql("EXPLAIN " + query))
            self.assertEqual(sorted(self.sql(query).splitlines()), self.expected(query))
        padded = "SELECT b.k AS c0, count(*) FROM a LEFT JOIN b ON a.k = b.k GROUP BY b.k"
        self.assert_right_every_way(padded)
        self.assert_right_every_way(padded.replace("LEFT", "FULL"))


class WrongFilesTest(JoinCase):
    def setUp(self):
        super().setUp()
        self.create("a", numbers(200), sorted_buckets(4))

    def declare_over(self, real_layout):
        self.create("real", numbers(90)[::-1], real_layout)
        self.peer.execute("CREATE VIEW b AS SELECT * FROM real")
        location = self.folder / "warehouse/real"
        self.sql(f"CREATE EXTERNAL TABLE b (k INT, j INT, v INT) {sorted_buckets(4)} LOCATION '{location}'")

    def assert_falls_back(self, cause):
        for kind in "", "LEFT", "FULL":
            self.assert_right_every_way(ON_K.format(kind))
        self.assert_right_every_way("SELECT k AS c0, count(*) FROM b GROUP BY k")
        for key in 3, 4, 5, 6:
            self.assert_right_every_way(ON_K.format("") + f" WHERE a.v = {key}")
        unmatched = "SELECT a.k AS c0 FROM a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL AND a.k < 80 LIMIT 1"
        self.assert_right_every_way(unmatched)
        run = self.run_jaldi(
            "-e", f"{SORTED_MERGE} CREATE TABLE copied AS SELECT a.v FROM a JOIN b USING (k)"
        )
        self.assertRegex(run.stderr, f"warning: .*{cause}")
        self.assertEqual(self.sql("SELECT count(*) FROM copied"), "90\n")
        (self.folder / "plan.dag").write_text(self.output("plan", "-e", SORTED_MERGE + ON_K.format("")))
        self.assertIn(cause, self.error("run", "plan.dag"))

    def test_another_hash_than_the_declared_one(self):
        self.declare_over(sorted_buckets(4) + VERSION_1)
        self.assert_falls_back("not bucketed as the table declares")

    def test_another_order_than_the_declared_one(self):
        self.declare_over("CLUSTERED BY (k) SORTED BY (k DESC) INTO 4 BUCKETS")
        self.assert_falls_back("not sorted")

    def test_files_that_name_no_bucket(self):
        self.declare_over("")
        next((self.folder / "warehouse/real").glob("0*")).rename(self.folder / "warehouse/real/rows.txt")
        self.assert_runs_as(["MAP_JOIN"], ON_K.format("LEFT"))


if __name__ == "__main__":
    unittest.main()
