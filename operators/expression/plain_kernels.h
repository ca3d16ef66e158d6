#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/types/type.h"

namespace jaldi {

/// Which spellings are plain. Those that may be are: digits with a minus sign and a point, "true" and "false"
/// in any case, "yyyy-mm-dd", and that with a space or a T, "hh:mm:ss" and a fraction. Each must fit its type
/// without rounding, unless that is a FLOAT or a DOUBLE.
struct PlainSpelling {
  static constexpr std::size_t kLongestNullText = 8;

  /// 0 if only whole numbers are.
  char point = '.';
  bool has_leading_zeros = true;
  bool has_timestamps = true;
  /// Means NULL, as the empty text does.
  std::string_view null_text;
};

/// The first bytes of some texts, side by side.
struct TextHeads {
  static constexpr std::size_t kRows = 256;
  static constexpr std::size_t kWords = 4;

  /// `text` is padded as a Buffer is.
  void set(std::size_t row, std::string_view text) {
    std::memcpy(&words[row * kWords], text.data(), kWords * sizeof(std::uint64_t));
    sizes[row] = text.size();
  }

  alignas(64) std::array<std::uint64_t, kRows * kWords> words;
  std::array<std::uint64_t, kRows> sizes;
};

struct PlainValues {
  /// An integer or the bits of a double; 0 for a row that is not plain.
  alignas(64) std::array<std::int64_t, TextHeads::kRows> bits;
  std::array<std::uint64_t, TextHeads::kRows / 64> is_plain;
  std::array<std::uint64_t, TextHeads::kRows / 64> is_null;
};

/// Reads that many groups of 64 rows. It may pass over a plain text that is long or unusual.
void read_plain_values(const TextHeads& heads, std::size_t groups, const Type& type,
                       const PlainSpelling& spelling, PlainValues& out);

}  // namespace jaldi
