"""The options that the benchmarks of TPC's queries share."""

import argparse
from pathlib import Path


def tpc_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description=description)
    parser.add_argument("--jaldi", type=Path, required=True, help="the program to measure")
    parser.add_argument("--query-python", type=Path, required=True, help="a Python with DuckDB 1.1")
    parser.add_argument("--data", type=Path, required=True, help="where generated data is kept")
    return parser
