"""What a script holds besides SQL, and how it is saved and started."""

import os
import re
import stat
import unittest

from jaldi_case import JaldiCase


class ScriptCase(JaldiCase):
    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def lines(self, script, *flags, **options):
        return self.output("-S", *flags, "-e", script, **options).splitlines()


class ScriptTextTest(ScriptCase):
    def test_semicolons_and_quotes_in_comments_and_strings(self):
        script = (
            "\ufeff-- it's a header; really\n"
            "SELECT 1, -- the first; and not the last\n"
            " 2; -- don't; stop\n"
            "/* a \" ; */ SELECT 'a;b', \"c\\;d\", '--', 'two\nlines';\n"
            "SET hivevar:x=a\\;b; -- set; done\n"
            "SELECT '${x}' -- no semicolon; none"
        )
        for line_end in "\n", "\r\n", "\r":
            with self.subTest(line_end=line_end):
                text = script.replace("\n", line_end)
                expected = "1\t2\na;b\tc;d\t--\ttwo\nlines\na;b\n"
                self.assertEqual(self.output("-f", self.write("a.hql", text)), expected)
                self.assertEqual(self.output(given=text), expected)

    def test_utf16_is_named(self):
        (self.folder / "a.hql").write_text("SELECT 1", encoding="utf-16")
        self.assertIn("a.hql: the script is in UTF-16", self.error("-f", "a.hql"))

    def test_every_spelling_of_the_flags(self):
        flags = "-hiveconf=a=1 --hiveconf=b=2 -define c=3 --hivevar=d=4 -de=5 -silent -database default"
        result = self.run_jaldi(
            *flags.split(), "-e", "-- note\nSELECT ${hiveconf:a}${hiveconf:b}${c}${d}${e}"
        )
        self.assertEqual((result.stdout, result.stderr), ("12345\n", ""))
        self.assertEqual(self.lines("SELECT 1; SELECT 2", "-v"), ["SELECT 1", "1", "SELECT 2", "2"])
        self.assertIn("--hivevar", self.output("-H"))
        self.assertRegex(self.output("--help-settings"), r"hive.cli.print.header=false\n +Whether")

    def test_hiverc_runs_unless_another_file_is_named(self):
        self.write("conf/.hiverc", "SET hivevar:a=conf; SET hivevar:b=conf;")
        self.write("home/.hiverc", "SET hivevar:b=home;")
        env = os.environ | {"HIVE_CONF_DIR": "conf", "HOME": str(self.folder / "home")}
        self.assertEqual(self.lines("SELECT '${a} ${b}'", env=env), ["conf home"])
        other = self.write("other.hql", "SET hivevar:a=other")
        self.assertEqual(self.lines("SELECT '${a} ${b}'", "-i", other, env=env), ["other ${b}"])


class CommandsTest(ScriptCase):
    def test_source_shares_the_session_and_names_its_errors(self):
        self.write("lib/inner.hql", "SET hivevar:x=7;\nSELECT ${y};")
        self.assertEqual(
            self.lines("SET hivevar:y=6; source ${d}/inner.hql; SELECT ${x}", "-d", "d=lib"), ["6", "7"]
        )
        self.write("outer.hql", "\n\nSOURCE lib/inner.hql;\nSELECT 1")
        error = self.error("-d", "y=oops", "-f", "outer.hql")
        self.assertRegex(error, r"(?s)^lib/inner.hql:2:8: unknown column.*sourced from outer.hql:3\n$")
        self.assertIn("-e:1:1: none.hql: cannot read", self.error("-e", "SOURCE none.hql"))

    def test_a_script_that_sources_itself_ends(self):
        self.write("a.hql", "SOURCE a.hql; SOURCE a.hql;")
        self.assertIn("SOURCE nests more than 32 deep", self.error("--force", "-f", "a.hql"))

    def test_quit_ends_every_script(self):
        self.write("a.hql", "SELECT 2; EXIT; SELECT 3")
        self.assertEqual(self.lines("SELECT 1; SOURCE a.hql; SELECT 4"), ["1", "2"])
        self.assertEqual(self.lines("quit; SELECT nothing"), [])

    def test_a_program_gets_its_words_with_no_shell(self):
        lines = self.lines("SELECT 1; !echo ${x}  --y /*/z $HOME >f; SELECT 2", "-d", "x=a")
        self.assertEqual(lines, ["1", "a --y /*/z $HOME >f", "2"])
        self.assertIn("false failed with exit status 1", self.error("-e", "!false; SELECT 1"))
        self.assertIn("cannot run: No such file", self.error("-e", "! ./missing"))

    def test_dfs_makes_copies_moves_and_lists(self):
        self.write("in.txt", "one\ntwo\n")
        script = """
            dfs -mkdir -p d/e; dfs -put in.txt d; dfs -touchz d/e/_SUCCESS; dfs -cp d/in.txt d/e/copy.txt;
            dfs -mv d/e moved; dfs -test -z moved/_SUCCESS; dfs -test -d moved; dfs -cat */*.txt;
            dfs -getmerge d moved all.txt; dfs -du -s moved; dfs -ls d; dfs -rm -r -f -skipTrash d nothing"""
        *text, size, found, listed, deleted = self.lines(script, "--hiveconf", "hive.cli.print.header=true")
        self.assertEqual(text, ["one", "two"] * 2)
        self.assertEqual((size, found), (f"8  8  {self.folder}/moved", "Found 1 items"))
        self.assertRegex(listed, rf"^-rw\S+ +1 \S+ \S+ +8 [\d-]+ [\d:]+ {self.folder}/d/in.txt$")
        self.assertEqual(deleted, f"Deleted {self.folder}/d")
        self.assertEqual(sorted(os.listdir(self.folder / "moved")), ["_SUCCESS", "copy.txt"])
        self.assertEqual((self.folder / "all.txt").read_text(), "one\ntwo\n" * 2)

    def test_dfs_refuses_what_would_lose_files(self):
        self.write("home/me/a", "1")
        self.write("b", "2")
        self.output("-e", "CREATE TABLE t (a INT)")
        env = os.environ | {"HOME": str(self.folder / "home/me")}
        for command, cause in {
            "-rm -r ware*": "holds the warehouse",
            "-rmr home": "holds the home folder",
            "-mv warehouse elsewhere": "holds the warehouse",
            "-rm warehouse/t": "it is a folder",
            "-put b home/me/a": "exists already",
            "-cp -f b b": "into itself",
            "-cp home home/me": "into itself",
            "-touchz b": "not an empty file",
            "-test -e nothing": "no such file",
            "-rm -x b": "does not take -x",
            "-expunge": "unknown dfs command",
        }.items():
            with self.subTest(command=command):
                self.assertIn(cause, self.error("-e", f"dfs {command}", env=env))
        self.assertIn(
            "jaldi.fs.map",
            self.error("--hiveconf", "fs.defaultFS=hdfs://nn", "-e", f"dfs -rm {self.folder}/b"),
        )
        self.assertEqual([(self.folder / name).read_text() for name in ("home/me/a", "b")], ["1", "2"])

    def test_resources_are_kept_and_a_jar_warns(self):
        first, second = self.write("a.py", ""), self.write("b.py", "")
        script = "ADD JAR hdfs://nn/x.jar; ADD FILES a.py b.py a.py; LIST FILES; DELETE FILE a.py; LIST FILE"
        result = self.run_jaldi("-S", "-e", script + "; LIST JARS; DELETE JARS; LIST JARS; RELOAD FUNCTIONS")
        self.assertEqual(result.stdout.split(), [str(first), str(second), str(second), "hdfs://nn/x.jar"])
        self.assertRegex(result.stderr, r"^-e:1:\d+: warning: a Java jar is not loaded")
        self.assertEqual(result.returncode, 0)
        self.assertIn("c.py: no such file", self.error("-e", "ADD FILE c.py"))

    def test_a_java_function_is_declared_but_its_call_names_the_class(self):
        self.output(
            "-e", "CREATE DATABASE d; CREATE FUNCTION d.geo AS 'com.example.Geo' USING JAR 'hdfs://nn/a.jar'"
        )
        temporary = "CREATE TEMPORARY FUNCTION ip AS 'com.example.Geo'; "
        for call in (
            "SELECT d.geo(1)",
            "USE d; SELECT geo()",
            "SELECT k FROM (SELECT 1) t LATERAL VIEW ip(1) v AS k",
        ):
            self.assertRegex(
                self.error("-e", temporary + call), r"function '\S+' is the Java class com.example.Geo"
            )
        self.assertLess({"d.geo", "ip"}, set(self.lines(temporary + "SHOW FUNCTIONS")))
        self.assertIn("already exists", self.error("-e", "CREATE FUNCTION d.geo AS 'x'"))
        self.assertIn("unknown function", self.error("-e", "DROP FUNCTION d.geo; SELECT d.geo(1)"))

    def test_the_class_of_a_builtin_function_works(self):
        script = """
            CREATE TEMPORARY FUNCTION lower AS '${udf}.generic.GenericUDFUpper';
            CREATE FUNCTION mean AS '${udf}.generic.GenericUDAFAverage';
            SELECT lower('aB'), mean(3); DROP TEMPORARY FUNCTION lower; SELECT lower('aB')"""
        self.assertEqual(self.lines(script, "-d", "udf=org.apache.hadoop.hive.ql.udf"), ["AB\t3.0", "ab"])


class SettingsTest(ScriptCase):
    def test_set_shows_and_reset_restores(self):
        script = """
            SET hive.map.aggr=true; SET mine=1; SET hive.cli.print.header=true; SET hive.map.aggr; RESET;
            SET hive.map.aggr; SET mine; RESET -d hive.map.aggr mine; SET hive.map.aggr; SET mine;
            SET hive.exec.parallel"""
        self.assertEqual(
            self.lines(script, "--hiveconf", "hive.map.aggr=false"),
            [
                *("hive.map.aggr=true", "hive.map.aggr=false", "mine=1"),
                *("hive.map.aggr=true", "mine is undefined", "hive.exec.parallel=false"),
            ],
        )
        changed = self.lines("SET a=1; SET", "-d", "b=2", env=os.environ | {"C": "3"})
        self.assertLess({"a=1", "hivevar:b=2", "env:C=3", f"system:user.dir={self.folder}"}, set(changed))
        self.assertNotIn("hive.map.aggr=true", changed)
        self.assertIn("hive.map.aggr=true", self.lines("SET -v"))

    def test_a_choice_is_taken_in_any_case(self):
        script = "SET hive.datetime.formatter=Simple; SET hive.execution.engine=MR; SELECT 1"
        self.assertEqual(self.lines(script), ["1"])

    def test_looking_up_a_missing_variable_stops_the_script(self):
        self.assertIn("hivevar:day is undefined", self.error("-e", "SET hivevar:day; SELECT 1"))

    def test_only_keys_that_would_matter_warn(self):
        def warning(assignment):
            result = self.run_jaldi("-S", "-e", f"SET {assignment}")
            self.assertEqual(result.returncode, 0)
            return result.stderr

        for silent in (
            "hive.llap.io.enabled=true",
            "hive.exec.parallel=true",
            "hive.test.mode=FALSE",
            "tez.queue.name=a",
        ):
            self.assertEqual(warning(silent), "")
        self.assertIn("did you mean 'hive.exec.parallel'?", warning("hive.exec.paralel=true"))
        self.assertIn(
            "did you mean 'hive.metastore.warehouse.dir'?", warning("hive.metastore.warehouse.dri=x")
        )
        self.assertIn("unknown setting 'hive.nothing'", warning("hive.nothing=1"))
        self.assertIn("'hive.test.mode' is not supported, and stays false", warning("hive.test.mode=true"))
        self.assertIn("did you mean", self.run_jaldi("--hiveconf", "hive.cli.print.headers=true").stderr)

    def test_secrets_are_never_shown(self):
        flags = ["-v", "--force", "--hiveconf", "hive.root.logger=DEBUG,console", "-d", "db_password=hush"]
        sets = "SET fs.s3a.secret.key=hush; SET javax.jdo.option.ConnectionPassword=hush; "
        script = (
            sets
            + "SET; SET -v; SET fs.s3a.secret.key; SELECT oops; CREATE DATABASE d LOCATION 's3a://k:hush@b'"
        )
        result = self.run_jaldi(*flags, "-e", script, env=os.environ | {"AWS_SECRET_ACCESS_KEY": "hush"})
        self.assertIn("fs.s3a.secret.key is a hidden config", result.stdout)
        self.assertIn("unknown column 'oops'", result.stderr)
        self.assertNotIn("hush", result.stdout + result.stderr + self.output("plan", "-e", sets + "SELECT 1"))

    def test_the_log_has_a_level_and_a_place(self):
        def run(logger):
            flags = ["--hiveconf", f"hive.root.logger={logger}", "--hiveconf", "hive.log.dir=logs"]
            return self.run_jaldi("-S", *flags, "-e", "SELECT 1; SELECT x").stderr

        levels = re.compile(r"^\d{4}-\S+ (\w+)", re.MULTILINE)
        self.assertEqual(set(levels.findall(run("DEBUG,console"))), {"DEBUG", "INFO", "ERROR"})
        self.assertEqual(levels.findall(run("WARN,console")), ["ERROR"])
        self.assertFalse((self.folder / "logs").exists())
        self.assertEqual(levels.findall(run("INFO,DRFA")), [])
        self.assertRegex(
            (self.folder / "logs/hive.log").read_text(), r"(?s)INFO .*SELECT 1\n.*ERROR .*unknown column"
        )

    def test_scratch_folders_get_their_permission(self):
        script = "SET hive.exec.local.scratchdir=own; SET hive.exec.scratchdir=all; "
        script += "SET hive.scratch.dir.permission=750"
        self.lines(script + "; SELECT 1", env=os.environ | {"USER": "ana"})
        modes = [stat.S_IMODE((self.folder / name).stat().st_mode) for name in ("own", "all/ana", "all")]
        self.assertEqual(modes, [0o750, 0o750, 0o733])


def site(**properties):
    entries = (
        f"<property><name>{name}</name><value>{value}</value></property>\n"
        for name, value in properties.items()
    )
    return '<?xml version="1.0"?>\n<configuration>\n' + "".join(entries) + "</configuration>\n"


class SiteFilesTest(ScriptCase):
    def setUp(self):
        super().setUp()
        self.env = os.environ | {"HADOOP_CONF_DIR": "hadoop", "HIVE_CONF_DIR": "hive", "USER": "ana"}
        self.write("hadoop/core-site.xml", site(a=1, b=1, c=1, d=1, e=1))
        self.write("hive/hive-default.xml", site(b=2, c=2, d=2, e=2))

    def test_each_source_overrides_the_last(self):
        self.write("hive/hive-site.xml", site(c=3, d=3, e=3))
        flags = ["--hiveconf", "d=4", "--hiveconf", "e=4"]
        lines = self.lines("SET e=5; SET a; SET b; SET c; SET d; SET e", *flags, env=self.env)
        self.assertEqual(lines, ["a=1", "b=2", "c=3", "d=4", "e=5"])

    def test_variables_final_values_and_includes(self):
        self.write(
            "hadoop/yarn-site.xml",
            '<configuration><property name="f" value="kept" final="true"/></configuration>',
        )
        self.write(
            "hive/more/part.xml",
            site(f="lost", g="\n ${b}/${user.name}/${env.NONE:-x}/${system:user.name}&amp;<![CDATA[<]]> "),
        )
        self.write(
            "hive/hive-site.xml",
            """<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="more/part.xml"/>
            <xi:include href="none.xml"><xi:fallback/></xi:include></configuration>""",
        )
        lines = self.lines("SET f; SET g", "--hiveconf", "b=9", env=self.env)
        self.assertEqual(lines, ["f=kept", "g=9/ana/x/ana&<"])

    def test_a_bad_file_is_named_with_its_line(self):
        for text, message in {
            "<configuration>\n<property>\n</configuration>": "hive/hive-site.xml:3: bad XML",
            '<configuration>\n<include href="none.xml"/></configuration>': "hive-site.xml:2: cannot include",
            '<configuration><include href="hive-site.xml"/></configuration>': "nest more than 16 deep",
            "<html/>": "hive-site.xml:1: expected <configuration>",
        }.items():
            self.write("hive/hive-site.xml", text)
            self.assertIn(message, self.error("-e", "SELECT 1", env=self.env))

    def test_a_clusters_file_neither_stops_a_run_nor_floods_it(self):
        cluster = {
            "fs.defaultFS": "hdfs://cluster",
            "hive.exec.scratchdir": "hdfs://cluster/tmp/hive",
            "hive.tez.container.size": 4096,
            "hive.exec.reducers.max": "many",
            "loop": "${loop}x",
        }
        self.write("hive/hive-site.xml", site(**cluster, **{f"hive.vendor.key{n}": n for n in range(100)}))
        script = f"CREATE TABLE t LOCATION '{self.folder}/t' AS SELECT 1 a; SELECT * FROM t"
        result = self.run_jaldi("-S", "-e", script, env=self.env)
        self.assertEqual((result.stdout, result.returncode), ("1\n", 0))
        self.assertRegex(result.stderr, r"^hive/hive-site.xml:6: warning: hive.exec.reducers.max must be")
        self.assertEqual(len(result.stderr.splitlines()), 4)


if __name__ == "__main__":
    unittest.main()
