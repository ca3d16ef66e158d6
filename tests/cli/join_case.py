"""Tables of (k, j, v) that jaldi and DuckDB both have, for tests of join strategies."""

import re

import duckdb
from jaldi_case import JaldiCase
from random_joins import to_duckdb
from test_random_joins import STRATEGIES, results_in, spelled

BUCKET_MAP = "SET hive.optimize.bucketmapjoin=true;"
SORTED_MERGE = "SET hive.optimize.bucketmapjoin.sortedmerge=true;"
SHUFFLE = "SET hive.auto.convert.join=false;"
JOIN_NAME = re.compile(r"\b((?:MAP|SHUFFLE|BUCKET_MAP|SMB|NESTED_LOOP)_JOIN) \w+( MERGED)?")


def numbers(count, step=1):
    return [(n * step - 5, n % 7, n) for n in range(count)] + [(None, 1, count), (None, None, count + 1)]


def sorted_buckets(count, columns="k"):
    return f"CLUSTERED BY ({columns}) SORTED BY ({columns}) INTO {count} BUCKETS"


class JoinCase(JaldiCase):
    def setUp(self):
        super().setUp()
        self.peer = self.enterContext(duckdb.connect(config={"threads": 1}))

    def sql(self, script):
        return self.output("-S", "--threads", "2", "-e", script)

    def create(self, name, rows, layout="", key_type="INT"):
        self.sql(f"CREATE TABLE {name} (k {key_type}, j INT, v INT) {layout}")
        self.peer.execute(f"CREATE TABLE {name} (k {key_type}, j INT, v INT)")
        self.insert(name, rows)

    def insert(self, name, rows):
        values = ", ".join("(" + ", ".join(map(spelled, row)) + ")" for row in rows)
        self.sql(f"INSERT INTO {name} VALUES {values}")
        self.peer.execute(f"INSERT INTO {name} VALUES {values}")

    def expected(self, query):
        rows = self.peer.execute(to_duckdb(query)).fetchall()
        return sorted("\t".join(map(spelled, row)) for row in rows)

    def joins_of(self, query, settings=""):
        """The strategies that EXPLAIN names."""
        return ["".join(found) for found in JOIN_NAME.findall(self.sql(f"{settings} EXPLAIN {query}"))]

    def assert_runs_as(self, joins, query, settings=""):
        self.assertEqual(self.joins_of(query, settings), joins, f"{settings} {query}")
        self.assertEqual(sorted(self.sql(settings + query).splitlines()), self.expected(query), query)

    def assert_right_every_way(self, query, settings=""):
        """Its first column is c0."""
        script = ""
        for strategy in STRATEGIES:
            script += "RESET; SET hive.cli.print.header=true;" + settings
            script += "".join(f"SET {setting};" for setting in strategy.settings) + query + ";"
        for strategy, rows in zip(STRATEGIES, results_in(self.sql(script)), strict=True):
            self.assertEqual(rows, self.expected(query), f"{strategy.name}: {query}")
