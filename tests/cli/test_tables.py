"""Databases, tables, views and constraints: creating, renaming, emptying and dropping them."""

import subprocess
import unittest

from jaldi_case import NUMBERS, cross_product
from table_case import COMMAS, TableCase


class OwnershipTest(TableCase):
    def test_who_owns_the_files(self):
        purge = "TBLPROPERTIES ('external.table.purge'='{}')"
        for kind, clause, then, keeps in [
            ("", "", "", False),
            ("EXTERNAL", "", "", True),
            ("EXTERNAL", purge.format("true"), "", False),
            ("EXTERNAL", "", "SET " + purge.format("TRUE"), False),
            ("EXTERNAL", "", "SET TBLPROPERTIES ('EXTERNAL'='FALSE')", False),
            ("EXTERNAL", purge.format("true"), "UNSET TBLPROPERTIES ('external.table.purge')", True),
            ("", "", "SET " + purge.format("false"), True),
            ("", "", "SET TBLPROPERTIES ('EXTERNAL'='TRUE')", True),
        ]:
            with self.subTest(kind=kind, clause=clause, then=then):
                self.write("data/f", "1\n")
                alter = f"ALTER TABLE t {then};" if then else ""
                self.sql(f"CREATE {kind} TABLE t (a INT) LOCATION 'data' {clause}; {alter} DROP TABLE t")
                self.assertEqual((self.folder / "data/f").exists(), keeps)

    def test_rename_moves_only_a_managed_tables_default_folder(self):
        self.sql(
            "CREATE DATABASE d; CREATE TABLE m (a INT) PARTITIONED BY (p INT);"
            "CREATE EXTERNAL TABLE e (a INT);"
            "ALTER TABLE m ADD PARTITION (p=2) LOCATION 'own'; INSERT INTO m VALUES (1, 1), (2, 2);"
            "INSERT INTO e VALUES (3); ALTER TABLE m RENAME TO d.n; ALTER TABLE e RENAME TO f"
        )
        self.assertEqual(self.sql("SELECT * FROM d.n; SELECT * FROM f"), ["1\t1", "2\t2", "3"])
        self.assertEqual(self.entries("warehouse"), ["d.db", "e"])
        self.assertEqual(self.entries("warehouse/d.db/n"), ["own", "p=1"])

    def test_rename_replaces_nothing(self):
        self.write("warehouse/stray/f", "9\n")
        self.sql("CREATE TABLE a AS SELECT 1 x; CREATE TABLE b AS SELECT 2 x")
        self.refused("ALTER TABLE a RENAME TO b", "already exists")
        self.refused("ALTER TABLE a RENAME TO stray", "which exists")
        self.sql("CREATE EXTERNAL TABLE inside (x INT) LOCATION 'warehouse/a/inside'")
        self.refused("ALTER TABLE a RENAME TO c", "holds table 'default.inside'")
        self.assertEqual(self.sql("SELECT * FROM a"), ["1"])

    def test_a_name_with_other_characters_has_hives_folder(self):
        self.sql("CREATE DATABASE `d/`; CREATE TABLE `d/`.`/a b` AS SELECT 1")
        self.assertEqual(self.files("warehouse/d-47-.db"), ["-47-a-32-b/000000_0"])

    def test_truncate(self):
        self.sql(
            "CREATE TABLE t (a INT) PARTITIONED BY (p INT, q INT); CREATE EXTERNAL TABLE e (a INT);"
            "INSERT INTO t VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1); INSERT INTO e VALUES (4)"
        )
        self.assertEqual(self.sql("TRUNCATE TABLE t PARTITION (q=1); SELECT a FROM t"), ["2"])
        self.assertEqual(len(self.sql("TRUNCATE t; SELECT a FROM t; SHOW PARTITIONS t")), 3)
        self.refused("TRUNCATE TABLE t PARTITION (p=9, q=9)", "no such partition")
        self.refused("TRUNCATE TABLE e", "cannot truncate external table")
        self.assertEqual(self.sql("SELECT * FROM e"), ["4"])

    def test_nothing_takes_the_warehouse_with_it(self):
        self.sql("CREATE TABLE t AS SELECT 1 a; CREATE TABLE p (a INT) PARTITIONED BY (k INT)")
        self.sql("ALTER TABLE p ADD PARTITION (k=1) LOCATION '${system:user.dir}/warehouse'")
        self.write("f", "1\n")
        for statement in [
            "DROP TABLE p",
            "TRUNCATE TABLE p",
            "ALTER TABLE p DROP PARTITION (k=1)",
            "LOAD DATA INPATH 'f' OVERWRITE INTO TABLE p PARTITION (k=1)",
        ]:
            self.refused(statement, "which holds the warehouse")
        self.assertEqual(self.sql("SELECT * FROM t"), ["1"])

    def test_a_database_goes_whole_or_not_at_all(self):
        self.sql(
            "CREATE SCHEMA d; CREATE TABLE d.a AS SELECT 1 x; CREATE TABLE d.b AS SELECT 2 x;"
            "CREATE VIEW d.v AS SELECT 1; CREATE EXTERNAL TABLE e (x INT) LOCATION 'warehouse/d.db/b'"
        )
        self.refused("DROP DATABASE d", "still has tables")
        self.refused("DROP DATABASE d CASCADE", "holds table 'default.e'")
        self.assertEqual(self.sql("SELECT * FROM d.a"), ["1"])
        self.assertEqual(self.sql("DROP TABLE e; DROP DATABASE d CASCADE; SHOW DATABASES"), ["default"])
        self.assertEqual(self.entries("warehouse"), [])


class LikeTest(TableCase):
    def test_like_copies_the_layout_and_no_rows(self):
        self.sql(
            f"CREATE TABLE t (a INT, b INT) PARTITIONED BY (p INT) CLUSTERED BY (a) INTO 2 BUCKETS {COMMAS} "
            "TBLPROPERTIES ('mine'='1'); INSERT INTO t VALUES (5, 5, 5);"
            "CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, 2, 3)"
        )
        self.assertEqual(self.files("warehouse/u"), ["p=3/000001_0"])
        self.assertEqual((self.folder / "warehouse/u/p=3/000001_0").read_text(), "1,2\n")
        self.assertNotIn(("mine", "1"), self.cells("SHOW TBLPROPERTIES u"))

    def test_like_a_view_or_a_file(self):
        self.sql("CREATE TABLE t STORED AS PARQUET AS SELECT 1 a, 'x' b; CREATE VIEW v AS SELECT b FROM t")
        self.assertEqual(self.cells("CREATE TABLE u LIKE v STORED AS ORC; DESC u"), [("b", "string")])
        script = "CREATE EXTERNAL TABLE f LIKE FILE PARQUET 'warehouse/t/000000_0' LOCATION 'warehouse/t';"
        self.assertEqual(self.sql(script + "SELECT b, a FROM f"), ["x\t1"])


class TemporaryTest(TableCase):
    SCRATCH = "SET hive.exec.local.scratchdir=scratch;"

    def test_it_hides_a_table_until_it_is_dropped(self):
        rows = self.lines(
            f"{self.SCRATCH} CREATE TABLE t AS SELECT 1 a; CREATE TEMPORARY TABLE t AS SELECT a + 1 a FROM t;"
            "INSERT INTO t VALUES (3); SELECT sum(a) FROM t; SHOW TABLES; DROP TABLE t; SELECT a FROM t"
        )
        self.assertEqual(rows, ["5", "t", "1"])

    def test_it_has_partitions_and_ends_with_its_session(self):
        rows = self.sql(
            f"{self.SCRATCH} CREATE TEMPORARY TABLE t (a INT) PARTITIONED BY (p INT);"
            "INSERT INTO t VALUES (1, 1), (2, 2); ALTER TABLE t RENAME TO u;"
            "ALTER TABLE u DROP PARTITION (p < 2); SELECT * FROM u;"
            "CREATE TEMPORARY TABLE own LOCATION 'own' AS SELECT 1;"
            "CREATE TEMPORARY EXTERNAL TABLE kept LOCATION 'kept' AS SELECT 1"
        )
        self.assertEqual(rows, ["2\t2"])
        self.assertEqual(self.sql("SHOW TABLES"), [])
        self.assertEqual(self.entries("scratch"), [])
        self.assertEqual(self.entries("."), ["kept", "scratch", "warehouse"])

    def test_others_leave_its_files_alone_until_its_process_is_killed(self):
        # It waits at the pipe, which is never emptied.
        script = f"CREATE TEMPORARY TABLE t AS SELECT 7 a; {NUMBERS} SELECT a {cross_product(8)}, t"
        owner = self.start("-S", "-e", self.SCRATCH + script, stdout=subprocess.PIPE, text=True)
        self.assertEqual(owner.stdout.readline(), "7\n")
        self.assertEqual(self.sql(self.SCRATCH + "SHOW TABLES"), [])
        self.assertEqual(len(self.files("scratch")), 1)
        owner.kill()
        owner.wait()
        self.sql(self.SCRATCH + "SHOW TABLES")
        self.assertEqual(self.entries("scratch"), [])

    def test_no_view_reads_it(self):
        script = "CREATE TEMPORARY TABLE t (a INT); CREATE VIEW v AS SELECT * FROM t"
        self.refused(script, "a view cannot read temporary table")


class ViewTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE t AS SELECT 1 a, 2 b; CREATE TABLE u AS SELECT 3 c")

    def test_later_columns_are_not_seen(self):
        self.sql("CREATE VIEW v AS SELECT * FROM t, u WHERE c > a; ALTER TABLE t ADD COLUMNS (c INT)")
        self.assertEqual(self.sql("SELECT * FROM v"), ["1\t2\t3"])
        self.sql("ALTER TABLE t CHANGE b renamed INT")
        self.refused("SELECT * FROM v", "in view 'default.v'")

    def test_alter(self):
        self.sql(
            "CREATE VIEW v TBLPROPERTIES ('k'='1') AS SELECT a FROM t; ALTER VIEW v AS SELECT c FROM u;"
            "ALTER VIEW v RENAME TO w; ALTER VIEW w SET TBLPROPERTIES ('l'='2')"
        )
        self.assertEqual(self.sql("SELECT c FROM w; SHOW VIEWS"), ["3", "w"])
        self.assertLessEqual({("k", "1"), ("l", "2")}, set(self.cells("SHOW TBLPROPERTIES w")))
        self.refused("ALTER VIEW t AS SELECT 1", "is not a view")
        self.refused("ALTER TABLE w ADD COLUMNS (z INT)", "is not a table")

    def test_partitions_are_only_recorded(self):
        self.sql("CREATE VIEW v PARTITIONED ON (b) AS SELECT * FROM t; ALTER VIEW v ADD PARTITION (b=5)")
        self.assertEqual(self.lines("SHOW PARTITIONS v; SELECT * FROM v"), ["b=5", "1\t2"])
        self.assertEqual(self.lines("ALTER VIEW v DROP PARTITION (b=5); SHOW PARTITIONS v"), [])
        self.refused("CREATE VIEW w PARTITIONED ON (a) AS SELECT * FROM t", "must be its last")


class ConstraintTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE c (a INT NOT NULL, b STRING DEFAULT 'x', c INT CONSTRAINT up CHECK (c > 0))")

    def test_inserts_as_in_hive(self):
        self.refused("INSERT INTO c VALUES (2, 'a', 1), (NULL, 'a', 1)", "a NOT NULL")
        self.refused("INSERT INTO c VALUES ('no number', 'a', 1)", "a NOT NULL")
        self.refused("INSERT INTO c (c) VALUES (1)", "a NOT NULL")
        self.refused(
            "INSERT INTO c VALUES (1, 'a', 0)", "constraint 'up' of table 'default.c': CHECK (c > 0)"
        )
        rows = self.sql(
            "INSERT INTO c VALUES (1, DEFAULT, NULL); INSERT INTO c (a) VALUES (2); SELECT * FROM c"
        )
        self.assertEqual(rows, ["1\tx\tNULL", "2\tx\tNULL"])

    def test_only_rows_that_are_written_count(self):
        rows = self.sql(
            "CREATE TABLE s (a INT, c INT) STORED AS PARQUET;"
            "INSERT INTO s VALUES (1, 1), (NULL, 1), (3, -1);"
            "INSERT INTO c SELECT a, 'y', c FROM s JOIN (SELECT 1 k) j ON a = k; SELECT * FROM c"
        )
        self.assertEqual(rows, ["1\ty\t1"])

    def test_each_target_of_a_multi_insert_is_checked(self):
        script = (
            "CREATE TABLE s (a INT); FROM (SELECT 0 n) z INSERT INTO s SELECT n INSERT INTO c SELECT 1, '', n"
        )
        self.refused(script, "constraint 'up'")
        self.assertEqual(self.sql("SELECT * FROM s"), [])

    def test_partition_columns_are_checked_too(self):
        self.sql("CREATE TABLE p (a INT, CHECK (a < k)) PARTITIONED BY (k INT NOT NULL)")
        self.refused("INSERT INTO p PARTITION (k=1) VALUES (1)", "CHECK (a < k)")
        self.refused("INSERT INTO p VALUES (1, NULL)", "k NOT NULL")
        self.assertEqual(self.sql("INSERT INTO p PARTITION (k=2) VALUES (1); SELECT * FROM p"), ["1\t2"])

    def test_alter(self):
        self.refused("ALTER TABLE c CHANGE c d INT", "in constraint 'up': unknown column 'c'")
        self.sql("ALTER TABLE c DROP CONSTRAINT up; ALTER TABLE c CHANGE a z INT")
        self.sql("ALTER TABLE c ADD CONSTRAINT k PRIMARY KEY (z) DISABLE NOVALIDATE")
        self.sql("ALTER TABLE c CHANGE c c INT NOT NULL DISABLE; INSERT INTO c (z) VALUES (1), (1)")
        self.refused("INSERT INTO c (c) VALUES (-1)", "z NOT NULL")

    def test_refusals(self):
        self.refused("CREATE TABLE k (a INT PRIMARY KEY)", "enforcing a key is not supported")
        self.refused("CREATE EXTERNAL TABLE k (a INT NOT NULL)", "an external table cannot enforce")
        self.refused("CREATE TABLE k (a INT CHECK (a + 1))", "CHECK needs a BOOLEAN")
        self.refused("CREATE TABLE k (a INT REFERENCES c (q) DISABLE)", "unknown column 'q'")


if __name__ == "__main__":
    unittest.main()
