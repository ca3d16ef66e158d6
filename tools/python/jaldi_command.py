"""Becomes the jaldi command that the wheel holds, without loading the package."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, which a program that takes its place would go on doing.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "jaldi", "jaldi"), ["jaldi", *sys.argv[1:]])
