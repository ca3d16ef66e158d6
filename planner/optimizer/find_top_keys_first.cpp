// The top rows of a wide table are found by their sort keys alone. A semi join with those keys then filters a
// second scan, which decodes the other columns of a few pages only.

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/rules.h"
#include "planner/plan/rewrite.h"
#include "planner/plan/scan_kind.h"
#include "planner/statistics/join_cost.h"

namespace jaldi {
namespace {

// Each top row costs a page of every column.
constexpr double kLeastRowsPerTopRow = 50'000;
// How much wider the rows must be than what is read twice.
constexpr double kLeastWidthRatio = 3;

class TopKeyFinder {
 public:
  TopKeyFinder(const plan::Sort& sort, std::uint64_t top_rows, RuleContext& context)
      : sort_(sort), top_rows_(top_rows), context_(context), columns_(context.columns) {}

  /// `plan` is the sort's input.
  Plan rewrite(const Plan& plan) {
    if (plan.as<plan::Project>() && is_deterministic(plan.node()))
      return map_inputs(plan, [&](const Plan& input) { return rewrite(input); });
    return pays(plan) ? rows_with_top_keys(plan) : plan;
  }

 private:
  bool pays(const Plan& rows) {
    const auto* scan = (rows.as<plan::Filter>() ? rows.input() : rows).as<plan::Scan>();
    if (!scan || !is_columnar(*scan->table) || !is_deterministic(rows)) return false;
    const double scanned = context_.estimator.files_of(*scan).rows();
    const auto suits = [&](const plan::SortKey& key) {
      const Expr value = columns_.reference(key.column);
      return yields(rows, key.column) && !value.type().is_nested() &&
             context_.estimator.values(rows, value).null_fraction == 0;
    };
    ColumnSet read_twice = used_columns(rows.node());
    read_twice.merge(used_columns(sort_));
    return scanned >= kLeastRowsPerTopRow * static_cast<double>(top_rows_) &&
           std::ranges::all_of(sort_.keys, suits) &&
           width_of(output_set(rows)) >= kLeastWidthRatio * width_of(read_twice);
  }

  [[nodiscard]] double width_of(const ColumnSet& ids) const {
    double width = 0;
    for (const ColumnId id : ids) width += estimated_width(columns_.type(id));
    return width;
  }

  Plan rows_with_top_keys(const Plan& rows) {
    ColumnMap top_ids;
    const Plan top =
        copy_with_new_columns(Plan(plan::Limit{top_rows_}, {Plan(sort_, {rows})}), columns_, top_ids);
    std::vector<Expr> equalities;
    std::vector<Expr> null_tests;
    for (const plan::SortKey& key : sort_.keys) {
      const Expr value = columns_.reference(key.column);
      equalities.push_back(make_call(calls::kEqual, {value, rename_columns(value, top_ids)}));
      null_tests.push_back(make_call(calls::kIsNull, {value}));
    }
    // The join drops NULL keys. Where there are none, the files' statistics spare the scan that looks for
    // them.
    plan::UnionAll all{rows.outputs()};
    std::vector<Plan> inputs;
    for (const Plan& part : {make_join(plan::JoinType::kSemi, rows, top, std::move(equalities)),
                             push_filters(with_filter(rows, {make_or(std::move(null_tests))}), context_)}) {
      ColumnMap renamed;
      inputs.push_back(copy_with_new_columns(part, columns_, renamed));
      ColumnIds& ids = all.input_columns.emplace_back();
      for (const ColumnId id : all.columns) ids.push_back(renamed.at(id));
    }
    return Plan(std::move(all), std::move(inputs));
  }

  const plan::Sort& sort_;
  std::uint64_t top_rows_;
  RuleContext& context_;
  ColumnTable& columns_;
};

Plan under_limit(const Plan& plan, std::uint64_t top_rows, RuleContext& context) {
  if (plan.as<plan::Project>())
    return map_inputs(plan, [&](const Plan& input) { return under_limit(input, top_rows, context); });
  const auto* sort = plan.as<plan::Sort>();
  if (!sort || sort->keys.empty()) return plan;
  return map_inputs(plan,
                    [&](const Plan& input) { return TopKeyFinder(*sort, top_rows, context).rewrite(input); });
}

}  // namespace

Plan find_top_keys_first(const Plan& plan, RuleContext& context) {
  return rewrite_bottom_up(plan, [&](const Plan& node) {
    const auto* limit = node.as<plan::Limit>();
    if (!limit || limit->rows == 0 || limit->rows > UINT64_MAX - limit->offset) return node;
    return map_inputs(
        node, [&](const Plan& input) { return under_limit(input, limit->rows + limit->offset, context); });
  });
}

}  // namespace jaldi
