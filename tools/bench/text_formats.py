"""The suite of scans and aggregates over a log as delimited text, CSV and JSON lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .engines import Measurement, measure_peer_on_files
from .peer import Source
from .suite import Case, Options
from .tables import generate_table

FULL_ROWS = 10_000_000
# Each column's type in Hive, and its value in DuckDB's SQL.
COLUMNS = {
    "id": ("BIGINT", "5000000000 + 7 * i"),
    "visitor": ("INT", "hash(i, 1) % 2000000"),
    "moment": ("TIMESTAMP", "TIMESTAMP '2024-01-01' + to_milliseconds((hash(i, 2) % 31536000000)::BIGINT)"),
    "joined": ("DATE", "DATE '2020-01-01' + (hash(i, 3) % 1500)::INT"),
    "country": ("STRING", "['US', 'DE', 'India', 'Brazil', 'United Kingdom'][1 + (hash(i, 4) % 5)::INT]"),
    "status": ("INT", "[200, 200, 200, 304, 404, 500][1 + (hash(i, 5) % 6)::INT]"),
    "amount": ("DECIMAL(12, 2)", "CASE WHEN hash(i, 6) % 20 > 0 THEN (hash(i, 7) % 1000000)::INT * 0.01 END"),
    "latency": ("DOUBLE", "hash(i, 8) % 3000000 / 997"),
    "url": ("STRING", "'/shop/' || hash(i, 9) % 500 || '?ref=' || md5(i::VARCHAR)[:(hash(i, 10) % 28)::INT]"),
    "agent": (
        "STRING",
        "['Mozilla/5.0 (X11; Linux) Gecko, like Firefox', 'curl/8.4', 'Safari 17, mobile']"
        "[1 + (hash(i, 11) % 3)::INT]",
    ),
}
QUERIES = {
    "2 columns": "SELECT country, count(*) AS n, sum(visitor) AS v FROM log GROUP BY country ORDER BY 1",
    "all columns": """
        SELECT country, max(id) AS i, sum(visitor) AS v, max(moment) AS m, min(joined) AS j, sum(status) AS s,
          max(amount) AS a, avg(latency) AS l, max(url) AS u, min(agent) AS b
        FROM log GROUP BY country ORDER BY country""",
    "1% of rows": """
        SELECT status, count(amount) AS n, avg(latency) AS l, max(url) AS u
        FROM log WHERE visitor < 20000 GROUP BY status ORDER BY status""",
}


@dataclass(frozen=True)
class Layout:
    name: str
    suffix: str
    # DuckDB's options to write the file.
    options: str
    # How the table is stored, or None for a query by path.
    storage: str | None
    queries: tuple[str, ...] = tuple(QUERIES)


_PIPES = "FORMAT csv, DELIMITER '|', HEADER false, QUOTE ''"
_DELIMITED = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"
_OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
LAYOUTS = [
    Layout("text table", ".tbl", _PIPES, _DELIMITED),
    Layout("OpenCSV table", ".csv", "FORMAT csv, HEADER false, FORCE_QUOTE *", _OPEN_CSV),
    Layout("CSV by path", ".csv", "FORMAT csv", None),
    Layout("JSON table", ".json", "FORMAT json", "STORED AS JSONFILE"),
    Layout("JSON by path", ".json", "FORMAT json", None),
    Layout("gzip text", ".tbl.gz", f"{_PIPES}, COMPRESSION gzip", _DELIMITED, ("all columns",)),
    Layout("zstd JSON", ".json.zst", "FORMAT json, COMPRESSION zstd", "STORED AS JSONFILE", ("2 columns",)),
]


def _on_peer(options: Options, source: Source, sql: str, peer: str, runs: int) -> Measurement:
    return measure_peer_on_files(peer, {"log": source}, sql, options.threads, runs)


def cases(options: Options, scratch: Path) -> Iterator[Case]:
    jaldi = options.jaldi_in(scratch)
    values = ", ".join(f"{value} AS {name}" for name, (_, value) in COLUMNS.items())
    columns = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    for number, layout in enumerate(LAYOUTS):
        queries = {f"{layout.name}, {query}": QUERIES[query] for query in layout.queries}
        if not any(map(options.wants, queries)):
            continue
        file = generate_table(options.data, values, options.rows(FULL_ROWS), layout.suffix, layout.options)
        names = list(COLUMNS) if "HEADER false" in layout.options else None
        source = Source(file, names, "|" if _PIPES in layout.options else ",")
        rows = f"SELECT * FROM {source.file_format}.`{file.replace('`', '``')}`"
        if layout.storage:
            table = f"CREATE EXTERNAL TABLE t{number} ({columns}) {layout.storage} LOCATION '${{root}}'"
            jaldi.prepare(table, Path(file).parent)
            # OpenCSVSerde's columns are all strings.
            typed = ", ".join(f"CAST({name} AS {kind}) AS {name}" for name, (kind, _) in COLUMNS.items())
            rows = f"SELECT {typed if layout.storage == _OPEN_CSV else '*'} FROM t{number}"
        for name, sql in queries.items():
            on_jaldi = partial(jaldi.measure, f"WITH log AS ({rows}) {sql}", options.runs)
            yield Case(name, on_jaldi, partial(_on_peer, options, source, sql))
