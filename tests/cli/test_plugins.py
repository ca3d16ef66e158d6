"""Plug-ins: the examples, and small ones in C that a test compiles."""

import os
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

from jaldi_case import JALDI, PATIENCE, ROOT, JaldiCase

EXAMPLES = Path(JALDI).parent / "plugins"

# One scalar function of a BIGINT. A test replaces the words in capitals.
IN_C = r"""
#include <jaldi/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void release(struct ArrowArray* array) {
  free(array->private_data);
  free(array->buffers);
  array->release = 0;
}

static int compute(struct JaldiCall* call, const struct ArrowArray* arguments, struct ArrowArray* results) {
  const int64_t* given = arguments->children[0]->buffers[1];
  BEFORE;
  int64_t* values = malloc(8 * arguments->length + 1);
  for (int64_t row = 0; row < arguments->length; ++row) values[row] = given[row] * FACTOR;
  const void** buffers = calloc(2, sizeof *buffers);
  buffers[1] = values;
  *results = (struct ArrowArray){arguments->length, 0, 0, 2, 0, buffers, 0, 0, release, values};
  AFTER;
  return 0;
}

const struct JaldiPlugin* ENTRY(void) {
  static const struct JaldiFunction function = {{NAME, TYPES, "bigint", "Multiplies.", 0}, compute};
  static const struct JaldiPlugin plugin = {INTERFACE, &function, 1};
  return &plugin;
}
"""
USUAL = {
    "BEFORE": "",
    "AFTER": "",
    "FACTOR": "2",
    "ENTRY": "jaldi_plugin",
    "NAME": '"times"',
    "TYPES": '"bigint"',
    "INTERFACE": "JALDI_PLUGIN_VERSION",
}
NUMBERS = "(SELECT pos + 1 AS n FROM (SELECT posexplode(split(space(99999), ' '))) e) numbers"


class PluginCase(JaldiCase):
    def sql(self, script, *options):
        return self.output("-S", "--hivevar", f"examples={EXAMPLES}", *options, "-e", script)

    def refusal(self, script, *options):
        return self.error("--hivevar", f"examples={EXAMPLES}", *options, "-e", script)

    def compile(self, name="times.so", **changes):
        macros = [f"-D{macro}={text}" for macro, text in (USUAL | changes).items()]
        (self.folder / name).parent.mkdir(exist_ok=True)
        options = ["-x", "c", "-std=gnu99", "-shared", "-fPIC", "-I", ROOT / "operators/include", *macros]
        subprocess.run(["gcc", *options, "-o", self.folder / name, "-"], input=IN_C, text=True, check=True)


class ExampleTest(PluginCase):
    def test_a_scalar_function_never_sees_null(self):
        script = """ADD JAR ${examples}/mask_email.so;
            SELECT mask_email(a) FROM (VALUES ('asha@example.org'), (NULL), ('none'), ('é@ü.de')) t(a)"""
        self.assertEqual(self.sql(script), "***@example.org\nNULL\nNULL\n***@ü.de\n")

    def test_an_aggregate_equals_its_formula(self):
        script = f"""ADD JAR ${{examples}}/weighted_avg.so;
            CREATE TABLE t AS SELECT n % 30000 AS k, n, nullif(n % 7, 0) AS w FROM {NUMBERS};
            SELECT count(*), sum(if(ours <=> formula, 0, 1)) FROM (
              SELECT weighted_avg(n, w) AS ours, CAST(sum(n * w) AS DOUBLE) / sum(w) AS formula
              FROM t GROUP BY k) g;
            SELECT weighted_avg(n, w) FROM t WHERE n < 0;
            SELECT weighted_avg(n, w) OVER (ORDER BY n ROWS 1 PRECEDING) FROM t WHERE n IN (1, 3);
            SELECT n, weighted_avg(n, w) FROM t WHERE n IN (1, 3) GROUP BY ROLLUP(n) ORDER BY 2"""
        expected = "30000\t0\nNULL\n1.0\n2.5\n1\t1.0\nNULL\t2.5\n3\t3.0\n"
        for options in [], ["--threads", "4", "--memory", "64M"], ["--hiveconf", "hive.map.aggr=false"]:
            with self.subTest(options=options):
                self.assertEqual(self.sql("DROP TABLE IF EXISTS t;" + script, *options), expected)

    def test_a_table_function(self):
        script = """ADD JAR ${examples}/words.so;
            SELECT words('to  be');
            SELECT id, place, word FROM (VALUES (1, 'or not'), (2, ''), (3, NULL)) t(id, line)
            LATERAL VIEW OUTER words(line) w ORDER BY id, place"""
        self.assertEqual(
            self.sql(script), "1\tto\n2\tbe\n1\t1\tor\n1\t2\tnot\n2\tNULL\tNULL\n3\tNULL\tNULL\n"
        )

    def test_a_serde_of_lines(self):
        add = "ADD JAR ${examples}/key_value_lines.so;"
        self.sql(f"""{add} CREATE TABLE t (who STRING, city STRING)
            ROW FORMAT SERDE 'org.example.KeyValueSerDe' WITH SERDEPROPERTIES ('pair.separator' = '&');
            INSERT INTO t VALUES ('asha', 'Pune'), (NULL, 'Goa')""")
        (file,) = (self.folder / "warehouse/t").iterdir()
        self.assertEqual(file.read_text(), "who=asha&city=Pune\ncity=Goa\n")
        file.with_name("more").write_bytes(b"x=1&who=ravi\r\n")
        self.assertEqual(
            self.sql(add + "SELECT * FROM t ORDER BY city"), "NULL\tGoa\nasha\tPune\nravi\tNULL\n"
        )
        self.assertIn("'org.example.KeyValueSerDe'", self.sql("SHOW CREATE TABLE t"))
        self.assertIn("org.example.KeyValueSerDe", self.refusal("SELECT * FROM t"))
        self.assertIn(
            "holds the separator", self.refusal(add + "INSERT OVERWRITE TABLE t VALUES ('a&b', '')")
        )
        self.assertEqual(self.sql(add + "SELECT count(*) FROM t"), "3\n")

    def test_a_format_of_whole_files(self):
        add = "ADD JAR ${examples}/number_records.so;"
        self.sql(f"""{add} CREATE TABLE t (a BIGINT, b BIGINT) ROW FORMAT SERDE 'org.example.NumberRecords';
            INSERT INTO t SELECT n, -n FROM {NUMBERS} ORDER BY n""")
        (file,) = (self.folder / "warehouse/t").iterdir()
        self.assertEqual(file.read_bytes()[:32], struct.pack("<4q", 1, -1, 2, -2))
        self.assertEqual(self.sql(add + "SELECT count(*), sum(b) FROM t WHERE a > 1"), "99999\t-5000049999\n")
        os.truncate(file, 20)
        self.assertRegex(self.refusal(add + "SELECT * FROM t"), f"{file.name}.*the file ends inside a row")

    def test_the_manual(self):
        page = (ROOT / "docs/plugins.md").read_text()
        for library in EXAMPLES.glob("*.so"):
            shutil.copy(library, self.folder)
        examples = re.findall(r"```hiveql\n(.*?)```\n```text\n(.*?)```", page, re.DOTALL)
        self.assertTrue(examples)
        for script, expected in examples:
            self.assertEqual(self.sql(script), expected)
        (quoted,) = re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)
        self.assertIn(
            "".join(quoted.split()), "".join((ROOT / "examples/plugins/mask_email.cpp").read_text().split())
        )


class DeclarationTest(PluginCase):
    def test_a_scripts_java_function_is_replaced_by_its_class_or_its_name(self):
        script = "ADD JAR udfs.jar; CREATE TEMPORARY FUNCTION twice AS 'com.acme.Twice'; SELECT twice(4)"
        self.assertIn("com.acme.Twice", self.refusal(script))
        for name in '"com.acme.Twice"', '"twice"':
            self.compile("lib/f.so", NAME=name)
            self.assertEqual(self.sql(script, "--hiveconf", "hive.aux.jars.path=hive.jar,lib,missing"), "8\n")

    def test_a_permanent_function_loads_its_library_in_later_sessions(self):
        self.compile()
        self.sql("CREATE DATABASE d; CREATE FUNCTION d.twice AS 'times' USING JAR 'times.so'")
        self.assertEqual(self.sql("SELECT d.twice(4); USE d; SELECT twice(5)"), "8\n10\n")
        self.assertIn("no function 'tims'", self.refusal("CREATE FUNCTION f AS 'tims' USING JAR 'times.so'"))
        (self.folder / "times.so").unlink()
        self.assertIn("times.so", self.refusal("SELECT d.twice(4)"))

    def test_it_is_listed_described_and_deleted(self):
        self.compile()
        self.assertEqual(
            self.sql("ADD JAR times.so; SHOW FUNCTIONS LIKE 'times'; DESCRIBE FUNCTION times; LIST JARS"),
            f"times\ntimes(bigint): bigint. Multiplies.\n{self.folder}/times.so\n",
        )
        self.assertIn("'times'", self.refusal("ADD JAR times.so; DELETE JAR times.so; SELECT times(1)"))
        self.assertIn("times(bigint)", self.refusal("ADD JAR times.so; SELECT times(array(1))"))

    def test_reload_takes_a_library_that_was_written_over(self):
        self.compile("hot/times.so")
        self.compile("new.so", FACTOR="3")
        script = "SELECT times(1); !cp new.so hot/times.so; SELECT times(1); RELOAD; SELECT times(1)"
        self.assertEqual(self.sql(script, "--hiveconf", "hive.reloadable.aux.jars.path=hot"), "2\n2\n3\n")

    def test_a_running_query_outlives_its_librarys_file(self):
        wait = (
            'if (access("go", F_OK)) puts("called"), fflush(stdout); while (access("go", F_OK)) usleep(1000)'
        )
        self.compile(BEFORE=wait)
        script = f"ADD JAR times.so; SELECT sum(times(n)) FROM {NUMBERS}"
        process = self.start("-S", "-e", script, stdout=subprocess.PIPE, text=True)
        self.assertEqual(process.stdout.readline(), "called\n")
        os.truncate(self.folder / "times.so", 0)
        (self.folder / "go").touch()
        self.assertEqual(process.stdout.read().split()[-1], "10000100000")
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_session_without_programs_loads_none(self):
        self.compile()
        for script in "ADD JAR times.so", "SET hive.aux.jars.path=times.so; SELECT times(1)":
            self.assertIn(
                "jaldi.programs.enabled", self.refusal(script, "--hiveconf", "jaldi.programs.enabled=false")
            )


class FaultTest(PluginCase):
    def test_a_library_that_cannot_be_used(self):
        cases = {
            "version 7 of the interface, and this jaldi has version 1": {"INTERFACE": "7"},
            "does not define jaldi_plugin": {"ENTRY": "other"},
            "function 'upper' is built in": {"NAME": '"UPPER"'},
            "a function has no name": {"NAME": "0"},
            "in the types of function 'times'": {"TYPES": '"bigit"'},
            "undefined symbol: missing": {"BEFORE": "void missing(void); missing()"},
        }
        for cause, changes in cases.items():
            with self.subTest(cause=cause):
                self.compile(**changes)
                self.assertRegex(self.refusal("ADD JAR times.so"), f"(?s)times.so.*{cause}")

    def test_a_file_that_is_no_library(self):
        self.assertIn("times.so", self.refusal("ADD JAR times.so"))
        self.compile()
        os.truncate(self.folder / "times.so", 5000)
        self.assertIn("cut short", self.refusal("ADD JAR times.so"))
        for content in b"", b"PK\3\4" * 100:
            (self.folder / "times.so").write_bytes(content)
            self.assertIn("not a shared library", self.refusal("ADD JAR times.so"))

    def test_a_call_that_fails(self):
        cases = {
            "too large": {"BEFORE": 'return snprintf(call->error, sizeof call->error, "too large")'},
            "no reason": {"BEFORE": "return 1"},
            "no array": {"BEFORE": "return 0"},
            "row": {"AFTER": "results->length -= 1"},
            "buffer": {"AFTER": "results->n_buffers = 1"},
        }
        for cause, changes in cases.items():
            with self.subTest(cause=cause):
                self.compile(**changes)
                message = self.refusal(f"ADD JAR times.so; SELECT sum(times(n)) FROM {NUMBERS}")
                self.assertRegex(message, f"function 'times'.*{cause}")


if __name__ == "__main__":
    unittest.main()
