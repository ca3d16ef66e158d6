"""The suite of a nightly load: parse a day's orders, keep the latest delivery of each, explode its items,
join them with the products, and write Snappy Parquet in partitions. DuckDB checks the files.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .engines import Jaldi, Measurement, measure_peer_on_files
from .peer import Source
from .suite import Case, Options
from .tables import generate_table

FULL_ROWS = 10_000_000
PRODUCTS = 100_000
PRODUCT_COLUMNS = "i AS product, 'category ' || i % 40 AS category, 100 + (hash(i) % 9900)::BIGINT AS cents"
# About one row in ten delivers an earlier order again.
_ORDER = "(CASE WHEN hash(i) % 10 = 0 THEN hash(i, 1) % (i + 1) ELSE i END)::BIGINT"
FIELDS = {
    "order_id": f"md5({_ORDER}::VARCHAR)",
    "received": "1700000000000 + i",
    "placed": f"(TIMESTAMP '2024-03-01' + to_seconds((hash({_ORDER}, 2) % (14 * 86400))::BIGINT))::VARCHAR",
    "customer": f"(hash({_ORDER}, 3) % 2000000)::BIGINT",
    "country": f"['US', 'DE', 'IN', 'BR', 'GB', 'JP'][1 + (hash({_ORDER}, 4) % 6)::INT]",
    "items": f"""array_to_string(
        [hash(i, n) % {PRODUCTS} || ':' || 1 + hash(n, i) % 5 FOR n IN range(1 + (hash(i, 5) % 4)::INT)],
        ',')""",
    "referrer": "'https://example.com/' || hash(i, 6) % 500 || '?ref=' || md5(i::VARCHAR)[:12]",
}
_FLAT = ", ".join(f"{value} AS {name}" for name, value in FIELDS.items())
_NESTED = ", ".join(
    [
        *(f"{value} AS {name}" for name, value in FIELDS.items() if name not in ("customer", "country")),
        f"{{'id': {FIELDS['customer']}, 'country': {FIELDS['country']}}} AS buyer",
    ]
)


@dataclass(frozen=True)
class Layout:
    name: str
    is_json: bool
    table: str
    # Gives order_id, received, placed, customer, country and items.
    parsing: str


LAYOUTS = [
    Layout(
        "raw JSON, get_json_object",
        True,
        "(line STRING)",
        """get_json_object(line, '$.order_id') AS order_id,
           CAST(get_json_object(line, '$.received') AS BIGINT) AS received,
           CAST(get_json_object(line, '$.placed') AS TIMESTAMP) AS placed,
           CAST(get_json_object(line, '$.buyer.id') AS BIGINT) AS customer,
           get_json_object(line, '$.buyer.country') AS country, get_json_object(line, '$.items') AS items""",
    ),
    Layout(
        "JSON table",
        True,
        """(order_id STRING, received BIGINT, placed TIMESTAMP, items STRING, referrer STRING,
            buyer STRUCT<id: BIGINT, country: STRING>) STORED AS JSONFILE""",
        "order_id, received, placed, buyer.id AS customer, buyer.country AS country, items",
    ),
    Layout(
        "text table",
        False,
        """(order_id STRING, received BIGINT, placed TIMESTAMP, customer BIGINT, country STRING, items STRING,
            referrer STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'""",
        "order_id, received, placed, customer, country, items",
    ),
]
TABLES = """
    CREATE EXTERNAL TABLE products (product BIGINT, category STRING, cents BIGINT)
    STORED AS PARQUET LOCATION '${root}';
    CREATE TABLE sales (order_id STRING, placed TIMESTAMP, customer BIGINT, country STRING, product BIGINT,
      category STRING, quantity INT, cents BIGINT)
    PARTITIONED BY (day DATE) STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'SNAPPY')"""
JOB = """
    WITH parsed AS (SELECT {parsing} FROM {table}),
    ranked AS (SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY received DESC) AS age FROM parsed),
    lines AS (
      SELECT order_id, placed, customer, country,
        CAST(split(item, ':')[0] AS BIGINT) AS product, CAST(split(item, ':')[1] AS INT) AS quantity
      FROM ranked LATERAL VIEW explode(split(items, ',')) exploded AS item WHERE age = 1)
    INSERT OVERWRITE TABLE sales PARTITION (day)
    SELECT order_id, placed, customer, country, l.product, category, quantity, quantity * cents,
      to_date(placed)
    FROM lines l JOIN products p ON l.product = p.product"""
CHECK = """
    SELECT day::DATE, count(*), sum(cents), sum(quantity), sum(epoch(placed)::BIGINT),
      sum(hash(order_id, customer, country, product, category))
    FROM read_parquet('{}/day=*/*', hive_partitioning = true) GROUP BY ALL ORDER BY ALL"""


def _with_rows_of(folder: Path, load: Measurement) -> Measurement:
    check = measure_peer_on_files("duckdb", {}, CHECK.format(str(folder).replace("'", "''")), 2, 1)
    return replace(load, rows=check.rows)


def _on_jaldi(jaldi: Jaldi, job: str, runs: int, folder: Path) -> Measurement:
    return _with_rows_of(folder, jaldi.measure(job, runs))


def _on_peer(options: Options, sources: dict[str, Source], folder: Path, peer: str, runs: int) -> Measurement:
    files = {**sources, "sales": Source(str(folder))}
    load = measure_peer_on_files(peer, files, " ".join(files), options.threads, runs, jobs="nightly_peers")
    return _with_rows_of(folder, load)


def cases(options: Options, scratch: Path) -> Iterator[Case]:
    jaldi = options.jaldi_in(scratch)
    products = generate_table(options.data, PRODUCT_COLUMNS, PRODUCTS)
    jaldi.prepare(TABLES, Path(products).parent)
    generate = partial(generate_table, options.data, rows=options.rows(FULL_ROWS))
    for number, layout in enumerate(LAYOUTS):
        if not options.wants(layout.name):
            continue
        if layout.is_json:
            orders = Source(generate(_NESTED, suffix=".json", options="FORMAT json"))
        else:
            text = generate(_FLAT, suffix=".tbl", options="FORMAT csv, DELIMITER '|', HEADER false")
            orders = Source(text, list(FIELDS), "|")
        table = f"orders{number}"
        jaldi.prepare(
            f"CREATE EXTERNAL TABLE {table} {layout.table} LOCATION '${{root}}'", Path(orders.path).parent
        )
        job = JOB.format(parsing=layout.parsing, table=table)
        yield Case(
            layout.name,
            partial(_on_jaldi, jaldi, job, options.runs, scratch / "warehouse/sales"),
            partial(_on_peer, options, {"orders": orders, "products": Source(products)}, scratch / "sales"),
        )
