"""Random joins give DuckDB's rows under every strategy, spilling or not, and counters show what ran.

JALDI_RANDOM_JOINS is the number of queries, and JALDI_RANDOM_SEED the seed of the first set of tables.
"""

import collections
import json
import os
import re
import sys
import unittest
from dataclasses import dataclass

import duckdb
from jaldi_case import JaldiCase
from random_joins import UNHASHED_TYPES, World, to_duckdb

QUERIES = int(os.environ.get("JALDI_RANDOM_JOINS", "300"))
FIRST_SEED = int(os.environ.get("JALDI_RANDOM_SEED", "0"))
QUERIES_OF_WORLD = 25
MOST_ROWS = 2000
JOIN_COUNTERS = {"MAP_JOIN_TASKS", "HASH_JOIN_TASKS", "MERGE_JOIN_TASKS", "NESTED_LOOP_TASKS"}


def is_usable(table, query):
    """Whether its buckets could serve the query's join."""
    types = {other.key_type for other in query.pair}
    columns = set(table.bucket_columns)
    is_hashed_as_it_is = "k" not in columns or (len(types) == 1 and not types & UNHASHED_TYPES)
    return table.buckets > 0 and columns <= set(query.keys) and is_hashed_as_it_is


def has_buckets(query):
    return any(is_usable(table, query) for table in query.pair)


def has_sorted_buckets(query):
    first, second = query.pair
    count = len(first.bucket_columns)
    return (
        is_usable(first, query)
        and (first.bucket_columns, first.version) == (second.bucket_columns, second.version)
        and max(first.buckets, second.buckets) % min(first.buckets, second.buckets) == 0
        and first.sorted_by[:count] == second.sorted_by[:count]
        and {column.split()[0] for column in first.sorted_by[:count]} == set(first.bucket_columns)
    )


@dataclass(frozen=True)
class Strategy:
    name: str
    settings: tuple = ()
    hint: str = ""
    # What must count, and whether buckets must be read, in a query for which `is_legal` holds.
    counter: str = ""
    reads_buckets: bool = False
    is_legal: object = lambda query: True


SHUFFLE = "hive.auto.convert.join=false"
STRATEGIES = [
    Strategy("automatic"),
    Strategy("map", hint="BROADCAST", counter="MAP_JOIN_TASKS"),
    Strategy("shuffle hash", (SHUFFLE,), counter="HASH_JOIN_TASKS"),
    Strategy(
        "shuffle merge", (SHUFFLE, "spark.sql.join.preferSortMergeJoin=true"), counter="MERGE_JOIN_TASKS"
    ),
    Strategy("nested loop", hint="SHUFFLE_REPLICATE_NL", counter="NESTED_LOOP_TASKS"),
    Strategy("bucket map", ("hive.optimize.bucketmapjoin=true",), "", "HASH_JOIN_TASKS", True, has_buckets),
    Strategy(
        "sort-merge-bucket",
        ("hive.optimize.bucketmapjoin=true", "hive.optimize.bucketmapjoin.sortedmerge=true"),
        counter="MERGE_JOIN_TASKS",
        reads_buckets=True,
        is_legal=has_sorted_buckets,
    ),
]
RUNS = [(strategy, spills) for strategy in STRATEGIES for spills in (False, True)]


def spelled(value):
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def results_in(output):
    """Each statement's sorted lines. Its header parts it from the one before."""
    return [sorted(part.splitlines()) for part in re.split(r"^c0\b.*\n", output, flags=re.M)[1:]]


def counters_in(trace):
    """For each DAG, the counters of each vertex. Only those events are parsed, for speed."""
    dags = collections.defaultdict(list)
    for line in trace.splitlines():
        if '"counters"' in line:
            event = json.loads(line.strip(","))
            dags[event["pid"]].append(event["args"]["counters"])
    return [dags[number] for number in sorted(dags)]


class RandomJoinTest(JaldiCase):
    def setUp(self):
        super().setUp()
        self.proofs = collections.Counter()

    def answered_queries(self, world, count):
        """With DuckDB's lines, and for a pair of tables whether any rows match."""
        with duckdb.connect(config={"threads": 1}) as peer:
            for table in world.tables:
                peer.execute(";".join(table.duckdb_statements()))
            while count > 0:
                query = world.draw_query()
                try:
                    rows = peer.execute(query.duckdb()).fetchall()
                except duckdb.InternalException:
                    continue  # Its planner trips over about one query in five thousand.
                if len(rows) > MOST_ROWS:
                    continue
                has_match = False
                if query.pair and all(table.real_layout is None for table in query.pair):
                    pairs = f"FROM {query.pair[0].name} a, {query.pair[1].name} b WHERE {query.condition}"
                    has_match = peer.execute(to_duckdb(f"SELECT count(*) {pairs}")).fetchone()[0] > 0
                yield query, sorted("\t".join(map(spelled, row)) for row in rows), has_match
                count -= 1

    def check_counters(self, strategy, spills, vertices, title):
        joins = [vertex for vertex in vertices if JOIN_COUNTERS & vertex.keys()]
        self.assertEqual([JOIN_COUNTERS & vertex.keys() for vertex in joins], [{strategy.counter}], title)
        self.assertEqual(any("BUCKET_ROWS" in vertex for vertex in vertices), strategy.reads_buckets, title)
        self.assertEqual(joins[0].get("SPILLED_BYTES", 0) > 0, spills, title)
        self.proofs[strategy.name, spills] += 1

    def check_world(self, seed, count):
        world = World(seed)
        folder = self.folder / str(seed)
        folder.mkdir()
        options = ["-S", "--warehouse", folder / "warehouse", "--hivevar", f"dir={folder}"]
        setup = [statement for table in world.tables for statement in table.hive_statements()]
        self.output(*options, given=";\n".join(setup))

        machine = {
            "jaldi.threads": world.draw.choice([1, 1, 2, 3]),
            "jaldi.batch.rows": world.draw.choice([3, 16, 4096]),
            "jaldi.edge.buffer.pages": world.draw.choice([1, 8]),
            "mapreduce.job.reduces": world.draw.choice([-1, -1, 3]),
            "hive.cli.print.header": "true",
        }
        options += [part for item in machine.items() for part in ("--hiveconf", "{}={}".format(*item))]
        cases = list(self.answered_queries(world, count))
        script = []
        for strategy, spills in RUNS:
            script += [
                "RESET",
                *(f"SET {item}" for item in (*strategy.settings, f"jaldi.spill.force={spills}")),
            ]
            script += [query.hive(strategy.hint) for query, _, _ in cases]
        (folder / "script.hql").write_text(";\n".join(script))
        run = self.run_jaldi(*options, "--trace", folder / "trace.json", "-f", folder / "script.hql")
        self.assertEqual(run.returncode, 0, f"seed {seed}, {machine}: {run.stderr[-2000:]}")
        if all(table.real_layout is None for table in world.tables):
            self.assertNotIn("running again", run.stderr, f"seed {seed}")

        planned = [(run, case) for run in RUNS for case in cases]
        seen = zip(
            planned, results_in(run.stdout), counters_in((folder / "trace.json").read_text()), strict=True
        )
        for ((strategy, spills), (query, expected, has_match)), rows, vertices in seen:
            title = f"seed {seed}, {strategy.name}, spills: {spills}, {machine}: {query.hive(strategy.hint)}"
            self.assertEqual(rows, expected, title)
            if has_match and strategy.counter and strategy.is_legal(query):
                self.check_counters(strategy, spills, vertices, title)

    def test_every_strategy_gives_duckdbs_rows(self):
        for number, first in enumerate(range(0, QUERIES, QUERIES_OF_WORLD)):
            with self.subTest(seed=FIRST_SEED + number):
                self.check_world(FIRST_SEED + number, min(QUERIES_OF_WORLD, QUERIES - first))
        print(f"{QUERIES} queries; runs that counters proved: {dict(self.proofs)}", file=sys.stderr)
        for strategy, spills in RUNS:
            self.assertTrue(not strategy.counter or self.proofs[strategy.name, spills], strategy.name)


if __name__ == "__main__":
    unittest.main()
