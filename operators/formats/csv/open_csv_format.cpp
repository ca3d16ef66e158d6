#include "operators/formats/conform.h"
#include "operators/formats/csv/csv_writer.h"
#include "operators/formats/properties.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/line_file.h"
#include "operators/formats/text/line_writer.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

char ascii_property(const FormatProperties& properties, const std::string& name, char fallback) {
  const std::string text = text_property(properties, name, {fallback});
  if (!text.empty() && is_ascii(text.substr(0, 1))) return text[0];
  throw Error(ErrorCode::kUnsupported,
              "the table property " + name + " must be an ASCII character, not '" + text + "'");
}

/// An escapeChar of '"', the default, means a backslash to the reader, and doubled quotes to the writer.
LineSyntax syntax_of(const FormatProperties& properties) {
  const char escape = ascii_property(properties, "escapeChar", '"');
  LineSyntax syntax{
      .delimiter = std::string(first_characters(text_property(properties, "separatorChar", ","), 1)),
      .escape = escape == '"' ? '\\' : escape,
      .quoting = LineSyntax::Quoting::kWithinLines,
      .quote = ascii_property(properties, "quoteChar", '"')};
  if (syntax.delimiter.empty() || syntax.delimiter[0] == syntax.quote ||
      syntax.delimiter[0] == syntax.escape || syntax.quote == syntax.escape) {
    throw Error(ErrorCode::kInvalid,
                "separatorChar, quoteChar and escapeChar must be three different characters");
  }
  return syntax;
}

/// What OpenCSV makes of one field of a line, however odd its quotes are.
class FieldDecoder {
 public:
  FieldDecoder(std::string_view line, const LineSyntax& syntax) : line_(line), syntax_(syntax) {}

  std::string decode(std::size_t begin, std::size_t end) && {
    for (at_ = begin; at_ < end; ++at_) {
      if (line_[at_] == syntax_.escape) {
        take_escape();
      } else if (line_[at_] == syntax_.quote) {
        take_quote();
      } else {
        value_ += line_[at_];
        has_begun_ = true;
      }
    }
    return std::move(value_);
  }

 private:
  [[nodiscard]] std::string_view following() const { return line_.substr(at_ + 1); }

  void take_escape() {
    has_begun_ = true;
    if (following().starts_with(syntax_.quote) || following().starts_with(*syntax_.escape) ||
        following().starts_with(syntax_.delimiter)) {
      value_ += line_[++at_];
    }
  }

  void take_quote() {
    if ((is_quoted_ || has_begun_) && following().starts_with(syntax_.quote)) {
      value_ += line_[++at_];
    } else {
      is_quoted_ = !is_quoted_;
      if (is_embedded()) take_embedded_quote();
    }
    has_begun_ = !has_begun_;
  }

  /// Whether the quote touches no delimiter, nor the line's end, and is not among its first three characters.
  [[nodiscard]] bool is_embedded() const {
    const std::string_view before = line_.substr(0, at_);
    return first_characters(before, 2).size() < before.size() && !before.ends_with(syntax_.delimiter) &&
           !following().empty() && !following().starts_with(syntax_.delimiter);
  }

  void take_embedded_quote() {
    if (!value_.empty() && trim(value_).empty()) {
      value_.clear();
    } else {
      value_ += syntax_.quote;
    }
  }

  std::string_view line_;
  const LineSyntax& syntax_;
  std::size_t at_ = 0;
  std::string value_;
  bool is_quoted_ = false;
  bool has_begun_ = false;
};

class OpenCsvReader final : public LineSplitReader {
 public:
  OpenCsvReader(LineReader lines, const Schema& schema, const LineSyntax& syntax)
      : LineSplitReader(std::move(lines)), schema_(schema), syntax_(syntax) {}

  Column read(std::size_t column, RowIds rows) override {
    const char quote = syntax_.quote;
    const auto is_plain = [&](std::string_view field) {
      const bool is_quoted = field.size() >= 2 && field[0] == quote && field.back() == quote;
      return has_only_text(is_quoted ? field.substr(1, field.size() - 2) : field);
    };
    const auto parse = [&](std::string_view field, StringArena& arena) { return arena.copy(decode(field)); };
    return conform(convert_strings(reader().blocks().buffer(), locate(column, rows), TypeKind::kString,
                                   {quote}, reader().has_plain_quotes(), is_plain, parse),
                   schema_[column].type);
  }

 private:
  /// An empty line has no field at all.
  std::span<LineReader::Line> take_rows(std::span<LineReader::Line> lines) override {
    lines_ = lines;
    for (LineReader::Line& line : lines) {
      if (line.fields == 1 && reader().text_of(line).empty()) line.fields = 0;
    }
    return lines;
  }

  [[nodiscard]] bool has_only_text(std::string_view value) const {
    return value.find(syntax_.quote) == value.npos && value.find(*syntax_.escape) == value.npos;
  }

  [[nodiscard]] std::string decode(std::string_view field) const {
    const auto start_of = [&](LineReader::Line line) {
      return reader().text_of({line.first_mark, 1}).data();
    };
    const std::string_view line =
        reader().text_of(*std::prev(std::ranges::upper_bound(lines_, field.data(), {}, start_of)));
    const std::size_t begin = field.data() - line.data();
    return FieldDecoder(line, syntax_).decode(begin, begin + field.size());
  }

  const Schema& schema_;
  const LineSyntax& syntax_;
  std::span<const LineReader::Line> lines_;
};

class OpenCsvFile final : public LineFile {
 public:
  OpenCsvFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties)
      : LineFile(std::move(file), properties, syntax_of(properties)), schema_(schema) {}

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(
      std::size_t split, std::span<const std::size_t> /*columns*/) const override {
    return std::make_unique<OpenCsvReader>(lines_of(split), schema_, syntax());
  }

 private:
  Schema schema_;
};

class OpenCsvFormat final : public LineFormat {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<OpenCsvFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    const LineSyntax syntax = syntax_of(properties);
    const char escape = ascii_property(properties, "escapeChar", '"');
    return make_csv_writer(std::move(file), schema, properties,
                           {syntax.delimiter, syntax.quote, escape == '"' ? syntax.quote : escape,
                            boolean_property(properties, "applyQuotesToAll", true)});
  }
};

}  // namespace

const Format& open_csv_format() {
  static const OpenCsvFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
