"""What tests of DAG files share."""

from jaldi_case import ROOT, JaldiCase


def rows_of(text):
    return [line.split("\t") for line in text.splitlines()]


def spelled(rows, null="NULL"):
    return [[null if value is None else str(value) for value in row] for row in rows]


class DagCase(JaldiCase):
    """Works in a folder of its own, where examples/ is the project's."""

    def setUp(self):
        super().setUp()
        (self.folder / "examples").symlink_to(ROOT / "examples")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def write_rows(self, name, rows):
        return self.write(name, "".join("\t".join(row) + "\n" for row in spelled(rows, "\\N")))

    def files(self, folder):
        """The rows of each file, by name."""
        return [rows_of(path.read_text()) for path in sorted((self.folder / folder).iterdir())]

    def rows(self, dag, *arguments):
        return rows_of(self.output("run", self.write("job.dag", dag), *arguments))

    def refusal(self, dag, *arguments):
        result = self.run_jaldi("run", self.write("job.dag", dag), *arguments)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr
