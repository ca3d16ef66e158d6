// Batches, results and runs.

#include <nanobind/stl/chrono.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "tools/api/rows/arrow.h"
#include "tools/python/native/capsules.h"
#include "tools/python/native/runs.h"
#include "tools/python/native/values.h"

namespace jaldi::python {
namespace {

constexpr std::chrono::milliseconds kSignalInterval{20};

/// Its reader may or may not have the GIL.
class PythonRunStream final : public BatchStream {
 public:
  /// `owner` keeps the run alive.
  PythonRunStream(const InterruptibleRun& run, nb::object owner)
      : run_(run), owner_(share(std::move(owner))) {}

  Schema schema() override {
    Schema fields;
    for (const api::Column& column : call(&InterruptibleRun::columns))
      fields.push_back({column.name, parse_type(column.type)});
    return fields;
  }
  std::optional<api::Batch> next() override { return call(&InterruptibleRun::next); }

 private:
  template <typename Result>
  Result call(Result (InterruptibleRun::*method)() const) {
    return with_gil([&] { return (run_.*method)(); });
  }

  const InterruptibleRun& run_;
  SharedObject owner_;
};

void bind_figures(nb::module_& module) {
  using Progress = api::VertexProgress;
  nb::enum_<Progress::Status>(module, "Status")
      .value("WAITING", Progress::Status::kWaiting)
      .value("RUNNING", Progress::Status::kRunning)
      .value("DONE", Progress::Status::kDone);
  nb::class_<Progress>(module, "VertexProgress")
      .def_ro("name", &Progress::name)
      .def_ro("status", &Progress::status)
      .def_ro("tasks", &Progress::tasks)
      .def_ro("finished_tasks", &Progress::finished_tasks)
      .def_ro("rows_in", &Progress::rows_in)
      .def_ro("rows_out", &Progress::rows_out);
  nb::class_<api::VertexFigures>(module, "VertexFigures")
      .def_ro("name", &api::VertexFigures::name)
      .def_ro("tasks", &api::VertexFigures::tasks)
      .def_ro("attempts", &api::VertexFigures::attempts)
      .def_ro("rows_in", &api::VertexFigures::rows_in)
      .def_ro("rows_out", &api::VertexFigures::rows_out)
      .def_ro("busy_time", &api::VertexFigures::busy_time)
      .def_ro("counters", &api::VertexFigures::counters);
  nb::class_<api::EdgeFigures>(module, "EdgeFigures")
      .def_ro("producer", &api::EdgeFigures::from)
      .def_ro("consumer", &api::EdgeFigures::to)
      .def_ro("rows", &api::EdgeFigures::rows)
      .def_ro("bytes", &api::EdgeFigures::bytes)
      .def_ro("spilled_bytes", &api::EdgeFigures::spilled_bytes);
  nb::class_<api::RunFigures>(module, "RunFigures")
      .def_ro("vertices", &api::RunFigures::vertices)
      .def_ro("edges", &api::RunFigures::edges)
      .def_ro("wall_time", &api::RunFigures::wall_time)
      .def_ro("counters", &api::RunFigures::counters);
}

}  // namespace

InterruptibleRun::~InterruptibleRun() {
  without_gil([&] { run_.reset(); });
}

void InterruptibleRun::await(bool (api::Run::*is_ready)(std::chrono::milliseconds) const) const {
  while (!without_gil([&] { return (run().*is_ready)(kSignalInterval); })) {
    if (PyErr_CheckSignals() == 0) continue;
    const nb::python_error interruption;
    without_gil([&] { run().cancel(); });
    throw interruption;
  }
}

std::vector<api::Column> InterruptibleRun::columns() const {
  await(&api::Run::wait_for_rows);
  return run().columns();
}

std::optional<api::Batch> InterruptibleRun::next() const {
  await(&api::Run::wait_for_rows);
  return without_gil([&] { return run().next(); });
}

api::Result InterruptibleRun::wait() const {
  await(&api::Run::wait_for);
  return run().wait();
}

void bind_rows(nb::module_& module) {
  bind_figures(module);
  const auto requested_schema = nb::arg("requested_schema") = nb::none();
  nb::class_<api::Column>(module, "Column", "A column's name, and its type in HiveQL.")
      .def_ro("name", &api::Column::name)
      .def_ro("type", &api::Column::type)
      .def("__repr__", [](const api::Column& column) { return column.name + " " + column.type; });

  nb::class_<api::Batch>(module, "Batch", "Some thousand rows. pyarrow.record_batch() takes it.")
      .def("__len__", &api::Batch::size)
      .def_prop_ro("columns", &api::Batch::columns)
      .def(
          "rows", [](const api::Batch& batch) { return rows_to_python(batch.data().rows); },
          nb::sig("def rows(self) -> list[tuple[typing.Any, ...]]"))
      .def(
          "__arrow_c_array__",
          [](const api::Batch& batch, const nb::object& /*requested*/) {
            const auto& [schema, rows] = batch.data();
            const ArrowTimeUnit unit = std::ranges::all_of(rows.columns, fits_arrow_nanos)
                                           ? ArrowTimeUnit::kNanos
                                           : ArrowTimeUnit::kMicros;
            return nb::make_tuple(to_capsule(export_schema(*schema, unit)),
                                  to_capsule(export_batch(rows, unit)));
          },
          requested_schema,
          nb::sig("def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]"));

  nb::class_<api::Result>(module, "Result")
      .def_prop_ro("columns", &api::Result::columns)
      .def_prop_ro("batches", [](const api::Result& result) { return result.batches(); })
      .def_prop_ro("warnings", &api::Result::warnings)
      .def("text",
           [](const api::Result& result) {
             const std::string text = result.text();
             return nb::bytes(text.data(), text.size());
           })
      .def("figures", &api::Result::figures)
      .def("dot", &api::Result::dot)
      .def("stream", [](const api::Result& result) -> nb::object {
        ArrowHandle<ArrowArrayStream> stream;
        result.to_arrow(stream.get());
        return to_capsule(std::move(stream));
      });

  nb::class_<InterruptibleRun>(module, "Run")
      .def("columns", &InterruptibleRun::columns)
      .def("next", &InterruptibleRun::next)
      .def("wait", &InterruptibleRun::wait)
      .def("cancel", [](const InterruptibleRun& run) { without_gil([&] { run.run().cancel(); }); })
      .def("progress",
           [](const InterruptibleRun& run) { return without_gil([&] { return run.run().progress(); }); })
      .def("stream", [](const InterruptibleRun& run, nb::object owner) -> nb::object {
        ArrowHandle<ArrowArrayStream> stream;
        export_stream(std::make_unique<PythonRunStream>(run, std::move(owner)), stream.get());
        return to_capsule(std::move(stream));
      });
}

}  // namespace jaldi::python
