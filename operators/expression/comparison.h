#pragma once

#include <optional>

#include "operators/expression/expr.h"
#include "operators/expression/selection.h"

namespace jaldi {

/// Values compare as compare_keys orders them. That order is total, so each comparison has an exact opposite.
enum class Comparison : std::uint8_t { kEqual, kNotEqual, kLess, kGreaterEqual, kGreater, kLessEqual };

/// The names of the calls, in the order of Comparison.
inline constexpr std::array kComparisonNames{calls::kEqual,        calls::kNotEqual, calls::kLess,
                                             calls::kGreaterEqual, calls::kGreater,  calls::kLessEqual};

std::optional<Comparison> comparison_of(const Expr& expr);

/// NOT (a < b) is a >= b.
Comparison negated(Comparison comparison);

/// a < b is b > a.
Comparison mirrored(Comparison comparison);

/// Needs no branch, as two words hold all of an inline string.
inline bool equals_inline(const StringRef& text, const StringRef& inline_text) {
  return ((text.head() ^ inline_text.head()) | (text.tail() ^ inline_text.tail())) == 0;
}

/// The rows in which neither is NULL and the comparison holds. The columns have one type.
std::size_t select_compared(Comparison comparison, const Column& left, const Column& right, Selection rows,
                            RowId* out);

/// The rows in which low <= value <= high. The bounds are constants of the column's type, and not NULL.
std::size_t select_between(const Column& values, const Column& low, const Column& high, Selection rows,
                           RowId* out);

}  // namespace jaldi
