"""Sessions and statements in `jaldi serve`, through PyHive."""

import contextlib
import io
import re
import signal
import threading
import unittest
from pathlib import Path

from jaldi_case import JALDI, NUMBERS, PATIENCE, ROOT, cross_product
from pyhive import hive
from server_case import ENDLESS, ServerCase, rows_of, wait_until
from TCLIService import ttypes
from TCLIService.ttypes import TOperationState as State

PLUGINS = Path(JALDI).parent / "plugins"
MILLION = "SELECT pos AS n FROM (SELECT posexplode(split(space(999999), ' '))) e"
ENDLESS_ROWS = f"{NUMBERS} SELECT d0.x, d13.x {cross_product(14)}"


def final_state(cursor):
    def ended():
        status = cursor.poll()
        return status.operationState not in (State.PENDING_STATE, State.RUNNING_STATE) and status

    return wait_until(ended)


class SessionTest(ServerCase):
    def test_each_has_its_own_settings_variables_database_and_temporary_tables(self):
        self.serve("--hiveconf", "mine=everyone's", "--hivevar", "day=7")
        first, second = self.cursor(), self.cursor(configuration={"mine": "second's"}, username="ravi")
        first.execute(
            "CREATE DATABASE d; USE d; SET hivevar:day=8; CREATE TEMPORARY TABLE t AS SELECT 1 AS n"
        )
        look = 'SELECT "${hiveconf:mine}", ${day}, current_database(), current_user()'
        self.assertEqual(rows_of(first, look), [("everyone's", 8, "d", "asha")])
        self.assertEqual(rows_of(second, look), [("second's", 7, "default", "ravi")])
        self.assertEqual(rows_of(first, "SELECT * FROM t"), [(1,)])
        self.assertEqual(first.description[0][:2], ("t.n", "INT_TYPE"))
        self.assertIn("unknown table", self.refusal(second, "SELECT * FROM d.t"))
        self.assertEqual(rows_of(first, "SET mine=x; RESET; SET mine"), [("mine=everyone's",)])

    def test_a_statements_own_settings_end_with_it(self):
        self.serve()
        connection = self.connect()
        text = "CREATE TABLE t AS SELECT '${hiveconf:once}' AS s"
        request = ttypes.TExecuteStatementReq(connection.sessionHandle, text, {"once": "given"})
        self.assertEqual(connection.client.ExecuteStatement(request).status.statusCode, 0)
        self.assertEqual(rows_of(connection.cursor(), "SELECT * FROM t"), [("given",)])
        self.assertEqual(rows_of(connection.cursor(), "SET once"), [("once is undefined",)])

    def test_an_error_names_its_place_and_the_session_goes_on(self):
        self.serve()
        cursor = self.cursor()
        self.assertRegex(self.refusal(cursor, "SELECT\n nothing"), "2:2: unknown column 'nothing'")
        self.assertIsNone(rows_of(cursor, "-- only a remark"))
        self.assertEqual(rows_of(cursor, "SELECT 1;"), [(1,)])
        with self.assertRaisesRegex(hive.OperationalError, "unknown database"):
            self.connect(database="missing")

    def test_a_vanished_client_leaves_no_query_lock_or_temporary_table(self):
        scratch = self.folder / "scratch"
        self.serve("--hiveconf", f"hive.exec.local.scratchdir={scratch}")
        leaver = self.connect()
        cursor = leaver.cursor()
        cursor.execute("CREATE TABLE kept AS SELECT 1 AS n; CREATE TEMPORARY TABLE t AS SELECT 1 AS n")
        cursor.execute(f"{NUMBERS} SELECT max(n + d0.x + d13.x) {cross_product(14)}, kept", async_=True)
        self.assertTrue(list(scratch.glob("*/*")))
        leaver._transport.close()
        self.cursor().execute("DROP TABLE kept")
        wait_until(lambda: not list(scratch.glob("*/*")))

    def test_a_signal_ends_it_with_nothing_half_written(self):
        self.serve()
        self.cursor().execute(f"CREATE TABLE t AS {ENDLESS}", async_=True)
        self.server.send_signal(signal.SIGTERM)
        self.assertEqual(self.server.wait(PATIENCE), 0)
        self.assertEqual(self.output("-e", "SHOW TABLES"), "")

    def test_reload_reaches_every_session(self):
        (self.folder / "plugins").mkdir()
        self.serve("--hiveconf", "hive.reloadable.aux.jars.path=plugins")
        first, second = self.cursor(), self.cursor()
        call = "SELECT mask_email('a@b.org')"
        self.assertIn("unknown function", self.refusal(first, call))
        (self.folder / "plugins/mask.so").write_bytes((PLUGINS / "mask_email.so").read_bytes())
        second.execute("RELOAD")
        self.assertEqual(rows_of(first, call), [("***@b.org",)])


class ResultTest(ServerCase):
    def test_pages_bring_every_row_in_order_and_can_start_again(self):
        self.serve()
        cursor = self.cursor()
        cursor.arraysize = 70_001
        rows = rows_of(cursor, f"SELECT n, IF(n % 3 = 0, NULL, array(n)) FROM ({MILLION}) m ORDER BY n")
        self.assertTrue(rows == [(n, f"[{n}]" if n % 3 else None) for n in range(10**6)])
        again = ttypes.TFetchResultsReq(cursor._operationHandle, ttypes.TFetchOrientation.FETCH_FIRST, 2)
        self.assertEqual(
            cursor._connection.client.FetchResults(again).results.columns[0].i32Val.values, [0, 1]
        )

    def test_rows_come_before_the_query_ends_and_closing_it_ends_it(self):
        self.serve()
        cursor = self.cursor()
        cursor.execute(ENDLESS_ROWS)
        self.assertEqual(len(cursor.fetchmany(2500)), 2500)
        cursor.close()
        self.assertIn("None.", self.running())

    def test_a_result_past_its_limit_fails(self):
        self.serve("--hiveconf", "jaldi.server.max.result.size=100K")
        self.assertIn("jaldi.server.max.result.size", self.refusal(self.cursor(), ENDLESS_ROWS))

    def test_a_stalled_clients_query_is_given_up_and_an_idle_connection_closed(self):
        self.serve("--hiveconf", "jaldi.server.stall.timeout=1", "--hiveconf", "jaldi.server.idle.timeout=2")
        connection = self.connect()
        connection.cursor().execute(ENDLESS, async_=True)
        wait_until(lambda: "None." in self.running())
        self.assertIn("asked nothing for 1 second", self.page("/query/2")[1])
        self.assertEqual(connection._transport._trans.handle.recv(1), b"")


class ControlTest(ServerCase):
    def test_progress_log_and_cancellation(self):
        self.serve()
        cursor = self.cursor()
        cursor.execute(ENDLESS, async_=True)
        progress = wait_until(lambda: (seen := cursor.poll().progressUpdateResponse).rows and seen)
        self.assertEqual({len(row) for row in progress.rows}, {len(progress.headerNames)})
        self.assertIn("RUNNING", [row[2] for row in progress.rows])
        self.assertIn("Executing command", cursor.fetch_logs()[0])
        self.assertEqual(rows_of(self.cursor(), "SELECT 2"), [(2,)])
        cursor.cancel()
        self.assertEqual(final_state(cursor).operationState, State.CANCELED_STATE)
        self.assertEqual(cursor.fetch_logs(), ["ERROR : the statement was cancelled"])
        self.assertEqual(rows_of(cursor, "SELECT 1"), [(1,)])

    def test_a_timeout(self):
        self.serve()
        connection = self.connect()
        request = ttypes.TExecuteStatementReq(connection.sessionHandle, ENDLESS, queryTimeout=1)
        self.assertIn(
            "timed out after 1 second", connection.client.ExecuteStatement(request).status.errorMessage
        )

    def test_a_failure_while_running_shows_in_the_status(self):
        self.serve()
        cursor = self.cursor()
        cursor.execute(
            f"{NUMBERS} SELECT count(assert_true(d0.x + d7.x < 18)) {cross_product(8)}", async_=True
        )
        self.assertIn("assert", final_state(cursor).errorMessage.lower())

    def test_statements_past_the_limit_wait_their_turn(self):
        self.serve("--hiveconf", "jaldi.server.max.statements=1")
        first, second, answers = self.cursor(), self.cursor(), []
        first.execute(ENDLESS, async_=True)
        waiter = threading.Thread(target=lambda: answers.append(rows_of(second, "SELECT 5")))
        waiter.start()
        wait_until(lambda: re.search("waiting.*SELECT 5", self.running()))
        self.assertEqual(answers, [])
        first.cancel()
        waiter.join(PATIENCE)
        self.assertEqual(answers, [[(5,)]])

    def test_many_clients_insert_and_read_whole_commits(self):
        self.serve("--threads", "3", "--memory", "512M")
        self.cursor().execute("CREATE TABLE t (n INT) PARTITIONED BY (who INT) STORED AS ORC")
        sums = []

        def work(cursor, who):
            for _ in range(4):
                cursor.execute(f"INSERT INTO t VALUES (1, {who}), (-1, {who + 100})")
                sums.extend(rows_of(cursor, "SELECT sum(n) FROM t"))

        clients = [threading.Thread(target=work, args=(self.cursor(), who)) for who in range(16)]
        for step in threading.Thread.start, threading.Thread.join:
            for client in clients:
                step(client)
        self.assertEqual(sums, [(0,)] * 64)
        self.assertEqual(rows_of(self.cursor(), "SELECT count(*) FROM t"), [(128,)])

    def test_the_manuals_client(self):
        self.serve()
        example = re.search("```python\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)[1]
        with contextlib.chdir(self.folder), contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(example.replace("10000", str(self.port)), {})
        self.assertEqual(printed.getvalue(), "[('asha',)]\n")


if __name__ == "__main__":
    unittest.main()
