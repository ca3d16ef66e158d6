"""Times the planning of very large statements in jaldi and in DuckDB, and fails if an answer is wrong."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from .engines import measure_command


@dataclass(frozen=True)
class Case:
    """Statements that both engines take, and the one row that the query gives."""

    setup: str
    query: str
    answer: list[int]


NUMBERS = "CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 1), (2, 2), (3, 4);"


def _union(branches: int) -> Case:
    selects = " UNION ALL ".join(f"SELECT a + {i} AS n FROM t WHERE b = 1" for i in range(branches))
    return Case(NUMBERS, f"SELECT count(*), max(n) FROM ({selects}) u", [branches, branches])


def _wide_table(columns: int) -> Case:
    definitions = ", ".join(f"c{i} INT" for i in range(columns))
    values = ", ".join(map(str, range(columns)))
    setup = f"CREATE TABLE wide ({definitions}); INSERT INTO wide VALUES ({values}); {NUMBERS}"
    computed = ", ".join(f"c{i} + a AS d{i}" for i in range(columns))
    query = f"SELECT * FROM (SELECT {computed} FROM wide JOIN t ON c1 = b) w WHERE d0 > 0 ORDER BY d1"
    return Case(setup, query, list(range(1, columns + 1)))


def _in_list(values: int) -> Case:
    evens = ", ".join(str(2 * i) for i in range(values))
    return Case(NUMBERS, f"SELECT count(*) FROM t WHERE b IN ({evens})", [2])


def _join(tables: int) -> Case:
    """Each table joins one of the earlier ones, which makes a tree of stars and chains."""
    joins = " ".join(f"JOIN t t{i} ON t{i}.a = t{i // 3}.b" for i in range(1, tables))
    return Case(NUMBERS, f"SELECT count(*) FROM t t0 {joins}", [2])


# The sizes that must plan in a second, and how many times that shows the growth.
KINDS: dict[str, tuple[Callable[[int], Case], int, int]] = {
    "UNION ALL branches": (_union, 1_000, 10),
    "columns": (_wide_table, 5_000, 10),
    "values in an IN list": (_in_list, 100_000, 10),
    "joined tables": (_join, 50, 5),
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.planning", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    return parser.parse_args()


def _jaldi_seconds(program: Path, case: Case, runs: int) -> float:
    """From the start of `jaldi plan` to its exit."""
    with tempfile.TemporaryDirectory() as scratch:
        setup, query = Path(scratch, "setup.hql"), Path(scratch, "query.hql")
        setup.write_text(case.setup)
        query.write_text(case.query)
        options: list[str | Path] = ["-S", "--warehouse", Path(scratch, "warehouse")]
        rows = measure_command([program, *options, "-i", setup, "-f", query], 1).rows
        if rows != [[str(value) for value in case.answer]]:
            sys.exit(f"the answer is wrong: {str(rows)[:200]}")
        return measure_command([program, "plan", *options, "-f", query], runs).seconds


def _duckdb_seconds(case: Case) -> float:
    with duckdb.connect(config={"max_expression_depth": 100_000}) as database:
        database.execute(case.setup)
        start = time.perf_counter()
        database.execute(f"EXPLAIN (FORMAT json) {case.query}")
        return time.perf_counter() - start


def main() -> int:
    arguments = _parse_arguments()
    program = arguments.jaldi.resolve()
    print(f"| {'statement':<30} | seconds | DuckDB's time / this | {'larger':>9} | seconds |")
    print(f"| {'---':<30} | {'---:':>7} | {'---:':>20} | {'---:':>9} | {'---:':>7} |")
    for name, (make, size, factor) in KINDS.items():
        seconds = _jaldi_seconds(program, make(size), arguments.runs)
        ratio = _duckdb_seconds(make(size)) / seconds
        larger = _jaldi_seconds(program, make(size * factor), 1)
        title = f"{size:,} {name}"
        print(f"| {title:<30} | {seconds:>7.3f} | {ratio:>20.2f} | {size * factor:>9,} | {larger:>7.3f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
