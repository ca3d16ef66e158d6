#pragma once

#include "operators/formats/format.h"

namespace jaldi {

/// Writes a line for each row, compressed and encoded as the table says. A table that skips header or footer
/// lines gets them, since its readers would otherwise skip rows: the columns' names, then empty lines.
class LineWriter : public FormatWriter {
 public:
  void write(const Batch& batch) final;
  [[nodiscard]] std::size_t buffered_bytes() const final { return text_.capacity(); }
  void flush() final;
  void close() final;

 protected:
  LineWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties);

 private:
  /// `columns` are flat. They may also be one row of STRINGs, for the header.
  virtual void append_row(std::span<const Column> columns, std::size_t row, std::string& out) = 0;
  void append_header();

  std::unique_ptr<OutputFile> file_;
  Schema schema_;
  std::string terminator_;
  std::uint64_t header_lines_ = 0;
  std::uint64_t footer_lines_ = 0;
  std::string text_;
};

/// A format whose files a LineWriter writes.
class LineFormat : public Format {
 public:
  [[nodiscard]] std::string file_suffix(const FormatProperties& properties) const final;
};

}  // namespace jaldi
