"""Drawings and traces, read back by an XML and a JSON parser."""

import json
import os
import re
import shlex
import subprocess
import unittest
from collections import defaultdict
from decimal import Decimal
from itertools import pairwise
from xml.etree import ElementTree

from jaldi_case import JALDI, PATIENCE, ROOT, JaldiCase

SVG = "{http://www.w3.org/2000/svg}"
DEMO = ROOT / "examples/star_schema.hql"
NAMES = [
    "say \"hi\" 'there'",
    "<b>bold</b> <br/> >",
    "R&D &amp; &#65; &lt;",
    r"C:\new\N\G\E\L\l\\ end\ ".strip(),
    "first\nsecond\n\nfourth",
    "]]> <!-- --> {a|b} [c];",
    "naïve 日本語 🙂",
    "v0 -> v1",
]


def literal(data):
    """Any bytes as a string of protobuf's text format."""
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def chain_of(names):
    """A DAG file in which each vertex reads the one before."""
    quoted = [literal(name.encode()) for name in names]
    steps = ['step { values { column { name: "x" type: "int" } row { value { sql: "1" } } } }']
    steps += [f"step {{ read {{ from: {name} }} }}" for name in quoted[:-1]]
    steps[-1] += " step { result {} }"
    vertices = [f"vertex {{ name: {name} {step} }}" for name, step in zip(quoted, steps, strict=True)]
    edges = [f"edge {{ from: {a} to: {b} kind: ONE_TO_ONE }}" for a, b in pairwise(quoted)]
    return "\n".join([f"name: {quoted[0]}", *vertices, *edges])


def texts(element):
    return [(text.text or "").replace("\u00a0", " ") for text in element.iter(f"{SVG}text")]


class PictureTest(JaldiCase):
    def parts(self, file):
        """A picture's nodes and edges, by Graphviz's names for them."""
        groups = ElementTree.parse(self.folder / file).iter(f"{SVG}g")
        return {
            group.findtext(f"{SVG}title"): group for group in groups if group.get("class") in ("node", "edge")
        }

    def events(self, file):
        return json.loads((self.folder / file).read_bytes(), parse_float=Decimal)["traceEvents"]

    def test_names_are_drawn_and_traced_as_they_are(self):
        (self.folder / "a.dag").write_text(chain_of(NAMES))
        self.assertEqual(self.output("run", "a.dag", "--dot", "run.svg", "--trace", "run.json"), "1\n")
        self.assertEqual(self.output("dot", "a.dag", "--dot", "plan.svg"), "")
        for file in "run.svg", "plan.svg":
            parts = self.parts(file)
            for index, name in enumerate(NAMES):
                lines = texts(parts[f"v{index}"])
                drawn = "\n".join(line.strip() for line in lines[: lines.index("1 task")])
                self.assertEqual(drawn, name)
        self.assertEqual(
            [event["name"] for event in self.events("run.json") if event.get("cat") == "vertex"], NAMES
        )

    def test_control_characters_bad_bytes_and_huge_names_still_draw(self):
        (self.folder / "a.dag").write_text(chain_of(["a\x00\x1b\r\uffffz", "w" * 100_000, "\n", " "]))
        self.output("run", "a.dag", "--dot", "a.svg", "--trace", "a.json")
        self.assertEqual(texts(self.parts("a.svg")["v0"])[0], r"a\x00\x1B\r\uFFFFz")
        self.assertIn("a\x00\x1b\r\uffffz", [event["name"] for event in self.events("a.json")])
        (self.folder / "a.hql").write_bytes(
            b"SELECT x FROM (VALUES ('a'), ('b')) v(x) WHERE x < 'c\xff\xc0\x80d'"
        )
        self.output("-f", "a.hql", "--dot", "b.svg")
        self.assertRegex(" ".join(texts(self.parts("b.svg")["v0"])), " < 'c\ufffd{3}d'")

    def test_the_suffix_picks_the_format_with_nothing_activated(self):
        starts = {
            "a.png": b"\x89PNG",
            "a.SVG": b"<?xml",
            "a.pdf": b"%PDF",
            "a.dot": b"digraph",
            "$(x); -o.png": b"\x89PNG",
        }
        for file, start in starts.items():
            self.assertEqual(self.output("plan", "-e", "SELECT 1", "--dot", file, env={}), "")
            self.assertTrue((self.folder / file).read_bytes().startswith(start), file)
        self.assertEqual({path.name for path in self.folder.iterdir()}, set(starts))

    def test_a_bad_output_is_refused_before_anything_runs(self):
        (self.folder / "a.hql").write_text("CREATE TABLE t AS SELECT 1")
        no_graphviz = {"JALDI_DOT": "nowhere/dot"}
        for flags, cause in [
            (["--dot", "missing/a.svg"], "missing/a.svg: cannot write: No such file"),
            (["--trace", "."], "Is a directory"),
            (["--trace", "a.hql/a.json"], "Not a directory"),
            (["--dot", "./a.hql"], "also uses this file"),
            (["--dot", "a", "--trace", "./a"], "also uses this file"),
            (["--dot", "a.svg"], "'dot' was not found"),
        ]:
            self.assertIn(cause, self.error("-f", "a.hql", *flags, env=no_graphviz))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.hql"])

    def test_a_failure_leaves_the_last_picture_as_it_was(self):
        (self.folder / "a.svg").write_text("old")
        broken = self.folder / "broken"
        broken.write_text("#!/bin/sh\necho out of ink >&2; exit 1\n")
        broken.chmod(0o755)
        self.assertIn(
            "out of ink", self.error("plan", "-e", "SELECT 1", "--dot", "a.svg", env={"JALDI_DOT": broken})
        )
        self.assertIn("unknown column", self.error("-e", "SELECT x", "--dot", "a.svg"))
        self.assertIn("nothing to draw", self.error("-e", "SET a=b", "--dot", "a.svg"))
        self.assertEqual((self.folder / "a.svg").read_text(), "old")

    def test_edge_kinds_differ_without_colour_and_a_run_adds_figures(self):
        query = """SET hive.auto.convert.join.noconditionaltask.size=100K;
            SELECT count(*), max(city), max(reason)
            FROM sales JOIN stores USING (store_id) JOIN returns USING (sale_id)"""
        self.output("-i", DEMO, "-e", query, "--dot", "a.svg")
        looks = defaultdict(set)
        edges = [edge for name, edge in self.parts("a.svg").items() if re.fullmatch(r"v\d+->v\d+", name)]
        for edge in edges:
            kind = "KEY_FILTER" if "KEY_FILTER only" in texts(edge) else texts(edge)[0]
            looks[kind].add(tuple(path.get("stroke-dasharray") for path in edge.iter(f"{SVG}path")))
        self.assertEqual(set(looks), {"BROADCAST", "KEY_FILTER", "SCATTER_GATHER"})
        self.assertEqual(len(set.union(*looks.values())), 3)
        drawn = "\n".join(texts(ElementTree.parse(self.folder / "a.svg")))
        for part in (
            "default.returns",
            "SHUFFLE_JOIN",
            "by sale_id",
            "10,000 rows, ",
            "ROWS_READ 100,000",
            "critical path",
        ):
            self.assertIn(part, drawn)

    def test_a_trace_holds_each_run_of_a_script_on_tracks_without_overlap(self):
        script = """SELECT count(*) FROM sales JOIN customers USING (customer_id);
            EXPLAIN ANALYZE SELECT sum(amount) FROM sales"""
        text = self.output("--threads", "3", "-i", DEMO, "-e", script, "--trace", "a.json")
        self.assertIn("AGGREGATE FINAL sum(amount)", text)
        events = self.events("a.json")
        groups = [event["args"]["name"] for event in events if event["name"] == "process_name"]
        self.assertEqual(groups, ["threads", "DAG 1", "DAG 2"])
        names = {
            (event["pid"], event["tid"]): event["args"]["name"]
            for event in events
            if event["name"] == "thread_name"
        }
        tracks = defaultdict(list)
        for event in events:
            if event["ph"] == "X":
                tracks[event["pid"], event["tid"]].append(event)
        for spans in tracks.values():
            for earlier, later in pairwise(sorted(spans, key=lambda span: (span["ts"], span["dur"]))):
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"])
        self.assertEqual(set(tracks), set(names))
        self.assertIn("thread 0", names.values())
        customers = [span for track in tracks if names[track] == "customers tasks" for span in tracks[track]]
        tasks = [span for span in customers if span["cat"] == "task"]
        self.assertEqual(sorted(span["name"] for span in tasks), [f"task {task}" for task in range(4)])
        self.assertEqual(sum(span["args"]["rows_out"] for span in tasks), 5000)

    def test_the_commands_of_the_documentation_run(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "docs").mkdir()
        page = (ROOT / "docs/seeing-a-run.md").read_text()
        script = f'jaldi() {{ {shlex.quote(JALDI)} "$@"; }}\n' + "".join(
            re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
        )
        result = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        for file in re.findall(r"--(?:dot|trace) (\S+)", script):
            self.assertGreater(os.path.getsize(self.folder / file), 0)


if __name__ == "__main__":
    unittest.main()
