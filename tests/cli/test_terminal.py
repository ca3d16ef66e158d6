"""Progress on a terminal, Ctrl-C, and pipes that fill up or close."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
import unittest
from pathlib import Path

from jaldi_case import NUMBERS, PATIENCE, JaldiCase, cross_product

ENDLESS_COUNT = f"{NUMBERS} SELECT count(*) {cross_product(14)} WHERE rand() < 0.5"
ENDLESS_ROWS = f"{NUMBERS} SELECT d0.x {cross_product(14)}"
ENDLESS_WRITE = f"CREATE TABLE t AS {ENDLESS_ROWS} WHERE rand() < 0.001"


class Terminal:
    """A pseudo-terminal, and a model of its screen that knows only the codes that jaldi should use."""

    def __init__(self, rows=24, columns=100):
        self.keyboard, self.device = os.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.received = b""

    def close(self):
        os.close(self.keyboard)
        os.close(self.device)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def receive(self, timeout):
        is_ready = select.select([self.keyboard], [], [], timeout)[0]
        if is_ready:
            self.received += os.read(self.keyboard, 65536)
        return is_ready

    def wait_for(self, pattern):
        while not re.search(pattern, "\n".join(self.lines())):
            assert self.receive(PATIENCE), f"{pattern} never came: {self.received}"

    def final_lines(self):
        while self.receive(0.05):
            pass
        return self.lines()

    def lines(self):
        lines, row, column = [""], 0, 0
        for token in re.findall(
            r"\x1b\[\d*[A-Z]|[\r\n\b]|[^\x1b\r\n\b\a]+", self.received.decode(errors="ignore")
        ):
            if token == "\b":
                column -= 1
            elif token == "\r":
                column = 0
            elif token == "\n":
                row += 1
                lines += [""] * (row + 1 - len(lines))
            elif token == "\x1b[K":
                lines[row] = lines[row][:column]
            elif token == "\x1b[J":
                lines[row:] = [lines[row][:column]]
            elif place := re.fullmatch(r"\x1b\[(\d+)G", token):
                column = int(place[1]) - 1
            elif up := re.fullmatch(r"\x1b\[(\d+)A", token):
                row -= int(up[1])
                assert row >= 0
            else:
                assert "\x1b" not in token, token
                lines[row] = lines[row][:column].ljust(column) + token + lines[row][column + len(token) :]
                column += len(token)
        return [line for line in lines if line]


def take_terminal():
    os.setsid()
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class TerminalTest(JaldiCase):
    def start_on_terminal(self, *arguments, stdout=None, **size):
        terminal = Terminal(**size)
        self.addCleanup(terminal.close)
        streams = {"stdin": terminal.device, "stdout": stdout or terminal.device, "stderr": terminal.device}
        env = os.environ | {"TERM": "xterm"}
        return terminal, self.start(
            "--threads", "1", *arguments, preexec_fn=take_terminal, env=env, **streams
        )

    def test_progress_fits_a_small_terminal_and_is_erased_after_ctrl_c(self):
        terminal, process = self.start_on_terminal(
            "-e", f"SELECT 'before'; {ENDLESS_COUNT}", rows=5, columns=48
        )
        terminal.wait_for(r"(?s)VERTEX +STATUS +TASKS.* running +0/1.*vertices done")
        table = terminal.lines()[2:]
        self.assertLess(len(table), 5)
        self.assertLess(max(map(len, table)), 48)
        terminal.type("\x03")
        self.assertEqual(process.wait(PATIENCE), 130)
        self.assertRegex(
            "\n".join(terminal.final_lines()), r"(?s)\Abefore\nTime taken[^\n]*\n[^\n]*cancelled"
        )
        self.assertNotRegex("\n".join(terminal.lines()), "STATUS|running|vertices")

    def test_rows_and_silent_or_redirected_runs_show_no_progress(self):
        silent, _ = self.start_on_terminal("-S", "-e", ENDLESS_COUNT)
        redirected = self.start("--threads", "1", "-e", ENDLESS_COUNT, stderr=subprocess.PIPE, text=True)
        piped, _ = self.start_on_terminal("-e", f"SELECT 1; {ENDLESS_COUNT}", stdout=subprocess.PIPE)
        # This one starts last, so the others have had longer to show theirs.
        witness, _ = self.start_on_terminal("-e", ENDLESS_COUNT)
        witness.wait_for(r"(1\.[4-9]|[2-9]\.\d)\d s, ")
        self.assertEqual(silent.final_lines(), [])
        self.assertNotIn("VERTEX", "".join(piped.final_lines()))
        redirected.terminate()
        self.assertRegex(redirected.communicate(timeout=PATIENCE)[1], r"\A[^\n\x1b]*cancelled[^\x1b]*\Z")
        self.assertEqual(redirected.returncode, 143)

    def test_ctrl_c_returns_to_the_shells_prompt(self):
        terminal, process = self.start_on_terminal()
        terminal.wait_for(r"jaldi> \Z")
        terminal.type("SELECT 'dropped'\n")
        terminal.wait_for(r"    > \Z")
        terminal.type("\x03")
        terminal.wait_for(r"jaldi> \Z")
        terminal.type(f"{ENDLESS_WRITE};\n")
        terminal.wait_for("vertices done")
        terminal.type("\x03")
        terminal.wait_for(r"cancelled\njaldi> \Z")
        self.assertFalse((self.folder / "warehouse/t").exists())
        terminal.type("SELECT 6 * 7;\n")
        terminal.wait_for(r"\n42\nTime taken.*\njaldi> \Z")
        self.assertNotRegex("\n".join(terminal.lines()), "STATUS|running|vertices")
        terminal.type("\x04")
        self.assertEqual(process.wait(PATIENCE), 0)

    def start_shell(self, *arguments):
        terminal, process = self.start_on_terminal("-S", *arguments)
        terminal.wait_for(r"> \Z")
        return terminal, process

    def test_the_shell_recalls_whole_statements_but_no_secret(self):
        terminal, process = self.start_shell()
        terminal.type("SELECT 'é;\n', 20 -- so;\n+ 1;\n")
        terminal.wait_for(r"\t21\njaldi> \Z")
        terminal.type("SET fs.s3a.secret.key=hush;\nquit\n")
        self.assertEqual(process.wait(PATIENCE), 0)
        history = Path.home() / ".jaldi_history"
        self.assertEqual(history.stat().st_mode & 0o777, 0o600)
        self.assertNotIn("hush", history.read_text())

        terminal, process = self.start_shell()
        up, backspace = "\x1b[A", "\x7f"
        terminal.type(f"{up}{backspace * 2}5;\n")
        terminal.wait_for(r"\né;\n\t25\njaldi> \Z")

    def test_the_shell_completes_names(self):
        self.output(
            "-e", "CREATE DATABASE shop; CREATE TABLE shop.visits AS SELECT 7 AS seconds, 1 AS sector"
        )
        terminal, _ = self.start_shell()
        terminal.type("SET hive.cli.print.cur\t= true; USE sh\t;\n")
        terminal.wait_for(r"USE +shop ;\njaldi \(shop\)> \Z")
        terminal.type("SELE\t1 FROM vis\tWHERE sec\t")
        terminal.wait_for(r"seconds sector\n.*SELECT 1 FROM visits WHERE sec\Z")
        terminal.type("t\t= uppe\t'1');\n")
        terminal.wait_for(r"sector = upper\('1'\);\n1\n")

    def test_each_signal_undoes_a_write(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start("-e", ENDLESS_WRITE, "--dot", "a.svg", stderr=subprocess.PIPE, text=True)
            while not (self.folder / "warehouse/t").exists():
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            process.send_signal(number)
            self.assertIn("cancelled", process.communicate(timeout=PATIENCE)[1])
            self.assertEqual(process.returncode, 128 + number)
            self.assertFalse((self.folder / "warehouse/t").exists() or (self.folder / "a.svg").exists())

    def test_ctrl_c_ends_a_wait_for_a_full_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        process = self.start("-e", ENDLESS_ROWS, stdout=writer, stderr=writer)
        while select.select([], [writer], [], 0)[1]:
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 130)

    def test_a_reader_that_has_enough_ends_the_script_quietly(self):
        script = f"{ENDLESS_ROWS}; CREATE TABLE t (x INT)"
        process = self.start("-e", script, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.assertRegex(process.stdout.readline(), r"^\d$")
        process.stdout.close()
        self.assertEqual(process.wait(PATIENCE), 128 + signal.SIGPIPE)
        self.assertEqual(process.stderr.read(), "")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
