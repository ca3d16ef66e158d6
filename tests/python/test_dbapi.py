"""PEP 249, and bound parameters."""

import datetime as dt
import math
import random
from decimal import Decimal

import jaldi
import numpy
import pandas
import pytest

VALUES = [
    *(None, True, 0, -1, 2**31, -(2**63), 0.1, -1e300, math.inf, 5e-324),
    *(Decimal("-12.340"), Decimal("9" * 38), Decimal("0.001")),
    *("", "it's", '"; DROP TABLE t; --', "\\", "a\0b\n\r\t", "${env:HOME}", "$${x}", "?", "é😀", b"\0\xff'"),
    *(dt.date(1, 1, 1), dt.date(9999, 12, 31), dt.datetime(1969, 12, 31, 23, 59, 59, 999999)),
    *(dt.datetime(2024, 11, 3, 6, 30, tzinfo=dt.UTC), dt.timedelta(days=-2, microseconds=7)),
    *([1, None], [["a"], ["b"]], {"k": Decimal("1.5")}),
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_parameter_comes_back_as_it_went(hive, value):
    hive.set("hive.local.time.zone", "America/New_York")
    ((found,),) = hive.sql("SELECT ?", [value])
    assert (found, type(found)) == (value, type(value))


def test_random_text_stays_text(hive):
    draw = random.Random(1)
    texts = ["".join(draw.choices("'\"`\\;?-/*${}:\n\0 0u7é", k=draw.randrange(12))) for _ in range(500)]
    hive.sql("CREATE TABLE t (n INT, s STRING) STORED AS ORC")
    hive.cursor().executemany("INSERT INTO t VALUES (?, ?)", enumerate(texts))
    assert hive.sql("SELECT * FROM t ORDER BY n").fetchall() == list(enumerate(texts))
    assert hive.sql("SELECT count(DISTINCT INPUT__FILE__NAME) FROM t").fetchall() == [(1,)]


def test_other_libraries_scalars(hive):
    values = [numpy.int64(3), numpy.float32(0.5), pandas.NA, pandas.NaT, pandas.Timestamp("2024-01-02")]
    assert hive.sql("SELECT ?, ?, ?, ?, ?", values).fetchall() == [
        (3, 0.5, None, None, dt.datetime(2024, 1, 2))
    ]


def test_marks_in_quotes_and_comments_are_none(hive):
    assert hive.sql("SELECT '?', 1-? AS `?` -- ?\n/* ? */", [-1]).fetchall() == [("?", 2)]


def test_parameters_name_partitions_and_limits(hive):
    hive.sql("CREATE TABLE t (n INT) PARTITIONED BY (day STRING)")
    hive.sql("INSERT INTO t PARTITION (day = ?) VALUES (?), (?)", ["a/b", 1, 2])
    assert hive.sql("SELECT * FROM t WHERE day = ? ORDER BY n LIMIT ?", ["a/b", 1]).fetchall() == [(1, "a/b")]


@pytest.mark.parametrize(
    "parameters", [[], [1, 2], "a", {"a": 1}, [object()], [10**38], [[1, [2]]]], ids=repr
)
def test_wrong_parameters(hive, parameters):
    with pytest.raises(jaldi.ProgrammingError):
        hive.sql("SELECT ?", parameters)


def test_a_cursor(hive):
    with hive.cursor() as cursor:
        assert (cursor.description, cursor.rowcount) == (None, -1)
        cursor.execute("CREATE TABLE t (n DECIMAL(5, 2), s VARCHAR(3))")
        with pytest.raises(jaldi.Error):
            cursor.fetchone()
        cursor.executemany("INSERT INTO t VALUES (?, 'x')", [])
        cursor.executemany("INSERT INTO t SELECT ?, 'x'", [[n] for n in range(4)])
        cursor.execute("SELECT n, s FROM t ORDER BY n")
        assert cursor.description[0] == ("n", jaldi.NUMBER, None, None, 5, 2, True)
        assert cursor.description[1][1] == jaldi.STRING != cursor.description[0][1]
        assert (cursor.rowcount, cursor.fetchone(), cursor.fetchmany()) == (4, (0, "x"), [(1, "x")])
        assert (cursor.fetchall(), cursor.fetchone()) == ([(2, "x"), (3, "x")], None)
    with pytest.raises(jaldi.InterfaceError):
        cursor.execute("SELECT 1")


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_reads_through_it(hive):
    assert pandas.read_sql("SELECT ? AS n", hive, params=[5]).to_dict("list") == {"n": [5]}
