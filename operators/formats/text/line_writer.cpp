#include "operators/formats/text/line_writer.h"

#include "operators/formats/text/compression.h"
#include "operators/formats/text/line_file.h"

namespace jaldi {
namespace {

constexpr std::size_t kFlushBytes = 256 << 10;
constexpr std::uint64_t kMaxAddedLines = 1 << 20;

}  // namespace

LineWriter::LineWriter(std::unique_ptr<OutputFile> file, const Schema& schema,
                       const FormatProperties& properties)
    : schema_(schema) {
  const LineFraming framing(properties);
  file_ = framing.charset.encode(write_compressed(std::move(file), properties));
  terminator_ = framing.terminator.empty() ? "\n" : framing.terminator;
  header_lines_ = framing.header_lines;
  footer_lines_ = framing.footer_lines;
  if (std::max(header_lines_, footer_lines_) > kMaxAddedLines) {
    throw Error(ErrorCode::kLimit, "cannot write to a table that skips over a million lines of each file");
  }
}

void LineWriter::write(const Batch& batch) {
  append_header();
  std::vector<Column> columns;
  for (const Column& column : batch.columns) columns.push_back(column.flatten());
  for (std::size_t row = 0; row < batch.rows; ++row) {
    append_row(columns, row, text_);
    text_ += terminator_;
    if (text_.size() >= kFlushBytes) flush();
  }
}

void LineWriter::append_header() {
  if (header_lines_ == 0) return;
  std::vector<Column> names;
  for (const Field& column : schema_) {
    names.push_back(Column::constant(TypeKind::kString, Value::string(column.name), 1).flatten());
  }
  append_row(names, 0, text_);
  for (; header_lines_ > 0; --header_lines_) text_ += terminator_;
}

void LineWriter::flush() {
  file_->write(text_);
  text_.clear();
}

void LineWriter::close() {
  append_header();
  for (; footer_lines_ > 0; --footer_lines_) text_ += terminator_;
  flush();
  file_->close();
}

std::string LineFormat::file_suffix(const FormatProperties& properties) const {
  return compression_suffix(properties);
}

}  // namespace jaldi
