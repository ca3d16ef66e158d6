#include "operators/expression/plain_values.h"

#include <bit>
#include <utility>

#include "operators/expression/text_parsing.h"

namespace jaldi {
namespace {

/// Gathers a column's values in 64 bits for as long as they fit.
class ParsedValues {
 public:
  ParsedValues(const Type& type, std::size_t rows)
      : type_(type),
        rows_(rows),
        storage_(type.storage() == Storage::kInt128 ? Storage::kInt64 : type.storage()),
        values_(Buffer::allocate(rows * width_of(storage_))) {}

  void set_plain(std::size_t first, std::size_t count, const PlainValues& plain) {
    if (storage_ == Storage::kFloat) {
      const auto to_float = [](std::int64_t bits) { return static_cast<float>(std::bit_cast<double>(bits)); };
      std::transform(plain.bits.begin(), plain.bits.begin() + count, values_.data<float>() + first, to_float);
      return;
    }
    visit_width(storage_,
                [&]<typename T>() { std::copy_n(plain.bits.begin(), count, values_.data<T>() + first); });
  }

  void set(std::size_t row, const Value& value) {
    if (storage_ != type_.storage() && value.as_integer() != value.as<std::int64_t>()) {
      values_ = Column::flat(type_, rows_, {.values = values_, .narrow = true}).flatten().parts().values;
      storage_ = Storage::kInt128;
    }
    visit_primitive(storage_, [&]<typename T>() { values_.data<T>()[row] = value.as<T>(); });
  }

  Column build(Buffer validity) && {
    if (count_set_bits(validity.data<std::uint64_t>(), rows_) == rows_) validity = {};
    return Column::flat(type_, rows_,
                        {.values = std::move(values_),
                         .validity = std::move(validity),
                         .narrow = storage_ != type_.storage()});
  }

 private:
  const Type& type_;
  std::size_t rows_;
  Storage storage_;
  Buffer values_;
};

}  // namespace

Value parse_value(std::string_view text, const Type& type) {
  switch (type.kind()) {
    case TypeKind::kTinyInt: return value_or_null(parse_integer<std::int8_t>(text));
    case TypeKind::kSmallInt: return value_or_null(parse_integer<std::int16_t>(text));
    case TypeKind::kInt: return value_or_null(parse_integer<std::int32_t>(text));
    case TypeKind::kBigInt: return value_or_null(parse_integer(text));
    case TypeKind::kFloat: return value_or_null(parse_float(text));
    case TypeKind::kDouble: return value_or_null(parse_double(text));
    case TypeKind::kDecimal: return value_or_null(parse_decimal(text, type.precision(), type.scale()));
    case TypeKind::kDate: return value_or_null(parse_date(text));
    case TypeKind::kIntervalYearMonth: return value_or_null(parse_year_month_interval(text));
    case TypeKind::kIntervalDayTime: return value_or_null(parse_day_time_interval(text));
    default: internal_error("no one parser for " + type.to_string());
  }
}

Column parse_heads(std::size_t rows, const Type& type, const PlainSpelling& spelling,
                   absl::FunctionRef<void(std::size_t, std::size_t, TextHeads&)> copy_heads,
                   absl::FunctionRef<Value(std::size_t)> parse_row) {
  if (type.kind() == TypeKind::kVoid) return Column::constant(type, Value(), rows);
  ParsedValues values(type, rows);
  Buffer validity = Buffer::of<std::uint64_t>(bitmap_words(rows));
  TextHeads heads;
  PlainValues plain;
  for (std::size_t first = 0; first < rows; first += TextHeads::kRows) {
    const std::size_t count = std::min(TextHeads::kRows, rows - first);
    copy_heads(first, count, heads);
    for (std::size_t i = count; i % 64 != 0; ++i) heads.sizes[i] = 0;
    read_plain_values(heads, bitmap_words(count), type, spelling, plain);
    values.set_plain(first, count, plain);
    for (std::size_t word = 0; word < bitmap_words(count); ++word) {
      std::uint64_t valid = plain.is_plain[word];
      for (std::uint64_t others = ~(valid | plain.is_null[word]); others != 0; others &= others - 1) {
        const std::size_t row = first + 64 * word + std::countr_zero(others);
        const Value value = parse_row(row);
        if (value.is_null()) continue;
        values.set(row, value);
        valid |= others & -others;
      }
      validity.data<std::uint64_t>()[first / 64 + word] = valid;
    }
  }
  return std::move(values).build(std::move(validity));
}

}  // namespace jaldi
