#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jaldi {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

constexpr bool is_high_surrogate(char32_t unit) { return unit >> 10 == 0xD800 >> 10; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >> 10 == 0xDC00 >> 10; }
constexpr char32_t combine_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

void append_code_point(char32_t code, std::string& out);

char32_t take_long_code_point(std::string_view& text);

/// Takes the first character off a text that is not empty. A malformed one is kReplacementCharacter.
inline char32_t take_code_point(std::string_view& text) {
  if (text[0] < 0) return take_long_code_point(text);
  const char32_t ascii = text[0];
  text.remove_prefix(1);
  return ascii;
}

/// As a Java string holds it.
std::u16string to_utf16(std::string_view text);
std::uint32_t java_string_hash(std::string_view text);

enum class CharacterClass { kUpper, kLower, kOtherLetter, kDigit, kOther };
CharacterClass classify(char32_t code);

}  // namespace jaldi
