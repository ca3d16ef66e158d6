#include "operators/scan/converted_file.h"

#include <algorithm>

#include "operators/formats/conform.h"

namespace jaldi {
namespace {

class ConvertedReader final : public SplitReader {
 public:
  ConvertedReader(std::unique_ptr<SplitReader> reader, std::size_t stored_columns, const Schema& wanted)
      : reader_(std::move(reader)), stored_columns_(stored_columns), wanted_(wanted) {}

  std::size_t next_window(std::size_t max_rows) override { return reader_->next_window(max_rows); }
  void skip(std::uint64_t rows) override { reader_->skip(rows); }
  [[nodiscard]] std::uint64_t offset_of(RowId row) const override { return reader_->offset_of(row); }

  Column read(std::size_t column, RowIds rows) override {
    const Type& type = wanted_[column].type;
    if (column >= stored_columns_) return Column::constant(type, Value(), rows.size());
    const Column values = reader_->read(column, rows);
    if (values.type() == type) return values;
    // Else the whole of a dictionary would be converted for each window.
    return conform(values.flatten(), type, {.positional_levels = INT32_MAX, .follows_cast = true});
  }

 private:
  std::unique_ptr<SplitReader> reader_;
  std::size_t stored_columns_;
  const Schema& wanted_;
};

class ConvertedFile final : public FormatFile {
 public:
  ConvertedFile(std::unique_ptr<FormatFile> file, const Schema& stored, const Schema& wanted)
      : file_(std::move(file)), stored_(stored), wanted_(wanted) {}

  [[nodiscard]] std::size_t split_count() const override { return file_->split_count(); }
  [[nodiscard]] std::uint64_t estimated_rows(std::size_t split) const override {
    return file_->estimated_rows(split);
  }
  [[nodiscard]] ColumnStatistics statistics(std::size_t split, std::size_t column) const override {
    return keeps(column) ? file_->statistics(split, column) : ColumnStatistics();
  }
  [[nodiscard]] std::vector<Zone> zones(std::size_t split, std::size_t column) const override {
    return keeps(column) ? file_->zones(split, column) : std::vector<Zone>();
  }
  [[nodiscard]] std::vector<SplitRows> rows_without(std::size_t split, std::size_t column,
                                                    std::span<const Value> values) const override {
    return keeps(column) ? file_->rows_without(split, column, values) : std::vector<SplitRows>();
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    std::vector<std::size_t> present(columns.begin(), columns.end());
    std::erase_if(present, [&](std::size_t column) { return column >= stored_.size(); });
    return std::make_unique<ConvertedReader>(file_->read_split(split, present), stored_.size(), wanted_);
  }

 private:
  [[nodiscard]] bool keeps(std::size_t column) const {
    return column < stored_.size() && keeps_values(stored_[column].type, wanted_[column].type);
  }

  std::unique_ptr<FormatFile> file_;
  const Schema& stored_;
  const Schema& wanted_;
};

}  // namespace

std::unique_ptr<FormatFile> convert_file(std::unique_ptr<FormatFile> file, const Schema& stored,
                                         const Schema& wanted) {
  if (std::ranges::equal(stored, wanted, {}, &Field::type, &Field::type)) return file;
  return std::make_unique<ConvertedFile>(std::move(file), stored, wanted);
}

}  // namespace jaldi
