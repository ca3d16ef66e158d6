#pragma once

#include <set>

#include "operators/formats/csv/csv_layout.h"
#include "operators/formats/inference/loose_parser.h"
#include "operators/formats/inference/sampling.h"
#include "operators/formats/text/line_reader.h"
#include "operators/formats/text/split_text_file.h"

namespace jaldi {

/// A CSV file that is queried by path. Its fields are matched to the declared columns by name if it has a
/// header, and otherwise by position.
class CsvFile final : public SplitTextFile {
 public:
  CsvFile(std::unique_ptr<InputFile> file, Schema declared, const FormatProperties& properties);

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override;

  [[nodiscard]] const CsvLayout& layout() const { return layout_; }
  [[nodiscard]] std::vector<Sample> samples(std::uint64_t bytes) const;
  [[nodiscard]] LineReader lines_of(ByteRange range, std::size_t block_bytes) const;

  /// Whether the line is no row, as it is blank or repeats the header.
  [[nodiscard]] bool is_filler(const LineReader& reader, LineReader::Line line) const;
  /// Whether the line's first value is such as "Total".
  [[nodiscard]] bool is_labelled_total(const LineReader& reader, LineReader::Line line) const;
  /// Whether the user has said that this content of a field means NULL.
  [[nodiscard]] bool is_stated_null(std::string_view content) const;

 private:
  class Reader;

  [[nodiscard]] std::uint64_t row_start_from(std::uint64_t offset, std::uint64_t limit) const override;
  [[nodiscard]] bool evidently_starts_row(std::uint64_t line_start) const;
  [[nodiscard]] std::uint64_t scan_to_row_start(std::uint64_t offset) const;
  [[nodiscard]] bool is_blank(char byte) const {
    return byte == layout_.syntax.quote || byte == layout_.syntax.delimiter[0] || byte == ' ' || byte == '\t';
  }
  void match_columns();

  Schema declared_;
  Conventions conventions_;
  CsvLayout layout_;
  std::vector<std::string> null_texts_;
  bool pads_rows_;
  bool has_stated_footer_;
  // What the reader must leave out, where body() could not.
  std::uint64_t leading_lines_ = 0;
  std::uint64_t footer_lines_;
  /// By declared column; UINT32_MAX for one that the file lacks.
  std::vector<std::uint32_t> fields_;
  /// The fields that no declared column takes.
  std::vector<std::uint32_t> spare_fields_;
  mutable std::mutex scan_mutex_;
  mutable std::set<std::uint64_t> known_row_starts_;
};

}  // namespace jaldi
