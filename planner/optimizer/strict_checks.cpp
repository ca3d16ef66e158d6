#include "planner/optimizer/strict_checks.h"

#include <algorithm>

#include "operators/expression/comparison.h"
#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/plan/join_keys.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// One check, and the setting that has turned it on, if any has.
class StrictCheck {
 public:
  StrictCheck(Setting<bool> own, const Settings& settings) {
    const std::string mode = to_lower(settings.get(settings::kStrictMode));
    if (mode == "strict") cause_ = std::string(settings::kStrictMode.name) + "=strict";
    if (mode.empty() && settings.get(own)) cause_ = own.name;
  }

  explicit operator bool() const { return !cause_.empty(); }
  [[noreturn]] void refuse(const std::string& what) const {
    throw Error(ErrorCode::kInvalid, cause_ + " refuses " + what);
  }

 private:
  std::string cause_;
};

/// The node that gives the rows their order.
const Plan& below_projections(const Plan& plan) {
  return plan.as<plan::Project>() ? below_projections(plan.input()) : plan;
}

void check_offsets(const Plan& plan, const StrictCheck& check) {
  const auto* limit = plan.as<plan::Limit>();
  if (limit && limit->offset > 0 && !below_projections(plan.input()).as<plan::Sort>())
    check.refuse("an offset without ORDER BY");
  for (const Plan& input : plan.inputs()) check_offsets(input, check);
}

void check_partition_filters(const Plan& plan, const std::vector<Expr>& terms, const StrictCheck& check) {
  const auto* scan = plan.as<plan::Scan>();
  // Files that are read by their path belong to no database.
  if (scan && !scan->table->partition_columns.empty() && !scan->table->database.empty()) {
    ColumnSet columns;
    for (const plan::Scan::Column& column : scan->columns) {
      if (column.position >= scan->table->columns.size()) columns.insert(column.id);
    }
    const auto prunes = [&](const Expr& term) {
      return (names_any(term, columns) && names_only(term, columns)) || implied_condition(term, columns);
    };
    if (std::ranges::none_of(terms, prunes))
      check.refuse("to read table '" + scan->table->full_name() + "' without a filter on a partition column");
  }
  std::vector<Expr> known;
  if (const auto* filter = plan.as<plan::Filter>()) {
    known = split_and(filter->condition);
    known.insert(known.end(), terms.begin(), terms.end());
  }
  for (const Plan& input : plan.inputs()) check_partition_filters(input, known, check);
}

/// A tree of inner joins, which may be done in any order.
struct InnerJoins {
  std::vector<Plan> inputs;
  std::vector<Expr> terms;

  void add(const Plan& plan) {
    const auto* join = plan.as<plan::Join>();
    if (!join || join->type != plan::JoinType::kInner || join->lateral) return inputs.push_back(plan);
    std::ranges::move(split_and(join->condition), std::back_inserter(terms));
    for (const Plan& input : plan.inputs()) add(input);
  }

  [[nodiscard]] bool are_linked_by_keys() const {
    ColumnSet joined = output_set(inputs.front());
    std::vector<ColumnSet> waiting;
    for (const Plan& input : std::span(inputs).subspan(1)) waiting.push_back(output_set(input));
    while (!waiting.empty()) {
      const auto next = std::ranges::find_if(waiting, [&](const ColumnSet& columns) {
        return std::ranges::any_of(
            terms, [&](const Expr& term) { return as_join_key(term, joined, columns).has_value(); });
      });
      if (next == waiting.end()) return false;
      joined.merge(*next);
      waiting.erase(next);
    }
    return true;
  }
};

void check_products(const Plan& plan, const StrictCheck& check) {
  InnerJoins tree;
  tree.add(plan);
  const auto* join = plan.as<plan::Join>();
  const bool is_outer =
      join && !join->lateral && (join->type == plan::JoinType::kLeft || join->type == plan::JoinType::kFull);
  if (!tree.are_linked_by_keys() || (is_outer && split_join_condition(plan).keys.empty()))
    check.refuse("a cartesian product: a join with no equality between its sides");
  for (const Plan& input : tree.inputs.size() > 1 ? tree.inputs : plan.inputs()) check_products(input, check);
}

bool loses_digits(const Type& exact, const Type& other) {
  if (exact.kind() == TypeKind::kBigInt) return other.is_text() || other.kind() == TypeKind::kDouble;
  return exact.kind() == TypeKind::kDecimal && other.is_text();
}

}  // namespace

void check_strict_plan(const Plan& plan, RuleContext& context, const Settings& settings) {
  if (const StrictCheck check(settings::kStrictOrderBy, settings);
      check && below_projections(plan).as<plan::Sort>())
    check.refuse("ORDER BY without LIMIT");
  if (const StrictCheck check(settings::kStrictOffset, settings); check) check_offsets(plan, check);
  const StrictCheck partitions(settings::kStrictPartitionFilter, settings);
  const StrictCheck products(settings::kStrictProduct, settings);
  if (!partitions && !products) return;
  const Plan chosen = choose_shared_subplans(simplify_expressions(plan, context), context);
  const Plan filtered = filter_shared_subplans(push_filters(chosen, context), context);
  if (partitions) check_partition_filters(filtered, {}, partitions);
  if (products) check_products(filtered, products);
}

void check_strict_call(std::string_view name, std::span<const Expr> operands, const Settings& settings) {
  if (operands.size() != 2 ||
      (name != calls::kNullSafeEqual && std::ranges::count(kComparisonNames, name) == 0))
    return;
  const Type &left = operands[0].type(), &right = operands[1].type();
  if (!loses_digits(left, right) && !loses_digits(right, left)) return;
  if (const StrictCheck check(settings::kStrictTypes, settings); check)
    check.refuse("to compare " + left.to_string() + " with " + right.to_string() + " without a CAST");
}

}  // namespace jaldi
