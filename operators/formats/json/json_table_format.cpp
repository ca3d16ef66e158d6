#include "operators/formats/json/json_failure.h"
#include "operators/formats/json/json_rows.h"
#include "operators/formats/json/json_writer.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/line_file.h"
#include "operators/formats/text/line_writer.h"

namespace jaldi {
namespace {

/// As in Hive, each line is one row, and what follows its first value is ignored.
class JsonLineReader final : public LineSplitReader {
 public:
  JsonLineReader(LineReader lines, const Schema& schema, std::span<const std::size_t> columns,
                 const JsonRules& rules)
      : LineSplitReader(std::move(lines)),
        rules_(rules),
        rows_(schema, columns, rules, reader().blocks(), index_) {}

  Column read(std::size_t column, RowIds rows) override { return rows_.read(column, window_start(), rows); }

 private:
  std::span<LineReader::Line> take_rows(std::span<LineReader::Line> lines) override {
    rows_.clear();
    index_ = {reader().blocks().text(), index_room_};
    for (const LineReader::Line line : lines) add_row(reader().text_of(line));
    return lines;
  }

  void add_row(std::string_view line) {
    const bool is_openx = rules_.dialect == JsonDialect::kOpenx;
    JsonScanner scanner(index_, line.end(), is_openx ? JsonSyntax::kWithNan : JsonSyntax::kStrict);
    const char* start = scanner.skip_space(line.begin());
    const std::string_view json(start, line.end());
    if (json.starts_with('{')) {
      if (rows_.add_object(scanner, start) != nullptr) return;
    } else if (json.starts_with('[') && is_openx) {
      if (const char* end = scanner.skip_value(start)) return rows_.add_array({start, end});
    } else if (json.empty() ? rules_.takes_empty_lines : json.starts_with("null")) {
      return void(rows_.add_nulls());
    } else {
      scanner.fail(start, "an object");
    }
    if (rules_.ignores_malformed) return void(rows_.add_nulls());
    throw reader().blocks().error_at(line.data(), describe_failure(scanner), hint_for(json));
  }

  [[nodiscard]] const char* hint_for(std::string_view json) const {
    if (json.empty())
      return "to read empty lines as NULLs, set the table property text.null.empty.line to true";
    if (rules_.dialect == JsonDialect::kOpenx)
      return "to read such lines as NULLs, set the table property ignore.malformed.json to true";
    return "a table's file has one object in each line; for other layouts, query json.`path`";
  }

  const JsonRules& rules_;
  Scratch<std::uint64_t> index_room_;
  JsonIndex index_;
  JsonRows rows_;
};

class JsonLineFile final : public LineFile {
 public:
  JsonLineFile(std::unique_ptr<InputFile> file, const Schema& schema, const FormatProperties& properties,
               JsonDialect dialect)
      : LineFile(std::move(file), properties, {}), schema_(schema), rules_(dialect, properties) {}

  [[nodiscard]] std::unique_ptr<SplitReader> read_split(std::size_t split,
                                                        std::span<const std::size_t> columns) const override {
    return std::make_unique<JsonLineReader>(lines_of(split), schema_, columns, rules_);
  }

 private:
  Schema schema_;
  JsonRules rules_;
};

class JsonTableFormat final : public LineFormat {
 public:
  explicit JsonTableFormat(JsonDialect dialect) : dialect_(dialect) {}

  [[nodiscard]] std::unique_ptr<FormatFile> open(std::unique_ptr<InputFile> file, const Schema& declared,
                                                 const FormatProperties& properties) const override {
    return std::make_unique<JsonLineFile>(std::move(file), declared, properties, dialect_);
  }

  [[nodiscard]] std::unique_ptr<FormatWriter> create(std::unique_ptr<OutputFile> file, const Schema& schema,
                                                     const FormatProperties& properties) const override {
    return make_json_writer(std::move(file), schema, properties, dialect_);
  }

 private:
  JsonDialect dialect_;
};

}  // namespace

const Format& hive_json_format() {
  static const JsonTableFormat kFormat(JsonDialect::kHive);
  return kFormat;
}

const Format& openx_json_format() {
  static const JsonTableFormat kFormat(JsonDialect::kOpenx);
  return kFormat;
}

}  // namespace jaldi
