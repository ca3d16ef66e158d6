#include "operators/formats/parquet/hybrid_encoder.h"

#include <algorithm>

namespace jaldi {
namespace {

/// Repeats are looked for in blocks of this many values, which is cheap, and keeps the packed runs long
/// enough for a reader's SIMD.
constexpr std::size_t kBlockValues = 64;
/// With up to 7 bits left over from the store before, so many fit in a word.
constexpr unsigned kMostBitsAtOnce = 56;

template <std::size_t kAtOnce, typename T>
char* pack(std::span<const T> values, unsigned width, char* out) {
  std::uint64_t word = 0;
  unsigned bits = 0;
  const auto put = [&](std::uint64_t packed, unsigned count) {
    word |= packed << bits;
    bits += count;
    std::memcpy(out, &word, sizeof word);
    out += bits / 8;
    word >>= bits & ~7U;
    bits %= 8;
  };
  std::size_t at = 0;
  for (; at + kAtOnce <= values.size(); at += kAtOnce) {
    std::uint64_t packed = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i)
      packed |= static_cast<std::uint64_t>(values[at + i]) << (i * width);
    put(packed, kAtOnce * width);
  }
  for (; at < values.size(); ++at) put(values[at], width);
  return out + (bits > 0);
}

template <typename T>
bool is_one_value(std::span<const T> block) {
  return std::memcmp(block.data(), block.data() + 1, block.size_bytes() - sizeof(T)) == 0;
}

template <typename T>
void append_packed_run(std::span<const T> values, unsigned width, ByteBuffer& out) {
  if (values.empty()) return;
  const std::size_t groups = (values.size() + 7) / 8;
  out.append_varint(groups << 1 | 1);
  const std::size_t end = out.size() + groups * width;
  append_packed(values, width, out);
  while (out.size() < end) out.append_byte(0);
}

}  // namespace

void append_repeated_run(std::uint32_t value, std::size_t count, unsigned width, ByteBuffer& out) {
  out.append_varint(count << 1);
  out.append({reinterpret_cast<const char*>(&value), (width + 7) / 8});
}

template <typename T>
void append_packed(std::span<const T> values, unsigned width, ByteBuffer& out) {
  const auto packer = 8 * width <= kMostBitsAtOnce   ? pack<8, T>
                      : 4 * width <= kMostBitsAtOnce ? pack<4, T>
                      : 2 * width <= kMostBitsAtOnce ? pack<2, T>
                                                     : pack<1, T>;
  out.end_at(packer(values, width, out.room(values.size() * width / 8 + 1)));
}

template <typename T>
void append_hybrid(std::span<const T> values, unsigned width, ByteBuffer& out) {
  const auto block_at = [&](std::size_t at) {
    return values.subspan(at, std::min(kBlockValues, values.size() - at));
  };
  const auto repeats = [&](std::size_t at, T value) {
    const std::span<const T> block = block_at(at);
    return block.front() == value && block.back() == value && is_one_value(block);
  };
  std::size_t unwritten = 0;
  for (std::size_t at = 0; at < values.size();) {
    const std::size_t begin = at;
    while (at < values.size() && repeats(at, values[begin])) at += block_at(at).size();
    if (at == begin) {
      at += block_at(at).size();
      continue;
    }
    append_packed_run(values.subspan(unwritten, begin - unwritten), width, out);
    append_repeated_run(values[begin], at - begin, width, out);
    unwritten = at;
  }
  append_packed_run(values.subspan(unwritten), width, out);
}

template void append_packed(std::span<const std::int8_t>, unsigned, ByteBuffer&);
template void append_hybrid(std::span<const std::int16_t>, unsigned, ByteBuffer&);
template void append_hybrid(std::span<const std::uint32_t>, unsigned, ByteBuffer&);

}  // namespace jaldi
