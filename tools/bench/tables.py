"""Tables whose columns are computed from a row number."""

import hashlib
import subprocess
import sys
from pathlib import Path


def generate_table(
    folder: Path, columns: str, rows: int, suffix: str = ".parquet", options: str = "FORMAT parquet"
) -> str:
    """`columns` is a select list over the row number `i`, and `options` are those of COPY, in DuckDB's SQL.

    Returns the file, which is kept in a folder of its own.
    """
    copy = f"COPY (SELECT {columns} FROM range({rows}) t(i)) TO $1 ({options})"
    file = folder.resolve() / f"table-{hashlib.sha256(copy.encode()).hexdigest()[:12]}" / f"rows{suffix}"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name("_unfinished")
        # In another process, because a child's peak memory starts at its parent's.
        program = "import duckdb, sys; duckdb.execute(sys.argv[1], sys.argv[2:])"
        subprocess.run(
            [sys.executable, "-c", program, copy, unfinished], check=True, stdout=subprocess.DEVNULL
        )
        unfinished.rename(file)
    return str(file)


def with_tables(files: dict[str, str], sql: str) -> str:
    """The query for jaldi, with a name for each file."""
    tables = (
        f"{name} AS (SELECT * FROM parquet.`{file.replace('`', '``')}`)" for name, file in files.items()
    )
    return f"WITH {', '.join(tables)} {sql}"
