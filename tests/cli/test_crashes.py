"""A statement that is killed, or whose writes fail, at each step in turn leaves the old state or the new one.

JALDI_FAULT_LIBRARY names the library built from tests/faults/failing_calls.cpp.
"""

import itertools
import os
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from jaldi_case import JALDI, PATIENCE, JaldiCase

SETUP = """
CREATE TABLE events (id INT) PARTITIONED BY (day STRING);
INSERT INTO events VALUES (1, 'a'), (2, 'b'), (3, 'c');
INSERT INTO events VALUES (4, 'a');
CREATE TABLE totals (n BIGINT);
INSERT INTO totals VALUES (0);
"""
LOOK = """
SET hive.cli.errors.ignore=true;
SHOW TABLES; SHOW PARTITIONS events; SELECT * FROM events ORDER BY id; SELECT * FROM totals ORDER BY n;
"""
OVERWRITE = "INSERT OVERWRITE TABLE events SELECT id + 10, if(day = 'c', 'new', day) FROM events"


def files_in(folder):
    """With their bytes, but for the metastore."""
    return {
        str(path.relative_to(folder)): sorted(path.read_bytes().splitlines()) if path.is_file() else None
        for path in folder.rglob("*")
        if not path.name.startswith(".jaldi-metastore")
    }


@unittest.skipUnless(os.environ.get("JALDI_FAULT_LIBRARY"), "JALDI_FAULT_LIBRARY is not set")
class Crashes(JaldiCase):
    def setUp(self):
        super().setUp()
        self.original = self.folder / "original"
        (self.original / "incoming").mkdir(parents=True)
        for name in ["x", "y"]:
            (self.original / "incoming" / name).write_text("7\n")
        self.assertEqual(self.jaldi(self.original, SETUP).returncode, 0)
        self.copies = itertools.count()

    def jaldi(self, folder, sql, fault=None):
        faulty = {"LD_PRELOAD": os.environ["JALDI_FAULT_LIBRARY"], "JALDI_FAULT": fault} if fault else {}
        command = [JALDI, "-S", "--threads", "1", "-e", sql]
        return subprocess.run(
            command, cwd=folder, env=os.environ | faulty, capture_output=True, text=True, timeout=PATIENCE
        )

    def copy_of(self, folder):
        return shutil.copytree(folder, self.folder / str(next(self.copies)))

    def state(self, folder):
        return self.jaldi(folder, LOOK).stdout, files_in(folder)

    def runs_with_each_fault(self, folder, sql, kind):
        """Each in a copy of the folder, until the statement has no step left to spoil."""
        for step in itertools.count():
            copy = self.copy_of(folder)
            result = self.jaldi(copy, sql, f"{kind} {step}")
            if "fault injected" not in result.stderr:
                return
            yield f"{kind} {step}: {result.stderr}", copy, result.returncode

    def check(self, sql, kinds=("kill", "fail")):
        old = self.state(self.copy_of(self.original))
        done = self.copy_of(self.original)
        result = self.jaldi(done, sql)
        self.assertEqual(result.returncode, 0, result.stderr)
        new = self.state(done)
        self.assertNotEqual(old, new)

        def check_kind(kind):
            outcomes = []
            for fault, folder, status in self.runs_with_each_fault(self.original, sql, kind):
                state = self.state(folder)
                if kind == "kill":
                    self.assertIn(state, [old, new], fault)
                else:
                    self.assertGreaterEqual(status, 0, fault)
                    self.assertEqual(state, old if status else new, fault)
                outcomes.append(state == new)
            self.assertEqual(set(outcomes), {False, True})

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(check_kind, kinds))
        return new[0]

    def test_overwrite_of_partitions_that_it_reads(self):
        after = self.check(OVERWRITE, kinds=("kill", "fail", "full"))
        self.assertIn("day=new\n3\tc\n11\ta\n12\tb\n13\tnew\n14\ta\n", after)

    def test_overwrite_of_a_table_that_needs_no_record(self):
        self.check("INSERT OVERWRITE TABLE totals SELECT count(*) FROM events")

    def test_insert_into_two_tables_and_a_folder(self):
        self.check(
            "FROM events INSERT INTO events PARTITION (day = 'z') SELECT id "
            "INSERT OVERWRITE TABLE totals SELECT sum(id) INSERT OVERWRITE DIRECTORY 'incoming' SELECT day"
        )

    def test_load_that_moves_files(self):
        self.check("LOAD DATA INPATH 'incoming' OVERWRITE INTO TABLE events PARTITION (day = 'a')", ["kill"])

    def test_drop_of_partitions(self):
        self.check("ALTER TABLE events DROP PARTITION (day < 'c')", ["kill"])

    def test_rename(self):
        self.check("ALTER TABLE events RENAME TO renamed", ["kill"])

    def test_drop(self):
        self.check("DROP TABLE events", ["kill"])

    def test_create_table_as(self):
        self.check("CREATE TABLE copy AS SELECT * FROM totals", kinds=("kill", "full"))

    def test_statements_that_only_move_files(self):
        for sql in [
            "LOAD DATA INPATH 'incoming' OVERWRITE INTO TABLE events PARTITION (day='a')",
            "ALTER TABLE totals RENAME TO sums",
        ]:
            with self.subTest(sql):
                self.check(sql, kinds=("kill",))

    def test_recovery_can_itself_be_killed(self):
        old = self.state(self.copy_of(self.original))
        # Of the crashes that are taken back, the one with the most to take back.
        crashes = [folder for _, folder, _ in self.runs_with_each_fault(self.original, OVERWRITE, "kill")]
        half_done = next(
            folder for folder in crashes if (folder / "warehouse/events/day=new/000000_0").exists()
        )
        recoveries = list(self.runs_with_each_fault(half_done, "SELECT 1", "kill"))
        self.assertGreater(len(recoveries), 8)
        for fault, folder, _ in recoveries:
            self.assertEqual(self.state(folder), old, fault)


if __name__ == "__main__":
    unittest.main()
