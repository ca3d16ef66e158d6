"""Times jaldi beside its peers, suite by suite, and fails unless jaldi gives DuckDB's answers."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from . import logs, nightly, sort, text_formats, tpc
from .arguments import tpc_parser
from .peer import PEERS
from .suite import Options, Suite, Summary, compare, print_row

SUITES: dict[str, Suite] = {
    "tpch": partial(tpc.on_files, "tpch", "parquet"),
    "tpch-zstd": partial(tpc.on_files, "tpch", "parquet-zstd"),
    "tpcds": partial(tpc.on_files, "tpcds", "parquet"),
    "tpch-orc-zlib": partial(tpc.on_files, "tpch", "orc-zlib"),
    "tpch-orc-zstd": partial(tpc.on_files, "tpch", "orc-zstd"),
    "text": text_formats.cases,
    "logs": logs.cases,
    "nightly": nightly.cases,
    "sort": sort.cases,
}
# These run only when they are named.
OTHER_SUITES: dict[str, Suite] = {"tpcds-partitioned-orc": tpc.on_partitioned_orc}


def _parse_arguments() -> argparse.Namespace:
    parser = tpc_parser("bench", __doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES | OTHER_SUITES, default=list(SUITES))
    parser.add_argument("--cases", nargs="+", default=[], help="the rows to run, such as query numbers")
    parser.add_argument("--scale", default="10", help="TPC's scale factor; other data grows in proportion")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="0", help="jaldi's memory limit")
    parser.add_argument("--runs", type=int, default=5, help="a time is the median of this many")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--through-dag-file", action="store_true", help="`jaldi plan`, then time `jaldi run`")
    return parser.parse_args()


def _print_summaries(summaries: dict[str, Summary]) -> None:
    titles = ["fastest peer", "its time / jaldi's", "lowest ratio", "peak MiB", "DuckDB's", "wrong answers"]
    print_row("suite", titles)
    print_row("---", ["---:"] * len(titles))
    for name, summary in summaries.items():
        ratios = (f"{ratio:.2f}" for ratio in (summary.ratio, summary.lowest_ratio))
        peaks = (str(peak >> 20) for peak in (summary.peak_bytes, summary.duckdb_peak_bytes))
        print_row(name, [summary.fastest_peer, *ratios, *peaks, str(summary.wrong_answers)])


def main() -> int:
    arguments = vars(_parse_arguments())
    names = arguments.pop("suites")
    options = Options(**arguments)
    options.data.mkdir(parents=True, exist_ok=True)
    summaries = {}
    for name in names:
        print(f"## {name}\n")
        with tempfile.TemporaryDirectory(dir=options.data) as scratch:
            summaries[name] = compare((SUITES | OTHER_SUITES)[name](options, Path(scratch)), options)
        print()
    _print_summaries(summaries)
    return 1 if any(summary.wrong_answers for summary in summaries.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
