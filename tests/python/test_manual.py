"""Runs the Python in the manual, as one program."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"


def test_the_examples_run(hive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(compile(block, block.splitlines()[0], "exec"), names)
    names["hive"].close()
    names["test_totals"](hive)
