"""TPC data and queries, made from installed packages."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

# tpcgen-cli writes the layouts without a codec in their name, and pyarrow the others.
STORAGE_CLAUSES = {
    "parquet": "STORED AS PARQUET",
    "parquet-zstd": "STORED AS PARQUET",
    "orc-zlib": "STORED AS ORC",
    "orc-zstd": "STORED AS ORC",
    "text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'",
}


@dataclass(frozen=True)
class Dataset:
    """One benchmark at one scale in one layout, with a folder and a file for each table."""

    root: Path
    scale: str
    layout: str = "parquet"
    benchmark: str = "tpch"

    @property
    def folder(self) -> Path:
        return self.root / f"{self.benchmark}-sf{self.scale}-{self.layout}"

    @property
    def as_parquet(self) -> "Dataset":
        return replace(self, layout="parquet")

    @property
    def tables(self) -> list[str]:
        return sorted(folder.name for folder in self.as_parquet.folder.iterdir())

    def generate(self) -> None:
        if self.layout != "parquet":
            self.as_parquet.generate()
        if self.folder.exists():
            return
        unfinished = self.folder.with_name(self.folder.name + ".unfinished")
        file_format, _, codec = self.layout.partition("-")
        if codec:
            sources = [self.as_parquet.file(table) for table in self.tables]
            targets = [unfinished / table / f"data.{file_format}" for table in self.tables]
            # In other processes, because a child's peak memory starts at its parent's.
            with ProcessPoolExecutor() as pool:
                list(pool.map(partial(_rewrite, codec=codec), sources, targets))
        else:
            generator = Path(sys.executable).with_name("tpcgen-cli")
            kind = "tbl" if file_format == "text" else "parquet"
            options = ["--scale-factor", self.scale, "--parts", "1", "--overwrite"]
            subprocess.run(
                [generator, self.benchmark, kind, *options, "--output-dir", unfinished], check=True
            )
        unfinished.rename(self.folder)

    def file(self, table: str) -> Path:
        return next((self.folder / table).iterdir()).resolve()

    def files(self) -> dict[str, str]:
        return {table: str(self.file(table)) for table in self.tables}

    def columns(self, table: str) -> list[tuple[str, str]]:
        """Names, and types as Hive spells them."""
        schema = pyarrow.parquet.read_schema(self.as_parquet.file(table))
        return [(field.name, _hive_type(field.type)) for field in schema]

    def hive_columns(self, table: str) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in self.columns(table))

    def hive_ddl(self) -> str:
        """Declares the tables under the variable `root`."""
        return "\n".join(
            f"CREATE EXTERNAL TABLE {table} ({self.hive_columns(table)}) {STORAGE_CLAUSES[self.layout]} "
            f"LOCATION '${{root}}/{table}';"
            for table in self.tables
        )


def load_queries(python: Path, benchmark: str = "tpch") -> dict[int, str]:
    """`python` has a DuckDB with the TPC extensions built in."""
    program = f"import duckdb, json; print(json.dumps(duckdb.sql('FROM {benchmark}_queries()').fetchall()))"
    output = subprocess.run([python, "-c", program], check=True, capture_output=True, text=True).stdout
    # AT is a reserved word in later versions of DuckDB.
    return {number: sql.strip().rstrip(";").replace(") AT,", ") am,") for number, sql in json.loads(output)}


def _hive_type(arrow_type: pa.DataType) -> str:
    if pa.types.is_decimal(arrow_type):
        return f"DECIMAL({arrow_type.precision}, {arrow_type.scale})"
    return {pa.int32(): "INT", pa.int64(): "BIGINT", pa.date32(): "DATE"}.get(arrow_type, "STRING")


def _rewrite(source: Path, target: Path, codec: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    reader = pyarrow.parquet.ParquetFile(source)
    schema = pa.schema(
        field.with_type(pa.string()) if pa.types.is_string_view(field.type) else field
        for field in reader.schema_arrow
    )
    if target.suffix == ".orc":
        # Hive's own threshold; pyarrow's writes no dictionaries.
        writer = pyarrow.orc.ORCWriter(str(target), compression=codec, dictionary_key_size_threshold=0.8)
    else:
        writer = pyarrow.parquet.ParquetWriter(target, schema, compression=codec)
    with writer:
        # This many rows are pyarrow's default for a row group.
        for batch in reader.iter_batches(batch_size=1 << 20):
            writer.write(pa.Table.from_batches([batch]).cast(schema))
