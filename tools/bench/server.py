"""Starts `jaldi serve` for a benchmark, and talks to it through PyHive."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyhive import hive

from .engines import EngineError


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    password: str

    def connect(self) -> Any:
        return hive.connect("127.0.0.1", self.port, username="bench", password=self.password, auth="CUSTOM")

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * 4096


def rows_of(cursor: Any, sql: str) -> list[tuple[Any, ...]]:
    cursor.execute(sql)
    return list(cursor.fetchall()) if cursor.description else []


@contextmanager
def serve(program: Path, *options: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as warehouse:
        command = [str(program), "serve", "--port", "0", "--warehouse", warehouse, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                ready = next((line for line in process.stderr or [] if line.startswith("listening on")), None)
                if ready is None:
                    raise EngineError("the server did not start")
                password = Path(warehouse, ".jaldi-server-password").read_text().strip()
                yield Server(process.pid, int(ready.rpartition(":")[2]), password)
            finally:
                process.terminate()
