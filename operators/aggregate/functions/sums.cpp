// Counts, sums and means.

#include <algorithm>

#include "operators/aggregate/aggregate_function.h"
#include "operators/aggregate/functions/one_argument.h"
#include "operators/aggregate/kernels.h"
#include "operators/expression/decimal.h"
#include "operators/expression/logic.h"
#include "operators/expression/row_kernel.h"

namespace jaldi {
namespace {

constexpr auto kPlus = [](auto& sum, auto value) { sum += value; };

/// Counts the rows in which no argument is NULL.
class Count final : public Accumulator {
 public:
  [[nodiscard]] Type state_type() const override { return TypeKind::kBigInt; }

  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    counts_.resize(rows.group_count);
    std::int64_t* counts = counts_.data();
    const GroupId* groups = rows.groups;
    if (rows.by_group.empty()) {
      prefetch_states(rows, counts);
      for (const GroupId group : std::span(groups, rows.rows)) ++counts[group];
    }
    for (const GroupRows& group : rows.by_group)
      counts[group.group] += static_cast<std::int64_t>(group.count);
    if (const Buffer validity = combined_validity(arguments, rows.rows))
      for_each_bit<false>(validity.data<std::uint64_t>(), rows.rows,
                          [=](std::size_t row) { --counts[groups[row]]; });
  }

  void merge(const GroupedRows& rows, const Column& states) override {
    counts_.resize(rows.group_count);
    fold_values<std::int64_t>(rows, states, counts_.data(), kPlus);
  }

  Column states(GroupRange range) override {
    return Column::flat(state_type(), range.count,
                        {.values = Buffer::copy_of<std::int64_t>({&counts_[range.first], range.count})});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override { return bytes_of(counts_); }

 private:
  std::vector<std::int64_t> counts_;
};

/// Adds in the order of the rows, so that one driver's digits are Hive's.
class DoubleSum final : public Accumulator {
 public:
  [[nodiscard]] Type state_type() const override { return TypeKind::kDouble; }
  void add(const GroupedRows& rows, std::span<const Column> arguments) override { merge(rows, arguments[0]); }

  void merge(const GroupedRows& rows, const Column& values) override {
    sums_.resize(rows.group_count);
    with_values_.note(rows, values);
    fold_values<double>(rows, values, sums_.data(), kPlus);
  }

  Column states(GroupRange range) override {
    return Column::flat(state_type(), range.count,
                        {.values = Buffer::copy_of<double>({&sums_[range.first], range.count}),
                         .validity = with_values_.validity(range)});
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return bytes_of(sums_) + with_values_.allocated_bytes();
  }

 private:
  std::vector<double> sums_;
  GroupsWithValues with_values_;
};

/// The exact sum of integers or decimals, as low + high * 2^64. Rows are added in 64 bits, and the high
/// parts exist only once some sum has left that range. A state is NULL for no values, and kOverflowed for a
/// sum that not even 128 bits hold.
class ExactSum final : public Accumulator {
 public:
  explicit ExactSum(int scale) : type_(Type::decimal(Type::kMaxPrecision, scale)) {}

  [[nodiscard]] Type state_type() const override { return type_; }
  void add(const GroupedRows& rows, std::span<const Column> arguments) override { merge(rows, arguments[0]); }

  void merge(const GroupedRows& rows, const Column& values) override {
    lows_.resize(rows.group_count);
    if (!highs_.empty()) highs_.resize(rows.group_count);
    with_values_.note(rows, values);
    prefetch_states(rows, lows_.data());
    switch (values.storage()) {
      case Storage::kInt32: return add_narrow<std::int32_t>(rows, values);
      case Storage::kInt64: return add_narrow<std::int64_t>(rows, values);
      default:
        return for_each_value<Int128>(rows, values,
                                      [this](GroupId group, Int128 value) { add_wide(group, value); });
    }
  }

  Column states(GroupRange range) override {
    Buffer validity = with_values_.validity(range);
    if (highs_.empty() || std::ranges::count(std::span(&highs_[range.first], range.count), 0) ==
                              static_cast<std::ptrdiff_t>(range.count)) {
      return Column::flat(type_, range.count,
                          {.values = Buffer::copy_of<std::int64_t>({&lows_[range.first], range.count}),
                           .validity = std::move(validity),
                           .narrow = true});
    }
    return tabulate_column<Int128>(type_, range.count, std::move(validity),
                                   [&](std::size_t row) { return total(range.first + row); });
  }

  [[nodiscard]] std::size_t allocated_bytes() const override {
    return bytes_of(lows_, highs_) + with_values_.allocated_bytes();
  }

 private:
  static constexpr Int128 kOverflowed = ~UInt128{0} >> 1;
  // Too far out for later rows to bring back.
  static constexpr Int128 kOverflowedHigh = Int128{1} << 125;
  // kProvenRows values in [-kSmall, kSmall) cannot overflow 64 bits.
  static constexpr std::uint64_t kSmall = 1ULL << 47;
  static constexpr std::size_t kProvenRows = 1 << 16;

  /// A wrapping sum, with the evidence that it did not wrap.
  struct QuickSum {
    std::int64_t sum = 0;
    std::uint64_t offset_bits = 0;
  };

  template <typename T>
  void add_narrow(const GroupedRows& rows, const Column& values) {
    if (rows.by_group.empty()) {
      return for_each_value<T>(rows, values, [this, lows = lows_.data()](GroupId group, std::int64_t value) {
        add_low(lows, group, value);
      });
    }
    const Column addends = values.may_have_nulls() ? with_nulls_as(values, T{0}) : values;
    for (const GroupRows& group : rows.by_group) add_wide(group.group, sum_of_group<T>(group, addends));
  }

  template <typename T>
  static Int128 sum_of_group(const GroupRows& group, const Column& values) {
    const QuickSum quick = fold_group<T>(group, values, QuickSum{}, [](QuickSum& state, std::int64_t value) {
      state.sum += value;
      if constexpr (sizeof(T) == sizeof(value)) state.offset_bits |= value + kSmall;
    });
    if (quick.offset_bits < 2 * kSmall && group.count <= kProvenRows) return quick.sum;
    return fold_group<T>(group, values, Int128{0}, kPlus);
  }

  void add_low(std::int64_t* lows, GroupId group, std::int64_t value) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(lows[group], value, &sum)) [[unlikely]] {
      high(group) += value < 0 ? -1 : 1;
    }
    lows[group] = sum;
  }

  void add_wide(GroupId group, Int128 value) {
    const auto low = static_cast<std::int64_t>(value);
    add_low(lows_.data(), group, low);
    if (value == low) return;
    Int128& sum = high(group);
    sum = value == kOverflowed ? kOverflowedHigh : sum + (value >> 64) + (low < 0);
  }

  Int128& high(GroupId group) {
    if (highs_.empty()) highs_.resize(lows_.size());
    return highs_[group];
  }

  [[nodiscard]] Int128 total(std::size_t group) const {
    const std::int64_t low = lows_[group];
    const Int128 top = highs_[group] - (low < 0);
    return fits_int64(top) ? top << 64 | static_cast<std::uint64_t>(low) : kOverflowed;
  }

  Type type_;
  std::vector<std::int64_t> lows_;
  std::vector<Int128> highs_;
  GroupsWithValues with_values_;
};

std::unique_ptr<Accumulator> make_count(std::span<const Type> /*types*/) { return std::make_unique<Count>(); }

std::unique_ptr<Accumulator> make_sum(std::span<const Type> types) {
  if (types[0].is_floating()) return std::make_unique<DoubleSum>();
  return std::make_unique<ExactSum>(types[0].scale());
}

/// Leaves INT, BIGINT, DECIMAL or DOUBLE, and returns that type.
Type cast_addend(std::string_view name, Expr& argument) {
  const Type type = argument.type();
  if (type.kind() == TypeKind::kTinyInt || type.kind() == TypeKind::kSmallInt) {
    argument = make_cast(argument, TypeKind::kInt);
  } else if (!type.is_integer() && type.kind() != TypeKind::kDecimal) {
    argument = double_argument(name, argument);
  }
  return argument.type();
}

Type bind_sum(std::string_view name, std::vector<Expr>& arguments) {
  const Type type = cast_addend(name, arguments[0]);
  if (type.kind() != TypeKind::kDecimal) return type.is_integer() ? TypeKind::kBigInt : TypeKind::kDouble;
  return Type::decimal(std::min(type.precision() + 10, Type::kMaxPrecision), type.scale());
}

template <std::size_t kAveraged>
Type bind_avg(std::string_view name, std::vector<Expr>& arguments) {
  for (Expr& argument : arguments) cast_addend(name, argument);
  const Type& type = arguments[kAveraged].type();
  if (type.kind() != TypeKind::kDecimal) return TypeKind::kDouble;
  const int whole_digits = type.precision() - type.scale();
  const int scale = std::min(type.scale() + 4, Type::kMaxPrecision - whole_digits);
  return Type::decimal(whole_digits + scale, scale);
}

/// The DECIMAL column of `value_at(row)` for the rows that have a sum; NULL for what does not fit.
template <typename ValueAt>
Column decimal_results(const Column& sums, const Type& type, ValueAt value_at) {
  const Column wide = sums.flatten();
  std::vector<Int128> values(sums.size());
  Buffer validity = validity_from(sums.size(), [&](std::size_t row) {
    const Int128 sum = wide.values<Int128>()[row];
    if (wide.is_null(row) || !fits_precision(sum, Type::kMaxPrecision)) return false;
    const std::optional<Int128> value = within_precision(value_at(sum, row), type.precision());
    values[row] = value.value_or(0);
    return value.has_value();
  });
  const auto at = [&](std::size_t row) { return values[row]; };
  return std::ranges::all_of(values, fits_int64)
             ? tabulate_column<std::int64_t>(type, sums.size(), std::move(validity), at)
             : tabulate_column<Int128>(type, sums.size(), std::move(validity), at);
}

Column finish_sum(std::span<const Column> states, const Type& type) {
  const Column& sums = states[0];
  if (type.is_floating()) return sums;
  if (sums.storage() == Storage::kInt64) {
    const auto fits = [&](std::int64_t sum) { return fits_precision(sum, type.precision()); };
    if (type.is_integer() || type.storage() == Storage::kInt128 ||
        std::ranges::all_of(std::span(sums.values<std::int64_t>(), sums.size()), fits)) {
      return sums.with_type(type);
    }
  }
  if (type.is_integer()) {
    return tabulate_column<std::int64_t>(type, sums.size(), sums.parts().validity,
                                         [&](std::size_t row) { return sums.values<Int128>()[row]; });
  }
  return decimal_results(sums, type, [](Int128 sum, std::size_t /*row*/) { return sum; });
}

Column finish_avg(std::span<const Column> states, const Type& type) {
  const Column& sums = states[0];
  const auto* counts = states[1].values<std::int64_t>();
  if (type.kind() == TypeKind::kDecimal) {
    return decimal_results(sums, type, [&](Int128 sum, std::size_t row) {
      return divide_decimals({sum, sums.type().scale()}, {counts[row], 0}, type.scale());
    });
  }
  const auto divide = [&](const auto* values) {
    return tabulate_column<double>(type, sums.size(), sums.parts().validity, [&](std::size_t row) {
      return static_cast<double>(values[row]) / static_cast<double>(counts[row]);
    });
  };
  if (sums.storage() == Storage::kDouble) return divide(sums.values<double>());
  return sums.storage() == Storage::kInt64 ? divide(sums.values<std::int64_t>())
                                           : divide(sums.values<Int128>());
}

}  // namespace

AggregateFunctions sum_functions() {
  return {
      {"count", bind_count, {make_count}, nullptr, Value::integer(0), 0, AggregateFunction::kAnyNumber},
      {"sum", bind_sum, {make_sum}, finish_sum},
      {"avg", bind_avg<0>, {make_sum, make_count}, finish_avg},
      {"regr_count", bind_count, {make_count}, nullptr, Value::integer(0), 2, 2},
      {"regr_avgy", bind_avg<0>, {make_on_argument<0, make_sum>, make_count}, finish_avg, {}, 2, 2},
      {"regr_avgx", bind_avg<1>, {make_on_argument<1, make_sum>, make_count}, finish_avg, {}, 2, 2},
  };
}

}  // namespace jaldi
