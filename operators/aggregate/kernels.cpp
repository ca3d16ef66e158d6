#include "operators/aggregate/kernels.h"

#include <utility>

namespace jaldi {

void GroupsWithValues::note(const GroupedRows& rows, const Column& column) {
  const std::size_t earlier_groups = std::exchange(group_count_, rows.group_count);
  if (has_value_.empty()) {
    if (!column.may_have_nulls()) return;
    has_value_.assign(earlier_groups, 1);
  }
  has_value_.resize(rows.group_count);
  std::uint8_t* has_value = has_value_.data();
  const ColumnView<std::byte> view(column);
  if (rows.by_group.empty()) {
    for (std::size_t row = 0; row < rows.rows; ++row) has_value[rows.groups[row]] |= view.is_valid(row);
  }
  for (const GroupRows& group : rows.by_group) {
    for (std::size_t i = 0; i < group.count && !has_value[group.group]; ++i) {
      has_value[group.group] = view.is_valid(group.rows ? group.rows[i] : i);
    }
  }
}

Buffer GroupsWithValues::validity(GroupRange range) const {
  if (has_value_.empty()) return {};
  return validity_from(range.count, [&](std::size_t row) { return has_value_[range.first + row] != 0; });
}

Column struct_of(const Type& type, std::span<const Column> fields) {
  FlatParts parts;
  for (const Column& field : fields) parts.children.push_back(field.flatten());
  return Column::flat(type, fields.front().size(), std::move(parts));
}

}  // namespace jaldi
