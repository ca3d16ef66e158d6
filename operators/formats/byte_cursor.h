#pragma once

#include <cstdint>
#include <string_view>

#include "operators/formats/damage.h"

namespace jaldi {

/// Takes bytes and numbers of varying length from the front of some bytes. Throws Damage.
class ByteCursor {
 public:
  /// Thrown when the bytes end too soon, which more of them might cure.
  struct Truncated : Damage {
    using Damage::Damage;
  };

  /// `subject` is what errors call the bytes.
  ByteCursor(std::string_view bytes, const char* subject)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()), subject_(subject) {}

  [[nodiscard]] const char* position() const { return next_; }
  [[nodiscard]] std::size_t bytes_left() const { return end_ - next_; }

  std::uint8_t read_byte() {
    if (next_ == end_) throw_truncated();
    return *next_++;
  }
  std::uint64_t read_varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t byte = read_byte();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw_malformed();
  }
  std::int64_t read_zigzag() {
    const std::uint64_t value = read_varint();
    return static_cast<std::int64_t>((value >> 1) ^ -(value & 1));
  }
  std::string_view take(std::uint64_t bytes) {
    if (bytes > bytes_left()) throw_truncated();
    next_ += bytes;
    return {next_ - bytes, bytes};
  }

  void expect(bool condition) const {
    if (!condition) throw_malformed();
  }
  [[noreturn]] void throw_malformed() const;
  [[noreturn]] void throw_truncated() const;

 private:
  const char* next_;
  const char* end_;
  const char* subject_;
};

}  // namespace jaldi
