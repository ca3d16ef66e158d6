#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "tools/python/native/capsules.h"
#include "tools/python/native/python_steps.h"

namespace jaldi::python {
namespace {

using api::Expressions;
using api::Names;
using api::Steps;
using nb::literals::operator""_a;

std::string path_text(nb::handle path) {
  return nb::cast<std::string>(nb::module_::import_("os").attr("fspath")(path));
}

api::JoinType join_type(std::string_view name) {
  using enum api::JoinType;
  constexpr std::pair<std::string_view, api::JoinType> kTypes[] = {
      {"inner", kInner},    {"left", kLeftOuter}, {"right", kRightOuter},
      {"full", kFullOuter}, {"semi", kLeftSemi},  {"anti", kLeftAnti}};
  for (const auto& [known, type] : kTypes) {
    if (name == known) return type;
  }
  throw api::Error(api::ErrorCode::kInvalid, "a join is inner, left, right, full, semi or anti");
}

template <auto kJoin>
Steps join(const Steps& steps, const api::Producer& right, const Expressions& keys, std::string_view how,
           const std::string& condition) {
  return (steps.*kJoin)(right, keys, {join_type(how), condition});
}

Steps write(const Steps& steps, nb::handle path, const std::string& format, const api::Properties& properties,
            bool overwrite, std::uint32_t partition_columns) {
  return steps.write(path_text(path), {format, properties, overwrite, partition_columns});
}

void bind_steps(nb::module_& module) {
  const auto no_names = Names();
  nb::class_<Steps>(module, "Steps",
                    "What a vertex does. Each method gives a longer list; expressions are HiveQL.")
      .def("then", &Steps::then, "more"_a)
      .def("filter", &Steps::filter, "condition"_a)
      .def("project", &Steps::project, "columns"_a)
      .def("explode", &Steps::explode, "value"_a)
      .def("hash_join", &join<&Steps::hash_join>, "right"_a, "keys"_a, "how"_a = "inner", "condition"_a = "")
      .def("merge_join", &join<&Steps::merge_join>, "right"_a, "keys"_a, "how"_a = "inner",
           "condition"_a = "")
      .def("group_by", &Steps::group_by, "keys"_a, "measures"_a)
      .def("partial_group_by", &Steps::partial_group_by, "keys"_a, "measures"_a)
      .def("final_group_by", &Steps::final_group_by)
      .def("sort", &Steps::sort, "keys"_a, "limit"_a = nb::none())
      .def("limit", &Steps::limit, "rows"_a, "offset"_a = 0)
      .def("step", &Steps::step, "text"_a, "Any step as a DAG file spells it.")
      .def("result", &Steps::result)
      .def("write", &write, "path"_a, nb::kw_only(), "format"_a = "", "properties"_a = api::Properties(),
           "overwrite"_a = false, "partition_columns"_a = 0)
      .def(
          "map_batches",
          [](const Steps& steps, const nb::callable& function, const Names& columns) {
            return steps.then(processor_step(helper("dag", "mapping")(function), columns, {}));
          },
          "function"_a, "columns"_a = no_names,
          nb::sig("def map_batches(self, function: collections.abc.Callable[[typing.Any], object], "
                  "columns: collections.abc.Sequence[str] = []) -> Steps"),
          "function(pyarrow.RecordBatch) gives rows. Each column is 'name type'; none means the input's.")
      .def(
          "process",
          [](const Steps& steps, const nb::callable& factory, const Names& columns) {
            return steps.then(processor_step(helper("dag", "processing")(factory), columns, {}));
          },
          "factory"_a, "columns"_a = no_names,
          nb::sig("def process(self, factory: collections.abc.Callable[[Task], object], "
                  "columns: collections.abc.Sequence[str] = []) -> Steps"),
          "factory(task) gives a Processor for each attempt at a task.")
      .def(
          "for_each",
          [](const Steps& steps, const nb::callable& function) {
            return steps.then(for_each_step(helper("dag", "on_record_batches")(function)));
          },
          "function"_a,
          nb::sig("def for_each(self, function: collections.abc.Callable[[typing.Any], object]) -> Steps"),
          "Ends the vertex: function(pyarrow.RecordBatch) gets its rows, one call at a time.");

  module.def("steps", [] { return Steps(); }, "No steps yet, for one that is to be registered by name.");
  module.def(
      "scan",
      [](nb::handle path, const std::string& format, const Names& columns, const api::Properties& properties,
         const std::string& filter, const Names& select) {
        return api::scan(path_text(path), {format, columns, properties, filter, select});
      },
      "path"_a, nb::kw_only(), "format"_a = "", "columns"_a = no_names, "properties"_a = api::Properties(),
      "filter"_a = "", "select"_a = no_names, "A file, a folder or a pattern.");
  module.def(
      "lines", [](nb::handle path) { return api::lines(path_text(path)); }, "path"_a,
      "The lines of text files, as the column `line`.");
  module.def("read", nb::overload_cast<const std::vector<api::Producer>&>(&api::read), "producers"_a);
  module.def("read", nb::overload_cast<const api::Producer&>(&api::read), "producer"_a);
  module.def(
      "from_arrow", [](nb::handle data) { return api::from_arrow(stream_of(data).get()); }, "data"_a,
      "A table or a data frame, for one run.");
  module.def("source_step", &source_step);
  module.def("processor_step", &processor_step);
}

void bind_edges(nb::module_& module) {
  const auto sort = "sort"_a = Expressions();
  const auto persisted = "persisted"_a = false;
  nb::class_<api::Broadcast>(module, "Broadcast", "Every task gets all rows.")
      .def(nb::init<Expressions, bool>(), sort, persisted);
  nb::class_<api::OneToOne>(module, "OneToOne", "Task i feeds task i.")
      .def(nb::init<Expressions, bool>(), sort, persisted);
  nb::class_<api::ScatterGather>(module, "ScatterGather", "Each row goes to one task.")
      .def(
          "__init__",
          [](api::ScatterGather* edge, const Names& keys, const Expressions& order,
             std::uint32_t hive_buckets, const std::string& partition_by, bool by_range, bool is_persisted) {
            new (edge)
                api::ScatterGather{keys, order, {}, hive_buckets, partition_by, by_range, is_persisted};
          },
          "keys"_a = Names(), nb::kw_only(), sort, "hive_buckets"_a = 0, "partition_by"_a = "",
          "by_range"_a = false, persisted);
}

template <typename Edge>
void connect(api::Dag& dag, const api::Producer& from, const api::Vertex& to, const Edge& edge) {
  dag.connect(from, to, edge);
}

}  // namespace

void bind_dags(nb::module_& module) {
  nb::class_<api::Producer>(module, "Producer", "A vertex, or a group of them.")
      .def_prop_ro("name", &api::Producer::name);
  const nb::class_<api::Vertex, api::Producer> vertex(module, "Vertex");
  nb::class_<api::Task>(module, "Task", "One attempt at one of a vertex's tasks.")
      .def_ro("vertex", &api::Task::vertex)
      .def_ro("index", &api::Task::index)
      .def_ro("count", &api::Task::count)
      .def_ro("attempt", &api::Task::attempt);
  bind_steps(module);
  bind_edges(module);
  nb::class_<api::Dag>(module, "Dag")
      .def(nb::init<const std::string&>(), "name"_a = "")
      .def(nb::init<const api::Dag&>(), "other"_a)
      .def("vertex", &api::Dag::vertex, "name"_a, "steps"_a, "tasks"_a = 0)
      .def("group", &api::Dag::group, "name"_a, "members"_a)
      .def("connect", &connect<api::Broadcast>, "producer"_a, "consumer"_a, "edge"_a)
      .def("connect", &connect<api::OneToOne>, "producer"_a, "consumer"_a, "edge"_a)
      .def("connect", &connect<api::ScatterGather>, "producer"_a, "consumer"_a, "edge"_a)
      .def("set", &api::Dag::set, "name"_a, "value"_a);
}

}  // namespace jaldi::python
