"""Takes other libraries' tables and arrays. None of them is imported before it is needed."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .errors import TypeMismatchError

# A list of so many rows is one piece of what a generator yields.
_ROWS_IN_PIECE = 2048


def _is_instance(value: object, module: str, *classes: str) -> bool:
    return module in sys.modules and isinstance(
        value, tuple(getattr(sys.modules[module], c) for c in classes)
    )


def python_value(value: Any) -> object:
    """Of a scalar of NumPy, pandas or pyarrow. Anything else is returned as it is."""
    if _is_instance(value, "numpy", "datetime64", "timedelta64"):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if _is_instance(value, "numpy", "generic"):
        return item if type(item := value.item()) is not type(value) else value
    if _is_instance(value, "pyarrow", "Scalar"):
        return value.as_py()
    return None if "pandas" in sys.modules and value is sys.modules["pandas"].NA else value


def record_batch(batch: object) -> Any:
    import pyarrow

    return pyarrow.record_batch(batch)


def _is_table(data: object) -> bool:
    protocols = ("__arrow_c_stream__", "__arrow_c_array__")
    return any(hasattr(data, name) for name in protocols) or _is_instance(data, "polars", "LazyFrame")


def as_stream(data: Any) -> Any:
    """Something with __arrow_c_stream__."""
    if _is_instance(data, "polars", "LazyFrame"):
        return data.collect()
    if hasattr(data, "__arrow_c_stream__") and not _is_instance(data, "pandas", "DataFrame"):
        return data
    if not _is_table(data) and not isinstance(data, Mapping):
        raise TypeMismatchError(
            f"expected a table, a data frame or a dict of columns, not {type(data).__name__}"
        )
    import pyarrow

    if _is_instance(data, "pandas", "DataFrame"):
        # An index without a name only numbers the rows.
        return pyarrow.Table.from_pandas(data, preserve_index=any(data.index.names))
    return pyarrow.table(data) if isinstance(data, Mapping) else record_batch(data)


def as_results(values: Any) -> Any:
    """What a vectorised function gave, as a list or as an Arrow batch of one column."""
    if isinstance(values, list | tuple):
        return list(values)
    import pyarrow

    if hasattr(values, "__arrow_c_stream__") and not _is_instance(values, "pandas", "Series"):
        values = pyarrow.chunked_array(values)
    elif not isinstance(values, pyarrow.Array):
        values = pyarrow.array(values)
    if isinstance(values, pyarrow.ChunkedArray):
        values = values.combine_chunks()
    return pyarrow.record_batch([values], ["value"])


def pieces_of(data: object) -> Iterator[object]:
    """What a step gave, as lists of rows and as tables. It is a table, or yields rows and tables."""
    if data is None:
        return
    if _is_table(data) or isinstance(data, Mapping):
        yield data
        return
    if not isinstance(data, Iterable) or isinstance(data, str | bytes):
        raise TypeError(f"expected rows or a table, not {type(data).__name__}")
    rows: list[object] = []
    for item in data:
        is_row = isinstance(item, tuple) or not _is_table(item)
        if is_row:
            rows.append(item)
        if rows and (not is_row or len(rows) == _ROWS_IN_PIECE):
            yield rows
            rows = []
        if not is_row:
            yield item
    if rows:
        yield rows
