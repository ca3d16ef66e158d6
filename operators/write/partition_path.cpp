#include "operators/write/partition_path.h"

#include <charconv>

#include "operators/expression/cast.h"
#include "operators/expression/value_text.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

bool needs_escape(unsigned char byte) {
  constexpr std::string_view kReserved = "\"#%'*/:=?\\{[]^\x7F";
  return byte < ' ' || kReserved.find(static_cast<char>(byte)) != std::string_view::npos;
}

std::optional<char> escaped_byte(std::string_view text) {
  if (text.size() < 3 || text[0] != '%') return std::nullopt;
  unsigned char byte = 0;
  if (std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr != text.data() + 3) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace

std::string escape_path_name(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  std::string name;
  for (const unsigned char byte : text) {
    if (needs_escape(byte)) {
      name += {'%', kHexDigits[byte / 16], kHexDigits[byte % 16]};
    } else {
      name += static_cast<char>(byte);
    }
  }
  return name;
}

std::string unescape_path_name(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const std::optional<char> byte = escaped_byte(name);
    text += byte.value_or(name.front());
    name.remove_prefix(byte ? 3 : 1);
  }
  return text;
}

std::string partition_folder(const Field& column, const Value& value) {
  std::string text;
  // As Java prints it, a decimal has no trailing zeros.
  if (!value.is_null()) append_java_text(Column::constant(column.type, value, 1), 0, text);
  return escape_path_name(to_lower(column.name)) + "=" +
         (text.empty() ? std::string(kDefaultPartition) : escape_path_name(text));
}

std::optional<Value> parse_partition_folder(const Field& column, std::string_view folder) {
  const std::size_t equals = folder.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  if (!equals_ignoring_case(unescape_path_name(folder.substr(0, equals)), column.name)) return std::nullopt;
  std::string text = unescape_path_name(folder.substr(equals + 1));
  if (text == kDefaultPartition && !column.type.is_text()) return Value();
  return cast_value(Value::string(std::move(text)), TypeKind::kString, column.type);
}

}  // namespace jaldi
