"""Parquet tables whose columns are computed from a row number."""

import hashlib
import subprocess
import sys
from pathlib import Path


def generate_table(folder: Path, columns: str, rows: int) -> str:
    """`columns` is a select list in DuckDB's SQL over the row number `i`. Returns the file, which is kept."""
    query = f"SELECT {columns} FROM range({rows}) t(i)"
    file = folder.resolve() / f"table-{hashlib.sha256(query.encode()).hexdigest()[:12]}.parquet"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_suffix(".part")
        # In another process, because a child's peak memory starts at its parent's.
        program = "import duckdb, sys; duckdb.sql(sys.argv[1]).write_parquet(sys.argv[2])"
        subprocess.run(
            [sys.executable, "-c", program, query, unfinished], check=True, stdout=subprocess.DEVNULL
        )
        unfinished.rename(file)
    return str(file)


def with_tables(files: dict[str, str], sql: str) -> str:
    """The query for jaldi, with a name for each file."""
    tables = (
        f"{name} AS (SELECT * FROM parquet.`{file.replace('`', '``')}`)" for name, file in files.items()
    )
    return f"WITH {', '.join(tables)} {sql}"
