"""Times queries over TPC-H's lineitem as text, CSV and JSON lines, beside DuckDB and Polars."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .answers import first_difference
from .dataset import Dataset
from .engines import Measurement, measure_command

QUERIES = {
    "2 columns": (
        "SELECT l_returnflag, count(*) AS n, sum(l_partkey) AS s FROM {} GROUP BY l_returnflag "
        "ORDER BY l_returnflag"
    ),
    "7 columns": """
        SELECT l_returnflag, l_linestatus, count(*) AS n,
          avg(l_quantity + l_tax) AS q, avg(l_extendedprice * (1 - l_discount)) AS p
        FROM {} WHERE l_shipdate <= CAST('1998-09-02' AS date)
        GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus""",
}


@dataclass(frozen=True)
class Case:
    name: str
    file: str
    # DuckDB's options to write the file.
    options: str
    # How the table is stored, or None for a query by path.
    storage: str | None


CASES = [
    Case(
        "text table",
        "text.tbl",
        "FORMAT csv, DELIMITER '|', HEADER false, QUOTE ''",
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'",
    ),
    Case(
        "OpenCSV table",
        "quoted.csv",
        "FORMAT csv, HEADER false, FORCE_QUOTE *",
        "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
    ),
    Case("CSV by path", "plain.csv", "FORMAT csv", None),
    Case("JSON table", "lines.json", "FORMAT json", "STORED AS JSONFILE"),
    Case("JSON by path", "lines.json", "FORMAT json", None),
]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.text_formats", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    return parser.parse_args()


def _generate(dataset: Dataset, case: Case) -> Path:
    import duckdb

    path = (dataset.root / f"lineitem-sf{dataset.scale}-{case.file.replace('.', '-')}" / case.file).resolve()
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_name("_unfinished")
        duckdb.execute(
            f"COPY (FROM read_parquet($rows)) TO $file ({case.options})",
            {"rows": str(dataset.file("lineitem")), "file": str(unfinished)},
        )
        unfinished.rename(path)
    return path


def _peer_rows(peer: str, path: str, names: list[str] | None, sql: str, threads: int) -> Any:
    """Both peers infer the types, which takes them a few milliseconds."""
    is_json = path.endswith(".json")
    separator = "|" if path.endswith(".tbl") else ","
    if peer == "duckdb":
        import duckdb

        connection = duckdb.connect(config={"threads": threads})
        options = f", names = {names}, header = false, delim = '{separator}'" if names else ""
        source = "read_json($path)" if is_json else f"read_csv($path{options})"
        return connection.execute(sql.format(source), {"path": path}).fetchall()
    import polars

    if is_json:
        frame = polars.scan_ndjson(path, schema_overrides={"l_shipdate": polars.Date})
    else:
        frame = polars.scan_csv(
            path, separator=separator, has_header=not names, new_columns=names, try_parse_dates=True
        )
    return polars.SQLContext(t=frame).execute(sql.format("t")).collect(engine="streaming").rows()


def serve_peer() -> None:
    """Runs in a process of its own. The import is not timed."""
    runs, *request = json.load(sys.stdin)
    __import__(request[0])
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        rows = _peer_rows(*request)
        seconds.append(time.perf_counter() - start)
    json.dump([statistics.median(seconds), [[str(value) for value in row] for row in rows]], sys.stdout)


def _measure_peer(
    peer: str, path: Path, names: list[str] | None, sql: str, arguments: argparse.Namespace
) -> Measurement:
    reply = subprocess.run(
        [sys.executable, "-c", f"from {__package__}.text_formats import serve_peer; serve_peer()"],
        input=json.dumps([arguments.runs, peer, str(path), names, sql, arguments.threads]),
        env=os.environ | {"POLARS_MAX_THREADS": str(arguments.threads)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    seconds, rows = json.loads(reply.stdout)
    return Measurement(seconds, 0, rows)


def _measure_jaldi(
    case: Case, path: Path, columns: str, sql: str, arguments: argparse.Namespace
) -> Measurement:
    with tempfile.TemporaryDirectory() as warehouse:
        command: list[str | Path] = [
            arguments.jaldi,
            "-S",
            "--warehouse",
            warehouse,
            f"--threads={arguments.threads}",
            "--hivevar",
            f"file={path}",
            "-e",
        ]
        source = f"{path.suffix[1:]}.`${{file}}`"
        if case.storage:
            subprocess.run(
                [*command, f"CREATE EXTERNAL TABLE t ({columns}) {case.storage} LOCATION '{path.parent}'"],
                check=True,
            )
            source = "t"
        if "OpenCSV" in case.name:  # Its columns are all strings.
            sql = sql.replace("sum(l_partkey)", "sum(CAST(l_partkey AS bigint))")
        return measure_command([*command, sql.format(source)], arguments.runs)


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data, arguments.scale)
    dataset.generate()
    all_names = [name for name, _ in dataset.columns("lineitem")]
    print(f"| {'seconds':<26} |  jaldi | DuckDB | Polars | faster peer / jaldi |")
    print(f"| {'---':<26} |   ---: |   ---: |   ---: | {'---:':>19} |")
    for case in CASES:
        path = _generate(dataset, case)
        names = all_names if "HEADER false" in case.options else None
        for query, sql in QUERIES.items():
            ours = _measure_jaldi(case, path, dataset.hive_columns("lineitem"), sql, arguments)
            duckdb, polars = (
                _measure_peer(peer, path, names, sql, arguments) for peer in ("duckdb", "polars")
            )
            ratio = min(duckdb.seconds, polars.seconds) / ours.seconds
            times = " | ".join(f"{result.seconds:>6.3f}" for result in (ours, duckdb, polars))
            print(f"| {f'{case.name}, {query}':<26} | {times} | {ratio:>19.2f} |", flush=True)
            if difference := first_difference(duckdb.rows, ours.rows):
                print(f"the answer is not DuckDB's: {difference}", file=sys.stderr)
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
