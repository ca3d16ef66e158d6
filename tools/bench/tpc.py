"""The suites made of TPC-H's and TPC-DS's queries."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .answers import first_difference
from .dataset import Dataset, load_queries
from .engines import Jaldi, Measurement, measure_peer_on_files
from .suite import Case, Options

# As Hive's own TPC-DS kit lays the fact tables out.
PARTITION_COLUMNS = {
    "catalog_returns": "cr_returned_date_sk",
    "catalog_sales": "cs_sold_date_sk",
    "inventory": "inv_date_sk",
    "store_returns": "sr_returned_date_sk",
    "store_sales": "ss_sold_date_sk",
    "web_returns": "wr_returned_date_sk",
    "web_sales": "ws_sold_date_sk",
}
# At scale 10 these have ties in their order, and 49 has equal quotients that differ as doubles.
TPCDS_AMENDMENTS = {
    18: ("LIMIT 100", ", agg1, agg2, agg3 LIMIT 100"),
    44: ("LIMIT 100", ", best_performing, worst_performing LIMIT 100"),
    49: ("ORDER BY currency_ratio", "ORDER BY round(currency_ratio, 12)"),
    65: ("LIMIT 100", ", sc.revenue, i_current_price, i_wholesale_cost, i_brand LIMIT 100"),
    71: ("t_hour NULLS FIRST", "t_hour NULLS FIRST, t_minute, brand"),
}


def _cases(options: Options, jaldi: Jaldi, dataset: Dataset) -> Iterator[Case]:
    def on_peer(sql: str, peer: str, runs: int) -> Measurement:
        return measure_peer_on_files(peer, dataset.files(), sql, options.threads, runs)

    for number, sql in load_queries(options.query_python, dataset.benchmark).items():
        if dataset.benchmark == "tpcds" and number in TPCDS_AMENDMENTS:
            sql = sql.replace(*TPCDS_AMENDMENTS[number])
        hiveql = sql.replace('"', "`")
        on_jaldi = partial(jaldi.measure, hiveql, options.runs, through_dag_file=options.through_dag_file)
        yield Case(
            str(number), on_jaldi, partial(on_peer, sql), partial(first_difference, rounds="round(" in sql)
        )


def on_files(benchmark: str, layout: str, options: Options, scratch: Path) -> Iterator[Case]:
    dataset = Dataset(options.data, options.scale, layout, benchmark)
    dataset.generate()
    jaldi = options.jaldi_in(scratch)
    jaldi.prepare(dataset.hive_ddl(), dataset.folder)
    return _cases(options, jaldi, dataset)


def on_partitioned_orc(options: Options, scratch: Path) -> Iterator[Case]:
    """jaldi loads TPC-DS into ORC tables and queries those. The peers read the Parquet files."""
    dataset = Dataset(options.data, options.scale, "parquet", "tpcds")
    dataset.generate()
    script = ["CREATE DATABASE plain; USE plain;", dataset.hive_ddl()]
    for table in dataset.tables:
        column = PARTITION_COLUMNS.get(table)
        partitions = f"PARTITIONED BY ({column})" if column else ""
        script.append(f"CREATE TABLE default.{table} {partitions} STORED AS ORC AS SELECT * FROM {table};")
    jaldi = options.jaldi_in(scratch)
    jaldi.prepare("\n".join(script), dataset.folder)
    return _cases(options, jaldi, dataset)
