"""Times TPC-H on a server, cold and warm, beside DuckDB on tables that it has loaded. Answers are checked."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial

import duckdb

from .answers import first_difference
from .arguments import tpc_parser
from .dataset import Dataset, load_queries
from .engines import Measurement
from .server import rows_of, serve
from .suite import print_row


def _parse_arguments() -> argparse.Namespace:
    parser = tpc_parser("bench.warm", __doc__)
    parser.add_argument("--scale", default="10")
    parser.add_argument("--layout", default="parquet")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--runs", type=int, default=5, help="a time is the median of this many, after one more"
    )
    return parser.parse_args()


def _measure(query: Callable[[], Iterable[tuple[object, ...]]], runs: int) -> Measurement:
    rows, times = query(), []
    for _ in range(runs):
        start = time.perf_counter()
        rows = query()
        times.append(time.perf_counter() - start)
    texts = [["NULL" if value is None else str(value) for value in row] for row in rows]
    return Measurement(statistics.median(times), 0, texts)


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data.resolve(), arguments.scale, arguments.layout)
    dataset.generate()
    threads = str(arguments.threads)
    roots = ["--hiveconf", f"jaldi.server.roots={dataset.folder}", "--hivevar", f"root={dataset.folder}"]
    times, wrong_answers = [], 0
    with (
        tempfile.TemporaryDirectory(dir=arguments.data) as scratch,
        duckdb.connect(f"{scratch}/loaded.duckdb", config={"threads": threads}) as peer,
        serve(arguments.jaldi, "--threads", threads, *roots) as server,
    ):
        for table, file in dataset.as_parquet.files().items():
            peer.read_parquet(file).create(table)
        peer.execute("CHECKPOINT")
        cold, warm = server.connect().cursor(), server.connect().cursor()
        cold.execute(dataset.hive_ddl() + "SET hive.execution.mode=container")
        engines = [cold, warm, peer]
        print_row("seconds", ["cold", "warm", "DuckDB"])
        print_row("---", ["---:"] * 3)
        for number, sql in load_queries(arguments.query_python).items():
            runs = [_measure(partial(rows_of, engine, sql), arguments.runs) for engine in engines]
            times.append([run.seconds for run in runs])
            print_row(number, (f"{seconds:.3f}" for seconds in times[-1]))
            for difference in filter(None, (first_difference(runs[2].rows, run.rows) for run in runs[:2])):
                print(f"{number}: jaldi's answer is not DuckDB's: {difference}", file=sys.stderr)
                wrong_answers += 1
        resident = server.resident_bytes()
    means = [statistics.geometric_mean(column) for column in zip(*times, strict=True)]
    print_row("geometric mean", (f"{mean:.3f}" for mean in means))
    print_row("time / warm", (f"{mean / means[1]:.2f}" for mean in means))
    print(f"The server ended with {resident >> 20} MiB resident.")
    return 1 if wrong_answers else 0


if __name__ == "__main__":
    sys.exit(main())
