#pragma once

#include <cstdint>

namespace jaldi {

/// Draws the numbers that java.util.Random does from the same seed.
class JavaRandom {
 public:
  explicit JavaRandom(std::uint64_t seed) : state_(seed ^ kMultiplier) {}

  double next_double() {
    const std::uint64_t high = next_bits(26);
    return static_cast<double>(high << 27 | next_bits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66D, kIncrement = 11, kStateBits = 48;

  std::uint64_t next_bits(int count) {
    state_ = (state_ * kMultiplier + kIncrement) % (1ULL << kStateBits);
    return state_ >> (kStateBits - count);
  }

  std::uint64_t state_;
};

}  // namespace jaldi
