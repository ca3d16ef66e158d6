"""What the command loads, and what its environment changes."""

import http.server
import os
import shutil
import subprocess
import threading
import unittest
from pathlib import Path

from jaldi_case import JALDI, NUMBERS, PATIENCE, JaldiCase, cross_product

THROUGH_PARQUET = (
    f"CREATE TABLE t STORED AS PARQUET AS {NUMBERS}"
    f" SELECT array(nullif(d0.x, 0), d1.x) AS a {cross_product(4)};"
    "SELECT sum(a[0] + a[1]) FROM t"
)


class Refuser(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_error(403)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


class ProcessTest(JaldiCase):
    def run_copy(self, script):
        copy = self.folder / "bin/jaldi"
        if not copy.exists():
            copy.parent.mkdir()
            shutil.copy(JALDI, copy)
        options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": PATIENCE}
        env = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"}
        return subprocess.run([copy, "-S", "-e", script], env=env, **options)

    def test_only_s3_needs_its_module_which_is_found_from_the_program(self):
        self.assertEqual(self.run_copy(THROUGH_PARQUET).stdout, "85500\n")

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Refuser))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        on_s3 = (
            f"SET fs.s3a.endpoint=http://127.0.0.1:{server.server_port}; SET fs.s3a.access.key=a;"
            "SET fs.s3a.secret.key=b; SELECT * FROM parquet.`s3a://bucket/file`"
        )
        self.assertRegex(
            self.run_copy(on_s3).stderr, "module for S3 cannot be loaded: .*libjaldi_s3.*No such file"
        )
        module = next(Path(JALDI).resolve().parent.glob("libjaldi_s3*"))
        for folder in "lib", "lib64":
            (self.folder / folder).mkdir()
            (self.folder / folder / module.name).symlink_to(module)
        self.assertRegex(self.run_copy(on_s3).stderr, "s3a://bucket/file: cannot read: .*ACCESS_DENIED")

    def test_the_instruction_sets_can_be_capped(self):
        for cap in "avx2", "baseline":
            script = f"DROP TABLE IF EXISTS t; {THROUGH_PARQUET}"
            self.assertEqual(self.output("-S", "-e", script, env=os.environ | {"JALDI_SIMD": cap}), "85500\n")
        refusal = self.error("-e", "SELECT 1", env=os.environ | {"JALDI_SIMD": "mmx"})
        self.assertEqual(refusal, "JALDI_SIMD is 'mmx', but can be only avx2 or baseline\n")


if __name__ == "__main__":
    unittest.main()
