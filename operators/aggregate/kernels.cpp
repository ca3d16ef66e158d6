#include "operators/aggregate/kernels.h"

#include <cstring>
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
  // Looking at all groups is quicker than looking at as many rows.
  if (rows.group_count <= 16 * rows.rows && std::memchr(has_value, 0, rows.group_count) == nullptr) return;
  if (rows.by_group.empty())
    for_each_value<std::byte>(
        rows, column, [has_value](GroupId group, const std::byte& /*value*/) { has_value[group] = 1; });
  const ColumnView<std::byte> view(column);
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
