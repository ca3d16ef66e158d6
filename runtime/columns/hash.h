#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>

#include "runtime/columns/column.h"

// The one hash of shuffles, joins, aggregates and spills. Keys that compare_keys finds equal hash alike,
// whatever their encoding and integer width. All 64 bits are mixed: shuffles route by the highest bits,
// so tables index by the lowest and spills split by the middle ones. It is never stored.

namespace jaldi {

inline constexpr std::uint64_t kNullHash = 0x2545F4914F6CDD1DULL;

inline std::uint64_t hash_word(std::uint64_t word) {
  word = (word ^ (word >> 32)) * 0x9E3779B97F4A7C15ULL;
  word = (word ^ (word >> 32)) * 0xD6E8FEB86659FD93ULL;
  return word ^ (word >> 32);
}

inline std::uint64_t combine_hashes(std::uint64_t earlier, std::uint64_t next) {
  return std::rotl(earlier, 27) * 0x9E3779B97F4A7C15ULL + next;
}

std::uint64_t hash_bytes(const char* data, std::size_t size);

template <typename T>
std::uint64_t hash_key(const T& key) {
  if constexpr (std::is_same_v<T, StringRef>) {
    if (!key.is_inline()) return hash_bytes(key.data(), key.size());
    return hash_word(combine_hashes(key.head() * 0xD6E8FEB86659FD93ULL, key.tail()));
  } else if constexpr (std::is_floating_point_v<T>) {
    const double canonical = key != key ? std::numeric_limits<double>::quiet_NaN() : key + 0.0;
    return hash_word(std::bit_cast<std::uint64_t>(canonical));
  } else if constexpr (std::is_same_v<T, Int128>) {
    const auto low = static_cast<std::int64_t>(key);
    return hash_word(low + hash_word(static_cast<std::uint64_t>((key - low) >> 64)));
  } else {
    return hash_word(static_cast<std::int64_t>(key));
  }
}

/// Writes the hash of each of `rows` rows of `keys`, nested types included. One key column of a primitive
/// type hashes as hash_key does.
void hash_columns(std::span<const Column> keys, std::size_t rows, std::uint64_t* hashes);

/// The partition, below `count`, of a row with this hash.
inline std::uint32_t partition_of(std::uint64_t hash, std::uint32_t count) {
  return static_cast<std::uint32_t>(((hash >> 32) * count) >> 32);
}

}  // namespace jaldi
