#include "operators/aggregate/groups/few_groups.h"

#include "operators/aggregate/groups/simd_kernels.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxGroups = 8;
constexpr std::size_t kMinRowsPerGroup = 16;

}  // namespace

std::span<const GroupRows> FewGroups::split(const GroupedRows& rows) {
  groups_.clear();
  if (rows.group_count == 1) {
    groups_.push_back({0, nullptr, rows.rows});
  } else if (rows.group_count <= kMaxGroups && rows.rows >= kMinRowsPerGroup * rows.group_count) {
    RowId* out = rows_.get(rows.rows);
    for (GroupId group = 0; group < rows.group_count; ++group) {
      const std::size_t count = list_rows_of_group(rows.groups, rows.rows, group, out);
      groups_.push_back({group, out, count});
      out += count;
    }
  }
  return groups_;
}

}  // namespace jaldi
