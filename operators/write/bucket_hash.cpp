#include "operators/write/bucket_hash.h"

#include <bit>
#include <cmath>
#include <string>

#include "operators/expression/calendar.h"
#include "operators/write/murmur.h"

namespace jaldi {
namespace {

using Hash = std::uint32_t;

Hash fold(std::uint64_t bits) { return static_cast<Hash>(bits ^ (bits >> 32)); }

Hash polynomial(std::string_view bytes, Hash hash) {
  for (const char byte : bytes) hash = 31 * hash + static_cast<std::int8_t>(byte);
  return hash;
}

/// MurmurHash3 x86 32-bit, but for Hive's seed and its sign-extended tail bytes.
[[gnu::always_inline]] inline Hash murmur(std::string_view bytes) {
  Hash hash = murmur3::kSeed;
  std::size_t at = 0;
  for (Hash word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    hash = murmur3::add_word(hash, word);
  }
  Hash tail = 0;
  for (int shift = 0; at < bytes.size(); ++at, shift += 8) {
    tail ^= static_cast<Hash>(static_cast<std::int8_t>(bytes[at])) << shift;
  }
  return murmur3::finish(hash ^ murmur3::scramble(tail), static_cast<Hash>(bytes.size()));
}

template <typename T>
std::array<char, sizeof(T)> big_endian(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::ranges::reverse(bytes);
  return bytes;
}

template <typename T>
Hash murmur_of_number(T value) {
  const auto bytes = big_endian(value);
  return murmur({bytes.data(), bytes.size()});
}

/// Java gives every NaN the same bits.
template <typename Bits, typename Floating>
Bits java_bits(Floating value) {
  return std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<Floating>::quiet_NaN() : value);
}

Hash hash_decimal(Int128 unscaled, int scale, bool java) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  if (java) {
    const UInt128 magnitude = unscaled < 0 ? -unscaled : unscaled;
    Hash words = 0;
    for (int shift = 96; shift >= 0; shift -= 32) words = 31 * words + static_cast<Hash>(magnitude >> shift);
    return 31 * (unscaled < 0 ? -words : words) + scale;
  }
  std::size_t size = 1;
  for (Int128 rest = unscaled >> 7; rest != 0 && rest != -1; rest >>= 8) ++size;
  const auto bytes = big_endian(unscaled);
  return murmur({bytes.data() + bytes.size() - size, size});
}

/// Hadoop's variable-length integer.
void append_vlong(std::int64_t value, std::string& out) {
  if (value >= -112 && value <= 127) return out.push_back(static_cast<char>(value));
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? ~value : value);
  const int size = (std::bit_width(magnitude) + 7) / 8;
  out.push_back(static_cast<char>((value < 0 ? -120 : -112) - size));
  out.append(big_endian(magnitude).data() + sizeof magnitude - size, size);
}

/// The bytes of Hive's TimestampWritable.
std::string serialize_timestamp(std::int64_t seconds, std::int32_t nanos) {
  std::int32_t reversed_nanos = 0;
  for (int digit = 0; digit < 9; ++digit, nanos /= 10) reversed_nanos = reversed_nanos * 10 + nanos % 10;
  const bool long_seconds = seconds < 0 || seconds > INT32_MAX;
  const bool more_follows = long_seconds || reversed_nanos != 0;
  std::string bytes(big_endian(static_cast<Hash>(seconds) | Hash{more_follows} << 31).data(), 4);
  if (more_follows) append_vlong(long_seconds ? -reversed_nanos - 1 : reversed_nanos, bytes);
  if (long_seconds) append_vlong(seconds >> 31, bytes);
  return bytes;
}

Hash hash_time(Int128 total_nanos, TypeKind kind, bool java) {
  if (kind == TypeKind::kIntervalDayTime) {
    const Hash hash = (629 + fold(total_nanos / kNanosPerSecond)) * 37 + total_nanos % kNanosPerSecond;
    return java ? hash : murmur_of_number(hash);
  }
  const auto seconds = static_cast<std::int64_t>(floor_divide(total_nanos, kNanosPerSecond));
  const auto nanos = static_cast<std::int32_t>(total_nanos - Int128{seconds} * kNanosPerSecond);
  if (!java) return murmur(serialize_timestamp(seconds, nanos));
  return kind == TypeKind::kTimestamp ? fold(seconds << 30 | nanos) : fold(seconds) + 51 * nanos;
}

template <typename T, typename HashOf>
std::vector<Hash> hash_each(const Column& flat, HashOf hash_of) {
  std::vector<Hash> hashes(flat.size());
  std::transform(flat.values<T>(), flat.values<T>() + flat.size(), hashes.begin(), hash_of);
  return hashes;
}

template <typename T>
std::vector<Hash> hash_small_integers(const Column& flat, bool java) {
  return hash_each<T>(flat,
                      [&](T value) { return java ? static_cast<Hash>(value) : murmur_of_number(value); });
}

template <typename T>
std::vector<Hash> murmur_of_integers(const Column& flat) {
  std::vector<Hash> hashes(flat.size());
  murmur3::hash_integers(std::span(flat.values<T>(), flat.size()), hashes.data());
  return hashes;
}

std::vector<Hash> hash_rows(const Column& flat, bool java);

void fold_into(const Column& flat, bool java, Hash* totals) {
  const std::vector<Hash> hashes = hash_rows(flat, java);
  for (std::size_t row = 0; row < hashes.size(); ++row) totals[row] = 31 * totals[row] + hashes[row];
}

std::vector<Hash> hash_lists(const Column& flat, bool java) {
  const bool is_map = flat.type().kind() == TypeKind::kMap;
  std::vector<Hash> members = hash_rows(is_map ? flat.child(0).child(0) : flat.child(0), java);
  if (is_map) {
    const std::vector<Hash> values = hash_rows(flat.child(0).child(1), /*java=*/true);
    for (std::size_t entry = 0; entry < members.size(); ++entry) members[entry] ^= values[entry];
  }
  return hash_each<ListRange>(flat, [&](ListRange list) {
    Hash hash = 0;
    for (RowId i = 0; i < list.size; ++i) hash = (is_map ? hash : 31 * hash) + members[list.offset + i];
    return hash;
  });
}

std::vector<Hash> hash_strings(const Column& flat, bool java) {
  if (!java && flat.type().kind() == TypeKind::kBinary) {
    throw Error(ErrorCode::kUnsupported, "BINARY keys cannot be bucketed with bucketing_version 2");
  }
  const Hash start = flat.type().kind() == TypeKind::kString ? 0 : 1;
  return hash_each<StringRef>(flat, [&](const StringRef& text) {
    return java ? polynomial(text.view(), start) : murmur(text.view());
  });
}

/// Whatever it gives for a NULL row is replaced afterwards.
std::vector<Hash> hash_values(const Column& flat, bool java) {
  const Type& type = flat.type();
  const auto decimal = [&](Int128 unscaled) { return hash_decimal(unscaled, type.scale(), java); };
  switch (flat.storage()) {
    case Storage::kInt8: return hash_small_integers<std::int8_t>(flat, /*java=*/true);
    case Storage::kInt16: return hash_small_integers<std::int16_t>(flat, java);
    case Storage::kInt32:
      return java ? hash_small_integers<std::int32_t>(flat, java) : murmur_of_integers<std::int32_t>(flat);
    case Storage::kInt64:
      if (type.kind() == TypeKind::kDecimal) return hash_each<std::int64_t>(flat, decimal);
      return java ? hash_each<std::int64_t>(flat, fold) : murmur_of_integers<std::int64_t>(flat);
    case Storage::kInt128:
      if (type.kind() == TypeKind::kDecimal) return hash_each<Int128>(flat, decimal);
      return hash_each<Int128>(flat, [&](Int128 nanos) { return hash_time(nanos, type.kind(), java); });
    // Version 2 converts the bits to floating point as if they were a number.
    case Storage::kFloat:
      return hash_each<float>(flat, [&](float value) {
        const auto bits = java_bits<std::int32_t>(value);
        return java ? static_cast<Hash>(bits) : murmur_of_number(static_cast<float>(bits));
      });
    case Storage::kDouble:
      return hash_each<double>(flat, [&](double value) {
        const auto bits = java_bits<std::int64_t>(value);
        return java ? fold(bits) : murmur_of_number(static_cast<double>(bits));
      });
    case Storage::kString: return hash_strings(flat, java);
    case Storage::kList: return hash_lists(flat, java);
    case Storage::kStruct: break;
  }
  std::vector<Hash> hashes(flat.size());
  for (const Column& field : flat.parts().children) fold_into(field, java, hashes.data());
  return hashes;
}

std::vector<Hash> hash_rows(const Column& flat, bool java) {
  std::vector<Hash> hashes = hash_values(flat, java);
  for (std::size_t row = 0; flat.may_have_nulls() && row < hashes.size(); ++row) {
    if (!test_bit(flat.validity(), row)) hashes[row] = 0;
  }
  return hashes;
}

}  // namespace

void hive_hash(std::span<const Column> keys, std::size_t rows, BucketingVersion version, Hash* hashes) {
  std::fill_n(hashes, rows, 0);
  for (const Column& key : keys) fold_into(key.flatten(), version == BucketingVersion::kJavaHash, hashes);
}

}  // namespace jaldi
