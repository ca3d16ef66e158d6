"""What tests of `jaldi serve` share, and of the other programs that tests start on loopback."""

import base64
import contextlib
import http.client
import os
import socket
import subprocess
import time
import unittest
from pathlib import Path

from jaldi_case import NUMBERS, PATIENCE, REAL_HOME, JaldiCase, cross_product
from pyhive import hive

SERVICES = Path(os.environ.get("JALDI_SERVICES", "")) / "bin"
needs_services = unittest.skipUnless((SERVICES / "mysqld").exists(), "`make test` installs the services")
HIVE = Path(os.environ.get("JALDI_SHARED", "")) / "tools/hive"
needs_hive = unittest.skipUnless(HIVE.exists(), "JALDI_SHARED has no tools/hive")
# Hive's command and Maven keep their jars in the home folder, and the tests have another.
JAVA_ENVIRONMENT = os.environ | {"HIVE_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1", "HOME": REAL_HOME}

ENDLESS = f"{NUMBERS} SELECT max(d0.x + d1.x * d13.x) {cross_product(14)}"


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return outcome


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def rows_of(cursor, sql):
    cursor.execute(sql)
    return cursor.fetchall() if cursor.description else None


class ServerCase(JaldiCase):
    def serve(self, *options, password_file="warehouse/.jaldi-server-password", env=None):
        self.server = self.start("serve", "--port", "0", *options, stderr=subprocess.PIPE, text=True, env=env)
        self.said = ""
        while "listening on" not in self.said:
            self.said += (line := self.server.stderr.readline())
            self.assertTrue(line, self.said)
        self.port = int(self.said.rpartition(":")[2])
        self.password = (self.folder / password_file).read_text(encoding="utf-8-sig").strip()

    def connect(self, **options):
        login = {"username": "asha", "password": self.password, "auth": "CUSTOM"}
        connection = hive.connect("127.0.0.1", self.port, **login | options)
        self.addCleanup(connection._transport.close)
        return connection

    def cursor(self, **options):
        return self.connect(**options).cursor()

    def refusal(self, cursor, sql):
        with self.assertRaises(hive.OperationalError, msg=sql) as raised:
            rows_of(cursor, sql)
        return raised.exception.args[0].status.errorMessage

    def page(self, path="/", password=None):
        """Its status and its text."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as web:
            login = base64.b64encode(f"me:{password or self.password}".encode()).decode()
            web.request("GET", path, headers={"Authorization": f"Basic {login}"})
            response = web.getresponse()
            return response.status, response.read().decode()

    def running(self):
        """The part of the status page that lists them."""
        return self.page()[1].partition("<h2>Running</h2>")[2].partition("<h2>")[0]
