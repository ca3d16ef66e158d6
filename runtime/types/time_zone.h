#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/types/native.h"

namespace jaldi {

/// A zone of the tz database, or a fixed offset. Immutable, cheap to copy and thread-safe.
/// Offsets are the seconds by which the zone's clocks are ahead of UTC.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  /// As Java's ZoneId reads it: "Asia/Kolkata", "UTC", "Z", "+05:30" or "GMT-8".
  static std::optional<TimeZone> find(std::string_view id);
  /// The same, but the machine's zone for "" and "LOCAL". Throws kInvalid.
  static TimeZone named(std::string_view id);
  static TimeZone fixed(int offset, std::string id);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool is_utc() const { return !rules_ && offset_ == 0; }
  [[nodiscard]] int offset_at(std::int64_t utc_seconds) const {
    return rules_ ? ruled_offset_at(utc_seconds) : offset_;
  }
  /// For a time that a change of the clocks skips or repeats, the offset before the change, as in Java.
  [[nodiscard]] int offset_of_local(std::int64_t local_seconds) const {
    return rules_ ? ruled_offset_of_local(local_seconds) : offset_;
  }
  /// Such as "PDT"; a fixed offset's id.
  [[nodiscard]] std::string abbreviation_at(std::int64_t utc_seconds) const;

  /// Both take and give nanoseconds since 1970.
  [[nodiscard]] Int128 to_local(Int128 utc) const;
  [[nodiscard]] Int128 to_utc(Int128 local) const;

 private:
  struct Rules;
  [[nodiscard]] int ruled_offset_at(std::int64_t utc_seconds) const;
  [[nodiscard]] int ruled_offset_of_local(std::int64_t local_seconds) const;

  std::string id_ = "UTC";
  int offset_ = 0;
  /// Null for a fixed offset.
  std::shared_ptr<const Rules> rules_;
};

/// Rounded down.
constexpr std::int64_t whole_seconds(Int128 nanos) {
  const auto narrow = static_cast<std::int64_t>(nanos);
  if (narrow == nanos) return narrow / kNanosPerSecond - (narrow % kNanosPerSecond < 0);
  return static_cast<std::int64_t>(nanos / kNanosPerSecond - (nanos % kNanosPerSecond < 0));
}

/// "+05:30", with seconds only if it has any.
std::string offset_text(int offset);

}  // namespace jaldi
