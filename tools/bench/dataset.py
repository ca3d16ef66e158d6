"""TPC-H data and queries, made from installed packages."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

TABLES = ("nation", "region", "part", "supplier", "partsupp", "customer", "orders", "lineitem")
STORAGE_CLAUSES = {
    "parquet": "STORED AS PARQUET",
    "orc": "STORED AS ORC",
    "text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'",
}


@dataclass(frozen=True)
class Dataset:
    """One scale in one format, with a folder for each table."""

    root: Path
    scale: str
    file_format: str = "parquet"

    @property
    def folder(self) -> Path:
        return self.root / f"tpch-sf{self.scale}-{self.file_format}"

    @property
    def as_parquet(self) -> "Dataset":
        return Dataset(self.root, self.scale)

    def generate(self) -> None:
        if self.file_format != "parquet":
            self.as_parquet.generate()
        if self.folder.exists():
            return
        unfinished = self.folder.with_name(self.folder.name + ".unfinished")
        if self.file_format == "orc":
            sources = [self.as_parquet.parquet_file(table) for table in TABLES]
            # In other processes, because a child's peak memory starts at its parent's.
            with ProcessPoolExecutor() as pool:
                list(
                    pool.map(_convert_to_orc, sources, [unfinished / table / "data.orc" for table in TABLES])
                )
        else:
            generator = Path(sys.executable).with_name("tpcgen-cli")
            kind = "tbl" if self.file_format == "text" else "parquet"
            options = ["--scale-factor", self.scale, "--parts", "1", "--overwrite"]
            subprocess.run([generator, "tpch", kind, *options, "--output-dir", unfinished], check=True)
        unfinished.rename(self.folder)

    def parquet_file(self, table: str) -> Path:
        return next((self.folder / table).glob("*.parquet"))

    def columns(self, table: str) -> list[tuple[str, str]]:
        """Names, and types as Hive spells them."""
        schema = pyarrow.parquet.read_schema(self.as_parquet.parquet_file(table))
        return [(field.name, _hive_type(field.type)) for field in schema]

    def hive_columns(self, table: str) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in self.columns(table))

    def hive_ddl(self) -> str:
        """Declares the tables under the variable `root`."""
        statements = []
        for table in TABLES:
            columns = self.hive_columns(table)
            storage = STORAGE_CLAUSES[self.file_format]
            statements.append(
                f"CREATE EXTERNAL TABLE {table} ({columns}) {storage} LOCATION '${{root}}/{table}';"
            )
        return "\n".join(statements)


def load_queries(python: Path) -> dict[int, str]:
    """`python` has a DuckDB whose TPC-H extension is built in."""
    program = "import duckdb, json; print(json.dumps(duckdb.sql('FROM tpch_queries()').fetchall()))"
    output = subprocess.run([python, "-c", program], check=True, capture_output=True, text=True).stdout
    return {number: sql.strip().rstrip(";") for number, sql in json.loads(output)}


def _hive_type(arrow_type: pa.DataType) -> str:
    if pa.types.is_decimal(arrow_type):
        return f"DECIMAL({arrow_type.precision}, {arrow_type.scale})"
    return {pa.int32(): "INT", pa.int64(): "BIGINT", pa.date32(): "DATE"}.get(arrow_type, "STRING")


def _convert_to_orc(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    reader = pyarrow.parquet.ParquetFile(source)
    schema = pa.schema(
        field.with_type(pa.string()) if pa.types.is_string_view(field.type) else field
        for field in reader.schema_arrow
    )
    with pyarrow.orc.ORCWriter(str(target), compression="zstd", dictionary_key_size_threshold=0.8) as writer:
        for batch in reader.iter_batches():
            writer.write(pa.Table.from_batches([batch]).cast(schema))
