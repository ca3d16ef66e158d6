#include "operators/formats/presence.h"

#include <bit>

#include "operators/formats/presence_kernels.h"

namespace jaldi {
namespace {

template <typename T>
void spread(const T* values, const std::uint64_t* validity, std::size_t rows, T filler, T* out) {
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    spread_words(values, validity, rows, filler, out);
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_valid = test_bit(validity, row);
      out[row] = filler ^ ((*values ^ filler) & -static_cast<T>(is_valid));
      values += is_valid;
    }
  }
}

}  // namespace

inline std::uint32_t Presence::values_before(std::uint32_t row) {
  const auto* words = bitmap_.data<std::uint64_t>();
  for (; word_ < row / 64; ++word_) values_before_word_ += std::popcount(words[word_]);
  return values_before_word_ + std::popcount(words[word_] & ((1ULL << row % 64) - 1));
}

Positions Presence::locate(const Positions& rows, Buffer& validity, Scratch<std::uint32_t>& scratch) {
  const auto* words = bitmap_.data<std::uint64_t>();
  if (rows.is_range()) {
    validity = Buffer::of<std::uint64_t>(bitmap_words(rows.count));
    auto* out = validity.data<std::uint64_t>();
    const std::uint64_t* from = words + rows.base / 64;
    const std::size_t shift = rows.base % 64;
    for (std::size_t i = 0; i < bitmap_words(rows.count); ++i) {
      out[i] = from[i] >> shift | from[i + 1] << 1 << (63 - shift);
    }
    return {.base = values_before(rows.base), .count = count_set_bits(out, rows.count)};
  }
  std::uint32_t* offsets = scratch.get(rows.count);
  const std::uint32_t first_row = rows[0] / 32 * 32;
  if (const std::size_t spanned = (rows[rows.count - 1] - first_row) / 32 + 1; spanned < 2 * rows.count) {
    const auto* bitmap = bitmap_.data<std::uint32_t>() + first_row / 32;
    const Buffer ranks = Buffer::of<std::uint32_t>(spanned);
    for (std::uint32_t i = 0, rank = values_before(first_row); i < spanned;
         rank += std::popcount(bitmap[i++]))
      ranks.data<std::uint32_t>()[i] = rank;
    validity = Buffer::of<std::uint64_t>(bitmap_words(rows.count));
    return {.offsets = offsets,
            .count = rank_rows(bitmap, ranks.data<std::uint32_t>(),
                               {rows.base - first_row, rows.offsets, rows.count},
                               validity.data<std::uint64_t>(), offsets)};
  }
  std::size_t count = 0;
  validity = make_bitmap_from(rows.count, [&](std::size_t i) {
    const bool is_present = test_bit(words, rows[i]);
    offsets[count] = values_before(rows[i]);
    count += is_present;
    return is_present;
  });
  return {.offsets = offsets, .count = count};
}

Column spread(const Column& values, Buffer validity, std::size_t rows) {
  FlatParts parts = values.parts();
  parts.values = Buffer::allocate(rows * width_of(values.storage()));
  parts.validity = std::move(validity);
  visit_width(values.storage(), [&]<typename T>() {
    spread(values.values<T>(), parts.validity.data<std::uint64_t>(), rows, T{}, parts.values.data<T>());
  });
  return Column::flat(values.type(), rows, std::move(parts));
}

void spread_codes(const RowId* codes, const Buffer& validity, std::size_t rows, RowId null_code, RowId* out) {
  spread(codes, validity.data<std::uint64_t>(), rows, null_code, out);
}

}  // namespace jaldi
