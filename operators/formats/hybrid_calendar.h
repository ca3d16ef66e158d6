#pragma once

#include <cstdint>

#include "runtime/types/time_zone.h"

// Hive's ORC and Parquet files count days as java.sql.Date does: in the Julian calendar before 1582-10-15.
// These functions keep the year, month and day, and change the calendar.

namespace jaldi {

/// 1582-10-15, from which on the calendars agree.
inline constexpr std::int32_t kFirstGregorianDay = -141'427;

/// A leap day that only the Julian calendar has becomes the first of March.
std::int32_t proleptic_from_hybrid(std::int32_t days);
/// The ten days that October 1582 skipped become the ten that follow them.
std::int32_t hybrid_from_proleptic(std::int32_t days);

Int128 proleptic_from_hybrid_nanos(Int128 nanos);
Int128 hybrid_from_proleptic_nanos(Int128 nanos);

/// A zone as java.util.TimeZone knows it: before 1900 it has the standard offset of today.
class OldJavaZone {
 public:
  explicit OldJavaZone(TimeZone zone);

  [[nodiscard]] bool is_utc() const { return zone_.is_utc(); }
  [[nodiscard]] int offset_at(std::int64_t utc_seconds) const;

 private:
  TimeZone zone_;
  int standard_offset_;
};

}  // namespace jaldi
