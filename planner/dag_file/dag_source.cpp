#include "planner/dag_file/dag_source.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>

#include <algorithm>

#include "operators/pipeline/pipeline.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

namespace protobuf = google::protobuf;
using protobuf::TextFormat;

constexpr std::size_t kMostBytes = 1 << 30;

/// The offset of a place as protobuf's tokenizer counts: from 0, with tab stops.
std::uint32_t offset_of(std::string_view text, int line, int column) {
  constexpr int kTabWidth = 8;
  std::size_t offset = 0;
  for (; line > 0 && offset < text.size(); ++offset) line -= text[offset] == '\n';
  for (int reached = 0; reached < column && offset < text.size() && text[offset] != '\n'; ++offset) {
    reached += text[offset] == '\t' ? kTabWidth - reached % kTabWidth : 1;
  }
  return static_cast<std::uint32_t>(offset);
}

/// A sentence of the library's in the style of our messages.
std::string as_message(std::string_view sentence) {
  sentence = trim(sentence);
  if (sentence.ends_with('.')) sentence.remove_suffix(1);
  return to_lower(sentence.substr(0, 1)) +
         std::string(sentence.substr(std::min<std::size_t>(1, sentence.size())));
}

std::vector<std::string> quoted_parts(std::string_view text) {
  std::vector<std::string> parts;
  bool is_inside = false;
  for (const char character : text) {
    if (character == '"' && (is_inside = !is_inside)) parts.emplace_back();
    if (character != '"' && is_inside) parts.back() += character;
  }
  return parts;
}

class FirstError final : public protobuf::io::ErrorCollector {
 public:
  explicit FirstError(std::string_view content) : content_(content) {}

  void RecordError(int line, protobuf::io::ColumnNumber column, absl::string_view message) override {
    if (error) return;
    const std::uint32_t offset = offset_of(content_, line, column);
    error = unknown_field(message, offset);
    if (!error && offset == content_.size() && message.starts_with("Expected")) {
      const auto end = static_cast<std::uint32_t>(content_.find_last_not_of(" \t\r\n") + 1);
      error.emplace(ErrorCode::kSyntax, "the file ends too soon", Span{end - 1, end}, "is a '}' missing?");
    }
    if (!error) error.emplace(ErrorCode::kSyntax, as_message(message), Span{offset, offset + 1});
  }

  std::optional<Error> error;

 private:
  /// The parser reports an unknown field at the token after it, and offers nothing in its place.
  [[nodiscard]] std::optional<Error> unknown_field(std::string_view message, std::uint32_t offset) const {
    const std::vector<std::string> parts = quoted_parts(message);
    if (message.find("has no field named") == std::string_view::npos || parts.size() != 2)
      return std::nullopt;
    const auto* type = protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(parts[0]);
    const std::size_t begin = content_.rfind(parts[1], offset);
    if (!type || begin == std::string_view::npos) return std::nullopt;
    std::vector<std::string> fields;
    for (int index = 0; index < type->field_count(); ++index) fields.emplace_back(type->field(index)->name());
    std::string hint = suggest_closest(parts[1], fields);
    if (hint.empty() && !fields.empty()) hint = "its fields are " + join(fields, ", ");
    return Error(ErrorCode::kSyntax, "unknown field '" + parts[1] + "' in " + std::string(type->name()),
                 Span{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + parts[1].size())},
                 hint);
  }

  std::string_view content_;
};

/// Where a field stands, or one element of it, which may be in a list in brackets.
std::optional<TextFormat::ParseLocationRange> find_range(const TextFormat::ParseInfoTree& tree,
                                                         const protobuf::FieldDescriptor* field,
                                                         int element) {
  for (std::uint32_t occurrence = 0;; ++occurrence) {
    const auto location =
        element < 0 ? tree.GetFieldLocation(field) : tree.GetFieldLocation(field, occurrence);
    if (!location.ok()) return std::nullopt;
    const int values = static_cast<int>(location->values.size());
    if (element < values) return element >= 0 && values > 1 ? location->values[element] : location->full;
    element -= values;
  }
}

/// Narrows the span of `sql: "text"` to `inner`, a span of the text, unless escapes shift it.
Span narrow_to_sql(std::string_view content, Span field, Span inner) {
  const std::string_view written = content.substr(field.begin, field.end - field.begin);
  const std::size_t quote = written.find_first_of("\"'");
  if (quote == std::string_view::npos) return field;
  const std::string_view text = written.substr(quote + 1);
  const std::size_t plain = std::min(text.find('\\'), text.find(written[quote]));
  if (plain == std::string_view::npos || inner.end > plain) return field;
  const auto start = static_cast<std::uint32_t>(field.begin + quote + 1);
  return {start + inner.begin, start + inner.end};
}

}  // namespace

DagSource::DagSource(std::string_view content, const DagFileOptions::Substitute& substitute)
    : content_(content) {
  if (content.size() > kMostBytes) throw Error(ErrorCode::kLimit, "a DAG file may have at most 1 GiB");
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::kUnsupported, "the DAG file is in UTF-16", {}, "save it as UTF-8");
  }
  if (parse_binary()) return;
  content_ = written_.emplace(content, substitute).text();
  if (written_->is_json()) {
    parse_json();
  } else {
    parse_text();
  }
}

bool DagSource::parse_binary() {
  // The tag of a step is a control character, which text has no use for.
  const auto is_control = [](unsigned char byte) { return byte < ' ' && !std::isspace(byte); };
  if (std::ranges::none_of(content_, is_control)) return false;
  protobuf::io::CodedInputStream bytes(reinterpret_cast<const std::uint8_t*>(content_.data()),
                                       static_cast<int>(content_.size()));
  bytes.SetRecursionLimit(kMaxMessageDepth);
  if (!file_.ParseFromCodedStream(&bytes) || !bytes.ConsumedEntireMessage()) {
    if (!std::ranges::any_of(content_.substr(0, 8), is_control)) return false;
    throw Error(ErrorCode::kSyntax, "this is not a DAG file, or it is damaged");
  }
  check_version();
  const std::size_t size = file_.ByteSizeLong();
  file_.DiscardUnknownFields();
  if (file_.ByteSizeLong() != size) throw Error(ErrorCode::kSyntax, "the DAG file has unknown fields");
  return true;
}

// A newer version may well have new fields, and its number is then the better thing to report.

void DagSource::parse_json() {
  file_.Clear();
  const auto status = protobuf::json::JsonStringToMessage(content_, &file_);
  if (!status.ok()) {
    protobuf::json::JsonStringToMessage(content_, &file_, {.ignore_unknown_fields = true}).IgnoreError();
  }
  check_version();
  if (!status.ok()) throw Error(ErrorCode::kSyntax, as_message(status.message()));
}

void DagSource::parse_text() {
  FirstError errors(content_);
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&locations_);
  parser.SetRecursionLimit(kMaxMessageDepth);
  const bool is_parsed = parser.ParseFromString(content_, &file_);
  if (!is_parsed) {
    parser.AllowUnknownField(true);
    std::ignore = parser.ParseFromString(content_, &file_);
  }
  check_version();
  if (!is_parsed)
    throw written_->as_written(errors.error.value_or(Error(ErrorCode::kSyntax, "this is not a DAG file")));
}

void DagSource::check_version() const {
  if (file_.version() <= kVersion) return;
  const Error error(ErrorCode::kUnsupported, "the DAG file has version " + std::to_string(file_.version()) +
                                                 ", but this jaldi reads only version " +
                                                 std::to_string(kVersion));
  throw locate({error, {{"version"}}});
}

Span DagSource::span_of(TextFormat::ParseLocationRange range) const {
  return {offset_of(content_, range.start.line, range.start.column),
          offset_of(content_, range.end.line, range.end.column)};
}

Error DagSource::locate(const FieldError& error) const {
  std::optional<Span> span;
  const TextFormat::ParseInfoTree* tree = &locations_;
  const protobuf::Descriptor* type = proto::DagFile::descriptor();
  // A part that was left out has no place, so the one around it stands in.
  for (const auto& [name, index] : error.path()) {
    const protobuf::FieldDescriptor* field = type && tree ? type->FindFieldByName(name) : nullptr;
    if (!field) break;
    const int element = field->is_repeated() ? std::max(index, 0) : -1;
    if (const auto range = find_range(*tree, field, element)) span = span_of(*range);
    if (span && name == "sql" && error.span()) span = narrow_to_sql(content_, *span, *error.span());
    type = field->message_type();
    tree = tree->GetTreeForNested(field, element);
  }
  if (span) return written_->as_written({error.code(), error.what(), span, error.hint()});
  if (error.path().empty()) return {error.code(), error.what(), {}, error.hint()};
  return {error.code(), path_text(error.path()) + ": " + error.what(), {}, error.hint()};
}

}  // namespace jaldi
