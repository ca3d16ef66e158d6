#pragma once

#include <bit>
#include <span>
#include <vector>

#include "runtime/columns/hash.h"
#include "runtime/columns/string_arena.h"

namespace jaldi {

/// Numbers distinct values in the order in which they come. Floating-point values differ if their bits do.
template <typename T>
class ValueDictionary {
 public:
  void encode(std::span<const T> values, std::uint32_t* codes) {
    for (std::size_t done = 0; done < values.size();) {
      done += encode_known(values.subspan(done), codes + done);
      if (done < values.size()) add(values[done]);
    }
  }

  [[nodiscard]] std::span<const T> entries() const { return entries_; }
  [[nodiscard]] std::size_t allocated_bytes() const {
    return entries_.capacity() * sizeof(T) + slots_.size() * sizeof(std::uint32_t) +
           strings_.allocated_bytes();
  }

 private:
  static constexpr std::uint32_t kEmpty = UINT32_MAX;
  static constexpr std::size_t kFewestSlots = 64;
  /// Up to this size a table is kept sparse, since a second probe costs more than its room in the cache.
  static constexpr std::size_t kMostSparseSlots = 4096;

  /// The highest bits count. One multiplication spreads a dense range of numbers with hardly a collision.
  static std::uint64_t hash_of(const T& value) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15ULL;
    if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof value);
      return (bits ^ bits >> 32) * kGoldenRatio;
    } else {
      // Rows that one task got from a shuffle agree in the highest bits of their keys' hashes.
      return hash_key(value) * kGoldenRatio;
    }
  }

  static bool is_same(const T& left, const T& right) {
    if constexpr (std::is_floating_point_v<T>) return std::memcmp(&left, &right, sizeof(T)) == 0;
    return left == right;
  }

  /// Stops at the first value that it lacks.
  std::size_t encode_known(std::span<const T> values, std::uint32_t* codes) const {
    if (slots_.empty()) return 0;
    const std::uint32_t* slots = slots_.data();
    const T* entries = entries_.data();
    const std::size_t mask = slots_.size() - 1;
    const int shift = std::countl_zero(mask);
    for (std::size_t row = 0; row < values.size(); ++row) {
      for (std::size_t slot = hash_of(values[row]) >> shift;; slot = (slot + 1) & mask) {
        const std::uint32_t code = slots[slot];
        if (code == kEmpty) return row;
        codes[row] = code;
        if (is_same(entries[code], values[row])) [[likely]]
          break;
      }
    }
    return values.size();
  }

  void add(const T& value) {
    if constexpr (std::is_same_v<T, StringRef>) {
      entries_.push_back(strings_.copy(value));
    } else {
      entries_.push_back(value);
    }
    const std::size_t slots_per_entry = slots_.size() < kMostSparseSlots ? 16 : 2;
    if (entries_.size() * slots_per_entry <= slots_.size()) return place(entries_.size() - 1);
    slots_.assign(std::max(kFewestSlots, 4 * slots_.size()), kEmpty);
    for (std::size_t code = 0; code < entries_.size(); ++code) place(code);
  }

  void place(std::size_t code) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_of(entries_[code]) >> std::countl_zero(mask);
    while (slots_[slot] != kEmpty) slot = (slot + 1) & mask;
    slots_[slot] = static_cast<std::uint32_t>(code);
  }

  std::vector<T> entries_;
  std::vector<std::uint32_t> slots_;
  StringArena strings_;
};

}  // namespace jaldi
