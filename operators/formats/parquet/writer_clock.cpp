#include "operators/formats/parquet/writer_clock.h"

#include <chrono>
#include <cstdio>

#include "operators/expression/calendar.h"
#include "operators/formats/column_parts.h"
#include "operators/formats/hybrid_calendar.h"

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

WriterClock::WriterClock(const std::map<std::string, std::string>& footer_notes) {
  const auto proleptic = footer_notes.find("writer.date.proleptic");
  has_julian_dates_ = (proleptic != footer_notes.end() && proleptic->second == "false") ||
                      footer_notes.contains("org.apache.spark.legacyDateTime");
  // Hive's INT96 is Julian whatever it notes about dates.
  has_julian_timestamps_ = has_julian_dates_ || proleptic != footer_notes.end();
  const auto zone = footer_notes.find("writer.time.zone");
  if (zone != footer_notes.end()) zone_ = zone->second;
  if (zone_ == "UTC" || zone_ == "Etc/UTC" || zone_ == "GMT" || zone_ == "Z") zone_.clear();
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
  ZoneOffsets offsets(zone_);
  return narrowed_if_possible(change_values<Int128>(column, [&](Int128 nanos) {
    DayAndTime utc = split_timestamp(nanos);
    if (has_julian_timestamps_) utc.days = proleptic_from_hybrid(utc.days);
    return midnight_of(utc.days) + utc.nanos + offsets.nanos_at(utc);
  }));
}

}  // namespace jaldi
