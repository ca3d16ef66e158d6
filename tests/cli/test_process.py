"""What the command loads, and what its environment changes."""

import os
import shutil
import subprocess
import unittest

from jaldi_case import JALDI, NUMBERS, PATIENCE, JaldiCase, cross_product

# Nothing listens there, and nothing gets as far as trying.
ON_S3 = (
    "SET fs.s3a.endpoint=127.0.0.1:1; SET fs.s3a.access.key=a; SET fs.s3a.secret.key=b;"
    "SELECT * FROM parquet.`s3a://bucket/file`"
)
THROUGH_PARQUET = (
    f"CREATE TABLE t STORED AS PARQUET AS {NUMBERS}"
    f" SELECT array(nullif(d0.x, 0), d1.x) AS a {cross_product(4)};"
    "SELECT sum(a[0] + a[1]) FROM t"
)


class ProcessTest(JaldiCase):
    def test_a_copy_without_the_arrow_module_lacks_only_s3(self):
        copy = shutil.copy(JALDI, self.folder)

        def run(script):
            options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": PATIENCE}
            return subprocess.run([copy, "-S", "-e", script], **options)

        self.assertEqual(run(THROUGH_PARQUET).stdout, "85500\n")
        self.assertRegex(run(ON_S3).stderr, "S3 needs jaldi's Arrow module, .*libjaldi_arrow.*No such file")

    def test_the_instruction_sets_can_be_capped(self):
        for cap in "avx2", "baseline":
            script = f"DROP TABLE IF EXISTS t; {THROUGH_PARQUET}"
            self.assertEqual(self.output("-S", "-e", script, env=os.environ | {"JALDI_SIMD": cap}), "85500\n")
        refusal = self.error("-e", "SELECT 1", env=os.environ | {"JALDI_SIMD": "mmx"})
        self.assertEqual(refusal, "JALDI_SIMD is 'mmx', but can be only avx2 or baseline\n")


if __name__ == "__main__":
    unittest.main()
