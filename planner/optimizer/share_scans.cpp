// A columnar scan decodes only what its own query wants, but a scan of text parses every row, so there one
// scan should serve all who can take its rows as they come.

#include <algorithm>
#include <map>
#include <utility>

#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"
#include "planner/plan/scan_kind.h"

namespace jaldi {
namespace {

bool parses_all_rows(const plan::Scan& scan) {
  const Table& table = *scan.table;
  return !is_columnar(table) && !table.bucketing && !scan.bucket_sample && !scan.split_sample;
}

// A join would have to hold one side's rows, and could no longer filter the scan. A limit needs only a few.
void find_scans(const Plan& plan, bool is_streamed, std::map<ScanKind, std::vector<Plan>>& scans) {
  if (plan.as<plan::Shared>()) return;
  const auto* scan = plan.as<plan::Scan>();
  if (scan && is_streamed && parses_all_rows(*scan)) scans[kind_of(*scan)].push_back(plan);
  if (plan.as<plan::Join>() || plan.as<plan::Limit>()) is_streamed = false;
  if (plan.as<plan::Aggregate>() || plan.as<plan::Sort>()) is_streamed = true;
  for (const Plan& input : plan.inputs()) find_scans(input, is_streamed, scans);
}

/// `wanted` has a column of some scan for each position that any of them reads.
Plan as_shared(plan::Scan scan, const std::map<std::size_t, ColumnId>& wanted, ColumnId label,
               ColumnTable& columns) {
  std::map<std::size_t, ColumnId> own;
  for (const auto& [id, position] : std::exchange(scan.columns, {})) own[position] = id;
  plan::Shared shared{label};
  for (const auto& [position, example] : wanted) {
    const ColumnId id =
        own.contains(position) ? own[position] : columns.add(columns.name(example), columns.type(example));
    scan.columns.push_back({shared.columns.emplace_back(id), position});
  }
  return Plan(std::move(shared), {Plan(std::move(scan))});
}

}  // namespace

Plan share_scans(const Plan& plan, RuleContext& context) {
  std::map<ScanKind, std::vector<Plan>> scans;
  find_scans(plan, true, scans);
  std::map<const void*, Plan> replacements;
  for (const auto& [kind, alike] : scans) {
    if (alike.size() < 2 || context.estimator.rows(alike.front()) < kLeastSharedRows) continue;
    std::map<std::size_t, ColumnId> wanted;
    for (const Plan& scan : alike) {
      for (const auto& [id, position] : scan.as<plan::Scan>()->columns) wanted.emplace(position, id);
    }
    const ColumnId label = context.columns.add("shared", TypeKind::kVoid);
    for (const Plan& scan : alike)
      replacements[scan.identity()] = as_shared(*scan.as<plan::Scan>(), wanted, label, context.columns);
  }
  if (replacements.empty()) return plan;
  const Plan shared = rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto found = replacements.find(node.identity());
    return found == replacements.end() ? node : found->second;
  });
  return filter_shared_subplans(shared, context);
}

}  // namespace jaldi
