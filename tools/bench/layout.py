"""Times picking one of many partitions, and scanning many small files in jaldi and in DuckDB."""

import argparse
import datetime
import io
import itertools
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow
import pyarrow.parquet

from .answers import first_difference
from .engines import measure_command, measure_peer_on_files

SHARDS = 100
FILES_IN_PARTITION = 10
ROWS_IN_FILE = 100
PLAN_TARGET_SECONDS = 0.1
COLUMNS = "id BIGINT, kind STRING, amount INT, note STRING"
SCAN = "SELECT kind, count(*), sum(amount), max(id) FROM {} GROUP BY kind"
# Each picks the partition of 2020-01-02 and shard 7.
PICKS = {
    "equality": "dt = '2020-01-02' AND shard = 7",
    "range": "dt > '2020-01-01' AND dt < '2020-01-03' AND shard BETWEEN 7 AND 7",
    "function": "concat(substr(dt, 3), '/', shard) = '20-01-02/7'",
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.layout", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--partitions", type=int, default=100_000, help="0 leaves that part out")
    parser.add_argument("--files", type=int, default=50_000, help="0 leaves that part out")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="a time is the median of this many")
    return parser.parse_args()


def _generate(folder: Path, files: Callable[[], Iterable[tuple[str, bytes]]]) -> Path:
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        for name, content in files():
            (unfinished / name).parent.mkdir(parents=True, exist_ok=True)
            (unfinished / name).write_bytes(content)
        unfinished.rename(folder)
    return folder.resolve()


def _declare(jaldi: list[str], definition: str, folder: Path) -> None:
    repair = "MSCK REPAIR TABLE t" if "PARTITIONED" in definition else ""
    script = f"DROP TABLE IF EXISTS t; CREATE EXTERNAL TABLE t {definition} LOCATION '{folder}'; {repair}"
    subprocess.run([*jaldi, "-e", script], check=True, stdout=subprocess.DEVNULL)


def _time_planning(jaldi: list[str], arguments: argparse.Namespace) -> bool:
    def files() -> Iterable[tuple[str, bytes]]:
        for number in range(arguments.partitions):
            day = datetime.date(2020, 1, 1) + datetime.timedelta(number // SHARDS)
            yield f"dt={day}/shard={number % SHARDS}/000000_0", f"{number}\n".encode()

    folder = _generate(arguments.data / f"partitions-{arguments.partitions}", files)
    _declare(jaldi, "(id INT) PARTITIONED BY (dt STRING, shard INT)", folder)
    print(f"\n| one of {arguments.partitions:,} partitions | the whole command, seconds | target / this |")
    print("| --- | ---: | ---: |")
    for name, condition in PICKS.items():
        result = measure_command([*jaldi, "-e", f"SELECT id FROM t WHERE {condition}"], arguments.runs)
        print(f"| by {name} | {result.seconds:.3f} | {PLAN_TARGET_SECONDS / result.seconds:.2f} |")
        if result.rows != [[str(SHARDS + 7)]]:
            print(f"by {name}: the wrong rows: {result.rows[:3]}", file=sys.stderr)
            return False
    return True


def _small_file(file_format: str, seed: int) -> bytes:
    draw = random.Random(seed).randrange
    rows = [(draw(10**9), f"kind{draw(8)}", draw(1000), f"note {draw(10**12)}") for _ in range(ROWS_IN_FILE)]
    if file_format == "text":
        return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
    schema = pyarrow.schema({"id": "int64", "kind": "string", "amount": "int32", "note": "string"})
    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(map(list, zip(*rows, strict=True))), schema), output)
    return output.getvalue()


def _duckdb_source(file_format: str, folder: Path, partitioned: bool) -> str:
    files = f"'{folder}/{'*/' * partitioned}*', hive_partitioning = {partitioned}"
    if file_format == "parquet":
        return f"read_parquet({files})"
    columns = "{id: 'BIGINT', kind: 'VARCHAR', amount: 'INT', note: 'VARCHAR'}"
    return f"read_csv({files}, columns = {columns}, header = false, auto_detect = false)"


def _time_scan(jaldi: list[str], arguments: argparse.Namespace, file_format: str, partitioned: bool) -> bool:
    def files() -> Iterable[tuple[str, bytes]]:
        contents = itertools.cycle([_small_file(file_format, seed) for seed in range(97)])
        for number in range(arguments.files):
            yield f"p={number // FILES_IN_PARTITION}/" * partitioned + f"{number:06}_0", next(contents)

    name = f"{file_format}-{'partitioned' if partitioned else 'flat'}"
    folder = _generate(arguments.data / f"{name}-{arguments.files}", files)
    stored = (
        "STORED AS PARQUET" if file_format == "parquet" else "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
    )
    _declare(jaldi, f"({COLUMNS}) {'PARTITIONED BY (p INT)' * partitioned} {stored}", folder)
    ours = measure_command([*jaldi, "-e", SCAN.format("t")], arguments.runs)
    sql = SCAN.format(_duckdb_source(file_format, folder, partitioned))
    duckdb = measure_peer_on_files("duckdb", {}, sql, arguments.threads, arguments.runs)
    print(f"| {name} | {ours.seconds:.3f} | {duckdb.seconds:.3f} | {duckdb.seconds / ours.seconds:.2f} |")
    if difference := first_difference(sorted(duckdb.rows), sorted(ours.rows)):
        print(f"{name}: the answer is not DuckDB's: {difference}", file=sys.stderr)
    return not difference


def _time_scans(jaldi: list[str], arguments: argparse.Namespace) -> bool:
    print(f"\n| {arguments.files:,} small files | jaldi, seconds | DuckDB, seconds | DuckDB's time / ours |")
    print("| --- | ---: | ---: | ---: |")
    cases = itertools.product(["parquet", "text"], [False, True])
    return all(_time_scan(jaldi, arguments, *case) for case in cases)


def main() -> int:
    arguments = _parse_arguments()
    with tempfile.TemporaryDirectory() as warehouse:
        jaldi = [str(arguments.jaldi), "-S", "--warehouse", warehouse, "--threads", str(arguments.threads)]
        is_right = arguments.partitions == 0 or _time_planning(jaldi, arguments)
        is_right &= arguments.files == 0 or _time_scans(jaldi, arguments)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
