#include "operators/expression/row_function.h"

#include "operators/expression/row_kernel.h"
#include "runtime/columns/column_builder.h"
#include "runtime/columns/tabulate.h"

namespace jaldi {

CallRow::CallRow(const KernelInput& input, std::vector<Prepared>& prepared)
    : type_(input.type),
      storage_(type_.storage()),
      rows_(input.rows),
      prepared_(prepared),
      result_{.values = Buffer::zeroed(rows_ * width_of(storage_)), .validity = make_bitmap(rows_, false)},
      values_(result_.values.data<std::byte>()),
      validity_(result_.validity.data<std::uint64_t>()) {
  for (const Column& given : input.arguments) {
    const Column column = plain_operand(given);
    arguments_.push_back({column, column.storage(), column.base().values<std::byte>(),
                          column.is_flat() ? ~std::size_t{0} : 0});
  }
  prepared.resize(2 * (arguments_.size() + 1));
  for (Prepared& place : prepared) place.is_settled = false;
}

Int128 CallRow::wide(std::size_t argument) const {
  switch (arguments_[argument].storage) {
    case Storage::kInt8: return native<std::int8_t>(argument);
    case Storage::kInt16: return native<std::int16_t>(argument);
    case Storage::kInt32: return native<std::int32_t>(argument);
    case Storage::kInt64: return native<std::int64_t>(argument);
    default: return native<Int128>(argument);
  }
}

double CallRow::floating(std::size_t argument) const {
  return arguments_[argument].storage == Storage::kFloat ? native<float>(argument) : native<double>(argument);
}

bool CallRow::is_stale(Prepared& place, std::size_t first, std::size_t count) {
  std::string key;
  place.is_settled = true;
  for (std::size_t i = first; i < first + count; ++i) {
    const Argument& argument = arguments_[i];
    place.is_settled &= argument.row_mask == 0;
    const std::size_t width = width_of(argument.storage);
    const std::string_view bytes =
        argument.storage == Storage::kString
            ? text(i)
            : std::string_view(
                  reinterpret_cast<const char*>(argument.values) + (row_ & argument.row_mask) * width, width);
    key += is_null(i) ? "-" : std::to_string(bytes.size()).append(":").append(bytes);
  }
  if (key != place.key) place.value.reset();
  place.key = std::move(key);
  return !place.value;
}

template <typename T>
void CallRow::store(const T& value) {
  reinterpret_cast<T*>(values_)[row_] = value;
  validity_[row_ / 64] |= std::uint64_t{1} << row_ % 64;
  ++given_;
}

void CallRow::give_text(std::string_view text) {
  // A string always has room for an inline value's bytes.
  if (text.size() <= StringRef::kInlineSize && text.data() == buffer_.data())
    return store(StringRef::from_padded(text.data(), text.size()));
  check_text_size(text.size());
  store(arena_.copy(text));
}

void CallRow::give_piece(std::string_view piece) {
  shares_text_ = true;
  store(StringRef::from_padded(piece.data(), piece.size()));
}

void CallRow::give_integer(Int128 value) {
  visit_width(storage_, [&]<typename T>() { store(static_cast<T>(value)); });
}

void CallRow::give_floating(double value) {
  storage_ == Storage::kFloat ? store(static_cast<float>(value)) : store(value);
}

void CallRow::give_value(Value value) {
  values_given_.resize(rows_);
  values_given_[row_] = std::move(value);
}

Column CallRow::finish() {
  if (type_.is_nested()) values_given_.resize(rows_);
  if (!values_given_.empty()) return column_of(type_, values_given_);
  if (given_ == rows_) result_.validity = {};
  result_.string_data = arena_.blocks();
  if (shares_text_) share_string_data(column(0), result_);
  return storage_ == Storage::kInt128 ? narrowest_column(type_, rows_, std::move(result_))
                                      : Column::flat(type_, rows_, std::move(result_));
}

class RowByRow {
 public:
  RowByRow(RowFunction function, bool strict) : function_(function), strict_(strict) {}

  Column operator()(const KernelInput& input) {
    CallRow row(input, prepared_);
    const Buffer wanted = strict_ ? combined_validity(input.arguments, input.rows) : Buffer();
    const std::uint64_t* bits = wanted.data<std::uint64_t>();
    for (; row.row_ < input.rows; ++row.row_) {
      if (!bits || test_bit(bits, row.row_)) function_(row);
    }
    return row.finish();
  }

 private:
  RowFunction function_;
  bool strict_;
  std::vector<CallRow::Prepared> prepared_;
};

Kernel row_by_row(RowFunction function, bool strict) { return RowByRow(function, strict); }

}  // namespace jaldi
