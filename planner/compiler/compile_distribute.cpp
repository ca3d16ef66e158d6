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

// The count is fixed now, since each task may write a file or run a script.
std::uint32_t reducer_count(const Plan& plan, const RowStream& stream, Compilation& compilation) {
  if (compilation.shuffle_tasks() > 0) return compilation.shuffle_tasks();
  const Settings& settings = compilation.resources.settings;
  RelationSize size{compilation.estimator.rows(plan)};
  for (const StreamColumn& column : stream.columns)
    size.row_bytes += estimated_width(compilation.columns.type(column.id));
  const auto stated = static_cast<double>(settings.get(settings::kBytesPerReducer));
  double tasks = std::ceil(size.bytes() / (stated > 0 ? stated : kHiveBytesPerReducer));
  if (stated <= 0 && size.bytes() > kBytesForAllThreads)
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

Plan with_one_sorted_task(const Plan& plan) {
  const auto* distribute = plan.as<plan::Distribute>();
  if (distribute && !distribute->order.empty()) return Plan(plan::Sort{distribute->order}, plan.inputs());
  const bool keeps_order = plan.as<plan::Project>() || plan.as<plan::Filter>() || plan.as<plan::Limit>() ||
                           plan.as<plan::Explode>();
  return keeps_order ? plan.with_inputs({with_one_sorted_task(plan.input())}) : plan;
}

}  // namespace jaldi
