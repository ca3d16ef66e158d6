"""Reports over a table large enough for the optimizer to rewrite them give DuckDB's answers."""

import os
import random
import unittest

import duckdb
from jaldi_case import JaldiCase

QUERIES = int(os.environ.get("JALDI_RANDOM_REPORTS", "60"))
TABLES = {
    "sales": """SELECT nullif(hash(i, 1) % 41, 0)::INT AS day_id,
        nullif(hash(i, 2) % 3001, 0)::INT AS item_id,
        nullif(hash(i, 3) % 21, 0)::INT AS units, (nullif(hash(i, 4) % 500, 7) / 4)::DECIMAL(7, 2) AS price,
        (hash(i, 5) % 9)::BIGINT AS shop FROM range(120000) t(i)""",
    "days": """SELECT i::INT AS id, (i // 7)::INT AS week,
        nullif('day number ' || i % 7, 'day number 3') AS name FROM range(2, 60) t(i)""",
    # Some keys stand twice, and many items share their names.
    "items": """SELECT (i % 2900)::INT AS item, 'a long brand name ' || i % 700 AS brand,
        nullif('c' || i % 11, 'c0') AS category, (i % 5)::INT AS grade FROM range(3000) t(i)""",
}
STAR = "sales JOIN days ON day_id = id JOIN items ON item_id = item"
TESTS = [
    "units < 5",
    "units BETWEEN 4 AND 12",
    "price > 90",
    "shop = 3 OR price < 2",
    "units > 99",
    "price IS NULL",
]
STAR_TESTS = ["week = 2", "name = 'day number 1'", "grade > 2 AND week < 4", "category <> 'c4'"]
STAR_KEYS = ["brand", "category", "grade", "name", "week", "shop", "units"]


def measure(rng, value=None):
    value = value or rng.choice(["units", "price", "price / 4", "units * shop"])
    return f"{rng.choice(['sum', 'sum', 'min', 'max', 'count', 'avg'])}({value})"


def filtered_totals(rng):
    source, tests = rng.choice([("sales", TESTS), (STAR, TESTS + STAR_TESTS)])
    key = rng.choice(["", "", "shop"])

    def branch(number):
        calls = [measure(rng, "units"), rng.choice(["count(*)", "count(DISTINCT units)", "count(price)"])]
        own_key = rng.choice([key, ""])
        where = " AND ".join(f"({test})" for test in rng.sample(tests, rng.randrange(3))) or "TRUE"
        grouping = f"GROUP BY {own_key}" if own_key else ""
        return (
            f"SELECT {number} AS n, {own_key or 'CAST(0 AS BIGINT)'} AS k, {calls[0]} AS a, {calls[1]} AS b "
            f"FROM {source} WHERE {where} {grouping}"
        )

    return f"SELECT * FROM ({' UNION ALL '.join(map(branch, range(rng.randrange(2, 6))))}) u ORDER BY n, k"


def conditional_measures(rng):
    value, function = rng.choice(["units", "price", "1"]), rng.choice(["sum", "sum", "max", "count", "avg"])
    otherwise = rng.choice(["", "ELSE 0", "ELSE shop"])
    tests = [*STAR_TESTS[:2], "name IS NULL", "week > 3", "shop < 4", "week > 99"]
    calls = [f"{function}(CASE WHEN {test} THEN {value} {otherwise} END)" for test in rng.sample(tests, 4)]
    key = rng.choice(["week", "shop", ""])
    source = f"sales {rng.choice(['', 'LEFT'])} JOIN days ON day_id = id WHERE {rng.choice(TESTS)}"
    return f"SELECT {key or 0}, {', '.join(calls)} FROM {source} " + (
        f"GROUP BY {key} ORDER BY 1" if key else ""
    )


def grouping_sets(rng):
    keys = ["brand", *rng.sample(STAR_KEYS[1:], 3)]
    rng.shuffle(keys)
    listed = ", ".join(keys)
    sets = rng.choice(
        [
            listed,
            f"ROLLUP ({listed})",
            f"CUBE ({listed})",
            f"GROUPING SETS (({listed}), ({keys[1]}), ({keys[3]}))",
        ]
    )
    level = f"grouping({keys[1]})" if "(" in sets else "0"
    groups = (
        f"SELECT {listed}, {level} AS g, {measure(rng, 'price')} AS a, count(*) AS b "
        f"FROM {STAR} WHERE {rng.choice(['TRUE', 'TRUE', 'units * shop < 0'])} GROUP BY {sets}"
    )
    return (
        f"SELECT {keys[0]}, g, count(*), min({keys[2]}), count({keys[3]}), max(a), sum(b * b) "
        f"FROM ({groups}) r GROUP BY {keys[0]}, g ORDER BY 1, 2"
    )


def groups_of_mixed_sources(rng):
    """Keys come as a join's dictionaries, as another join's, and as plain values, to one aggregate."""
    keys = ", ".join(["brand", *rng.sample(["category", "grade", "name", "units", "item"], 3)])
    plain = "SELECT 'a long brand name ' || units AS brand, 'c1' AS category, units AS grade, "
    plain += "'day number 1' AS name, units, item_id AS item, price FROM sales WHERE shop = 1"
    joined = "SELECT brand, category, grade, name, units, item, price FROM sales JOIN days ON day_id = id "
    branches = [
        f"{joined} {kind} JOIN items ON item_id = item WHERE {rng.choice(TESTS[:4])}" for kind in ("", "LEFT")
    ]
    rows = " UNION ALL ".join(rng.sample([plain, *branches], rng.randrange(1, 4)))
    groups = f"SELECT {keys}, count(*) AS n, max(price) AS p FROM ({rows}) u GROUP BY {keys}"
    return f"SELECT brand, count(*), sum(n * n), sum(p) FROM ({groups}) g GROUP BY brand ORDER BY brand"


class Rewrites(JaldiCase):
    def setUp(self):
        super().setUp()
        self.peer = duckdb.connect(config={"default_null_order": "nulls_last_on_asc_first_on_desc"})
        for name, query in TABLES.items():
            self.add_table(name, query)

    def add_table(self, name, query):
        self.peer.execute(f"CREATE TABLE {name} AS {query}")
        self.peer.table(name).write_parquet(str(self.folder / name), row_group_size=16384)
        self.output("-S", "-e", f"CREATE VIEW {name} AS SELECT * FROM parquet.`{self.folder / name}`")

    def plan(self, query):
        self.check_queries([query], self.peer)
        return self.output("-S", "-e", f"EXPLAIN {query}")

    def test_random_reports(self):
        rng = random.Random(11)
        for kind in filtered_totals, conditional_measures, grouping_sets:
            self.check_queries([kind(rng) for _ in range(QUERIES // 3)], self.peer)

    def test_a_join_s_strings_group_with_other_strings(self):
        rng = random.Random(12)
        queries = [groups_of_mixed_sources(rng) for _ in range(QUERIES // 4)]
        for settings in (
            "",
            "SET hive.map.aggr=false;",
            "SET jaldi.memory.limit=12M; SET jaldi.batch.rows=100;",
            "SET hive.exec.reducers.bytes.per.reducer=20000;",
        ):
            self.check_queries(queries, self.peer, settings)

    def test_groups_that_a_total_shares_are_not_grouped_again(self):
        query = (
            "SELECT shop, sum(price) AS p, avg(units), count(*) FROM sales GROUP BY shop "
            "HAVING sum(price) > (SELECT sum(price) / 9 FROM sales) ORDER BY shop"
        )
        self.assertEqual(sum("FINAL" in line and " BY " in line for line in self.plan(query).splitlines()), 1)

    def test_totals_with_other_filters_share_a_scan(self):
        totals = (f"(SELECT avg(price) FROM {STAR} WHERE week = {week})" for week in (1, 2, 99))
        self.assertEqual(self.plan(f"SELECT {', '.join(totals)}").count("/sales (parquet)"), 1)

    def test_a_correlated_average_shares_its_outer_query_s_scan(self):
        query = (
            "SELECT count(*), sum(price) FROM sales JOIN items ON item_id = item "
            "WHERE brand = 'a long brand name 7' AND grade = 2 "
            "AND units < (SELECT avg(s.units) FROM sales s WHERE s.item_id = item)"
        )
        self.assertEqual(self.plan(query).count("/sales (parquet)"), 1)

    def test_conditional_sums_are_one_sum_a_row(self):
        sums = ", ".join(f"sum(if(week = {week}, units, 0))" for week in range(4))
        self.assertIn(
            "PARTIAL sum(units) AS sum BY", self.plan(f"SELECT {sums} FROM sales JOIN days ON day_id = id")
        )

    def test_a_call_that_can_fail_stays_behind_its_condition(self):
        decoded = "xpath_int(if(shop < 8, '<a>3</a>', '<'), 'a')"
        self.error("-e", f"SELECT sum({decoded}) FROM sales")
        counts = [
            self.peer.sql(f"SELECT count(*) FROM sales WHERE shop < {n}").fetchone()[0] for n in (2, 8, 9)
        ]
        sums = ", ".join(f"sum(if(shop < {n}, {decoded}, 0))" for n in (2, 8))
        self.assertEqual(
            self.output("-S", "-e", f"SELECT {sums} FROM sales"), f"{3 * counts[0]}\t{3 * counts[1]}\n"
        )
        totals = f"SELECT (SELECT sum({decoded}) FROM sales WHERE shop < 8), (SELECT count(*) FROM sales)"
        self.assertEqual(self.output("-S", "-e", totals), f"{3 * counts[1]}\t{counts[2]}\n")

    def test_a_rollup_builds_on_finer_levels(self):
        levels = f"SELECT count(*) AS n FROM {STAR} GROUP BY ROLLUP (category, brand, week, units)"
        self.assertNotIn("EXPAND", self.plan(f"SELECT count(*), sum(n) FROM ({levels}) r"))

    def test_a_scalar_subquery_filters_the_scan(self):
        query = f"SELECT count(*) FROM {STAR} WHERE week = (SELECT DISTINCT week FROM days WHERE id = 9)"
        self.assertIn("KEY_FILTER day_id", self.plan(query))

    def test_a_left_join_of_unmatched_rows_is_an_anti_join(self):
        query = (
            "SELECT count(*), count(brand), sum(units) FROM sales "
            "LEFT JOIN items ON item_id = item AND grade < shop "
            "WHERE item IS NULL AND (category IS NULL OR units > 3)"
        )
        self.assertIn("ANTI", self.plan(query))
        self.assertNotIn("ANTI", self.plan(query.replace("item IS NULL", "brand IS NULL")))

    def test_top_rows_are_found_by_their_keys(self):
        # The only NULL and NaN are in a row group whose statistics the planner does not read.
        self.add_table(
            "wide",
            "SELECT i, if(i = 20000, NULL, hash(i) % 5000)::INT AS rank, 'a' || i AS a, 'b' || i AS b, "
            "if(i = 20001, 'NaN'::DOUBLE, i % 77) AS score FROM range(400000) t(i)",
        )
        for order in "rank, i", "rank DESC, i", "score DESC, i", "i DESC":
            query = f"SELECT a, b, i FROM wide WHERE rank IS NULL OR rank <> 7 ORDER BY {order} LIMIT 2"
            self.assertIn("KEY_FILTER", self.plan(query))

    def test_a_later_join_makes_an_outer_join_inner(self):
        query = "SELECT count(*) FROM sales LEFT JOIN items ON item_id = item JOIN days ON grade = id"
        self.assertNotIn("OUTER", self.plan(query))


if __name__ == "__main__":
    unittest.main()
