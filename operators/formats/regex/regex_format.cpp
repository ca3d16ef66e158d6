#include "operators/formats/properties.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/field_columns.h"
#include "operators/formats/text/field_parser.h"
#include "operators/formats/text/line_file.h"
#include "operators/functions/java_regex.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// The table's pattern, made to match whole lines only.
std::string line_pattern(const FormatProperties& properties) {
  if (!properties.contains("input.regex"))
    throw Error(ErrorCode::kInvalid, "RegexSerDe needs the property input.regex");
  const bool ignores_case = boolean_property(properties, "input.regex.case.insensitive", false);
  return (ignores_case ? "(?si)\\A(?:" : "(?s)\\A(?:") + properties.at("input.regex") + ")\\z";
}

void check_columns(const Schema& schema, const FormatProperties& properties) {
  const std::size_t groups = JavaRegex(properties.at("input.regex")).group_count();
  if (groups != schema.size()) {
    throw Error(ErrorCode::kInvalid, "input.regex has " + count_of(groups, "group") + ", but the table has " +
                                         count_of(schema.size(), "column"));
  }
  for (const auto& [name, type] : schema) {
    if (!type.is_nested() && type.kind() != TypeKind::kBinary) continue;
    throw Error(ErrorCode::kUnsupported,
                "RegexSerDe cannot read the " + type.to_string() + " column '" + name + "'");
  }
}

/// A line that does not match is a row of NULLs.
class RegexReader final : public LineSplitReader {
 public:
  RegexReader(LineReader lines, const Schema& schema, const std::string& pattern, bool reads_columns)
      : LineSplitReader(std::move(lines)),
        schema_(schema),
        options_({{"serialization.null.format", "\n"}}, schema, false),
        regex_(pattern),
        reads_columns_(reads_columns) {}

  Column read(std::size_t column, RowIds rows) override {
    std::vector<TextRange> fields;
    for (const RowId row : rows) fields.push_back(groups_[(window_start() + row) * schema_.size() + column]);
    const Buffer& block = reader().blocks().buffer();
    const auto text_of = [&](TextRange field) {
      return std::string_view(block.data<char>() + field.begin, field.size);
    };
    const Type& type = schema_[column].type;
    if (type.kind() == TypeKind::kBoolean) return booleans(rows, fields);
    for (TextRange& field : fields) {
      // Unlike LazySimpleSerDe, it does not cut off a fraction.
      if (type.is_integer() && field.size != TextRange::kMissing &&
          text_of(field).find('.') != std::string_view::npos)
        field = {};
    }
    return parse_fields(block, fields, type, options_);
  }

 private:
  std::span<LineReader::Line> take_rows(std::span<LineReader::Line> lines) override {
    if (!reads_columns_) return lines;
    groups_.assign(lines.size() * schema_.size(), {});
    matches_.assign(lines.size(), false);
    for (std::size_t row = 0; row < lines.size(); ++row) {
      matches_[row] = regex_.find(reader().text_of(lines[row]));
      for (std::size_t column = 0; matches_[row] && column < schema_.size(); ++column) {
        const auto group = regex_.group(static_cast<int>(column) + 1);
        if (group) groups_[row * schema_.size() + column] = range_in(reader().blocks().buffer(), *group);
      }
    }
    return lines;
  }

  /// Whatever is not "true" is false, even a group that took no part.
  [[nodiscard]] Column booleans(RowIds rows, TextRanges fields) const {
    Buffer validity = make_bitmap_from(
        rows.size(), [&](std::size_t i) -> bool { return matches_[window_start() + rows[i]]; });
    return tabulate_column<std::int8_t>(
        TypeKind::kBoolean, rows.size(), std::move(validity), [&](std::size_t i) {
          return fields[i].size == 4 &&
                 equals_ignoring_case(reader().blocks().text().substr(fields[i].begin, 4), "true");
        });
  }

  const Schema& schema_;
  TextOptions options_;
  JavaRegex regex_;
  bool reads_columns_;
  /// Of the block, row after row.
  std::vector<TextRange> groups_;
  std::vector<bool> matches_;
};

class RegexFile final : public LineFile {
 public:
  RegexFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties)
      : LineFile(std::move(file), properties, {}), schema_(schema), pattern_(line_pattern(properties)) {
    check_columns(schema, properties);
  }

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    return std::make_unique<RegexReader>(lines_of(split), schema_, pattern_, !columns.empty());
  }

 private:
  Schema schema_;
  std::string pattern_;
};

class RegexFormat final : public Format {
 public:
  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<RegexFile>(std::move(file), declared, properties);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> /*file*/,
                                                     const Schema& /*schema*/,
                                                     const FormatProperties& /*properties*/) const override {
    throw Error(ErrorCode::kUnsupported, "writing through RegexSerDe is not supported");
  }
};

}  // namespace

const Format& regex_format() {
  static const RegexFormat kFormat;
  return kFormat;
}

}  // namespace jaldi
