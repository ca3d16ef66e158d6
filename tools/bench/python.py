"""Times the Python package beside the C++ API and DuckDB. It fails if a time passes its limit."""

import argparse
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb
import jaldi

from .engines import measure_command
from .functions import generate_rows
from .suite import print_row

# What was timed, its seconds, and the most that it may take.
_Timing = tuple[str, float, float]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.python", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the command, in its build folder")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--rows", type=int, default=10**7)
    return parser.parse_args()


def _median_seconds(work: Callable[[], object], runs: int) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=runs))


def _small_queries(build: Path) -> Iterator[_Timing]:
    runs, allowance = 501, 0.001
    queries = {"a constant": "SELECT 1", "a small table": "SELECT k, sum(n) FROM small GROUP BY k"}
    with tempfile.TemporaryDirectory() as warehouse, jaldi.connect(warehouse) as hive:
        hive.sql(
            "CREATE TABLE small (k STRING, n INT); INSERT INTO small VALUES ('a', 1), ('b', 2), ('a', 3)"
        )
        for name, query in queries.items():
            in_cpp = float(
                measure_command([build / "query_bench", warehouse, str(runs), query], 1).rows[0][0]
            )
            in_python = _median_seconds(partial(lambda sql: hive.sql(sql).fetchall(), query), runs)
            yield f"{name}, over C++", in_python - in_cpp, allowance


def _to_pyarrow(file: Path) -> Iterator[_Timing]:
    runs = 5
    selections = {
        "numbers": "id, n, x",
        "strings": "word, line",
        "mixed": "id, price, d, ts, digits, numbers",
    }
    peer = duckdb.connect()
    peer.read_parquet(str(file)).create_view("t")
    with tempfile.TemporaryDirectory() as warehouse, jaldi.connect(warehouse) as hive:
        hive.set_variable("file", file)
        hive.sql("CREATE VIEW t AS SELECT * FROM parquet.`${file}`")
        for name, columns in selections.items():
            query = f"SELECT {columns} FROM t"
            ours = _median_seconds(partial(lambda sql: hive.sql(sql).to_arrow(), query), runs)
            theirs = _median_seconds(partial(lambda sql: peer.sql(sql).to_arrow_table(), query), runs)
            yield f"{name} to pyarrow", ours, theirs


def _as_a_test_does() -> None:
    with tempfile.TemporaryDirectory() as warehouse, jaldi.connect(warehouse) as hive:
        hive.sql("CREATE TABLE sales (city STRING, amount INT) STORED AS ORC")
        hive.sql("INSERT INTO sales VALUES ('Pune', 2), ('Pune', 3)")
        hive.sql("SELECT city, sum(amount) FROM sales GROUP BY city").fetchall()


def main() -> int:
    arguments = _parse_arguments()
    timings = [
        ("create, insert and query", _median_seconds(_as_a_test_does, 21), 0.05),
        *_small_queries(arguments.jaldi.parent),
        *_to_pyarrow(generate_rows(arguments.data, arguments.rows)),
    ]
    print_row("milliseconds", ["jaldi", "limit, or DuckDB"])
    print_row("---", ["---:"] * 2)
    for name, *times in timings:
        print_row(name, (f"{1000 * seconds:.2f}" for seconds in times))
    return 1 if any(seconds > limit for _, seconds, limit in timings) else 0


if __name__ == "__main__":
    sys.exit(main())
