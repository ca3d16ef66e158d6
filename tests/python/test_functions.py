"""Functions in Python."""

import jaldi
import numpy
import polars
import pyarrow.compute as pc
import pytest


@pytest.fixture
def numbers(hive):
    hive.register("t", {"n": [None if n % 10 == 0 else n for n in range(20_000)]})
    return hive


@pytest.mark.parametrize(
    "double",
    [
        lambda n: pc.multiply(n, 2),
        lambda n: n.to_numpy() * numpy.int32(2),
        lambda n: n.to_pandas() * 2,
        lambda n: polars.Series(n) * 2,
        lambda n: [2 * x for x in n.to_pylist()],
    ],
)
def test_any_kind_of_array_is_a_result(numbers, double):
    numbers.create_function("f", double, "bigint", ["bigint"], takes_nulls=False)
    assert numbers.sql("SELECT count(*) FROM t WHERE f(n) <=> 2 * n").fetchall() == [(20_000,)]


def test_rows_with_nulls_and_any_arguments(hive):
    hive.create_function("f", lambda *given: repr(given), "string", vectorised=False)
    assert hive.sql("SELECT f(), f(NULL, array(1), 'a')").fetchall() == [("()", "(None, [1], 'a')")]


def test_a_function_sees_only_the_rows_of_its_branch(numbers):
    numbers.create_function("f", lambda n: 10 // (n % 2), "int", vectorised=False)
    assert numbers.sql("SELECT sum(if(n % 2 = 1, f(n), 0)) FROM t").fetchall() == [(100_000,)]


def test_a_volatile_function_is_called_for_each_row(numbers):
    numbers.create_function("f", iter(range(10**6)).__next__, "int", [], deterministic=False)
    assert numbers.sql("SELECT count(DISTINCT f()) FROM t").fetchall() == [(20_000,)]


@pytest.mark.parametrize(("total", "vectorised"), [(sum, False), (pc.sum, True)])
def test_an_aggregate_equals_the_built_in(numbers, total, vectorised):
    numbers.create_function("total", total, "bigint", kind="aggregate", vectorised=vectorised)
    for query in (
        "SELECT {}(n) FROM t GROUP BY n % 7 ORDER BY 1",
        "SELECT {}(n) FROM t WHERE n < 0",
        "SELECT {}(n) OVER (ORDER BY n ROWS 2 PRECEDING) FROM t WHERE n < 50 ORDER BY 1",
    ):
        assert numbers.sql(query.format("total")).fetchall() == numbers.sql(query.format("sum")).fetchall()


def test_a_table_function_in_a_lateral_view(hive):
    hive.create_function("upto", range, "struct<i:int>", kind="table", vectorised=False)
    query = "SELECT n, i FROM (VALUES (0), (2)) t(n) LATERAL VIEW OUTER upto(n) v ORDER BY n, i"
    assert hive.sql(query).fetchall() == [(0, None), (2, 0), (2, 1)]


def test_it_stands_in_for_a_java_function_of_its_name(hive):
    hive.sql("CREATE FUNCTION tidy AS 'com.acme.Tidy' USING JAR 'hdfs:///udfs.jar'")
    with pytest.raises(jaldi.NotSupportedError, match=r"com\.acme\.Tidy"):
        hive.sql("SELECT tidy(' a')")
    hive.create_function("tidy", str.strip, "string", vectorised=False)
    assert hive.sql("SELECT tidy(' a'), default.tidy('b ')").fetchall() == [("a", "b")]


def test_what_it_raises_is_the_cause(numbers):
    numbers.create_function("f", lambda n: 1 // 0, "int")
    for query in "SELECT f(n) FROM t", "SELECT f(1)":
        with pytest.raises(jaldi.UserCodeError, match=r"'f'.*ZeroDivisionError") as caught:
            numbers.sql(query)
        assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    "function",
    [
        lambda n: [1],
        lambda n: None,
        lambda n: [2**40] * len(n),
        lambda n: [1.5] * len(n),
        lambda n: ["x"] * len(n),
    ],
)
def test_a_result_that_does_not_fit(numbers, function):
    numbers.create_function("f", function, "int")
    with pytest.raises(jaldi.Error, match="'f'"):
        numbers.sql("SELECT f(n) FROM t")


def test_it_cannot_use_its_own_connection(numbers):
    numbers.create_function("f", lambda n: numbers.sql("SELECT 1"), "int")
    with pytest.raises(jaldi.UserCodeError, match="ProgrammingError"):
        numbers.sql("SELECT f(n) FROM t")


@pytest.mark.parametrize(("name", "returns"), [("upper", "string"), ("f", "strin"), ("", "int")])
def test_wrong_declarations(hive, name, returns):
    with pytest.raises(jaldi.ProgrammingError):
        hive.create_function(name, str, returns)
