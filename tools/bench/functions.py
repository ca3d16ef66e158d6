"""Times each family of functions beside DuckDB's equal, and fails on a wrong answer or a long time."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .engines import measure_command, measure_peer_on_files
from .function_cases import CASES, ROWS, Case

_MOST_TIMES_SLOWER = 1.5


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.functions", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    parser.add_argument("--match", default="", help="only the cases whose name matches this pattern")
    return parser.parse_args()


def generate_rows(folder: Path, rows: int) -> Path:
    import duckdb

    file = folder.resolve() / f"functions-{rows}.parquet"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(".part")
        duckdb.sql(ROWS.format(rows=rows)).write_parquet(str(unfinished))
        unfinished.rename(file)
    return file


def _run_case(case: Case, file: Path, warehouse: str, arguments: argparse.Namespace) -> str | None:
    """Prints its times, and gives what is wrong with it. jaldi's time includes the start of its process."""
    view = f"CREATE VIEW IF NOT EXISTS t AS SELECT * FROM parquet.`{str(file).replace('`', '``')}`"
    command: list[str | Path] = [arguments.jaldi, "-S", "--warehouse", warehouse]
    command += ["--threads", str(arguments.threads), "--hiveconf", "hive.local.time.zone=UTC", "-e"]
    measure_command([*command, view], runs=1)
    ours = measure_command([*command, case.jaldi], arguments.runs)
    theirs = measure_peer_on_files("duckdb", {"t": str(file)}, case.duckdb, arguments.threads, arguments.runs)
    ratio = ours.seconds / theirs.seconds
    print(f"| {case.name:<26} | {ours.seconds:>7.3f} | {theirs.seconds:>7.3f} | {ratio:>14.2f} |", flush=True)
    if difference := first_difference(theirs.rows, ours.rows):
        return f"{case.name}: the answer is not DuckDB's: {difference}"
    limit = 1 if case.must_win else _MOST_TIMES_SLOWER
    return f"{case.name}: {ratio:.2f} times DuckDB's time, and {limit} is the most" if ratio > limit else None


def main() -> int:
    arguments = _parse_arguments()
    file = generate_rows(arguments.data, arguments.rows)
    print(f"\n| {f'{arguments.rows:,} rows':<26} |   jaldi |  DuckDB | jaldi / DuckDB |")
    print(f"| {'---':<26} | {'---:':>7} | {'---:':>7} | {'---:':>14} |")
    with tempfile.TemporaryDirectory() as warehouse:
        chosen = [case for case in CASES if re.search(arguments.match, case.name)]
        faults = [fault for case in chosen if (fault := _run_case(case, file, warehouse, arguments))]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
