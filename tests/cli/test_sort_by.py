"""SORT BY and DISTRIBUTE BY on enough rows for many batches, runs and tasks."""

import json
import unittest

from jaldi_case import JaldiCase

ROWS = 60_000
KEYS = 700


class SortByTest(JaldiCase):
    def setUp(self):
        super().setUp()
        self.rows = [(n * 31 % KEYS, n * 7919 % ROWS) for n in range(ROWS)]
        (self.folder / "t").mkdir()
        for part in range(3):
            (self.folder / "t" / f"{part}").write_text("".join(f"{k}\1{v}\n" for k, v in self.rows[part::3]))
        self.sql(f"CREATE EXTERNAL TABLE t (k int, v int) LOCATION '{self.folder}/t'")

    def sql(self, text):
        return self.output("-S", "--threads", "4", "-e", text)

    def written_files(self, reducers, clauses):
        self.sql(f"SET mapreduce.job.reduces={reducers}; CREATE TABLE w AS SELECT * FROM t {clauses}")
        paths = [path for path in (self.folder / "warehouse/w").iterdir() if path.name[0] not in "._"]
        files = [[tuple(map(int, line.split("\1"))) for line in path.read_text().split()] for path in paths]
        self.assertEqual(sorted(row for rows in files for row in rows), sorted(self.rows))
        self.sql("DROP TABLE w")
        return files

    def test_each_reducer_writes_one_sorted_file(self):
        for reducers, count in (5, 5), (1, 1), (-1, 1):
            files = self.written_files(reducers, "SORT BY v DESC")
            self.assertEqual(len(files), count)
            for rows in files:
                self.assertEqual(rows, sorted(rows, key=lambda row: -row[1]))

    def test_a_key_is_in_one_file(self):
        for clauses in "DISTRIBUTE BY k", "CLUSTER BY k", "DISTRIBUTE BY k SORT BY v":
            files = self.written_files(4, clauses)
            self.assertEqual(len(files), 4)
            self.assertEqual(sum(len({k for k, _ in rows}) for rows in files), KEYS)

    def test_a_result_is_not_a_mix_of_reducers(self):
        printed = self.sql("SET mapreduce.job.reduces=4; SELECT v FROM t DISTRIBUTE BY k SORT BY v")
        self.assertEqual(list(map(int, printed.split())), list(range(ROWS)))

    def test_collect_list_gets_the_order(self):
        expected = {}
        for k, v in sorted(self.rows, reverse=True):
            expected.setdefault(k, []).append(v)
        settings = ["mapreduce.job.reduces=-1", "mapreduce.job.reduces=3", "hive.map.aggr=false"]
        for setting in [*settings, "jaldi.spill.force=true", "jaldi.batch.rows=50"]:
            for order in "k, v DESC", "v DESC":
                with self.subTest(setting=setting, order=order):
                    rows = f"SELECT * FROM t DISTRIBUTE BY k SORT BY {order}"
                    printed = self.sql(f"SET {setting}; SELECT k, collect_list(v) FROM ({rows}) s GROUP BY k")
                    lists = {int(k): json.loads(values) for k, values in map(str.split, printed.splitlines())}
                    self.assertTrue(lists == expected)


if __name__ == "__main__":
    unittest.main()
