#include "planner/statistics/selectivity.h"

#include <algorithm>
#include <unordered_map>

#include "operators/expression/logic.h"

namespace jaldi {
namespace {

// Guesses for when the footers say nothing.
constexpr double kUnknownTest = 0.5;
constexpr double kUnknownBound = 0.3;
constexpr double kPattern = 0.1;
// A column without statistics looks unique, but one that is compared with a constant seldom is.
constexpr double kUnknownEquality = 0.02;

/// value < limit or value > limit, with equality left aside.
struct Bound {
  Expr value;
  double limit;
  bool is_upper;
};

bool is_ordering(const Expr& term) {
  return term.is_call(calls::kLess) || term.is_call(calls::kLessEqual) || term.is_call(calls::kGreater) ||
         term.is_call(calls::kGreaterEqual);
}

std::optional<Bound> as_bound(const Expr& term, const EstimateOf& estimate_of) {
  if (!is_ordering(term)) return std::nullopt;
  const bool literal_first = term.arguments()[0].is_literal();
  const Expr& value = term.arguments()[literal_first ? 1 : 0];
  const Expr& literal = term.arguments()[literal_first ? 0 : 1];
  const auto limit = literal.is_literal() ? position_of(literal.value()) : std::nullopt;
  if (!limit || !estimate_of(value).range) return std::nullopt;
  const bool is_less = term.is_call(calls::kLess) || term.is_call(calls::kLessEqual);
  const bool is_inclusive = term.is_call(calls::kLessEqual) || term.is_call(calls::kGreaterEqual);
  const bool is_upper = is_less != literal_first;
  const double step = is_inclusive || value.type().is_floating() ? 0 : 1;
  return Bound{value, is_upper ? *limit - step : *limit + step, is_upper};
}

double equality_selectivity(const Expr& value, const EstimateOf& estimate_of) {
  const ColumnEstimate estimate = estimate_of(value);
  const bool is_guess = !estimate.range && estimate.distinct >= estimate.source_rows;
  return std::max(is_guess ? kUnknownEquality : 0, 1 / estimate.distinct) * (1 - estimate.null_fraction);
}

// The bounds of one value are taken together, and all else as independent.
double conjunction_selectivity(const Expr& condition, const EstimateOf& estimate_of) {
  double result = 1;
  std::unordered_map<Expr, ColumnEstimate::Range> accepted;
  for (const Expr& term : split_and(condition)) {
    if (const auto bound = as_bound(term, estimate_of)) {
      auto& range = accepted.try_emplace(bound->value, *estimate_of(bound->value).range).first->second;
      range = bound->is_upper ? ColumnEstimate::Range{range.min, std::min(range.max, bound->limit)}
                              : ColumnEstimate::Range{std::max(range.min, bound->limit), range.max};
    } else {
      result *= is_ordering(term) ? kUnknownBound : selectivity(term, estimate_of);
    }
  }
  for (const auto& [value, range] : accepted) {
    const ColumnEstimate estimate = estimate_of(value);
    const double whole = estimate.range->max - estimate.range->min;
    const double step = whole > 0 ? whole / std::max(1.0, estimate.distinct - 1) : 1;
    // Never quite none: the range comes from a sample.
    result *= std::max(0.001, (range.max - range.min + step) / (whole + step)) * (1 - estimate.null_fraction);
  }
  return result;
}

}  // namespace

double selectivity(const Expr& condition, const EstimateOf& estimate_of) {
  if (condition.is_literal()) return condition == Expr::boolean(true) ? 1 : 0;
  if (condition.is_call(calls::kAnd) || is_ordering(condition))
    return conjunction_selectivity(condition, estimate_of);
  const auto& arguments = condition.arguments();
  if (condition.is_call(calls::kOr)) {
    double none = 1;
    for (const Expr& alternative : arguments) none *= 1 - selectivity(alternative, estimate_of);
    return 1 - none;
  }
  if (condition.is_call(calls::kNot)) return std::max(0.05, 1 - selectivity(arguments[0], estimate_of));
  if (condition.is_call(calls::kEqual) || condition.is_call(calls::kNullSafeEqual) ||
      condition.is_call(calls::kNotEqual)) {
    const double equal = std::min(equality_selectivity(arguments[0], estimate_of),
                                  equality_selectivity(arguments[1], estimate_of));
    return condition.is_call(calls::kNotEqual) ? std::max(0.05, 1 - equal) : equal;
  }
  if (condition.is_call(calls::kIn)) {
    return std::min(
        1.0, equality_selectivity(arguments[0], estimate_of) * static_cast<double>(arguments.size() - 1));
  }
  if (condition.is_call(calls::kIsNull)) return std::max(0.01, estimate_of(arguments[0]).null_fraction);
  if (condition.is_call(calls::kIsNotNull)) return 1 - estimate_of(arguments[0]).null_fraction;
  return condition.is_call(calls::kLike) ? kPattern : kUnknownTest;
}

}  // namespace jaldi
