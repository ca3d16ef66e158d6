"""ALTER TABLE and MSCK. Where rows are expected, they are those that Hive 4.1 gives."""

import shutil
import unittest

from table_case import COMMAS, TableCase


class ColumnTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE t (a INT COMMENT 'first', b STRING); INSERT INTO t VALUES (1, '2')")

    def test_files_stay_as_they_are(self):
        self.sql("ALTER TABLE t ADD COLUMNS (c INT); ALTER TABLE t CHANGE a z STRING AFTER b")
        self.assertEqual(self.cells("DESCRIBE t"), [("b", "string"), ("z", "string", "first"), ("c", "int")])
        self.assertEqual(self.sql("SELECT b, z, c FROM t"), ["1\t2\tNULL"])
        self.assertEqual(self.sql("ALTER TABLE t REPLACE COLUMNS (only DOUBLE); SELECT * FROM t"), ["1.0"])

    def test_what_would_misread_the_files_is_refused(self):
        self.refused("ALTER TABLE t CHANGE b b INT", "would stand where files hold string")
        self.refused("ALTER TABLE t ADD COLUMNS (a INT)", "two columns are named 'a'")
        self.sql(
            "SET hive.metastore.disallow.incompatible.col.type.changes=false; ALTER TABLE t CHANGE b b INT"
        )
        self.sql("CREATE TABLE o (a INT, b INT) CLUSTERED BY (a) INTO 2 BUCKETS STORED AS ORC")
        self.refused("ALTER TABLE o CHANGE b b INT FIRST", "cannot reorder the columns of an ORC table")
        self.refused("ALTER TABLE o DROP COLUMN b", "cannot drop columns of an ORC table")
        self.refused("ALTER TABLE o SET FILEFORMAT TEXTFILE", "cannot change the format of an ORC table")
        self.refused("ALTER TABLE o REPLACE COLUMNS (z INT, b INT)", "CLUSTERED BY needs a stored column 'a'")

    def test_buckets_are_not_trusted_until_the_rows_are_rewritten(self):
        self.sql("INSERT OVERWRITE TABLE t VALUES (1, ''), (2, ''), (3, ''), (4, '')")
        self.sql("ALTER TABLE t CLUSTERED BY (a) INTO 8 BUCKETS")
        script = "SET hive.optimize.bucketmapjoin=true; {} SELECT x.a FROM t x JOIN t y ON x.a = y.a"
        self.assertNotIn("BUCKET_MAP_JOIN", "".join(self.lines(script.format("EXPLAIN"))))
        self.assertEqual(self.sql("SELECT a FROM t WHERE a IN (1, 2, 3, 4)"), list("1234"))
        self.sql("INSERT OVERWRITE TABLE t SELECT * FROM t")
        self.assertIn("BUCKET_MAP_JOIN", "".join(self.lines(script.format("EXPLAIN"))))

    def test_properties(self):
        self.sql(
            "ALTER TABLE t SET TBLPROPERTIES ('k'='v', 'l'='w'); ALTER TABLE t UNSET TBLPROPERTIES ('l')"
        )
        self.assertEqual(self.lines("SHOW TBLPROPERTIES t ('k')"), ["k\tv"])
        self.refused("ALTER TABLE t UNSET TBLPROPERTIES ('l')", "has no property 'l'")
        self.refused("ALTER TABLE t SET TBLPROPERTIES ('transactional'='true')", "not supported")
        rows = self.sql(
            "ALTER TABLE t SET SERDEPROPERTIES ('serialization.null.format'='2'); SELECT * FROM t"
        )
        self.assertEqual(rows, ["1\tNULL"])


class PartitionTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql(
            "CREATE TABLE t (a INT) PARTITIONED BY (d STRING, h INT);"
            "INSERT INTO t VALUES (1, 'x', 9), (2, 'x', 10), (3, 'y', 9), (4, 'z/', NULL)"
        )

    def after(self, alteration):
        return "".join(self.sql(f"ALTER TABLE t {alteration}; SELECT a FROM t"))

    def test_drop_compares_by_type_and_spares_the_default_partition(self):
        self.assertEqual(self.after("DROP PARTITION (h > 9)"), "134")
        self.assertEqual(self.after("DROP PARTITION (h != 1, d >= 'y', d < 'zz'), PARTITION (d='no')"), "14")
        self.assertEqual(self.after("DROP PARTITION (h='__HIVE_DEFAULT_PARTITION__') PURGE"), "1")
        self.assertEqual(self.entries("warehouse/t"), ["d=x"])
        self.refused(
            "SET hive.exec.drop.ignorenonexistent=false; ALTER TABLE t DROP PARTITION (h=1)", "no such"
        )

    def test_drop_spares_the_files_of_other_partitions_and_of_external_tables(self):
        self.sql("ALTER TABLE t ADD PARTITION (d='w', h=1) LOCATION 'd=x'")
        self.refused("ALTER TABLE t DROP PARTITION (d='w')", "which holds partition 'd=x/h=10'")
        self.sql("ALTER TABLE t SET TBLPROPERTIES ('external.table.purge'='false')")
        self.assertEqual(self.after("DROP PARTITION (d <= 'x')"), "34")
        self.assertEqual(len(self.files("warehouse/t")), 4)

    def test_rename_and_exchange_move_the_folders(self):
        self.sql("ALTER TABLE t PARTITION (d='y', h=9) RENAME TO PARTITION (d='n', h=1)")
        self.refused(
            "ALTER TABLE t PARTITION (d='n', h=1) RENAME TO PARTITION (d='x', h=9)", "already exists"
        )
        self.sql("CREATE TABLE u LIKE t; ALTER TABLE u EXCHANGE PARTITION (d='x') WITH TABLE t")
        self.assertEqual(self.entries("warehouse/t"), ["d=n", "d=z%2F"])
        self.assertEqual(self.sql("SELECT * FROM t"), ["3\tn\t1", "4\tz/\tNULL"])
        self.assertEqual(self.sql("SELECT * FROM u"), ["1\tx\t9", "2\tx\t10"])

    def test_a_new_location_is_for_new_partitions(self):
        self.assertEqual(
            self.after("SET LOCATION 'moved'; INSERT INTO t VALUES (5, 'x', 9), (6, 'n', 1)"), "123456"
        )
        self.assertEqual(self.entries("moved"), ["d=n"])
        self.write("moved/own/f", "7\n")
        self.assertEqual(self.after("PARTITION (d='x', h=9) SET LOCATION 'own'"), "23467")

    def test_many_partitions_outside_the_tables_folder(self):
        specs = " ".join(f"PARTITION (d='w', h={h})" for h in range(200))
        self.sql(f"ALTER TABLE t ADD {specs}; ALTER TABLE t SET LOCATION 'moved'")
        self.assertEqual(self.after("DROP PARTITION (h > 9)"), "134")
        self.sql("DROP TABLE t")
        self.assertEqual(self.files("warehouse/t"), [])

    def test_the_type_of_a_partition_column(self):
        self.refused("ALTER TABLE t PARTITION COLUMN (d INT)", "has no value of type int")
        self.sql("ALTER TABLE t DROP PARTITION (d='z/'); ALTER TABLE t PARTITION COLUMN (h STRING)")
        self.assertEqual(self.sql("SELECT max(h) FROM t"), ["9"])

    def test_msck(self):
        shutil.rmtree(self.folder / "warehouse/t/d=y")
        self.write("warehouse/t/d=n/h=01/f", "5\n")
        missing = "Partitions missing from filesystem:\tt:d=y/h=9"
        self.assertEqual(self.lines("MSCK TABLE t"), ["Partitions not in metastore:\tt:d=n/h=01", missing])
        self.assertEqual(self.lines("MSCK REPAIR TABLE t; MSCK TABLE t"), [missing])
        self.assertEqual(self.lines("MSCK REPAIR TABLE t DROP PARTITIONS (d < 'y'); MSCK TABLE t"), [missing])
        self.assertEqual(self.lines("MSCK REPAIR TABLE t SYNC PARTITIONS; MSCK TABLE t"), [])
        self.assertEqual(self.after("DROP PARTITION (d='n', h=1)"), "124")

    def test_show_partitions(self):
        self.assertEqual(self.lines("SHOW PARTITIONS t PARTITION (h=9)"), ["d=x/h=9", "d=y/h=9"])
        shown = self.lines("SHOW PARTITIONS t WHERE h < 50 ORDER BY h DESC, d DESC LIMIT 2")
        self.assertEqual(shown, ["d=x/h=10", "d=y/h=9"])

    def test_concatenate(self):
        self.sql("CREATE TABLE o LIKE t STORED AS ORC" + "; INSERT INTO o SELECT * FROM t" * 3)
        self.sql("ALTER TABLE o PARTITION (d='y', h=9) CONCATENATE")
        self.assertEqual([len(self.files(f"warehouse/o/d={d}/h=9")) for d in "xy"], [3, 1])
        self.assertEqual(self.sql("SELECT sum(a) FROM o"), ["30"])


class LayoutTest(TableCase):
    """A partition keeps the columns and the format that it was made with."""

    def setUp(self):
        super().setUp()
        self.sql(f"CREATE TABLE t (a INT) PARTITIONED BY (p INT) {COMMAS}; INSERT INTO t VALUES (1, 1)")

    def test_a_column_reaches_old_partitions_by_cascade(self):
        self.sql("ALTER TABLE t ADD COLUMNS (b INT); INSERT INTO t VALUES (2, 5, 1), (3, 5, 2)")
        self.assertNotIn(("b", "int"), self.cells("DESCRIBE t PARTITION (p=1)"))
        self.assertEqual(self.sql("SELECT a, b FROM t"), ["1\tNULL", "2\tNULL", "3\t5"])
        self.sql("ALTER TABLE t CHANGE b b INT CASCADE")
        self.assertEqual(self.sql("SELECT a, b FROM t"), ["1\tNULL", "2\t5", "3\t5"])

    def test_formats_mix_in_a_table_but_not_in_a_partition(self):
        self.sql("ALTER TABLE t SET FILEFORMAT PARQUET; INSERT INTO t VALUES (2, 2)")
        self.assertEqual(self.sql("SELECT a FROM t"), ["1", "2"])
        self.refused("INSERT INTO t VALUES (3, 1), (3, 2)", "cannot add to partition 'p=1'")
        self.assertEqual(self.sql("INSERT INTO t PARTITION (p=1) VALUES (3); SELECT a FROM t"), list("123"))
        self.sql("INSERT OVERWRITE TABLE t SELECT * FROM t WHERE a < 3; INSERT INTO t VALUES (4, 1)")
        self.assertEqual(self.sql("SELECT a FROM parquet.`warehouse/t`"), ["1", "2", "4"])
        self.assertEqual(self.sql("SELECT a FROM t"), ["1", "2", "4"])


if __name__ == "__main__":
    unittest.main()
