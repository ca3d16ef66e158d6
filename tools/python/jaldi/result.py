"""The rows of a finished run, and of one that is under way."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import _native
from .plan import Plan

Row = tuple[Any, ...]

_ROWS_SHOWN = 20


class _ArrowRows(ABC):
    """pyarrow, pandas, Polars and DuckDB take it as it is, through Arrow's stream interface."""

    @abstractmethod
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

    def to_arrow(self) -> Any:
        """A pyarrow.Table."""
        import pyarrow

        # pyarrow.table() would import pandas, to see whether this is a data frame.
        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def to_pandas(self) -> Any:
        return self.to_arrow().to_pandas()

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self)


class Result(_ArrowRows):
    """All the rows of a script's last statement, or of a DAG, in memory. It yields a tuple for each."""

    def __init__(self, native: _native.Result) -> None:
        self._native = native

    @property
    def columns(self) -> list[_native.Column]:
        """Empty if the statement yields no rows, as an INSERT does."""
        return self._native.columns

    @property
    def warnings(self) -> list[str]:
        return self._native.warnings

    @property
    def figures(self) -> _native.RunFigures:
        """Of the last DAG that ran."""
        return self._native.figures()

    @property
    def plan(self) -> Plan:
        """That DAG, drawn with its figures."""
        return Plan(self._native.dot())

    def __len__(self) -> int:
        return sum(map(len, self._native.batches))

    def __iter__(self) -> Iterator[Row]:
        for batch in self._native.batches:
            yield from batch.rows()

    def fetchall(self) -> list[Row]:
        return list(self)

    def text(self) -> str:
        """As the jaldi command prints the rows."""
        return self._native.text().decode(errors="replace")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream()

    def __repr__(self) -> str:
        return f"<jaldi.Result of {len(self):,} rows: {', '.join(map(repr, self.columns))}>"

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Any) -> str:
            texts = (html.escape("NULL" if cell is None else str(cell)) for cell in cells)
            return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

        rows = "".join(line("td", row) for row in islice(self, _ROWS_SHOWN))
        return f"<table>{line('th', (c.name for c in self.columns))}{rows}</table><p>{len(self):,} rows</p>"


class Run(_ArrowRows):
    """A script or a DAG that is running. It pauses until its rows are taken, which they can be once."""

    def __init__(self, native: _native.Run, connection: object) -> None:
        self._native = native
        # Which would cancel it by closing.
        self._connection = connection

    @property
    def columns(self) -> list[_native.Column]:
        return self._native.columns()

    def batches(self) -> Iterator[_native.Batch]:
        while (batch := self._native.next()) is not None:
            yield batch

    def __iter__(self) -> Iterator[Row]:
        for batch in self.batches():
            yield from batch.rows()

    def wait(self) -> Result:
        """Lets it finish. The result has the rows that have not been taken."""
        return Result(self._native.wait())

    def progress(self) -> list[_native.VertexProgress]:
        return self._native.progress()

    def cancel(self) -> None:
        self._native.cancel()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *raised: object) -> None:
        self.cancel()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream(self)
