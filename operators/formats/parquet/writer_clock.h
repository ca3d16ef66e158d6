#pragma once

#include <string>

#include "operators/formats/format.h"
#include "operators/formats/parquet/file_description.h"
#include "runtime/types/time_zone.h"

namespace jaldi {

/// Undoes what Hive does to the dates and timestamps that it writes: it counts days before October 1582 by
/// the Julian calendar, and moves INT96 timestamps from its own time zone to UTC. Where the footer does not
/// say whether it did, the hive.parquet.* properties do.
class WriterClock {
 public:
  WriterClock(const FileDescription& file, const FormatProperties& properties);

  /// Throws kUnsupported if it needs a time zone that this machine does not know.
  [[nodiscard]] Column adjust(const Column& column, bool is_int96) const;
  /// Whether adjust() leaves all values from `min` on as they are. INT96 has no bounds to ask about.
  [[nodiscard]] bool keeps_values_from(const Type& type, const Value& min) const;

 private:
  [[nodiscard]] Column adjust_dates(const Column& column) const;
  [[nodiscard]] Column adjust_timestamps(const Column& column) const;

  bool has_julian_dates_ = false;
  bool has_julian_timestamps_ = false;
  /// Nothing if the name is unknown.
  std::optional<TimeZone> zone_ = TimeZone();
  std::string zone_name_;
  /// java.util.TimeZone knows no offsets from before 1900, and takes today's standard one.
  bool has_old_zone_rules_ = false;
};

/// The zone in which a reader with these properties shows instants.
TimeZone reader_zone(const FormatProperties& properties);

}  // namespace jaldi
