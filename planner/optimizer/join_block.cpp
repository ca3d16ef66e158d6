#include "planner/optimizer/join_block.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/plan/scan_kind.h"

namespace jaldi {
namespace {

// Inlining through more projections could double an expression's size at each.
constexpr std::size_t kMostProjections = 4;

bool collect(const Plan& plan, std::size_t projections, JoinBlock& block) {
  if (const auto* scan = plan.as<plan::Scan>()) {
    block.scans.push_back(plan);
    return scan->hints.empty() && !scan->bucket_sample && !scan->split_sample;
  }
  const auto* join = plan.as<plan::Join>();
  const auto* filter = plan.as<plan::Filter>();
  const auto* project = plan.as<plan::Project>();
  if (project) ++projections;
  const bool belongs = (join && join->type == plan::JoinType::kInner) || filter || project;
  if (!belongs || projections > kMostProjections || !is_deterministic(plan.node())) return false;
  for (const Plan& input : plan.inputs()) {
    if (!collect(input, projections, block)) return false;
  }
  if (project) {
    for (const auto& [id, value] : project->columns)
      block.assignments.push_back({id, block.over_scans(value)});
  } else {
    for (const Expr& term : split_and(join ? join->condition : filter->condition))
      block.terms.push_back(block.over_scans(term));
  }
  return true;
}

}  // namespace

std::optional<JoinBlock> JoinBlock::of(const Plan& plan) {
  JoinBlock block;
  if (!collect(plan, 0, block)) return std::nullopt;
  std::ranges::stable_sort(block.scans, {}, [](const Plan& scan) { return kind_of(*scan.as<plan::Scan>()); });
  return block;
}

}  // namespace jaldi
