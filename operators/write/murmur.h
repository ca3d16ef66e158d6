#pragma once

#include <bit>
#include <cstdint>
#include <span>

// MurmurHash3 x86 32-bit with Hive's seed, in parts.

namespace jaldi::murmur3 {

inline constexpr std::uint32_t kSeed = 104'729;

[[gnu::always_inline]] inline std::uint32_t scramble(std::uint32_t word) {
  return std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593;
}

[[gnu::always_inline]] inline std::uint32_t add_word(std::uint32_t hash, std::uint32_t word) {
  return std::rotl(hash ^ scramble(word), 13) * 5 + 0xE6546B64;
}

[[gnu::always_inline]] inline std::uint32_t finish(std::uint32_t hash, std::uint32_t bytes) {
  hash ^= bytes;
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6B;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35;
  return hash ^ (hash >> 16);
}

/// Of each value's bytes, the most significant first.
void hash_integers(std::span<const std::int32_t> values, std::uint32_t* hashes);
void hash_integers(std::span<const std::int64_t> values, std::uint32_t* hashes);

}  // namespace jaldi::murmur3
