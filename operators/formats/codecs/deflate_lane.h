#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "operators/formats/codecs/decompressor.h"

namespace jaldi {

/// A canonical Huffman code, whose bits come from the lowest up.
class DeflateCode {
 public:
  static constexpr std::uint32_t kLongest = 15;
  static constexpr std::size_t kMostSymbols = 288;

  struct Symbol {
    std::uint32_t value = 0;
    /// 0 if the bits are no code.
    std::uint32_t bits = 0;
  };

  /// False unless the lengths make a code that is complete, or has at most one symbol.
  bool assign(std::span<const std::uint8_t> lengths);
  [[nodiscard]] Symbol decode(std::uint64_t bits) const;

  /// Sets each entry to `entry_of(symbol, index)` for the code with which its index begins, or else to
  /// `missing`.
  template <typename T, std::size_t kSize, typename EntryOf>
  void tabulate(std::array<T, kSize>& table, std::uint32_t missing, EntryOf entry_of) const;

 private:
  std::array<std::uint16_t, kLongest + 1> counts_{};
  /// For each length, where its codes end if all are filled up to the longest, and where its symbols do.
  std::array<std::uint16_t, kLongest + 1> code_ends_{};
  std::array<std::uint16_t, kLongest + 1> symbol_ends_{};
  /// In the order of their codes.
  std::array<std::uint16_t, kMostSymbols> symbols_{};
};

/// One DEFLATE stream that is being inflated, and the tables for the quick steps through its current block.
struct DeflateLane {
  static constexpr std::size_t kAtOnce = 4;
  static constexpr std::uint32_t kSymbolBits = 11;
  static constexpr std::uint32_t kDistanceBits = 9;
  static constexpr std::size_t kLongestQuickMatch = 16;
  /// More than a quick step reads or writes.
  static constexpr std::ptrdiff_t kStepBytes = 32;
  static constexpr std::uint32_t kLiteral = 0x40;

  enum class State : std::uint8_t { kInflating, kFinished, kGivenUp };

  /// Goes to the first block with codes.
  void open(CompressedBlock& stream);
  /// How many can follow with no look at either end.
  [[nodiscard]] std::size_t quick_steps() const {
    return std::min(static_cast<std::ptrdiff_t>(bit_end - bit) / 8, out_end - out) / kStepBytes;
  }
  /// Inflates one symbol with every check, and moves on to the next block at the end of one.
  void step_checked();

  /// The address of the next bit: that of its byte, times 8.
  std::uintptr_t bit = 0;
  std::uintptr_t bit_end = 0;
  std::uint8_t* out = nullptr;
  std::uint8_t* out_begin = nullptr;
  std::uint8_t* out_end = nullptr;
  /// Among the block's symbols.
  float share_of_matches = 0;
  CompressedBlock* block = nullptr;
  State state = State::kFinished;
  /// For the next bits, 0 unless they are a literal: its bits, kLiteral, and its value in the high byte.
  std::array<std::uint16_t, 1 << kSymbolBits> literals;
  /// 0 for a literal. For a short match its bits, its length in the high byte, and the sign. Anything else
  /// has a length and no sign, and so no distance, which fails the test for overlap.
  std::array<std::int16_t, 1 << kSymbolBits> matches;
  /// From the lowest byte up: the bits with the extra ones, those of the code alone, and the least distance.
  std::array<std::uint32_t, 1 << kDistanceBits> distances;

 private:
  [[nodiscard]] std::uint64_t peek() const;
  std::uint32_t take(std::uint32_t bits);
  std::uint32_t take(const DeflateCode& code);
  void open_block();
  bool copy_stored_block();
  bool read_lengths(std::span<std::uint8_t> lengths, std::uint32_t length_codes);
  bool make_tables(std::span<const std::uint8_t> symbol_lengths,
                   std::span<const std::uint8_t> distance_lengths);
  bool copy_match(std::uint32_t symbol);

  bool is_last_block_ = false;
  std::size_t checked_steps_ = 0;
  DeflateCode symbol_code_;
  DeflateCode distance_code_;
};

}  // namespace jaldi
