"""Times loads of TPC-H's lineitem from text into partitioned Parquet, beside DuckDB's partitioned COPY."""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow.parquet

from .dataset import Dataset
from .engines import EngineError, Measurement, measure_command, measure_peer_on_files

CHECK = "SELECT part, count(*), sum(l_orderkey), sum(length(l_comment)) FROM {} GROUP BY part ORDER BY part"


@dataclass(frozen=True)
class Layout:
    name: str
    partition: str
    buckets: int = 0


# DuckDB has no buckets, so it writes the partitions alone.
LAYOUTS = (
    Layout("7 years, 16 buckets", "year(l_shipdate)", 16),
    Layout("84 months, 8 buckets", "year(l_shipdate) * 100 + month(l_shipdate)", 8),
    Layout("84 months", "year(l_shipdate) * 100 + month(l_shipdate)"),
    Layout("10,000 partitions", "l_partkey % 10000"),
)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.load", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--scale", default="10")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    parser.add_argument("--layouts", type=int, nargs="+", default=range(len(LAYOUTS)), help="by position")
    parser.add_argument("--no-peer", action="store_true", help="DuckDB only checks the answers")
    return parser.parse_args()


def _median_into(folder: Path, load: Callable[[], Measurement], runs: int) -> Measurement:
    """Each run starts without the folder, and the last one's files stay."""
    results = []
    for _ in range(runs):
        shutil.rmtree(folder, ignore_errors=True)
        results.append(load())
    return Measurement(statistics.median(r.seconds for r in results), max(r.peak_bytes for r in results), [])


def _duckdb(sql: str, threads: int) -> Measurement:
    return measure_peer_on_files("duckdb", {}, sql, threads, 1)


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _duckdb_rows(dataset: Dataset, layout: Layout) -> str:
    columns = ", ".join(f"'{name}': '{kind}'" for name, kind in dataset.columns("lineitem"))
    return f"""(SELECT * EXCLUDE (nothing), {layout.partition} AS part
        FROM read_csv({_literal(dataset.folder / "lineitem/*")}, delim = '|', quote = '', header = false,
                      auto_detect = false, columns = {{{columns}, 'nothing': 'STRING'}}))"""


def _load_with_jaldi(jaldi: list[str | Path], dataset: Dataset, layout: Layout) -> Measurement:
    columns = dataset.hive_columns("lineitem")
    buckets = f"CLUSTERED BY (l_orderkey) INTO {layout.buckets} BUCKETS" if layout.buckets else ""
    script = f"""{dataset.hive_ddl()}
        CREATE TABLE loaded ({columns}) PARTITIONED BY (part INT) {buckets}
        STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'SNAPPY');
        INSERT OVERWRITE TABLE loaded SELECT *, {layout.partition} FROM lineitem"""
    return measure_command([*jaldi, "--hivevar", f"root={dataset.folder.resolve()}", "-e", script], 1)


def _measure(arguments: argparse.Namespace, dataset: Dataset, layout: Layout, scratch: Path) -> bool:
    warehouse, copied = scratch / "warehouse", scratch / "duckdb"
    jaldi = [arguments.jaldi, "-S", "--warehouse", warehouse, "--threads", str(arguments.threads)]
    ours = _median_into(warehouse, partial(_load_with_jaldi, jaldi, dataset, layout), arguments.runs)
    files = list((warehouse / "loaded").glob("*/*"))
    most_files = max(Counter(file.parent for file in files).values())
    row_groups = sum(pyarrow.parquet.read_metadata(file).num_row_groups for file in files)
    cells = [
        f"{ours.seconds:.2f}",
        str(ours.peak_bytes >> 20),
        f"{len(files)} ({most_files})",
        str(row_groups),
    ]

    rows = _duckdb_rows(dataset, layout)
    copy = f"COPY {rows} TO {_literal(copied)} (FORMAT parquet, COMPRESSION snappy, PARTITION_BY (part))"
    try:
        if not arguments.no_peer:
            peer = _median_into(copied, partial(_duckdb, copy, arguments.threads), arguments.runs)
            cells += [f"{peer.seconds:.2f}", str(peer.peak_bytes >> 20), f"{peer.seconds / ours.seconds:.2f}"]
    except EngineError as error:
        print(f"DuckDB failed: {error}", file=sys.stderr)
    print(f"| {layout.name} | {' | '.join(cells)} |", flush=True)

    written = f"read_parquet({_literal(warehouse / 'loaded/*/*')}, hive_partitioning = true)"
    source = f"(SELECT *, {layout.partition} AS part FROM {_literal(dataset.as_parquet.file('lineitem'))})"
    return _duckdb(CHECK.format(written), 2).rows == _duckdb(CHECK.format(source), 2).rows


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data, arguments.scale, "text")
    dataset.generate()
    print(
        "| layout | seconds | MiB | files (most in a folder) | row groups | DuckDB's seconds | MiB | ratio |"
    )
    print("| --- |" + " ---: |" * 7)
    for position in arguments.layouts:
        with tempfile.TemporaryDirectory(dir=arguments.data) as scratch:
            if not _measure(arguments, dataset, LAYOUTS[position], Path(scratch)):
                print("DuckDB reads other rows from jaldi's files than were loaded", file=sys.stderr)
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
