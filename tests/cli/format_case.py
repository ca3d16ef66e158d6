"""What the tests of text, CSV, JSON and Avro files share."""

import os

from jaldi_case import JaldiCase

IN_UTC = os.environ | {"TZ": "UTC"}
SERDES = "org.apache.hadoop.hive.serde2"


class FormatCase(JaldiCase):
    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def lines(self, script):
        """In the order of the files, and with a bar between values."""
        return self.output("-S", "--threads=1", "-e", script, env=IN_UTC).replace("\t", "|").split("\n")[:-1]

    def failure(self, script):
        result = self.run_jaldi("-S", "-e", script, env=IN_UTC)
        self.assertGreater(result.returncode, 0)
        return result.stderr

    def table_over(self, content, definition, properties=None, name="f"):
        """Declares the table t over one new file."""
        self.tables = getattr(self, "tables", 0) + 1
        folder = self.put(f"t{self.tables}/{name}", content).parent
        listed = ", ".join(f"'{key}'=\"{value}\"" for key, value in (properties or {"a": "b"}).items())
        return (
            f"DROP TABLE IF EXISTS t; CREATE EXTERNAL TABLE t {definition} LOCATION '{folder}' "
            f"TBLPROPERTIES ({listed});"
        )

    def read(self, *arguments, **options):
        return self.lines(self.table_over(*arguments, **options) + "SELECT * FROM t")

    def refusal(self, *arguments, **options):
        return self.failure(self.table_over(*arguments, **options) + "SELECT * FROM t")

    def only_file(self, table):
        (path,) = (self.folder / "warehouse" / table).iterdir()
        return path
