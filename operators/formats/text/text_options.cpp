#include "operators/formats/text/text_options.h"

#include <algorithm>

#include "operators/expression/text_parsing.h"
#include "operators/formats/properties.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kDefaultLevels = 8;
constexpr std::size_t kExtendedLevels = 24;

/// A small number is a byte's code. Anything else gives the low byte of its first character, so 'þ' is 0xFE.
char byte_property(const FormatProperties& properties, const std::string& name, char fallback) {
  const std::string text = text_property(properties, name, "");
  if (text.empty()) return fallback;
  if (const auto code = parse_integer<std::int8_t>(text); code && text.find('.') == std::string::npos)
    return *code;
  const std::size_t end = next_character(text, 0);
  return end == 1 ? text[0] : static_cast<char>(text[end - 2] << 6 | (text[end - 1] & 0x3F));
}

std::string separators_of(const FormatProperties& properties) {
  std::string separators{
      byte_property(properties, "field.delim", byte_property(properties, "serialization.format", 1)),
      byte_property(properties, "collection.delim", 2), byte_property(properties, "mapkey.delim", 3)};
  for (const auto& [first, last] : {std::pair(4, 8), {11, 11}, {14, 26}, {28, 31}, {128, 255}}) {
    for (int code = first; code <= last; ++code) separators += static_cast<char>(code);
  }
  if (boolean_property(properties, "hive.serialization.extend.additional.nesting.levels", false))
    return separators;
  const bool extended = boolean_property(properties, "hive.serialization.extend.nesting.levels", false);
  return separators.substr(0, extended ? kExtendedLevels : kDefaultLevels);
}

/// How many separators a value of the type needs.
std::size_t levels_of(const Type& type) {
  if (!type.is_nested()) return 0;
  if (type.kind() != TypeKind::kStruct) return 1 + levels_of(type.element());
  std::size_t deepest = 0;
  for (const Field& field : type.fields()) deepest = std::max(deepest, levels_of(field.type));
  return 1 + deepest;
}

bool holds_kind(const Type& type, TypeKind kind) {
  if (!type.is_nested()) return type.kind() == kind;
  if (type.kind() != TypeKind::kStruct) return holds_kind(type.element(), kind);
  return std::ranges::any_of(type.fields(), [&](const Field& field) { return holds_kind(field.type, kind); });
}

void refuse_unless(const FormatProperties& properties, const std::string& name,
                   std::initializer_list<std::string_view> accepted) {
  const std::string value = text_property(properties, name, "");
  const auto matches = [&](std::string_view candidate) { return equals_ignoring_case(candidate, value); };
  if (value.empty() || std::ranges::any_of(accepted, matches)) return;
  throw Error(ErrorCode::kUnsupported, "text files with " + name + " = '" + value + "' are not supported");
}

}  // namespace

TextOptions::TextOptions(const FormatProperties& properties, const Schema& schema)
    : separators(separators_of(properties)),
      null_text(text_property(properties, "serialization.null.format", "\\N")),
      escape_line_breaks(boolean_property(properties, "serialization.escape.crlf", false)),
      last_column_takes_rest(boolean_property(properties, "serialization.last.column.takes.rest", false)),
      extended_booleans(boolean_property(properties, "hive.lazysimple.extended_boolean_literal", false)),
      binary_as_base64(boolean_property(properties, "hive.serialization.decode.binary.as.base64", true)),
      header_lines(count_property(properties, "skip.header.line.count", 0)),
      footer_lines(count_property(properties, "skip.footer.line.count", 0)) {
  if (properties.contains("escape.delim")) escape = byte_property(properties, "escape.delim", '\\');
  refuse_unless(properties, "serialization.encoding", {"UTF-8", "UTF8", "US-ASCII", "ASCII"});
  refuse_unless(properties, "line.delim", {"\n", "10"});
  refuse_unless(properties, "textinputformat.record.delimiter", {});
  for (const Field& column : schema) {
    if (holds_kind(column.type, TypeKind::kTimestamp)) refuse_unless(properties, "timestamp.formats", {});
    if (levels_of(column.type) >= separators.size()) {
      throw Error(ErrorCode::kUnsupported,
                  "the column '" + column.name + "' nests deeper than the " +
                      std::to_string(separators.size()) + " levels that this text table has separators for",
                  {}, "set the table property hive.serialization.extend.additional.nesting.levels to true");
    }
  }
}

}  // namespace jaldi
