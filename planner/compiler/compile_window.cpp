#include <algorithm>

#include "operators/window/window_proto.h"
#include "planner/compiler/plan_compiler.h"
#include "planner/compiler/stream_buckets.h"

namespace jaldi {
namespace {

/// So few rows are not worth a shuffle, and then come out in the order of their partitions, as from Hive.
constexpr double kRowsForOneTask = 50'000;

/// Makes the stream yield the window's keys as columns, and `window` read those.
void project_window_keys(RowStream& stream, plan::Window& window, ColumnSet carried,
                         Compilation& compilation) {
  std::vector<plan::Assignment> computed;
  const auto to_column = [&](Expr& key) {
    if (key.is_column()) return void(carried.insert(key.column_id()));
    computed.push_back({compilation.columns.add("key", key.type()), key});
    key = compilation.columns.reference(computed.back().id);
  };
  std::ranges::for_each(window.partition_by, to_column);
  for (plan::Window::Key& key : window.order_by) to_column(key.value);
  std::vector<plan::Assignment> columns = compilation.builder.kept_columns(stream, carried);
  columns.insert(columns.end(), computed.begin(), computed.end());
  compilation.builder.project(stream, columns);
}

template <typename Step>
void set_window_keys(const plan::Window& window, const RowStream& stream, Step& step) {
  for (const Expr& key : window.partition_by) *step.add_partition_by() = to_proto(stream.positioned(key));
  for (const auto& [value, descending, nulls_first] : window.order_by) {
    proto::Sort::Key& key = *step.add_order_by();
    *key.mutable_value() = to_proto(stream.positioned(value));
    key.set_descending(descending);
    key.set_nulls_first(nulls_first);
  }
}

void add_top_rows(const plan::Window& window, RowStream& stream, Compilation& compilation) {
  proto::TopRows& step = *compilation.builder.add_step(stream).mutable_top_rows();
  set_window_keys(window, stream, step);
  step.set_rows(*window.wanted_rows);
  step.set_with_ties(std::ranges::any_of(window.functions, [](const plan::Window::Function& function) {
    return function.window.call.function == "rank";
  }));
}

}  // namespace

RowStream compile_window(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  plan::Window window = *plan.as<plan::Window>();
  ColumnSet carried = used_columns(plan::Window{.functions = window.functions});
  carried.insert(needed.begin(), needed.end());
  ColumnSet read = used_columns(plan.node());
  read.insert(needed.begin(), needed.end());
  RowStream stream = compile_plan(plan.input(), read, compilation);
  project_window_keys(stream, window, std::move(carried), compilation);
  ColumnIds keys;
  for (const Expr& key : window.partition_by) keys.push_back(key.column_id());

  // Rows that a subquery has sorted keep their order among equals.
  const bool is_in_place =
      (stream.is_sorted && !stream.has_many_tasks) || is_partitioned_by(stream, keys, compilation);
  if (window.wanted_rows) add_top_rows(window, stream, compilation);
  if (!is_in_place) {
    const bool is_small =
        compilation.shuffle_tasks() == 0 && compilation.estimator.rows(plan) <= kRowsForOneTask;
    stream = keys.empty() || is_small
                 ? compilation.builder.gather(stream, "window")
                 : compilation.builder.scatter(stream, "window", keys, compilation.shuffle_tasks());
  }

  proto::Window& step = *compilation.builder.add_step(stream).mutable_window();
  set_window_keys(window, stream, step);
  UniqueNames names;
  for (StreamColumn& column : stream.columns) {
    names.claim(column.name);
    // Dropping rows of a scan by any other column would change the results of those that stay.
    if (std::ranges::count(keys, column.id) == 0) column.origins.clear();
  }
  for (auto& [id, function] : window.functions) {
    for (Expr& argument : function.call.arguments) argument = stream.positioned(argument);
    *step.add_call() =
        to_proto(function, stream.columns.emplace_back(id, names.claim(compilation.columns.name(id))).name);
  }
  stream.is_sorted = false;
  compilation.builder.keep(stream, needed);
  return stream;
}

}  // namespace jaldi
