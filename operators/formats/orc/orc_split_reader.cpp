#include "operators/formats/orc/orc_split_reader.h"

#include <algorithm>

#include "operators/formats/column_parts.h"
#include "operators/formats/orc/orc_column.h"

namespace jaldi {
namespace {

/// A seek decodes part of a run again, and may inflate a chunk again.
constexpr std::uint64_t kLeastSoughtRows = 2 * kLongestRun;

class OrcSplitReader final : public SplitReader {
 public:
  OrcSplitReader(std::shared_ptr<const OrcStripe> stripe, SplitRows rows, const OrcMatches& matches,
                 std::size_t columns)
      : stripe_(std::move(stripe)),
        tail_(stripe_->tail()),
        rows_(rows),
        matches_(matches),
        inflater_(tail_.source, columns, &stripe_->seams()),
        cursors_(matches.declared.size()),
        first_row_(rows.begin) {}

  std::size_t next_window(std::size_t max_rows) override {
    first_row_ += window_rows_;
    return window_rows_ = std::min<std::uint64_t>(max_rows, rows_.end - first_row_);
  }

  Column read(std::size_t column, RowIds rows) override {
    const Field& declared = matches_.declared[column];
    const std::optional<OrcColumnId> stored = matches_.stored[column];
    if (!stored) return Column::constant(declared.type, Value(), rows.size());
    try {
      Cursor& cursor = cursors_[column];
      if (!cursor.column) cursor.column = open(*stored, declared.type);
      advance(cursor, first_row_ + rows.front());
      const std::size_t count = rows.back() - rows.front() + 1;
      cursor.row += count;
      Column values = cursor.column->read(count, Positions::of(-rows.front(), rows));
      if (values.encoding() == Encoding::kDictionary)
        values = decode_entries(values.base(), stripe_->info().rows, values.index_buffer(), values.size());
      return conform(values, declared.type, tail_.conformance);
    } catch (const std::exception&) {
      rethrow_in_context(tail_.error_context + " at column '" + declared.name + "'");
    }
  }

  [[nodiscard]] std::uint64_t offset_of(RowId /*row*/) const override {
    return stripe_->info().streams.offset;
  }

 private:
  struct Cursor {
    std::unique_ptr<OrcColumn> column;
    /// The next that it would read.
    std::uint64_t row = 0;
  };

  std::unique_ptr<OrcColumn> open(OrcColumnId id, const Type& declared) {
    const Type type = from_orc(tail_.types, id);
    auto column = make_orc_column({*stripe_, inflater_, id, type}, declared);
    if (id > 0 && stripe_->stream(0, orc_spec::Stream::kPresent))
      column = make_orc_field({*stripe_, inflater_, 0, type}, std::move(column));
    if (rows_.begin > 0)
      column->with_positions(rows_.begin / tail_.index_stride, &OrcStream::note_first_position);
    if (rows_.end < stripe_->info().rows)
      column->with_positions(rows_.end / tail_.index_stride, &OrcStream::note_last_position);
    return column;
  }

  void advance(Cursor& cursor, std::uint64_t row) {
    if (row >= cursor.row + kLeastSoughtRows && stripe_->info().index_entries > 0) {
      const std::uint64_t entry = row / tail_.index_stride;
      const std::uint64_t entry_row = entry * tail_.index_stride;
      if (entry_row >= cursor.row + kLeastSoughtRows &&
          cursor.column->with_positions(entry, &OrcStream::seek))
        cursor.row = entry_row;
    }
    cursor.column->skip(row - cursor.row);
    cursor.row = row;
  }

  std::shared_ptr<const OrcStripe> stripe_;
  const OrcTail& tail_;
  SplitRows rows_;
  const OrcMatches& matches_;
  OrcInflater inflater_;
  std::vector<Cursor> cursors_;
  /// Of the window, counted from the start of the stripe.
  std::uint64_t first_row_;
  std::size_t window_rows_ = 0;
};

}  // namespace

std::unique_ptr<SplitReader> make_orc_split_reader(std::shared_ptr<const OrcStripe> stripe, SplitRows rows,
                                                   const OrcMatches& matches, std::size_t columns) {
  return std::make_unique<OrcSplitReader>(std::move(stripe), rows, matches, columns);
}

}  // namespace jaldi
