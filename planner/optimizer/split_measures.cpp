#include "planner/optimizer/split_measures.h"

#include <algorithm>

#include "operators/expression/logic.h"
#include "planner/plan/rewrite.h"

namespace jaldi {
namespace {

// Rounding a quotient twice gives what rounding once does, if the first keeps more extra digits than the
// count has.
constexpr int kSpareDigits = 12;

class MeasureSplitter {
 public:
  explicit MeasureSplitter(ColumnTable& columns) : columns_(columns) {}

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
  Expr merged(const AggregateCall& call, std::string_view merging_function) {
    const auto index = std::ranges::find(split.lower, call, &plan::Measure::call) - split.lower.begin();
    if (index == std::ssize(split.lower)) {
      split.lower.push_back({columns_.add(call.function, call.type), call});
      AggregateCall merge =
          make_aggregate_call(merging_function, {columns_.reference(split.lower.back().id)});
      split.upper.push_back({columns_.add(call.function, merge.type), std::move(merge)});
    }
    return or_result_of_no_rows(make_cast(columns_.reference(split.upper[index].id), call.type), call);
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
};

}  // namespace

std::optional<SplitMeasures> split_measures(const std::vector<plan::Measure>& measures,
                                            ColumnTable& columns) {
  MeasureSplitter splitter(columns);
  if (!std::ranges::all_of(measures, [&](const plan::Measure& measure) { return splitter.add(measure); }))
    return std::nullopt;
  return std::move(splitter.split);
}

}  // namespace jaldi
