"""Rules of the source tree that no compiler enforces."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["runtime", "engine", "operators", "planner", "tools"]
SOURCES = [path for layer in LAYERS for path in (ROOT / layer).rglob("*") if path.suffix in (".h", ".cpp")]


def types_with_linkage(text):
    """Relies on clang-format, which leaves whatever stands directly in a namespace unindented."""
    namespaces = []
    without_declarations = re.sub(r"namespace [\w:]+ \{\n((class|struct) \w+;\n)+\}", "", text)
    for line in without_declarations.splitlines():
        if opened := re.fullmatch(r"(?:inline )?namespace ?([\w:]*).*\{", line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace") and namespaces:
            namespaces.pop()
        elif (
            defined := re.match(
                r"(?:class|struct|enum class) (?:[A-Z_]+ )?(\w+)(?: final)?(?: : .*)? \{", line
            )
        ) and all(namespaces):
            yield "::".join([*namespaces, defined[1]])


class SourceTreeTest(unittest.TestCase):
    maxDiff = None

    def test_includes_point_down_the_layers(self):
        for path in SOURCES:
            above = LAYERS[LAYERS.index(path.relative_to(ROOT).parts[0]) + 1 :]
            included = re.findall(r'#include "(\w+)/', path.read_text())
            self.assertEqual([layer for layer in included if layer in above], [], path)

    def test_no_two_types_share_a_name(self):
        """The linker would silently use one type's inline code for both."""
        places = defaultdict(list)
        for path in SOURCES:
            for name in types_with_linkage(path.read_text()):
                places[name].append(str(path.relative_to(ROOT)))
        self.assertIn("jaldi::Column", places)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})


if __name__ == "__main__":
    unittest.main()
