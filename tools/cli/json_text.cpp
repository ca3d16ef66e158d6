#include "tools/cli/json_text.h"

#include <absl/strings/escaping.h>

#include "engine/display_text.h"
#include "operators/expression/value_text.h"

namespace jaldi {
namespace {

using enum TypeKind;

bool is_plain_json(std::string_view text) {
  bool is_special = false;
  for (const unsigned char c : text) is_special |= (c < ' ') | (c == '"') | (c == '\\') | (c >= 0x80);
  return !is_special;
}

void append_as_string(const Column& column, std::size_t row, std::string& out) {
  const std::size_t start = out.size();
  append_display_text(column, row, out += '"');
  const std::string_view written = std::string_view(out).substr(start + 1);
  const bool is_binary = column.type().kind() == kBinary;
  if (!is_binary && is_plain_json(written)) return void(out += '"');
  const std::string text = is_binary ? absl::Base64Escape(written) : std::string(written);
  out.resize(start);
  append_json_text(text, out);
}

void append_number(const Column& column, std::size_t row, std::string& out) {
  const std::size_t start = out.size();
  append_display_text(column, row, out);
  // NaN and Infinity end in a letter.
  if (out.back() > '9') out.insert(start, "\"") += '"';
}

void append_struct(const Column& flat, std::size_t row, std::string& out) {
  out += '{';
  for (std::size_t i = 0; i < flat.type().fields().size(); ++i) {
    append_json_text(flat.type().fields()[i].name, out += i > 0 ? "," : "");
    append_json_value(flat.child(i), row, out += ':');
  }
  out += '}';
}

void append_list(const Column& flat, std::size_t row, std::string& out) {
  const bool is_map = flat.type().kind() == kMap;
  const ListRange range = flat.values<ListRange>()[row];
  const Column& elements = flat.child(0);
  out += is_map ? '{' : '[';
  for (std::size_t i = range.offset; i < range.offset + range.size; ++i) {
    if (i > range.offset) out += ',';
    if (is_map) append_as_string(elements.child(0), i, out);
    append_json_value(is_map ? elements.child(1) : elements, i, out += is_map ? ":" : "");
  }
  out += is_map ? '}' : ']';
}

}  // namespace

void append_json_text(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t", kEscapes = "\"\\nrt", kHex = "0123456789abcdef";
  out += '"';
  for (const char c : valid_utf8(text)) {
    if (const std::size_t at = kSpecial.find(c); at != std::string_view::npos) {
      out += {'\\', kEscapes[at]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += {'\\', 'u', '0', '0', kHex[c / 16], kHex[c % 16]};
    } else {
      out += c;
    }
  }
  out += '"';
}

void append_json_value(const Column& column, std::size_t row, std::string& out) {
  if (column.is_null(row)) return void(out += "null");
  switch (column.type().kind()) {
    case kBoolean: return append_display_text(column, row, out);
    case kTinyInt:
    case kSmallInt:
    case kInt:
    case kBigInt:
    case kDecimal:
    case kFloat:
    case kDouble: return append_number(column, row, out);
    case kStruct: return append_struct(column.base(), column.base_row(row), out);
    case kArray:
    case kMap: return append_list(column.base(), column.base_row(row), out);
    default: return append_as_string(column, row, out);
  }
}

}  // namespace jaldi
