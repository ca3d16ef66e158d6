"""Python functions as the engine calls them: on a batch at a time."""

from collections.abc import Callable
from typing import Any

from ._native import Batch, FunctionKind
from .frames import as_results, record_batch


def on_batches(
    function: Callable[..., Any], kind: FunctionKind, vectorised: bool
) -> Callable[[Batch], object]:
    def on_rows(batch: Batch) -> list[object]:
        if kind == FunctionKind.TABLE:
            return [list(function(*row) or ()) for row in batch.rows()]
        if kind == FunctionKind.SCALAR:
            return [function(*row) for row in batch.rows()]
        groups = (zip(*(row.values() for row in rows), strict=True) for (rows,) in batch.rows())
        return [function(*map(list, columns)) for columns in groups]

    def on_arrays(batch: Batch) -> object:
        columns = record_batch(batch).columns
        if kind == FunctionKind.AGGREGATE:
            return [function(*group.values.flatten()) for group in columns[0]]
        # Without arguments, only a call for each row tells how many there are.
        return as_results(function(*columns)) if columns else on_rows(batch)

    return on_arrays if vectorised else on_rows
