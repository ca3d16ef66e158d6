"""Random queries of grouping sets, set operations, WITH queries and subqueries give DuckDB's rows.

JALDI_RANDOM_QUERIES is their number, and JALDI_RANDOM_SEED the seed.
"""

import os
import random
import re
import unittest

import duckdb
from jaldi_case import JaldiCase

QUERIES = int(os.environ.get("JALDI_RANDOM_QUERIES", "200"))
SEED = int(os.environ.get("JALDI_RANDOM_SEED", "0"))
SETTINGS = [
    "jaldi.optimizer.enabled=true",
    "jaldi.optimizer.enabled=false",
    "hive.optimize.cte.materialize.threshold=2; SET hive.optimize.cte.materialize.full.aggregate.only=false",
    "hive.auto.convert.join=false; SET mapreduce.job.reduces=3",
]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]


class Generator:
    """Every relation has the integer columns a, b and c."""

    def __init__(self, draw):
        self.draw = draw
        self.pick = lambda *choices: draw.choice(choices)
        self.names = ["t0", "t1", "t2"]

    def column(self, alias):
        return f"{alias}.{self.pick(*'abc')}"

    def test(self, alias):
        column, number = self.column(alias), self.draw.randrange(5)
        return self.pick(
            f"{column} {self.pick(*COMPARISONS)} {number}",
            f"{column} {self.pick('IS', 'IS NOT')} NULL",
            f"({column} = {number} OR {self.column(alias)} > 1 AND {self.column(alias)} < 3)",
        )

    def subquery_test(self):
        correlation = f"{self.column('i')} {self.pick('=', '=', '<')} {self.column('x')}"
        rows = f"FROM {self.pick(*self.names)} i WHERE {self.pick(correlation, self.test('i'))}"
        first = f"ORDER BY i.b DESC NULLS LAST LIMIT {self.pick(1, 2)} OFFSET {self.pick(0, 1)}"
        return self.pick(
            f"x.a {self.pick(*COMPARISONS)} {self.pick('ANY', 'ALL')} (SELECT i.b {rows})",
            f"x.b IN (SELECT i.b {rows} {first})",
            f"x.c < (SELECT max(n) FROM (SELECT count(*) AS n {rows} GROUP BY ROLLUP (i.a)) r)",
            f"NOT EXISTS (SELECT i.a {rows} EXCEPT ALL SELECT j.a FROM t0 j WHERE j.b = x.b)",
        )

    def grouped(self, source):
        keys = self.pick("x.a, x.b", "ROLLUP (x.a, x.b)", "CUBE (x.a, x.b)", "x.b, ROLLUP (x.a)")
        keys = self.pick(keys, keys, "GROUPING SETS (x.a, x.b, ())")
        measure = self.pick("count(*)", "sum(x.c)", "min(x.a)", "count(DISTINCT x.c)", "floor(avg(x.c) * 7)")
        other = self.pick("0", "grouping(x.b, x.a)", "count(DISTINCT x.b)", "count(*) FILTER (WHERE x.c > 1)")
        return f"SELECT x.a, x.b, CAST({measure} + {other} AS int) AS c FROM {source} x GROUP BY {keys}"

    def source(self, depth):
        return f"({self.query(depth - 1)})" if depth > 0 and self.pick(0, 1) else self.pick(*self.names)

    def query(self, depth):
        source, kind = self.source(depth), self.draw.randrange(7)
        if kind < 2:
            return self.grouped(source)
        if kind == 2:
            operator = self.pick("UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
            other = f"SELECT * FROM {self.source(depth)} y WHERE {self.test('y')}"
            return f"SELECT * FROM {source} x WHERE {self.test('x')} {operator} {other}"
        if kind == 3:
            join = f"{self.pick('INNER', 'LEFT', 'FULL')} JOIN {self.source(depth)} y ON x.a = y.b"
            return f"SELECT x.a, y.c AS b, x.c FROM {source} x {join} WHERE {self.test(self.pick('x', 'y'))}"
        if kind == 4:
            return f"SELECT x.a, x.b, CAST({self.subquery_test()} AS int) AS c FROM {source} x"
        if kind == 5:
            totals = [
                f"(SELECT {self.pick('count', 'max')}({self.column('i')}) FROM t1 i {where})"
                for where in self.draw.choices(["", f"WHERE {self.test('i')}"], k=2)
            ]
            return f"SELECT x.a, CAST({totals[0]} AS int) AS b, CAST({totals[1]} AS int) AS c FROM {source} x"
        return f"SELECT * FROM {source} x WHERE {self.pick(self.test('x'), self.subquery_test())}"

    def statement(self):
        definitions = []
        for number in range(2):
            definitions.append(f"w{number} AS ({self.query(1)})")
            self.names += [f"w{number}"] * 3
        return f"WITH {', '.join(definitions)} SELECT a AS c0, b, c FROM ({self.query(2)}) q"


class RandomQueryTest(JaldiCase):
    def test_rows_are_duckdbs(self):
        draw = random.Random(SEED)
        setup = []
        for number, size in enumerate([6, 12, 20]):
            rows = ", ".join(f"({', '.join(draw.choices([*'01234', 'NULL'], k=3))})" for _ in range(size))
            setup += [f"CREATE TABLE t{number} (a int, b int, c int)", f"INSERT INTO t{number} VALUES {rows}"]
        self.output(given=";\n".join(setup))
        queries = [Generator(draw).statement() for _ in range(QUERIES)]
        with duckdb.connect(config={"threads": 1}) as peer:
            peer.execute(";".join(setup))
            answers = [peer.execute(query).fetchall() for query in queries]

        for settings in SETTINGS:
            script = ";\n".join([f"SET {settings}", "SET hive.cli.print.header=true", *queries])
            results = re.split(r"^c0\b.*\n", self.output("-S", given=script), flags=re.MULTILINE)[1:]
            for query, answer, result in zip(queries, answers, results, strict=True):
                expected = ["\t".join(map(str, row)).replace("None", "NULL") for row in answer]
                self.assertEqual(sorted(result.splitlines()), sorted(expected), f"{settings}: {query}")


if __name__ == "__main__":
    unittest.main()
