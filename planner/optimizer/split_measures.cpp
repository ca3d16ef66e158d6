#include "planner/optimizer/split_measures.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/optimizer/predicates.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// Rounding a quotient twice gives what rounding once does, if the first keeps more extra digits than the
// count has.
constexpr int kSpareDigits = 12;

/// Whether any number of rows with this argument merge as one row with it would.
bool adds_nothing(const std::string& function, const Expr& argument) {
  return argument.is_literal() &&
         (argument.value().is_null() || (function == "sum" && argument.value() == Value::integer(0)));
}

class MeasureSplitter {
 public:
  MeasureSplitter(ColumnTable& columns, const ColumnSet& keys) : columns_(columns), keys_(keys) {}

  bool add(const plan::Measure& measure) {
    const AggregateCall& call = measure.call;
    if (!std::ranges::all_of(call.arguments, &Expr::is_deterministic)) return false;
    Expr result;
    if (call.function == "count" || call.function == "sum") result = merged(call, "sum");
    if (call.function == "min" || call.function == "max" || call.function == "any_value")
      result = merged(call, call.function);
    if (call.function == "avg") result = average(call);
    if (result) split.results.push_back({measure.id, result});
    return static_cast<bool>(result);
  }

  SplitMeasures split;

 private:
  Expr column_for(const AggregateCall& call, std::vector<plan::Measure>& measures) {
    auto found = std::ranges::find(measures, call, &plan::Measure::call);
    if (found == measures.end())
      found = measures.insert(found, {columns_.add(call.function, call.type), call});
    return columns_.reference(found->id);
  }

  /// The call's result for one of the finer groups.
  Expr lower_result(const AggregateCall& call) {
    const std::vector<Expr> conditions = branch_conditions(call);
    if (keys_.empty() || conditions.empty() || !names_only(make_and(conditions), keys_))
      return column_for(call, split.lower);
    std::vector<Expr> arguments = call.arguments[0].arguments();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (i % 2 == 0 && i + 1 < arguments.size()) continue;
      arguments[i] = adds_nothing(call.function, arguments[i])
                         ? Expr::literal(arguments[i].value(), call.type)
                         : lower_result({call.function, {arguments[i]}, call.type});
    }
    return make_call(calls::kCase, std::move(arguments));
  }

  Expr merged(const AggregateCall& call, std::string_view merging_function) {
    const Expr upper = column_for(make_aggregate_call(merging_function, {lower_result(call)}), split.upper);
    return or_result_of_no_rows(make_cast(upper, call.type), call);
  }

  Expr average(const AggregateCall& call) {
    // A sum of BIGINTs would wrap, and their average does not.
    const Expr addend = call.type.is_floating() ? make_cast(call.arguments[0], call.type) : call.arguments[0];
    const Expr quotient =
        make_call(calls::kDivide, {merged(make_aggregate_call("sum", {addend}), "sum"),
                                   merged(make_aggregate_call("count", call.arguments), "sum")});
    const bool is_exact =
        call.type.is_floating() || quotient.type().scale() >= call.type.scale() + kSpareDigits;
    return is_exact ? make_cast(quotient, call.type) : Expr();
  }

  ColumnTable& columns_;
  const ColumnSet& keys_;
};

}  // namespace

std::optional<SplitMeasures> split_measures(const std::vector<plan::Measure>& measures, ColumnTable& columns,
                                            const ColumnSet& keys) {
  MeasureSplitter splitter(columns, keys);
  if (!std::ranges::all_of(measures, [&](const plan::Measure& measure) { return splitter.add(measure); }))
    return std::nullopt;
  return std::move(splitter.split);
}

std::vector<Expr> branch_conditions(const AggregateCall& call) {
  std::vector<Expr> conditions;
  if (call.arguments.size() != 1 || !call.arguments[0].is_call(calls::kCase)) return conditions;
  const std::vector<Expr>& arguments = call.arguments[0].arguments();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (i % 2 == 0 && i + 1 < arguments.size()) {
      conditions.push_back(arguments[i]);
    } else if (!is_harmless(arguments[i])) {
      return {};
    }
  }
  return conditions;
}

Plan group_by_columns(const Plan& input, const ColumnSet& keys, std::vector<plan::Measure> measures,
                      const ColumnTable& columns) {
  plan::Aggregate aggregate{.measures = std::move(measures)};
  for (const ColumnId id : input.outputs()) {
    if (keys.contains(id)) aggregate.keys.push_back({id, columns.reference(id)});
  }
  return Plan(std::move(aggregate), {input});
}

}  // namespace jaldi
