"""Avro tables and files. The files are made by a plain model of the specification."""

import bz2
import json
import struct
import unittest
import zlib

import pyarrow as pa
from format_case import SERDES, FormatCase

SYNC = bytes(range(100, 116))
CODECS = {
    "null": bytes,
    "deflate": lambda block: zlib.compress(block, wbits=-15),
    "snappy": lambda block: pa.compress(block, "snappy", asbytes=True) + struct.pack(">I", zlib.crc32(block)),
    "bzip2": bz2.compress,
    "zstandard": lambda block: pa.compress(block, "zstd", asbytes=True),
}
BY_CLASSES = (
    f"ROW FORMAT SERDE '{SERDES}.avro.AvroSerDe' "
    "STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat' "
    "OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat'"
)


def long(value):
    value, out = value << 1 ^ value >> 63, b""
    while value > 127:
        value, out = value >> 7, out + bytes([value & 127 | 128])
    return out + bytes([value])


def sized(data):
    data = data.encode() if isinstance(data, str) else data
    return long(len(data)) + data


def record(*fields, name="r"):
    """Each field is a name, a type, and perhaps further attributes."""
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": field, "type": kind, **dict(*more)} for field, kind, *more in fields],
    }


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def container(schema, *blocks, codec="null", **notes):
    """Each block is a list of encoded rows."""
    notes = {"avro.schema": json.dumps(schema), "avro.codec": codec} | {
        key.replace("_", "."): value for key, value in notes.items()
    }
    header = (
        b"Obj\1"
        + long(len(notes))
        + b"".join(sized(key) + sized(value) for key, value in notes.items())
        + b"\0"
    )
    return (
        header
        + SYNC
        + b"".join(
            long(len(rows)) + sized(CODECS.get(codec, bytes)(b"".join(rows))) + SYNC for rows in blocks
        )
    )


def literal(schema):
    return {"avro.schema.literal": json.dumps(schema).replace("\\", "\\\\").replace('"', '\\"')}


class Avro(FormatCase):
    def test_each_codec_and_any_split(self):
        schema = record(("n", "long"), ("s", "string"))
        blocks = [
            [long(first + n) + sized("x" * n) for n in range(first % 70)] for first in range(0, 4000, 100)
        ]
        expected = [f"{first + n}|{'x' * n}" for first in range(0, 4000, 100) for n in range(first % 70)]
        for codec, split in zip(CODECS, [7, 100, 1000, 16, 1 << 20], strict=True):
            with self.subTest(codec):
                content = container(schema, *blocks, codec=codec)
                self.assertEqual(
                    self.read(
                        content, "(n bigint, s string) STORED AS AVRO", {"jaldi.text.split.bytes": split}
                    ),
                    expected,
                )
                self.assertIn("/f': it is damaged", self.refusal(content[:-20], "(n bigint) STORED AS AVRO"))
        self.assertIn(
            "codec 'xz' is not supported",
            self.refusal(container(schema, blocks[1], codec="xz"), "(n bigint) STORED AS AVRO"),
        )

    def test_logical_types_in_a_table_and_by_path(self):
        schema = record(
            ("Ms", logical("long", "timestamp-millis")),
            ("us", logical("long", "timestamp-micros")),
            ("d", logical("int", "date")),
            ("m", logical("bytes", "decimal", precision=20, scale=2)),
            ("f", logical("fixed", "decimal", name="two", size=2, precision=4, scale=1)),
            ("e", {"type": "enum", "name": "e", "symbols": ["A", "B"]}),
            ("u", ["int", "null", "long"]),
            ("l", {"type": "array", "items": {"type": "map", "values": "e"}}),
        )
        row = (
            long(1600000000123)
            + long(1600000000123456)
            + long(-200000)
            + sized(b"\xff\x85")
            + b" {"
            + long(1)
        )
        row += long(2) + long(2**40) + long(-1) + long(5) + long(1) + sized("k") + long(0) + b"\0\0"
        content = container(schema, [row])
        self.assertEqual(
            self.read(content, BY_CLASSES, literal(schema)),
            ['2020-09-13 12:26:40.123|1600000000123456|1422-05-25|-1.23| {|B|1099511627776|[{"k":"A"}]'],
        )
        self.assertEqual(
            self.lines("SELECT ms, us, d, f FROM avro.`./t1`"),
            ["2020-09-13 12:26:40.123|2020-09-13 12:26:40.123456|1422-06-03|831.5"],
        )
        content = container(schema, [row], writer_time_zone="America/Los_Angeles", writer_proleptic="true")
        self.assertEqual(
            self.read(content, "(ms timestamp, d date) STORED AS AVRO"),
            ["2020-09-13 05:26:40.123|1422-06-03"],
        )

    def test_schema_resolution(self):
        suits = {"type": "enum", "name": "s", "symbols": ["OLD", "KEPT"]}
        written = record(
            ("gone", "double"),
            ("old", "int"),
            ("r", record(("x", "float"), ("y", "bytes"), name="in")),
            ("s", suits),
        )
        expected = record(
            (
                "r",
                ["null", record(("y", "string"), ("z", "int", {"default": 9}), ("x", "double"), name="in")],
            ),
            ("renamed", "long", {"aliases": ["old"]}),
            ("s", suits | {"symbols": ["KEPT", "OTHER"], "default": "OTHER"}),
            ("text", ["string", "null"], {"default": "é"}),
            (
                "nested",
                {"type": "map", "values": {"type": "array", "items": "boolean"}},
                {"default": {"k": [True]}},
            ),
            ("price", logical("bytes", "decimal", precision=4, scale=2), {"default": "\u00ff"}),
        )
        content = container(written, [bytes(8) + long(7) + struct.pack("<f", 1.5) + sized("y") + long(0)])
        row = '{"y":"y","z":9,"x":1.5}|7|OTHER|é|{"k":[true]}|-0.01'
        self.assertEqual(self.read(content, "(ignored int) STORED AS AVRO", literal(expected)), [row])

        url = self.put("schema.avsc", json.dumps(expected))
        self.assertEqual(self.read(content, "STORED AS AVRO", {"avro.schema.url": f"file://{url}"}), [row])
        url.write_text(json.dumps(record(("old", "double"))))
        self.assertEqual(self.lines("SELECT * FROM t"), ["7.0"])
        self.assertIn(
            "lacks the field 'new'", self.refusal(content, "STORED AS AVRO", literal(record(("new", "int"))))
        )
        self.assertIn(
            "an Avro int cannot be read as string", self.refusal(content, "(old string) STORED AS AVRO")
        )

    def test_schemas_that_are_refused(self):
        doubling = record(("a", "int"), name="t0")
        for level in range(1, 40):
            doubling = record(("a", doubling), ("b", f"t{level - 1}"), name=f"t{level}")
        cases = [
            (record(("next", ["null", "r"])), "holds itself"),
            (record(("u", ["int", "string"])), "a union of int and string"),
            (record(("a", "nothing")), "unknown type 'nothing'"),
            ({"type": "array", "items": "int"}, "not that of a record"),
            (doubling, "a million types"),
        ]
        for schema, cause in cases:
            self.assertIn(cause, self.refusal(b"", "STORED AS AVRO", literal(schema)))
        self.assertIn(
            "cannot hold the type map<int,int>",
            self.failure("CREATE TABLE m (a map<int,int>) STORED AS AVRO"),
        )
        endless = container(record(("a", {"type": "array", "items": "null"})), [long(2**60) + b"\0"])
        self.assertIn("values of no size", self.refusal(endless, "(a array<int>) STORED AS AVRO"))

    def test_writing_follows_the_tables_schema(self):
        schema = record(
            ("n", "int"),
            ("e", {"type": "enum", "name": "e", "symbols": ["A", "B"]}),
            ("s", ["string", "null"]),
        )
        self.lines(
            self.table_over(b"", "STORED AS AVRO", literal(schema))
            + "INSERT OVERWRITE TABLE t VALUES (-3, 'B', 'x'), (64, 'A', NULL)"
        )
        (path,) = (self.folder / "t1").iterdir()
        self.assertTrue(
            path.read_bytes()[:-16].endswith(
                long(2) + sized(long(-3) + long(1) + long(0) + sized("x") + long(64) + long(0) + long(1))
            )
        )
        self.assertIn(
            "does not allow NULL in the field 'n'", self.failure("INSERT INTO t VALUES (NULL, 'A', '')")
        )
        self.assertIn(
            "does not allow 'C' in the field 'e'", self.failure("INSERT INTO t VALUES (1, 'C', '')")
        )

    def test_small_integers_become_int(self):
        self.assertEqual(
            self.lines(
                "CREATE TABLE w (t tinyint) STORED AS AVRO; INSERT INTO w VALUES (300); SELECT * FROM w"
            ),
            ["300"],
        )


if __name__ == "__main__":
    unittest.main()
