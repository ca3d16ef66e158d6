"""CSV and JSON files as people save them, queried with no DDL."""

import csv
import gzip
import io
import json
import random
import unittest

from format_case import FormatCase

CLEAN = (
    "id,name,zip,day,seen,active,balance\n"
    '1,"Lee, Ann",08001,2024-01-02,2024-01-02 03:04:00,true,1234.5\n'
    '2,"Bo ""B"" Zoë",01310,2023-12-25,2023-12-25 23:59:00,false,-0.25\n'
    "3,,10115,2022-07-14,2022-07-14 12:00:00,true,\n"
)
TYPES = [
    "id bigint",
    "name string",
    "zip string",
    "day date",
    "seen timestamp",
    "active boolean",
    "balance double",
]
ROWS = [
    "1|Lee, Ann|08001|2024-01-02|2024-01-02 03:04:00|true|1234.5",
    '2|Bo "B" Zoë|01310|2023-12-25|2023-12-25 23:59:00|false|-0.25',
    "3|NULL|10115|2022-07-14|2022-07-14 12:00:00|true|NULL",
]
MONTHS = {"01": "Jan", "07": "July", "12": "DEC"}


def rewritten(change=lambda cell: cell, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(
        [change(cell) for cell in row] for row in csv.reader(io.StringIO(CLEAN))
    )
    return text.getvalue()


def with_dates(spell):
    def change(cell):
        return spell(*cell[:10].split("-")) + cell[10:] if cell.startswith("202") else cell

    return rewritten(change)


class PathCase(FormatCase):
    def source(self, content, name=None):
        self.put(name or f"f.{self.FORMAT}", content)
        return f"{self.FORMAT}.`./{name or f'f.{self.FORMAT}'}`"

    def select(self, content, settings="", name=None):
        return self.lines(f"{settings} SELECT * FROM {self.source(content, name)}")

    def types(self, source, settings=""):
        described = self.lines(
            f"{settings} DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT * FROM {source}; DESCRIBE v"
        )
        return [" ".join(part.strip() for part in line.split("|")[:2]) for line in described]

    def assert_refused(self, content, *words, settings=""):
        message = self.failure(f"{settings} SELECT * FROM {self.source(content)}")
        for word in [f"f.{self.FORMAT}", *words]:
            self.assertIn(word, message)


class Csv(PathCase):
    FORMAT = "csv"

    def test_saved_files_read_like_the_clean_one(self):
        header, _, body = CLEAN.partition("\n")
        numbers = {"1234.5": "1.234,5", "-0.25": "-0,25"}
        cases = {
            "clean": CLEAN,
            "CRLF and a mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r").rstrip(),
            "UTF-16 with tabs": rewritten(delimiter="\t").encode("utf-16"),
            "semicolons and decimal commas": rewritten(lambda cell: numbers.get(cell, cell), delimiter=";"),
            "bars": rewritten(delimiter="|"),
            "announced": "sep=:\n" + rewritten(delimiter=":"),
            "all quoted": rewritten(quoting=csv.QUOTE_ALL),
            "backslashes": CLEAN.replace('""', '\\"'),
            "spaced": CLEAN.replace(",", ", ").replace(",  ", ", "),
            "title": "Customers, all of them\nExported today\n\n" + CLEAN,
            "padded title": "Customers,,,,,,\n,,,,,,\n" + CLEAN,
            "empty rows": f"\n{header}\n\n" + body.replace("\n", "\n,,,,,,\n  \n"),
            "header again": CLEAN.replace("\n3,", f"\n{header}\n3,"),
            "trailing delimiters": CLEAN.replace("\n", ",\n"),
            "header in capitals": header.upper().replace(",", " ,") + "\n" + body,
            "letter case": CLEAN.replace("true", "TRUE").replace("false", "False"),
            "other numbers": CLEAN.replace("1234.5", '"1,234.50"')
            .replace("-0.25", "(0.25)")
            .replace("true,\n", "true,NULL\n"),
            "day first": with_dates(lambda year, month, day: f"{day}/{month}/{year}"),
            "month first": with_dates(lambda year, month, day: f"{int(month)}/{int(day)}/{year}"),
            "dotted": with_dates(lambda year, month, day: f"{day}.{month}.{year}"),
            "named": with_dates(lambda year, month, day: f"{day} {MONTHS[month]} {year}"),
            "other times": CLEAN.replace(" 03:04:00", "T05:04+02:00")
            .replace("23:59:00", "11:59 PM")
            .replace(" 12:00:00", "T12:00:00.000Z"),
        }
        for name, content in cases.items():
            with self.subTest(name):
                self.assertEqual(self.select(content), ROWS)
                self.assertEqual(self.types(self.source(content)), TYPES)
        self.assertEqual(self.select(gzip.compress(cases["title"].encode("utf-16")), name="f.csv.gz"), ROWS)
        self.put("g.tsv", "a,b,c\n1,2,x\n")
        self.assertEqual(self.lines("SELECT * FROM tsv.`g.tsv`"), ["1,2,x"])

    def test_headers(self):
        cases = {
            "a,A,,a_2\n1,2,3,4\n": ["a bigint", "a_3 bigint", "_c2 bigint", "a_2 bigint"],
            "1,x\n2,y\n": ["_c0 bigint", "_c1 string"],
            "land,2019,2020\nx,1,2\n": ["land string", "2019 bigint", "2020 bigint"],
            ",a,b\nx,p,q\ny,r,s\n": ["_c0 string", "a string", "b string"],
            "a,,c\nx,y,z\np,q,r\n": ["a string", "_c1 string", "c string"],
            "01234,Ann\n04321,Bob\n": ["_c0 string", "_c1 string"],
            "a,b\n": ["a string", "b string"],
            "id,big,phone,odd\n1,123456789012345678901,+4930123456,n/a\n2,1,+4930654321,5\n": [
                "id bigint",
                "big decimal(38,0)",
                "phone string",
                "odd string",
            ],
        }
        for content, types in cases.items():
            self.assertEqual(self.types(self.source(content)), types)
        self.assertEqual(self.select("x,y\n", "SET jaldi.csv.header=false;"), ["x|y"])

    def test_what_is_ambiguous_names_its_line_and_its_fix(self):
        cases = [
            (
                "a,d\n1,03/03/2024\n2,01/02/2024\n",
                "line 3: the value '01/02/2024'",
                "jaldi.files.date.order=dmy",
                "2|2024-02-01",
            ),
            ("a;n\n1;1.234\n", "line 2: the value '1.234'", "jaldi.csv.decimal=comma", "1|1234"),
            ('a,n\n1,"1,234"\n', "line 2: the value '1,234'", "jaldi.csv.decimal=point", "1|1234"),
            ("a,n\nx,1\ny,2\nTotal,3\n\n", "line 4: the last row", "jaldi.csv.skip.footer=1", "y|2"),
            ("h,w\ncm,kg\n1,2\n3,4\n", "line 2: 'cm,kg'", "jaldi.csv.skip.rows=1", "3|4"),
            (
                "a,b,c\n1,2,3\n4,5,6\n7,8\n",
                "line 4: '7,8' has 2 fields",
                "jaldi.csv.pad.rows=true",
                "7|8|NULL",
            ),
            ('a,b\n1,x\n2,"y\n', "line 3: a quote is not closed", "jaldi.csv.quote=none", '2|"y'),
            (
                b"a,b\n1,x\n2,\xe9\n",
                "line 3: the text is not UTF-8",
                "jaldi.files.encoding=windows-1252",
                "2|é",
            ),
        ]
        for content, place, fix, last_row in cases:
            with self.subTest(fix):
                self.assert_refused(content, place, fix)
                self.assertEqual(self.select(content, f"SET {fix};")[-1], last_row)
        self.assert_refused("a,b\n1,2\n3,4\n5,6,7\n", "line 4", "3 fields instead of 2")
        self.assert_refused("\n\n", "no header or rows")

    def test_a_value_past_the_sample_is_never_lost(self):
        small = "SET jaldi.files.sample.bytes=100;"
        for value, kind in [("x", "string"), ("1.5", "double"), ("007", "string"), ("n/a", "string")]:
            content = "a,n\n" + "x,1\n" * 5000 + f"y,{value}\n"
            self.assert_refused(
                content,
                f"line 5002: the value '{value}' of column 'n'",
                "jaldi.files.sample.bytes=0",
                settings=small,
            )
            self.assertEqual(self.select(content, "SET jaldi.files.sample.bytes=0;")[-1], f"y|{value}")
            self.assertEqual(
                self.select(content, f"{small} SET jaldi.files.types=n:{kind};")[-1], f"y|{value}"
            )
        self.assertEqual(self.select(content, "SET jaldi.csv.null=NA,n/a;")[-2:], ["x|1", "y|NULL"])

    def test_files_match_by_name_in_folders_and_globs(self):
        self.put("d/y=1/a.csv", "id,name\n1,x\n")
        self.put("d/y=2/b.csv.gz", gzip.compress(b"NAME;extra;id\ny;1,5;2\n"))
        self.put("d/y=2/c.csv", "")
        self.assertEqual(self.lines("SELECT * FROM csv.`./d` ORDER BY id"), ["1|x|NULL|1", "2|y|1.5|2"])
        self.assertEqual(self.lines("SELECT * FROM csv.`d/*/*.csv`"), ["1|x|1"])
        self.assertEqual(self.lines("SELECT count(*), max(name) FROM csv.`d/y=2/{b,c}.*`"), ["1|y"])
        for name in ["g/a1.csv", "g/a2.csv", "g/b.csv"]:
            self.put(name, f"name,n\n{name},1\n")
        self.assertEqual(self.lines("SELECT max(name), count(*) FROM csv.`g/a?.csv`"), ["g/a2.csv|2"])
        self.assertEqual(self.lines("SELECT name FROM csv.`g/[b-z].*` WHERE n = 1 AND 1 < 2"), ["g/b.csv"])
        self.assertIn("no data files", self.failure("SELECT * FROM csv.`d/*.none`"))
        self.assertIn(
            "which the sample did not have",
            self.failure("SET jaldi.files.sample.bytes=1; SELECT * FROM csv.`./d`"),
        )
        self.put("d/y=3/d.csv", "p,q\nr,s\n")
        self.assertIn("names none of the table's columns", self.failure("SELECT * FROM csv.`./d`"))

    def test_a_plan_runs_as_a_dag_file(self):
        source = self.source("Title\n\nn;d\n1,5;25/12/2023\n1.000;01/02/2024\n")
        self.put("q.dag", self.output("plan", "-e", f"SELECT * FROM {source}"))
        self.put("r.dag", 'vertex { name: "v" step { scan: "f.csv" } step { result {} } }')
        for dag in ["q.dag", "r.dag"]:
            self.assertEqual(self.output("run", "-S", dag), "1.5\t2023-12-25\n1000.0\t2024-02-01\n")

    def test_a_large_file_with_line_breaks_in_its_values_is_split_between_rows(self):
        draw = random.Random(5)
        rows = [
            (number, "".join(draw.choices(["7,x", "\n", '"', "8," * 30], k=draw.randrange(1, 30))))
            for number in range(40_000)
        ]
        text = io.StringIO()
        csv.writer(text).writerows([("id", "note"), *rows])
        self.assertGreater(text.tell(), 2 * (4 << 20))
        totals = self.output(
            "-S", "-e", f"SELECT count(*), sum(id * length(note)) FROM {self.source(text.getvalue())}"
        )
        self.assertEqual(
            totals.split(), [str(len(rows)), str(sum(number * len(note) for number, note in rows))]
        )


class Json(PathCase):
    FORMAT = "json"
    OBJECTS = (
        {"id": 1, "Name": "Zoë", "day": "2024-01-02", "price": 2, "tags": ["a"], "at": {"zip": "08001"}},
        {"at": None, "id": 2, "name": 'B "b"', "price": 0.5, "tags": [], "ok": True},
    )
    ROWS = ('1|Zoë|2024-01-02|2.0|["a"]|{"zip":"08001"}|NULL', '2|B "b"|NULL|0.5|[]|NULL|true')

    def test_any_layout_of_objects_reads_alike(self):
        lines = "\n".join(json.dumps(value) for value in self.OBJECTS)
        pretty = "\n".join(json.dumps(value, indent=2, ensure_ascii=False) for value in self.OBJECTS)
        layouts = [
            lines,
            "\ufeff" + lines.replace("\n", "\r\n\r\n"),
            pretty,
            pretty.encode("utf-16"),
            json.dumps(self.OBJECTS),
            json.dumps(self.OBJECTS, indent=1),
        ]
        for content in layouts:
            self.assertEqual(self.select(content), list(self.ROWS))
        self.assertEqual(
            self.types(self.source(lines)),
            [
                "id bigint",
                "name string",
                "day date",
                "price double",
                "tags array<string>",
                "at struct<zip:string>",
                "ok boolean",
            ],
        )

    def test_unusual_shapes(self):
        wide = json.dumps({f"k{number}": number for number in range(300)})
        content = f'{{"e":1,"E":"x","mixed":1,"big":123456789012345678901,"m":{wide},'
        content += '"c":{"a":1,"A":2},"nan":NaN,"":0}\n{"mixed":[true]}'
        source = self.source(content)
        self.assertEqual(
            self.types(source),
            [
                "e bigint",
                "e_2 string",
                "mixed string",
                "big decimal(38,0)",
                "m map<string,bigint>",
                "c map<string,bigint>",
                "nan double",
                "_c7 bigint",
            ],
        )
        self.assertEqual(
            self.lines(f"SELECT e, e_2, mixed, big, m['k299'], c, nan FROM {source}"),
            ['1|x|1|123456789012345678901|299|{"a":1,"A":2}|NaN', "NULL|NULL|[true]|NULL|NULL|NULL|NULL"],
        )

    def test_errors_name_the_line(self):
        self.assert_refused('[\n{"a":1},\n{"a":2}\n', "expected ']'")
        self.assert_refused('{"a":1}\n{"a":2,}\n', "line 2", "expected a key")
        self.assert_refused('{"a":1}\n{"a":', "line 2", "expected a value")
        self.assert_refused("[1, 2]", "an object for each row")
        small = "SET jaldi.files.sample.bytes=100;"
        start = '{"a":1,"s":{"b":true}}\n' * 5000
        for line, cause in [
            ('{"a":1.5}', "'1.5' of column 'a'"),
            ('{"a":"x"}', "'x' of column 'a'"),
            ('{"z":1}', "key 'z'"),
            ('{"s":{"z":1}}', "key 'z'"),
            ('{"s":[]}', "'[]' of column 's'"),
        ]:
            self.assert_refused(
                start + line, "line 5001", cause, "jaldi.files.sample.bytes=0", settings=small
            )
            self.assertEqual(len(self.select(start + line, "SET jaldi.files.sample.bytes=0;")), 5001)


if __name__ == "__main__":
    unittest.main()
