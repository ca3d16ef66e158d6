#include <algorithm>

#include "operators/formats/parquet/value_reader.h"
#include "operators/formats/presence.h"

namespace jaldi {
namespace {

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
    return Positions::of(static_cast<std::uint32_t>(first_row - page_begin_), rows);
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
