"""The cursor and the constants of DB-API 2, which PEP 249 describes."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from .errors import InterfaceError, ProgrammingError
from .result import Result, Row

if TYPE_CHECKING:
    from .connection import Connection

apilevel = "2.0"
threadsafety = 1
paramstyle = "qmark"


class _TypeGroup:
    """Equals the type code, which is the type in HiveQL, of each of its members."""

    def __init__(self, *names: str) -> None:
        self._names = frozenset(names)

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, str) and re.split("[ (<]", other)[0] in self._names)

    def __hash__(self) -> int:
        return hash(self._names)


STRING = _TypeGroup("string", "varchar", "char")
BINARY = _TypeGroup("binary")
NUMBER = _TypeGroup("boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal")
DATETIME = _TypeGroup("date", "timestamp")
ROWID = _TypeGroup()

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
Binary = bytes
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    return TimestampFromTicks(ticks).time()


Description = tuple[str, str, None, None, int | None, int | None, bool]


def _describe(name: str, type_code: str) -> Description:
    digits = re.fullmatch(r"decimal\((\d+),(\d+)\)", type_code)
    precision, scale = (int(digits[1]), int(digits[2])) if digits else (None, None)
    return name, type_code, None, None, precision, scale, True


class Cursor:
    """It holds all the rows of its last statement, so several cursors can be read side by side."""

    def __init__(self, connection: "Connection") -> None:
        self.connection = connection
        self.arraysize = 1
        self.description: list[Description] | None = None
        self.rowcount = -1
        self._rows: Iterator[Row] | None = None
        self._is_closed = False

    def _begin(self) -> None:
        self._check_open()
        self.description, self.rowcount, self._rows = None, -1, None

    def _check_open(self) -> None:
        if self._is_closed or self.connection.closed:
            raise InterfaceError("the cursor or its connection is closed")

    def _take(self, result: Result) -> "Cursor":
        if result.columns:
            self.description = [_describe(column.name, column.type) for column in result.columns]
            self.rowcount, self._rows = len(result), iter(result)
        return self

    def execute(self, operation: str, parameters: Sequence[Any] | None = None) -> "Cursor":
        self._begin()
        return self._take(self.connection.sql(operation, parameters))

    def executemany(self, operation: str, seq_of_parameters: Iterable[Sequence[Any]]) -> "Cursor":
        self._begin()
        return self._take(self.connection.sql_for_each(operation, seq_of_parameters))

    def __iter__(self) -> Iterator[Row]:
        self._check_open()
        if self._rows is None:
            raise ProgrammingError("no statement has yielded rows")
        return self._rows

    def __next__(self) -> Row:
        return next(iter(self))

    def fetchone(self) -> Row | None:
        return next(iter(self), None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return list(islice(self, self.arraysize if size is None else size))

    def fetchall(self) -> list[Row]:
        return list(self)

    def setinputsizes(self, sizes: object) -> None:
        """As DB-API allows, it does nothing."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Likewise."""

    def close(self) -> None:
        self._is_closed, self._rows = True, None

    def __enter__(self) -> "Cursor":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
