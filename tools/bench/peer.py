"""Runs one query on one peer, in a process of its own, and prints its times and rows as JSON.

Each run gets a new connection, so that nothing decoded is kept between runs.
"""

import importlib
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A run that takes longer ends the process, and counts as a failure.
RUN_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Source:
    """A table's file. Its suffix names the format: .orc, .json, .csv or .tbl, or else Parquet.

    Text may have a second suffix, .gz or .zst.
    """

    path: str
    # Of delimited text without a header. The peers infer the types.
    column_names: list[str] | None = None
    separator: str = ","

    @property
    def file_format(self) -> str:
        formats = {".orc": "orc", ".json": "json", ".csv": "csv", ".tbl": "csv"}
        return formats.get(
            Path(self.path).with_suffix("").suffix if self.codec else Path(self.path).suffix, "parquet"
        )

    @property
    def codec(self) -> str | None:
        return {".gz": "gzip", ".zst": "zstd"}.get(Path(self.path).suffix)


Sources = dict[str, Source]
# Turns some of a result's rows into Python's, which is not timed.
ToRows = Callable[[slice], Sequence[Sequence[Any]]]
Query = Callable[[str], ToRows]


def _arrow_rows(table: Any) -> ToRows:
    return lambda rows: list(zip(*(column[rows].to_pylist() for column in table.columns), strict=True))


def _frame_rows(frame: Any) -> ToRows:
    return lambda rows: frame[rows].rows()


def _orc_dataset(source: Source, threads: int) -> Any:
    """For the peers that have no ORC reader of their own."""
    import pyarrow.dataset

    pyarrow.set_cpu_count(threads)
    return pyarrow.dataset.dataset(source.path, format="orc")


def _duckdb(sources: Sources, threads: int) -> Query:
    import duckdb

    hive_null_order = "nulls_last_on_asc_first_on_desc"
    connection = duckdb.connect(config={"threads": threads, "default_null_order": hive_null_order})
    for table, source in sources.items():
        match source.file_format:
            case "parquet":
                connection.read_parquet(source.path).create_view(table)
            case "orc":
                connection.register(table, _orc_dataset(source, threads))
            case "json":
                connection.read_json(source.path).create_view(table)
            case _:
                names: Any = source.column_names
                text = connection.read_csv(source.path, sep=source.separator, header=not names, names=names)
                text.create_view(table)

    def run(sql: str) -> ToRows:
        relation = connection.sql(sql)  # A COPY has run by now, and gives none.
        return (lambda _: []) if relation is None else _arrow_rows(relation.to_arrow_table())

    return run


def polars_frame(source: Source, threads: int) -> Any:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    match source.file_format:
        case "parquet":
            return polars.scan_parquet(source.path)
        case "orc":
            return polars.scan_pyarrow_dataset(_orc_dataset(source, threads))
        case "json":
            return polars.scan_ndjson(source.path)
    return polars.scan_csv(
        source.path,
        separator=source.separator,
        has_header=not source.column_names,
        new_columns=source.column_names,
        try_parse_dates=True,
    )


def _polars(sources: Sources, threads: int) -> Query:
    frames = {table: polars_frame(source, threads) for table, source in sources.items()}
    import polars

    context = polars.SQLContext(frames)
    return lambda sql: _frame_rows(context.execute(sql).collect(engine="streaming"))


def _datafusion(sources: Sources, threads: int) -> Query:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    import datafusion

    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    for table, source in sources.items():
        file: Any = {"file_extension": Path(source.path).suffix, "file_compression_type": source.codec}
        match source.file_format:
            case "parquet":
                context.register_parquet(table, source.path)
            case "orc":
                context.register_dataset(table, _orc_dataset(source, threads))
            case "json":
                context.register_json(table, source.path, **file)
            case _:
                has_header = not source.column_names
                frame = context.read_csv(
                    source.path, has_header=has_header, delimiter=source.separator, **file
                )
                for given, name in zip(frame.schema().names, source.column_names or [], strict=False):
                    frame = frame.with_column_renamed(given, name)
                context.register_view(table, frame)
    return lambda sql: _arrow_rows(context.sql(sql).to_arrow_table())


def _clickhouse(sources: Sources, threads: int) -> Query:
    import chdb.session

    def literal(text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    session = chdb.session.Session()
    session.query(f"SET max_threads = {threads}, join_use_nulls = 1")
    for table, source in sources.items():
        text_format = "CSV" if source.column_names else "CSVWithNames"
        formats = {"parquet": "Parquet", "orc": "ORC", "json": "JSONEachRow", "csv": text_format}
        engine = f"File({formats[source.file_format]}, {literal(source.path)})"
        engine += f" SETTINGS format_csv_delimiter = {literal(source.separator)}"
        engine += ", input_format_csv_try_infer_numbers_from_strings = 1"
        if names := source.column_names:
            session.query(f"CREATE OR REPLACE TABLE {table}_fields ENGINE = {engine}")
            named = ", ".join(f"c{position} AS {name}" for position, name in enumerate(names, start=1))
            session.query(f"CREATE OR REPLACE VIEW {table} AS SELECT {named} FROM {table}_fields")
        else:
            session.query(f"CREATE OR REPLACE TABLE {table} ENGINE = {engine}")
    return lambda sql: _arrow_rows(session.query(sql, "ArrowTable"))


PEERS = {"polars": _polars, "duckdb": _duckdb, "datafusion": _datafusion, "clickhouse": _clickhouse}


def main() -> None:
    request = json.load(sys.stdin)
    sources = {table: Source(**fields) for table, fields in request["sources"].items()}
    peers = importlib.import_module(f"{__package__}.{request['jobs']}").PEERS
    seconds = []
    for _ in range(request["runs"]):
        query = peers[request["peer"]](sources, request["threads"])
        signal.alarm(RUN_LIMIT_SECONDS)
        start = time.perf_counter()
        to_rows = query(request["sql"])
        seconds.append(time.perf_counter() - start)
        del query
    wanted = slice(-request["last_rows"], None)
    rows = [["NULL" if value is None else str(value) for value in row] for row in to_rows(wanted)]
    json.dump({"seconds": seconds, "rows": rows}, sys.stdout)


if __name__ == "__main__":
    main()
