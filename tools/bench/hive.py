"""Times whole processes of jaldi and of Hive's own command, and fails unless they print the same rows."""

import argparse
import contextlib
import re
import statistics
import sys
import tempfile
from pathlib import Path

from .answers import first_difference
from .arguments import tpc_parser
from .dataset import STORAGE_CLAUSES, Dataset, load_queries
from .engines import Measurement, measure_command
from .suite import print_row

SCRIPT_STATEMENTS = 50
# The standard spellings in TPC-H that Hive refuses.
RESPELLINGS = {
    r"substring\((\w+) FROM (\d+) FOR (\d+)\)": r"substr(\1, \2, \3)",
    r"count\(o_orderkey\)(.*) AS c_orders \(.*?\)": r"count(o_orderkey) AS c_count\1 AS c_orders",
    r"GROUP BY\s+supplier_no": "GROUP BY l_suppkey",
}


def _parse_arguments() -> argparse.Namespace:
    parser = tpc_parser("bench.hive", __doc__)
    parser.add_argument("--hive", type=Path, required=True, help="a command that takes Hive's options")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--layout", choices=STORAGE_CLAUSES, default="orc-zlib")
    parser.add_argument("--runs", type=int, default=5, help="jaldi's time is the median of this many")
    parser.add_argument("--queries", type=int, nargs="*", default=range(1, 23))
    return parser.parse_args()


def _for_hive(sql: str) -> str:
    for pattern, replacement in RESPELLINGS.items():
        sql = re.sub(pattern, replacement, sql, flags=re.DOTALL)
    return sql


def _test_script() -> str:
    """As a test suite does, it makes small tables, runs a job on them, and looks at the result."""
    case = """
        CREATE TABLE events{n} (id INT, who STRING, amount DECIMAL(9, 2), day STRING);
        CREATE TABLE people{n} (who STRING, city STRING) STORED AS ORC;
        CREATE TABLE daily{n} (city STRING, total DECIMAL(12, 2)) PARTITIONED BY (day STRING) STORED AS ORC;
        INSERT INTO events{n} VALUES
          (1, 'a', {n}.5, 'mon'), (2, 'b', 7, 'mon'), (2, 'b', 8, 'tue'), (3, NULL, 1, 'tue');
        INSERT INTO people{n} VALUES ('a', 'Pune'), ('b', 'Goa');
        INSERT OVERWRITE TABLE daily{n} PARTITION (day) SELECT city, sum(amount), day
          FROM events{n} e LEFT JOIN people{n} p ON e.who = p.who GROUP BY city, day;
        SELECT * FROM daily{n} ORDER BY day, total;
        SELECT id, row_number() OVER (PARTITION BY id ORDER BY amount) AS r FROM events{n} ORDER BY id, r;
        SHOW PARTITIONS daily{n};
        DROP TABLE daily{n};"""
    return "".join(case.format(n=n) for n in range(SCRIPT_STATEMENTS // case.count(";")))


def _measure(program: Path, options: list[str], script: str, runs: int) -> Measurement:
    """Each run has a new warehouse, and a folder for what Hive leaves behind."""
    results = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            Path("script.hql").write_text(script)
            warehouse = ["--hiveconf", f"hive.metastore.warehouse.dir={scratch}/warehouse"]
            results.append(measure_command([program, "-S", *warehouse, *options, "-f", "script.hql"], 1))
    return Measurement(statistics.median(result.seconds for result in results), 0, results[0].rows)


def main() -> int:
    arguments = _parse_arguments()
    dataset = Dataset(arguments.data.resolve(), arguments.scale, arguments.layout)
    dataset.generate()
    queries = load_queries(arguments.query_python)
    tpch = dataset.hive_ddl() + "".join(f"{_for_hive(queries[number])};\n" for number in arguments.queries)
    options = ["--hivevar", f"root={dataset.folder}"]
    print_row("seconds", ["jaldi", "Hive", "Hive / jaldi"])
    print_row("---", ["---:"] * 3)
    for name, script in [(f"{SCRIPT_STATEMENTS} statements", _test_script()), ("TPC-H", tpch)]:
        ours = _measure(arguments.jaldi.resolve(), options, script, arguments.runs)
        hive = _measure(arguments.hive.resolve(), options, script, 1)
        print_row(name, [f"{ours.seconds:.3f}", f"{hive.seconds:.1f}", f"{hive.seconds / ours.seconds:.0f}"])
        if difference := first_difference(hive.rows, ours.rows):
            print(f"{name}: jaldi's rows are not Hive's: {difference}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
