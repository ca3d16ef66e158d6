"""Times shuffle joins and aggregations with 90% of the rows on one key, or NULL, against even keys.

It also reports the largest of 16 tasks against the mean, and fails unless the answers are DuckDB's.
"""

import argparse
import re
import sys
from pathlib import Path

from .answers import first_difference
from .engines import measure_command, measure_peer_on_files
from .tables import generate_table, with_tables

KEYS = {
    "even": "hash(i) % {keys}",
    "one key": "if(hash(-i) % 10 = 0, hash(i) % {keys}, 7)",
    "NULL": "if(hash(-i) % 10 = 0, hash(i) % {keys}, NULL)",
}
QUERIES = {
    "inner join": "SELECT count(*), sum(f.v + d.v) FROM fact f JOIN dim d ON f.k = d.k",
    "left join": "SELECT count(*), sum(f.v), sum(d.v) FROM fact f LEFT JOIN dim d ON f.k = d.k",
    "right join": "SELECT count(*), sum(f.v), sum(d.v) FROM fact f RIGHT JOIN dim d ON f.k = d.k",
    "full join": "SELECT count(*), sum(f.v), sum(d.v) FROM fact f FULL JOIN dim d ON f.k = d.k",
    "semi join": "SELECT count(*), sum(v) FROM dim d WHERE EXISTS (SELECT 1 FROM fact f WHERE f.k = d.k)",
    "sum": "SELECT count(*), max(x) FROM (SELECT sum(v) AS x FROM fact GROUP BY k) t",
    "count distinct": "SELECT count(*), max(x) FROM (SELECT count(DISTINCT v) AS x FROM fact GROUP BY k) t",
    "collect_set": "SELECT count(*), max(x) FROM (SELECT size(collect_set(v)) AS x FROM fact GROUP BY k) t",
}
SHUFFLE = "SET hive.auto.convert.join=false; SET jaldi.join.filters.enabled=false;"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.skew", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=list(QUERIES))
    return parser.parse_args()


def _largest_task(command: list[str | Path], settings: str, sql: str) -> float:
    """In rows, against the mean of its vertex. Vertices with under a thousand rows do not count."""
    rows = measure_command([*command, "-e", f"{SHUFFLE} {settings} EXPLAIN ANALYZE {sql}"], 1).rows
    report = " ".join(word for row in rows for line in row for word in line.split())
    return max(map(float, re.findall(r"\d,\d+ rows in[^]]* ([\d.]+)x in rows", report)), default=1.0)


def main() -> int:
    arguments = _parse_arguments()
    keys = arguments.rows // 10
    dim = generate_table(arguments.data, "i AS k, i % 1000 AS v", keys)
    jaldi: list[str | Path] = [arguments.jaldi, "-S", "--warehouse", arguments.data / "warehouse"]
    print("| query | keys | seconds | time / even | DuckDB / this | skew, 16 threads | skew, 16 reducers |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for name in arguments.queries:
        seconds = {}
        for shape, key in KEYS.items():
            columns = f"({key.format(keys=keys)})::BIGINT AS k, i AS v"
            files = {"fact": generate_table(arguments.data, columns, arguments.rows), "dim": dim}
            sql = with_tables(files, QUERIES[name])
            ours = measure_command(
                [*jaldi, "--threads", arguments.threads, "-e", SHUFFLE + sql], arguments.runs
            )
            peer_sql = QUERIES[name].replace("size(collect_set(v))", "len(list(DISTINCT v))")
            duckdb = measure_peer_on_files("duckdb", files, peer_sql, int(arguments.threads), 1)
            if difference := first_difference(duckdb.rows, ours.rows):
                print(f"{name}, {shape}: the answer is not DuckDB's: {difference}", file=sys.stderr)
                return 1
            seconds[shape] = ours.seconds
            figures = [
                ours.seconds,
                ours.seconds / seconds["even"],
                duckdb.seconds / ours.seconds,
                _largest_task([*jaldi, "--threads", "16"], "", sql),
                _largest_task(jaldi, "SET mapreduce.job.reduces=16;", sql),
            ]
            print(
                f"| {name} | {shape} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |",
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
