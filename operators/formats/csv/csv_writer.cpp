#include "operators/formats/csv/csv_writer.h"

#include "operators/expression/value_text.h"
#include "operators/formats/text/line_writer.h"

namespace jaldi {
namespace {

class CsvWriter final : public LineWriter {
 public:
  CsvWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const FormatProperties& properties,
            CsvStyle style)
      : LineWriter(std::move(file), schema, properties), style_(std::move(style)) {
    for (const unsigned char byte : {style_.delimiter[0], style_.quote, style_.escape, '\r', '\n'})
      needs_quotes_[byte] = true;
  }

 private:
  void append_row(std::span<const Column> columns, std::size_t row, std::string& out) override {
    for (const Column& column : columns) {
      if (&column != columns.data()) out += style_.delimiter;
      if (column.is_null(row)) continue;
      value_.clear();
      append_display_text(column, row, value_);
      append_value(out);
    }
  }

  void append_value(std::string& out) const {
    const bool is_plain =
        std::ranges::none_of(value_, [&](unsigned char byte) { return needs_quotes_[byte]; });
    if (is_plain && !style_.quotes_all) return void(out += value_);
    out += style_.quote;
    if (is_plain) {
      out += value_;
    } else {
      for (const char byte : value_) {
        if (byte == style_.quote || byte == style_.escape) out += style_.escape;
        out += byte;
      }
    }
    out += style_.quote;
  }

  CsvStyle style_;
  std::array<bool, 256> needs_quotes_{};
  std::string value_;
};

}  // namespace

std::unique_ptr<FormatWriter> make_csv_writer(std::unique_ptr<OutputFile> file, const Schema& schema,
                                              const FormatProperties& properties, CsvStyle style) {
  return std::make_unique<CsvWriter>(std::move(file), schema, properties, std::move(style));
}

}  // namespace jaldi
