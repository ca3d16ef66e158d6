"""Plans that draw themselves."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

from .errors import OperationalError


def _find_graphviz() -> str | None:
    folders = [os.environ.get("PATH", os.defpath), f"{sys.prefix}/bin", f"{sys.base_prefix}/bin"]
    return shutil.which("dot", path=os.pathsep.join(folders))


@dataclass(frozen=True, repr=False)
class Plan:
    """A DAG's drawing. A notebook shows it, if Graphviz is installed."""

    dot: str
    """In Graphviz's language."""

    def svg(self) -> str:
        program = _find_graphviz()
        if program is None:
            raise OperationalError("drawing needs Graphviz's `dot` on the PATH")
        drawn = subprocess.run([program, "-Tsvg"], input=self.dot, capture_output=True, encoding="utf-8")
        if drawn.returncode != 0:
            raise OperationalError(f"Graphviz failed: {drawn.stderr.strip()}")
        return drawn.stdout

    def __repr__(self) -> str:
        return self.dot

    def _repr_svg_(self) -> str | None:
        return self.svg() if self.dot and _find_graphviz() else None
