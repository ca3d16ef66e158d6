#include "operators/formats/text/text_options.h"

#include <algorithm>

#include "operators/expression/text_parsing.h"
#include "operators/formats/properties.h"
#include "operators/formats/text/charset.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kDefaultLevels = 8;
constexpr std::size_t kExtendedLevels = 24;

/// A small number is a byte's code. So is "376", which is all that HiveQL leaves of '\376' (Hive itself takes
/// the '3'). Anything else gives the low byte of its first character, so 'þ' is 0xFE.
char byte_property(const FormatProperties& properties, const std::string& name, char fallback) {
  const std::string text = text_property(properties, name, "");
  if (text.empty()) return fallback;
  if (const auto code = parse_integer<std::int8_t>(text); code && text.find('.') == std::string::npos)
    return *code;
  if (text.size() == 3 && (text[0] == '2' || text[0] == '3') &&
      text.find_first_not_of("01234567") == text.npos) {
    return static_cast<char>(std::stoi(text, nullptr, 8));
  }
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

std::string delimiter_of(const FormatProperties& properties, char first_byte, bool long_delimiter) {
  const std::string text = text_property(properties, "field.delim", "");
  if (long_delimiter) {
    if (text.empty()) throw Error(ErrorCode::kInvalid, "MultiDelimitSerDe needs the property field.delim");
    return text;
  }
  const auto code = static_cast<unsigned char>(first_byte);
  if (code < 0x80 || Charset(text_property(properties, "serialization.encoding", "")).is_utf8())
    return {first_byte};
  // Fields are found in the decoded text, where such a byte has become a character of several.
  if (!is_ascii(text)) return std::string(first_characters(text, 1));
  return {static_cast<char>(0xC0 | code >> 6), static_cast<char>(code & 0xBF)};
}

}  // namespace

TextOptions::TextOptions(const FormatProperties& properties, const Schema& schema, bool long_delimiter)
    : separators(separators_of(properties)),
      null_text(text_property(properties, "serialization.null.format", "\\N")),
      escape_line_breaks(boolean_property(properties, "serialization.escape.crlf", false)),
      last_column_takes_rest(boolean_property(properties, "serialization.last.column.takes.rest", false)),
      extended_booleans(boolean_property(properties, "hive.lazysimple.extended_boolean_literal", false)),
      binary_as_base64(boolean_property(properties, "hive.serialization.decode.binary.as.base64", true)),
      timestamps(properties) {
  delimiter = delimiter_of(properties, separators[0], long_delimiter);
  if (properties.contains("escape.delim")) escape = byte_property(properties, "escape.delim", '\\');
  for (const Field& column : schema) {
    if (levels_of(column.type) >= separators.size()) {
      throw Error(ErrorCode::kUnsupported,
                  "the column '" + column.name + "' nests deeper than the " +
                      std::to_string(separators.size()) + " levels that this text table has separators for",
                  {}, "set the table property hive.serialization.extend.additional.nesting.levels to true");
    }
  }
}

}  // namespace jaldi
