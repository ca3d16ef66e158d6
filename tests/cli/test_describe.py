"""DESCRIBE, SHOW and ANALYZE. The expected text is that of Hive 4.1's command line."""

import re
import unittest

from table_case import COMMAS, TableCase

DEFINITIONS = r"""
CREATE DATABASE d COMMENT 'c d' WITH DBPROPERTIES ('k'='v', 'a'='b');
CREATE TABLE d.t (
  a INT NOT NULL COMMENT 'the a', b STRING DEFAULT 'x;' NOT NULL,
  s STRUCT<`from`:INT, y:MAP<INT,ARRAY<DATE>>>,
  CONSTRAINT pk PRIMARY KEY (a) DISABLE NOVALIDATE RELY, CHECK (a > 0 OR b = ''))
COMMENT 'it\'s' PARTITIONED BY (p STRING COMMENT 'pc') CLUSTERED BY (a) SORTED BY (b DESC) INTO 4 BUCKETS
SKEWED BY (a) ON (1, 2) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' TBLPROPERTIES ('z'='1');
CREATE EXTERNAL TABLE d.`a``b` (x INT REFERENCES d.t (a) DISABLE) STORED AS ORC;
USE d;
CREATE VIEW v (m COMMENT 'mm') COMMENT 'vc' AS WITH w AS (SELECT a FROM t) SELECT * FROM w;
"""


class DescribeTest(TableCase):
    def setUp(self):
        super().setUp()
        self.sql(DEFINITIONS)

    def test_padding(self):
        partition = "p                   \tstring              \tpc                  "
        titles = "# col_name            \tdata_type           \tcomment             "
        expected = [partition, "\t \t ", "# Partition Information\t \t ", titles, partition]
        self.assertEqual(self.lines("DESCRIBE d.t")[3:], expected)

    def test_formatted(self):
        lines = self.lines("DESCRIBE FORMATTED d.t")
        for line in [
            f"Location:           \tfile:{self.folder}/warehouse/d.db/t\t ",
            "Table Type:         \tEXTERNAL_TABLE      \t ",
            "\texternal.table.purge\tTRUE                ",
            "\tnumPartitions       \t0                   ",
            "SerDe Library:      \torg.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe\t ",
            "Sort Columns:       \t[Order(col:b, order:0)]\t ",
            "Skewed Values:      \t[[1], [2]]          \t ",
            "\tfield.delim         \t\\t                  ",
            "Constraint Name:    \tpk                  \t ",
            "Column Name:b       \tDefault Value:'x;'  \t ",
        ]:
            self.assertIn(line, lines)
        cells = self.cells("ALTER TABLE d.t ADD PARTITION (p='a/b'); DESC FORMATTED d.t PARTITION (p='a/b')")
        self.assertIn(("Partition Value:", "[a/b]"), cells)
        self.assertIn(("Location:", f"file:{self.folder}/warehouse/d.db/t/p=a%2Fb"), cells)
        self.assertIn(f"location:file:{self.folder}/warehouse/d.db/t, ", self.lines("DESC EXTENDED d.t")[-1])

    def test_members(self):
        self.assertEqual(self.cells("DESCRIBE d.t s")[0], ("from", "int", "from deserializer"))
        self.assertEqual(
            self.cells("DESCRIBE d.t s.y.$value$.$elem$"), [("$elem$", "date", "from deserializer")]
        )

    def test_files_by_path(self):
        self.sql("CREATE TABLE p PARTITIONED BY (k) STORED AS PARQUET AS SELECT 'x' a, 1 k")
        self.assertEqual(self.cells("DESCRIBE parquet.`warehouse/p`")[:2], [("a", "string"), ("k", "int")])

    def test_database(self):
        self.sql("ALTER DATABASE d SET OWNER USER me; ALTER SCHEMA d SET DBPROPERTIES ('k'='w')")
        expected = f"d\tc d\tfile:{self.folder}/warehouse/d.db\t\tme\tUSER\t\t\t{{a=b, k=w}}"
        self.assertEqual(self.lines("DESCRIBE DATABASE EXTENDED d"), [expected])

    def test_lists(self):
        self.assertEqual(self.lines("SHOW TABLES IN d LIKE '_'; SHOW VIEWS FROM d"), ["t", "v", "v"])
        self.assertEqual(self.cells("SHOW SORTED COLUMNS IN t IN d LIKE 's|p*'"), [("p",), ("s",)])
        self.assertEqual(self.cells("SHOW EXTENDED TABLES IN d 'v'")[1], ("v", "VIRTUAL_VIEW"))
        status = self.lines("SHOW TABLE EXTENDED IN d LIKE 't'")
        self.assertIn("partitionColumns:struct partition_columns { string p}", status)

    def test_show_create_makes_the_same_again(self):
        def without_times(lines):
            return [line for line in lines if not re.search("Time", line)]

        names = ["d.t", "d.`a``b`", "d.v"]
        describe = "DESC DATABASE EXTENDED d;" + "".join(f"DESC FORMATTED {name};" for name in names)
        before = self.lines(describe)
        shown = [self.lines("SHOW CREATE DATABASE d")] + [self.lines(f"SHOW CREATE TABLE {n}") for n in names]
        self.sql("DROP DATABASE d CASCADE;" + ";\n".join("\n".join(lines) for lines in shown))
        self.assertEqual(sorted(without_times(self.lines(describe))), sorted(without_times(before)))


class StatisticsTest(TableCase):
    def figures(self, what):
        return dict(row for row in self.cells(f"DESCRIBE FORMATTED {what}") if len(row) == 2)

    def test_figures_hold_until_the_files_change(self):
        self.write("warehouse/e/x", "1,a\n2,bcd\n,\n")
        self.sql(f"CREATE TABLE e (a INT, b STRING) {COMMAS}; ANALYZE TABLE e COMPUTE STATISTICS FOR COLUMNS")
        for what, expected in {
            "e": {"numFiles": "1", "numRows": "3", "totalSize": "12"},
            "e a": {"min": "1", "max": "2", "num_nulls": "1", "distinct_count": "2"},
            "e b": {"distinct_count": "3", "avg_col_len": "1.3333333333333333", "max_col_len": "3"},
        }.items():
            self.assertLessEqual(expected.items(), self.figures(what).items())
        self.write("warehouse/e/y", "3,c\n")
        self.assertNotIn("numRows", self.figures("e"))
        self.assertNotIn("max", self.figures("e a"))
        self.sql("ALTER TABLE e UPDATE STATISTICS SET ('numRows'='9')")
        self.assertEqual(self.figures("e")["numRows"], "9")

    def test_partitions(self):
        self.sql(
            "CREATE TABLE t (a INT) PARTITIONED BY (p DATE); ALTER TABLE t ADD PARTITION (p='2020-01-03')"
        )
        self.sql("INSERT INTO t VALUES (1, '2020-01-01'), (2, '2020-01-01'), (3, NULL)")
        self.sql("ANALYZE TABLE t PARTITION (p='2020-01-01') COMPUTE STATISTICS")
        self.assertEqual(self.figures("t PARTITION (p='2020-01-01')")["numRows"], "2")
        self.assertNotIn("numRows", self.figures("t"))
        self.sql("ANALYZE TABLE t PARTITION (p) COMPUTE STATISTICS FOR COLUMNS a")
        self.assertEqual((self.figures("t")["numRows"], self.figures("t a")["max"]), ("3", "3"))

    def test_columnar_files_need_no_analyze(self):
        self.sql("CREATE TABLE t STORED AS ORC AS SELECT 1; INSERT INTO t VALUES (2), (3)")
        self.assertEqual(self.figures("t")["numRows"], "3")


if __name__ == "__main__":
    unittest.main()
