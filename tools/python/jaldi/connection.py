"""A session with a warehouse."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from . import _native
from .dag import Dag
from .dbapi import Cursor
from .errors import DataError, FileError, NotSupportedError, ProgrammingError
from .functions import on_batches
from .plan import Plan
from .result import Result, Run

StrPath = str | os.PathLike[str]


def _setting_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parameter_list(parameters: Sequence[Any]) -> list[Any]:
    if isinstance(parameters, str | bytes | Mapping):
        raise ProgrammingError("parameters are a list or a tuple, with a value for each ?")
    return list(parameters)


class Connection:
    """Settings, variables, a current database, and the threads that run its statements, one at a time."""

    def __init__(self, settings: Mapping[str, object]) -> None:
        self._session = _native.Session({name: _setting_text(value) for name, value in settings.items()})
        # At the latest before the interpreter ends, since a run may still call Python.
        self._close = weakref.finalize(self, self._session.close)

    def sql(self, script: str, parameters: Sequence[Any] | None = None) -> Result:
        """Runs statements up to the first that fails, and gives the rows of the last."""
        return self.start(script, parameters).wait()

    def sql_for_each(self, script: str, rows: Iterable[Sequence[Any]]) -> Result:
        """Once for each list of parameters. An INSERT INTO ... VALUES (?, ...) inserts all rows at once."""
        return Run(self._session.start_for_each(script, [_parameter_list(row) for row in rows]), self).wait()

    def run_script(self, path: StrPath, variables: Mapping[str, object] | None = None) -> Result:
        """As `jaldi -f`, with `variables` for --hivevar."""
        try:
            script = Path(path).read_text(encoding="utf-8-sig")
        except OSError as error:
            raise FileError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError as error:
            raise DataError(f"{path} is not UTF-8, at byte {error.start}") from None
        for name, value in (variables or {}).items():
            self.set_variable(name, value)
        return Run(self._session.start_script(script, os.fspath(path)), self).wait()

    def run(self, dag: _native.Dag) -> Result:
        return self.start(dag).wait()

    def start(self, work: str | _native.Dag, parameters: Sequence[Any] | None = None) -> Run:
        """Returns at once. The connection is busy until the run has been read to its end or cancelled."""
        if not isinstance(work, str):
            native = self._session.start_dag(work)
        elif parameters is None:
            native = self._session.start_script(work, "")
        else:
            native = self._session.start_for_each(work, [_parameter_list(parameters)])
        return Run(native, self)

    def plan(self, work: str | _native.Dag) -> Plan:
        """The drawing of a statement or a DAG, which is not run."""
        return Plan(self._session.statement_dot(work) if isinstance(work, str) else self._session.dot(work))

    def load_dag(self, path: StrPath) -> Dag:
        return Dag(self._session.load(os.fspath(path)))

    def dag_file(self, dag: _native.Dag) -> str:
        """The text that `jaldi run` takes."""
        return self._session.dag_file(dag)

    def set(self, name: str, value: object) -> None:
        self._session.set(name, _setting_text(value))

    def set_variable(self, name: str, value: object) -> None:
        """For ${name}."""
        self._session.set_variable(name, str(value))

    def register(self, name: str, data: object) -> None:
        """Copies a table of pyarrow, pandas or Polars, or a dict of columns, into a temporary table."""
        self._session.register_table(name, data)

    def unregister(self, name: str) -> None:
        self._session.unregister_table(name)

    def create_function(
        self,
        name: str,
        function: Callable[..., Any],
        returns: str,
        parameters: Sequence[str] | None = None,
        *,
        kind: Literal["scalar", "aggregate", "table"] = "scalar",
        vectorised: bool = True,
        deterministic: bool = True,
        takes_nulls: bool = True,
    ) -> None:
        """Adds a function, which also stands in for a CREATE FUNCTION that has this name or this class.

        Types are HiveQL. Without `parameters` it takes any arguments as they are. If `vectorised`, it gets
        a pyarrow.Array for each and gives an array; else it gets one row's values.
        """
        if kind not in ("scalar", "aggregate", "table"):
            raise ProgrammingError(f"a function's kind is scalar, aggregate or table, not {kind!r}")
        if not callable(function):
            raise ProgrammingError(
                f"function '{name}' is given {type(function).__name__}, which is no callable"
            )
        native_kind = _native.FunctionKind[kind.upper()]
        compute = on_batches(function, native_kind, vectorised)
        summary = (function.__doc__ or "").strip().partition("\n")[0]
        self._session.register_function(
            name, compute, native_kind, parameters, returns, deterministic, takes_nulls, summary
        )

    def register_processor(self, name: str, step: _native.Steps) -> None:
        """Lets a DAG file use one step of Python as `custom { name: "..." }`."""
        self._session.register_processor(name, step)

    def cancel(self) -> None:
        """Cancels whatever is running. Any thread may call it."""
        self._session.cancel()

    def cursor(self) -> Cursor:
        self._check_open()
        return Cursor(self)

    def commit(self) -> None:
        """Each statement has committed by itself."""
        self._check_open()

    def rollback(self) -> None:
        raise NotSupportedError("each statement commits by itself, so there is nothing to roll back")

    @property
    def closed(self) -> bool:
        return not self._close.alive

    def _check_open(self) -> None:
        if self.closed:
            raise ProgrammingError("the connection is closed")

    def close(self) -> None:
        """Cancels what is running, and drops the temporary tables."""
        self._close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


def connect(
    warehouse: StrPath | None = None,
    *,
    database: str | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    settings: Mapping[str, object] | None = None,
    variables: Mapping[str, object] | None = None,
) -> Connection:
    """The warehouse is a folder, by default ./warehouse, which is made when a statement first needs it."""
    folder = None if warehouse is None else os.path.abspath(warehouse)
    named = {"hive.metastore.warehouse.dir": folder, "jaldi.threads": threads, "jaldi.memory.limit": memory}
    connection = Connection({**(settings or {}), **{k: v for k, v in named.items() if v is not None}})
    for name, value in (variables or {}).items():
        connection.set_variable(name, value)
    if database is not None:
        connection.sql("USE `" + database.replace("`", "``") + "`")
    return connection
