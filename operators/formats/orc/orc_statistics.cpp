#include "operators/formats/orc/orc_statistics.h"

#include <bit>
#include <cmath>

#include "operators/expression/text_parsing.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/orc/byte_window.h"

namespace jaldi {
namespace {

namespace field = orc_spec::statistics;

/// HIVE-8732: the first version of the writer got many bounds wrong.
bool has_faulty_statistics(const OrcWriterInfo& writer) { return writer.version == 0; }

/// ORC-517: one version of the Java writer got the bounds of short decimals wrong.
bool has_faulty_decimal_bounds(const OrcWriterInfo& writer) {
  return writer.is(orc_spec::Writer::kJava) && writer.version == 6;
}

/// `bound_at(typed, field)` gives NULL for a bound that cannot be trusted.
template <typename BoundAt>
ColumnStatistics bounds_of(const ProtoMessage& typed, BoundAt bound_at) {
  if (!typed.has(field::kMinimum) || !typed.has(field::kMaximum)) return {};
  ColumnStatistics bounds{bound_at(typed, field::kMinimum), bound_at(typed, field::kMaximum)};
  return bounds.min.is_null() || bounds.max.is_null() || bounds.min > bounds.max ? ColumnStatistics()
                                                                                 : bounds;
}

Value integer_bound(const ProtoMessage& typed, int which) {
  return Value::integer(static_cast<std::int64_t>(unzigzag(typed.integer(which))));
}

/// Writers leave NaN out of the bounds, but not out of the sum.
Value floating_bound(const ProtoMessage& typed, int which) {
  const bool is_free_of_nan =
      typed.has(field::kSum) && std::isfinite(std::bit_cast<double>(typed.integer(field::kSum)));
  return is_free_of_nan ? Value::floating(std::bit_cast<double>(typed.integer(which))) : Value();
}

/// Java replaces malformed UTF-8 in a bound by U+FFFD.
Value string_bound(const ProtoMessage& typed, int which) {
  const std::string_view text = typed.bytes(which);
  return text.find("\xEF\xBF\xBD") == std::string::npos ? Value::string(std::string(text)) : Value();
}

/// The bounds of CHAR are of padded values, and those of timestamps depend on the writer's zone and version.
ColumnStatistics convert_bounds(const OrcTail& tail, const ProtoMessage& statistics, const Type& type) {
  if (type.is_integer()) return bounds_of(statistics.message(field::kIntegers), integer_bound);
  if (type.is_floating()) return bounds_of(statistics.message(field::kDoubles), floating_bound);
  if (type.kind() == TypeKind::kString || type.kind() == TypeKind::kVarchar)
    return bounds_of(statistics.message(field::kStrings), string_bound);
  if (type.kind() == TypeKind::kDecimal && !has_faulty_decimal_bounds(tail.writer)) {
    return bounds_of(statistics.message(field::kDecimals), [&](const ProtoMessage& typed, int which) {
      const auto unscaled = parse_decimal(typed.bytes(which), type.precision(), type.scale());
      return unscaled ? Value::integer(*unscaled) : Value();
    });
  }
  if (type.kind() != TypeKind::kDate) return {};
  return bounds_of(statistics.message(field::kDates), [&](const ProtoMessage& typed, int which) {
    const auto days = static_cast<std::int32_t>(unzigzag(static_cast<std::uint32_t>(typed.integer(which))));
    return Value::integer(tail.hybrid_calendar ? proleptic_from_hybrid(days) : days);
  });
}

}  // namespace

ColumnStatistics convert_statistics(const OrcTail& tail, std::string_view message, std::uint64_t rows,
                                    const Type& stored) {
  const ProtoMessage statistics(message);
  // A count of 0 may also be one that the writer left out.
  const std::uint64_t values = statistics.integer(field::kValues);
  if (values == 0 || values > rows || has_faulty_statistics(tail.writer)) return {};
  ColumnStatistics result = convert_bounds(tail, statistics, stored);
  result.null_count = rows - values;
  return result;
}

std::vector<Zone> orc_zones(const OrcStripe& stripe, const OrcSplit& split, OrcColumnId column) {
  const auto index = stripe.index(column);
  if (index.empty()) return {};
  const Type type = from_orc(stripe.tail().types, column);
  std::vector<Zone> zones;
  for (const auto& [number, rows] : index_entries(stripe.tail(), split)) {
    const std::string_view message = ProtoMessage(index[number]).bytes(orc_spec::index_entry::kStatistics);
    zones.push_back({rows, convert_statistics(stripe.tail(), message, rows.end - rows.begin, type)});
  }
  return zones;
}

ColumnStatistics merge_zones(std::span<const Zone> zones) {
  if (zones.empty()) return {};
  ColumnStatistics all = zones[0].statistics;
  for (const auto& [rows, more] : zones.subspan(1)) {
    // NULL stands for a bound that is not known, and is the smallest value.
    all.min = std::min(all.min, more.min);
    all.max = all.min.is_null() ? Value() : std::max(all.max, more.max);
    all.null_count =
        all.null_count && more.null_count ? std::optional(*all.null_count + *more.null_count) : std::nullopt;
  }
  return all;
}

}  // namespace jaldi
