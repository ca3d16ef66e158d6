#include "operators/expression/row_kernel.h"

#include "runtime/columns/tabulate.h"

#include "runtime/columns/validity.h"

namespace jaldi {

Column wide_operand(const Column& column) {
  if (column.encoding() != Encoding::kConstant) return column.flatten();
  if (column.storage() == column.type().storage()) return column;
  return Column::repeat(column.base().flatten(), 0, column.size());
}

Column plain_operand(const Column& column) {
  return column.encoding() == Encoding::kDictionary ? column.flatten_keeping_width() : column;
}

Buffer combined_validity(std::span<const Column> columns, std::size_t rows) {
  Buffer combined;
  for (const Column& column : columns) {
    const Buffer valid = validity_of(column);
    if (!valid) continue;
    const Buffer earlier = std::exchange(combined, valid);
    if (!earlier) continue;
    combined = Buffer::of<std::uint64_t>(bitmap_words(rows));
    std::transform(earlier.data<std::uint64_t>(), earlier.data<std::uint64_t>() + bitmap_words(rows),
                   valid.data<std::uint64_t>(), combined.data<std::uint64_t>(), std::bit_and());
  }
  return combined;
}

void share_string_data(const Column& source, FlatParts& parts) {
  const std::vector<Buffer>& data = source.base().parts().string_data;
  parts.string_data.insert(parts.string_data.end(), data.begin(), data.end());
}

void check_text_size(std::size_t bytes) {
  if (bytes > std::size_t{1} << 30) throw Error(ErrorCode::kLimit, "a computed string is longer than 1 GiB");
}

namespace row_kernel {

Batchwork::Batchwork(const KernelInput& input, std::size_t result_width)
    : input_(input), width_(result_width) {
  arguments_.reserve(input.arguments.size());
  for (const Column& argument : input.arguments) {
    arguments_.push_back(argument.type().kind() == TypeKind::kDecimal ? plain_operand(argument)
                                                                      : wide_operand(argument));
  }
  wanted_ = combined_validity(arguments_, input.rows);
  result_.values = wanted_ ? Buffer::zeroed(input.rows * width_) : Buffer::allocate(input.rows * width_);
}

Batchwork::~Batchwork() = default;

void Batchwork::set_null(std::size_t row) {
  if (!result_.validity) {
    result_.validity =
        wanted_ ? Buffer::copy_of(wanted_.data(), bitmap_words(input_.rows) * sizeof(std::uint64_t))
                : make_bitmap(input_.rows, true);
  }
  clear_bit(result_.validity.data<std::uint64_t>(), row);
  std::memset(result_.values.data() + row * width_, 0, width_);
}

StringRef Batchwork::keep(NewText text) { return arena_.copy(text.text); }

Column Batchwork::finish(bool shares_text) {
  if (!result_.validity) result_.validity = wanted_;
  result_.string_data = arena_.blocks();
  for (std::size_t i = 0; shares_text && i < arguments_.size(); ++i)
    share_string_data(arguments_[i], result_);
  if (width_ == sizeof(Int128) && input_.type.storage() != Storage::kString) {
    return narrowest_column(input_.type, input_.rows, std::move(result_));
  }
  return Column::flat(input_.type, input_.rows, std::move(result_));
}

}  // namespace row_kernel
}  // namespace jaldi
