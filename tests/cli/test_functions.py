"""Compares the scalar functions with Hive's answers, and the manual's list of functions with the registry."""

import os
import random
import re
import unittest
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from jaldi_case import ROOT, JaldiCase

ANSWERS = ROOT / "tests/cli/function_answers"
PAGE = ROOT / "docs/functions.md"
# The first argument of the first call that starts with a plain constant. Of some, it must be a constant.
CONSTANT = re.compile(
    r"(?<=\w\()(?<!reflect\()(?<!java_method\()(?<!named_struct\()(?<!rand\()(?<!decimal\()(?<!char\()"
    r"('(?:[^'\\]|\\.)*'|-?\d+L?)(?=[,) ])"
)
ROWS = "(VALUES (1), (0), (2)) t(id)"


@dataclass
class Answer:
    settings: list[str]
    sql: str
    # The type, a tab and the value; None if Hive refuses it.
    shown: str | None


def read_answers():
    for file in sorted(ANSWERS.glob("*.txt")):
        settings = []
        for line in file.read_text().split("\n"):
            if line.startswith("SET "):
                settings = [*settings, line]
            elif line == "RESET":
                settings = []
            elif found := re.fullmatch(r"(.*) => (.*) => \[(.*)\]", line):
                yield Answer(settings, found[1], f"{found[2]}\t{found[3]}")
            elif line and not line.startswith("#"):
                yield Answer(settings, line, None)


class FunctionsTest(JaldiCase):
    def rows_of(self, queries):
        """The lines that each of the (settings, query) pairs prints, in one process. None for a failure."""
        script = "".join(
            f"RESET; {''.join(f'{line};' for line in settings)}\n{query};\nSELECT '@@';\n"
            for settings, query in queries
        )
        settings = [
            "hive.cli.errors.ignore=true",
            "hive.variable.substitute=false",
            "hive.local.time.zone=UTC",
        ]
        result = self.run_jaldi("-S", *(f"--hiveconf={setting}" for setting in settings), given=script)
        self.assertNotIn("internal error", result.stderr)
        return [part.split("\n")[:-1] or None for part in result.stdout.split("@@\n")[:-1]]

    def test_constants_give_hives_answers(self):
        answers = list(read_answers())
        self.assertGreater(len(answers), 700)
        found = self.rows_of(
            (answer.settings, f"SELECT typeof({answer.sql}), {answer.sql}") for answer in answers
        )
        for answer, rows in zip(answers, found, strict=True):
            with self.subTest(answer.sql, settings=answer.settings):
                self.assertEqual(rows, answer.shown and [answer.shown])

    def test_columns_give_hives_answers_beside_nulls(self):
        answers = [answer for answer in read_answers() if answer.shown and CONSTANT.search(answer.sql)]
        self.assertGreater(len(answers), 500)
        values = (CONSTANT.sub(r"if(id > 0, \1, NULL)", answer.sql, count=1) for answer in answers)
        queries = (f"SELECT id, typeof({value}), {value} FROM {ROWS}" for value in values)
        found = self.rows_of((answer.settings, query) for answer, query in zip(answers, queries, strict=True))
        for answer, rows in zip(answers, found, strict=True):
            with self.subTest(answer.sql, settings=answer.settings):
                self.assertEqual(sorted(rows or [])[1:], [f"1\t{answer.shown}", f"2\t{answer.shown}"])

    def test_decimals_round_as_pythons_do(self):
        draw = random.Random(7)

        def number(digits, scale):
            return Decimal(draw.randrange(-(10**digits), 10**digits)).scaleb(-scale)

        def rounded(value, scale, rounding=ROUND_HALF_UP):
            return value.quantize(Decimal(1).scaleb(-scale), rounding)

        # The quotients of the first rows fit 64 bits, and the later ones need not.
        for digits in (6, 14):
            rows = [(number(digits, 3), number(draw.randint(1, 4), 1) or Decimal(1)) for _ in range(500)]
            values = ", ".join(f"({i}, '{a}', '{b}')" for i, (a, b) in enumerate(rows))
            shown = self.output(
                "-e",
                f"""SELECT CAST(x AS DECIMAL(20, 2)), a / b, round(a, 1), ceil(a), CAST(a AS BIGINT)
                FROM (SELECT i, CAST(a AS DOUBLE) AS x, CAST(a AS DECIMAL(15, 3)) AS a,
                             CAST(b AS DECIMAL(5, 1)) AS b FROM (VALUES {values}) t(i, a, b)) t ORDER BY i""",
            )
            self.assertEqual(
                [[Decimal(value) for value in line.split("\t")] for line in shown.splitlines()],
                [
                    [rounded(a, 2), rounded(a / b, 9), rounded(a, 1), rounded(a, 0, ROUND_CEILING), int(a)]
                    for a, b in rows
                ],
            )

    def test_a_plan_keeps_its_time_zone_and_its_time(self):
        query = """SET hive.local.time.zone=Asia/Kolkata; SET hive.datetime.formatter=SIMPLE;
            SELECT from_unixtime(id, 'HH:mm:sss'),
                   CAST(concat('2021-02-0', id, ' UTC') AS TIMESTAMP WITH LOCAL TIME ZONE),
                   current_timestamp FROM (VALUES (1)) t(id)"""
        (self.folder / "q.dag").write_text(self.output("plan", "-e", query))
        first, second = (
            self.output("run", "--hiveconf", "hive.local.time.zone=UTC", "q.dag") for _ in range(2)
        )
        self.assertEqual(first.split("\t")[:2], ["05:30:001", "2021-02-01 05:30:00.0 Asia/Kolkata"])
        self.assertEqual(first, second)

    def test_the_manual_lists_what_the_registry_holds(self):
        names = self.output("-e", "SHOW FUNCTIONS").splitlines()
        described = self.rows_of(([], f"DESCRIBE FUNCTION EXTENDED `{name}`") for name in names)
        sections = {}
        for name, lines in zip(names, described, strict=True):
            signature, meaning = lines[0].split(": ", 1)
            kind = lines[-2].removeprefix("Function kind:")
            sections.setdefault(kind, {}).setdefault((signature, meaning), []).append(name)
        expected = ""
        for kind in sorted(sections, key=["scalar", "aggregate", "window", "table"].index):
            expected += f"\n### {kind.capitalize()} functions\n\n"
            for (signature, meaning), spellings in sections[kind].items():
                others = [
                    f"`{name}`" for name in spellings if name not in re.split(r"[ (]", signature.lower())
                ]
                expected += (
                    f"- `{signature}`: {meaning}{' Also ' + ', '.join(others) + '.' if others else ''}\n"
                )
        introduction, heading, listed = PAGE.read_text().partition("## List\n")
        if os.environ.get("JALDI_REWRITE_DOCS"):
            PAGE.write_text(introduction + heading + expected)
        else:
            self.assertEqual(listed, expected, "run this test with JALDI_REWRITE_DOCS=1")


if __name__ == "__main__":
    unittest.main()
