"""Statements, scripts, errors, threads and signals."""

import gc
import signal
import subprocess
import sys
import threading

import jaldi
import pytest

DIGITS = "(SELECT explode(split(space(9999), ' ')) AS x)"
ENDLESS = f"SELECT max(concat(a.x, b.x, c.x)) FROM {DIGITS} a, {DIGITS} b, {DIGITS} c"


def run_python(program, folder):
    return subprocess.run(
        [sys.executable, "-c", program], cwd=folder, capture_output=True, text=True, timeout=120
    )


@pytest.mark.parametrize("turn", [1, 2])
def test_each_test_has_an_empty_warehouse(hive, turn):
    assert hive.sql("SHOW TABLES").fetchall() == []
    hive.sql("CREATE TABLE t (n INT)")


def test_connections_share_a_warehouse(tmp_path):
    with jaldi.connect(tmp_path) as first:
        first.sql("CREATE DATABASE d; CREATE TABLE d.t AS SELECT 7 AS n")
    options = {"settings": {"hive.map.aggr": False}, "variables": {"name": "t"}, "threads": 3, "memory": "1G"}
    with jaldi.connect(tmp_path, database="d", **options) as second:
        assert second.sql("SELECT n, ${hiveconf:jaldi.threads} FROM ${name}").fetchall() == [(7, 3)]
        assert second.sql("SET hive.map.aggr").text() == "hive.map.aggr=false\n"


def test_a_script_as_editors_save_it(hive, tmp_path):
    script = tmp_path / "job.hql"
    script.write_bytes("\ufeff-- é\r\nCREATE TABLE t AS SELECT ${n} AS n;\r\nSELECT n FROM t;\r\n".encode())
    assert hive.run_script(script, {"n": 4}).fetchall() == [(4,)]
    script.write_text("SELECT 1;\nSELECT nope FROM t")
    with pytest.raises(jaldi.UnknownNameError, match=r"job\.hql:2"):
        hive.run_script(script)
    with pytest.raises(jaldi.FileError, match=r"gone\.hql"):
        hive.run_script(tmp_path / "gone.hql")


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("SELEC 1", jaldi.ParseError),
        ("SELECT * FROM missing", jaldi.UnknownNameError),
        ("SELECT array(1) + 1", jaldi.TypeMismatchError),
        ("DELETE FROM t", jaldi.NotSupportedError),
        ("SELECT assert_true(1 = 2)", jaldi.DataError),
        ("SELECT " + "(" * 100_000, jaldi.LimitError),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_typed_and_leave_the_connection_usable(hive, statement, error):
    with pytest.raises(error):
        hive.sql(statement)
    assert hive.sql("SELECT 1").fetchall() == [(1,)]


def test_a_closed_connection_says_so(hive):
    result = hive.sql("SELECT 1")
    hive.close()
    with pytest.raises(jaldi.ProgrammingError, match="closed"):
        hive.sql("SELECT 1")
    assert result.fetchall() == [(1,)]


def test_a_run_keeps_its_connection(tmp_path):
    run = jaldi.connect(tmp_path).start(f"SELECT * FROM {DIGITS} a")
    gc.collect()
    assert len(list(run)) == 10_000


def test_a_busy_connection_says_so(hive):
    with hive.start(ENDLESS), pytest.raises(jaldi.ProgrammingError):
        hive.sql("SELECT 1")
    assert hive.sql("SELECT 1").fetchall() == [(1,)]


def test_other_threads_run_meanwhile_and_may_cancel(hive):
    timer = threading.Timer(0.2, hive.cancel)
    run = hive.start(ENDLESS)
    timer.start()
    with pytest.raises(jaldi.CancelledError):
        run.wait()
    timer.join()


def test_ctrl_c_cancels_and_loses_nothing(hive):
    hive.sql("CREATE TABLE t AS SELECT 'kept' AS word")
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        hive.sql("INSERT OVERWRITE TABLE t " + ENDLESS)
    timer.join()
    assert hive.sql("SELECT * FROM t").fetchall() == [("kept",)]


def test_the_interpreter_ends_while_a_run_calls_python(tmp_path):
    program = f"""
import threading, jaldi
called = threading.Event()
hive = jaldi.connect()
hive.create_function("f", lambda x: called.set(), "string", vectorised=False, deterministic=False)
run = hive.start({ENDLESS.replace("max(", "max(f(").replace("c.x)", "c.x))")!r})
called.wait()
"""
    result = run_python(program, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


def test_it_imports_no_data_frame_library_by_itself(tmp_path):
    program = """
import sys, jaldi
rows = jaldi.connect().sql("SELECT ?", [1]).fetchall()
print(rows, {"pyarrow", "pandas", "polars", "numpy"} & set(sys.modules))
"""
    assert run_python(program, tmp_path).stdout == "[(1,)] set()\n"


def test_notebooks_get_text_as_text(hive):
    result = hive.sql("SELECT '<b>' AS `<i>`")
    assert "<b>" not in result._repr_html_() and "<i>" not in result._repr_html_()
    assert "&lt;b&gt;" in result._repr_html_()
    assert "&lt;b&gt;" in hive.plan("SELECT explode(array('<b>'))")._repr_svg_()


def test_a_plan_runs_nothing(hive):
    assert "digraph" in hive.plan("CREATE TABLE t AS SELECT 1 AS n").dot
    assert hive.sql("SHOW TABLES").fetchall() == []
