#pragma once

#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "operators/expression/decimal.h"
#include "operators/expression/scalar_function.h"
#include "runtime/columns/string_arena.h"

// Turns a function of one row into a kernel. The function is not called for rows with a NULL argument.
//
// Its parameters are bool, the fixed-width integers, float, double, std::string_view, Decimal or the structs
// below. It returns one of them, or a std::optional for NULL, with two differences: a DECIMAL is returned as
// its unscaled Int128, and a std::string_view must be a piece of an argument, whose bytes the result shares.
// A function that makes new text takes a TextBuffer first, and returns it as a NewText.

namespace jaldi {

struct Date {
  std::int32_t days;
};
struct Timestamp {
  Int128 nanos;
};
struct YearMonthInterval {
  std::int32_t months;
};
struct DayTimeInterval {
  Int128 nanos;
};
struct Bytes {
  std::string_view bytes;
};
/// Empty at the start of each row.
using TextBuffer = std::string&;
/// Copied into the result.
struct NewText {
  std::string_view text;
};

/// Flat or constant, and not narrow.
Column wide_operand(const Column& column);
/// Flat or constant, and narrow if it was.
Column plain_operand(const Column& column);
/// The rows in which no column is NULL; no bitmap if that is all of them.
Buffer combined_validity(std::span<const Column> columns, std::size_t rows);
/// Lets `parts` point at the long strings of `source`.
void share_string_data(const Column& source, FlatParts& parts);
/// Throws kLimit for a computed string of more than 1 GiB.
void check_text_size(std::size_t bytes);

/// Reads a column that is flat or constant. T is the type of its storage.
template <typename T>
class Operand {
 public:
  explicit Operand(const Column& column)
      : values_(column.base().values<T>()), row_mask_(column.is_flat() ? ~std::size_t{0} : 0) {}
  const T& operator[](std::size_t row) const { return values_[row & row_mask_]; }

 private:
  const T* values_;
  std::size_t row_mask_;
};

namespace row_kernel {

template <typename T>
struct Unwrapped {
  using type = T;
};
template <typename T>
struct Unwrapped<std::optional<T>> {
  using type = T;
};

template <typename T, typename... Options>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Options> || ...);
template <typename T>
inline constexpr bool kIsText = kIsOneOf<T, std::string_view, NewText, Bytes>;

template <typename T>
consteval TypeKind kind_of() {
  using enum TypeKind;
  if (kIsOneOf<T, bool>) return kBoolean;
  if (kIsOneOf<T, std::int8_t>) return kTinyInt;
  if (kIsOneOf<T, std::int16_t>) return kSmallInt;
  if (kIsOneOf<T, std::int32_t>) return kInt;
  if (kIsOneOf<T, std::int64_t>) return kBigInt;
  if (kIsOneOf<T, Decimal>) return kDecimal;
  if (kIsOneOf<T, float>) return kFloat;
  if (kIsOneOf<T, double>) return kDouble;
  if (kIsOneOf<T, std::string_view, NewText>) return kString;
  if (kIsOneOf<T, Bytes>) return kBinary;
  if (kIsOneOf<T, Date>) return kDate;
  if (kIsOneOf<T, Timestamp>) return kTimestamp;
  if (kIsOneOf<T, YearMonthInterval>) return kIntervalYearMonth;
  if (kIsOneOf<T, DayTimeInterval>) return kIntervalDayTime;
  internal_error("no SQL type for a function's parameter or result");
}

/// How a column holds a T.
template <typename T>
using Held = std::conditional_t<kIsText<T>, StringRef, T>;

template <typename T>
struct Reader {
  explicit Reader(const Column& column) : values(column) {}
  T operator[](std::size_t row) const {
    if constexpr (kIsText<T>) {
      return T{values[row].view()};

    } else {
      return values[row];
    }
  }
  Operand<Held<T>> values;
};

template <>
struct Reader<Decimal> {
  explicit Reader(const Column& column)
      : narrow(column),
        wide(column),
        is_narrow(column.storage() == Storage::kInt64),
        scale(column.type().scale()) {}
  Decimal operator[](std::size_t row) const { return {is_narrow ? narrow[row] : wide[row], scale}; }
  Operand<std::int64_t> narrow;
  Operand<Int128> wide;
  bool is_narrow;
  int scale;
};

/// The part of a kernel's work that is the same for all types, compiled once.
class Batchwork {
 public:
  Batchwork(const KernelInput& input, std::size_t result_width);
  ~Batchwork();

  [[nodiscard]] const Column& argument(std::size_t index) const { return arguments_[index]; }
  /// Null if no argument is NULL in any row.
  [[nodiscard]] const std::uint64_t* rows_to_compute() const { return wanted_.data<std::uint64_t>(); }
  template <typename T>
  [[nodiscard]] T* results() const {
    return result_.values.data<T>();
  }
  void set_null(std::size_t row);
  StringRef keep(NewText text);
  TextBuffer empty_buffer() {
    buffer_.clear();
    return buffer_;
  }
  Column finish(bool shares_text);

 private:
  const KernelInput& input_;
  std::size_t width_;
  std::vector<Column> arguments_;
  Buffer wanted_;
  FlatParts result_;
  StringArena arena_;
  std::string buffer_;
};

template <typename T>
void store(const T& value, Held<T>* results, std::size_t row, Batchwork& work) {
  if constexpr (kIsOneOf<T, std::string_view>) {
    results[row] = StringRef::from_padded(value.data(), value.size());
  } else if constexpr (kIsOneOf<T, Bytes>) {
    store(value.bytes, results, row, work);
  } else if constexpr (kIsOneOf<T, NewText>) {
    results[row] = work.keep(value);
  } else {
    results[row] = value;
  }
}

template <typename T>
void store(const std::optional<T>& value, Held<T>* results, std::size_t row, Batchwork& work) {
  value ? store(*value, results, row, work) : work.set_null(row);
}

template <bool kBuffered, typename Returned, typename... Parameters>
struct Shape {
  using Result = typename Unwrapped<Returned>::type;

  static std::array<TypeKind, sizeof...(Parameters)> parameter_kinds() { return {kind_of<Parameters>()...}; }

  template <typename Function>
  static Column run(const KernelInput& input, Function& function) {
    Batchwork work(input, sizeof(Held<Result>));
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      loop(input.rows, work, function, Reader<Parameters>(work.argument(kIndex))...);
    }(std::index_sequence_for<Parameters...>());
    return work.finish(kIsOneOf<Result, std::string_view, Bytes>);
  }

 private:
  template <typename Function>
  static void loop(std::size_t rows, Batchwork& work, Function& function,
                   const Reader<Parameters>... readers) {
    auto* const results = work.results<Held<Result>>();
    const std::uint64_t* const wanted = work.rows_to_compute();
    // Only these simplest shapes can vectorise, so only they get a second loop.
    if constexpr (sizeof...(Parameters) == 1 && std::is_arithmetic_v<Returned> &&
                  ((sizeof(Parameters) <= sizeof(double)) && ...)) {
      if (!wanted && work.argument(0).is_flat()) {
        const auto* const values = work.argument(0).values<Parameters...>();
        for (std::size_t row = 0; row < rows; ++row) results[row] = function(values[row]);
        return;
      }
    }
    for (std::size_t row = 0; row < rows; ++row) {
      if (wanted && !test_bit(wanted, row)) continue;
      if constexpr (kBuffered) {
        store(function(work.empty_buffer(), readers[row]...), results, row, work);
      } else {
        store(function(readers[row]...), results, row, work);
      }
    }
  }
};

template <typename Returned, typename... Parameters>
Shape<false, Returned, Parameters...> shape_of(Returned (*)(Parameters...));
template <typename Returned, typename... Parameters>
Shape<true, Returned, Parameters...> shape_of(Returned (*)(TextBuffer, Parameters...));
template <typename Lambda, typename Returned, typename... Parameters>
decltype(shape_of(std::declval<Returned (*)(Parameters...)>())) shape_of(Returned (Lambda::*)(Parameters...)
                                                                             const);

}  // namespace row_kernel

/// Runs a lambda for each row.
template <typename Lambda>
Column map_rows(const KernelInput& input, const Lambda& lambda) {
  return decltype(row_kernel::shape_of(&Lambda::operator()))::run(input, lambda);
}

/// The kernel of a function, which it inlines.
template <auto kFunction>
Column map_rows(const KernelInput& input) {
  const auto call = [](auto&&... arguments) { return kFunction(arguments...); };
  return decltype(row_kernel::shape_of(kFunction))::run(input, call);
}

}  // namespace jaldi
