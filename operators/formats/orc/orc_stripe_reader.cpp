#include "operators/formats/orc/orc_stripe_reader.h"

#include <algorithm>
#include <deque>
#include <map>

#include "operators/formats/orc/orc_vector_converter.h"

namespace jaldi {
namespace {

/// The library decodes every column of a RowReader for every row, so a column that can lag behind needs its
/// own. Each one parses the stripe's footer again, so the columns of a wide scan share them.
constexpr std::size_t kMaxCursors = 32;
constexpr std::size_t kSkipRows = 2048;

/// Reads some columns of a stripe, forwards, and does nothing until it is asked.
class Cursor {
 public:
  Cursor(const OrcTail& tail, const OrcStripe& stripe) : tail_(tail), stripe_(stripe) {}

  /// Columns are added in the file's order. Returns the column's place for read().
  std::size_t add_column(std::size_t stored_column) {
    columns_.push_back(stored_column);
    return columns_.size() - 1;
  }

  /// `first_row` counts from the start of the stripe. The same rows may be asked for again.
  const orc::ColumnVectorBatch& read(std::size_t field, std::uint64_t first_row, std::size_t rows) {
    if (!reader_) open();
    if (first_row >= position_) {
      skip_to(first_row);
      decode(rows);
    }
    return tail_.holds_rows() ? *dynamic_cast<orc::StructVectorBatch&>(*vectors_).fields[field] : *vectors_;
  }

 private:
  void open() {
    orc::RowReaderOptions options;
    if (tail_.holds_rows()) options.include(columns_);
    reader_ = tail_.reader->createRowReader(options.range(stripe_.offset, 1)
                                                .forcedScaleOnHive11Decimal(kUnscaledDecimalScale)
                                                .setEnableLazyDecoding(true)
                                                .setUseTightNumericVector(true));
  }

  void skip_to(std::uint64_t row) {
    // A seek inflates a block again and decodes from the start of a row group, so it pays only over a
    // distance.
    const std::uint64_t stride = tail_.reader->getRowIndexStride();
    const bool can_seek = stride > 0 && tail_.reader->getNumberOfRows() > 0;
    if (can_seek && row / stride > position_ / stride + 1) {
      reader_->seekToRow(stripe_.first_row + row);
      position_ = row;
    }
    while (position_ < row) decode(std::min<std::uint64_t>(row - position_, kSkipRows));
  }

  void decode(std::size_t rows) {
    if (rows > allocated_rows_) vectors_ = reader_->createRowBatch(allocated_rows_ = rows);
    vectors_->capacity = rows;  // The library reads as many rows as this says.
    if (!reader_->next(*vectors_) || vectors_->numElements != rows) {
      throw Error(ErrorCode::kData, "a stripe ends early");
    }
    position_ += rows;
  }

  const OrcTail& tail_;
  OrcStripe stripe_;
  std::list<std::uint64_t> columns_;
  std::unique_ptr<orc::RowReader> reader_;
  std::unique_ptr<orc::ColumnVectorBatch> vectors_;
  std::size_t allocated_rows_ = 0;
  std::uint64_t position_ = 0;
};

class StripeReader final : public SplitReader {
 public:
  StripeReader(const OrcTail& tail, const OrcStripe& stripe, std::span<const OrcColumnRequest> requests)
      : stripe_(stripe) {
    std::map<std::size_t, const OrcColumnRequest*> in_file_order;
    for (const OrcColumnRequest& request : requests) {
      sources_[request.column] = {request.declared.type,
                                  tail.error_context + " at column '" + request.declared.name + "'"};
      if (request.stored_column) in_file_order[*request.stored_column] = &request;
    }
    std::size_t turn = 0;
    for (const auto& [stored_column, request] : in_file_order) {
      if (cursors_.size() < kMaxCursors) cursors_.emplace_back(tail, stripe);
      Source& source = sources_[request->column];
      source.cursor = &cursors_[turn++ % kMaxCursors];
      source.field = source.cursor->add_column(stored_column);
      call_orc(source.error_context, [&] {
        source.converter.emplace(from_orc(tail.column_type(stored_column)), source.type, tail.hybrid_calendar,
                                 tail.conformance);
      });
    }
  }

  std::size_t next_window(std::size_t max_rows) override {
    first_row_ += rows_;
    rows_ = std::min<std::uint64_t>(max_rows, stripe_.rows - first_row_);
    return rows_;
  }

  Column read(std::size_t column, RowIds rows) override {
    Source& source = sources_.at(column);
    if (source.cursor == nullptr) return Column::constant(source.type, Value(), rows.size());
    Column result;
    call_orc(source.error_context, [&] {
      result = source.converter->convert(source.cursor->read(source.field, first_row_, rows_), rows_, rows);
    });
    return result;
  }

  [[nodiscard]] std::uint64_t offset_of(RowId /*row*/) const override { return stripe_.offset; }

 private:
  struct Source {
    Type type;
    std::string error_context;
    Cursor* cursor = nullptr;
    std::size_t field = 0;
    std::optional<OrcVectorConverter> converter;
  };

  OrcStripe stripe_;
  std::deque<Cursor> cursors_;
  std::map<std::size_t, Source> sources_;
  std::uint64_t first_row_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<SplitReader> make_orc_stripe_reader(const OrcTail& tail, const OrcStripe& stripe,
                                                    std::span<const OrcColumnRequest> requests) {
  return std::make_unique<StripeReader>(tail, stripe, requests);
}

}  // namespace jaldi
