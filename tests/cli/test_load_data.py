"""LOAD DATA: which files it takes, where it puts them, and what becomes of the originals."""

import unittest

from table_case import COMMAS, TableCase


class LoadDataTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql(f"CREATE TABLE t (k INT, v STRING) {COMMAS}")

    def test_local_copies_and_numbers_a_clash_before_the_suffix(self):
        self.write("in/a.txt.gz", "1,x\n")
        load = "LOAD DATA LOCAL INPATH 'in/a.txt.gz' INTO TABLE t;"
        self.assertEqual(self.sql(load * 3 + "SELECT * FROM t"), ["1\tx"] * 3)
        self.assertEqual(self.files("warehouse/t"), ["a.txt.gz", "a.txt_copy_1.gz", "a.txt_copy_2.gz"])
        self.assertEqual(self.files("in"), ["a.txt.gz"])

    def test_a_folder_is_moved_without_its_hidden_files(self):
        for name in ["a", "b", "_SUCCESS", ".a.crc"]:
            self.write(f"in/{name}", "1,x\n")
        self.assertEqual(self.sql("LOAD DATA INPATH 'in' INTO TABLE t; SELECT count(*) FROM t"), ["2"])
        self.assertEqual(self.files("in"), [".a.crc", "_SUCCESS"])

    def test_a_tree_is_copied_unless_it_is_transactional(self):
        for name in ["in/a", "in/deep/a", "acid/delta_0000001_0000001_0000/bucket_00000"]:
            self.write(name, "1,x\n")
        self.assertEqual(self.sql("LOAD DATA INPATH 'in' INTO TABLE t; SELECT count(*) FROM t"), ["2"])
        self.assertEqual(self.files("in"), ["a", "deep/a"])
        self.refused("LOAD DATA INPATH 'acid' INTO TABLE t", "ACID")

    def test_globs(self):
        for number, name in enumerate(["d1/a.csv", "d2/b.csv", "d2/c.tsv", "e/a.csv", "d[1]/x"]):
            self.write(name, f"{number},x\n")
        cases = {"d?/*.csv": "01", "{d1,e}/a.*": "03", "d2/[b-c].{c,t}sv": "12", "d[1]": "4", "d[2]": "12"}
        for pattern, keys in cases.items():
            rows = self.sql(f"LOAD DATA LOCAL INPATH '{pattern}' OVERWRITE INTO TABLE t; SELECT k FROM t")
            self.assertEqual(rows, list(keys), pattern)
        self.assertIn("no files match 'z*'", self.error("-e", "LOAD DATA INPATH 'z*' OVERWRITE INTO TABLE t"))
        self.assertEqual(self.sql("SELECT count(*) FROM t"), ["2"])

    def test_a_table_can_be_overwritten_with_its_own_file(self):
        self.write("warehouse/t/a", "1,x\n")
        self.write("warehouse/t/b", "2,y\n")
        rows = self.sql("LOAD DATA INPATH 'warehouse/t/a' OVERWRITE INTO TABLE t; SELECT * FROM t")
        self.assertEqual(rows, ["1\tx"])

    def test_partition_columns_without_values_come_from_the_rows(self):
        self.write("all", "1,a,7\n2,b,8\n")
        self.write("last", "3,9\n")
        self.write("none", "4\n")
        rows = self.sql(
            f"CREATE TABLE p (k INT) PARTITIONED BY (x STRING, y INT) {COMMAS};"
            "LOAD DATA LOCAL INPATH 'all' INTO TABLE p;"
            "LOAD DATA LOCAL INPATH 'last' INTO TABLE p PARTITION (x='c', y);"
            "LOAD DATA LOCAL INPATH 'none' OVERWRITE INTO TABLE p PARTITION (y=7, x='a');"
            "SELECT * FROM p"
        )
        self.assertEqual(rows, ["2\tb\t8", "3\tc\t9", "4\ta\t7"])

    def test_rows_are_hashed_into_buckets_unless_their_files_are_trusted(self):
        # Hive hashes the INT 1 to 1321152925, which is odd.
        self.write("in/000000_0", "1\n")
        self.sql("CREATE TABLE b (k INT) CLUSTERED BY (k) INTO 2 BUCKETS")
        load = "LOAD DATA LOCAL INPATH 'in' OVERWRITE INTO TABLE b"
        self.sql(load)
        self.assertEqual(self.files("warehouse/b"), ["000001_0"])
        self.sql("SET hive.strict.checks.bucketing=false;" + load)
        self.assertEqual(self.files("warehouse/b"), ["000000_0"])
        self.write("in/more", "1\n")
        self.sql("SET hive.strict.checks.bucketing=false;" + load)
        self.assertEqual(self.files("warehouse/b"), ["000001_0"])

    def test_a_file_of_another_format_is_refused_unless_its_format_is_named(self):
        self.write("text", "1\x01ORC\n")
        self.sql("CREATE TABLE o STORED AS ORC AS SELECT 2 k, 'y' v")
        self.assertIn("is not orc", self.error("-e", "LOAD DATA INPATH 'text' INTO TABLE o"))
        self.assertIn("is orc, not text", self.error("-e", "LOAD DATA INPATH 'warehouse/o' INTO TABLE t"))
        rows = self.sql(
            "LOAD DATA LOCAL INPATH 'text' INTO TABLE o "
            "INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' "
            "SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'; SELECT * FROM o"
        )
        self.assertEqual(rows, ["1\tORC", "2\ty"])

    def test_text_may_begin_as_orc_does(self):
        self.write("text", "ORCHID,x\n")
        self.assertEqual(self.sql("LOAD DATA INPATH 'text' INTO TABLE t; SELECT v FROM t"), ["x"])


if __name__ == "__main__":
    unittest.main()
