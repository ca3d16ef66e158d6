#include "operators/window/row_numbering.h"

#include "runtime/columns/tabulate.h"

namespace jaldi {

std::optional<RowNumbering> RowNumbering::of(std::string_view function) {
  if (function == "row_number") return RowNumbering(RowStart::kNothing, false);
  if (function == "rank" || function == "dense_rank")
    return RowNumbering(RowStart::kPeers, function != "rank");
  return std::nullopt;
}

Column RowNumbering::next(std::span<const RowStart> starts) {
  std::uint64_t position = position_, number = number_, highest = 0;
  Column numbers = tabulate_column<std::int32_t>(TypeKind::kInt, starts.size(), {}, [&](std::size_t row) {
    const bool is_counted = starts[row] >= counted_;
    position = starts[row] == RowStart::kPartition ? 1 : position + (is_counted || !is_dense_);
    highest |= position;
    return number = is_counted ? position : number;
  });
  check_partition_size(highest);
  position_ = position;
  number_ = number;
  return numbers;
}

}  // namespace jaldi
