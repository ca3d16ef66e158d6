"""Explode, merge joins, ranges and split grouping on random rows, against simple models."""

import random
import re
import unittest

from dag_case import DagCase, spelled

SMALL = ["--threads", "3", "--hiveconf", "jaldi.batch.rows=7"]
MODES = [[], SMALL, [*SMALL, "--hiveconf", "jaldi.spill.force=true"]]


def scan(name, columns, more=""):
    step = f'step {{ scan {{ location: "{name}.tsv" column: "{columns}" }} }}'
    return f'vertex {{ name: "{name}" {step} {more} }}\n'


def joined(kind, probe, build, matches):
    pairs = [(left, right) for left in probe for right in build if matches(left, right)]
    side, _, manner = kind.partition("_")
    found = {"PROBE": {left for left, _ in pairs}, "BUILD": {right for _, right in pairs}}
    if manner in ("SEMI", "ANTI"):
        return [
            row for row in (probe if side == "PROBE" else build) if (row in found[side]) == (manner == "SEMI")
        ]
    rows = [left + right for left, right in pairs]
    if side in ("PROBE", "FULL"):
        rows += [row + (None,) * 3 for row in probe if row not in found["PROBE"]]
    if side in ("BUILD", "FULL"):
        rows += [(None,) * 3 + row for row in build if row not in found["BUILD"]]
    return rows


class MergeJoinTest(DagCase):
    def dag(self, fields, probe_edge='sort: "k, s"', build_edge='sort: "j, t"'):
        return (
            scan("p", "k int, s string, x int")
            + scan("b", "j bigint, t string, y int")
            + 'vertex { name: "m" tasks: 1 step { read: "p" }'
            + f'step {{ merge_join {{ build: "b" {fields} }} }} step {{ result {{}} }} }}'
            + f'edge {{ from: "p" to: "m" kind: SCATTER_GATHER {probe_edge} }}'
            + f'edge {{ from: "b" to: "m" kind: ONE_TO_ONE {build_edge} }}'
        )

    def test_every_type_gives_the_rows_of_a_nested_loop(self):
        draw = random.Random(1)
        keys = [None, *range(-20, 20), *[3] * 30]
        texts = [None, "a", *["a text that outlasts any prefix " + end for end in "112"]]
        probe, build = (
            [(draw.choice(keys), draw.choice(texts), row) for row in range(150)] for _ in range(2)
        )
        self.write_rows("p.tsv", probe)
        self.write_rows("b.tsv", build)
        kinds = [
            "INNER",
            "FULL_OUTER",
            *(f"{side}_{manner}" for side in ("PROBE", "BUILD") for manner in ("OUTER", "SEMI", "ANTI")),
        ]
        for kind in kinds:
            for condition in "", 'condition: "x > y + 60"':

                def matches(left, right, condition=condition):
                    return (
                        None not in left
                        and left[:2] == right[:2]
                        and (not condition or left[2] > right[2] + 60)
                    )

                expected = spelled(joined(kind, probe, build, matches))
                for mode in MODES:
                    with self.subTest(kind=kind, condition=condition, mode=mode):
                        rows = self.rows(self.dag(f'type: {kind} key: "k = j, s = t" {condition}'), *mode)
                        self.assertEqual(sorted(rows), sorted(expected))
                        if kind == "INNER" or kind.startswith("PROBE"):
                            order = [(int(row[0]), row[1]) for row in rows if "NULL" not in row[:2]]
                            self.assertEqual(order, sorted(order))

    def test_sides_that_share_a_producer_do_not_wait_for_each_other(self):
        self.write_rows("p.tsv", [(key, "a", 0) for key in range(3000)])
        dag = scan("p", "k int, s string, x int")
        for name, condition in ("all", "true"), ("last", "k >= 2990"), ("probe", "k % 1499 = 0"):
            dag += f'vertex {{ name: "{name}" step {{ read: "p" }} step {{ filter: "{condition}" }} }}'
            dag += f'edge {{ from: "p" to: "{name}" kind: ONE_TO_ONE }}'
            dag += f'edge {{ from: "{name}" to: "m" kind: ONE_TO_ONE }}'
        dag += 'vertex { name: "m" step { read: "probe" }'
        for build, kind in ("all", "PROBE_SEMI"), ("last", "PROBE_ANTI"):
            dag += f'step {{ merge_join {{ build: "{build}" type: {kind} key: "k" }} }}'
        dag += "step { result {} } }"
        tight = ["--hiveconf", "jaldi.batch.rows=4", "--hiveconf", "jaldi.edge.buffer.pages=1"]
        for threads in "1", "3":
            self.assertEqual([row[0] for row in self.rows(dag, *tight, "--threads", threads)], ["0", "1499"])

    def test_keys_may_descend_but_must_be_in_order(self):
        self.write_rows("p.tsv", [(key, "a", 0) for key in (3, 2, 1)])
        self.write_rows("b.tsv", [(key, "b", 0) for key in (4, 3, 1)])
        rows = self.rows(self.dag('key { sql: "k = j" descending: true }', "", ""))
        self.assertEqual([row[0] for row in rows], ["3", "1"])
        self.assertIn(
            "the rows of 'b' are not sorted", self.refusal(self.dag('key: "k = j"', 'sort: "k"', ""))
        )
        single = ["--hiveconf", "jaldi.batch.rows=1"]
        self.assertIn(
            "the probe rows are not sorted", self.refusal(self.dag('key: "k = j"', "", 'sort: "j"'), *single)
        )


class ExplodeTest(DagCase):
    def test_split_and_explode_agree_with_python(self):
        draw = random.Random(2)
        lines = [
            "".join(draw.choices("aaabé |.", k=draw.choice([0, 1, 12, 13, 63, 64, 65, 128, 300])))
            for _ in range(60)
        ]
        self.write_rows("t.tsv", enumerate(lines))
        for pattern, literal in (" ", " "), (r"\\\\|", "|"), ("[.]", "."), ("aa", "aa"), ("é", "é"):
            steps = f"""step {{ explode {{ value: "split(line, '{pattern}')" position: "i" }} }}
                        step {{ project: "n, i, col" }} step {{ result {{}} }}"""
            expected = [
                (n, i, piece) for n, line in enumerate(lines) for i, piece in enumerate(line.split(literal))
            ]
            for mode in MODES[:2]:
                self.assertEqual(
                    sorted(self.rows(scan("t", "n int, line string", steps), *mode)),
                    sorted(spelled(expected)),
                )

    def test_maps_and_rows_without_elements(self):
        self.write("t.tsv", "1\ta\x031\x02b\x03\\N\n2\t\n3\t\\N\n4\tc\x033\n")
        steps = 'step { explode { value: "m" column: ["k", "v"] %s } }'
        steps += 'step { project: "n, k, v" } step { result {} }'
        entries = [(1, "a", 1), (1, "b", None), (4, "c", 3)]
        for outer, rows in ("", entries), ("outer: true", [*entries, (2, None, None), (3, None, None)]):
            self.assertCountEqual(
                self.rows(scan("t", "n int, m map<string,int>", steps % outer)), spelled(rows)
            )


class RangeTest(DagCase):
    def sort(self, rows, routing, *mode):
        self.write_rows("t.tsv", rows)
        writer = 'vertex { name: "w" tasks: 4 step { read: "t" }'
        writer += 'step { write { path: "o.tsv" overwrite: true } } }'
        self.rows(
            scan("t", "s string, n int")
            + writer
            + f'edge {{ from: "t" to: "w" kind: SCATTER_GATHER {routing} }}',
            *mode,
        )
        return self.files("o.tsv")

    def test_sampled_ranges_are_even_and_in_order(self):
        draw = random.Random(3)
        rows = [
            (f"a long shared beginning {int(draw.expovariate(0.01))}", draw.randrange(99))
            for _ in range(20000)
        ]
        for mode in [], ["--hiveconf", "jaldi.spill.force=true"]:
            files = self.sort(rows, 'sort: "s, n DESC" range {}', *mode)
            self.assertEqual(
                [row for part in files for row in part],
                spelled(sorted(rows, key=lambda row: (row[0], -row[1]))),
            )
            self.assertGreater(min(map(len, files)), 4000)
        self.assertEqual([row for part in self.sort([], 'sort: "s" range {}') for row in part], [])

    def test_a_boundary_is_the_first_key_of_its_task(self):
        files = self.sort([("x", n) for n in (4, None, 0, 9, 5, 2)], 'sort: "n DESC" range: ["5", "2", "0"]')
        self.assertEqual([[n for _, n in part] for part in files], [["\\N", "9"], ["5", "4"], ["2"], ["0"]])


class SplitTest(DagCase):
    def counters(self, *settings):
        script = (
            "CREATE EXTERNAL TABLE IF NOT EXISTS t (n int) LOCATION 't'; EXPLAIN ANALYZE SELECT sum(n) FROM t"
        )
        text = self.output("-e", script, *(part for setting in settings for part in ("--hiveconf", setting)))
        return [
            int(re.search(name + r"\D+(\d+)", text, re.IGNORECASE)[1])
            for name in ("FILES.OPENED", "SPLIT.GROUPS")
        ]

    def test_small_files_are_combined_and_large_ones_cut(self):
        for file in range(20):
            self.write_rows(f"t/{file}", [(n,) for n in range(1000, 1020)])
        self.assertEqual(self.counters(), [20, 1])
        self.assertEqual(self.counters("tez.grouping.min-size=500"), [20, 4])
        self.assertEqual(
            self.counters("hive.input.format=org.apache.hadoop.hive.ql.io.HiveInputFormat"), [20, 20]
        )
        self.assertEqual(self.counters("tez.grouping.max-size=50"), [20, 40])

    def test_tasks_share_the_splits_of_a_file(self):
        self.write_rows("t.tsv", [(n,) for n in range(10000, 13000)])
        steps = 'tasks: 3 step { aggregate { measure: "count(*), min(n), max(n)" } } step { result {} }'
        rows = self.rows('setting: "tez.grouping.max-size=600"' + scan("t", "n int", steps))
        self.assertCountEqual(rows, spelled((1000, first, first + 999) for first in (10000, 11000, 12000)))


if __name__ == "__main__":
    unittest.main()
