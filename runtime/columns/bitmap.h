#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/memory/buffer.h"

// Bitmaps as Arrow lays them out: bit i is bit i % 64 of word i / 64. Bits past the last row are undefined.

namespace jaldi {

constexpr std::size_t bitmap_words(std::size_t bits) { return (bits + 63) / 64; }
inline bool test_bit(const std::uint64_t* words, std::size_t bit) {
  return (words[bit / 64] >> (bit % 64)) & 1;
}
inline void set_bit(std::uint64_t* words, std::size_t bit) { words[bit / 64] |= 1ULL << (bit % 64); }
inline void clear_bit(std::uint64_t* words, std::size_t bit) { words[bit / 64] &= ~(1ULL << (bit % 64)); }

Buffer make_bitmap(std::size_t bits, bool value);
std::size_t count_set_bits(const std::uint64_t* words, std::size_t bits);

/// The bitmap whose bit i is `bit_at(i)`.
template <typename BitAt>
Buffer make_bitmap_from(std::size_t bits, BitAt bit_at) {
  Buffer bitmap = Buffer::of<std::uint64_t>(bitmap_words(bits));
  for (std::size_t first = 0; first < bits; first += 64) {
    const std::size_t count = bits - first < 64 ? bits - first : 64;
    std::uint64_t word = 0;
    for (std::size_t bit = 0; bit < count; ++bit) word |= std::uint64_t{bit_at(first + bit)} << bit;
    bitmap.data<std::uint64_t>()[first / 64] = word;
  }
  return bitmap;
}

}  // namespace jaldi
