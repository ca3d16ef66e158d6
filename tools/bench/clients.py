"""Times a short query beside a long one, and then has many clients query, insert and vanish."""

import argparse
import random
import statistics
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from .server import Server, rows_of, serve
from .suite import print_row

ROWS, KEYS = 200_000, 50
_SETUP = f"""
    CREATE TABLE facts STORED AS PARQUET AS
      SELECT pos AS n, pos % {KEYS} AS k, md5(CAST(pos AS STRING)) AS text
      FROM (SELECT posexplode(split(space({ROWS - 1}), ' '))) e;
    CREATE TABLE names STORED AS ORC AS SELECT DISTINCT k, concat('name ', k) AS name FROM facts;
    CREATE TABLE ledger (amount INT) PARTITIONED BY (client INT) STORED AS ORC"""
_LONG = "SELECT max(a.n * b.n % 1000003) FROM facts a, facts b"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.clients", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=600)
    return parser.parse_args()


def _sum_of(key: int) -> str:
    return f"SELECT sum(n) FROM facts JOIN names USING (k) WHERE name = 'name {key}'"


def _time_short_queries(server: Server) -> None:
    short, long = server.connect().cursor(), server.connect().cursor()
    print_row("a short join, ms", ["median", "longest"])
    print_row("---", ["---:"] * 2)
    for label in "alone", "beside a long query":
        times = timeit.repeat(lambda: rows_of(short, _sum_of(7)), number=1, repeat=100)
        print_row(label, (f"{1000 * seconds:.1f}" for seconds in (statistics.median(times), max(times))))
        long.execute(_LONG, async_=True)
    long.cancel()


def _act_as_client(server: Server, client: int, end: float) -> tuple[int, int]:
    """Returns how many actions it took, and how many of its answers were wrong."""
    draw = random.Random(client)
    connection = server.connect()
    actions = wrong = own_rows = 0
    while time.monotonic() < end:
        cursor, key, action = connection.cursor(), draw.randrange(KEYS), draw.random()
        if action < 0.5:
            wrong += rows_of(cursor, _sum_of(key)) != [(sum(range(key, ROWS, KEYS)),)]
        elif action < 0.7:
            verb = "OVERWRITE TABLE" if own_rows >= 8 else "INTO"
            cursor.execute(f"INSERT {verb} ledger PARTITION (client = {client}) VALUES ({key}), (-{key})")
            own_rows = own_rows % 8 + 2
        elif action < 0.85:
            totals = f"SELECT nvl(sum(amount), 0), count(IF(client = {client}, 1, NULL)) FROM ledger"
            wrong += rows_of(cursor, totals) != [(0, own_rows)]
        elif action < 0.9:
            cursor.execute("SELECT n, text FROM facts ORDER BY n")
            wrong += [n for n, _ in cursor.fetchmany(1500)] != list(range(1500))
        else:
            cursor.execute("CREATE TEMPORARY TABLE brief AS SELECT * FROM names")
            cursor.execute(_LONG, async_=True)
            connection._transport.close()
            connection = server.connect()
        actions += 1
    connection.close()
    return actions, wrong


def main() -> int:
    arguments = _parse_arguments()
    with serve(arguments.jaldi) as server, ThreadPoolExecutor(arguments.clients) as threads:
        server.connect().cursor().execute(_SETUP)
        _time_short_queries(server)
        end = time.monotonic() + arguments.seconds
        clients = [threads.submit(_act_as_client, server, client, end) for client in range(arguments.clients)]
        resident = []
        while wait(clients, arguments.seconds / 10).not_done:
            resident.append(server.resident_bytes() >> 20)
        actions, wrong = map(sum, zip(*(client.result() for client in clients), strict=True))
    print(f"{actions} actions, {wrong} wrong answers. Resident MiB after each tenth of the time:", *resident)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
