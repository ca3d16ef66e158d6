#include "operators/formats/row_formats.h"
#include "operators/formats/text/field_parser.h"
#include "operators/formats/text/line_file.h"
#include "operators/formats/text/line_writer.h"
#include "operators/formats/text/text_writer.h"

namespace jaldi {
namespace {

class TextReader final : public LineSplitReader {
 public:
  TextReader(LineReader lines, const Schema& schema, const TextOptions& options)
      : LineSplitReader(std::move(lines)), schema_(schema), options_(options) {}

  Column read(std::size_t column, RowIds rows) override {
    const bool takes_rest = options_.last_column_takes_rest && column + 1 == schema_.size();
    return parse_fields(reader().blocks().buffer(), locate(column, rows, takes_rest), schema_[column].type,
                        options_);
  }

 private:
  const Schema& schema_;
  const TextOptions& options_;
};

class TextFile final : public LineFile {
 public:
  TextFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties,
           TextOptions options)
      : LineFile(std::move(file), properties, {.delimiter = options.delimiter, .escape = options.escape}),
        schema_(schema),
        options_(std::move(options)) {}

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<TextReader>(lines_of(split), schema_, options_);
  }

 private:
  Schema schema_;
  TextOptions options_;
};

class TextFormat final : public LineFormat {
 public:
  explicit TextFormat(bool long_delimiter) : long_delimiter_(long_delimiter) {}

  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<TextFile>(std::move(file), declared, properties,
                                      TextOptions(properties, declared, long_delimiter_));
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_text_writer(std::move(file), schema, properties,
                            TextOptions(properties, schema, long_delimiter_));
  }

 private:
  bool long_delimiter_;
};

}  // namespace

const Format& text_format() {
  static const TextFormat kFormat(/*long_delimiter=*/false);
  return kFormat;
}

const Format& multi_delimit_format() {
  static const TextFormat kFormat(/*long_delimiter=*/true);
  return kFormat;
}

}  // namespace jaldi
