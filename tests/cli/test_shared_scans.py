"""Several parts of a statement read a large table of text through one scan."""

import unittest

from jaldi_case import JaldiCase

ROWS = 400_000


class SharedScanTest(JaldiCase):
    def check(self, query, scans, expected):
        self.assertEqual(self.output("-e", f"EXPLAIN {query}").count("SCAN "), scans, query)
        self.assertEqual(sorted(map(int, self.output("-e", query).split())), sorted(expected), query)

    def test_branches_and_aggregates_share_a_scan(self):
        (self.folder / "t").mkdir()
        (self.folder / "t/rows").write_text("".join(f"{n}\1{n % 10}\1{-n}\n" for n in range(ROWS)))
        self.output("-e", f"CREATE EXTERNAL TABLE t (a int, b int, c int) LOCATION '{self.folder}/t'")
        self.check("SELECT a FROM t WHERE a < 2 UNION ALL SELECT b FROM t WHERE c = -17", 1, [0, 1, 7])
        self.check(
            "SELECT (SELECT count(*) FROM t WHERE b = 3), (SELECT min(c) FROM t)", 1, [ROWS // 10, 1 - ROWS]
        )
        self.check("SELECT y.c FROM t x JOIN t y ON x.a = -y.c WHERE x.a = 5", 2, [-5])


if __name__ == "__main__":
    unittest.main()
