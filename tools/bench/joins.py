"""Times joins of orders and lineitem, bucketed and sorted on the key, under each strategy and in DuckDB."""

import argparse
import subprocess
import sys
from pathlib import Path

from .answers import first_difference
from .dataset import Dataset
from .engines import measure_command, measure_peer_on_files

BUCKETS = 16
KEYS = {"orders": "o_orderkey", "lineitem": "l_orderkey"}
JOIN = "FROM orders JOIN lineitem ON o_orderkey = l_orderkey"
QUERIES = {
    "sums": f"SELECT count(*), sum(l_extendedprice), sum(o_totalprice) {JOIN}",
    "groups": f"SELECT o_orderpriority, count(*), sum(l_quantity) {JOIN} GROUP BY o_orderpriority ORDER BY 1",
}
STRATEGIES = {
    "automatic": [],
    "bucket map join": ["hive.optimize.bucketmapjoin=true"],
    "map join": ["jaldi.buckets.trusted=false"],
    "shuffle join": ["hive.auto.convert.join=false"],
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.joins", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--scale", default="10")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5, help="a time is the median of this many")
    return parser.parse_args()


def _bucketed_warehouse(jaldi: Path, dataset: Dataset) -> Path:
    warehouse = dataset.root.resolve() / f"tpch-sf{dataset.scale}-bucketed"
    if warehouse.exists():
        return warehouse
    dataset.generate()
    script = ["CREATE DATABASE plain; USE plain;", dataset.hive_ddl()]
    for table, key in KEYS.items():
        script.append(
            f"CREATE TABLE default.{table} ({dataset.hive_columns(table)}) "
            f"CLUSTERED BY ({key}) SORTED BY ({key}) INTO {BUCKETS} BUCKETS "
            "STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='SNAPPY'); "
            f"INSERT OVERWRITE TABLE default.{table} SELECT * FROM {table};"
        )
    unfinished = warehouse.with_name(warehouse.name + ".unfinished")
    options = ["-S", "--warehouse", str(unfinished), "--hivevar", f"root={dataset.folder.resolve()}"]
    subprocess.run([jaldi, *options], input="\n".join(script), text=True, check=True)
    return unfinished.rename(warehouse)


def main() -> int:
    arguments = _parse_arguments()
    jaldi = arguments.jaldi.resolve()
    warehouse = _bucketed_warehouse(jaldi, Dataset(arguments.data, arguments.scale))
    files = {table: str(warehouse / table / "0*") for table in KEYS}
    command: list[str | Path] = [jaldi, "-S", "--warehouse", warehouse, "--threads", str(arguments.threads)]

    print(f"\n| {'query':<6} | {'plan':<15} | seconds | this / automatic |")
    print(f"| {'---':<6} | {'---':<15} | {'---:':>7} | {'---:':>16} |")
    for name, sql in QUERIES.items():
        results = {}
        for strategy, settings in STRATEGIES.items():
            options = [part for setting in settings for part in ("--hiveconf", setting)]
            results[strategy] = measure_command([*command, *options, "-e", sql], arguments.runs)
        results["DuckDB"] = measure_peer_on_files("duckdb", files, sql, arguments.threads, arguments.runs)
        for plan, result in results.items():
            ratio = result.seconds / results["automatic"].seconds
            print(f"| {name:<6} | {plan:<15} | {result.seconds:>7.3f} | {ratio:>16.2f} |")
            if difference := first_difference(results["DuckDB"].rows, result.rows):
                print(f"{name}, {plan}: the answer is not DuckDB's: {difference}", file=sys.stderr)
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
