"""Runs TPC-H on many threads, and prints how much of its processor time was spent on one alone."""

import argparse
import json
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .arguments import tpc_parser
from .dataset import Dataset, load_queries
from .engines import Jaldi
from .suite import print_row

# The trace's group of tracks that has one for each thread.
THREAD_GROUP = 1


def _parse_arguments() -> argparse.Namespace:
    parser = tpc_parser("bench.parallelism", __doc__)
    parser.add_argument("--scale", default="10")
    parser.add_argument("--threads", type=int, default=16)
    return parser.parse_args()


def _microseconds_by_busy_threads(trace: Path) -> Counter[int]:
    changes: Counter[int] = Counter()
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event["ph"] == "X" and event["pid"] == THREAD_GROUP:
            changes[round(event["ts"])] += 1
            changes[round(event["ts"] + event["dur"])] -= 1
    times: Counter[int] = Counter()
    busy = earlier = 0
    for moment, change in sorted(changes.items()):
        times[busy] += moment - earlier
        busy, earlier = busy + change, moment
    return times


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data, arguments.scale)
    dataset.generate()
    print_row("query", ["processor seconds", "% on one thread", "% outside the DAG"])
    print_row("---", ["---:"] * 3)
    totals = [0.0, 0.0, 0.0]

    def report(label: object, used: float, alone: float, outside: float) -> None:
        print_row(label, [f"{used:.3f}", f"{100 * alone / used:.1f}", f"{100 * outside / used:.1f}"])

    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch) / "trace.json"
        jaldi = Jaldi(
            arguments.jaldi, Path(scratch), ["--threads", str(arguments.threads), "--trace", str(trace)]
        )
        jaldi.prepare(dataset.hive_ddl(), dataset.folder)
        for query, sql in load_queries(arguments.query_python).items():
            before = _processor_seconds()
            whole = jaldi.measure(sql, 1).seconds
            times = _microseconds_by_busy_threads(trace)
            at_work = (times.total() - times[0]) / 1e6
            figures = [_processor_seconds() - before, times[1] / 1e6, whole - at_work]
            report(query, *figures)
            totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
    report("all", *totals)
    return 0


if __name__ == "__main__":
    sys.exit(main())
