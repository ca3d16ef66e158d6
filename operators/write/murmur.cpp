#include "operators/write/murmur.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/write/murmur.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::murmur3::HWY_NAMESPACE {

// The compiler vectorises these loops for each target.

void hash_ints(const std::int32_t* values, std::size_t count, std::uint32_t* __restrict hashes) {
  for (std::size_t i = 0; i < count; ++i)
    hashes[i] = finish(add_word(kSeed, __builtin_bswap32(values[i])), 4);
}

void hash_longs(const std::int64_t* values, std::size_t count, std::uint32_t* __restrict hashes) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t high = __builtin_bswap32(static_cast<std::uint32_t>(values[i] >> 32));
    const std::uint32_t low = __builtin_bswap32(static_cast<std::uint32_t>(values[i]));
    hashes[i] = finish(add_word(add_word(kSeed, high), low), 8);
  }
}

}  // namespace jaldi::murmur3::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi::murmur3 {

HWY_EXPORT(hash_ints);
HWY_EXPORT(hash_longs);

void hash_integers(std::span<const std::int32_t> values, std::uint32_t* hashes) {
  HWY_DYNAMIC_DISPATCH(hash_ints)(values.data(), values.size(), hashes);
}

void hash_integers(std::span<const std::int64_t> values, std::uint32_t* hashes) {
  HWY_DYNAMIC_DISPATCH(hash_longs)(values.data(), values.size(), hashes);
}

}  // namespace jaldi::murmur3
#endif
