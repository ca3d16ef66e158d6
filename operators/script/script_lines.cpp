#include "operators/script/script_lines.h"

#include <numeric>

#include "operators/expression/expr_proto.h"
#include "operators/expression/value_text.h"
#include "operators/formats/row_formats.h"
#include "operators/formats/text/line_writer.h"
#include "runtime/columns/column_builder.h"
#include "runtime/io/memory_files.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

/// Ends the rows of text that is not escaped yet, or any more, where a value may hold a line end. No UTF-8
/// has it.
constexpr std::string_view kRowEnd = "\xFD\xFE\xFF";
/// Stands there for the tab between two values.
constexpr char kValueEnd = '\1';

constexpr std::string_view kEscapedBytes = "\\\n\r\t";
constexpr std::string_view kEscapeLetters = "\\nrt";

std::string escaped(std::string_view text) {
  std::string lines;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with(kRowEnd)) {
      lines += '\n';
      i += kRowEnd.size() - 1;
    } else if (const std::size_t special = kEscapedBytes.find(text[i]); special != std::string_view::npos) {
      lines += {'\\', kEscapeLetters[special]};
    } else {
      lines += text[i] == kValueEnd ? '\t' : text[i];
    }
  }
  return lines;
}

void append_unescaped(std::string_view lines, std::string& text) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const char next = i + 1 < lines.size() ? lines[i + 1] : '\0';
    if (lines[i] == '\\' && kEscapeLetters.find(next) != std::string_view::npos) {
      text += kEscapedBytes[kEscapeLetters.find(lines[++i])];
    } else if (lines[i] == '\n' || lines[i] == '\r') {
      i += lines[i] == '\r' && next == '\n';
      text += kRowEnd;
    } else {
      text += lines[i] == '\t' ? kValueEnd : lines[i];
    }
  }
}

ScriptFormat format_of(const proto::FileFormat& stated, Schema schema, const Settings& settings) {
  ScriptFormat result{.format = &find_format(stated.name().empty() ? "text" : stated.name()),
                      .properties = {stated.properties().begin(), stated.properties().end()},
                      .schema = std::move(schema),
                      .is_escaped = settings.get(settings::kScriptEscapes)};
  if (result.format != &regex_format() && !dynamic_cast<const LineFormat*>(result.format)) {
    throw Error(ErrorCode::kUnsupported,
                "a script needs a format with a row in each line, and " + stated.name() + " is none");
  }
  if (stated.name().empty())
    result.properties.try_emplace("field.delim", 1, result.is_escaped ? kValueEnd : '\t');
  if (result.is_escaped) result.properties[std::string(settings::kRecordDelimiter.name)] = kRowEnd;
  return result;
}

Column as_json(const Column& column) {
  ColumnBuilder texts(TypeKind::kString, column.size());
  const Column flat = column.flatten();
  for (std::size_t row = 0; row < flat.size(); ++row) {
    std::string text;
    append_display_text(flat, row, text);
    texts.append_value(flat.is_null(row) ? Value() : Value::string(std::move(text)));
  }
  return texts.build();
}

}  // namespace

ScriptFormat ScriptFormat::of_input(const proto::Script& step, const Schema& input,
                                    const Settings& settings) {
  ScriptFormat result = format_of(step.input_format(), input, settings);
  for (std::size_t i = 0; i < input.size() && step.input_format().name().empty(); ++i) {
    if (!input[i].type.is_nested() && input[i].type.kind() != TypeKind::kBinary) continue;
    result.json_columns.push_back(i);
    result.schema[i].type = TypeKind::kString;
  }
  const LineEncoder check(result);
  return result;
}

ScriptFormat ScriptFormat::of_output(const proto::Script& step, const Settings& settings) {
  ScriptFormat result = format_of(step.output_format(), from_proto(step.column()), settings);
  if (result.schema.empty()) {
    result.schema = {{"key", TypeKind::kString}, {"value", TypeKind::kString}};
    result.properties.try_emplace("serialization.last.column.takes.rest", "true");
  }
  // LineDecoder's own first line, which keeps the script's from being taken for the signature of a file.
  result.properties["skip.header.line.count"] = "1";
  const LineDecoder check(result, "", "");
  return result;
}

LineEncoder::LineEncoder(const ScriptFormat& format)
    : format_(format),
      writer_(format.format->create(memory_output(text_), format.schema, format.properties)) {}

std::string_view LineEncoder::encode(Batch rows) {
  for (const std::size_t column : format_.json_columns) rows.columns[column] = as_json(rows.columns[column]);
  text_.clear();
  writer_->write(rows);
  writer_->flush();
  if (format_.is_escaped) text_ = escaped(text_);
  return text_;
}

LineDecoder::LineDecoder(const ScriptFormat& format, std::string_view lines, std::string source)
    : columns_(format.schema.size()) {
  std::iota(columns_.begin(), columns_.end(), 0);
  std::string text(format.is_escaped ? kRowEnd : "\n");
  if (format.is_escaped) {
    append_unescaped(lines, text);
  } else {
    text += lines;
  }
  file_ =
      format.format->open(memory_file(std::move(text), std::move(source)), format.schema, format.properties);
}

Batch LineDecoder::next(std::size_t max_rows) {
  Batch batch;
  while (!reader_ || (batch.rows = reader_->next_window(max_rows)) == 0) {
    if (next_split_ == file_->split_count()) return batch;
    reader_ = file_->read_split(next_split_++, columns_);
  }
  std::vector<RowId> all(batch.rows);
  std::iota(all.begin(), all.end(), 0);
  for (const std::size_t column : columns_) batch.columns.push_back(reader_->read(column, all));
  return batch;
}

}  // namespace jaldi
