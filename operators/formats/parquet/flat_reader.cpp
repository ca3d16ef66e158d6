#include <algorithm>
#include <bit>

#include "operators/formats/parquet/value_reader.h"

namespace jaldi {
namespace {

/// Which rows of a page are not NULL. Only those have a value in the page.
class Presence {
 public:
  Presence() = default;
  explicit Presence(Buffer bitmap) : bitmap_(std::move(bitmap)) {}

  [[nodiscard]] bool has_nulls() const { return static_cast<bool>(bitmap_); }

  /// Where the values of `rows` are. Writes the validity of each row.
  Positions locate(const Positions& rows, Buffer& validity, Scratch<std::uint32_t>& scratch) {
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
    std::size_t count = 0;
    validity = make_bitmap_from(rows.count, [&](std::size_t i) {
      const bool is_present = test_bit(words, rows[i]);
      offsets[count] = values_before(rows[i]);
      count += is_present;
      return is_present;
    });
    return {.offsets = offsets, .count = count};
  }

 private:
  std::uint32_t values_before(std::uint32_t row) {
    const auto* words = bitmap_.data<std::uint64_t>();
    for (; word_ < row / 64; ++word_) values_before_word_ += std::popcount(words[word_]);
    return values_before_word_ + std::popcount(words[word_] & ((1ULL << row % 64) - 1));
  }

  Buffer bitmap_;
  std::size_t word_ = 0;
  std::uint32_t values_before_word_ = 0;
};

class FlatReader final : public ColumnReader {
 public:
  FlatReader(const ChunkSource& chunk, const ValueLayout& layout, ValueAdapter adapt)
      : is_optional_(layout.is_optional),
        pages_(chunk, {.definition = is_optional_}),
        values_(pages_, layout, std::move(adapt)) {}

  Column read(std::uint64_t first_row, RowIds rows) override {
    while (!rows.empty()) {
      if (first_row + rows.front() >= page_end_) load_page(first_row + rows.front());
      const Positions some = positions_in_page(first_row, rows);
      rows = rows.subspan(some.count);
      Buffer validity;
      const Positions present = presence_.has_nulls() ? presence_.locate(some, validity, offsets_) : some;
      values_.append(present, validity, some.count, rows.size());
    }
    return values_.finish();
  }

 private:
  void load_page(std::uint64_t row) {
    values_.close_page();
    ParquetPage page = pages_.page_of(row);
    page_begin_ = page.first_slot;
    page_end_ = page.end_slot();
    if (is_optional_) presence_ = Presence(page.definition_levels.read_bitmap(page.header.values));
    values_.open_page(page);
  }

  /// Those of the rows that lie in the current page, which the first does.
  [[nodiscard]] Positions positions_in_page(std::uint64_t first_row, RowIds rows) const {
    if (first_row + rows.back() >= page_end_) {
      rows = {rows.begin(), std::ranges::lower_bound(rows, page_end_ - first_row)};
    }
    const auto base = static_cast<std::uint32_t>(first_row - page_begin_);
    const bool is_range = rows.back() - rows.front() == rows.size() - 1;
    return is_range ? Positions{base + rows.front(), nullptr, rows.size()}
                    : Positions{base, rows.data(), rows.size()};
  }

  bool is_optional_;
  PageReader pages_;
  ValueReader values_;

  // The current page.
  std::uint64_t page_begin_ = 0;
  std::uint64_t page_end_ = 0;
  Presence presence_;

  Scratch<std::uint32_t> offsets_;
};

}  // namespace

std::unique_ptr<ColumnReader> make_flat_reader(const ChunkSource& chunk, const ValueLayout& layout,
                                               ValueAdapter adapt) {
  return std::make_unique<FlatReader>(chunk, layout, std::move(adapt));
}

}  // namespace jaldi
