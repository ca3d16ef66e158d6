#include "operators/aggregate/groups/simd_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/aggregate/groups/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {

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

// The compiler vectorises these loops for each target.

template <typename T>
void mark_changes(const T* values, std::size_t rows, std::uint8_t* __restrict marks) {
  for (std::size_t row = 1; row < rows; ++row) marks[row] |= values[row] != values[row - 1];
}

template <typename T>
IntegerRange range_of(const T* values, std::size_t rows) {
  T least = values[0];
  T greatest = values[0];
  for (std::size_t row = 0; row < rows; ++row) {
    least = values[row] < least ? values[row] : least;
    greatest = values[row] > greatest ? values[row] : greatest;
  }
  return {least, greatest};
}

void mark_changed_bits(const std::byte* data, Storage storage, std::size_t rows, std::uint8_t* marks) {
  switch (width_of(storage)) {
    case 1: return mark_changes(reinterpret_cast<const std::uint8_t*>(data), rows, marks);
    case 2: return mark_changes(reinterpret_cast<const std::uint16_t*>(data), rows, marks);
    case 4: return mark_changes(reinterpret_cast<const std::uint32_t*>(data), rows, marks);
    case 8: return mark_changes(reinterpret_cast<const std::uint64_t*>(data), rows, marks);
    default: return mark_changes(reinterpret_cast<const UInt128*>(data), rows, marks);
  }
}

IntegerRange integer_range(const std::byte* data, Storage storage, std::size_t rows) {
  switch (storage) {
    case Storage::kInt8: return range_of(reinterpret_cast<const std::int8_t*>(data), rows);
    case Storage::kInt16: return range_of(reinterpret_cast<const std::int16_t*>(data), rows);
    case Storage::kInt32: return range_of(reinterpret_cast<const std::int32_t*>(data), rows);
    default: return range_of(reinterpret_cast<const std::int64_t*>(data), rows);
  }
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(list_rows_of_group);
HWY_EXPORT(mark_changed_bits);
HWY_EXPORT(integer_range);

std::size_t list_rows_of_group(const GroupId* groups, std::size_t rows, GroupId group, RowId* out) {
  return HWY_DYNAMIC_DISPATCH(list_rows_of_group)(groups, rows, group, out);
}

void mark_changed_bits(const Buffer& values, Storage storage, std::size_t rows, std::uint8_t* marks) {
  HWY_DYNAMIC_DISPATCH(mark_changed_bits)(values.data(), storage, rows, marks);
}

IntegerRange integer_range(const Column& flat) {
  return HWY_DYNAMIC_DISPATCH(integer_range)(flat.parts().values.data(), flat.storage(), flat.size());
}

}  // namespace jaldi
#endif
