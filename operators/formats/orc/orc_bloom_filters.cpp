#include "operators/formats/orc/orc_bloom_filters.h"

#include <algorithm>
#include <cstdio>

#include "operators/formats/hybrid_calendar.h"

namespace jaldi {
namespace {

/// ORC-1024: up to 1.6.11 and in 1.7.0 the C++ writer hashed numbers wrongly. The earliest name no version.
bool has_faulty_number_hash(const orc::Reader& reader) {
  if (reader.getWriterId() != orc::ORC_CPP_WRITER) return false;
  std::array<int, 3> version{};
  const std::string software = reader.getSoftwareVersion();
  return std::sscanf(software.c_str(), "ORC C++ %d.%d.%d", &version[0], &version[1], &version[2]) != 3 ||
         version <= std::array{1, 6, 11} || version == std::array{1, 7, 0};
}

/// Writers disagree on how to hash a CHAR, a DECIMAL, a TIMESTAMP and an old DATE. The C++ writer may hash
/// TINYINT values after it has overwritten them.
bool is_hashed_reliably(const orc::Reader& reader, const Type& type, const Value& value) {
  if (has_faulty_number_hash(reader)) return false;
  switch (type.kind()) {
    case TypeKind::kTinyInt: return reader.getWriterId() == orc::ORC_JAVA_WRITER;
    case TypeKind::kDate: return value.as_integer() >= kFirstGregorianDay;
    case TypeKind::kString:
    case TypeKind::kVarchar:
    case TypeKind::kBinary: return true;
    default: return type.is_integer() || type.is_floating();
  }
}

bool filter_may_hold(const orc::BloomFilter& filter, const Type& type, const Value& value) {
  if (type.is_floating()) return filter.testDouble(value.as_floating());
  if (type.storage() != Storage::kString) return filter.testLong(value.as<std::int64_t>());
  return filter.testBytes(value.as_string().data(), std::ssize(value.as_string()));
}

}  // namespace

std::vector<SplitRows> orc_rows_without(const OrcTail& tail, std::size_t stripe, const orc::Type& column,
                                        std::span<const Value> values) {
  const orc::Reader& reader = *tail.reader;
  const Type type = from_orc(column);
  if (!std::ranges::all_of(values,
                           [&](const Value& value) { return is_hashed_reliably(reader, type, value); }))
    return {};
  const auto id = static_cast<std::uint32_t>(column.getColumnId());
  auto filters = reader.getBloomFilters(static_cast<std::uint32_t>(stripe), {id});
  const auto& entries = filters[id].entries;
  const std::vector<SplitRows> rows = tail.index_entries(stripe);
  std::vector<SplitRows> without;
  for (std::size_t entry = 0; entries.size() == rows.size() && entry < rows.size(); ++entry) {
    const auto may_hold = [&](const Value& value) { return filter_may_hold(*entries[entry], type, value); };
    if (entries[entry] && std::ranges::none_of(values, may_hold)) without.push_back(rows[entry]);
  }
  return without;
}

}  // namespace jaldi
