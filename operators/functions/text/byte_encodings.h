#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Bytes and numbers as digits. Each appends to `out`.

namespace jaldi {

inline constexpr std::string_view kLowerDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
inline constexpr std::string_view kUpperDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// 36 for what is no digit in any base.
constexpr int digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' ? (c | 0x20) - 'a' + 10 : 36;
}

void append_hex(std::string_view bytes, std::string_view digits, std::string& out);
void append_in_base(std::uint64_t value, unsigned base, std::string_view digits, std::string& out);
/// Sixteen bytes as a UUID of that version.
void append_uuid(std::string bytes, int version, std::string& out);

}  // namespace jaldi
