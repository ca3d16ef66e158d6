#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Counts characters as Hive does: every byte that is not a continuation byte starts one. So malformed text
// is never an error, and never read out of bounds.

namespace jaldi {

/// The bits of eight bytes that are clear in ASCII.
inline constexpr std::uint64_t kHighBits = 0x8080808080808080ULL;

constexpr bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

inline bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    bits |= word;
  }
  for (; at < text.size(); ++at) bits |= static_cast<unsigned char>(text[at]);
  return (bits & kHighBits) == 0;
}

inline std::size_t count_characters(std::string_view text) {
  const auto continuations = [&](std::size_t at, std::uint64_t wanted) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    return (((word & ~(word << 1) & wanted) >> 7) * 0x0101010101010101ULL) >> 56;
  };
  std::size_t count = text.size(), at = 0;
  if (text.size() < 8) {
    for (const char byte : text) count -= !starts_character(byte);
    return count;
  }
  for (; at + 8 < text.size(); at += 8) count -= continuations(at, kHighBits);
  // The last word overlaps the one before.
  return count - continuations(text.size() - 8, kHighBits << 8 * (at + 8 - text.size()));
}

/// The byte offset after the character at `offset`, which is inside the text.
constexpr std::size_t next_character(std::string_view text, std::size_t offset) {
  ++offset;
  while (offset < text.size() && !starts_character(text[offset])) ++offset;
  return offset;
}

/// All of the text if it is shorter.
constexpr std::string_view first_characters(std::string_view text, std::size_t count) {
  if (count >= text.size()) return text;
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) end = next_character(text, end);
  return text.substr(0, end);
}

constexpr std::string_view without_trailing_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace jaldi
