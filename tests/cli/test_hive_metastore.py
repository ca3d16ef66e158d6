"""jaldi and real Hive on one metastore service of Hive's."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from jaldi_case import JaldiCase
from server_case import HIVE, JAVA_ENVIRONMENT, free_port, is_listening, needs_hive, wait_until

BY_HIVE = """
CREATE DATABASE shop;
USE shop;
CREATE TABLE sales (id INT, amount DECIMAL(9, 2), tags ARRAY<STRING>) PARTITIONED BY (day STRING)
  CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC;
INSERT INTO sales PARTITION (day = 'a/b') SELECT 1, 1.5, array('x');
CREATE TABLE notes (s STRING, n INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
INSERT INTO notes VALUES ('by hive', 1);
CREATE VIEW totals AS SELECT day, sum(amount) AS total FROM sales GROUP BY day;
CREATE TABLE older (n INT) STORED AS SEQUENCEFILE;
CREATE TABLE doomed (n INT);
"""
BY_JALDI = """
USE shop;
SELECT * FROM totals;
SELECT * FROM notes;
INSERT INTO sales VALUES (2, 2, array('y'), 'a/b'), (3, 4, NULL, 'new: day'), (4, 8, NULL, 'gone');
ALTER TABLE sales DROP PARTITION (day = 'gone');
INSERT INTO notes VALUES ('by jaldi', 2);
DROP TABLE doomed;
CREATE DATABASE made;
CREATE TABLE made.t PARTITIONED BY (p) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'
  AS SELECT 1 a, 'b' b, 3 p;
CREATE TABLE made.u STORED AS PARQUET AS SELECT map('k', DATE '2024-01-02') AS m;
CREATE TEMPORARY TABLE brief AS SELECT 1 AS n;
DROP TABLE brief;
"""
# Hive answers a count from its statistics, if it takes them to be right.
QUESTIONS = """
SELECT count(*) FROM shop.sales WHERE day = 'a/b';
SELECT count(*) FROM shop.notes;
SELECT * FROM shop.sales WHERE day = 'new: day';
SHOW PARTITIONS shop.sales;
SELECT * FROM made.t;
SELECT * FROM made.u;
SHOW TABLES IN shop;
"""
ANSWERS = """2
2
3\t4.00\tNULL\tnew: day
day=a%2Fb
day=new%3A day
1\tb\t3
{"k":"2024-01-02"}
notes
older
sales
totals
"""


@needs_hive
class HiveMetastoreTest(JaldiCase):
    def setUp(self):
        super().setUp()
        port = free_port()
        self.warehouse = ["--hiveconf", f"hive.metastore.warehouse.dir={self.folder}/hives"]
        log = self.enterContext(tempfile.TemporaryFile())
        service = [HIVE, "--metastore", str(port), *self.warehouse]
        started = subprocess.Popen(service, cwd=self.folder, env=JAVA_ENVIRONMENT, stdout=log, stderr=log)
        self.addCleanup(self.enterContext(started).terminate)
        wait_until(lambda: is_listening(port))
        self.uris = ["--hiveconf", f"hive.metastore.uris=thrift://127.0.0.1:{port}"]

    def hive(self, script):
        command = [HIVE, "-S", *self.warehouse, *self.uris, "-e", script]
        ran = subprocess.run(command, cwd=self.folder, env=JAVA_ENVIRONMENT, capture_output=True, text=True)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return ran.stdout

    def test_each_reads_what_the_other_added(self):
        self.hive(BY_HIVE)
        self.assertEqual(self.output(*self.uris, "-e", BY_JALDI), "a/b\t1.50\nby hive\t1\n")
        self.assertEqual(
            self.hive(QUESTIONS + "INSERT INTO made.t PARTITION (p = 4) VALUES (5, 'by hive')"), ANSWERS
        )
        self.assertEqual(self.output(*self.uris, "-e", "SELECT * FROM made.t WHERE p > 3"), "5\tby hive\t4\n")
        self.assertFalse(Path(self.folder, "hives/shop.db/doomed").exists())

        for statement, cause in {
            "SELECT * FROM shop.older": "SequenceFileInputFormat",
            "ALTER TABLE shop.notes RENAME TO shop.other": "not supported",
            "DROP DATABASE made CASCADE": "not supported",
            f"INSERT OVERWRITE DIRECTORY '{self.folder}/hives/made.db' SELECT 1": "holds table 'made.t'",
        }.items():
            self.assertIn(cause, self.error(*self.uris, "-e", statement))
        questions = QUESTIONS.replace("FROM made.t", "FROM made.t WHERE p = 3")
        self.assertEqual(self.output(*self.uris, "-e", questions), ANSWERS)


class UnreachableTest(JaldiCase):
    def test_the_error_names_the_service(self):
        for uris, cause in (
            (f"thrift://127.0.0.1:{free_port()}", "cannot reach"),
            ("127.0.0.1", "thrift://HOST:PORT"),
        ):
            self.assertIn(cause, self.error("--hiveconf", f"hive.metastore.uris={uris}", "-e", "SHOW TABLES"))


if __name__ == "__main__":
    unittest.main()
