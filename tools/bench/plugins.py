"""Times queries with plug-in functions beside the same with built-in ones. It fails if one is too slow."""

import argparse
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .engines import Jaldi
from .functions import generate_rows
from .suite import print_row

_MOST_TIMES_SLOWER = 1.3
# A query, with the built-in call and the plug-in's for its gap.
_CASES = {
    "sqrt": ("SELECT max({}) FROM t", "sqrt(x)", "plugin_sqrt(x)"),
    "instr": ("SELECT sum({}) FROM t", "instr(line, 'lot')", "plugin_instr(line, 'lot')"),
    "upper": ("SELECT max({}) FROM t", "upper(line)", "plugin_upper(line)"),
    "sum": ("SELECT max(s) FROM (SELECT {} AS s FROM t GROUP BY k) g", "sum(id)", "plugin_sum(id)"),
    "explode": (
        "SELECT max(part) FROM t LATERAL VIEW {} v AS place, part",
        "posexplode(split(line, ' '))",
        "plugin_split(line)",
    ),
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.plugins", description=__doc__)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program, in its build folder")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--runs", type=int, default=9, help="a time is the median of this many")
    return parser.parse_args()


def main() -> int:
    arguments = _parse_arguments()
    file = generate_rows(arguments.data, arguments.rows)
    plugins = arguments.jaldi.parent / "plugins/bench_plugin.so"
    print_row("seconds", ["built in", "plug-in", "ratio"])
    print_row("---", ["---:"] * 3)
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        jaldi = Jaldi(arguments.jaldi, Path(scratch), ["--hiveconf", f"hive.aux.jars.path={plugins}"])
        jaldi.prepare("CREATE VIEW t AS SELECT * FROM parquet.`${root}`", file)
        for name, (query, *calls) in _CASES.items():
            built_in, added = (jaldi.measure(query.format(call), arguments.runs) for call in calls)
            ratio = added.seconds / built_in.seconds
            print_row(name, [f"{built_in.seconds:.3f}", f"{added.seconds:.3f}", f"{ratio:.2f}"])
            if difference := first_difference(built_in.rows, added.rows):
                faults.append(f"{name}: the answers differ: {difference}")
            elif ratio > _MOST_TIMES_SLOWER:
                faults.append(f"{name}: {_MOST_TIMES_SLOWER} is the highest ratio allowed")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
