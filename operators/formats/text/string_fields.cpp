#include "operators/formats/text/string_fields.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/text/string_fields.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "operators/expression/text_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

static_assert(sizeof(TextRange) == sizeof(std::uint64_t) && sizeof(StringRef) == 2 * sizeof(std::uint64_t));

/// `out` has room for a multiple of 8 strings.
void write_string_refs(const char* block, TextRanges fields, const StringSpelling& spelling, StringRef* out,
                       std::uint64_t* validity) {
  constexpr std::size_t kGroup = 64;
  const WordTest spells_null(spelling.null_text.value_or(""));
  const Flags has_null_text = hn::SetMask(kWords, spelling.null_text.has_value());
  const Words quote = all(spelling.quote ? static_cast<std::uint8_t>(*spelling.quote) : 0x100);
  for (std::size_t group = 0; group < fields.size(); group += kGroup) {
    const std::size_t count = std::min(kGroup, fields.size() - group);
    // Plain loads and stores take less time than a gather instruction.
    HWY_ALIGN std::uint64_t heads[2 * kGroup];
    for (std::size_t i = 0; i < count; ++i) std::memcpy(heads + 2 * i, block + fields[group + i].begin, 16);
    std::uint64_t null_rows = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(kWords)) {
      const Words ranges =
          hn::LoadN(kWords, reinterpret_cast<const std::uint64_t*>(&fields[group + i]), count - i);
      Words first, second;
      hn::LoadInterleaved2(kWords, heads + 2 * i, first, second);
      Words sizes = hn::ShiftRight<32>(ranges);
      const Flags is_missing = hn::Eq(sizes, all(TextRange::kMissing));
      const Words quotes =
          hn::IfThenElseZero(hn::And(hn::Eq(first & all(0xFF), quote), above(sizes, 1)), all(1));
      const Flags is_quoted = above(quotes, 0);
      first = hn::IfThenElse(is_quoted, hn::ShiftRight<8>(first) | hn::ShiftLeft<56>(second), first);
      second = hn::IfThenElse(is_quoted, hn::ShiftRight<8>(second), second);
      sizes = hn::IfThenZeroElse(is_missing, sizes - quotes - quotes);
      const Flags is_null = hn::Or(is_missing, hn::And(has_null_text, spells_null(first, sizes)));
      null_rows |= hn::BitsFromMask(kWords, is_null) << i;

      const Words addresses =
          all(reinterpret_cast<std::uintptr_t>(block)) + (ranges & all(UINT32_MAX)) + quotes;
      const Words rest = first_bytes(hn::ShiftRight<32>(first) | hn::ShiftLeft<32>(second), sizes - all(4));
      hn::StoreInterleaved2(sizes | hn::ShiftLeft<32>(first_bytes(first, sizes)),
                            hn::IfThenElse(above(sizes, StringRef::kInlineSize), addresses, rest), kWords,
                            reinterpret_cast<std::uint64_t*>(out + group + i));
    }
    validity[group / kGroup] = ~null_rows;
  }
}

}  // namespace
}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(write_string_refs);

FlatParts refer_to_fields(const Buffer& block, TextRanges fields, const StringSpelling& spelling) {
  const std::size_t rows = fields.size();
  FlatParts parts{.values = Buffer::of<StringRef>((rows + 7) / 8 * 8),
                  .validity = Buffer::of<std::uint64_t>(bitmap_words(rows)),
                  .string_data = {block}};
  auto* validity = parts.validity.data<std::uint64_t>();
  HWY_DYNAMIC_DISPATCH(write_string_refs)(block.data<char>(), fields, spelling,
                                          parts.values.data<StringRef>(), validity);
  if (count_set_bits(validity, rows) == rows) parts.validity = {};
  return parts;
}

}  // namespace jaldi
#endif
