"""What the tests of ORC, Parquet and the layout on disk share."""

import datetime
import decimal
import os
import random
import re
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
from jaldi_case import JaldiCase

SHARED = Path(os.environ.get("JALDI_SHARED", ""))
IN_UTC = os.environ | {"TZ": "UTC"}
needs_shared = unittest.skipUnless("JALDI_SHARED" in os.environ, "JALDI_SHARED is not set")

CODECS = {
    "orc": ("orc.compress", ["NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"]),
    "parquet": (
        "parquet.compression",
        ["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4", "LZ4_RAW", "BROTLI"],
    ),
}


def _decimal(draw, precision, scale):
    return decimal.Decimal(f"{draw.randrange(1 - 10**precision, 10**precision)}e-{scale}")


def _text(draw):
    return "".join(draw.choices("abé€ z", k=draw.choice([0, 3, 12, 13, 30]))) + "x"


def _maybe(draw, value):
    return None if draw.random() < 0.1 else value


def _some(draw, make):
    return [_maybe(draw, make()) for _ in range(draw.randrange(4))]


# A name, Hive's type, Arrow's type, and how to draw a value.
PRIMITIVES = [
    ("flag", "boolean", pa.bool_(), lambda draw: draw.random() < 0.5),
    ("tiny", "tinyint", pa.int8(), lambda draw: draw.randrange(-128, 128)),
    ("small", "smallint", pa.int16(), lambda draw: draw.randrange(-(2**15), 2**15)),
    ("num", "int", pa.int32(), lambda draw: draw.randrange(-(2**31), 2**31)),
    ("big", "bigint", pa.int64(), lambda draw: draw.randrange(-(2**63), 2**63)),
    ("flt", "float", pa.float32(), lambda draw: draw.randrange(-9999, 9999) / 8),
    ("dbl", "double", pa.float64(), lambda draw: draw.randrange(-(10**6), 10**6) / 64),
    ("price", "decimal(9,2)", pa.decimal128(9, 2), lambda draw: _decimal(draw, 9, 2)),
    ("mid", "decimal(18,0)", pa.decimal128(18, 0), lambda draw: _decimal(draw, 18, 0)),
    ("wide", "decimal(38,10)", pa.decimal128(38, 10), lambda draw: _decimal(draw, 38, 10)),
    ("str", "string", pa.string(), _text),
    ("vc", "varchar(40)", pa.string(), _text),
    ("ch", "char(5)", pa.string(), lambda draw: str(draw.randrange(10**4, 10**5))),
    ("bin", "binary", pa.binary(), lambda draw: _text(draw).encode()),
    ("dt", "date", pa.date32(), lambda draw: datetime.date.fromordinal(draw.randrange(600_000, 900_000))),
    ("ts", "timestamp", pa.timestamp("ns"), lambda draw: draw.randrange(-(2**60), 2**62)),
]
NESTED = [
    ("items", "array<int>", pa.list_(pa.int32()), lambda draw: _some(draw, lambda: draw.randrange(99))),
    (
        "pairs",
        "map<string,array<string>>",
        pa.map_(pa.string(), pa.list_(pa.string())),
        lambda draw: [
            (key, _maybe(draw, _some(draw, lambda: _text(draw)))) for key in "abc"[: draw.randrange(4)]
        ],
    ),
    (
        "record",
        "struct<n:bigint,s:string>",
        pa.struct({"n": pa.int64(), "s": pa.string()}),
        lambda draw: {"n": _maybe(draw, draw.randrange(9)), "s": _maybe(draw, _text(draw))},
    ),
]
ALL_COLUMNS = "id int, " + ", ".join(f"{name} {kind}" for name, kind, _, _ in PRIMITIVES + NESTED)


def all_types(distinct, *stretches):
    """Rows of every type. Each stretch is so many rows, drawn from so many of the distinct ones."""
    draw = random.Random(distinct)
    picks = [draw.randrange(choices) for rows, choices in stretches for _ in range(rows)] or range(distinct)
    columns = {"id": pa.array(range(len(picks)), pa.int32())}
    for name, _, arrow_type, make in PRIMITIVES + NESTED:
        values = [_maybe(draw, make(draw)) for _ in range(distinct)]
        columns[name] = pa.array([values[pick] for pick in picks], arrow_type)
    return pa.table(columns)


def read_file(path):
    if path.read_bytes()[:3] == b"ORC":
        return pyarrow.orc.read_table(path)
    return pyarrow.parquet.ParquetFile(path).read()


class ColumnarCase(JaldiCase):
    def sql(self, script, *options, **more):
        return self.output("-S", *options, given=script, **more)

    def rows(self, script, *options, **more):
        return sorted(self.sql(script, *options, **more).splitlines())

    def counter(self, name, query, before=""):
        """The sum of one of the run's counters."""
        report = self.sql(f"{before} EXPLAIN ANALYZE {query}")
        return sum(int(count.replace(",", "")) for count in re.findall(rf"{name}[= ]([\d,]+)", report))

    def put(self, name, content):
        """Writes text, or a table in the format that the name's first folder begins with."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            (pyarrow.orc if name.startswith("orc") else pyarrow.parquet).write_table(content, path)
        return path

    def declare_source(self, table):
        self.put("parquet_source/0", table)
        self.sql(f"CREATE EXTERNAL TABLE source ({ALL_COLUMNS}) STORED AS PARQUET LOCATION 'parquet_source'")

    def copy_source(self, name, file_format, properties):
        """The one file of a new table that holds the source's rows in order."""
        listed = ", ".join(f"'{key}'='{value}'" for key, value in properties.items())
        self.sql(
            f"CREATE TABLE {name} ({ALL_COLUMNS}) STORED AS {file_format} TBLPROPERTIES ({listed});"
            f"INSERT INTO {name} SELECT * FROM source",
            "--threads=1",
        )
        return self.folder / "warehouse" / name / "000000_0"
