#include "runtime/columns/bitmap.h"

#include <bit>
#include <cstring>

namespace jaldi {

Buffer make_bitmap(std::size_t bits, bool value) {
  Buffer bitmap = Buffer::of<std::uint64_t>(bitmap_words(bits));
  std::memset(bitmap.data(), value ? 0xFF : 0, bitmap.size());
  return bitmap;
}

std::size_t count_set_bits(const std::uint64_t* words, std::size_t bits) {
  std::size_t count = 0;
  for (std::size_t word = 0; word < bits / 64; ++word) count += std::popcount(words[word]);
  if (bits % 64 != 0) count += std::popcount(words[bits / 64] << (64 - bits % 64));
  return count;
}

}  // namespace jaldi
