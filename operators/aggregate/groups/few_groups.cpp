#include "operators/aggregate/groups/few_groups.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/aggregate/groups/few_groups.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {

/// Writes the rows of `group` and returns their number. It may write a vector's worth more.
std::size_t list_rows_of_group(const GroupId* groups, std::size_t rows, GroupId group, RowId* out) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<std::uint32_t, Buffer::kPadding / sizeof(RowId)> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto row_ids = hn::Iota(tag, 0);
  std::size_t count = 0;
  std::size_t row = 0;
  for (; row + lanes <= rows; row += lanes) {
    const auto matches = hn::Eq(hn::LoadU(tag, groups + row), hn::Set(tag, group));
    hn::StoreU(hn::Compress(row_ids, matches), tag, out + count);
    count += hn::CountTrue(tag, matches);
    row_ids = hn::Add(row_ids, hn::Set(tag, lanes));
  }
  for (; row < rows; ++row) {
    out[count] = row;
    count += groups[row] == group;
  }
  return count;
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {
namespace {

constexpr std::size_t kMaxGroups = 8;
constexpr std::size_t kMinRowsPerGroup = 16;

}  // namespace

HWY_EXPORT(list_rows_of_group);

std::span<const GroupRows> FewGroups::split(const GroupedRows& rows) {
  groups_.clear();
  if (rows.group_count == 1) {
    groups_.push_back({0, nullptr, rows.rows});
  } else if (rows.group_count <= kMaxGroups && rows.rows >= kMinRowsPerGroup * rows.group_count) {
    RowId* out = rows_.get(rows.rows);
    for (GroupId group = 0; group < rows.group_count; ++group) {
      const std::size_t count = HWY_DYNAMIC_DISPATCH(list_rows_of_group)(rows.groups, rows.rows, group, out);
      groups_.push_back({group, out, count});
      out += count;
    }
  }
  return groups_;
}

}  // namespace jaldi
#endif
