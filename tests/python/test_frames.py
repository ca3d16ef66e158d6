"""Tables of pyarrow, pandas and Polars, in both directions."""

import datetime as dt
from decimal import Decimal

import jaldi
import pandas
import polars
import pyarrow as pa
import pytest

ARRAYS = [
    *(
        pa.array([0, None, 127], kind)
        for kind in (pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32())
    ),
    *(pa.array([0, None, 2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)),
    pa.array([True, None, False]),
    *(pa.array(["", None, "é" * 40], kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    pa.array(["a", None, "a"]).dictionary_encode(),
    *(pa.array([b"\0\xff", None, b"ab"], kind) for kind in (pa.binary(), pa.binary(2))),
    *(pa.array([Decimal("-1.50"), None, 0], kind) for kind in (pa.decimal128(5, 2), pa.decimal128(38, 2))),
    *(pa.array([dt.date(1900, 1, 2), None, dt.date.max], kind) for kind in (pa.date32(), pa.date64())),
    *(
        pa.array([dt.datetime(1960, 1, 2, 3), None, 0], pa.timestamp(unit))
        for unit in ("s", "ms", "us", "ns")
    ),
    pa.array([dt.datetime.max, None, dt.datetime.min]),
    pa.array([dt.datetime(2024, 1, 1, tzinfo=dt.UTC), None, 0], pa.timestamp("us", "Asia/Kolkata")),
    pa.array([dt.timedelta(days=-1, seconds=1), None, dt.timedelta()]),
    pa.array([[[1], None, []], None, []]),
    pa.array([[1, 2], None, [3, None]], pa.list_(pa.int32(), 2)),
    pa.array([{"a": 1, "b": ["x"]}, None, {"a": None, "b": None}]),
    pa.array([[("k", 1), ("l", None)], None, []], pa.map_(pa.string(), pa.int32())),
    pa.nulls(3),
]


@pytest.mark.parametrize("array", ARRAYS, ids=lambda array: str(array.type))
def test_values_survive_the_way_there_and_back(hive, array):
    column = pa.chunked_array([array, array[1:], array[:0], array[2:]])
    hive.register("t", pa.table({"n": range(len(column)), "v": column}))
    result = hive.sql("SELECT v FROM t ORDER BY n")
    table = result.to_arrow()
    table.validate(full=True)
    assert table["v"].to_pylist() == column.to_pylist()
    assert [value for (value,) in result] == column.to_pylist(maps_as_pydicts="strict")


def test_large_frames_of_each_library(hive):
    table = pa.table({"N": range(100_000), "word": [f"word {n % 1000}" for n in range(100_000)]})
    frames = [table, table.to_batches()[0], table.to_reader(), table.to_pandas(), polars.DataFrame(table)]
    for frame in [*frames, frames[-1].lazy()]:
        hive.register("t", frame)
        assert hive.sql("SELECT sum(n), count(DISTINCT word) FROM t").fetchall() == [(4_999_950_000, 1000)]
    result = hive.sql("SELECT n AS `N`, word FROM t ORDER BY n")
    assert result.to_polars().rows() == frames[-1].rows()
    assert result.to_pandas().values.tolist() == frames[-2].values.tolist()


def test_only_a_named_index_becomes_a_column(hive):
    frame = pandas.DataFrame({"k": ["a", "b", "c"], "x": [1.0, None, 3.0]})
    hive.register("plain", frame.iloc[[2, 1, 0]].iloc[[0, 1]])
    hive.register("indexed", frame.set_index("k"))
    assert hive.sql("SELECT * FROM plain ORDER BY k").fetchall() == [("b", None), ("c", 3.0)]
    assert hive.sql("SELECT k FROM indexed WHERE x = 1").fetchall() == [("a",)]


def test_a_registered_table_is_temporary_and_fixed(hive):
    hive.sql("CREATE TABLE t AS SELECT 0 AS n")
    hive.register("t", {"n": [1]})
    with pytest.raises(jaldi.Error):
        hive.sql("INSERT OVERWRITE TABLE t VALUES (2)")
    assert hive.sql("SELECT * FROM t").fetchall() == [(1,)]
    hive.unregister("t")
    assert hive.sql("SELECT * FROM t").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [({"a": [1], "A": [2]}, "two columns"), ({"when": [dt.time(1)]}, "when"), ([1], "expected a table")],
)
def test_what_cannot_be_a_table(hive, data, cause):
    with pytest.raises(jaldi.Error, match=cause):
        hive.register("t", data)


def test_an_empty_result_has_its_types(hive):
    schema = pa.schema([("n", pa.int32()), ("s", pa.string())])
    assert hive.sql("SELECT 1 AS n, 'a' AS s LIMIT 0").to_arrow() == schema.empty_table()


def test_a_result_of_many_batches_keeps_its_order_and_can_be_left_half_read(hive):
    numbers = pa.table({"n": range(1_000_000)})
    hive.register("t", numbers)
    result = hive.sql("SET jaldi.threads=3; SELECT n FROM t ORDER BY n")
    with pa.RecordBatchReader.from_stream(result) as reader:
        assert reader.read_next_batch()["n"][0].as_py() == 0
    assert result.to_arrow() == numbers


def test_a_streams_failure_reaches_its_reader(hive):
    with pytest.raises(Exception, match=r"(?i)assert"):
        hive.start("SELECT assert_true(n < 2) FROM (SELECT explode(array(1, 2)) AS n) t").to_arrow()


def test_a_failing_input_names_its_cause(hive):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise OSError("the disk is gone")

    with pytest.raises(jaldi.Error, match="the disk is gone"):
        hive.register("t", pa.RecordBatchReader.from_batches(pa.schema([("n", pa.int64())]), batches()))
