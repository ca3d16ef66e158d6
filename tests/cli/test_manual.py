"""Runs the SQL in the manual. A `text` block right after a `sql` block holds part of its output."""

import re
import shlex
import unittest

from jaldi_case import ROOT, JaldiCase

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```sql\n(.*?)```\n(?:```text\n(.*?)\n```)?", re.DOTALL)


class ManualTest(JaldiCase):
    def test_sql_examples(self):
        self.output("-f", ROOT / "examples/star_schema.hql")
        examples = [(page.name, *found) for page in PAGES for found in EXAMPLE.findall(page.read_text())]
        self.assertTrue(examples)
        for page, sql, expected in examples:
            with self.subTest(page=page, sql=sql):
                self.assertIn(expected, self.output("-e", sql))

    def test_the_readmes_commands(self):
        self.output("--warehouse", "build/demo", "-f", ROOT / "examples/star_schema.hql")
        (self.folder / "examples").symlink_to(ROOT / "examples")
        commands = re.findall(r"^build/release/jaldi (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
        self.assertTrue(commands)
        for command in commands:
            with self.subTest(command=command):
                self.assertNotEqual(self.output(*shlex.split(command)), "")

    def test_links_lead_to_files(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)[)#]", page.read_text()):
                with self.subTest(page=page.name, target=target):
                    self.assertTrue((page.parent / target).exists())


if __name__ == "__main__":
    unittest.main()
