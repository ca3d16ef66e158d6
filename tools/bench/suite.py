"""Measures a list of cases on jaldi and on the peers, and prints their table."""

import statistics
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from .answers import first_difference
from .engines import EngineError, Jaldi, Measurement, Rows


@dataclass(frozen=True)
class Options:
    """What `make bench` was asked for."""

    jaldi: Path
    query_python: Path
    data: Path
    # TPC's scale factor. Other suites have their full size at 10, and shrink in proportion.
    scale: str
    threads: int
    memory: str
    runs: int
    peers: list[str]
    cases: list[str]
    through_dag_file: bool

    def jaldi_in(self, scratch: Path) -> Jaldi:
        return Jaldi(self.jaldi, scratch, ["--threads", str(self.threads), "--memory", self.memory])

    def wants(self, case: str) -> bool:
        return not self.cases or case in self.cases

    def rows(self, full_size: int) -> int:
        return round(full_size * float(self.scale) / 10)


@dataclass(frozen=True)
class Case:
    name: str
    on_jaldi: Callable[[], Measurement]
    # Takes a peer's name and the number of runs, and raises EngineError if that peer cannot do the job.
    on_peer: Callable[[str, int], Measurement]
    # Compares DuckDB's rows with jaldi's.
    difference: Callable[[Rows, Rows], str | None] = first_difference


# A suite gives its cases one by one, with a folder that lasts until the last is measured.
Suite = Callable[[Options, Path], Iterable[Case]]


@dataclass(frozen=True)
class Summary:
    """Against the peer with the lowest ratio, over the cases that it ran. A ratio is its time / jaldi's."""

    fastest_peer: str
    ratio: float
    lowest_ratio: float
    peak_bytes: int
    duckdb_peak_bytes: int
    wrong_answers: int


_Results = dict[str, dict[str, Measurement]]


def print_row(label: object, cells: Iterable[str]) -> None:
    print(f"| {label!s:<28} | " + " | ".join(f"{cell:>10}" for cell in cells) + " |", flush=True)


def _measure(case: Case, options: Options, results: _Results) -> bool:
    """Returns whether jaldi's answer is DuckDB's."""
    for peer in options.peers:
        try:
            results[peer][case.name] = case.on_peer(peer, options.runs)
        except EngineError as error:
            print(f"{case.name} failed on {peer}: {str(error).splitlines()[-1]}", file=sys.stderr)
    expected = results.get("duckdb", {}).get(case.name) or case.on_peer("duckdb", 1)
    ours = results["jaldi"][case.name] = case.on_jaldi()
    print_row(
        case.name, (f"{own[case.name].seconds:.3f}" if case.name in own else "-" for own in results.values())
    )
    if difference := case.difference(expected.rows, ours.rows):
        print(f"{case.name}: jaldi's answer is not DuckDB's: {difference}", file=sys.stderr)
    return not difference


def _summarise(results: _Results, wrong_answers: int) -> Summary:
    ours = results["jaldi"]
    ratios = {
        engine: [run.seconds / ours[name].seconds for name, run in runs.items()] or [float("nan")]
        for engine, runs in results.items()
    }
    means = {engine: statistics.geometric_mean(own) for engine, own in ratios.items()}
    times = [[run.seconds for run in runs.values()] for runs in results.values()]
    peaks = {
        engine: max((run.peak_bytes for run in runs.values()), default=0) for engine, runs in results.items()
    }
    print_row("geometric mean", (f"{statistics.geometric_mean(own):.3f}" if own else "-" for own in times))
    print_row("time / jaldi's", (f"{mean:.2f}" for mean in means.values()))
    print_row("lowest such ratio", (f"{min(own):.2f}" for own in ratios.values()))
    print_row("peak memory, MiB", (str(peak >> 20) for peak in peaks.values()))
    peers = [engine for engine, runs in results.items() if runs and engine != "jaldi"]
    fastest = min(peers, key=means.__getitem__, default="jaldi")
    return Summary(
        fastest, means[fastest], min(ratios[fastest]), peaks["jaldi"], peaks.get("duckdb", 0), wrong_answers
    )


def compare(cases: Iterable[Case], options: Options) -> Summary:
    results: _Results = {engine: {} for engine in ["jaldi", *options.peers]}
    print_row("seconds", results)
    print_row("---", ["---:"] * len(results))
    chosen = (case for case in cases if options.wants(case.name))
    return _summarise(results, sum(not _measure(case, options, results) for case in chosen))
