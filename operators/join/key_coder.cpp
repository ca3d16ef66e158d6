#include "operators/join/key_coder.h"

#include "runtime/columns/hash.h"
#include "runtime/columns/validity.h"

namespace jaldi {
namespace {

constexpr Int128 kMaxRange = Int128{1} << 62;

/// Values outside the build side's range wrap round to numbers above all of its own.
template <typename T>
KeyCode offset_from(T value, std::int64_t min) {
  if constexpr (std::is_same_v<T, Int128>) {
    if (value != static_cast<std::int64_t>(value)) return kNoCode;
  }
  return static_cast<KeyCode>(value) - static_cast<KeyCode>(min);
}

template <typename T>
void write_offsets(const Column& column, std::int64_t min, KeyCode* __restrict offsets) {
  const T* values = column.base().values<T>();
  const std::size_t rows = column.size();
  if (column.is_flat()) {
    for (std::size_t row = 0; row < rows; ++row) offsets[row] = offset_from(values[row], min);
  } else if (const RowId* indices = column.indices()) {
    for (std::size_t row = 0; row < rows; ++row) offsets[row] = offset_from(values[indices[row]], min);
  } else {
    std::fill_n(offsets, rows, offset_from(values[0], min));
  }
}

void overwrite_nulls(const Column& column, KeyCode code, KeyCode* codes) {
  for_each_null(column, [=](std::size_t row) { codes[row] = code; });
}

}  // namespace

std::vector<Column> key_columns(const Batch& batch, JoinSide side, std::span<const JoinKey> keys) {
  std::vector<Column> columns;
  for (const JoinKey& key : keys) columns.push_back(key_column(batch, side, key));
  return columns;
}

KeyCoder::KeyCoder(const JoinSpec& spec, std::span<const JoinKey> keys, std::span<const ColumnExtent> extents)
    : keys_(keys) {
  Int128 range = 1;
  for (const JoinKey& key : keys) {
    if (!is_integer_storage(spec.build_columns[key.build].type().storage())) return;
    const std::optional<Digit> digit = digit_for(key, extents[key.build]);
    if (!digit) return;
    range *= digit->radix();
    if (range > kMaxRange) return;
    digits_.push_back(*digit);
  }
  range_ = static_cast<KeyCode>(range);
}

std::optional<KeyCoder::Digit> KeyCoder::digit_for(const JoinKey& key, const ColumnExtent& extent) {
  Digit digit{.has_null = key.null_safe && extent.has_nulls};
  if (extent.min > extent.max) return digit;
  digit.min = static_cast<std::int64_t>(extent.min);
  const auto max = static_cast<std::int64_t>(extent.max);
  if (digit.min != extent.min || max != extent.max || extent.max - extent.min >= kMaxRange) return {};
  digit.values = max - digit.min + 1;
  return digit;
}

const KeyCode* KeyCoder::encode(const Batch& batch, JoinSide side, Scratch<KeyCode>& scratch) const {
  KeyCode* codes = scratch.get(batch.rows * (keys_.size() > 1 ? 2 : 1));
  if (range_) {
    pack(batch, side, codes);
  } else {
    hash(batch, side, codes);
  }
  return codes;
}

void KeyCoder::write_digits(const Column& column, const Digit& digit, KeyCode* digits) {
  visit_integer(column.storage(), [&]<typename T>() { write_offsets<T>(column, digit.min, digits); });
  if (digit.has_null) std::replace(digits, digits + column.size(), digit.values, kNoCode);
  overwrite_nulls(column, digit.has_null ? digit.values : kNoCode, digits);
}

// The first key is the most significant, so that rows clustered on it have neighbouring codes.
void KeyCoder::pack(const Batch& batch, JoinSide side, KeyCode* codes) const {
  const std::size_t rows = batch.rows;
  if (keys_.empty()) {
    std::fill_n(codes, rows, 0);
    return;
  }
  write_digits(key_column(batch, side, keys_[0]), digits_[0], codes);
  KeyCode range = digits_[0].radix();
  KeyCode* digits = codes + rows;
  for (std::size_t key = 1; key < keys_.size(); ++key) {
    write_digits(key_column(batch, side, keys_[key]), digits_[key], digits);
    const KeyCode radix = digits_[key].radix();
    for (std::size_t row = 0; row < rows; ++row) {
      const KeyCode is_inside = (codes[row] < range) & (digits[row] < radix);
      codes[row] = (codes[row] * radix + digits[row]) | (is_inside - 1);
    }
    range *= radix;
  }
}

void KeyCoder::hash(const Batch& batch, JoinSide side, KeyCode* codes) const {
  hash_columns(key_columns(batch, side, keys_), batch.rows, codes);
  // No hash may be kNoCode.
  for (std::size_t row = 0, rows = batch.rows; row < rows; ++row) codes[row] >>= 1;
  for (const JoinKey& key : keys_) {
    if (!key.null_safe) overwrite_nulls(key_column(batch, side, key), kNoCode, codes);
  }
}

}  // namespace jaldi
