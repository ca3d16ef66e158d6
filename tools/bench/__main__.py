"""Prints a table of TPC-H times, and fails unless jaldi gives DuckDB's answers."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .dataset import STORAGE_CLAUSES, Dataset, load_queries
from .engines import EngineError, Jaldi, Measurement, measure_peer
from .peer import PEERS

Results = dict[str, dict[int, Measurement]]


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--query-python", type=Path, required=True, help="a Python with DuckDB 1.1")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--scale", default="10")
    parser.add_argument(
        "--format", choices=STORAGE_CLAUSES, default="parquet", help="jaldi's; peers read Parquet"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="0", help="jaldi's memory limit")
    parser.add_argument("--runs", type=int, default=5, help="a time is the median of this many")
    parser.add_argument("--queries", type=int, nargs="+", default=range(1, 23))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--through-dag-file", action="store_true", help="`jaldi plan`, then time `jaldi run`")
    return parser.parse_args()


def _print_row(label: object, cells: list[str]) -> None:
    print(f"| {label!s:<18} | " + " | ".join(f"{cell:>10}" for cell in cells) + " |", flush=True)


def _print_summary(results: Results) -> None:
    """Each peer's ratios are over the queries that it ran."""
    ours = results["jaldi"]
    ratios = [[run.seconds / ours[query].seconds for query, run in runs.items()] for runs in results.values()]
    times = [[run.seconds for run in runs.values()] for runs in results.values()]
    peaks = [max((run.peak_bytes for run in runs.values()), default=0) for runs in results.values()]
    _print_row("geometric mean", [f"{statistics.geometric_mean(own):.3f}" if own else "-" for own in times])
    _print_row("time / jaldi's", [f"{statistics.geometric_mean(own):.2f}" if own else "-" for own in ratios])
    _print_row("lowest such ratio", [f"{min(own):.2f}" if own else "-" for own in ratios])
    _print_row("peak memory, MiB", [str(peak >> 20) for peak in peaks])


def _measure_peers(
    arguments: argparse.Namespace, dataset: Dataset, query: int, sql: str, results: Results
) -> None:
    for peer in arguments.peers:
        try:
            results[peer][query] = measure_peer(peer, dataset, sql, arguments.threads, arguments.runs)
        except EngineError as error:
            print(f"query {query} failed on {peer}: {error}", file=sys.stderr)


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data, arguments.scale, arguments.format)
    dataset.generate()
    queries = load_queries(arguments.query_python)
    results: Results = {engine: {} for engine in ["jaldi", *arguments.peers]}
    wrong_answers = 0
    _print_row("query, seconds", list(results))
    _print_row("---", ["---:"] * len(results))
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--threads", str(arguments.threads), "--memory", arguments.memory]
        jaldi = Jaldi(arguments.jaldi, dataset, Path(scratch), options)
        for query in arguments.queries:
            sql = queries[query]
            _measure_peers(arguments, dataset.as_parquet, query, sql, results)
            expected = results.get("duckdb", {}).get(query) or measure_peer(
                "duckdb", dataset.as_parquet, sql, 2, 1
            )
            ours = jaldi.measure(sql, arguments.runs, through_dag_file=arguments.through_dag_file)
            results["jaldi"][query] = ours
            _print_row(
                query, [f"{runs[query].seconds:.3f}" if query in runs else "-" for runs in results.values()]
            )
            if difference := first_difference(expected.rows, ours.rows):
                print(f"query {query}: jaldi's answer is not DuckDB's: {difference}", file=sys.stderr)
                wrong_answers += 1
    _print_summary(results)
    print(f"\n{len(arguments.queries) - wrong_answers} of {len(arguments.queries)} answers are DuckDB's.")
    return 1 if wrong_answers else 0


if __name__ == "__main__":
    sys.exit(main())
