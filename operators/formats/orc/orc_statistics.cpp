#include "operators/formats/orc/orc_statistics.h"

#include <cmath>

#include "operators/expression/text_parsing.h"
#include "operators/formats/hybrid_calendar.h"

namespace jaldi {
namespace {

/// `to_value` gives NULL for a bound that cannot be trusted.
template <typename Typed, typename ToValue>
ColumnStatistics bounds_of(const orc::ColumnStatistics& statistics, ToValue to_value) {
  const auto* typed = dynamic_cast<const Typed*>(&statistics);
  if (typed == nullptr || !typed->hasMinimum() || !typed->hasMaximum()) return {};
  ColumnStatistics bounds{to_value(typed->getMinimum()), to_value(typed->getMaximum())};
  return bounds.min.is_null() || bounds.max.is_null() || bounds.min > bounds.max ? ColumnStatistics()
                                                                                 : bounds;
}

/// Writers leave NaN out of the bounds, but not out of the sum.
bool is_free_of_nan(const orc::ColumnStatistics& statistics) {
  const auto* typed = dynamic_cast<const orc::DoubleColumnStatistics*>(&statistics);
  return typed != nullptr && typed->hasSum() && std::isfinite(typed->getSum());
}

/// ORC-517: one version of the Java writer got the bounds of short decimals wrong.
bool has_faulty_decimal_bounds(const orc::Reader& reader) {
  return reader.getWriterId() == orc::ORC_JAVA_WRITER &&
         reader.getWriterVersion() == orc::WriterVersion_ORC_135;
}

/// Java replaces malformed UTF-8 in a bound by U+FFFD.
Value string_bound(const std::string& text) {
  return text.find("\xEF\xBF\xBD") == std::string::npos ? Value::string(text) : Value();
}

/// The bounds of CHAR are of padded values, and those of timestamps depend on the writer's zone and version.
ColumnStatistics convert_bounds(const OrcTail& tail, const orc::ColumnStatistics& statistics,
                                const Type& type) {
  if (type.is_integer()) return bounds_of<orc::IntegerColumnStatistics>(statistics, Value::integer);
  if (type.is_floating() && is_free_of_nan(statistics)) {
    return bounds_of<orc::DoubleColumnStatistics>(statistics, Value::floating);
  }
  if (type.kind() == TypeKind::kString || type.kind() == TypeKind::kVarchar) {
    return bounds_of<orc::StringColumnStatistics>(statistics, string_bound);
  }
  if (type.kind() == TypeKind::kDecimal && !has_faulty_decimal_bounds(*tail.reader)) {
    return bounds_of<orc::DecimalColumnStatistics>(statistics, [&](const orc::Decimal& bound) {
      const auto unscaled = parse_decimal(bound.toString(), type.precision(), type.scale());
      return unscaled ? Value::integer(*unscaled) : Value();
    });
  }
  if (type.kind() != TypeKind::kDate) return {};
  return bounds_of<orc::DateColumnStatistics>(statistics, [&](std::int32_t days) {
    return Value::integer(tail.hybrid_calendar ? proleptic_from_hybrid(days) : days);
  });
}

}  // namespace

ColumnStatistics convert_statistics(const OrcTail& tail, const orc::ColumnStatistics& statistics,
                                    std::uint64_t rows, const Type& stored) {
  // A count of 0 may also be one that the writer left out.
  const std::uint64_t values = statistics.getNumberOfValues();
  if (values == 0 || values > rows) return {};
  ColumnStatistics result = convert_bounds(tail, statistics, stored);
  result.null_count = rows - values;
  return result;
}

}  // namespace jaldi
