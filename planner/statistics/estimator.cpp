#include "planner/statistics/estimator.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/statistics/selectivity.h"
#include "runtime/overloaded.h"

namespace jaldi {
namespace {

using plan::JoinType;

// Keeps the products of many cross joins finite.
constexpr double kMostRows = 1e30;
// Nothing is known of a measure's values, and a test of one is usually there to find the few that stand out.
constexpr double kMeasureTest = 0.05;
constexpr double kElementsOfList = 4;

bool is_table_key(const ColumnEstimate& column) {
  return column.source && column.source_distinct >= 0.9 * column.source_rows;
}

// If the other side is a table's key and spans this side's range, this side is taken to refer to it.
double distinct_given(const ColumnEstimate& own, const ColumnEstimate& other) {
  const double slack = other.range ? (other.range->max - other.range->min) / 20 : 0;
  const bool is_spanned =
      !own.range || !other.range ||
      (other.range->min - slack <= own.range->min && own.range->max <= other.range->max + slack);
  return is_table_key(other) && is_spanned ? std::min(own.distinct, other.source_distinct) : own.distinct;
}

}  // namespace

TableFiles& Estimator::files_of(const plan::Scan& scan) {
  const Table& table = *scan.table;
  return tables_
      .try_emplace({table.database + "." + table.name, table.location, scan.partitions.get()}, scan, files_,
                   functions_)
      .first->second;
}

double Estimator::rows(const Plan& plan) {
  Known& known = known_.try_emplace(plan.identity(), plan).first->second;
  if (!known.rows) known.rows = std::clamp(count_rows(plan), 1.0, kMostRows);
  return *known.rows;
}

double Estimator::count_rows(const Plan& plan) {
  return std::visit(
      Overloaded{
          [&](const plan::Scan& scan) { return files_of(scan).rows(); },
          [&](const plan::Values& values) { return static_cast<double>(values.rows.size()); },
          [&](const plan::Filter& filter) { return filter_rows(plan.input(), filter.condition); },
          [&](const plan::Expand& expand) {
            return rows(plan.input()) * static_cast<double>(expand.projections.size());
          },
          [&](const plan::Explode& /*explode*/) { return rows(plan.input()) * kElementsOfList; },
          [&](const plan::Join& /*join*/) { return join_rows(plan); },
          [&](const plan::Aggregate& aggregate) { return group_rows(plan.input(), aggregate); },
          [&](const plan::Limit& limit) {
            return std::min(rows(plan.input()), static_cast<double>(limit.rows));
          },
          [&](const auto& /*keeps_rows*/) {
            double total = 0;
            for (const Plan& input : plan.inputs()) total += rows(input);
            return total;
          },
      },
      plan.node());
}

double Estimator::filter_rows(const Plan& input, const Expr& condition) {
  const double share = selectivity(condition, [&](const Expr& expr) { return values(input, expr); });
  return rows(input) * (input.as<plan::Aggregate>() ? std::min(share, kMeasureTest) : share);
}

double Estimator::group_rows(const Plan& input, const plan::Aggregate& aggregate) {
  // One table's columns have no more combinations than it has rows.
  std::map<const void*, double> combinations;
  for (const plan::Assignment& key : aggregate.keys) {
    const ColumnEstimate estimate = values(input, key.value);
    double& product = combinations.try_emplace(estimate.source, 1).first->second;
    product = std::min(product * estimate.distinct, estimate.source ? estimate.source_rows_left : kMostRows);
  }
  double groups = 1;
  for (const auto& [source, product] : combinations) groups = std::min(groups * product, rows(input));
  return groups;
}

std::pair<double, double> Estimator::key_overlap(const Plan& plan, const std::vector<EquiKey>& keys) {
  double product = 1;
  double largest = 1;
  double matched = 1;
  std::set<const void*> sources;
  double smallest_table = kMostRows;
  for (const EquiKey& key : keys) {
    const ColumnEstimate left = values(plan.input(0), key.left);
    const ColumnEstimate right = values(plan.input(1), key.right);
    const double left_distinct = distinct_given(left, right);
    const double right_distinct = distinct_given(right, left);
    product = std::min(kMostRows, product * std::max(left_distinct, right_distinct));
    largest = std::max({largest, left_distinct, right_distinct});
    matched = std::min(matched, right_distinct / left_distinct);
    sources.insert({left.source, right.source});
    smallest_table = std::min({smallest_table, left.source_rows, right.source_rows});
  }
  // Several keys between two tables are taken to be the smaller one's compound key, and so not independent.
  if (sources.size() <= 2) product = std::max(largest, std::min(product, smallest_table));
  return {product, matched};
}

double Estimator::join_rows(const Plan& plan) {
  const plan::Join& join = *plan.as<plan::Join>();
  const double left = rows(plan.input(0));
  const double right = rows(plan.input(1));
  JoinTerms terms = split_join_condition(plan);
  if (join.in_comparison) {
    const auto key = as_join_key(join.in_comparison, output_set(plan.input(0)), output_set(plan.input(1)));
    if (key) terms.keys.push_back(*key);
  }
  const auto [key_values, matched] = key_overlap(plan, terms.keys);
  const double residual = selectivity(make_and(terms.residual), [&](const Expr& expr) {
    return values(plan.input(names_any(expr, output_set(plan.input(0))) ? 0 : 1), expr);
  });
  const double pairs = left * right / key_values * residual;
  const double with_match = std::min(pairs, left * matched);
  switch (join.type) {
    case JoinType::kInner: return pairs;
    case JoinType::kLeft: return std::max(pairs, left);
    case JoinType::kFull: return std::max({pairs, left, right});
    case JoinType::kSemi: return with_match;
    case JoinType::kAnti: return std::max(left - with_match, left / 4);
    default: return left;
  }
}

ColumnEstimate Estimator::values(const Plan& plan, const Expr& expr) {
  if (expr.is_column()) return column(plan, expr.column_id());
  if (expr.is_call(calls::kCast) && expr.type().is_integer() && expr.arguments()[0].type().is_integer()) {
    return values(plan, expr.arguments()[0]);
  }
  ColumnEstimate estimate;
  for (const ColumnId id : columns_of(expr)) {
    const ColumnEstimate input = column(plan, id);
    estimate.distinct = std::min(estimate.distinct * input.distinct, rows(plan));
    estimate.source_rows = std::max(estimate.source_rows, input.source_rows);
  }
  return estimate;
}

ColumnEstimate Estimator::column(const Plan& plan, ColumnId id) {
  auto& columns = known_.try_emplace(plan.identity(), plan).first->second.columns;
  if (const auto known = columns.find(id); known != columns.end()) return known->second;
  ColumnEstimate estimate = yields(plan, id) ? trace_column(plan, id) : ColumnEstimate{.distinct = kMostRows};
  estimate.distinct = std::clamp(estimate.distinct, 1.0, rows(plan));
  estimate.source_rows_left = std::min(estimate.source_rows_left, rows(plan));
  return columns[id] = estimate;
}

ColumnEstimate Estimator::trace_column(const Plan& plan, ColumnId id) {
  const auto defined_by = [&](const std::vector<plan::Assignment>& assignments, const auto& otherwise) {
    const auto found = std::ranges::find(assignments, id, &plan::Assignment::id);
    return found == assignments.end() ? otherwise() : values(plan.input(), found->value);
  };
  const auto from_input = [&] { return column(plan.input(), id); };
  const auto unknown = [] { return ColumnEstimate{.distinct = kMostRows}; };
  return std::visit(
      Overloaded{
          [&](const plan::Scan& scan) {
            const auto found = std::ranges::find(scan.columns, id, &plan::Scan::Column::id);
            ColumnEstimate estimate = files_of(scan).column(found->position);
            estimate.source = plan.identity();
            return estimate;
          },
          [&](const plan::Values& /*values*/) { return unknown(); },
          [&](const plan::Filter& /*filter*/) { return filtered_column(plan, id); },
          [&](const plan::Project& project) { return defined_by(project.columns, from_input); },
          [&](const plan::Aggregate& aggregate) { return defined_by(aggregate.keys, unknown); },
          [&](const plan::Join& /*join*/) { return joined_column(plan, id); },
          [&](const plan::UnionAll& /*all*/) { return united_column(plan, id); },
          [&](const auto& /*keeps_columns*/) { return yields(plan.input(), id) ? from_input() : unknown(); },
      },
      plan.node());
}

ColumnEstimate Estimator::filtered_column(const Plan& plan, ColumnId id) {
  std::vector<Expr> own = split_and(plan.as<plan::Filter>()->condition);
  std::erase_if(own, [&](const Expr& term) { return columns_of(term) != ColumnSet{id}; });
  ColumnEstimate estimate = column(plan.input(), id);
  estimate.distinct *=
      selectivity(make_and(own), [&](const Expr& expr) { return values(plan.input(), expr); });
  return estimate;
}

ColumnEstimate Estimator::joined_column(const Plan& plan, ColumnId id) {
  const std::size_t side = yields(plan.input(0), id) ? 0 : 1;
  ColumnEstimate estimate = column(plan.input(side), id);
  const JoinType type = plan.as<plan::Join>()->type;
  if (type != JoinType::kInner && type != JoinType::kSemi) return estimate;
  for (const EquiKey& key : split_join_condition(plan).keys) {
    const Expr& own = side == 0 ? key.left : key.right;
    if (!own.is_column()) continue;
    const double matched = values(plan.input(1 - side), side == 0 ? key.right : key.left).distinct;
    if (own.column_id() == id) estimate.distinct = std::min(estimate.distinct, matched);
    const ColumnEstimate own_key = column(plan.input(side), own.column_id());
    if (own_key.source == estimate.source && is_table_key(own_key))
      estimate.source_rows_left = std::min(estimate.source_rows_left, matched);
  }
  return estimate;
}

ColumnEstimate Estimator::united_column(const Plan& plan, ColumnId id) {
  const plan::UnionAll& all = *plan.as<plan::UnionAll>();
  const auto position = std::ranges::find(all.columns, id) - all.columns.begin();
  ColumnEstimate estimate;
  for (std::size_t input = 0; input < plan.inputs().size(); ++input) {
    const ColumnEstimate own = column(plan.input(input), all.input_columns[input][position]);
    if (own.distinct >= estimate.distinct) estimate = own;
  }
  estimate.source = nullptr;
  return estimate;
}

}  // namespace jaldi
