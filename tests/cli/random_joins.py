"""Draws tables and join queries, each in HiveQL and in DuckDB's SQL."""

import random
from dataclasses import dataclass, field

LONG = "a text that outlasts any prefix "
# Each family: types that compare with each other, and the text of its nth value.
KEY_FAMILIES = [
    (["INT"], lambda n: str(n - 3)),
    (["INT", "INT", "BIGINT", "SMALLINT", "TINYINT"], lambda n: str(n * 7 - 40)),
    (["BIGINT"], lambda n: str((n - 5) * 10**17)),
    (["STRING", "STRING", "VARCHAR(40)"], lambda n: ["é", LONG, "k"][n % 3] + str(n)),
    (["CHAR(5)"], lambda n: f"c{n}"),
    (["DECIMAL(9,2)", "DECIMAL(9,2)", "DECIMAL(12,3)"], lambda n: str(n / 4 - 2)),
    (["DECIMAL(30,1)"], lambda n: f"{(n - 4) * 10 ** (n % 2 * 25)}.5"),
    (["DATE"], lambda n: f"{1965 + n}-03-01"),
    (["TIMESTAMP"], lambda n: f"{1965 + n}-03-01 10:00:00.25"),
    (["DOUBLE", "DOUBLE", "FLOAT"], lambda n: str(n / 4 - 2)),
    (["BOOLEAN"], lambda n: ["true", "false"][n % 2]),
    (["BINARY"], lambda n: f"b-{n}"),
]
UNHASHED_TYPES = {"TIMESTAMP", "DOUBLE", "FLOAT", "BINARY"}
DUCKDB_TYPES = {"BINARY": "BLOB", "CHAR(5)": "STRING"}
BUCKET_COLUMNS = [("k",), ("k",), ("k",), ("k",), ("k", "j"), ("j", "k"), ("j",)]
KEY_LISTS = [("k",), ("k",), ("k",), ("k", "j"), ("j", "k"), ("j",)]
JOINS = ["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN"]
HINT = "<hint>"


@dataclass
class Table:
    name: str
    key_type: str
    rows: list
    storage: str
    is_partitioned: bool
    inserts: int
    bucket_columns: tuple = ()
    buckets: int = 0
    version: int = 2
    sorted_by: tuple = ()
    # It is declared as the others are, over files that were written under this other clause.
    real_layout: str | None = None

    def layout(self):
        if not self.buckets:
            return ""
        order = f"SORTED BY ({', '.join(self.sorted_by)})" if self.sorted_by else ""
        return f"CLUSTERED BY ({', '.join(self.bucket_columns)}) {order} INTO {self.buckets} BUCKETS"

    def values(self):
        spell = lambda value: "NULL" if value is None else f"'{value}'" if isinstance(value, str) else value  # noqa: E731
        rows = ", ".join("(" + ", ".join(str(spell(value)) for value in row) + ")" for row in self.rows)
        return f"(VALUES {rows}) v(k, j, v, s, p)"

    def hive_statements(self):
        written = self.name if self.real_layout is None else self.name + "_files"
        columns = f"k {self.key_type}, j INT, v INT, s STRING"
        columns = f"({columns}) PARTITIONED BY (p INT)" if self.is_partitioned else f"({columns}, p INT)"
        rest = f"STORED AS {self.storage} LOCATION '${{dir}}/{self.name}' "
        rest += f"TBLPROPERTIES ('bucketing_version'='{self.version}')"
        layout = self.layout() if self.real_layout is None else self.real_layout
        yield f"CREATE EXTERNAL TABLE {written} {columns} {layout} {rest}"
        for part in range(self.inserts if self.rows else 0):
            target = written + (" PARTITION (p)" if self.is_partitioned else "")
            yield (
                f"INSERT INTO {target} SELECT CAST(CAST(k AS STRING) AS {self.key_type}), j, v, s, p "
                f"FROM {self.values()} WHERE v % {self.inserts} = {part}"
            )
        if self.real_layout is not None:
            yield f"CREATE EXTERNAL TABLE {self.name} {columns} {self.layout()} {rest}"
            if self.is_partitioned:
                yield f"MSCK REPAIR TABLE {self.name}"

    def duckdb_statements(self):
        key_type = DUCKDB_TYPES.get(self.key_type, self.key_type)
        yield f"CREATE TABLE {self.name} (k {key_type}, j INT, v INT, s STRING, p INT)"
        if self.rows:
            yield f"INSERT INTO {self.name} SELECT * FROM {self.values()}"


@dataclass
class Query:
    """`text` has HINT where a hint for its inputs belongs."""

    text: str
    aliases: list
    # Set if it is one join of two whole tables by equalities alone, so that its plan can be foretold.
    pair: tuple = ()
    keys: tuple = field(default=())
    condition: str = ""

    def hive(self, hint=""):
        return self.text.replace(HINT, f"/*+ {hint}({', '.join(self.aliases)}) */" if hint else "")

    def duckdb(self):
        return to_duckdb(self.hive())


def to_duckdb(text):
    text = text.replace("LEFT SEMI", "SEMI").replace("LEFT ANTI", "ANTI")
    return text.replace("<=>", "IS NOT DISTINCT FROM")


class World:
    """Tables that are laid out mostly alike, so that bucket joins are often possible."""

    def __init__(self, seed):
        self.draw = draw = random.Random(seed)
        self.types, self.key_text = KEY_FAMILIES[seed % len(KEY_FAMILIES) if seed % 5 else 0]
        self.bucket_columns = draw.choice(BUCKET_COLUMNS)
        self.version = draw.choice([1, 2])
        self.direction = draw.choice(["", "", " DESC"])
        self.tables = [self.draw_table(f"t{number}") for number in range(5)]

    def usually(self, value, others):
        return value if self.draw.random() < 0.85 else self.draw.choice(others)

    def draw_rows(self):
        draw = self.draw
        keys = [None] * draw.choice([0, 2, 20]) + [4] * draw.choice([0, 0, 20])
        keys += draw.sample(range(20), draw.choice([3, 12, 20]))
        return [
            (
                None if key is None else self.key_text(key),
                draw.choice([None, 0, 1, 1, 2, 3]),
                number,
                draw.choice([None, "x", "y", LONG]),
                draw.randrange(3),
            )
            for number, key in enumerate(draw.choices(keys, k=draw.choice([0, 1, 8, 20, 20, 30, 40])))
        ]

    def draw_table(self, name):
        draw = self.draw
        table = Table(
            name,
            draw.choice(self.types),
            self.draw_rows(),
            storage=draw.choice(["TEXTFILE", "ORC", "PARQUET"]),
            is_partitioned=draw.random() < 0.25,
            inserts=draw.choice([1, 1, 1, 2, 3]),
        )
        if draw.random() < 0.15:
            return table
        columns = table.bucket_columns = self.usually(self.bucket_columns, BUCKET_COLUMNS)
        table.buckets = self.usually(draw.choice([2, 2, 4]), [1, 3, 8])
        table.version = 1 if table.key_type == "BINARY" else self.usually(self.version, [1, 2])
        order = self.usually(columns, [(), columns[::-1], (*columns, "v"), ("v",)])
        table.sorted_by = tuple(column + self.usually(self.direction, ["", " DESC"]) for column in order)
        if draw.random() < 0.08:
            table.real_layout = f"CLUSTERED BY ({draw.choice(['v', ', '.join(columns)])}) "
            table.real_layout += f"INTO {table.buckets} BUCKETS"
        return table

    def draw_filter(self, alias=""):
        terms = ["{}v % 3 = 0", "{}v < 4", "{}j = 1", "{}p = 1", "{}s <> 'x'", "{}k IS NULL", "{}v < 0"]
        return self.draw.choice(terms).format(alias and alias + ".")

    def draw_input(self):
        table, other = (self.draw.choice(self.tables).name for _ in range(2))
        forms = [
            f"(SELECT * FROM {table} WHERE {self.draw_filter()})",
            f"(SELECT k, j, v + 1 AS v, s, p FROM {table})",
            f"(SELECT k, j, min(v) AS v, max(s) AS s, min(p) AS p FROM {table} GROUP BY k, j)",
            f"(SELECT DISTINCT k, j, 1 AS v, s, p FROM {table})",
            f"(SELECT * FROM {table} WHERE v < 9 UNION ALL SELECT * FROM {other} WHERE v > 20)",
            f"(SELECT * FROM {table} ORDER BY v LIMIT 7)",
        ]
        return table if self.draw.random() < 0.65 else self.draw.choice(forms)

    def draw_keys(self):
        return self.bucket_columns if self.draw.random() < 0.6 else self.draw.choice(KEY_LISTS)

    def equalities(self, left, right, keys):
        keys = self.draw.sample(keys, len(keys))
        return [f"({left}.{key} {self.usually('=', ['<=>'])} {right}.{key})" for key in keys]

    def draw_condition(self, left, right):
        residuals = [
            f"{left}.v < {right}.v",
            f"({left}.v + {right}.v) % 3 = 0",
            f"{left}.p = {right}.j",
            f"{left}.p + 1 = {right}.p",
            f"({left}.s = {right}.s OR {left}.v = 1)",
            self.draw_filter(left),
            self.draw_filter(right),
        ]
        if self.draw.random() < 0.08:
            return self.draw.choice(residuals)
        terms = self.equalities(left, right, self.draw_keys())
        return " AND ".join(terms + self.draw.sample(residuals, self.draw.choice([0, 0, 1, 2])))

    def draw_subquery_test(self, outer):
        source = f"FROM {self.draw_input()} q"
        correlated = f"{source} WHERE {self.draw_condition(outer, 'q')}"
        among = self.draw.choice(
            [source, f"{source} WHERE q.k IS NOT NULL", f"{source} WHERE q.j = {outer}.j"]
        )
        tests = [
            f"EXISTS (SELECT 1 {correlated})",
            f"NOT EXISTS (SELECT 1 {correlated})",
            f"{outer}.k IN (SELECT q.k {among})",
            f"{outer}.k NOT IN (SELECT q.k {among})",
            f"{outer}.v NOT IN (SELECT q.j {source} WHERE q.k = {outer}.k)",
            f"{outer}.v <= (SELECT count(*) {correlated})",
            f"{outer}.s = (SELECT q.s FROM {self.draw.choice(self.tables).name} q WHERE q.v = {outer}.j)",
        ]
        test = self.draw.choice(tests)
        return self.usually(test, [f"({test} OR {outer}.v = 2)", f"({test}) IS NULL"])

    def draw_select(self, visible, source):
        one, other = self.draw.choice(visible), self.draw.choice(visible)
        columns = [f"{alias}.v" for alias in visible] + [f"{other}.s", f"{one}.k IS NULL"]
        measures = ["count(*)", *(f"sum({alias}.v)" for alias in visible), f"count({other}.k)"]
        groups = ", ".join(f"{one}.{key}" for key in self.draw_keys())
        positions = ", ".join(str(position + 1) for position in range(len(visible) + 1))
        distinct, items, rest = self.draw.choice(
            [
                ("", columns, ""),
                ("", columns, ""),
                ("", measures, ""),
                ("", measures, f"GROUP BY {groups}"),
                ("", [f"count(DISTINCT {one}.k)", f"count(DISTINCT {other}.j)"], ""),
                ("", [f"count(DISTINCT {other}.v)", "count(*)"], f"GROUP BY {groups}"),
                ("DISTINCT", [f"{one}.j", f"{other}.s"], ""),
                ("", columns[:-1], f"ORDER BY {positions} LIMIT 10"),
                ("", columns, "LIMIT 100000"),
            ]
        )
        named = ", ".join(f"{item} AS c{position}" for position, item in enumerate(items))
        return f"SELECT {HINT} {distinct} {named} {source} {rest}"

    def draw_pair(self):
        pair = tuple(self.draw.choices(self.tables, k=2))
        keys = self.draw_keys()
        kind = self.draw.choice(JOINS)
        condition = " AND ".join(self.equalities("a", "b", keys))
        columns = "a.v AS c0, a.s AS c1" + ("" if "SEMI" in kind or "ANTI" in kind else ", b.v AS c2")
        text = f"SELECT {HINT} {columns} FROM {pair[0].name} a {kind} {pair[1].name} b ON {condition}"
        return Query(text, ["a", "b"], pair, keys, condition)

    def draw_query(self):
        draw = self.draw
        if draw.random() < 0.25:
            return self.draw_pair()
        aliases = list("abcd"[: draw.choice([1, 2, 2, 2, 3, 3, 4])])
        visible = ["a"]
        source = f"FROM {self.draw_input()} a"
        for alias in aliases[1:]:
            kind = draw.choice(JOINS)
            if len(aliases) == 2 and draw.random() < 0.05:
                kind, condition = "CROSS JOIN", ""
            else:
                condition = "ON " + self.draw_condition(draw.choice(visible), alias)
            source += f" {kind} {self.draw_input()} {alias} {condition}"
            if "SEMI" not in kind and "ANTI" not in kind:
                visible.append(alias)
        tests = [self.draw_filter(draw.choice(visible))] if draw.random() < 0.25 else []
        if len(aliases) == 1 or draw.random() < 0.15:
            tests.append(self.draw_subquery_test(draw.choice(visible)))
        if tests:
            source += " WHERE " + " AND ".join(tests)
        return Query(self.draw_select(visible, source), aliases)
