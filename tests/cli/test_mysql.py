"""The metastore in a real MySQL."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from jaldi_case import JALDI, PATIENCE, ROOT
from server_case import SERVICES, ServerCase, free_port, needs_services, rows_of, wait_until

PASSWORD = "it's secret"
SETUP = """CREATE USER hive IDENTIFIED BY "it's secret";
GRANT ALL ON *.* TO hive;
CREATE DATABASE newer;
CREATE TABLE newer.jaldi_state (name VARBINARY(16), version INT, revision BIGINT);
INSERT INTO newer.jaldi_state VALUES ('metastore', 2, 0);
CREATE DATABASE hives;
CREATE TABLE hives.TBLS (TBL_NAME TEXT);
CREATE USER modest IDENTIFIED BY "it's secret";
GRANT CREATE ON hives.* TO modest;
"""
OUR_TABLES = "databases database_properties tables definitions partitions statistics marks state"


class Relay:
    """Passes bytes between jaldi and the server, and can cut the connection at a COMMIT."""

    def __init__(self, case, port):
        self._server_port = port
        self._listener = case.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.port = self._listener.getsockname()[1]
        # Whether the COMMIT after a mark still reaches the server; None to leave it alone.
        self.delivers_commit = None
        self.connections = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while client := self._listener.accept()[0]:
                server = socket.create_connection(("127.0.0.1", self._server_port))
                self.connections.append(client)
                for ends in (client, server), (server, client):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        is_marked = False
        with contextlib.suppress(OSError), target:
            while chunk := source.recv(1 << 16):
                is_marked |= b"INSERT INTO jaldi_marks" in chunk
                if is_marked and chunk.endswith(b"COMMIT") and self.delivers_commit is not None:
                    self.cut()
                    chunk, self.delivers_commit = chunk if self.delivers_commit else b"", None
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)


@needs_services
class MysqlTest(ServerCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.mysql_port = free_port()
        grants = "".join(f"GRANT ALL ON hives.jaldi_{table} TO modest;\n" for table in OUR_TABLES.split())
        (folder / "setup.sql").write_text(SETUP + grants)
        mysqld = [
            SERVICES / "mysqld",
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--user={getpass.getuser()}",
        ]
        mysqld += [
            "--innodb-flush-method=nosync",
            "--innodb-flush-log-at-trx-commit=0",
            "--performance-schema=0",
        ]
        subprocess.run([*mysqld, "--initialize-insecure"], check=True, capture_output=True)
        mysqld += [
            "--bind-address=127.0.0.1,127.0.0.2",
            f"--port={cls.mysql_port}",
            f"--socket={folder}/socket",
            "--mysqlx=0",
        ]
        mysqld += ["--skip-log-bin", f"--init-file={folder}/setup.sql", f"--log-error={folder}/log.err"]
        cls.addClassCleanup(cls.enterClassContext(subprocess.Popen(mysqld)).kill)
        wait_until(
            lambda: (
                (folder / "log.err").exists() and "ready for connections" in (folder / "log.err").read_text()
            )
        )

    def metastore(self, database=None, *, port=None, host="127.0.0.1", user="hive", options=""):
        database = database or self._testMethodName[-40:]
        url = f"jdbc:mysql://{host}:{port or self.mysql_port}/{database}"
        url += f"?createDatabaseIfNotExist=true{options}"
        values = {"URL": url, "UserName": user, "Password": PASSWORD}
        return [f"--hiveconf=javax.jdo.option.Connection{name}={value}" for name, value in values.items()]

    def test_the_catalogs_own_tests_pass(self):
        tests = [Path(JALDI).with_name("planner_tests"), "--source-file=*metastore_test*"]
        server = {"JALDI_TEST_MYSQL": f"jdbc:mysql://127.0.0.1:{self.mysql_port}"}
        ran = subprocess.run(tests, env=os.environ | server, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(ran.returncode, 0, ran.stdout)

    def test_the_demo_runs_and_another_process_sees_its_tables(self):
        demo = ["-i", ROOT / "examples/star_schema.hql", "-f", ROOT / "examples/joins.hql"]
        self.assertEqual(self.output(*self.metastore(), *demo), self.output("--warehouse", "own", *demo))
        self.assertFalse(list(self.folder.glob("warehouse/.jaldi-metastore*")))
        elsewhere = self.output(
            *self.metastore(), "--warehouse", "elsewhere", "-e", "SELECT count(*) FROM sales"
        )
        self.assertEqual(elsewhere, "100000\n")

    def test_it_needs_no_right_to_hives_tables(self):
        script = "CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS n, 2 AS p; SELECT * FROM t; DROP TABLE t"
        self.assertEqual(
            self.output(*self.metastore("hives", host="127.0.0.2", user="modest"), "-e", script), "1\t2\n"
        )

    def test_failures_name_the_metastore_but_never_its_password(self):
        for options, cause in [
            (self.metastore(options="&password=hidden"), "Access denied"),
            (self.metastore(port=free_port()), "Can't connect"),
            # The client library trusts 127.0.0.1 without a certificate.
            (self.metastore(host="127.0.0.2", options="&sslMode=VERIFY_IDENTITY"), "certificate"),
            (self.metastore("newer"), "needs a newer jaldi"),
        ]:
            message = self.error(*options, "-e", "SHOW TABLES")
            self.assertRegex(message, f"metastore 'mysql://127.0.0.*{cause}")
            self.assertNotIn("hidden", message)
        self.assertNotIn("hidden", self.output(*self.metastore(options="&password=hidden"), "-e", "SET"))

    def test_files_and_records_agree_when_the_connection_breaks(self):
        self.output(*self.metastore(), "-e", "CREATE TABLE t (n INT) PARTITIONED BY (p INT)")
        relay = Relay(self, self.mysql_port)
        self.serve(*self.metastore(port=relay.port, options="&useSSL=false"))
        cursor = self.cursor()
        relay.delivers_commit = True
        cursor.execute("INSERT INTO t VALUES (1, 1)")
        self.assertIsNone(relay.delivers_commit)
        relay.delivers_commit = False
        self.assertIn("cannot use the metastore", self.refusal(cursor, "INSERT INTO t VALUES (2, 2)"))
        relay.cut()
        self.assertEqual(rows_of(cursor, "SELECT * FROM t"), [(1, 1)])
        self.assertEqual([path.name for path in self.folder.glob("warehouse/t/*")], ["p=1"])


if __name__ == "__main__":
    unittest.main()
