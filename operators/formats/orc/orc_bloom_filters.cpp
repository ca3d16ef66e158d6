#include "operators/formats/orc/orc_bloom_filters.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/bloom_hashing.h"

namespace jaldi {
namespace {

/// ORC-1024: up to 1.6.11 and in 1.7.0 the C++ writer hashed numbers wrongly. The earliest name no version.
bool has_faulty_number_hash(const OrcWriterInfo& writer) {
  if (!writer.is(orc_spec::Writer::kCpp)) return false;
  std::array<int, 3> version{};
  const std::string software(writer.software);
  return std::sscanf(software.c_str(), "%4d.%4d.%4d", &version[0], &version[1], &version[2]) != 3 ||
         version <= std::array{1, 6, 11} || version == std::array{1, 7, 0};
}

/// The C++ writer may hash TINYINT values after it has overwritten them. An old DATE, zero and NaN each have
/// several spellings.
bool is_hashed_reliably(const OrcWriterInfo& writer, const Type& type, const Value& value) {
  if (type.kind() == TypeKind::kTinyInt)
    return writer.is(orc_spec::Writer::kJava) || writer.is(orc_spec::Writer::kJaldi);
  if (type.kind() == TypeKind::kDate) return value.as_integer() >= kFirstGregorianDay;
  return type.is_floating() ? std::abs(value.as_floating()) > 0 : has_agreed_bloom_hash(type);
}

std::uint64_t hash_of(const Type& type, const Value& value) {
  if (type.is_floating()) return orc_bloom_hash(std::bit_cast<std::int64_t>(value.as_floating()));
  return type.storage() == Storage::kString ? orc_bloom_hash(value.as_string())
                                            : orc_bloom_hash(value.as<std::int64_t>());
}

bool may_hold(const ProtoMessage& filter, std::uint64_t hash) {
  const std::string_view bytes = filter.bytes(orc_spec::bloom_filter::kBits);
  if (bytes.empty() || bytes.size() % sizeof(std::uint64_t) != 0) return true;
  const std::uint64_t probes = std::min(filter.integer(orc_spec::bloom_filter::kHashCount), kMostBloomProbes);
  for (std::uint32_t probe = 1; probe <= probes; ++probe) {
    const std::size_t bit = orc_bloom_bit(hash, probe, bytes.size() * 8);
    if ((bytes[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

}  // namespace

std::vector<SplitRows> orc_rows_without(const OrcStripe& stripe, const OrcSplit& split, OrcColumnId column,
                                        std::span<const Value> values) {
  const OrcTail& tail = stripe.tail();
  if (stripe.encoding(column).integer(orc_spec::encoding::kBloomEncoding) != orc_spec::encoding::kUtf8Bloom ||
      has_faulty_number_hash(tail.writer))
    return {};
  const Type type = from_orc(tail.types, column);
  std::vector<std::uint64_t> hashes;
  for (const Value& value : values) {
    if (!is_hashed_reliably(tail.writer, type, value)) return {};
    hashes.push_back(hash_of(type, value));
  }
  const auto filters = stripe.bloom_filters(column);
  if (filters.empty()) return {};
  std::vector<SplitRows> without;
  for (const auto& [number, rows] : index_entries(tail, split)) {
    const ProtoMessage filter(filters[number]);
    if (std::ranges::none_of(hashes, [&](std::uint64_t hash) { return may_hold(filter, hash); }))
      without.push_back(rows);
  }
  return without;
}

}  // namespace jaldi
