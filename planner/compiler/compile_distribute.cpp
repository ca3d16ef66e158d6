#include <algorithm>
#include <cmath>

#include "planner/compiler/plan_compiler.h"
#include "planner/statistics/join_cost.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

constexpr double kHiveBytesPerReducer = 256e6;
// From this size on, each thread gets a task.
constexpr double kBytesForAllThreads = 32e6;

double estimated_bytes(const Plan& plan, const RowStream& stream, Compilation& compilation) {
  RelationSize size{compilation.estimator.rows(plan)};
  for (const StreamColumn& column : stream.columns)
    size.row_bytes += estimated_width(compilation.columns.type(column.id));
  return size.bytes();
}

// The count is fixed now, since each task may write a file or run a script.
std::uint32_t reducer_count(const Plan& plan, const RowStream& stream, Compilation& compilation) {
  if (compilation.shuffle_tasks() > 0) return compilation.shuffle_tasks();
  const Settings& settings = compilation.resources.settings;
  const double bytes = estimated_bytes(plan, stream, compilation);
  const auto stated = static_cast<double>(settings.get(settings::kBytesPerReducer));
  double tasks = std::ceil(bytes / (stated > 0 ? stated : kHiveBytesPerReducer));
  if (stated <= 0 && bytes > kBytesForAllThreads)
    tasks = std::max<double>(tasks, static_cast<double>(thread_count(settings)));
  return static_cast<std::uint32_t>(
      std::clamp<double>(tasks, 1, static_cast<double>(settings.get(settings::kMaxReducers))));
}

}  // namespace

RowStream compile_distribute(const Plan& plan, const ColumnSet& needed, Compilation& compilation) {
  const plan::Distribute& distribute = *plan.as<plan::Distribute>();
  ColumnSet carried = used_columns(plan.node());
  carried.insert(needed.begin(), needed.end());
  RowStream stream = compile_plan(plan.input(), carried, compilation);
  compilation.builder.keep(stream, carried);
  const std::uint32_t tasks = reducer_count(plan, stream, compilation);
  ColumnIds keys = distribute.keys;
  // An edge without keys may leave some tasks without rows.
  if (keys.empty() && tasks > 1)
    std::ranges::transform(stream.columns, std::back_inserter(keys), &StreamColumn::id);
  stream = compilation.builder.scatter(stream, "distribute", keys, tasks);
  if (!distribute.order.empty()) sort_stream(stream, distribute.order, std::nullopt, compilation);
  stream.is_distributed = true;
  return stream;
}

RowStream compile_script(const Plan& plan, Compilation& compilation) {
  const plan::Script& script = *plan.as<plan::Script>();
  RowStream stream = compile_plan(plan.input(), used_columns(plan.node()), compilation);
  std::vector<plan::Assignment> sent;
  for (const ColumnId id : script.sent) sent.push_back({id, compilation.columns.reference(id)});
  compilation.builder.project(stream, sent);
  const bool is_arranged = stream.is_sorted || stream.is_distributed;
  // One task has as many drivers as there are threads, where a shuffle may have far more tasks.
  if (!is_arranged && compilation.shuffle_tasks() == 0) stream = compilation.builder.gather(stream, "script");
  proto::Script& step = *compilation.builder.add_step(stream).mutable_script();
  step = *script.step;
  // As in Hive, few rows meet one process, which shows if it prints a total or a header.
  step.set_parallel(!is_arranged && !stream.has_many_tasks &&
                    estimated_bytes(plan.input(), stream, compilation) > kBytesForAllThreads);
  RowStream printed{.vertex = stream.vertex,
                    .has_many_tasks = stream.has_many_tasks,
                    .is_sorted = stream.is_sorted,
                    .is_distributed = stream.is_distributed};
  for (const ColumnId id : script.columns)
    printed.columns.push_back({id, step.column(static_cast<int>(printed.columns.size())).name()});
  return printed;
}

Plan with_one_sorted_task(const Plan& plan) {
  const auto* distribute = plan.as<plan::Distribute>();
  if (distribute && !distribute->order.empty()) return Plan(plan::Sort{distribute->order}, plan.inputs());
  const bool keeps_order = plan.as<plan::Project>() || plan.as<plan::Filter>() || plan.as<plan::Limit>() ||
                           plan.as<plan::Explode>();
  return keeps_order ? plan.with_inputs({with_one_sorted_task(plan.input())}) : plan;
}

}  // namespace jaldi
