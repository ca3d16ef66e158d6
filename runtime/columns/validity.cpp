#include "runtime/columns/validity.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/columns/validity.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint32_t, 16>;
constexpr Tag kTag;

/// Bit i of `out` is `test` of rows[i]. Lanes past the end are given row 0.
template <typename Test>
HWY_INLINE void test_rows(RowIds rows, std::uint64_t* out, Test test) {
  const std::size_t lanes = hn::Lanes(kTag);
  for (std::size_t first = 0; first < rows.size(); first += 64) {
    const std::size_t count = rows.size() - first;
    std::uint64_t word = 0;
    if (count >= 64) {
      for (std::size_t bit = 0; bit < 64; bit += lanes)
        word |= hn::BitsFromMask(kTag, test(hn::LoadU(kTag, &rows[first + bit]))) << bit;
    } else {
      for (std::size_t bit = 0; bit < count; bit += lanes)
        word |= hn::BitsFromMask(kTag, test(hn::LoadN(kTag, &rows[first + bit], count - bit))) << bit;
    }
    out[first / 64] = word;
  }
}

}  // namespace

void mark_other_rows(RowIds rows, RowId unmarked, std::uint64_t* out) {
  test_rows(rows, out, [unmarked](auto some) HWY_ATTR { return hn::Ne(some, hn::Set(kTag, unmarked)); });
}

void gather_bits(const std::uint64_t* bits, RowIds rows, std::uint64_t* out) {
  test_rows(rows, out, [words = reinterpret_cast<const std::uint32_t*>(bits)](auto some) HWY_ATTR {
    const auto held =
        hn::GatherIndex(kTag, words, hn::BitCast(hn::RebindToSigned<Tag>(), hn::ShiftRight<5>(some)));
    return hn::TestBit(hn::Shr(held, hn::And(some, hn::Set(kTag, 31))), hn::Set(kTag, 1));
  });
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(mark_other_rows);
HWY_EXPORT(gather_bits);

Buffer gather_validity(const Column& flat, RowIds rows) {
  const std::uint64_t* validity = flat.validity();
  if (validity == nullptr || rows.empty()) return {};
  Buffer result = Buffer::of<std::uint64_t>(bitmap_words(rows.size()));
  auto* words = result.data<std::uint64_t>();
  // Files' dictionaries, and the tables of outer joins, end with their only NULL.
  const std::size_t last = flat.size() - 1;
  if (bitmap_words(last) <= rows.size() && !test_bit(validity, last) &&
      count_set_bits(validity, last) == last) {
    HWY_DYNAMIC_DISPATCH(mark_other_rows)(rows, last, words);
  } else {
    HWY_DYNAMIC_DISPATCH(gather_bits)(validity, rows, words);
  }
  return count_set_bits(words, rows.size()) == rows.size() ? Buffer() : result;
}

Buffer validity_of(const Column& column) {
  if (column.is_flat()) return column.parts().validity;
  if (column.encoding() == Encoding::kConstant)
    return column.is_null(0) ? make_bitmap(column.size(), false) : Buffer();
  return gather_validity(column.base(), {column.indices(), column.size()});
}

}  // namespace jaldi
#endif
