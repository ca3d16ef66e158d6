#include "operators/expression/comparison.h"

#include "operators/expression/row_kernel.h"
#include "operators/expression/simd_kernels.h"
#include "runtime/columns/batch.h"

namespace jaldi {
namespace {

/// What every comparison comes down to, once its operands are in the right order.
struct Test {
  bool equal;
  bool inverted;
};

template <typename T>
std::size_t select_primitives(const Column& left, const Column& right, Test test, Selection rows,
                              RowId* out) {
  const Operand<T> first(left), second(right);
  const bool inverted = test.inverted;
  if (!test.equal) {
    return select_where(rows, out,
                        [=](RowId row) { return (compare_keys(first[row], second[row]) < 0) != inverted; });
  }
  return select_where(rows, out, [=](RowId row) {
    if constexpr (std::is_floating_point_v<T>)
      return (compare_keys(first[row], second[row]) == 0) != inverted;
    return (first[row] == second[row]) != inverted;
  });
}

std::size_t select_short_string(const Column& column, StringRef constant, bool inverted, Selection rows,
                                RowId* out) {
  const Operand<StringRef> strings(column);
  return select_where(rows, out,
                      [=](RowId row) { return equals_inline(strings[row], constant) != inverted; });
}

std::size_t select_plain(const Column& left, const Column& right, Test test, Selection rows, RowId* out) {
  if (left.storage() != right.storage())
    return select_plain(wide_operand(left), wide_operand(right), test, rows, out);
  if (!rows.ids && simd::can_select(left.storage())) {
    return simd::select_compared(left, right, test.equal, test.inverted, out);
  }
  if (test.equal && left.storage() == Storage::kString && !right.is_flat()) {
    const StringRef constant = *right.base().values<StringRef>();
    if (constant.is_inline()) return select_short_string(left, constant, test.inverted, rows, out);
  }
  return visit_primitive(left.storage(),
                         [&]<typename T>() { return select_primitives<T>(left, right, test, rows, out); });
}

std::size_t select_nested(const Column& left, const Column& right, Test test, Selection rows, RowId* out) {
  return select_where(rows, out, [&](RowId row) {
    const auto order = compare_rows(left, row, right, row);
    return (test.equal ? order == 0 : order < 0) != test.inverted;
  });
}

template <typename T>
std::size_t select_integers_between(const Column& column, const Column& low, const Column& high,
                                    Selection rows, RowId* out) {
  using Unsigned = std::make_unsigned_t<T>;
  const T* values = column.values<T>();
  const T least = *low.base().values<T>(), most = *high.base().values<T>();
  if (most < least) return 0;
  const auto span = static_cast<Unsigned>(most - least);
  return select_where(rows, out,
                      [=](RowId row) { return static_cast<Unsigned>(values[row] - least) <= span; });
}

}  // namespace

std::optional<Comparison> comparison_of(const Expr& expr) {
  for (std::size_t i = 0; i < kComparisonNames.size(); ++i) {
    if (expr.is_call(kComparisonNames[i])) return static_cast<Comparison>(i);
  }
  return std::nullopt;
}

Comparison negated(Comparison comparison) {
  return static_cast<Comparison>(static_cast<int>(comparison) ^ 1);
}

Comparison mirrored(Comparison comparison) {
  using enum Comparison;
  return std::array{
      kEqual, kNotEqual, kGreater, kLessEqual, kLess, kGreaterEqual}[static_cast<int>(comparison)];
}

std::size_t select_compared(Comparison comparison, const Column& left, const Column& right, Selection rows,
                            RowId* out) {
  using enum Comparison;
  if (comparison >= kGreater) return select_compared(mirrored(comparison), right, left, rows, out);
  const Test test{.equal = comparison <= kNotEqual,
                  .inverted = comparison == kNotEqual || comparison == kGreaterEqual};
  const std::size_t count = left.type().is_nested()
                                ? select_nested(left, right, test, rows, out)
                                : select_plain(plain_operand(left), plain_operand(right), test, rows, out);
  return drop_nulls(right, out, drop_nulls(left, out, count));
}

std::size_t select_between(const Column& values, const Column& low, const Column& high, Selection rows,
                           RowId* out) {
  const Column plain = plain_operand(values);
  const Storage storage = plain.storage();
  if (plain.is_flat() && storage == low.storage() && storage == high.storage()) {
    if (!rows.ids && simd::can_select(storage))
      return drop_nulls(plain, out, simd::select_between(plain, low, high, out));
    if (storage == Storage::kInt32 || storage == Storage::kInt64) {
      const auto select = storage == Storage::kInt32 ? select_integers_between<std::int32_t>
                                                     : select_integers_between<std::int64_t>;
      return drop_nulls(plain, out, select(plain, low, high, rows, out));
    }
  }
  const std::size_t count =
      select_compared(Comparison::kGreaterEqual, plain, Column::repeat(low, 0, plain.size()), rows, out);
  return select_compared(Comparison::kLessEqual, plain, Column::repeat(high, 0, plain.size()), {out, count},
                         out);
}

}  // namespace jaldi
