#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/memory/buffer.h"

namespace jaldi {

/// Finds where the tokens of a JSON text end, by two bits that SIMD has noted for each byte. It is cheap to
/// copy.
class JsonIndex {
 public:
  JsonIndex() = default;
  /// `text` is padded as a Buffer is. The bits are kept in `room`.
  JsonIndex(std::string_view text, Scratch<std::uint64_t>& room);

  /// The first quote, backslash or control character, or the text's end.
  [[nodiscard]] const char* find_string_special(const char* at) const { return find(specials_, at); }
  [[nodiscard]] const char* skip_digits(const char* at) const { return find(non_digits_, at); }

  /// The end of a string without escapes, of true, false or null, or of a short number without an exponent.
  /// Null for all else. `at` is not past the text's end, but the result may be a little.
  [[nodiscard, gnu::always_inline]] const char* skip_plain_token(const char* at) const {
    if (*at == '"') {
      at = find_string_special(at + 1);
      return *at == '"' ? at + 1 : nullptr;
    }
    if (*at > '9') {
      const bool is_false = std::memcmp(at, "fals", 4) == 0 && at[4] == 'e';
      const bool is_word = is_false | (std::memcmp(at, "true", 4) == 0) | (std::memcmp(at, "null", 4) == 0);
      return is_word ? at + 4 + is_false : nullptr;
    }
    if (*at == '-') [[unlikely]]
      ++at;
    const std::uint64_t others = bits_from(non_digits_, at) | 3ULL << kBitsAtOnce;
    const unsigned whole = std::countr_zero(others);
    if (whole == 0 || ((*at == '0') & (whole > 1))) return nullptr;
    unsigned size = whole;
    if (at[whole] == '.') {
      size = __builtin_ctzll(others & (others - 1));
      if (size == whole + 1) return nullptr;
    }
    return size < kBitsAtOnce && (at[size] | 0x20) != 'e' ? at + size : nullptr;
  }

 private:
  static constexpr unsigned kBitsAtOnce = 56;

  /// At least kBitsAtOnce, and then zeros.
  [[nodiscard]] std::uint64_t bits_from(const std::uint8_t* bits, const char* at) const {
    const std::size_t offset = at - text_;
    std::uint64_t word = 0;
    std::memcpy(&word, bits + offset / 8, sizeof word);
    return word >> offset % 8;
  }

  [[nodiscard]] const char* find(const std::uint8_t* bits, const char* at) const {
    for (;; at += kBitsAtOnce) {
      if (const std::uint64_t word = bits_from(bits, at)) [[likely]]
        return at + std::countr_zero(word);
    }
  }

  const char* text_ = nullptr;
  /// In both, all bits past the text's end are set.
  const std::uint8_t* specials_ = nullptr;
  const std::uint8_t* non_digits_ = nullptr;
};

}  // namespace jaldi
