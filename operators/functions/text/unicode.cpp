#include "operators/functions/text/unicode.h"

#include <utf8proc.h>

#include "runtime/utf8.h"

namespace jaldi {

void append_code_point(char32_t code, std::string& out) {
  if (code < 0x80) return void(out += static_cast<char>(code));
  std::uint8_t bytes[4];
  out.append(reinterpret_cast<char*>(bytes), utf8proc_encode_char(static_cast<std::int32_t>(code), bytes));
}

char32_t take_long_code_point(std::string_view& text) {
  std::int32_t code = -1;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(size > 0 ? size : starts_character(text[0]) ? next_character(text, 0) : 1);
  return code < 0 ? kReplacementCharacter : code;
}

std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (code > 0xFFFF) units += static_cast<char16_t>(0xD800 + ((code - 0x10000) >> 10));
    units += static_cast<char16_t>(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
  }
  return units;
}

std::uint32_t java_string_hash(std::string_view text) {
  std::uint32_t hash = 0;
  const auto add = [&](const auto& units) {
    for (const auto unit : units) hash = 31 * hash + unit;
  };
  is_ascii(text) ? add(text) : add(to_utf16(text));
  return hash;
}

CharacterClass classify(char32_t code) {
  switch (utf8proc_category(static_cast<std::int32_t>(code))) {
    case UTF8PROC_CATEGORY_LU: return CharacterClass::kUpper;
    case UTF8PROC_CATEGORY_LL: return CharacterClass::kLower;
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO: return CharacterClass::kOtherLetter;
    case UTF8PROC_CATEGORY_ND: return CharacterClass::kDigit;
    default: return CharacterClass::kOther;
  }
}

}  // namespace jaldi
