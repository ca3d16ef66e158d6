"""The DAG builder, with steps in Python."""

import jaldi
import polars
import pyarrow as pa
import pytest


def one_vertex(steps, tasks=0):
    dag = jaldi.Dag()
    dag.vertex("only", steps, tasks)
    return dag


def test_all_three_edges(hive, tmp_path):
    (tmp_path / "sales.csv").write_text("city,amount\nPune,1\nGoa,2\nPune,4\nAgra,8\n")
    dag = jaldi.Dag("report")
    states = dag.vertex("states", jaldi.from_arrow({"town": ["Pune", "Goa"], "state": ["MH", "GA"]}))
    joined = jaldi.scan(tmp_path / "sales.csv").hash_join(states, ["city = town"], how="left")
    sales = dag.vertex("sales", joined)
    totals = dag.vertex("totals", jaldi.read(sales).group_by(["state"], ["sum(amount) AS total"]), 2)
    writer = dag.vertex("writer", jaldi.read(totals).write(tmp_path / "out", format="parquet"), 2)
    dag.connect(states, sales, jaldi.Broadcast())
    dag.connect(sales, totals, jaldi.ScatterGather(["state"]))
    dag.connect(totals, writer, jaldi.OneToOne())
    assert "<svg" in dag._repr_svg_()
    figures = hive.run(dag).figures
    assert {vertex.name: vertex.rows_out for vertex in figures.vertices}["totals"] == 3
    written = polars.read_parquet(tmp_path / "out/*").to_dict(as_series=False)
    assert dict(zip(*written.values(), strict=True)) == {"MH": 5, "GA": 2, None: 8}


def test_a_source_yields_rows_and_tables_in_each_task(hive):
    def rows(task):
        yield from ((task.index,) for _ in range(5000))
        yield pa.table({"n": [100]})

    result = hive.run(one_vertex(jaldi.source(rows, ["n int"]).result(), tasks=3))
    assert sum(n for (n,) in result) == 5000 * (0 + 1 + 2) + 300


def test_an_endless_source_is_read_only_as_far_as_needed(hive):
    endless = jaldi.source(lambda task: iter(lambda: (1,), None), ["n int"])
    assert hive.run(one_vertex(endless.limit(3).result(), tasks=1)).fetchall() == [(1,)] * 3


def test_a_processor_of_two_inputs(hive):
    class Count(jaldi.Processor):
        def __init__(self, task):
            self.rows = [0, 0]

        def process(self, batch, input):
            self.rows[input] += batch.num_rows

        def finish(self):
            return [tuple(self.rows)]

    dag = jaldi.Dag()
    inputs = [
        dag.vertex("a", jaldi.values([1, 2], ["n int"])),
        dag.vertex("b", jaldi.values(["x"], ["s string"])),
    ]
    counter = dag.vertex("counter", jaldi.process(inputs, Count, ["a int", "b int"]).result(), 1)
    for producer in inputs:
        dag.connect(producer, counter, jaldi.Broadcast())
    assert hive.run(dag).fetchall() == hive.run(dag).fetchall() == [(2, 1)]


def test_for_each_gets_every_row(hive):
    batches = []
    hive.run(one_vertex(jaldi.values(range(3), ["n int"]).for_each(batches.append)))
    assert pa.Table.from_batches(batches).to_pydict() == {"n": [0, 1, 2]}


def test_a_task_is_retried_on_request(hive):
    def flaky(task):
        if task.attempt == 0:
            raise jaldi.RetryableError("not yet")
        return [(task.attempt,)]

    assert hive.run(one_vertex(jaldi.source(flaky, ["n int"]).result(), tasks=1)).fetchall() == [(1,)]


def test_errors_name_the_vertex(hive):
    rows = jaldi.values([1], ["n int"])
    with pytest.raises(jaldi.UnknownNameError, match="only"):
        hive.run(one_vertex(rows.filter("m > 0").result()))
    with pytest.raises(jaldi.UserCodeError, match="only") as caught:
        hive.run(one_vertex(rows.map_batches(lambda batch: batch["m"]).result()))
    assert isinstance(caught.value.__cause__, KeyError)


def test_a_dag_file_names_a_python_step(hive, tmp_path):
    hive.register_processor("twice", jaldi.steps().map_batches(lambda batch: [batch, batch]))
    file = tmp_path / "twice.dag"
    file.write_text("""vertex { name: "v" step { values { column: "n int" row: "7" } }
        step { custom: "twice" } step { result {} } }""")
    dag = hive.load_dag(file)
    assert hive.run(dag).fetchall() == [(7,), (7,)]
    assert "twice" in hive.dag_file(dag)
