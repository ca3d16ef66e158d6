"""Times ORDER BY against DuckDB and Polars, and fails unless the last rows are DuckDB's.

Every engine sorts the whole table. The peers keep the result as Arrow; jaldi skips all but its last rows.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .engines import measure_command, measure_peer_on_files
from .tables import generate_table, with_tables

NUMBER = "(hash(i) >> 1)::BIGINT"
# The columns, and the order.
TABLES = {
    "integers": (f"{NUMBER} AS k", "k"),
    "strings": ("md5(i::VARCHAR) AS k", "k"),
    "three keys": (
        f"'region ' || hash(-i) % 50 AS a, (hash(3 * i) % 2000)::INT AS b, {NUMBER} AS k",
        "a, b DESC, k",
    ),
    "wide rows": (
        f"{NUMBER} AS k, md5(i::VARCHAR) AS s, 'name ' || i % 1000 AS t, "
        + ", ".join(f"i * {factor} AS c{factor}" for factor in range(1, 7)),
        "k",
    ),
}
CHECKED_ROWS = 100


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.sort", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="0", help="jaldi's memory limit")
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    return parser.parse_args()


def main() -> int:
    arguments = _parse_arguments()
    print("| table | seconds | on one thread | into Parquet | peak MiB | DuckDB / this | Polars / this |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for name in arguments.tables:
        columns, order = TABLES[name]
        files = {"t": generate_table(arguments.data, columns, arguments.rows)}
        sql = f"SELECT * FROM t ORDER BY {order}"
        tail = with_tables(files, f"{sql} LIMIT {CHECKED_ROWS} OFFSET {arguments.rows - CHECKED_ROWS}")
        store = f"DROP TABLE IF EXISTS s; CREATE TABLE s STORED AS PARQUET AS {with_tables(files, sql)}"
        with tempfile.TemporaryDirectory() as warehouse:
            jaldi = [arguments.jaldi, "-S", "--warehouse", warehouse, "--memory", arguments.memory]
            ours, alone, stored = (
                measure_command([*jaldi, "--threads", str(threads), "-e", statement], arguments.runs)
                for threads, statement in [(arguments.threads, tail), (1, tail), (arguments.threads, store)]
            )
        duckdb, polars = (
            measure_peer_on_files(peer, files, sql, arguments.threads, arguments.runs, last_rows=CHECKED_ROWS)
            for peer in ["duckdb", "polars"]
        )
        if difference := first_difference(duckdb.rows, ours.rows):
            print(f"{name}: the answer is not DuckDB's: {difference}", file=sys.stderr)
            return 1
        print(
            f"| {name} | {ours.seconds:.2f} | {alone.seconds:.2f} | {stored.seconds:.2f} "
            f"| {ours.peak_bytes >> 20} "
            f"| {duckdb.seconds / ours.seconds:.2f} | {polars.seconds / ours.seconds:.2f} |",
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
