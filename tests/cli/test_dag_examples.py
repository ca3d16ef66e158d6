"""The examples and the reference of DAG files, against answers worked out here from the same data."""

import re
import unittest
from collections import Counter, defaultdict
from decimal import Decimal

from dag_case import DagCase, rows_of, spelled
from jaldi_case import ROOT

DATA = ROOT / "examples/data"


def table(name):
    return [row for path in sorted(DATA.glob(name)) for row in rows_of(path.read_text())]


SALES = [(store, day, Decimal(amount)) for store, day, amount in table("sales.tsv")]
NAMES = dict(table("customers.tsv"))
ORDERS = table("orders_*.tsv")


class ExamplesTest(DagCase):
    def check_word_count(self, rows):
        counts = Counter((DATA / "river.txt").read_text().split())
        self.assertEqual(rows, spelled(sorted(counts.items(), key=lambda item: (-item[1], item[0]))))

    def check_map_join(self, rows):
        regions = dict(table("stores.tsv"))
        revenue = Counter()
        for store, _, amount in SALES:
            if amount > 0 and store in regions:
                revenue[regions[store]] += amount
        self.assertEqual(rows, spelled(revenue.most_common()))

    def check_shuffle_join(self, rows):
        days = {key: [day for _, customer, day in ORDERS if customer == key] for key in NAMES}
        expected = [(key, NAMES[key], len(days[key]), max(days[key], default=None)) for key in sorted(NAMES)]
        self.assertEqual(rows, spelled(expected))

    def check_bucket_map_join(self, rows):
        self.assertEqual(rows, [[number, NAMES[key], day] for number, key, day in ORDERS if key in NAMES])

    def check_merge_join(self, rows):
        self.assertEqual(rows, spelled((number, NAMES.get(key), day) for number, key, day in ORDERS))

    def check_reduce_side_join(self, rows):
        expected = [(key, NAMES.get(key), number) for number, key, _ in ORDERS]
        expected += [
            (key, name, None) for key, name in NAMES.items() if all(key != order[1] for order in ORDERS)
        ]
        self.assertEqual(rows, sorted(spelled(expected)))

    def check_total_order_sort(self, _):
        files = self.files("output/total_order_sort")
        self.assertEqual([len(rows) for rows in files], [4, 4, 4])
        self.assertEqual(
            [row for rows in files for row in rows], spelled(sorted(SALES, key=lambda sale: -sale[2]))
        )

    def check_custom_partitioner(self, _):
        tasks = [[], [], []]
        for sale in sorted(SALES, key=lambda sale: (sale[1], sale[0])):
            tasks[(sale[2] >= 0) + (sale[2] >= 20)].append(sale)
        self.assertEqual(self.files("output/custom_partitioner"), [spelled(rows) for rows in tasks])

    def check_two_sinks(self, _):
        amounts = defaultdict(list)
        for _, day, amount in SALES:
            amounts[day].append(amount)
        expected = {
            "refunds": [sale for sale in SALES if sale[2] < 0],
            "daily": [(day, len(values), sum(values)) for day, values in amounts.items()],
        }
        for sink, rows in expected.items():
            self.assertCountEqual(
                [row for rows in self.files(f"output/two_sinks/{sink}") for row in rows], spelled(rows)
            )

    def test_every_example_gives_its_rows_each_time(self):
        paths = sorted(ROOT.glob("examples/dags/*.dag"))
        self.assertGreaterEqual(len(paths), 9)
        for path in paths + paths:
            with self.subTest(path.stem):
                getattr(self, f"check_{path.stem}")(rows_of(self.output("run", str(path.relative_to(ROOT)))))
        self.assertCountEqual([path.name for path in self.folder.iterdir()], ["examples", "output"])

    def test_the_joins_are_of_the_kinds_that_their_names_say(self):
        kinds = {
            "map": "MAP",
            "shuffle": "SHUFFLE",
            "bucket_map": "BUCKET_MAP",
            "merge": "SMB",
            "reduce_side": "SHUFFLE",
        }
        for name, kind in kinds.items():
            self.assertRegex(self.output("dot", f"examples/dags/{name}_join.dag"), rf"(?<![A-Z_]){kind}_JOIN")

    def test_the_reference_gives_the_rows_that_it_shows(self):
        page = (ROOT / "docs/dag-files.md").read_text()
        examples = re.findall(r"```dag\n(.*?)```\n```rows\n(.*?)```", page, re.DOTALL)
        self.assertEqual(len(examples), page.count("```dag"))
        for dag, rows in examples:
            self.assertCountEqual(self.rows(dag, "--hivevar", "data=examples/data"), rows_of(rows))


if __name__ == "__main__":
    unittest.main()
