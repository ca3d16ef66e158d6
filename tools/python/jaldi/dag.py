"""DAGs, and their steps that run Python."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from . import _native
from .frames import pieces_of, record_batch
from .plan import Plan


class Dag(_native.Dag):
    """Vertices and the edges between them. A connection runs it, any number of times."""

    def _repr_svg_(self) -> str | None:
        return Plan(_native.Session({}).dot(self))._repr_svg_()


class Processor:
    """A step with state. Each method gives None, a table, or an iterable of rows and tables."""

    def process(self, batch: Any, input: int) -> object:
        """`batch` is a pyarrow.RecordBatch. Inputs count from 0 and come one after the other."""
        return batch

    def finish(self) -> object:
        """After the last input."""
        return None


class _Attempt:
    """A Processor as the engine calls it."""

    def __init__(self, process: Callable[[Any, int], object], finish: Callable[[], object]) -> None:
        self._process = process
        self._finish = finish

    def process(self, batch: _native.Batch, input: int) -> Iterator[object]:
        return pieces_of(self._process(record_batch(batch), input))

    def finish(self) -> Iterator[object]:
        return pieces_of(self._finish())


_Factory = Callable[[_native.Task], _Attempt]


def processing(factory: Callable[[_native.Task], Processor]) -> _Factory:
    def make(task: _native.Task) -> _Attempt:
        processor = factory(task)
        return _Attempt(processor.process, processor.finish)

    return make


def mapping(function: Callable[[Any], object]) -> _Factory:
    return lambda task: _Attempt(lambda batch, input: function(batch), lambda: None)


def on_record_batches(function: Callable[[Any], object]) -> Callable[[_native.Batch], object]:
    return lambda batch: function(record_batch(batch))


def source(function: Callable[[_native.Task], object], columns: Sequence[str]) -> _native.Steps:
    """Each task has the rows that function(task) gives. Each column is "name type"."""
    return _native.source_step(lambda task: _Attempt(lambda *_: None, lambda: function(task)), columns)


def values(rows: Iterable[object], columns: Sequence[str]) -> _native.Steps:
    """A few constant rows, which task 0 yields."""
    kept = list(rows)
    return source(lambda task: kept if task.index == 0 else None, columns)


def process(
    inputs: Sequence[_native.Producer], factory: Callable[[_native.Task], Processor], columns: Sequence[str]
) -> _native.Steps:
    """A Processor that reads several edges, whose columns may differ."""
    return _native.processor_step(processing(factory), columns, inputs)
