"""Seeded random window queries give DuckDB's answers. JALDI_RANDOM_WINDOWS sets how many."""

import os
import random
import unittest

import duckdb
from jaldi_case import JaldiCase

QUERIES = int(os.environ.get("JALDI_RANDOM_WINDOWS", "120"))
COLUMNS = "id INT, few INT, many BIGINT, word STRING, price DECIMAL(9, 2), huge DECIMAL(30, 1), half DOUBLE"
NUMBERS = ["few", "many", "price", "huge", "half"]
MODES = [
    "",
    "SET jaldi.batch.rows=3; SET jaldi.spill.force=true;",
    "SET jaldi.batch.rows=7; SET mapreduce.job.reduces=3;",
    "SET jaldi.optimizer.enabled=false; SET jaldi.threads=1;",
]


def random_rows(rng):
    def row(number):
        values = [
            rng.randrange(4),
            rng.randrange(-30, 30),
            "'" + rng.choice(["a", "b", "a long word that is not inline", ""]) + "'",
            rng.randrange(-500, 500) / 100,
            rng.randrange(40) / 10,
            rng.randrange(-20, 20) / 2,
        ]
        return f"({number}, " + ", ".join("NULL" if rng.random() < 0.12 else str(v) for v in values) + ")"

    return ", ".join(row(number) for number in range(300))


def random_frame(rng, unit):
    start, end = sorted(rng.choice([-40, -3, -1, 0, 0, 1, 2, 9]) for _ in range(2))

    def bound(offset, side):
        if rng.random() < 0.3:
            return f"UNBOUNDED {side}"
        return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"

    return f"{unit} BETWEEN {bound(start, 'PRECEDING')} AND {bound(end, 'FOLLOWING')}"


def random_call(rng):
    """Whatever depends on the order among equal rows is ordered by id too."""
    keys = rng.sample(["few", "word", "abs(many) % 3"], rng.randrange(3))
    partition = "PARTITION BY " + ", ".join(keys) if keys else ""
    direction = rng.choice(["", " DESC"]) + rng.choice(["", " NULLS FIRST", " NULLS LAST"])
    order = f"{partition} ORDER BY {rng.choice(NUMBERS)}{direction}"
    value, number = rng.choice([*NUMBERS, "word"]), rng.choice(NUMBERS)
    nulls, distinct = rng.choice(["", " IGNORE NULLS"]), rng.choice(["", "", "DISTINCT "])
    any_window = rng.choice(
        [
            partition,
            order,
            f"{order} {random_frame(rng, 'RANGE')}",
            f"{order}, id {random_frame(rng, 'ROWS')}",
        ]
    )
    offset = str(rng.randrange(1, 4)) + rng.choice(["", f", {value}"])
    edge = rng.choice(["first_value", "last_value"])
    return rng.choice(
        [
            f"{rng.choice(['rank', 'dense_rank', 'percent_rank', 'cume_dist'])}() OVER ({order})",
            f"{rng.choice(['row_number()', 'ntile(3)', 'ntile(70)'])} OVER ({order}, id)",
            f"{rng.choice(['lag', 'lead'])}({value}, {offset}{nulls}) OVER ({order}, id)",
            f"{edge}({value}{nulls}) OVER ({order}, id {random_frame(rng, 'ROWS')})",
            f"{rng.choice(['min', 'max', 'count'])}({distinct}{value}) OVER ({any_window})",
            f"{rng.choice(['sum', 'avg', 'var_pop'])}({distinct}{number}) OVER ({any_window})",
            f"{rng.choice(['sum', 'avg'])}({number}) OVER ({any_window})",
            f"count(*) OVER ({any_window})",
        ]
    )


def random_query(rng):
    calls = ", ".join(f"{random_call(rng)} AS c{i}" for i in range(rng.randrange(1, 4)))
    numbering = rng.choice(
        ["rank() OVER (%s ORDER BY price)", "row_number() OVER (%s ORDER BY half DESC, id)"]
    )
    numbering %= rng.choice(["", "PARTITION BY few", "PARTITION BY many, word"])
    return rng.choice(
        [
            f"SELECT id, {calls} FROM t ORDER BY id",
            f"SELECT id, {calls} FROM t ORDER BY id",
            f"SELECT * FROM (SELECT id, few, {calls} FROM t) w WHERE few > 1 ORDER BY id",
            f"SELECT id, {calls} FROM t QUALIFY {numbering} {rng.choice(['= 1', '<= 3', '< 9'])} ORDER BY id",
        ]
    )


class RandomWindows(JaldiCase):
    def test_they_agree_with_duckdb(self):
        rng = random.Random(7)
        setup = f"CREATE TABLE t ({COLUMNS}); INSERT INTO t VALUES {random_rows(rng)};"
        peer = duckdb.connect(config={"default_null_order": "nulls_last_on_asc_first_on_desc", "threads": 1})
        peer.execute(setup)
        self.output("-S", given=setup)
        for mode in MODES:
            self.check_queries([random_query(rng) for _ in range(QUERIES // len(MODES))], peer, mode)


if __name__ == "__main__":
    unittest.main()
