"""The suite of sorts. Every engine sorts a whole table, and its last rows are checked.

The peers keep the result as Arrow; jaldi skips all but those rows.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .engines import Measurement, measure_peer_on_files
from .suite import Case, Options
from .tables import generate_table, with_tables

FULL_ROWS = 100_000_000
CHECKED_ROWS = 100
# The peers could not hold as many of these in 24 GiB.
_WIDE = "wide rows, half as many"
NUMBER = "(hash(i) >> 1)::BIGINT"
# The columns, and the order.
TABLES = {
    "integers": (f"{NUMBER} AS k", "k"),
    "strings": ("md5(i::VARCHAR)[:20] AS k", "k"),
    "three keys": (
        f"'region ' || hash(-i) % 50 AS a, (hash(3 * i) % 2000)::INT AS b, {NUMBER} AS k",
        "a, b DESC, k",
    ),
    _WIDE: (
        f"{NUMBER} AS k, md5(i::VARCHAR)[:16] AS s, "
        + ", ".join(f"(i % 1000000 * {factor})::INT AS c{factor}" for factor in range(1, 7)),
        "k",
    ),
}


def _on_peer(options: Options, files: dict[str, str], sql: str, peer: str, runs: int) -> Measurement:
    return measure_peer_on_files(peer, files, sql, options.threads, runs, last_rows=CHECKED_ROWS)


def cases(options: Options, scratch: Path) -> Iterator[Case]:
    jaldi = options.jaldi_in(scratch)
    for name, (columns, order) in TABLES.items():
        if not options.wants(name):
            continue
        rows = options.rows(FULL_ROWS // 2 if name == _WIDE else FULL_ROWS)
        files = {"t": generate_table(options.data, columns, rows)}
        sql = f"SELECT * FROM t ORDER BY {order}"
        tail = with_tables(files, f"{sql} LIMIT {CHECKED_ROWS} OFFSET {rows - CHECKED_ROWS}")
        yield Case(name, partial(jaldi.measure, tail, options.runs), partial(_on_peer, options, files, sql))
