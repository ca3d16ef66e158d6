#include <algorithm>

#include "operators/aggregate/aggregate_proto.h"
#include "planner/compiler/plan_compiler.h"
#include "planner/compiler/stream_buckets.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

// So few states are merged sooner than they are dealt out. One task has all the threads, should there be
// more.
constexpr double kGroupsForOneTask = 100'000;

// The step, and in `stream` the columns that it yields.
proto::Aggregate aggregate_step(const plan::Aggregate& aggregate, RowStream& stream,
                                const ColumnTable& columns) {
  proto::Aggregate step;
  std::vector<StreamColumn> result;
  UniqueNames names;
  for (const auto& [id, value] : aggregate.keys) {
    StreamColumn& key =
        result.emplace_back(value.is_column() ? stream.column(value.column_id()) : StreamColumn());
    if (value.is_column()) key.same_as.push_back(key.id);
    key.id = id;
    key.name = names.claim(columns.name(id));
    *step.add_key() = to_proto(stream.positioned(value), key.name);
  }
  for (const plan::Measure& measure : aggregate.measures) {
    AggregateCall call = measure.call;
    for (Expr& argument : call.arguments) argument = stream.positioned(argument);
    result.push_back({measure.id, names.claim(columns.name(measure.id))});
    *step.add_measure() = to_proto(call, result.back().name);
  }
  stream.columns = std::move(result);
  return step;
}

ColumnIds plain_keys(const plan::Aggregate& aggregate) {
  ColumnIds ids;
  for (const plan::Assignment& key : aggregate.keys) {
    if (key.value.is_column()) ids.push_back(key.value.column_id());
  }
  return ids;
}

RowStream shuffle_by_keys(const RowStream& stream, const plan::Aggregate& aggregate, std::uint32_t tasks,
                          Compilation& compilation) {
  ColumnIds keys;
  for (const plan::Assignment& key : aggregate.keys) keys.push_back(key.id);
  return compilation.builder.scatter(stream, "aggregate", keys, keys.empty() ? 1 : tasks);
}

std::uint32_t merging_tasks(const Plan& plan, Compilation& compilation) {
  if (plan.as<plan::Aggregate>()->keys.empty()) return 1;
  const bool is_free = compilation.shuffle_tasks() == 0 &&
                       !compilation.resources.settings.is_set(settings::kBytesPerReducer.name);
  return is_free && compilation.estimator.rows(plan) <= kGroupsForOneTask ? 1 : compilation.shuffle_tasks();
}

// Shuffles the rows themselves, and makes `aggregate` read its keys ready-made.
RowStream shuffle_rows(RowStream stream, plan::Aggregate& aggregate, Compilation& compilation) {
  ColumnSet arguments = used_columns(plan::Aggregate{.measures = aggregate.measures});
  for (const plan::Assignment& key : aggregate.keys) arguments.erase(key.id);
  std::vector<plan::Assignment> columns = aggregate.keys;
  std::ranges::move(compilation.builder.kept_columns(stream, arguments), std::back_inserter(columns));
  compilation.builder.project(stream, columns);
  for (plan::Assignment& key : aggregate.keys) key.value = compilation.columns.reference(key.id);
  return shuffle_by_keys(stream, aggregate, compilation.shuffle_tasks(), compilation);
}

}  // namespace

RowStream compile_aggregate(const Plan& plan, Compilation& compilation) {
  plan::Aggregate aggregate = *plan.as<plan::Aggregate>();
  RowStream stream = compile_plan(plan.input(), used_columns(plan.node()), compilation);
  const Settings& settings = compilation.resources.settings;
  // Sorted rows stay where they are, so that collect_list gets them in their order.
  const bool is_in_place = (stream.is_sorted && !stream.has_many_tasks) ||
                           is_partitioned_by(stream, plain_keys(aggregate), compilation);
  const bool shuffles_rows = !is_in_place && !settings.get(settings::kMapAggregation);
  if (shuffles_rows) stream = shuffle_rows(stream, aggregate, compilation);
  const bool splits_hot_keys = settings.get(settings::kSkewInData) && !aggregate.keys.empty();
  const bool groups_are_whole = is_in_place || (shuffles_rows && !splits_hot_keys);

  proto::Aggregate step = aggregate_step(aggregate, stream, compilation.columns);
  if (!groups_are_whole) {
    step.set_mode(proto::Aggregate::PARTIAL);
    *compilation.builder.add_step(stream).mutable_aggregate() = step;
    stream = shuffle_by_keys(stream, aggregate, merging_tasks(plan, compilation), compilation);
    step.set_mode(proto::Aggregate::FINAL);
  }
  *compilation.builder.add_step(stream).mutable_aggregate() = std::move(step);
  if (!stream.has_many_tasks) stream.buckets.reset();
  stream.is_sorted = false;
  return stream;
}

}  // namespace jaldi
