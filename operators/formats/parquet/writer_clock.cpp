#include "operators/formats/parquet/writer_clock.h"

#include <chrono>
#include <cstdio>

#include "operators/expression/calendar.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/hybrid_calendar.h"
#include "operators/formats/properties.h"

namespace jaldi {
namespace {

/// A zone's distance from UTC over time. Neighbouring values mostly share a period, so it keeps the last.
class ZoneOffsets {
 public:
  explicit ZoneOffsets(const std::string& name) {
    if (name.empty()) return;
    char sign = 0;
    int hours = 0;
    int minutes = 0;
    if (std::sscanf(name.c_str(), "GMT%c%2d:%2d", &sign, &hours, &minutes) == 3) {  // Java's fixed zones.
      period_.offset = std::chrono::minutes((hours * 60 + minutes) * (sign == '-' ? -1 : 1));
      return;
    }
    try {
      zone_ = std::chrono::locate_zone(name);
    } catch (const std::runtime_error&) {
      throw Error(ErrorCode::kUnsupported, "it was written in the unknown time zone '" + name + "'");
    }
  }

  std::int64_t nanos_at(DayAndTime utc) {
    constexpr std::int32_t kFirstDay = days_from_civil({1, 1, 1});
    constexpr std::int32_t kLastDay = days_from_civil({9999, 12, 31});
    const std::chrono::sys_seconds instant(std::chrono::days(std::clamp(utc.days, kFirstDay, kLastDay)) +
                                           std::chrono::seconds(utc.nanos / kNanosPerSecond));
    if (zone_ != nullptr && (instant < period_.begin || instant >= period_.end))
      period_ = zone_->get_info(instant);
    return period_.offset.count() * kNanosPerSecond;
  }

 private:
  const std::chrono::time_zone* zone_ = nullptr;
  std::chrono::sys_info period_{};
};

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

  const bool is_moved =
      file.is_from_java || !boolean_property(properties, "hive.parquet.timestamp.skip.conversion", true);
  if (!is_moved || std::ranges::none_of(file.columns, &FileColumn::has_int96)) return;
  zone_name_ = text_property(notes, "writer.time.zone", "");
  zone_ = zone_name_.empty() ? reader_zone(properties) : TimeZone::find(zone_name_);
  const bool is_old_by_default =
      !notes.contains("writer.time.zone") &&
      boolean_property(properties, "hive.parquet.timestamp.legacy.conversion.enabled", true);
  has_old_zone_rules_ =
      text_property(notes, "writer.zone.conversion.legacy", is_old_by_default ? "true" : "") == "true";
}

Column WriterClock::adjust(const Column& column, bool is_int96) const {
  if (!has_julian_dates_ && !is_int96) return column;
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
  if (!has_julian_dates_) return column;
  return change_values<std::int32_t>(
      column, [](std::int32_t day) { return day < kFirstGregorianDay ? proleptic_from_hybrid(day) : day; });
}

Column WriterClock::adjust_timestamps(const Column& column) const {
  if (!zone_)
    throw Error(ErrorCode::kUnsupported, "it was written in the unknown time zone '" + zone_name_ + "'");
  if (zone_->is_utc() && !has_julian_timestamps_) return column;
  const OldJavaZone old_zone(*zone_);
  return narrowed_if_possible(change_values<Int128>(column, [&](Int128 nanos) {
    const Int128 utc = has_julian_timestamps_ ? proleptic_from_hybrid_nanos(nanos) : nanos;
    return has_old_zone_rules_ ? utc + old_zone.offset_at(whole_seconds(utc)) * kNanosPerSecond
                               : zone_->to_local(utc);
  }));
}

TimeZone reader_zone(const FormatProperties& properties) {
  return TimeZone::named(text_property(properties, "hive.local.time.zone", ""));
}

}  // namespace jaldi
