#pragma once

#include <hwy/highway.h>

#include <bit>
#include <cstring>

// Finds the ends of the plainest JSON tokens 16 bytes at a time, in text that a JsonScanner could take. Null
// means that the scanner must decide.

namespace jaldi {

namespace json_simd {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::Full128<std::uint8_t> kBytes;

inline auto load(const char* text) { return hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(text)); }
inline auto all(std::uint8_t byte) { return hn::Set(kBytes, byte); }
inline unsigned bits(auto mask) { return hn::BitsFromMask(kBytes, mask); }
inline auto at_most(auto bytes, std::uint8_t limit) { return hn::Eq(hn::Min(bytes, all(limit)), bytes); }

}  // namespace json_simd

/// A bit for each of 16 bytes that the texts share.
inline unsigned equal_bytes(const char* left, const char* right) {
  return json_simd::bits(json_simd::hn::Eq(json_simd::load(left), json_simd::load(right)));
}

/// The first quote, backslash or control character.
inline const char* find_string_special(const char* at) {
  using namespace json_simd;  // NOLINT(google-build-using-namespace)
  for (;; at += 16) {
    const auto bytes = load(at);
    const unsigned special =
        bits(hn::Or(hn::Or(hn::Eq(bytes, all('"')), hn::Eq(bytes, all('\\'))), at_most(bytes, 0x1F)));
    if (special != 0) return at + std::countr_zero(special);
  }
}

/// A string without escapes, true, false, null, or a number of under 32 bytes with no exponent.
inline const char* skip_plain_token(const char* at) {
  using namespace json_simd;  // NOLINT(google-build-using-namespace)
  if (*at == '"') {
    at = find_string_special(at + 1);
    return *at == '"' ? at + 1 : nullptr;
  }
  if (*at > '9') {
    const bool is_false = std::memcmp(at, "false", 5) == 0;
    const bool is_word = is_false | (std::memcmp(at, "true", 4) == 0) | (std::memcmp(at, "null", 4) == 0);
    return is_word ? at + 4 + is_false : nullptr;
  }
  if (*at == '-') [[unlikely]]
    ++at;
  const auto digits = [](const char* text) { return bits(at_most(hn::Sub(load(text), all('0')), 9)); };
  const std::uint64_t others = ~std::uint64_t{digits(at) | digits(at + 16) << 16};
  const int whole = std::countr_zero(others);
  if (whole == 0 || ((*at == '0') & (whole > 1))) return nullptr;
  int size = whole;
  if (at[whole] == '.') {
    size = std::countr_zero(others & (others - 1));
    if (size == whole + 1) return nullptr;
  }
  return size < 32 && (at[size] | 0x20) != 'e' ? at + size : nullptr;
}

}  // namespace jaldi
