#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/types/type.h"

// Which bits of an ORC Bloom filter stand for a value.

namespace jaldi {

inline constexpr std::uint64_t kMostBloomProbes = 64;

/// Writers disagree on how to hash a CHAR, a DECIMAL and a TIMESTAMP.
inline bool has_agreed_bloom_hash(const Type& type) {
  return type.is_integer() || type.is_floating() || type.kind() == TypeKind::kDate ||
         (type.storage() == Storage::kString && type.kind() != TypeKind::kChar);
}

/// Thomas Wang's hash, with Java's shifts that keep the sign. A double is hashed as its bits.
inline std::uint64_t orc_bloom_hash(std::int64_t number) {
  const auto fold = [](std::uint64_t bits, int shift) {
    return bits ^ static_cast<std::int64_t>(bits) >> shift;
  };
  const std::uint64_t start = number * ((1ULL << 21) - 1) - 1;
  return fold(fold(fold(start, 24) * 265, 14) * 21, 28) * ((1ULL << 31) + 1);
}

/// One of the two lanes of the 128-bit MurmurHash3.
inline std::uint64_t orc_bloom_hash(std::string_view bytes) {
  std::uint64_t hash = 104'729;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
    const std::size_t size = std::min(sizeof hash, bytes.size() - at);
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, size);
    hash ^= std::rotl(word * 0x87C3'7B91'1142'53D5, 31) * 0x4CF5'AD43'2745'937F;
    if (size == sizeof hash) hash = std::rotl(hash, 27) * 5 + 0x52DC'E729;
  }
  hash ^= bytes.size();
  for (const std::uint64_t factor : {0xFF51'AFD7'ED55'8CCD, 0xC4CE'B9FE'1A85'EC53})
    hash = (hash ^ hash >> 33) * factor;
  return hash ^ hash >> 33;
}

/// Probes count from 1.
inline std::size_t orc_bloom_bit(std::uint64_t hash, std::uint32_t probe, std::size_t bits) {
  const auto place = static_cast<std::int32_t>(hash + probe * (hash >> 32));
  return static_cast<std::size_t>(place < 0 ? ~place : place) % bits;
}

}  // namespace jaldi
