"""Who may use `jaldi serve`, and what its clients are kept from."""

import os
import random
import socket
import ssl
import stat
import struct
import subprocess
import unittest
from pathlib import Path

from impala import dbapi as impyla
from jaldi_case import JALDI, PATIENCE
from pyhive import hive
from server_case import ServerCase, rows_of
from thrift.transport.TTransport import TTransportException


def framed(payload):
    return struct.pack(">I", len(payload)) + payload


def call(name, arguments):
    return b"\x80\x01\x00\x01" + framed(name) + bytes(4) + arguments


class LoginTest(ServerCase):
    def test_a_password_is_generated_once_for_its_owner_alone_and_is_needed(self):
        self.serve()
        self.assertIn("listening on 127.0.0.1:", self.said)
        self.assertNotIn(self.password, self.said)
        self.assertEqual(
            stat.S_IMODE((self.folder / "warehouse/.jaldi-server-password").stat().st_mode), 0o600
        )
        for login in {"password": self.password[:-1]}, {"password": None, "auth": "NONE"}:
            with self.assertRaisesRegex(TTransportException, "the password is wrong"):
                self.connect(**login)
        with self.assertRaises((TTransportException, ConnectionError)):
            self.connect(password=None, auth="NOSASL")
        self.assertEqual(self.page(password="wrong")[0], 401)
        first = self.password
        self.serve()
        self.assertEqual(self.password, first)

    def test_a_given_password_file(self):
        (self.folder / "mine").write_bytes("\ufeffopen sésame\r\n".encode())
        self.serve("--password-file", "mine", password_file="mine")
        self.assertEqual(rows_of(self.cursor(password="open sésame"), "SELECT 1"), [(1,)])
        (self.folder / "empty").write_text("\n")
        self.assertIn("is empty", self.run_jaldi("serve", "--port", "0", "--password-file", "empty").stderr)

    def test_another_address_needs_tls(self):
        self.assertIn("needs TLS", self.run_jaldi("serve", "--host", "0.0.0.0", "--port", "0").stderr)

    def test_tls(self):
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
        subprocess.run(["openssl", *request.split()], cwd=self.folder, check=True, capture_output=True)
        self.serve("--tls-certificate", "cert", "--tls-key", "key", "--hiveconf", "jaldi.server.roots=.")
        login = {"user": "asha", "password": self.password, "auth_mechanism": "PLAIN"}
        with (
            impyla.connect("127.0.0.1", self.port, use_ssl=True, **login) as connection,
            connection.cursor() as cursor,
        ):
            self.assertEqual(rows_of(cursor, "SELECT 1"), [(1,)])
            with self.assertRaisesRegex(Exception, "keeps that from its clients"):
                cursor.execute("dfs -cat key")
        trusting = ssl.create_default_context(cafile=self.folder / "cert")
        with socket.create_connection(("127.0.0.1", self.port)) as plain:
            trusting.wrap_socket(plain, server_hostname="localhost").close()
        with self.assertRaises((TTransportException, ConnectionError)):
            self.connect()


class FrameTest(ServerCase):
    def answer_to(self, sent, logs_in=True):
        """All that comes before the server closes the connection."""
        with (
            socket.create_connection(("127.0.0.1", self.port), PATIENCE) as raw,
            raw.makefile("rb") as incoming,
        ):
            if logs_in:
                raw.sendall(b"\1" + framed(b"PLAIN") + b"\2" + framed(f"\0me\0{self.password}".encode()))
                self.assertEqual(incoming.read(5), b"\5\0\0\0\0")
            try:
                raw.sendall(sent)
                return incoming.read()
            except ConnectionError:
                return b""

    def test_malformed_and_oversized_ones_end_their_connection_only(self):
        self.serve()
        cursor = self.cursor()
        huge = b"\x7f\xff\xff\xff"
        for sent in b"\1" + huge, b"GET /" + b"x" * 20_000, b"\x80\1\0\1\0\0\0\0\r\n":
            self.assertEqual(self.answer_to(sent, logs_in=False), b"")
        request = b"\x0c\0\1"
        for sent in (
            struct.pack(">I", (100 << 20) + 1),
            framed(b""),
            framed(b"no call at all"),
            framed(call(b"ExecuteStatement", request + b"\x0b\0\2" + huge)),
            framed(call(b"GetTables", request + b"\x0f\0\5\x0b" + huge)),
            framed(call(b"OpenSession", b"\x0c\0\x63" * 100_000)),
        ):
            self.assertEqual(self.answer_to(sent), b"")
        self.assertIn(b"Invalid method name", self.answer_to(framed(call(b"Unknown", b"\0")) + huge))
        self.assertEqual(rows_of(cursor, "SELECT 1"), [(1,)])

    def test_damaged_calls_never_harm_the_server(self):
        self.serve()
        draw = random.Random(1)
        whole = call(
            b"OpenSession", b"\x0c\0\1\x08\0\1\0\0\0\x09\x0d\0\4\x0b\x0b\0\0\0\1" + 2 * framed(b"a") + b"\0\0"
        )
        for _ in range(300):
            damaged = bytearray(whole)
            damaged[draw.randrange(len(whole))] = draw.randrange(256)
            self.answer_to(framed(damaged) + b"\xff" * 4)
        self.assertEqual(rows_of(self.cursor(), "SELECT 1"), [(1,)])


class ConfinementTest(ServerCase):
    def setUp(self):
        super().setUp()
        self.outside = self.folder / "outside"
        self.outside.mkdir()
        (self.outside / "a.csv").write_text("word\nhidden\n")

    def test_no_statement_reaches_a_file_outside_the_roots(self):
        self.output("-e", f"CREATE EXTERNAL TABLE far (s STRING) LOCATION '{self.outside}'")
        self.serve()
        (self.folder / "warehouse/link").symlink_to(self.outside)
        cursor = self.cursor()
        cursor.execute("CREATE TABLE t (s STRING); CREATE TABLE p (s STRING) PARTITIONED BY (n INT)")
        for place in (
            self.outside,
            "./outside",
            f"file://{self.outside}",
            "warehouse/../outside",
            "warehouse/link",
        ):
            for statement in (
                "SELECT * FROM csv.`{}`",
                "SELECT * FROM csv.`{}/*.csv`",
                "CREATE EXTERNAL TABLE e (s STRING) LOCATION '{}'",
                "CREATE TEMPORARY TABLE e LOCATION '{}/new' AS SELECT 1",
                "CREATE TABLE e LIKE FILE PARQUET '{}/a.csv'",
                "CREATE TABLE e STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = '{}/a.csv')",
                "CREATE DATABASE d LOCATION '{}/new'",
                f"ALTER TABLE p ADD PARTITION (n = 1) LOCATION '{self.outside}'",
                "LOAD DATA LOCAL INPATH '{}' INTO TABLE t",
                "LOAD DATA INPATH '{}/a.csv' INTO TABLE t",
                "INSERT OVERWRITE LOCAL DIRECTORY '{}' SELECT 1",
                "ADD FILE {}/a.csv",
                "dfs -ls {}",
                "dfs -cat {}/a.csv",
                "dfs -rm -r {}/a.csv",
                "dfs -mkdir {}/new",
                "dfs -mv {}/a.csv warehouse/t",
                "SELECT * FROM far",
                "INSERT INTO far VALUES ('x')",
            ):
                with self.subTest(statement=statement.format(place)):
                    self.assertIn("jaldi.server.roots", self.refusal(cursor, statement.format(place)))
        self.assertIn("jaldi.server.roots", self.refusal(cursor, "SELECT * FROM csv.`s3a://bucket/key`"))
        self.assertEqual([path.name for path in self.outside.iterdir()], ["a.csv"])

    def test_the_servers_own_files_are_private(self):
        (self.folder / "warehouse/code").mkdir(parents=True)
        self.serve("--hiveconf", "hive.reloadable.aux.jars.path=warehouse/code/plugins")
        cursor = self.cursor()
        cursor.execute("CREATE TABLE t AS SELECT 'x' AS s")
        for statement in (
            "dfs -cat warehouse/.jaldi-server-password",
            "dfs -cp warehouse/.jaldi-server-password warehouse/t",
            "dfs -rm warehouse/.jaldi-metastore.sqlite",
            "dfs -touchz warehouse/.jaldi-journal/forged",
            "dfs -mv warehouse/t warehouse/code/plugins",
            "dfs -mv warehouse/code warehouse/moved",
            "SELECT * FROM csv.`warehouse/.jaldi-server-password`",
            "INSERT OVERWRITE DIRECTORY 'warehouse/.jaldi-journal' SELECT 1",
            "INSERT OVERWRITE DIRECTORY 'warehouse/code/plugins' SELECT 1",
            "CREATE TABLE j LOCATION 'warehouse/.jaldi-journal' AS SELECT 1",
        ):
            with self.subTest(statement=statement):
                self.assertIn("keeps that from its clients", self.refusal(cursor, statement))

    def test_no_programs_plugins_environment_or_secrets(self):
        secrets = ["--hiveconf", "fs.s3a.secret.key=hidden", "--hiveconf", "my.password=hidden"]
        self.serve(*secrets, env=os.environ | {"MINE": "hidden"})
        (self.folder / "warehouse/x.so").write_bytes(
            (Path(JALDI).parent / "plugins/mask_email.so").read_bytes()
        )
        cursor = self.cursor()
        for statement in (
            "SELECT TRANSFORM(1) USING 'touch ran'",
            "!touch ran",
            "ADD JAR warehouse/x.so",
            "CREATE TEMPORARY FUNCTION f AS 'mask_email' USING JAR 'warehouse/x.so'",
            "SELECT in_file('hidden', 'outside/a.csv')",
        ):
            self.assertIn("jaldi.programs.enabled", self.refusal(cursor, statement))
        self.assertIn("only in the jaldi command", self.refusal(cursor, "SOURCE outside/a.csv"))
        self.assertFalse((self.folder / "ran").exists())
        shown = rows_of(cursor, "SELECT '${env:MINE} ${hiveconf:fs.s3a.secret.key} ${hiveconf:my.password}'")
        shown += rows_of(cursor, "SET a=${env.MINE} ${my.password} ${user.home}; SET -v")
        self.assertNotIn("hidden", str(shown))
        self.assertNotIn(os.environ["HOME"], str(shown))

    def test_settings_that_name_places_or_sizes_are_the_operators(self):
        self.serve("--hiveconf", "jaldi.threads=2")
        cursor = self.cursor()
        for name, value in {
            "hive.metastore.warehouse.dir": "outside",
            "hive.exec.local.scratchdir": "outside",
            "hive.aux.jars.path": "warehouse",
            "javax.jdo.option.ConnectionURL": "jdbc:derby:other",
            "fs.default.name": "hdfs://x",
            "fs.s3a.bucket.b.endpoint": "x",
            "jaldi.fs.map": "hdfs://x=/",
            "jaldi.server.roots": "/",
            "jaldi.programs.enabled": "true",
            "jaldi.threads": "9",
        }.items():
            self.assertIn("operator", self.refusal(cursor, f"SET {name}={value}"))
            with self.assertRaisesRegex(hive.OperationalError, "operator"):
                self.connect(configuration={f"set:hiveconf:{name}": value})
        reset = "RESET -d jaldi.programs.enabled; RESET -d; SET jaldi.programs.enabled"
        self.assertEqual(rows_of(cursor, reset), [("jaldi.programs.enabled=false",)])

    def test_the_operator_can_allow_each(self):
        allowed = [
            "jaldi.server.roots=outside",
            "jaldi.programs.enabled=true",
            "jaldi.server.environment.visible=true",
        ]
        self.serve(*(f"--hiveconf={setting}" for setting in allowed), env=os.environ | {"MINE": "seen"})
        (self.outside / "_copy.sh").write_text("#!/bin/sh\ncat\n")
        query = "ADD FILE outside/_copy.sh;"
        query += "SELECT TRANSFORM(word, '${env:MINE}') USING '_copy.sh' FROM csv.`./outside`"
        self.assertEqual(rows_of(self.cursor(), query), [("hidden", "seen")])


if __name__ == "__main__":
    unittest.main()
