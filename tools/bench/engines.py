"""Times one query on jaldi or on a peer."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .peer import Source

Rows = list[list[str]]


class EngineError(Exception):
    """An engine could not run a query."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    rows: Rows


@dataclass(frozen=True)
class _Process:
    output: str
    seconds: float
    peak_bytes: int


def _run(command: Sequence[str | Path], text: str = "") -> _Process:
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(text.encode())
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=given, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise EngineError(f"exit status {process.returncode}: {errors.read().decode()[-500:]}")
        return _Process(output.read().decode(), seconds, usage.ru_maxrss * 1024)


def measure_command(command: Sequence[str | Path], runs: int) -> Measurement:
    """Times a program that prints rows, from its start to its exit."""
    processes = [_run(command) for _ in range(runs)]
    return Measurement(
        statistics.median(process.seconds for process in processes),
        max(process.peak_bytes for process in processes),
        [line.split("\t") for line in processes[-1].output.splitlines()],
    )


class Jaldi:
    """Each run is a new process, timed from its start to its exit."""

    def __init__(self, program: Path, scratch: Path, options: Sequence[str]) -> None:
        self._program = program
        self._dag_file = scratch / "query.dag"
        self._options = ["-S", "--warehouse", str(scratch / "warehouse"), *options]

    def prepare(self, script: str, root: Path) -> None:
        """Runs statements that are not timed, with a folder in the variable `root`."""
        _run([self._program, *self._options, "--hivevar", f"root={root.resolve()}"], script)

    def measure(self, sql: str, runs: int, *, through_dag_file: bool = False) -> Measurement:
        command: list[str | Path] = [self._program, *self._options, "-e", sql]
        if through_dag_file:
            self._dag_file.write_text(_run([self._program, "plan", *self._options, "-e", sql]).output)
            command = [self._program, "run", *self._options, self._dag_file]
        return measure_command(command, runs)


def measure_peer_on_files(
    peer: str,
    files: Mapping[str, str | Source],
    sql: str,
    threads: int,
    runs: int,
    *,
    last_rows: int = 0,
    jobs: str = "peer",
) -> Measurement:
    """Only the query is timed: not the start of Python, the import or the declaration of the tables.

    With `last_rows`, only that many rows are returned. `jobs` is the module whose PEERS run it.
    """
    request = {
        "peer": peer,
        "sources": {
            table: asdict(file if isinstance(file, Source) else Source(file))
            for table, file in files.items()
            if re.search(rf"\b{table}\b", sql)
        },
        "sql": sql,
        "threads": threads,
        "runs": runs,
        "last_rows": last_rows,
        "jobs": jobs,
    }
    process = _run([sys.executable, "-m", f"{__package__}.peer"], json.dumps(request))
    reply = json.loads(process.output)
    return Measurement(statistics.median(reply["seconds"]), process.peak_bytes, reply["rows"])
