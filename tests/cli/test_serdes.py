"""Tables of text lines. Where a case spells out what is read or written, that is what Hive 4.1 gave."""

import bz2
import gzip
import struct
import subprocess
import unittest
import zlib

import pyarrow as pa
from columnar_case import SHARED, needs_shared
from format_case import IN_UTC, SERDES, FormatCase

COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
CSV = f"ROW FORMAT SERDE '{SERDES}.OpenCSVSerde'"
JSON = f"ROW FORMAT SERDE '{SERDES}.JsonSerDe'"
OPENX = "ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'"
REGEX = f"ROW FORMAT SERDE '{SERDES}.RegexSerDe'"
MULTI = f"ROW FORMAT SERDE '{SERDES}.MultiDelimitSerDe'"
TEXT_CLASSES = (
    "STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' "
    "OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'"
)


def in_hadoop_blocks(codec, text):
    """Blocks of two pieces each."""
    out = b""
    for block in (text[at : at + 9000] for at in range(0, len(text), 9000)):
        out += struct.pack(">I", len(block))
        for piece in filter(None, (block[:5000], block[5000:])):
            packed = pa.compress(piece, codec, asbytes=True)
            out += struct.pack(">I", len(packed)) + packed
    return out


def from_hadoop_blocks(codec, data):
    text = b""
    while data:
        size, packed = struct.unpack(">II", data[:8])
        text += pa.decompress(data[8 : 8 + packed], size, codec, asbytes=True)
        data = data[8 + packed :]
    return text


def from_zstd(data):
    return pa.CompressedInputStream(pa.BufferReader(data), "zstd").read()


# Hadoop's class, the suffix, and how to compress and decompress.
CODECS = [
    ("GzipCodec", ".gz", gzip.compress, gzip.decompress),
    ("DefaultCodec", ".deflate", zlib.compress, zlib.decompress),
    ("BZip2Codec", ".bz2", bz2.compress, bz2.decompress),
    ("ZStandardCodec", ".zst", lambda text: pa.compress(text, "zstd", asbytes=True), from_zstd),
    (
        "SnappyCodec",
        ".snappy",
        lambda text: in_hadoop_blocks("snappy", text),
        lambda data: from_hadoop_blocks("snappy", data),
    ),
    (
        "Lz4Codec",
        ".lz4",
        lambda text: in_hadoop_blocks("lz4_raw", text),
        lambda data: from_hadoop_blocks("lz4_raw", data),
    ),
]


class Delimited(FormatCase):
    def test_delimiters_above_127(self):
        for spelling in ["-2", "þ", r"\376", r"\u00FE"]:
            definition = f"(a string, b string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '{spelling}'"
            self.assertEqual(self.read(b"a\xfeb3c\n", definition), ["a|b3c"])
            self.assertEqual(
                self.read(b"\xe9\xfeb\n", definition, {"serialization.encoding": "ISO8859_1"}), ["é|b"]
            )

    def test_encodings_are_read_and_written(self):
        for name, text in [
            ("GBK", "中,文"),
            ("windows-1252", "€,é"),
            ("UTF-16", "a,😀"),
            ("Shift_JIS", "表,ソ"),
        ]:
            with self.subTest(name):
                properties = {"serialization.encoding": name, "jaldi.text.split.bytes": 7}
                content = f"{text}\n".encode(name) if name == "UTF-16" else f"{text}\n".encode(name) * 9
                rows = self.read(content, f"(a string, b string) {COMMAS}", properties)
                self.assertEqual(set(rows), {text.replace(",", "|")})
                self.lines("INSERT OVERWRITE TABLE t SELECT * FROM t")
                (written,) = (self.folder / f"t{self.tables}").iterdir()
                self.assertEqual(written.read_bytes().decode(name), content.decode(name))
        self.assertIn("cannot hold the character '😀'", self.failure("INSERT INTO t VALUES ('a', '😀')"))
        self.assertEqual(
            self.read(b"\xff,x\x81\n", f"(a string, b string) {COMMAS}", {"serialization.encoding": "GBK"}),
            ["\ufffd|x\ufffd"],
        )
        self.assertIn(
            "'KLINGON' is not supported",
            self.refusal("a", "(a string)", {"serialization.encoding": "klingon"}),
        )

    def test_timestamp_formats(self):
        formats = (
            r"yyyy/MM/dd HH:mm,millis,yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX,dd-MMM-yy,iso8601,rfc1123,MMM "
            r"d\\, yyyy hh:mm a"
        )
        cases = {
            "2020/01/02 03:04": "2020-01-02 03:04:00",
            "1234567890123": "2009-02-13 23:31:30.123",
            "1234.9": "NULL",
            "2020-01-02T03:04:05.123456+02:00": "2020-01-02 01:04:05.123",
            "05-Jan-99": "2099-01-05 00:00:00",
            "2020-01-02T03:04:05.123456Z": "2020-01-02 03:04:05.123",
            "Tue, 3 Jun 2008 11:05:30 GMT": "2008-06-03 11:05:30",
            "2020-01-02 03:04:05.123456": "2020-01-02 03:04:05.123456",
            "2020-01-02": "NULL",
            "Jan 5, 2020 03:04 PM": "2020-01-05 15:04:00",
            "2021/02/30 03:04": "2021-02-28 03:04:00",
            "2020-01-02T03:04": "2020-01-02 03:04:00",
        }
        self.assertEqual(
            self.read("\n".join(cases), "(a timestamp)", {"timestamp.formats": formats}), list(cases.values())
        )

    def test_settings_of_the_session(self):
        table = self.table_over("1;f;x\ny", "(a boolean)")
        settings = (
            "SET hive.lazysimple.extended_boolean_literal=true; SET textinputformat.record.delimiter=\\;;"
        )
        self.assertEqual(self.lines(f"{table} {settings} SELECT * FROM t"), ["true", "false", "NULL"])

    def test_a_delimiter_of_several_characters(self):
        properties = {"field.delim": "||", "collection.delim": ","}
        rows = self.read(
            "a||1,2||c||d\na|||1||\nx||\\N\n\n", f"(a string, b array<int>, c string) {MULTI}", properties
        )
        self.assertEqual(rows, ["a|[1,2]|c", "a|[null]|", "x|NULL|NULL", "|NULL|NULL"])
        self.lines(f"CREATE TABLE w {MULTI} WITH SERDEPROPERTIES ('field.delim'='<é>') AS SELECT 'a', 1")
        self.assertEqual(self.only_file("w").read_text(), "a<é>1\n")

    def test_each_codec_is_read_member_after_member_with_one_header_and_footer(self):
        text = b"".join(b"%d,x\n" % number for number in range(40_000))
        properties = {"skip.header.line.count": 2, "skip.footer.line.count": 1, "jaldi.text.split.bytes": 999}
        for _, suffix, compress, _ in [
            *CODECS,
            ("", ".lz4", lambda text: pa.compress(text, "lz4", asbytes=True), None),
            ("", "", bytes, None),
        ]:
            with self.subTest(suffix):
                content = compress(text[:70_001]) + compress(text[70_001:])
                table = self.table_over(content, f"(a int) {COMMAS}", properties, name="f" + suffix)
                self.assertEqual(
                    self.lines(table + "SELECT count(*), min(a), max(a) FROM t"), ["39997|2|39998"]
                )
                if suffix:
                    self.assertIn("f" + suffix, self.refusal(content[:-9], "(a int)", name="f" + suffix))

    def test_each_codec_is_written_under_old_and_new_names(self):
        text = "".join(f"{number}\n" for number in range(60_000))
        self.lines(self.table_over(text, "(a int)"))
        names = ["mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"]
        for number, (codec, suffix, _, decompress) in enumerate(CODECS):
            with self.subTest(codec):
                settings = (
                    "SET hive.exec.compress.output=true; SET "
                    f"{names[number % 2]}=org.apache.hadoop.io.compress.{codec};"
                )
                self.lines(f"{settings} CREATE TABLE w{number} AS SELECT * FROM t")
                self.assertEqual(self.only_file(f"w{number}").name, "000000_0" + suffix)
                self.assertEqual(decompress(self.only_file(f"w{number}").read_bytes()).decode(), text)
                self.assertEqual(
                    self.lines(
                        f"{settings} INSERT INTO w{number} VALUES (7); SELECT count(*) FROM w{number}"
                    ),
                    ["60001"],
                )
                self.assertTrue((self.folder / f"warehouse/w{number}/000000_0_copy_1{suffix}").exists())
        lzo = (
            "SET hive.exec.compress.output=true; SET "
            "mapred.output.compression.codec=com.hadoop.compression.lzo.LzoCodec;"
        )
        self.assertIn("LzoCodec' is not supported", self.failure(lzo + "INSERT INTO w0 VALUES (1)"))

    def test_rows_written_to_a_table_that_skips_lines_are_kept(self):
        table = (
            f"CREATE TABLE w (a int, b string) {COMMAS} TBLPROPERTIES ('skip.header.line.count'='2', "
            "'skip.footer.line.count'='1');"
        )
        self.assertEqual(self.lines(table + "INSERT INTO w VALUES (1, 'x'); SELECT * FROM w"), ["1|x"])
        self.assertEqual(self.only_file("w").read_text(), "a,b\n\n1,x\n\n")

    def test_files_of_other_formats_are_refused_by_name(self):
        cases = {
            b"SEQ\x06\x22org.apache": "SequenceFile",
            b"RCF\x01\x00\x00": "RCFile",
            b"PAR1\x15\x04....PAR1": "Parquet",
            b"ORC\x11\x00\x00ORC\x17": "ORC file",
            b"Obj\x01\x02\x16avro.": "Avro",
            gzip.compress(b"1\n"): "gzip",
            bz2.compress(b"1\n"): "bzip2",
            "1\n".encode("utf-16"): "serialization.encoding",
        }
        for content, cause in cases.items():
            self.assertIn(cause, self.refusal(content, "(a string)"))
        self.assertEqual(self.read("ORCHID\nPAR1\n", "(a string)"), ["ORCHID", "PAR1"])
        for name in ["SEQUENCEFILE", "RCFILE"]:
            self.assertIn(
                f"'{name.lower()}' is not supported", self.failure(f"CREATE TABLE s (a int) STORED AS {name}")
            )


class OpenCsv(FormatCase):
    def test_odd_quotes_and_escapes(self):
        cases = {
            "a,b,c": "a|b",
            "": "NULL|NULL",
            '""': "|NULL",
            r"a\,b,c": "a,b|c",
            ' "a" , "b" ': ' a" |b" ',
            'ab"c"d,e': 'abc"d|e',
            '"a""",""': 'a"|',
            '"a"b,c': "ab|c",
            r'"x\"y\\z\w",\N': r'x"y\zw|N',
        }
        for definition in [CSV, f"ROW FORMAT SERDE 'com.bizo.hive.serde.csv.CSVSerde' {TEXT_CLASSES}"]:
            self.assertEqual(
                self.read("\n".join(cases), f"(a string, b string) {definition}"), list(cases.values())
            )

    def test_every_column_is_a_string(self):
        table = self.table_over(
            "10;'x;y'\n9;\n", f"(a int, b date) {CSV}", {"separatorChar": ";", "quoteChar": "'"}
        )
        self.assertEqual(self.lines(table + "SELECT max(a), max(b) FROM t"), ["9|x;y"])

    def test_an_unclosed_quote_fails_unless_its_line_is_skipped(self):
        self.assertIn("line 2: a quote is not closed", self.refusal('a\n"b\nc"\n', f"(a string) {CSV}"))
        rows = self.read(
            gzip.compress(b'5" disks\n"a"\n'), f"(a string) {CSV}", {"skip.header.line.count": 1}, name="f.gz"
        )
        self.assertEqual(rows, ["a"])

    def test_writing(self):
        cases = {
            "'a'='b'": '"a""b\\c","1",,"TRUE"\n',
            r"'escapeChar'='\\'": '"a\\"b\\\\c","1",,"TRUE"\n',
            "'applyQuotesToAll'='false'": '"a""b\\c",1,,TRUE\n',
        }
        for number, (properties, expected) in enumerate(cases.items()):
            self.lines(
                f"CREATE TABLE w{number} (a string, b int, c string, d boolean) {CSV} WITH "
                f"SERDEPROPERTIES ({properties});"
                f"INSERT INTO w{number} VALUES ('a\"b\\\\c', 1, NULL, true)"
            )
            self.assertEqual(self.only_file(f"w{number}").read_text(), expected)


class Regex(FormatCase):
    def test_groups_become_columns(self):
        content = "1,true,2020-01-02 03:04:05,x\n1.5,y,2020-01-02,\nno match\n7,TRUE,,Xtra\n7,TRUE,,X\n"
        properties = {"input.regex": "(.*),(.*),(.*),(x)?", "input.regex.case.insensitive": "true"}
        nulls = "NULL|NULL|NULL|NULL"
        for definition in [
            REGEX,
            REGEX.replace("hive.serde2", "hive.contrib.serde2") + " STORED AS TEXTFILE",
        ]:
            self.assertEqual(
                self.read(content, f"(a int, b boolean, c timestamp, d string) {definition}", properties),
                ["1|true|2020-01-02 03:04:05|x", "NULL|false|NULL|NULL", nulls, nulls, "7|true|NULL|X"],
            )
        self.assertIn("writing through RegexSerDe", self.failure("INSERT INTO t SELECT * FROM t"))

    def test_bad_definitions(self):
        self.assertIn(
            "2 groups, but the table has 1 column",
            self.refusal("a", f"(a int) {REGEX}", {"input.regex": "(a)(b)"}),
        )
        self.assertIn("needs the property input.regex", self.refusal("a", f"(a int) {REGEX}"))


class Json(FormatCase):
    def test_values_are_coerced_as_in_hive(self):
        cases = {
            '{"i":"12","t":300,"b":1,"d":"1.5","s":1.50,"m":"1.23456"}': "12|44|true|1.5|1.5|1.235",
            '{"I":1.9,"t":"x","b":"true","d":true,"s":true,"m":12345678901234567.891}': (
                "1|0|true|1.0|true|12345678901234567.891"
            ),
            '{"i":true,"t":" 7 ","d":"x","s":1e3,"m":"x"} trailing': "1|7|NULL|0.0|1E+3|NULL",
            '{"i":3000000000,"t":"1.9","b":0.5,"d":"NaN","s":{"x": [1, "a b"]}}': (
                '-1294967296|1|true|NaN|{"x":[1,"a b"]}|NULL'
            ),
            ' { "i" : 1 , "i" : 2, "_col4":"c","other":[{}] }': "2|NULL|NULL|NULL|c|NULL",
            "null": "NULL|NULL|NULL|NULL|NULL|NULL",
            r'{"s":"\ud83d\ude00 \ud83d\/","i":"","b":"TRUE"}': "0|NULL|true|NULL|😀 ?/|NULL",
        }
        columns = "(i int, t tinyint, b boolean, d double, s string, m decimal(20,3))"
        hcatalog = f"ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe' {TEXT_CLASSES}"
        for definition in [JSON, hcatalog, "STORED AS JSONFILE"]:
            self.assertEqual(self.read("\n".join(cases), f"{columns} {definition}"), list(cases.values()))

    def test_nested_values(self):
        content = (
            '{"m":{"1":1,"x":2,"1":3},"r":{"B":[{"c":"2020-01-02"},null],"z":1},'
            '"y":"YWJj"}\n{"m":null,"r":{},"y":"a b!"}'
        )
        self.assertEqual(
            self.read(content, f"(m map<int,int>, r struct<a:int,b:array<struct<c:date>>>, y binary) {JSON}"),
            ['{1:3,0:2}|{"a":null,"b":[{"c":"2020-01-02"},null]}|abc', 'NULL|{"a":null,"b":null}|a b!'],
        )

    def test_errors_name_the_line(self):
        cases = {
            '{"a":{}}': "the value '{}' of column 'a' cannot be read as int",
            '{"d":"x"}': "cannot be read as date",
            '{"l":1}': "cannot be read as array<int>",
            '{"a":01}': "expected ',' or '}' at '1}'",
            '{"z":NaN}': "expected a value",
            '{"z":"a': "the string's closing quote",
            '{"z":' + "[" * 999: "200 levels",
            "[1]": "expected an object",
            "": "text.null.empty.line",
        }
        for line, cause in cases.items():
            message = self.refusal(
                '{"a":1}\r\n' * 3 + line + "\n{}\n",
                f"(a int, d date, l array<int>) {JSON}",
                {"jaldi.text.split.bytes": 10},
            )
            self.assertIn("/f', line 4: ", message)
            self.assertIn(cause, message)
        self.assertIn(
            "'z' is not in the table",
            self.refusal('{"z":1}', f"(a int) {JSON}", {"text.ignore.extra.fields": "false"}),
        )

    def test_openx(self):
        content = (
            '{"timestamp":1600000000,"a.b":"7","M":{"K":1},"l":"x"}\n{"broken\n\n["2020-01-02T03:04:05Z",8]\n'
        )
        definition = f"(ts timestamp, a_b int, m map<string,int>, l array<string>) {OPENX}"
        properties = {"mapping.ts": "timestamp", "dots.in.keys": "true"}
        self.assertIn("ignore.malformed.json", self.refusal(content, definition, properties))
        nulls = "NULL|NULL|NULL|NULL"
        self.assertEqual(
            self.read(content, definition, properties | {"ignore.malformed.json": "true"}),
            ['2020-09-13 12:26:40|7|{"k":1}|["x"]', nulls, nulls, "2020-01-02 03:04:05|8|NULL|NULL"],
        )
        properties = {"case.insensitive": "false", "mapping.upper": "A"}
        self.assertEqual(self.read('{"a":1,"A":2}', f"(a int, upper int) {OPENX}", properties), ["1|2"])

    def test_writing(self):
        self.lines(
            "SET hive.default.fileformat=JsonFile;"
            "CREATE TABLE w (b binary, d double, m map<int,decimal(10,2)>, s string);"
            "INSERT INTO w SELECT cast('ab' AS binary), cast('NaN' AS double),"
            r"  map(1, cast(1000 AS decimal(10,2))), 'a\u0001/\n'"
        )
        self.assertEqual(
            self.only_file("w").read_text(), r'{"b":"YWI=","d":"NaN","m":{"1":1000},"s":"a\u0001/\n"}' + "\n"
        )


@needs_shared
class RealHive(FormatCase):
    COLUMNS = (
        "id int, small smallint, big bigint, dbl double, price decimal(9,2), flag boolean, str "
        "string, ch char(3), "
        "dt date, ts timestamp, arr array<int>, kv map<string,int>, rec struct<a:int,b:array<string>>"
    )
    ROW = (
        "SELECT 1, -2, 30000000000, 1.5e10, -12.5, true, 'é \"q\", \\\\', 'a', date '1500-01-01', "
        "timestamp '1969-12-31 23:59:58.123', array(1, NULL), map('k', 2), named_struct('a', 3, "
        "'b', array('x'))"
    )

    def test_hive_reads_each_format_and_codec_as_we_do(self):
        compress = "SET hive.exec.compress.output=true; SET"
        # Hadoop's own codec for zstd needs a native library, which this Hive lacks.
        tables = [
            ("", f"{compress} mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec[0]};")
            for codec in CODECS
            if codec[1] != ".zst"
        ]
        tables += [
            ("STORED AS AVRO", f"{compress} avro.output.codec={codec};")
            for codec in ["null", "deflate", "snappy", "bzip2", "zstandard"]
        ]
        tables += [
            (f"{COMMAS} ESCAPED BY '\\\\'", ""),
            (f"{MULTI} WITH SERDEPROPERTIES ('field.delim'='||')", ""),
            (
                (
                    f"ROW FORMAT SERDE '{SERDES}.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES "
                    "('serialization.encoding'='ISO-8859-1', 'skip.header.line.count'='1')"
                ),
                "",
            ),
            (f"{CSV} WITH SERDEPROPERTIES ('escapeChar'='\\\\')", ""),
            ("STORED AS JSONFILE", ""),
            (
                "STORED AS JSONFILE",
                f"{compress} mapred.output.compression.codec=org.apache.hadoop.io.compress.GzipCodec;",
            ),
        ]
        declarations, queries = "", ""
        for number, (storage, settings) in enumerate(tables):
            columns, row = self.COLUMNS, self.ROW
            if storage.startswith(CSV):
                columns, row = columns.partition(", arr ")[0], row.partition(", array(")[0]
            declaration = (
                f"CREATE EXTERNAL TABLE t{number} ({columns}) {storage} LOCATION '{self.folder}/t{number}';"
            )
            self.lines(
                f"{declaration} {settings} INSERT INTO t{number} {row}; INSERT INTO t{number} (id) VALUES (2)"
            )
            declarations += declaration
            queries += f"SELECT * FROM t{number};"
        hive = subprocess.run(
            [SHARED / "tools/hive", "-S", "-e", declarations + queries],
            cwd=self.folder,
            env=IN_UTC | {"TZ": "America/Los_Angeles", "HIVE_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(hive.returncode, 0, hive.stderr)
        ours = self.lines(queries)
        self.assertEqual(len(ours), 2 * len(tables))
        self.assertEqual(sorted(hive.stdout.replace("\t", "|").splitlines()), sorted(ours))


if __name__ == "__main__":
    unittest.main()
