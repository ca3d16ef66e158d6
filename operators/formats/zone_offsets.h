#pragma once

#include <chrono>
#include <cstdio>

#include "operators/expression/calendar.h"

namespace jaldi {

/// A zone's distance from UTC over time. Neighbouring values mostly share a period, so it keeps the last.
class ZoneOffsets {
 public:
  explicit ZoneOffsets(const std::string& name) {
    if (name.empty() || name == "UTC" || name == "Z" || name == "LOCAL") return;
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

}  // namespace jaldi
