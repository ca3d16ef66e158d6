#include "operators/formats/parquet/whole_runs.h"

#include <algorithm>
#include <cstring>

#include "runtime/memory/buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/parquet/whole_runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "operators/formats/bit_unpacking-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

using namespace packed;

/// So many values are decoded whatever a run's length, of which a Buffer's padding has room for half.
constexpr std::size_t kUsualRun = 32;

/// Calls `on_run(body, is_packed, values_before, count)` for each run, until that gives false. `is_packed`
/// has all bits set or none, so that it can choose without a branch.
template <typename OnRun>
HWY_INLINE std::size_t pass_runs(HybridStream& stream, std::size_t most, OnRun on_run) {
  const auto [first, end, width, runs_before] = stream;
  const std::size_t repeated_size = (width + 7) / 8;
  const std::uint8_t* next = first;
  std::uint32_t runs = runs_before;
  std::size_t done = 0;
  for (; end - next > std::ptrdiff_t{Buffer::kPadding} && done + kUsualRun / 2 <= most; ++runs) {
    std::size_t header = next[0];
    const std::uint8_t* body = next + 1;
    if (HWY_UNLIKELY(header >= 0x80)) {
      if (*body >= 0x80) break;
      header = (header & 0x7F) | std::size_t{*body++} << 7;
    }
    const std::size_t is_packed = -(header % 2);
    const std::size_t count = header / 2 << (is_packed & 3);
    const std::size_t size = header / 2 * (width & is_packed) + (repeated_size & ~is_packed);
    if (count > most - done || size > static_cast<std::size_t>(end - body)) break;
    if (!on_run(body, is_packed, done, count)) break;
    next = body + size;
    done += count;
  }
  stream.next = next;
  stream.runs = runs;
  return done;
}

}  // namespace

std::size_t skip_whole_runs(HybridStream& stream, std::size_t most) {
  return pass_runs(stream, most, [](auto...) HWY_ATTR { return true; });
}

std::size_t decode_whole_runs(HybridStream& stream, std::size_t most, std::uint32_t* out) {
  const std::size_t lanes = hn::Lanes(kTag);
  if (lanes < 8) return 0;  // Fewer need not end on a byte.
  const std::uint32_t width = stream.width;
  const auto value_mask = static_cast<std::uint32_t>((1ULL << width) - 1);
  const auto repeated_mask = static_cast<std::uint32_t>((1ULL << (width + 7) / 8 * 8) - 1);
  const Vector bits = hn::Mul(hn::Iota(kTag, 0), hn::Set(kTag, width));
  return pass_runs(
      stream, most,
      [=](const std::uint8_t* body, std::size_t is_packed, std::size_t done, std::size_t count) HWY_ATTR {
        std::uint32_t repeated = 0;
        std::memcpy(&repeated, body, sizeof repeated);
        repeated &= repeated_mask & ~is_packed;
        if (repeated > value_mask) return false;
        const Vector kept = hn::Set(kTag, value_mask & is_packed), added = hn::Set(kTag, repeated);
        const std::size_t step = lanes / 8 * width & is_packed;
        const auto decode_vector = [&](std::size_t i) HWY_ATTR {
          hn::StoreU(hn::OrAnd(added, permute_bits(body, bits), kept), kTag, out + done + i);
          body += step;
        };
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kUsualRun; i += lanes) decode_vector(i);
        for (std::size_t i = kUsualRun; i < count; i += lanes) decode_vector(i);
        return true;
      });
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {

HWY_EXPORT(skip_whole_runs);
HWY_EXPORT(decode_whole_runs);

std::size_t skip_whole_runs(HybridStream& stream, std::size_t most) {
  return HWY_DYNAMIC_DISPATCH(skip_whole_runs)(stream, most);
}

std::size_t decode_whole_runs(HybridStream& stream, std::size_t most, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(decode_whole_runs)(stream, most, out);
}

}  // namespace jaldi
#endif
