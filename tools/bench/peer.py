"""Runs one query on one peer, in a process of its own, and prints its times and rows as JSON.

Each run gets a new connection, so that nothing decoded is kept between runs.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

Files = dict[str, str]
# Turns some of a result's rows into Python's, which is not timed.
ToRows = Callable[[slice], Sequence[Sequence[Any]]]
Query = Callable[[str], ToRows]


def _arrow_rows(table: Any) -> ToRows:
    return lambda rows: list(zip(*(column[rows].to_pylist() for column in table.columns), strict=True))


def _frame_rows(frame: Any) -> ToRows:
    return lambda rows: frame[rows].rows()


def _duckdb(files: Files, threads: int) -> Query:
    import duckdb

    connection = duckdb.connect(config={"threads": threads})
    for table, path in files.items():
        connection.read_parquet(path).create_view(table)
    return lambda sql: _arrow_rows(connection.sql(sql).to_arrow_table())


def _polars(files: Files, threads: int) -> Query:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    context = polars.SQLContext({table: polars.scan_parquet(path) for table, path in files.items()})
    return lambda sql: _frame_rows(context.execute(sql).collect(engine="streaming"))


def _datafusion(files: Files, threads: int) -> Query:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    import datafusion

    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for table, path in files.items():
        context.register_parquet(table, path)
    return lambda sql: _arrow_rows(context.sql(sql).to_arrow_table())


def _clickhouse(files: Files, threads: int) -> Query:
    import chdb.session

    session = chdb.session.Session()
    session.query(f"SET max_threads = {threads}, join_use_nulls = 1")
    for table, path in files.items():
        quoted = path.replace("\\", "\\\\").replace("'", "\\'")
        session.query(f"CREATE OR REPLACE TABLE {table} ENGINE = File(Parquet, '{quoted}')")
    return lambda sql: _arrow_rows(session.query(sql, "ArrowTable"))


PEERS = {"polars": _polars, "duckdb": _duckdb, "datafusion": _datafusion, "clickhouse": _clickhouse}


def main() -> None:
    request = json.load(sys.stdin)
    seconds = []
    for _ in range(request["runs"]):
        query = PEERS[request["peer"]](request["files"], request["threads"])
        start = time.perf_counter()
        to_rows = query(request["sql"])
        seconds.append(time.perf_counter() - start)
        del query
    wanted = slice(-request["last_rows"], None)
    rows = [["NULL" if value is None else str(value) for value in row] for row in to_rows(wanted)]
    json.dump({"seconds": seconds, "rows": rows}, sys.stdout)


if __name__ == "__main__":
    main()
