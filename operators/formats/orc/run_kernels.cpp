#include "operators/formats/orc/run_kernels.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formats/orc/run_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jaldi::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint32_t, 16>;
using Longs = hn::CappedTag<std::uint64_t, 8>;

template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_bytes(Tag tag, const std::uint8_t* bytes) {
  return hn::BitCast(tag, hn::LoadU(hn::Repartition<std::uint8_t, Tag>(), bytes));
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> lanes_at(Tag tag, hn::Vec<Tag> table, hn::Vec<Tag> index) {
  return hn::TableLookupLanes(table,
                              hn::IndicesFromVec(tag, hn::And(index, hn::Set(tag, hn::Lanes(tag) - 1))));
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> unzigzag_lanes(Tag tag, hn::Vec<Tag> values) {
  return hn::Xor(hn::ShiftRight<1>(values), hn::Sub(hn::Zero(tag), hn::And(values, hn::Set(tag, 1))));
}

template <bool kSigned>
HWY_INLINE void store_words(hn::Vec<Words> words, std::uint32_t* out) {
  hn::StoreU(words, Words(), out);
}

template <bool kSigned>
HWY_INLINE void store_words(hn::Vec<Words> words, std::uint64_t* out) {
  using Wide = std::conditional_t<kSigned, hn::RebindToSigned<Longs>, Longs>;
  const auto narrow = hn::BitCast(hn::RepartitionToNarrow<Wide>(), words);
  hn::StoreU(hn::BitCast(Longs(), hn::PromoteLowerTo(Wide(), narrow)), Longs(), out);
  hn::StoreU(hn::BitCast(Longs(), hn::PromoteUpperTo(Wide(), narrow)), Longs(), out + hn::Lanes(Longs()));
}

/// Unpacks numbers whose highest bit comes first. Each begins `stride` bits after the last: its width, or 0
/// to repeat one.
template <bool kSigned, typename T>
HWY_INLINE void unpack(const std::uint8_t* bytes, std::uint32_t width, std::uint32_t stride,
                       std::size_t count, T* out) {
  const Words tag;
  const std::size_t lanes = hn::Lanes(tag);
  // Eight lanes always hold a whole number of bytes.
  if (HWY_UNLIKELY(lanes < 8 || width > 32)) {
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + i * stride / 8, sizeof word);
      const std::uint64_t value = __builtin_bswap64(word) << (i * stride % 8) >> (64 - width);
      out[i] = static_cast<T>(kSigned ? unzigzag(value) : value);
    }
    return;
  }
  const auto bits = hn::Mul(hn::Iota(tag, 0), hn::Set(tag, stride));
  const auto index = hn::ShiftRight<5>(bits);
  const auto next_index = hn::Add(index, hn::Set(tag, 1));
  const auto shift = hn::And(bits, hn::Set(tag, 31));
  const auto next_shift = hn::AndNot(bits, hn::Set(tag, 31));
  const auto unused_bits = hn::Set(tag, 32 - width);
  const T* end = out + count;
  do {
    const auto words = hn::ReverseLaneBytes(load_bytes(tag, bytes));
    const auto high = hn::Shl(lanes_at(tag, words, index), shift);
    const auto low = hn::Shr(hn::ShiftRight<1>(lanes_at(tag, words, next_index)), next_shift);
    const auto values = hn::Shr(hn::Or(high, low), unused_bits);
    store_words<kSigned>(kSigned ? unzigzag_lanes(tag, values) : values, out);
    bytes += lanes / 8 * stride;
    out += lanes;
  } while (out < end);
}

/// A first value and a first step, and then the sizes of the other steps unless all are alike.
template <typename T>
HWY_NOINLINE bool decode_steps(ByteWindow& cursor, bool is_signed, std::size_t count, T* out) {
  const std::uint32_t width = *cursor.next / 2 % 32 == 0 ? 0 : packed_width(*cursor.next / 2);
  ByteWindow in{cursor.next + 2, cursor.end};
  std::uint64_t first = 0;
  std::uint64_t step = 0;
  if (!in.take_varint(first) || !in.take_varint(step)) return false;
  step = unzigzag(step);
  auto value = static_cast<T>(is_signed ? unzigzag(first) : first);
  if (width == 0) {
    const hn::CappedTag<T, 16> tag;
    auto values = hn::Add(hn::Set(tag, value), hn::Mul(hn::Iota(tag, 0), hn::Set(tag, static_cast<T>(step))));
    for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
      hn::StoreU(values, tag, out + i);
      values = hn::Add(values, hn::Set(tag, static_cast<T>(step * hn::Lanes(tag))));
    }
    cursor = in;
    return true;
  }
  if (count < 2) throw_damaged("a run of differences is too short");
  const std::size_t size = ((count - 2) * width + 7) / 8;
  if (size > in.left()) return false;
  unpack<false>(in.next, width, width, count - 2, out + 2);
  out[0] = value;
  out[1] = value += static_cast<T>(step);
  const T sign = static_cast<std::int64_t>(step) < 0 ? ~T{0} : 0;
  for (std::size_t i = 2; i < count; ++i) out[i] = value += (out[i] ^ sign) - sign;
  cursor.next = in.next + size;
  return true;
}

/// Offsets from a base, and then the high bits of those few that are too large for their width.
template <typename T>
HWY_NOINLINE bool decode_patched(ByteWindow& in, std::size_t count, T* out) {
  constexpr std::size_t kHeaderSize = 4;
  if (in.left() < kHeaderSize) return false;
  const std::uint32_t width = packed_width(in.next[0] / 2);
  const std::uint32_t base_size = in.next[2] / 32 + 1;
  const std::uint32_t patch_width = packed_width(in.next[2]);
  const std::uint32_t gap_width = in.next[3] / 32 + 1;
  const std::size_t patch_count = in.next[3] % 32;
  if (patch_width + gap_width > 64 || width == 64) throw_damaged("a run's patches are too wide");
  const std::uint32_t entry_width = packed_width(width_code(patch_width + gap_width));
  const std::size_t patches_at = kHeaderSize + base_size + (count * width + 7) / 8;
  const std::size_t size = patches_at + (patch_count * entry_width + 7) / 8;
  if (size > in.left()) return false;

  std::array<std::uint64_t, 32 + 16> patches{};
  unpack<false>(in.next + kHeaderSize + base_size, width, width, count, out);
  unpack<false>(in.next + patches_at, entry_width, entry_width, patch_count, patches.data());
  for (std::size_t i = 0, place = 0; i < patch_count; ++i) {
    const std::uint64_t gap = patches[i] >> patch_width;
    if (gap >= count - place || (gap == 0 && i > 0)) throw_damaged("a run's patches are out of place");
    place += gap;
    out[place] |= static_cast<T>((patches[i] & ((1ULL << patch_width) - 1)) << width);
  }
  std::uint64_t base = in.next[kHeaderSize] % 128;
  for (std::size_t i = 1; i < base_size; ++i) base = base << 8 | in.next[kHeaderSize + i];
  if (in.next[kHeaderSize] >= 128) base = -base;
  for (std::size_t i = 0; i < count; ++i) out[i] += static_cast<T>(base);
  in.next += size;
  return true;
}

template <bool kSigned, typename T>
std::size_t decode_v2(ByteWindow& cursor, std::size_t wanted, T* out) {
  const std::uint8_t* in = cursor.next;
  const std::uint8_t* const end = cursor.end;
  std::size_t done = 0;
  while (done < wanted && end - in >= 2) {
    const RunHeader& header = kRunHeaders[in[0]];
    const std::size_t count = header.least_count + (in[1] & header.count_mask);
    std::uint32_t first_bytes = 0;
    std::memcpy(&first_bytes, in, sizeof first_bytes);
    if (HWY_LIKELY((first_bytes & header.irregular_bits) == 0)) {
      const std::ptrdiff_t size = (in[1] * header.stride + header.least_bits) / 8;
      if (HWY_UNLIKELY(size > end - in)) break;
      unpack<kSigned>(in + header.size, header.width, header.stride, count, out + done);
      in += size;
    } else {
      cursor.next = in;
      const bool is_whole = in[0] / 64 == kPatchedRun ? decode_patched(cursor, count, out + done)
                                                      : decode_steps(cursor, kSigned, count, out + done);
      if (!is_whole) break;
      in = cursor.next;
    }
    done += count;
  }
  cursor.next = in;
  return done;
}

/// Notes where the varints that end within the first `bytes` begin, and the next one, until it has `wanted`.
/// Returns how many end there.
HWY_INLINE std::size_t find_varints(const std::uint8_t* in, std::size_t bytes, std::size_t wanted,
                                    std::uint32_t* starts) {
  const Words tag;
  const hn::Rebind<std::int8_t, Words> byte_tag;
  auto places = hn::Iota(tag, 1);
  std::size_t found = 0;
  starts[0] = 0;
  for (std::size_t i = 0; i < bytes && found < wanted; i += hn::Lanes(tag)) {
    const auto some = hn::LoadU(byte_tag, reinterpret_cast<const std::int8_t*>(in + i));
    const auto ends =
        hn::Ge(hn::PromoteTo(hn::RebindToSigned<Words>(), some), hn::Zero(hn::RebindToSigned<Words>()));
    hn::StoreU(hn::Compress(places, hn::RebindMask(tag, ends)), tag, starts + 1 + found);
    found += hn::CountTrue(tag, hn::RebindMask(tag, ends));
    places = hn::Add(places, hn::Set(tag, hn::Lanes(tag)));
  }
  while (starts[found] > bytes) --found;
  return std::min(found, wanted);
}

/// Decodes the varints at `starts`, up to the first that has over 8 bytes.
HWY_INLINE std::size_t decode_found(const std::uint8_t* in, const std::uint32_t* starts, std::size_t count,
                                    std::uint64_t* out) {
  const Longs tag;
  const auto all = [&](std::uint64_t bits) HWY_ATTR { return hn::Set(tag, bits); };
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto words = load_bytes(tag, in + starts[i]);
    const auto places = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint32_t, Longs>(), starts + i));
    const auto bits = hn::ShiftLeft<3>(hn::Sub(places, all(starts[i])));
    const auto index = hn::ShiftRight<6>(bits);
    const auto low = hn::Shr(lanes_at(tag, words, index), hn::And(bits, all(63)));
    const auto high = hn::ShiftLeft<1>(lanes_at(tag, words, hn::Add(index, all(1))));
    auto values = hn::Or(low, hn::Shl(high, hn::AndNot(bits, all(63))));
    const auto ends = hn::AndNot(values, all(0x8080'8080'8080'8080));
    values = hn::And(hn::And(values, all(0x7F7F'7F7F'7F7F'7F7F)), hn::Xor(ends, hn::Sub(ends, all(1))));
    values = hn::BitwiseIfThenElse(all(0x007F'007F'007F'007F), values, hn::ShiftRight<1>(values));
    values = hn::BitwiseIfThenElse(all(0x0000'3FFF'0000'3FFF), values, hn::ShiftRight<2>(values));
    values = hn::BitwiseIfThenElse(all(0x0FFF'FFFF), values, hn::ShiftRight<4>(values));
    hn::StoreU(unzigzag_lanes(tag, hn::And(values, all(~0ULL >> 8))), tag, out + i);
    const auto is_long = hn::Eq(ends, hn::Zero(tag));
    if (HWY_UNLIKELY(!hn::AllFalse(tag, is_long)))
      return std::min(count, i + hn::FindKnownFirstTrue(tag, is_long));
  }
  return count;
}

/// Decodes varints of one byte, a vector at a time, for as long as there are no others.
HWY_INLINE std::size_t decode_single_bytes(const std::uint8_t* in, std::size_t count, std::uint64_t* out) {
  const Longs tag;
  const hn::Repartition<std::int8_t, Longs> byte_tag;
  const std::size_t step = hn::Lanes(byte_tag);
  std::size_t done = 0;
  for (; done + step <= count; done += step) {
    if (!hn::AllFalse(byte_tag, hn::IsNegative(load_bytes(byte_tag, in + done)))) break;
    for (std::size_t i = done; i < done + step; i += hn::Lanes(tag)) {
      const auto values = hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint8_t, Longs>(), in + i));
      hn::StoreU(unzigzag_lanes(tag, values), tag, out + i);
    }
  }
  return done;
}

}  // namespace

std::size_t decode_v2_runs(RunFormat format, ByteWindow& in, std::size_t wanted, void* out) {
  auto* words = static_cast<std::uint32_t*>(out);
  auto* longs = static_cast<std::uint64_t*>(out);
  if (format.width == sizeof *words)
    return format.is_signed ? decode_v2<true>(in, wanted, words) : decode_v2<false>(in, wanted, words);
  return format.is_signed ? decode_v2<true>(in, wanted, longs) : decode_v2<false>(in, wanted, longs);
}

std::size_t decode_short_varints(ByteWindow& in, std::size_t wanted, std::int64_t* values) {
  constexpr std::size_t kAtOnce = 512;
  auto* out = reinterpret_cast<std::uint64_t*>(values);
  std::array<std::uint32_t, kAtOnce + 32> starts;
  std::size_t done = 0;
  while (true) {
    const std::size_t singles = decode_single_bytes(in.next, std::min(wanted - done, in.left()), out + done);
    in.next += singles;
    done += singles;
    const std::size_t found =
        find_varints(in.next, in.left(), std::min(wanted - done, kAtOnce), starts.data());
    const std::size_t decoded = decode_found(in.next, starts.data(), found, out + done);
    in.next += starts[decoded];
    done += decoded;
    if (decoded < kAtOnce) return done;
  }
}

}  // namespace jaldi::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jaldi {
namespace {

/// A header below 128 counts repeats, and any other the literals that follow it.
std::size_t count_of_simple_run(std::uint8_t header) {
  return header < 128 ? header + kShortestRepeat : 256 - header;
}

std::size_t decode_byte_runs(ByteWindow& in, std::size_t wanted, std::uint8_t* out) {
  std::size_t done = 0;
  while (done < wanted && in.left() >= 2) {
    const bool repeats = in.next[0] < 128;
    const std::size_t count = count_of_simple_run(in.next[0]);
    if (repeats) {
      std::memset(out + done, in.next[1], count);
    } else {
      if (count >= in.left()) break;
      std::memcpy(out + done, in.next + 1, count);
    }
    in.next += repeats ? 2 : 1 + count;
    done += count;
  }
  return done;
}

template <typename T>
std::size_t decode_v1(ByteWindow& cursor, bool is_signed, std::size_t wanted, T* out) {
  std::size_t done = 0;
  for (ByteWindow in = cursor; done < wanted && in.left() >= 2; cursor = in) {
    const bool repeats = *in.next < 128;
    const std::size_t count = count_of_simple_run(*in.next++);
    const auto step = static_cast<T>(repeats ? static_cast<std::int8_t>(*in.next++) : 0);
    for (std::size_t i = 0; i < (repeats ? 1 : count); ++i) {
      std::uint64_t value = 0;
      if (!in.take_varint(value)) return done;
      out[done + i] = static_cast<T>(is_signed ? unzigzag(value) : value);
    }
    const T first = out[done];
    for (std::size_t i = 0; i < (repeats ? count : 0); ++i) out[done + i] = first + static_cast<T>(i) * step;
    done += count;
  }
  return done;
}

}  // namespace

HWY_EXPORT(decode_v2_runs);
HWY_EXPORT(decode_short_varints);

std::size_t decode_runs(RunFormat format, ByteWindow& in, std::size_t wanted, void* out) {
  if (format.scheme == RunFormat::kIntegersV2)
    return HWY_DYNAMIC_DISPATCH(decode_v2_runs)(format, in, wanted, out);
  if (format.scheme == RunFormat::kBytes)
    return decode_byte_runs(in, wanted, static_cast<std::uint8_t*>(out));
  return format.width == sizeof(std::uint32_t)
             ? decode_v1(in, format.is_signed, wanted, static_cast<std::uint32_t*>(out))
             : decode_v1(in, format.is_signed, wanted, static_cast<std::uint64_t*>(out));
}

std::size_t decode_short_varints(ByteWindow& in, std::size_t wanted, std::int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(decode_short_varints)(in, wanted, out);
}

}  // namespace jaldi
#endif
