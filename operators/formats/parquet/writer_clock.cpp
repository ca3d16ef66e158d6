#include "operators/formats/parquet/writer_clock.h"

#include "operators/expression/calendar.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/properties.h"
#include "operators/formats/zone_offsets.h"

namespace jaldi {
namespace {

template <typename T, typename Change>
Column change_values(const Column& column, Change change) {
  const Column flat = column.flatten();
  return tabulate_column<T>(flat.type(), flat.size(), flat.parts().validity,
                            [&](std::size_t row) { return change(flat.values<T>()[row]); });
}

}  // namespace

WriterClock::WriterClock(const FileDescription& file, const FormatProperties& properties) {
  const auto& notes = file.notes;
  // Other libraries know only the Gregorian calendar, and Spark has since its version 3 unless it says so.
  const std::string spark = text_property(notes, "org.apache.spark.version", "");
  const bool may_be_julian = file.is_from_java && (spark.empty() || spark.starts_with("2."));
  const bool is_proleptic_by_default =
      boolean_property(properties, "hive.parquet.date.proleptic.gregorian.default", !may_be_julian);
  has_julian_dates_ =
      notes.contains("org.apache.spark.legacyDateTime") ||
      text_property(notes, "writer.date.proleptic", is_proleptic_by_default ? "true" : "false") == "false";
  // Hive's INT96 is Julian whatever it notes about dates.
  has_julian_timestamps_ = may_be_julian || has_julian_dates_ || notes.contains("writer.date.proleptic") ||
                           notes.contains("org.apache.spark.legacyINT96");

  if (!file.is_from_java && boolean_property(properties, "hive.parquet.timestamp.skip.conversion", true))
    return;
  zone_ = text_property(notes, "writer.time.zone", text_property(properties, "hive.local.time.zone", ""));
  const bool is_old_by_default =
      !notes.contains("writer.time.zone") &&
      boolean_property(properties, "hive.parquet.timestamp.legacy.conversion.enabled", true);
  has_old_zone_rules_ =
      text_property(notes, "writer.zone.conversion.legacy", is_old_by_default ? "true" : "") == "true";
  if (zone_ == "LOCAL" || zone_ == "UTC" || zone_ == "Etc/UTC" || zone_ == "GMT" || zone_ == "Z")
    zone_.clear();
}

Column WriterClock::adjust(const Column& column, bool is_int96) const {
  if (!has_julian_timestamps_ && zone_.empty()) return column;
  const Type& type = column.type();
  if (type.kind() == TypeKind::kDate) return adjust_dates(column);
  if (type.kind() == TypeKind::kTimestamp && is_int96) return adjust_timestamps(column);
  if (!type.is_nested()) return column;
  FlatParts parts = column.flatten().parts();
  for (Column& child : parts.children) child = adjust(child, is_int96).flatten();
  return Column::flat(type, column.size(), std::move(parts));
}

bool WriterClock::keeps_values_from(const Type& type, const Value& min) const {
  return !has_julian_dates_ || type.kind() != TypeKind::kDate || min >= Value::integer(kFirstGregorianDay);
}

Column WriterClock::adjust_dates(const Column& column) const {
  return has_julian_dates_ ? change_values<std::int32_t>(column, proleptic_from_hybrid) : column;
}

Column WriterClock::adjust_timestamps(const Column& column) const {
  constexpr std::int32_t kFirstDayOf1900 = days_from_civil({1900, 1, 1});
  ZoneOffsets offsets(zone_);
  const std::int64_t standard_offset = std::min(offsets.nanos_at({days_from_civil({2037, 1, 1}), 0}),
                                                offsets.nanos_at({days_from_civil({2037, 7, 1}), 0}));
  return narrowed_if_possible(change_values<Int128>(column, [&](Int128 nanos) {
    DayAndTime utc = split_timestamp(nanos);
    if (has_julian_timestamps_) utc.days = proleptic_from_hybrid(utc.days);
    const bool is_before_rules = has_old_zone_rules_ && utc.days < kFirstDayOf1900;
    return midnight_of(utc.days) + utc.nanos + (is_before_rules ? standard_offset : offsets.nanos_at(utc));
  }));
}

}  // namespace jaldi
