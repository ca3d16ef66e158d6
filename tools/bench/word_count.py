"""Times word count as a DAG file, through the C++ API and in DuckDB, and fails unless their answers agree."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .engines import Measurement, measure_command, measure_peer_on_files

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/dags/word_count.dag"
EXAMPLE_INPUT = Path("examples/data/river.txt")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.word_count", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="holds jaldi, word_count and zipf_text")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--bytes", type=int, default=10**9)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    return parser.parse_args()


def _generate_text(build: Path, folder: Path, size: int) -> Path:
    text = folder.resolve() / f"zipf-{size}.txt"
    if not text.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = text.with_suffix(".part")
        with unfinished.open("wb") as output:
            subprocess.run([build / "zipf_text", str(size)], stdout=output, check=True)
        unfinished.rename(text)
    return text


def _measure_duckdb(text: Path, threads: int, runs: int) -> Measurement:
    path = str(text).replace("'", "''")
    sql = f"""
        SELECT word, count(*) FROM (
          SELECT unnest(string_split(line, ' ')) AS word
          FROM read_csv('{path}', columns = {{'line': 'VARCHAR'}}, delim = '\t', quote = '', escape = '',
                        header = false, auto_detect = false))
        GROUP BY word"""
    return measure_peer_on_files("duckdb", {}, sql, threads, runs)


def _measure_dag_file(build: Path, text: Path, runs: int) -> Measurement:
    """The example runs as it is, in a folder where its input is a link to the text."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        EXAMPLE_INPUT.parent.mkdir(parents=True)
        EXAMPLE_INPUT.symlink_to(text)
        return measure_command([build / "jaldi", "run", "-S", EXAMPLE], runs)


def main() -> int:
    arguments = _parse_arguments()
    build = arguments.build.resolve()
    text = _generate_text(build, arguments.data, arguments.bytes)
    # jaldi takes a thread for each core that it may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    duckdb = _measure_duckdb(text, arguments.threads, arguments.runs)
    results = {
        "DuckDB, unsorted": duckdb,
        "DAG file, sorted": _measure_dag_file(build, text, arguments.runs),
        "C++ API, unsorted": measure_command([build / "word_count", text], arguments.runs),
    }

    print(f"\n| {f'word count, {arguments.bytes / 1e9:g} GB':<20} | seconds | DuckDB's time / this |")
    print(f"| {'---':<20} | {'---:':>7} | {'---:':>20} |")
    for name, result in results.items():
        print(f"| {name:<20} | {result.seconds:>7.3f} | {duckdb.seconds / result.seconds:>20.2f} |")
    expected = sorted(duckdb.rows)
    for name, result in results.items():
        if difference := first_difference(expected, sorted(result.rows)):
            print(f"{name}: the answer is not DuckDB's: {difference}", file=sys.stderr)
            return 1
    print(f"\nAll count the same {len(expected)} distinct words.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
