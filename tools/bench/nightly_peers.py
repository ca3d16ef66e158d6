"""The nightly load as each peer does it best, with a typed reader even where jaldi is given raw lines."""

import shutil
from collections.abc import Callable
from functools import partial
from typing import Any

from . import peer
from .peer import Query, Sources, ToRows

_SALES = """
    SELECT order_id, moment AS placed, customer, country, l.product AS product, category, quantity,
      quantity * cents AS cents, CAST(moment AS DATE) AS day
    FROM (
      SELECT order_id, moment, customer, country, CAST({product} AS BIGINT) AS product,
        CAST({quantity} AS INT) AS quantity
      FROM (SELECT order_id, {placed} AS moment, {buyer}, {items} AS item FROM ({latest}))
    ) AS l JOIN products AS p ON l.product = p.product"""
_RANKED = """
    SELECT *
    FROM (SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY received DESC) AS age FROM orders)
    WHERE age = 1"""
_USUAL_PARTS = {
    "product": "split_part(item, ':', 1)",
    "quantity": "split_part(item, ':', 2)",
    "placed": "CAST(placed AS TIMESTAMP)",
    "items": "unnest(string_to_array(items, ','))",
    "latest": _RANKED,
}
_CLICKHOUSE_PARTS = {
    "product": "splitByChar(':', item)[1]",
    "quantity": "splitByChar(':', item)[2]",
    "placed": "toDateTime(assumeNotNull(placed), 'UTC')",
    "items": "arrayJoin(splitByChar(',', assumeNotNull(items)))",
    "latest": _RANKED,
}
_STATEMENTS = {
    "duckdb": "COPY ({sales}) TO {folder} (FORMAT parquet, COMPRESSION snappy, PARTITION_BY (day))",
    "datafusion": """
        COPY ({sales}) TO {folder} STORED AS PARQUET PARTITIONED BY (day) OPTIONS (compression snappy)""",
    "clickhouse": """
        INSERT INTO FUNCTION file({folder} || '/day={{_partition_id}}/rows.parquet', Parquet)
        PARTITION BY toString(day) SETTINGS output_format_parquet_compression_method = 'snappy' {sales}""",
}


def _in_sql(name: str, sources: Sources, threads: int, folder: str) -> Callable[[], object]:
    is_json = sources["orders"].file_format == "json"
    buyer = "buyer.id AS customer, buyer.country AS country" if is_json else "customer, country"
    sales = _SALES.format(buyer=buyer, **(_CLICKHOUSE_PARTS if name == "clickhouse" else _USUAL_PARTS))
    statement = _STATEMENTS[name].format(sales=sales, folder="'" + folder.replace("'", "''") + "'")
    return partial(peer.PEERS[name](sources, threads), statement)


def _in_polars(sources: Sources, threads: int, folder: str) -> Callable[[], object]:
    orders, products = (peer.polars_frame(sources[table], threads) for table in ("orders", "products"))
    import polars
    from polars import col

    if sources["orders"].file_format == "json":
        orders = orders.unnest("buyer").rename({"id": "customer"})
        orders = orders.with_columns(col("placed").str.to_datetime("%Y-%m-%d %H:%M:%S"))
    parts = col("items").str.split_exact(":", 1).struct
    sales: Any = (
        orders.filter(col("received") == col("received").max().over("order_id"))
        .select("order_id", "placed", "customer", "country", col("items").str.split(","))
        .explode("items")
        .with_columns(product=parts[0].cast(polars.Int64), quantity=parts[1].cast(polars.Int32))
        .drop("items")
        .join(products, on="product")
        .with_columns(cents=col("quantity") * col("cents"), day=col("placed").dt.date())
    )
    partitions = polars.PartitionBy(folder, key="day", include_key=False)
    return lambda: sales.sink_parquet(partitions, compression="snappy", mkdir=True)


def _job(name: str, sources: Sources, threads: int) -> Query:
    """The source `sales` names the folder to write."""
    inputs = dict(sources)
    folder = inputs.pop("sales").path
    shutil.rmtree(folder, ignore_errors=True)
    load = _in_polars(inputs, threads, folder) if name == "polars" else _in_sql(name, inputs, threads, folder)

    def run(_: str) -> ToRows:
        load()
        return lambda _: []

    return run


PEERS = {name: partial(_job, name) for name in peer.PEERS}
