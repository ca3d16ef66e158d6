"""Queries over a wide table of web requests: strings, many groups, distinct counts, patterns and top rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .engines import Measurement, measure_peer_on_files
from .suite import Case, Options
from .tables import generate_table, with_tables

ROWS = 20_000_000


def _skewed(salt: int, values: int) -> str:
    """A number below `values` of which the small ones are far more common, as in real traffic."""
    return f"(pow({values}, (hash(i, {salt}) % 1000000) / 1e6)::BIGINT - 1)"


def _word(number: str) -> str:
    return f"translate((hash({number}) % 100000000)::VARCHAR, '0123456789', 'aeiostnrlm')"


def _columns(rows: int) -> str:
    user, page, phrase = _skewed(1, rows // 2), _skewed(2, rows // 4), _skewed(3, rows // 5)
    site = f"{_word(f'hash({page}) % 5000')} || '.example'"
    path = f"{_word(page)} || '/' || {_word(f'{page} + 1')}"
    columns = {
        "request_id": "(hash(i) >> 1)::BIGINT",
        "moment": f"(1700000000 + i * 2592000 // {rows})::BIGINT",
        "user_id": f"(hash({user}) >> 1)::BIGINT",
        "address": f"(hash({user}, hash(i) % 2) >> 33)::INT",
        "region": f"{_skewed(4, 3000)}::INT",
        "url": f"'https://' || {site} || '/' || {path} || '?id=' || {page}",
        "referrer": f"if(hash(i, 5) % 3 = 0, '', 'https://' || {_word(_skewed(6, 50000))} || '.example/')",
        "phrase": f"if(hash(i, 7) % 8 > 0, '', {_word(phrase)} || ' ' || {_word(f'{phrase} % 900')})",
        "agent": f"'Browser/' || {_skewed(8, 400)} || '.0 (Phone; like Desktop) Engine/537.36'",
        "status": "[200, 200, 200, 200, 200, 200, 304, 302, 404, 500][(1 + hash(i, 9) % 10)::INT]",
        "bytes": f"{_skewed(10, 2000000)}",
        "millis": f"{_skewed(11, 30000)}::INT",
        "campaign": "if(hash(i, 12) % 50 = 0, 1 + hash(i, 13) % 20, 0)::INT",
    }
    columns |= {f"flag{n}": f"{_skewed(20 + n, 2 + 5 * n)}::INT" for n in range(20)}
    return ", ".join(f"{value} AS {name}" for name, value in columns.items())


def _top(keys: str, measures: str = "count(*) AS n", where: str = "") -> str:
    return f"SELECT {keys}, {measures} FROM t {where} GROUP BY {keys} ORDER BY n DESC, {keys} LIMIT 10"


QUERIES = {
    "filtered count": "SELECT count(*) AS n, sum(bytes) AS b FROM t WHERE campaign <> 0",
    "distinct users": "SELECT count(DISTINCT user_id) FROM t",
    "distinct URLs": "SELECT count(DISTINCT url) FROM t",
    "users by region": _top("region", "count(DISTINCT user_id) AS n"),
    "mixed by region": _top("region", "count(*) AS n, sum(bytes) AS b, count(DISTINCT user_id) AS u"),
    "top agents": _top("agent, status"),
    "top users": _top("user_id"),
    "top URLs": _top("url"),
    "top phrases": _top("phrase", where="WHERE phrase <> ''"),
    "users by phrase": _top("phrase", "count(DISTINCT user_id) AS n", "WHERE phrase <> ''"),
    "user and phrase": _top("user_id, phrase"),
    "unique groups": _top("request_id, address", "count(*) AS n, sum(bytes) AS b"),
    "LIKE": "SELECT count(*) FROM t WHERE url LIKE '%stone%'",
    "LIKE and group": _top(
        "referrer", "count(*) AS n, min(url) AS u", "WHERE url LIKE '%/mist%' AND status = 200"
    ),
    "URL lengths": _top("region", "sum(length(url)) AS n"),
    "one user": "SELECT count(*) AS n, max(url) AS u FROM t WHERE address = 12345678",
    "slowest rows": "SELECT * FROM t ORDER BY millis DESC, request_id LIMIT 10",
    "first phrases": "SELECT phrase, moment FROM t WHERE phrase <> '' ORDER BY phrase, moment LIMIT 10",
    "one day": _top("url", where="WHERE moment BETWEEN 1701000000 AND 1701086400 AND status = 404"),
}


def cases(options: Options, scratch: Path) -> Iterator[Case]:
    rows = options.rows(ROWS)
    files = {"t": generate_table(options.data, _columns(rows), rows)}
    jaldi = options.jaldi_in(scratch)

    def on_peer(sql: str, peer: str, runs: int) -> Measurement:
        return measure_peer_on_files(peer, files, sql, options.threads, runs)

    for name, sql in QUERIES.items():
        yield Case(name, partial(jaldi.measure, with_tables(files, sql), options.runs), partial(on_peer, sql))
