"""Times TPC-H with and without a memory limit, and fails unless the answers are DuckDB's."""

import argparse
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .arguments import tpc_parser
from .dataset import Dataset, load_queries
from .engines import Jaldi, Measurement, measure_peer_on_files


def _parse_arguments() -> argparse.Namespace:
    parser = tpc_parser("bench.memory", __doc__)
    parser.add_argument("--scale", default="10")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="512M")
    parser.add_argument("--shuffle-joins", action="store_true", help="forbid map joins in both runs")
    parser.add_argument("--runs", type=int, default=1, help="a time is the median of this many")
    parser.add_argument("--queries", type=int, nargs="+", default=range(1, 23))
    return parser.parse_args()


def _print_row(label: object, free: list[Measurement], limited: list[Measurement]) -> None:
    before, after = (sum(run.seconds for run in runs) for runs in (free, limited))
    peaks = " | ".join(str(max(run.peak_bytes for run in runs) >> 20) for runs in (free, limited))
    print(f"| {label} | {before:.2f} | {after:.2f} | {after / before:.2f} | {peaks} |", flush=True)


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data, arguments.scale)
    dataset.generate()
    queries = load_queries(arguments.query_python)
    strategy = "SET hive.auto.convert.join=false;" if arguments.shuffle_joins else ""
    free: list[Measurement] = []
    limited: list[Measurement] = []
    print(f"| query | seconds | in {arguments.memory} | ratio | peak MiB | in {arguments.memory} |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        jaldi = Jaldi(arguments.jaldi, Path(scratch), ["--threads", str(arguments.threads)])
        jaldi.prepare(dataset.hive_ddl(), dataset.folder)
        for query in arguments.queries:
            expected = measure_peer_on_files("duckdb", dataset.files(), queries[query], 2, 1)
            for memory, runs in [("0", free), (arguments.memory, limited)]:
                sql = f"SET jaldi.memory.limit={memory}; {strategy} {queries[query]}"
                runs.append(jaldi.measure(sql, arguments.runs))
                if difference := first_difference(expected.rows, runs[-1].rows):
                    print(f"query {query}: jaldi's answer is not DuckDB's: {difference}", file=sys.stderr)
                    return 1
            _print_row(query, free[-1:], limited[-1:])
    _print_row("all", free, limited)
    return 0


if __name__ == "__main__":
    sys.exit(main())
