"""DAG files as people write them: their text, their files and what is refused."""

import unittest

from dag_case import DagCase

NUMBERS = 'step { values { column: "a int, b int" row: "1, 10" row: "2, 20" } }'
RESULT = "step { result {} }"


def vertex(name, *parts):
    return f'vertex {{ name: "{name}" {" ".join(parts)} }}\n'


def edge(source, target, more="kind: SCATTER_GATHER"):
    return f'edge {{ from: "{source}" to: "{target}" {more} }}\n'


def scan(fields):
    return vertex("s", f"step {{ scan{fields} }}", RESULT)


class TextTest(DagCase):
    def test_a_variable_stays_text_and_is_ignored_in_a_comment(self):
        name = self.write('a "b" \\n#.txt', "x\n")
        dag = (
            '# ${unset}\nvertex { name: "v" tasks: ${n} step { scan: "${hivevar:file}" } step { result {} } }'
        )
        self.assertEqual(self.rows(dag, "--hivevar", "n=2", "--hivevar", f"file={name}"), [["x"]])

    def test_errors_point_into_the_text_as_it_was_written(self):
        dag = vertex("v", NUMBERS, '\nstep { project: "${x}, a, ${x} + nope" }', RESULT)
        self.assertIn("job.dag:2:18: the variable 'x' has no value", self.refusal(dag))
        message = self.refusal(dag, "--hivevar", "x=1000 * 1000 * 1000")
        self.assertIn("job.dag:2:34: unknown column 'nope'", message)
        self.assertIn("${x} + nope", message)

    def test_windows_line_ends_and_a_byte_order_mark_change_nothing(self):
        dag = "# Two rows.\n" + vertex("v", "\n", NUMBERS, "\n", RESULT)
        self.assertEqual(
            self.rows(b"\xef\xbb\xbf" + dag.replace("\n", "\r\n").encode()), [["1", "10"], ["2", "20"]]
        )

    def test_a_carriage_return_ends_a_comment(self):
        self.assertEqual(len(self.rows("# Two rows.\r" + vertex("v", NUMBERS, RESULT))), 2)

    def test_an_unknown_setting_is_a_warning(self):
        result = self.run_jaldi(
            "run", self.write("job.dag", 'setting: "jaldi.thread=2"' + vertex("v", NUMBERS, RESULT))
        )
        self.assertEqual(result.returncode, 0)
        self.assertIn("unknown setting 'jaldi.thread'", result.stderr)

    def test_protobuf_logs_nothing(self):
        self.assertEqual(
            self.refusal(b"\x12\x01\xff\x08\x01"), "job.dag: this is not a DAG file, or it is damaged\n"
        )
        self.assertTrue(
            self.refusal(vertex("\\377", NUMBERS, RESULT)).startswith("job.dag:1:10: this text is not UTF-8")
        )

    def test_a_build_column_with_a_probe_columns_name_takes_that_of_its_vertex(self):
        join = (
            'step { hash_join { build: "y" key: "a" condition: "b + y.b > 20" } } step { project: "b, y.a" }'
        )
        dag = vertex("x", NUMBERS, join, RESULT) + vertex("y", NUMBERS) + edge("y", "x", "kind: BROADCAST")
        self.assertEqual(self.rows(dag), [["20", "2"]])

    def test_lists_are_cut_only_at_their_own_commas(self):
        values = (
            """step { values { column: "m map<string,int>, `x,y` decimal(4,1)" row: "map('a,b', 1), 2" } }"""
        )
        project = """step { project: "CASE WHEN 1 IN (1, 2) THEN ',' END, *" }"""
        self.assertEqual(self.rows(vertex("v", values, project, RESULT)), [[",", '{"a,b":1}', "2.0"]])


class FilesTest(DagCase):
    def test_a_path_is_enough_to_write_and_to_read(self):
        for path in "t.parquet", "t.orc":
            self.rows(vertex("w", NUMBERS, f'step {{ write: "{path}" }}'))
            (self.folder / path).rename(self.folder / path[2:])
            self.assertEqual(self.rows(scan(f': "{path[2:]}"')), [["1", "10"], ["2", "20"]])

    def test_plain_text_is_read_as_whole_lines(self):
        self.write("t.txt", "a\x01b\n\\N\n\nc\td\n")
        self.assertEqual(self.rows(scan(': "t.txt"')), [["a\x01b"], ["\\N"], [""], ["c", "d"]])

    def test_folders_and_patterns_give_partition_columns(self):
        self.rows(vertex("w", NUMBERS, 'step { write { path: "t" format: "parquet" partition_columns: 1 } }'))
        self.assertEqual(self.rows(scan(' { location: "t/" filter: "b > 15" }')), [["2", "20"]])
        self.assertEqual(self.rows(scan(': "t/b=1?/*"')), [["1", "10"]])
        self.assertCountEqual(
            self.rows(scan(' { location: "t" partition_column: "b double" select: ["b"] }')),
            [["10.0"], ["20.0"]],
        )

    def test_check_runs_nothing(self):
        self.assertEqual(self.rows(vertex("w", NUMBERS, 'step { write: "out" }'), "--check"), [])
        self.assertFalse((self.folder / "out").exists())


class RefusalTest(DagCase):
    def test_each_refusal_gives_file_line_and_cause(self):
        two = vertex("x", NUMBERS) + vertex("y", NUMBERS)
        reader = vertex("r", 'tasks: 2 step { read: "x" }', RESULT)
        pair = vertex("x", NUMBERS) + reader
        grouped = two + vertex("r", 'step { read: "g" }', RESULT)
        group = 'group { name: "g" member: ["x", "y"] }\n'

        def join(step, fields, build):
            steps = f'tasks: 2 step {{ read: "x" }} step {{ {step} {{ build: "y" {fields} }} }}'
            return (
                two
                + vertex("j", steps, RESULT)
                + edge("x", "j", 'kind: SCATTER_GATHER key: "a"')
                + edge("y", "j", build)
            )

        def routed(more):
            return pair + edge("x", "r", f"kind: SCATTER_GATHER {more}")

        cases = [
            (pair + edge("x", "r") + edge("r", "x"), 3, "form a cycle"),
            (pair + edge("x", "q"), 3, "unknown vertex 'q'"),
            (routed('key: "c"'), 3, "yields no column 'c'"),
            (pair + "edge {\n", 3, "ends too soon"),
            (routed('keys: "a"'), 3, "unknown field 'keys'"),
            (pair + edge("x", "r", "kind: ONE_TO_ONE"), 3, "'x' has 1 task and 'r' has 2"),
            ("\n" + vertex("v", NUMBERS, 'step { filter: "a" }', RESULT), 2, "must be BOOLEAN"),
            ("\n" + vertex("v", NUMBERS, 'step { explode: "a" }', RESULT), 2, "needs an ARRAY or a MAP"),
            ("\n" + vertex("v", NUMBERS, 'step { sort: "a DOWN" }', RESULT), 2, "the end of the sort key"),
            (join("hash_join", 'key: "a"', 'kind: SCATTER_GATHER key: "b"'), 3, "not partitioned alike"),
            (
                join("merge_join", 'key: "a"', 'kind: SCATTER_GATHER partition_by: "a"'),
                3,
                "not partitioned alike",
            ),
            (
                join("hash_join", 'key: "a" type: FULL_OUTER', "kind: BROADCAST"),
                3,
                "broadcast to several tasks",
            ),
            (join("hash_join", 'key: "a < b"', "kind: BROADCAST"), 3, "must be one equality"),
            (join("merge_join", "", "kind: BROADCAST"), 3, "cannot be without keys"),
            (join("merge_join", 'key: "a"', 'kind: BROADCAST sort: "b"'), 3, "sorted by b, not by a"),
            (
                join("merge_join", 'key: "a"', "kind: BROADCAST").replace('name: "x"', 'name: "x" tasks: 2'),
                3,
                "probe side of this merge join is not sorted",
            ),
            (routed('sort: "a + 1"'), 3, "only columns"),
            (routed("partition_by: \"'x'\""), 3, "must be an integer"),
            (routed('partitioner: "mine"'), 3, "unknown partitioner 'mine'"),
            (routed("range {}"), 3, "needs the edge to have a sort"),
            (routed('sort: "a" range: ["1", "2"]'), 3, "make 3 ranges, but 'r' has 2"),
            (routed('sort: "a" range: ["2", "1"]').replace("tasks: 2", ""), 3, "boundary 2 comes before"),
            (grouped + group.replace(', "y"', "") + edge("g", "r"), 4, "at least two members"),
            (grouped + group.replace('"y"', '"z"') + edge("g", "r"), 4, "unknown vertex 'z'"),
            (grouped + group.replace('"y"', '"x"') + edge("g", "r"), 4, "twice"),
            (grouped + group.replace('"g"', '"r"'), 4, "already named 'r'"),
            (grouped + group + edge("g", "r") + edge("y", "r"), 5, "appears twice"),
            (grouped.replace("b int", "b string", 1) + group + edge("g", "r"), 5, "in group 'g', 'y' yields"),
            (scan(' { location: "no.tsv" format: "tsv" column: "a int" }'), 1, "no such file"),
            (scan(': "no*.txt"'), 1, "no file matches"),
        ]
        for dag, line, cause in cases:
            with self.subTest(cause):
                self.assertRegex(self.refusal(dag, "--check"), rf"^job.dag:{line}:\d+: .*{cause}")


if __name__ == "__main__":
    unittest.main()
