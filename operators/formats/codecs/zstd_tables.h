#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "operators/formats/codecs/wide_moves.h"

// The entropy codes of Zstandard (RFC 8878). What reads one takes its bytes from the front of `input`, and
// gives false for damage.

namespace jaldi::zstd_frame {

using Input = std::span<const std::uint8_t>;

/// Bits that are read from the last to the first. Up to 8 bytes before them are loaded too, which a frame's
/// headers provide.
class BackwardBits {
 public:
  /// So many can always be had with one load.
  static constexpr std::uint32_t kWindow = 57;

  /// `bytes` must end with the bit that marks their end.
  explicit BackwardBits(Input bytes)
      : first_(reinterpret_cast<std::uintptr_t>(bytes.data()) * 8 - kWindow),
        place_(first_ + bytes.size() * 8 - 1 - std::countl_zero(bytes.back())) {}
  static bool are_marked(Input bytes) { return !bytes.empty() && bytes.back() != 0; }

  /// Negative once more have been taken than there are, after which none may be.
  [[nodiscard]] std::int64_t left() const { return static_cast<std::int64_t>(place_ - first_); }
  /// The next kWindow or more, at the top.
  [[nodiscard]] std::uint64_t peek() const { return word() << (~place_ % 8); }
  void drop(std::uint64_t count) { place_ -= count; }
  /// From 0 to kWindow, at the bottom, with any bits above them.
  std::uint64_t take_unmasked(std::uint64_t count) {
    const std::uint64_t bits = word() >> ((kWindow + place_ % 8 - count) % 64);
    drop(count);
    asm volatile("" : "+r"(place_));  // Now, and in a register, since the next load waits for it.
    return bits;
  }
  /// 0 if too many have been taken already.
  std::uint64_t take(std::uint32_t count) {
    return left() < 0 ? 0 : take_unmasked(count) & ((1ULL << count) - 1);
  }

 private:
  [[nodiscard]] std::uint64_t word() const {
    return wide_moves::load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(place_ / 8));
  }

  /// Addresses of bits: of the lowest in the window, and what that is when none are left.
  std::uint64_t first_;
  std::uint64_t place_;
};

/// The code of literals, by the next bits.
struct HuffmanTable {
  static constexpr std::uint32_t kBits = 11;

  bool read(Input& input);

  /// The literal in the high byte, and the bits of its code in the low one.
  std::array<std::uint16_t, 1 << kBits> entries;
};

/// The states of the three parts of a sequence. Each column is an array, so that it folds into an
/// instruction.
struct SequenceTables {
  enum Part { kLiteralLength, kOffset, kMatchLength };
  static constexpr std::size_t kStatesOfPart = 512;
  template <typename T>
  using Column = std::array<T, 3 * kStatesOfPart>;

  /// `mode` is the part's two bits in the header of the sequences.
  bool read(Part part, std::uint32_t mode, Input& input);

  /// A state's value is `base` and so many extra bits. The next state is `next` and so many state bits.
  Column<std::uint32_t> base;
  Column<std::uint32_t> next;
  Column<std::uint8_t> extra_bits;
  Column<std::uint8_t> state_bits;
  Column<std::uint8_t> all_bits;

  /// For a part that has had no table yet.
  static constexpr std::uint32_t kNone = 99;
  std::array<std::uint32_t, 3> first_state_bits{kNone, kNone, kNone};
};

}  // namespace jaldi::zstd_frame
