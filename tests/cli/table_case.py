"""What the tests of statements on tables share."""

import gzip

from jaldi_case import JaldiCase

COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


class TableCase(JaldiCase):
    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())

    def lines(self, script):
        return self.output("-S", "-e", script).splitlines()

    def sql(self, script):
        return sorted(self.lines(script))

    def cells(self, script):
        """Each row without its padding and its empty cells."""
        return [tuple(c.strip() for c in line.split("\t") if c.strip()) for line in self.lines(script)]

    def refused(self, script, reason):
        self.assertIn(reason, self.error("-e", script))

    def files(self, folder):
        root = self.folder / folder
        return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())

    def entries(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir() if path.name[0] != ".")
